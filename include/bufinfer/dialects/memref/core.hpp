// The `memref` dialect: the ops that tensors are rewritten to.
#pragma once

#include "bufinfer/dialects/families/views.hpp"

#include <bit>

namespace bufinfer::memref {

namespace detail {

inline MemRefType operandType(Op op, std::size_t index = 0) {
  return op.operand(index).type().asMemRef();
}
inline MemRefType resultType(Op op) { return op.result().type().asMemRef(); }

/// The symbol operands that an allocation with this layout needs.
inline std::size_t layoutSymbols(MemRefType type) {
  const Layout layout = type.layout();
  if (layout.kind != LayoutKind::Strided)
    return layout.map.numSymbols();
  return countDynamic(layout.strides) + (layout.offset == kDynamic ? 1 : 0);
}

inline bool sameSpace(Op op, Verifier &v) {
  return v.expect(operandType(op).space() == resultType(op).space(),
                  "expects source and result in one memory space");
}

inline bool sameElements(Op op, Verifier &v) {
  return v.expectType(resultType(op).element(), operandType(op).element(),
                      "the elements of the result");
}

/// Whether `type` has these strides and this offset.
inline bool hasLayout(MemRefType type, Ints strides, std::int64_t offset) {
  return type.hasStrides() && type.strides() == strides && type.offset() == offset;
}

inline bool verifyCast(Op op, Verifier &v) {
  const MemRefType from = operandType(op);
  const MemRefType to = resultType(op);
  bool valid = from.space() == to.space() && family::compatibleShapes(from, to) &&
               (from.isRanked() || to.isRanked());
  if (valid && from.isRanked() && to.isRanked() &&
      !(from.layout().map && from.layout().map == to.layout().map)) {
    valid = from.hasStrides() && to.hasStrides() && family::mayBeEqual(from.offset(), to.offset());
    for (std::size_t dim = 0; dim < from.rank(); ++dim)
      valid = valid && (family::mayBeEqual(from.strides()[dim], to.strides()[dim]) ||
                        from.shape()[dim] == 1 || to.shape()[dim] == 1);
  }
  return family::verifyShapedCast(op, v, valid);
}

inline bool verifySubview(Op op, Verifier &v) {
  const MemRefType from = operandType(op);
  const MemRefType to = resultType(op);
  if (!v.expect(from.hasStrides(), "expects a strided source") || !sameSpace(op, v) ||
      !family::verifyWindow(op, v, 1, from, to))
    return false;
  // Any of the sizes of 1 may be the dropped ones. `matched[n]`: the first `n` strides can be.
  const Window w = family::windowOf(op, 1);
  Dims matched(to.rank() + 1, 0);
  matched[0] = 1;
  std::int64_t offset = from.offset();
  for (std::size_t dim = 0; dim < from.rank(); ++dim) {
    offset = addOrDynamic(offset, mulOrDynamic(w.offsets[dim], from.strides()[dim]));
    const std::int64_t stride = mulOrDynamic(w.strides[dim], from.strides()[dim]);
    for (std::size_t n = matched.size(); n-- > 0;)
      matched[n] = (matched[n] && w.sizes[dim] == 1) ||
                   (n > 0 && matched[n - 1] && to.strides()[n - 1] == stride);
  }
  return (to.hasStrides() && to.offset() == offset && matched[to.rank()]) ||
         v.fail({"expected result type to be '",
                 sliceType(op.context(), from, to, w.offsets, w.sizes, w.strides),
                 "' or a rank-reduced version. (mismatch of result layout)"});
}

inline bool verifyExpand(Op op, Verifier &v) {
  const MemRefType from = operandType(op);
  return family::verifyExpand(op, v) && v.expect(from.hasStrides(), "expects a strided source") &&
         v.expect(
             family::agreesWithType(op.attr("static_output_shape").ints(), resultType(op).shape()),
             "invalid output shape provided") &&
         v.expectType(resultType(op),
                      expandType(op.context(), from, resultType(op), family::groupsOf(op)),
                      "the result");
}

inline bool verifyCollapse(Op op, Verifier &v) {
  const MemRefType from = operandType(op);
  const bool plain = bufinfer::detail::reshapesAsIdentity(from);
  Dims strides;
  return family::verifyCollapse(op, v) &&
         v.expect(plain || collapsedStrides(from, family::groupsOf(op), strides, true),
                  "invalid source layout map or collapsing non-contiguous dims") &&
         v.expectType(resultType(op),
                      op.context().memrefLike(
                          resultType(op),
                          plain ? Layout() : Layout::strided(strides, from.offset()), from.space()),
                      "the result");
}

/// Unranked, or with the identity layout.
inline bool isPlain(MemRefType type) {
  return !type.isRanked() || bufinfer::detail::reshapesAsIdentity(type);
}

inline bool verifyReinterpretCast(Op op, Verifier &v) {
  const MemRefType to = resultType(op);
  const auto states = [&](std::string_view name, unsigned group, Ints inType) {
    return family::verifyMixedList(op, v, name, group, inType.size()) &&
           (family::agreesWithType(op.attr(name).ints(), inType) ||
            v.fail({"expected result type to agree with '", name, "'"}));
  };
  const Window w = family::windowOf(op, 1);
  for (const Ints numbers : {w.offsets, w.sizes})
    for (const std::int64_t number : numbers)
      if (number < 0 && number != kDynamic)
        return v.fail({"expected offsets and sizes to be non-negative"});
  return v.expect(to.hasStrides(), "expected result type to have strided layout") &&
         states("static_offsets", 1, {to.offset()}) && states("static_sizes", 2, to.shape()) &&
         states("static_strides", 3, to.strides()) && sameSpace(op, v) && sameElements(op, v);
}

inline bool verifyLoadOrStore(Op op, Verifier &v) {
  const bool loads = !op.results().empty();
  return family::verifyAccess(op, v, loads ? 0 : 1, loads ? op.result() : op.operand(0)) &&
         family::verifyAlignment(op, v) && family::optionalBool(op, v, "nontemporal");
}

inline bool verifyGlobal(Op op, Verifier &v) {
  const Type type = op.attr("type").type();
  const Attribute value = op.attr("initial_value");
  return family::verifySymbol(op, v) && v.expectAttr("type", Kind::TypeAttr) &&
         v.expect(type.is(Kind::MemRef) && type.hasStaticShape(),
                  "type should be static shaped memref") &&
         v.expect(!value || value.is(Kind::Unit) ||
                      (value.is(Kind::Opaque) && sameShapeAndElement(value.type(), type)),
                  "initial value should be a unit, or elements of the global's shape and type") &&
         v.optionalAttr("constant", Kind::Unit) && family::verifyAlignment(op, v);
}

inline constexpr OpDefinition kAllocation{
    .operands = "i* i*",
    .results = "M",
    .ownAttributes = "alignment",
    .syntax =
        [](Syntax &s) {
          s.operands(0, "(", ")");
          if (s.ahead("[", s.left(1) != 0))
            s.operands(1, "[", "]");
          s.attributes();
          s.token(":");
          s.resultType();
        },
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyDynamicSizes(v, resultType(op), op.group(0)) &&
                 family::verifyAlignment(op, v) &&
                 v.expect(op.group(1).size() == layoutSymbols(resultType(op)),
                          "symbol operand count does not equal memref symbol count");
        },
};

/// `"private" constant @name : memref<2xf32> = dense<1.0> {...}`
inline void globalSyntax(Syntax &s) {
  Context &context = s.context();
  if (s.ahead("\"", static_cast<bool>(s.property("sym_visibility"))))
    s.attribute("sym_visibility");
  s.flag("constant");
  s.setProperty("sym_name", s.symbolName(s.property("sym_name")));
  s.token(":");
  const Type type = s.type(s.property("type").type());
  s.setProperty("type", context.typeAttr(type));
  if (const Attribute value = s.property("initial_value");
      s.optional("=", static_cast<bool>(value)))
    s.setProperty("initial_value", s.optional("uninitialized", value.is(Kind::Unit))
                                       ? context.unit()
                                       : s.untypedElements(value, context.tensorLike(type)));
  s.attributes();
}

} // namespace detail

