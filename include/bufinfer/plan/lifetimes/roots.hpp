// The roots of a program: the buffers that all its other buffers are views of. A program on buffers
// and a plan for tensors both come down to roots, so the later stages serve both.
#pragma once

#include "bufinfer/plan/call_order.hpp"
#include "bufinfer/plan/lifetimes/clock.hpp"
#include "bufinfer/plan/lifetimes/sizes.hpp"
#include "bufinfer/plan/plan.hpp"

namespace bufinfer::planning::lifetimes {

using RootId = Id<struct Root>;

struct Root {
  enum class Kind : std::uint8_t {
    Foreign,    ///< Never ours to free: a global, the stack, or what the program frees itself.
    Parameter,  ///< Borrowed from the caller.
    Allocation, ///< New on the heap.
    Merge,      ///< What control flow brings to a block argument or to the result of an op.
    Returned,   ///< What the returns of a function give.
    Call,       ///< The result of a call.
    Borrower,   ///< It may be any of the operands of its op, and never owns what it is.
  };

  Kind kind = Kind::Foreign;
  bool isMovable = false; ///< An allocation that steps may replace.
  bool isUnsaved = false; ///< It is `value` before that is saved or forwarded.
  bool isFreedByHand = false;
  bool isPassedOn = false; ///< It flows into a merge.
  ValueId value{};         ///< For the new buffer of an operand, that operand's value.
  UseId operand{};         ///< Null unless it is the new buffer of an operand.
  OpId op{};               ///< The op that it is defined by or before; null for an argument.
  BlockId block{};
  UseId escape{}; ///< A use after which it may be needed for ever.
  Type type{};
  std::int64_t alignment = 0;

  bool canOwn() const {
    return !isFreedByHand &&
           (kind == Kind::Allocation || kind == Kind::Merge || kind == Kind::Call);
  }
};

/// Marks everything that `edges` lead to from what is in `work`. `mark(to, from)` is false for a
/// node that was marked already.
template <class Key, class Mark>
void spread(const Buckets<Key> &edges, Vector<Key> &work, const Mark &mark) {
  while (!work.empty()) {
    const Key from = work.back();
    work.pop_back();
    for (const Key to : edges[from.index])
      if (mark(to, from))
        work.push_back(to);
  }
}

class Roots {
public:
  /// The one root of all that is foreign from the start.
  static constexpr RootId kForeign{0};

  /// `tensors` is null for a program on buffers, in which any tensors that are left own nothing.
  Roots(const Tables &described, const Outcome *tensors, const Clock &times,
        const LifetimeOptions &settings)
      : program(described), plan(tensors), clock(times), options(settings), callOrder(program),
        values(program.values.size()), uses(program.uses.size()) {
    all.reserve(program.values.size() / 2);
    all.add({});
    for (const UseId use : plan ? program.uses.ids() : IdRange<UseId>())
      if (isReplaced(use) && !plan->choices.uses[use].home)
        uses[use] = addOperandBuffer(use);
    for (const ValueId value : program.values.ids())
      classify(value);
    followViews();
    resolveMerges();
    // Calls that these sweeps miss, behind loops behind calls, are freed correctly too.
    for (unsigned sweep = 0; sweep < kSweeps && resolveCalls(); ++sweep)
      resolveMerges();
    for (const ValueId id : hasResolved ? program.values.ids() : IdRange<ValueId>())
      values[id].root = current(values[id].root);
    findParts();
  }

  Root &operator[](RootId id) { return all[id]; }
  const Root &operator[](RootId id) const { return all[id]; }
  IdRange<RootId> ids() const { return all.ids(); }
  std::uint32_t size() const { return all.size(); }
  const CallOrder &calleesFirst() const { return callOrder; }
  bool isForTensors() const { return plan != nullptr; }

