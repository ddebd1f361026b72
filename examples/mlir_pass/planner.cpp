#include "planner.hpp"

#include <bufinfer/lifetimes.hpp>

namespace bufinfer_mlir {

bufinfer::Result<bufinfer::Plan> runPlanner(const bufinfer::Description &description,
                                            const bufinfer::PlanOptions &options) {
  return bufinfer::makePlan(description, options);
}

bufinfer::Result<bufinfer::Lifetimes> runLifetimePlanner(const bufinfer::Description &description,
                                                         const bufinfer::LifetimeOptions &options) {
  return bufinfer::planLifetimes(description, options);
}

} // namespace bufinfer_mlir