inline constexpr OpDefinition kAlloc = family::withMemory(
    [](Op op, Effects &effects) {
      family::allocatesMemory(op, effects);
      effects.undefined(0);
    },
    detail::kAllocation.named("memref.alloc"));
inline constexpr OpDefinition kAlloca = [] {
  OpDefinition made = detail::kAllocation.named("memref.alloca");
  made.memory = [](Op, Effects &effects) { effects.describer().allocateOnStack(0); };
  made.verify = [](Op op, Verifier &v) {
    return v.expect(op.parent() && !op.parent().has(kSymbolTable),
                    "requires an ancestor op with AutomaticAllocationScope trait") &&
           detail::kAllocation.verify(op, v);
  };
  return made;
}();

inline constexpr OpDefinition kDealloc{
    .name = "memref.dealloc",
    .operands = "m",
    .results = "",
    .format = "%0 {} : :0",
    .memory = [](Op, Effects &effects) { effects.describer().free(0); },
};

inline constexpr OpDefinition kCopy{
    .name = "memref.copy",
    .operands = "m m",
    .results = "",
    .syntax =
        [](Syntax &s) {
          s.eachOperand(0, 1);
          s.attributes();
          s.token(":");
          s.typeOf(0);
          s.token("to");
          s.typeOf(1);
        },
    .verify =
        [](Op op, Verifier &v) {
          const Type from = op.operand(0).type();
          const Type to = op.operand(1).type();
          return v.expect(from.element() == to.element() && family::compatibleShapes(from, to),
                          "requires the same shape and element type for all operands");
        },
    .memory = family::readsFirstGroup,
};

