// Sets of parts of one tensor, in which those that may overlap a given part are found without
// looking at the others.
//
// Each set is a balanced search tree (a treap) in the order of the parts' positions. A node knows
// bounds that hold all parts below it, so a search skips the subtrees that lie elsewhere.
#pragma once

#include "bufinfer/plan/survey/geometry.hpp"

namespace bufinfer::planning {

/// The root of a set. The null id is the empty set.
using PartSet = Id<struct PartSetNode>;

/// Each part of a set has a `T`.
template <class T> class PartSets {
public:
  explicit PartSets(const Geometry &known) : geometry(known) {}

  /// Adds a part, or replaces its `T`.
  void insert(PartSet &set, PartId part, T payload) {
    erase(set, part);
    const PartSet made = nodes.add({part, payload, hulls.size()});
    hulls.append(geometry.boundsOf(part));
    const auto [before, after] = split(set, part);
    set = join(join(before, made), after);
  }

  void erase(PartSet &set, PartId part) {
    if (!set)
      return;
    Node &node = nodes[set];
    if (node.part == part) {
      set = join(node.left, node.right);
      return;
    }
    erase(isBefore(part, node.part) ? node.left : node.right, part);
    refresh(set);
  }

  /// The `T` of some part of a set that is not empty.
  T any(PartSet set) const { return nodes[set].payload; }

  /// Some part that may overlap `bounds` and that `accepts(part, payload)`. Null if there is none.
  template <class Accepts>
  const T *find(PartSet set, Span<Bound> bounds, const Accepts &accepts) const {
    if (!set || areDisjoint(hullOf(set), bounds))
      return nullptr;
    const Node &node = nodes[set];
    if (!areDisjoint(geometry.boundsOf(node.part), bounds) && accepts(node.part, node.payload))
      return &node.payload;
    const T *found = find(node.left, bounds, accepts);
    return found ? found : find(node.right, bounds, accepts);
  }

private:
  struct Node {
    PartId part;
    T payload;
    std::uint32_t firstHull;
    PartSet left{};
    PartSet right{};
  };

  Span<Bound> hullOf(PartSet set) const {
    return {hulls.data() + nodes[set].firstHull, std::size_t{geometry[nodes[set].part].rank}};
  }

  static std::uint64_t priorityOf(PartSet set) {
    return detail::mixHash(detail::mixHash(0, set.index), set.index);
  }

  bool isBefore(PartId a, PartId b) const {
    struct Key {
      std::int64_t base, factor, stride, firstLane, first;
      auto operator<=>(const Key &) const = default;
    };
    const auto key = [](const Bound &bound) {
      return Key{bound.base.index, bound.factor, bound.stride, bound.firstLane, bound.first};
    };
    const Span<Bound> first = geometry.boundsOf(a);
    const Span<Bound> second = geometry.boundsOf(b);
    assert(first.size() == second.size());
    for (std::size_t dim = 0; dim < first.size(); ++dim)
      if (key(first[dim]) != key(second[dim]))
        return key(first[dim]) < key(second[dim]);
    return a < b;
  }

  PartSet refresh(PartSet set) {
    const Node &node = nodes[set];
    const Span<Bound> own = geometry.boundsOf(node.part);
    for (std::size_t dim = 0; dim < own.size(); ++dim) {
      Bound &hull = hulls[node.firstHull + dim] = own[dim];
      for (const PartSet child : {node.left, node.right})
        if (child)
          hull.include(hullOf(child)[dim]);
    }
    return set;
  }

  struct Halves {
    PartSet before;
    PartSet after;
  };

  /// The parts before `part`, and those after it.
  Halves split(PartSet set, PartId part) {
    if (!set)
      return {};
    Node &node = nodes[set];
    if (isBefore(node.part, part)) {
      const auto [before, after] = split(node.right, part);
      node.right = before;
      return {refresh(set), after};
    }
    const auto [before, after] = split(node.left, part);
    node.left = after;
    return {before, refresh(set)};
  }

  PartSet join(PartSet before, PartSet after) {
    if (!before || !after)
      return before ? before : after;
    if (priorityOf(before) > priorityOf(after)) {
      nodes[before].right = join(nodes[before].right, after);
      return refresh(before);
    }
    nodes[after].left = join(before, nodes[after].left);
    return refresh(after);
  }

  const Geometry &geometry;
  Table<PartSet, Node> nodes;
  Vector<Bound> hulls; ///< For each node, one for each dimension.
};

/// Up to this many parts are compared one by one, which is quicker than keeping a set of them.
inline constexpr std::uint32_t kFewParts = 8;

} // namespace bufinfer::planning
