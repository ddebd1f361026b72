// Ownership across loops, which spares the walk a fixpoint.
//
// A loop that may write an iter_arg must *own* it: it takes the init as a write does, and each
// iteration hands the next a buffer that nothing else refers to. Which buffer that is does not
// matter, so swaps are free. An iter_arg that is only read is *borrowed*, and may be any buffer
// that the loop does not write. Either way, what holds in one walk of the body holds in every
// iteration.
#pragma once

#include "bufinfer/plan/placement/writes.hpp"

namespace bufinfer::planning {

class Loops {
public:
  Loops(WalkState &walk, Writes &writer)
      : state(walk), tables(walk.tables), timeline(walk.timeline), survey(walk.survey),
        places(walk.places), writes(writer) {}

  /// Whether a value flows into `argument` from later on.
  bool isCarried(ValueId argument) const {
    bool fromLater = false;
    if (tables[argument].origin == Origin::Flow)
      survey.forEachSource(argument, [&](UseId use, bool) {
        fromLater = fromLater || timeline.eventOf(use) > state.now;
      });
    return fromLater;
  }

  /// Starts a loop at the block whose tensor `arguments` it carries.
  BUFINFER_APART void open(Span<ValueId> arguments) {
    const Loop &loop = timeline.loopAt(state.now);
    const std::uint32_t first = heads.size();
    for (const ValueId argument : arguments)
      heads.push_back({.argument = argument,
                       .event = state.now,
                       .isOwned = survey[argument].firstWrite < loop.end &&
                                  !tables[state.function].facts.copiesBeforeWrite});
    claims.clear();
    forEachArrival(first, false, [&](Head &head, UseId init) {
      const PlaceId place = head.isOwned ? writes.decide(init) : state.pass(init);
      if (head.isOwned || survey.isNeeded(init)) {
        state.inUse.hold(place, init);
        claims.push_back({place, timeline.at(loop.end), init});
      }
      head.init = !head.init || head.init == place ? place : places.anywhere({head.init, place});
      state.inheritHome(head.argument, init);
    });
    for (const ReadIndex::Read &claim : claims)
      state.pending.add(claim);
    for (std::uint32_t h = first; h < heads.size(); ++h)
      define(heads[h]);
  }

  /// Ends the loop that ends now: decides what it yields, and what its iter_args really were.
  void close() {
    std::uint32_t first = heads.size();
    while (first > 0 && timeline.loopAt(heads[first - 1].event).end == state.now)
      --first;
    if (first == heads.size())
      return;
    forEachArrival(first, true, [&](Head &head, UseId yielded) { yield(head, yielded); });
    settle(first);
    heads.dropTo(first);
  }

  /// The place of the result that an iter_arg becomes.
  PlaceId resultOf(ValueId iterArg) {
    const PlaceId place = state.placeOf(iterArg);
    return changesBuffer.lookup(iterArg) ? places.within(place) : place;
  }

  /// If that is forbidden, refuses a loop that passes on another buffer than it was given.
  BUFINFER_APART void requireEquivalent(UseId use, std::uint32_t number, const char *what) const {
    const ValueId value = tables[use].value;
    if (state.options.requireEquivalentYields)
      state.refuse({tables.locationOf(tables[use].op),
                    detail::concat(
                        {what, " #", number, " is not equivalent to the corresponding iter bbArg"}),
                    {{tables.locationOf(value),
                      detail::concat({tables.nameOf(value), " is defined here"})}}});
  }

private:
  /// An iter_arg of a loop that is open.
  struct Head {
    ValueId argument;
    EventId event; ///< Of its block.
    bool isOwned;
    bool keepsBuffer = true;     ///< Each iteration yields the buffer that it was given.
    bool yieldsReadOnly = false; ///< Some iteration yields a buffer that is not writable.
    PlaceId init{};
    PlaceId place{};   ///< As the body sees it.
    PlaceId yielded{}; ///< May be any of the other buffers that are yielded.
  };

  struct Arrival {
    BranchId branch;
    bool isOwned;
    std::uint32_t head;
    UseId use;
  };

