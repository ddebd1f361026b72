// Walks a function's timeline once, gives each tensor a place, and has each write judged.
#pragma once

#include "bufinfer/analysis/call_planner.hpp"
#include "bufinfer/analysis/liveness.hpp"
#include "bufinfer/analysis/loop_planner.hpp"
#include "bufinfer/analysis/thread_planner.hpp"

namespace bufinfer::detail {

class Planner {
public:
  Planner(Survey &survey, Places &places, const Links &links, const Options &options,
          const Decisions *given)
      : survey(survey), places(places), links(links), judge(survey, places, options, given),
        liveness(survey), loops(judge), threads(judge), calls(judge) {}

  /// Plans a function's body or, for a null function, the top level `body` of a module.
  Summary run(Function function, Region body, Verdicts &verdicts) {
    survey.run(body);
    liveness.run(function);
    judge.restart(verdicts);
    calls.restart();
    isCalled = function && (!links.callsOf(function).empty() || links.escapes(function));
    for (std::uint32_t event = 0; event + 1 < survey.events.size(); ++event) {
      judge.advance(event);
      step(survey.events[event], survey.events[event + 1].firstTouch);
    }
    for (const Value result : function.returned())
      if (result.type().isTensor())
        survey[result.id()].place = merge(result);
    return calls.summarize(function);
  }

private:
  using Access = Effects::Access;
  using Origin = Effects::Origin;

  void step(const Event &event, std::uint32_t endTouch) {
    switch (event.kind) {
    case Event::Kind::Block:
      return enter(survey.blockAt(judge.now));
    case Event::Kind::LoopEnd:
      loops.close();
      return judge.leaveCycle(event.subject);
    case Event::Kind::OpEnd:
      checkConditions(survey.opAt(event.subject));
      loops.close();
      return defineResults(event.subject);
    case Event::Kind::Mark:
      return;
    default:
      placeOperands(survey.opAt(judge.now), event.firstTouch, endTouch);
      if (event.kind == Event::Kind::Op)
        defineResults(judge.now);
    }
  }

  /// Decides the op's writes, and notes the place of each result that is an operand's buffer.
  BUFINFER_HOT void placeOperands(Op op, std::uint32_t first, std::uint32_t end) {
    std::uint32_t firstWrite = first;
    while (firstWrite < end && !judge.touch(firstWrite).writes)
      ++firstWrite;
    if (op.has(kCall))
      operands.assign(op.operands().size(), kNowhere);
    if (op.has(kCall) && firstWrite < end)
      calls.holdMemory();
    std::uint32_t source = kNone;
    const std::uint32_t written =
        firstWrite < end ? judge.placeOf(judge.touch(firstWrite).value) : kNone;
    for (std::uint32_t t = first; t < end; ++t) {
      const Touch &touch = judge.touch(t);
      if (touch.writes || touch.flows)
        continue;
      const std::uint32_t place = judge.passedPlace(t);
      // A callee takes what it reads to be apart from what it writes, undefined or not.
      const bool inUse = op.has(kCall) ? touch.reader != kNone : judge.isNeeded(t);
      if (touch.isSource)
        source = t;
      else if (written != kNone && inUse &&
               (touch.access != Access::ReadElementwise || place != written))
        judge.hold(t, place);
      assign(op, t, touch.access == Access::View ? view(touch, place) : place);
    }
    for (std::uint32_t t = firstWrite; t < end; ++t) {
      if (!judge.touch(t).writes)
        continue;
      if (Judge::isThreadInsert(judge.touch(t)))
        threads.insert(source, t);
      else
        assign(op, t, write(t, source, t + 1 < end));
      // Only the first write may share its buffer with an elementwise read.
      for (std::uint32_t read = first; t == firstWrite && t + 1 < end && read < end; ++read)
        if (judge.touch(read).access == Access::ReadElementwise && judge.isNeeded(read))
          judge.hold(read, judge.placeOf(judge.touch(read).value));
    }
  }

