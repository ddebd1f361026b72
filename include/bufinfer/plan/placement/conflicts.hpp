// The conflict rules: whether a place may be written at the present point of the walk.
#pragma once

#include "bufinfer/plan/placement/walk_state.hpp"

namespace bufinfer::planning {

struct Conflict {
  CopyReason reason;
  UseId other{}; ///< The use on the other side, where there is one.
};

/// One write that is to be judged.
struct Write {
  PlaceId whole;  ///< The buffer that the op would get.
  PlaceId part;   ///< What it would change of that.
  ValueId tensor; ///< Whose new contents those are, or else whose old ones.
  EventId event;  ///< Of the op. The walk is further on if a loop takes over its init.
  bool needsOldContents = false;
  bool mustBeInPlace = false;
};

class Conflicts {
public:
  explicit Conflicts(WalkState &walk) : state(walk), places(walk.places), timeline(walk.timeline) {}

  BUFINFER_HOT std::optional<Conflict> find(const Write &write) {
    if (!write.part)
      return std::nullopt;
    if (!places.isWritable(write.part))
      return Conflict{CopyReason::ReadOnly};
    if (const UseId read = findRead(write))
      return Conflict{CopyReason::LaterRead, read};
    if (!timeline[write.event].loop)
      return std::nullopt;
    // Where a write must be in place, the program answers for the parts that its threads write.
    if (write.mustBeInPlace)
      return isSharedByThreads(write) &&
                     places[places.extent(write.part)].kind == Place::Kind::Whole &&
                     !places.bufferOf(write.part).isVisible && !places.bufferOf(write.part).isVague
                 ? std::optional(Conflict{CopyReason::SharedByThreads})
                 : std::nullopt;
    if (isSharedByThreads(write) && !threadsChunkOf(write))
      return Conflict{CopyReason::SharedByThreads};
    if (!write.needsOldContents && wouldBeCarriedUnowned(write))
      return Conflict{CopyReason::NotOwned};
    return std::nullopt;
  }

  /// The write takes place.
  BUFINFER_HOT void accept(const Write &write, UseId use) {
    if (!write.part)
      return;
    places.mark(write.part, {.isWritten = true, .mustBeReached = write.mustBeInPlace});
    // A buffer from inside the present loop is another one in each iteration.
    if (places.bufferOf(write.part).born <= timeline.loopAt(write.event).start)
      places.noteChange(write.part, state.now);
    // Other threads keep their contents in their own chunks, so no other write may reach those.
    if (const PlaceId chunk = isSharedByThreads(write) ? threadsChunkOf(write) : PlaceId())
      state.pending.add({places.rest(places[chunk].parent, places.holes.only(places[chunk].part)),
                         timeline.at(timeline[timeline.loopAt(write.event).parallel].end), use});
  }

  /// The operands of the present op that it reads elementwise. Its first output may be written over
  /// one of them, but may not overlap it in any other way.
  Vector<UseId> elementwiseInputs;

private:
  UseId findRead(const Write &write) {
    if (const UseId later = state.pending.find(write.part))
      return later;
    if (const UseId throughBuffer = state.exposed.find(write.part))
      return throughBuffer;
    for (const UseId input : elementwiseInputs)
      if (state.worksOn[input] != write.whole && places.overlap(state.worksOn[input], write.part))
        return input;
    return state.inUse.find(write.part);
  }

  bool isSharedByThreads(const Write &write) const {
    return places.bufferOf(write.part).claimed <
           timeline[timeline.loopAt(write.event).parallel].start;
  }

  /// The window around what is written that no other thread has an element of, or null.
  BUFINFER_APART PlaceId threadsChunkOf(const Write &write) const {
    PlaceId place = write.part;
    const LoopId threads = timeline.loopAt(write.event).parallel;
    const Buffer &buffer = places.bufferOf(place);
    if (buffer.isVague ||
        buffer.claimed < timeline[timeline[timeline[threads].parent].parallel].start)
      return {};
    while (places[place].parent && places[place].parent != buffer.whole)
      place = places[place].parent;
    const PartId part = places[place].part;
    return part && places.geometry.isPrivateToEachRun(part, threads) ? place : PlaceId();
  }

  /// A loop must copy a buffer from outside that it would carry into its next iteration. A new
  /// buffer at this point is cheaper.
  bool wouldBeCarriedUnowned(const Write &write) const {
    const Loop &loop = timeline.loopAt(write.event);
    const EventId born = places.bufferOf(write.part).born;
    const std::uint32_t carriedAt = state.survey[write.tensor].carriedAt;
    return carriedAt != 0 && carriedAt <= loop.depth && timeline.loopAt(born).depth < carriedAt &&
           born <= loop.start;
  }

  WalkState &state;
  Places &places;
  const Timeline &timeline;
};

} // namespace bufinfer::planning
