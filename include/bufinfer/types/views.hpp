// The arithmetic of views: the memref type of a slice, cast, reshape, permutation or broadcast.
//
// Each function takes the source's buffer type and the result's shaped type, and gives null if
// the two do not fit the view.
#pragma once

#include "bufinfer/types/context.hpp"

namespace bufinfer {

/// The type of a new allocation that can hold a copy of `source`.
inline MemRefType copyType(Context &context, MemRefType source) {
  return source.isIdentity() ? source : context.memrefLike(source, {}, source.space());
}

/// The dimensions of `sizes` that a slice of shape `reduced` keeps. Only sizes of 1 may be
/// dropped; where there is a choice, the first that match stay. False if there is no way.
inline bool keptDims(Ints sizes, Ints reduced, Dims &kept) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (kept.size() < reduced.size() && sizes[i] == reduced[kept.size()])
      kept.push_back(static_cast<std::int64_t>(i));
    else if (sizes[i] != 1)
      return false;
  }
  return kept.size() == reduced.size();
}

/// A window of `source`. A source without strides is copied first.
BUFINFER_HOT inline MemRefType sliceType(Context &context, MemRefType source, Type result,
                                         Ints offsets, Ints sizes, Ints steps) {
  const std::size_t rank = source.rank();
  Dims kept;
  if (!source.isRanked() || !result.isRanked() || offsets.size() != rank || sizes.size() != rank ||
      steps.size() != rank || !keptDims(sizes, result.shape(), kept))
    return {};
  if (!source.hasStrides())
    source = copyType(context, source);
  const Ints from = source.strides();
  std::int64_t offset = source.offset();
  for (std::size_t i = 0; i < rank; ++i)
    offset = addOrDynamic(offset, mulOrDynamic(offsets[i], from[i]));
  Dims strides;
  for (const std::int64_t dim : kept)
    strides.push_back(mulOrDynamic(from[std::size_t(dim)], steps[std::size_t(dim)]));
  return context.memrefLike(result, Layout::strided(strides, offset), source.space());
}

/// `source` with the result's shape and element type. It keeps its layout if both are ranked.
inline MemRefType castType(Context &context, MemRefType source, Type result) {
  if (source.isRanked() && result.isRanked() && source.rank() != result.rank())
    return {};
  const Layout layout = source.isRanked() ? source.layout() : Layout::dynamic(result.rank());
  return context.memrefLike(result, layout, source.space());
}

namespace detail {

/// Whether `groups` splits the dimensions of `expanded` into those of `collapsed`.
inline bool groupsFit(Ints groups, Type collapsed, Type expanded) {
  std::int64_t total = 0;
  for (const std::int64_t size : groups)
    total = size > 0 ? addOrDynamic(total, size) : kDynamic;
  return collapsed.isRanked() && expanded.isRanked() && groups.size() == collapsed.rank() &&
         (groups.empty() || total == std::int64_t{expanded.rank()});
}

/// As in MLIR, a reshape takes `strided<[1]>` for the identity layout, whose map it has.
inline bool reshapesAsIdentity(MemRefType source) {
  return source.isIdentity() ||
         (source.rank() == 1 && source.strides()[0] == 1 && source.offset() == 0);
}

} // namespace detail

/// Splits dimension `i` of `source` into `groups[i]` dimensions. A source without strides is
/// copied first.
BUFINFER_HOT inline MemRefType expandType(Context &context, MemRefType source, Type result,
                                          Ints groups) {
  if (!detail::groupsFit(groups, source, result))
    return {};
  if (detail::reshapesAsIdentity(source) || !source.hasStrides())
    return context.memrefLike(result, {}, source.space());
  Dims strides(result.rank(), 1);
  std::size_t dim = result.rank();
  for (std::size_t group = groups.size(); group-- > 0;) {
    std::int64_t stride = source.strides()[group];
    for (std::int64_t left = groups[group]; left > 0; --left) {
      strides[--dim] = stride;
      stride = mulOrDynamic(stride, result.shape()[dim]);
    }
  }
  return context.memrefLike(result, Layout::strided(strides, source.offset()), source.space());
}

