// The `shape` dialect. Only `shape.assuming` has a rule; as in MLIR, the other ops are unknown to
// bufferization where they touch tensors.
#pragma once

#include "bufinfer/dialects/families/common.hpp"
#include "bufinfer/text/elements.hpp"

namespace bufinfer::shape {

namespace detail {

inline bool isNamed(Type type, std::string_view name) {
  return type.is(Kind::OpaqueType) && type.node().text == name;
}
inline bool isShape(Type type) { return isNamed(type, "!shape.shape"); }
inline bool isSize(Type type) { return isNamed(type, "!shape.size"); }
inline bool isValueShape(Type type) { return isNamed(type, "!shape.value_shape"); }
inline bool isExtents(Type type) {
  return type.is(Kind::Tensor) && type.rank() == 1 && type.element().is(Kind::Index);
}

/// What this dialect asks of a type, beyond the letter in a signature.
struct Wanted {
  const char *description = "";
  bool (*holds)(Type) = nullptr; ///< Null for any type.

  bool verify(Verifier &v, Value value, const char *what) const {
    return !holds || holds(value.type()) ||
           v.fail({what, " must be ", description, ", but got '", value.type(), "'"});
  }
};

inline constexpr Wanted kShape{"shape", isShape};
inline constexpr Wanted kSize{"size", isSize};
inline constexpr Wanted kExtents{"1D tensor of index values", isExtents};
inline constexpr Wanted kWitness{"witness", [](Type t) { return isNamed(t, "!shape.witness"); }};
inline constexpr Wanted kShapeOrExtents{"shape or extent tensor",
                                        [](Type t) { return isShape(t) || isExtents(t); }};
inline constexpr Wanted kShapeOrSize{"shape or size",
                                     [](Type t) { return isShape(t) || isSize(t); }};
inline constexpr Wanted kSizeOrIndex{"size or index",
                                     [](Type t) { return isSize(t) || t.is(Kind::Index); }};
inline constexpr Wanted kShapedOrValueShape{"shaped or value shape",
                                            [](Type t) { return t.isShaped() || isValueShape(t); }};

inline bool verifyTypes(Op op, Verifier &v);

/// One op of the dialect, and its parameters.
struct ShapeOp {
  std::string_view name{};
  Signature operands{};
  Signature results = "_";
  std::array<Wanted, 2> takes{}; ///< By group of operands.
  Wanted gives{};
  Format format{};
  void (*syntax)(Syntax &) = nullptr;
  bool (*verify)(Op, Verifier &) = verifyTypes;

