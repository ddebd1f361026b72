// All the dialects that ship with the library.
#pragma once

#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/bufferization.hpp"
#include "bufinfer/dialects/builtin.hpp"
#include "bufinfer/dialects/cf.hpp"
#include "bufinfer/dialects/func.hpp"
#include "bufinfer/dialects/linalg.hpp"
#include "bufinfer/dialects/memref.hpp"
#include "bufinfer/dialects/scf.hpp"
#include "bufinfer/dialects/scf_parallel.hpp"
#include "bufinfer/dialects/tensor.hpp"
#include "bufinfer/dialects/tensor_allocations.hpp"

namespace bufinfer {

/// A registry of all built-in ops. Add your own to it.
inline Registry standardOps() {
  Registry registry;
  arith::addTo(registry);
  bufferization::addTo(registry);
  builtin::addTo(registry);
  cf::addTo(registry);
  func::addTo(registry);
  linalg::addTo(registry);
  memref::addTo(registry);
  scf::addTo(registry);
  scf::addParallelTo(registry);
  tensor::addTo(registry);
  tensor::addAllocationsTo(registry);
  return registry;
}

} // namespace bufinfer
