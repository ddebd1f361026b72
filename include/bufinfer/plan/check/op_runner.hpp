// Runs what one op itself does, apart from its regions and branches: its reads, its writes, and the
// results that are new or lie in its operands.
#pragma once

#include "bufinfer/plan/check/machine.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::planning::check {

/// A part of a shared output that the running thread inserts, and that no other thread does.
struct Claim {
  ValueId output{};
  PlaceId place{};
};

class OpRunner {
public:
  explicit OpRunner(Machine &state)
      : machine(state), tables(state.tables), memory(state.memory), verdict(state.verdict),
        afterwards(state.tables.uses.size()) {}

  /// Runs a prepared op. A call counts as one of a declaration, which does the worst that it may.
  void run(OpId id) {
    op = id;
    const IdRange<UseId> uses = tables[op].uses;
    const Span<ValueId> results = tables[tables[op].results];
    for (const UseId use : uses)
      if (reads(use))
        read(use);

    firstWrite = memory.now();
    firstOutput = {};
    for (const UseId use : uses) {
      afterwards[use] = writes(use) ? write(use) : machine.given[use];
      if (escapes(use))
        escaped.push_back({use, machine.given[use]});
    }
    for (const ValueId result : results)
      if (tables[result].origin == Origin::Fresh)
        create(result);
    if (memory.now() != firstWrite)
      checkOverlaps();
    for (const ValueId result : results)
      derive(result);
  }

  /// A value that may be a part of any operand of `user`, or of none. The path chooses.
  Held anyAliasOf(OpId user, ValueId id) {
    const Type type = tables[id].type;
    Vector<UseId> candidates;
    for (const UseId use : tables[user].uses)
      if (!tables[use].isApart && tables.valueOf(use).isTensor() == type.isTensor())
        candidates.push_back(use);
    const std::uint32_t chosen =
        machine.paths.choose(user, Paths::Question::Operand, candidates.size() + 1);
    if (chosen == candidates.size())
      return fromOutside(id);
    Held held = machine.given[candidates[chosen]];
    held.place = memory.places.somePartOf(held.place, type);
    return type.isTensor() ? memory.filled(held) : held;
  }

  /// A buffer that the path has not seen before.
  Held fromOutside(ValueId id) {
    const Type type = tables[id].type;
    return type.isTensor() ? memory.filled(memory.allocate(type))
                           : memory.allocate(type, Memory::Source::Outside);
  }

  bool reads(UseId use) const {
    if (machine.choices.uses[use].isDropped)
      return false;
    if (!tables[tables[use].op].callee)
      return tables[use].reading != Reading::None;
    const DeclaredAccess access = tables.factsOf(tables.parameterOf(use)).access;
    return access != DeclaredAccess::None && access != DeclaredAccess::Write;
  }

  /// Whether `use` fills in the result of a parallel loop.
  bool fillsSharedOutput(UseId use) const {
    return tables[use].writes && !tables[use].hasResults &&
           tables.valueOf(use).origin == Origin::SharedOutput;
  }

  /// Ends a path. A buffer whose address was kept may be read as late as this.
  void finish() {
    for (const Escape &escape : escaped)
      machine.read(tables[escape.use].op, tables[escape.use].value, escape.held);
    escaped.clear();
    globals.clear();
    claims.clear();
  }

  Vector<Claim> claims;

private:
  struct Escape {
    UseId use;
    Held held;
  };
  struct GlobalBuffer {
    Token name;
    Held held;
  };

  void read(UseId use) {
    if (machine.given[use].isFolded && !machine.choices.uses[use].isAlreadyThere)
      verdict.object(op, {"reads ", verdict.nameOf(use), " from a home that may overlap itself"});
    machine.read(op, tables[use].value, machine.given[use]);
  }

  bool writes(UseId use) const {
    if (!tables[op].callee)
      return tables[use].writes;
    const ParameterFacts &facts = tables.factsOf(tables.parameterOf(use));
    return facts.access != DeclaredAccess::None && facts.access != DeclaredAccess::Read &&
           facts.writable.value_or(true);
  }

  bool escapes(UseId use) const {
    return !tables.valueOf(use).isTensor() &&
           (tables[use].escapes ||
            (tables[op].callee && tables.factsOf(tables.parameterOf(use)).escapes));
  }

  /// Whether the op's copy of `source` to `target` would be one onto itself.
  bool isThere(UseId source, PlaceId target) {
    const PlaceId place = machine.given[source].place;
    if (!machine.choices.uses[source].isAlreadyThere)
      return memory.places.isAllOf(place, target);
    if (!memory.areSame(place, target))
      verdict.object(
          op, {"skips its copy of ", verdict.nameOf(source), ", which may not be there already"});
    return true;
  }

