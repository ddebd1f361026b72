// Bufferization: decide what runs in place, predict the types, and build the module on memrefs.
#pragma once

#include "bufinfer/analysis/analysis.hpp"
#include "bufinfer/rewrite/driver.hpp"

namespace bufinfer {

/// The new module. It shares the input's context, and may outlive the input.
struct Bufferized {
  Module module;
  /// By the id of an input value.
  std::vector<ValueId> values{};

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
};

namespace detail {

inline Result<RewritePlan> planRewrite(const Module &module, const Options &options,
                                       const Decisions *given) {
  auto findings = find(module, options, given);
  if (!findings)
    return findings.sharedError();
  return RewritePlan{std::move((*findings)->decisions), std::move((*findings)->selfCopies)};
}

} // namespace detail

/// The first half of `bufferize`: the analysis.
inline Result<RewritePlan> planRewrite(const Module &module, const Options &options = {}) {
  return detail::planRewrite(module, options, nullptr);
}

/// The second half. Every type comes from `engine`, which must have been given the plan's
/// decisions; the options must be the same throughout.
inline Result<Bufferized> rewrite(const Module &module, const RewritePlan &plan,
                                  ModuleEngine<> &engine, const Options &options,
                                  const BufferOps &ops) {
  if (!plan.decisions.isCurrent(module.storage()))
    return Diagnostic{.message = "the module was edited after it was analyzed"};
  std::vector<OpId> selfCopies = plan.selfCopies;
  for (bool checked = selfCopies.empty();; checked = true) {
    Bufferized result{Module(static_cast<const detail::Heritage &>(module.storage()))};
    detail::Driver driver(module, result.module, engine, options, ops, plan.decisions, selfCopies);
    if (const Status status = driver.run(module.body()); !status)
      return status.sharedError();
    // A copy that a layout forced ends an equivalence, which the analysis had not seen. If an
    // insert was dropped on the strength of that equivalence, it is needed after all.
    if (!checked && !driver.forced().empty()) {
      Decisions actual = plan.decisions;
      for (const Use use : driver.forced())
        actual.place(use, Placement::Copied);
      Result<RewritePlan> replay = detail::planRewrite(module, options, &actual);
      if (replay->selfCopies != selfCopies) {
        selfCopies = std::move(replay->selfCopies);
        continue;
      }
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
