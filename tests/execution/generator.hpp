// Seeded random programs that are hard on an in-place analysis.
#pragma once

#include <cstdint>
#include <string>

namespace execution {

struct GeneratorOptions {
  /// Leave out the `shape` dialect, which has no direct lowering to LLVM.
  bool lowerable = false;
};

/// MLIR text on small integer tensors. Its `@main` is valid, ends, reads no undefined contents, and
/// prints the same in whatever order its threads run.
std::string generateProgram(std::uint64_t seed, GeneratorOptions options = {});

} // namespace execution
