// Where tensors live: a forest of buffers and their parts.
//
// Values in one place are equivalent. A place overlaps its ancestors and descendants, and maybe its
// siblings. Where control flow mixes buffers, they join a class; a value that may be any of them
// is an `Anywhere` child of that class, while the buffers themselves stay apart.
#pragma once

#include "bufinfer/analysis/windows.hpp"

namespace bufinfer::detail {

/// The place of a value that is never computed, such as the result of an endless recursion.
inline constexpr std::uint32_t kNowhere = 0;

struct Place {
  enum class Kind : std::uint8_t {
    Class,
    Buffer,
    Anywhere,
    Window,   ///< `key` is the window.
    Rest,     ///< All of its parent but some windows; `key` is the first `Places::Hole`.
    Reshaped, ///< All of its parent in another shape; `key` is the type, if that fixes the shape.
    Within,   ///< Some part of its parent.
    Share,    ///< Some part of its parent that no other `Share` overlaps.
  };

  Kind kind = Kind::Buffer;
  bool readOnly : 1 = false;
  bool borrowed : 1 = false; ///< An iter_arg whose loop does not own it, and so cannot write it.
  bool foreign : 1 = false;  ///< May overlap other foreign buffers, though never in a conflict.
  bool written : 1 = false;  ///< Of a class: through an `Anywhere`.
  // For `PendingReads`.
  bool listed : 1 = false;
  bool clear : 1 = false;
  bool apart : 1 = false; ///< It overlaps no sibling that is also `apart`.
  bool classified : 1 = false;

  std::uint32_t parent = kNone; ///< For a class, the one that it was merged into.
  std::uint32_t top = 0;        ///< The `Buffer` or `Anywhere` that it is part of.
  std::uint32_t key = kNone;    ///< For a class, its size; for a top, what it turned out to be.
  std::uint32_t firstChild = kNone;
  std::uint32_t born = 0;       ///< No buffer that it may be is older than this event.
  std::uint32_t lastWrite = 0;  ///< In a root: the last event that wrote anywhere below it.
  std::uint32_t lastOutput = 0; ///< In a top or class: the last insert by a thread.
  std::uint32_t shape = 0;      ///< The id of a type whose indices its windows use.

  std::uint32_t reads = kNone;
  std::array<std::uint32_t, 2> children{kNone, kNone}; ///< The listed ones, by `apart`.
  std::uint32_t sibling = kNone;
  std::uint32_t clearChild = kNone;
};

class Places {
public:
  /// A window that a read leaves out.
  struct Hole {
    std::uint32_t window;
    std::uint32_t next;
  };

  Places() : nodes(1) {}

  Place &operator[](std::uint32_t place) { return nodes[place]; }
  const Place &operator[](std::uint32_t place) const { return nodes[place]; }
  void reserve(std::size_t size) { nodes.reserve(size); }

  std::uint32_t buffer(Type type, std::uint32_t born, bool readOnly = false) {
    nodes.push_back({.readOnly = readOnly,
                     .foreign = readOnly,
                     .apart = true,
                     .top = count(nodes),
                     .born = born,
                     .shape = type.id()});
    return count(nodes) - 1;
  }

  std::uint32_t window(std::uint32_t parent, std::uint32_t id) {
    return child(parent, Place::Kind::Window, id);
  }
  std::uint32_t rest(std::uint32_t parent, std::uint32_t hole) {
    return add(parent, Place::Kind::Rest, hole);
  }
  std::uint32_t share(std::uint32_t parent) { return add(parent, Place::Kind::Share); }
  std::uint32_t within(std::uint32_t parent, bool readOnly = false) {
    const std::uint32_t made = add(parent, Place::Kind::Within);
    nodes[made].readOnly = nodes[made].readOnly || (readOnly && made != kNowhere);
    return made;
  }

  /// The elements of `place` as a `type`. With `exact`, the type alone fixes all sizes.
  std::uint32_t reshaped(std::uint32_t place, Type type, bool exact) {
    const std::uint32_t whole = extent(place);
    if (!exact)
      return add(whole, Place::Kind::Reshaped);
    return type.hasStaticShape() && nodes[whole].shape == type.id()
               ? whole
               : child(whole, Place::Kind::Reshaped, type.id());
  }