/// The stride of each collapsed group of a strided `source`. False unless every group is certain
/// to be contiguous or, with `trusting`, may be.
inline bool collapsedStrides(MemRefType source, Ints groups, Dims &strides, bool trusting = false) {
  const Ints shape = source.shape();
  const Ints from = source.strides();
  std::size_t first = 0;
  for (const std::int64_t size : groups) {
    const std::size_t last = first + static_cast<std::size_t>(size) - 1;
    // The stride of a dimension of size 1 means nothing, and a dynamic size may be 1.
    std::size_t inner = last;
    while (inner > first && shape[inner] == 1)
      --inner;
    std::int64_t stride = inner == first || shape[inner] != kDynamic ? from[inner] : kDynamic;
    strides.push_back(stride);
    for (std::size_t dim = last; dim > first; --dim) {
      stride = mulOrDynamic(stride, shape[dim]);
      const bool known = stride != kDynamic && from[dim - 1] != kDynamic;
      if (shape[dim - 1] != 1 && (known ? stride != from[dim - 1] : !trusting))
        return false;
    }
    first = last + 1;
  }
  return source.hasStrides();
}

/// Whether collapsing `source` is a view rather than a copy.
inline bool isCollapsible(MemRefType source, Ints groups) {
  Dims strides;
  return source.isIdentity() || collapsedStrides(source, groups, strides);
}

/// Merges each run of `groups[i]` dimensions. Where that is no view, it is a new allocation.
BUFINFER_HOT inline MemRefType collapseType(Context &context, MemRefType source, Type result,
                                            Ints groups) {
  if (!detail::groupsFit(groups, result, source))
    return {};
  Dims strides;
  const bool strided =
      !detail::reshapesAsIdentity(source) && collapsedStrides(source, groups, strides);
  return context.memrefLike(result, strided ? Layout::strided(strides, source.offset()) : Layout(),
                            source.space());
}

namespace detail {

/// Whether `dims` names dimensions below `rank`, each at most once.
inline bool areDistinctDims(Ints dims, std::size_t rank) {
  Dims seen(rank, 0);
  for (const std::int64_t dim : dims)
    if (dim < 0 || std::cmp_greater_equal(dim, rank) || seen[std::size_t(dim)]++ != 0)
      return false;
  return true;
}

} // namespace detail

/// Dimension `i` is dimension `order[i]` of `source`. A source without strides is copied first.
BUFINFER_APART inline MemRefType permuteType(Context &context, MemRefType source, Type result,
                                             Ints order) {
  if (!source.isRanked() || !result.isRanked() || order.size() != source.rank() ||
      order.size() != result.rank() || !detail::areDistinctDims(order, source.rank()))
    return {};
  if (!source.hasStrides())
    source = copyType(context, source);
  Dims strides;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto from = static_cast<std::size_t>(order[i]);
    if (result.shape()[i] != source.shape()[from])
      return {};
    strides.push_back(source.strides()[from]);
  }
  return context.memrefLike(result, Layout::strided(strides, source.offset()), source.space());
}

/// Dimension `i` of `source` becomes dimension `dims[i]`, and keeps its size unless that is 1.
/// Stretched and new dimensions have the stride 0. A source without strides is copied first.
BUFINFER_APART inline MemRefType broadcastType(Context &context, MemRefType source, Type result,
                                               Ints dims) {
  if (!source.isRanked() || !result.isRanked() || dims.size() != source.rank() ||
      !detail::areDistinctDims(dims, result.rank()))
    return {};
  if (!source.hasStrides())
    source = copyType(context, source);
  Dims strides(result.rank(), 0);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    const auto to = static_cast<std::size_t>(dims[i]);
    if (result.shape()[to] == source.shape()[i])
      strides[to] = source.strides()[i];
    else if (source.shape()[i] != 1)
      return {};
  }
  return context.memrefLike(result, Layout::strided(strides, source.offset()), source.space());
}

