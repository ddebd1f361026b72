// When each root is used, where it is passed on, and which roots the program frees or lets escape.
#pragma once

#include "bufinfer/plan/lifetimes/roots.hpp"

namespace bufinfer::planning::lifetimes {

/// An error at an op that uses a buffer.
BUFINFER_APART inline Diagnostic cannotFree(const Tables &program, const Root &root, OpId op,
                                            std::string_view why) {
  return {program.locationOf(op),
          detail::concat(
              {"cannot free ", program.nameOf(root.value), ": '", program.nameOf(op), "' ", why}),
          {{program.locationOf(root.value), "the buffer is defined here"}}};
}

class Usage {
public:
  Usage(const Tables &described, const Clock &clocked, Roots &all)
      : program(described), clock(clocked), roots(all), firstUsers(roots.size()) {
    markFreesAndEscapes();
    for (const RootId id : roots.ids())
      roots[id].isMovable = roots[id].isMovable && !roots[id].isFreedByHand;
    for (const RootId id : roots.ids())
      noteDefinition(id);
    for (const UseId use : program.uses.ids())
      noteUse(use);
    for (const ValueId value : program.values.ids())
      noteNeeds(value);
    times.sort(roots.size());
    targets.sort(program.uses.size());
    births.sort(program.ops.size());
    // Uses come in the host's order of blocks, which is seldom another than the clock's.
    for (const RootId id : roots.ids())
      if (const Span<Time> list = times[id.index]; !std::is_sorted(list.begin(), list.end()))
        times.sortList(id.index);
    findLiveIns();
  }

  /// Whether it matters who may alias this root.
  bool isTracked(RootId id) const {
    const Root &root = roots[id];
    if (root.kind == Root::Kind::Parameter)
      return program.isOnlyCalled(program[root.value].function);
    return root.kind != Root::Kind::Foreign &&
           (root.kind != Root::Kind::Allocation || !root.isFreedByHand);
  }

  /// The last time in `interval` at which the root or a view of it is used.
  std::optional<Time> lastUse(RootId id, Interval interval) const {
    const Span<Time> list = times[id.index];
    const auto *after = detail::partitionPoint(list.begin(), list.end(),
                                               [&](Time time) { return time <= interval.end; });
    return after != list.begin() && after[-1] >= interval.start ? std::optional(after[-1])
                                                                : std::nullopt;
  }
  /// The first op that uses it, at any depth; null if none does.
  OpId firstUser(RootId id) const { return firstUsers[id]; }

  /// The merges and the results of the function that an operand flows into.
  Span<RootId> targetsOf(UseId use) const { return targets[use.index]; }
  /// Adds the operands of a branch that flow into the merges of `successor`. They follow those for
  /// the successor before, so `next` goes on counting the branch's operands.
  void listPassed(OpId branch, BlockId successor, std::uint32_t &next, Vector<UseId> &list) const {
    const IdRange<UseId> uses = program[branch].uses;
    for (const ValueId argument : program[program[successor].arguments]) {
      if (!roots.isMerge(argument))
        continue;
      while (next < uses.size() && targetsOf(uses[next]).empty())
        ++next;
      if (next < uses.size())
        list.push_back(uses[next++]);
    }
  }
  /// The allocations that are made before or by an op.
  Span<RootId> bornAt(OpId op) const { return births[op.index]; }
  /// The roots of the block's own region that are used in it or later, and defined earlier.
  Span<RootId> liveInto(BlockId block) const { return liveIns[block.index]; }
  /// Whether an allocation counts as live only from a later gate on. Nothing can happen to it on
  /// the way there, and following many buffers through many blocks would take quadratic time.
  bool waitsAtGate(RootId id) const { return waits.lookup(id); }

private:
  using Kind = Root::Kind;

  void note(RootId id, OpId user) {
    if (!isTracked(id))
      return;
    times.add(id.index, clock[user].start);
    if (!firstUsers[id] || clock[user].start < clock[firstUsers[id]].start)
      firstUsers[id] = user;
  }

