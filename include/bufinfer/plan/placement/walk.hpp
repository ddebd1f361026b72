// Walks a function's timeline once, gives each tensor a place, and has each write decided.
#pragma once

#include "bufinfer/plan/placement/calls.hpp"
#include "bufinfer/plan/placement/loops.hpp"
#include "bufinfer/plan/placement/threads.hpp"

namespace bufinfer::planning {

class Walk {
public:
  Walk(Survey &surveyed, const Destinations &destinations, const PlanOptions &options,
       Constraints &constraints, Placed &placed)
      : state(surveyed, options, constraints, placed), tables(surveyed.tables), survey(surveyed),
        places(placed.places), conflicts(state), savings(state),
        homes(state, conflicts, destinations), writes(state, conflicts, homes, savings),
        loops(state, writes), threads(state, writes), calls(state) {}

  /// The function must be the one that was surveyed last.
  Summary run(FunctionId function) {
    state.restart(function);
    savings.restart();
    HostMemory ofFunction(state, savings);
    memory = &ofFunction;
    homes.restart(ofFunction);
    calls.defineParameters();
    for (const EventId event : survey.timeline.eventsOf(function)) {
      state.advance(event);
      step(survey.timeline[event]);
    }
    for (const ValueId result : tables[tables[function].results])
      if (tables[result].isTensor())
        state.placed.placeOf[result] = merge(result);
    homes.checkPromises();
    memory = nullptr;
    return calls.summarize(ofFunction);
  }

private:
  void step(const Event &event) {
    switch (event.kind) {
    case Event::Kind::Block:
      return enter(tables[event.block()]);
    case Event::Kind::Op:
      placeOperands(tables[event.op()]);
      return defineResults(tables[event.op()]);
    case Event::Kind::OpStart:
      placeOperands(tables[event.op()]);
      return keepOperands(event.op());
    case Event::Kind::OpEnd:
      checkConditions(tables[event.op()]);
      loops.close();
      return defineResults(tables[event.op()]);
    case Event::Kind::CycleEnd:
      loops.close();
      return state.pending.leaveCycle(event.ended(), state.now);
    case Event::Kind::Mark:
      return;
    }
  }

  bool isTensorWrite(UseId use) const {
    return survey[use].writes && tables.valueOf(use).isTensor();
  }

  /// Gives the op its buffers: first those that it reads, and then those that it writes, which must
  /// not overlap them.
  BUFINFER_HOT void placeOperands(const Op &op) {
    std::uint32_t numWrites = 0;
    for (const UseId use : op.uses)
      numWrites += survey[use].writes ? 1U : 0U;
    for (const UseId use : op.uses)
      if (!survey[use].writes && tables.valueOf(use).isTensor())
        placeRead(use, numWrites);
    if (op.callee && survey.summaries[op.callee].usesMemory)
      memory->call(op);
    for (const UseId use : numWrites == 0 ? IdRange<UseId>() : op.uses)
      if (isTensorWrite(use))
        placeWrite(use, numWrites);
    if (op.callee && survey.summaries[op.callee].writesGlobals)
      memory->writeGlobals();
    if (op.results.size != 0)
      placeFreshResult(tables[op.results][0]);
    holdElementwiseInputs();
    for (const UseId use : survey.hasBuffers ? op.uses : IdRange<UseId>())
      placeAtEdge(use);
  }

  void placeRead(UseId id, std::uint32_t numWrites) {
    const Use &use = tables[id];
    if (use.flows && use.reading == Reading::None) // It is placed where it arrives.
      return;
    const PlaceId place = state.pass(id);
    // A callee takes what it reads to be apart from what it writes, undefined or not.
    if (tables[use.op].callee ? !survey[id].reader : !survey.isNeeded(id))
      return;
    if (use.reading == Reading::Elementwise && !use.hasResults)
      conflicts.elementwiseInputs.push_back(id);
    else if (use.isInserted ? numWrites > 1 : !use.assembledInto || numWrites > 0)
      state.inUse.hold(place, id);
  }

