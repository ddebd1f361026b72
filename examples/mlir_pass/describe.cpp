// The walk over MLIR's IR on tensors. It describes functions, regions, blocks and what flows
// between them, and hands each op to the describer for its kind.
#include "alias_edges.hpp"
#include "classifier.hpp"
#include "describe_foreign.hpp"
#include "describe_memory.hpp"
#include "describe_named.hpp"

namespace bufinfer_mlir {
namespace {

using namespace mlir;
using bufinfer::OpDescriber;

/// Its trait would not do: GCC and Clang name that differently, and either may have built MLIR.
bool isSymbol(Operation *op) { return op->getNumResults() == 0 && isa<SymbolOpInterface>(op); }

/// Whether the planner can do without the region: most bodies of linalg ops are only arithmetic.
bool isPlain(Region &region) {
  if (!region.hasOneBlock())
    return region.empty();
  Sorts arguments;
  for (const BlockArgument argument : region.getArguments())
    arguments.add(argument.getType());
  return !arguments.any() && llvm::none_of(region.front(), [](Operation &op) {
    return op.getNumRegions() != 0 || Sorts(&op).any() || isSymbol(&op);
  });
}

/// MLIR's own words for memory spaces that differ where values meet.
const char *conflictAt(Value target) {
  const auto argument = dyn_cast<BlockArgument>(target);
  if (argument && !argument.getOwner()->isEntryBlock())
    return "incoming operands of block argument have inconsistent memory spaces";
  if (argument)
    return "init_arg and yielded value bufferize to inconsistent memory spaces";
  return llvm::StringSwitch<const char *>(target.getDefiningOp()->getName().getStringRef())
      .Cases({"scf.if", "affine.if"}, "inconsistent memory space on then/else branches")
      .Case("scf.index_switch", "inconsistent memory space on switch cases")
      .Case("arith.select", "inconsistent memory space on true/false operands")
      .Default("inconsistent memory spaces");
}

class Walk {
public:
  explicit Walk(Program &into)
      : program(into), out(into.types.context(), into.naming()), symbols(into, out),
        signatures(into, out), classifier(into, signatures) {}

  std::optional<bufinfer::Description> run() {
    scopes.push_back(program.root);
    for (std::size_t next = 0; next < scopes.size() && !hasFailed; ++next)
      describeScope(scopes[next]);
    if (hasFailed)
      return std::nullopt;
    bufinfer::Result<bufinfer::Description> description = out.finish();
    if (description)
      return std::move(*description);
    (void)program.report(description.error());
    return std::nullopt;
  }

private:
  using enum OpKind;

  void fail(Operation *op, const Twine &message) {
    if (!std::exchange(hasFailed, true))
      emitError(op->getLoc(), message);
  }

  std::uint32_t addStep(Operation *op, OpKind kind) {
    const auto number = static_cast<std::uint32_t>(program.steps.size());
    program.steps.push_back(
        {op, kind, static_cast<std::uint32_t>(program.uses.size()), 0, number + 1});
    return number;
  }
  void endStep(std::uint32_t step) {
    program.steps[step].end = static_cast<std::uint32_t>(program.steps.size());
  }

  // Functions, regions and blocks.

  void describeScope(Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    const OpKind kind = function && signatures.isBufferized(function) ? Function : KeptFunction;
    const std::uint32_t step = addStep(op, kind);
    if (!function) {
      // Its regions are those of the one op of a function without a name.
      out.beginFunction({}, {.copiesBeforeWrite = program.options.copyBeforeWrite});
      out.beginBody();
      out.op(step);
      describeRegions(op, kind);
    } else {
      if (kind == Function)
        checkSignature(function);
      signatures.begin(function, kind == KeptFunction);
      if (!function.isExternal()) {
        out.beginBody();
        describeBlocks(function.getFunctionBody(), kind, true);
      }
    }
    out.endFunction();
    endStep(step);
  }

