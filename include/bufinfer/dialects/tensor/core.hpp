// The `tensor` dialect: elements, views and slices. The ops that make a new tensor are in
// `allocations.hpp`.
#pragma once

#include "bufinfer/dialects/memref/core.hpp"

namespace bufinfer::tensor {

namespace detail {

inline void shapeOnly(Op /*op*/, Effects &effects) { effects.ignore(0); }
inline Value firstOperand(Op op) { return op.operand(0); }
inline void reshapes(Op /*op*/, Effects &effects) { effects.reshape(0, 0); }

/// Rebuilds a view of `source`, which is the op's first operand or a copy of it.
inline void rebuildView(Op op, Rewriter &r, const OpDefinition &view, Value source) {
  r.setOperand(op.use(0), source);
  r.rebuild(op, view, TensorResults::Buffers);
}

inline void rewriteCollapse(Op op, Rewriter &r) {
  Value source = r.operand(op, 0);
  if (const MemRefType type = source.type().asMemRef(); op.result().type().rank() == 0)
    source = r.cast(source, r.context().memref(Dims(type.rank(), 1), type.element(), type.layout(),
                                               type.space()));
  rebuildView(op, r, memref::kCollapseShape, source);
}

/// MLIR lowers an unranked `memref.reshape` as if its shape had the identity layout. For a ranked
/// one it loads each size, so any layout will do.
inline bool needsContiguousShape(Op reshape) { return !reshape.result().type().isRanked(); }

/// `memref.reshape` needs the identity layout of its source, and its result has that layout.
inline void rewriteReshape(Op op, Rewriter &r) {
  const Value source = op.operand(0).type().isRanked() ? r.contiguous(op.use(0)) : r.operand(op, 0);
  if (needsContiguousShape(op))
    r.setOperand(op.use(1), r.contiguous(op.use(1)));
  rebuildView(op, r, memref::kReshape, source);
}

/// On tensors the result's type overrules `output_shape`; on buffers the two must agree.
inline void rewriteExpand(Op op, Rewriter &r) {
  const Value source = r.operand(op, 0);
  const Ints stated = op.attr("static_output_shape").ints();
  const Ints shape = op.result().type().shape();
  if (family::agreesWithType(stated, shape))
    return rebuildView(op, r, memref::kExpandShape, source);
  family::Vector<Index> sizes = family::mixed(stated, r.group(op, 1));
  for (std::size_t dim = 0; dim < shape.size(); ++dim)
    sizes[dim] = shape[dim] == kDynamic ? sizes[dim] : shape[dim];
  const family::MixedList list(sizes);
  const Value view =
      r.create(
           memref::kExpandShape,
           {.operands = {source, list.values},
            .results = {r.typeOf(op.result())},
            .properties = r.dictionary({{"reassociation", op.attr("reassociation")},
                                        {"static_output_shape", r.context().ints(list.numbers)}})})
          .result();
  r.carryAttributes(op, view, "static_output_shape");
  r.replace(op.result(), view);
}

/// `%source into %dest[%i, 0] [4, 4] [1, 1] : part into whole`. Returns `whole`.
inline Type insertSliceSyntax(Syntax &s) {
  s.operand(0);
  s.token("into");
  s.operand(1);
  family::window(s, 2);
  s.attributes();
  s.token(":");
  s.typeOf(0);
  s.token("into");
  return s.typeOf(1);
}

inline bool verifyInsertSlice(Op op, Verifier &v) {
  return v.isRepeat() || family::verifyWindow(op, v, 2, op.operand(1).type(), op.operand(0).type());
}

inline void insertSliceEffects(Op op, Effects &effects) {
  effects.insert(0, 1, op.results().empty() ? kNone : 0, family::windowOf(op, 2));
}

/// Copies the op's source into its window of `whole`.
inline void copyIntoWindow(Op op, Rewriter &r, Value whole) {
  if (r.skipsCopy(op))
    return;
  const MemRefType type = whole.type().asMemRef();
  if (!type.hasStrides()) { // It has no windows, so a plain copy of it takes the update.
    const Value plain = r.allocate(copyType(r.context(), type), r.dynamicSizes(whole, type));
    r.copy(whole, plain);
    copyIntoWindow(op, r, plain);
    return r.copy(plain, whole);
  }
  const Value source = r.operand(op, 0);
  const Window w = family::windowOf(op, 2);
  const Op part = r.create(
      memref::kSubview,
      {.operands = {whole, r.group(op, 2), r.group(op, 3), r.group(op, 4)},
       .results = {sliceType(r.context(), type, source.type(), w.offsets, w.sizes, w.strides)},
       .properties = op.properties(),
       .attributes = op.attributes(),
       .generic = op.data().generic});
  r.copyTensor(op.operand(0), source, part.result());
}

/// `%source[%indices] gather_dims([0]) unique : (...) -> type`, and the like for `scatter`.
inline void indexedSyntax(Syntax &s) {
  const unsigned last = s.definition().operands.size() - 1;
  s.operand(0);
  if (last == 2) {
    s.token("into");
    s.operand(1);
  }
  s.glued("[");
  s.operand(last);
  s.token("]");
  const std::string_view dimensions = s.definition().parametersAs<family::NamedList>().attribute;
  s.token(dimensions);
  s.glued("(");
  s.intList(dimensions);
  s.token(")");
  s.flag("unique");
  s.attributes();
  s.functionalType();
}

/// `part` has the leading shape of `indices`, then that of `whole` with the indexed dimensions
/// left out, or as 1.
inline bool verifyIndexed(Op op, Verifier &v, Type whole, Type indices, Type part) {
  const std::string_view name = op.definition().parametersAs<family::NamedList>().attribute;
  const Ints dims = op.attr(name).ints();
  bool valid =
      !dims.empty() && indices.rank() != 0 && std::cmp_equal(indices.shape().back(), dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i)
    valid = valid && dims[i] > (i == 0 ? -1 : dims[i - 1]) && std::cmp_less(dims[i], whole.rank());
  if (!family::verifyIntList(op, v, name) || !v.optionalAttr("unique", Kind::Unit) ||
      !v.expect(bufinfer::detail::satisfies(indices.element(), 'I'),
                "expects indices of integers") ||
      !v.expect(valid, "expects increasing dimensions, one for each coordinate of the indices"))
    return false;
  Dims full(indices.shape().first(indices.rank() - 1));
  Dims reduced = full;
  for (std::size_t dim = 0; dim < whole.rank(); ++dim) {
    const bool indexed = std::binary_search(dims.begin(), dims.end(), std::int64_t(dim));
    full.push_back(indexed ? 1 : whole.shape()[dim]);
    if (!indexed)
      reduced.push_back(whole.shape()[dim]);
  }
  return (part.element() == whole.element() && (part.shape() == full || part.shape() == reduced)) ||
         v.fail({"type mismatch: '", part, "' does not follow from the indices"});
}

inline constexpr family::NamedList kGatherDims{"gather_dims"};
inline constexpr family::NamedList kScatterDims{"scatter_dims"};

inline bool verifyGather(Op op, Verifier &v) {
  return verifyIndexed(op, v, op.operand(0).type(), op.operand(1).type(), op.result().type());
}

inline bool verifyScatter(Op op, Verifier &v) {
  return v.expectAttr("unique", Kind::Unit) &&
         verifyIndexed(op, v, op.operand(1).type(), op.operand(2).type(), op.operand(0).type());
}

inline bool verifyBitcast(Op op, Verifier &v) {
  const Type from = op.operand(0).type();
  const Type to = op.result().type();
  return v.expect(from.element().width() != 0 && from.element().width() == to.element().width() &&
                      family::compatibleShapes(from, to),
                  "operand type and result type are cast incompatible");
}

} // namespace detail

inline constexpr OpDefinition kDim{
    .name = "tensor.dim",
    .operands = "t i",
    .results = "i",
    .traits = kPure | kDimension,
    .syntax = family::dimSyntax,
    .verify = family::verifyDim,
    .effects = detail::shapeOnly,
    .rewrite = family::convertTo<memref::kDim>,
};

inline constexpr OpDefinition kRank{
    .name = "tensor.rank",
    .operands = "t",
    .results = "i",
    .traits = kPure,
    .syntax = family::rankSyntax,
    .effects = detail::shapeOnly,
    .rewrite = family::convertTo<memref::kRank>,
};

inline constexpr OpDefinition kExtract{
    .name = "tensor.extract",
    .operands = "T i*",
    .results = "_",
    .syntax = memref::kLoad.syntax,
    .verify = [](Op op, Verifier &v) { return family::verifyAccess(op, v, 0, op.result()); },
    .rewrite = family::convertTo<memref::kLoad>,
};

inline constexpr OpDefinition kInsert = family::destinationStyle<1>({
    .name = "tensor.insert",
    .operands = "_ T i*",
    .results = "T",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.token("into");
          s.result(family::accessSyntax(s, 1));
        },
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyAccess(op, v, 1, op.operand(0)) &&
                 v.expectType(op.result().type(), op.operand(1).type(), "the result");
        },
    .effects =
        [](Op op, Effects &effects) BUFINFER_HOT {
          effects.write(
              1, 0, op.result().type().numElements() == 1 ? Contents::Overwritten : Contents::Kept);
        },
    .rewrite =
        [](Op op, Rewriter &r) {
          r.rebuild(op, memref::kStore, TensorResults::Dropped);
          r.replace(op.result(), r.operand(op, 1));
        },
});

