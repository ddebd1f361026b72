// Settles which roots own their allocations for certain, and which need a flag to tell.
#pragma once

#include "bufinfer/plan/lifetimes/findings.hpp"

namespace bufinfer::planning::lifetimes {

/// Sets `Storage::owns` of every root. That a root may own, and that it may not, each spread along
/// the ways in which ownership is handed on. A buffer in an arena owns nothing.
inline void settleOwners(Findings &found) {
  const Tables &program = found.program;
  const Roots &roots = found.roots;
  Buckets<RootId> mayInherit;
  Buckets<RootId> mustInherit;
  SparseTable<UseId, bool> isHeir;
  found.ownership.forEachBequest(found.usage, [&](const Parting &parting, RootId target) {
    mayInherit.add(parting.owner.index, target);
    if (parting.heir) {
      mustInherit.add(parting.owner.index, target);
      isHeir[parting.heir] = true;
    }
  });

  Vector<RootId> owning;
  Vector<RootId> borrowing;
  for (const RootId id : roots.ids()) {
    const Root &root = roots[id];
    if (root.kind == Root::Kind::Allocation) {
      (found.storage[id].arena == kNone ? owning : borrowing).push_back(id);
    } else if (root.kind == Root::Kind::Call && program.isOnlyCalled(program[root.op].callee)) {
      const RootId returned = roots.definedBy(program[root.value].partner);
      mayInherit.add(returned.index, id);
      mustInherit.add(returned.index, id);
    } else if (root.kind == Root::Kind::Call) {
      (root.type.isTensor() ? borrowing : owning).push_back(id);
    } else if (root.kind == Root::Kind::Merge || root.kind == Root::Kind::Returned) {
      const Span<Flow> flows = roots.flowsInto(root.value);
      if (anyOf(flows, [&](const Flow &flow) {
            return !isHeir.lookup(flow.use) &&
                   found.clock.isReachable(program[program[flow.use].op].block);
          }))
        borrowing.push_back(id);
    }
  }
  mayInherit.sort(roots.size());
  mustInherit.sort(roots.size());

  const auto reach = [&](const Buckets<RootId> &edges, Vector<RootId> &work) {
    Table<RootId, bool> marks(roots.size());
    for (const RootId id : work)
      marks[id] = true;
    spread(edges, work, [&](RootId to, RootId) { return !exchange(marks[to], true); });
    return marks;
  };
  const Table<RootId, bool> mayOwn = reach(mayInherit, owning);
  // What never owns hands on nothing, even if no way leads to it at all.
  for (const RootId id : roots.ids())
    if (!mayOwn[id])
      borrowing.push_back(id);
  const Table<RootId, bool> mayBorrow = reach(mustInherit, borrowing);
  for (const RootId id : roots.ids()) {
    const Owns ifAtAll = mayBorrow[id] ? Owns::Sometimes : Owns::Always;
    found.storage[id].owns = mayOwn[id] ? ifAtAll : Owns::Never;
  }
}

} // namespace bufinfer::planning::lifetimes
