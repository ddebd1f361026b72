// Numbers the starts and the ends of all ops and blocks, in an order in which each value is defined
// before it is used.
#pragma once

#include "bufinfer/plan/block_order.hpp"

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
    predecessors.sort(program.blocks.size());
    numEdges = program.blockPool.size();
  }

  Interval operator[](OpId op) const { return ops[op]; }
  Interval operator[](BlockId block) const { return blocks[block]; }
  Interval operator[](RegionId region) const { return regions[region]; }

  /// The blocks that can run, each after those that dominate it.
  Span<BlockId> blocksOf(RegionId region) const { return order[region.index]; }
  bool isReachable(BlockId block) const { return facts[block].isReachable; }
  bool isInCycle(BlockId block) const { return facts[block].isInCycle; }
  /// A *gate* is a block that every path through its region passes exactly once. This is the last
  /// one that is not after `block`.
  BlockId gateBefore(BlockId block) const { return facts[block].gate; }
  Span<BlockId> predecessorsOf(BlockId block) const { return predecessors[block.index]; }

  Site edge(const Block &from, std::uint32_t successor) const {
    return now + from.successors.first + successor;
  }
  std::uint32_t numSites() const { return now + numEdges; }

private:
  struct BlockFacts {
    bool isReachable = false;
    bool isInCycle = false;
    BlockId gate{};
    std::uint32_t position = 0; ///< In the order of its region.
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

  /// The blocks that can be reached, in their order.
  Vector<BlockId> sortBlocks(const Tables &program, BlockId entry) {
    using Kind = BlockOrder::Piece::Kind;
    const BlockOrder line(program, entry, nodes);
    Vector<BlockId> sorted;
    std::uint32_t openCycles = 0;
    for (const BlockOrder::Piece piece : line.first) {
      if (piece.kind == Kind::CycleStart)
        ++openCycles;
      else if (piece.kind == Kind::CycleEnd)
        --openCycles;
      else
        facts[sorted.push_back(line.blockOf(piece.node))] = {true, openCycles != 0};
    }
    for (std::uint32_t i = 0; i < sorted.size(); ++i)
      facts[sorted[i]].position = i;
    BlockId gate;
    std::uint32_t furthest = 0; // That a branch from an earlier block goes to.
    for (const BlockId block : sorted) {
      if (!isInCycle(block) && furthest <= facts[block].position)
        gate = block;
      facts[block].gate = gate;
      if (program[block].successors.size == 0)
        furthest = kNone;
      for (const BlockId successor : program[program[block].successors]) {
        predecessors.add(successor.index, block);
        furthest = std::max(furthest, facts[successor].position);
      }
    }
    return sorted;
  }

  Table<OpId, Interval> ops;
  Table<BlockId, Interval> blocks;
  Table<RegionId, Interval> regions;
  Table<BlockId, BlockFacts> facts;
  Buckets<BlockId> order;        ///< By region.
  Buckets<BlockId> predecessors; ///< By block.
  SparseTable<BlockId, BlockOrder::NodeId> nodes;
  Time now = 0;
  std::uint32_t numEdges = 0;
};

} // namespace bufinfer::planning::lifetimes
