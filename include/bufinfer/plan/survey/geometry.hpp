// What can be proved about windows. A *part* is a window in normal form: windows that are certain
// to be equal, however the host spelled them, are one part.
#pragma once

#include "bufinfer/plan/timeline.hpp"

namespace bufinfer::planning {

using PartId = Id<struct Part>;

/// `factor * base + constant`, or just `constant` if the base is null.
struct Number {
  SymbolId base{};
  std::int64_t factor = 0;
  std::int64_t constant = 0;
  bool operator==(const Number &) const = default;
};

/// Holds all positions that some axes visit, counted from `factor * base`.
struct Bound {
  bool isKnown = false;
  SymbolId base{};
  std::int64_t factor = 0;
  std::int64_t first = 0;
  std::int64_t end = 0;
  /// Modulo `stride`, the positions lie from `firstLane` to `lastLane`.
  std::int64_t stride = 1;
  std::int64_t firstLane = 0;
  std::int64_t lastLane = 0;

  bool isComparableTo(const Bound &other) const {
    return isKnown && other.isKnown && base == other.base && factor == other.factor;
  }

  bool isDisjointFrom(const Bound &other) const {
    return isComparableTo(other) &&
           (end <= other.first || other.end <= first ||
            (stride == other.stride && (lastLane < other.firstLane || other.lastLane < firstLane)));
  }

  /// Grows to hold `other` too.
  void include(const Bound &other) {
    isKnown = isComparableTo(other);
    first = std::min(first, other.first);
    end = std::max(end, other.end);
    const bool keepsLanes = stride == other.stride;
    stride = keepsLanes ? stride : 1;
    firstLane = keepsLanes ? std::min(firstLane, other.firstLane) : 0;
    lastLane = keepsLanes ? std::max(lastLane, other.lastLane) : 0;
  }
};

inline bool areDisjoint(Span<Bound> a, Span<Bound> b) {
  for (std::size_t dim = 0; dim < a.size() && dim < b.size(); ++dim)
    if (a[dim].isDisjointFrom(b[dim]))
      return true;
  return false;
}

struct Part {
  std::uint32_t firstAxis = 0;
  std::uint32_t rank = 0;
  bool isAscending = true; ///< It visits elements in their order: all its strides are positive.
  bool hasSymbols = false;
};

class Geometry {
public:
  Geometry(const Tables &described, const Timeline &line)
      : tables(described), timeline(line), partByWindow(tables.windows.size()) {
    for (const SymbolId id : tables.symbols.ids()) {
      const Symbol &symbol = tables[id];
      EventId newest{0};
      if (symbol.block)
        newest = symbol.after ? timeline.endOf(symbol.after) : timeline.startOf(symbol.block);
      for (const SymbolId input : tables[symbol.inputs])
        newest = std::max(newest, knownAfter[input]);
      knownAfter.add(newest);
    }
  }

  const Part &operator[](PartId part) const { return parts[part]; }
  PartId partOf(WindowId window) {
    return partByWindow[window] ? partByWindow[window] : partByWindow[window] = intern(window);
  }
  Span<Bound> boundsOf(PartId part) const {
    return {bounds.data() + parts[part].firstAxis, std::size_t{parts[part].rank}};
  }

  /// An ascending window of as many elements as its tensor has is all of that tensor.
  bool isWhole(PartId part, Type tensor, Type window) const {
    return parts[part].isAscending && tensor.numElements() == window.numElements() &&
           tensor.numElements() != kDynamic;
  }

  /// For two windows of one tensor: whether each element of `inner` is in `outer`.
  bool covers(PartId outer, PartId inner) const {
    if (outer == inner || parts[outer].rank != parts[inner].rank)
      return outer == inner;
    for (std::uint32_t dim = 0; dim < parts[outer].rank; ++dim) {
      const Bound &wide = boundsOf(outer)[dim];
      const Bound &narrow = boundsOf(inner)[dim];
      const bool isInside = wide.isComparableTo(narrow) && wide.stride == 1 &&
                            wide.end != INT64_MAX && wide.first <= narrow.first &&
                            narrow.end <= wide.end;
      if (axesOf(outer)[dim] != axesOf(inner)[dim] && !isInside)
        return false;
    }
    return true;
  }

  /// Whether the symbols of a window have their values before `event`. The window's op must not be
  /// nested more deeply than `event`.
  bool isKnownBefore(WindowId window, EventId event) const {
    for (const Axis &axis : tables[window])
      for (const Term &term : {axis.offset, axis.size, axis.stride})
        if (term.symbol && knownAfter[tables.symbolByToken.lookup(term.symbol)] >= event)
          return false;
    return true;
  }

