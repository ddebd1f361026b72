// Builds affine expressions in the normal form that MLIR gives them, so that two spellings of one
// layout map are one type.
#pragma once

#include "bufinfer/types/context.hpp"

#include <numeric>
#include <utility>

namespace bufinfer {

class AffineBuilder {
public:
  explicit AffineBuilder(Context &types) : context(types) {}

  AffineExpr constant(std::int64_t value) { return leaf(Kind::Constant, value); }
  AffineExpr dim(std::size_t position) { return leaf(Kind::Dim, std::int64_t(position)); }
  AffineExpr symbol(std::size_t position) { return leaf(Kind::Sym, std::int64_t(position)); }

  /// The map from `dims` dimensions to the last `results` of them.
  Attribute minorIdentityMap(std::size_t dims, std::size_t results) {
    detail::Vector<AffineExpr> kept;
    for (std::size_t i = dims - std::min(dims, results); i < dims; ++i)
      kept.push_back(dim(i));
    return context.affineMap(dims, 0, kept);
  }
  Attribute identityMap(std::size_t dims) { return minorIdentityMap(dims, dims); }

  AffineExpr add(AffineExpr a, AffineExpr b) {
    if (const std::int64_t sum = addOrDynamic(valueOf(a), valueOf(b)); sum != kDynamic)
      return constant(sum);
    putSimplerLast(a, b);
    if (valueOf(b) == 0)
      return a;
    const auto [x, xFactor] = factored(a);
    const auto [y, yFactor] = factored(b);
    if (x == y && addOrDynamic(xFactor, yFactor) != kDynamic && !x.is(Kind::Constant))
      return mul(x, constant(xFactor + yFactor));
    if (const AffineExpr modulus = subtractedMultiple(a, b))
      return divide(Kind::Mod, a, modulus);
    // The last term of a sum may be the one that forms a remainder with `b`.
    if (a.is(Kind::Add) && !a.right().is(Kind::Constant) && b.is(Kind::Mul) &&
        b.left().is(Kind::FloorDiv))
      if (const AffineExpr tail = add(a.right(), b); tail != binary(Kind::Add, a.right(), b))
        return add(a.left(), tail);
    return regroup(Kind::Add, a, b);
  }

  AffineExpr mul(AffineExpr a, AffineExpr b) {
    if (a.is(Kind::Constant) && b.is(Kind::Constant))
      if (const std::int64_t product = mulOrDynamic(a.value(), b.value()); product != kDynamic)
        return constant(product);
    putSimplerLast(a, b);
    if (valueOf(b) == 0 || valueOf(b) == 1)
      return b.value() == 0 ? b : a;
    return regroup(Kind::Mul, a, b);
  }

  /// `a mod b`, `a floordiv b` or `a ceildiv b`.
  AffineExpr divide(Kind kind, AffineExpr a, AffineExpr b) {
    const std::int64_t divisor = valueOf(b);
    if (divisor == kDynamic || divisor == 0 || (divisor < 0 && kind == Kind::Mod))
      return binary(kind, a, b);
    if (valueOf(a) != kDynamic)
      return constant(fold(kind, a.value(), divisor));
    const auto divides = [&](AffineExpr e) { return knownDivisor(e) % divisor == 0; };
    const bool splits = a.is(Kind::Add) && (divides(a.left()) || divides(a.right()));
    if (kind == Kind::Mod) {
      if (divides(a))
        return constant(0);
      if (splits)
        return divide(kind, divides(a.left()) ? a.right() : a.left(), b);
      const bool again = a.is(kind) && valueOf(a.right()) > 0 && divides(a.right());
      return again ? divide(kind, a.left(), b) : binary(kind, a, b);
    }
    if (const auto [x, factor] = factored(a); divisor == 1 || (x != a && factor % divisor == 0))
      return mul(x, constant(factor / divisor));
    if (kind == Kind::FloorDiv && splits)
      return add(divide(kind, a.left(), b), divide(kind, a.right(), b));
    return binary(kind, a, b);
  }

