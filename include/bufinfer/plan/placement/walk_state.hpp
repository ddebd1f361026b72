// What the parts of a walk along the timeline share: where each tensor lives, what is still to be
// read, and what has been decided so far.
#pragma once

#include "bufinfer/plan/options.hpp"
#include "bufinfer/plan/placement/constraints.hpp"
#include "bufinfer/plan/placement/operands_in_use.hpp"
#include "bufinfer/plan/placement/pending_reads.hpp"

namespace bufinfer::planning {

/// What a round of planning leaves behind.
struct Placed {
  explicit Placed(const Survey &survey)
      : places(survey.geometry), placeOf(survey.tables.values.size()),
        refusals(survey.tables.functions.size()), numWrites(survey.tables.functions.size()) {
    choices.uses.reset(survey.tables.uses.size());
    choices.values.reset(survey.tables.values.size());
    places.reserve(std::size_t{2} * survey.tables.values.size());
  }

  Places places;
  Table<ValueId, PlaceId> placeOf;
  Choices choices;
  Table<FunctionId, SharedDiagnostic> refusals;
  Table<FunctionId, std::uint32_t> numWrites;
};

class WalkState {
public:
  WalkState(Survey &surveyed, const PlanOptions &settings, Constraints &learned, Placed &into)
      : tables(surveyed.tables), timeline(surveyed.timeline), survey(surveyed), options(settings),
        constraints(learned), placed(into), places(into.places), choices(into.choices),
        pending(surveyed, places), exposed(places), inUse(places), worksOn(tables.uses.size()),
        homeOf(tables.values.size()), constraintsAtStart(learned.size()) {}

  void restart(FunctionId id) {
    function = id;
    now = timeline.eventsOf(id)[0];
    pending.restart(now);
    exposed.restart(timeline.at(now));
    placed.refusals[id] = {};
    placed.numWrites[id] = 0;
  }

  void advance(EventId event) {
    now = event;
    pending.advance(timeline.at(event));
    exposed.advance(timeline.at(event));
    inUse.release();
  }

  /// Whether this round has added a constraint, so that what it decides will not be used.
  bool isVoid() const { return constraints.size() != constraintsAtStart; }

  PlaceId placeOf(ValueId value) {
    if (timeline.definitionOf(value) > now) // Used before its definition, as a graph allows.
      return places.constant(tables[value].type);
    return placed.placeOf[value] = places.resolve(placed.placeOf[value]);
  }

  /// A tensor lives in `place` from now on, and its reads are pending there.
  BUFINFER_HOT void define(ValueId value, PlaceId place) {
    if (const OpId write = constraints.savedFrom(value)) {
      choices.values.edit(value).savedFrom = write;
      place = copyOf(place, tables[value].type);
      homeOf[value] = {};
    }
    placed.placeOf[value] = place;
    // The place of a constant is never writable, so no write asks for its reads.
    if (tables[value].origin != Origin::Fresh || tables[value].writable)
      pending.expectReads(value, place, now);
  }

  /// The buffer that an op gets for an operand that it does not write.
  PlaceId pass(UseId use) {
    const Pin pin = constraints.pinOf(use);
    return worksOn[use] =
               pin.isSet ? copy(use, pin.reason, pin.conflict) : placeOf(tables[use].value);
  }

  /// Gives an operand a new buffer, and returns that.
  BUFINFER_APART PlaceId copy(UseId use, CopyReason reason, UseId conflict = {}) {
    decide(use, reason, conflict);
    const Type type = tables.valueOf(use).type;
    return worksOn[use] =
               isForType(reason) ? copyOf(placeOf(tables[use].value), type) : newBuffer(type);
  }

  /// Notes that an operand is not in place.
  void decide(UseId use, CopyReason reason, UseId conflict) {
    UseChoice &choice = choices.uses.edit(use);
    choice.placement = survey.isNeeded(use) ? Placement::Copied : Placement::Allocated;
    choice.reason = reason;
    choice.isRefilled = survey[use].isRefilled;
    choice.conflict = readerBehind(conflict, use);
    if (conflict && choice.placement == Placement::Copied)
      blame(tables[conflict].value);
  }

