// The settings of type prediction, analysis and bufferization on the mini-IR.
#pragma once

#include "bufinfer/infer/fault_report.hpp"
#include "bufinfer/ir/builder.hpp"
#include "bufinfer/ir/functions.hpp"
#include "bufinfer/plan/lifetimes/steps.hpp"
#include "bufinfer/plan/options.hpp"

namespace bufinfer {

/// The buffer type of argument `index` of a function, in the default `space` of its tensor type.
using ArgumentTypeFn =
    std::function<MemRefType(Context &, TensorType, Attribute space, Function, unsigned index)>;

/// Whether to bufferize an op. It must give the same answer each time.
using OpFilter = std::function<bool(Op)>;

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
  /// If set, the ops that it rejects stay on tensors, even without `allowUnknownOps`. If it rejects
  /// any function or call, all signatures keep their tensors. See also `onlyDialects`.
  OpFilter opFilter{};
  /// The functions, named without their `@`, to which `copyBeforeWrite` applies in any case.
  std::vector<std::string> noAnalysisFunctions{};
  /// The alignment of new buffers and globals in bytes: a power of two, or 0 to state none.
  std::int64_t bufferAlignment = kDefaultAlignment;
  /// Let a new buffer live in memory that is dead: the window that it ends up in, or a dying input.
  bool reuseBuffers = true;
  /// Give a new buffer the layout that its uses demand, and their space if it has no default.
  bool followDemands = true;
  /// Also free every buffer that the input does not free itself.
  bool deallocate = false;
  /// The same, with the static buffers of each function in one allocation.
  bool arena = false;

  bool freesBuffers() const { return deallocate || arena; }
};

/// Those of the options that the planner takes. The others go into the description.
inline PlanOptions planOptionsOf(const Options &options) {
  return {.join = options.join,
          .defaultSpace = options.defaultSpace,
          .unknownType = options.unknownType,
          .boundary = options.boundary,
          .requireEquivalentYields = options.requireEquivalentYields,
          .reuseBuffers = options.reuseBuffers,
          .followDemands = options.followDemands,
          .plansLifetimes = options.freesBuffers()};
}

inline LifetimeOptions lifetimeOptionsOf(const Options &options) {
  return {.arena = options.arena, .alignment = options.bufferAlignment};
}

namespace detail {

inline constexpr const char *kEditedMessage = "the module was edited after it was analyzed";

/// The rule of an argument whose type the user's callback gives.
inline CustomRule argumentRule(const ArgumentTypeFn &typeOf, Function function,
                               std::uint32_t index) {
  return [typeOf, function, index](const CustomInputs &in) -> Result<MemRefType> {
    if (!in.defaultSpace)
      return detail::errorOf(kNoSpaceMessage);
    return typeOf(in.context, in.tensor, *in.defaultSpace, function, index);
  };
}

} // namespace detail

} // namespace bufinfer
