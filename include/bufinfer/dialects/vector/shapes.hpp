// What the ops of the `vector` dialect share: shapes with scalable dimensions, and combining kinds.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::vector::detail {

/// A vector's sizes, negated where they are scalable, so that `4` and `[4]` differ. Empty for a
/// scalar.
inline Dims dimsOf(Type type) {
  Dims dims;
  for (std::size_t i = 0; type.is(Kind::Vector) && i < type.rank(); ++i)
    dims.push_back(((type.scalableDims() >> i) & 1U) != 0 ? -type.shape()[i] : type.shape()[i]);
  return dims;
}
inline Dims dimsOf(Value value) { return dimsOf(value.type()); }

inline bool isVector(Value value) { return value.type().is(Kind::Vector); }
inline Type elementOf(Value value) { return value.type().elementOrSelf(); }

inline bool hasDims(Verifier &v, Value value, Ints dims, const char *what) {
  return Ints(dimsOf(value)) == dims ||
         v.fail({"expects another shape for ", what, " than that of '", value.type(), "'"});
}

inline bool sameElements(Verifier &v, Value a, Value b) {
  return elementOf(a) == elementOf(b) ||
         v.fail({"expects '", a.type(), "' and '", b.type(), "' to have the same element type"});
}

/// The first operand and the result have one element type.
inline bool keepsElements(Op op, Verifier &v) {
  return sameElements(v, op.operand(0), op.result());
}

/// The width of a scalar under the default data layout; 0 if it is not known.
inline std::int64_t bitsOf(Type scalar) {
  if (scalar.is(Kind::Complex))
    return std::int64_t{2} * scalar.element().width();
  return scalar.is(Kind::Index) ? 64 : scalar.width();
}

/// The width of a vector's last dimension, or of a scalar.
inline std::int64_t minorBits(Type type) {
  return mulOrDynamic(bitsOf(type.elementOrSelf()), type.rank() == 0 ? 1 : type.shape().back());
}

/// Those for floats come first, and then those for integers; the first two are for both.
inline constexpr std::array<std::string_view, 13> kKindNames{
    "add",   "mul",   "minnumf", "maxnumf", "minimumf", "maximumf", "minui",
    "minsi", "maxui", "maxsi",   "and",     "or",       "xor"};
inline constexpr family::Enumeration kKinds{"vector", "kind", kKindNames};

/// The op's `kind`, if it has one, can combine values of `element`.
inline bool verifyKind(Op op, Verifier &v, Type element) {
  const std::string_view kind = op.attr("kind") ? kKinds.caseOf(op.attr("kind")) : "add";
  const std::size_t which = bufinfer::detail::positionOf(kKindNames, kind);
  const bool integral = element.is(Kind::Integer) || element.is(Kind::Index);
  return kKinds.verify(op, v, "kind") &&
         ((element.is(Kind::Float) ? which < 6 : integral && (which < 2 || which >= 6)) ||
          v.fail({"unsupported type '", element, "' for kind '", kind, "'"}));
}

/// Each result of `map` is another dimension or, if that is allowed, zero.
inline bool isProjection(Attribute map, bool allowsZero) {
  Dims seen(map.numDims(), 0);
  for (const AffineExpr result : map.results()) {
    const auto dim = static_cast<std::size_t>(result.value());
    if (result.is(Kind::Dim) ? dim >= seen.size() || seen[dim]++ != 0
                             : !allowsZero || !result.is(Kind::Constant) || dim != 0)
      return false;
  }
  return map.is(Kind::AffineMap) && map.numSymbols() == 0;
}

} // namespace bufinfer::vector::detail
