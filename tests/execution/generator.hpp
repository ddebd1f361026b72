// Seeded random programs that are hard on an in-place analysis.
#pragma once

#include <cstdint>
#include <string>

namespace execution {

struct GeneratorOptions {
  /// Leave out what MLIR 22 does not always lower: the `shape` dialect, `affine.for`, reshapes to
  /// dynamic sizes or of unranked tensors, strides that are dynamic, not positive or along
  /// dimensions of size 1, memory spaces, declarations and unknown ops.
  bool lowerable = false;
  /// Also leave out what MLIR's deallocation refuses: loops of blocks and `cf.switch`.
  bool mlirFrees = false;
  /// Let arguments and `to_buffer` demand layouts whose dimensions lie in any order.
  bool demands = false;
};

/// MLIR text on small integer tensors. Its `@main` is valid, ends, reads no undefined contents, and
/// prints the same in whatever order its threads run.
std::string generateProgram(std::uint64_t seed, GeneratorOptions options = {});

} // namespace execution
