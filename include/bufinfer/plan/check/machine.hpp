// The state of the path that the checker runs, and the steps that a plan adds to a program: finding
// a home, allocating early, copying an operand and saving a result.
#pragma once

#include "bufinfer/plan/check/memory.hpp"
#include "bufinfer/plan/check/paths.hpp"
#include "bufinfer/plan/check/symbols.hpp"
#include "bufinfer/plan/check/verdict.hpp"
#include "bufinfer/plan/choices.hpp"

namespace bufinfer::planning::check {

class Machine {
public:
  Machine(const Tables &described, const Choices &chosen, Verdict &into)
      : tables(described), choices(chosen), verdict(into), symbols(described),
        values(described.values.size()), given(described.uses.size()) {
    for (const ValueId id : tables.values.ids())
      if (const OpId op = choices.values[id].allocatedBefore)
        early.add(op.index, id);
    early.sort(tables.ops.size());
  }

  /// Gives a value its buffer and contents, as far as the description lets it have them.
  void define(ValueId id, Held held) {
    const Value &value = tables[id];
    held.isReadOnly = held.isReadOnly || !value.writable;
    values.set(id, value.undefined ? memory.emptied(held) : held);
  }

  /// A value of which nothing is known, and against which nothing can be held.
  Held guess(ValueId id) { return memory.allocate(tables[id].type, Memory::Source::Guess); }

  /// Does what the plan puts before an op, and so fills in `given` for its operands.
  void prepare(OpId op) {
    allocateEarly(op);
    for (const UseId use : tables[op].uses) {
      const UseChoice &choice = choices.uses[use];
      const Held own = ownBufferOf(use);
      if (choice.placement == Placement::InPlace) {
        given[use] = own;
        continue;
      }
      const Held made = newBuffer(op, tables[use].value, choice.home);
      if (choice.home)
        memory.places.noteHome(made.place, own.place);
      else
        memory.places.noteStandIn(made.place, own.place);
      if (choice.isRefilled)
        given[use] = refill(use, made);
      else if (choice.placement == Placement::Copied)
        given[use] = copy(op, tables[use].value, own, made);
      else
        given[use] = memory.notCopied(own, made, op);
    }
  }

  /// Does what the plan puts after an op.
  void saveResults(OpId op) {
    for (const ValueId id : tables[tables[op].results])
      if (choices.values[id].savedFrom && values[id].place) {
        const Held made = memory.allocate(tables[id].type);
        memory.places.noteStandIn(made.place, values[id].place);
        values.set(id, copy(op, id, values[id], made));
      }
  }

  Held ownBufferOf(UseId use) {
    const ValueId id = tables[use].value;
    if (!values[id].place) // The description does not promise that definitions dominate uses.
      values.set(id, guess(id));
    return values[id];
  }

  /// The buffer of a new result, with undefined contents.
  Held bufferOfNew(ValueId id) {
    const ValueChoice &choice = choices.values[id];
    if (!choice.allocatedBefore)
      return newBuffer(tables[id].op, id, choice.home);
    if (values[id].place)
      return memory.emptied(values[id]);
    verdict.object(tables[id].op, {"runs before its result ", tables.nameOf(id), " is allocated"});
    return guess(id);
  }

  /// See `Places::window`. The null window is all of `place`.
  PlaceId windowOf(PlaceId place, Type whole, WindowId window, PlaceId source = {}) {
    if (!window)
      return place;
    symbols.evaluate(tables[window], extents);
    return memory.places.window(place, whole, extents, source);
  }

  /// `op` needs the contents of `held`, which stands for `value`.
  void read(OpId op, ValueId value, const Held &held) {
    if (const OpId by = held.isHosts && !held.isGuest ? memory.intruderOf(held.place) : OpId())
      verdict.object(op, {"reads ", tables.nameOf(value), ", whose contents are lost"}, by,
                     {"overwrites them, for a tensor that has its home there"});
    if (held.isUndefined())
      return;
    noteRead(op, held);
    if (const Damage *damage = memory.damageOf(held))
      verdict.object(op, {"reads ", tables.nameOf(value), ", whose contents are lost"}, damage->by,
                     {damage->isLeftOut ? "leaves them out of a copy" : "overwrites them"});
  }

