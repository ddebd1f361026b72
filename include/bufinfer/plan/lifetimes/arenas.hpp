// Puts the static buffers that do not outlive a function into one allocation for each memory space.
// A thread gets arenas of its own.
#pragma once

#include "bufinfer/plan/lifetimes/findings.hpp"
#include "bufinfer/plan/lifetimes/packing.hpp"

namespace bufinfer::planning::lifetimes {

/// What a buffer needs of a place in a larger allocation.
inline Packed packedAs(const Findings &found, RootId id, Interval life) {
  const Root &root = found.roots[id];
  const std::int64_t element = elementBytes(root.type.element(), found.options);
  return {life, found.bytesOf(id),
          std::max(root.alignment, std::clamp<std::int64_t>(element & -element, 1, 4096))};
}

class Arenas {
public:
  explicit Arenas(Findings &findings) : found(findings), program(found.program) {}

  /// Comes after all swaps, whose buffers stay on the heap.
  void run() {
    findHulls();
    for (const FunctionId function : found.ownership.calleesFirst) {
      Vector<Member> members;
      for (const RootId id : found.owners[function.index]) {
        const Root &root = found.roots[id];
        // A buffer that reaches an earlier merge is still alive when it is allocated again.
        if (!root.isMovable || found.storage[id].isPlaced ||
            hulls[id].start < found.ownership.lives[id].start)
          continue;
        const Attribute space = root.type.asMemRef().space();
        if (const RegionId scope = scopeOf(root.block); hulls[id].end <= found.clock[scope].end)
          members.push_back({scope, space ? space.node().id + 1 : 0, id});
      }
      stableSort(members.begin(), members.end());
      for (std::uint32_t first = 0, last = 0; first < members.size(); first = last) {
        while (last < members.size() && members[last].scope == members[first].scope &&
               members[last].space == members[first].space)
          ++last;
        build(function, {members.data() + first, std::size_t{last - first}});
      }
    }
  }

private:
  struct Member {
    RegionId scope;
    std::uint32_t space;
    RootId root;
    friend auto operator<=>(const Member &, const Member &) = default;
  };

  /// An allocation lives for as long as any root that may inherit it.
  void findHulls() {
    const std::uint32_t size = found.roots.size();
    hulls = found.ownership.lives;
    Buckets<std::uint32_t> heirs;
    found.ownership.forEachBequest(found.usage, [&](const Parting &parting, RootId target) {
      heirs.add(parting.owner.index, target.index);
      if (found.roots[target].kind == Root::Kind::Returned || found.storage[target].isSwapped)
        hulls[target] = {kForever, kForever};
    });
    heirs.sort(size);
    for (const Parting &parting : found.ownership.partings)
      if (parting.lostAt)
        hulls[parting.owner].end = kForever;
    const detail::Components cycles(heirs, size, size);
    for (std::uint32_t index = 0; index < cycles.size(); ++index) {
      Interval hull{kForever, 0};
      const auto include = [&](std::uint32_t root) {
        const Interval other = hulls[{root}];
        hull = {std::min(hull.start, other.start), std::max(hull.end, other.end)};
      };
      for (const std::uint32_t member : cycles.members(index)) {
        include(member);
        for (const std::uint32_t heir : heirs[member])
          include(heir);
      }
      for (const std::uint32_t member : cycles.members(index))
        hulls[{member}] = hull;
    }
  }

  RegionId scopeOf(BlockId block) const {
    RegionId region = program[block].region;
    while (program[region].op && program[region].runs != Runs::InParallel)
      region = program[program[program[region].op].block].region;
    return region;
  }

  void build(FunctionId function, Span<Member> members) {
    Vector<Packed> buffers;
    std::int64_t alignment = 0;
    for (const Member &member : members) {
      buffers.push_back(packedAs(found, member.root, hulls[member.root]));
      alignment = std::max(alignment, buffers.back().alignment);
    }
    Vector<Arena> &arenas = found.memory[function].arenas;
    arenas.push_back({found.roots[members[0].root].type.asMemRef().space(), pack(buffers)});
    const Ref arena = found.schedule.newVariable();
    found.add(found.clock[members[0].scope].start,
              {.kind = LifetimeStep::Kind::Allocate,
               .result = arena,
               .type = found.bytesType(arenas.back().bytes, arenas.back().space),
               .alignment = alignment});
    found.freeLast(members[0].scope, arena);
    found.countAllocation(function, arenas.back().bytes);
    for (std::uint32_t i = 0; i < buffers.size(); ++i) {
      const RootId id = members[i].root;
      Storage &storage = found.storage[id];
      storage.isPlaced = true;
      storage.arena = count(arenas) - 1;
      storage.offset = buffers[i].offset;
      found.ownership.lives[id] = hulls[id];
      found.add(hulls[id].start, {.kind = LifetimeStep::Kind::View,
                                  .result = found.roots.refOf(id),
                                  .first = arena,
                                  .type = found.roots[id].type.asMemRef(),
                                  .offset = storage.offset});
    }
  }

  Findings &found;
  const Tables &program;
  Table<RootId, Interval> hulls;
};

} // namespace bufinfer::planning::lifetimes