  void noteDefinition(RootId id) {
    const Root &root = roots[id];
    if (root.kind == Kind::Allocation && isTracked(id)) {
      births.add(root.op.index, id);
      if (root.operand)
        return;
      const Value &value = program[root.value];
      if (!value.undefined || !root.isMovable || !program[value.op].uses.empty())
        note(id, value.op);
      times.add(id.index, clock[value.op].end);
    } else if (root.kind == Kind::Merge || root.kind == Kind::Returned) {
      for (const Flow &flow : roots.flowsInto(root.value)) {
        targets.add(flow.use.index, id);
        roots[roots.of(flow.use)].isPassedOn = true;
      }
    } else if (root.kind == Kind::Borrower || root.kind == Kind::Call) {
      for (const UseId use : operandsBeside(root, hasLent))
        mayBeLent[roots.of(use)] = true;
    }
  }

  /// The operands of the op that defines a root, as a result or as an argument of its regions.
  /// None if that op is in `seen` already: it may define as many roots as it has operands.
  IdRange<UseId> operandsBeside(const Root &root, SparseTable<OpId, bool> &seen) const {
    const OpId owner = root.op || !root.block ? root.op : program[program[root.block].region].op;
    return owner && !exchange(seen[owner], true) ? program[owner].uses : IdRange<UseId>();
  }

  /// A value needs its home. A merge that is a view needs its root, even if nothing uses it.
  void noteNeeds(ValueId id) {
    const Value &value = program[id];
    if (const auto [base, op] = roots.homeOf(id); base)
      note(roots.of(base), op);
    const Span<Flow> flows = roots.flowsInto(id);
    if (flows.empty() || roots.definedBy(id))
      return;
    // If the merge is saved, its own root is that of the copy.
    if (const RootId viewed = roots.of(flows[0].use); isTracked(viewed))
      times.add(viewed.index, value.op ? clock[value.op].end : clock[value.block].start);
  }

  void noteUse(UseId id) {
    const Use &use = program[id];
    const RootId root = roots.of(id);
    const RootId original = roots.of(use.value);
    note(root, use.op);
    if (original != root && roots.needsOriginal(id))
      note(original, use.op);
    if (!isTracked(root))
      return;
    if (!program[use.op].next && !use.flows) // It may be a terminator that states no flow.
      mayBeLent[root] = true;
    // A function without a body only borrows its arguments, but may return their addresses.
    if (use.escapes ? use.reach == Reach::Block
                    : program[use.op].callee && program.factsOf(program.parameterOf(id)).escapes)
      return times.add(root.index, clock[program[use.op].block].end);
    if (!use.escapes || use.reach == Reach::Anywhere)
      return;
    if (exchange(isHeldToReturn[root], true) || !isInEntryBlock(roots[root]))
      return;
    for (const BlockId block : clock.blocksOf(program[roots[root].block].region))
      if (program[block].successors.size == 0)
        times.add(root.index, clock[block].end);
  }

  bool isInEntryBlock(const Root &root) const {
    return root.block == program[program[program[root.value].function].body].entry;
  }

  /// Whether the use may keep the address for longer than its root can be held.
  bool escapesForGood(UseId id) const {
    const Use &use = program[id];
    if (!use.escapes || use.reach == Reach::Block)
      return false;
    const Root &root = roots[roots.of(id)];
    return use.reach == Reach::Anywhere || (root.block && !isInEntryBlock(root));
  }

  /// What is freed by hand, or escapes, may be any of the roots that it came from.
  void markFreesAndEscapes() {
    Vector<RootId> freed;
    Vector<RootId> escaped;
    for (const UseId use : program.uses.ids()) {
      if (program[use].frees && !exchange(roots[roots.of(use)].isFreedByHand, true))
        freed.push_back(roots.of(use));
      if (escapesForGood(use) && !exchange(roots[roots.of(use)].escape, use))
        escaped.push_back(roots.of(use));
    }
    if (freed.empty() && escaped.empty())
      return;
    const auto markFreed = [&](RootId to, RootId from) {
      return roots[from].kind != Kind::Call && !exchange(roots[to].isFreedByHand, true);
    };
    spreadToOrigins(freed, markFreed);
    // A program that frees a buffer which it has loaded may free any that it has stored.
    bool freesLoaded = false;
    for (const RootId id : roots.ids())
      freesLoaded = freesLoaded || (roots[id].isFreedByHand && isLoaded(roots[id]));
    for (const UseId use : freesLoaded ? program.uses.ids() : IdRange<UseId>())
      if (program[use].escapes && program[use].reach != Reach::Block &&
          markFreed(roots.of(use), Roots::kForeign))
        freed.push_back(roots.of(use));
    spreadToOrigins(freed, markFreed);
    spreadToOrigins(escaped, [&](RootId to, RootId from) {
      if (roots[to].escape)
        return false;
      roots[to].escape = roots[from].escape;
      return true;
    });
  }

