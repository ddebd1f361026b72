// Solves one strongly connected component of rules, by widening its loop-carried values.
#pragma once

#include "bufinfer/infer/evaluator.hpp"

#include <algorithm>
#include <vector>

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
  using Value = typename Adaptor::Value;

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
    MemRefType incoming{}; ///< A head's next type; for a merge, its result if `onlyWidened`.
    bool queued = false;
    bool onlyWidened = false;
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
    for (const Use &use : uses)
      pool->inputTypes[use.input] = {};
    for (State &state : states)
      state = {
          .firstUse = state.firstUse, .rank = state.rank, .inDefaultSpace = state.inDefaultSpace};
    for (std::uint32_t m = 0; m < members.size(); ++m) {
      const RuleRecord &rule = members[m].rule;
      for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i)
        if (pool->inputTypes[i])
          notify(m, i, {});
    }
  }

  template <class Observer> void settle(Observer &observer) {
    while (!dirty.empty() || !dirtyHeads.empty()) {
      while (!dirty.empty()) {
        std::pop_heap(dirty.begin(), dirty.end(), std::greater<>());
        const std::uint32_t m = order[dirty.back()];
        dirty.pop_back();
        states[m].queued = false;
        assign(m, states[m].onlyWidened
                      ? Outcome{states[m].incoming}
                      : evaluator->evaluate(members[m].value, members[m].rule, *pool));
        observer.onAssume(members[m].value, states[m].outcome.type);
      }
      ++round;
      widened.clear();
      for (const std::uint32_t head : dirtyHeads) {
        states[head].queued = false;
        widened.emplace_back(head, states[head].incoming);
      }
      dirtyHeads.clear();
      for (const auto &[head, type] : widened) {
        if (type == states[head].outcome.type || ++states[head].widenings > limits::kWidenings)
          continue;
        observer.onWiden(members[head].value, round, states[head].outcome.type, type);
        assign(head, {type});
      }
    }
  }

  /// Sets a member's outcome and tells its users.
  void assign(std::uint32_t m, Outcome outcome) {
    const bool changed = outcome.type != states[m].outcome.type;
    states[m].outcome = outcome;
    for (std::uint32_t e = states[m].firstUse; changed && e != kNone; e = uses[e].next) {
      const MemRefType before = evaluator->input(*pool, uses[e].input);
      pool->inputTypes[uses[e].input] = outcome.type;
      notify(uses[e].user, uses[e].input, before);
    }
  }

  void notify(std::uint32_t m, std::uint32_t input, MemRefType before) {
    State &state = states[m];
    const MemRefType type = evaluator->input(*pool, input);
    if (isHead(m)) {
      if (!absorb(m, type))
        return;
      if (!state.queued)
        dirtyHeads.push_back(m);
    } else {
      if (!state.queued) {
        state.incoming = state.outcome.type;
        state.onlyWidened = members[m].rule.kind == RuleKind::Merge && state.incoming;
        dirty.push_back(state.rank);
        std::push_heap(dirty.begin(), dirty.end(), std::greater<>());
      }
      // A wide merge need not look at all its inputs again because one of them grew.
      if (state.onlyWidened) {
        state.incoming = evaluator->join(state.incoming, type).type;
        state.onlyWidened = type && state.incoming && evaluator->join(before, type).type == type;
      }
    }
    state.queued = true;
  }

  Outcome joinInto(std::uint32_t head, MemRefType held, MemRefType type) {
    if (!states[head].inDefaultSpace)
      return evaluator->join(held, type);
    const Outcome moved = evaluator->moveToDefaultSpace(members[head].value, type);
    return moved.fault == Fault::None ? evaluator->join(held, moved.type) : moved;
  }

  /// Joins `type` into a head's next type, and says whether that changed. A fault is left for
  /// `findHeadFaults`, since the input that causes it may not be final.
  bool absorb(std::uint32_t head, MemRefType type) {
    State &state = states[head];
    Outcome joined = joinInto(head, state.incoming, type);
    if (joined.fault == Fault::SpaceConflict && members[head].rule.defaultOnConflict &&
        !state.inDefaultSpace) {
      // What was derived from the old space is void. Going on first finds the other such heads.
      restart = state.inDefaultSpace = true;
      joined = joinInto(head, {}, type);
    }
    if (!joined.type || joined.type == state.incoming)
      return false;
    state.incoming = joined.type;
    return true;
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
      states[m].queued = absorb(m, unknown.type);
      if (states[m].queued)
        dirtyHeads.push_back(m);
    }
    return !dirtyHeads.empty();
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
  std::vector<State> states;
  std::vector<Use> uses;
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> dirty; ///< A heap of ranks.
  std::vector<std::uint32_t> dirtyHeads;
  std::vector<std::pair<std::uint32_t, MemRefType>> widened;
  unsigned round = 0;
  bool restart = false;
};

} // namespace bufinfer::detail
