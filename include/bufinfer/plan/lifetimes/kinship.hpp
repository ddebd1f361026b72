// Which roots may be the same allocation at run time. Both relations only ever grow.
#pragma once

#include "bufinfer/plan/lifetimes/roots.hpp"

namespace bufinfer::planning::lifetimes {

/// A merge *borrows* from a root that is defined earlier and lives on beside it: that lender must
/// stay alive as long as the merge does. Merges that are defined together are *tied* if any of them
/// may own what another one is: they stay alive, and are freed, together.
class Kinship {
public:
  explicit Kinship(std::uint32_t numRoots) : rows(numRoots) {}

  /// The first of the roots that this one is tied to. Follow `nextTied` for the others.
  RootId leaderOf(RootId id) const { return rows[id].leader ? rows[id].leader : id; }
  RootId nextTied(RootId id) const { return rows[id].nextTied; }

  /// False if they were tied already.
  bool tie(RootId a, RootId b) {
    a = leaderOf(a);
    b = leaderOf(b);
    if (a == b)
      return false;
    if (rows[a].numTied < rows[b].numTied)
      std::swap(a, b);
    RootId last = b;
    for (RootId member = b; member; member = nextTied(member))
      rows[last = member].leader = a;
    rows[last].nextTied = exchange(rows[a].nextTied, b);
    rows[a].numTied += rows[b].numTied;
    return true;
  }

  /// False if that was known already.
  bool borrow(RootId borrower, RootId lender) {
    const std::uint64_t pair = (std::uint64_t{borrower.index} << 32U) | lender.index;
    const std::size_t before = known.size();
    known.intern(
        detail::mixHash(0, pair), [&](std::uint64_t other) { return other == pair; },
        [&] { return pair; });
    if (known.size() == before)
      return false;
    loans.push_back({lender, exchange(rows[borrower].lastLoan, loans.size())});
    return true;
  }

  template <class Visit> void forEachLender(RootId borrower, const Visit &visit) const {
    for (std::uint32_t at = rows[borrower].lastLoan; at != kNone; at = loans[at].previous)
      visit(loans[at].lender);
  }

private:
  struct Row {
    RootId leader{};
    RootId nextTied{};
    std::uint32_t numTied = 1;
    std::uint32_t lastLoan = kNone;
  };
  struct Loan {
    RootId lender;
    std::uint32_t previous;
  };

  Table<RootId, Row> rows;
  Vector<Loan> loans;
  detail::HashTable<std::uint64_t> known;
};

} // namespace bufinfer::planning::lifetimes
