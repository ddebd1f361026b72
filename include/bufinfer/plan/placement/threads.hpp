// The shared outputs of parallel loops. Each thread may write in place only the windows that it
// inserts, and must not see what other threads write.
#pragma once

#include "bufinfer/plan/placement/writes.hpp"

namespace bufinfer::planning {

class Threads {
public:
  Threads(WalkState &walk, Writes &writer)
      : state(walk), tables(walk.tables), timeline(walk.timeline), survey(walk.survey),
        places(walk.places), writes(writer) {}

  /// Starts the loop whose body has these shared outputs.
  BUFINFER_APART void open(Span<ValueId> arguments) {
    const OpId loop = tables[tables[arguments[0]].source].op;
    const Moment end = timeline.at(timeline.endOf(loop));
    const bool isConcurrent = tables.runsOf(loop) == Runs::InParallel;
    // The originals that threads read come first, so that no other output is filled in there.
    for (const ValueId argument : arguments) {
      const UseId init = tables[argument].source;
      Output &output = outputs[argument] = findInserts(argument);
      if (isConcurrent && output.isInserted && survey.isNeeded(init))
        output.strayRead = findStrayRead(argument, output.windows);
      if (output.strayRead)
        state.pending.add({state.placeOf(tables[init].value), end, init});
    }
    for (const ValueId argument : arguments) {
      const UseId init = tables[argument].source;
      Output &output = outputs[argument];
      if (output.strayRead) {
        ++state.placed.numWrites[state.function];
        state.choices.values.edit(argument).seesOriginal = true;
      }
      output.filled = output.strayRead ? state.copy(init, CopyReason::ThreadsRead, output.strayRead)
                                       : writes.decide(init);
      state.pending.add({output.filled, end, init});
      output.inside = state.standIn(output.filled, tables[argument].type, {.born = state.now});
      // What a thread does not insert belongs to the others, or stays as it was.
      if (isConcurrent || !output.isOverwritten)
        state.pending.add(
            {output.windows ? places.rest(output.inside, output.windows) : output.inside, end,
             init});
      state.inheritHome(argument, init);
      state.define(argument, output.strayRead ? state.placeOf(tables[init].value) : output.inside);
    }
  }

  /// A thread inserts into the shared output `dest`.
  BUFINFER_APART void insert(UseId dest) {
    const Use &into = tables[dest];
    const PlaceId from = state.worksOn[into.inserted];
    const PlaceId inside = state.worksOn[dest] = outputs[into.value].inside;
    const PlaceId part = places.window(inside, windowOf(dest));
    if (places.coincide(from, part)) {
      state.choices.uses.edit(into.inserted).isAlreadyThere = true;
      return;
    }
    // The inserts run in their order, so an earlier one may have changed the source.
    if (from && (places.marksOf(from).lastThreadInsert > timeline.definitionOf(into.value) ||
                 places.overlap(from, part)))
      writes.separateSource(dest, tables[into.value].partner);
    places.mark(inside, {.lastThreadInsert = state.now});
  }

  /// Ends the loop, and returns the place of the result that `argument` fills in.
  PlaceId close(ValueId argument) {
    const Output output = outputs[argument];
    if (output.filled)
      places.settle(output.inside, output.filled);
    return output.filled;
  }

private:
  struct Output {
    PlaceId inside{}; ///< The buffer as the threads see it.
    PlaceId filled{}; ///< The buffer as the code around the loop sees it.
    HoleId windows{}; ///< Those that each thread inserts.
    UseId strayRead{};
    bool isInserted = false;
    bool isOverwritten = false; ///< One insert covers all of it.
  };

  PartId windowOf(UseId insert) {
    return tables[insert].window ? survey.geometry.partOf(tables[insert].window) : PartId();
  }

  Output findInserts(ValueId argument) {
    Output output;
    parts.clear();
    for (UseId use = tables[argument].lastUse; use; use = tables[use].previous)
      if (survey.isThreadInsert(use)) {
        output.isInserted = true;
        output.isOverwritten = output.isOverwritten || !survey.partWrittenBy(use);
        if (const PartId part = windowOf(use))
          parts.push_back(part);
      }
    output.windows = parts.empty() ? HoleId() : places.holes.add(parts);
    return output;
  }

  /// A read of the shared output that may reach beyond the thread's own windows.
  UseId findStrayRead(ValueId argument, HoleId own) {
    for (UseId id = tables[argument].lastUse; id; id = tables[id].previous) {
      const Use &use = tables[id];
      if (!survey[id].reader || survey.isThreadInsert(id))
        continue;
      const bool isView = use.result && !use.writes && survey[id].reader != id;
      const WindowId window = isView ? tables[use.result].window : WindowId();
      if (!window || !own || !places.holes.cover(own, survey.geometry.partOf(window)))
        return id;
    }
    return {};
  }

  WalkState &state;
  const Tables &tables;
  const Timeline &timeline;
  Survey &survey;
  Places &places;
  Writes &writes;
  SparseTable<ValueId, Output> outputs; ///< By argument.
  Vector<PartId> parts;
};

} // namespace bufinfer::planning