  void checkSignature(FunctionOpInterface function) {
    for (const ArrayRef<Type> types : {function.getArgumentTypes(), function.getResultTypes()})
      for (const Type type : types) {
        describedType(function, type, Function);
        program.hasCustomTensors |= isCustomTensor(type);
      }
  }

  /// Only an op that stays on tensors may have one that no memref can stand for.
  bufinfer::Type describedType(Operation *op, Type type, OpKind kind) {
    const bufinfer::Type described = program.describedType(type);
    if (!described && isa<TensorType>(type) && !staysOnTensors(kind))
      fail(op, program.whyNotDescribed(cast<TensorType>(type)));
    return described;
  }

  static bool staysOnTensors(OpKind kind) {
    return kind == Unknown || kind == Other || kind == KeptFunction;
  }

  void describeRegions(Operation *op, OpKind kind) {
    if (depth == bufinfer::limits::kRegionDepth)
      return fail(op, "regions are nested more than " + Twine(depth) + " deep");
    ++depth;
    const bufinfer::Runs runs = kind == KeptFunction ? bufinfer::Runs::Once : runsOf(op, kind);
    for (Region &region : op->getRegions()) {
      out.beginRegion(runs);
      describeBlocks(region, kind, false);
      out.endRegion();
    }
    --depth;
  }

  void describeBlocks(Region &region, OpKind owner, bool hasParameters) {
    for (Block &block : region) {
      const bool isEntry = block.isEntryBlock();
      if (!isEntry)
        out.beginBlock(&block);
      OpKind kind = owner;
      if (!isEntry)
        kind = classifier.isBufferized(&block) ? Branch : Unknown;
      for (const BlockArgument argument : block.getArguments())
        if (const bufinfer::Type type =
                describedType(region.getParentOp(), argument.getType(), kind)) {
          const std::uint32_t number = define(argument, kind);
          if (!isEntry || !hasParameters)
            out.argument(number, type, argument.getArgNumber());
        }
      symbols.defineArguments(block);
      for (Operation &op : block)
        if (!hasFailed)
          describeOp(&op, owner);
    }
  }

  std::uint32_t define(Value value, OpKind owner) {
    const std::uint32_t number = program.numberOf(value);
    program.values[number].staysTensor = staysOnTensors(owner) && isa<TensorType>(value.getType());
    return number;
  }

  // Ops.

  void describeOp(Operation *op, OpKind parent) {
    if (isScope(op))
      return scopes.push_back(op);
    const Sorts sorts(op);
    const bool hasRegions = !llvm::all_of(op->getRegions(), isPlain);
    if (sorts.functions)
      checkFunctionValue(op);
    // A symbol, such as a global, may be bufferizable for the tensors in its attributes.
    if (sorts.any() || hasRegions || op->getNumSuccessors() != 0 || isSymbol(op)) {
      program.hasCustomTensors |= sorts.customTensors;
      const OpKind kind = classifier.kindOf(op, sorts, parent);
      if (hasRegions && isSealed(op) && (kind == Mask || kind == Other))
        describeSealed(op, kind, parent);
      else
        describeStep(op, kind, parent, sorts, hasRegions);
    }
    symbols.defineResults(op);
  }

  /// The ops inside count as standing where the sealed op stands.
  void describeSealed(Operation *op, OpKind kind, OpKind parent) {
    Block &body = op->getRegion(0).front();
    for (Operation &inner : body) {
      const Sorts sorts(&inner);
      if (!sorts.any() || inner.hasTrait<OpTrait::IsTerminator>())
        continue;
      OpKind innerKind = classifier.kindOf(&inner, sorts, kind);
      if (classifier.namedKindOf(inner.getName()) == ParallelInsert)
        innerKind = parent == Forall ? ParallelInsert : Unknown;
      describeStep(&inner, innerKind, parent, sorts, false);
    }
    if (kind != Mask)
      return;
    const std::uint32_t step = addStep(op, kind);
    OpDescriber &statements = out.op(step);
    listOperands(statements, &body.back(), step);
    listResults(statements, op, kind);
    for (const TensorUse &use : program.usesOf(program.steps[step]))
      statements.cast(use.operand, use.operand);
  }