  void assign(Op op, std::uint32_t t, std::uint32_t place) {
    const Touch &touch = judge.touch(t);
    if (op.has(kCall))
      operands[touch.operand] = place;
    else if (touch.access == Access::Expose)
      expose(t, place);
    else if (touch.result)
      survey[touch.result].place = place;
  }

  std::uint32_t view(const Touch &touch, std::uint32_t place) {
    const Type type = judge.typeOf(touch.result);
    if (touch.shape == Effects::Shape::Same)
      return place;
    if (touch.shape == Effects::Shape::Reshaped || touch.whole)
      return places.reshaped(place, type, type.hasStaticShape());
    place = places.window(place, touch.window);
    if (type.rank() != places.windows[touch.window].size())
      return places.reshaped(place, type, true);
    if (place != kNowhere && type.hasStaticShape())
      places[place].shape = type.id();
    return place;
  }

  /// Returns the buffer that the op works on. `source` is the touch that it inserts, if any.
  std::uint32_t write(std::uint32_t t, std::uint32_t source, bool moreFollow) {
    const Touch &touch = judge.touch(t);
    const std::uint32_t whole = judge.placeOf(touch.value);
    const std::uint32_t part =
        touch.window == kNone || touch.whole ? whole : places.window(whole, touch.window);
    const std::uint32_t from = source == kNone ? kNowhere : judge.passedPlace(source);
    const bool isSelfCopy = places.coincide(from, part);
    if (!judge.write(t, part, isSelfCopy))
      return judge.freshPlace(t);
    if (isSelfCopy) {
      judge.verdicts->selfCopies.push_back(survey.opAt(touch.event).id());
    } else if (from != kNowhere && places.root(from) == places.root(part)) {
      judge.hold(source, from);
      if (judge.pending.findBrief(part) != PendingReads::kNoRead)
        judge.copy(source, CopyReason::Overlap, t);
    }
    if (moreFollow)
      judge.hold(t, part);
    return whole;
  }

  /// The tensor's buffer stays in use for as long as any memref that may alias it.
  BUFINFER_APART void expose(std::uint32_t t, std::uint32_t place) {
    Exposure &exposure = *survey.exposureOf(survey.valueOf(judge.touch(t).result));
    const Loop &around = survey.loopAt(judge.now);
    const bool escapes = exposure.escapes || exposure.lastUse >= around.end;
    if (escapes && (around.depth != 0 || isCalled) && places[place].born != judge.now)
      place = judge.copy(t, CopyReason::Escapes);
    std::uint32_t until = escapes ? count(survey.events) : exposure.lastUse;
    for (std::uint32_t l = survey.events[exposure.lastUse].loop;
         l != kNone && survey.loops[l].start > judge.now; l = survey.loops[l].parent)
      until = std::max(until, survey.loops[l].end);
    judge.pending.add(place, {until + 1, kNone - 1}, t);
    exposure.place = exposure.place == kNowhere ? place : places.anywhere({exposure.place, place});
  }

  /// The place of a value that is one of its sources.
  BUFINFER_HOT std::uint32_t merge(Value value) {
    sources.clear();
    bool same = true;
    for (std::uint32_t e = survey[value.id()].firstEdge; e != kNone; e = survey.edges[e].next)
      if (const std::uint32_t place = judge.passedPlace(survey.edges[e].touch); place != kNowhere) {
        sources.push_back(place);
        same = same && loops.isSame(place, sources[0], value.type());
      }
    return same && !sources.empty() ? sources[0] : places.anywhere(sources);
  }

  /// What an unknown op defines may alias its operands and whatever its regions have yielded.
  BUFINFER_APART std::uint32_t unknown(Op op, bool withYields) {
    sources.clear();
    const auto add = [&](Op user) {
      for (std::uint32_t i = 0; i < user.operands().size(); ++i)
        if (const std::uint32_t t = survey.touchOf(user.use(i));
            t != kNone && judge.touch(t).access != Access::ReadApart)
          sources.push_back(judge.placeOf(judge.touch(t).value));
    };
    add(op);
    for (std::uint32_t i = 0; withYields && i < op.numRegions(); ++i)
      for (const Block block : op.region(i).blocks())
        add(block.terminator());
    std::uint32_t place = sources.size() == 1 ? sources[0] : places.anywhere(sources);
    if (place == kNowhere)
      place = places.buffer({}, 0, true);
    return place;
  }