  /// Gives the operand's buffer with its new contents.
  Held write(UseId id) {
    const Use &use = tables[id];
    const Value &value = tables[use.value];
    const bool isShared = fillsSharedOutput(id) && machine.values[value.partner].place;
    const Held dest = isShared ? machine.values[value.partner] : machine.given[id];
    const PlaceId source = use.inserted ? machine.given[use.inserted].place : PlaceId();
    PlaceId target = machine.windowOf(dest.place, value.type, use.window, source);
    if (isShared && !use.inserted)
      target = memory.places.somePartOf(target, value.type);

    Held result = use.keepsContents ? memory.settled(dest, use.inserted ? target : PlaceId())
                                    : memory.emptied(dest);
    if (const WindowId window = machine.choices.uses[id].spared) {
      const PlaceId spared = machine.windowOf(dest.place, value.type, window);
      machine.write({.place = target, .op = op, .use = id, .spared = memory.listOf({spared})},
                    use.value, dest);
      result = memory.lacking(result, spared, op);
    } else if (use.inserted && machine.choices.uses[use.inserted].isDropped) {
      if (use.mustBeInPlace)
        verdict.object(op, {"leaves out a copy that must reach ", verdict.nameOf(id)});
      result = memory.lacking(result, target, op);
    } else if (!use.inserted || !isThere(use.inserted, target)) {
      machine.write({.place = target, .op = op, .use = id}, use.value, dest);
    }
    if (!firstOutput)
      firstOutput = dest.place;
    if (dest.isHosts && !dest.isGuest && use.inserted)
      memory.reclaim(target);
    if (dest.isHosts)
      return dest;
    if (!use.inserted || !machine.given[use.inserted].isUndefined())
      memory.define(result, target);
    result.since = memory.now();
    if (isShared) {
      machine.values.update(value.partner, result);
      claims.push_back({use.value, target});
      if (use.window && machine.choices.values[use.value].seesOriginal)
        claims.push_back(
            {use.value, machine.windowOf(machine.given[id].place, value.type, use.window)});
    }
    return result;
  }

  void create(ValueId id) {
    const Value &value = tables[id];
    const Held held = machine.bufferOfNew(id);
    if (!value.isTensor() || value.undefined)
      return machine.define(id, held);
    Vector<PlaceId> spared;
    for (const UseId use : tables[op].uses)
      if (tables[use].assembledInto == id)
        if (const PlaceId part = machine.windowOf(held.place, value.type, tables[use].window);
            isThere(use, part))
          spared.push_back(part);
    machine.write({.place = held.place, .op = op, .spared = memory.listOf(spared)}, id, held);
    if (!firstOutput && id == tables[tables[op].results][0])
      firstOutput = held.place;
    machine.define(id, memory.filled(held));
  }

  /// An op reads and writes in any order, so no write may meet another operand or result.
  void checkOverlaps() {
    for (std::uint32_t at = firstWrite; at < memory.now(); ++at) {
      const Access &write = memory.log[at];
      for (std::uint32_t other = firstWrite; other < at; ++other)
        if (!(write.isHosts && memory.log[other].isHosts) &&
            memory.hits(write, memory.log[other].place))
          verdict.object(op, {"writes two buffers that may overlap"});
      for (const UseId use : tables[op].uses) {
        const Held &read = machine.given[use];
        if (use == write.use || !reads(use) || (write.isHosts && read.isHosts))
          continue;
        const bool keepsStep = tables[use].reading == Reading::Elementwise &&
                               read.place == firstOutput && write.place == firstOutput;
        if (!keepsStep && memory.hurts(write, read))
          verdict.object(op, {"overwrites ", verdict.nameOf(use), " while it reads it"});
      }
    }
  }

  /// Defines a result that is not new, unless control flow gives it.
  void derive(ValueId id) {
    const Value &value = tables[id];
    switch (value.origin) {
    case Origin::Operand:
      return machine.define(id, viewOf(value));
    case Origin::Memory:
      return machine.define(id, tensorIn(value));
    case Origin::SharedResult:
      return machine.define(id, machine.given[value.source]);
    case Origin::Stack:
      return machine.define(id, memory.allocate(value.type));
    case Origin::Global:
      return machine.define(id, globalOf(id));
    case Origin::Call:
      return machine.define(id, anyAliasOf(op, id));
    case Origin::Unknown: {
      Held held = anyAliasOf(op, id);
      held.isReadOnly = held.isReadOnly || value.isTensor();
      return machine.define(id, held);
    }
    default:
      return;
    }
  }

  Held viewOf(const Value &value) {
    Held held = afterwards[value.source];
    const Type from = tables.valueOf(value.source).type;
    if (from.isTensor() && !value.isTensor())
      held = memory.exposed(held, tables[value.source].writes);
    if (value.view == View::Same)
      memory.places.noteCast(held.place, value.type);
    else if (value.view == View::Reshaped)
      held.place = memory.places.reshaped(held.place, from, value.type);
    else if (value.view == View::Some)
      held.place = memory.places.somePartOf(held.place, value.type);
    else if (value.view == View::Window)
      held.place = memory.places.reduced(machine.windowOf(held.place, from, value.window),
                                         from.rank(), value.type);
    return held;
  }

  Held tensorIn(const Value &value) {
    const Held &buffer = machine.given[value.source];
    machine.read(op, tables[value.source].value, buffer);
    if (!value.exclusive)
      memory.share(buffer.place);
    Held tensor = memory.filled(buffer);
    tensor.isHosts = false;
    tensor.isReadOnly = overlapsItself(tables.valueOf(value.source).type.asMemRef());
    return tensor;
  }

  Held globalOf(ValueId id) {
    const Token name = tables.globals.lookup(id);
    for (const GlobalBuffer &global : globals)
      if (global.name == name)
        return global.held;
    return globals.push_back({name, memory.allocate(tables[id].type)}).held;
  }

  Machine &machine;
  const Tables &tables;
  Memory &memory;
  Verdict &verdict;
  Vector<Escape> escaped;
  Vector<GlobalBuffer> globals;
  // Of the op that is running.
  OpId op;
  Table<UseId, Held> afterwards; ///< Its operands, once it has written them.
  std::uint32_t firstWrite = 0;  ///< Its position in the log.
  PlaceId firstOutput;           ///< What its elementwise reads keep step with.
};

} // namespace bufinfer::planning::check
