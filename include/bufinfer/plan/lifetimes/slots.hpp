// Saves allocations without raising the peak: a new buffer takes over one of its type that has just
// died, and the temporaries of a loop are allocated once, around it.
#pragma once

#include "bufinfer/plan/lifetimes/arenas.hpp"
#include "bufinfer/plan/lifetimes/profile.hpp"

namespace bufinfer::planning::lifetimes {

class Slots {
public:
  explicit Slots(Findings &findings)
      : found(findings), program(found.program), clock(found.clock) {}

  void run(FunctionId planned, Budget bytes) {
    function = planned;
    budget = std::move(bytes);
    place(program[function].body, nullptr);
  }

private:
  using Step = LifetimeStep::Kind;

  /// One allocation, which one buffer after another lives in.
  struct Slot {
    Ref buffer{};
    MemRefType type{};
    std::int64_t alignment = 0;
    Packed needs{}; ///< It is allocated at the start of its life.
    /// It is freed at the end of its life. Otherwise its last buffer is handed on.
    bool isLocal = false;
    bool isShared = false; ///< Other buffers follow `buffer` in it.
  };

  /// Slots that a loop around the region could allocate go to `hoistable`, if there is such a loop.
  void place(RegionId region, Vector<Slot> *hoistable) {
    Vector<Slot> inCycles;
    for (const BlockId block : clock.blocksOf(region))
      place(block, !hoistable && clock.isInCycle(block) ? &inCycles : hoistable);
    for (const Slot &slot : hoist(inCycles, clock[region])) {
      allocate(slot);
      found.freeLast(region, slot.buffer);
    }
  }

  void place(BlockId block, Vector<Slot> *hoistable) {
    Vector<Slot> slots;
    for (OpId id = program[block].firstOp; id; id = program[id].next) {
      const Op &op = program[id];
      for (const RootId born : found.usage.bornAt(id))
        if (found.roots[born].isMovable && !found.storage[born].isPlaced)
          slots.push_back(slotOf(born));
      if (!op.firstRegion)
        continue;
      Vector<Slot> temporaries;
      Vector<Slot> *inner = program.runsOf(op) == Runs::Once ? hoistable : nullptr;
      if (program.runsOf(op) == Runs::Repeatedly && op.token && !program.isTerminator(id))
        inner = &temporaries;
      for (RegionId region = op.firstRegion; region; region = program[region].next)
        place(region, inner);
      slots.append(hoist(temporaries, clock[id]));
    }
    share(slots);
    for (const Slot &slot : slots) {
      if (hoistable && slot.isLocal)
        hoistable->push_back(slot);
      else
        emit(slot);
    }
  }

  Slot slotOf(RootId id) {
    const Root &root = found.roots[id];
    const Parting *parting = found.onlyParting(id, root.block);
    Storage &storage = found.storage[id];
    storage.isPlaced = true;
    storage.isHandled = parting && parting->onlyFrees();
    return {found.roots.refOf(id), root.type.asMemRef(), root.alignment,
            packedAs(found, id, found.ownership.lives[id]), storage.isHandled};
  }

  /// Merges each slot of a block into the last one of its type that has ended, if there is room.
  void share(Vector<Slot> &slots) {
    if (slots.size() < 2)
      return;
    detail::MinHeap waiting;
    for (std::uint32_t i = 0; i < slots.size(); ++i)
      waiting.push(slots[i].needs.life.start, i);
    Vector<Slot> kept;
    Vector<std::uint32_t> endedBefore; // By kept slot: the one below it on the stack of its type.
    detail::MinHeap living;
    while (!waiting.empty()) {
      const Slot &slot = slots[waiting.pop().second];
      const Interval life = slot.needs.life;
      while (!living.empty() && living.least() < life.start) {
        const std::uint32_t ended = living.pop().second;
        endedBefore[ended] = exchange(lastEnded[kept[ended].type.node().id], ended + 1);
      }
      std::uint32_t &top = lastEnded[slot.type.node().id];
      std::uint32_t taken = top - 1;
      if (top != 0 && kept[taken].alignment >= slot.alignment &&
          budget.tryHold({kept[taken].needs.life.end + 1, life.start - 1}, slot.needs.bytes)) {
        top = endedBefore[taken];
        kept[taken].needs.life.end = life.end;
        kept[taken].isShared = true;
        kept[taken].isLocal = slot.isLocal;
        found.add(life.start, {.kind = Step::Reuse,
                               .result = slot.buffer,
                               .first = kept[taken].buffer,
                               .type = slot.type});
      } else {
        taken = kept.size();
        kept.push_back(slot);
        endedBefore.push_back(0);
      }
      if (slot.isLocal)
        living.push(life.end, taken);
    }
    for (const Slot &slot : kept)
      lastEnded[slot.type.node().id] = 0;
    slots.swap(kept);
  }

