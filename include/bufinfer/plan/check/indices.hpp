// The checker's arithmetic: indices that are known up to one unknown number, and the positions that
// a window takes along one dimension.
#pragma once

#include "bufinfer/types/dims.hpp"

namespace bufinfer::planning::check {

/// `factor * unknown + constant`. If `constant` is `kDynamic`, it is not even equal to itself.
struct Index {
  std::int64_t constant = 0;
  std::uint64_t unknown = 0; ///< Names a number of the path that is being run. Zero names none.
  std::int64_t factor = 0;

  /// Its value, or `kDynamic`.
  std::int64_t number() const { return unknown == 0 ? constant : kDynamic; }
};

inline Index operator*(Index a, std::int64_t scale) {
  const std::int64_t factor = mulOrDynamic(a.factor, scale);
  if (factor == kDynamic)
    return {kDynamic};
  return {mulOrDynamic(a.constant, scale), factor == 0 ? 0 : a.unknown, factor};
}

inline Index operator+(Index a, Index b) {
  const std::int64_t factor = addOrDynamic(a.factor, b.factor);
  if (factor == kDynamic || (a.unknown != 0 && b.unknown != 0 && a.unknown != b.unknown))
    return {kDynamic};
  const std::uint64_t unknown = a.unknown != 0 ? a.unknown : b.unknown;
  return {addOrDynamic(a.constant, b.constant), factor == 0 ? 0 : unknown, factor};
}

/// `a - b`, or `kDynamic`. That is less than every number, so `distance(a, b) > 0` is a proof.
inline std::int64_t distance(Index a, Index b) {
  if (a.unknown != b.unknown || a.factor != b.factor || b.constant == kDynamic)
    return kDynamic;
  return addOrDynamic(a.constant, -b.constant);
}

/// `size` positions, from `offset` on and `stride` apart.
struct Extent {
  Index offset{};
  Index size{};
  Index stride{};

  bool isSingle() const { return size.number() == 1; }
  /// The stride, or `kDynamic`. A single position has none, and so fits every stride.
  std::int64_t step() const { return isSingle() ? 0 : stride.number(); }
  Index lowest() const { return step() >= 0 ? offset : last(); }
  Index highest() const { return step() < 0 && step() != kDynamic ? offset : last(); }

private:
  Index last() const { return offset + (size + Index{-1}) * step(); }
};

inline bool areSame(const Extent &a, const Extent &b) {
  return distance(a.offset, b.offset) == 0 && distance(a.size, b.size) == 0 &&
         (a.isSingle() || distance(a.stride, b.stride) == 0);
}

/// True only if they are certain to share no position.
inline bool areDisjoint(const Extent &a, const Extent &b) {
  if (distance(a.lowest(), b.highest()) > 0 || distance(b.lowest(), a.highest()) > 0)
    return true;
  const std::int64_t apart = distance(a.offset, b.offset);
  if (apart == kDynamic || a.step() == kDynamic || b.step() == kDynamic)
    return false;
  std::int64_t divisor = a.step();
  for (std::int64_t rest = b.step(); rest != 0;) {
    const std::int64_t next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return divisor != 0 && apart % divisor != 0;
}

/// True only if `outer` is certain to have every position of `inner`.
inline bool contains(const Extent &outer, const Extent &inner) {
  if (areSame(outer, inner))
    return true;
  const std::int64_t below = distance(inner.lowest(), outer.lowest());
  const std::int64_t step = outer.step();
  return below >= 0 && distance(outer.highest(), inner.highest()) >= 0 && step != 0 &&
         step != kDynamic && inner.step() != kDynamic && below % step == 0 &&
         inner.step() % step == 0;
}

} // namespace bufinfer::planning::check
