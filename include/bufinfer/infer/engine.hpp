// The inference engine: a memoized depth-first walk over rules, on an explicit invocation stack.
// It finds cycles as Tarjan's algorithm does, and solves each once it is whole.
#pragma once

#include "bufinfer/infer/cycle_solver.hpp"
#include "bufinfer/infer/fault_report.hpp"
#include "bufinfer/infer/invocation_stack.hpp"
#include "bufinfer/infer/memo_entry.hpp"
#include "bufinfer/infer/shortcut.hpp"
#include "bufinfer/infer/value_map.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer {

/// Predicts the buffer type of any tensor value. All queries together take time linear in the
/// values that they reach, and no answer depends on their order. One engine serves one thread.
template <class Adaptor, class Join = KeepCommonStrides, class Observer = NoObserver> class Engine {
  static_assert(LayoutJoin<Join>,
                "a join needs `MemRefType operator()(Context &, MemRefType, MemRefType)`");

public:
  using Value = Adaptor::Value;
  using AdaptorType = Adaptor;
  using JoinType = Join;

  explicit Engine(Adaptor adaptor, TypeOptions options = {}, Join join = {}, Observer observer = {})
      : evaluator(std::move(adaptor), std::move(options), std::move(join)),
        watcher(std::move(observer)) {}

  /// The memref type that `value` will have. A value that depends on a failed one shares its
  /// diagnostic; all other values keep their types. If a callback throws, the engine forgets every
  /// answer and stays usable.
  Result<MemRefType> getBufferType(Value value) {
    if constexpr (requires { adaptor().version(); })
      if (const std::uint64_t now = adaptor().version(); now != version) [[unlikely]] {
        invalidate();
        version = now;
      }
    const Entry entry = resolve(value);
    if (entry.isError()) [[unlikely]]
      return errors[entry.index()];
    return entry.type();
  }

  /// Forgets every answer. Call it after editing the IR, unless the adaptor has a `version()`.
  BUFINFER_HOT void invalidate() {
    forget();
    if constexpr (requires { adaptor().invalidate(); })
      adaptor().invalidate();
  }

  /// Changes whenever the engine forgets, for those who keep data derived from its answers.
  std::uint64_t generation() const { return invalidations; }

  Adaptor &adaptor() { return evaluator.adaptor; }
  const TypeOptions &options() const { return evaluator.options; }
  Join &join() { return evaluator.userJoin; }
  Observer &observer() { return watcher; }

private:
  using Entry = detail::MemoEntry;
  using Member = detail::Member<Value>;

  /// Cleans up after a query that a host's callback ends with an exception.
  struct Unfinished {
    explicit Unfinished(Engine *owner) : engine(owner) {}
    Unfinished(const Unfinished &) = delete;
    Unfinished &operator=(const Unfinished &) = delete;
    ~Unfinished() {
      if (engine)
        engine->abandon();
    }
    Engine *engine; ///< Null once the query has its answer.
  };

  void forget() {
    memo.clear();
    views.clear();
    errors.clear();
    reporter.clear();
    ++invalidations;
  }

  /// The memo has open entries, and perhaps half of a cycle, so it goes with the work in progress.
  BUFINFER_APART void abandon() {
    forget();
    stack = {};
    members.clear();
    pool = {};
    solver = {};
  }

  /// An observer must see every value on the stack, so it rules them out.
  static constexpr bool kTakesShortcuts =
      std::is_same_v<Observer, NoObserver> && detail::HasShortcut<Adaptor>;

  BUFINFER_HOT Entry resolve(Value value) {
    Entry &slot = entryOf(value);
    if (!slot.isUnvisited())
      return slot;
    if constexpr (kTakesShortcuts) {
      using detail::RuleForm;
      const detail::Shortcut known = adaptor().shortcut(value);
      MemRefType type;
      if (known.form == RuleForm::Fresh)
        type = evaluator.plainBuffer(known.tensor);
      else if (known.form == RuleForm::DynamicBoundary)
        type = evaluator.dynamicBoundary(known.tensor).type;
      else if (known.form != RuleForm::Any)
        type = memo.lookup(known.source).type();
      if (type)
        return known.form == RuleForm::View ? resolveView(value, slot, known.tensor, type)
                                            : slot = Entry::of(type);
    }
    return followRule(value, slot);
  }

  BUFINFER_HOT Entry resolveView(Value value, Entry &slot, TensorType tensor, MemRefType source)
    requires kTakesShortcuts
  {
    MemRefType &type = views[{adaptor().viewParameters(value), tensor.raw(), source.raw()}];
    if (type)
      return slot = Entry::of(type);
    const Entry entry = followRule(value, slot);
    type = entry.type();
    return entry;
  }

  BUFINFER_HOT Entry followRule(Value value, Entry &slot) {
    Unfinished query(this);
    const Entry visited = visit(value, slot);
    const Entry entry = visited.isOpen() ? unwind(value) : visited;
    query.engine = nullptr;
    return entry;
  }

  /// Works through the stack until `root`, which is at its bottom, has its answer.
  BUFINFER_HOT Entry unwind(Value root) {
    while (!stack.empty()) {
      auto &frame = stack.topFrame();
      Member &member = members[frame.member];
      if (frame.nextInput == member.rule.numInputs) {
        finish(frame.member);
        continue;
      }
      const Value input = pool.inputs[member.rule.firstInput + frame.nextInput++].value;
      if (Entry &entry = entryOf(input); entry.isUnvisited()) {
        visit(input, entry);
      } else if (entry.isOpen()) {
        watcher.onCycle(std::as_const(stack), input);
        member.lowLink = std::min(member.lowLink, entry.index());
        member.onCycle = true;
      }
    }
    return entryOf(root);
  }

  /// Describes `value`. If all its inputs are known, so is its type; otherwise it is pushed.
  BUFINFER_HOT Entry visit(Value value, Entry &slot) {
    detail::RuleRecord rule;
    detail::describe(adaptor(), value, rule, pool);
    if constexpr (std::is_same_v<Observer, NoObserver>)
      if (loadInputs(rule))
        return (decltype(memo)::kStable ? slot : entryOf(value)) = conclude(value, rule);
    return push(value, rule);
  }

  BUFINFER_HOT Entry push(Value value, const detail::RuleRecord &rule) {
    const std::uint32_t index = detail::count(members);
    members.push_back({value, rule, index});
    stack.push(value, index);
    watcher.onPush(std::as_const(stack));
    return entryOf(value) = Entry::open(index);
  }

  /// Pops a value whose inputs have all been visited.
  void finish(std::uint32_t index) {
    const Member &member = members[index];
    watcher.onPop(std::as_const(stack));
    stack.pop();
    if (member.lowLink < index) { // Its cycle closes further down the stack.
      Member &caller = members[stack.topFrame().member];
      caller.lowLink = std::min(caller.lowLink, member.lowLink);
      caller.onCycle = true;
      return;
    }
    if (member.onCycle)
      concludeCycle(index);
    else if (loadInputs(member.rule))
      memoize(member.value, conclude(member.value, member.rule));
    else
      memoize(member.value, conclude(member.value, member.rule, failedInput(member.rule)));
    members.resize(index);
  }

  /// Computes a value that is on no cycle, unless it inherits a `failure`.
  Entry conclude(Value value, const detail::RuleRecord &rule, Entry failure = {}) {
    Entry entry = failure;
    if (!failure.isError()) {
      const detail::Outcome outcome = evaluator.evaluate(value, rule, pool);
      entry = outcome.type ? Entry::of(outcome.type) : fail(value, rule, outcome.fault, 0);
    }
    pool.release(rule);
    return entry;
  }

  struct Failure {
    std::uint32_t member;
    Entry entry;
  };

  /// Solves the component that starts at member `first`, and memoizes all of it.
  BUFINFER_APART void concludeCycle(std::uint32_t first) {
    const Span<Member> cycle(members.data() + first, members.size() - first);
    for (const Member &member : cycle)
      loadInputs(member.rule);
    const auto memberOf = [&](Value value) {
      const Entry entry = entryOf(value);
      return entry.isOpen() ? entry.index() - first : kNone;
    };
    solver.solve(cycle, evaluator, pool, memberOf, watcher);

    detail::Vector<Failure> failures;
    for (std::uint32_t m = 0; m < cycle.size(); ++m) {
      if (const Entry inherited = failedInput(cycle[m].rule); inherited.isError())
        failures.push_back({m, inherited});
    }
    for (std::uint32_t m = 0, own = failures.empty(); own && m < cycle.size(); ++m) {
      if (const detail::Fault fault = solver.outcome(m).fault; fault != detail::Fault::None)
        failures.push_back({m, fail(cycle[m].value, cycle[m].rule, fault, first)});
    }
    for (std::uint32_t m = 0; failures.empty() && m < cycle.size(); ++m)
      memoize(cycle[m].value, Entry::of(solver.outcome(m).type));
    spread(cycle, failures);
    pool.release(cycle[0].rule);
  }

  /// Every member of a cycle depends on every other, so all fail: each as its nearest failed input.
  void spread(Span<Member> cycle, detail::Vector<Failure> &wave) {
    detail::Vector<bool> reached(wave.empty() ? 0 : cycle.size());
    for (const auto &[m, entry] : wave)
      reached[m] = true;
    for (std::size_t begin = 0, end = wave.size(); begin < end; begin = end, end = wave.size()) {
      for (std::size_t i = begin; i < end; ++i)
        memoize(cycle[wave[i].member].value, wave[i].entry);
      for (std::size_t i = begin; i < end; ++i)
        solver.forEachUser(wave[i].member, [&](std::uint32_t user) {
          if (!reached[user])
            wave.push_back({user, failedInput(cycle[user].rule)});
          reached[user] = true;
        });
    }
  }

  /// Puts the inputs' types in the pool. True if all of them have one.
  bool loadInputs(const detail::RuleRecord &rule) {
    bool known = true;
    for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i) {
      pool.inputTypes[i] = entryOf(pool.inputs[i].value).type();
      known = known && pool.inputTypes[i];
    }
    return known;
  }

  BUFINFER_APART Entry failedInput(const detail::RuleRecord &rule) {
    for (const Input<Value> &input : pool.inputsOf(rule))
      if (const Entry entry = entryOf(input.value); entry.isError())
        return entry;
    return {};
  }

  /// `first` is where the cycle that is being concluded starts, if there is one.
  BUFINFER_APART Entry fail(Value value, const detail::RuleRecord &rule, detail::Fault fault,
                            std::uint32_t first) {
    const auto typeSoFar = [&](Value other) {
      const Entry entry = entryOf(other);
      return entry.isOpen() ? solver.outcome(entry.index() - first).type : entry.type();
    };
    errors.push_back(
        detail::share(reporter.report(evaluator, value, rule, pool, fault, typeSoFar)));
    return Entry::error(detail::count(errors) - 1);
  }

  void memoize(Value value, Entry entry) {
    watcher.onResolve(value, entry.type());
    entryOf(value) = entry;
  }

  Entry &entryOf(Value value) { return memo.at(adaptor(), value); }

  detail::Evaluator<Adaptor, Join> evaluator;
  [[no_unique_address]] Observer watcher;
  std::uint64_t version = 0;
  std::uint64_t invalidations = 0;
  detail::ValueMap<Adaptor, Entry> memo;
  detail::KnownViews views;
  InvocationStack<Value> stack;
  detail::Vector<Member> members; ///< Tarjan's stack: visited values with no final type.
  detail::RulePool<Value> pool;
  detail::CycleSolver<Adaptor, Join> solver;
  detail::FaultReporter<Adaptor> reporter;
  detail::Vector<SharedDiagnostic> errors;
};

/// Stands in for the engine of a wrong adaptor, so that the compiler reports one error, not many.
template <class Adaptor, class Join, class Observer>
  requires(!IRAdaptor<Adaptor>)
class Engine<Adaptor, Join, Observer> {
public:
  explicit Engine(const Adaptor &, const TypeOptions & = {}, const Join & = {},
                  const Observer & = {}) {
    static_assert(checkAdaptor<Adaptor>());
  }
  template <class Value> Result<MemRefType> getBufferType(Value) { return MemRefType(); }
  BUFINFER_APART void invalidate() {}
};

} // namespace bufinfer
