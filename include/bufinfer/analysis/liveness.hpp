// Follows a survey's edges backwards: which contents are read, which buffers may be written, and
// which may be carried round a loop. Each value is marked once, so this takes linear time.
#pragma once

#include "bufinfer/analysis/survey.hpp"

namespace bufinfer::detail {

class Liveness {
public:
  explicit Liveness(Survey &survey) : survey(survey) {}

  BUFINFER_HOT void run(Function function) {
    std::vector<Touch> &touches = survey.touches;
    for (const Value result : function.returned())
      for (std::uint32_t e = survey[result.id()].firstEdge; e != kNone; e = survey.edges[e].next)
        touches[survey.edges[e].touch].reader = survey.edges[e].touch;
    for (std::uint32_t t = count(touches); t-- > 0;)
      if (touches[t].reader == t)
        spread(touches[t].value, &Facts::reader, t, kNone, true);
    for (std::uint32_t t = 0; t < touches.size(); ++t)
      if (const Facts &facts = survey[touches[t].value];
          facts.origin == Effects::Origin::Undefined && facts.lastUse == t)
        shareUndefined(t);
    if (survey.loops.empty())
      return;
    for (const Touch &touch : touches)
      if (touch.writes)
        spread(touch.value, &Facts::firstWrite, touch.event, kNone, false);
    markCarried();
  }

private:
  /// Sets `field` of `start` and of all that flows into it, where it is still `unset`.
  template <class T> void spread(ValueId start, T Facts::*field, T mark, T unset, bool contents) {
    const auto reach = [&](ValueId value) {
      if (survey[value].*field != unset)
        return;
      survey[value].*field = mark;
      if (survey[value].firstEdge != kNone && survey[value].event != kNone)
        work.push_back(value);
    };
    for (reach(start); !work.empty();) {
      const ValueId value = work.back();
      work.pop_back();
      for (std::uint32_t e = survey[value].firstEdge; e != kNone; e = survey.edges[e].next) {
        Touch &touch = survey.touches[survey.edges[e].touch];
        if (contents && !survey.edges[e].contents)
          continue;
        if (contents && touch.reader == kNone)
          touch.reader = mark;
        reach(touch.value);
      }
    }
  }

  /// One undefined buffer, whose uses end with touch `last`, serves the most results if each goes
  /// without it whose lifetime holds that of a later one.
  void shareUndefined(std::uint32_t last) {
    std::uint32_t firstEnd = kNone;
    Block block;
    for (std::uint32_t t = last; t != kNone; t = survey.touches[t].nextUse) {
      Touch &touch = survey.touches[t];
      if (!touch.writes || !touch.result || touch.access == Effects::Access::Expose)
        continue;
      if (std::exchange(block, survey.opAt(touch.event).block()) !=
          survey.opAt(touch.event).block())
        firstEnd = kNone;
      const std::uint32_t reader = survey[touch.result].reader;
      const std::uint32_t end = reader == kNone ? touch.event : survey.touches[reader].event;
      touch.declines = end > firstEnd;
      firstEnd = std::min(firstEnd, end);
    }
  }

  /// An edge from a later event leads round a loop. Outer loops go first.
  void markCarried() {
    Buckets<ValueId> byDepth;
    std::uint32_t deepest = 0;
    for (std::uint32_t event = 0; event < survey.events.size(); ++event) {
      if (survey.events[event].kind != Event::Kind::Block)
        continue;
      const std::uint32_t depth = survey.loopAt(event).depth;
      deepest = std::max(deepest, depth);
      for (const Value argument : survey.blockAt(event).arguments())
        for (std::uint32_t e = survey[argument.id()].firstEdge; e != kNone;
             e = survey.edges[e].next)
          if (const Touch &touch = survey.touches[survey.edges[e].touch]; touch.event > event)
            byDepth.add(depth, touch.value);
    }
    byDepth.sort(deepest + 1);
    for (std::uint32_t depth = 1; depth <= deepest; ++depth)
      for (const ValueId value : byDepth[depth])
        spread(value, &Facts::carriedAt, static_cast<std::uint16_t>(depth), std::uint16_t{0},
               false);
  }

  Survey &survey;
  std::vector<ValueId> work;
};

} // namespace bufinfer::detail
