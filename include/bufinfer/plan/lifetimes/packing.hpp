// Gives buffers offsets into one allocation, so that no two overlap while both are alive.
#pragma once

#include "bufinfer/plan/lifetimes/clock.hpp"
#include "bufinfer/plan/lifetimes/range_tree.hpp"

namespace bufinfer::planning::lifetimes {

struct Packed {
  Interval life{};
  std::int64_t bytes = 0;
  std::int64_t alignment = 1; ///< A power of two.
  std::int64_t offset = 0;    ///< The answer.
};

/// Places the largest first, each in the lowest gap among those that are alive with it, and returns
/// the bytes that all take. To stay within O(n log n), one that has very many such neighbours goes
/// on top of them.
inline std::int64_t pack(Vector<Packed> &buffers) {
  constexpr std::uint32_t kMostNeighbours = 256;
  const std::uint32_t size = buffers.size();
  // By rank of their starts, a buffer meets the later ones up to some last rank.
  Vector<Packed *> byStart;
  for (Packed &buffer : buffers)
    byStart.push_back(&buffer);
  stableSort(byStart.begin(), byStart.end(),
             [](const Packed *a, const Packed *b) { return a->life.start < b->life.start; });
  Vector<std::uint32_t> bySize;
  for (std::uint32_t rank = 0; rank < size; ++rank)
    bySize.push_back(rank);
  stableSort(bySize.begin(), bySize.end(), [&](std::uint32_t a, std::uint32_t b) {
    return byStart[a]->bytes > byStart[b]->bytes;
  });

  const Vector<std::int64_t> zeros(size);
  RangeTree<Raise> lastRanks(zeros); // Of each that is placed, plus one.
  RangeTree<Raise> skyline(zeros);
  Vector<std::uint32_t> neighbours;
  std::int64_t total = 0;
  for (const std::uint32_t rank : bySize) {
    Packed &buffer = *byStart[rank];
    const auto meets = [&](const Packed *other) { return other->life.start <= buffer.life.end; };
    const auto last = static_cast<std::uint32_t>(
        detail::partitionPoint(byStart.begin() + rank + 1, byStart.end(), meets) - byStart.begin() -
        1);
    const auto aligned = [&](std::int64_t offset) {
      return (offset + buffer.alignment - 1) & -buffer.alignment;
    };
    neighbours.clear();
    buffer.offset = 0;
    if (!lastRanks.listAbove(rank, last, kMostNeighbours, neighbours)) {
      buffer.offset = aligned(skyline.greatest(rank, last));
      neighbours.clear();
    }
    stableSort(neighbours.begin(), neighbours.end(), [&](std::uint32_t a, std::uint32_t b) {
      return byStart[a]->offset < byStart[b]->offset;
    });
    for (const std::uint32_t neighbour : neighbours) {
      const Packed &other = *byStart[neighbour];
      if (buffer.offset + buffer.bytes <= other.offset)
        break;
      buffer.offset = std::max(buffer.offset, aligned(other.offset + other.bytes));
    }
    lastRanks.change(rank, rank, last + std::int64_t{1});
    skyline.change(rank, last, buffer.offset + buffer.bytes);
    total = std::max(total, buffer.offset + buffer.bytes);
  }
  return total;
}

} // namespace bufinfer::planning::lifetimes
