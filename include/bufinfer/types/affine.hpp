// Builds affine expressions in the normal form that MLIR gives them, so that two spellings of one
// layout map are one type.
#pragma once

#include "bufinfer/types/context.hpp"

#include <utility>

namespace bufinfer {

class AffineBuilder {
public:
  explicit AffineBuilder(Context &context) : context(context) {}

  AffineExpr constant(std::int64_t value) { return leaf(Kind::Constant, value); }
  AffineExpr dim(std::size_t position) { return leaf(Kind::Dim, std::int64_t(position)); }
  AffineExpr symbol(std::size_t position) { return leaf(Kind::Sym, std::int64_t(position)); }

  /// The map from `dims` dimensions to the last `results` of them.
  Attribute minorIdentityMap(std::size_t dims, std::size_t results) {
    std::vector<AffineExpr> kept;
    for (std::size_t i = dims - std::min(dims, results); i < dims; ++i)
      kept.push_back(dim(i));
    return context.affineMap(dims, 0, kept);
  }
  Attribute identityMap(std::size_t dims) { return minorIdentityMap(dims, dims); }

  AffineExpr add(AffineExpr a, AffineExpr b) {
    if (const std::int64_t sum = addOrDynamic(valueOf(a), valueOf(b)); sum != kDynamic)
      return constant(sum);
    order(a, b);
    if (valueOf(b) == 0)
      return a;
    const auto [x, xFactor] = factored(a);
    const auto [y, yFactor] = factored(b);
    if (x == y && addOrDynamic(xFactor, yFactor) != kDynamic && !x.is(Kind::Constant))
      return mul(x, constant(xFactor + yFactor));
    return regroup(Kind::Add, a, b);
  }

  AffineExpr mul(AffineExpr a, AffineExpr b) {
    if (a.is(Kind::Constant) && b.is(Kind::Constant))
      if (const std::int64_t product = mulOrDynamic(a.value(), b.value()); product != kDynamic)
        return constant(product);
    order(a, b);
    if (valueOf(b) == 0 || valueOf(b) == 1)
      return b.value() == 0 ? b : a;
    return regroup(Kind::Mul, a, b);
  }

  /// `a mod b`, `a floordiv b` or `a ceildiv b`.
  AffineExpr divide(Kind kind, AffineExpr a, AffineExpr b) {
    const std::int64_t divisor = valueOf(b);
    if (divisor < 1)
      return binary(kind, a, b);
    if (valueOf(a) != kDynamic)
      return constant(fold(kind, a.value(), divisor));
    const auto [x, factor] = factored(a);
    if (factor % divisor == 0)
      return kind == Kind::Mod ? constant(0) : mul(x, constant(factor / divisor));
    return binary(kind, a, b);
  }

  /// Divides by a positive `divisor`.
  static std::int64_t fold(Kind kind, std::int64_t value, std::int64_t divisor) {
    const std::int64_t rest = value % divisor;
    if (kind == Kind::Mod)
      return rest < 0 ? rest + divisor : rest;
    return (value / divisor) + (kind == Kind::FloorDiv ? -int(rest < 0) : int(rest > 0));
  }

private:
  static std::int64_t valueOf(AffineExpr e) { return e.is(Kind::Constant) ? e.value() : kDynamic; }

  /// `e` as `x * factor`.
  static std::pair<AffineExpr, std::int64_t> factored(AffineExpr e) {
    if (e.is(Kind::Mul) && valueOf(e.right()) != kDynamic)
      return {e.left(), e.right().value()};
    return {e, 1};
  }

  /// Dimensions go before symbols and those before constants; lower positions go first.
  static void order(AffineExpr &a, AffineExpr &b) {
    const bool variables = a.kind() == b.kind() && (a.is(Kind::Dim) || a.is(Kind::Sym));
    if ((a.is(Kind::Constant) && !b.is(Kind::Constant)) || (variables && a.value() > b.value()) ||
        (!detail::mentionsDim(a) && detail::mentionsDim(b)))
      std::swap(a, b);
  }

  /// Moves a constant outwards: `(x + 2) + y` is `(x + y) + 2`, and `(x + 2) + 3` is `x + 5`.
  AffineExpr regroup(Kind kind, AffineExpr a, AffineExpr b) {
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
