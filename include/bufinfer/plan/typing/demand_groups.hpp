// What the two kinds of demands share: groups of buffers whose types depend on each other, and what
// a copy costs.
#pragma once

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
      at = std::exchange(parents[at], top);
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
/// and each loop around it as many runs.
inline double copyCostOf(const Tables &tables, const Timeline &timeline, UseId use) {
  constexpr double kUnknownSize = 1U << 20U;
  constexpr double kRunsOfLoop = 16;
  constexpr std::uint32_t kMostLoops = 6;
  const EventId event = timeline.eventOf(use);
  if (!event)
    return 0;
  const Type type = tables.valueOf(use).type;
  double cost = type.numElements() == kDynamic ? kUnknownSize : double(type.numElements());
  for (std::uint32_t i = std::min(timeline.loopAt(event).depth, kMostLoops); i > 0; --i)
    cost *= kRunsOfLoop;
  return cost;
}

/// Whether the plan may choose the type of a result: it is a new buffer with no rule of its own for
/// that.
inline bool isPlainNewBuffer(const Tables &tables, const Choices &choices, ValueId id) {
  const Value &value = tables[id];
  return value.origin == Origin::Fresh && value.isTensor() && !choices.values[id].home &&
         (!value.rule || tables.rules[value.rule].kind == RuleKind::Fresh);
}

} // namespace bufinfer::planning
