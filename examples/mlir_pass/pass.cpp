// The whole job, which is to describe, plan and rewrite, and the pass that runs it.
#include "planner.hpp"
#include "program.hpp"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlow.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

namespace bufinfer_mlir {
namespace {

using namespace mlir;
using bufferization::LayoutMapOption;

/// The planner lets a tensor of unknown origin go without a type, but an op on buffers needs one.
LogicalResult checkTypes(Program &program, const bufinfer::Plan &plan) {
  const auto check = [&](std::uint32_t value) {
    const bufinfer::Result<bufinfer::MemRefType> type = plan.typeOf(value);
    return type ? success() : program.report(type.error());
  };
  for (std::uint32_t value = 0; value < program.values.size(); ++value)
    if (!program.values[value].staysTensor && failed(check(value)))
      return failure();
  for (const TensorUse &use : program.uses)
    if (!use.staysTensor && program.values[use.value].staysTensor && failed(check(use.value)))
      return failure();
  return success();
}

void explainCopies(Program &program, const bufinfer::Plan &plan) {
  for (const bufinfer::PlannedCopy &copy : plan.copies()) {
    Operation *op = program.steps[copy.op.number()].op;
    InFlightDiagnostic remark = emitRemark(op->getLoc());
    if (copy.operand == kNone)
      remark << mlir_adaptor::nameOf(program.values[copy.value.number()].value);
    else
      remark << "operand #" << copy.operand << " of '" << op->getName() << "'";
    remark << (copy.placement == bufinfer::Placement::Copied ? " is copied: "
                                                             : " gets a new buffer: ")
           << StringRef(wordsFor(copy.reason));
    if (!copy.otherOp)
      continue;
    Operation *other = program.steps[copy.otherOp.number()].op;
    remark.attachNote(other->getLoc())
        << "it conflicts with operand #" << copy.otherOperand << " of '" << other->getName() << "'";
  }
}

/// Leaves the attribute that One-Shot Bufferize leaves under `test-analysis-only`.
void annotate(Program &program, const bufinfer::Plan &plan) {
  Builder builder(program.root->getContext());
  for (const auto [number, step] : llvm::enumerate(program.steps)) {
    if (step.numUses == 0 || step.kind == OpKind::Mask)
      continue;
    SmallVector<StringRef> words(step.op->getNumOperands(), "none");
    for (const TensorUse &use : program.usesOf(step))
      words[use.operand] =
          plan.operand(number, use.operand).placement == bufinfer::Placement::InPlace ? "true"
                                                                                      : "false";
    step.op->setAttr("__inplace_operands_attr__", builder.getStrArrayAttr(words));
  }
}

llvm::cl::ValuesClass layoutNames() {
  return llvm::cl::values(
      clEnumValN(LayoutMapOption::InferLayoutMap, "infer-layout-map", "Inferred layouts"),
      clEnumValN(LayoutMapOption::IdentityLayoutMap, "identity-layout-map", "Identity layouts"),
      clEnumValN(LayoutMapOption::FullyDynamicLayoutMap, "fully-dynamic-layout-map",
                 "Fully dynamic layouts"));
}

class BufferizePass : public PassWrapper<BufferizePass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(BufferizePass)

  BufferizePass() = default;
  explicit BufferizePass(const bufinfer_mlir::Options &options) : given(options) {
    unanalyzed = options.noAnalysisFuncFilter;
  }
  /// The pass manager copies the values of the options.
  BufferizePass(const BufferizePass &other) : PassWrapper(other), given(other.given) {}
  BufferizePass &operator=(const BufferizePass &) = delete;
  ~BufferizePass() override = default;

  StringRef getArgument() const override { return "bufinfer-bufferize"; }
  StringRef getDescription() const override { return "Rewrite tensors to memrefs, with bufinfer"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    addDependentDialects(registry);
  }

protected:
  StringRef getName() const override { return "BufinferBufferize"; }

  void runOnOperation() override {
    if (const char *conflict = conflictOfOptions()) {
      emitError(UnknownLoc::get(&getContext()), "Invalid option: ") << conflict;
      return signalPassFailure();
    }
    bufinfer_mlir::Options options = given ? *given : optionsFromText();
    options.noAnalysisFuncFilter = unanalyzed;
    if (failed(bufferize(getOperation(), options)))
      signalPassFailure();
  }

private:
  using Help = llvm::cl::desc;

  const char *conflictOfOptions() const {
    if (mustInferSpace && encodingIsSpace)
      return "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space' is allowed";
    if (unknownLayout == LayoutMapOption::InferLayoutMap)
      return "'infer-layout-map' is not a valid value for 'unknown-type-conversion'";
    return nullptr;
  }

  bufinfer_mlir::Options optionsFromText() const {
    bufinfer_mlir::Options options;
    options.allowReturnAllocsFromLoops = loopsMayAllocate;
    options.allowUnknownOps = allowUnknownOps;
    options.bufferizeFunctionBoundaries = boundaries;
    options.copyBeforeWrite = copyBeforeWrite;
    options.testAnalysisOnly = analysisOnly;
    options.printConflicts = printConflicts;
    options.bufferAlignment = alignment;
    options.setFunctionBoundaryTypeConversion(boundaryLayout);
    if (unknownLayout == LayoutMapOption::IdentityLayoutMap)
      options.unknownTypeConverterFn = [](TensorType type, Attribute space, const auto &) {
        return bufferization::getMemRefTypeWithStaticIdentityLayout(type, space);
      };
    if (mustInferSpace || encodingIsSpace)
      options.defaultMemorySpaceFn = [useEncoding = encodingIsSpace.getValue()](TensorType type) {
        const auto ranked = dyn_cast<RankedTensorType>(type);
        return useEncoding && ranked ? std::optional(ranked.getEncoding()) : std::nullopt;
      };
    for (const std::string &dialect : dialects)
      options.opFilter.allowDialect(dialect);
    options.join = join;
    options.reuseBuffers = reuseBuffers;
    options.explainCopies = explain;
    options.deallocate = frees;
    options.arena = arena;
    return options;
  }

