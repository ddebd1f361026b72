// The checker's memory, as a forest. A root is one buffer of the path that is being run, and every
// other place is a view of its parent. Views that are certain to be the same are one place.
#pragma once

#include "bufinfer/plan/check/indices.hpp"
#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning::check {

struct Place;
using PlaceId = Id<Place>;

struct Place {
  enum class Kind : std::uint8_t {
    Buffer,
    Window,
    Reshaped, ///< Its parent is never `Reshaped` too.
    Some,     ///< Nothing is known of which elements it has.
  };

  Kind kind = Kind::Buffer;
  bool hasAllOfParent = false;
  bool isEmpty = false;
  Type type{};            ///< It has this shape. Null for a window, whose `extents` say so.
  List<Extent> extents{}; ///< Of a window.
  PlaceId parent{};
  PlaceId buffer{};
  std::uint32_t depth = 0;
  PlaceId firstChild{};
  PlaceId nextSibling{};
  PlaceId original{}; ///< Of a buffer that stands in for another place: what tells its size.
};

class Places {
public:
  void clear() {
    places.reset();
    extentPool.clear();
    zeros.clear();
    homes.clear();
    hasLeftBounds = false;
  }
  /// Whether a view has been made that a valid program cannot make, so that the path cannot happen.
  bool isOutOfBounds() const { return hasLeftBounds; }
  PlaceId bufferOf(PlaceId place) const { return places[place].buffer; }

  PlaceId newBuffer(Type type) {
    return places.add({.isEmpty = type.numElements() == 0, .type = type, .buffer = places.next()});
  }
  /// The new `buffer` has as many elements as `original`.
  void noteStandIn(PlaceId buffer, PlaceId original) {
    places[buffer].original = sizedLike(original);
  }
  /// The same for a home, which has a size of its own too.
  void noteHome(PlaceId home, PlaceId original) {
    homes.push_back({sizedLike(home), sizedLike(original)});
  }
  PlaceId somePartOf(PlaceId parent, Type type) {
    return add(parent, {.kind = Kind::Some, .type = type});
  }

  /// A window of `parent`, which has the type `whole`. No dimension is left out.
  /// `source`, unless it is null, is known to have as many elements as the window.
  PlaceId window(PlaceId parent, Type whole, Span<Extent> extents, PlaceId source = {}) {
    const bool isSourceAsLarge = source && (covers(source, parent) || areAsLarge(source, parent));
    const bool isAll =
        !mayRepeat(extents) && (isSourceAsLarge || hasAsManyElements(extents, parent, whole));
    if (!isAll || !goesForward(extents))
      return windowOf(parent, extents, isAll);
    for (const Extent &extent : extents)
      if (numElements(extents) != 0)
        noteZero(extent.offset);
    return parent;
  }

  /// Whether a window may visit an element twice.
  static bool mayRepeat(Span<Extent> extents) {
    return anyOf(extents, [](const Extent &extent) {
      return !extent.isSingle() && (extent.step() == 0 || extent.step() == kDynamic);
    });
  }

  /// The program casts `place` to `type`.
  void noteCast(PlaceId place, Type type) {
    const std::int64_t known = numElementsOf(place);
    if (known != kDynamic && type.numElements() != kDynamic && known != type.numElements())
      hasLeftBounds = true;
  }

  /// `place`, which has the type `from`, in the shape of `to`.
  PlaceId reshaped(PlaceId place, Type from, Type to) {
    if (places[place].kind != Kind::Reshaped && from.hasStaticShape())
      places[place].type = from;
    return reshapeOf(inOrder(place), to, 1);
  }

  /// A window of `rank` dimensions as `type`, which may leave out dimensions of size 1.
  PlaceId reduced(PlaceId window, std::size_t rank, Type type) {
    return type.rank() == rank ? window : reshapeOf(inOrder(window), type, rank);
  }

  /// Whether both have the same elements in the same order, whatever their shapes.
  bool areSameInOrder(PlaceId a, PlaceId b) const { return inOrder(a) == inOrder(b); }

