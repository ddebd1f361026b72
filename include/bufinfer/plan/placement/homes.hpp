// A new buffer may live in any place that is dead for as long as it is needed. This file finds such
// *homes*: first the place where the contents end up, and else an input that dies in the op.
//
// Moving in is a write like any other, so the conflict rules make every home safe. Whether it pays
// shows only later, and one that does not is vetoed for the next round.
#pragma once

#include "bufinfer/plan/placement/conflicts.hpp"
#include "bufinfer/plan/placement/host_memory.hpp"
#include "bufinfer/plan/survey/destinations.hpp"

namespace bufinfer::planning {

class Homes {
public:
  Homes(WalkState &walk, Conflicts &rules, const Destinations &found)
      : state(walk), tables(walk.tables), timeline(walk.timeline), survey(walk.survey),
        places(walk.places), conflicts(rules), destinations(found) {}

  void restart(HostMemory &ofFunction) {
    memory = &ofFunction;
    isEnabled = state.options.reuseBuffers && !tables[state.function].facts.copiesBeforeWrite;
    promises.clear();
  }

  /// Whether other results are being computed in the buffer of this operand, so that it must stay.
  bool isAnchored(UseId use) const { return anchored.lookup(use); }
  /// The buffer of a fresh result that had to be allocated early, or null.
  PlaceId earlyPlaceOf(ValueId result) const {
    return state.choices.values[result].allocatedBefore ? state.placed.placeOf[result] : PlaceId();
  }

  /// The same for an operand whose new buffer was allocated early, under the name of its result.
  PlaceId takeEarlyBuffer(UseId use) {
    const ValueId result = tables[use].result;
    const PlaceId place = result ? earlyPlaceOf(result) : PlaceId();
    return place && isFree({use}, place)
               ? moveIn({use}, place, {result, {}, MoveReason::EndsThere, use})
               : PlaceId();
  }

  /// Finds a home for a newcomer, and returns its place. It is null if there is none, or if the
  /// home would be `own`, the place that an operand has anyway.
  BUFINFER_HOT PlaceId settle(Newcomer newcomer, PlaceId own = {}) {
    if (!isEnabled)
      return {};
    const DestinationId destination =
        newcomer.use ? destinations.of(newcomer.use) : destinations.of(newcomer.result);
    if (destination && !state.constraints.isVetoed(newcomer, MoveReason::EndsThere)) {
      mayStray =
          destinations.mayStray(newcomer.use ? destinations.heirOf(newcomer.use) : newcomer.result);
      takesAnyStrides = isOnlyInserted(newcomer, destinations[destination].source);
      const PlaceId place = locate(destination);
      if (place && place == own)
        return {};
      if (place && isFree(newcomer, place))
        return moveToDestination(newcomer, place, destination);
    }
    if (conflicts.elementwiseInputs.empty() ||
        state.constraints.isVetoed(newcomer, MoveReason::DyingInput))
      return {};
    return moveToDyingInput(newcomer);
  }

  /// Once a function has been walked: vetoes each move that did not save what it was made for.
  void checkPromises() {
    for (const Promise &promise : promises) {
      const Destination &end = destinations[promise.destination];
      const bool isKept = tables[end.source].reading == Reading::Elementwise
                              ? state.worksOn[end.source] == state.worksOn[end.target]
                              : state.choices.uses[end.source].isAlreadyThere;
      if (!isKept || isAbandoned(promise.base))
        state.constraints.veto(promise.newcomer, MoveReason::EndsThere);
    }
  }

private:
  /// How many containers and views, one inside the other, a home may lie in.
  static constexpr unsigned kMostLevels = 16;

  struct Promise {
    Newcomer newcomer;
    DestinationId destination;
    ValueId base; ///< Of its home.
  };

  /// A way from a base to a place, as `locate` builds it.
  struct Route {
    ValueId base;
    UseId anchor; ///< The next write into the base, on the way to the destination.
    bool isBaseEarly = false;
    PlaceId place;
    Type type; ///< Of the tensor in `place`.
  };

  /// Whether the result of a write was allocated early, and its op then could not take that buffer.
  bool isAbandoned(ValueId base) const {
    if (!state.choices.values[base].allocatedBefore || tables[base].origin != Origin::Operand)
      return false;
    const HomeId taken = state.choices.uses[tables[base].source].home;
    return !taken || state.choices.homes[taken].base != base;
  }

