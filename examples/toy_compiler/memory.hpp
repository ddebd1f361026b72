// The toy machine's memory: allocations on the host and on a device, and strided buffers in them.
// It counts what a program moves and holds, and notes the first misuse.
#pragma once

#include "evaluate.hpp"

#include <bufinfer/lifetimes.hpp>

namespace toy {

inline constexpr std::int64_t kElementBytes = sizeof(Element);

struct Buffer {
  /// The same memory, seen in another way.
  Buffer with(bufinfer::StridedView other) const { return {allocation, start, std::move(other)}; }

  std::int64_t allocation = 0; ///< Counts from 1. No number is used twice.
  std::int64_t start = 0;      ///< In elements. It is 0 but in an arena.
  bufinfer::StridedView view{};
};

struct Traffic {
  std::int64_t allocations = 0;
  std::int64_t copiedBytes = 0;      ///< Within the host or the device.
  std::int64_t transferredBytes = 0; ///< Between the two.
  std::int64_t heldBytes = 0;
  std::int64_t peakBytes = 0;
};

class Memory {
public:
  Buffer allocate(bufinfer::MemRefType type) {
    Buffer buffer{++lastAllocation, 0, bufinfer::StridedView::forNew(type)};
    // An arena is a buffer of bytes.
    const std::int64_t bytes = buffer.view.room() * (type.element().width() / 8);
    live[buffer.allocation] = {
        std::vector<Element>(static_cast<std::size_t>(bytes / kElementBytes), kGarbage),
        type.space()};
    ++traffic.allocations;
    traffic.peakBytes = std::max(traffic.peakBytes, traffic.heldBytes += bytes);
    return buffer;
  }

  /// Frees the allocation that `buffer` lies in.
  void free(const Buffer &buffer) {
    const auto found = live.find(buffer.allocation);
    if (found == live.end())
      return fail("a buffer is freed that is not allocated");
    traffic.heldBytes -= std::ssize(found->second.elements) * kElementBytes;
    live.erase(found);
  }

  Element &at(const Buffer &buffer, const Numbers &index) {
    const auto found = live.find(buffer.allocation);
    if (found == live.end()) {
      fail("a buffer is used that is not allocated");
      return nowhere;
    }
    const auto position = static_cast<std::size_t>(buffer.start + buffer.view.positionOf(index));
    if (position < found->second.elements.size())
      return found->second.elements[position];
    fail("an element lies outside its allocation");
    return nowhere;
  }

  /// Sets the elements one by one, as a kernel does: `compute` sees those that were set before.
  template <class Compute> void fill(const Buffer &buffer, const Compute &compute) {
    forEachIndex(buffer.view.sizes,
                 [&](const Numbers &index) { at(buffer, index) = compute(index); });
  }

  void copy(const Buffer &from, const Buffer &to) {
    fill(to, [&](const Numbers &index) { return at(from, index); });
    (spaceOf(from) == spaceOf(to) ? traffic.copiedBytes : traffic.transferredBytes) +=
        numElements(to.view.sizes) * kElementBytes;
  }

  void store(Array array, const Buffer &buffer) {
    fill(buffer, [&](const Numbers &index) { return array[index]; });
  }
  Array load(const Buffer &buffer) {
    return tabulate(buffer.view.sizes, [&](const Numbers &index) { return at(buffer, index); });
  }

  /// A compiler builds the planned strides into its code, so they must be the true ones. A buffer
  /// that nothing reads any more may have been freed, or never have been made.
  void expectType(const Buffer &buffer, bufinfer::MemRefType type) {
    if (live.contains(buffer.allocation) &&
        (!buffer.view.fits(type) || spaceOf(buffer) != type.space()))
      fail("a buffer is no " + type.str());
  }

  void fail(std::string message) {
    if (fault.empty())
      fault = std::move(message);
  }

  Traffic traffic;
  std::string fault;

private:
  static constexpr Element kGarbage = 0xDEADBEEF;

  struct Allocation {
    std::vector<Element> elements;
    bufinfer::Attribute space;
  };

  bufinfer::Attribute spaceOf(const Buffer &buffer) const {
    const auto found = live.find(buffer.allocation);
    return found == live.end() ? bufinfer::Attribute() : found->second.space;
  }

  std::map<std::int64_t, Allocation> live;
  std::int64_t lastAllocation = 0;
  Element nowhere = 0;
};

} // namespace toy
