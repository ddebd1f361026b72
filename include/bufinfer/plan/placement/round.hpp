// One round of planning: walks each function after those that it calls, and a recursion until its
// summaries settle.
#pragma once

#include "bufinfer/plan/call_order.hpp"
#include "bufinfer/plan/placement/walk.hpp"

namespace bufinfer::planning {

class Round {
public:
  Round(Survey &surveyed, const PlanOptions &settings, Constraints &constraints, Placed &into)
      : survey(surveyed), tables(surveyed.tables), options(settings), placed(into),
        destinations(surveyed), walk(surveyed, destinations, settings, constraints, into) {}

  void run(const CallOrder &order) {
    for (std::uint32_t group = 0; group < order.size(); ++group) {
      const FunctionId first{order[group][0]};
      if (order.isRecursive(group))
        solveRecursion(order[group]);
      else
        survey.summaries[first] = tables[first].body ? plan(first) : worstSummary(tables, first);
    }
  }

private:
  /// Sweeps over a recursion before its summaries are taken to be the worst.
  static constexpr unsigned kSweeps = 12;

  Summary plan(FunctionId function) {
    survey.run(function);
    if (options.reuseBuffers)
      destinations.run(function);
    return walk.run(function);
  }

  /// Forgets what an earlier sweep decided, and walks the function again.
  Summary replan(FunctionId function) {
    for (const UseId use : tables[function].uses)
      placed.choices.uses.edit(use) = {};
    for (const OpId op : tables[function].ops)
      for (const ValueId result : tables[tables[op].results]) {
        placed.choices.values.edit(result) = {};
        if (tables[result].origin == Origin::SharedResult)
          placed.choices.values.edit(tables[result].partner) = {};
      }
    destinations.forget(function);
    return plan(function);
  }

  BUFINFER_APART void solveRecursion(Span<std::uint32_t> members) {
    for (const std::uint32_t member : members) {
      survey.summaries[{member}] = Summary(tables[FunctionId{member}]);
      isStale[{member}] = true;
    }
    const auto isAnyStale = [&] {
      return anyOf(members, [&](std::uint32_t f) { return isStale[{f}]; });
    };
    for (unsigned sweep = 0; sweep < kSweeps && isAnyStale(); ++sweep)
      for (std::size_t i = members.size(); i-- > 0;)
        if (const FunctionId function{members[i]}; exchange(isStale[function], false))
          widen(function, replan(function));
    if (!isAnyStale())
      return;
    for (const std::uint32_t member : members)
      assumeWorst({member});
    for (const std::uint32_t member : members)
      replan({member});
  }

  void widen(FunctionId function, const Summary &found) {
    Summary widened = survey.summaries[function];
    widened.widen(found);
    if (widened == survey.summaries[function])
      return;
    survey.summaries[function] = std::move(widened);
    for (const OpId call : tables.callsOf(function))
      isStale[tables.functionOf(call)] = true;
  }

  void assumeWorst(FunctionId function) {
    Summary &summary = survey.summaries[function];
    Summary worst = worstSummary(tables, function);
    worst.writesGlobals = true;
    for (std::uint32_t i = 0; i < worst.arguments.size(); ++i) {
      worst.arguments[i].read = worst.arguments[i].escapes = true;
      worst.arguments[i].mustBeInPlace = summary.arguments[i].mustBeInPlace;
    }
    for (Summary::Result &result : worst.results)
      result.readOnly = result.isHostMemory = true;
    summary = std::move(worst);
  }

  Survey &survey;
  const Tables &tables;
  const PlanOptions &options;
  Placed &placed;
  Destinations destinations;
  Walk walk;
  SparseTable<FunctionId, bool> isStale; ///< A callee's summary has changed since it was walked.
};

} // namespace bufinfer::planning