  /// The root that the uses of a value see.
  RootId of(ValueId value) const { return values[value].root; }
  /// The root of the buffer that an op works on for an operand.
  RootId of(UseId use) const { return uses[use] ? uses[use] : of(baseOf(use)); }
  /// The root that a value starts; null for a view.
  RootId definedBy(ValueId value) const { return values[value].defined; }
  bool isForwarded(ValueId value) const { return plan && plan->choices.values[value].forwarded; }
  bool isMerge(ValueId value) const {
    return definedBy(value) && all[definedBy(value)].kind == Kind::Merge;
  }
  /// Whether a value may be anything but all of its root, with the same indices.
  bool mayBePart(ValueId value) const { return values[value].mayBePart; }
  bool mayBePart(UseId use) const {
    return !uses[use] && (isReplaced(use) || mayBePart(program[use].value));
  }
  bool mayBePart(const Root &root) const {
    return root.kind == Root::Kind::Allocation ? program[root.value].isOwned && !root.operand
                                               : root.isUnsaved || mayBePart(root.value);
  }

  /// Whether the op needs anything of the operand's own buffer.
  bool needsOriginal(UseId use) const { return !plan || plan->needsOriginal(use); }
  struct HomeOfValue {
    ValueId base{};
    OpId op{};
  };

  /// The value that a new result lives in, and the op before which that is looked up; or nulls.
  HomeOfValue homeOf(ValueId value) const {
    const ValueChoice choice = plan ? plan->choices.values[value] : ValueChoice();
    if (!choice.home)
      return {};
    return {plan->choices.homes[choice.home].base,
            choice.allocatedBefore ? choice.allocatedBefore : program[value].op};
  }

  /// What reaches a value: for the result of a loop, what reaches its iter_arg.
  Span<Flow> flowsInto(ValueId id) const {
    return program.flowsInto(program[id].origin == Origin::LoopResult ? program[id].partner : id);
  }

  Ref refOf(RootId id) const {
    const Root &root = all[id];
    if (root.operand)
      return Ref::operand(program[root.op].token, program[root.operand].operand);
    return {root.isUnsaved ? Ref::Kind::Unsaved : Ref::Kind::Value, 0, program[root.value].token};
  }
  Ref refOf(UseId use) const {
    return isReplaced(use) ? Ref::operand(program[program[use].op].token, program[use].operand)
                           : Ref::value(program.valueOf(use).token);
  }

private:
  using Kind = Root::Kind;
  static constexpr unsigned kSweeps = 3;

  struct ValueFacts {
    RootId root{};
    RootId defined{};
    ValueId viewOf{};
    UseId passed{}; ///< Of a call's result: the operand that it lies in, if that is certain.
    bool mayBePart = false;
  };

  bool isReplaced(UseId use) const {
    return plan && plan->choices.uses[use].placement != Placement::InPlace &&
           program.valueOf(use).isTensor();
  }

  /// The value whose buffer an op works on, unless that is a new allocation.
  ValueId baseOf(UseId use) const {
    return isReplaced(use) ? plan->choices.homes[plan->choices.uses[use].home].base
                           : program[use].value;
  }

  RootId addAllocation(Root root, bool isPlain) {
    root.kind = Kind::Allocation;
    root.block = program[root.op].block;
    root.isMovable = isPlain && root.type.asMemRef().isIdentity() && program[root.op].token &&
                     bufferBytes(root.type, options) != kDynamic;
    return all.add(root);
  }

  RootId addOperandBuffer(UseId use) {
    return addAllocation({.value = program[use].value,
                          .operand = use,
                          .op = program[use].op,
                          .type = plan->types.uses[use],
                          .alignment = options.alignment},
                         true);
  }