  /// The same, given that `part` has as many elements as `whole`.
  bool isAllOf(PlaceId part, PlaceId whole) const {
    for (part = inOrder(part); part != inOrder(whole); part = inOrder(places[part].parent))
      if (places[part].kind != Kind::Window || !goesForward(extentsOf(part)))
        return false;
    return true;
  }

  /// False only if they are certain to share no element.
  bool mayOverlap(PlaceId a, PlaceId b) const {
    if (places[a].buffer != places[b].buffer || places[a].isEmpty || places[b].isEmpty)
      return false;
    a = ancestorAt(a, places[b].depth);
    b = ancestorAt(b, places[a].depth);
    if (a == b)
      return true;
    while (places[a].parent != places[b].parent) {
      a = places[a].parent;
      b = places[b].parent;
    }
    const auto mayMeet = [](const Extent &x, const Extent &y) { return !areDisjoint(x, y); };
    return !areSiblingWindows(a, b) || holdsOnEachAxis(extentsOf(a), extentsOf(b), mayMeet);
  }

  /// True only if `outer` is certain to have every element of `inner`.
  bool covers(PlaceId outer, PlaceId inner) const {
    while (places[outer].hasAllOfParent)
      outer = places[outer].parent;
    inner = ancestorAt(inner, places[outer].depth);
    return inner == outer || (areSiblingWindows(outer, inner) &&
                              holdsOnEachAxis(extentsOf(outer), extentsOf(inner), contains));
  }

  /// Where `part` of `from` is in a copy at `to`. All of the copy, unless `part` is a view of
  /// `from`.
  PlaceId inCopy(PlaceId part, PlaceId from, PlaceId to) {
    if (ancestorAt(part, places[from].depth) != from)
      return to;
    Vector<PlaceId> steps;
    for (; part != from; part = places[part].parent)
      steps.push_back(part);
    for (; !steps.empty(); steps.pop_back()) {
      const Place step = places[steps.back()];
      if (step.kind == Kind::Some)
        break;
      Vector<Extent> extents;
      extents.append(extentsOf(steps.back()));
      to = step.kind == Kind::Window ? windowOf(to, extents, step.hasAllOfParent)
                                     : reshapeOf(inOrder(to), step.type, step.type.rank());
    }
    return to;
  }

private:
  using Kind = Place::Kind;

