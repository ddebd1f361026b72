// The settings of type prediction, analysis and bufferization on the mini-IR.
#pragma once

#include "bufinfer/infer/options.hpp"
#include "bufinfer/ir/functions.hpp"
#include "bufinfer/types/join.hpp"

namespace bufinfer {

/// The layouts of a function's arguments and results.
enum class BoundaryLayout : std::uint8_t {
  /// Results, and the arguments of a private function that is only called, join what reaches them.
  /// The others are fully dynamic.
  Infer,
  Identity,
  FullyDynamic,
};

/// The buffer type of argument `index` of a function, in the default `space` of its tensor type.
using ArgumentTypeFn =
    std::function<MemRefType(Context &, TensorType, Attribute space, Function, unsigned index)>;

struct Options {
  /// If empty, `KeepCommonStrides`.
  AnyJoin join{};
  /// If empty, every tensor defaults to the plain space.
  DefaultSpaceFn defaultSpace{};
  /// The type of a value that has no rule. If empty, `fullyDynamicLayout`.
  BufferTypeFn unknownType{};
  BoundaryLayout boundary = BoundaryLayout::Infer;
  /// If set, it decides the arguments in place of `boundary`. `bufferization.buffer_layout` wins.
  ArgumentTypeFn argumentType{};
  /// If false, signatures keep their tensors, and calls and returns are unknown ops.
  bool bufferizeFunctionBoundaries = true;
  /// Refuse a loop that yields another buffer than it was given.
  bool requireEquivalentYields = false;
  /// Copy at every write, whether or not there is a conflict.
  bool copyBeforeWrite = false;
  /// Leave ops that have no rule on tensors, where otherwise `bufferize` refuses them.
  bool allowUnknownOps = false;
};

} // namespace bufinfer