inline constexpr OpDefinition kExtractSlice{
    .name = "tensor.extract_slice",
    .operands = "T i* i* i*",
    .results = "T",
    .syntax = family::sliceSyntax,
    .verify =
        [](Op op, Verifier &v) {
          return v.isRepeat() ||
                 family::verifyWindow(op, v, 1, op.operand(0).type(), op.result().type());
        },
    .typeRule = family::viewRule([](Value, TypeRule &rule) BUFINFER_HOT {
      const Window w = family::windowOf(rule.op(), 1);
      rule.slice(rule.operand(0), w.offsets, w.sizes, w.strides);
    }),
    .effects = [](Op op, Effects &effects)
                   BUFINFER_HOT { effects.slice(0, 0, family::windowOf(op, 1)); },
    .rewrite = family::convertTo<memref::kSubview>,
    .elementSource = detail::firstOperand,
};

inline constexpr OpDefinition kInsertSlice = family::destinationStyle<1>({
    .name = "tensor.insert_slice",
    .operands = "T T i* i* i*",
    .results = "T",
    .syntax = [](Syntax &s) { s.result(detail::insertSliceSyntax(s)); },
    .verify =
        [](Op op, Verifier &v) {
          return detail::verifyInsertSlice(op, v) &&
                 v.expectType(op.result().type(), op.operand(1).type(), "the result");
        },
    .effects = detail::insertSliceEffects,
    .rewrite =
        [](Op op, Rewriter &r) {
          detail::copyIntoWindow(op, r, r.operand(op, 1));
          r.replace(op.result(), r.operand(op, 1));
        },
});

