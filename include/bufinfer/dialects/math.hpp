// The `math` dialect.
#pragma once

#include "bufinfer/dialects/families/elementwise.hpp"

namespace bufinfer::math {

namespace detail {

inline constexpr OpDefinition kUnary = family::sameType("f").with(family::kFastMathFlag);
inline constexpr OpDefinition kBinary = family::sameType("f f").with(family::kFastMathFlag);
inline constexpr OpDefinition kInteger = family::sameType("n");
inline constexpr family::ScalarForm kHiddenFastMath{.fastMathInDictionary = true};
inline constexpr OpDefinition kClassify = family::predicate("f").with(kHiddenFastMath);

/// `%x to [%min, %max] flags {...} : type`
inline void clampSyntax(Syntax &s) {
  s.operand(0);
  s.token("to");
  s.token("[");
  s.eachOperand(1, 2);
  s.token("]");
  family::flags(s);
  s.attributes();
  s.token(":");
  s.result(s.typeOf(0));
}

inline constexpr std::array kOps{
    kUnary.named("math.absf"),
    kUnary.named("math.acos"),
    kUnary.named("math.acosh"),
    kUnary.named("math.asin"),
    kUnary.named("math.asinh"),
    kUnary.named("math.atan"),
    kUnary.named("math.atanh"),
    kUnary.named("math.cbrt"),
    kUnary.named("math.ceil"),
    kUnary.named("math.cos"),
    kUnary.named("math.cosh"),
    kUnary.named("math.erf"),
    kUnary.named("math.erfc"),
    kUnary.named("math.exp"),
    kUnary.named("math.exp2"),
    kUnary.named("math.expm1"),
    kUnary.named("math.floor"),
    kUnary.named("math.log"),
    kUnary.named("math.log10"),
    kUnary.named("math.log1p"),
    kUnary.named("math.log2"),
    kUnary.named("math.round"),
    kUnary.named("math.roundeven"),
    kUnary.named("math.rsqrt"),
    kUnary.named("math.sin"),
    kUnary.named("math.sinh"),
    kUnary.named("math.sqrt"),
    kUnary.named("math.tan"),
    kUnary.named("math.tanh"),
    kUnary.named("math.trunc"),
    kBinary.named("math.atan2"),
    kBinary.named("math.copysign"),
    kBinary.named("math.powf"),
    kInteger.named("math.absi"),
    kInteger.named("math.ctlz"),
    kInteger.named("math.ctpop"),
    kInteger.named("math.cttz"),
    kClassify.named("math.isfinite"),
    kClassify.named("math.isinf"),
    kClassify.named("math.isnan"),
    kClassify.named("math.isnormal"),
    family::sameType("n n").named("math.ipowi"),
    family::sameType("f f f").with(family::kFastMathFlag).named("math.fma"),
    family::sameType("f", "_ _").with(family::kFastMathFlag).named("math.sincos"),
    family::power("f n").named("math.fpowi"),
    family::scalar("f f f", "_", clampSyntax, family::verifySameType)
        .named("math.clampf")
        .with(family::kFastMathFlag),
};

} // namespace detail

inline void addTo(Registry &registry) { registry.addAll(detail::kOps); }

} // namespace bufinfer::math
