// The other way out of a conflict: the write stays in place, and the tensors that are still to be
// read are *saved*, which is to say copied where they are defined. That changes the past of the
// walk, so it is noted as a constraint, and the next round makes the copies.
#pragma once

#include "bufinfer/plan/placement/walk_state.hpp"

namespace bufinfer::planning {

class Savings {
public:
  explicit Savings(WalkState &walk) : state(walk), tables(walk.tables), places(walk.places) {}

  void restart() { ++walkNumber; }

  /// If the reads that `write` would destroy are of views that are cheaper to copy than its
  /// destination, they are saved, and are no longer pending.
  BUFINFER_APART void saveViews(UseId write, PlaceId whole, PlaceId part) {
    if (!state.constraints.mayTry())
      return;
    const std::int64_t budget = tables.valueOf(write).type.numElements();
    std::int64_t cost = 0;
    bool isCheaper = true;
    taken.clear();
    while (isCheaper) {
      const ReadIndex::Read read = state.pending.take(part);
      if (!read.cause)
        break;
      const ValueId view = tables[taken.push_back(read).cause].value;
      const auto isOfView = [&](const ReadIndex::Read &r) { return tables[r.cause].value == view; };
      if (std::find_if(taken.begin(), taken.end(), isOfView) == &taken.back())
        cost = addOrDynamic(cost, tables[view].type.numElements());
      isCheaper =
          taken.size() <= kMostViews && canSave(view, whole) &&
          (budget == kDynamic || cost == kDynamic || cost < budget || keepsLoopInPlace(write));
    }
    for (const ReadIndex::Read &read : taken)
      if (isCheaper)
        state.constraints.save(tables[read.cause].value, tables[write].op);
      else
        state.pending.add(read);
  }

  /// The host writes its own `memory`. The live tensors that were made from it are saved, and so
  /// are those whose buffers it still uses, unless it `writesThrough` that very buffer.
  template <class WritesThrough>
  BUFINFER_APART void saveTensorsIn(PlaceId memory, OpId write,
                                    const WritesThrough &writesThrough) {
    for (ReadIndex::Read read; (read = state.inUse.take(memory)).cause;)
      saveOrigins(tables[read.cause].value, write);
    for (ReadIndex *reads : {static_cast<ReadIndex *>(&state.pending), &state.exposed}) {
      taken.clear();
      for (ReadIndex::Read read; (read = reads->take(memory)).cause;)
        if (taken.push_back(read); reads != &state.exposed || !writesThrough(read.cause))
          saveOrigins(tables[read.cause].value, write);
      // If nothing was saved, these lie in memory that the host has promised not to change.
      for (const ReadIndex::Read &read : state.isVoid() ? Span<ReadIndex::Read>() : taken.above(0))
        reads->add(read);
    }
  }

private:
  /// Past this many reads, copying the one destination is taken to be the cheaper side.
  static constexpr std::uint32_t kMostViews = 64;

  /// A view must be smaller than the destination. If its own size is unknown, it is no larger than
  /// what it is cut from.
  bool canSave(ValueId view, PlaceId destination) {
    const Value &value = tables[view];
    const PlaceId place = places.extent(state.placeOf(view));
    if (!place || !value.op || !value.type.isRanked() || place == places.extent(destination) ||
        state.homeOf[view])
      return false;
    if (state.survey[view].firstWrite && places.bufferOf(place).isVisible && mayBeReached(view))
      return false;
    if (value.type.hasStaticShape())
      return places[place].kind != Place::Kind::Whole;
    return places[place].part && places.extent(places[place].parent) == places.extent(destination);
  }

  /// Whether the first write through a view has to reach the memory behind it.
  bool mayBeReached(ValueId view) const {
    for (const UseId use : state.survey.usesAt(state.survey[view].firstWrite))
      if (state.survey.mustBeInPlace(use))
        return true;
    return false;
  }

  /// A copy of an iter_arg would make its loop yield another buffer, which may be forbidden.
  bool keepsLoopInPlace(UseId write) const {
    return state.options.requireEquivalentYields &&
           state.survey[tables[write].value].carriedAt != 0;
  }

  /// Saves each tensor that was made from memory, and that `live` may be a part of.
  void saveOrigins(ValueId live, OpId write) {
    for (work.assign(1, live); !work.empty();) {
      const ValueId id = work.back();
      work.pop_back();
      const Value &value = tables[id];
      if (!value.isTensor() || exchange(visitedIn[id], walkNumber) == walkNumber ||
          state.choices.values[id].savedFrom)
        continue;
      if (const HomeId home = state.homeOf[id])
        state.constraints.veto(state.choices.homes[home].resident,
                               state.choices.homes[home].reason);
      // The search ends where the sources of a value are not known one by one.
      if (value.origin == Origin::Memory || (value.origin == Origin::Unknown && value.op) ||
          (value.origin == Origin::Call && state.survey.resultOf(id).group))
        state.constraints.save(id, write);
      else if (value.origin == Origin::Unknown && tables[tables[value.block].region].op)
        for (const UseId use : tables[tables[tables[value.block].region].op].uses)
          work.push_back(tables[use].value);
      else
        state.survey.forEachSource(id, [&](UseId use, bool) {
          if (state.choices.uses[use].placement == Placement::InPlace)
            work.push_back(tables[use].value);
        });
    }
  }

  WalkState &state;
  const Tables &tables;
  Places &places;
  Vector<ReadIndex::Read> taken;
  Vector<ValueId> work;
  SparseTable<ValueId, std::uint32_t> visitedIn; ///< The last walk that looked for its origins.
  std::uint32_t walkNumber = 0;
};

} // namespace bufinfer::planning
