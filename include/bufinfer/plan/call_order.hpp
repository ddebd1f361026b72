// The order in which functions call each other.
#pragma once

#include "bufinfer/plan/tables.hpp"
#include "bufinfer/support/components.hpp"

namespace bufinfer::planning {

/// The functions in groups that call each other, callees first.
class CallOrder {
public:
  explicit CallOrder(const Tables &tables)
      : callees(edgesOf(tables)),
        groups(callees, tables.functions.size(), tables.functions.size()) {}

  std::uint32_t size() const { return groups.size(); }
  /// The indices of a group's functions.
  Span<std::uint32_t> operator[](std::uint32_t group) const { return groups.members(group); }
  bool isRecursive(std::uint32_t group) const { return groups.isCycle(group, callees); }

private:
  static Buckets<std::uint32_t> edgesOf(const Tables &tables) {
    Buckets<std::uint32_t> edges;
    for (const FunctionId caller : tables.functions.ids())
      for (const OpId op : tables[caller].ops)
        if (tables[op].callee)
          edges.add(caller.index, tables[op].callee.index);
    edges.sort(tables.functions.size());
    return edges;
  }

  Buckets<std::uint32_t> callees;
  detail::Components groups;
};

} // namespace bufinfer::planning
