// The `complex` dialect. Unlike MLIR's, its ops also take tensors, element by element.
#pragma once

#include "bufinfer/dialects/families/elementwise.hpp"

namespace bufinfer::complex {

namespace detail {

/// The element of a tensor, or else the type itself.
inline Type numberOf(Type type) { return type.isTensor() ? type.element() : type; }

inline bool expectComplex(Verifier &v, Type type, const char *what) {
  return bufinfer::detail::satisfies(numberOf(type), 'c') ||
         v.fail({what, " must be complex type with floating-point elements, but got '", type, "'"});
}

/// `Verify`, for an op whose first operand is a complex number or a tensor of them.
template <bool (*Verify)(Op, Verifier &)> bool onComplex(Op op, Verifier &v) {
  return expectComplex(v, op.operand(0).type(), "operand #0") && Verify(op, v);
}

/// The type of the real or imaginary part of `type`.
inline Type partOf(Context &context, Type type) {
  return context.withElement(type, numberOf(type).element());
}

inline bool verifyPart(Op op, Verifier &v) {
  return v.expectType(op.result().type(), partOf(op.context(), op.operand(0).type()),
                      "the result") &&
         family::verifyFlags(op, v);
}

inline constexpr OpDefinition kUnary =
    family::scalar("_", "_", family::sameTypeSyntax, onComplex<family::verifySameType>)
        .with(family::kFastMathFlag);
inline constexpr OpDefinition kBinary =
    family::scalar("_ _", "_", family::sameTypeSyntax, onComplex<family::verifySameType>)
        .with(family::kFastMathFlag);
inline constexpr OpDefinition kEquality =
    family::scalar("_ _", "B", family::predicateSyntax, onComplex<family::verifyPredicate>);

/// An op that gives a real number.
inline constexpr OpDefinition kPart =
    family::scalar(
        "_", "_", [](Syntax &s) { s.result(partOf(s.context(), family::operandsAndType(s))); },
        onComplex<verifyPart>)
        .with(family::kFastMathFlag);

/// `%real, %imaginary {...} : type`, or `[1.0, 2.0] {...} : type` for a constant.
inline void partsSyntax(Syntax &s) {
  if (s.definition().operands.size() == 0)
    s.attribute("value");
  else
    s.eachOperand(0, 1);
  s.attributes();
  s.token(":");
  s.resultType();
}

inline bool verifyCreate(Op op, Verifier &v) {
  const Type part = partOf(op.context(), op.result().type());
  return expectComplex(v, op.result().type(), "result #0") &&
         v.expectTypes(op.operands(), Span<Type>{part, part}, "parts");
}

inline bool verifyConstant(Op op, Verifier &v) {
  const Type type = op.result().type();
  const auto parts = op.attr("value").elements();
  const auto isPart = [&](Attribute part) {
    return (part.is(Kind::Int) || part.is(Kind::Opaque)) && part.type() == type.element();
  };
  return v.expect(type.is(Kind::Complex), "result #0 must be complex-type") &&
         v.expect(parts.size() == 2, "requires 'value' to be a complex constant, represented as "
                                     "array of two values") &&
         ((isPart(parts[0]) && isPart(parts[1])) ||
          v.fail({"requires attribute's element types to match the element type of '", type, "'"}));
}

/// Between a complex number and an integer or float of as many bits.
inline bool verifyBitcast(Op op, Verifier &v) {
  const auto isPair = [](Type a, Type b) {
    return a.is(Kind::Complex) && (b.is(Kind::Integer) || b.is(Kind::Float)) &&
           2 * a.element().width() == b.width();
  };
  const Type from = op.operand(0).type();
  const Type to = op.result().type();
  const bool alike = from.isTensor() ? family::sameContainer(from, to) : !to.isTensor();
  const bool converts =
      isPair(numberOf(from), numberOf(to)) || isPair(numberOf(to), numberOf(from));
  return family::verifyCast(op, v, from == to || (alike && converts));
}

inline constexpr std::array kOps{
    kUnary.named("complex.conj"),
    kUnary.named("complex.cos"),
    kUnary.named("complex.exp"),
    kUnary.named("complex.expm1"),
    kUnary.named("complex.log"),
    kUnary.named("complex.log1p"),
    kUnary.named("complex.neg"),
    kUnary.named("complex.rsqrt"),
    kUnary.named("complex.sign"),
    kUnary.named("complex.sin"),
    kUnary.named("complex.sqrt"),
    kUnary.named("complex.tan"),
    kUnary.named("complex.tanh"),
    kBinary.named("complex.add"),
    kBinary.named("complex.atan2"),
    kBinary.named("complex.div"),
    kBinary.named("complex.mul"),
    kBinary.named("complex.pow"),
    kBinary.named("complex.sub"),
    kPart.named("complex.abs"),
    kPart.named("complex.angle"),
    kPart.named("complex.im"),
    kPart.named("complex.re"),
    kEquality.named("complex.eq"),
    kEquality.named("complex.neq"),
    family::scalar("_ z", "_", family::powerSyntax, onComplex<family::verifyPower>)
        .with(family::kFastMathFlag)
        .named("complex.powi"),
    family::scalar("_ _", "_", partsSyntax, verifyCreate).named("complex.create"),
    family::scalar("", "_", partsSyntax, verifyConstant).named("complex.constant"),
    family::scalar("_", "_", family::conversionSyntax, verifyBitcast).named("complex.bitcast"),
};

} // namespace detail

inline void addTo(Registry &registry) { registry.addAll(detail::kOps); }

} // namespace bufinfer::complex
