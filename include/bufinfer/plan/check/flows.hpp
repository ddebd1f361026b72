// The flows of a description by the op that they leave, and how the checker follows them.
#pragma once

#include "bufinfer/plan/check/machine.hpp"

namespace bufinfer::planning::check {

class Flows {
public:
  explicit Flows(Machine &state) : machine(state), tables(state.tables) {
    for (const ValueId id : tables.values.ids())
      for (const Flow &flow : tables.flowsInto(id))
        edges.add(tables[flow.use].op.index, {flow.use, flow.branch, id});
    edges.sort(tables.ops.size());
  }

  /// Whether `from` gives each of `targets` that control flow defines. The null op gives nothing.
  bool supplies(OpId from, Span<ValueId> targets) const {
    for (const ValueId target : targets)
      if (const ValueId wanted = receiverOf(target); wanted && !reaches(from, wanted))
        return false;
    return true;
  }

  /// Whether `from` gives any of `targets`.
  bool reachesAny(OpId from, Span<ValueId> targets) const {
    for (const ValueId target : targets)
      if (reaches(from, receiverOf(target)))
        return true;
    return false;
  }

  /// Whether `from`, inside a region of `owner`, gives results to the function or to an op around
  /// `owner`, and so leaves both.
  bool leaves(OpId from, OpId owner) const {
    for (const Edge &edge : edgesOf(from)) {
      const Value &target = tables[edge.target];
      if (target.origin == Origin::Returned || (target.op && target.op < owner))
        return true;
    }
    return false;
  }

  /// Defines those of `targets` that `from`, which has just run, gives along one of its branches.
  void follow(OpId from, Span<ValueId> targets) {
    Vector<BranchId> branches;
    for (const ValueId target : targets)
      for (const Edge &edge : edgesOf(from))
        if (edge.target == receiverOf(target) && !detail::contains(branches, edge.branch))
          branches.push_back(edge.branch);
    if (branches.empty())
      return;
    const BranchId branch =
        branches[machine.paths.choose(from, Paths::Question::Branch, branches.size())];
    for (const ValueId target : targets) {
      // A select passes several operands to one result.
      uses.clear();
      for (const Edge &edge : edgesOf(from))
        if (edge.target == receiverOf(target) && edge.branch == branch)
          uses.push_back(edge.use);
      if (!uses.empty())
        machine.define(
            target,
            machine.given[uses[machine.paths.choose(from, Paths::Question::Operand, uses.size())]]);
    }
  }

private:
  struct Edge {
    UseId use{};
    BranchId branch{};
    ValueId target{};
  };

  Span<Edge> edgesOf(OpId op) const { return op ? edges[op.index] : Span<Edge>(); }

  /// The value whose flows define `id`; null if none do.
  ValueId receiverOf(ValueId id) const {
    const Value &value = tables[id];
    if (value.origin == Origin::LoopResult)
      return value.partner;
    return value.origin == Origin::Flow || value.origin == Origin::Returned ? id : ValueId();
  }

  bool reaches(OpId from, ValueId target) const {
    for (const Edge &edge : edgesOf(from))
      if (edge.target == target)
        return true;
    return false;
  }

  Machine &machine;
  const Tables &tables;
  Buckets<Edge> edges;
  Vector<UseId> uses;
};

} // namespace bufinfer::planning::check