  /// Logs a write through `held`, which stands for `value`.
  void write(Access access, ValueId value, const Held &held) {
    if (held.isReadOnly && !held.isHosts && memory.places.mayOverlap(access.place, access.place))
      verdict.object(access.op, {"writes ", tables.nameOf(value), ", whose buffer is read-only"});
    if (held.isReadOnly)
      return;
    if (held.isGuest)
      memory.intrude(access.place, access.op);
    access.writes = true;
    access.isHosts = held.isHosts;
    access.exposure = held.exposure;
    memory.record(access);
  }

  const Tables &tables;
  const Choices &choices;
  Verdict &verdict;
  Memory memory;
  Symbols symbols;
  Paths paths;
  Scoped<ValueId, Held> values;
  /// What each operand's op got when it last ran.
  Table<UseId, Held> given;
  /// How many parallel regions are running. Reads are logged only inside one.
  std::uint32_t parallelDepth = 0;

private:
  void noteRead(OpId op, const Held &held) {
    if (parallelDepth > 0 && !held.isUndefined())
      memory.record({.place = held.place, .op = op, .isHosts = held.isHosts});
  }

  Held copy(OpId op, ValueId value, const Held &from, const Held &to) {
    const Held source = memory.settled(from);
    noteRead(op, source);
    if (!memory.places.areSameInOrder(from.place, to.place)) {
      if (!from.isUndefined() && memory.places.mayOverlap(from.place, to.place))
        verdict.object(op,
                       {"gets a copy of ", tables.nameOf(value), " that overlaps the original"});
      write({.place = to.place, .op = op}, value, to);
    }
    return memory.copied(source, to);
  }

  Held refill(UseId id, const Held &to) {
    const Use &use = tables[id];
    if (!tables[use.value].uniform)
      verdict.object(use.op, {"gets a refill of ", verdict.nameOf(id), ", which is not uniform"});
    write({.place = to.place, .op = use.op}, use.value, to);
    return memory.filled(to);
  }

  /// One early buffer may be the home of another, so each waits for its base.
  void allocateEarly(OpId op) {
    if (early[op.index].empty())
      return;
    Vector<ValueId> waiting;
    waiting.append(early[op.index]);
    const auto isReady = [&](ValueId id) {
      const HomeId home = choices.values[id].home;
      return !home || !detail::contains(waiting, choices.homes[home].base);
    };
    for (; !waiting.empty(); waiting.pop_back()) {
      if (ValueId *ready = std::find_if(waiting.begin(), waiting.end(), isReady);
          ready != waiting.end())
        std::swap(*ready, waiting.back());
      const ValueId id = waiting.back();
      values.set(id, newBuffer(op, id, choices.values[id].home));
    }
  }

  /// An allocation, or `home` as it is just before `op`.
  Held newBuffer(OpId op, ValueId value, HomeId home) {
    if (!home)
      return memory.allocate(tables[value].type);
    const ValueId base = choices.homes[home].base;
    Held held = values[base];
    if (!held.place) {
      verdict.object(op, {"needs a home for ", tables.nameOf(value), " in ", tables.nameOf(base),
                          ", which does not exist yet"});
      return guess(value);
    }
    Type type = tables[base].type;
    for (const HomeStep &step : choices.stepsOf(home)) {
      if (step.kind == HomeStep::Kind::Slice) {
        if (!symbols.evaluate(step.window, extents))
          verdict.object(op, {"needs a home for ", tables.nameOf(value),
                              " at an index that does not exist yet"});
        held.isFolded = held.isFolded || Places::mayRepeat(extents);
        held.place = memory.places.reduced(memory.places.window(held.place, type, extents),
                                           extents.size(), step.tensor);
      } else if (step.kind != HomeStep::Kind::Cast) {
        held.place = memory.places.reshaped(held.place, type, step.tensor);
      }
      type = step.tensor;
    }
    held.isGuest = exchange(held.isHosts, false) || held.isGuest;
    return memory.emptied(held);
  }

  Buckets<ValueId> early; ///< By the op that they are allocated before.
  Vector<Extent> extents;
};

} // namespace bufinfer::planning::check
