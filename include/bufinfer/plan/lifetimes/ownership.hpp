// Follows who owns each allocation, and finds where each owner parts with it.
//
// At run time an allocation has exactly one owner. An owner that is no longer needed frees it, or
// hands it to a merge that it flows into. An owner that is still needed only lends it.
#pragma once

#include "bufinfer/plan/lifetimes/kinship.hpp"
#include "bufinfer/plan/lifetimes/usage.hpp"
#include "bufinfer/support/min_heap.hpp"

namespace bufinfer::planning::lifetimes {

/// The end of a root's life on one path. What it owns goes to `heir`, or else to the first of the
/// `candidates` that turns out to lie in it. Otherwise it is freed at `site`.
struct Parting {
  RootId owner{};
  BlockId block{};
  Site site = 0;
  UseId heir{};
  List<UseId> candidates{};
  /// A use that takes it where no owner can follow it.
  UseId lostAt{};

  bool onlyFrees() const { return !heir && candidates.size == 0 && !lostAt; }
};

/// What `OwnershipWalk` finds.
struct Ownership {
  Span<UseId> candidatesOf(const Parting &parting) const {
    return {candidatePool.data() + parting.candidates.first, std::size_t{parting.candidates.size}};
  }

  /// Calls `visit(parting, target)` for each merge or result that may inherit from an owner.
  template <class Visit> void forEachBequest(const Usage &usage, const Visit &visit) const {
    for (const Parting &parting : partings)
      for (const UseId use : parting.heir ? Span<UseId>(&parting.heir, 1) : candidatesOf(parting))
        for (const RootId target : usage.targetsOf(use))
          visit(parting, target);
  }

  Vector<Parting> partings; ///< In the order of the clock, within each function.
  Vector<UseId> candidatePool;
  /// When each root is alive. The end is 0 for one in code that never runs.
  Table<RootId, Interval> lives;
  Vector<FunctionId> calleesFirst;
  SharedDiagnostic error;
};

/// Walks each block once, counting what still needs each of its roots. A function is walked again
/// if the back edge of a loop shows kinship that its body had not reckoned with.
class OwnershipWalk {
public:
  OwnershipWalk(const Tables &program, const Clock &clock, const Roots &roots, const Usage &usage)
      : program(program), clock(clock), roots(roots), usage(usage), kinship(roots.size()),
        holders(roots.size()), isDone(program.functions.size()) {}

  Ownership run() {
    found.lives.reset(roots.size());
    Buckets<std::uint32_t> callees;
    for (const FunctionId function : program.functions.ids())
      for (const OpId call : program.callsOf(function))
        callees.add(callerOf(call).index, function.index);
    callees.sort(program.functions.size());
    const detail::Components order(callees, program.functions.size(), program.functions.size());
    for (std::uint32_t index = 0; index < order.size(); ++index)
      for (const std::uint32_t function : order.members(index))
        if (program[FunctionId{function}].body)
          walk(FunctionId{function});
    return std::move(found);
  }

private:
  using Kind = Root::Kind;

  /// After this many walks of a function, all merges of one place are tied, to be done soon.
  static constexpr unsigned kExactWalks = 6;

  /// The state of a root during a walk. Tied roots share that of their `leader`.
  struct Holder {
    RootId leader{};
    RootId nextTied{};
    std::uint32_t walk = 0;  ///< The walk in which it was last defined.
    BlockId block{};         ///< The block that must part with it, if that is the current one.
    std::uint32_t holds = 0; ///< Its living borrowers in that block, plus one until its last use.
    Time lastUse = 0;
    List<RootId> lenders{}; ///< Their leaders.
    BlockId liveOutOf{};
    OpId keptBy{};               ///< An op that needs it for more than passing it on.
    std::uint32_t survives = 0;  ///< The last exit that it lives on past.
    std::uint32_t reachedAt = 0; ///< The last exit at which an operand may have been it.
    UseId reachedBy{};           ///< The last such operand.
    UseId heir{};
    UseId lostAt{};
    std::uint32_t lastReach = kNone; ///< In `reaches`.
  };

  /// An operand that may lie in a holder's allocation.
  struct Reached {
    UseId use;
    std::uint32_t previous;
  };

