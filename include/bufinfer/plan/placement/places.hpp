// Where tensors live: a forest of places. Each root is a buffer, and its descendants are its parts.
//
// Tensors in one place are equivalent. A place overlaps its ancestors and descendants, and maybe
// its siblings. Where control flow mixes buffers they join a *group*. A value that may be any of
// them gets a *vague* buffer of that group, which overlaps every member, while the others stay
// apart.
//
// The null place is that of a value which is never computed, such as the result of an endless
// recursion. Every part of it is null too.
#pragma once

#include "bufinfer/plan/placement/holes.hpp"

namespace bufinfer::planning {

using PlaceId = Id<struct Place>;
using BufferId = Id<struct Buffer>;

/// A type that is only ever compared, in half the room.
struct ShapeId {
  ShapeId() = default;
  ShapeId(Type type) : id(type.id()) {}
  friend bool operator==(ShapeId, ShapeId) = default;

  std::uint32_t id = 0;
};

struct Place {
  enum class Kind : std::uint8_t {
    Whole,    ///< All of its buffer.
    Window,   ///< The `part` of its parent.
    Rest,     ///< All of its parent but the `holes`.
    Reshaped, ///< All of its parent, in another shape.
    Within,   ///< Some part of its parent.
    Share,    ///< Some part of its parent that no other `Share` overlaps.
  };

  Kind kind = Kind::Whole;
  bool readOnly = false;
  /// It stands for visible memory, but is or may be a copy of it, so writes do not reach that.
  bool isDetached = false;
  BufferId buffer{};
  PlaceId parent{};
  PlaceId firstChild{}; ///< The first that can be asked for again; `Places` hashes the others.
  PartId part{};
  HoleId holes{};
  ShapeId shape{}; ///< The tensor type by which its windows count, if that is known.
};

/// What has been done to a buffer.
struct Marks {
  bool isWritten = false;
  bool mustBeReached = false; ///< It is written by an op that must be in place.
  /// It may be the same memory as another foreign buffer, though never where that is a conflict:
  /// two arguments that are only read, or two constants.
  bool isForeign = false;
  EventId lastThreadInsert{0};

  void add(const Marks &other) {
    isWritten = isWritten || other.isWritten;
    mustBeReached = mustBeReached || other.mustBeReached;
    isForeign = isForeign || other.isForeign;
    lastThreadInsert = std::max(lastThreadInsert, other.lastThreadInsert);
  }
};

struct Buffer {
  /// No memory that it may be is older than this event.
  EventId born{0};
  /// Threads that started before this event do not share it.
  EventId claimed = born;
  bool isVague : 1 = false;
  bool isBorrowed : 1 = false; ///< An iter_arg whose loop does not own it, and so cannot write it.
  bool isVisible : 1 = false; ///< It may be an argument or a buffer of the host: others see writes.
  bool isHostMemory : 1 = false;     ///< It may be a buffer of the host.
  bool takesResults : 1 = true;      ///< Once it is dead, a new buffer may live in it.
  bool mayOverlapItself : 1 = false; ///< It may be a view whose elements overlap each other.
  bool keepsResults : 1 =
      false; ///< What is written into it stays there: it asked to be its own buffer.
  PlaceId whole{};
  /// Of an iter_arg or a shared output whose loop has ended: the place that it really was.
  PlaceId settled{};
  Marks marks{};
  BufferId mergedInto{}; ///< For the union-find of groups.

  /// Takes on what others may see of `source`.
  void standFor(const Buffer &source) {
    isVisible = isVisible || source.isVisible;
    isHostMemory = isHostMemory || source.isHostMemory;
    takesResults = takesResults && source.takesResults;
    keepsResults = keepsResults || source.keepsResults;
  }
};

/// Most buffers stay alone, and never need one of these.
struct Group {
  std::uint32_t size = 1;
  EventId lastChange{0};
  Marks anyMemberMarks{}; ///< Of all members together, once it has several.
  Marks vagueMarks{};     ///< Of its vague members, and so possibly of any other.
};

class Places {
public:
  /// One group was merged into another.
  struct Union {
    BufferId leader;
    BufferId former;
  };

  explicit Places(const Geometry &known) : geometry(known), holes(known) {}

  const Place &operator[](PlaceId place) const { return places[place]; }
  Buffer &bufferOf(PlaceId place) { return buffers[places[place].buffer]; }
  const Buffer &bufferOf(PlaceId place) const { return buffers[places[place].buffer]; }
  void reserve(std::size_t size) {
    places.reserve(size);
    buffers.reserve(size / 2);
  }

  // Making places.

  PlaceId add(Buffer buffer, Place whole = {}) {
    buffer.whole = places.next();
    whole.buffer = buffers.add(buffer);
    return places.add(whole);
  }

  /// A buffer that is never written, and may be the same memory as other such buffers.
  PlaceId constant(Type shape) {
    const PlaceId made = add({}, {.readOnly = true, .shape = shape});
    mark(made, {.isForeign = true});
    return made;
  }

