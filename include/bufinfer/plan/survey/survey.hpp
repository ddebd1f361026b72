// What can be known of a function's tensors before anything is decided: which contents are read,
// which buffers may be written, and which may be carried round a loop. Each fact spreads backwards
// and marks a value once, so a survey takes linear time.
#pragma once

#include "bufinfer/plan/survey/geometry.hpp"
#include "bufinfer/plan/survey/summary.hpp"

namespace bufinfer::planning {

/// For the operand of a call these follow from the callee's summary.
struct UseFacts {
  /// A use that reads the contents which this one passes on; itself if it reads them. Null if the
  /// contents are dead.
  UseId reader{};
  bool writes = false;
  bool keepsContents = false;
  bool declines = false;   ///< It leaves the undefined buffer that it would write to other results.
  bool isRefilled = false; ///< An earlier op may have taken the buffer of its uniform tensor.
};

struct ValueFacts {
  UseId reader{};              ///< The last use that reads its contents.
  EventId firstWrite{};        ///< The first event that may write its buffer through it.
  std::uint32_t carriedAt = 0; ///< The least depth of a loop that may carry it round, or 0.
  bool undefined = false;
};

class Survey {
public:
  /// With `splitsLifetimes`, results that start from one undefined or uniform tensor never share
  /// its buffer, nor keep it alive.
  Survey(const Tables &described, bool splitsLifetimes)
      : tables(described), timeline(described), geometry(described, timeline),
        summaries(described.functions.size()), splits(splitsLifetimes), uses(described.uses.size()),
        values(described.values.size()) {}

  /// Surveys a function under the present summaries of those that it calls.
  BUFINFER_HOT void run(FunctionId function) {
    const IdRange<EventId> events = timeline.eventsOf(function);
    needsWrites = false;
    hasBuffers = false;
    start(tables[tables[function].parameters]);
    for (const EventId event : events)
      start(timeline[event]);
    for (const ValueId result : tables[tables[function].results])
      for (const Flow &flow : tables.flowsInto(result))
        if (tables[result].isTensor() && timeline.eventOf(flow.use))
          uses[flow.use].reader = flow.use;
    for (std::uint32_t i = events.size(); i-- > 0;)
      for (const UseId use : usesAt(events[i]))
        if (uses[use].reader == use)
          spreadRead(use);
    for (const ValueId tensor : undefinedTensors)
      share(tensor);
    for (const ValueId tensor : uniformTensors)
      refillLaterWrites(tensor);
    undefinedTensors.clear();
    uniformTensors.clear();
    if (needsWrites)
      spreadWrites(events);
  }

  const UseFacts &operator[](UseId use) const { return uses[use]; }
  const ValueFacts &operator[](ValueId value) const { return values[value]; }

  /// Whether anything reads the contents that an operand passes on, and they mean something.
  bool isNeeded(UseId use) const {
    return uses[use].reader && !values[tables[use].value].undefined;
  }

  /// The operands of the op that starts at `event`, if one does.
  IdRange<UseId> usesAt(EventId event) const {
    const Event &at = timeline[event];
    return at.op() && at.kind != Event::Kind::OpEnd ? tables[at.op()].uses : IdRange<UseId>();
  }

  /// What the callee does to the operand of a call.
  const Summary::Argument &argumentOf(UseId use) const {
    const Op &call = tables[tables[use].op];
    return summaries[call.callee].arguments[use.index - call.uses[0].index];
  }
  const Summary::Result &resultOf(ValueId callResult) const {
    const ValueId returned = tables[callResult].partner;
    return summaries[tables[returned].function].results[tables.positionOf(returned)];
  }

  /// Whether an op, or the function that it calls, must write the operand's own buffer.
  bool mustBeInPlace(UseId use) const {
    return tables[use].mustBeInPlace ||
           (tables[tables[use].op].callee && argumentOf(use).mustBeInPlace);
  }

