// The buffers that a host's function already has, in classes: two buffers that the function's ops
// may make aliases of each other are in one class.
#pragma once

#include "bufinfer/plan/survey/survey.hpp"

namespace bufinfer::planning {

using MemoryId = Id<struct MemoryClass>;

struct MemoryClass {
  EventId lastUse{0};
  EventId firstFlow{}; ///< The first definition of a member that control flow passes a buffer to.
  bool isWritten = false;
  bool isReturned = false;
  bool escapes = false;    ///< An address in it may be used in ways that no op states.
  bool isExternal = false; ///< Code outside the function may know it.
  bool isGlobal = false;   ///< Such code may know it without being passed it.
};

class MemoryClasses {
public:
  /// For the function that `surveyed` has just seen.
  MemoryClasses(const Survey &surveyed, FunctionId function)
      : survey(surveyed), tables(surveyed.tables), timeline(surveyed.timeline) {
    const IdRange<EventId> events = timeline.eventsOf(function);
    if (survey.hasBuffers) {
      unite(tables[tables[function].parameters]);
      for (const EventId event : events) {
        if (timeline[event].block())
          unite(tables[tables[timeline[event].block()].arguments]);
        else if (timeline[event].op() && timeline[event].kind != Event::Kind::OpStart)
          unite(tables[tables[timeline[event].op()].results]);
      }
      noteMembers(function);
    }
    for (const EventId event : events)
      if (const OpId op = timeline[event].op(); op && (survey.hasBuffers || tables[op].callee))
        noteUses(event);
    accesses.sort(classes.size());
  }

  /// Each buffer has an id of its own, and a class goes by that of its first member.
  MemoryId memberOf(ValueId buffer) {
    assert(!tables[buffer].isTensor());
    return members.intern(
        buffer.index, [&](MemoryId known) { return classes[known].value == buffer; },
        [&] { return classes.add({buffer}); });
  }
  MemoryId classOf(ValueId buffer) { return root(memberOf(buffer)); }
  const MemoryClass &operator[](MemoryId id) const { return classes[id].facts; }

  /// Whether an op from `from` on, and before `to`, may read or write the memory of the class, or
  /// any memory if that is null.
  bool isAccessedBetween(MemoryId id, EventId from, EventId to) const {
    const Span<EventId> events = id ? accesses[id.index] : allAccesses.above(0);
    const auto *next = firstFrom(from, events);
    return (next != events.end() && *next < to) ||
           (id && classes[id].facts.isGlobal && isCalledBetween(from, to));
  }

  bool callsWriteGlobals = false;
  // For the function's summary.
  bool usesMemory = false;
  bool writesGlobals = false;

private:
  static const EventId *firstFrom(EventId from, Span<EventId> events) {
    return detail::partitionPoint(events.begin(), events.end(),
                                  [&](EventId event) { return event < from; });
  }

  struct Member {
    ValueId value{};
    MemoryId mergedInto{};
    MemoryClass facts{}; ///< Of a root.
  };

  struct Named {
    Token global{};
    MemoryId member{};
  };

  bool isCalledBetween(EventId from, EventId to) const {
    const EventId *next = firstFrom(from, calls);
    return next != calls.end() && *next < to;
  }

  MemoryId root(MemoryId member) {
    MemoryId top = member;
    while (classes[top].mergedInto)
      top = classes[top].mergedInto;
    while (member != top)
      member = exchange(classes[member].mergedInto, top);
    return top;
  }

  void unite(MemoryId a, ValueId buffer) {
    if (tables[buffer].isTensor())
      return;
    const MemoryId b = classOf(buffer);
    if (a = root(a); a != b)
      classes[std::max(a, b)].mergedInto = std::min(a, b);
  }