  ValueId tensorOf(Newcomer newcomer) const {
    return newcomer.use ? tables[newcomer.use].value : newcomer.result;
  }

  OpId opOf(Newcomer newcomer) const {
    return newcomer.use ? tables[newcomer.use].op : tables[newcomer.result].op;
  }

  /// Whether the present op writes the newcomer element by element, and only the insert `source`
  /// reads it. A stride of zero then loses just the elements that the insert would lose too.
  bool isOnlyInserted(Newcomer newcomer, UseId source) const {
    const ValueId made = newcomer.use ? tables[newcomer.use].result : newcomer.result;
    return !conflicts.elementwiseInputs.empty() && tables[source].value == made &&
           tables[source].isInserted && tables[made].lastUse == source &&
           !tables[source].previous && !(newcomer.use && survey.isNeeded(newcomer.use));
  }

  /// Whether the newcomer may be written into `place` now.
  BUFINFER_HOT bool isFree(Newcomer newcomer, PlaceId place) {
    const UseId use = newcomer.use;
    const bool isFilled = use && survey.isNeeded(use);
    const ValueId tensor = use && tables[use].result ? tables[use].result : tensorOf(newcomer);
    written = {place, use && !isFilled ? state.partWritten(use, place) : place, tensor,
               timeline.startOf(opOf(newcomer))};
    if (isFilled) {
      written.whole = {};
      if (overlapsAnOperand(tables[use].op, place))
        return false;
    }
    return (use || holdsOnlyItsOwnParts(newcomer.result, place)) && !conflicts.find(written);
  }

  /// The copy into a home comes before its op, and before the copies of other operands.
  bool overlapsAnOperand(OpId op, PlaceId place) {
    constexpr std::uint32_t kMostOperands = 64;
    if (tables[op].uses.size() > kMostOperands)
      return true;
    for (const UseId use : tables[op].uses)
      if (survey.isNeeded(use) && places.overlap(state.placeOf(tables[use].value), place))
        return true;
    return false;
  }

  /// Whether each operand that is assembled into `result` is in its window of `place`, or outside.
  bool holdsOnlyItsOwnParts(ValueId result, PlaceId place) {
    for (const UseId use : tables[tables[result].op].uses)
      if (tables[use].assembledInto == result && places.overlap(state.worksOn[use], place) &&
          !places.coincide(state.worksOn[use], state.windowOf(use, place)))
        return false;
    return true;
  }

  PlaceId moveIn(Newcomer newcomer, PlaceId place, Home home) {
    home.resident = newcomer;
    const HomeId id = state.choices.homes.add(home);
    (newcomer.use ? state.choices.uses.edit(newcomer.use).home
                  : state.choices.values.edit(newcomer.result).home) = id;
    conflicts.accept(written, newcomer.use ? newcomer.use : home.cause);
    return place;
  }

  BUFINFER_APART PlaceId moveToDyingInput(Newcomer newcomer) {
    if (newcomer.use && (survey.isNeeded(newcomer.use) || tables[newcomer.use].inserted))
      return {};
    for (const UseId input : conflicts.elementwiseInputs) {
      const PlaceId place = state.worksOn[input];
      // A part would keep all of its buffer alive, and have another layout than was asked for.
      if (!place || places[places.extent(place)].kind != Place::Kind::Whole ||
          state.choices.uses[input].placement != Placement::InPlace)
        continue;
      const Buffer &buffer = places.bufferOf(place);
      if (buffer.takesResults && !buffer.isVague &&
          Destinations::canShare(tables.valueOf(input), tables[tensorOf(newcomer)]) &&
          isFree(newcomer, place))
        return moveIn(newcomer, place, {tables[input].value, {}, MoveReason::DyingInput, input});
    }
    return {};
  }

  BUFINFER_APART PlaceId moveToDestination(Newcomer newcomer, PlaceId place,
                                           DestinationId destination) {
    if (route.isBaseEarly)
      allocateEarly(route.base, opOf(newcomer));
    if (route.anchor)
      anchored[route.anchor] = true;
    if (sparing)
      state.choices.uses.edit(sparing).spared = sparedWindow;
    const List<HomeStep> list{state.choices.stepPool.size(), steps.size()};
    state.choices.stepPool.append(steps);
    promises.push_back({newcomer, destination, route.base});
    return moveIn(newcomer, place,
                  {route.base, list, MoveReason::EndsThere, destinations[destination].source});
  }