namespace detail {

/// How far the index of a dimension can move, and how far each step takes the address.
struct Travel {
  std::int64_t steps = 0;
  std::int64_t distance = 0;
};

/// A dynamic size is taken to be 2, the least at which its stride matters. Nothing is known of a
/// dynamic stride, so it takes no steps.
inline Travel travelAlong(MemRefType type, std::size_t dim) {
  const std::int64_t size = type.shape()[dim];
  const std::int64_t stride = type.strides()[dim];
  if (stride == kDynamic)
    return {};
  return {size == kDynamic ? 1 : size - 1, stride < 0 ? -stride : stride};
}

/// Whether some steps along `a` go exactly as far as some along `b`. No distance is 0.
inline bool travelsMeet(Travel a, Travel b) {
  std::int64_t divisor = a.distance; // Euclid's algorithm, which spares including <numeric>.
  for (std::int64_t rest = b.distance; rest != 0;) {
    const std::int64_t next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return b.distance / divisor <= a.steps && a.distance / divisor <= b.steps;
}

} // namespace detail

/// Whether the static strides make two elements share an address: one stride is 0, or steps along
/// two dimensions meet. A dynamic size counts as more than 1. Such a buffer must not be written.
inline bool overlapsItself(MemRefType type) {
  if (!type.hasStrides() || type.isIdentity() || type.numElements() == 0)
    return false;
  for (std::size_t i = 0; i < type.rank(); ++i) {
    const detail::Travel travel = detail::travelAlong(type, i);
    if (travel.steps == 0)
      continue;
    if (travel.distance == 0)
      return true;
    for (std::size_t j = 0; j < i; ++j)
      if (const detail::Travel other = detail::travelAlong(type, j);
          other.steps != 0 && detail::travelsMeet(travel, other))
        return true;
  }
  return false;
}

/// The cautious form of `overlapsItself`. It is false only if each static stride steps past all
/// that the smaller ones reach, as in every slice, reshape or permutation of an allocation.
BUFINFER_APART inline bool mayOverlapItself(MemRefType type) {
  if (!type.isRanked() || type.isIdentity() || type.numElements() == 0)
    return false;
  for (std::size_t i = 0; i < type.rank(); ++i) {
    const detail::Travel travel = detail::travelAlong(type, i);
    std::int64_t reach = 0;
    for (std::size_t j = 0; j < type.rank(); ++j)
      if (const detail::Travel other = detail::travelAlong(type, j);
          j != i && other.distance <= travel.distance)
        reach = addOrDynamic(reach, mulOrDynamic(other.steps, other.distance));
    if (travel.steps != 0 && (reach == kDynamic || reach >= travel.distance))
      return true;
  }
  return !type.hasStrides();
}

/// Whether every buffer of type `from` also has type `to`, so that a cast is certain to hold.
BUFINFER_HOT inline bool isCertainCast(MemRefType from, MemRefType to) {
  if (from == to)
    return true;
  if (from.element() != to.element() || from.space() != to.space() || !from.isRanked())
    return false;
  if (!to.isRanked())
    return from.hasStrides();
  const auto covers = [](Ints wide, Ints narrow) {
    return std::equal(wide.begin(), wide.end(), narrow.begin(), narrow.end(),
                      [](std::int64_t w, std::int64_t n) { return w == kDynamic || w == n; });
  };
  if (!covers(to.shape(), from.shape()))
    return false;
  if (!from.hasStrides() || !to.hasStrides())
    return from.layout().map == to.layout().map;
  // A dynamic stride of the identity layout is not free: it is the product of the inner sizes.
  if (to.isIdentity() && !from.isIdentity() && countDynamic(to.strides()) != 0)
    return false;
  return covers(to.strides(), from.strides()) && covers({to.offset()}, {from.offset()});
}

} // namespace bufinfer