  /// The part that an insert writes, or null if it writes all of its destination.
  PartId partWrittenBy(UseId id) {
    const Use &use = tables[id];
    if (!use.window || !use.inserted)
      return {};
    const PartId part = geometry.partOf(use.window);
    // An update of the destination has as many elements as that, even if their number is unknown.
    const Value &source = tables.valueOf(use.inserted);
    const bool isWhole = geometry.isWhole(part, tables[use.value].type, source.type) ||
                         (geometry[part].isAscending && source.origin == Origin::Operand &&
                          source.view == View::Same && tables[source.source].value == use.value);
    return isWhole ? PartId() : part;
  }

  bool isThreadInsert(UseId id) const {
    const Use &use = tables[id];
    return use.inserted && !use.hasResults && tables[use.value].origin == Origin::SharedOutput;
  }

  /// Calls `visit(use, carriesContents)` for each use whose buffer `id` may be, or be a part of.
  template <class Visit> void forEachSource(ValueId id, const Visit &visit) const {
    const Value &value = tables[id];
    switch (value.origin) {
    case Origin::Operand:
      return visit(value.source, uses[value.source].keepsContents);
    case Origin::SharedOutput:
    case Origin::SharedResult:
      return visit(value.source, true);
    case Origin::Flow:
    case Origin::LoopResult:
      for (const Flow &flow : tables.flowsInto(value.partner ? value.partner : id))
        if (timeline.eventOf(flow.use))
          visit(flow.use, !value.certainlyRuns || tables[flow.use].op != value.op);
      return;
    case Origin::Call:
      if (const std::uint32_t argument = resultOf(id).argument; argument != kNone)
        visit(tables[value.op].uses[argument], false);
      return;
    default:
      return;
    }
  }

  const Tables &tables;
  const Timeline timeline;
  Geometry geometry;
  Summaries summaries;
  bool hasBuffers = false; ///< The function that was surveyed last has buffers of the host.

private:
  void start(const Event &event) {
    needsWrites = needsWrites || event.loop;
    if (event.block())
      start(tables[tables[event.block()].arguments]);
    if (!event.op())
      return;
    if (event.kind != Event::Kind::OpEnd)
      for (const UseId use : tables[event.op()].uses)
        start(use);
    if (event.kind != Event::Kind::OpStart)
      start(tables[tables[event.op()].results]);
  }

  void start(UseId id) {
    const Use &use = tables[id];
    bool reads = use.reading != Reading::None;
    UseFacts &facts = uses[id] = {.writes = use.writes, .keepsContents = use.keepsContents};
    needsWrites = needsWrites || use.mustBeInPlace;
    if (tables[use.op].callee) {
      const Summary::Argument &argument = argumentOf(id);
      reads = argument.read;
      facts.writes = argument.written;
      needsWrites = needsWrites || argument.mustBeInPlace;
    } else if (use.inserted && use.hasResults && !partWrittenBy(id)) {
      facts.keepsContents = false;
    }
    if ((reads || (facts.keepsContents && !use.hasResults)) && tables[use.value].isTensor())
      facts.reader = id;
  }

  void start(Span<ValueId> defined) {
    for (const ValueId id : defined) {
      const Value &value = tables[id];
      hasBuffers = hasBuffers || !value.isTensor();
      values[id] = {.undefined = value.undefined || isMadeOfUndefined(id)};
      if (value.undefined && value.origin == Origin::Fresh)
        undefinedTensors.push_back(id);
      else if (value.uniform && splits && isNew(value))
        uniformTensors.push_back(id);
    }
  }

  /// Whether no other contents have been in its buffer.
  bool isNew(const Value &value) const {
    return value.origin == Origin::Fresh ||
           (value.origin == Origin::Operand && values[tables[value.source].value].undefined);
  }

  bool isMadeOfUndefined(ValueId id) const {
    const Value &value = tables[id];
    if (value.origin == Origin::Operand)
      return !tables[value.source].writes && values[tables[value.source].value].undefined;
    bool all = value.origin == Origin::Flow && value.op;
    if (all)
      forEachSource(id, [&](UseId use, bool) { all = all && values[tables[use].value].undefined; });
    return all;
  }