  /// Whether a root comes out of a buffer of buffers.
  bool isLoaded(const Root &root) const {
    return root.kind == Kind::Borrower && root.op && !program[root.op].uses.empty() &&
           program.valueOf(program[root.op].uses[0]).type.element() == root.type;
  }

  /// Marks all roots that those in `work` may have come from. `mark(to, from)` is false for a root
  /// that was marked already.
  template <class Mark> void spreadToOrigins(Vector<RootId> &work, const Mark &mark) {
    SparseTable<OpId, bool> seen;
    while (!work.empty()) {
      const RootId id = work.back();
      work.pop_back();
      const Root &root = roots[id];
      if (root.kind == Kind::Foreign || root.kind == Kind::Allocation)
        continue;
      const auto follow = [&](UseId use) {
        if (mark(roots.of(use), id))
          work.push_back(roots.of(use));
      };
      const Value &value = program[root.value];
      for (const Flow &flow : roots.flowsInto(root.value))
        follow(flow.use);
      if (root.kind == Kind::Parameter)
        for (const OpId call : program.callsOf(value.function))
          follow(program[call].uses[program.positionOf(root.value)]);
      const bool mayBeOperand = root.kind == Kind::Call
                                    ? program.isOnlyCalled(program[root.op].callee)
                                    : value.origin == Origin::Unknown;
      if (mayBeOperand && !isLoaded(root))
        for (const UseId use : operandsBeside(root, seen))
          if (!program[use].isApart)
            follow(use);
    }
  }

  /// Walks back from each use to the definition, in regions that have several blocks.
  void findLiveIns() {
    SparseTable<BlockId, RootId> lastMarked;
    Vector<BlockId> work;
    for (const RootId id : roots.ids()) {
      BlockId start = roots[id].block;
      const Span<BlockId> blocks = start ? clock.blocksOf(program[start].region) : Span<BlockId>();
      if (blocks.size() < 2 || times[id.index].empty())
        continue;
      if (const BlockId gate = gateToWaitAt(id, blockAt(blocks, times[id.index].back()))) {
        waits[id] = true;
        liveIns.add((start = gate).index, id);
      }
      const auto mark = [&](BlockId block) {
        if (block != start && exchange(lastMarked[block], id) != id) {
          liveIns.add(block.index, id);
          work.push_back(block);
        }
      };
      for (const Time time : times[id.index])
        if (const BlockId block = blockAt(blocks, time);
            block && (!waitsAtGate(id) || time > clock[start].end))
          mark(block);
      while (!work.empty()) {
        const BlockId block = work.back();
        work.pop_back();
        for (const BlockId predecessor : clock.predecessorsOf(block))
          mark(predecessor);
      }
    }
    liveIns.sort(program.blocks.size());
  }

  /// Null if `time` is after all of these blocks.
  BlockId blockAt(Span<BlockId> blocks, Time time) const {
    const auto *found = detail::partitionPoint(
        blocks.begin(), blocks.end(), [&](BlockId block) { return clock[block].end < time; });
    return found == blocks.end() ? BlockId() : *found;
  }

  /// The last gate before the block of a root's last use, if the root can wait there.
  BlockId gateToWaitAt(RootId id, BlockId lastUser) const {
    const Root &root = roots[id];
    const BlockId gate = lastUser ? clock.gateBefore(lastUser) : root.block;
    const bool isAlone = root.kind == Kind::Allocation && !root.isPassedOn && !mayBeLent.lookup(id);
    return isAlone && clock.gateBefore(root.block) == root.block &&
                   clock[gate].start > clock[root.block].start
               ? gate
               : BlockId();
  }

  const Tables &program;
  const Clock &clock;
  Roots &roots;
  Buckets<Time> times;     ///< By root.
  Buckets<RootId> targets; ///< By use.
  Buckets<RootId> births;  ///< By op.
  Buckets<RootId> liveIns; ///< By block.
  Table<RootId, OpId> firstUsers;
  SparseTable<RootId, bool> isHeldToReturn;
  SparseTable<RootId, bool> mayBeLent; ///< To a value that may be it, other than by flowing there.
  SparseTable<OpId, bool> hasLent;
  SparseTable<RootId, bool> waits;
};

} // namespace bufinfer::planning::lifetimes
