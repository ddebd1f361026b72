// The settings of the planner.
#pragma once

#include "bufinfer/infer/options.hpp"
#include "bufinfer/plan/vocabulary.hpp"
#include "bufinfer/types/join.hpp"

namespace bufinfer {

struct PlanOptions {
  /// If empty, `KeepCommonStrides`.
  AnyJoin join{};
  /// If empty, every tensor defaults to the plain space.
  DefaultSpaceFn defaultSpace{};
  /// The type of a value of unknown origin. If empty, `fullyDynamicLayout`.
  BufferTypeFn unknownType{};
  BoundaryLayout boundary = BoundaryLayout::Infer;
  /// Refuse a loop that yields another buffer than it was given.
  bool requireEquivalentYields = false;
  /// Let a new buffer live in memory that is dead: the window that it ends up in, or a dying input.
  bool reuseBuffers = true;
  /// Give a new buffer the layout that its uses demand, and their space if it has no default.
  bool followDemands = true;
  /// The buffers will be freed by this library's own plan of lifetimes. Otherwise the plan also
  /// holds after MLIR's deallocation, which clones a result that its function does not own.
  bool plansLifetimes = false;
};

} // namespace bufinfer
