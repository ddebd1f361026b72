// A loop that yields a new buffer in each iteration, and frees the one that it was given, instead
// keeps that one as a spare for the next iteration.
#pragma once

#include "bufinfer/plan/lifetimes/profile.hpp"

namespace bufinfer::planning::lifetimes {

class Swaps {
public:
  Swaps(Findings &findings, Budget &bytes)
      : found(findings), program(found.program), roots(found.roots), budget(bytes) {}

  void run(FunctionId function) {
    for (const RootId id : found.owners[function.index])
      if (roots[id].kind == Root::Kind::Merge && !roots[id].op)
        if (const Loop loop = loopOf(id); loop.op)
          consider(loop);
  }

private:
  using Step = LifetimeStep::Kind;

  /// The way of one buffer around a loop. A `while` has a head, which passes it on to the body.
  struct Loop {
    OpId op{};
    UseId init{};
    UseId yielded{};
    UseId forwarded{}; ///< By the head. Null if there is none.
    RootId carried{};  ///< The argument of the body.
  };

  BlockId blockOf(UseId use) const { return program[program[use].op].block; }

  /// Its `op` is null if `carried` goes around no such loop.
  Loop loopOf(RootId carried) const {
    const BlockId body = roots[carried].block;
    Loop loop{.op = program[program[body].region].op, .carried = carried};
    if (!loop.op || program.runsOf(loop.op) != Runs::Repeatedly)
      return {};
    BlockId head = body;
    Span<Flow> flows = program.flowsInto(roots[carried].value);
    if (flows.size() == 1) {
      loop.forwarded = flows[0].use;
      head = blockOf(loop.forwarded);
      const RootId first = roots.of(loop.forwarded);
      const Parting *passed = found.onlyParting(first, head);
      if (!passed || passed->heir != loop.forwarded || roots.mayBePart(loop.forwarded) ||
          roots[first].type != roots[carried].type || roots[first].op)
        return {};
      flows = program.flowsInto(roots[first].value);
    }
    const Region &start = program[program[loop.op].firstRegion];
    const RegionId last = loop.forwarded ? start.next : program[loop.op].firstRegion;
    if (flows.size() != 2 || program[flows[0].use].op != loop.op || blockOf(flows[1].use) != body ||
        start.entry != head || program[head].next || program[body].next ||
        last != program[body].region || program[last].next)
      return {};
    loop.init = flows[0].use;
    loop.yielded = flows[1].use;
    return loop;
  }

  void consider(const Loop &loop) {
    const RootId carried = loop.carried;
    const BlockId body = roots[carried].block;
    const RootId fresh = roots.of(loop.yielded);
    const Parting *freed = found.onlyParting(carried, body);
    const Parting *passed = found.onlyParting(fresh, body);
    if (!freed || !freed->onlyFrees() || !passed || passed->heir != loop.yielded ||
        !roots[fresh].isMovable || roots[fresh].block != body || roots.mayBePart(loop.yielded) ||
        !canStandIn(loop.init, carried, fresh))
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
      const Interval early{found.clock[loop.op].start + 1, made.start - 1};
      const Interval late{given.end + 1, made.end};
      if (!budget.hasRoom(early, bytes) || !budget.tryHold(late, bytes))
        return;
      budget.hold(early, bytes);
      addSpare(loop, made.start, reuse);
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
  void addSpare(const Loop &loop, Site site, LifetimeStep reuse) {
    Schedule &schedule = found.schedule;
    const RootId carried = loop.carried;
    const Interval time = found.clock[loop.op];
    // Gives what leaves the loop, and turns `next` into what the body has received.
    const auto carry = [&](Type type, Ref initial, Ref &next) {
      const auto pass = [&](UseId beside, Ref extra) {
        schedule.extraOperands.add(found.clock[program[beside].op].start, extra);
      };
      const auto receive = [&](Buckets<Extra> &lists, std::uint32_t key) {
        const Ref variable = schedule.newVariable();
        lists.add(key, {variable.index, type});
        return variable;
      };
      pass(loop.init, initial);
      if (loop.forwarded)
        pass(loop.forwarded, receive(schedule.extraArguments, blockOf(loop.forwarded).index));
      pass(loop.yielded, next);
      next = receive(schedule.extraArguments, roots[carried].block.index);
      return receive(schedule.extraResults, loop.op.index);
    };
    const MemRefType type = roots[carried].type.asMemRef();
    Ref spare = schedule.newVariable();
    found.add(time.start, {.kind = Step::Allocate,
                           .result = spare,
                           .type = reuse.type,
                           .alignment = reuse.alignment});
    if (type != reuse.type) {
      const Ref uncast = exchange(spare, schedule.newVariable());
      found.add(time.start, {.kind = Step::Reuse, .result = spare, .first = uncast, .type = type});
    }
    LifetimeStep free{.kind = Step::Free};
    free.first = carry(type, spare, reuse.first);
    if (reuse.condition != Ref::constant(true))
      free.condition = carry(program.context->i1(), Ref::constant(true), reuse.condition);
    found.add(site, reuse);
    found.add(time.end, free);
  }

  Findings &found;
  const Tables &program;
  const Roots &roots;
  Budget &budget;
};

} // namespace bufinfer::planning::lifetimes