  /// A user wants to see the op that reads, not the view or the branch that leads there.
  UseId readerBehind(UseId conflict, UseId write) const {
    const bool isLater = conflict && tables[conflict].op != tables[write].op;
    return isLater && survey[conflict].reader ? survey[conflict].reader : conflict;
  }

  /// If `value` was moved to where it now forces a copy, the next round leaves it alone.
  void blame(ValueId value) {
    if (const HomeId home = homeOf[value];
        home && choices.homes[home].reason == MoveReason::EndsThere)
      constraints.veto(choices.homes[home].resident, MoveReason::EndsThere);
  }

  PlaceId newBuffer(Type type) { return places.add({.born = now}, {.shape = type}); }

  /// The buffer through which the body of a loop sees `outer`, until the loop has ended.
  PlaceId standIn(PlaceId outer, Type type, Buffer buffer) {
    if (outer)
      buffer.standFor(places.bufferOf(outer));
    return places.add(buffer, {.isDetached = outer && places[outer].isDetached, .shape = type});
  }

  /// `value` may be the buffer that an op got for `use`.
  void inheritHome(ValueId value, UseId use) {
    const UseChoice &choice = choices.uses[use];
    if (!homeOf[value])
      homeOf[value] =
          choice.placement == Placement::InPlace ? homeOf[tables[use].value] : choice.home;
  }

  /// What the op of `use` changes, if it works on `whole`.
  PlaceId partWritten(UseId use, PlaceId whole) {
    if (const WindowId spared = choices.uses[use].spared) [[unlikely]]
      return places.rest(whole, places.holes.only(survey.geometry.partOf(spared)));
    return places.window(whole, survey.partWrittenBy(use));
  }

  /// The window that an operand is assembled into, if the result lives in `place`.
  PlaceId windowOf(UseId id, PlaceId place) {
    const Use &use = tables[id];
    return view(place, tables[use.assembledInto].type, use.window ? View::Window : View::Same,
                use.window, tables[use.value].type);
  }

  /// The place of a view, given that of its source.
  PlaceId view(PlaceId place, Type from, View how, WindowId window, Type type) {
    const PartId part = how == View::Window ? survey.geometry.partOf(window) : PartId();
    if (how == View::Same)
      return place;
    if (how == View::Some)
      return places.within(place);
    if (!part || survey.geometry.isWhole(part, from, type))
      return places.reshaped(place, type.hasStaticShape() ? type : Type());
    if (type.rank() != survey.geometry[part].rank)
      return places.reshaped(places.window(place, part), type);
    return places.window(place, part, type.hasStaticShape() ? type : Type());
  }

  /// Whether `place` is certain to be `other`, with the same indices, for a tensor of this type.
  bool isSame(PlaceId place, PlaceId other, Type type) const {
    return place == other || !place ||
           (type.hasStaticShape() && places.extent(place) == places.extent(other));
  }

  /// Keeps the function's first refusal.
  BUFINFER_APART void refuse(Diagnostic error) const {
    if (!placed.refusals[function])
      placed.refusals[function] = detail::share(std::move(error));
  }

  const Tables &tables;
  const Timeline &timeline;
  Survey &survey;
  const PlanOptions &options;
  Constraints &constraints;
  Placed &placed;
  Places &places;
  Choices &choices;

  FunctionId function;
  EventId now;
  PendingReads pending;
  ReadIndex exposed; ///< Tensors whose memory the host still uses as a buffer of its own.
  OperandsInUse inUse;
  Table<UseId, PlaceId> worksOn; ///< The buffer that each op has got for each operand.
  Table<ValueId, HomeId> homeOf; ///< The home that a tensor lives in, or its source did.

private:
  /// A new buffer that the program does not expect, and that writes to `original` may get lost in.
  PlaceId copyOf(PlaceId original, Type type) {
    const bool isDetached =
        original && (places.bufferOf(original).isVisible || places[original].isDetached);
    return places.add({.born = now}, {.isDetached = isDetached, .shape = type});
  }

  std::size_t constraintsAtStart;
};

} // namespace bufinfer::planning
