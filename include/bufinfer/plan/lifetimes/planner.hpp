// The planner of lifetimes: its stages in their order, and its two ways in.
#pragma once

#include "bufinfer/plan/lifetimes/lifetimes.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// For a program on buffers: frees all that it allocates, or gets from a call, and does not free.
BUFINFER_API Result<Lifetimes> planLifetimes(const Description &description,
                                             const LifetimeOptions &options = {});

/// For the program that a plan makes of tensors. Make the plan with `plansLifetimes`.
BUFINFER_API Result<Lifetimes> planLifetimes(const Plan &plan, const LifetimeOptions &options = {});

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/plan/lifetimes/flags.hpp"
#include "bufinfer/plan/lifetimes/handover.hpp"
#include "bufinfer/plan/lifetimes/slots.hpp"
#include "bufinfer/plan/lifetimes/swaps.hpp"

namespace bufinfer {

namespace planning::lifetimes {

/// Starts the life of each movable allocation just before the op of its block that first uses it.
/// One that nothing uses is not made at all.
inline void sinkAllocations(Findings &found) {
  const Tables &program = found.program;
  for (const RootId id : found.roots.ids()) {
    const Root &root = found.roots[id];
    Interval &life = found.ownership.lives[id];
    if (!root.isMovable || life.end == 0)
      continue;
    OpId user = found.usage.firstUser(id);
    if (!user) {
      found.storage[id].isPlaced = found.storage[id].isHandled = found.storage[id].isUnused = true;
      continue;
    }
    if (found.clock[user].start > found.clock[root.block].end)
      continue;
    while (user && program[user].block != root.block)
      user = program[program[program[user].block].region].op;
    if (user && program[user].token)
      life.start = std::max(life.start, found.clock[user].start);
  }
}

/// Fills in the rest of `FunctionMemory`.
inline void recordMemory(Findings &found, FunctionId function) {
  FunctionMemory &memory = found.memory[function];
  const Time origin = found.clock[found.program[function].body].start;
  memory.function = found.program[function].token;
  memory.buffers.reserve(found.owners[function.index].size());
  for (const RootId id : found.owners[function.index]) {
    const Root &root = found.roots[id];
    const Storage &storage = found.storage[id];
    const Interval life = found.ownership.lives[id];
    if (storage.isUnused || (storage.owns == Owns::Never && storage.arena == kNone))
      continue;
    if (root.kind == Root::Kind::Allocation && !storage.isPlaced)
      found.countAllocation(function, found.bytesOf(id));
    // The new buffer of an operand goes by the name of the result that it holds.
    const ValueId result = root.operand ? found.program[root.operand].result : ValueId();
    memory.buffers.push_back(
        {found.roots.refOf(id), found.program[result ? result : root.value].token, root.type,
         found.bytesOf(id), life.start - origin, life.end - origin, storage.arena, storage.offset});
  }
  Vector<std::int64_t> bytes = bytesInUse(found, function);
  memory.peakTime =
      static_cast<std::uint32_t>(std::max_element(bytes.begin(), bytes.end()) - bytes.begin());
  for (const OpId op : found.program[function].ops)
    if (const FunctionId callee = found.program[op].callee;
        callee && found.clock[op].start - origin == memory.peakTime &&
        found.memory[callee].peakBytes != 0)
      memory.calleeAtPeak = found.program[callee].token;
  if (!memory.arenas.empty())
    bytes = bytesInUse(found, function, false);
  memory.peakBytes = *std::max_element(bytes.begin(), bytes.end());
  for (const Arena &arena : memory.arenas)
    memory.peakBytes += arena.bytes;
}

/// Sorts the schedule for lookups. Fails if the host could not find one of its steps.
inline Status complete(Findings &found) {
  Schedule &schedule = found.schedule;
  const Tables &program = found.program;
  for (const auto &[site, buffer] : found.lastFrees)
    found.add(site, {.kind = LifetimeStep::Kind::Free, .first = buffer});
  schedule.steps.sort(found.clock.numSites());
  schedule.extraOperands.sort(found.clock.numSites());
  schedule.extraArguments.sort(program.blocks.size());
  schedule.extraResults.sort(program.ops.size());
  schedule.extraReturns.sort(program.functions.size());
  for (const RootId id : found.roots.ids())
    if (const Root &root = found.roots[id]; found.storage[id].isPlaced)
      (root.operand ? schedule.placedOperands[root.operand] : schedule.placedValues[root.value]) =
          true;
  for (const FunctionId function : program.functions.ids())
    if (program[function].body)
      schedule.memory.push_back(std::move(found.memory[function]));

  const auto hasSteps = [&](Interval time) {
    return !schedule.steps[time.start].empty() || !schedule.steps[time.end].empty();
  };
  constexpr const char *kNameless = "to plan lifetimes, give each op and block a token";
  for (const BlockId block : program.blocks.ids())
    if (const Token token = program[block].token)
      schedule.blockByToken[token] = block;
    else if (hasSteps(found.clock[block]) || !schedule.extraArguments[block.index].empty())
      return detail::errorOf(kNameless);
  for (const OpId op : program.ops.ids())
    if (!program[op].token && hasSteps(found.clock[op]))
      return detail::errorOf(kNameless);
  return Success{};
}

inline Result<Lifetimes> plan(const Description &description, const Plan &tensors,
                              const LifetimeOptions &options) {
  if (options.alignment < 0 || (options.alignment & (options.alignment - 1)) != 0)
    return detail::errorOf("LifetimeOptions::alignment must be a power of two, or 0");
  const auto schedule = detail::makeShared<Schedule>();
  schedule->description = description;
  schedule->plan = tensors;
  schedule->clock = Clock(description.tables());
  Findings found(*schedule, tensors.outcome(), options);
  if (found.ownership.error)
    return found.ownership.error;

  sinkAllocations(found);
  settleOwners(found);
  Table<FunctionId, Budget> budgets(found.program.functions.size());
  for (const FunctionId function : found.ownership.calleesFirst) {
    budgets[function] = Budget(found, function);
    found.memory[function].peakBytes = budgets[function].peak();
    Swaps(found, budgets[function]).run(function);
  }
  if (options.arena) {
    Arenas(found).run();
    settleOwners(found);
  }
  Slots slots(found);
  for (const FunctionId function : found.ownership.calleesFirst) {
    slots.run(function, std::move(budgets[function]));
    found.memory[function].peakBytes = 0;
  }
  if (const Status status = Handover(found).run(); !status)
    return status.sharedError();
  for (const FunctionId function : found.ownership.calleesFirst)
    recordMemory(found, function);
  if (const Status status = complete(found); !status)
    return status.sharedError();
  return Lifetimes(schedule);
}

} // namespace planning::lifetimes

BUFINFER_API Result<Lifetimes> planLifetimes(const Description &description,
                                             const LifetimeOptions &options) {
  return planning::lifetimes::plan(description, {}, options);
}

BUFINFER_API Result<Lifetimes> planLifetimes(const Plan &plan, const LifetimeOptions &options) {
  const planning::Outcome *outcome = plan.outcome();
  if (!outcome)
    return detail::errorOf("the plan knows nothing of a program");
  if (!outcome->refusals.empty())
    return outcome->refusals[0];
  for (const planning::ValueId value : outcome->description.tables().values.ids())
    if (const SharedDiagnostic error = outcome->types.errors.lookup(value))
      return error;
  return planning::lifetimes::plan(outcome->description, plan, options);
}

} // namespace bufinfer

#endif
