// Solves one strongly connected component of rules, by widening its loop-carried values.
#pragma once

#include "bufinfer/infer/evaluator.hpp"
#include "bufinfer/support/min_heap.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer::detail {

/// A value that has been described and has no final type yet.
template <class Value> struct Member {
  Value value{};
  RuleRecord rule{};
  std::uint32_t lowLink = 0; ///< The first member that it is known to reach.
  bool onCycle = false;
};

/// The heads (loop-carried members) start with no type. Each round recomputes the other members
/// whose inputs changed, in dependency order, then widens all heads at once. Nothing depends on
/// the order of the members, so neither does the answer on which of them was asked for first.
template <class Adaptor, class Join> class CycleSolver {
  using Value = Adaptor::Value;

public:
  /// `memberOf` maps an input to its index in `component`, or to `kNone` if it lies outside.
  template <class MemberOf, class Observer>
  void solve(Span<Member<Value>> component, Evaluator<Adaptor, Join> &rules, RulePool<Value> &lists,
             const MemberOf &memberOf, Observer &observer) {
    members = component;
    evaluator = &rules;
    pool = &lists;
    link(memberOf);
    if (!sortByDependency())
      return observer.onSolve(members.size());
    do {
      observer.onSolve(members.size());
      start();
      settle(observer);
      if (!restart && seedUntypedHeads(observer))
        settle(observer);
    } while (restart);
    findHeadFaults();
  }

  /// A member's type, or the fault of its own rule.
  Outcome outcome(std::uint32_t member) const { return states[member].outcome; }

  /// Calls `visit` with each member that has `member` as an input.
  template <class Visit> void forEachUser(std::uint32_t member, const Visit &visit) const {
    for (std::uint32_t e = states[member].firstUse; e != kNone; e = uses[e].next)
      visit(uses[e].user);
  }

private:
  struct Use {
    std::uint32_t user;
    std::uint32_t input; ///< In the pool.
    std::uint32_t next;
  };

  struct State {
    Outcome outcome{};
    std::uint32_t firstUse = kNone;
    std::uint32_t waiting = 0; ///< While sorting: inputs that have no rank yet.
    std::uint32_t rank = 0;    ///< In dependency order.
    std::uint32_t widenings = 0;
    MemRefType next{}; ///< Of a head: its type in the next round.
    bool queued = false;
    bool inDefaultSpace = false;
  };

  bool isHead(std::uint32_t m) const { return members[m].rule.kind == RuleKind::LoopCarried; }

  template <class MemberOf> void link(const MemberOf &memberOf) {
    states.assign(members.size(), {});
    uses.clear();
    for (std::uint32_t user = 0; user < members.size(); ++user) {
      const RuleRecord &rule = members[user].rule;
      for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i) {
        const std::uint32_t from = memberOf(pool->inputs[i].value);
        if (from == kNone)
          continue;
        uses.push_back({user, i, states[from].firstUse});
        states[from].firstUse = count(uses) - 1;
        states[user].waiting += isHead(user) ? 0U : 1U;
        pool->inputTypes[i] = {};
      }
    }
  }

  /// False if some cycle passes through no head.
  bool sortByDependency() {
    order.clear();
    for (std::uint32_t m = 0; m < members.size(); ++m)
      if (isHead(m))
        order.push_back(m);
    for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
      states[order[rank]].rank = rank;
      forEachUser(order[rank], [&](std::uint32_t user) {
        if (!isHead(user) && --states[user].waiting == 0)
          order.push_back(user);
      });
    }
    for (State &state : states)
      if (state.waiting != 0)
        state.outcome.fault = Fault::Headless;
    return order.size() == members.size();
  }

  void start() {
    restart = false;
    round = 0;
    trees.assign(2 * (pool->inputs.size() - members[0].rule.firstInput), {});
    for (const Use &use : uses)
      pool->inputTypes[use.input] = {};
    for (State &state : states)
      state = {
          .firstUse = state.firstUse, .rank = state.rank, .inDefaultSpace = state.inDefaultSpace};
    for (std::uint32_t m = 0; m < members.size(); ++m) {
      const RuleRecord &rule = members[m].rule;
      for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i)
        if (pool->inputTypes[i])
          notify(m, i);
    }
  }

  template <class Observer> void settle(Observer &observer) {
    do {
      recompute(observer);
      widen(observer);
    } while (!dirty.empty() || !arrivals.empty());
  }

  template <class Observer> void recompute(Observer &observer) {
    while (!dirty.empty()) {
      const std::uint32_t m = dirty.pop().second;
      states[m].queued = false;
      assign(m, hasTree(m) ? treeOf(m)[1]
                           : evaluator->evaluate(members[m].value, members[m].rule, *pool));
      observer.onAssume(members[m].value, states[m].outcome.type);
    }
  }

  /// Each head takes in its changed inputs in the order of its rule, not in the order in which
  /// they were computed: where spaces conflict, the first one stays.
  template <class Observer> void widen(Observer &observer) {
    round += arrivals.empty() && widened.empty() ? 0U : 1U;
    const bool scouting = restart;
    while (!arrivals.empty()) {
      const auto [head, input] = arrivals.pop();
      absorb(head, evaluator->input(*pool, input), scouting);
    }
    for (const std::uint32_t head : widened) {
      State &state = states[head];
      state.queued = false;
      if (state.next == state.outcome.type || ++state.widenings > limits::kWidenings)
        continue;
      observer.onWiden(members[head].value, round, state.outcome.type, state.next);
      assign(head, {state.next});
    }
    widened.clear();
  }

  /// Sets a member's outcome and tells its users.
  void assign(std::uint32_t m, Outcome outcome) {
    const bool changed = outcome.type != states[m].outcome.type;
    states[m].outcome = outcome;
    for (std::uint32_t e = states[m].firstUse; changed && e != kNone; e = uses[e].next) {
      pool->inputTypes[uses[e].input] = outcome.type;
      notify(uses[e].user, uses[e].input);
    }
  }

  void notify(std::uint32_t m, std::uint32_t input) {
    if (isHead(m))
      return arrivals.push(m, input);
    if (hasTree(m))
      updateTree(m, input);
    if (!exchange(states[m].queued, true))
      dirty.push(states[m].rank, m);
  }

  /// A merge keeps its partial joins in a binary tree, with the root at 1 and its inputs as leaves.
  /// So a wide one need not look at all of them again in each round that changes one.
  bool hasTree(std::uint32_t m) const {
    return members[m].rule.kind == RuleKind::Merge && !members[m].rule.defaultOnConflict;
  }
  Outcome *treeOf(std::uint32_t m) {
    return &trees[std::size_t{2} * (members[m].rule.firstInput - members[0].rule.firstInput)];
  }
  void updateTree(std::uint32_t m, std::uint32_t input) {
    Outcome *tree = treeOf(m);
    std::size_t at = std::size_t{input} - members[m].rule.firstInput + members[m].rule.numInputs;
    Outcome outcome{evaluator->input(*pool, input)};
    for (; exchange(tree[at], outcome) != outcome && at > 1; at /= 2) {
      const Outcome left = tree[at & ~std::size_t{1}];
      const Outcome right = tree[at | 1U];
      const Fault fault = left.fault != Fault::None ? left.fault : right.fault;
      outcome = fault == Fault::None ? evaluator->join(left.type, right.type) : Outcome{{}, fault};
    }
  }

  Outcome joinInto(std::uint32_t head, MemRefType held, MemRefType type) {
    if (!states[head].inDefaultSpace)
      return evaluator->join(held, type);
    const Outcome moved = evaluator->moveToDefaultSpace(members[head].value, type);
    return moved.fault == Fault::None ? evaluator->join(held, moved.type) : moved;
  }

  /// Joins `type` into a head's next type. A fault is left for `findHeadFaults`, since the input
  /// that causes it may not be final.
  ///
  /// Once a head falls back to the default space, what was derived from its old space is void and
  /// the cycle must start again. The run goes on `scouting` for the other such heads, so that one
  /// new start serves them all; for that, plain heads let the default space through.
  void absorb(std::uint32_t head, MemRefType type, bool scouting) {
    State &state = states[head];
    Outcome joined = joinInto(head, state.next, type);
    if (joined.fault == Fault::SpaceConflict && members[head].rule.defaultOnConflict) {
      restart = state.inDefaultSpace = true;
      joined = joinInto(head, {}, type);
    } else if (joined.fault == Fault::SpaceConflict && scouting &&
               evaluator->moveToDefaultSpace(members[head].value, type).type == type) {
      joined = {type};
    }
    if (!joined.type)
      return;
    state.next = joined.type;
    if (!exchange(state.queued, true))
      widened.push_back(head);
  }

  /// Heads that nothing flows into, as in a function that never returns, take the unknown type.
  template <class Observer> bool seedUntypedHeads(Observer &observer) {
    for (const State &state : states)
      if (state.outcome.fault != Fault::None)
        return false;
    for (std::uint32_t m = 0; m < members.size(); ++m) {
      if (!isHead(m) || states[m].outcome.type)
        continue;
      observer.onSeed(members[m].value);
      const Outcome unknown = evaluator->unknown(members[m].value);
      states[m].outcome.fault = unknown.fault;
      absorb(m, unknown.type, false);
    }
    return !widened.empty();
  }

  void findHeadFaults() {
    for (std::uint32_t m = 0; m < members.size(); ++m) {
      Outcome &outcome = states[m].outcome;
      const RuleRecord &rule = members[m].rule;
      if (states[m].widenings > limits::kWidenings)
        outcome.fault = Fault::Unsettled;
      for (std::uint32_t i = 0; isHead(m) && i < rule.numInputs && outcome.fault == Fault::None;
           ++i)
        outcome.fault =
            joinInto(m, outcome.type, evaluator->input(*pool, rule.firstInput + i)).fault;
    }
  }

  Span<Member<Value>> members;
  Evaluator<Adaptor, Join> *evaluator = nullptr;
  RulePool<Value> *pool = nullptr;
  Vector<State> states;
  Vector<Use> uses;
  Vector<std::uint32_t> order;
  Vector<Outcome> trees; ///< Two entries for each input of the component.
  MinHeap dirty;         ///< Of rank and member.
  MinHeap arrivals;      ///< Of head and changed input.
  Vector<std::uint32_t> widened;
  unsigned round = 0;
  bool restart = false;
};

} // namespace bufinfer::detail