inline constexpr OpDefinition kCast{
    .name = "memref.cast",
    .operands = "m",
    .results = "m",
    .traits = kPure,
    .syntax = family::castSyntax,
    .verify = detail::verifyCast,
    .memory = [](Op, Effects &effects) { effects.cast(0, 0); },
};

inline constexpr OpDefinition kDim{
    .name = "memref.dim",
    .operands = "m i",
    .results = "i",
    .traits = kPure | kDimension,
    .syntax = family::dimSyntax,
    .verify = family::verifyDim,
    .memory = family::ignoresMemory,
};

inline constexpr OpDefinition kRank{
    .name = "memref.rank",
    .operands = "m",
    .results = "i",
    .traits = kPure,
    .syntax = family::rankSyntax,
    .memory = family::ignoresMemory,
};

inline constexpr OpDefinition kLoad{
    .name = "memref.load",
    .operands = "M i*",
    .results = "_",
    .ownAttributes = "alignment nontemporal",
    .syntax = [](Syntax &s) { s.result(family::accessSyntax(s, 0).element()); },
    .verify = detail::verifyLoadOrStore,
    .memory = family::readsMemory,
};

inline constexpr OpDefinition kStore{
    .name = "memref.store",
    .operands = "_ M i*",
    .results = "",
    .ownAttributes = "alignment nontemporal",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.token(",");
          family::accessSyntax(s, 1);
        },
    .verify = detail::verifyLoadOrStore,
};

inline constexpr OpDefinition kSubview{
    .name = "memref.subview",
    .operands = "M i* i* i*",
    .results = "M",
    .syntax = family::sliceSyntax,
    .verify = detail::verifySubview,
    .memory = family::viewsMemory,
};

inline constexpr OpDefinition kCollapseShape{
    .name = "memref.collapse_shape",
    .operands = "M",
    .results = "M",
    .syntax = family::collapseSyntax,
    .verify = detail::verifyCollapse,
    .memory = family::viewsMemory,
};

inline constexpr OpDefinition kExpandShape{
    .name = "memref.expand_shape",
    .operands = "M i*",
    .results = "M",
    .syntax = family::expandSyntax,
    .verify = detail::verifyExpand,
    .memory = family::viewsMemory,
};

inline constexpr OpDefinition kReshape{
    .name = "memref.reshape",
    .operands = "m M",
    .results = "m",
    .syntax = family::reshapeSyntax,
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyReshape(op, v) &&
                 v.expect(detail::isPlain(detail::operandType(op)) &&
                              detail::isPlain(detail::resultType(op)),
                          "expects source and result to have the identity layout");
        },
    .memory = family::viewsMemory,
};

inline constexpr OpDefinition kReinterpretCast{
    .name = "memref.reinterpret_cast",
    .operands = "m i* i* i*",
    .results = "M",
    .syntax =
        [](Syntax &s) {
          const auto list = [&](std::string_view before, std::string_view keyword,
                                std::string_view name, unsigned group) {
            s.token(before);
            s.token(keyword);
            s.glued(":");
            s.intList(name, group);
          };
          s.operand(0);
          list("to", "offset", "static_offsets", 1);
          list(",", "sizes", "static_sizes", 2);
          list(",", "strides", "static_strides", 3);
          s.conversion("to");
        },
    .verify = detail::verifyReinterpretCast,
    .memory = family::viewsMemory,
};