  void allocateEarly(ValueId result, OpId op) {
    while (tables[op].block != tables[tables[result].op].block)
      op = tables[tables[tables[op].block].region].op;
    state.choices.values.edit(result).allocatedBefore = op;
    state.placed.placeOf[result] = earlyPlace;
  }

  /// The place that contents will have at a destination, if that exists by now. It leaves the way
  /// there in `route` and `steps`.
  BUFINFER_APART PlaceId locate(DestinationId destination) {
    steps.clear();
    sparing = {};
    return follow(destination, 0) ? route.place : PlaceId();
  }

  bool follow(DestinationId id, unsigned level) {
    const Destination &destination = destinations[id];
    if (level > kMostLevels)
      return false;
    if (destination.reshaped)
      return follow(destination.next, level + 1) && undoView(tables[destination.reshaped]);
    const Use &source = tables[destination.source];
    const WindowId window = destination.target ? tables[destination.target].window : source.window;
    if (window && !survey.geometry.isKnownBefore(window, state.now))
      return false;
    const bool found = destination.target ? findBufferOf(destination.target, level)
                                          : findNew(source.assembledInto, {}, level);
    if (!found || !staysUnseen(destination))
      return false;
    if (destination.target && window)
      spareIfFilledLater(destination.target);
    const Type type = tables[source.value].type;
    return window ? slice(window, type, takesAnyStrides && level == 0) : castTo(type);
  }

  /// A fill that is still to come, and that only the insert `target` reads, can go round its
  /// window.
  void spareIfFilledLater(UseId target) {
    const ValueId filled = tables[target].value;
    const UseId fill = tables[filled].source;
    if (!fill || !tables[fill].maySpare || !isToCome(filled) || state.choices.uses[fill].spared ||
        tables[filled].lastUse != target || tables[target].previous ||
        !tables[filled].type.hasStaticShape())
      return;
    for (const Axis &axis : tables[tables[target].window])
      if (axis.offset.symbol || axis.size.symbol || axis.size.constant <= 0 ||
          axis.stride != Term(1))
        return;
    sparing = fill;
    sparedWindow = tables[target].window;
  }

  /// A write to the host's memory must not move ahead of an op that looks at that memory. And what
  /// must arrive in memory must not be changed there later, under another name.
  bool staysUnseen(const Destination &destination) {
    const UseId target = destination.target;
    if (!route.place)
      return false;
    const bool isHostMemory = places.bufferOf(route.place).isHostMemory;
    if (mayStray && (isHostMemory || (target && tables[target].mustBeInPlace)))
      return false;
    if (!isHostMemory)
      return true;
    const bool isExclusive = target && tables[target].exclusive;
    const MemoryId seenBy =
        isExclusive ? memory->classes.classOf(tables[target].value) : MemoryId();
    return !memory->classes.isAccessedBetween(seenBy, state.now,
                                              timeline.eventOf(destination.source));
  }

  bool isToCome(ValueId value) const { return timeline.definitionOf(value) >= state.now; }

  /// Starts the route at the buffer that a later op will get for `use`, if all goes well.
  bool findBufferOf(UseId use, unsigned level) {
    use = destinations.firstWriteFrom(state.now, use);
    const ValueId id = tables[use].value;
    const Value &value = tables[id];
    if (value.origin == Origin::Fresh && value.undefined && value.isTensor())
      return findNew(id, use, level);
    if (!isToCome(id))
      return startAt(id, use);
    if (value.origin != Origin::Operand || !value.writable || tables[value.source].writes ||
        level >= kMostLevels || !value.isTensor())
      return false;
    if (value.view == View::Window)
      return survey.geometry.isKnownBefore(value.window, state.now) &&
             findBufferOf(value.source, level + 1) && slice(value.window, value.type);
    return destinations.isInvertible(value) && findBufferOf(value.source, level + 1) &&
           reshape(value, value.type, false);
  }