  /// `divisor` is not zero, and is positive for `mod`.
  static std::int64_t fold(Kind kind, std::int64_t value, std::int64_t divisor) {
    const std::int64_t rest = value % divisor;
    if (kind == Kind::Mod)
      return rest < 0 ? rest + divisor : rest;
    const bool negative = (rest < 0) != (divisor < 0);
    if (rest == 0 || negative != (kind == Kind::FloorDiv))
      return value / divisor;
    return (value / divisor) + (negative ? -1 : 1);
  }

private:
  static std::int64_t valueOf(AffineExpr e) { return e.is(Kind::Constant) ? e.value() : kDynamic; }

  struct Factored {
    AffineExpr expression;
    std::int64_t factor;
  };

  /// `e` as `x * factor`.
  static Factored factored(AffineExpr e) {
    if (e.is(Kind::Mul) && valueOf(e.right()) != kDynamic)
      return {e.left(), e.right().value()};
    return {e, 1};
  }

  /// The largest number that is known to divide `e`.
  static std::int64_t knownDivisor(AffineExpr e) {
    if (!e.left())
      return valueOf(e) == kDynamic ? 1 : std::max(e.value(), -e.value());
    const std::int64_t left = knownDivisor(e.left());
    const std::int64_t right = knownDivisor(e.right());
    if (e.is(Kind::Mul))
      return mulOrDynamic(left, right) == kDynamic ? 1 : left * right;
    if (e.is(Kind::Add) || e.is(Kind::Mod))
      return std::gcd(left, right);
    return e.right().is(Kind::Constant) && right != 0 && left % right == 0 ? left / right : 1;
  }

  /// `q` if `b` is `-(a floordiv q) * q`, which makes `a + b` the remainder; else null.
  static AffineExpr subtractedMultiple(AffineExpr a, AffineExpr b) {
    const auto [x, factor] = factored(b);
    const bool symbolic = factor == -1 && x.is(Kind::Mul);
    const AffineExpr quotient = symbolic ? x.left() : x;
    if (x == b || !quotient.is(Kind::FloorDiv) || quotient.left() != a)
      return {};
    const AffineExpr q = quotient.right();
    const bool matches = symbolic ? q == x.right() : valueOf(q) == -factor && factor < 0;
    return matches ? q : AffineExpr();
  }

  /// Dimensions go before symbols, and those before constants.
  static void putSimplerLast(AffineExpr &a, AffineExpr &b) {
    if ((a.is(Kind::Constant) && !b.is(Kind::Constant)) ||
        (!detail::mentionsDim(a) && detail::mentionsDim(b)))
      std::swap(a, b);
  }

  /// Moves a constant outwards: `(x + 2) + y` is `(x + y) + 2`, and `(x + 2) + 3` is `x + 5`.
  AffineExpr regroup(Kind kind, AffineExpr a, AffineExpr b) {
    if (a.kind() == b.kind() && (a.is(Kind::Dim) || a.is(Kind::Sym)) && a.value() > b.value())
      std::swap(a, b);
    if (!a.is(kind) || !a.right().is(Kind::Constant))
      return binary(kind, a, b);
    const auto apply = [&](AffineExpr x, AffineExpr y) {
      return kind == Kind::Add ? add(x, y) : mul(x, y);
    };
    if (!b.is(Kind::Constant))
      return apply(apply(a.left(), b), a.right());
    const AffineExpr folded = apply(a.right(), b);
    return folded.is(Kind::Constant) ? apply(a.left(), folded) : binary(kind, a, b);
  }

  AffineExpr leaf(Kind kind, std::int64_t value) {
    return AffineExpr(context.nodes().intern(kind, {value}, {}));
  }
  AffineExpr binary(Kind kind, AffineExpr a, AffineExpr b) {
    return a && b ? AffineExpr(context.nodes().intern(kind, {}, {a.raw(), b.raw()})) : AffineExpr();
  }

  Context &context;
};

} // namespace bufinfer
