// What becomes of the roots that a block still holds when it is left: each lives on, is handed to a
// merge, or is freed.
#pragma once

#include "bufinfer/plan/lifetimes/holders.hpp"

namespace bufinfer::planning::lifetimes {

class Exits : public Holders {
public:
  using Holders::Holders;

protected:
  /// Marks the holders of the block's region that are alive at its start, and lists them.
  void markSurvivors(BlockId block, Vector<RootId> *list) {
    const auto mark = [&](RootId id) {
      if (!id || !roots[id].block || program[roots[id].block].region != program[block].region ||
          exchange(holders[id].survives, currentExit) == currentExit)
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
      if (exchange(holder.reachedBy, use) == use)
        continue;
      if (!canInherit) {
        holder.lostAt = use;
      } else {
        if (holder.lastReach != kNone && roots[id].kind != Kind::Borrower)
          tieTargets(reaches[holder.lastReach].use, use);
        reaches.push_back({use, exchange(holder.lastReach, reaches.size())});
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

  std::uint32_t currentExit = 0;
  unsigned numWalks = 0; ///< Of the current function.

private:
  /// After this many walks of a function, all merges of one place are tied, to be done soon.
  static constexpr unsigned kExactWalks = 6;

  /// An operand that may lie in a holder's allocation.
  struct Reached {
    UseId use;
    std::uint32_t previous;
  };

  Vector<Reached> reaches;
};

} // namespace bufinfer::planning::lifetimes
