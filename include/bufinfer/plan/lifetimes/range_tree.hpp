// A row of numbers in which a whole range can be changed, or searched for its greatest, in
// logarithmic time.
#pragma once

#include "bufinfer/support/vector.hpp"

#include <algorithm>
#include <bit>

namespace bufinfer::planning::lifetimes {

/// `Change` combines a number with a change, and two changes with each other; 0 changes nothing. It
/// must keep the order of numbers, as adding and raising to a floor do. Ranges include their ends.
template <class Change> class RangeTree {
public:
  RangeTree() = default;
  explicit RangeTree(Span<std::int64_t> row)
      : width(std::bit_ceil(static_cast<std::uint32_t>(row.size()))), most(std::size_t{2} * width),
        changes(width) {
    std::copy(row.begin(), row.end(), most.begin() + width);
    for (std::uint32_t node = width; node-- > 1;)
      refresh(node);
  }

  // Both climb from the two ends of the range until they meet. The siblings that they pass on the
  // inner side make up the rest of it.

  void change(std::uint32_t first, std::uint32_t last, std::int64_t by) {
    if (first > last)
      return;
    std::uint32_t left = width + first;
    std::uint32_t right = width + last;
    apply(left, by);
    if (right != left)
      apply(right, by);
    while (left / 2 != right / 2) {
      if (left % 2 == 0)
        apply(left + 1, by);
      if (right % 2 == 1)
        apply(right - 1, by);
      refresh(left /= 2);
      refresh(right /= 2);
    }
    while ((left /= 2) != 0)
      refresh(left);
  }

  /// 0 for an empty range.
  std::int64_t greatest(std::uint32_t first, std::uint32_t last) const {
    if (first > last)
      return 0;
    std::uint32_t left = width + first;
    std::uint32_t right = width + last;
    std::int64_t onLeft = most[left];
    std::int64_t onRight = most[right];
    for (; left / 2 != right / 2; left /= 2, right /= 2) {
      onLeft =
          Change()(std::max(onLeft, left % 2 == 0 ? most[left + 1] : onLeft), changes[left / 2]);
      onRight = Change()(std::max(onRight, right % 2 == 1 ? most[right - 1] : onRight),
                         changes[right / 2]);
    }
    std::int64_t both = std::max(onLeft, onRight);
    while ((left /= 2) != 0)
      both = Change()(both, changes[left]);
    return both;
  }

  /// Lists the positions up to `last` whose number is above `floor`. False if it stopped at
  /// `limit`.
  bool listAbove(std::int64_t floor, std::uint32_t last, std::uint32_t limit,
                 detail::Vector<std::uint32_t> &list) const {
    const auto visit = [&](const auto &self, std::uint32_t node, std::uint32_t size,
                           std::int64_t above) -> bool {
      const std::uint32_t first = (node * size) - width;
      if (first > last || Change()(most[node], above) <= floor)
        return true;
      if (size == 1) {
        list.push_back(first);
        return list.size() < limit;
      }
      above = Change()(changes[node], above);
      return self(self, 2 * node, size / 2, above) && self(self, (2 * node) + 1, size / 2, above);
    };
    return visit(visit, 1, width, 0);
  }

private:
  void apply(std::uint32_t node, std::int64_t by) {
    most[node] = Change()(most[node], by);
    if (node < width)
      changes[node] = Change()(changes[node], by);
  }

  void refresh(std::size_t node) {
    most[node] = Change()(std::max(most[2 * node], most[(2 * node) + 1]), changes[node]);
  }

  /// Node 1 is the root, node `n` has the children `2n` and `2n + 1`, and the row starts at
  /// `width`.
  std::uint32_t width = 0;
  detail::Vector<std::int64_t> most;    ///< The greatest number below each node, with its change.
  detail::Vector<std::int64_t> changes; ///< Of all that is below each inner node.
};

struct Add {
  std::int64_t operator()(std::int64_t a, std::int64_t b) const { return a + b; }
};
/// For numbers that are not negative.
struct Raise {
  std::int64_t operator()(std::int64_t a, std::int64_t b) const { return std::max(a, b); }
};

} // namespace bufinfer::planning::lifetimes
