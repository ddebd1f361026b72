// The reads that are still to come, by place: what a write would destroy.
//
// A read is entered once and expires by the clock. Places with reads below them are listed in
// their parents, and dropped from there when a search finds them empty, so a search costs about as
// much as it cleans up. Searches also draw on a budget that grows with each op; past it the answer
// is "cannot tell". That keeps the whole analysis linear on any input.
#pragma once

#include "bufinfer/analysis/places.hpp"
#include "bufinfer/analysis/timeline.hpp"

#include <map>

namespace bufinfer::detail {

class PendingReads {
public:
  /// What a search returns in place of a read's `cause`.
  static constexpr std::uint32_t kNoRead = kNone;
  static constexpr std::uint32_t kCannotTell = kNone - 1;

  explicit PendingReads(Places &places) : places(places) {}

  /// Reads from before stay in the places of other functions, which are not searched again.
  void restart() {
    reads.clear();
    lanes.clear();
    budget = kStartBudget;
  }

  void advance(Moment moment) {
    now = moment;
    ++step;
    budget += kBudgetPerEvent;
  }
  /// Ends the reads added with `addBrief`.
  void nextStep() { ++step; }

  /// `place` is read at `when`. `cause` is what a search returns for it.
  void add(std::uint32_t place, Moment when, std::uint32_t cause) {
    if (when.first > now.first)
      push(place, {when, 0, cause});
  }
  /// `place` is in use during the current step.
  void addBrief(std::uint32_t place, std::uint32_t cause) {
    budget += kBudgetPerEvent;
    push(place, {{0, kNone}, step, cause});
  }

  /// The cause of a read that overlaps `place` and can come after now.
  std::uint32_t find(std::uint32_t place) { return find(place, now.second); }
  /// The same among the brief reads.
  std::uint32_t findBrief(std::uint32_t place) { return find(place, kNone - 1); }

private:
  static constexpr std::int64_t kStartBudget = 4096;
  static constexpr std::int64_t kBudgetPerEvent = 64;

  /// A node of a skew heap whose top is latest on the second clock.
  struct Read {
    Moment when;
    std::uint32_t step; ///< For a brief read.
    std::uint32_t cause;
    std::uint32_t left = kNone;
    std::uint32_t right = kNone;
  };

  bool spend() { return --budget > 0; }

  std::uint32_t meld(std::uint32_t a, std::uint32_t b) {
    std::uint32_t top = kNone;
    std::uint32_t *link = &top;
    while (a != kNone && b != kNone) {
      if (reads[a].when.second < reads[b].when.second)
        std::swap(a, b);
      Read &read = reads[ *link = a];
      a = std::exchange(read.right, read.left);
      link = &read.left;
    }
    *link = a != kNone ? a : b;
    return top;
  }

  /// The latest read of exactly `place` that has not expired.
  const Read *latest(Place &place) {
    while (place.reads != kNone) {
      const Read &read = reads[place.reads];
      if (read.when.first > now.first || read.step == step)
        return &read;
      place.reads = meld(read.left, read.right);
    }
    return nullptr;
  }

  BUFINFER_HOT void push(std::uint32_t place, const Read &read) {
    if (place == kNowhere)
      return;
    if (const Read *held = latest(places[place]); held && read.step == 0 &&
                                                  held->when.first >= read.when.first &&
                                                  held->when.second >= read.when.second)
      return;
    reads.push_back(read);
    places[place].reads = meld(places[place].reads, count(reads) - 1);
    forgetClear(place);
    for (std::uint32_t at = place; !places[at].listed; --budget) {
      Place &node = places[at];
      node.listed = true;
      if (node.parent == kNone)
        break;
      const std::uint32_t parent = at == node.top ? places.root(at) : node.parent;
      node.sibling = std::exchange(places[parent].children[node.apart ? 1 : 0], at);
      if (at == node.top)
        break;
      if (places[parent].clearChild != at)
        forgetClear(parent);
      at = parent;
    }
  }

  /// A place is `clear` while no read elsewhere in its top overlaps it. The clear places of a top
  /// form one path, which spares a write at the end of a long chain of slices the walk up.
  void forgetClear(std::uint32_t place) {
    while ((place = std::exchange(places[place].clearChild, kNone)) != kNone)
      places[place].clear = false;
  }

  static bool isEmpty(const Place &place) {
    return place.reads == kNone && place.children[0] == kNone && place.children[1] == kNone;
  }

  std::uint32_t blocker(std::uint32_t place, std::uint32_t after) {
    const Read *read = latest(places[place]);
    return read && read->when.second > after ? read->cause : kNoRead;
  }

