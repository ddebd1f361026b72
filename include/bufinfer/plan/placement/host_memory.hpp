// The edge between tensors and the buffers that a host's program already has.
//
// A tensor whose buffer is exposed stays live for as long as the host uses that buffer. A tensor
// that is made from a buffer keeps its value when the host writes there, because it is saved.
#pragma once

#include "bufinfer/plan/placement/savings.hpp"
#include "bufinfer/plan/survey/memory_classes.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::planning {

/// It serves one walk of one function.
class HostMemory {
public:
  HostMemory(WalkState &walk, Savings &saver)
      : classes(walk.survey, walk.function), state(walk), tables(walk.tables), places(walk.places),
        timeline(walk.timeline), savings(saver),
        isCalled(!tables.callsOf(walk.function).empty() ||
                 tables[walk.function].facts.isAddressTaken) {}

  /// The place of a tensor of origin `Memory`.
  BUFINFER_APART PlaceId tensorIn(const Value &tensor) {
    const ValueId buffer = tables[tensor.source].value;
    const PlaceId place = placeOf(buffer, tensor.exclusive);
    // A caller cannot protect its own tensors from a write to memory that it did not pass.
    const bool isShared =
        !tensor.exclusive && isCalled && classes[classes.classOf(buffer)].isExternal;
    return tensor.writable && !isShared && !overlapsItself(tables[buffer].type.asMemRef())
               ? place
               : places.within(place, true);
  }

  /// The place of a host's buffer. If it is `exclusive`, no other such place overlaps it.
  BUFINFER_APART PlaceId placeOf(ValueId buffer, bool exclusive) {
    if (const PlaceId place = placeByMember.lookup(classes.memberOf(buffer)))
      return places.resolve(place);
    const MemoryId memory = classes.classOf(buffer);
    const PlaceId exposed = places.resolve(known[memory].exposed);
    PlaceId place = exclusive ? places.within(exposed) : inShared(exposed);
    if (!place)
      place = places.add({.born = timeline.eventsOf(state.function)[0],
                          .claimed = timeline.definitionOf(buffer),
                          .isVisible = true,
                          .isHostMemory = true,
                          .takesResults = false});
    watch(memory, place);
    return placeByMember[classes.memberOf(buffer)] = place;
  }

  /// A place that may overlap `also`, and each tensor in memory that is not exclusively its own.
  PlaceId inShared(PlaceId also = {}) {
    if (!shared) {
      shared = places.add({.isVisible = true, .isHostMemory = true, .takesResults = false});
      places.mark(shared, {.isForeign = true});
      places.noteChange(shared, lastExternalWrite);
    }
    return places.anywhere({shared, also});
  }

  /// The tensor of `use` stays in use for as long as any buffer that may alias its result.
  BUFINFER_APART void expose(UseId use) {
    const MemoryId memory = classes.classOf(tables[use].result);
    const MemoryClass &facts = classes[memory];
    const Loop &around = timeline.loopAt(state.now);
    const bool escapes = facts.escapes || facts.isReturned || facts.lastUse >= around.end ||
                         (around.depth != 0 && facts.firstFlow < state.now);
    PlaceId place = state.worksOn[use];
    if (place && escapes && (around.depth != 0 || isCalled) &&
        state.choices.uses[use].placement == Placement::InPlace)
      place = state.copy(use, CopyReason::Escapes);
    EventId until = escapes ? EventId() : std::max(facts.lastUse, state.now);
    if (const LoopId loop = until ? timeline.outermostSince(state.now, until) : LoopId())
      until = timeline[loop].end;
    state.exposed.add({place, {until ? until.index + 1 : kNone, kNone}, use});
    PlaceId &all = known[memory].exposed;
    all = all ? places.anywhere({places.resolve(all), place}) : place;
  }

  /// The op of `use` writes that buffer.
  BUFINFER_APART void write(UseId use) {
    const Use &dest = tables[use];
    const PlaceId source = dest.inserted ? state.worksOn[dest.inserted] : PlaceId();
    const PlaceId whole = source ? placeOf(dest.value, dest.exclusive) : PlaceId();
    if (places.coincide(source, places.window(whole, state.survey.partWrittenBy(use)))) {
      state.choices.uses.edit(dest.inserted).isAlreadyThere = true;
      return;
    }
    const MemoryId memory = classes.classOf(dest.value);
    known[memory].lastWrite = state.now;
    const PlaceId tensors = known[memory].tensors;
    const PlaceId unknownTensors = classes[memory].isExternal ? externalWrite() : PlaceId();
    protect(tensors, memory);
    protect(unknownTensors, memory);
    if (places.overlap(source, dest.exclusive ? whole : places.resolve(tensors)) ||
        (!dest.exclusive && places.overlap(source, unknownTensors)))
      state.copy(dest.inserted, CopyReason::Overlap, use);
  }

  /// The present op calls a function that may use memory which it is not passed.
  BUFINFER_APART void call(const Op &op) {
    if (state.survey.summaries[op.callee].writesGlobals)
      protect(externalWrite());
    // The callee may make tensors of such memory too, so it cannot own any of it.
    if (shared && !op.uses.empty())
      state.inUse.hold(inShared(), op.uses[0]);
  }

  /// The present op calls a function that may write globals. Call this once all of its operands are
  /// in use, since even those that it writes must not lie in one.
  BUFINFER_APART void writeGlobals() { protect(globalTensors); }

  MemoryClasses classes;

private:
  struct Known {
    PlaceId exposed{}; ///< May be any tensor whose buffer is in the class.
    PlaceId tensors{}; ///< May be any tensor that was made from the class, if that is written.
    EventId lastWrite{0};
  };

  /// From now on, writes to the class look for tensors in `place`.
  void watch(MemoryId memory, PlaceId place) {
    if (classes[memory].isWritten) {
      PlaceId &all = known[memory].tensors;
      all = places.anywhere({places.resolve(all), place});
      places.noteChange(place, known[memory].lastWrite);
    }
    if (classes[memory].isGlobal && classes.callsWriteGlobals) {
      globalTensors = places.anywhere({globalTensors, place});
      places.noteChange(place, lastExternalWrite);
    }
  }

  PlaceId externalWrite() {
    lastExternalWrite = state.now;
    return shared ? inShared() : PlaceId();
  }

  /// `through` is the class that is written, if that is known.
  void protect(PlaceId tensors, MemoryId through = {}) {
    if (!tensors)
      return;
    places.noteChange(tensors, state.now);
    savings.saveTensorsIn(tensors, timeline[state.now].op(), [&](UseId exposure) {
      return classes.classOf(tables[exposure].result) == through;
    });
  }

  WalkState &state;
  const Tables &tables;
  Places &places;
  const Timeline &timeline;
  Savings &savings;
  bool isCalled;
  SparseTable<MemoryId, Known> known; ///< By class.
  SparseTable<MemoryId, PlaceId> placeByMember;
  PlaceId shared;        ///< The group of all memory that is not exclusive.
  PlaceId globalTensors; ///< May be any tensor in a global.
  EventId lastExternalWrite{0};
};

} // namespace bufinfer::planning