inline constexpr OpDefinition kParallelInsertSlice{
    .name = "tensor.parallel_insert_slice",
    .operands = "T T i* i* i*",
    .results = "",
    .syntax = [](Syntax &s) { detail::insertSliceSyntax(s); },
    .verify =
        [](Op op, Verifier &v) {
          const Value dest = op.operand(1);
          return v.expect(op.parent().has(kSealedRegions) && op.parent().has(kTerminator),
                          "expects parent op 'scf.forall.in_parallel'") &&
                 v.expect(dest.isArgument() && dest.block() == op.parent().block(),
                          "may only insert into an output block argument") &&
                 detail::verifyInsertSlice(op, v);
        },
    .effects = detail::insertSliceEffects,
    .rewrite =
        [](Op op, Rewriter &r) {
          const Value shared = op.operand(1);
          const ValueRange results = shared.owner().results();
          detail::copyIntoWindow(
              op, r,
              r.lookup(
                  results[shared.index() + results.size() - shared.block().arguments().size()]));
        },
};

inline constexpr OpDefinition kCast{
    .name = "tensor.cast",
    .operands = "t",
    .results = "t",
    .syntax = family::castSyntax,
    .verify = [](Op op, Verifier &v) { return family::verifyShapedCast(op, v); },
    .typeRule = family::viewRule([](Value, TypeRule &rule) { rule.cast(rule.operand(0)); }),
    .effects = [](Op, Effects &effects) { effects.cast(0, 0); },
    .rewrite =
        [](Op op, Rewriter &r) {
          const MemRefType type = r.bufferTypeOf(op.result());
          const Value source = r.operand(op, 0);
          if (source.type() == type)
            return r.replace(op.result(), source);
          r.discardable(r.rebuild(op, memref::kCast, TensorResults::Buffers).result());
        },
    .elementSource = detail::firstOperand,
};

inline constexpr OpDefinition kCollapseShape{
    .name = "tensor.collapse_shape",
    .operands = "T",
    .results = "T",
    .syntax = family::collapseSyntax,
    .verify = family::verifyCollapse,
    .typeRule = family::viewRule([](Value, TypeRule &rule) BUFINFER_HOT {
      rule.collapse(rule.operand(0), family::groupsOf(rule.op()));
    }),
    .effects = detail::reshapes,
    .rewrite = detail::rewriteCollapse,
    .elementSource = detail::firstOperand,
};

inline constexpr OpDefinition kExpandShape{
    .name = "tensor.expand_shape",
    .operands = "T i*",
    .results = "T",
    .syntax = family::expandSyntax,
    .verify = family::verifyExpand,
    .typeRule = family::viewRule([](Value, TypeRule &rule) BUFINFER_HOT {
      rule.expand(rule.operand(0), family::groupsOf(rule.op()));
    }),
    .effects = detail::reshapes,
    .rewrite = detail::rewriteExpand,
    .elementSource = detail::firstOperand,
};

