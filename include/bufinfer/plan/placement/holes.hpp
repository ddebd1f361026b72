// The parts that a read leaves out. An insert does not read the window that it overwrites, nor the
// windows of the inserts that follow it in a chain.
#pragma once

#include "bufinfer/plan/placement/part_sets.hpp"

namespace bufinfer::planning {

/// It stands for one hole and all that follow it in its list.
using HoleId = Id<struct Hole>;

class Holes {
public:
  explicit Holes(const Geometry &known) : geometry(known), sets(known) {}

  /// A new list. The id of each later hole is one more.
  HoleId add(Span<PartId> parts) {
    assert(!parts.empty());
    const HoleId first = holes.next();
    const HoleId end{first.index + count(parts)};
    PartSet set;
    for (std::uint32_t i = 0; parts.size() > kFewParts && i < parts.size(); ++i)
      sets.insert(set, parts[i], {first.index + i});
    for (const PartId part : parts)
      holes.add({part, end, set});
    return first;
  }

  /// The list of just this part, which is the same each time.
  HoleId only(PartId part) {
    if (!single.lookup(part))
      single[part] = add({part});
    return single.lookup(part);
  }

  /// Whether `part` lies in one of the holes from `first` on.
  bool cover(HoleId first, PartId part) const {
    const Entry &entry = holes[first];
    if (entry.set)
      return sets.find(entry.set, geometry.boundsOf(part), [&](PartId hole, HoleId last) {
        return last >= first && geometry.covers(hole, part);
      }) != nullptr;
    for (const HoleId hole : IdRange<HoleId>(first, entry.end))
      if (geometry.covers(holes[hole].part, part))
        return true;
    return false;
  }

private:
  struct Entry {
    PartId part;
    HoleId end;  ///< Of its list.
    PartSet set; ///< If its list is long: each part, with the last hole that it is.
  };

  const Geometry &geometry;
  Table<HoleId, Entry> holes;
  PartSets<HoleId> sets;
  SparseTable<PartId, HoleId> single;
};

} // namespace bufinfer::planning
