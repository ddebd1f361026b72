// The whole `scf` dialect. Its parts are in the folder of that name.
#pragma once

#include "bufinfer/dialects/scf/core.hpp"
#include "bufinfer/dialects/scf/parallel.hpp"

namespace bufinfer::scf {

inline void addTo(Registry &registry) {
  addCoreTo(registry);
  addParallelTo(registry);
}

} // namespace bufinfer::scf
