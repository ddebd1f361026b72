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
      : width(std::bit_ceil(static_cast<std::uint32_t>(row.size()))),
        nodes(std::size_t{2} * width) {
    for (std::size_t i = 0; i < row.size(); ++i)
      nodes[width + i].greatest = row[i];
    for (std::uint32_t node = width; node-- > 1;)
      refresh(node);
  }

  void change(std::uint32_t first, std::uint32_t last, std::int64_t by) {
    if (first <= last)
      change({1, 0, width - 1}, first, last, by);
  }
  /// 0 for an empty range.
  std::int64_t greatest(std::uint32_t first, std::uint32_t last) const {
    return first <= last ? greatest({1, 0, width - 1}, first, last) : 0;
  }

  /// Lists the positions up to `last` whose number is above `floor`. False if it stopped at `most`.
  bool listAbove(std::int64_t floor, std::uint32_t last, std::uint32_t most,
                 detail::Vector<std::uint32_t> &list) const {
    return listAbove({1, 0, width - 1}, 0, floor, last, most, list);
  }

private:
  struct Node {
    std::int64_t greatest = 0;
    std::int64_t change = 0; ///< Of all below it. It is part of `greatest`.
  };

  struct Part {
    std::uint32_t node;
    std::uint32_t first;
    std::uint32_t last;

    Part left() const { return {2 * node, first, (first + last) / 2}; }
    Part right() const { return {(2 * node) + 1, ((first + last) / 2) + 1, last}; }
  };

  void refresh(std::size_t node) {
    nodes[node].greatest = Change()(
        std::max(nodes[2 * node].greatest, nodes[(2 * node) + 1].greatest), nodes[node].change);
  }

  void change(Part part, std::uint32_t first, std::uint32_t last, std::int64_t by) {
    if (first <= part.first && part.last <= last) {
      Node &node = nodes[part.node];
      node = {Change()(node.greatest, by), Change()(node.change, by)};
      return;
    }
    if (first <= part.left().last)
      change(part.left(), first, last, by);
    if (last >= part.right().first)
      change(part.right(), first, last, by);
    refresh(part.node);
  }

  std::int64_t greatest(Part part, std::uint32_t first, std::uint32_t last) const {
    if (first <= part.first && part.last <= last)
      return nodes[part.node].greatest;
    std::int64_t below = INT64_MIN;
    if (first <= part.left().last)
      below = greatest(part.left(), first, last);
    if (last >= part.right().first)
      below = std::max(below, greatest(part.right(), first, last));
    return Change()(below, nodes[part.node].change);
  }

  bool listAbove(Part part, std::int64_t above, std::int64_t floor, std::uint32_t last,
                 std::uint32_t most, detail::Vector<std::uint32_t> &list) const {
    if (part.first > last || Change()(nodes[part.node].greatest, above) <= floor)
      return true;
    if (part.first == part.last) {
      list.push_back(part.first);
      return list.size() < most;
    }
    above = Change()(nodes[part.node].change, above);
    return listAbove(part.left(), above, floor, last, most, list) &&
           listAbove(part.right(), above, floor, last, most, list);
  }

  std::uint32_t width = 0;
  detail::Vector<Node> nodes;
};

struct Add {
  std::int64_t operator()(std::int64_t a, std::int64_t b) const { return a + b; }
};
/// For numbers that are not negative.
struct Raise {
  std::int64_t operator()(std::int64_t a, std::int64_t b) const { return std::max(a, b); }
};

} // namespace bufinfer::planning::lifetimes
