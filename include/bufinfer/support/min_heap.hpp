// A priority queue of pairs of indices, least pair first. It is the standard heap on words, which
// compiles much sooner than a `std::priority_queue` of `std::pair`.
#pragma once

#include "bufinfer/support/vector.hpp"

#include <algorithm>
#include <cstdint>

namespace bufinfer::detail {

class MinHeap {
public:
  bool empty() const { return words.empty(); }

  /// The first index of the least pair.
  std::uint32_t least() const { return static_cast<std::uint32_t>(~words[0] >> 32U); }

  void push(std::uint32_t first, std::uint32_t second) {
    words.push_back(~((std::uint64_t{first} << 32U) | second));
    std::push_heap(words.begin(), words.end());
  }

  struct Pair {
    std::uint32_t first;
    std::uint32_t second;
  };

  Pair pop() {
    std::pop_heap(words.begin(), words.end());
    const std::uint64_t word = ~words.back();
    words.pop_back();
    return {static_cast<std::uint32_t>(word >> 32U), static_cast<std::uint32_t>(word)};
  }

private:
  Vector<std::uint64_t> words; ///< Inverted, since a standard heap has its greatest on top.
};

} // namespace bufinfer::detail
