// MLIR's side of the benchmark.
#include "timer.hpp"

#include <mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h>
#include <mlir/InitAllDialects.h>
#include <mlir/Parser/Parser.h>

namespace benchmark {

void timeMlir(const std::string &text, Phases &phases) {
  using namespace mlir;
  using Owned = OwningOpRef<ModuleOp>;
  DialectRegistry dialects;
  registerAllDialects(dialects);
  MLIRContext context(dialects, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  for (const char *name : {"affine", "arith", "bufferization", "linalg", "memref", "scf", "tensor"})
    context.getOrLoadDialect(name);
  const ScopedDiagnosticHandler silence(&context, [](Diagnostic &) { return success(); });
  const auto read = [&] { return parseSourceString<ModuleOp>(text, ParserConfig(&context)); };
  phases.time("parse", read);
  Owned module = read();
  if (!module)
    return;

  std::vector<Value> tensors;
  module->walk<WalkOrder::PreOrder>([&](Block *block) {
    llvm::append_range(tensors, block->getArguments());
    for (Operation &op : *block)
      llvm::append_range(tensors, op.getResults());
  });
  std::erase_if(tensors, [](Value value) { return !isa<TensorType>(value.getType()); });

  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = options.allowUnknownOps =
      options.allowReturnAllocsFromLoops = true;
  phases.time("types", [&] {
    const bufferization::BufferizationState state;
    return llvm::count_if(tensors, [&](Value v) {
      return succeeded(bufferization::getBufferType(v, options, state));
    });
  });
  phases.time(
      "bufferize", [&] { return Owned(module->clone()); },
      [&](Owned &copy) {
        bufferization::BufferizationState state;
        return succeeded(bufferization::runOneShotModuleBufferize(*copy, options, state));
      });
}

} // namespace benchmark
