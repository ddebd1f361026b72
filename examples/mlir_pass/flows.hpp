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

/// The edges of a bufferizable op whose regions take or yield tensors, and which declares no
/// control flow. Its aliases give most of them. One-Shot Bufferize has no word for an operand that
/// becomes an argument, or a yield that is carried around a loop, so those are paired by position.
class AliasEdges {
public:
  AliasEdges(mlir::bufferization::BufferizableOpInterface owner,
             const mlir::bufferization::AnalysisState &analysis)
      : op(owner), state(analysis) {}

  Edges find() && {
    llvm::SmallVector<Operands> yields;
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        if (block.mightHaveTerminator() && block.hasNoSuccessors())
          if (Operands yielded = mlir_adaptor::tensorOperandsOf(&block.back()); !yielded.empty())
            yields.push_back(std::move(yielded));
    const Operands operands = mlir_adaptor::tensorOperandsOf(op);
    for (mlir::Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      // An argument without edges is read-only.
      Values arguments = tensorsOf(region.getArguments());
      if (!llvm::all_of(arguments, [&](mlir::Value value) { return op.isWritable(value, state); }))
        continue;
      const bool isFed = addStated(arguments) || pair(operands, arguments);
      if (isFed && op.isRepetitiveRegion(region.getRegionNumber()))
        for (const Operands &yielded : yields)
          pair(yielded, arguments);
    }
    const Values results = tensorsOf(op->getResults());
    if (!yields.empty() && addStated(results))
      for (const Operands &yielded : yields)
        pair(yielded, results);
    return std::move(edges);
  }

private:
  using Operands = llvm::SmallVector<mlir::OpOperand *>;
  using Values = llvm::SmallVector<mlir::Value>;

  static Values tensorsOf(mlir::ValueRange values) {
    return llvm::filter_to_vector<6>(
        values, [](mlir::Value value) { return mlir::isa<mlir::TensorType>(value.getType()); });
  }

  void add(mlir::OpOperand *from, mlir::Value to) {
    if (known.insert({from, to}).second)
      edges.push_back({from, to});
  }

  bool addStated(const Values &targets) {
    const std::size_t before = edges.size();
    for (const mlir::Value target : targets)
      for (const auto &alias : op.getAliasingOpOperands(target, state))
        add(alias.opOperand, target);
    return edges.size() != before;
  }

  /// Pairs the last operands with `targets`, if their types match.
  bool pair(llvm::ArrayRef<mlir::OpOperand *> operands, const Values &targets) {
    const auto matches = [](mlir::OpOperand *operand, mlir::Value target) {
      return operand->get().getType() == target.getType();
    };
    operands = operands.take_back(targets.size());
    if (!llvm::equal(operands, targets, matches))
      return false;
    for (const auto [operand, target] : llvm::zip(operands, targets))
      add(operand, target);
    return true;
  }

  mlir::bufferization::BufferizableOpInterface op;
  const mlir::bufferization::AnalysisState &state;
  llvm::DenseSet<std::pair<mlir::OpOperand *, mlir::Value>> known;
  Edges edges;
};

} // namespace bufinfer_mlir
