// The independent checker of plans. It shares no logic with the planner: it runs the description
// with the plan's buffers, and follows which value's contents each of them holds.
#pragma once

#include "bufinfer/plan/check/options.hpp"
#include "bufinfer/plan/plan.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// Fails with the first thing that it finds wrong: above all, a read that does not see the value
/// that it names. It explores some paths through each function, and proves nothing about the
/// others.
BUFINFER_API Status checkPlan(const Plan &plan, const CheckOptions &options = {});

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/plan/check/operands.hpp"
#include "bufinfer/plan/check/walker.hpp"

namespace bufinfer {

BUFINFER_API Status checkPlan(const Plan &plan, const CheckOptions &options) {
  const planning::Outcome *outcome = plan.outcome();
  if (!outcome)
    return detail::errorOf("there is no plan to check");
  const planning::Tables &tables = outcome->description.tables();
  const planning::Choices &choices = outcome->choices;
  const planning::Types &types = outcome->types;
  if (choices.uses.size() != tables.uses.size() || choices.values.size() != tables.values.size() ||
      types.uses.size() != tables.uses.size() || types.values.size() != tables.values.size())
    return detail::errorOf("the plan is wrong: it does not match its description");

  planning::check::Verdict verdict(tables);
  planning::check::OperandChecker(tables, choices, types, verdict).run();
  planning::check::Walker walker(tables, choices, options, verdict);
  for (const planning::FunctionId function : tables.functions.ids())
    if (tables[function].body)
      walker.explore(function);
  return verdict.error;
}

} // namespace bufinfer

#endif
