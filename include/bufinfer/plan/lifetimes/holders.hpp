// Counts what still needs each root during a walk, and ends its life when nothing does.
#pragma once

#include "bufinfer/plan/lifetimes/kinship.hpp"
#include "bufinfer/plan/lifetimes/ownership.hpp"
#include "bufinfer/support/min_heap.hpp"

namespace bufinfer::planning::lifetimes {

class Holders {
public:
  Holders(const Tables &described, const Clock &times, const Roots &all, const Usage &uses)
      : program(described), clock(times), roots(all), usage(uses), kinship(roots.size()),
        holders(roots.size()) {}

protected:
  using Kind = Root::Kind;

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

  /// The walk of one block.
  struct Frame {
    BlockId block;
    detail::MinHeap expiries{}; ///< By last use.
    Vector<RootId> locals{};    ///< The holders that it has been in charge of.
  };

  void refuse(RootId id, OpId op, std::string_view why) {
    if (roots[id].canOwn() && !found.error)
      found.error = detail::share(cannotFree(program, roots[id], op, why));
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

  const Tables &program;
  const Clock &clock;
  const Roots &roots;
  const Usage &usage;
  Ownership found;
  Kinship kinship;
  Table<RootId, Holder> holders;
  Vector<RootId> lenderPool;
  Vector<RootId> work;
  std::uint32_t currentWalk = 0;
  /// A root has gained kin after it was defined, so the function must be walked again.
  bool isStale = false;
};

} // namespace bufinfer::planning::lifetimes
