// Puts the blocks of a region in a line, so that each cycle is one run and every other edge leads
// forwards. Cycles are found inside out with a union-find (Tarjan's method, with Ramalingam's
// treatment of cycles that have several entries), so their depth costs nothing.
#pragma once

#include "bufinfer/plan/tables.hpp"
#include "bufinfer/support/min_heap.hpp"

namespace bufinfer::planning {

class BlockOrder {
public:
  using NodeId = Id<struct BlockNode>;

  /// One piece of the line: a block, or a bracket of the cycle whose head is that block.
  struct Piece {
    enum class Kind : std::uint8_t { CycleStart, Block, CycleEnd };
    Kind kind;
    NodeId node;
  };

  /// Blocks that cannot be reached are left out. `scratch` may be shared by all regions.
  BlockOrder(const Tables &tables, BlockId entry, SparseTable<BlockId, NodeId> &scratch) {
    search(tables, entry, scratch);
    for (std::uint32_t head = nodes.size(); head-- > 0;)
      findCycle({head});
    for (const NodeId node : nodes.ids())
      if (!nodes[node].cycle)
        linkEntries(node, {});
    for (std::uint32_t i = nodes.size(); i-- > 0;)
      if (const Node &node = nodes[{i}]; node.cycle)
        nodes[node.cycle].cycleReach =
            std::min({nodes[node.cycle].cycleReach, node.blockReach, node.cycleReach});
    std::reverse(finished.begin(), finished.end());
    first = flatten(finished);
    second = flatten(oppositeOrder());
  }

  BlockId blockOf(NodeId node) const { return nodes[node].block; }
  std::uint32_t size() const { return nodes.size(); }

  /// Whether the block, or the cycle, that ends with `piece` has a branch out of the cycle that it
  /// lies directly in.
  bool leavesItsCycle(Piece piece) const {
    const Node &node = nodes[piece.node];
    if (piece.kind == Piece::Kind::CycleEnd)
      return std::min(node.blockReach, node.cycleReach) < levelOf(node.cycle);
    return piece.kind == Piece::Kind::Block &&
           node.blockReach < levelOf(node.isHead ? piece.node : node.cycle);
  }

  /// Two such lines. Where blocks exclude each other, the second takes them in the opposite order.
  Vector<Piece> first;
  Vector<Piece> second;

private:
  using LinkId = Id<struct BlockLink>;

  /// Nodes are numbered in the order in which a depth-first search finds them.
  struct Node {
    BlockId block{};
    NodeId cycle{};  ///< The head of the cycle directly around it, or around the one that it heads.
    NodeId merged{}; ///< For the union-find: some head around it, once that cycle is complete.
    LinkId entries{};  ///< Edges into it, or into the cycle that it heads, other than `repeats`.
    LinkId repeats{};  ///< Edges back to it.
    LinkId crossing{}; ///< Edges between two of its subtrees, which no deeper cycle can hold.
    LinkId next{};     ///< Edges to its siblings in `cycle`.
    std::uint32_t waiting = 0; ///< Edges from its siblings that have not been passed yet.
    /// The level of the outermost cycle that an edge stays in: one of its block, and one of the
    /// other members of its cycle.
    std::uint32_t blockReach = kNone;
    std::uint32_t cycleReach = kNone;
    bool isOnPath = true;
    bool isHead = false;
  };

  struct Link {
    NodeId from;
    NodeId to;
    LinkId next;
  };

  /// Outer cycles have lower levels than those inside them, and the region itself has level 0.
  static std::uint32_t levelOf(NodeId head) { return head ? head.index + 1 : 0; }

  void link(LinkId &list, NodeId from, NodeId to) { list = links.add({from, to, list}); }

  void search(const Tables &tables, BlockId entry, SparseTable<BlockId, NodeId> &nodeOf) {
    struct Frame {
      NodeId node;
      std::uint32_t left; ///< Successors are taken last to first, which keeps the source order.
    };
    Vector<Frame> path;
    const auto enter = [&](BlockId block) {
      path.push_back({nodeOf[block] = nodes.add({block}), tables[block].successors.size});
    };
    for (enter(entry); !path.empty();) {
      const NodeId from = path.back().node;
      if (path.back().left == 0) {
        nodes[finished.push_back(from)].isOnPath = false;
        path.pop_back();
        continue;
      }
      const BlockId block = tables[tables[nodes[from].block].successors][--path.back().left];
      if (const NodeId to = nodeOf.lookup(block); !to) {
        enter(block);
        link(nodes[path.back().node].entries, from, path.back().node);
      } else if (nodes[to].isOnPath) {
        link(nodes[to].repeats, from, to);
      } else {
        const Frame *below = detail::partitionPoint(path.begin(), path.end(),
                                                    [&](const Frame &f) { return f.node < to; });
        link(nodes[(below - 1)->node].crossing, from, to);
      }
    }
  }

