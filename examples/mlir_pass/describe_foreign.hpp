// What an op of any dialect does to its tensors, as its interfaces tell it.
#pragma once

#include "flows.hpp"
#include "symbols.hpp"

#include <thread>

namespace bufinfer_mlir {

/// States the effects of one op, whose operands and results have been listed. The `edges` of its
/// regions are stated by the caller.
class ForeignOpDescriber {
public:
  ForeignOpDescriber(Program &into, SymbolDescriber &indices, bufinfer::OpDescriber &statements,
                     mlir::Operation *described, const Edges &edges)
      : program(into), symbols(indices), out(statements), state(into.asker.analysis()),
        op(mlir::cast<mlir::bufferization::BufferizableOpInterface>(described)),
        operands(mlir_adaptor::tensorOperandsOf(described)), sources(op->getNumResults()),
        hasEdges(!edges.empty()) {
    for (const Edge &edge : edges) {
      flowing.insert(edge.from);
      reached.insert(edge.to);
    }
    if (hasEdges && isSimpleLoop(op))
      reached.insert_range(op->getResults());
  }

  void describe() {
    for (mlir::OpOperand *operand : operands)
      for (const auto &alias : op.getAliasingValues(*operand, state))
        if (alias.value.getDefiningOp() == op && !reached.contains(alias.value))
          sources[mlir::cast<mlir::OpResult>(alias.value).getResultNumber()].push_back(
              {operand, alias.relation, alias.isDefinite});
    for (mlir::OpOperand *operand : operands)
      describeOperand(*operand);
    for (const mlir::OpResult result : op->getResults())
      if (mlir::isa<mlir::TensorType>(result.getType()) && !reached.contains(result))
        describeResult(result);
  }

private:
  using Contents = bufinfer::Contents;
  using Source = mlir::bufferization::AliasingOpOperand;

  void describeOperand(mlir::OpOperand &operand) {
    const std::uint32_t i = operand.getOperandNumber();
    // What declared control flow does to an operand, the ops in its regions say.
    if (flowing.contains(&operand) &&
        mlir::isa<mlir::RegionBranchOpInterface, mlir::LoopLikeOpInterface>(*op))
      return;
    const bool reads = op.bufferizesToMemoryRead(operand, state);
    out.ignore(i);
    if (op.bufferizesToMemoryWrite(operand, state)) {
      written.insert(&operand);
      if (!isInsertedInto(operand))
        out.write(i, kNone, reads ? Contents::Read : Contents::Overwritten);
      // By default this also holds of each unranked tensor, which MLIR cannot copy.
      if (mlir::isa<mlir::RankedTensorType>(operand.get().getType()) &&
          op.mustBufferizeInPlace(operand, state))
        out.mustBeInPlace(i);
    } else if (reads && isReadElementwise(operand)) {
      out.readElementwise(i);
    } else if (reads) {
      out.read(i);
    }
  }

  bool isReadElementwise(mlir::OpOperand &operand) {
    if (!firstWritten) {
      auto *const found = llvm::find_if(operands, [&](mlir::OpOperand *other) {
        return op.bufferizesToMemoryWrite(*other, state);
      });
      firstWritten = found == operands.end() ? nullptr : *found;
    }
    mlir::OpOperand *output = *firstWritten;
    return output && output->get().getType() == operand.get().getType() &&
           op.bufferizesToElementwiseAccess(state, {&operand, output});
  }

  bool hasWindow() { return mlir::isa<mlir::OffsetSizeAndStrideOpInterface>(*op); }
  Window window() {
    return symbols.windowOf(mlir::cast<mlir::OffsetSizeAndStrideOpInterface>(*op));
  }

  bool isInsertedInto(mlir::OpOperand &operand) {
    auto insertion = mlir::dyn_cast<mlir::SubsetInsertionOpInterface>(*op);
    return insertion && hasWindow() && operands.size() == 2 && sources.size() == 1 &&
           sources[0].size() == 1 && sources[0][0].opOperand == &operand &&
           &insertion.getDestinationOperand() == &operand;
  }

