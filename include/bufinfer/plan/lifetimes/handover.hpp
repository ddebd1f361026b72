// Turns the partings of owners into steps: frees, the flags that travel beside buffers, and the
// conventions of functions.
#pragma once

#include "bufinfer/plan/lifetimes/findings.hpp"

namespace bufinfer::planning::lifetimes {

class Handover {
public:
  explicit Handover(Findings &findings)
      : found(findings), program(found.program), roots(found.roots), schedule(found.schedule) {}

  Status run() {
    for (const RootId id : roots.ids())
      if (const Root &root = roots[id]; root.escape && root.canOwn() && mayNeedMemory(id))
        return cannotFree(program, root, program[root.escape].op,
                          "lets its address escape, so it may be needed at any later time");
    for (const Parting &parting : found.ownership.partings)
      if (parting.heir)
        flags[parting.heir] = found.flagOf(parting.owner);
    for (const Parting &parting : found.ownership.partings) {
      if (parting.lostAt && mayNeedMemory(parting.owner) && !leavesFunction(parting.block))
        return cannotFree(program, roots[parting.owner], program[parting.lostAt].op,
                          "passes it out of its block in a way that is not known");
      if (!parting.heir && !parting.lostAt && !found.storage[parting.owner].isHandled)
        part(parting);
    }
    for (const FunctionId function : program.functions.ids())
      for (const ValueId result : program[program[function].results])
        settleResult(function, result);
    for (const BlockId block : program.blocks.ids())
      passFlags(block);
    return Success{};
  }

private:
  using Step = LifetimeStep::Kind;
  static constexpr Ref kTrue = Ref::constant(true);
  static constexpr Ref kFalse = Ref::constant(false);

  bool mayNeedMemory(RootId id) const {
    return found.storage[id].owns != Owns::Never || found.storage[id].arena != kNone;
  }

  /// What a function returns in a way that is not known, such as in a tensor, is the caller's.
  bool leavesFunction(BlockId block) const {
    return program[block].successors.size == 0 && !program[program[block].region].op;
  }

  bool hasFlag(RootId id) const {
    const Root &root = roots[id];
    return found.storage[id].owns == Owns::Sometimes &&
           (root.kind != Root::Kind::Returned ||
            program.isOnlyCalled(program[root.value].function));
  }

  /// Whether the targets of an operand inherit its allocation.
  Ref flagOf(UseId use) const {
    const Ref flag = flags.lookup(use);
    return flag.kind == Ref::Kind::None ? kFalse : flag;
  }

  Ref select(Site site, Ref condition, Ref first, Ref second) {
    if (first == second)
      return first;
    if (first == kTrue && second == kFalse)
      return condition;
    const Ref result = schedule.newVariable();
    found.add(site, {.kind = Step::Select,
                     .result = result,
                     .first = first,
                     .second = second,
                     .condition = condition});
    return result;
  }

  void part(const Parting &parting) {
    Ref left = found.flagOf(parting.owner);
    if (left == kFalse)
      return;
    const Ref owner = roots.refOf(parting.owner);
    const bool isView = roots.mayBePart(roots[parting.owner]);
    const Site end = found.clock[parting.block].end;
    for (const UseId use : found.ownership.candidatesOf(parting)) {
      const Ref same = schedule.newVariable();
      found.add(end, {.kind = Step::Compare,
                      .mayBeView = isView || roots.mayBePart(use),
                      .result = same,
                      .first = owner,
                      .second = roots.refOf(use)});
      const Ref inherits = select(end, select(end, same, left, kFalse), kTrue, flagOf(use));
      flags[use] = inherits;
      left = select(end, same, kFalse, left);
    }
    found.add(parting.site,
              {.kind = Step::Free, .mayBeView = isView, .first = owner, .condition = left});
  }

  void settleResult(FunctionId function, ValueId result) {
    const RootId id = roots.definedBy(result);
    if (program.isOnlyCalled(function)) {
      if (hasFlag(id))
        schedule.extraReturns.add(function.index, {kNone, program.context->i1()});
      else if (const ValueId parameter = onlyParameter(result);
               parameter && canDrop(function, result, parameter))
        schedule.dropped[result] = parameter;
      return;
    }
    for (const Flow &flow : program.flowsInto(result)) {
      const Op &exit = program[program[flow.use].op];
      if (flagOf(flow.use) == kTrue || roots[id].type.isTensor() ||
          !found.clock.isReachable(exit.block))
        continue;
      found.add(found.clock[exit.block].end,
                {.kind = Step::Clone,
                 .result = Ref::operand(exit.token, program[flow.use].operand),
                 .first = roots.refOf(flow.use),
                 .condition = flagOf(flow.use),
                 .type = roots[id].type.asMemRef(),
                 .alignment = found.options.alignment});
      found.countAllocation(function, found.bytesOf(id));
    }
  }

  /// The parameter that every return gives as this result, or null.
  ValueId onlyParameter(ValueId result) const {
    RootId only;
    for (const Flow &flow : program.flowsInto(result)) {
      if (roots.mayBePart(flow.use) || (only && only != roots.of(flow.use)))
        return {};
      only = roots.of(flow.use);
    }
    return only && roots[only].kind == Root::Kind::Parameter ? roots[only].value : ValueId();
  }

  bool canDrop(FunctionId function, ValueId result, ValueId parameter) const {
    if (roots[roots.definedBy(result)].type == roots[roots.definedBy(parameter)].type)
      return true;
    for (const OpId call : program.callsOf(function)) {
      const ValueId value = program[program[call].results][program.positionOf(result)];
      if (program[value].lastUse && !roots.isForwarded(value))
        return false;
    }
    return true;
  }

  void passFlags(BlockId id) {
    const Block &block = program[id];
    const Type i1 = program.context->i1();
    for (const ValueId argument : program[block.arguments])
      if (const RootId root = roots.definedBy(argument); root && hasFlag(root))
        schedule.extraArguments.add(id.index, {found.flagOf(root).index, i1});
    for (OpId op = block.firstOp; op; op = program[op].next) {
      for (const ValueId result : program[program[op].results])
        if (const RootId root = roots.definedBy(result); root && hasFlag(root))
          schedule.extraResults.add(op.index, {found.flagOf(root).index, i1});
      if (program[op].next || block.successors.size == 0)
        for (const UseId use : program[op].uses)
          passFlag(use, found.clock[op].start);
    }
    std::uint32_t next = 0;
    for (std::uint32_t i = 0; i < block.successors.size; ++i) {
      Vector<UseId> passed;
      found.usage.listPassed(block.lastOp, program[block.successors][i], next, passed);
      for (const UseId use : passed)
        passFlag(use, found.clock.edge(block, i));
    }
  }

  /// All targets of one operand are reached by the same flows, and so agree on needing a flag.
  void passFlag(UseId use, Site site) {
    if (const Span<RootId> targets = found.usage.targetsOf(use);
        !targets.empty() && hasFlag(targets[0]))
      schedule.extraOperands.add(site, flagOf(use));
  }

  Findings &found;
  const Tables &program;
  const Roots &roots;
  Schedule &schedule;
  SparseTable<UseId, Ref> flags;
};

} // namespace bufinfer::planning::lifetimes
