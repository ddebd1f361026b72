// A forest in which a search along the ancestors of a node takes logarithmic time.
#pragma once

#include "bufinfer/support/table.hpp"

namespace bufinfer::detail {

/// Each node has a second pointer that skips ancestors in a skew-binary pattern (Myers, 1983).
template <class Key> class Forest {
public:
  /// A node that was never attached is a root. `parent` must have its own parent by now.
  void attach(Key node, Key parent) {
    const Node above = nodes.lookup(parent);
    const Node skipped = nodes.lookup(above.skip);
    const bool doubles = skipped.skip && above.depth - skipped.depth ==
                                             skipped.depth - nodes.lookup(skipped.skip).depth;
    nodes[node] = {parent, doubles ? skipped.skip : parent, above.depth + 1};
  }

  /// The highest of `node` and its ancestors that `holds`, or null. What holds for a node must hold
  /// for those below it.
  template <class Predicate> Key highest(Key node, const Predicate &holds) const {
    if (!node || !holds(node))
      return {};
    for (Node at = nodes.lookup(node); at.parent && holds(at.parent); at = nodes.lookup(node))
      node = holds(at.skip) ? at.skip : at.parent;
    return node;
  }

private:
  struct Node {
    Key parent{};
    Key skip{};
    std::uint32_t depth = 0;
  };

  SparseTable<Key, Node> nodes;
};

} // namespace bufinfer::detail