  /// Whether a part that is used at `use` means the same elements wherever it is mentioned on the
  /// way there. That fails for a symbol from a loop that has ended by then, and for one that is
  /// defined inside `repeating`, a loop that runs the use again.
  bool isFixed(PartId part, EventId use, LoopId repeating) const {
    if (!parts[part].hasSymbols)
      return true;
    const EventId latest = repeating ? timeline[repeating].start : use;
    for (const NormalAxis &axis : axesOf(part))
      for (const SymbolId base : {axis.offset.base, axis.size.base, axis.stride.base})
        if (base && (knownAfter[base] >= latest || timeline.loopAt(knownAfter[base]).end <= use))
          return false;
    return true;
  }

  /// Whether no two runs of a loop's body share an element of the part: each counter of the loop is
  /// the offset of an axis that reaches no further than one step.
  bool isPrivateToEachRun(PartId part, LoopId loop) const {
    const OpId op = timeline[loop].op;
    const Span<SymbolId> counters =
        op ? tables[tables[tables[op].firstRegion].counters] : Span<SymbolId>();
    const auto separates = [&](SymbolId counter) {
      for (const Bound &bound : boundsOf(part)) {
        const std::int64_t reach = addOrDynamic(bound.end, -bound.first);
        const std::int64_t step = mulOrDynamic(std::abs(bound.factor), tables[counter].step);
        if (bound.isKnown && bound.base == counter && bound.end != INT64_MAX && reach != kDynamic &&
            reach <= step)
          return true;
      }
      return false;
    };
    return !counters.empty() && allOf(counters, separates);
  }

private:
  struct NormalAxis {
    Number offset;
    Number size;
    Number stride;
    bool operator==(const NormalAxis &) const = default;
  };

  Span<NormalAxis> axesOf(PartId part) const {
    return {axes.data() + parts[part].firstAxis, std::size_t{parts[part].rank}};
  }

  Number normalize(Term term) const {
    if (!term.symbol)
      return {.constant = term.constant};
    const SymbolId id = tables.symbolByToken.lookup(term.symbol);
    const Symbol &symbol = tables[id];
    const std::int64_t sum = addOrDynamic(symbol.constant, term.constant);
    if (sum == kDynamic)
      return {id, 1, term.constant};
    return {symbol.base, symbol.base ? symbol.factor : 0, sum};
  }

  static Bound boundOf(const NormalAxis &axis) {
    const auto &[base, factor, first] = axis.offset;
    const std::int64_t stride = axis.stride.constant;
    if (axis.stride.base || stride <= 0 || first == kDynamic)
      return {};
    const std::int64_t size = axis.size.base ? kDynamic : axis.size.constant;
    const std::int64_t end =
        addOrDynamic(addOrDynamic(first, mulOrDynamic(addOrDynamic(size, -1), stride)), 1);
    const std::int64_t lane =
        stride == 1 ? 0 : (first % stride) + (first % stride < 0 ? stride : 0);
    return {true, base, factor, first, end == kDynamic ? INT64_MAX : end, stride, lane, lane};
  }

  BUFINFER_HOT PartId intern(WindowId window) {
    Part made{.firstAxis = axes.size(), .rank = count(tables[window])};
    std::uint64_t hash = 0;
    for (const Axis &axis : tables[window]) {
      const NormalAxis &normal =
          axes.push_back({normalize(axis.offset), normalize(axis.size), normalize(axis.stride)});
      for (const Number *number : {&normal.offset, &normal.size, &normal.stride}) {
        hash = detail::mixHash(hash + number->base.index,
                               static_cast<std::uint64_t>(number->constant));
        made.hasSymbols = made.hasSymbols || number->base;
      }
      made.isAscending = made.isAscending && !normal.stride.base && normal.stride.constant > 0;
    }
    const auto matches = [&](PartId known) { return axesOf(known) == axes.above(made.firstAxis); };
    const PartId part = partByAxes.intern(hash, matches, [&] {
      for (const NormalAxis &axis : axes.above(made.firstAxis))
        bounds.push_back(boundOf(axis));
      return parts.add(made);
    });
    axes.dropTo(bounds.size());
    return part;
  }

  const Tables &tables;
  const Timeline &timeline;
  Table<SymbolId, EventId> knownAfter; ///< It can be computed once this event is over.
  Table<WindowId, PartId> partByWindow;
  Table<PartId, Part> parts;
  Vector<NormalAxis> axes;
  Vector<Bound> bounds; ///< One for each of the `axes`.
  detail::HashTable<PartId> partByAxes;
};

} // namespace bufinfer::planning
