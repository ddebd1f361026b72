// The families of scalar ops, which also apply element by element to vectors and tensors.
#pragma once

#include "bufinfer/dialects/families/attribute_checks.hpp"
#include "bufinfer/dialects/families/elementwise_rules.hpp"

namespace bufinfer::family {

inline constexpr std::array<std::string_view, 10> kIntegerPredicates{
    "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"};
inline constexpr std::array<std::string_view, 5> kRoundingModes{
    "to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"};
inline constexpr std::array<std::string_view, 9> kFastMathFlags{
    "none", "fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"};
inline constexpr std::array<std::string_view, 3> kOverflowFlags{"none", "nsw", "nuw"};
inline constexpr Enumeration kFastMath{"arith", "fastmath", kFastMathFlags, true};
inline constexpr Enumeration kOverflow{"arith", "overflow", kOverflowFlags, true};

inline void optionalRoundingMode(Syntax &s) {
  bool present = s.ahead("\"", static_cast<bool>(s.property("roundingmode")));
  for (const std::string_view mode : kRoundingModes)
    present = present || s.ahead(mode, false);
  if (present)
    s.enumeration("roundingmode", kRoundingModes, s.context().i32());
}

/// How the elements of a cast's result compare with those of its operand.
enum class Width : std::uint8_t { Any, Wider, Narrower };

/// The parameters of a scalar op: the optional flags that it takes, in the order of their spelling.
struct ScalarForm {
  bool roundingMode = false;
  bool fastMath = false;             ///< `fastmath<...>`
  bool fastMathInDictionary = false; ///< The same, but only its `{...}` can hold it.
  bool overflow = false;             ///< `overflow<...>`
  bool exact = false;
  Width width = Width::Any;
};

inline constexpr ScalarForm kFastMathFlag{.fastMath = true};
inline constexpr ScalarForm kOverflowFlag{.overflow = true};
inline constexpr ScalarForm kExactFlag{.exact = true};

/// The optional flags after an op's operands.
inline void flags(Syntax &s) {
  const auto &form = s.definition().parametersAs<ScalarForm>();
  if (form.roundingMode)
    optionalRoundingMode(s);
  if (form.fastMath)
    s.optionalShortAttribute("fastmath", "fastmath", "#arith.fastmath");
  if (form.overflow)
    s.optionalShortAttribute("overflow", "overflowFlags", "#arith.overflow");
  if (form.exact)
    s.flag("exact", "isExact");
}

inline bool verifyFlags(Op op, Verifier &v) {
  if (!op.properties() && !op.attributes())
    return true;
  const auto &form = op.definition().parametersAs<ScalarForm>();
  return (!form.roundingMode || !op.attr("roundingmode") ||
          verifyCase(op, v, "roundingmode", op.context().i32(), kRoundingModes.size())) &&
         ((!form.fastMath && !form.fastMathInDictionary) || kFastMath.verify(op, v, "fastmath")) &&
         (!form.overflow || kOverflow.verify(op, v, "overflowFlags")) &&
         (!form.exact || v.optionalAttr("isExact", Kind::Unit));
}

/// `%a, %b flags {...} : type`, where `type` is that of the first operand. Returns it.
inline Type operandsAndType(Syntax &s) {
  s.eachOperand(0, s.definition().operands.size() - 1);
  flags(s);
  s.attributes();
  s.token(":");
  return s.typeOf(0);
}

inline bool sameOperandTypes(Op op, Verifier &v) {
  for (const Value operand : op.operands())
    if (operand.type() != op.operand(0).type())
      return v.fail({"requires all operands to have the same type"});
  return true;
}

/// Whether both are scalars, or containers of one kind and shape.
inline bool sameShape(Type a, Type b) {
  return a.isShaped() ? a.kind() == b.kind() && a.shape() == b.shape() &&
                            a.scalableDims() == b.scalableDims()
                      : !b.isShaped();
}

/// The same, as far as the sizes of tensors are known.
inline bool mayHaveSameShape(Type a, Type b) {
  return a.isTensor() ? a.kind() == b.kind() && compatibleShapes(a, b) : sameShape(a, b);
}

/// Whether `b` is `a` with other elements, as a cast needs it.
inline bool sameContainer(Type a, Type b) {
  return sameShape(a, b) && !a.is(Kind::UnrankedTensor) &&
         a.asTensor().encoding() == b.asTensor().encoding();
}

/// The generic form spells each type, and there MLIR lets the later operands of an op with one
/// result be tensors that merely may be of the first one's type.
inline bool verifySameType(Op op, Verifier &v) {
  if (v.isRepeat())
    return true;
  const Type type = op.operand(0).type();
  const auto mayBeSame = [&](Type other) {
    const Attribute encoding = type.asTensor().encoding();
    return op.data().generic && op.results().size() == 1 && type.isTensor() &&
           type.element() == other.element() && mayHaveSameShape(type, other) &&
           (!encoding || encoding == other.asTensor().encoding());
  };
  for (const Value operand : op.operands())
    if (operand.type() != type && !mayBeSame(operand.type()))
      return v.fail({"requires the same type for all operands and results"});
  for (const Value result : op.results())
    if (!v.expectType(result.type(), type, "the result"))
      return false;
  return verifyFlags(op, v);
}

/// Each result has the type of the operands.
inline void sameTypeSyntax(Syntax &s) {
  const Type type = operandsAndType(s);
  for (unsigned i = 0; i < s.definition().results.size(); ++i)
    s.result(type);
}

/// An op without side effects or regions.
constexpr OpDefinition scalar(Signature operands, Signature results, void (*syntax)(Syntax &),
                              bool (*verify)(Op, Verifier &)) {
  return {.operands = operands,
          .results = results,
          .traits = kPure | kPlacesResult,
          .syntax = syntax,
          .verify = verify,
          .typeRule = elementwiseType,
          .effects = elementwiseEffects,
          .rewrite = elementwiseRewrite};
}

/// An op whose operands and results all have one type.
constexpr OpDefinition sameType(Signature operands, Signature results = "_") {
  return scalar(operands, results, sameTypeSyntax, verifySameType);
}

inline void conversionSyntax(Syntax &s) {
  s.operand(0);
  flags(s);
  s.conversion("to");
}

/// The error for a cast that is not `possible`.
inline bool verifyCast(Op op, Verifier &v, bool possible) {
  return possible || v.fail({"operand type '", op.operand(0).type(), "' and result type '",
                             op.result().type(), "' are cast incompatible"});
}

inline bool verifyConversion(Op op, Verifier &v) {
  const Type source = op.operand(0).type();
  const Type result = op.result().type();
  const unsigned before = source.elementOrSelf().width();
  const unsigned after = result.elementOrSelf().width();
  const Width width = op.definition().parametersAs<ScalarForm>().width;
  return verifyFlags(op, v) &&
         verifyCast(op, v,
                    sameContainer(source, result) && (width != Width::Wider || after > before) &&
                        (width != Width::Narrower || after < before));
}

/// `%a flags {...} : from to to`.
constexpr OpDefinition conversion(Signature from, Signature to) {
  return scalar(from, to, conversionSyntax, verifyConversion);
}

inline void predicateSyntax(Syntax &s) {
  s.result(s.context().withElement(operandsAndType(s), s.context().i1()));
}

inline bool verifyPredicate(Op op, Verifier &v) {
  Context &context = op.context();
  return sameOperandTypes(op, v) && verifyFlags(op, v) &&
         v.expectType(op.result().type(), context.withElement(op.operand(0).type(), context.i1()),
                      "the result");
}

/// An op whose result has the operands' shape, and `i1` elements.
constexpr OpDefinition predicate(Signature operands) {
  return scalar(operands, "B", predicateSyntax, verifyPredicate);
}

inline void powerSyntax(Syntax &s) {
  s.result(operandsAndType(s));
  s.token(",");
  s.typeOf(1);
}

inline bool verifyCompatible(Verifier &v, Type a, Type b) {
  return v.expect(mayHaveSameShape(a, b), "requires the same shape for all operands and results");
}

inline bool verifyPower(Op op, Verifier &v) {
  const Type base = op.operand(0).type();
  return v.expectType(op.result().type(), base, "the result") && verifyFlags(op, v) &&
         verifyCompatible(v, base, op.operand(1).type());
}

/// `%base, %exponent flags {...} : type, type`
constexpr OpDefinition power(Signature operands) {
  return scalar(operands, "_", powerSyntax, verifyPower).with(kFastMathFlag);
}

} // namespace bufinfer::family
