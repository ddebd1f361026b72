// The whole `linalg` dialect. Its parts are in the folder of that name.
#pragma once

#include "bufinfer/dialects/linalg/core.hpp"
#include "bufinfer/dialects/linalg/named.hpp"
#include "bufinfer/dialects/linalg/primitives.hpp"
#include "bufinfer/dialects/linalg/relayout.hpp"

namespace bufinfer::linalg {

inline void addTo(Registry &registry) {
  addCoreTo(registry);
  addNamedTo(registry);
  addPrimitivesTo(registry);
  addRelayoutsTo(registry);
}

} // namespace bufinfer::linalg