  void placeWrite(UseId use, std::uint32_t numWrites) {
    if (survey.isThreadInsert(use))
      return threads.insert(use);
    const PlaceId place = writes.decide(use);
    if (tables[use].inserted)
      writes.checkSource(use);
    holdElementwiseInputs();
    if (numWrites > 1 || tables[tables[use].op].results.size > 1 || !tables[use].hasResults)
      state.inUse.hold(places.window(place, survey.partWrittenBy(use)), use);
  }

  /// Only an op's first output may share a buffer with these.
  void holdElementwiseInputs() {
    for (const UseId input : conflicts.elementwiseInputs)
      state.inUse.hold(state.worksOn[input], input);
    conflicts.elementwiseInputs.clear();
  }

  /// An op's first result may have a home. It is found now, because the op's regions fill it in.
  void placeFreshResult(ValueId id) {
    const Value &result = tables[id];
    if (result.origin != Origin::Fresh || !result.isTensor())
      return;
    PlaceId place = homes.earlyPlaceOf(id);
    if (!place && result.writable && !result.undefined && !result.keepsOwnBuffer)
      place = homes.settle({.result = id});
    state.placed.placeOf[id] = place;
    for (const UseId use : place ? tables[result.op].uses : IdRange<UseId>())
      if (tables[use].assembledInto == id)
        state.choices.uses.edit(use).isAlreadyThere =
            places.coincide(state.worksOn[use], state.windowOf(use, place));
  }

  BUFINFER_APART void placeAtEdge(UseId id) {
    const Use &use = tables[id];
    if (!tables[use.value].isTensor()) {
      if (survey[id].writes || use.frees)
        memory->write(id);
    } else if (use.result && !tables[use.result].isTensor()) {
      memory->expose(id);
    }
  }

  /// An op with regions works on its operands, and on the home of its result, until it ends.
  BUFINFER_APART void keepOperands(OpId op) {
    const Moment end = survey.timeline.at(survey.timeline.endOf(op));
    for (const UseId use : tables[op].uses)
      if (tables.valueOf(use).isTensor() && !tables[use].flows &&
          (survey[use].reader || survey[use].writes))
        state.pending.add({state.worksOn[use], end, use});
    for (const ValueId result : tables[tables[op].results])
      if (const HomeId home = state.choices.values[result].home)
        state.pending.add({state.placed.placeOf[result], end, state.choices.homes[home].cause});
  }

  BUFINFER_HOT void defineResults(const Op &op) {
    if (op.callee)
      return calls.defineResults(op, *memory);
    PlaceId aliased;
    for (const ValueId result : tables[op.results]) {
      if (!tables[result].isTensor())
        continue;
      if (tables[result].origin == Origin::Unknown && !aliased)
        aliased = anyOperandOf(op, true);
      state.define(result, placeOfResult(result, aliased));
    }
  }

  PlaceId placeOfResult(ValueId id, PlaceId aliased) {
    const Value &result = tables[id];
    switch (result.origin) {
    case Origin::Fresh:
      return placeOfFresh(id);
    case Origin::Operand: {
      state.inheritHome(id, result.source);
      const PlaceId place =
          state.view(places.resolve(state.worksOn[result.source]),
                     tables.valueOf(result.source).type, result.view, result.window, result.type);
      return result.writable ? place : places.within(place, true);
    }
    case Origin::Memory:
      return memory->tensorIn(result);
    case Origin::Flow:
      return merge(id);
    case Origin::LoopResult:
      state.homeOf[id] = state.homeOf[result.partner];
      return loops.resultOf(result.partner);
    case Origin::SharedResult:
      state.inheritHome(id, result.source);
      return threads.close(result.partner);
    default:
      return places.within(aliased, true);
    }
  }

  PlaceId placeOfFresh(ValueId id) {
    const Value &result = tables[id];
    const ValueChoice &choice = state.choices.values[id];
    state.homeOf[id] = choice.home;
    if (choice.home || choice.allocatedBefore)
      return state.placed.placeOf[id];
    if (!result.writable)
      return places.constant(result.type);
    const bool isKept = result.keepsOwnBuffer && result.undefined;
    return places.add(
        {.born = state.now, .takesResults = !result.keepsOwnBuffer, .keepsResults = isKept},
        {.shape = result.type});
  }