  /// The slots that now live through all of `loop`. The others stay where they are.
  Vector<Slot> hoist(Span<Slot> temporaries, Interval loop) {
    Vector<Slot> hoisted;
    std::int64_t total = 0;
    for (const Slot &slot : temporaries) {
      budget.hold(slot.needs.life, -slot.needs.bytes);
      total += slot.needs.bytes;
    }
    if (temporaries.size() > 1 && !budget.hasRoom(loop, total) && pool(temporaries, loop, hoisted))
      return hoisted;
    for (const Slot &slot : temporaries)
      budget.hold(slot.needs.life, slot.needs.bytes);
    for (const Slot &slot : temporaries) {
      budget.hold(slot.needs.life, -slot.needs.bytes);
      if (budget.tryHold(loop, slot.needs.bytes)) {
        hoisted.push_back(lengthened(slot, loop));
      } else {
        budget.hold(slot.needs.life, slot.needs.bytes);
        emit(slot);
      }
    }
    return hoisted;
  }

  /// In each iteration, the first buffer of a shared slot takes it back from the last.
  Slot lengthened(Slot slot, Interval loop) {
    if (exchange(slot.isShared, false)) {
      const Ref first = exchange(slot.buffer, found.schedule.newVariable());
      found.add(slot.needs.life.start,
                {.kind = Step::Reuse, .result = first, .first = slot.buffer, .type = slot.type});
    }
    slot.needs.life = loop;
    return slot;
  }

  /// Temporaries that are too large side by side may still fit as views of one allocation.
  bool pool(Span<Slot> temporaries, Interval loop, Vector<Slot> &hoisted) {
    const Attribute space = temporaries[0].type.space();
    Vector<Packed> buffers;
    Packed whole{loop};
    std::int64_t padding = 0; // The heap would have spent as much on aligning them.
    for (const Slot &slot : temporaries) {
      if (slot.type.space() != space)
        return false;
      buffers.push_back(slot.needs);
      whole.alignment = std::max(whole.alignment, slot.needs.alignment);
      padding += -slot.needs.bytes & (slot.needs.alignment - 1);
    }
    whole.bytes = pack(buffers);
    if (!budget.hasRoom(loop, whole.bytes - padding))
      return false;
    budget.hold(loop, whole.bytes);
    const Ref pool = found.schedule.newVariable();
    hoisted.push_back({pool, found.bytesType(whole.bytes, space), whole.alignment, whole, true});
    for (std::uint32_t i = 0; i < buffers.size(); ++i)
      found.add(buffers[i].life.start, {.kind = Step::View,
                                        .result = temporaries[i].buffer,
                                        .first = pool,
                                        .type = temporaries[i].type,
                                        .offset = buffers[i].offset});
    return true;
  }

  void allocate(const Slot &slot) {
    found.add(slot.needs.life.start, {.kind = Step::Allocate,
                                      .result = slot.buffer,
                                      .type = slot.type,
                                      .alignment = slot.alignment});
    found.countAllocation(function, slot.needs.bytes);
  }

  void emit(const Slot &slot) {
    allocate(slot);
    if (slot.isLocal)
      found.freeLast(slot.needs.life.end, slot.buffer);
  }

  Findings &found;
  const Tables &program;
  const Clock &clock;
  Budget budget;
  FunctionId function;
  SideTable<std::uint32_t> lastEnded; ///< By type: a slot of the current block, plus one.
};

} // namespace bufinfer::planning::lifetimes