  BUFINFER_APART std::uint32_t fromMemory(Op op, const Facts &facts, Type type) {
    const Exposure *exposure = survey.exposureOf(op.operand(0));
    const std::uint32_t exposed = exposure ? places.resolve(exposure->place) : kNowhere;
    // A caller cannot protect its own tensors from a write to memory that it did not pass.
    if (!facts.exclusive)
      return places.within(calls.inMemory(exposed), !facts.writable || isCalled);
    return exposed != kNowhere ? places.within(exposed, !facts.writable)
                               : places.buffer(type, 0, !facts.writable);
  }

  BUFINFER_HOT void defineResults(std::uint32_t event) {
    const Op op = survey.opAt(event);
    if (const Summary *summary = survey.summaryOf(op))
      return calls.defineResults(op, *summary, operands);
    std::uint32_t aliased = kNowhere;
    for (const Value result : op.results()) {
      if (!result.type().isTensor())
        continue;
      const Facts &facts = survey[result.id()];
      std::uint32_t place = facts.place;
      if (facts.flow != Flow::Kind::Unknown) {
        place = flowResult(result);
      } else if (facts.origin == Origin::Unknown) {
        aliased = aliased != kNowhere ? aliased : unknown(op, true);
        place = places.within(aliased, true);
      } else if (facts.origin == Origin::Memory) {
        place = fromMemory(op, facts, result.type());
      } else if (facts.origin != Origin::Operand) {
        place = places.buffer(result.type(), facts.writable ? judge.now : 0, !facts.writable);
      }
      judge.define(result.id(), place);
    }
  }

  BUFINFER_APART std::uint32_t flowResult(Value result) {
    if (survey[result.id()].flow == Flow::Kind::Merge)
      return merge(result);
    flowInto(result, &links, flow);
    return flow.kind == Flow::Kind::LoopResult ? loops.resultOf(flow.partner)
                                               : threads.close(flow.partner);
  }

  void enter(Block block) {
    arguments.clear();
    for (const Value argument : block.arguments())
      if (argument.type().isTensor())
        arguments.push_back(argument);
    const Flow::Kind kind = survey[arguments[0].id()].flow;
    if (kind == Flow::Kind::SharedOutput)
      return threads.open(arguments);
    if (loops.isCarried(arguments[0]))
      return loops.open(arguments);
    const bool isEntry = block.isEntry() && block.parent().has(kFunction);
    const std::uint32_t aliased =
        kind == Flow::Kind::Unknown && !isEntry ? unknown(block.parent(), false) : kNowhere;
    for (const Value argument : arguments) {
      if (isEntry)
        calls.defineArgument(argument);
      else
        judge.define(argument.id(),
                     kind == Flow::Kind::Unknown ? places.within(aliased, true) : merge(argument));
    }
  }

  /// In a loop of two regions, the first must hand each iter_arg on to the second.
  void checkConditions(Op op) {
    if (!judge.options.requireEquivalentYields || !op.definition().laterTerminator)
      return;
    for (const Value result : op.results()) {
      if (!result.type().isTensor() || survey[result.id()].flow != Flow::Kind::Merge)
        continue;
      const std::uint32_t t = survey.edges[survey[result.id()].firstEdge].touch;
      const Value iterArg = op.body().argument(result.index());
      if (!iterArg.type().isTensor() ||
          !loops.isSame(judge.passedPlace(t), judge.placeOf(iterArg.id()), result.type()))
        loops.requireEquivalent(t, result.index(), "Condition arg");
    }
  }

  Survey &survey;
  Places &places;
  const Links &links;
  Judge judge;
  Liveness liveness;
  LoopPlanner loops;
  ThreadPlanner threads;
  CallPlanner calls;
  bool isCalled = false;
  Flow flow;
  std::vector<Value> arguments;
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> operands; ///< The places of a call's operands.
};

} // namespace bufinfer::detail
