// Answers a plan's questions about aliases, from the places that the last round has left.
#pragma once

#include "bufinfer/plan/placement/walk_state.hpp"
#include "bufinfer/plan/plan.hpp"

namespace bufinfer::planning {

class PlacedAliasing final : public Aliasing {
public:
  PlacedAliasing(detail::Shared<Survey> surveyed, detail::Shared<Placed> last)
      : survey(std::move(surveyed)), placed(std::move(last)), places(placed->places) {}

  bool mayAlias(ValueId first, ValueId second) const override {
    PlaceId a = placed->placeOf[first];
    PlaceId b = placed->placeOf[second];
    if (!a || !b || survey->tables[first].function != survey->tables[second].function)
      return true;
    // The younger buffer may be an iter_arg that turned out to be a part of the older one.
    while (places[a].buffer != places[b].buffer) {
      const PlaceId realA = places.bufferOf(a).settled;
      const PlaceId realB = places.bufferOf(b).settled;
      if (!realA && !realB)
        return places.overlap(a, b) || (places.marksOf(a).isForeign && places.marksOf(b).isForeign);
      if (realA && (!realB || places[a].buffer > places[b].buffer))
        a = realA;
      else
        b = realB;
    }
    // The elements of a view that is not writable may overlap each other.
    return places.overlap(a, b) || (!places.isWritable(a) && !places.isWritable(b)) ||
           mayBeOverlappingArgument(a);
  }

  bool areEquivalent(ValueId a, ValueId b) const override {
    return placed->placeOf[a] && settledPlaceOf(a) == settledPlaceOf(b);
  }

  bool isWritable(ValueId value) const override {
    return placed->placeOf[value] && places.isWritable(placed->placeOf[value]);
  }

  bool isRead(ValueId value) const override {
    return (*survey)[value].reader || !survey->tables[value].isTensor();
  }

private:
  /// A caller may pass a view whose elements overlap each other, if the callee only reads it.
  bool mayBeOverlappingArgument(PlaceId place) const {
    const Buffer &buffer = places.bufferOf(place);
    return buffer.mayOverlapItself || (buffer.isVague && buffer.isVisible);
  }

  PlaceId settledPlaceOf(ValueId value) const {
    PlaceId place = places.extent(placed->placeOf[value]);
    while (place && places[place].kind == Place::Kind::Whole && places.bufferOf(place).settled)
      place = places.extent(places.bufferOf(place).settled);
    return place;
  }

  detail::Shared<Survey> survey;
  detail::Shared<Placed> placed;
  const Places &places;
};

} // namespace bufinfer::planning
