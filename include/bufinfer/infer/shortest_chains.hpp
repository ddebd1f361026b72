// Shortest chains from the nodes of a growing graph to its nearest end. The chains do not depend
// on the order in which the graph grew, so neither do the explanations that are built from them.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/id.hpp"
#include "bufinfer/support/min_heap.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer::detail {

class ShortestChains {
public:
  struct Chain {
    std::uint32_t distance = kNone; ///< One more than that of `next`.
    std::uint32_t next = kNone;     ///< None at an end.
    std::uint32_t end = kNone;
  };

  /// Nodes are numbered from 0. Only those added since the last `solve` can be given edges.
  void addNode() { chains.push_back({}); }
  /// Of two equally short chains, a node takes the one that was connected first.
  void connect(std::uint32_t node, std::uint32_t next) { edges.push_back({node, next}); }
  void endAt(std::uint32_t node) { offerEnd(node, 0); }
  /// Makes `node` an end unless it reaches one that `endAt` made. Each cycle needs such a node.
  void endAtIfNoOther(std::uint32_t node) { offerEnd(node, kNone / 2); }

  /// Completes the new nodes, and returns them with each after its `next`. This is Dijkstra's
  /// algorithm, since the older nodes come with any distance.
  const Vector<std::uint32_t> &solve() {
    solved.clear();
    firstUse.assign(chains.size() - old, kNone);
    for (std::uint32_t e = 0; e < edges.size(); ++e) {
      if (const std::uint32_t next = edges[e].next; next < old)
        offers.push(chains[next].distance + 1, e);
      else if (next != kNone)
        edges[e].nextUse = exchange(firstUse[next - old], e);
    }
    while (!offers.empty()) {
      const auto [distance, edge] = offers.pop();
      accept(edges[edge], distance);
    }
    edges.clear();
    old = count(chains);
    return solved;
  }

  const Chain &operator[](std::uint32_t node) const { return chains[node]; }

private:
  struct Edge {
    std::uint32_t node;
    std::uint32_t next;
    std::uint32_t nextUse = kNone;
  };

  void offerEnd(std::uint32_t node, std::uint32_t distance) {
    offers.push(distance, count(edges));
    connect(node, kNone);
  }

  void accept(const Edge &edge, std::uint32_t distance) {
    if (chains[edge.node].distance != kNone)
      return;
    chains[edge.node] = {distance, edge.next,
                         edge.next == kNone ? edge.node : chains[edge.next].end};
    solved.push_back(edge.node);
    for (std::uint32_t e = firstUse[edge.node - old]; e != kNone; e = edges[e].nextUse)
      offers.push(distance + 1, e);
  }

  Vector<Chain> chains;
  std::uint32_t old = 0; ///< How many nodes are solved.
  Vector<Edge> edges;
  Vector<std::uint32_t> firstUse;
  MinHeap offers; ///< Of distance and edge.
  Vector<std::uint32_t> solved;
};

} // namespace bufinfer::detail
