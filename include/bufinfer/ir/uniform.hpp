// Tensors that are one element repeated. Filling a buffer with that is cheaper than a copy.
#pragma once

#include "bufinfer/ir/handles.hpp"

namespace bufinfer::detail {

/// The op whose `refill` gives the elements of `tensor`, or null. It looks through a few ops that
/// only move or repeat elements.
inline Op uniformMakerOf(Value tensor) {
  constexpr unsigned kMostOps = 8;
  for (unsigned steps = 0; steps < kMostOps && tensor.type().isTensor(); ++steps) {
    const Op op = tensor.definingOp();
    const OpDefinition &definition = op.definition();
    if (definition.refill)
      return !definition.canRefill || definition.canRefill(op) ? op : Op();
    tensor = definition.elementSource ? definition.elementSource(op) : Value();
  }
  return {};
}

} // namespace bufinfer::detail