  /// The head of the outermost complete cycle around `node`, or else `node`.
  NodeId outermost(NodeId node) {
    NodeId top = node;
    while (nodes[top].merged)
      top = nodes[top].merged;
    while (node != top)
      node = exchange(nodes[node].merged, top);
    return top;
  }

  void findCycle(NodeId head) {
    for (LinkId l = nodes[head].crossing; l; l = links[l].next)
      link(nodes[outermost(links[l].to)].entries, links[l].from, links[l].to);
    nodes[head].isHead = static_cast<bool>(nodes[head].repeats);
    members.clear();
    for (LinkId l = nodes[head].repeats; l; l = links[l].next)
      join(outermost(links[l].from), head);
    for (std::uint32_t done = 0; done < members.size();) // Linking finds more members.
      linkEntries(members[done++], head);
    for (const NodeId member : members)
      nodes[member].merged = head;
  }

  void join(NodeId node, NodeId head) {
    if (head && node != head && !nodes[node].cycle)
      nodes[members.push_back(node)].cycle = head;
  }

  /// What leads to a member of a cycle is a member too, and comes before it.
  void linkEntries(NodeId member, NodeId head) {
    for (LinkId l = nodes[member].entries; l; l = links[l].next) {
      const NodeId source = links[l].from;
      const NodeId sibling = outermost(source);
      nodes[source].blockReach = std::min(nodes[source].blockReach, levelOf(head));
      join(sibling, head);
      if (sibling == head)
        continue;
      link(nodes[sibling].next, sibling, member);
      ++nodes[member].waiting;
    }
  }

  /// Another order in which edges lead forwards. Of the nodes that may come next, it always takes
  /// the one that is last in the first order.
  Vector<NodeId> oppositeOrder() {
    Table<NodeId, std::uint32_t> position(nodes.size());
    detail::MinHeap ready; // Of how far each is from the end.
    for (std::uint32_t i = 0; i < finished.size(); ++i) {
      position[finished[i]] = i;
      if (nodes[finished[i]].waiting == 0)
        ready.push(finished.size() - i, i);
    }
    Vector<NodeId> order;
    while (!ready.empty()) {
      const NodeId node = order.push_back(finished[ready.pop().second]);
      for (LinkId l = nodes[node].next; l; l = links[l].next)
        if (--nodes[links[l].to].waiting == 0)
          ready.push(finished.size() - position[links[l].to], position[links[l].to]);
    }
    assert(order.size() == nodes.size());
    return order;
  }

  /// The line in which the members of each cycle follow its head in the given order.
  Vector<Piece> flatten(Span<NodeId> order) const {
    Buckets<NodeId> byLevel;
    for (const NodeId node : order)
      byLevel.add(levelOf(nodes[node].cycle), node);
    byLevel.sort(nodes.size() + 1);
    struct Frame {
      NodeId head;
      std::uint32_t done;
    };
    Vector<Piece> line;
    for (Vector<Frame> open(1, {{}, 0}); !open.empty();) {
      const NodeId head = open.back().head;
      if (open.back().done == byLevel[levelOf(head)].size()) {
        if (head)
          line.push_back({Piece::Kind::CycleEnd, head});
        open.pop_back();
        continue;
      }
      const NodeId node = byLevel[levelOf(head)][open.back().done++];
      if (nodes[node].isHead) {
        line.push_back({Piece::Kind::CycleStart, node});
        open.push_back({node, 0});
      }
      line.push_back({Piece::Kind::Block, node});
    }
    return line;
  }

  Table<NodeId, Node> nodes;
  Table<LinkId, Link> links;
  Vector<NodeId> finished; ///< As the search leaves them, and then reversed: the first order.
  Vector<NodeId> members;  ///< Of the cycle that is being found.
};

} // namespace bufinfer::planning
