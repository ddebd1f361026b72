// Frees the buffers of rewritten IR: describes it again, plans lifetimes, and applies them in
// place.
#include "describe_rewritten.hpp"
#include "lifetime_steps.hpp"
#include "planner.hpp"

#include <mlir/Analysis/TopologicalSortUtils.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>

namespace bufinfer_mlir {
namespace {

using namespace mlir;
using bufinfer::Extra;
using bufinfer::Span;

/// Gives an op more operands, in its last group if it has groups.
void appendOperands(Operation *op, ValueRange more) {
  if (more.empty())
    return;
  op->insertOperands(op->getNumOperands(), more);
  constexpr StringRef kGroups = "operandSegmentSizes";
  if (const auto groups = op->getAttrOfType<DenseI32ArrayAttr>(kGroups)) {
    SmallVector<std::int32_t> sizes(groups.asArrayRef());
    sizes.back() += static_cast<std::int32_t>(more.size());
    op->setAttr(kGroups, DenseI32ArrayAttr::get(op->getContext(), sizes));
  }
}

class Deallocator {
public:
  Deallocator(Program &described, Options &options, const bufinfer::Lifetimes &planned)
      : program(described), lifetimes(planned), steps(described, options, planned.numVariables()) {
    for (const auto [number, step] : llvm::enumerate(program.steps))
      tokens[step.op] = number;
    for (const auto [number, shaped] : llvm::enumerate(program.values))
      if (lifetimes.isPlaced(number))
        placed.push_back(shaped.value.getDefiningOp());
  }

  LogicalResult run() {
    applyInside(program.root);
    for (Operation *allocation : placed)
      if (allocation->use_empty()) // Code that never runs may still name it.
        allocation->erase();
    return failure(steps.hasFailed);
  }

private:
  void applyInside(Operation *op) {
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        const Span<Extra> extras = lifetimes.extraArguments(&block);
        for (const Type type : steps.typesOf(extras))
          block.addArgument(type, op->getLoc());
        steps.defineExtras(extras, block.getArguments());
      }
      if (region.hasOneBlock())
        apply(region.front());
      else
        for (Block *block : getBlocksSortedByDominance(region))
          apply(*block);
    }
    if (auto function = dyn_cast<func::FuncOp>(op))
      changeSignature(function);
  }

  void apply(Block &block) {
    Operation *next = block.empty() ? nullptr : &block.front();
    const bool hasTerminator = next && endsBlock(&block.back());
    const auto emitBefore = [&](Operation *op, Span<bufinfer::LifetimeStep> list) {
      steps.builder.setInsertionPoint(&block, op ? op->getIterator() : block.end());
      steps.emit(list);
    };
    steps.location = (next ? next : block.getParentOp())->getLoc();
    emitBefore(next, lifetimes.atStart(&block));
    while (Operation *op = next) {
      next = op->getNextNode();
      const Token token = tokens.lookup(op);
      const Location location = steps.location = op->getLoc();
      emitBefore(op, lifetimes.before(token));
      if (!next && hasTerminator)
        emitBefore(op, lifetimes.atEnd(&block));
      applyInside(token ? change(op, token) : op);
      steps.location = location;
      emitBefore(next, lifetimes.after(token));
    }
    if (!hasTerminator)
      emitBefore(nullptr, lifetimes.atEnd(&block));
  }

  // Extra and dropped values.

  /// Gives the op that stands in its place.
  Operation *change(Operation *op, Token token) {
    if (isa<func::ReturnOp>(op))
      op->eraseOperands(droppedResults(op->getParentOp(), op->getNumOperands()));
    appendOperands(op, steps.valuesOf(lifetimes.extraOperands(token)));
    for (unsigned i = 0; i < op->getNumSuccessors(); ++i)
      changeEdge(op, token, i);
    Operation *callee = program.callees.lookup(op);
    const BitVector dropped = droppedResults(callee, op->getNumResults());
    const Span<Extra> extras = lifetimes.extraResults(token);
    return dropped.none() && extras.empty() ? op : changeResults(op, callee, dropped, extras);
  }

  /// Of a function with `count` results. None, if `function` is null.
  BitVector droppedResults(Operation *function, unsigned count) const {
    BitVector dropped(count);
    for (unsigned i = 0; function && i < count; ++i)
      dropped[i] = lifetimes.droppedResult(function, i).has_value();
    return dropped;
  }

