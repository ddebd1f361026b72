// The second walk, over the IR on memrefs, for the planner of lifetimes. It needs no windows, and
// a token for each block. Tensors that are left only borrow the buffers that they are made from.
#pragma once

#include "call_graph.hpp"
#include "describe_ownership.hpp"

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace bufinfer_mlir {

/// Whether no op can follow this one. The last op of a block may be a terminator that is unknown.
inline bool endsBlock(mlir::Operation *op) {
  if (op->isRegistered())
    return op->hasTrait<mlir::OpTrait::IsTerminator>();
  return !op->getNextNode() && !op->getParentOp()->hasTrait<mlir::OpTrait::NoTerminator>() &&
         (op->getNumResults() == 0 || op->getParentOp()->isRegistered() ||
          !op->getParentRegion()->hasOneBlock());
}

/// Fills in the `steps`, `values` and `callees` of a new `Program`. The token of a function or a
/// block is its address.
class RewrittenWalk {
public:
  explicit RewrittenWalk(Program &into)
      : program(into), out(into.types.context(), into.naming()), ownership(into, out.currentOp()) {}

  bufinfer::Result<bufinfer::Description> run() {
    scopes.push_back(program.root);
    while (!scopes.empty()) {
      mlir::Operation *scope = scopes.pop_back_val();
      scope->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
        if (op == scope || !isScope(op))
          return mlir::WalkResult::advance();
        scopes.push_back(op);
        return mlir::WalkResult::skip();
      });
      describeScope(scope);
    }
    return out.finish();
  }

