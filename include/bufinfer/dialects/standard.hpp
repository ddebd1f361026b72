// All the dialects that ship with the library.
#pragma once

#include "bufinfer/dialects/affine/core.hpp"
#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/bufferization.hpp"
#include "bufinfer/dialects/builtin.hpp"
#include "bufinfer/dialects/cf.hpp"
#include "bufinfer/dialects/complex.hpp"
#include "bufinfer/dialects/func.hpp"
#include "bufinfer/dialects/index.hpp"
#include "bufinfer/dialects/linalg/core.hpp"
#include "bufinfer/dialects/linalg/named.hpp"
#include "bufinfer/dialects/linalg/primitives.hpp"
#include "bufinfer/dialects/linalg/relayout.hpp"
#include "bufinfer/dialects/math.hpp"
#include "bufinfer/dialects/memref/core.hpp"
#include "bufinfer/dialects/memref/extras.hpp"
#include "bufinfer/dialects/ml_program.hpp"
#include "bufinfer/dialects/removed.hpp"
#include "bufinfer/dialects/scf/core.hpp"
#include "bufinfer/dialects/scf/parallel.hpp"
#include "bufinfer/dialects/shape.hpp"
#include "bufinfer/dialects/tensor/allocations.hpp"
#include "bufinfer/dialects/tensor/core.hpp"
#include "bufinfer/dialects/ub.hpp"
#include "bufinfer/dialects/vector/core.hpp"
#include "bufinfer/dialects/vector/memory.hpp"
#include "bufinfer/dialects/vector/reductions.hpp"

namespace bufinfer {

/// A registry of all built-in ops. Add your own to it.
inline Registry standardOps() {
  Registry registry;
  registry.addAll(detail::kRemovedOps);
  affine::addTo(registry);
  arith::addTo(registry);
  bufferization::addTo(registry);
  builtin::addTo(registry);
  cf::addTo(registry);
  complex::addTo(registry);
  func::addTo(registry);
  index::addTo(registry);
  linalg::addTo(registry);
  linalg::addNamedTo(registry);
  linalg::addPrimitivesTo(registry);
  linalg::addRelayoutsTo(registry);
  math::addTo(registry);
  memref::addTo(registry);
  memref::addExtrasTo(registry);
  ml_program::addTo(registry);
  scf::addTo(registry);
  scf::addParallelTo(registry);
  shape::addTo(registry);
  tensor::addTo(registry);
  tensor::addAllocationsTo(registry);
  ub::addTo(registry);
  vector::addTo(registry);
  vector::addMemoryTo(registry);
  vector::addReductionsTo(registry);
  return registry;
}

} // namespace bufinfer