  Span<Extent> extentsOf(PlaceId id) const {
    return {extentPool.data() + places[id].extents.first, std::size_t{places[id].extents.size}};
  }
  PlaceId inOrder(PlaceId id) const {
    return places[id].kind == Kind::Reshaped ? places[id].parent : id;
  }
  PlaceId sizedLike(PlaceId id) const {
    return places[inOrder(id)].original ? places[inOrder(id)].original : inOrder(id);
  }
  bool areAsLarge(PlaceId a, PlaceId b) const {
    a = sizedLike(a);
    b = sizedLike(b);
    return a == b || detail::contains(homes, std::pair(a, b)) ||
           detail::contains(homes, std::pair(b, a));
  }
  PlaceId ancestorAt(PlaceId id, std::uint32_t depth) const {
    while (places[id].depth > depth)
      id = places[id].parent;
    return id;
  }
  bool areSiblingWindows(PlaceId a, PlaceId b) const {
    return places[a].kind == Kind::Window && places[b].kind == Kind::Window &&
           places[a].parent == places[b].parent && places[a].extents.size == places[b].extents.size;
  }
  template <class Test> static bool holdsOnEachAxis(Span<Extent> a, Span<Extent> b, Test test) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), test);
  }

  static bool goesForward(Span<Extent> extents) {
    for (const Extent &extent : extents)
      if (!extent.isSingle() && extent.step() <= 0)
        return false;
    return true;
  }

  static std::int64_t numElements(Span<Extent> extents) {
    std::int64_t product = 1;
    for (const Extent &extent : extents)
      product = mulOrDynamic(product, extent.size.number());
    return product;
  }

  std::int64_t numElementsOf(PlaceId id) const {
    if (const std::int64_t stated = places[id].type.numElements(); stated != kDynamic)
      return stated;
    id = sizedLike(id);
    return places[id].type ? places[id].type.numElements() : numElements(extentsOf(id));
  }

  /// A window that is all of its tensor starts at zero. So it cannot be at a counter in two runs.
  void noteZero(Index offset) {
    const auto differs = [&](Index zero) {
      return distance(offset, zero) != 0 && distance(offset, zero) != kDynamic;
    };
    hasLeftBounds = hasLeftBounds || std::any_of(zeros.begin(), zeros.end(), differs);
    if (offset.unknown == 0)
      hasLeftBounds = hasLeftBounds || differs({0});
    else
      zeros.push_back(offset);
  }

  bool hasAsManyElements(Span<Extent> extents, PlaceId parent, Type whole) const {
    if (const std::int64_t number = numElements(extents); number != kDynamic)
      if (number == whole.numElements() || number == numElementsOf(parent))
        return true;
    if (places[sizedLike(parent)].kind != Kind::Window)
      return false;
    // The parent is a window too, so compare the sizes other than 1, which may be symbols.
    const Span<Extent> outer = extentsOf(sizedLike(parent));
    const auto counts = [](const Extent &extent) { return !extent.isSingle(); };
    const auto *theirs = std::find_if(outer.begin(), outer.end(), counts);
    for (const Extent &extent : extents) {
      if (!counts(extent))
        continue;
      if (theirs == outer.end() || distance(theirs->size, extent.size) != 0)
        return false;
      theirs = std::find_if(theirs + 1, outer.end(), counts);
    }
    return theirs == outer.end();
  }

  /// Whether `type` is the shape of `id`, given that it has as many elements. The number of
  /// elements settles one dynamic size; leaving out dimensions of size 1 settles all of them.
  bool hasShape(PlaceId id, Type type, std::size_t settled) const {
    Dims shape(places[id].type.shape());
    if (!places[id].type)
      for (const Extent &extent : extentsOf(id))
        shape.push_back(extent.size.number());
    if (!type.isRanked() || (places[id].type && !places[id].type.isRanked()) ||
        shape.size() != type.rank())
      return false;
    std::size_t open = 0;
    for (std::size_t i = 0; i < shape.size(); ++i)
      if (shape[i] == kDynamic || type.shape()[i] == kDynamic)
        ++open;
      else if (shape[i] != type.shape()[i])
        return false;
    return open <= settled;
  }

  PlaceId reshapeOf(PlaceId parent, Type type, std::size_t settled) {
    if (hasShape(parent, type, 1))
      return parent;
    for (PlaceId child = places[parent].firstChild; child; child = places[child].nextSibling)
      if (places[child].kind == Kind::Reshaped && hasShape(child, type, settled))
        return child;
    return add(parent, {.kind = Kind::Reshaped, .hasAllOfParent = true, .type = type});
  }

  PlaceId windowOf(PlaceId parent, Span<Extent> extents, bool isAll) {
    for (PlaceId child = places[parent].firstChild; child; child = places[child].nextSibling)
      if (places[child].kind == Kind::Window && holdsOnEachAxis(extentsOf(child), extents, areSame))
        return child;
    const List<Extent> list{extentPool.size(), count(extents)};
    extentPool.append(extents);
    return add(parent, {Kind::Window, isAll, numElements(extents) == 0, {}, list});
  }

  PlaceId add(PlaceId parent, Place place) {
    place.isEmpty = place.isEmpty || places[parent].isEmpty;
    place.parent = parent;
    place.buffer = places[parent].buffer;
    place.depth = places[parent].depth + 1;
    place.nextSibling = exchange(places[parent].firstChild, places.next());
    return places.add(place);
  }

  Table<PlaceId, Place> places;
  Vector<Extent> extentPool;
  Vector<Index> zeros;                       ///< Indices that must be zero on this path.
  Vector<std::pair<PlaceId, PlaceId>> homes; ///< Each with the place that it stood in for.
  bool hasLeftBounds = false;
};

} // namespace bufinfer::planning::check
