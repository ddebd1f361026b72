// The whole `vector` dialect. Its parts are in the folder of that name.
#pragma once

#include "bufinfer/dialects/vector/core.hpp"
#include "bufinfer/dialects/vector/memory.hpp"
#include "bufinfer/dialects/vector/reductions.hpp"

namespace bufinfer::vector {

inline void addTo(Registry &registry) {
  addCoreTo(registry);
  addMemoryTo(registry);
  addReductionsTo(registry);
}

} // namespace bufinfer::vector
