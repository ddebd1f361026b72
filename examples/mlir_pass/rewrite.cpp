// Applies a plan to MLIR's IR, step by step. Functions, calls and control flow only get new types;
// each other op goes to the rewrite for its kind. Nothing is decided here.
#include "custom_tensors.hpp"
#include "rewrite_access.hpp"
#include "rewrite_foreign.hpp"

namespace bufinfer_mlir {
namespace {

using namespace mlir;

class Driver {
public:
  Driver(Program &rewritten, const bufinfer::Plan &decided)
      : program(rewritten), plan(decided), r(rewritten, decided), foreign(r, state), custom(r),
        globals(state.getSymbolTables(), rewritten.options.bufferAlignment) {}

  LogicalResult run() {
    const std::vector<Token> earlyValues = plan.earlyValues();
    for (const Token value : llvm::reverse(earlyValues))
      early[plan.value(value).allocatedBefore.number()].push_back(value.number());
    for (std::uint32_t step = 0; step < program.steps.size() && !r.hasFailed;)
      step = visit(step);
    if (r.hasFailed)
      return failure();
    r.cleanUp({});
    foreign.finish();
    return success();
  }

private:
  using enum OpKind;

  /// Rewrites one step with all that is inside it, and gives the next.
  std::uint32_t visit(std::uint32_t number) {
    const Step &step = program.steps[number];
    if (number >= numPrepared)
      prepare(number);
    const Rewriter::Mark mark = r.mark();
    if (step.op->getNumRegions() != 0)
      defineArguments(step);
    for (std::uint32_t inner = number + 1; inner < step.end && !r.hasFailed;)
      inner = visit(inner);
    if (r.hasFailed)
      return step.end;
    if (r.step != number)
      moveTo(number);
    if (step.kind != Foreign) {
      rewriteOp(step);
    } else if (!step.op->hasTrait<OpTrait::IsTerminator>()) {
      r.cleanUp(mark);
      foreign.rewrite(step.op);
    }
    return step.end;
  }

  void moveTo(std::uint32_t number) {
    Operation *op = program.steps[number].op;
    r.step = number;
    r.location = op->getLoc();
    if (Operation *parent = op->getParentOp())
      r.builder.setInsertionPoint(isSealed(parent) ? parent : op);
  }

  // Before the ops inside.

  /// A thread's inserts happen at once, so all of them are prepared before the first.
  void prepare(std::uint32_t first) {
    const auto isSibling = [&](const Step &step) {
      return step.kind == ParallelInsert &&
             step.op->getBlock() == program.steps[first].op->getBlock();
    };
    numPrepared = first;
    do {
      moveTo(numPrepared);
      if (const auto wanted = early.find(numPrepared); wanted != early.end())
        for (const std::uint32_t value : wanted->second)
          r.slot(value).early = r.newBuffer(value);
      prepareOperands(program.steps[numPrepared++]);
    } while (numPrepared < program.steps.size() && isSibling(program.steps[numPrepared]));
  }

  void prepareOperands(const Step &step) {
    if (step.kind == Mask) // Its uses are those of its terminator, which will pass no tensors.
      return;
    for (const TensorUse &use : program.usesOf(step)) {
      OpOperand &operand = step.op->getOpOperand(use.operand);
      if (step.kind == ParallelInsert && use.operand == 1)
        operand.set(sharedTargets.at(use.value));
      else if (use.staysTensor)
        operand.set(tensorFor(use));
      else if (step.kind == Foreign)
        operand.set(r.create<bufferization::ToTensorOp>(tensorTypeOf(use), r.prepare(use)));
      else
        operand.set(r.prepare(use));
    }
  }

  /// The value itself may have its buffer type by now.
  Type tensorTypeOf(const TensorUse &use) const { return program.values[use.value].type; }

  Value tensorFor(const TensorUse &use) {
    const bool isInPlace =
        plan.operand(r.step, use.operand).placement == bufinfer::Placement::InPlace;
    if (const Value tensor = r.slot(use.value).tensor; tensor && isInPlace)
      return tensor;
    if (program.values[use.value].staysTensor && isInPlace)
      return program.values[use.value].value;
    return r.create<bufferization::ToTensorOp>(tensorTypeOf(use), r.prepare(use));
  }

  void defineArguments(const Step &step) {
    if (step.kind == Forall)
      return defineSharedOutputs(step);
    for (Region &region : step.op->getRegions())
      for (Block &block : region) {
        // Those of a foreign op are connected later, and a linalg op's are elements.
        if (block.isEntryBlock() && (step.kind == Foreign || step.kind == Structured))
          continue;
        const OpBuilder::InsertionGuard guard(r.builder);
        r.builder.setInsertionPointToStart(&block);
        const bool isParameter = block.isEntryBlock() && step.kind == Function;
        const bool passesBuffers = block.isEntryBlock() ? isParameter || step.kind == ControlFlow
                                                        : program.bufferizedBlocks.lookup(&block);
        for (const BlockArgument argument : block.getArguments())
          if (passesBuffers || isa<TensorType>(argument.getType()))
            retype(argument, isParameter ? step.op : nullptr);
      }
  }

  /// For a value that stays where it is.
  void retype(Value value, Operation *function = nullptr) {
    if (!isa<TensorType>(value.getType()))
      return custom.convert(value, function);
    if (!program.describedType(value.getType()))
      return;
    const std::uint32_t number = r.numberOf(value);
    if (program.values[number].staysTensor)
      return r.keepTensor(number, value);
    value.setType(program.types.toMlir(r.madeType(number)));
    r.define(number, value);
  }

