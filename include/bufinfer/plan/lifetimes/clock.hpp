// Numbers the starts and the ends of all ops and blocks, in an order in which each value is defined
// before it is used.
#pragma once

#include "bufinfer/plan/tables.hpp"
#include "bufinfer/support/components.hpp"

namespace bufinfer::planning::lifetimes {

using Time = std::uint32_t;
inline constexpr Time kForever = kNone;

struct Interval {
  Time start = 0;
  Time end = 0; ///< Included.
};

/// Where steps can go: a time or, after all times, an edge between two blocks.
using Site = std::uint32_t;

class Clock {
public:
  Clock() = default;
  explicit Clock(const Tables &program)
      : ops(program.ops.size()), blocks(program.blocks.size()), regions(program.regions.size()),
        facts(program.blocks.size()) {
    for (const FunctionId function : program.functions.ids())
      if (program[function].body)
        number(program, program[function].body);
    order.sort(program.regions.size());
    numEdges = program.blockPool.size();
  }

  Interval operator[](OpId op) const { return ops[op]; }
  Interval operator[](BlockId block) const { return blocks[block]; }
  Interval operator[](RegionId region) const { return regions[region]; }

  /// The blocks that can run, each after those that dominate it.
  Span<BlockId> blocksOf(RegionId region) const { return order[region.index]; }
  bool isReachable(BlockId block) const { return facts[block].isReachable; }
  bool isInCycle(BlockId block) const { return facts[block].isInCycle; }
  Span<BlockId> predecessorsOf(BlockId block) const {
    const List<BlockId> list = facts[block].predecessors;
    return {predecessors.data() + list.first, std::size_t{list.size}};
  }

  Site edge(const Block &from, std::uint32_t successor) const {
    return now + from.successors.first + successor;
  }
  std::uint32_t numSites() const { return now + numEdges; }

private:
  struct BlockFacts {
    List<BlockId> predecessors{};
    std::uint32_t position = 0; ///< Among the blocks of its region, as the host listed them.
    bool isReachable = false;
    bool isInCycle = false;
  };

  void number(const Tables &program, RegionId region) {
    regions[region].start = now;
    const BlockId entry = program[region].entry;
    if (!program[entry].next) {
      facts[entry].isReachable = true;
      order.add(region.index, entry);
      number(program, entry);
    } else {
      for (const BlockId block : sortBlocks(program, entry)) {
        order.add(region.index, block);
        number(program, block);
      }
      for (BlockId block = entry; block; block = program[block].next)
        if (!isReachable(block))
          number(program, block);
    }
    regions[region].end = now - 1;
  }

  void number(const Tables &program, BlockId block) {
    blocks[block].start = now++;
    for (OpId op = program[block].firstOp; op; op = program[op].next) {
      ops[op].start = now++;
      for (RegionId region = program[op].firstRegion; region; region = program[region].next)
        number(program, region);
      ops[op].end = now++;
    }
    blocks[block].end = now++;
  }

  /// In reverse postorder, but with the blocks of each cycle together.
  Vector<BlockId> sortBlocks(const Tables &program, BlockId entry) {
    Vector<BlockId> all;
    for (BlockId block = entry; block; block = program[block].next) {
      facts[block].position = all.size();
      all.push_back(block);
    }
    Buckets<std::uint32_t> edges;
    for (const BlockId block : all)
      for (const BlockId successor : program[program[block].successors])
        edges.add(facts[block].position, facts[successor].position);
    edges.sort(all.size());
    const detail::Components cycles(edges, all.size(), 1);

    Buckets<BlockId> byCycle;
    for (const std::uint32_t position : reversePostorder(edges, all.size()))
      byCycle.add(cycles.of(position), all[position]);
    byCycle.sort(cycles.size());
    Vector<BlockId> sorted;
    for (std::uint32_t cycle = cycles.size(); cycle-- > 0;)
      sorted.append(byCycle[cycle]);
    Buckets<BlockId> incoming;
    for (const BlockId block : sorted) {
      facts[block].isReachable = true;
      facts[block].isInCycle = cycles.isCycle(cycles.of(facts[block].position), edges);
      for (const std::uint32_t successor : edges[facts[block].position])
        incoming.add(successor, block);
    }
    incoming.sort(all.size());
    for (const BlockId block : sorted) {
      const Span<BlockId> from = incoming[facts[block].position];
      facts[block].predecessors = {predecessors.size(), count(from)};
      predecessors.append(from);
    }
    return sorted;
  }

  static Vector<std::uint32_t> reversePostorder(const Buckets<std::uint32_t> &edges,
                                                std::uint32_t numNodes) {
    Vector<std::uint32_t> finished;
    Vector<std::uint32_t> nextEdge(numNodes, kNone);
    Vector<std::uint32_t> path(1, 0);
    for (nextEdge[0] = 0; !path.empty();) {
      const std::uint32_t node = path.back();
      if (nextEdge[node] == edges[node].size()) {
        finished.push_back(node);
        path.pop_back();
      } else if (const std::uint32_t to = edges[node][nextEdge[node]++]; nextEdge[to] == kNone) {
        nextEdge[to] = 0;
        path.push_back(to);
      }
    }
    std::reverse(finished.begin(), finished.end());
    return finished;
  }

  Table<OpId, Interval> ops;
  Table<BlockId, Interval> blocks;
  Table<RegionId, Interval> regions;
  Table<BlockId, BlockFacts> facts;
  Buckets<BlockId> order; ///< By region.
  Vector<BlockId> predecessors;
  Time now = 0;
  std::uint32_t numEdges = 0;
};

} // namespace bufinfer::planning::lifetimes