inline constexpr OpDefinition kGlobal{
    .name = "memref.global",
    .operands = "",
    .results = "",
    .syntax = detail::globalSyntax,
    .verify = detail::verifyGlobal,
};

inline constexpr OpDefinition kGetGlobal{
    .name = "memref.get_global",
    .operands = "",
    .results = "M",
    .syntax =
        [](Syntax &s) {
          s.setProperty("name", s.context().symbol(s.symbolName(s.property("name")).text()));
          s.token(":");
          s.resultType();
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          const Op global = v.lookup(op.attr("name"));
          return v.expect(global.is(kGlobal) && !op.attr("name").nested(),
                          "does not reference a valid global memref") &&
                 v.expectType(op.result().type(), global.attr("type").type(), "the result");
        },
    .memory = [](Op op, Effects &effects) { effects.describer().global(0, op.attr("name").id()); },
};

inline void addCoreTo(Registry &registry) {
  registry.addAll({&kAlloc, &kAlloca, &kDealloc, &kCopy, &kCast, &kDim, &kRank, &kLoad, &kStore,
                   &kSubview, &kCollapseShape, &kExpandShape, &kReshape, &kReinterpretCast,
                   &kGlobal, &kGetGlobal});
}

/// `{alignment = 64}`, or whichever alignment the builder asks for.
inline Attribute aligned(Builder &b) {
  static constexpr std::array<char, 65> keys{}; // One for each power of two, and for none.
  const std::int64_t bytes = b.bufferAlignment();
  return b.remember(keys.data() + std::bit_width(static_cast<std::uint64_t>(bytes)), [&] {
    return bytes == 0 ? Attribute() : b.dictionary({{"alignment", b.context().integer(bytes)}});
  });
}

inline Value alloc(Builder &b, MemRefType type, Values dynamicSizes = {}, Values symbols = {}) {
  return b
      .create(kAlloc,
              {.operands = {dynamicSizes, symbols}, .results = {type}, .attributes = aligned(b)})
      .result();
}

inline void copy(Builder &b, Value from, Value to) { b.create(kCopy, {.operands = {{from, to}}}); }

inline Value cast(Builder &b, Value buffer, MemRefType type) {
  return b.create(kCast, {.operands = {{buffer}}, .results = {type}}).result();
}

inline Value dim(Builder &b, Value buffer, Value index) {
  return b.create(kDim, {.operands = {{buffer, index}}, .results = {b.context().index()}}).result();
}

inline Value load(Builder &b, Value buffer, Values indices) {
  return b.create(kLoad, {.operands = {buffer, indices}, .results = {buffer.type().element()}})
      .result();
}

inline void store(Builder &b, Value element, Value buffer, Values indices) {
  b.create(kStore, {.operands = {element, buffer, indices}});
}

/// A window with strides of 1 and no rank reduction.
BUFINFER_HOT inline Value subview(Builder &b, Value buffer, Span<Index> offsets,
                                  Span<Index> sizes) {
  const family::MixedList from(offsets);
  const family::MixedList shape(sizes);
  const MemRefType source = buffer.type().asMemRef();
  const MemRefType type =
      sliceType(b.context(), source, b.context().tensor(shape.numbers, source.element()),
                from.numbers, shape.numbers, Dims(sizes.size(), 1));
  return family::createWindowed(b, kSubview, {buffer}, {type}, offsets, sizes, {}).result();
}

/// A private, aligned, read-only global.
BUFINFER_HOT inline void constantGlobal(Builder &b, Attribute name, Attribute value,
                                        MemRefType type) {
  Context &context = b.context();
  const Attribute stated = b.remember(type.raw(), [&] { return context.typeAttr(type); });
  b.create(kGlobal, {.properties = b.dictionary({{"sym_visibility", context.literal("private")},
                                                 {"constant", context.unit()},
                                                 {"sym_name", name},
                                                 {"type", stated},
                                                 {"initial_value", value}}),
                     .attributes = aligned(b)});
}

} // namespace bufinfer::memref
