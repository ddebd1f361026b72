// Reads an affine map as a layout: whether it is the identity, and which strides it has.
#pragma once

#include "bufinfer/types/type.hpp"

namespace bufinfer {

/// Whether `map` is `(d0, d1, ...) -> (d0, d1, ...)`.
BUFINFER_APART inline bool isIdentityMap(Attribute map) {
  std::int64_t position = 0;
  for (const AffineExpr result : map.results())
    if (!result.is(Kind::Dim) || result.value() != position++)
      return false;
  return map.is(Kind::AffineMap) && map.results().size() == map.numDims();
}

namespace detail {

inline bool mentionsDim(AffineExpr expr) { return expr.node().mentionsDim; }

/// Adds `expr * factor` to the strides and the offset. False if it is not linear.
inline bool addLinearTerm(AffineExpr expr, std::int64_t factor, Dims &strides,
                          std::int64_t &offset) {
  const auto valueOf = [](AffineExpr e) { return e.is(Kind::Constant) ? e.value() : kDynamic; };
  switch (expr.kind()) {
  case Kind::Constant:
  case Kind::Sym:
    offset = addOrDynamic(offset, mulOrDynamic(valueOf(expr), factor));
    return true;
  case Kind::Dim: {
    const auto dim = static_cast<std::size_t>(expr.value());
    if (dim < strides.size())
      strides[dim] = addOrDynamic(strides[dim], factor);
    return dim < strides.size();
  }
  case Kind::Add:
    return addLinearTerm(expr.left(), factor, strides, offset) &&
           addLinearTerm(expr.right(), factor, strides, offset);
  case Kind::Mul: {
    const bool swapped = mentionsDim(expr.right());
    const AffineExpr scale = swapped ? expr.left() : expr.right();
    return !mentionsDim(scale) &&
           addLinearTerm(swapped ? expr.right() : expr.left(), mulOrDynamic(factor, valueOf(scale)),
                         strides, offset);
  }
  default:
    return false;
  }
}

/// The strides and offset of a map with one linear result. `strides` comes in as zeros.
BUFINFER_APART inline bool stridesOfMap(Attribute map, Dims &strides, std::int64_t &offset) {
  offset = 0;
  return map.results().size() == 1 && addLinearTerm(map.results()[0], 1, strides, offset);
}

} // namespace detail
} // namespace bufinfer
