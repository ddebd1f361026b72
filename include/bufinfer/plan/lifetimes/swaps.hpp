// A loop that yields a new buffer in each iteration, and frees the one that it was given, instead
// keeps that one as a spare for the next iteration.
#pragma once

#include "bufinfer/plan/lifetimes/profile.hpp"

#include <tuple>

namespace bufinfer::planning::lifetimes {

class Swaps {
public:
  Swaps(Findings &findings, Budget &bytes)
      : found(findings), program(found.program), roots(found.roots), budget(bytes) {}

  void run(FunctionId function) {
    for (const RootId id : found.owners[function.index])
      if (const Value &value = program[roots[id].value]; roots[id].kind == Root::Kind::Merge &&
                                                         value.origin == Origin::LoopResult &&
                                                         roots.isMerge(value.partner))
        consider(value.op, roots.definedBy(value.partner));
  }

private:
  using Step = LifetimeStep::Kind;

  void consider(OpId loop, RootId carried) {
    const BlockId body = roots[carried].block;
    const Span<Flow> flows = program.flowsInto(roots[carried].value);
    if (flows.size() != 2 || program[flows[0].use].op != loop ||
        program[program[flows[1].use].op].block != body ||
        found.clock.blocksOf(program[body].region).size() != 1)
      return;
    const UseId yielded = flows[1].use;
    const RootId fresh = roots.of(yielded);
    const Parting *freed = found.onlyParting(carried, body);
    const Parting *passed = found.onlyParting(fresh, body);
    if (!freed || !freed->onlyFrees() || !passed || passed->heir != yielded ||
        !roots[fresh].isMovable || roots[fresh].block != body || roots.mayBePart(yielded) ||
        !canStandIn(flows[0].use, carried, fresh))
      return;

    const Interval given = found.ownership.lives[carried];
    const Interval made = found.ownership.lives[fresh];
    const std::int64_t bytes = found.bytesOf(fresh);
    const LifetimeStep reuse{.kind = Step::Reuse,
                             .result = roots.refOf(fresh),
                             .first = roots.refOf(carried),
                             .condition = found.flagOf(carried),
                             .type = roots[fresh].type.asMemRef(),
                             .alignment = roots[fresh].alignment};
    if (given.end < made.start) {
      // The old buffer is dead before the new one is needed, so one is enough.
      if (!budget.tryHold({given.end + 1, made.start - 1}, bytes))
        return;
      found.add(made.start, reuse);
    } else {
      const Interval early{given.start, made.start - 1};
      const Interval late{given.end + 1, made.end};
      if (!budget.hasRoom(early, bytes) || !budget.tryHold(late, bytes))
        return;
      budget.hold(early, bytes);
      addSpare(loop, program[yielded].op, carried, made.start, reuse);
      found.countAllocation(program[roots[fresh].value].function, bytes);
    }
    found.storage[fresh].isPlaced = true;
    found.storage[carried].isHandled = found.storage[carried].isSwapped = true;
  }

  /// Whether the iter_arg, whenever it owns its buffer, can take the place of the new one.
  bool canStandIn(UseId init, RootId carried, RootId fresh) const {
    const RootId first = roots.of(init);
    const Parting *given = found.onlyParting(first, program[program[init].op].block);
    if (found.storage[first].owns == Owns::Never || found.storage[first].numPartings == 0 ||
        (given && given->heir != init))
      return true;
    if (roots.mayBePart(init) || (roots[first].kind == Root::Kind::Allocation &&
                                  roots[first].alignment < roots[fresh].alignment))
      return false;
    return roots[carried].type == roots[fresh].type || roots[first].type == roots[fresh].type;
  }

  /// The spare travels in the iter_arg's type, with a flag if the iter_arg has one.
  void addSpare(OpId loop, OpId yield, RootId carried, Site site, LifetimeStep reuse) {
    Schedule &schedule = found.schedule;
    const Interval time = found.clock[loop];
    const auto carry = [&](Type type, Ref initial, Ref next) {
      const Ref inside = schedule.newVariable();
      const Ref after = schedule.newVariable();
      schedule.extraOperands.add(time.start, initial);
      schedule.extraArguments.add(roots[carried].block.index, {inside.index, type});
      schedule.extraOperands.add(found.clock[yield].start, next);
      schedule.extraResults.add(loop.index, {after.index, type});
      return std::pair(inside, after);
    };
    const MemRefType type = roots[carried].type.asMemRef();
    Ref spare = schedule.newVariable();
    found.add(time.start, {.kind = Step::Allocate,
                           .result = spare,
                           .type = reuse.type,
                           .alignment = reuse.alignment});
    if (type != reuse.type) {
      const Ref uncast = std::exchange(spare, schedule.newVariable());
      found.add(time.start, {.kind = Step::Reuse, .result = spare, .first = uncast, .type = type});
    }
    LifetimeStep free{.kind = Step::Free};
    std::tie(reuse.first, free.first) = carry(type, spare, reuse.first);
    if (reuse.condition != Ref::constant(true))
      std::tie(reuse.condition, free.condition) =
          carry(program.context->i1(), Ref::constant(true), reuse.condition);
    found.add(site, reuse);
    found.add(time.end, free);
  }

  Findings &found;
  const Tables &program;
  const Roots &roots;
  Budget &budget;
};

} // namespace bufinfer::planning::lifetimes
