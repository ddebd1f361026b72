// What the two kinds of demands share: groups of buffers whose types depend on each other, and what
// a copy costs.
#pragma once

#include "bufinfer/plan/call_order.hpp"
#include "bufinfer/plan/timeline.hpp"
#include "bufinfer/plan/typing/inference.hpp"

namespace bufinfer::planning {

using DemandGroup = Id<struct DemandGroupTag>;

/// A union-find over everything that has a type.
class DemandGroups {
public:
  explicit DemandGroups(const Rules &numbering) : rules(numbering) {}

  DemandGroup of(Typed typed) {
    DemandGroup at{static_cast<std::uint32_t>(rules.index(typed))};
    DemandGroup top = at;
    while (const DemandGroup above = parents.lookup(top))
      top = above;
    while (at != top)
      at = exchange(parents[at], top);
    return top;
  }

  void unite(Typed a, Typed b) {
    const DemandGroup first = of(a);
    const DemandGroup second = of(b);
    if (first != second)
      parents[std::max(first, second)] = std::min(first, second);
  }

private:
  const Rules &rules;
  SparseTable<DemandGroup, DemandGroup> parents;
};

/// The elements that a copy of an operand moves, times how often. An unknown size counts as large,
/// and each loop or recursion around it as many runs, also if that is in a caller.
class CopyCosts {
public:
  CopyCosts(const Tables &described, const Timeline &line, const CallOrder &order)
      : tables(described), timeline(line) {
    for (std::uint32_t group = order.size(); group-- > 0;) {
      double runs = 0; // The calls inside the group add nothing yet.
      for (const std::uint32_t member : order[group])
        for (const OpId call : tables.callsOf({member}))
          runs += runsOf(call);
      runs = std::max(runs, 1.0) * (order.isRecursive(group) ? kRunsOfLoop : 1);
      for (const std::uint32_t member : order[group])
        runsOfFunction[{member}] = runs;
    }
  }

  double of(UseId use) const {
    const std::int64_t elements = tables.valueOf(use).type.numElements();
    return (elements == kDynamic ? kUnknownSize : double(elements)) * runsOf(tables[use].op);
  }

private:
  static constexpr double kUnknownSize = 1U << 20U;
  static constexpr double kRunsOfLoop = 16;
  static constexpr double kMostRuns = 1U << 24U;

  double runsOf(OpId op) const {
    const EventId event = timeline.startOf(op);
    if (!event)
      return 0;
    double runs = runsOfFunction.lookup(tables.functionOf(op));
    for (std::uint32_t left = timeline.loopAt(event).depth; left > 0 && runs < kMostRuns; --left)
      runs *= kRunsOfLoop;
    return std::min(runs, kMostRuns);
  }

  const Tables &tables;
  const Timeline &timeline;
  SparseTable<FunctionId, double> runsOfFunction;
};

/// Whether the plan may choose the type of a result: it is a new buffer with no rule of its own for
/// that.
inline bool isPlainNewBuffer(const Tables &tables, const Choices &choices, ValueId id) {
  const Value &value = tables[id];
  return value.origin == Origin::Fresh && value.isTensor() && !choices.values[id].home &&
         (!value.rule || tables.rules[value.rule].kind == RuleKind::Fresh);
}

} // namespace bufinfer::planning
