// A function's ops in one line, with two clocks that tell what can run after what.
//
// The first clock is an event's index. The second runs through exclusive branches in the opposite
// order. Apart from going round a loop, B can run after A only if it is later on both.
#pragma once

#include "bufinfer/ir/handles.hpp"
#include "bufinfer/support/components.hpp"

namespace bufinfer::detail {

struct Event {
  enum class Kind : std::uint8_t {
    Op,      ///< An op with nothing of interest inside.
    OpStart, ///< The events of its regions follow.
    OpEnd,
    Block,
    LoopEnd, ///< Of a cycle of blocks.
    Mark,
  };

  Kind kind = Kind::Mark;
  std::uint32_t subject = 0;  ///< An op, a block, a loop, or the start of an op that ends.
  std::uint32_t loop = kNone; ///< The innermost one around it.
  std::uint32_t second = 0;   ///< The second clock. Until `finish`, the change in its lead.
  std::uint32_t firstTouch = 0;
};

/// A time on both clocks.
struct Moment {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

/// A region that repeats, or a cycle of blocks. Its events lie after `start` and before `end`.
struct Loop {
  std::uint32_t start = 0;
  std::uint32_t end = kNone;
  std::uint32_t parent = kNone;
  std::uint32_t depth = 1;
  std::uint32_t threadStart = 0; ///< The start of the innermost parallel loop, this one included.
  bool tangled = false;          ///< Its blocks are in no useful order: nothing runs in place.
  Moment lastExit{};             ///< Of a cycle of blocks: no branch leaves it later than this.
};

/// `Derived` has `visit(Block)`, which adds the events of one block.
template <class Derived> class Timeline {
public:
  Moment at(std::uint32_t event) const { return {event, events[event].second}; }
  /// The innermost loop around an event; outside all loops, one of depth 0.
  const Loop &loopAt(std::uint32_t event) const {
    return events[event].loop == kNone ? kOutside : loops[events[event].loop];
  }

  std::vector<Event> events;
  std::vector<Loop> loops;

protected:
  void restart() {
    events.clear();
    loops.clear();
    exits.clear();
    shifts.clear();
  }

  std::uint32_t now() const { return count(events) - 1; }

  std::uint32_t emit(Event::Kind kind, std::uint32_t subject = 0) {
    events.push_back({kind, subject, nest.empty() ? kNone : nest.back(), 0, self().numTouches()});
    return now();
  }

  /// The loop starts after the last event.
  void openLoop(bool parallel, bool tangled = false) {
    const Loop &outer = nest.empty() ? kOutside : loops[nest.back()];
    const Loop made{now(),
                    kNone,
                    nest.empty() ? kNone : nest.back(),
                    outer.depth + 1,
                    parallel ? now() : outer.threadStart,
                    tangled || outer.tangled};
    nest.push_back(count(loops));
    loops.push_back(made);
  }

  /// The loop ends with the next event.
  void closeLoop() {
    loops[nest.back()].end = count(events);
    nest.pop_back();
  }

  /// The outermost open loop that began after `event`, or none.
  std::uint32_t loopSince(std::uint32_t event) const {
    if (nest.empty() || loops[nest.back()].start < event)
      return kNone;
    return *std::partition_point(nest.begin(), nest.end(),
                                 [&](std::uint32_t l) { return loops[l].start < event; });
  }

  /// Adds the regions of an op that runs only one of them.
  BUFINFER_APART void visitExclusive(Op op) {
    const std::uint32_t begin = count(events);
    std::vector<std::uint32_t> ends;
    for (std::uint32_t i = 0; i < op.numRegions(); ++i) {
      visitRegion(op.region(i));
      ends.push_back(count(events));
    }
    for (std::uint32_t i = 0, start = begin; i < ends.size(); start = ends[i++])
      move(start, ends[i], begin + (ends.back() - ends[i]));
  }

  /// Adds the blocks that can be reached, each after those that lead to it other than by a cycle.
  void visitRegion(Region region) {
    if (!region.hasManyBlocks()) {
      if (region.entry())
        self().visit(region.entry());
      return;
    }
    std::vector<Block> blocks;
    for (const Block block : region.blocks())
      blocks.push_back(block);
    visitGraph(blocks, 0);
  }

  /// Sets the second clock.
  void finish() {
    for (const Shift &shift : shifts) {
      events[shift.begin].second += shift.lead;
      events[shift.end].second -= shift.lead;
    }
    std::uint32_t lead = 0;
    for (std::uint32_t i = 0; i < events.size(); ++i) {
      lead += events[i].second;
      events[i].second = i + lead;
    }
    for (const auto &[loop, event] : exits) {
      Moment &last = loops[loop].lastExit;
      last = {std::max(last.first, event), std::max(last.second, events[event].second)};
    }
  }

private:
  friend Derived;
  Timeline() = default;

  static constexpr Loop kOutside{.depth = 0};
  /// Each level of nested cycles takes another pass over their blocks, so levels are bounded.
  static constexpr unsigned kCycleLevels = 32;

  struct Shift {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t lead; ///< Modulo 2^32.
  };

  Derived &self() { return static_cast<Derived &>(*this); }

  /// On the second clock, the events from `begin` to `end` start at `to`.
  void move(std::uint32_t begin, std::uint32_t end, std::uint32_t to) {
    if (begin != end && begin != to)
      shifts.push_back({begin, end, to - begin});
  }

  /// The edges among `blocks`, without those back to the first.
  Buckets<std::uint32_t> edgesAmong(Span<Block> blocks) {
    ++graphs;
    for (std::uint32_t i = 0; i < blocks.size(); ++i)
      nodes[blocks[i].id().index] = {graphs, i};
    Buckets<std::uint32_t> edges;
    for (std::uint32_t i = 0; i < blocks.size(); ++i) {
      const Op branch = blocks[i].terminator();
      for (std::uint32_t s = 0; s < branch.numSuccessors(); ++s)
        if (const Node to = nodes[branch.successor(s).id().index];
            to.graph == graphs && to.index != 0)
          edges.add(i, to.index);
    }
    edges.sort(blocks.size());
    return edges;
  }

  /// `blocks` are a region or, without the edges to its first block, a cycle.
  BUFINFER_APART void visitGraph(Span<Block> blocks, unsigned level) {
    const Buckets<std::uint32_t> edges = edgesAmong(blocks);
    const Components order(edges, count(blocks), 1);
    const Components other(edges, count(blocks), 1, true);
    std::vector<std::uint32_t> starts(order.size() + 1, count(events));
    std::vector<Block> cycle;
    for (std::uint32_t c = order.size(); c-- > 0;) {
      cycle.clear();
      for (const std::uint32_t member : order.members(c))
        cycle.push_back(blocks[member]);
      if (order.isCycle(c, edges))
        visitCycle(cycle, level + 1);
      else
        visitBranching(cycle[0]);
      starts[c] = count(events);
    }
    std::uint32_t to = starts.back();
    for (std::uint32_t o = other.size(); o-- > 0;) {
      const std::uint32_t c = order.of(other.members(o)[0]);
      move(starts[c + 1], starts[c], to);
      to += starts[c] - starts[c + 1];
    }
  }

  void visitBranching(Block block) {
    self().visit(block);
    lastEvent[block.id().index] = emit(Event::Kind::Mark);
  }

  void visitCycle(Span<Block> blocks, unsigned level) {
    const std::uint32_t loop = count(loops);
    emit(Event::Kind::Mark);
    openLoop(false, level > kCycleLevels);
    if (level <= kCycleLevels && blocks.size() > 1)
      visitGraph(blocks, level);
    else
      for (const Block block : blocks)
        visitBranching(block);
    const std::uint32_t inside = ++graphs;
    for (const Block block : blocks)
      nodes[block.id().index].graph = inside;
    for (const Block block : blocks)
      for (std::uint32_t s = 0; s < block.terminator().numSuccessors(); ++s)
        if (nodes[block.terminator().successor(s).id().index].graph != inside)
          exits.emplace_back(loop, lastEvent[block.id().index]);
    closeLoop();
    emit(Event::Kind::LoopEnd, loop);
  }

  struct Node {
    std::uint32_t graph = 0;
    std::uint32_t index = 0;
  };

  std::vector<std::uint32_t> nest; ///< The open loops, outermost first.
  std::vector<Shift> shifts;
  std::vector<std::pair<std::uint32_t, std::uint32_t>>
      exits;                          ///< A loop, and an event that may leave it.
  SideTable<Node> nodes;              ///< By block.
  SideTable<std::uint32_t> lastEvent; ///< By block.
  std::uint32_t graphs = 0;
};

} // namespace bufinfer::detail
