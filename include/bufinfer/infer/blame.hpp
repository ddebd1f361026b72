// One step of an explanation: whether a rule made a stride or an offset dynamic itself, or else
// which parts of its source it has that from. It mirrors the arithmetic in `types/views.hpp`.
#pragma once

#include "bufinfer/infer/explanation.hpp"
#include "bufinfer/infer/rule.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::detail {

/// A part of a layout: the stride of a dimension, or one of the two below.
using Part = std::uint8_t;
inline constexpr Part kOffsetPart = limits::kRank;
inline constexpr Part kWholeType = limits::kRank + 1;

inline std::int64_t numberAt(MemRefType type, Part part) {
  return part < type.rank() ? type.strides()[part] : type.offset();
}

/// Why a stride that is the product of `sizes` and of static numbers is dynamic.
inline Cause blameSizes(Ints sizes) {
  if (countDynamic(sizes) != 0)
    return Cause::DynamicSize;
  return std::find(sizes.begin(), sizes.end(), 0) != sizes.end() ? Cause::EmptySize
                                                                 : Cause::Overflow;
}

/// For a rule whose type does not come from the layout of an input.
inline Cause blameSource(RuleKind kind, MemRefType type, Part part) {
  if (part < type.rank() && type.isIdentity())
    return blameSizes(type.shape().subspan(part + 1U));
  switch (kind) {
  case RuleKind::Fixed:
    return Cause::Given;
  case RuleKind::Fresh:
  case RuleKind::FreshWithLayoutOf:
    return Cause::Allocation;
  case RuleKind::FreshWithLayout:
    return part == kWholeType ? Cause::Allocation : Cause::Given;
  case RuleKind::Boundary:
    return Cause::Boundary;
  case RuleKind::Custom:
    return Cause::Custom;
  case RuleKind::Unknown:
    return Cause::NoRule;
  default:
    return Cause::NoInflow;
  }
}

/// A view of `source` whose `type` is dynamic in some part.
struct ViewBlame {
  MemRefType source;
  MemRefType type;
  Ints numbers;
  Dims inherited{}; ///< The dynamic parts of `source` that reach that part.

  /// The cause that lies in the view itself. It counts only if nothing is `inherited`.
  Cause blame(RuleKind kind, Part part) {
    if (kind == RuleKind::FreshWithLayoutOf && mayOverlapItself(source))
      return blameSource(kind, type, part);
    if ((kind == RuleKind::Cast || kind == RuleKind::FreshWithLayoutOf) &&
        !(source.isRanked() && type.isRanked()))
      return Cause::Unranked;
    if (part == kWholeType)
      return inherit(part, Cause::Copy);
    if (kind == RuleKind::Slice)
      return part == kOffsetPart ? sliceOffset() : sliceStride(part);
    if (kind != RuleKind::SameAs && type.isIdentity())
      return blameSource(kind, type, part);
    if (kind == RuleKind::Expand && part != kOffsetPart)
      return expandedStride(part);
    if (kind == RuleKind::Collapse && part != kOffsetPart)
      return collapsedStride(part);
    if (kind == RuleKind::Permute && part != kOffsetPart)
      return inherit(static_cast<std::size_t>(numbers[part]), Cause::Overflow);
    if (kind == RuleKind::Broadcast && part != kOffsetPart)
      return broadcastStride(part);
    return inherit(part, Cause::Overflow);
  }

private:
  Cause inherit(std::size_t part, Cause otherwise) {
    if (part == kWholeType || numberAt(source, static_cast<Part>(part)) == kDynamic)
      inherited.push_back(static_cast<std::int64_t>(part));
    return otherwise;
  }

  Cause sliceOffset() {
    for (std::size_t dim = 0; dim < source.rank(); ++dim)
      if (numbers[dim] == kDynamic && source.strides()[dim] != 0)
        return Cause::SliceOffset;
    inherit(kOffsetPart, Cause::Overflow);
    for (std::size_t dim = 0; dim < source.rank(); ++dim)
      if (numbers[dim] != 0)
        inherit(dim, Cause::Overflow);
    return Cause::Overflow;
  }

  Cause sliceStride(Part part) {
    const std::size_t rank = source.rank();
    Dims kept;
    keptDims(numbers.subspan(rank, rank), type.shape(), kept);
    const auto dim = static_cast<std::size_t>(kept[part]);
    return numbers[(2 * rank) + dim] == kDynamic ? Cause::SliceStep : inherit(dim, Cause::Overflow);
  }

  Cause expandedStride(Part part) {
    std::size_t group = 0;
    auto end = static_cast<std::size_t>(numbers[0]);
    while (end <= part)
      end += static_cast<std::size_t>(numbers[++group]);
    const Ints inner = type.shape().subspan(part + 1U, end - part - 1);
    return countDynamic(inner) != 0 ? Cause::DynamicSize : inherit(group, Cause::Overflow);
  }

  /// New dimensions have the stride 0, so a dynamic one is the source's.
  Cause broadcastStride(Part part) {
    const auto dim = std::find(numbers.begin(), numbers.end(), part) - numbers.begin();
    return inherit(static_cast<std::size_t>(dim), Cause::Overflow);
  }

  Cause collapsedStride(Part part) {
    std::size_t end = 0;
    for (const std::int64_t size : numbers.first(part + 1U))
      end += static_cast<std::size_t>(size);
    for (std::size_t dim = end - static_cast<std::size_t>(numbers[part]); dim < end; ++dim)
      inherit(dim, Cause::DynamicSize);
    return Cause::DynamicSize;
  }
};

} // namespace bufinfer::detail
