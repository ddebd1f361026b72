// How hard the checker of plans tries.
#pragma once

#include <cstdint>

namespace bufinfer {

struct CheckOptions {
  /// The most paths that are run from the entry of each function.
  std::uint32_t paths = 16;
  /// Once a path has run this many ops more than its function has, it makes for the end.
  std::uint32_t steps = 1000;
  /// Chooses the paths, where there are too many to run them all.
  std::uint64_t seed = 0;
};

} // namespace bufinfer