  /// Places with one extent hold the same elements in the same order.
  std::uint32_t extent(std::uint32_t place) const {
    return nodes[place].kind == Place::Kind::Reshaped ? nodes[place].parent : place;
  }

  /// For two places with equally many elements: whether they are the same elements in the same
  /// order. They are if either is a part of the other.
  bool coincide(std::uint32_t a, std::uint32_t b) const {
    a = extent(a);
    b = extent(b);
    std::uint32_t inner = std::max(a, b); // A child comes after its parent.
    for (unsigned steps = 0; inner > std::min(a, b) && steps < 8; ++steps) {
      if (nodes[inner].kind != Place::Kind::Window || !windows.isAscending(nodes[inner].key))
        return false;
      inner = extent(nodes[inner].parent);
    }
    return inner == std::min(a, b) && inner != kNowhere;
  }

  bool isWritable(std::uint32_t place) const {
    return !nodes[place].readOnly && !nodes[nodes[place].top].borrowed;
  }

  /// Its class if it has one, else its top.
  std::uint32_t root(std::uint32_t place) const {
    std::uint32_t at = nodes[place].top;
    while (nodes[at].parent != kNone) // Classes merge by size, so this is short.
      at = nodes[at].parent;
    return at;
  }

  /// A place that may be any part of any of `sources`.
  BUFINFER_APART std::uint32_t anywhere(Span<std::uint32_t> sources) {
    Place made{.kind = Place::Kind::Anywhere, .born = kNone};
    for (const std::uint32_t source : sources) {
      if (source == kNowhere)
        continue;
      made.readOnly = made.readOnly || !isWritable(source);
      made.born = std::min(made.born, nodes[source].born);
      made.parent = made.parent == kNone ? classOf(source) : unite(made.parent, source);
    }
    if (made.parent == kNone)
      return kNowhere;
    made.top = count(nodes);
    ++nodes[made.parent].key;
    nodes.push_back(made);
    return made.top;
  }

  /// Puts two places in one class, and returns that.
  BUFINFER_APART std::uint32_t unite(std::uint32_t a, std::uint32_t b) {
    std::uint32_t large = classOf(a);
    std::uint32_t small = classOf(b);
    if (large == small)
      return large;
    if (nodes[large].key < nodes[small].key)
      std::swap(large, small);
    adopt(large, small);
    nodes[large].key += nodes[small].key;
    nodes[large].written = nodes[large].written || nodes[small].written;
    for (std::size_t list = 0; list < 2; ++list)
      while (nodes[small].children[list] != kNone) {
        const std::uint32_t moved =
            std::exchange(nodes[small].children[list], nodes[nodes[small].children[list]].sibling);
        nodes[moved].sibling = std::exchange(nodes[large].children[list], moved);
      }
    return large;
  }

  void noteWrite(std::uint32_t place, std::uint32_t event) {
    const std::uint32_t top = nodes[place].top;
    nodes[root(place)].lastWrite = event;
    nodes[nodes[top].kind == Place::Kind::Anywhere ? root(place) : top].written = true;
  }
  bool isWritten(std::uint32_t top) const { return nodes[top].written || nodes[root(top)].written; }

  /// At the end of its loop, an iter_arg's buffer `top` turns out to be `real`.
  void settle(std::uint32_t top, std::uint32_t real) {
    if (nodes[top].parent != kNone)
      unite(top, real);
    nodes[top].key = real;
  }

  /// `place` as seen after the loops that have ended.
  std::uint32_t resolve(std::uint32_t place) {
    for (std::uint32_t real = 0; (real = nodes[nodes[place].top].key) != kNone;)
      place = place == nodes[place].top ? real : within(real, nodes[place].readOnly);
    return place;
  }

  /// Whether two children of one place can share an element. It calls `spend` for each step.
  template <class Spend>
  BUFINFER_APART bool siblingsOverlap(const Place &a, const Place &b, const Spend &spend) const {
    if (a.apart && b.apart)
      return false;
    if (a.kind == Place::Kind::Window && b.kind == Place::Kind::Window)
      return !windows.areDisjoint(a.key, b.key);
    if (a.kind == Place::Kind::Window && b.kind == Place::Kind::Rest)
      for (std::uint32_t hole = b.key; hole != kNone && spend(); hole = holes[hole].next)
        if (windows.covers(holes[hole].window, a.key))
          return false;
    return true;
  }

