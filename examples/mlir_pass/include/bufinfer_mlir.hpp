// Bufferizes MLIR 22's IR in place with bufinfer's planner: as a function, and as the pass
// `bufinfer-bufferize`. This header needs none of the library's own.
#pragma once

#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Pass/Pass.h>

namespace bufinfer_mlir {

/// The layout that covers two others where control flow meets.
enum class Join : std::uint8_t {
  Strides, ///< Each stride, and the offset, stays static if both sides agree on it.
  Dynamic, ///< Any difference makes it fully dynamic, as in One-Shot Bufferize.
};

/// MLIR's options, with their meanings and defaults, and those that only bufinfer has.
struct Options : mlir::bufferization::OneShotBufferizationOptions {
  Options() = default;
  Options(const mlir::bufferization::BufferizationOptions &theirs) {
    static_cast<mlir::bufferization::BufferizationOptions &>(*this) = theirs;
  }
  Options(const mlir::bufferization::OneShotBufferizationOptions &theirs)
      : OneShotBufferizationOptions(theirs) {}

  Join join = Join::Strides;
  /// Let a new buffer live in memory that is dead: the window that it ends up in, or a dying input.
  bool reuseBuffers = true;
  /// Emit a remark with the reason for each operand that does not run in place.
  bool explainCopies = false;
  /// Free each buffer, with `memref.dealloc`. MLIR's deallocation pipeline must then not run.
  bool deallocate = false;
  /// As `deallocate`, with the static buffers of each function in one allocation.
  bool arena = false;
};

/// Rewrites all that `root` holds. Failures are emitted as diagnostics. The IR is then untouched,
/// unless a callback of the options or an op's own `bufferize` has failed, or a buffer cannot be
/// freed safely.
///
/// Constants become globals of the nearest symbol table, so no other thread may use that one.
/// Inside a pass of your own, call `addDependentDialects` from its `getDependentDialects`.
mlir::LogicalResult bufferize(mlir::Operation *root, const Options &options = {});

/// Adds the dialects whose ops `bufferize` builds.
void addDependentDialects(mlir::DialectRegistry &registry);

/// The pass, set up by the options of its pipeline string.
std::unique_ptr<mlir::Pass> createBufferizePass();
/// The pass, set up from C++. It has its own copy of `options`.
std::unique_ptr<mlir::Pass> createBufferizePass(const Options &options);

/// Makes `bufinfer-bufferize` known to an `opt` tool and to pipeline strings.
void registerBufferizePass();

} // namespace bufinfer_mlir
