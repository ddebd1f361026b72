// Bufferization: plan a module's buffers, and build the module on memrefs.
#pragma once

#include "bufinfer/analysis/analysis.hpp"
#include "bufinfer/rewrite/buffer_ops.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// The new module. It shares the input's context, and may outlive the input.
struct Bufferized {
  Module module;
  /// By the id of an input value.
  detail::Vector<ValueId> values{};

  /// What a value of the input became: for a tensor, its buffer. Null if it needed none, because
  /// nothing uses it or it stayed a tensor.
  Value bufferOf(Value old) const {
    const Value now(&module.storage(),
                    old.id().index < values.size() ? values[old.id().index] : ValueId());
    return now.block() && !now.type().isTensor() ? now : Value();
  }
};

/// Builds the module that an analysis has planned. `ops` says how to allocate and copy. If the
/// analysis is moved in, its memory is given back as early as it can be.
BUFINFER_API Result<Bufferized> bufferize(Analysis analysis, const BufferOps &ops);

/// Builds a new module; the input is never changed.
BUFINFER_API Result<Bufferized> bufferize(const Module &module, const Options &options,
                                          const BufferOps &ops);

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/rewrite/deallocate.hpp"
#include "bufinfer/rewrite/driver.hpp"

namespace bufinfer {

BUFINFER_API Result<Bufferized> bufferize(Analysis analysis, const BufferOps &ops) {
  Decisions decisions = analysis.decisions().withoutAliasing();
  const detail::Storage *input = decisions.storage().get();
  if (!input)
    return detail::errorOf("the analysis has failed");
  if (!decisions.isCurrent(*input))
    return detail::errorOf(detail::kEditedMessage);
  if (!analysis.refusals().empty())
    return analysis.refusals()[0];
  if (!ops.isComplete())
    return detail::errorOf("some buffer ops are missing; start from standardBufferOps()");
  if (const std::int64_t bytes = analysis.options().bufferAlignment;
      bytes < 0 || (bytes & (bytes - 1)) != 0)
    return detail::errorOf("Options::bufferAlignment must be a power of two, or 0");
  const Options options = analysis.options();
  analysis = {};
  Bufferized result{Module(static_cast<const detail::Heritage &>(*input))};
  Status status = detail::Driver(decisions, result.module, options, ops).run(result.values);
  decisions = {};
  if (status && options.freesBuffers())
    status = detail::deallocate(result.module, options, ops, result.values);
  if (!status)
    return status.sharedError();
  return result;
}

BUFINFER_API Result<Bufferized> bufferize(const Module &module, const Options &options,
                                          const BufferOps &ops) {
  Result<Analysis> analysis = analyze(module, options);
  return analysis ? bufferize(std::move(*analysis), ops) : analysis.sharedError();
}

} // namespace bufinfer

#endif