  constexpr OpDefinition define() const {
    OpDefinition op = family::formatted(name, operands, results, format, verify);
    op.syntax = syntax;
    return op;
  }
};

inline bool verifyTypes(Op op, Verifier &v) {
  const auto &wanted = op.definition().parametersAs<ShapeOp>();
  for (unsigned group = 0; group < wanted.operands.size(); ++group)
    for (const Value operand : op.group(group))
      if (!wanted.takes[group].verify(v, operand, "operand"))
        return false;
  return wanted.gives.verify(v, op.result(), "result");
}

/// A value of the dialect's own types may be an error, which only those types can pass on.
inline bool verifyPropagation(Op op, Verifier &v) {
  bool mayFail = false;
  for (const Value operand : op.operands())
    mayFail = mayFail || operand.type().is(Kind::OpaqueType);
  return verifyTypes(op, v) &&
         v.expect(!mayFail || op.result().type().is(Kind::OpaqueType),
                  "if at least one of the operands can hold error values then the result must be "
                  "of type `size` or `shape` to propagate them");
}

inline bool verifyShapeOf(Op op, Verifier &v) {
  const Type source = op.operand(0).type();
  const Type result = op.result().type();
  return verifyPropagation(op, v) && v.expect(!source.isRanked() || !result.hasStaticShape() ||
                                                  std::cmp_equal(result.shape()[0], source.rank()),
                                              "expects one extent for each dimension");
}

inline bool verifyToExtents(Op op, Verifier &v) {
  const Type result = op.result().type();
  return verifyTypes(op, v) &&
         v.expect(isShape(op.operand(0).type()) ? isExtents(result)
                                                : result.element().is(Kind::Index),
                  "expects a tensor of index values");
}

template <unsigned Least> bool verifyAtLeast(Op op, Verifier &v) {
  return verifyTypes(op, v) &&
         (op.operands().size() >= Least || v.fail({"requires at least ", Least, " inputs"}));
}

inline bool verifyExtremum(Op op, Verifier &v) {
  return verifyTypes(op, v) &&
         (op.operand(0).type() == op.operand(1).type()
              ? v.expectType(op.result().type(), op.operand(0).type(), "the result")
              : v.expect(isSize(op.result().type()), "expects a size"));
}

/// `{...} [1, 2] : type`
inline void constShapeSyntax(Syntax &s) {
  family::Vector<std::int64_t> extents = bufinfer::detail::integersOf(s.property("shape"));
  s.attributes();
  s.token("[");
  for (std::size_t i = 0; s.item(i, extents.size(), "]"); ++i) {
    extents.resize(std::max<std::size_t>(extents.size(), i + 1));
    extents[i] = s.number(extents[i]);
  }
  family::format(s, "] : :r");
  Context &context = s.context();
  s.setProperty("shape", bufinfer::detail::denseIntegers(
                             context, extents,
                             context.tensor({std::int64_t(extents.size())}, context.index())));
}

inline bool verifyConstShape(Op op, Verifier &v) {
  const Type extents = op.attr("shape").type();
  return verifyTypes(op, v) &&
         v.expect(extents.element().is(Kind::Index), "requires index elements for 'shape'") &&
         v.expect(!op.result().type().isTensor() ||
                      op.result().type().shape()[0] == extents.numElements(),
                  "expects one element in the result for each extent");
}

inline constexpr Format kOneToOne = "%0 {} : :0 -> :r";
inline constexpr Format kTwoToOne = "%0 , %1 {} : :0 , :1 -> :r";
inline constexpr Format kPredicate = "%0 {} : :0 =i1";
inline constexpr Format kConstraint = "%0 {} : :0 =!shape.witness";

inline constexpr auto kRows = std::to_array<ShapeOp>({
    {.name = "shape.add",
     .operands = "_ _",
     .takes = {kSizeOrIndex, kSizeOrIndex},
     .gives = kSizeOrIndex,
     .format = kTwoToOne,
     .verify = verifyPropagation},
    {.name = "shape.mul",
     .operands = "_ _",
     .takes = {kSizeOrIndex, kSizeOrIndex},
     .gives = kSizeOrIndex,
     .format = kTwoToOne,
     .verify = verifyPropagation},
    {.name = "shape.div",
     .operands = "_ _",
     .takes = {kSizeOrIndex, kSizeOrIndex},
     .gives = kSizeOrIndex,
     .format = kTwoToOne,
     .verify = verifyPropagation},
    {.name = "shape.max",
     .operands = "_ _",
     .takes = {kShapeOrSize, kShapeOrSize},
     .gives = kShapeOrSize,
     .format = kTwoToOne,
     .verify = verifyExtremum},
    {.name = "shape.min",
     .operands = "_ _",
     .takes = {kShapeOrSize, kShapeOrSize},
     .gives = kShapeOrSize,
     .format = kTwoToOne,
     .verify = verifyExtremum},
    {.name = "shape.dim",
     .operands = "_ _",
     .takes = {kShapedOrValueShape, kSizeOrIndex},
     .gives = kSizeOrIndex,
     .format = kTwoToOne},
    {.name = "shape.get_extent",
     .operands = "_ _",
     .takes = {kShapeOrExtents, kSizeOrIndex},
     .gives = kSizeOrIndex,
     .format = kTwoToOne,
     .verify = verifyPropagation},
    {.name = "shape.concat",
     .operands = "_ _",
     .takes = {kShapeOrExtents, kShapeOrExtents},
     .gives = kShapeOrExtents,
     .format = kTwoToOne},
    {.name = "shape.any",
     .operands = "_*",
     .takes = {kShapeOrExtents},
     .gives = kShapeOrExtents,
     .format = kOneToOne},
    {.name = "shape.broadcast",
     .operands = "_*",
     .takes = {kShapeOrExtents},
     .gives = kShapeOrExtents,
     .format = kOneToOne,
     .verify = verifyPropagation},
    {.name = "shape.rank",
     .operands = "_",
     .takes = {kShapeOrExtents},
     .gives = kSizeOrIndex,
     .format = kOneToOne,
     .verify = verifyPropagation},
    {.name = "shape.num_elements",
     .operands = "_",
     .takes = {kShapeOrExtents},
     .gives = kSizeOrIndex,
     .format = kOneToOne,
     .verify = verifyPropagation},
    {.name = "shape.shape_of",
     .operands = "_",
     .takes = {kShapedOrValueShape},
     .gives = kShapeOrExtents,
     .format = kOneToOne,
     .verify = verifyShapeOf},
    {.name = "shape.to_extent_tensor",
     .operands = "_",
     .results = "t",
     .takes = {kShapeOrExtents},
     .format = kOneToOne,
     .verify = verifyToExtents},
    {.name = "shape.from_extents",
     .operands = "_*",
     .takes = {kSizeOrIndex},
     .gives = kShape,
     .format = "%0 {} : :0 =!shape.shape"},
    {.name = "shape.from_extent_tensor",
     .operands = "_",
     .takes = {kExtents},
     .gives = kShape,
     .format = "%0 {} : :0 =!shape.shape"},
    {.name = "shape.index_to_size",
     .operands = "i",
     .gives = kSize,
     .format = "%0 {} =!shape.size"},
    {.name = "shape.size_to_index",
     .operands = "_",
     .results = "i",
     .takes = {kSizeOrIndex},
     .format = "%0 {} : :0 =index"},
    {.name = "shape.shape_eq",
     .operands = "_*",
     .results = "b",
     .takes = {kShapeOrExtents},
     .format = kPredicate},
    {.name = "shape.is_broadcastable",
     .operands = "_*",
     .results = "b",
     .takes = {kShapeOrExtents},
     .format = kPredicate},
    {.name = "shape.cstr_eq",
     .operands = "_*",
     .takes = {kShapeOrExtents},
     .gives = kWitness,
     .format = kConstraint},
    {.name = "shape.cstr_broadcastable",
     .operands = "_*",
     .takes = {kShapeOrExtents},
     .gives = kWitness,
     .format = kConstraint,
     .verify = verifyAtLeast<2>},
    {.name = "shape.assuming_all",
     .operands = "_*",
     .takes = {kWitness},
     .gives = kWitness,
     .format = "%0 {} =!shape.witness",
     .verify = verifyAtLeast<1>},
    {.name = "shape.cstr_require",
     .operands = "b",
     .gives = kWitness,
     .format = "%0 , $msg {} =!shape.witness",
     .verify = [](Op op,
                  Verifier &v) { return verifyTypes(op, v) && v.expectAttr("msg", Kind::String); }},
    {.name = "shape.const_witness",
     .gives = kWitness,
     .format = "$passing {} =!shape.witness",
     .verify =
         [](Op op, Verifier &v) {
           return verifyTypes(op, v) && family::verifyInteger(op, v, "passing", op.context().i1());
         }},
    {.name = "shape.const_size",
     .gives = kSize,
     .format = "+value:index {} =!shape.size",
     .verify =
         [](Op op, Verifier &v) {
           return verifyTypes(op, v) && family::verifyInteger(op, v, "value", op.context().index());
         }},
    {.name = "shape.const_shape",
     .gives = kShapeOrExtents,
     .syntax = constShapeSyntax,
     .verify = verifyConstShape},
});
inline constexpr std::array kPlain = family::defineEach(kRows);

} // namespace detail

inline constexpr OpDefinition kAssumingYield = family::kYield.named("shape.assuming_yield");

inline constexpr OpDefinition kAssuming{
    .name = "shape.assuming",
    .operands = "_",
    .regions = 1,
    .terminator = &kAssumingYield,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.arrowResults();
          s.region(true);
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          return detail::kWitness.verify(v, op.operand(0), "operand") &&
                 family::verifyYields(op, v);
        },
    .flow = family::anyYield,
    .runs = family::once,
    .rewrite = family::convert,
};

inline void addTo(Registry &registry) {
  registry.addAll({&kAssuming, &kAssumingYield}).addAll(detail::kPlain);
}

} // namespace bufinfer::shape
