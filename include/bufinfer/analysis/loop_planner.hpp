// Ownership across loops.
//
// A loop that may write an iter_arg must own it: it takes the init as a write does, and each
// iteration hands the next a buffer that nothing else refers to. Which buffer that is does not
// matter, so swaps are free. An iter_arg that is only read is borrowed, and may be any buffer
// that the loop does not write.
#pragma once

#include "bufinfer/analysis/judge.hpp"

namespace bufinfer::detail {

class LoopPlanner {
public:
  explicit LoopPlanner(Judge &judge) : judge(judge), survey(judge.survey), places(judge.places) {}

  /// Whether a value flows into `argument` from later on.
  bool isCarried(Value argument) {
    for (std::uint32_t e = survey[argument.id()].firstEdge; e != kNone; e = survey.edges[e].next)
      if (judge.touch(survey.edges[e].touch).event > judge.now)
        return true;
    return false;
  }

  /// Starts a loop at the block whose tensor `arguments` it carries.
  void open(Span<Value> arguments) {
    const Loop &loop = survey.loopAt(judge.now);
    const std::uint32_t first = count(heads);
    for (const Value argument : arguments) {
      const bool owned =
          survey[argument.id()].firstWrite < loop.end && !loop.tangled && !survey.copyBeforeWrite;
      heads.push_back({.argument = argument.id(),
                       .loop = survey.events[judge.now].loop,
                       .event = judge.now,
                       .owned = owned});
    }
    forEachEdge(first, count(heads), false, [&](Head &head, std::uint32_t t) {
      std::uint32_t place = head.owned ? judge.placeOf(judge.touch(t).value) : judge.passedPlace(t);
      if (head.owned && !judge.write(t, place))
        place = judge.freshPlace(t);
      if (head.owned || judge.isNeeded(t)) {
        judge.hold(t, place);
        claims.emplace_back(place, t);
      }
      head.init =
          head.init == kNowhere || head.init == place ? place : places.anywhere({head.init, place});
    });
    for (const auto &[place, t] : std::exchange(claims, {}))
      judge.pending.add(place, survey.at(loop.end), t);
    for (std::uint32_t h = first; h < heads.size(); ++h) {
      Head &head = heads[h];
      head.place = places.buffer(judge.typeOf(head.argument), head.owned ? judge.now : 0);
      places[head.place].borrowed = !head.owned;
      judge.define(head.argument, head.place);
    }
  }

  /// Ends the loops that end now: decides what they yield, and what their iter_args really were.
  void close() {
    while (!heads.empty() && survey.loops[heads.back().loop].end <= judge.now) {
      std::uint32_t first = count(heads);
      while (first > 0 && heads[first - 1].loop == heads.back().loop)
        --first;
      for (std::uint32_t from = first, to = first; from < heads.size(); from = to) {
        while (to < heads.size() && heads[to].event == heads[from].event)
          ++to;
        forEachEdge(from, to, true, [&](Head &head, std::uint32_t t) { yield(head, t); });
      }
      settle(first);
      heads.resize(first);
    }
  }

  /// The place of the result that an iter_arg becomes.
  std::uint32_t resultOf(Value iterArg) {
    const std::uint32_t place = judge.placeOf(iterArg.id());
    return changes[iterArg.id().index] ? places.within(place) : place;
  }

  /// Whether `place` is certain to be the buffer `head`, indexed in the same way.
  bool isSame(std::uint32_t place, std::uint32_t head, Type type) const {
    return place == head || place == kNowhere ||
           (type.hasStaticShape() && places.extent(place) == places.extent(head));
  }

  void requireEquivalent(std::uint32_t t, std::uint32_t number, const char *what) {
    const Use use = survey.useOf(t);
    if (judge.options.requireEquivalentYields)
      judge.fail(
          {use.op().location(),
           concat({what, " #", number, " is not equivalent to the corresponding iter bbArg"}),
           {{use.value().location(), use.value().name() + " is defined here"}}});
  }

private:
  struct Head {
    ValueId argument;
    std::uint32_t loop;
    std::uint32_t event;
    bool owned;
    bool keepsBuffer = true; ///< Each iteration yields the buffer that it was given.
    bool readOnly = false;   ///< Some iteration yields a buffer that is not writable.
    std::uint32_t init = kNowhere;
    std::uint32_t place = kNowhere;
    std::uint32_t edge = kNone;
    std::uint32_t yielded = kNowhere; ///< May be any of the other buffers that are yielded.
  };

