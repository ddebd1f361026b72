// Says in words why a buffer is not simply a plain allocation: it has a home, or a use demands its
// type.
#pragma once

#include "bufinfer/plan/choices.hpp"

namespace bufinfer::planning {

/// Follows a value back through writes, views and loops to the buffer that it lies in.
class PlacementNotes {
public:
  PlacementNotes(const Tables &described, const Choices &decided)
      : tables(described), choices(decided) {}

  std::optional<Note> noteOn(ValueId value) {
    const ValueId maker = makerOf(value);
    const UseId use = sourceOf(maker);
    if (const HomeId id = use ? choices.uses[use].home : choices.values[maker].home;
        id && choices.homes[id].base != maker) {
      const Home &home = choices.homes[id];
      const OpId op = tables[home.cause].op;
      return Note{tables.locationOf(op),
                  detail::describeHome(tables.nameOf(maker), tables.nameOf(home.base),
                                       tables.nameOf(op), home.reason)};
    }
    const UseId cause =
        (use ? choices.operandTypes.lookup(use) : choices.valueTypes.lookup(maker)).cause;
    if (!cause)
      return std::nullopt;
    const OpId op = tables[cause].op;
    return Note{
        tables.locationOf(op),
        detail::concat({tables.nameOf(maker), " is made with the type that '", tables.nameOf(op),
                        tables[cause].flows ? "' joins it with, that of " : "' demands of ",
                        tables.nameOf(tables[cause].value)})};
  }

private:
  /// The operand that a value comes from. For a join, that is the first.
  UseId sourceOf(ValueId id) const {
    const Value &value = tables[id];
    if (choices.values[id].savedFrom || value.origin == Origin::Memory)
      return {};
    const Span<Flow> flows =
        tables.flowsInto(value.origin == Origin::LoopResult ? value.partner : id);
    if (!flows.empty())
      return flows[0].use;
    return value.source ? value.source : choices.values[id].forwarded;
  }

  /// The first value in the buffer that `value` lies in.
  ValueId makerOf(ValueId value) {
    for (chain.clear(); !makers.lookup(value);) {
      makers[chain.push_back(value)] = value; // In case it leads back to itself.
      if (const UseId use = sourceOf(value);
          use && choices.uses[use].placement == Placement::InPlace)
        value = tables[use].value;
    }
    for (const ValueId link : chain)
      makers[link] = makers.lookup(value);
    return makers.lookup(value);
  }

  const Tables &tables;
  const Choices &choices;
  SparseTable<ValueId, ValueId> makers;
  Vector<ValueId> chain;
};

} // namespace bufinfer::planning