  void describeStep(Operation *op, OpKind kind, OpKind parent, Sorts sorts, bool hasRegions) {
    if (kind == Unknown)
      checkMayStay(op, parent);
    if (kind == GlobalLoad)
      noteGlobalLoad(op);
    const std::uint32_t step = addStep(op, kind);
    OpDescriber &statements = out.op(step);
    listOperands(statements, op, step);
    listResults(statements, op, kind);
    if (hasFailed)
      return;
    const Edges edges = hasRegions ? edgesOf(op, kind) : Edges();
    for (const Edge &edge : edges)
      targets[edge.from].push_back(edge.to);
    if (kind == Foreign && !op->hasTrait<OpTrait::IsTerminator>())
      ForeignOpDescriber(program, symbols, statements, op, edges).describe();
    else
      describeEffects(statements, op, kind);
    const bool flows = describeFlows(statements, op, step);
    if (!edges.empty())
      describeLoopResults(program, statements, op);
    if (sorts.buffers && !flows && (kind == Other || kind == Foreign))
      MemoryDescriber(program, statements, op).describe();
    if (hasRegions)
      describeRegions(op, kind);
    endStep(step);
  }

  void listOperands(OpDescriber &statements, Operation *op, std::uint32_t number) {
    Step &step = program.steps[number];
    for (OpOperand &operand : op->getOpOperands()) {
      const Value value = operand.get();
      const bufinfer::Type type = describedType(op, value.getType(), step.kind);
      if (!type)
        continue;
      const TensorUse use{operand.getOperandNumber(), program.numberOf(value),
                          step.kind == Unknown};
      statements.operand(use.value, use.operand);
      if (type.isTensor()) {
        program.uses.push_back(use);
        ++step.numUses;
      }
    }
  }

  void listResults(OpDescriber &statements, Operation *op, OpKind kind) {
    for (const OpResult result : op->getResults())
      if (const bufinfer::Type type = describedType(op, result.getType(), kind))
        statements.result(define(result, kind), type, result.getResultNumber());
  }

  void describeEffects(OpDescriber &statements, Operation *op, OpKind kind) {
    if (kind == Unknown)
      statements.unknown();
    else if (kind == Call)
      statements.call(program.callees.lookup(op));
    else if (kind == Return)
      statements.returns();
    else if (kind == Forall)
      describeSharedOutputs(statements, op);
    else
      NamedOpDescriber(program, symbols, statements, op).describe(kind);
  }

  void checkMayStay(Operation *op, OpKind parent) {
    const bool servesParent =
        op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0 && parent != Function;
    const bool callsKeptFunction = classifier.namedKindOf(op->getName()) == Call;
    if (program.options.allowUnknownOps || servesParent || callsKeptFunction ||
        isSealed(op->getParentOp()) || !classifier.isAllowed(op) || isOpTriviallyDead(op))
      return;
    fail(op, "op was not bufferized: '" + op->getName().getStringRef() +
                 "' has no rule for these tensors; allow-unknown-ops leaves such ops on tensors");
  }

  /// A function that is used as a value cannot change its type behind the back of that value.
  void checkFunctionValue(Operation *op) {
    FunctionOpInterface function = signatures.find(op, op->getAttrOfType<SymbolRefAttr>("value"));
    if (function && Signatures::hasTensors(function))
      fail(op, "cannot bufferize the signature of @" + function.getName() +
                   ", which is used as a value; it is kept without bufferize-function-boundaries");
  }

  void noteGlobalLoad(Operation *op) {
    Operation *global =
        symbolTables.lookupNearestSymbolFrom(op, op->getAttrOfType<SymbolRefAttr>("global"));
    if (global && !global->hasAttr("is_mutable"))
      program.constantLoads.insert(op);
  }