  /// A null `part` is all of `parent`. `shape` is the window's type, if that is known.
  PlaceId window(PlaceId parent, PartId part, Type shape = {}) {
    const PlaceId made = part ? child(parent, {.kind = Place::Kind::Window, .part = part}) : parent;
    if (made && shape)
      places[made].shape = shape;
    return made;
  }
  PlaceId rest(PlaceId parent, HoleId first) {
    return child(parent, {.kind = Place::Kind::Rest, .holes = first});
  }
  PlaceId share(PlaceId parent) { return addBelow(parent, {.kind = Place::Kind::Share}); }
  PlaceId within(PlaceId parent, bool readOnly = false, bool isDetached = false) {
    return addBelow(parent,
                    {.kind = Place::Kind::Within, .readOnly = readOnly, .isDetached = isDetached});
  }

  /// The elements of `place` in another `shape`, which is null unless it fixes all sizes.
  PlaceId reshaped(PlaceId place, Type shape) {
    const PlaceId all = extent(place);
    if (!shape || !all)
      return addBelow(all, {.kind = Place::Kind::Reshaped});
    return places[all].shape == shape && shape.hasStaticShape()
               ? all
               : child(all, {.kind = Place::Kind::Reshaped, .shape = shape});
  }

  /// A place that may be any part of any of `sources`.
  BUFINFER_APART PlaceId anywhere(Span<PlaceId> sources) {
    Buffer made{.born = {}, .claimed = {}, .isVague = true};
    Place whole;
    for (const PlaceId source : sources)
      if (source) {
        made.born = std::min(made.born, bufferOf(source).born);
        made.claimed = std::min(made.claimed, bufferOf(source).claimed);
        made.standFor(bufferOf(source));
        whole.readOnly = whole.readOnly || !isWritable(source);
        whole.isDetached = whole.isDetached || places[source].isDetached;
      }
    const PlaceId place = made.born ? add(made, whole) : PlaceId();
    for (const PlaceId source : sources)
      if (source)
        unite(source, place);
    return place;
  }

  /// For a vague place that was just made, where the caller knows better than its sources do.
  void setReadOnly(PlaceId whole, bool readOnly) { places[whole].readOnly = readOnly; }

  // Loops.

  /// At the end of its loop, the buffer of an iter_arg or a shared output turns out to be `real`.
  void settle(PlaceId whole, PlaceId real) {
    if (groups.lookup(groupOf(whole)).size > 1)
      unite(whole, real);
    mark(real, {.mustBeReached = marksOf(whole).mustBeReached});
    bufferOf(whole).settled = real;
  }

  /// `place` as it is seen after the loops that have ended.
  PlaceId resolve(PlaceId place) {
    if (place && bufferOf(place).settled) [[unlikely]]
      return resolveSettled(place);
    return place;
  }

  // What has happened to places.

  void mark(PlaceId place, const Marks &marks) {
    Buffer &buffer = bufferOf(place);
    const BufferId leader = groupOf(place);
    (buffer.isVague ? groups[leader].vagueMarks : buffer.marks).add(marks);
    if (groups.lookup(leader).size > 1)
      groups[leader].anyMemberMarks.add(marks);
  }
  /// All that may have been done to the buffer of `place`.
  Marks marksOf(PlaceId place) const {
    const Group group = groups.lookup(groupOf(place));
    Marks all = bufferOf(place).isVague ? group.anyMemberMarks : bufferOf(place).marks;
    all.add(group.vagueMarks);
    return all;
  }
  /// Memory from outside a loop is written inside it.
  void noteChange(PlaceId place, EventId event) {
    EventId &last = groups[groupOf(place)].lastChange;
    last = std::max(last, event);
  }
  EventId lastChangeInGroup(PlaceId place) const {
    return groups.lookup(groupOf(place)).lastChange;
  }

  // Questions.

  bool isWritable(PlaceId place) const {
    return !place || (!places[place].readOnly && !bufferOf(place).isBorrowed);
  }

  /// The leader of its group. Groups merge by size, so the way there is short.
  BufferId groupOf(PlaceId place) const {
    BufferId at = places[place].buffer;
    while (buffers[at].mergedInto)
      at = buffers[at].mergedInto;
    return at;
  }
  /// All merges so far, in order.
  Span<Union> unions() const { return merges; }

  /// Places with one extent hold the same elements in the same order.
  PlaceId extent(PlaceId place) const {
    return place && places[place].kind == Place::Kind::Reshaped ? places[place].parent : place;
  }

  /// For two places with equally many elements: whether they are the same elements in the same
  /// order. They are if one is an ascending window of the other.
  bool coincide(PlaceId a, PlaceId b) const {
    if (!a || !b || places[a].buffer != places[b].buffer)
      return false;
    const PlaceId outer = std::min(extent(a), extent(b)); // A child comes after its parent.
    PlaceId inner = std::max(extent(a), extent(b));
    for (unsigned steps = 0; inner > outer && steps < kNestedWindows; ++steps) {
      if (places[inner].kind != Place::Kind::Window || !geometry[places[inner].part].isAscending)
        return false;
      inner = extent(places[inner].parent);
    }
    return inner == outer;
  }