  /// Moves on from the child that `link` points to, and drops it from the list if it is empty.
  void pass(std::uint32_t *&link) {
    Place &child = places[*link];
    child.listed = !isEmpty(child);
    if (child.listed)
      link = &child.sibling;
    else
      *link = std::exchange(child.sibling, kNone);
  }

  /// Searches `place` and all below it.
  BUFINFER_HOT std::uint32_t findBelow(std::uint32_t place, std::uint32_t after) {
    std::uint32_t found = blocker(place, after);
    path.assign(1, {place, places[place].children.data(), false});
    while (found == kNoRead) {
      Cursor &cursor = path.back();
      if (const std::uint32_t child = *cursor.link; child != kNone) {
        found = spend() ? blocker(child, after) : kCannotTell;
        path.push_back({child, places[child].children.data(), false});
      } else if (!std::exchange(cursor.inApart, true)) {
        cursor.link = &places[cursor.place].children[1];
      } else if (path.pop_back(); path.empty()) {
        break;
      } else {
        pass(path.back().link);
      }
    }
    return found;
  }

  /// Searches the children of `parent` that overlap its child `place`.
  BUFINFER_HOT std::uint32_t findBeside(std::uint32_t place, std::uint32_t parent,
                                        std::uint32_t after, bool &clear) {
    for (std::size_t list = 0; list < (places[place].apart ? 1U : 2U); ++list)
      for (std::uint32_t *link = &places[parent].children[list]; *link != kNone;) {
        const std::uint32_t other = *link;
        Place &sibling = places[other];
        if (!spend())
          return kCannotTell;
        if (other != place &&
            places.siblingsOverlap(places[place], sibling, [&] { return spend(); })) {
          if (const std::uint32_t found = findBelow(other, after); found != kNoRead)
            return found;
          clear = clear && isEmpty(sibling);
        } else {
          latest(sibling);
          if (list == 0 && !isEmpty(sibling) &&
              (sibling.apart || (other != place && fitsGrid(other) && fitsGrid(place)))) {
            *link =
                std::exchange(sibling.sibling, std::exchange(places[parent].children[1], other));
            continue;
          }
        }
        pass(link);
      }
    return kNoRead;
  }

  /// Static windows of one parent are `apart` if, in each dimension, any two of them have the same
  /// interval or disjoint ones. Many tiles of one buffer are then never compared pair by pair.
  BUFINFER_APART bool fitsGrid(std::uint32_t place) {
    Place &node = places[place];
    if (node.classified || node.kind != Place::Kind::Window)
      return node.apart;
    node.classified = true;
    const Span<Windows::Axis> axes = places.windows[node.key];
    for (std::uint32_t dim = 0; dim < axes.size(); ++dim) {
      const Windows::Axis axis = axes[dim];
      if (!axis.isStatic() || axis.stride != 1 || axis.size == 0)
        return false;
      const std::uint64_t lane = (std::uint64_t{node.parent} << 8U) | dim;
      const auto next = lanes.upper_bound({lane, axis.offset}); // The first to end after its start.
      if (next != lanes.end() && next->first.first == lane && next->second < axis.end() &&
          (next->second != axis.offset || next->first.second != axis.end()))
        return false;
      lanes.emplace_hint(next, std::pair(lane, axis.end()), axis.offset);
    }
    return node.apart = true;
  }

  std::uint32_t find(std::uint32_t place, std::uint32_t after) {
    if (place == kNowhere)
      return kNoRead;
    budget = std::max<std::int64_t>(budget, 0) + kBudgetPerEvent;
    const std::uint32_t top = places[place].top;
    std::uint32_t found = places[place].listed ? findBelow(place, after) : kNoRead;
    bool clear = true;
    std::uint32_t at = place;
    for (; found == kNoRead && at != top && !places[at].clear; at = places[at].parent) {
      const std::uint32_t parent = places[at].parent;
      found = spend() ? blocker(parent, after) : kCannotTell;
      clear = clear && places[parent].reads == kNone;
      if (found == kNoRead)
        found = findBeside(at, parent, after, clear);
    }
    if (found != kNoRead)
      return found;
    if (clear && at != place) {
      forgetClear(at);
      for (std::uint32_t below = place; below != at; below = places[below].parent) {
        places[below].clear = true;
        places[places[below].parent].clearChild = below;
      }
    }
    return places[top].parent == kNone ? kNoRead : findBeside(top, places.root(top), after, clear);
  }

  struct Cursor {
    std::uint32_t place;
    std::uint32_t *link;
    bool inApart;
  };

  Places &places;
  std::vector<Read> reads;
  std::vector<Cursor> path;
  /// The start of each interval, by parent and dimension and by its end.
  std::map<std::pair<std::uint64_t, std::int64_t>, std::int64_t> lanes;
  Moment now;
  std::uint32_t step = 0;
  std::int64_t budget = kStartBudget;
};

} // namespace bufinfer::detail
