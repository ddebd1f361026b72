// Enters the reads of each tensor when it is defined: which part of it, and until when.
#pragma once

#include "bufinfer/plan/placement/read_index.hpp"
#include "bufinfer/plan/survey/survey.hpp"

namespace bufinfer::planning {

class PendingReads : public ReadIndex {
public:
  PendingReads(Survey &surveyed, Places &all)
      : ReadIndex(all), survey(surveyed), tables(surveyed.tables), timeline(surveyed.timeline),
        geometry(surveyed.geometry), forest(all) {}

  /// The reads of another function follow, or those of the same one under other summaries.
  void restart(EventId start) {
    ReadIndex::restart(timeline.at(start));
    ++walk;
  }

  /// `value` lives in `place` from `when` on.
  BUFINFER_HOT void expectReads(ValueId value, PlaceId place, EventId when) {
    if (!survey[value].reader || survey[value].undefined || !place)
      return;
    for (UseId use = tables[value].lastUse; use; use = tables[use].previous)
      if (survey[use].reader && !survey[use].isRefilled && !survey.isThreadInsert(use))
        expect(use, place, when);
  }

  /// The values that a cycle of blocks defines are now read by what follows it.
  BUFINFER_APART void leaveCycle(LoopId cycle, EventId when) {
    for (DeferralId d = exchange(deferredBy[cycle], {}); d; d = deferrals[d].next) {
      const Deferral deferral = deferrals[d];
      const LoopId outermost =
          timeline.outermostBefore(timeline[when].loop, timeline.eventOf(deferral.use));
      if (const PlaceId place = forest.resolve(deferral.place); outermost)
        defer(deferral.use, place, outermost);
      else
        expect(deferral.use, place, when);
    }
  }

private:
  using DeferralId = Id<struct DeferredRead>;

  struct Deferral {
    UseId use;
    PlaceId place;
    DeferralId next;
  };

  struct KnownHoles {
    std::uint32_t walk = 0;
    HoleId first{};
  };

  /// A value that is read after its cycle of blocks is needed only on the way out: on the way
  /// round, it is defined anew.
  BUFINFER_APART void defer(UseId use, PlaceId place, LoopId cycle) {
    deferredBy[cycle] = deferrals.add({use, place, deferredBy.lookup(cycle)});
    add({place, timeline[cycle].lastExit, use});
  }

  void expect(UseId use, PlaceId place, EventId when) {
    const EventId event = timeline.eventOf(use);
    if (timeline.loopAt(when).end < event)
      return defer(use, place, timeline[when].loop);
    // A read inside a loop that the value comes from outside of comes again, until that loop ends.
    const LoopId repeating = timeline.outermostSince(when, event);
    const Moment until = timeline.at(repeating ? timeline[repeating].end : event);
    const Use &read = tables[use];
    if (survey[use].reader == use) // The op itself reads it.
      return add({place, until, use});
    if (read.inserted)
      return add({unwritten(use, place, repeating), until, use});
    const WindowId window = read.result && !read.writes ? tables[read.result].window : WindowId();
    const PartId part = window ? geometry.partOf(window) : PartId();
    if (part && geometry.isFixed(part, event, repeating))
      add({forest.window(place, part), until, use});
    else if (!part || !repeating || !expectOwnChunk(use, place, part, repeating))
      add({place, until, use});
  }

  /// If each run of some loops reads a chunk of its own, this run's chunk is dead once it has been
  /// read, and only the rest is needed until the loops end.
  BUFINFER_APART bool expectOwnChunk(UseId use, PlaceId place, PartId part, LoopId outermost) {
    const EventId event = timeline.eventOf(use);
    LoopId inner = outermost;
    while (inner && geometry.isPrivateToEachRun(part, inner))
      inner = timeline.outermostSince({timeline[inner].start.index + 1}, event);
    if (inner == outermost || !geometry.isFixed(part, event, inner))
      return false;
    add({forest.window(place, part), timeline.at(inner ? timeline[inner].end : event), use});
    add({forest.rest(place, forest.holes.only(part)), timeline.at(timeline[outermost].end), use});
    return true;
  }

  /// The part of its destination that an insert passes on.
  BUFINFER_APART PlaceId unwritten(UseId insert, PlaceId place, LoopId repeating) {
    const PartId part = holeOf(insert, repeating);
    if (!part)
      return place;
    if (holesByInsert.lookup(insert).walk == walk)
      return forest.rest(place, holesByInsert.lookup(insert).first);
    chain.assign(1, insert);
    parts.assign(1, part);
    for (UseId next = repeating ? UseId() : nextInsert(insert); next; next = nextInsert(next)) {
      chain.push_back(next);
      parts.push_back(holeOf(next, {}));
    }
    const HoleId first = parts.size() == 1 ? forest.holes.only(part) : forest.holes.add(parts);
    for (std::uint32_t i = 0; i < chain.size(); ++i)
      holesByInsert[chain[i]] = {walk, {first.index + i}};
    return forest.rest(place, first);
  }

  PartId holeOf(UseId insert, LoopId repeating) {
    const PartId part = survey.partWrittenBy(insert);
    return part && geometry.isFixed(part, timeline.eventOf(insert), repeating) ? part : PartId();
  }

  /// The insert into the result of `insert`, if that is its only reader and in the same block.
  UseId nextInsert(UseId insert) {
    const ValueId result = tables[insert].result;
    if (!result || tables[result].view != View::Same)
      return {};
    UseId only;
    for (UseId use = tables[result].lastUse; use; use = tables[use].previous)
      if (survey[use].reader && exchange(only, use))
        return {};
    const bool follows = only && only > insert && survey[only].reader != only &&
                         tables[tables[only].op].block == tables[tables[insert].op].block;
    return follows && holeOf(only, {}) ? only : UseId();
  }

  Survey &survey;
  const Tables &tables;
  const Timeline &timeline;
  Geometry &geometry;
  Places &forest;
  std::uint32_t walk = 0;
  Table<DeferralId, Deferral> deferrals;
  SparseTable<LoopId, DeferralId> deferredBy;
  SparseTable<UseId, KnownHoles> holesByInsert;
  Vector<UseId> chain;
  Vector<PartId> parts;
};

} // namespace bufinfer::planning