  /// Whether it overlaps no sibling, and no other buffer of its group, that is also apart.
  bool isApart(PlaceId place) const {
    const Place::Kind kind = places[place].kind;
    return kind == Place::Kind::Share || (kind == Place::Kind::Whole && !bufferOf(place).isVague);
  }

  /// Whether two children of one place, or two buffers of one group, can share an element.
  bool siblingsOverlap(PlaceId first, PlaceId second) const {
    const Place &a = places[first];
    const Place &b = places[second];
    if (a.part && b.part)
      return !areDisjoint(geometry.boundsOf(a.part), geometry.boundsOf(b.part));
    if (a.part && b.holes)
      return !holes.cover(b.holes, a.part);
    if (a.holes && b.part)
      return !holes.cover(a.holes, b.part);
    return !isApart(first) || !isApart(second);
  }

  /// Whether a write to one place can change the other. Both must be resolved.
  bool overlap(PlaceId a, PlaceId b) const {
    if (!a || !b || groupOf(a) != groupOf(b))
      return false;
    if (places[a].buffer != places[b].buffer)
      return siblingsOverlap(bufferOf(a).whole, bufferOf(b).whole);
    while (a != b && places[a].parent != places[b].parent) {
      // A child comes after its parent, so the later of the two parents is not above both.
      const PlaceId aboveA = places[a].parent;
      const PlaceId aboveB = places[b].parent;
      if (aboveA && (!aboveB || aboveA > aboveB))
        a = aboveA;
      else
        b = aboveB;
    }
    return a == b || siblingsOverlap(a, b);
  }

  const Geometry &geometry;
  Holes holes;

private:
  /// How many windows of one size, one inside the other, `coincide` sees through.
  static constexpr unsigned kNestedWindows = 8;

  PlaceId addBelow(PlaceId parent, Place place) {
    if (!parent)
      return {};
    place.readOnly = place.readOnly || places[parent].readOnly;
    place.isDetached = place.isDetached || places[parent].isDetached;
    place.buffer = places[parent].buffer;
    place.parent = parent;
    return places.add(place);
  }

  /// The same place each time. Most places have one such child at most, which needs no hashing.
  BUFINFER_HOT PlaceId child(PlaceId parent, const Place &wanted) {
    if (!parent)
      return {};
    const auto matches = [&](PlaceId id) {
      const Place &known = places[id];
      return known.parent == parent && known.kind == wanted.kind && known.part == wanted.part &&
             known.holes == wanted.holes && (wanted.shape.id == 0 || known.shape == wanted.shape);
    };
    const auto make = [&] { return addBelow(parent, wanted); };
    const PlaceId first = places[parent].firstChild;
    if (!first) {
      const PlaceId made = make();
      return places[parent].firstChild = made;
    }
    const std::uint64_t key = wanted.part.index ^ wanted.holes.index ^ wanted.shape.id;
    return matches(first)
               ? first
               : laterChildren.intern(detail::mixHash(parent.index, key << 32U), matches, make);
  }

  BUFINFER_APART void unite(PlaceId a, PlaceId b) {
    BufferId large = groupOf(a);
    BufferId small = groupOf(b);
    if (large == small)
      return;
    if (groups[large].size < groups[small].size)
      std::swap(large, small);
    Group &leader = groups[large];
    const Group &former = groups[small];
    buffers[small].mergedInto = large;
    leader.size += former.size;
    leader.lastChange = std::max(leader.lastChange, former.lastChange);
    leader.anyMemberMarks.add(buffers[large].marks);
    leader.anyMemberMarks.add(buffers[small].marks);
    leader.anyMemberMarks.add(former.anyMemberMarks);
    leader.vagueMarks.add(former.vagueMarks);
    merges.push_back({large, small});
  }

  /// Shortens the way from each settled buffer, so that a deep nest of loops is climbed only once.
  BUFINFER_APART PlaceId resolveSettled(PlaceId place) {
    for (PlaceId at = place; bufferOf(at).settled; at = bufferOf(at).settled)
      climbed.push_back(at);
    PlaceId real = bufferOf(climbed.back()).settled;
    for (; !climbed.empty(); climbed.pop_back()) {
      const Place inner = places[climbed.back()];
      buffers[inner.buffer].settled = real;
      if (inner.kind != Place::Kind::Whole)
        real = within(real, inner.readOnly, inner.isDetached);
    }
    return real;
  }

  Table<PlaceId, Place> places;
  Table<BufferId, Buffer> buffers;
  SparseTable<BufferId, Group> groups; ///< By leader.
  detail::HashTable<PlaceId> laterChildren;
  Vector<Union> merges;
  Vector<PlaceId> climbed;
};

} // namespace bufinfer::planning
