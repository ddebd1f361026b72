// The ops of the `tensor` dialect that make a new tensor.
#pragma once

#include "bufinfer/dialects/arith.hpp"

namespace bufinfer::tensor {

inline constexpr OpDefinition kYield = [] {
  OpDefinition op = linalg::kYield.named("tensor.yield");
  op.verify = nullptr;
  op.operands = "_";
  return op;
}();

namespace detail {

/// The buffer of the op's result. An allocation gets the op's attributes.
inline Value allocateResult(Op op, Rewriter &r, Values dynamicSizes) {
  const Value buffer = r.allocateResult(op.result(), dynamicSizes);
  if (!r.hasHome(op.result()))
    r.carryAttributes(op, buffer);
  return buffer;
}

inline Index sizeOf(Rewriter &r, Value buffer, std::size_t dim) {
  const std::int64_t size = buffer.type().shape()[dim];
  return size == kDynamic ? Index(r.size(buffer, dim)) : Index(size);
}

inline family::Vector<Index> sizesOf(Rewriter &r, Value buffer) {
  family::Vector<Index> sizes;
  for (std::size_t dim = 0; dim < buffer.type().rank(); ++dim)
    sizes.push_back(sizeOf(r, buffer, dim));
  return sizes;
}

/// Allocates the op's result, where `sizeAt` computes a dimension that its type leaves dynamic.
template <class SizeAt> Value allocateResultWith(Op op, Rewriter &r, const SizeAt &sizeAt) {
  std::vector<Value> sizes;
  const Ints shape = op.result().type().shape();
  for (std::size_t dim = 0; dim < shape.size(); ++dim)
    if (shape[dim] == kDynamic) {
      const Index size = sizeAt(dim);
      sizes.push_back(size.value ? size.value : r.index(size.number));
    }
  return allocateResult(op, r, sizes);
}

/// A body that takes one index for each dimension of the result, and yields an element.
inline bool verifyBody(Op op, Verifier &v) {
  const Type type = op.result().type();
  return v.expect(static_cast<bool>(op.body()), "expects a body") &&
         v.expectAll(op.body().arguments(), type.rank(), op.context().index(), "body arguments") &&
         v.expectType(op.body().terminator().operand(0).type(), type.element(),
                      "the yielded value");
}

/// Whether such a body does nothing but yield a value from outside.
inline bool isUniform(Block body) {
  return body.front() == body.terminator() && body.terminator().operand(0).block() != body;
}

/// Stores what such a body yields to each element of `buffer`.
inline void fillFromBody(Op op, Rewriter &r, Value buffer) {
  const Block body = op.body();
  const Value element = body.terminator().operand(0);
  if (isUniform(body)) {
    linalg::fill(r, r.lookup(element), buffer);
    return;
  }
  linalg::elementwise(r, {}, buffer, [&](ValueRange) {
    for (const Value position : body.arguments())
      r.mirror(position, r.discardable(linalg::index(r, position.index(), op)));
    r.inlineBody(body);
    return r.lookup(element);
  });
}

/// Copies an operand to a window of `whole`. Negative padding, or a mix of static and dynamic
/// sizes, lets an op verify although the window cannot fit.
inline void copyToWindow(Use use, Rewriter &r, Value whole, Span<Index> offsets,
                         Span<Index> sizes) {
  const Op op = use.op();
  bool isEmpty = false;
  for (std::size_t dim = 0; dim < offsets.size(); ++dim) {
    const std::int64_t offset = offsets[dim].value ? 0 : offsets[dim].number;
    const std::int64_t extent = whole.type().shape()[dim];
    const std::int64_t size = std::max<std::int64_t>(sizes[dim].number, 0);
    if (offset < 0 || (extent != kDynamic && size > extent - offset))
      return r.fail(op, bufinfer::detail::concat(
                            {"an operand does not fit into dimension ", dim, " of the result"}));
    isEmpty = isEmpty || offset == extent;
  }
  if (!isEmpty) // Even an empty subview must start within its source.
    r.copyTensor(use.value(), r.operand(op, use.index()),
                 memref::subview(r, whole, offsets, sizes));
}

inline bool verifyPad(Op op, Verifier &v) {
  const Type source = op.operand(0).type();
  const Type result = op.result().type();
  if (!family::verifyMixedList(op, v, "static_low", 1, source.rank()) ||
      !family::verifyMixedList(op, v, "static_high", 2, source.rank()))
    return false;
  bool fits = result.rank() == source.rank() && result.element() == source.element();
  for (std::size_t dim = 0; fits && dim < source.rank(); ++dim) {
    const std::int64_t low = op.attr("static_low").ints()[dim];
    const std::int64_t high = op.attr("static_high").ints()[dim];
    const std::int64_t size = addOrDynamic(source.shape()[dim], addOrDynamic(low, high));
    if (size == kDynamic && countDynamic({low, high, source.shape()[dim]}) == 0)
      return v.fail({"the size of the result overflows"});
    fits = size == kDynamic || size == result.shape()[dim];
  }
  return (fits || v.fail({"specified type '", result, "' does not match the padded source"})) &&
         v.optionalAttr("nofold", Kind::Unit) && verifyBody(op, v);
}

/// The source of a pad with static sizes and one value can be computed inside the result.
inline void padEffects(Op op, Effects &effects) {
  const Type source = op.operand(0).type();
  const Ints low = op.attr("static_low").ints();
  const Ints high = op.attr("static_high").ints();
  const auto isNegative = [](std::int64_t number) { return number < 0; }; // As `kDynamic` is.
  if (source.hasStaticShape() && source.numElements() > 0 && isUniform(op.body()) &&
      !op.attr("nofold") && !bufinfer::detail::anyOf(low, isNegative) &&
      !bufinfer::detail::anyOf(high, isNegative))
    effects.assemble(0, 0, {low, source.shape(), Dims(source.rank(), 1)});
}

inline void rewritePad(Op op, Rewriter &r) {
  const Value source = r.operand(op, 0);
  const family::Vector<Index> sizes = sizesOf(r, source);
  const family::Vector<Index> low = family::mixed(op.attr("static_low").ints(), r.group(op, 1));
  const family::Vector<Index> high = family::mixed(op.attr("static_high").ints(), r.group(op, 2));
  const Value buffer = allocateResultWith(op, r, [&](std::size_t dim) {
    return arith::fold(r, arith::kAddI, arith::fold(r, arith::kAddI, low[dim], high[dim]),
                       sizes[dim]);
  });
  const auto fillStrip = [&](Ints from, Ints extent) {
    fillFromBody(op, r,
                 memref::subview(r, buffer, family::mixed(from, {}), family::mixed(extent, {})));
  };
  if (r.skipsCopy(op.use(0)))
    return bufinfer::detail::forEachStripAround(buffer.type().shape(), op.attr("static_low").ints(),
                                                source.type().shape(), fillStrip);
  fillFromBody(op, r, buffer);
  copyToWindow(op.use(0), r, buffer, low, sizes);
}

inline bool verifyConcat(Op op, Verifier &v) {
  const Type result = op.result().type();
  const auto along = static_cast<std::size_t>(op.attr("dim").integer());
  if (!family::verifyInteger(op, v, "dim", op.context().i64()) ||
      !v.expect(!op.operands().empty(), "requires at least one input") ||
      !v.expect(along < result.rank(), "concatenation dim must be less than the tensor rank"))
    return false;
  Dims shape(result.shape());
  std::int64_t total = 0;
  for (const Value input : op.operands()) {
    const Type type = input.type();
    if (type.rank() != result.rank() || type.element() != result.element())
      return v.fail({"expects its inputs to have the rank and element type of the result"});
    for (std::size_t dim = 0; dim < shape.size(); ++dim) {
      if (dim == along || type.shape()[dim] == kDynamic)
        continue;
      if (shape[dim] != kDynamic && shape[dim] != type.shape()[dim])
        return v.fail(
            {"static concatenation size mismatch along non-concatenated dimension ", dim});
      shape[dim] = type.shape()[dim];
    }
    if (total > 0 && type.shape()[along] > INT64_MAX - total)
      return v.fail({"the size of the result overflows"});
    total = addOrDynamic(total, type.shape()[along]);
  }
  return v.expect(family::mayBeEqual(total, shape[along]),
                  "result type does not match the inferred shape");
}

/// Where all sizes are static, each input can be computed inside the result.
inline void concatEffects(Op op, Effects &effects) {
  const auto along = static_cast<std::size_t>(op.attr("dim").integer());
  for (const Value input : op.operands())
    if (!input.type().hasStaticShape() || input.type().numElements() == 0)
      return;
  const std::size_t rank = op.result().type().rank();
  Dims offsets(rank, 0);
  for (std::uint32_t i = 0; i < op.operands().size(); ++i) {
    const Ints sizes = op.operand(i).type().shape();
    effects.assemble(i, 0, {offsets, sizes, Dims(rank, 1)});
    offsets[along] += sizes[along];
  }
}

inline void rewriteConcat(Op op, Rewriter &r) {
  const auto along = static_cast<std::size_t>(op.attr("dim").integer());
  const std::vector<Value> inputs = r.group(op, 0);
  family::Vector<Index> starts(1, 0);
  for (const Value input : inputs)
    starts.push_back(arith::fold(r, arith::kAddI, starts.back(), sizeOf(r, input, along)));
  const Value buffer = allocateResultWith(op, r, [&](std::size_t dim) {
    return dim == along ? starts.back() : sizeOf(r, inputs[0], dim);
  });
  family::Vector<Index> offsets(buffer.type().rank(), 0);
  for (std::uint32_t i = 0; i < inputs.size(); ++i) {
    offsets[along] = starts[i];
    if (!r.skipsCopy(op.use(i)))
      copyToWindow(op.use(i), r, buffer, offsets, sizesOf(r, inputs[i]));
  }
}

inline void rewriteFromElements(Op op, Rewriter &r) {
  const Value buffer = allocateResult(op, r, {});
  const Ints shape = buffer.type().shape();
  std::vector<Value> constants;
  std::vector<Value> indices(shape.size());
  for (std::uint32_t i = 0; i < op.operands().size(); ++i) {
    std::size_t rest = i;
    for (std::size_t dim = shape.size(); dim-- > 0; rest /= static_cast<std::size_t>(shape[dim])) {
      const std::size_t position = rest % static_cast<std::size_t>(shape[dim]);
      if (position == constants.size())
        constants.push_back(r.index(std::int64_t(position)));
      indices[dim] = constants[position];
    }
    memref::store(r, r.operand(op, i), buffer, indices);
  }
}

} // namespace detail

inline constexpr OpDefinition kEmpty{
    .name = "tensor.empty",
    .operands = "i*",
    .results = "T",
    .traits = kPlacesResult,
    .syntax =
        [](Syntax &s) {
          s.operands(0, "(", ")");
          s.attributes();
          s.token(":");
          s.resultType();
        },
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyDynamicSizes(v, op.result().type(), op.operands());
        },
    .typeRule = family::fresh,
    .effects = [](Op, Effects &effects) { effects.undefined(0); },
    .rewrite = [](Op op, Rewriter &r) { detail::allocateResult(op, r, r.group(op, 0)); },
};

