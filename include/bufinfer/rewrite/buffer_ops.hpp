// The ops that the rewrite adds of its own accord. It names none: a dialect supplies them.
#pragma once

#include "bufinfer/ir/builder.hpp"
#include "bufinfer/plan/choices.hpp"
#include "bufinfer/rewrite/lifetime_ops.hpp"

#include <functional>

namespace bufinfer {

class BufferBuilder;

/// Start from `standardBufferOps()`, and replace `allocate` or `copy` to use ops of your own.
struct BufferOps {
  /// A new buffer of exactly this type, given one size for each dynamic dimension. The layout is
  /// the identity, unless the input demands a map that has no strides.
  std::function<Value(Builder &, MemRefType, Values dynamicSizes)> allocate{};
  std::function<void(Builder &, Value from, Value to)> copy{};
  /// Where the contents to be copied are one element repeated, fill the new buffer instead. A plan
  /// that frees buffers may count on repeating a fill of the program, whatever this says.
  bool refills = true;

  Value (*cast)(Builder &, Value buffer, MemRefType) = nullptr;
  Value (*index)(Builder &, std::int64_t) = nullptr;
  Value (*dim)(Builder &, Value buffer, Value index) = nullptr;
  Value (*toTensor)(Builder &, Value buffer, TensorType) = nullptr;
  Value (*toBuffer)(Builder &, Value tensor, MemRefType) = nullptr;
  /// A new buffer whose strides no plain allocation has, as a view of a flat one.
  Value (*allocateStrided)(BufferBuilder &, MemRefType, Values dynamicSizes) = nullptr;
  /// A new, contiguous buffer of an unranked type, with the shape that `like` has at run time.
  Value (*allocateUnranked)(BufferBuilder &, MemRefType, Value like) = nullptr;
  /// One step from a buffer towards the home that lies in it.
  Value (*view)(Rewriter &, Value buffer, const HomeStep &) = nullptr;
  /// For `Options::deallocate`. If you replace `allocate`, also replace `lifetimes.deallocate`.
  LifetimeOps lifetimes{};

  bool isComplete() const {
    return allocate && copy && cast && index && dim && toTensor && toBuffer && allocateStrided &&
           allocateUnranked && view;
  }
};

} // namespace bufinfer
