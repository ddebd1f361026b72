// The whole `memref` dialect. Its parts are in the folder of that name.
#pragma once

#include "bufinfer/dialects/memref/core.hpp"
#include "bufinfer/dialects/memref/extras.hpp"

namespace bufinfer::memref {

inline void addTo(Registry &registry) {
  addCoreTo(registry);
  addExtrasTo(registry);
}

} // namespace bufinfer::memref
