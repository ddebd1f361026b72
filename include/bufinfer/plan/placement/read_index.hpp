// Reads that are still to come, by place: what a write would destroy.
//
// A read is entered once, and a place with reads at or below it is *listed* in its parent. A search
// looks only at listed places that overlap the write, and each read that it meets there ends the
// search or is removed: for good if it is over, and until its turn if it lies in another branch. So
// all searches together cost about as much as entering the reads did.
#pragma once

#include "bufinfer/plan/placement/places.hpp"

namespace bufinfer::planning {

class ReadIndex {
public:
  struct Read {
    PlaceId place{};
    Moment until{};
    UseId cause{}; ///< What a search returns for it.
  };

  explicit ReadIndex(const Places &all) : places(all), sets(all.geometry) {}

  /// The first clock only goes forwards.
  void advance(Moment moment) { now = moment; }

  /// Starts on another function, whose places are new.
  void restart(Moment moment) {
    now = moment;
    entries.reset();
    parked.clear();
    seenUnions = count(places.unions());
  }

  BUFINFER_HOT void add(const Read &read) {
    if (!read.place || read.until.first <= now.first)
      return;
    Node &node = nodes[read.place];
    if (node.reads) {
      const Moment held = entries[node.reads].read.until;
      if (held.first >= read.until.first && held.second >= read.until.second)
        return;
    }
    node.reads = entries.add({read, node.reads});
    forgetClearBelow(read.place);
    list(read.place);
  }

  /// The cause of a read that overlaps `place` and can come after now, or null.
  UseId find(PlaceId place) {
    const PlaceId found = entries.empty() || !place ? PlaceId() : search(place);
    return found ? entries[nodes[found].reads].read.cause : UseId();
  }

  /// Removes and returns such a read. Its cause is null if there is none.
  Read take(PlaceId place) {
    const PlaceId found = entries.empty() || !place ? PlaceId() : search(place);
    if (!found)
      return {};
    const Entry entry = entries[nodes[found].reads];
    nodes[found].reads = entry.next;
    return entry.read;
  }

private:
  using EntryId = Id<struct ReadEntry>;

  struct Entry {
    Read read;
    EntryId next;
  };

  /// The listed children of a place, or the listed buffers of a group.
  struct Children {
    PlaceId apart{}; ///< Those for which `Places::isApart` holds.
    PlaceId others{};
    PartSet windows{}; ///< Where many windows are listed at once, they move here from `others`.
  };

  struct Node {
    EntryId reads{};
    Children children{};
    PlaceId sibling{}; ///< The next in its list.
    /// A place is *clear* while no read elsewhere in its buffer overlaps it. The clear places of a
    /// buffer form one path, which spares a write at the end of a long chain of slices the way up.
    PlaceId clearChild{};
    bool isClear = false;
    bool isListed = false;
  };

  static bool isDueEarlier(const Read &a, const Read &b) { return a.until.second < b.until.second; }

  Children &siblingsOf(PlaceId place) {
    if (const PlaceId parent = places[place].parent)
      return nodes[parent].children;
    for (const Span<Places::Union> all = places.unions(); seenUnions < all.size(); ++seenUnions)
      merge(all[seenUnions]);
    return groups[places.groupOf(place)];
  }

  BUFINFER_APART void merge(Places::Union merged) {
    Children former = groups.lookup(merged.former);
    for (PlaceId Children::*const kind : {&Children::apart, &Children::others})
      while (const PlaceId moved = former.*kind)
        former.*kind = exchange(nodes[moved].sibling, exchange(groups[merged.leader].*kind, moved));
  }

  void list(PlaceId place) {
    for (PlaceId at = place; at && !exchange(nodes[at].isListed, true);) {
      Children &siblings = siblingsOf(at);
      nodes[at].sibling = exchange(places.isApart(at) ? siblings.apart : siblings.others, at);
      const PlaceId parent = places[at].parent;
      if (parent && nodes[parent].clearChild != at)
        forgetClearBelow(parent);
      at = parent;
    }
  }

  void forgetClearBelow(PlaceId place) {
    while ((place = exchange(nodes[place].clearChild, {})))
      nodes[place].isClear = false;
  }

  /// Whether exactly this place has a read that can come after now. That read is then its first.
  bool isRead(Node &node) {
    for (; node.reads; node.reads = entries[node.reads].next) {
      const Read &read = entries[node.reads].read;
      if (read.until.first <= now.first)
        continue;
      if (read.until.second > now.second)
        return true;
      park(read);
    }
    return false;
  }

