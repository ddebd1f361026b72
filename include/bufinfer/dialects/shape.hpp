// The `shape` dialect. Only `shape.assuming` has a rule; as in MLIR, the other ops are unknown to
// bufferization where they touch tensors.
#pragma once

#include "bufinfer/dialects/families/format.hpp"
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

/// The digits in this dialect's signatures. Null if `type` fits, or else what is wanted.
inline const char *misfit(Type type, char digit) {
  switch (digit) {
  case '1':
    return isShape(type) || isExtents(type) ? nullptr : "shape or extent tensor";
  case '2':
    return isSize(type) || type.is(Kind::Index) ? nullptr : "size or index";
  case '3':
    return isNamed(type, "!shape.witness") ? nullptr : "witness";
  case '4':
    return type.isShaped() || isValueShape(type) ? nullptr : "shaped or value shape";
  case '5':
    return isShape(type) || isSize(type) ? nullptr : "shape or size";
  case '6':
    return isShape(type) ? nullptr : "shape";
  case '7':
    return isSize(type) ? nullptr : "size";
  case '8':
    return isExtents(type) ? nullptr : "1D tensor of index values";
  default:
    return nullptr;
  }
}

inline bool verifyTypes(Op op, Verifier &v) {
  const OpDefinition &definition = op.definition();
  for (unsigned group = 0; group < definition.operands.size(); ++group)
    for (const Value operand : op.group(group))
      if (const char *wanted = misfit(operand.type(), definition.operands.letter(group)))
        return v.fail({"operand must be ", wanted, ", but got '", operand.type(), "'"});
  const char *wanted = misfit(op.result().type(), definition.results.letter(0));
  return !wanted || v.fail({"result must be ", wanted, ", but got '", op.result().type(), "'"});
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
  std::vector<std::int64_t> extents = bufinfer::detail::integersOf(s.property("shape"));
  s.attributes();
  s.token("[");
  for (std::size_t i = 0; s.item(i, extents.size(), "]"); ++i) {
    extents.resize(std::max(extents.size(), i + 1));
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

inline constexpr std::string_view kOneToOne = "%0 {} : :0 -> :r";
inline constexpr std::string_view kTwoToOne = "%0 , %1 {} : :0 , :1 -> :r";
inline constexpr std::string_view kPredicate = "%0 {} : :0 =i1";
inline constexpr std::string_view kConstraint = "%0 {} : :0 =!shape.witness";

using family::formatted;
inline constexpr std::array kPlain{
    formatted("shape.add", "2 2", "2", kTwoToOne, verifyPropagation),
    formatted("shape.mul", "2 2", "2", kTwoToOne, verifyPropagation),
    formatted("shape.div", "2 2", "2", kTwoToOne, verifyPropagation),
    formatted("shape.max", "5 5", "5", kTwoToOne, verifyExtremum),
    formatted("shape.min", "5 5", "5", kTwoToOne, verifyExtremum),
    formatted("shape.dim", "4 2", "2", kTwoToOne, verifyTypes),
    formatted("shape.get_extent", "1 2", "2", kTwoToOne, verifyPropagation),
    formatted("shape.concat", "1 1", "1", kTwoToOne, verifyTypes),
    formatted("shape.any", "1*", "1", kOneToOne, verifyTypes),
    formatted("shape.broadcast", "1*", "1", kOneToOne, verifyPropagation),
    formatted("shape.rank", "1", "2", kOneToOne, verifyPropagation),
    formatted("shape.num_elements", "1", "2", kOneToOne, verifyPropagation),
    formatted("shape.shape_of", "4", "1", kOneToOne, verifyShapeOf),
    formatted("shape.to_extent_tensor", "1", "t", kOneToOne, verifyToExtents),
    formatted("shape.from_extents", "2*", "6", "%0 {} : :0 =!shape.shape", verifyTypes),
    formatted("shape.from_extent_tensor", "8", "6", "%0 {} : :0 =!shape.shape", verifyTypes),
    formatted("shape.index_to_size", "i", "7", "%0 {} =!shape.size", verifyTypes),
    formatted("shape.size_to_index", "2", "i", "%0 {} : :0 =index", verifyTypes),
    formatted("shape.shape_eq", "1*", "b", kPredicate, verifyTypes),
    formatted("shape.is_broadcastable", "1*", "b", kPredicate, verifyTypes),
    formatted("shape.cstr_eq", "1*", "3", kConstraint, verifyTypes),
    formatted("shape.cstr_broadcastable", "1*", "3", kConstraint, verifyAtLeast<2>),
    formatted("shape.assuming_all", "3*", "3", "%0 {} =!shape.witness", verifyAtLeast<1>),
    formatted(
        "shape.cstr_require", "b", "3", "%0 , $msg {} =!shape.witness",
        [](Op op, Verifier &v) { return verifyTypes(op, v) && v.expectAttr("msg", Kind::String); }),
    formatted("shape.const_witness", "", "3", "$passing {} =!shape.witness",
              [](Op op, Verifier &v) {
                return verifyTypes(op, v) &&
                       family::verifyInteger(op, v, "passing", op.context().i1());
              }),
    formatted("shape.const_size", "", "7", "+value:index {} =!shape.size",
              [](Op op, Verifier &v) {
                return verifyTypes(op, v) &&
                       family::verifyInteger(op, v, "value", op.context().index());
              }),
    OpDefinition{.name = "shape.const_shape",
                 .operands = "",
                 .results = "1",
                 .syntax = constShapeSyntax,
                 .verify = verifyConstShape},
};

} // namespace detail

inline constexpr OpDefinition kAssumingYield = family::kYield.named("shape.assuming_yield");

inline constexpr OpDefinition kAssuming{
    .name = "shape.assuming",
    .operands = "3",
    .regions = 1,
    .terminator = &kAssumingYield,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.arrowResults();
          s.region(true);
          s.attributes();
        },
    .verify = [](Op op,
                 Verifier &v) { return detail::verifyTypes(op, v) && family::verifyYields(op, v); },
    .flow = family::anyYield,
    .runs = family::once,
    .rewrite = family::convert,
};

inline void addTo(Registry &registry) {
  registry.addAll({&kAssuming, &kAssumingYield}).addAll(detail::kPlain);
}

} // namespace bufinfer::shape