private:
  using Runs = bufinfer::Runs;

  // Functions, regions and blocks.

  void describeScope(mlir::Operation *op) {
    auto function = mlir::dyn_cast<mlir::FunctionOpInterface>(op);
    for (mlir::Region &region : op->getRegions()) {
      if (function && &region == &function.getFunctionBody())
        beginFunction(function);
      else if (holdsAnything(region))
        out.beginFunction({});
      else
        continue;
      if (!region.empty()) {
        for (const mlir::BlockArgument argument : region.getArguments())
          if (const bufinfer::Type type = typeOf(argument); type && !function)
            out.parameter(program.numberOf(argument), type, {}, argument.getArgNumber());
        out.beginBody(&region.front());
        describeBlocks(region);
      }
      out.endFunction();
    }
  }

  static bool keepsTensors(mlir::FunctionOpInterface function) {
    return llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<mlir::TensorType>) ||
           llvm::any_of(function.getResultTypes(), llvm::IsaPred<mlir::TensorType>);
  }

  /// Whether all its uses are calls that are described, so that its results may change.
  bool isOnlyCalled(mlir::FunctionOpInterface function) {
    auto plain = mlir::dyn_cast<mlir::func::FuncOp>(*function);
    if (!plain || !plain.isPrivate() || plain.isExternal() || plain == program.root ||
        keepsTensors(function))
      return false;
    const auto *known = callGraph.find(plain, plain.getSymNameAttr());
    return known && !known->escapes;
  }

  void beginFunction(mlir::FunctionOpInterface function) {
    out.beginFunction(function.getOperation(), {.isPrivate = isOnlyCalled(function),
                                                .keepsTensors = keepsTensors(function)});
    bufinfer::ParameterFacts facts;
    facts.escapes = function.isExternal() && llvm::any_of(function.getResultTypes(), mayBeAddress);
    for (const auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
      if (const bufinfer::Type described = program.describedType(type))
        out.parameter(function.isExternal() ? Token() : program.numberOf(function.getArgument(i)),
                      described, facts, i);
    llvm::SmallVector<mlir::Operation *> returns;
    for (mlir::Block &block : function.getFunctionBody())
      if (!block.empty() && block.back().hasTrait<mlir::OpTrait::ReturnLike>() &&
          block.back().getOperandTypes() == function.getResultTypes())
        returns.push_back(&block.back());
    for (const auto [i, type] : llvm::enumerate(function.getResultTypes()))
      if (mlir::isa<mlir::BaseMemRefType>(type))
        out.functionResult(program.describedType(type), noteResult(returns, i), i);
  }

  /// A result has no value of its own, so messages speak of the first one that is returned.
  Token noteResult(llvm::ArrayRef<mlir::Operation *> returns, unsigned index) {
    if (returns.empty())
      return {};
    const Token token = program.values.size();
    const mlir::Value first = returns[0]->getOperand(index);
    program.values.push_back({first, first.getType()});
    for (mlir::Operation *exit : returns)
      targets[&exit->getOpOperand(index)].push_back(token);
    return token;
  }

  static bool hasShaped(mlir::TypeRange types) {
    return llvm::any_of(types, llvm::IsaPred<mlir::BaseMemRefType, mlir::TensorType>);
  }
  static bool isOfInterest(mlir::Operation *op) {
    return hasShaped(op->getOperandTypes()) || hasShaped(op->getResultTypes()) ||
           mlir::isa<mlir::func::CallOp>(op);
  }
  static bool holdsAnything(mlir::Region &region) {
    for (mlir::Block &block : region) {
      if (hasShaped(block.getArgumentTypes()))
        return true;
      for (mlir::Operation &op : block)
        if (!isScope(&op) && (isOfInterest(&op) || llvm::any_of(op.getRegions(), holdsAnything)))
          return true;
    }
    return false;
  }

  /// Of an op that declares no control flow nothing is assumed, so no buffer moves across it.
  static Runs runsOfRegions(mlir::Operation *op) {
    const bool isDeclared = mlir::isa<mlir::RegionBranchOpInterface>(op) || isSimpleLoop(op);
    if (!isDeclared || isSealed(op) || mayRunLate(op) ||
        op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      return Runs::InParallel;
    return runsOf(op, kindByName(op->getName()) == OpKind::Forall ? OpKind::Forall : OpKind::Other);
  }

  void describeRegions(mlir::Operation *op, Runs runs) {
    mlir::Operation *outerLate = late;
    if (!late && mayRunLate(op))
      late = op;
    for (mlir::Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      out.beginRegion(runs, &region.front());
      describeArguments(region.front());
      describeBlocks(region);
      out.endRegion();
    }
    late = outerLate;
  }

  /// The describer has begun the region's first block.
  void describeBlocks(mlir::Region &region) {
    for (mlir::Block &block : region) {
      if (!block.isEntryBlock()) {
        out.beginBlock(&block);
        describeArguments(block);
      }
      for (mlir::Operation &op : block)
        if (!isScope(&op))
          describeOp(&op);
    }
  }

  void describeArguments(mlir::Block &block) {
    for (const mlir::BlockArgument argument : block.getArguments())
      if (const bufinfer::Type type = typeOf(argument))
        out.argument(program.numberOf(argument), type, argument.getArgNumber());
  }

  // Ops.

  bufinfer::Type typeOf(mlir::Value value) { return program.describedType(value.getType()); }

  void describeOp(mlir::Operation *op) {
    const bool hasRegions = llvm::any_of(op->getRegions(), holdsAnything);
    if (!hasRegions && op->getNumSuccessors() == 0 && !isOfInterest(op))
      return;
    program.steps.push_back({op});
    bufinfer::OpDescriber &statements = out.op(program.steps.size() - 1);
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (typeOf(operand.get()))
        statements.operand(program.numberOf(operand.get()), operand.getOperandNumber());
    for (const mlir::OpResult result : op->getResults())
      if (const bufinfer::Type type = typeOf(result))
        statements.result(program.numberOf(result), type, result.getResultNumber());
    const Runs runs = hasRegions ? runsOfRegions(op) : Runs::InParallel;
    const bool hasEdges = runs != Runs::InParallel && noteEdges(statements, op);
    if (!describeFlows(statements, op) && !hasEdges && !describeCall(statements, op))
      ownership.describeEffects(op);
    ownership.describeMarks(op, late);
    if (endsBlock(op))
      statements.endsBlock();
    if (hasRegions)
      describeRegions(op, runs);
  }

  /// False unless the op calls a function that is described with all its operands and results.
  bool describeCall(bufinfer::OpDescriber &statements, mlir::Operation *op) {
    auto call = mlir::dyn_cast<mlir::func::CallOp>(op);
    if (!call)
      return false;
    auto callee = symbols.lookupNearestSymbolFrom<mlir::func::FuncOp>(op, call.getCalleeAttr());
    if (!callee || !program.root->isAncestor(callee) || keepsTensors(callee))
      return false;
    program.callees[op] = callee;
    statements.call(callee.getOperation());
    return true;
  }

  // Control flow.

  /// Notes where the op and the terminators of its regions pass their operands. False if nowhere.
  bool noteEdges(bufinfer::OpDescriber &statements, mlir::Operation *op) {
    Edges edges = declaredEdges(op);
    llvm::erase_if(edges, [&](const Edge &edge) { return !typeOf(edge.to); });
    if (edges.empty() || !keepShapes(program, edges))
      return false;
    for (const Edge &edge : edges)
      targets[edge.from].push_back(program.numberOf(edge.to));
    describeLoopResults(program, statements, op);
    return true;
  }

  /// False if the op passes nothing on.
  bool describeFlows(bufinfer::OpDescriber &statements, mlir::Operation *op) {
    if (op->getNumSuccessors() != 0)
      return describeBranches(statements, op);
    if (mlir::isa<mlir::arith::SelectOp>(op) && isBuffer(op->getResult(0))) {
      for (const unsigned side : {1, 2})
        statements.flow(side, program.numberOf(op->getResult(0)));
      return true;
    }
    bool passesOn = false;
    for (mlir::OpOperand &operand : op->getOpOperands())
      for (const Token target : targets.lookup(&operand)) {
        statements.flow(operand.getOperandNumber(), target);
        passesOn = true;
      }
    return passesOn;
  }

  bool describeBranches(bufinfer::OpDescriber &statements, mlir::Operation *op) {
    bool passesOn = false;
    for (const auto [i, block] : llvm::enumerate(op->getSuccessors())) {
      statements.branchTo(block);
      for (const Edge &edge : edgesToSuccessor(op, i))
        if (keepsShape(program, edge)) {
          statements.flow(edge.from->getOperandNumber(), program.numberOf(edge.to));
          passesOn = true;
        }
    }
    return passesOn;
  }

  Program &program;
  bufinfer::Describer out;
  OwnershipDescriber ownership;
  mlir_adaptor::CallGraph callGraph;
  mlir::SymbolTableCollection symbols;
  llvm::SmallVector<mlir::Operation *> scopes;
  /// Of the operands that are passed on.
  llvm::DenseMap<mlir::OpOperand *, llvm::SmallVector<Token, 2>> targets;
  mlir::Operation *late = nullptr; ///< The outermost op around here that `mayRunLate`.
};

} // namespace bufinfer_mlir