  bool areEquivalent(std::uint32_t a, std::uint32_t b) const {
    return settled(extent(a)) == settled(extent(b));
  }

  BUFINFER_APART bool mayOverlap(std::uint32_t a, std::uint32_t b) const {
    // The younger top may be an iter_arg that turned out to be part of the older one.
    while (nodes[a].top != nodes[b].top) {
      const bool first = nodes[nodes[a].top].key != kNone;
      const bool second = nodes[nodes[b].top].key != kNone;
      if (!first && !second)
        return (root(a) == root(b) && !(nodes[nodes[a].top].apart && nodes[nodes[b].top].apart)) ||
               (isForeign(a) && isForeign(b));
      std::uint32_t &younger = first && (!second || nodes[a].top > nodes[b].top) ? a : b;
      younger = nodes[nodes[younger].top].key;
    }
    while (a != b && nodes[a].parent != nodes[b].parent) { // A child comes after its parent.
      std::uint32_t &later = a > b ? a : b;
      later = nodes[later].parent;
    }
    return a == b || siblingsOverlap(nodes[a], nodes[b], [] { return true; });
  }

  void markForeign(std::uint32_t place) {
    nodes[nodes[place].top].foreign = nodes[root(place)].foreign = true;
  }

  Windows windows;
  std::vector<Hole> holes;

private:
  bool isForeign(std::uint32_t place) const {
    const Place &top = nodes[nodes[place].top];
    return top.kind == Place::Kind::Anywhere ? nodes[root(place)].foreign : top.foreign;
  }

  std::uint32_t settled(std::uint32_t place) const {
    while (place == nodes[place].top && nodes[place].key != kNone)
      place = extent(nodes[place].key);
    return place;
  }

  BUFINFER_HOT std::uint32_t add(std::uint32_t parent, Place::Kind kind,
                                 std::uint32_t key = kNone) {
    if (parent == kNowhere)
      return kNowhere;
    const Place above = nodes[parent];
    nodes.push_back({.kind = kind,
                     .readOnly = above.readOnly,
                     .apart = kind == Place::Kind::Share,
                     .parent = parent,
                     .top = above.top,
                     .key = key,
                     .born = above.born});
    return count(nodes) - 1;
  }

  /// Most places have one such child at most, which needs no table.
  BUFINFER_HOT std::uint32_t child(std::uint32_t parent, Place::Kind kind, std::uint32_t key) {
    const auto matches = [&](std::uint32_t c) {
      return nodes[c].parent == parent && nodes[c].kind == kind && nodes[c].key == key;
    };
    const std::uint32_t first = nodes[parent].firstChild;
    if (parent == kNowhere)
      return kNowhere;
    if (first == kNone) {
      const std::uint32_t made = add(parent, kind, key);
      return nodes[parent].firstChild = made;
    }
    return matches(first) ? first
                          : laterChildren.intern(mixHash(mixHash(0, parent), key), matches,
                                                 [&] { return add(parent, kind, key); });
  }

  void adopt(std::uint32_t owner, std::uint32_t member) {
    nodes[member].parent = owner;
    nodes[owner].lastWrite = std::max(nodes[owner].lastWrite, nodes[member].lastWrite);
    nodes[owner].lastOutput = std::max(nodes[owner].lastOutput, nodes[member].lastOutput);
    nodes[owner].foreign = nodes[owner].foreign || nodes[member].foreign;
  }

  std::uint32_t classOf(std::uint32_t place) {
    const std::uint32_t top = root(place);
    if (nodes[top].kind == Place::Kind::Class)
      return top;
    const std::uint32_t made = count(nodes);
    nodes.push_back({.kind = Place::Kind::Class, .top = made, .key = 1});
    adopt(made, top);
    if (nodes[top].listed)
      nodes[made].children[1] = top;
    return made;
  }

  std::vector<Place> nodes;
  HashTable<std::uint32_t> laterChildren;
};

} // namespace bufinfer::detail
