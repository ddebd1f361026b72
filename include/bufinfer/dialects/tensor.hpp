// The whole `tensor` dialect. Its parts are in the folder of that name.
#pragma once

#include "bufinfer/dialects/tensor/allocations.hpp"
#include "bufinfer/dialects/tensor/core.hpp"

namespace bufinfer::tensor {

inline void addTo(Registry &registry) {
  addCoreTo(registry);
  addAllocationsTo(registry);
}

} // namespace bufinfer::tensor