  /// Calls `mark` on `value` and, wherever that returns true, on the values that it comes from.
  /// `follows(use, carriesContents)` says which of those count.
  template <class Mark, class Follows>
  void spread(ValueId value, const Mark &mark, const Follows &follows) {
    if (mark(values[value]))
      work.push_back(value);
    while (!work.empty()) {
      const ValueId next = work.back();
      work.pop_back();
      forEachSource(next, [&](UseId use, bool carriesContents) {
        if (follows(use, carriesContents) && mark(values[tables[use].value]))
          work.push_back(tables[use].value);
      });
    }
  }

  /// Sets `field` of `value` and of all that may share its buffer backwards, where it is not set.
  template <class T> void spreadFact(ValueId value, T ValueFacts::*field, T fact) {
    const auto mark = [&](ValueFacts &facts) {
      return facts.*field == T() && (facts.*field = fact, true);
    };
    spread(value, mark, [](UseId, bool) { return true; });
  }

  void spreadRead(UseId reader) {
    const auto mark = [&](ValueFacts &facts) { return !facts.reader && (facts.reader = reader); };
    spread(tables[reader].value, mark, [&](UseId use, bool carriesContents) {
      if (carriesContents && !uses[use].reader)
        uses[use].reader = reader;
      return carriesContents;
    });
  }

  BUFINFER_APART void spreadWrites(IdRange<EventId> events) {
    Buckets<ValueId> carried; // By the depth of the loop, since the least one counts.
    std::uint32_t deepest = 0;
    for (const EventId event : events) {
      for (const UseId use : usesAt(event))
        if (uses[use].writes)
          spreadFact(tables[use].value, &ValueFacts::firstWrite, event);
      if (!timeline[event].block())
        continue;
      const std::uint32_t depth = timeline.loopAt(event).depth;
      deepest = std::max(deepest, depth);
      for (const ValueId argument : tables[tables[timeline[event].block()].arguments])
        forEachSource(argument, [&](UseId use, bool) {
          if (timeline.eventOf(use) > event)
            carried.add(depth, tables[use].value);
        });
    }
    carried.sort(deepest + 1);
    for (std::uint32_t depth = 1; depth <= deepest; ++depth)
      for (const ValueId value : carried[depth])
        spreadFact(value, &ValueFacts::carriedAt, depth);
  }

  /// One undefined buffer serves the most results if each goes without it whose lifetime holds that
  /// of a later one. The uses come last to first.
  void share(ValueId tensor) {
    EventId firstEnd;
    BlockId block;
    UseId later;
    for (UseId id = tables[tensor].lastUse; id; id = tables[id].previous) {
      const Use &use = tables[id];
      if (!use.writes || !use.result || !tables[use.result].isTensor())
        continue;
      if (exchange(block, tables[use.op].block) != tables[use.op].block)
        firstEnd = {};
      const UseId reader = values[use.result].reader;
      const EventId end = timeline.eventOf(reader ? reader : id);
      uses[id].declines = !splits && end > firstEnd;
      firstEnd = std::min(firstEnd, end);
      if (later && splits && !tables[tensor].keepsOwnBuffer)
        uses[later].declines = true;
      later = id;
    }
  }

  /// Of the writes that end a uniform tensor's life, all but one need a buffer of their own. If the
  /// first is that one, the tensor need not wait for the last. The uses come last to first.
  void refillLaterWrites(ValueId tensor) {
    UseId later;
    for (UseId id = tables[tensor].lastUse; id; id = tables[id].previous) {
      const Use &use = tables[id];
      if (!uses[id].reader)
        continue;
      if (!use.writes || use.mustBeInPlace || !use.result || !tables[use.result].isTensor() ||
          tables[use.op].block != tables[tables[tensor].op].block)
        return;
      if (later)
        uses[later].isRefilled = true;
      later = id;
    }
  }

  bool splits;
  Table<UseId, UseFacts> uses;
  Table<ValueId, ValueFacts> values;
  bool needsWrites = false; ///< Only loops, and writes that must be in place, ask for `firstWrite`.
  Vector<ValueId> undefinedTensors;
  Vector<ValueId> uniformTensors;
  Vector<ValueId> work;
};

} // namespace bufinfer::planning