inline constexpr OpDefinition kFromElements{
    .name = "tensor.from_elements",
    .results = "T",
    .traits = kPlacesResult,
    .format = "%0 {} : :r",
    .verify =
        [](Op op, Verifier &v) {
          const Type type = op.result().type();
          return v.expect(type.hasStaticShape() && type.numElements() == op.operands().size(),
                          "expects one operand for each element of a static shape") &&
                 v.expectAll(op.operands(), op.operands().size(), type.element(), "elements");
        },
    .typeRule = family::fresh,
    .rewrite = detail::rewriteFromElements,
};

inline constexpr OpDefinition kSplat{
    .name = "tensor.splat",
    .operands = "_ i*",
    .results = "T",
    .traits = kPlacesResult,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          if (s.ahead("[", s.left(1) != 0))
            s.operands(1, "[", "]");
          s.attributes();
          s.token(":");
          s.resultType();
        },
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyDynamicSizes(v, op.result().type(), op.group(1)) &&
                 v.expectType(op.operand(0).type(), op.result().type().element(), "the element");
        },
    .typeRule = family::fresh,
    .effects = [](Op, Effects &effects) { effects.uniform(0); },
    .rewrite =
        [](Op op, Rewriter &r) {
          linalg::fill(r, r.operand(op, 0), detail::allocateResult(op, r, r.group(op, 1)));
        },
    .refill = linalg::refillWithOperand,
};

