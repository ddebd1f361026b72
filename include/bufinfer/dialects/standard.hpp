// All the dialects that ship with the library.
#pragma once

#include "bufinfer/dialects/affine.hpp"
#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/bufferization.hpp"
#include "bufinfer/dialects/builtin.hpp"
#include "bufinfer/dialects/cf.hpp"
#include "bufinfer/dialects/complex.hpp"
#include "bufinfer/dialects/func.hpp"
#include "bufinfer/dialects/index.hpp"
#include "bufinfer/dialects/linalg.hpp"
#include "bufinfer/dialects/math.hpp"
#include "bufinfer/dialects/memref.hpp"
#include "bufinfer/dialects/ml_program.hpp"
#include "bufinfer/dialects/removed.hpp"
#include "bufinfer/dialects/scf.hpp"
#include "bufinfer/dialects/shape.hpp"
#include "bufinfer/dialects/tensor.hpp"
#include "bufinfer/dialects/ub.hpp"
#include "bufinfer/dialects/vector.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// A registry of all built-in ops. Add your own to it.
BUFINFER_API Registry standardOps();

#if BUFINFER_DEFINITIONS
BUFINFER_API Registry standardOps() {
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
  math::addTo(registry);
  memref::addTo(registry);
  ml_program::addTo(registry);
  scf::addTo(registry);
  shape::addTo(registry);
  tensor::addTo(registry);
  ub::addTo(registry);
  vector::addTo(registry);
  return registry;
}
#endif

} // namespace bufinfer
