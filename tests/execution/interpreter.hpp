// A reference interpreter for programs on integers. It goes by the names of ops, and uses none of
// the library's effects, type rules or rewrites.
#pragma once

#include "bufinfer/ir/decisions.hpp"
#include "execution/memory.hpp"

#include <functional>

namespace execution {

struct Setup {
  /// Without them tensors are values: each write makes a new one. With them tensors share buffers.
  const bufinfer::Decisions *decisions = nullptr;
  /// Seeds the order in which the threads of a `forall` run.
  std::uint64_t threadOrder = 0;
  /// Called when a tensor is defined, with each of the last few tensors in scope. May `require`.
  std::function<void(bufinfer::Value, const Buffer &, bufinfer::Value, const Buffer &)> onPair{};
};

struct Outcome {
  std::string printed;             ///< By `vector.print`, as MLIR's runner spells it.
  std::string fault;               ///< Empty if the program ran to its end.
  std::uint64_t writes = 0;        ///< Executed ops' tensor destinations.
  std::uint64_t writesInPlace = 0; ///< Those that the decisions left in place.
};

/// Runs `@main` of a verified module on tensors, memrefs or both. It is a fault to go out of
/// bounds, write to a constant, print or branch on undefined contents, copy between overlapping
/// buffers, or give a value a buffer whose sizes, strides or offset contradict its type.
Outcome run(const bufinfer::Module &module, const Setup &setup = {});

} // namespace execution