inline constexpr OpDefinition kGenerate{
    .name = "tensor.generate",
    .operands = "i*",
    .results = "T",
    .regions = 1,
    .traits = kPlacesResult,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          s.operands(0);
          s.region();
          s.attributes();
          s.token(":");
          s.resultType();
        },
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyDynamicSizes(v, op.result().type(), op.operands()) &&
                 detail::verifyBody(op, v);
        },
    .typeRule = family::fresh,
    .rewrite =
        [](Op op, Rewriter &r) {
          detail::fillFromBody(op, r, detail::allocateResult(op, r, r.group(op, 0)));
        },
};

inline constexpr OpDefinition kPad{
    .name = "tensor.pad",
    .operands = "T i* i*",
    .results = "T",
    .regions = 1,
    .traits = kPlacesResult,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.flag("nofold");
          s.token("low");
          s.glue();
          s.intList("static_low", 1);
          s.token("high");
          s.glue();
          s.intList("static_high", 2);
          s.region();
          s.conversion("to");
        },
    .verify = detail::verifyPad,
    .typeRule = [](Value, TypeRule &rule) { rule.freshLike(rule.operand(0)); },
    .effects = detail::padEffects,
    .rewrite = detail::rewritePad,
};

inline constexpr OpDefinition kConcat{
    .name = "tensor.concat",
    .operands = "T*",
    .results = "T",
    .traits = kPlacesResult,
    .syntax =
        [](Syntax &s) {
          s.token("dim");
          s.glued("(");
          s.integer("dim");
          s.token(")");
          s.operands(0);
          s.attributes();
          s.functionalType();
        },
    .verify = detail::verifyConcat,
    .typeRule = family::fresh,
    .effects = detail::concatEffects,
    .rewrite = detail::rewriteConcat,
};

inline void addAllocationsTo(Registry &registry) {
  registry.addAll({&kYield, &kEmpty, &kFromElements, &kSplat, &kGenerate, &kPad, &kConcat});
}

inline Value empty(Builder &b, Type type, Values dynamicSizes = {}) {
  return b.create(kEmpty, {.operands = {dynamicSizes}, .results = {type}}).result();
}

inline Value splat(Builder &b, Value element, Type type, Values dynamicSizes = {}) {
  return b.create(kSplat, {.operands = {{element}, dynamicSizes}, .results = {type}}).result();
}

inline Value fromElements(Builder &b, Values elements, Type type) {
  return b.create(kFromElements, {.operands = {elements}, .results = {type}}).result();
}

} // namespace bufinfer::tensor