  void describeResult(mlir::OpResult result) {
    const std::uint32_t r = result.getResultNumber();
    if (sources[r].size() == 1)
      describeAlias(result, sources[r][0]);
    else if (sources[r].empty() && op.getAliasingOpOperands(result, state).getNumAliases() == 0)
      describeNew(result);
    else if (!hasEdges)
      out.unknown();
    else
      out.fail("a result may alias several tensors that do not flow into it");
    if (!op.isWritable(result, state))
      out.readOnly(r);
    auto rule = out.typeRule(r);
    rule.custom(program.asker.rule(result, operands));
    for (mlir::OpOperand *operand : operands)
      rule.from(out.input(operand->getOperandNumber()));
  }

  void describeNew(mlir::OpResult result) {
    const std::uint32_t r = result.getResultNumber();
    if (!op.bufferizesToAllocation(result))
      for (mlir::OpOperand &operand : op->getOpOperands())
        if (program.describedType(operand.get().getType()).isMemRef())
          return out.fromMemory(operand.getOperandNumber(), r, true, false);
    out.keepOwnBuffer(r);
    if (!op.resultBufferizesToMemoryWrite(result, state))
      out.undefined(r);
  }

  void describeAlias(mlir::OpResult result, const Source &source) {
    const std::uint32_t i = source.opOperand->getOperandNumber();
    const std::uint32_t r = result.getResultNumber();
    const bool writes = written.contains(source.opOperand);
    if (writes && isInsertedInto(*source.opOperand))
      return out.insert(operands[operands[0] == source.opOperand ? 1 : 0]->getOperandNumber(), i, r,
                        window());
    if (!writes && hasWindow() && mlir::isa<mlir::SubsetExtractionOpInterface>(*op))
      return out.slice(i, r, window());
    // A view may call itself equivalent although it moves the elements, as a transpose does. What
    // it makes of the identity layout tells.
    const bufinfer::MemRefType probed = typeOnPlainOperands(result);
    const bool keepsIndices = source.relation == mlir::bufferization::BufferRelation::Equivalent &&
                              source.isDefinite && (probed.isIdentity() || !probed.isRanked()) &&
                              mlir::succeeded(mlir::verifyCompatibleShape(
                                  result.getType(), source.opOperand->get().getType()));
    if (keepsIndices)
      out.cast(i, r);
    else
      out.someView(i, r);
    if (probed && overlapsItself(probed))
      out.readOnly(r);
  }

  bufinfer::MemRefType typeOnPlainOperands(mlir::OpResult result) {
    llvm::SmallVector<bufinfer::MemRefType> plain;
    for (mlir::OpOperand *operand : operands)
      plain.push_back(
          program.types.context().memrefLike(program.describedType(operand->get().getType())));
    // The op may object to these types, which need not be the ones that it will get.
    const auto self = std::this_thread::get_id();
    const mlir::ScopedDiagnosticHandler silence(op->getContext(), [self](mlir::Diagnostic &) {
      return mlir::success(std::this_thread::get_id() == self);
    });
    return *program.asker.ask(result, operands, plain);
  }

  Program &program;
  SymbolDescriber &symbols;
  bufinfer::OpDescriber &out;
  const mlir::bufferization::AnalysisState &state;
  mlir::bufferization::BufferizableOpInterface op;
  llvm::SmallVector<mlir::OpOperand *> operands;
  llvm::SmallVector<llvm::SmallVector<Source, 1>, 1> sources; ///< By result.
  bool hasEdges;
  llvm::SmallPtrSet<mlir::OpOperand *, 4> flowing;
  llvm::SmallPtrSet<mlir::OpOperand *, 4> written;
  llvm::SmallDenseSet<mlir::Value, 4> reached;
  std::optional<mlir::OpOperand *> firstWritten;
};

} // namespace bufinfer_mlir
