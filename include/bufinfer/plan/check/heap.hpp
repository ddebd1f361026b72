// The heap on which the checker runs a plan of lifetimes. It holds no contents, and knows only
// which buffers may still be used.
#pragma once

#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning::check {

/// Buffers go by their numbers. Number 0 is a buffer that has never been defined.
class Heap {
public:
  using Number = std::uint32_t;

  /// Memory that exists anyway, and must not be freed.
  Number foreign() { return add({.allocation = buffers.size()}); }
  Number allocate() {
    ++numAllocated;
    return add({.allocation = buffers.size(), .isAllocated = true});
  }

  /// A new buffer in place of `old`, and of all that lie in that.
  Number reuse(Number old) {
    const Buffer &place = buffers[old];
    return replace({place.allocation, place.whole, place.start, place.end});
  }

  /// A new buffer in place of the views that it overlaps. An element counts as its bits, or as one
  /// byte if those are unknown.
  Number view(Number whole, std::int64_t offset, Type type) {
    const std::int64_t start = buffers[whole].start + offset;
    const std::int64_t size = std::max<std::int64_t>(type.element().width() / 8, 1);
    return replace({buffers[whole].allocation, whole, start, start + (type.numElements() * size)});
  }

  /// False if it was not allocated.
  bool free(Number buffer) {
    if (!isAllocated(buffer))
      return false;
    --numAllocated;
    Buffer &first = buffers[buffers[buffer].allocation];
    first.isAllocated = false;
    for (const Number occupant : first.occupants)
      buffers[occupant].isUsable = false;
    return true;
  }

  bool isUsable(Number buffer) const { return buffers[buffer].isUsable; }
  bool isAllocated(Number buffer) const { return buffers[buffers[buffer].allocation].isAllocated; }
  bool areSame(Number a, Number b) const { return buffers[a].allocation == buffers[b].allocation; }
  bool isEmpty() const { return numAllocated == 0; }

private:
  struct Buffer {
    Number allocation = 0; ///< The first buffer that lay in it.
    Number whole = 0;      ///< Of a view: the buffer that it was taken of.
    std::int64_t start = 0;
    std::int64_t end = INT64_MAX;
    bool isUsable = true;
    bool isAllocated = false;   ///< Of the first buffer of an allocation.
    Vector<Number> occupants{}; ///< Likewise: the usable buffers in it.
  };

  Number add(Buffer buffer) {
    const Number allocation = buffers.push_back(std::move(buffer)).allocation;
    return buffers[allocation].occupants.push_back(buffers.size() - 1);
  }

  Number replace(Buffer made) {
    Vector<Number> staying;
    for (const Number occupant : buffers[made.allocation].occupants) {
      Number around = made.whole;
      while (around != 0 && around != occupant)
        around = buffers[around].whole;
      Buffer &other = buffers[occupant];
      other.isUsable = around != 0 || other.end <= made.start || made.end <= other.start;
      if (other.isUsable)
        staying.push_back(occupant);
    }
    buffers[made.allocation].occupants = std::move(staying);
    return add(std::move(made));
  }

  Vector<Buffer> buffers{1, {.isUsable = false}};
  std::uint32_t numAllocated = 0;
};

} // namespace bufinfer::planning::check
