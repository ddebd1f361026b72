// From a description to its plan.
//
// Placement and types depend on each other: a copy changes a layout, and a layout can force a copy.
// So the planner works in rounds. Each walks the program to decide what runs in place, and infers
// the types that follow. Whatever shows only afterwards becomes a constraint for the next round,
// and the first round that adds none is the plan. Most programs need one or two.
#pragma once

#include "bufinfer/plan/plan.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// Decides what runs in place, where each new buffer lives, and the type of every buffer. It fails
/// if a use cannot be honoured, or if a tensor that the host must make a buffer of has no type.
BUFINFER_API Result<Plan> makePlan(const Description &description, const PlanOptions &options = {});

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/plan/placement/aliasing.hpp"
#include "bufinfer/plan/placement/round.hpp"
#include "bufinfer/plan/typing/fit.hpp"

namespace bufinfer {

namespace planning {

class Planner {
public:
  Planner(const Description &description, const PlanOptions &settings)
      : tables(description.tables()), options(settings), outcome(detail::makeShared<Outcome>()),
        survey(detail::makeShared<Survey>(tables, settings.plansLifetimes)), order(tables) {
    outcome->description = description;
    outcome->options = settings;
  }

  /// A plan with choices and types for everything, even if some use is refused.
  Plan run() {
    for (unsigned round = 1; !tryRound(); ++round)
      if (round >= kFreeRounds)
        freeze();
    for (const FunctionId function : tables.functions.ids()) {
      outcome->numWrites += placed->numWrites[function];
      if (placed->refusals[function])
        outcome->refusals.push_back(placed->refusals[function]);
    }
    outcome->choices = std::move(placed->choices);
    markUnused();
    markWork();
    return Plan(outcome, detail::makeShared<PlacedAliasing>(std::move(survey), std::move(placed)));
  }

private:
  /// One change can undo another further on, so that a chain of them would take a round for each
  /// link. After this many rounds, what has been decided stays.
  static constexpr unsigned kFreeRounds = 4;

  /// True if the round has added no constraint.
  bool tryRound() {
    const std::size_t known = constraints.size();
    placed = {}; // First, so that two are never held at once.
    placed = detail::makeShared<Placed>(*survey);
    Round(*survey, options, constraints, *placed).run(order);
    for (const UseId use : constraints.pinnedUses()) {
      UseChoice &choice = placed->choices.uses.edit(use);
      if (!survey->timeline.eventOf(use)) // No walk comes to a block that cannot be reached.
        choice = {Placement::Copied, constraints.pinOf(use).reason};
      choice.isForeseen = constraints.pinOf(use).isForeseen;
    }
    if (tables.context) {
      const CopyCosts costs(tables, survey->timeline, order);
      outcome->types = Fit(tables, costs, placed->choices, options, constraints).run();
    }
    return constraints.size() == known;
  }

  BUFINFER_HOT void markUnused() {
    const Choices &choices = outcome->choices;
    outcome->isUnused.reset(tables.values.size());
    for (const ValueId id : tables.values.ids()) {
      const Value &value = tables[id];
      if (!value.undefined || value.origin != Origin::Fresh || !value.isTensor() ||
          choices.values[id].allocatedBefore || !value.type.hasStaticShape())
        continue;
      UseId use = value.lastUse;
      while (use && !outcome->needsOriginal(use))
        use = tables[use].previous;
      outcome->isUnused[id] = !use;
    }
    for (const HomeId home : choices.homes.ids())
      outcome->isUnused[choices.homes[home].base] = false;
  }

  BUFINFER_HOT void markWork() {
    const Choices &choices = outcome->choices;
    const Types &types = outcome->types;
    Table<OpId, bool> &needsWork = outcome->needsWork;
    needsWork.reset(tables.ops.size());
    for (const UseId use : tables.uses.ids())
      if (choices.uses[use].placement != Placement::InPlace || !types.uses[use] ||
          types.uses[use] != types.values[tables[use].value])
        needsWork[tables[use].op] = true;
    for (const ValueId value : tables.values.ids()) {
      const ValueChoice &choice = choices.values[value];
      if (choice.savedFrom || choice.forwarded || outcome->isUnused[value])
        needsWork[tables[value].op] = true;
      if (choice.allocatedBefore)
        needsWork[choice.allocatedBefore] = true;
    }
  }

  /// Keeps the copies of the last round, and tries no new homes or savings.
  void freeze() {
    for (const UseId use : tables.uses.ids())
      if (const UseChoice &choice = placed->choices.uses[use];
          choice.placement == Placement::Copied && choice.reason == CopyReason::LaterRead &&
          !choice.home && !survey->mustBeInPlace(use))
        constraints.pin(use, choice.reason, choice.conflict);
    constraints.stopTrying();
    for (const HomeId home : placed->choices.homes.ids())
      constraints.allow(placed->choices.homes[home].resident);
  }

  const Tables &tables;
  const PlanOptions &options;
  detail::Shared<Outcome> outcome;
  detail::Shared<Survey> survey;
  CallOrder order;
  Constraints constraints;
  detail::Shared<Placed> placed;
};

} // namespace planning

BUFINFER_API Result<Plan> makePlan(const Description &description, const PlanOptions &options) {
  Plan plan = planning::Planner(description, options).run();
  const planning::Outcome &outcome = *plan.outcome();
  if (!outcome.refusals.empty())
    return outcome.refusals[0];
  const planning::Tables &tables = description.tables();
  for (const planning::ValueId id : tables.values.ids())
    if (!outcome.types.values[id] && !tables.mayStayTensor(id))
      return outcome.types.errors.lookup(id);
  return plan;
}

} // namespace bufinfer

#endif