  std::optional<bufinfer_mlir::Options> given;

  Option<bool> loopsMayAllocate{*this, "allow-return-allocs-from-loops",
                                Help("Let a loop yield another buffer than it was given")};
  Option<bool> allowUnknownOps{*this, "allow-unknown-ops",
                               Help("Leave ops without a rule on tensors")};
  Option<bool> boundaries{*this, "bufferize-function-boundaries",
                          Help("Also rewrite signatures, calls and returns")};
  Option<bool> copyBeforeWrite{*this, "copy-before-write", Help("Give each write a new buffer")};
  ListOption<std::string> dialects{*this, "dialect-filter",
                                   Help("Rewrite only the ops of these dialects")};
  ListOption<std::string> unanalyzed{*this, "no-analysis-func-filter",
                                     Help("Give each write in these functions a new buffer")};
  Option<LayoutMapOption> boundaryLayout{
      *this, "function-boundary-type-conversion", Help("The layouts of arguments and results"),
      llvm::cl::init(LayoutMapOption::InferLayoutMap), layoutNames()};
  Option<LayoutMapOption> unknownLayout{
      *this, "unknown-type-conversion", Help("The layout of a tensor of unknown origin"),
      llvm::cl::init(LayoutMapOption::FullyDynamicLayoutMap), layoutNames()};
  Option<bool> mustInferSpace{*this, "must-infer-memory-space",
                              Help("Have no default memory space")};
  Option<bool> encodingIsSpace{*this, "use-encoding-for-memory-space",
                               Help("Take a tensor's encoding as its default memory space")};
  Option<unsigned> alignment{*this, "buffer-alignment", Help("The alignment of new buffers"),
                             llvm::cl::init(64)};
  Option<bool> analysisOnly{*this, "test-analysis-only",
                            Help("Only mark which operands run in place")};
  Option<bool> printConflicts{*this, "print-conflicts", Help("The same as explain-copies")};

  Option<Join> join{*this, "join", Help("The layout where control flow meets"),
                    llvm::cl::init(Join::Strides),
                    llvm::cl::values(clEnumValN(Join::Strides, "strides", "Keep common strides"),
                                     clEnumValN(Join::Dynamic, "dynamic", "Fully dynamic"))};
  Option<bool> reuseBuffers{*this, "reuse-buffers", Help("Let new buffers live in dead memory"),
                            llvm::cl::init(true)};
  Option<bool> explain{*this, "explain-copies",
                       Help("Emit a remark with the reason for each copy")};
  Option<bool> frees{*this, "deallocate", Help("Free each buffer after its last use")};
  Option<bool> arena{*this, "arena",
                     Help("As deallocate, with a function's static buffers in one allocation")};

  // These steer One-Shot Bufferize's own analysis.
  Option<unsigned> seed{*this, "analysis-fuzzer-seed", Help("Has no effect")};
  Option<std::string> heuristic{*this, "analysis-heuristic", Help("Has no effect"),
                                llvm::cl::init("bottom-up")};
  Option<bool> checkParallel{*this, "check-parallel-regions", Help("Has no effect"),
                             llvm::cl::init(true)};
  Option<bool> dumpAliasSets{*this, "dump-alias-sets", Help("Has no effect")};
};

} // namespace

LogicalResult bufferize(Operation *root, const Options &options) {
  root->getContext()
      ->loadDialect<arith::ArithDialect, bufferization::BufferizationDialect,
                    cf::ControlFlowDialect, linalg::LinalgDialect, memref::MemRefDialect,
                    scf::SCFDialect>();
  Program program(root, options);
  const std::optional<bufinfer::Description> description = describe(program);
  if (!description)
    return failure();
  const bufinfer::Result<bufinfer::Plan> plan = runPlanner(*description, planOptionsOf(program));
  if (!plan)
    return program.report(plan.error());
  if (failed(checkTypes(program, *plan)))
    return failure();
  if (options.explainCopies || options.printConflicts)
    explainCopies(program, *plan);
  if (options.testAnalysisOnly) {
    annotate(program, *plan);
    return success();
  }
  if (failed(rewrite(program, *plan)))
    return failure();
  return options.deallocate || options.arena ? deallocate(root, options) : success();
}

void addDependentDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, bufferization::BufferizationDialect, cf::ControlFlowDialect,
                  linalg::LinalgDialect, memref::MemRefDialect, scf::SCFDialect>();
}

std::unique_ptr<Pass> createBufferizePass() { return std::make_unique<BufferizePass>(); }

std::unique_ptr<Pass> createBufferizePass(const Options &options) {
  return std::make_unique<BufferizePass>(options);
}

void registerBufferizePass() { PassRegistration<BufferizePass>(); }

} // namespace bufinfer_mlir
