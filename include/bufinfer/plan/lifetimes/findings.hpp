// What the stages of the planner of lifetimes know of a program, and hand on to each other.
#pragma once

#include "bufinfer/plan/lifetimes/lifetimes.hpp"
#include "bufinfer/plan/lifetimes/ownership_walk.hpp"

namespace bufinfer::planning::lifetimes {

/// Whether a root owns the allocation that it lies in.
enum class Owns : std::uint8_t { Never, Always, Sometimes };

/// What has been decided about the memory of one root.
struct Storage {
  std::uint32_t numPartings = 0;
  std::uint32_t lastParting = kNone;
  std::uint32_t flag = kNone;  ///< The variable that tells whether it owns.
  std::uint32_t arena = kNone; ///< Among those of its function.
  std::int64_t offset = 0;
  Owns owns = Owns::Never;
  bool isPlaced = false;  ///< A step defines it, if anything needs it.
  bool isHandled = false; ///< Other steps free it or pass it on, in place of its partings.
  bool isUnused = false;
  bool isSwapped = false; ///< An iter_arg whose buffer is used again in the next iteration.
};

struct Findings {
  Findings(Schedule &into, const Outcome *plan, const LifetimeOptions &settings)
      : schedule(into), program(into.description.tables()), clock(into.clock), options(settings),
        roots(program, plan, clock, options), usage(program, clock, roots),
        ownership(OwnershipWalk(program, clock, roots, usage).run()), storage(roots.size()) {
    for (std::uint32_t i = 0; i < ownership.partings.size(); ++i) {
      Storage &owner = storage[ownership.partings[i].owner];
      ++owner.numPartings;
      owner.lastParting = i;
    }
    for (const RootId id : roots.ids())
      if (roots[id].canOwn() && ownership.lives[id].end != 0)
        owners.add(program[roots[id].value].function.index, id);
    owners.sort(program.functions.size());
  }

  /// Null unless a root ends in one place only, which is in `block`.
  const Parting *onlyParting(RootId id, BlockId block) const {
    if (storage[id].numPartings != 1)
      return nullptr;
    const Parting &parting = ownership.partings[storage[id].lastParting];
    const Interval time = clock[block];
    return parting.block == block && parting.site >= time.start && parting.site <= time.end
               ? &parting
               : nullptr;
  }

  /// Whether a root owns its allocation: a constant, or the variable beside it.
  Ref flagOf(RootId id) {
    Storage &row = storage[id];
    if (row.owns != Owns::Sometimes)
      return Ref::constant(row.owns == Owns::Always);
    if (row.flag == kNone)
      row.flag = schedule.newVariable().index;
    return {Ref::Kind::Variable, row.flag};
  }

  std::int64_t bytesOf(RootId id) const { return bufferBytes(roots[id].type, options); }

  void add(Site site, const LifetimeStep &step) { schedule.steps.add(site, step); }

  /// Frees `buffer` at `site`, after all other steps there.
  void freeLast(Site site, Ref buffer) { lastFrees.push_back({site, buffer}); }
  /// Frees `buffer` on every way out of `region`.
  void freeLast(RegionId region, Ref buffer) {
    for (const BlockId block : clock.blocksOf(region))
      if (program[block].successors.size == 0)
        freeLast(clock[block].end, buffer);
  }

  void countAllocation(FunctionId function, std::int64_t bytes) {
    ++memory[function].numAllocations;
    memory[function].allocatedBytes += std::max<std::int64_t>(bytes, 0);
  }

  /// The type of `size` bytes that views can be taken of.
  MemRefType bytesType(std::int64_t size, Attribute space) const {
    return program.context->memref({size}, program.context->scalar("i8"), {}, space);
  }

  Schedule &schedule;
  const Tables &program;
  const Clock &clock;
  const LifetimeOptions &options;
  Roots roots;
  Usage usage;
  Ownership ownership;
  Table<RootId, Storage> storage;
  Buckets<RootId> owners; ///< By function: the roots that can own, in code that can run.
  Table<FunctionId, FunctionMemory> memory{program.functions.size()};
  struct LastFree {
    Site site;
    Ref buffer;
  };
  Vector<LastFree> lastFrees;
};

} // namespace bufinfer::planning::lifetimes