  void classify(ValueId id) {
    const Value &value = program[id];
    const bool isPlanned = plan && value.isTensor();
    const ValueChoice choice = isPlanned ? plan->choices.values[id] : ValueChoice();
    Root root{.isFreedByHand = value.freedByHand,
              .value = id,
              .op = value.op,
              .block = value.op ? program[value.op].block : value.block,
              .type = isPlanned ? Type(plan->types.values[id]) : value.type,
              .alignment = isPlanned ? options.alignment : program.alignments.lookup(id)};
    ValueFacts &facts = values[id];
    if (choice.savedFrom) {
      facts.root = addAllocation(root, true);
      root.isUnsaved = true;
      root.type = plan->types.beforeSaving.lookup(id);
    }
    const auto define = [&](Kind kind) {
      root.kind = kind;
      facts.defined = all.add(root);
    };
    const auto view = [&](UseId use, bool isPart) {
      if (!facts.root) {
        facts.root = uses[use];
        facts.viewOf = uses[use] ? ValueId() : baseOf(use);
        facts.mayBePart = isPart || (!uses[use] && isReplaced(use));
      }
    };
    // A result that is allocated early is a new buffer, even if its op takes that as an operand.
    switch (choice.allocatedBefore ? Origin::Fresh : value.origin) {
    case Origin::Operand:
    case Origin::Memory:
    case Origin::SharedOutput:
    case Origin::SharedResult:
      return view(value.source, value.view != View::Same);
    case Origin::Fresh:
      if (choice.home && !facts.root) {
        facts = {.viewOf = homeOf(id).base, .mayBePart = true};
        return;
      }
      if (choice.allocatedBefore)
        root.op = choice.allocatedBefore;
      if (!choice.home && (isPlanned ? value.writable : !value.isTensor()))
        facts.defined = addAllocation(root, !root.isUnsaved && (isPlanned || onlyAllocates(value)));
      break;
    case Origin::Flow:
    case Origin::LoopResult:
      define(value.op && !program[value.op].firstRegion ? Kind::Borrower : Kind::Merge);
      break;
    case Origin::Call:
      if (choice.forwarded) {
        root.isUnsaved = true;
        root.type = plan->types.values[value.partner];
      }
      define(Kind::Call);
      if (choice.forwarded)
        return view(choice.forwarded, false);
      break;
    case Origin::Parameter:
      define(Kind::Parameter);
      break;
    case Origin::Returned:
      define(Kind::Returned);
      break;
    case Origin::Unknown:
      define(value.isOwned && value.op ? Kind::Allocation : Kind::Borrower);
      facts.mayBePart = true;
      break;
    default:
      break;
    }
    if (!facts.root)
      facts.root = facts.defined ? facts.defined : kForeign;
  }

  bool onlyAllocates(const Value &value) const {
    const Op &op = program[value.op];
    return value.undefined && value.token && op.uses.empty() && op.results.size == 1 &&
           !op.firstRegion;
  }

  void followViews() {
    Vector<ValueId> chain;
    for (const ValueId first : program.values.ids()) {
      ValueId at = first;
      // Views can form a cycle only in code that never runs.
      for (; !values[at].root; at = values[at].viewOf) {
        values[at].root = kForeign;
        chain.push_back(at);
      }
      for (; !chain.empty(); chain.pop_back())
        values[chain.back()].root = values[at].root;
    }
  }

  /// A merge that only one root reaches is a view of that root. So a loop that works in place
  /// passes no ownership around.
  void resolveMerges() {
    Vector<RootId> merges;
    SparseTable<RootId, std::uint32_t> positions; // Plus one.
    for (const RootId id : all.ids())
      if (all[id].kind == Kind::Merge ||
          (all[id].kind == Kind::Borrower && program[all[id].value].origin == Origin::Flow)) {
        merges.push_back(id);
        positions[id] = merges.size();
      }
    if (merges.empty())
      return;
    Buckets<std::uint32_t> sources;
    for (std::uint32_t i = 0; i < merges.size(); ++i)
      for (const Flow &flow : flowsInto(all[merges[i]].value))
        if (const std::uint32_t position = positions.lookup(current(of(flow.use))))
          sources.add(i, position - 1);
    sources.sort(merges.size());

    const detail::Components cycles(sources, merges.size(), merges.size());
    Vector<RootId> cycle;
    for (std::uint32_t index = 0; index < cycles.size(); ++index) {
      cycle.clear();
      for (const std::uint32_t member : cycles.members(index))
        cycle.push_back(merges[member]);
      std::reverse(cycle.begin(), cycle.end());
      const auto isInCycle = [&](RootId id) {
        return positions.lookup(id) != 0 && cycles.of(positions.lookup(id) - 1) == index;
      };
      if (resolve(cycle, isInCycle) || cycle.size() == 1)
        continue;
      // Inner loops may still work in place. One that these sweeps miss is freed correctly too.
      for (unsigned sweep = 0; sweep < kSweeps; ++sweep)
        for (const RootId merge : cycle)
          if (!resolved.lookup(merge))
            resolve({merge}, [&](RootId id) { return id == merge; });
    }
  }