  void defineSharedOutputs(const Step &step) {
    const auto outputs = program.usesOf(step);
    const auto arguments = step.op->getRegion(0).getArguments().take_back(outputs.size());
    for (const auto [use, argument] : llvm::zip(outputs, arguments)) {
      const std::uint32_t shared = r.numberOf(argument);
      const Value target = sharedTargets[shared] = step.op->getOperand(use.operand);
      r.define(shared, plan.value(shared).seesOriginal ? r.bufferOf(use.value) : target);
    }
  }

  // After the ops inside.

  void rewriteOp(const Step &step) {
    Operation *op = step.op;
    switch (step.kind) {
    case Other:
    case KeptFunction:
    case VectorRead:
      return;
    case Function:
      return rewriteSignature(cast<FunctionOpInterface>(op));
    case Return:
      return custom.convertOperands(op, op->getParentOp());
    case Yield:
    case Branch:
      return custom.convertOperands(op, nullptr);
    case Call:
      return rewriteCall(op, program.callees.lookup(op));
    case ControlFlow:
    case Select:
      custom.convertOperands(op, nullptr);
      [[fallthrough]];
    case Unknown:
      r.builder.setInsertionPointAfter(isSealed(op->getParentOp()) ? op->getParentOp() : op);
      for (const Value result : op->getResults())
        if (step.kind != Unknown || isa<TensorType>(result.getType()))
          retype(result);
      return;
    case ToTensor:
      r.builder.setInsertionPointAfter(op);
      r.slot(r.numberOf(op->getResult(0))).tensor = r.discardable(op->getResult(0));
      return r.define(r.numberOf(op->getResult(0)), op->getOperand(0));
    case Forall:
      rewriteForall(cast<scf::ForallOp>(op));
      break;
    case Mask:
      rewriteMask(step);
      break;
    default:
      if (step.kind == Structured && op->getNumResults() == 0)
        return;
      if (makesNewTensor(step.kind))
        NewTensorRewrite(r, op).rewrite(step.kind, globals);
      else
        AccessRewrite(r, op).rewrite(step.kind);
    }
    r.retire(op);
  }

  void rewriteSignature(FunctionOpInterface function) {
    using Dialect = bufferization::BufferizationDialect;
    const auto convert = [&](ArrayRef<Type> types, auto planned) {
      SmallVector<Type> converted;
      for (const auto [i, type] : llvm::enumerate(types))
        converted.push_back(isa<TensorType>(type)
                                ? program.types.toMlir((plan.*planned)(function.getOperation(), i))
                                : custom.bufferTypeOf(type, function));
      return converted;
    };
    const auto inputs = convert(function.getArgumentTypes(), &bufinfer::Plan::parameterType);
    const auto results = convert(function.getResultTypes(), &bufinfer::Plan::resultType);
    if (inputs == function.getArgumentTypes() && results == function.getResultTypes())
      return;
    function.setType(function.cloneTypeWith(inputs, results));
    // Each removal would copy the attributes of all arguments.
    SmallVector<DictionaryAttr> attributes;
    function.getAllArgAttrs(attributes);
    for (DictionaryAttr &dictionary : attributes) {
      NamedAttrList list(dictionary);
      list.erase(Dialect::kBufferLayoutAttrName);
      list.erase(Dialect::kWritableAttrName);
      dictionary = list.getDictionary(function.getContext());
    }
    function.setAllArgAttrs(attributes);
  }

  void rewriteCall(Operation *call, Operation *callee) {
    custom.convertOperands(call, callee);
    r.builder.setInsertionPointAfter(call);
    for (OpResult result : call->getResults()) {
      if (!isa<TensorType>(result.getType())) {
        custom.convert(result, callee);
        continue;
      }
      const std::uint32_t value = r.numberOf(result);
      result.setType(program.types.toMlir(plan.resultType(callee, result.getResultNumber())));
      const std::optional<std::uint32_t> forwarded = plan.value(value).forwardedOperand;
      r.define(value, r.cast(forwarded ? call->getOperand(*forwarded) : result, r.madeType(value)));
    }
  }

  /// On buffers the loop has no outputs: its inserts have become copies in its body.
  void rewriteForall(scf::ForallOp loop) {
    const SmallVector<Value> outputs(loop.getOutputs());
    loop.getOutputsMutable().clear();
    Block *body = loop.getBody();
    body->eraseArguments(body->getNumArguments() - outputs.size(), outputs.size());
    withoutTensorResults(r, loop);
    for (const auto [result, output] : llvm::zip(loop->getResults(), outputs))
      r.define(r.numberOf(result), output);
  }

  void rewriteMask(const Step &step) {
    Operation &yield = step.op->getRegion(0).front().back();
    const auto uses = program.usesOf(step);
    for (const TensorUse &use : llvm::reverse(uses))
      yield.eraseOperand(use.operand);
    withoutTensorResults(r, step.op);
    r.builder.setInsertionPointAfter(step.op);
    for (const TensorUse &use : uses)
      r.define(r.numberOf(step.op->getResult(use.operand)), r.prepare(use));
  }

  Program &program;
  const bufinfer::Plan &plan;
  bufferization::BufferizationState state;
  Rewriter r;
  ForeignRewrite foreign;
  CustomTensors custom;
  Globals globals;
  std::uint32_t numPrepared = 0; ///< The steps whose operands have been set.
  /// By step: the new results whose buffers are wanted before it, the last one first.
  DenseMap<std::uint64_t, SmallVector<std::uint32_t, 1>> early;
  /// By shared output: the buffer that the threads insert into.
  DenseMap<std::uint32_t, Value> sharedTargets;
};

} // namespace

LogicalResult rewrite(Program &program, const bufinfer::Plan &plan) {
  return Driver(program, plan).run();
}

} // namespace bufinfer_mlir
