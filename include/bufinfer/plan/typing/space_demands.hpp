// Gives a new buffer that has no default memory space the one that its uses call for. A buffer with
// a default keeps it, since its producer may be unable to write to another.
#pragma once

#include "bufinfer/plan/typing/demand_groups.hpp"

namespace bufinfer::planning {

class SpaceDemands {
public:
  SpaceDemands(const Tables &described, const CopyCosts &weights, Choices &decided,
               Inference &inferred)
      : tables(described), costs(weights), choices(decided), inference(inferred),
        groups(inferred.rules()) {}

  /// Leaves the inference up to date.
  BUFINFER_APART void run() {
    for (const ValueId value : tables.values.ids())
      if (isUntyped(Typed::of(value)))
        link(value);
    for (const UseId use : tables.uses.ids())
      if (const MemRefType wanted =
              isUntyped(Typed::of(tables[use].value)) ? demandOn(use) : MemRefType())
        votes.push_back({Typed::of(tables[use].value), wanted.space(), use, false, costs.of(use)});
    elect();
    bool isAnyAdopted = false;
    for (const ValueId value : open)
      if (const Vote *winner = winners.lookup(groups.of(Typed::of(value)))) {
        choices.valueTypes[value] = {
            tables.context->memrefLike(tables[value].type, {}, winner->space), winner->cause};
        isAnyAdopted = true;
      }
    if (isAnyAdopted)
      inference.run();
  }

private:
  struct Vote {
    Typed on;
    Attribute space;
    UseId cause;
    bool isJoin; ///< Nothing is transferred at a join, so its other side decides.
    double cost; ///< Of the transfer, if the buffer is in another space.
    DemandGroup group{};
  };

  bool isUntyped(Typed typed) { return !inference.typeOf(typed); }

  MemRefType demandOn(UseId use) const {
    if (tables[tables[use].op].callee)
      return inference.types.values[tables.parameterOf(use)];
    return tables.demands.lookup(use).type;
  }

  /// A value without a type is in the space of its inputs, as far as it has any.
  void link(ValueId value) {
    work.assign(1, Typed::of(value));
    while (!work.empty()) {
      const Typed typed = work.back();
      work.pop_back();
      withRuleOf(inference.rules(), typed, pool,
                 [&](const auto &, Span<Input<Typed>> inputs, Ints) {
                   if (inputs.empty() && typed.kind == Typed::Kind::Value &&
                       isPlainNewBuffer(tables, choices, value))
                     open.push_back(value);
                   for (const Input<Typed> &input : inputs)
                     link(value, input.value);
                 });
    }
  }

  void link(ValueId value, Typed input) {
    if (const MemRefType known = inference.typeOf(input)) {
      votes.push_back({Typed::of(value), known.space(), useInto(value), true, 0});
      return;
    }
    if (input.kind != Typed::Kind::Value && groups.of(input) != groups.of(Typed::of(value)))
      work.push_back(input);
    groups.unite(Typed::of(value), input);
  }

  /// Some use through which a join gets a buffer that has a type.
  UseId useInto(ValueId join) {
    if (exchange(lastJoin, join) == join)
      return lastUseIntoJoin;
    lastUseIntoJoin = {};
    for (const Flow &flow : tables.flowsInto(join))
      if (!isUntyped(Typed::of(tables[flow.use].value)))
        lastUseIntoJoin = flow.use;
    return lastUseIntoJoin;
  }

  /// In each group a join wins, and else the space that saves the most. Ties go by the spelling, so
  /// that the order of the uses does not matter.
  void elect() {
    for (Vote &vote : votes)
      vote.group = groups.of(vote.on);
    stableSort(votes.begin(), votes.end(), [](const Vote &a, const Vote &b) {
      if (a.group != b.group || a.space != b.space)
        return a.group != b.group ? a.group < b.group : a.space.id() < b.space.id();
      return a.isJoin != b.isJoin ? a.isJoin : a.cause < b.cause;
    });
    for (Vote *first = votes.begin(), *next = first; first != votes.end(); first = next) {
      for (next = first + 1;
           next != votes.end() && next->group == first->group && next->space == first->space;
           ++next)
        first->cost += next->cost;
      const Vote *&winner = winners[first->group];
      if (!winner || beats(*first, *winner))
        winner = first;
    }
  }

  static bool beats(const Vote &a, const Vote &b) {
    if (a.isJoin != b.isJoin)
      return a.isJoin;
    return a.cost != b.cost ? a.cost > b.cost : a.space.str() < b.space.str();
  }

  const Tables &tables;
  const CopyCosts &costs;
  Choices &choices;
  Inference &inference;
  DemandGroups groups;
  Vector<ValueId> open; ///< The new buffers that have no space.
  Vector<Vote> votes;
  SparseTable<DemandGroup, const Vote *> winners;
  Vector<Typed> work;
  detail::RulePool<Typed> pool;
  ValueId lastJoin;
  UseId lastUseIntoJoin;
};

} // namespace bufinfer::planning
