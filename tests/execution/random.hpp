// Seeded random choices that are the same with every compiler and standard library.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace execution {

class Random {
public:
  explicit Random(std::uint64_t seed) : state(seed) {}

  /// From 0 to `bound - 1`.
  template <class T> T below(T bound) {
    std::uint64_t bits = state += 0x9E3779B97F4A7C15U; // SplitMix64.
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return static_cast<T>((bits ^ (bits >> 31U)) % static_cast<std::uint64_t>(bound));
  }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool chance(int percent) { return below(100) < percent; }
  template <class T> T oneOf(const std::vector<T> &items) { return items[below(items.size())]; }
  template <class T> void shuffle(std::vector<T> &items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

private:
  std::uint64_t state;
};

} // namespace execution
