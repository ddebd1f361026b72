// A reference interpreter for programs on integers. It goes by the names of ops, and uses none of
// the library's effects, type rules or rewrites.
#pragma once

#include "bufinfer/ir/module.hpp"
#include "execution/memory.hpp"

#include <functional>

namespace execution {

struct Setup {
  /// Seeds the order in which the threads of a `forall` run.
  std::uint64_t threadOrder = 0;
  /// The module is the result of bufferization, so `to_tensor` and `to_buffer` pass their buffer
  /// on. Otherwise they copy it, as value semantics demand.
  bool bufferized = false;
  /// The module frees its buffers: a leak is a fault, and a declaration returns new buffers, which
  /// its caller owns.
  bool frees = false;
  /// Called when a memref is defined, with each of the last few memrefs in scope that are in the
  /// same allocation. It may `require`.
  std::function<void(bufinfer::Value, const Buffer &, bufinfer::Value, const Buffer &)> onPair{};
};

struct Outcome {
  std::string printed; ///< By `vector.print`, as MLIR's runner spells it.
  std::string fault;   ///< Empty if the program ran to its end.
};

/// Runs `@main` of a verified module on tensors, memrefs or both. Tensors are values: each write
/// makes a new one. It is a fault to go out of bounds, write to a constant, print or branch on
/// undefined contents, copy between overlapping buffers, use or free a buffer that has been freed,
/// or give a value a buffer whose sizes, strides or offset contradict its type.
Outcome run(const bufinfer::Module &module, const Setup &setup = {});

} // namespace execution
