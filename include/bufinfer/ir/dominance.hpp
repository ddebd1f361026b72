// Which blocks of a region dominate which, by the algorithm of Lengauer and Tarjan.
#pragma once

#include "bufinfer/ir/links.hpp"

namespace bufinfer::detail {

class Dominance {
public:
  /// Adds the blocks of `region`, whose branches must stay inside it.
  BUFINFER_APART void add(Region region, const Links &links) {
    search(region.entry());
    const std::uint32_t size = count(nodes);
    for (std::uint32_t n = size; n-- > 1;) {
      for (const Links::Edge &edge : links.edgesTo(nodes[n].block)) {
        const Block from = Op(region.storage(), edge.branch).block();
        if (from.region() == region && isReachable(from))
          nodes[n].semi = std::min(nodes[n].semi, nodes[lowest(spans[from.id().index].first)].semi);
      }
      nodes[n].nextInBucket = exchange(nodes[nodes[n].semi].bucket, n);
      const std::uint32_t parent = nodes[n].ancestor = nodes[n].parent;
      for (std::uint32_t b = exchange(nodes[parent].bucket, kNone); b != kNone;
           b = nodes[b].nextInBucket) {
        const std::uint32_t low = lowest(b);
        nodes[b].dominator = nodes[low].semi < nodes[b].semi ? low : parent;
      }
    }
    for (std::uint32_t n = 1; n < size; ++n)
      if (nodes[n].dominator != nodes[n].semi)
        nodes[n].dominator = nodes[nodes[n].dominator].dominator;
    numberTree();
  }

  bool isReachable(Block block) const { return spans.lookup(block.id().index).size != 0; }

  /// For two blocks of one region.
  bool dominates(Block a, Block b) const {
    const Subtree outer = spans.lookup(a.id().index);
    return spans.lookup(b.id().index).first - outer.first < outer.size;
  }

private:
  struct Subtree {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
  };

  /// A reachable block; all links are positions in depth-first order.
  struct Vertex {
    Block block;
    std::uint32_t parent;
    std::uint32_t semi;
    std::uint32_t label;
    std::uint32_t nextSuccessor = 0;
    std::uint32_t ancestor = kNone;
    std::uint32_t bucket = kNone;
    std::uint32_t nextInBucket = kNone;
    std::uint32_t dominator = 0;
  };

  void search(Block entry) {
    nodes.clear();
    const auto discover = [&](Block block, std::uint32_t parent) {
      const std::uint32_t n = count(nodes);
      spans[block.id().index] = {n, 1};
      nodes.push_back({block, parent, n, n});
      return n;
    };
    for (std::uint32_t n = discover(entry, kNone); n != kNone;) {
      const Op branch = nodes[n].block.terminator();
      if (nodes[n].nextSuccessor == branch.numSuccessors()) {
        n = nodes[n].parent;
      } else if (const Block next = branch.successor(nodes[n].nextSuccessor++);
                 next.region() == entry.region() && !isReachable(next)) {
        n = discover(next, n);
      }
    }
  }

  /// The vertex with the least semidominator on the linked path above `n`, which it compresses.
  std::uint32_t lowest(std::uint32_t n) {
    if (nodes[n].ancestor == kNone)
      return n;
    for (std::uint32_t v = n; nodes[nodes[v].ancestor].ancestor != kNone; v = nodes[v].ancestor)
      path.push_back(v);
    for (; !path.empty(); path.pop_back()) {
      Vertex &vertex = nodes[path.back()];
      const Vertex &above = nodes[vertex.ancestor];
      if (nodes[above.label].semi < nodes[vertex.label].semi)
        vertex.label = above.label;
      vertex.ancestor = above.ancestor;
    }
    return nodes[n].label;
  }

  /// Gives each block the range of its subtree in a preorder of the dominator tree.
  void numberTree() {
    const auto span = [&](std::uint32_t n) -> Subtree & {
      return spans[nodes[n].block.id().index];
    };
    for (std::uint32_t n = count(nodes); n-- > 1;)
      span(nodes[n].dominator).size += span(n).size;
    Vector<std::uint32_t> free(nodes.size(), 1);
    for (std::uint32_t n = 1; n < nodes.size(); ++n) {
      span(n).first = free[nodes[n].dominator];
      free[nodes[n].dominator] += span(n).size;
      free[n] = span(n).first + 1;
    }
  }

  SideTable<Subtree> spans; ///< By block; while searching, `first` is its vertex.
  Vector<Vertex> nodes;
  Vector<std::uint32_t> path;
};

} // namespace bufinfer::detail