  /// Starts the route at a container that is a new buffer itself: an undefined tensor that `use` is
  /// the first to write, or an assembled result. It may have a destination of its own.
  bool findNew(ValueId container, UseId use, unsigned level) {
    const Value &value = tables[container];
    const Newcomer newcomer{use, use ? ValueId() : container};
    const DestinationId next = use ? destinations.of(use) : destinations.of(container);
    const bool isStaying = value.keepsOwnBuffer || earlyPlaceOf(container) ||
                           (use && tables[use].result && earlyPlaceOf(tables[use].result)) ||
                           (use && isAnchored(use)) ||
                           state.constraints.isVetoed(newcomer, MoveReason::EndsThere);
    if (const std::uint32_t mark = steps.size(); next && !isStaying) {
      const bool strayed = mayStray;
      mayStray = mayStray || destinations.mayStray(use ? destinations.heirOf(use) : container);
      if (follow(next, level + 1))
        return true;
      mayStray = strayed;
      steps.dropTo(mark);
      sparing = {};
    }
    // An undefined tensor that others write too may be in use, and then `use` gets a new buffer.
    const ValueId result = use ? tables[use].result : ValueId();
    if (result && destinations.isUpdate(result) && !value.keepsOwnBuffer &&
        !survey.mustBeInPlace(use) && (earlyPlaceOf(result) || (!isAnchored(use) && isTaken(use))))
      return !state.constraints.isVetoed(newcomer, MoveReason::EndsThere) &&
             startEarly(result, use);
    if (!isToCome(container))
      return startAt(container, use);
    return !value.keepsOwnBuffer && value.writable && startEarly(container, use);
  }

  /// Whether the undefined tensor of `use` is left to others, or holds something now.
  bool isTaken(UseId use) {
    const ValueId tensor = tables[use].value;
    return survey[use].declines || (!isToCome(tensor) && state.pending.find(state.placeOf(tensor)));
  }

  /// Starts the route at the buffer of a result that is still to come.
  bool startEarly(ValueId result, UseId use) {
    const Type type = tables[result].type;
    const PlaceId known = earlyPlaceOf(result);
    if (!known && type.hasStaticShape())
      earlyPlace = state.newBuffer(type);
    route = {result, use, !known, known ? known : earlyPlace, type};
    return type.hasStaticShape();
  }

  bool startAt(ValueId base, UseId use) {
    if (state.choices.values[base].seesOriginal || state.constraints.pinOf(use).isSet ||
        survey[use].isRefilled)
      return false;
    const PlaceId place = tables[base].isTensor() ? state.placeOf(base)
                                                  : memory->placeOf(base, tables[use].exclusive);
    route = {base, use, false, place, tables[base].type};
    return tables[base].type.isRanked();
  }

  bool step(HomeStep made, View how, WindowId window) {
    route.place = state.view(route.place, route.type, how, window, made.tensor);
    route.type = made.tensor;
    steps.push_back(made);
    return true;
  }

  bool slice(WindowId window, Type type, bool withAnyStrides = false) {
    return (withAnyStrides || survey.geometry[survey.geometry.partOf(window)].isAscending) &&
           step(
               {.kind = HomeStep::Kind::Slice, .window = tables[window], .tensor = type.asTensor()},
               View::Window, window);
  }

  bool castTo(Type type) {
    return sameShapeAndElement(route.type, type) ||
           (route.type.rank() == type.rank() &&
            step({.kind = HomeStep::Kind::Cast, .tensor = type.asTensor()}, View::Same, {}));
  }

  /// Takes a reshape or a cast, forwards or backwards, to `type`.
  bool reshape(const Value &view, Type type, bool backwards) {
    if (view.view == View::Same)
      return castTo(type);
    const StatedRule &rule = tables.rules[view.rule];
    const bool expands = (rule.kind == RuleKind::Expand) != backwards;
    return step({.kind = expands ? HomeStep::Kind::Expand : HomeStep::Kind::Collapse,
                 .groups = tables.rulePool.intsOf(rule),
                 .tensor = type.asTensor()},
                View::Reshaped, {});
  }

  bool undoView(const Value &view) { return reshape(view, tables.valueOf(view.source).type, true); }

  WalkState &state;
  const Tables &tables;
  const Timeline &timeline;
  Survey &survey;
  Places &places;
  Conflicts &conflicts;
  const Destinations &destinations;
  HostMemory *memory = nullptr;
  bool isEnabled = false;
  Vector<Promise> promises;
  SparseTable<UseId, bool> anchored;

  // Of the home that is being looked at.
  Route route;
  Vector<HomeStep> steps;
  PlaceId earlyPlace;
  bool mayStray = false;        ///< See `Destinations::mayStray`.
  bool takesAnyStrides = false; ///< See `isOnlyInserted`.
  UseId sparing;                ///< A later fill that must leave out `sparedWindow`.
  WindowId sparedWindow;
  Write written;
};

} // namespace bufinfer::planning
