// The shared outputs of parallel loops. Each thread may write in place only the windows that it
// inserts, and must not see what other threads write.
#pragma once

#include "bufinfer/analysis/judge.hpp"

namespace bufinfer::detail {

class ThreadPlanner {
public:
  explicit ThreadPlanner(Judge &judge) : judge(judge), survey(judge.survey), places(judge.places) {}

  /// Starts the loop whose body has these shared outputs.
  void open(Span<Value> arguments) {
    const Op op = arguments[0].owner();
    const std::uint32_t end = survey[op.result(0).id()].event;
    const bool concurrent = op.definition().runs(op) == Runs::InParallel;
    // The originals that threads read come first, so that no other output is filled in there.
    openings.clear();
    for (const Value argument : arguments) {
      const std::uint32_t t = survey.edges[survey[argument.id()].firstEdge].touch;
      const std::uint32_t original = judge.placeOf(judge.touch(t).value);
      const std::uint32_t holes = insertedWindows(argument);
      const std::uint32_t stray =
          concurrent && holes != kNone && judge.isNeeded(t) ? strayRead(argument, holes) : kNone;
      if (stray != kNone)
        judge.pending.add(original, survey.at(end), t);
      openings.push_back({argument, t, original, holes, stray});
    }
    for (const auto &[argument, t, original, holes, stray] : openings) {
      std::uint32_t filled = original;
      if (stray != kNone) {
        ++judge.verdicts->writes;
        judge.verdicts->originals.push_back(argument.id());
        filled = judge.copy(t, CopyReason::ThreadsRead, stray);
      } else if (!judge.write(t, original)) {
        filled = judge.freshPlace(t);
      }
      judge.pending.add(filled, survey.at(end), t);
      const std::uint32_t inside = places.buffer(argument.type(), judge.now);

      outputs[argument.id().index] = {inside, filled};
      if (concurrent || !isOverwritten(argument))
        judge.pending.add(holes == kNone ? inside : places.rest(inside, holes), survey.at(end), t);
      judge.define(argument.id(), stray != kNone ? original : inside);
    }
  }

  /// A thread's insert of touch `source` into the shared output of touch `dest`.
  BUFINFER_APART void insert(std::uint32_t source, std::uint32_t dest) {
    const Touch &into = judge.touch(dest);
    const std::uint32_t from = judge.placeOf(judge.touch(source).value);
    const std::uint32_t inside = outputs[into.value.index].inside;
    const std::uint32_t part = places.window(inside, into.window);
    // The inserts run in their order, so an earlier one may have changed the source.
    const std::uint32_t top = places[from].top;
    const std::uint32_t holder =
        places[top].kind == Place::Kind::Anywhere ? places.root(from) : top;
    const bool changed = places[holder].lastOutput > survey[into.value].event;
    if (places.coincide(from, part))
      return judge.verdicts->selfCopies.push_back(survey.opAt(into.event).id());
    if (changed || (places.root(from) == places.root(part) && places.mayOverlap(from, part)))
      judge.copy(source, CopyReason::Overlap, dest);
    places[inside].lastOutput = places[places.root(inside)].lastOutput = judge.now;
  }

  /// Ends the loop, and returns the place of the result that `argument` fills in.
  std::uint32_t close(Value argument) {
    const Output output = outputs[argument.id().index];
    if (output.filled != kNowhere)
      places.settle(output.inside, output.filled);
    return output.filled;
  }

private:
  struct Output {
    std::uint32_t inside = kNowhere; ///< The buffer as the threads see it.
    std::uint32_t filled = kNowhere;
  };

  struct Opening {
    Value argument;
    std::uint32_t init; ///< A touch.
    std::uint32_t original;
    std::uint32_t holes;
    std::uint32_t stray;
  };

  std::uint32_t insertedWindows(Value argument) {
    std::uint32_t holes = kNone;
    ++stamp;
    for (std::uint32_t t = survey[argument.id()].lastUse; t != kNone; t = judge.touch(t).nextUse)
      if (const Touch &use = judge.touch(t); Judge::isThreadInsert(use)) {
        places.holes.push_back({use.window, std::exchange(holes, count(places.holes))});
        inserted[use.window] = stamp;
      }
    return holes;
  }

  bool isOverwritten(Value argument) {
    for (std::uint32_t t = survey[argument.id()].lastUse; t != kNone; t = judge.touch(t).nextUse)
      if (Judge::isThreadInsert(judge.touch(t)) && judge.touch(t).whole)
        return true;
    return false;
  }

  /// A read of the shared output that may reach beyond the thread's own windows.
  std::uint32_t strayRead(Value argument, std::uint32_t holes) {
    for (std::uint32_t t = survey[argument.id()].lastUse; t != kNone; t = judge.touch(t).nextUse) {
      const Touch &use = judge.touch(t);
      const bool own = use.access == Effects::Access::View && use.window != kNone &&
                       (inserted[use.window] == stamp ||
                        places.windows.covers(places.holes[holes].window, use.window));
      if (use.reader != kNone && !own && !Judge::isThreadInsert(use))
        return t;
    }
    return kNone;
  }

  Judge &judge;
  Survey &survey;
  Places &places;
  std::vector<Opening> openings;
  SideTable<Output> outputs;         ///< By argument.
  SideTable<std::uint32_t> inserted; ///< By window: the `stamp` of the last output it goes into.
  std::uint32_t stamp = 0;
};

} // namespace bufinfer::detail