  /// A read in a later branch waits until the second clock has gone back far enough.
  BUFINFER_APART void park(const Read &read) {
    parked.push_back(read);
    std::push_heap(parked.begin(), parked.end(), isDueEarlier);
  }

  BUFINFER_APART void unpark() {
    std::pop_heap(parked.begin(), parked.end(), isDueEarlier);
    const Read read = parked.back();
    parked.pop_back();
    add(read);
  }

  static bool isEmpty(const Children &children) {
    return !children.apart && !children.others && !children.windows;
  }

  PlaceId firstOf(const Children &children) const {
    if (children.apart || children.others)
      return children.apart ? children.apart : children.others;
    return children.windows ? sets.any(children.windows) : PlaceId();
  }

  /// Takes the place that `link` points to off its list.
  void unlist(PlaceId &link) {
    Node &node = nodes[link];
    node.isListed = false;
    link = node.sibling;
  }

  BUFINFER_APART void unlistFromSet(Children &siblings, PlaceId window) {
    sets.erase(siblings.windows, places[window].part);
    nodes[window].isListed = false;
  }

  /// A place at or below `top` that is read. If there is none, nothing below it stays listed.
  BUFINFER_HOT PlaceId searchBelow(PlaceId top) {
    for (PlaceId at = top;;) {
      if (isRead(nodes[at]))
        return at;
      if (const PlaceId child = firstOf(nodes[at].children)) {
        at = child;
        continue;
      }
      if (at == top)
        return {};
      Children &siblings = nodes[places[at].parent].children;
      if (at == siblings.apart || at == siblings.others)
        unlist(at == siblings.apart ? siblings.apart : siblings.others);
      else
        unlistFromSet(siblings, at);
      at = places[at].parent;
    }
  }

  /// Searches the siblings that overlap `place`.
  BUFINFER_HOT PlaceId searchBeside(PlaceId place) {
    Children &siblings = siblingsOf(place);
    while (siblings.apart && !places.isApart(place)) {
      if (const PlaceId found = searchBelow(siblings.apart))
        return found;
      unlist(siblings.apart);
    }
    std::uint32_t passed = 0;
    for (PlaceId *link = &siblings.others; *link;) {
      const PlaceId other = *link;
      Node &node = nodes[other];
      if (other != place && places.siblingsOverlap(place, other)) {
        if (const PlaceId found = searchBelow(other))
          return found;
        unlist(*link);
      } else if (other != place && !isRead(node) && isEmpty(node.children)) {
        unlist(*link);
      } else if (places[other].part && (++passed > kFewParts || siblings.windows)) {
        *link = node.sibling;
        moveToSet(siblings, other);
      } else {
        link = &node.sibling;
      }
    }
    return siblings.windows ? searchSet(siblings, place) : PlaceId();
  }

  BUFINFER_APART void moveToSet(Children &siblings, PlaceId window) {
    sets.insert(siblings.windows, places[window].part, window);
  }

  BUFINFER_APART PlaceId searchSet(Children &siblings, PlaceId place) {
    const PartId part = places[place].part;
    const Span<Bound> bounds = part ? places.geometry.boundsOf(part) : Span<Bound>();
    const auto isOther = [&](PartId, PlaceId other) { return other != place; };
    while (const PlaceId *other = sets.find(siblings.windows, bounds, isOther)) {
      if (const PlaceId found = searchBelow(*other))
        return found;
      unlistFromSet(siblings, *other);
    }
    return {};
  }

  /// A place that overlaps `place` and is read, or null.
  BUFINFER_HOT PlaceId search(PlaceId place) {
    while (!parked.empty() && parked[0].until.second > now.second)
      unpark();
    if (const PlaceId found = searchBelow(place))
      return found;
    PlaceId at = place;
    for (; places[at].parent && !nodes[at].isClear; at = places[at].parent) {
      if (isRead(nodes[places[at].parent]))
        return places[at].parent;
      if (const PlaceId found = searchBeside(at))
        return found;
    }
    if (at != place)
      forgetClearBelow(at);
    for (PlaceId below = place; below != at; below = places[below].parent) {
      nodes[below].isClear = true;
      nodes[places[below].parent].clearChild = below;
    }
    return searchBeside(places.bufferOf(place).whole);
  }

  const Places &places;
  Moment now;
  Table<EntryId, Entry> entries;
  SparseTable<PlaceId, Node> nodes;
  SparseTable<BufferId, Children> groups; ///< By leader.
  std::uint32_t seenUnions = 0;
  PartSets<PlaceId> sets;
  Vector<Read> parked; ///< A heap, whose top is latest on the second clock.
};

} // namespace bufinfer::planning