  // Control flow.

  /// The edges that carry tensors and memrefs; none, if one of them changes its value's shape.
  Edges edgesOf(Operation *op, OpKind kind) {
    if (kind != ControlFlow && kind != Foreign && kind != Other)
      return {};
    Edges edges = declaredEdges(op);
    if (kind == Foreign && edges.empty())
      edges = AliasEdges(cast<bufferization::BufferizableOpInterface>(op), program.asker.analysis())
                  .find();
    llvm::erase_if(edges, [&](const Edge &edge) {
      const bufinfer::Type type = program.describedType(edge.to.getType());
      return !type || (type.isTensor() && kind == Other);
    });
    if (!keepShapes(program, edges))
      edges.clear();
    return edges;
  }

  void flow(OpDescriber &statements, OpOperand &operand, Value target) {
    statements.flow(operand.getOperandNumber(), program.numberOf(target), conflictAt(target));
  }

  /// False if the op passes nothing on.
  bool describeFlows(OpDescriber &statements, Operation *op, std::uint32_t step) {
    if (op->getNumSuccessors() != 0) {
      describeBranches(statements, op, program.steps[step]);
      return true;
    }
    if (classifier.namedKindOf(op->getName()) == Select && program.steps[step].kind != Unknown &&
        program.steps[step].kind != Elementwise &&
        keepsShape(program, {&op->getOpOperand(1), op->getResult(0)})) {
      for (const unsigned side : {1, 2}) {
        statements.beginBranch();
        flow(statements, op->getOpOperand(side), op->getResult(0));
      }
      return true;
    }
    if (op->getNumRegions() == 0 && !op->hasTrait<OpTrait::IsTerminator>())
      return false;
    // An operand of `scf.condition` has two targets, each on a branch of its own.
    bool passesOn = program.steps[step].kind == Return;
    for (std::size_t branch = 0, found = 1; found != 0; ++branch) {
      found = 0;
      statements.beginBranch();
      for (OpOperand &operand : op->getOpOperands())
        if (const auto all = targets.find(&operand);
            all != targets.end() && branch < all->second.size()) {
          flow(statements, operand, all->second[branch]);
          passesOn = true;
          ++found;
        }
    }
    return passesOn;
  }

  void describeBranches(OpDescriber &statements, Operation *op, const Step &step) {
    llvm::SmallDenseSet<unsigned, 8> flowing;
    for (const auto [i, block] : llvm::enumerate(op->getSuccessors())) {
      statements.branchTo(block);
      for (const Edge &edge : edgesToSuccessor(op, i))
        if (keepsShape(program, edge) &&
            (!isa<TensorType>(edge.to.getType()) || classifier.isBufferized(block))) {
          flow(statements, *edge.from, edge.to);
          flowing.insert(edge.from->getOperandNumber());
        }
    }
    for (TensorUse &use : MutableArrayRef(program.uses).slice(step.firstUse, step.numUses))
      use.staysTensor = !flowing.contains(use.operand);
  }

  void describeSharedOutputs(OpDescriber &statements, Operation *op) {
    const unsigned count = op->getNumResults();
    const auto shared = op->getRegion(0).getArguments().take_back(count);
    for (unsigned i = 0; i < count; ++i)
      statements.sharedOutput(op->getNumOperands() - count + i, program.numberOf(shared[i]), i);
  }

  Program &program;
  bufinfer::Describer out;
  SymbolDescriber symbols;
  Signatures signatures;
  Classifier classifier;
  SymbolTableCollection symbolTables;
  std::vector<Operation *> scopes;
  DenseMap<OpOperand *, SmallVector<Value, 2>> targets; ///< Of the operands that are passed on.
  unsigned depth = 0;
  bool hasFailed = false;
};

} // namespace

std::optional<bufinfer::Description> describe(Program &program) { return Walk(program).run(); }

} // namespace bufinfer_mlir
