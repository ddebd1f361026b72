// The engine, the mini-IR with its dialects, MLIR text, the analysis and the rewrite. What only the
// host of another IR needs, and what checks or prints a plan, is in `plan.hpp` and `lifetimes.hpp`.
#pragma once

#include "bufinfer/analysis/analysis.hpp"
#include "bufinfer/analysis/report.hpp"
#include "bufinfer/dialects/buffer_ops.hpp"
#include "bufinfer/dialects/families.hpp"
#include "bufinfer/dialects/standard.hpp"
#include "bufinfer/infer.hpp"
#include "bufinfer/infer/checker.hpp"
#include "bufinfer/infer/dot.hpp"
#include "bufinfer/infer/explain.hpp"
#include "bufinfer/infer/trace.hpp"
#include "bufinfer/ir/adaptor.hpp"
#include "bufinfer/ir/use_index.hpp"
#include "bufinfer/plan/lifetimes/planner.hpp"
#include "bufinfer/rewrite/bufferize.hpp"
#include "bufinfer/text/parser.hpp"
#include "bufinfer/text/printer.hpp"

namespace bufinfer {

/// Reads and verifies MLIR text with the built-in dialects. `name` is what diagnostics call it.
inline Result<Module> parse(std::string text, std::string name = "<input>") {
  return parse(std::move(text), standardOps(), std::move(name));
}

/// Rewrites tensors to memrefs, with `memref.alloc` and `memref.copy`.
inline Result<Bufferized> bufferize(const Module &module, const Options &options = {}) {
  return bufferize(module, options, standardBufferOps());
}

/// The same for a module that has been analyzed, with the options of that analysis.
inline Result<Bufferized> bufferize(Analysis analysis) {
  return bufferize(std::move(analysis), standardBufferOps());
}

} // namespace bufinfer
