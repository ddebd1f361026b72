// The arithmetic of views, backwards: the layout that a source should have, so that its view gets a
// layout that is wanted.
#pragma once

#include "bufinfer/infer/rule.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::planning {

/// The buffer of `source`'s shape whose dimensions lie densely in the order that `strides` suggest.
/// A dynamic stride counts as larger than any static one.
inline MemRefType denseInOrderOf(Context &context, MemRefType source, Ints strides) {
  const auto keyOf = [&](std::int64_t dim) {
    const std::int64_t stride = strides[static_cast<std::size_t>(dim)];
    return stride == kDynamic ? INT64_MAX : std::abs(stride);
  };
  std::array<std::int64_t, limits::kRank> order{};
  for (std::size_t dim = 0; dim < source.rank(); ++dim)
    order[dim] = static_cast<std::int64_t>(dim);
  detail::stableSort(order.data(), order.data() + source.rank(),
                     [&](std::int64_t a, std::int64_t b) {
                       return keyOf(a) != keyOf(b) ? keyOf(a) < keyOf(b) : a > b;
                     });
  Dims dense(source.rank(), 0);
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < source.rank(); ++i) {
    const auto dim = static_cast<std::size_t>(order[i]);
    dense[dim] = stride;
    stride = mulOrDynamic(stride, source.shape()[dim]);
  }
  return context.memrefLike(source, Layout::strided(dense), source.space());
}

/// For a rule that gave some type from `source`. Null if its layout does not follow the source's.
inline MemRefType sourceLayoutFor(Context &context, RuleKind kind, Ints numbers, MemRefType source,
                                  MemRefType wanted) {
  if (!source.isRanked() || !wanted.hasStrides())
    return {};
  Dims strides(source.rank(), kDynamic);
  switch (kind) {
  case RuleKind::SameAs:
  case RuleKind::Merge:
  case RuleKind::LoopCarried:
  case RuleKind::Cast:
  case RuleKind::FreshWithLayoutOf:
    return wanted.isIdentity() || wanted.shape() == source.shape()
               ? context.memrefLike(source, wanted.layout(), source.space())
               : context.memrefLike(source, Layout::strided(wanted.strides(), wanted.offset()),
                                    source.space());
  case RuleKind::Permute:
    for (std::size_t dim = 0; dim < numbers.size(); ++dim)
      strides[static_cast<std::size_t>(numbers[dim])] = wanted.strides()[dim];
    return context.memrefLike(source, Layout::strided(strides, wanted.offset()), source.space());
  case RuleKind::Slice: {
    Dims kept;
    keptDims(numbers.subspan(source.rank(), source.rank()), wanted.shape(), kept);
    for (std::size_t dim = 0; dim < kept.size(); ++dim)
      strides[static_cast<std::size_t>(kept[dim])] = wanted.strides()[dim];
    return denseInOrderOf(context, source, strides);
  }
  case RuleKind::Expand:
    return isCollapsible(wanted, numbers) ? collapseType(context, wanted, source, numbers)
                                          : MemRefType();
  case RuleKind::Collapse:
    return expandType(context, wanted, source, numbers);
  default:
    return {};
  }
}

/// The type to allocate for a buffer that should be cast to `wanted`. Null if the plain `own` type
/// does as well, or if no new buffer should have such a layout.
inline MemRefType allocationFor(Context &context, MemRefType own, MemRefType wanted) {
  if (!wanted.hasStrides() || isCertainCast(own, wanted) || mayOverlapItself(wanted))
    return {};
  if (countDynamic(wanted.strides()) == 0 && wanted.offset() != kDynamic)
    return wanted;
  const MemRefType dense = denseInOrderOf(context, own, wanted.strides());
  return isCertainCast(dense, wanted) ? dense : wanted;
}

} // namespace bufinfer::planning