  Operation *changeResults(Operation *op, Operation *callee, const BitVector &dropped,
                           Span<Extra> extras) {
    SmallVector<Type> types;
    for (const OpResult result : op->getResults())
      if (!dropped[result.getResultNumber()])
        types.push_back(result.getType());
    types.append(steps.typesOf(extras));
    Operation *made = steps.rebuild(op, types);
    unsigned numKept = 0;
    for (const OpResult result : op->getResults()) {
      const auto operand =
          callee ? lifetimes.droppedResult(callee, result.getResultNumber()) : std::nullopt;
      steps.replace(result, operand ? op->getOperand(*operand) : made->getResult(numKept++));
    }
    steps.defineExtras(extras, made->getResults());
    if (auto call = dyn_cast<func::CallOp>(made); call && call.getResAttrsAttr())
      call.setResAttrsAttr(changedAttributes(call.getResAttrsAttr(), dropped, types.size()));
    op->erase();
    return made;
  }

  /// The attributes of the `count` results that a call or a function is left with.
  ArrayAttr changedAttributes(ArrayAttr old, const BitVector &dropped, std::size_t count) {
    SmallVector<Attribute> kept;
    for (const auto [i, attributes] : llvm::enumerate(old))
      if (i < dropped.size() && !dropped[i])
        kept.push_back(attributes);
    kept.resize(count, steps.builder.getDictionaryAttr({}));
    return steps.builder.getArrayAttr(kept);
  }

  void changeSignature(func::FuncOp function) {
    const BitVector dropped = droppedResults(function, function.getNumResults());
    const Span<Extra> extras = lifetimes.extraFunctionResults(function.getOperation());
    if (dropped.none() && extras.empty())
      return;
    SmallVector<Type> types;
    for (const auto [i, type] : llvm::enumerate(function.getResultTypes()))
      if (!dropped[i])
        types.push_back(type);
    types.append(steps.typesOf(extras));
    function.setFunctionType(steps.builder.getFunctionType(function.getArgumentTypes(), types));
    if (const ArrayAttr attributes = function.getResAttrsAttr())
      function.setResAttrsAttr(changedAttributes(attributes, dropped, types.size()));
  }

  /// A branch that can go several ways passes its extra values through a block of their own.
  void changeEdge(Operation *branch, Token token, unsigned successor) {
    const Span<bufinfer::LifetimeStep> onEdge = lifetimes.onEdge(token, successor);
    const Span<bufinfer::Ref> extras = lifetimes.extraOperands(token, successor);
    if (onEdge.empty() && extras.empty())
      return;
    if (onEdge.empty() && isa<cf::BranchOp>(branch))
      return appendOperands(branch, steps.valuesOf(extras));
    Block *target = branch->getSuccessor(successor);
    const OpBuilder::InsertionGuard guard(steps.builder);
    Block *edge = steps.builder.createBlock(branch->getParentRegion(),
                                            std::next(branch->getBlock()->getIterator()));
    for (const BlockArgument argument :
         target->getArguments().drop_back(lifetimes.extraArguments(target).size()))
      edge->addArgument(argument.getType(), argument.getLoc());
    branch->setSuccessor(edge, successor);
    steps.emit(onEdge);
    SmallVector<Value> operands(edge->getArguments());
    operands.append(steps.valuesOf(extras));
    steps.create<cf::BranchOp>(target, operands);
  }

  Program &program;
  const bufinfer::Lifetimes &lifetimes;
  StepBuilder steps;
  DenseMap<Operation *, Token> tokens; ///< Of the ops that are described.
  SmallVector<Operation *> placed;     ///< The allocations that steps take the place of.
};

} // namespace

LogicalResult deallocate(Operation *root, const Options &options) {
  // What the steps allocate is freed by `memref.dealloc`, so no callback may allocate it.
  Options own = options;
  own.allocationFn.reset();
  Program program(root, own);
  const bufinfer::Result<bufinfer::Description> description = RewrittenWalk(program).run();
  if (!description)
    return program.report(description.error());
  const bufinfer::Result<bufinfer::Lifetimes> lifetimes = runLifetimePlanner(
      *description, {.arena = options.arena, .alignment = options.bufferAlignment});
  if (!lifetimes)
    return program.report(lifetimes.error());
  return Deallocator(program, own, *lifetimes).run();
}

} // namespace bufinfer_mlir
