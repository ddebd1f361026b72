// Follows the owners through each function, callees first.
#pragma once

#include "bufinfer/plan/lifetimes/exits.hpp"

namespace bufinfer::planning::lifetimes {

/// Walks each block once, counting what still needs each of its roots. A function is walked again
/// if the back edge of a loop shows kinship that its body had not reckoned with.
class OwnershipWalk : Exits {
public:
  using Exits::Exits;

  Ownership run() {
    found.lives.reset(roots.size());
    const CallOrder &order = roots.calleesFirst();
    for (std::uint32_t group = 0; group < order.size(); ++group)
      for (const std::uint32_t function : order[group])
        if (program[FunctionId{function}].body)
          walk(FunctionId{function});
    return std::move(found);
  }

private:
  void walk(FunctionId function) {
    const std::uint32_t numPartings = found.partings.size();
    for (numWalks = 1, isStale = true; exchange(isStale, false); ++numWalks) {
      ++currentWalk;
      found.partings.dropTo(numPartings);
      lenderPool.clear();
      for (const ValueId parameter : program[program[function].parameters])
        if (const RootId id = roots.definedBy(parameter); usage.isTracked(id))
          define(id, 0);
      walk(program[function].body, {});
    }
    isDone[function] = true;
    found.calleesFirst.push_back(function);
  }

  /// `given` are holders from outside that the region's one block must part with.
  void walk(RegionId region, Span<RootId> given) {
    for (const BlockId block : clock.blocksOf(region)) {
      Frame frame{block};
      for (const BlockId successor : program[program[block].successors])
        for (const RootId id : usage.liveInto(successor))
          holders[id].liveOutOf = block;
      frame.locals.append(given);
      ++currentExit;
      markSurvivors(block, &frame.locals);
      defineAll(program[block].arguments, program[region].op, clock[block].start, frame);
      takeCharge(frame, 0, clock[block].start);
      bool hasLeft = false;
      for (OpId op = program[block].firstOp; op; op = program[op].next)
        hasLeft = walk(op, frame);
      if (!hasLeft)
        leave(frame, {});
    }
  }

  /// True if the op ends its block.
  bool walk(OpId id, Frame &frame) {
    const Op &op = program[id];
    const Interval time = clock[id];
    std::uint32_t mark = frame.locals.size();
    for (const RootId born : usage.bornAt(id))
      if (const RootId leader = define(born, time.start); !usage.waitsAtGate(born))
        frame.locals.push_back(leader);
    takeCharge(frame, mark, time.end);

    const bool isLast = !op.next && endsBlock(id);
    const std::uint32_t firstExpired = expired.size();
    while (!isLast && !frame.expiries.empty() && frame.expiries.least() <= time.end)
      expired.push_back({frame.expiries.pop().second});
    if (op.firstRegion)
      walkRegions(id, frame, firstExpired);
    if (isLast) {
      leave(frame, id);
      return true;
    }
    if (op.callee)
      followCall(op);
    mark = frame.locals.size();
    defineAll(op.results, id, time.end, frame);
    takeCharge(frame, mark, time.end);
    for (std::uint32_t i = firstExpired; i < expired.size(); ++i)
      letGo(expired[i], frame, time.end);
    expired.dropTo(firstExpired);
    return false;
  }

  bool endsBlock(OpId id) const {
    const Op &op = program[id];
    if (program.isTerminator(id) || program[op.block].successors.size != 0)
      return true;
    if (op.firstRegion || op.results.size != 0)
      return false;
    for (const UseId use : op.uses)
      if (program[use].flows)
        return true;
    return false;
  }

  /// What ends with an op and may flow into its results is given to its regions.
  void walkRegions(OpId id, Frame &frame, std::uint32_t firstExpired) {
    const Op &op = program[id];
    const bool isLoop = program.runsOf(op) == Runs::Repeatedly;
    bool takes = isLoop;
    for (const ValueId result : program[op.results])
      takes = takes || (program.runsOf(op) == Runs::Once && roots.isMerge(result));
    for (RegionId region = op.firstRegion; region && !isLoop; region = program[region].next)
      takes = takes && clock.blocksOf(region).size() == 1;
    for (const UseId use : op.uses) {
      if (!isLoop || usage.targetsOf(use).empty())
        keep(roots.of(use), id);
      if (const RootId original = roots.of(program[use].value); original != roots.of(use))
        keep(original, id);
      for (const RootId target : usage.targetsOf(use))
        keepLenders(target, id);
    }
    for (const ValueId result : program[op.results])
      keepLenders(roots.definedBy(result), id);

    Vector<RootId> given;
    for (std::uint32_t i = firstExpired; takes && i < expired.size(); ++i) {
      const Holder &holder = holders[expired[i]];
      const bool fits = isLoop ? holder.lastUse == clock[id].start && !holder.nextTied
                               : holder.lastUse < clock[id].end;
      if (fits && holder.holds == 1 && holder.keptBy != id &&
          (roots[expired[i]].isPassedOn || holder.nextTied))
        given.push_back(expired[i]);
    }
    ++currentExit;
    Vector<UseId> passed;
    for (const UseId use : op.uses)
      if (!usage.targetsOf(use).empty())
        passed.push_back(use);
    handOver(passed, isLoop ? Span<RootId>(given) : Span<RootId>(), frame.block, clock[id].start);

    for (RegionId region = op.firstRegion; region; region = program[region].next)
      walk(region, isLoop ? Span<RootId>() : Span<RootId>(given));
    for (const RootId holder : given) {
      holders[holder].block = {};
      holders[holder].holds = 0;
    }
  }

  void keep(RootId id, OpId op) {
    if (const RootId leader = leaderOf(id))
      holders[leader].keptBy = op;
  }

  /// Kinship outlasts a walk, so what an earlier walk has lent to a merge cannot be given to it.
  void keepLenders(RootId merge, OpId op) {
    if (merge)
      kinship.forEachLender(merge, [&](RootId lender) { keep(lender, op); });
  }

  /// The results of a private function are akin to each other and to the operands as its returns
  /// are. In a recursion that is not known yet.
  void followCall(const Op &call) {
    if (!program.isOnlyCalled(call.callee))
      return;
    const Span<ValueId> results = program[call.results];
    RootId previous;
    for (const ValueId result : results) {
      const RootId id = roots.definedBy(result);
      if (!id) // It is a view of an operand.
        continue;
      if (!isDone[call.callee]) {
        for (const UseId use : previous ? IdRange<UseId>() : call.uses)
          lend(leaderOf(roots.of(use)), id);
        kinship.tie(previous ? previous : id, id);
        previous = id;
        continue;
      }
      const RootId returned = roots.definedBy(program[result].partner);
      kinship.forEachLender(returned, [&](RootId parameter) {
        const UseId use = call.uses[program.positionOf(roots[parameter].value)];
        const RootId lender = leaderOf(roots.of(use));
        lend(lender, id);
        if (lender && roots[id].isFreedByHand)
          refuse(lender, roots[id].op, "may return it as a result that the program frees");
      });
      const RootId leader = kinship.leaderOf(returned);
      RootId &first = firstResultOf[leader];
      if (first && roots[first].op == roots[id].op)
        kinship.tie(first, id);
      else
        first = id;
    }
  }

  SparseTable<FunctionId, bool> isDone;
  SparseTable<RootId, RootId> firstResultOf; ///< By a callee's result: its match at the last call.
  Vector<RootId> expired; ///< A stack: the holders whose last use is in each op that is open.
};

} // namespace bufinfer::planning::lifetimes
