// Decides on one write: in place, in a home, or in a new allocation.
#pragma once

#include "bufinfer/plan/placement/homes.hpp"

namespace bufinfer::planning {

/// The other side of a conflict, as a note.
inline Note noteOn(const Tables &tables, UseId other, UseId use) {
  return {tables.locationOf(tables[other].op),
          detail::describeRead(tables.nameOf(tables[other].op), tables.nameOf(tables[other].value),
                               other == use)};
}

class Writes {
public:
  Writes(WalkState &walk, Conflicts &rules, Homes &finder, Savings &saver)
      : state(walk), tables(walk.tables), survey(walk.survey), places(walk.places),
        conflicts(rules), homes(finder), savings(saver) {}

  /// The op of `use` writes that operand, or a loop takes it over. Returns the buffer that it gets.
  BUFINFER_HOT PlaceId decide(UseId use) {
    ++state.placed.numWrites[state.function];
    const ValueId tensor = tables[use].value;
    const PlaceId own = state.placeOf(tensor);
    const Write write{own,
                      state.partWritten(use, own),
                      tables[use].result ? tables[use].result : tensor,
                      state.timeline.eventOf(use),
                      survey.isNeeded(use),
                      mustBeInPlace(use, own)};
    if (write.mustBeInPlace && own && places[own].isDetached)
      refuseDetached(use);
    std::optional<Conflict> conflict = presetConflict(use, write);
    if (const PlaceId early = conflict ? PlaceId() : homes.takeEarlyBuffer(use))
      return moveTo(early, use, {CopyReason::Reserved});
    const bool mayMove = !conflict && !write.mustBeInPlace && !homes.isAnchored(use);
    // An undefined tensor has no reason to stay where it is.
    const bool isFree =
        mayMove && own && survey[tensor].undefined && !places.bufferOf(own).keepsResults;
    if (const PlaceId home = isFree ? homes.settle({use}, own) : PlaceId())
      return moveTo(home, use, {CopyReason::Moved});
    if (!conflict)
      conflict = findConflict(use, write);
    if (!conflict) {
      conflicts.accept(write, use);
      return state.worksOn[use] = own;
    }
    if (write.mustBeInPlace)
      refuse(use, *conflict);
    if (const PlaceId home = mayMove && !isFree ? homes.settle({use}) : PlaceId())
      return moveTo(home, use, *conflict);
    return state.copy(use, conflict->reason, conflict->other);
  }

  /// Once an insert has its destination: its source is there already, or must not overlap it.
  void checkSource(UseId dest) {
    const UseId source = tables[dest].inserted;
    const PlaceId part = places.window(state.worksOn[dest], survey.partWrittenBy(dest));
    if (places.coincide(state.worksOn[source], part))
      state.choices.uses.edit(source).isAlreadyThere = true;
    else if (places.overlap(state.worksOn[source], part))
      separateSource(dest, tables[dest].result);
  }

  /// The source of an insert into `dest` overlaps what is written, and so needs a buffer of its
  /// own. That is not worth it if nothing reads the `outcome`, not even as a buffer of the host.
  BUFINFER_APART void separateSource(UseId dest, ValueId outcome) {
    if (outcome && !survey[outcome].reader && !tables[dest].mustBeInPlace && state.worksOn[dest] &&
        !places.bufferOf(state.worksOn[dest]).isHostMemory)
      state.choices.uses.edit(tables[dest].inserted).isDropped = true;
    else
      state.copy(tables[dest].inserted, CopyReason::Overlap, dest);
  }

  /// A write that must be in place would go to a copy of the memory that it is meant for.
  BUFINFER_APART void refuseDetached(UseId use) const {
    std::vector<Note> notes;
    for (ValueId at = tables[use].value; at && notes.empty();) {
      const Value &value = tables[at];
      const bool isView = value.origin == Origin::Operand;
      if (!isView || state.choices.values[at].savedFrom ||
          state.choices.uses[value.source].placement != Placement::InPlace)
        notes.push_back({tables.locationOf(at),
                         detail::concat({tables.nameOf(at), " is or may be such a copy"})});
      at = isView && tables[value.source].value < at ? tables[value.source].value : ValueId();
    }
    refuse(use, "cannot reach the destination",
           "that lies in a copy of the memory that it stands for", std::move(notes));
  }

private:
  /// What a callee must write in place matters only if someone can see where that goes.
  bool mustBeInPlace(UseId use, PlaceId place) const {
    return tables[use].mustBeInPlace ||
           (survey.mustBeInPlace(use) && place &&
            (places.bufferOf(place).isVisible || places[place].isDetached));
  }

  /// A conflict that is no matter of the walk.
  std::optional<Conflict> presetConflict(UseId use, const Write &write) const {
    if (const Pin pin = state.constraints.pinOf(use); pin.isSet)
      return Conflict{pin.reason, pin.conflict};
    if (tables[state.function].facts.copiesBeforeWrite && !write.mustBeInPlace)
      return Conflict{CopyReason::Requested};
    return std::nullopt;
  }

  std::optional<Conflict> findConflict(UseId use, const Write &write) {
    if (survey[use].isRefilled)
      return Conflict{CopyReason::Reserved};
    const UseId source = tables[use].inserted;
    if (source && places.coincide(state.worksOn[source], write.part) &&
        places.isWritable(write.part))
      return std::nullopt; // It changes nothing.
    std::optional<Conflict> conflict = conflicts.find(write);
    if (conflict && conflict->reason == CopyReason::LaterRead &&
        (write.needsOldContents || write.mustBeInPlace)) {
      savings.saveViews(use, write.whole, write.part);
      conflict = conflicts.find(write);
    }
    if (!conflict && survey[use].declines && !write.mustBeInPlace && !homes.isAnchored(use))
      return Conflict{CopyReason::Reserved};
    return conflict;
  }

  PlaceId moveTo(PlaceId home, UseId use, Conflict conflict) {
    state.decide(use, conflict.reason, conflict.other);
    return state.worksOn[use] = home;
  }

  BUFINFER_APART void refuse(UseId use, Conflict conflict) const {
    const ValueId dest = tables[use].value;
    if (conflict.other)
      state.blame(tables[conflict.other].value);
    const char *kind = "cannot avoid RaW conflict";
    if (conflict.reason == CopyReason::ReadOnly || isForType(conflict.reason))
      kind = conflict.reason == CopyReason::ReadOnly ? "would write to read-only buffer"
                                                     : "cannot reach the destination";
    refuse(use, kind, wordsFor(conflict.reason),
           {conflict.other ? noteOn(tables, state.readerBehind(conflict.other, use), use)
                           : Note{tables.locationOf(dest),
                                  detail::concat({tables.nameOf(dest), " is defined here"})}});
  }

  void refuse(UseId use, std::string_view kind, std::string_view why,
              std::vector<Note> notes) const {
    const OpId op = tables[use].op;
    state.refuse({tables.locationOf(op),
                  detail::concat({"not bufferizable under the given constraints: ", kind, ": '",
                                  tables.nameOf(op), "' must write into ",
                                  tables.nameOf(tables[use].value), ", but ", why}),
                  std::move(notes)});
  }

  WalkState &state;
  const Tables &tables;
  Survey &survey;
  Places &places;
  Conflicts &conflicts;
  Homes &homes;
  Savings &savings;
};

} // namespace bufinfer::planning
