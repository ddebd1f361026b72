// The planner, compiled once and apart from MLIR's headers.
#pragma once

#include <bufinfer/plan/lifetimes/lifetimes.hpp>
#include <bufinfer/plan/options.hpp>
#include <bufinfer/plan/plan.hpp>

namespace bufinfer_mlir {

bufinfer::Result<bufinfer::Plan> runPlanner(const bufinfer::Description &description,
                                            const bufinfer::PlanOptions &options);

bufinfer::Result<bufinfer::Lifetimes> runLifetimePlanner(const bufinfer::Description &description,
                                                         const bufinfer::LifetimeOptions &options);

} // namespace bufinfer_mlir