  /// Calls `visit` for each operand that enters the heads from `first` on, or that goes back to
  /// them. Those of one branch are in use together. The borrowed ones go first, so that it is an
  /// owner who copies.
  template <class Visit>
  void forEachArrival(std::uint32_t first, bool goesBack, const Visit &visit) {
    arrivals.clear();
    for (std::uint32_t h = first; h < heads.size(); ++h)
      for (const Flow &flow : tables.flowsInto(heads[h].argument))
        if (const EventId event = timeline.eventOf(flow.use);
            event && (event > heads[h].event) == goesBack)
          arrivals.push_back({flow.branch, heads[h].isOwned, h, flow.use});
    stableSort(arrivals.begin(), arrivals.end(), [](const Arrival &a, const Arrival &b) {
      return a.branch != b.branch ? a.branch < b.branch : !a.isOwned && b.isOwned;
    });
    BranchId branch;
    for (const Arrival &arrival : arrivals) {
      if (exchange(branch, arrival.branch) != arrival.branch)
        state.inUse.release();
      visit(heads[arrival.head], arrival.use);
    }
    state.inUse.release();
  }

  void define(Head &head) {
    const Type type = tables[head.argument].type;
    if (!head.init)
      head.init = state.newBuffer(type);
    head.place =
        state.standIn(head.init, type,
                      {.born = head.isOwned ? state.now : EventId{0}, .isBorrowed = !head.isOwned});
    state.define(head.argument, head.place);
  }

  void yield(Head &head, UseId use) {
    const Value &argument = tables[head.argument];
    const PlaceId given = state.pass(use);
    const std::optional<Conflict> conflict = given ? findConflict(head, use, given) : std::nullopt;
    const PlaceId place = conflict ? state.copy(use, conflict->reason, conflict->other) : given;
    if (head.isOwned || survey.isNeeded(use))
      state.inUse.hold(place, use);
    if (state.isSame(place, head.place, argument.type))
      return;
    if (timeline.loopAt(head.event).op)
      requireEquivalent(use, tables[use].operand, "Yield operand");
    if (places[place].isDetached && places.marksOf(head.place).mustBeReached)
      writes.refuseDetached(use);
    const bool isOwnPart = places[place].buffer == places[head.place].buffer;
    head.keepsBuffer = false;
    head.yieldsReadOnly =
        head.yieldsReadOnly || (isOwnPart ? places[place].readOnly : !places.isWritable(place));
    head.yielded = places.anywhere({head.yielded, place});
  }

  /// Why the next iteration cannot have the buffer in `place`.
  std::optional<Conflict> findConflict(const Head &head, UseId use, PlaceId place) {
    const bool isOuter = places.bufferOf(place).born <= timeline.loopAt(head.event).start;
    if (!head.isOwned) {
      const bool isChanged = isOuter && places.lastChangeInGroup(place) > head.event;
      return isChanged && survey.isNeeded(use) ? std::optional(Conflict{CopyReason::NotOwned})
                                               : std::nullopt;
    }
    if (!places.isWritable(place))
      return Conflict{CopyReason::ReadOnly};
    if (const UseId other = state.inUse.find(place); isOuter || other)
      return Conflict{CopyReason::NotOwned, other};
    return std::nullopt;
  }

  /// Owned iter_args that change their buffers may trade them, but never share one.
  void settle(std::uint32_t first) {
    PlaceId traded;
    for (const Head &head : heads.above(first))
      if (head.isOwned && !head.keepsBuffer)
        traded = places.anywhere({traded, head.init, head.yielded, head.place});
    for (const Head &head : heads.above(first)) {
      PlaceId real = head.init;
      if (!head.keepsBuffer && head.isOwned) {
        real = places.share(traded);
      } else if (!head.keepsBuffer) {
        real = places.anywhere({head.init, head.yielded, head.place});
        places.setReadOnly(real, head.yieldsReadOnly || !places.isWritable(head.init));
      }
      places.settle(head.place, real);
      changesBuffer[head.argument] = !head.keepsBuffer;
    }
  }

  WalkState &state;
  const Tables &tables;
  const Timeline &timeline;
  Survey &survey;
  Places &places;
  Writes &writes;
  Vector<Head> heads; ///< Of the open loops, innermost last.
  Vector<Arrival> arrivals;
  Vector<ReadIndex::Read> claims; ///< A loop needs its inits until it ends.
  SparseTable<ValueId, bool> changesBuffer;
};

} // namespace bufinfer::planning
