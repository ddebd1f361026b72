// Which operands an op and the terminators of its regions pass on to which results and arguments,
// and how often its regions run.
#pragma once

#include "program.hpp"

#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

namespace bufinfer_mlir {

struct Edge {
  mlir::OpOperand *from;
  mlir::Value to;
};
using Edges = llvm::SmallVector<Edge, 4>;

/// Whether each result is what an argument of the body would be in one more iteration.
inline bool isSimpleLoop(mlir::Operation *op) {
  auto loop = mlir::dyn_cast<mlir::LoopLikeOpInterface>(op);
  if (!loop || op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
    return false;
  const auto yields = loop.getYieldedValuesMutable();
  const std::size_t count = op->getNumResults();
  return yields && yields->size() == count && loop.getInitsMutable().size() == count &&
         loop.getRegionIterArgs().size() == count;
}

/// The number of iterations in each dimension, where that is at most 1; otherwise 2, or nothing.
inline llvm::SmallVector<std::optional<int>> roughTripCounts(mlir::LoopLikeOpInterface loop) {
  const auto lows = loop.getLoopLowerBounds();
  const auto highs = loop.getLoopUpperBounds();
  const auto steps = loop.getLoopSteps();
  if (!lows || !highs || !steps)
    return {std::nullopt};
  llvm::SmallVector<std::optional<int>> counts;
  for (const auto [lowBound, highBound, stepBound] : llvm::zip(*lows, *highs, *steps)) {
    // Negative bounds may be compared without their sign.
    const std::int64_t low = mlir::getConstantIntValue(lowBound).value_or(-1);
    const std::int64_t high = mlir::getConstantIntValue(highBound).value_or(-1);
    const std::int64_t step = mlir::getConstantIntValue(stepBound).value_or(1);
    counts.emplace_back();
    if (low >= 0 && high >= 0)
      counts.back() = int{high > low} + int{high - low > step};
  }
  return counts;
}

inline bool certainlyRuns(mlir::LoopLikeOpInterface loop) {
  return llvm::all_of(roughTripCounts(loop), [](std::optional<int> count) { return count > 0; });
}

inline bufinfer::Runs runsOf(mlir::Operation *op, OpKind kind) {
  using bufinfer::Runs;
  auto own = mlir::dyn_cast<mlir::bufferization::BufferizableOpInterface>(op);
  const auto anyRegion = [&](auto holds) {
    return llvm::any_of(llvm::seq(op->getNumRegions()), holds);
  };
  if (kind == OpKind::Forall) {
    const auto isSingle = [](std::optional<int> count) { return count.value_or(2) < 2; };
    const auto counts = roughTripCounts(mlir::cast<mlir::LoopLikeOpInterface>(op));
    return llvm::all_of(counts, isSingle) ? Runs::Once : Runs::InParallel;
  }
  if (isSimpleLoop(op))
    return Runs::Repeatedly;
  const llvm::StringRef name = op->getName().getStringRef();
  if (op->hasTrait<mlir::OpTrait::HasParallelRegion>() || name == "affine.parallel" ||
      name == "gpu.launch" ||
      (own && anyRegion([&](unsigned i) { return own.isParallelRegion(i); })))
    return Runs::InParallel;
  if (kind == OpKind::Foreign && anyRegion([&](unsigned i) { return own.isRepetitiveRegion(i); }))
    return Runs::Repeatedly;
  auto branch = mlir::dyn_cast<mlir::RegionBranchOpInterface>(op);
  if (!branch)
    return kind == OpKind::Foreign && op->getNumRegions() == 1 ? Runs::Once : Runs::Repeatedly;
  llvm::SmallVector<mlir::RegionSuccessor> next;
  for (mlir::Region &region : op->getRegions())
    branch.getSuccessorRegions(region, next);
  const auto leaves = [](const mlir::RegionSuccessor &successor) { return successor.isParent(); };
  return llvm::all_of(next, leaves) ? Runs::Once : Runs::Repeatedly;
}

/// The edges of an op with `RegionBranchOpInterface` or `LoopLikeOpInterface`, of any type.
inline Edges declaredEdges(mlir::Operation *op) {
  Edges edges;
  // A loop's `RegionBranchOpInterface` leaves out the edges that its trip count rules out.
  if (isSimpleLoop(op)) {
    auto loop = mlir::cast<mlir::LoopLikeOpInterface>(op);
    const auto yields = loop.getYieldedValuesMutable().value_or(loop.getInitsMutable());
    for (const auto operands : {loop.getInitsMutable(), yields})
      for (const auto [operand, argument] : llvm::zip(operands, loop.getRegionIterArgs()))
        edges.push_back({&operand, argument});
  } else if (auto branch = mlir::dyn_cast<mlir::RegionBranchOpInterface>(op)) {
    mlir::RegionBranchSuccessorMapping targets;
    branch.getSuccessorOperandInputMapping(targets);
    for (const auto &[operand, values] : targets)
      for (const mlir::Value value : values)
        edges.push_back({operand, value});
  }
  return edges;
}

/// The edges of a branch to one of its successors, of any type. Another op has none.
inline Edges edgesToSuccessor(mlir::Operation *op, unsigned successor) {
  Edges edges;
  if (auto branch = mlir::dyn_cast<mlir::BranchOpInterface>(op)) {
    const mlir::SuccessorOperands passed = branch.getSuccessorOperands(successor);
    for (const mlir::BlockArgument argument :
         op->getSuccessor(successor)->getArguments().drop_front(passed.getProducedOperandCount()))
      edges.push_back(
          {&op->getOpOperand(passed.getOperandIndex(argument.getArgNumber())), argument});
  }
  return edges;
}

/// Whether both ends are tensors, or both are memrefs, and have the same shape and element type.
inline bool keepsShape(Program &program, const Edge &edge) {
  const bufinfer::Type from = program.describedType(edge.from->get().getType());
  const bufinfer::Type to = program.describedType(edge.to.getType());
  return from && to && from.isTensor() == to.isTensor() && sameShapeAndElement(from, to);
}

inline bool keepShapes(Program &program, const Edges &edges) {
  return llvm::all_of(edges, [&](const Edge &edge) { return keepsShape(program, edge); });
}

/// Ties each result to its argument of the body, if the op `isSimpleLoop`.
inline void describeLoopResults(Program &program, bufinfer::OpDescriber &statements,
                                mlir::Operation *op) {
  if (!isSimpleLoop(op))
    return;
  auto loop = mlir::cast<mlir::LoopLikeOpInterface>(op);
  const bool runs = certainlyRuns(loop);
  for (const auto [result, argument] : llvm::zip(op->getResults(), loop.getRegionIterArgs()))
    if (program.describedType(result.getType()))
      statements.loopResult(result.getResultNumber(), program.numberOf(argument), runs);
}

} // namespace bufinfer_mlir