  /// The walk of one block.
  struct Frame {
    BlockId block;
    detail::MinHeap expiries{}; ///< By last use.
    Vector<RootId> locals{};    ///< The holders that it has been in charge of.
  };

  FunctionId callerOf(OpId call) {
    if (functionStarts.empty()) {
      for (const FunctionId id : program.functions.ids())
        if (!program[id].ops.empty())
          functionStarts.push_back({program[id].ops[0], id});
      std::sort(functionStarts.begin(), functionStarts.end());
    }
    return std::upper_bound(functionStarts.begin(), functionStarts.end(),
                            std::pair(call, FunctionId()))[-1]
        .second;
  }

  void walk(FunctionId function) {
    const std::uint32_t numPartings = found.partings.size();
    for (numWalks = 1, isStale = true; std::exchange(isStale, false); ++numWalks) {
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
      frame.locals.push_back(define(born, time.start));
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
    if (op.endsBlock || program[op.block].successors.size != 0)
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
    const bool isLoop = op.runs == Runs::Repeatedly;
    bool takes = isLoop;
    for (const ValueId result : program[op.results])
      takes = takes || (op.runs == Runs::Once && roots.isMerge(result));
    for (RegionId region = op.firstRegion; region && !isLoop; region = program[region].next)
      takes = takes && clock.blocksOf(region).size() == 1;
    for (const UseId use : op.uses) {
      if (!isLoop || usage.targetsOf(use).empty())
        keep(roots.of(use), id);
      if (const RootId original = roots.of(program[use].value); original != roots.of(use))
        keep(original, id);
    }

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

  /// The results of a private function are akin to each other and to the operands as its returns
  /// are. In a recursion that is not known yet.
  void followCall(const Op &call) {
    if (!program.isOnlyCalled(call.callee))
      return;
    const Span<ValueId> results = program[call.results];
    RootId previous;
    for (const ValueId result : results) {
      const RootId id = roots.definedBy(result);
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

  void refuse(RootId id, OpId op, std::string_view why) {
    if (roots[id].canOwn() && !found.error)
      found.error = std::make_shared<const Diagnostic>(cannotFree(program, roots[id], op, why));
  }

  // Defining.

  /// Null for a root that is not tracked, or not defined yet.
  RootId leaderOf(RootId id) const {
    return holders[id].walk == currentWalk ? holders[id].leader : RootId();
  }

  /// Defines the results of `owner`, or the arguments of a block in it.
  void defineAll(List<ValueId> values, OpId owner, Time time, Frame &frame) {
    for (const ValueId value : program[values]) {
      const RootId id = roots.definedBy(value);
      if (!id || roots[id].kind == Kind::Allocation || leaderOf(id))
        continue;
      if (roots[id].kind == Kind::Borrower && owner)
        for (const UseId use : program[owner].uses)
          if (!program[use].isApart)
            lend(leaderOf(roots.of(use)), id);
      frame.locals.push_back(define(id, time));
    }
  }

  /// Fixes the kinship of a root, and of those tied to it, for the rest of this walk.
  RootId define(RootId id, Time time) {
    const RootId leader = kinship.leaderOf(id);
    const std::uint32_t firstLender = lenderPool.size();
    for (RootId member = leader; member; member = kinship.nextTied(member)) {
      kinship.forEachLender(member, [&](RootId lender) {
        if (leaderOf(lender))
          lenderPool.push_back(leaderOf(lender));
      });
      holders[member] = {.leader = leader,
                         .nextTied = kinship.nextTied(member),
                         .walk = currentWalk,
                         .liveOutOf = holders[member].liveOutOf};
      found.lives[member] = {time, time};
    }
    holders[leader].lenders = {firstLender, lenderPool.size() - firstLender};
    return leader;
  }

  Span<RootId> lendersOf(RootId leader) const {
    const List<RootId> list = holders[leader].lenders;
    return {lenderPool.data() + list.first, std::size_t{list.size}};
  }

  void lend(RootId lender, RootId borrower) {
    if (lender && kinship.borrow(borrower, lender) && leaderOf(borrower))
      isStale = true;
  }

  // Counting holds.

  /// The block takes charge of its locals from `first` on. Those that nothing needs end at `time`.
  void takeCharge(Frame &frame, std::uint32_t first, Time time) {
    const Span<RootId> added = frame.locals.above(first);
    for (const RootId id : added) {
      holders[id].block = frame.block;
      holders[id].holds = 1;
    }
    for (const RootId id : added)
      for (const RootId lender : lendersOf(id))
        if (holders[lender].block == frame.block)
          ++holders[lender].holds;
    for (const RootId id : added) {
      std::optional<Time> last;
      for (RootId member = id; member; member = holders[member].nextTied)
        last = std::max(last, holders[member].liveOutOf == frame.block
                                  ? kForever
                                  : usage.lastUse(member, clock[frame.block]));
      holders[id].lastUse = last.value_or(time);
      if (last)
        frame.expiries.push(*last, id.index);
      else
        letGo(id, frame, time);
    }
  }

  /// Drops one hold. What nothing holds any more is freed, and lets go of its own lenders.
  void letGo(RootId first, const Frame &frame, Time time) {
    for (work.push_back(first); !work.empty();) {
      const RootId id = work.back();
      work.pop_back();
      Holder &holder = holders[id];
      const bool wasGiven = holder.block != frame.block;
      if (!wasGiven && --holder.holds != 0)
        continue;
      for (RootId member = id; member && !wasGiven; member = holders[member].nextTied)
        part({member, frame.block, time}, time);
      for (const RootId lender : lendersOf(id))
        if (holders[lender].block == frame.block)
          work.push_back(lender);
    }
  }

  void part(const Parting &parting, Time time) {
    Time &end = found.lives[parting.owner].end;
    end = std::max(end, time);
    if (roots[parting.owner].canOwn())
      found.partings.push_back(parting);
  }

  // Leaving a block.

  /// Marks the holders of the block's region that are alive at its start, and lists them.
  void markSurvivors(BlockId block, Vector<RootId> *list) {
    const auto mark = [&](RootId id) {
      if (!id || !roots[id].block || program[roots[id].block].region != program[block].region ||
          std::exchange(holders[id].survives, currentExit) == currentExit)
        return;
      work.push_back(id);
      if (list)
        list->push_back(id);
    };
    for (const RootId id : usage.liveInto(block))
      mark(leaderOf(id));
    while (!work.empty()) {
      const RootId id = work.back();
      work.pop_back();
      for (const RootId lender : lendersOf(id))
        mark(lender);
    }
  }

  /// `terminator` is null if the host has left it out.
  void leave(Frame &frame, OpId terminator) {
    const Block &block = program[frame.block];
    const Time end = clock[frame.block].end;
    Vector<RootId> held;
    for (const RootId id : frame.locals) {
      if (holders[id].block == frame.block && holders[id].holds != 0)
        held.push_back(id);
      holders[id].block = {};
    }
    for (const RootId id : held) {
      for (RootId member = id; member; member = holders[member].nextTied)
        found.lives[member].end = std::max(found.lives[member].end, end);
      // A host that rewrites tensors takes the copies out of such a terminator.
      if (const Time last = holders[id].lastUse;
          terminator && !roots.isForTensors() && last > clock[terminator].start && last < end)
        refuse(id, terminator, "uses it in a region, and ends the block that it belongs to");
    }
    const IdRange<UseId> uses = terminator ? program[terminator].uses : IdRange<UseId>();
    Vector<UseId> passed;
    if (block.successors.size == 0) {
      for (const UseId use : uses)
        if (!program[use].flows || !usage.targetsOf(use).empty())
          passed.push_back(use);
      ++currentExit;
      return handOver(passed, held, frame.block, end);
    }

    Vector<RootId> ending;
    std::uint32_t next = 0;
    for (std::uint32_t i = 0; i < block.successors.size; ++i) {
      const BlockId successor = program[block.successors][i];
      passed.clear();
      for (const UseId use : uses)
        if (!program[use].flows)
          passed.push_back(use);
      usage.listPassed(terminator, successor, next, passed);
      ++currentExit;
      markSurvivors(successor, nullptr);
      ending.clear();
      for (const RootId id : held)
        if (holders[id].survives != currentExit)
          ending.push_back(id);
      Site site = clock.edge(block, i);
      if (block.successors.size == 1)
        site = end;
      else if (clock.predecessorsOf(successor).size() == 1)
        site = clock[successor].start;
      handOver(passed, ending, frame.block, site);
    }
  }

  /// The `ending` holders part with what they own, while `passed` flow on.
  void handOver(Span<UseId> passed, Span<RootId> ending, BlockId block, Site site) {
    reaches.clear();
    for (const RootId id : ending) {
      holders[id].reachedAt = currentExit;
      holders[id].reachedBy = holders[id].lostAt = {};
      holders[id].lastReach = kNone;
      for (RootId member = id; member; member = holders[member].nextTied)
        holders[member].heir = {};
    }
    for (const UseId use : passed) {
      trace(use);
      if (numWalks > kExactWalks)
        tieTargets(passed[0], use);
    }
    const Time time =
        site < clock[block].start ? clock[block].end : std::min(site, clock[block].end);
    for (const RootId id : ending) {
      const std::uint32_t first = found.candidatePool.size();
      for (std::uint32_t at = holders[id].lastReach; at != kNone; at = reaches[at].previous)
        found.candidatePool.push_back(reaches[at].use);
      const List<UseId> candidates{first, found.candidatePool.size() - first};
      for (RootId member = id; member; member = holders[member].nextTied) {
        const UseId heir = holders[member].heir;
        part({member, block, site, heir, heir ? List<UseId>() : candidates, holders[id].lostAt},
             time);
      }
    }
  }

  /// Finds all that an operand may be. Its targets borrow what lives on, and may inherit the rest.
  void trace(UseId use) {
    const RootId root = roots.of(use);
    const Span<RootId> targets = usage.targetsOf(use);
    if (!leaderOf(root))
      return;
    const bool canInherit =
        !targets.empty() && (roots.isForTensors() || !program.valueOf(use).isTensor());
    if (!holders[root].heir && canInherit)
      holders[root].heir = use;
    for (work.push_back(leaderOf(root)); !work.empty();) {
      const RootId id = work.back();
      work.pop_back();
      Holder &holder = holders[id];
      if (holder.reachedAt != currentExit) {
        for (const RootId target : targets)
          lend(id, target);
        if (targets.empty())
          lendToUnknown(id, use);
        continue;
      }
      if (std::exchange(holder.reachedBy, use) == use)
        continue;
      if (!canInherit) {
        holder.lostAt = use;
      } else {
        if (holder.lastReach != kNone && roots[id].kind != Kind::Borrower)
          tieTargets(reaches[holder.lastReach].use, use);
        reaches.push_back({use, std::exchange(holder.lastReach, reaches.size())});
      }
      work.append(lendersOf(id));
    }
  }

  /// A terminator that states no flow may pass its operand to any value of unknown origin.
  void lendToUnknown(RootId lender, UseId use) {
    const Block &block = program[program[program[use].op].block];
    const auto lendToAll = [&](List<ValueId> values) {
      for (const ValueId value : program[values])
        if (program[value].origin == Origin::Unknown)
          lend(lender, roots.definedBy(value));
    };
    for (const BlockId successor : program[block.successors])
      lendToAll(program[successor].arguments);
    if (const OpId owner = program[block.region].op; owner && block.successors.size == 0)
      lendToAll(program[owner].results);
  }

  void tieTargets(UseId first, UseId second) {
    for (const RootId a : usage.targetsOf(first))
      for (const RootId b : usage.targetsOf(second))
        if (roots[a].op == roots[b].op && roots[a].block == roots[b].block && kinship.tie(a, b) &&
            leaderOf(a))
          isStale = true;
  }

  const Tables &program;
  const Clock &clock;
  const Roots &roots;
  const Usage &usage;
  Ownership found;
  Kinship kinship;
  Table<RootId, Holder> holders;
  Table<FunctionId, bool> isDone;
  SparseTable<RootId, RootId> firstResultOf; ///< By a callee's result: its match at the last call.
  Vector<std::pair<OpId, FunctionId>> functionStarts;
  Vector<RootId> lenderPool;
  Vector<Reached> reaches;
  Vector<RootId> expired; ///< A stack: the holders whose last use is in each op that is open.
  Vector<RootId> work;
  std::uint32_t currentWalk = 0;
  std::uint32_t currentExit = 0;
  unsigned numWalks = 0; ///< Of the current function.
  bool isStale = false;
};

} // namespace bufinfer::planning::lifetimes
