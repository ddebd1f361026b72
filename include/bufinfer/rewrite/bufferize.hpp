// Bufferization: decide what runs in place, predict the types, and build the module on memrefs.
#pragma once

#include "bufinfer/analysis/analysis.hpp"
#include "bufinfer/rewrite/driver.hpp"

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

/// The part of an analysis that the rewrite needs. It is much smaller than the whole.
struct RewritePlan {
  Decisions decisions{};
  std::vector<OpId> selfCopies{};
  /// The uses that cannot be honoured. With any, `rewrite` fails, but types can still be predicted.
  std::vector<SharedDiagnostic> refusals{};
};

namespace detail {

/// A copy that a layout forced ends an equivalence, which the analysis had not seen. If an insert
/// was dropped on the strength of that equivalence, it is needed after all; and where the copy is
/// on some paths only, its source may still be its destination. Nothing if the plan holds.
inline std::optional<RewritePlan> revise(const Module &module, const RewritePlan &plan,
                                         const Options &options, Span<Use> forced) {
  if (plan.selfCopies.empty() || forced.empty())
    return std::nullopt;
  Decisions actual = plan.decisions;
  for (const Use use : forced)
    actual.place(use, Placement::Copied);
  const auto replay = find(module, options, &actual);
  if (replay && (*replay)->selfCopies == plan.selfCopies)
    return std::nullopt;
  RewritePlan revised{plan.decisions, replay ? (*replay)->selfCopies : std::vector<OpId>()};
  SideTable<bool> wasDropped;
  for (const OpId insert : plan.selfCopies)
    wasDropped[insert.index] = true;
  for (const Copy &source : replay ? Span<Copy>((*replay)->copies) : Span<Copy>())
    if (wasDropped.lookup(source.operand.op().id().index))
      revised.decisions.place(source.operand, source.placement);
  return revised;
}

} // namespace detail

/// The first half of `bufferize`: the analysis.
inline Result<RewritePlan> planRewrite(const Module &module, const Options &options = {}) {
  auto findings = detail::find(module, options);
  if (!findings)
    return findings.sharedError();
  return RewritePlan{std::move((*findings)->decisions), std::move((*findings)->selfCopies),
                     std::move((*findings)->refusals)};
}

/// The second half. Every type comes from `engine`, which must have been given the plan's
/// decisions; the options must be the same throughout.
inline Result<Bufferized> rewrite(const Module &module, const RewritePlan &plan,
                                  ModuleEngine<> &engine, const Options &options,
                                  const BufferOps &ops) {
  if (!plan.decisions.isCurrent(module.storage()))
    return Diagnostic{.message = "the module was edited after it was analyzed"};
  if (!plan.refusals.empty())
    return plan.refusals[0];
  if (!ops.isComplete())
    return Diagnostic{.message = "some buffer ops are missing; start from standardBufferOps()"};
  if (const std::int64_t bytes = options.bufferAlignment; bytes < 0 || (bytes & (bytes - 1)) != 0)
    return Diagnostic{.message = "Options::bufferAlignment must be a power of two, or 0"};
  for (std::optional<RewritePlan> revised;;) {
    const RewritePlan &followed = revised ? *revised : plan;
    Bufferized result{Module(static_cast<const detail::Heritage &>(module.storage()))};
    detail::Driver driver(module, result.module, engine, options, ops, followed.decisions,
                          followed.selfCopies);
    if (const Status status = driver.run(module.body()); !status)
      return status.sharedError();
    if (!revised) {
      revised = detail::revise(module, plan, options, driver.forced());
      if (revised)
        continue;
    }
    result.values = driver.takeValues();
    return result;
  }
}

/// Builds a new module; the input is never changed. `ops` says how to allocate and copy.
inline Result<Bufferized> bufferize(const Module &module, const Options &options,
                                    const BufferOps &ops) {
  const Result<RewritePlan> plan = planRewrite(module, options);
  if (!plan)
    return plan.sharedError();
  ModuleEngine<> engine(module, options, &plan->decisions);
  return rewrite(module, *plan, engine, options, ops);
}

} // namespace bufinfer