  /// The place of a value that is one of those which flow into it.
  BUFINFER_HOT PlaceId merge(ValueId value) {
    sources.clear();
    bool isSame = true;
    for (const Flow &flow : tables.flowsInto(value)) {
      if (const PlaceId place =
              survey.timeline.eventOf(flow.use) ? state.pass(flow.use) : PlaceId()) {
        sources.push_back(place);
        isSame = isSame && state.isSame(place, sources[0], tables[value].type);
        state.inheritHome(value, flow.use);
      }
    }
    return isSame && !sources.empty() ? sources[0] : places.anywhere(sources);
  }

  /// What an op defines in unknown ways may alias its operands, and what its regions have yielded.
  BUFINFER_APART PlaceId anyOperandOf(const Op &op, bool withYields) {
    sources.clear();
    const auto addOperands = [&](const Op &user) {
      for (const UseId use : user.uses) {
        const ValueId value = tables[use].value;
        if (tables[use].isApart)
          continue;
        if (!tables[value].isTensor())
          sources.push_back(memory->placeOf(value, false));
        else
          sources.push_back(survey[use].writes ? places.resolve(state.worksOn[use])
                                               : state.placeOf(value));
      }
    };
    addOperands(op);
    for (RegionId region = op.firstRegion; region && withYields; region = tables[region].next)
      for (BlockId block = tables[region].entry; block; block = tables[block].next)
        if (tables[block].lastOp && survey.timeline.startOf(block))
          addOperands(tables[tables[block].lastOp]);
    const PlaceId place = sources.size() == 1 ? sources[0] : places.anywhere(sources);
    return place ? place : places.constant({});
  }

  void enter(const Block &block) {
    carried.clear();
    shared.clear();
    PlaceId aliased;
    for (const ValueId argument : tables[block.arguments]) {
      const Value &value = tables[argument];
      if (!value.isTensor())
        continue;
      if (value.origin == Origin::SharedOutput) {
        shared.push_back(argument);
      } else if (loops.isCarried(argument)) {
        carried.push_back(argument);
      } else if (value.origin == Origin::Flow) {
        state.define(argument, merge(argument));
      } else {
        aliased = aliased ? aliased : unknownArgumentOf(block);
        state.define(argument, places.within(aliased, true));
      }
    }
    if (!shared.empty())
      threads.open(shared);
    if (!carried.empty())
      loops.open(carried);
  }

  BUFINFER_APART PlaceId unknownArgumentOf(const Block &block) {
    const OpId owner = tables[block.region].op;
    return owner ? anyOperandOf(tables[owner], false) : places.constant({});
  }

  /// A loop whose results are not its iter_args must still hand each iter_arg on to its result.
  void checkConditions(const Op &op) {
    if (!state.options.requireEquivalentYields || tables.runsOf(op) != Runs::Repeatedly)
      return;
    const Span<ValueId> iterArgs = tables[tables[tables[op.firstRegion].entry].arguments];
    for (const ValueId id : tables[op.results]) {
      const Value &result = tables[id];
      if (!result.isTensor() || result.origin != Origin::Flow)
        continue;
      const UseId passed = tables.flowsInto(id)[0].use;
      const auto *iterArg =
          detail::partitionPoint(iterArgs.begin(), iterArgs.end(),
                                 [&](ValueId v) { return tables[v].index < result.index; });
      if (iterArg == iterArgs.end() || tables[*iterArg].index != result.index ||
          !state.isSame(state.placeOf(tables[passed].value), state.placeOf(*iterArg), result.type))
        loops.requireEquivalent(passed, result.index, "Condition arg");
    }
  }

  WalkState state;
  const Tables &tables;
  Survey &survey;
  Places &places;
  Conflicts conflicts;
  Savings savings;
  Homes homes;
  Writes writes;
  Loops loops;
  Threads threads;
  Calls calls;
  HostMemory *memory = nullptr; ///< Of the function that is being walked.
  Vector<ValueId> carried;
  Vector<ValueId> shared;
  Vector<PlaceId> sources;
};

} // namespace bufinfer::planning
