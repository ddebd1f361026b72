// Finds what flows through the regions of an op that has only `BufferizableOpInterface` to tell.
#pragma once

#include "flows.hpp"

namespace bufinfer_mlir {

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