  /// The result of a private function that always returns one argument is a view of that operand.
  /// False if there is no such result left.
  bool resolveCalls() {
    bool isAny = false;
    for (std::uint32_t group = 0; group < callOrder.size(); ++group)
      for (const std::uint32_t function : callOrder[group])
        if (const FunctionId callee{function}; program.isOnlyCalled(callee))
          for (const ValueId returned : program[program[callee].results])
            isAny = resolveCallsOf(callee, returned) || isAny;
    return isAny;
  }

  bool resolveCallsOf(FunctionId callee, ValueId returned) {
    const RootId only = onlySource({definedBy(returned)}, [](RootId) { return false; });
    if (!only || all[only].kind != Kind::Parameter)
      return false;
    bool isAny = false;
    for (const OpId call : program.callsOf(callee)) {
      const ValueId result = program[program[call].results][program.positionOf(returned)];
      const UseId operand = program[call].uses[program.positionOf(all[only].value)];
      // In code that never runs, a call may be given its own result.
      if (const RootId own = definedBy(result); own && own != current(of(operand))) {
        replace(own, current(of(operand)));
        values[result].passed = operand;
        isAny = true;
      }
    }
    return isAny;
  }

  /// The one root that reaches the merges from outside; null if there are several, or none.
  template <class IsAmong> RootId onlySource(Span<RootId> merges, const IsAmong &isAmong) {
    RootId only;
    for (const RootId merge : merges)
      for (const Flow &flow : flowsInto(all[merge].value))
        if (const RootId source = current(of(flow.use)); !isAmong(source)) {
          if (only && only != source)
            return {};
          only = source;
        }
    return only;
  }

  /// Replaces the merges by that root, if it is in their scope.
  template <class IsAmong> bool resolve(Span<RootId> merges, const IsAmong &isAmong) {
    const RootId only = onlySource(merges, isAmong);
    if (!only)
      return false;
    for (const RootId merge : merges)
      if (all[only].block) {
        const Interval scope = clock[program[all[only].block].region];
        const Time time = clock[all[merge].block].start;
        if (time < scope.start || time > scope.end)
          return false;
      }
    for (const RootId merge : merges)
      replace(merge, only);
    return true;
  }

  void replace(RootId old, RootId by) {
    resolved[old] = by;
    all[old].kind = Kind::Foreign;
    values[all[old].value].defined = {};
    hasResolved = true;
  }

  RootId current(RootId id) {
    RootId last = id;
    while (const RootId next = resolved.lookup(last))
      last = next;
    while (id != last)
      id = exchange(resolved[id], last);
    return last;
  }

  void findParts() {
    Buckets<ValueId> derived;
    Vector<ValueId> work;
    for (const ValueId id : program.values.ids()) {
      const Value &value = program[id];
      ValueFacts &facts = values[id];
      if (facts.viewOf)
        derived.add(facts.viewOf.index, id);
      else if (value.origin == Origin::Call && program[program[value.op].callee].body)
        derived.add(value.partner.index, id);
      else if (value.origin == Origin::Call)
        facts.mayBePart = !all[facts.root].type.asMemRef().isIdentity();
      const auto derive = [&](UseId use) {
        if (!isReplaced(use))
          derived.add(program[use].value.index, id);
        else if (!uses[use])
          facts.mayBePart = true;
      };
      for (const Flow &flow : flowsInto(id))
        derive(flow.use);
      if (facts.passed)
        derive(facts.passed);
      if (facts.mayBePart)
        work.push_back(id);
    }
    derived.sort(program.values.size());
    spread(derived, work,
           [&](ValueId to, ValueId) { return !exchange(values[to].mayBePart, true); });
  }

  const Tables &program;
  const Outcome *plan;
  const Clock &clock;
  const LifetimeOptions &options;
  CallOrder callOrder;
  Table<RootId, Root> all;
  Table<ValueId, ValueFacts> values;
  Table<UseId, RootId> uses; ///< Of an operand that gets a new allocation.
  SparseTable<RootId, RootId> resolved;
  bool hasResolved = false;
};

} // namespace bufinfer::planning::lifetimes