  /// Calls `visit` for the operands of each branch into the heads of one block, or of each branch
  /// back to them. Within a branch the borrowed ones go first, so that it is an owner who copies.
  template <class Visit>
  void forEachEdge(std::uint32_t from, std::uint32_t to, bool backwards, const Visit &visit) {
    for (std::uint32_t h = from; h < to; ++h)
      heads[h].edge = survey[heads[h].argument].firstEdge;
    while (heads[from].edge != kNone) {
      judge.pending.nextStep();
      const bool wanted = (judge.touch(survey.edges[heads[from].edge].touch).event >
                           heads[from].event) == backwards;
      for (const bool owned : {false, true})
        for (std::uint32_t h = from; wanted && h < to; ++h)
          if (heads[h].owned == owned)
            visit(heads[h], survey.edges[heads[h].edge].touch);
      for (std::uint32_t h = from; h < to; ++h)
        heads[h].edge = survey.edges[heads[h].edge].next;
    }
    judge.pending.nextStep();
  }

  void yield(Head &head, std::uint32_t t) {
    const Loop &loop = survey.loops[head.loop];
    std::uint32_t place = judge.passedPlace(t);
    const bool outer = place != kNowhere && places[place].born <= loop.start;
    if (judge.given) {
      // Nothing to decide.
    } else if (!head.owned) {
      if (judge.isNeeded(t) && outer && places[places.root(place)].lastWrite > head.event)
        place = judge.copy(t, CopyReason::NotOwned);
    } else if (!places.isWritable(place)) {
      place = judge.copy(t, CopyReason::ReadOnly);
    } else if (const std::uint32_t other = judge.pending.findBrief(place);
               outer || other != PendingReads::kNoRead) {
      place = judge.copy(t, CopyReason::NotOwned, other);
    }
    if (head.owned || judge.isNeeded(t))
      judge.hold(t, place);
    if (isSame(place, head.place, judge.typeOf(head.argument)))
      return;
    if (survey[head.argument].flow == Flow::Kind::LoopCarried)
      requireEquivalent(t, judge.touch(t).operand, "Yield operand");
    head.keepsBuffer = false;
    head.readOnly = head.readOnly || (places[place].top == head.place ? places[place].readOnly
                                                                      : !places.isWritable(place));
    head.yielded = places.anywhere({head.yielded, place});
  }

  /// Owned iter_args that change their buffers may trade them, but never share one.
  void settle(std::uint32_t first) {
    std::uint32_t traded = kNowhere;
    for (std::uint32_t h = first; h < heads.size(); ++h) {
      Head &head = heads[h];
      if (head.init == kNowhere)
        head.init = places.buffer(judge.typeOf(head.argument), judge.now);
      if (head.owned && !head.keepsBuffer)
        traded = places.anywhere({traded, head.init, head.yielded, head.place});
    }
    for (std::uint32_t h = first; h < heads.size(); ++h) {
      const Head &head = heads[h];
      std::uint32_t real = head.init;
      if (!head.keepsBuffer && head.owned) {
        real = places.share(traded);
      } else if (!head.keepsBuffer) {
        real = places.anywhere({head.init, head.yielded, head.place});
        places[real].readOnly = head.readOnly || !places.isWritable(head.init);
      }
      places.settle(head.place, real);
      changes[head.argument.index] = !head.keepsBuffer;
    }
  }

  Judge &judge;
  Survey &survey;
  Places &places;
  std::vector<Head> heads; ///< Of the open loops, innermost last.
  std::vector<std::pair<std::uint32_t, std::uint32_t>>
      claims;              ///< The place and touch of each init.
  SideTable<bool> changes; ///< By iter_arg: it does not keep its buffer.
};

} // namespace bufinfer::detail
