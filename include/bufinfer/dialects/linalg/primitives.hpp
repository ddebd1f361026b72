// The `linalg` ops that work on any rank and whose results are not spelled: `map`, `reduce`,
// `transpose` and `broadcast`; and `softmax`.
#pragma once

#include "bufinfer/dialects/linalg/core.hpp"

namespace bufinfer::linalg {

namespace detail {

/// Whether the op is `reduce`, whose one group of operands is half inputs and half outputs.
inline bool hasHalves(const OpDefinition &definition) { return definition.operands.size() == 1; }

/// `ins(...) outs(...) list = [...] {...}`, where `list` is the op's `NamedList`, if it has one.
/// Returns the types of the operands.
inline Vector<Type> primitiveOperands(Syntax &s) {
  const bool halves = hasHalves(s.definition());
  Vector<Type> types;
  types.reserve(4);
  strayProperties(s);
  strayAttributes(s);
  operandGroup(s, "ins", kInputs, halves ? s.left(0) / 2 : kNone, &types);
  const std::size_t inputs = types.size();
  operandGroup(s, "outs", halves ? 0 : kOutputs, kNone, &types);
  for (std::size_t i = inputs; i < types.size(); ++i)
    if (types[i].is(Kind::Tensor))
      s.result(types[i]);
  if (halves && types.size() != 2 * inputs)
    s.fail("expected as many inputs as outputs");
  if (const std::string_view list = s.definition().parametersAs<family::NamedList>().attribute;
      !list.empty()) {
    s.token(list);
    s.token("=");
    s.intList(list);
  }
  s.attributes();
  return types;
}

inline void movementSyntax(Syntax &s) {
  primitiveOperands(s);
  s.emptyRegion();
}

/// Reads what follows the brace in `{ arith.addf {...} } ins(...) ...`. That op becomes the body.
/// It takes the inputs, after the output if it reduces.
inline void readShortBody(Syntax &s) {
  const std::string_view name = s.word({});
  const Attribute attributes = s.dictionary({});
  s.token("}");
  Vector<Type> types = primitiveOperands(s);
  for (Type &type : types)
    type = elementOf(type);
  Vector<std::uint32_t> operands;
  if (hasHalves(s.definition()))
    operands.push_back(std::uint32_t(types.size() - 1));
  for (std::uint32_t i = 0; i + 1 < types.size(); ++i)
    operands.push_back(i);
  s.oneOpRegion(name, attributes, types, operands);
}

/// `ins(...) ... (%a: f32, %b: f32) {...}`. A short body is printed in this form too.
inline void bodySyntax(Syntax &s) {
  if (s.optional("{", false))
    return readShortBody(s);
  primitiveOperands(s);
  if (const ValueRange arguments = s.op().body().arguments(); s.optional("(", true)) {
    for (std::uint32_t i = 0; s.item(i, arguments.size(), ")"); ++i) {
      s.argument(arguments[i]);
      s.glued(":");
      s.argumentType(i, s.type(arguments[i].type()));
      s.argumentLoc(arguments[i]);
    }
    s.token(")");
  }
  s.region();
}

inline bool verifySameShapes(Verifier &v, ValueRange values, const char *what) {
  for (std::uint32_t i = 1; i < values.size(); ++i)
    if (values[i].type().shape() != values[0].type().shape())
      return v.fail({"expects all ", what, " to have the same shape, but got '", values[0].type(),
                     "' and '", values[i].type(), "'"});
  return true;
}

inline bool verifyMap(Op op, Verifier &v) {
  return verifyOutputs(op, v, op.group(kOutputs)) &&
         verifySameShapes(v, op.operands(), "operands") &&
         verifyBody(op, v, op.group(kInputs).size(), op.operand(0).type().rank());
}

/// `narrow` is `wide` without the op's `dimensions`.
inline bool verifyDropped(Op op, Verifier &v, Type wide, Type narrow) {
  const Ints dropped = op.attr("dimensions").ints();
  if (!family::verifyIntList(op, v, "dimensions"))
    return false;
  if (!areDistinctDims(dropped, wide.rank()))
    return v.fail({"expects distinct dimensions in the range [0, ", wide.rank(), ")"});
  Dims kept;
  for (std::uint32_t dim = 0; dim < wide.rank(); ++dim)
    if (!contains(dropped, std::int64_t(dim)))
      kept.push_back(wide.shape()[dim]);
  return Ints(kept) == narrow.shape() ||
         v.fail({"expects '", narrow, "' to be '", wide, "' without the listed dimensions"});
}

inline bool verifyReduce(Op op, Verifier &v) {
  const std::uint32_t half = op.operands().size() / 2;
  const ValueRange outputs = op.operands().slice(half);
  const Type input = op.operand(0).type();
  const Ints dimensions = op.attr("dimensions").ints();
  return v.expect(half != 0 && outputs.size() == half, "expects as many inputs as outputs") &&
         verifyOutputs(op, v, outputs) &&
         verifySameShapes(v, op.operands().slice(0, half), "inputs") &&
         verifySameShapes(v, outputs, "outputs") &&
         verifyDropped(op, v, input, outputs[0].type()) &&
         v.expect(std::is_sorted(dimensions.begin(), dimensions.end()),
                  "attribute 'dimensions' should be in increasing order") &&
         verifyBody(op, v, half, input.rank());
}

/// The implied body yields its input.
inline bool verifyMovement(Op op, Verifier &v) {
  const Type output = op.operand(1).type();
  return verifyOutputs(op, v, op.group(kOutputs)) &&
         (impliesBody(op)
              ? v.expectType(op.operand(0).type().element(), output.element(), "input elements")
              : verifyBody(op, v, 1, output.rank()));
}

inline bool verifyBroadcast(Op op, Verifier &v) {
  return verifyDropped(op, v, op.operand(1).type(), op.operand(0).type()) && verifyMovement(op, v);
}

inline bool verifyTranspose(Op op, Verifier &v) {
  const Ints permutation = op.attr("permutation").ints();
  const Ints from = op.operand(0).type().shape();
  const Ints to = op.operand(1).type().shape();
  if (!family::verifyIntList(op, v, "permutation") ||
      !v.expect(permutation.size() == from.size() && areDistinctDims(permutation, from.size()),
                "permutation is not valid"))
    return false;
  Dims permuted;
  for (const std::int64_t dim : permutation)
    permuted.push_back(from[std::size_t(dim)]);
  return v.expect(Ints(permuted) == to, "expects the shape of init to be the permuted input's") &&
         verifyMovement(op, v);
}

/// An op that moves nothing, as its list shows, works element by element.
inline void movementEffects(Op op, Effects &effects) {
  elementwiseEffects(op, effects);
  const Ints list = op.attr(op.definition().parametersAs<family::NamedList>().attribute).ints();
  if (op.operand(0).type().rank() != op.operand(1).type().rank() ||
      !std::is_sorted(list.begin(), list.end()))
    effects.read(0);
}

/// `{...} keyword(`, with which `softmax` and the Winograd transforms start.
inline void openParameter(Syntax &s, std::string_view keyword) {
  s.attributes();
  s.token(keyword);
  s.glued("(");
}

/// `) ins(%a : type) outs(%b : type) -> type`, with which they end.
inline void closeParameter(Syntax &s) {
  s.token(")");
  insAndOuts(s);
  if (s.optional("->", !s.op().results().empty()))
    s.resultType();
}

inline bool verifySoftmax(Op op, Verifier &v) {
  const Type input = op.operand(0).type();
  const Type output = op.operand(1).type();
  return family::verifyInteger(op, v, "dimension", op.context().i64()) &&
         v.expect(family::isBelow(op.attr("dimension").integer(), input.rank()),
                  "incorrect dimension specified") &&
         v.expect(input.element() == output.element(),
                  "failed to verify that input and output have same element type") &&
         v.expect(family::compatibleShapes(input, output), "incompatible output shape") &&
         v.expectTypes(op.results(), op.operands().slice(output.isTensor() ? 1 : 2), "results");
}

inline constexpr family::NamedList kDimensions{"dimensions"};
inline constexpr family::NamedList kPermutation{"permutation"};

} // namespace detail

inline constexpr OpDefinition kMap = detail::structured(
    "linalg.map", detail::bodySyntax, detail::verifyMap, detail::elementwiseEffects, "S* S");
inline constexpr OpDefinition kReduce =
    detail::structured({}, detail::bodySyntax, detail::verifyReduce, nullptr, "S*")
        .named("linalg.reduce")
        .with(detail::kDimensions);
inline constexpr OpDefinition kTranspose = detail::withElementSource(
    detail::movedInput, detail::structured({}, detail::movementSyntax, detail::verifyTranspose,
                                           detail::movementEffects, "S S")
                            .named("linalg.transpose")
                            .with(detail::kPermutation));
inline constexpr OpDefinition kBroadcast = detail::withElementSource(
    detail::movedInput, detail::structured({}, detail::movementSyntax, detail::verifyBroadcast,
                                           detail::movementEffects, "S S")
                            .named("linalg.broadcast")
                            .with(detail::kDimensions));

inline constexpr OpDefinition kSoftmax = family::destinationStyle<family::kLastOperands>({
    .name = "linalg.softmax",
    .operands = "_ S",
    .results = "T*",
    .syntax =
        [](Syntax &s) {
          detail::openParameter(s, "dimension");
          s.integer("dimension");
          detail::closeParameter(s);
        },
    .verify = detail::verifySoftmax,
    .effects =
        [](Op op, Effects &effects) {
          if (op.result())
            effects.write(1, 0, Contents::Overwritten);
        },
});

inline void addPrimitivesTo(Registry &registry) {
  registry.addAll({&kMap, &kReduce, &kTranspose, &kBroadcast, &kSoftmax});
}

/// Dimension `i` of `output` is dimension `permutation[i]` of `input`.
inline Value transpose(Builder &b, Value input, Value output, Ints permutation) {
  return named(b, kTranspose, input, output,
               b.dictionary({{"permutation", b.context().ints(permutation)}}));
}

/// `dimensions` are those of `output` that `input` lacks.
inline Value broadcast(Builder &b, Value input, Value output, Ints dimensions) {
  return named(b, kBroadcast, input, output,
               b.dictionary({{"dimensions", b.context().ints(dimensions)}}));
}

} // namespace bufinfer::linalg
