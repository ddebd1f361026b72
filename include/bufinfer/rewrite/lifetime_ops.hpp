// The ops that a plan of lifetimes is carried out with. A dialect supplies them.
#pragma once

#include "bufinfer/ir/builder.hpp"
#include "bufinfer/support/callback.hpp"

#include <functional>

namespace bufinfer {

struct LifetimeOps {
  using Branch = detail::Callback<Value>;

  /// Frees what `BufferOps::allocate` has made.
  std::function<void(Builder &, Value buffer)> deallocate{};
  /// The allocation that a view lies in, in a form that can be freed.
  Value (*base)(Builder &, Value buffer) = nullptr;
  /// A flag that tells whether two buffers lie in the same allocation.
  Value (*isSame)(Builder &, Value first, Value second) = nullptr;
  /// An op whose results `isSame` cannot trace to their allocation, or null.
  const OpDefinition *hidesBase = nullptr;
  /// A buffer of `type` that starts `offset` bytes into a buffer of bytes.
  Value (*viewBytes)(Builder &, Value bytes, Value offset, MemRefType type) = nullptr;
  Value (*flag)(Builder &, bool) = nullptr;
  Value (*select)(Builder &, Value condition, Value ifTrue, Value ifFalse) = nullptr;
  /// Builds both branches, and gives what the one that runs gives. Without `ifFalse`, that is null.
  Value (*choose)(Builder &, Value condition, const Branch &ifTrue,
                  const Branch &ifFalse) = nullptr;
  /// The op that passes all its operands to its one successor.
  const OpDefinition *branch = nullptr;

  bool isComplete() const {
    return deallocate && base && isSame && viewBytes && flag && select && choose && branch;
  }
};

} // namespace bufinfer