inline constexpr OpDefinition kReshape{
    .name = "tensor.reshape",
    .operands = "t T",
    .results = "t",
    .syntax = family::reshapeSyntax,
    .verify = family::verifyReshape,
    .typeRule = [](Value, TypeRule &rule) BUFINFER_HOT { rule.freshLike(rule.operand(0)); },
    .effects =
        [](Op op, Effects &effects) {
          effects.reshape(0, 0);
          if (detail::needsContiguousShape(op))
            effects.demandContiguous(1);
        },
    .rewrite = detail::rewriteReshape,
    .elementSource = detail::firstOperand,
};

/// As in MLIR 22, these have no rule.
inline constexpr std::array kUnruled{
    OpDefinition{.name = "tensor.bitcast",
                 .operands = "t",
                 .results = "t",
                 .syntax = family::castSyntax,
                 .verify = detail::verifyBitcast},
    OpDefinition{.name = "tensor.gather",
                 .operands = "T T",
                 .results = "T",
                 .parameters = &detail::kGatherDims,
                 .syntax = detail::indexedSyntax,
                 .verify = detail::verifyGather},
    OpDefinition{.name = "tensor.scatter",
                 .operands = "T T T",
                 .results = "T",
                 .parameters = &detail::kScatterDims,
                 .syntax = detail::indexedSyntax,
                 .verify = detail::verifyScatter},
};

inline void addCoreTo(Registry &registry) {
  registry
      .addAll({&kDim, &kRank, &kExtract, &kInsert, &kExtractSlice, &kInsertSlice,
               &kParallelInsertSlice, &kCast, &kCollapseShape, &kExpandShape, &kReshape})
      .addAll(kUnruled);
}

inline Value dim(Builder &b, Value source, Value index) {
  return b.create(kDim, {.operands = {{source, index}}, .results = {b.context().index()}}).result();
}

inline Value extract(Builder &b, Value source, Values indices) {
  return b.create(kExtract, {.operands = {source, indices}, .results = {source.type().element()}})
      .result();
}

inline Value insert(Builder &b, Value element, Value dest, Values indices) {
  return b.create(kInsert, {.operands = {{element, dest}, indices}, .results = {dest.type()}})
      .result();
}

/// Strides default to 1. Give `type` to drop dimensions of size 1.
inline Value extractSlice(Builder &b, Value source, Span<Index> offsets, Span<Index> sizes,
                          Span<Index> strides = {}, Type type = {}) {
  if (!type)
    type = b.context().tensor(family::MixedList(sizes).numbers, source.type().element(),
                              source.type().asTensor().encoding());
  return family::createWindowed(b, kExtractSlice, {source}, {type}, offsets, sizes, strides)
      .result();
}

inline Value insertSlice(Builder &b, Value source, Value dest, Span<Index> offsets,
                         Span<Index> sizes, Span<Index> strides = {}) {
  return family::createWindowed(b, kInsertSlice, {source, dest}, {dest.type()}, offsets, sizes,
                                strides)
      .result();
}

inline void parallelInsertSlice(Builder &b, Value source, Value dest, Span<Index> offsets,
                                Span<Index> sizes, Span<Index> strides = {}) {
  family::createWindowed(b, kParallelInsertSlice, {source, dest}, {}, offsets, sizes, strides);
}

inline Value cast(Builder &b, Value source, Type type) {
  return b.create(kCast, {.operands = {{source}}, .results = {type}}).result();
}

/// Merges each run of `groups[i]` dimensions into one of `type`.
inline Value collapseShape(Builder &b, Value source, Ints groups, Type type) {
  return b
      .create(kCollapseShape,
              {.operands = {{source}},
               .results = {type},
               .properties =
                   b.dictionary({{"reassociation", family::reassociation(b.context(), groups)}})})
      .result();
}

/// Splits dimension `i` into `groups[i]` of `sizes`.
inline Value expandShape(Builder &b, Value source, Ints groups, Span<Index> sizes) {
  Context &context = b.context();
  const family::MixedList shape(sizes);
  return b
      .create(kExpandShape, {.operands = {{source}, shape.values},
                             .results = {context.tensor(shape.numbers, source.type().element())},
                             .properties = b.dictionary(
                                 {{"reassociation", family::reassociation(context, groups)},
                                  {"static_output_shape", context.ints(shape.numbers)}})})
      .result();
}

} // namespace bufinfer::tensor
