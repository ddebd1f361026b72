// The places that the current op uses while it runs, and that it therefore must not write.
#pragma once

#include "bufinfer/plan/placement/read_index.hpp"

namespace bufinfer::planning {

class OperandsInUse {
public:
  explicit OperandsInUse(const Places &all) : places(all), index(all) {}

  /// Lets go of all places.
  void release() {
    waiting.clear();
    if (exchange(isIndexed, false))
      index.advance({++step, 0});
  }

  void hold(PlaceId place, UseId use) {
    if (place)
      waiting.push_back({place, {step + 1, kNone}, use});
  }

  /// A use that holds a place which overlaps `place`, or null.
  UseId find(PlaceId place) { return mayHold(place) ? index.find(place) : UseId(); }
  /// The same, but it lets go of what it finds.
  ReadIndex::Read take(PlaceId place) {
    return mayHold(place) ? index.take(place) : ReadIndex::Read();
  }

private:
  /// Most ops have a few operands that are all in different groups, which needs no index.
  bool mayHold(PlaceId place) {
    if (!place)
      return false;
    const BufferId group = places.groupOf(place);
    const auto isRelated = [&](const ReadIndex::Read &held) {
      return places.groupOf(held.place) == group;
    };
    if (waiting.size() > kFewParts || anyOf(waiting, isRelated))
      fillIndex();
    return isIndexed;
  }

  BUFINFER_APART void fillIndex() {
    for (const ReadIndex::Read &held : waiting)
      index.add(held);
    waiting.clear();
    isIndexed = true;
  }

  const Places &places;
  Vector<ReadIndex::Read> waiting; ///< Held, and not in the index yet.
  ReadIndex index;
  std::uint32_t step = 0; ///< The index's clock.
  bool isIndexed = false;
};

} // namespace bufinfer::planning
