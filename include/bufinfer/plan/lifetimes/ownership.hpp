// Who owns each allocation, and where each owner parts with it.
//
// At run time an allocation has exactly one owner. An owner that is no longer needed frees it, or
// hands it to a merge that it flows into. An owner that is still needed only lends it.
#pragma once

#include "bufinfer/plan/lifetimes/usage.hpp"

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

} // namespace bufinfer::planning::lifetimes