  void unite(Span<ValueId> defined) {
    MemoryId opaque; // All that an op defines in unknown ways may alias all its operands.
    for (const ValueId id : defined) {
      const Value &value = tables[id];
      if (value.isTensor())
        continue;
      const MemoryId member = memberOf(id);
      if (value.origin == Origin::Global)
        unite(firstNamed(tables.globals.lookup(id), member), id);
      if (value.origin != Origin::Unknown && value.origin != Origin::Call) {
        survey.forEachSource(id, [&](UseId use, bool) { unite(member, tables[use].value); });
      } else if (opaque) {
        unite(opaque, id);
      } else if (const OpId op = value.op ? value.op : tables[tables[value.block].region].op; op) {
        opaque = member;
        for (const UseId use : tables[op].uses)
          unite(member, tables[use].value);
      }
    }
  }

  MemoryId firstNamed(Token global, MemoryId member) {
    const auto matches = [&](const Named &known) { return known.global == global; };
    return named.intern(global.number(), matches, [&] { return Named{global, member}; }).member;
  }

  void noteMembers(FunctionId function) {
    for (const MemoryId member : classes.ids()) {
      const Origin origin = tables[classes[member].value].origin;
      MemoryClass &facts = classes[root(member)].facts;
      if (origin == Origin::Flow)
        facts.firstFlow = std::min(facts.firstFlow, timeline.definitionOf(classes[member].value));
      facts.isGlobal = facts.isGlobal || origin == Origin::Global || origin == Origin::Call ||
                       origin == Origin::Unknown;
      facts.isExternal = facts.isExternal || facts.isGlobal || origin == Origin::Parameter;
    }
    for (const ValueId result : tables[tables[function].results])
      for (const Flow &flow : tables.flowsInto(result))
        if (!tables[result].isTensor())
          classes[classOf(tables[flow.use].value)].facts.isReturned = true;
  }

  void noteUses(EventId event) {
    const Op &op = tables[timeline[event].op()];
    const bool isStart = timeline[event].kind != Event::Kind::OpEnd;
    if (op.callee && survey.summaries[op.callee].usesMemory) {
      usesMemory = true;
      callsWriteGlobals = callsWriteGlobals || survey.summaries[op.callee].writesGlobals;
      writesGlobals = writesGlobals || callsWriteGlobals;
      allAccesses.push_back(calls.push_back(event));
    }
    bool makesTensors = false; // Of its buffers, in ways that it does not state.
    bool hasTensorResults = false;
    for (const ValueId result : tables[op.results])
      if (const Value &value = tables[result]; value.isTensor()) {
        hasTensorResults = true;
        makesTensors = makesTensors || value.origin == Origin::Unknown ||
                       (value.origin == Origin::Call && survey.resultOf(result).isHostMemory);
      }
    for (const UseId id : op.uses) {
      const Use &use = tables[id];
      if (tables[use.value].isTensor())
        continue;
      const MemoryId memory = classOf(use.value);
      MemoryClass &facts = classes[memory].facts;
      const bool writes = survey[id].writes || use.frees;
      facts.lastUse = event;
      facts.isWritten = facts.isWritten || writes;
      facts.escapes = facts.escapes || use.escapes || makesTensors ||
                      (op.callee && survey.argumentOf(id).escapes);
      usesMemory = usesMemory || facts.isExternal;
      writesGlobals = writesGlobals || (writes && facts.isGlobal);
      facts.isExternal = facts.isExternal || op.callee;
      // A tensor has the contents that its memory has when it is made.
      if (isStart && (writes || use.reading != Reading::None || hasTensorResults))
        accesses.add(memory.index, allAccesses.push_back(event));
    }
  }

  const Survey &survey;
  const Tables &tables;
  const Timeline &timeline;
  Table<MemoryId, Member> classes;
  detail::HashTable<MemoryId> members; ///< By value.
  detail::HashTable<Named> named;      ///< The first member that is each global.
  Buckets<EventId> accesses;           ///< By class, in order.
  Vector<EventId> allAccesses;
  Vector<EventId> calls; ///< Of functions that use memory.
};

} // namespace bufinfer::planning
