// The independent checker of lifetimes. It shares no logic with their planner: it runs the
// description with the steps and the extra values, on a heap that notices every misuse.
#pragma once

#include "bufinfer/plan/check/options.hpp"
#include "bufinfer/plan/lifetimes/lifetimes.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// Fails with the first leak, double free or use of a buffer that is gone. It explores some paths
/// from each function that can be called from outside, and proves nothing about the others.
BUFINFER_API Status checkLifetimes(const Lifetimes &lifetimes, const CheckOptions &options = {});

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/plan/check/heap.hpp"
#include "bufinfer/plan/check/paths.hpp"
#include "bufinfer/plan/check/verdict.hpp"

#include <unordered_map>

namespace bufinfer {

namespace planning::check {

class LifetimeRunner {
public:
  LifetimeRunner(const Lifetimes &checked, const CheckOptions &settings, Verdict &into)
      : lifetimes(checked), tables(checked.schedule().description.tables()),
        plan(checked.schedule().plan.outcome()), options(settings), verdict(into) {
    for (const ValueId value : tables.values.ids()) {
      freesByHand = freesByHand || tables[value].freedByHand;
      for (const Flow &flow : tables.flowsInto(value))
        targets.add(flow.use.index, value);
      if (plan && plan->choices.values[value].allocatedBefore)
        early.add(plan->choices.values[value].allocatedBefore.index, value);
    }
    targets.sort(tables.uses.size());
    early.sort(tables.ops.size());
    for (const UseId use : tables.uses.ids())
      freesByHand = freesByHand || tables[use].frees;
  }

  /// Calls a function from outside, along several paths.
  void explore(FunctionId function) {
    paths.restart(options.seed);
    for (std::uint32_t path = 0; path < options.paths && !verdict.error; ++path) {
      heap = {};
      stepsLeft = options.steps + tables.ops.size();
      Frame frame;
      for (const ValueId parameter : tables[tables[function].parameters])
        frame.values[parameter.index] = heap.foreign();
      run(tables[function].body, frame);
      for (const ValueId result : tables[tables[function].results])
        if (const Held held = frame.values[result.index]; plan || !tables[result].isTensor())
          expect(heap.free(held), "returns a buffer that its caller cannot free");
      if (!freesByHand && !tables[function].facts.keepsTensors)
        expect(heap.isEmpty(), "is the last op on a path that leaks a buffer");
      if (!paths.next())
        break;
    }
  }

private:
  using Question = Paths::Question;
  using Step = LifetimeStep::Kind;
  /// The number of a buffer in the heap, or a flag.
  using Held = std::uint32_t;
  using Map = std::unordered_map<std::uint32_t, Held>;

  static constexpr unsigned kDeepestCall = 12;

  struct Frame {
    Map values{};
    Map unsaved{};
    Map operands{}; ///< Those that the op gets in place of their own.
    Map variables{};
    Vector<Held> extras{}; ///< What the last terminator has passed on.
    unsigned depth = 0;
  };

  /// A path that has run out of steps is given up.
  bool isOver() const { return stepsLeft == 0 || verdict.error; }
  void expect(bool holds, const char *complaint) {
    if (!holds && !isOver() && current)
      verdict.object(current, {complaint});
  }

  void run(RegionId region, Frame &frame) {
    for (BlockId block = tables[region].entry; block && !isOver();)
      block = run(block, frame);
  }

  /// Returns the block that comes next.
  BlockId run(BlockId id, Frame &frame) {
    const Block &block = tables[id];
    stepsLeft -= stepsLeft != 0 ? 1 : 0;
    frame.extras.clear();
    perform(lifetimes.atStart(block.token), frame);
    for (OpId op = block.firstOp; op && !isOver(); op = tables[op].next) {
      current = op;
      perform(lifetimes.before(tables[op].token), frame);
      prepare(op, frame);
      if (!tables[op].next && isTerminator(op)) {
        // On tensors, the ops inside a terminator are inserts, which become copies ahead of it.
        if (plan && tables[op].firstRegion)
          execute(op, frame);
        perform(lifetimes.atEnd(block.token), frame);
        return leave(op, frame);
      }
      execute(op, frame);
      current = op;
      perform(lifetimes.after(tables[op].token), frame);
    }
    perform(lifetimes.atEnd(block.token), frame);
    return {};
  }

  bool isTerminator(OpId id) const {
    const Op &op = tables[id];
    bool passes = false;
    for (const UseId use : op.uses)
      passes = passes || tables[use].flows;
    return tables.isTerminator(id) || tables[op.block].successors.size != 0 ||
           (passes && !op.firstRegion && op.results.size == 0);
  }

  // Steps.

  Held &at(const Ref &ref, Frame &frame) {
    if (ref.kind == Ref::Kind::Variable)
      return frame.variables[ref.index];
    if (ref.kind == Ref::Kind::Operand)
      return frame.operands[tables.findUse(tables.opByToken.lookup(ref.token), ref.index).index];
    return (ref.kind == Ref::Kind::Value
                ? frame.values
                : frame.unsaved)[tables.valueByToken.lookup(ref.token).index];
  }
  Held get(const Ref &ref, Frame &frame) {
    if (ref.kind == Ref::Kind::True || ref.kind == Ref::Kind::False || ref.kind == Ref::Kind::None)
      return ref.kind == Ref::Kind::True ? 1 : 0;
    return at(ref, frame);
  }

  void perform(Span<LifetimeStep> steps, Frame &frame) {
    for (const LifetimeStep &step : isOver() ? Span<LifetimeStep>() : steps) {
      const bool holds = get(step.condition, frame) != 0;
      const Held first = get(step.first, frame);
      const Held second = get(step.second, frame);
      Held made = 0;
      switch (step.kind) {
      case Step::Allocate:
        made = heap.allocate();
        break;
      case Step::Reuse:
        expect(!holds || heap.isAllocated(first), "reuses a buffer that is not allocated");
        made = holds ? heap.reuse(first) : heap.allocate();
        break;
      case Step::View:
        expect(heap.isUsable(first), "takes a view of a buffer that is gone");
        made = heap.view(first, step.offset, step.type);
        break;
      case Step::Free:
        expect(!holds || heap.free(first), "is next to the free of a buffer that is not allocated");
        continue;
      case Step::Compare:
        made = heap.areSame(first, second) ? 1 : 0;
        break;
      case Step::Select:
        made = holds ? first : second;
        break;
      case Step::Clone:
        expect(heap.isUsable(first), "returns a buffer that is gone");
        made = holds ? first : heap.allocate();
        break;
      }
      at(step.result, frame) = made;
    }
  }

  // Ops.

  Held operand(UseId use, Frame &frame) const {
    const auto found = frame.operands.find(use.index);
    return found != frame.operands.end() ? found->second : frame.values[tables[use].value.index];
  }

  void touch(Held held, UseId use) {
    if (!heap.isUsable(held) && !isOver())
      verdict.object(tables[use].op, {"uses ", verdict.nameOf(use), ", whose buffer is gone"});
  }

  Held newBuffer(HomeId home, bool isPlaced, Held placed, Frame &frame) {
    if (home)
      return frame.values[plan->choices.homes[home].base.index];
    return isPlaced ? placed : heap.allocate();
  }
  void makeFresh(ValueId id, Frame &frame) {
    frame.values[id.index] =
        newBuffer(plan ? plan->choices.values[id].home : HomeId(),
                  lifetimes.isPlaced(tables[id].token), frame.values[id.index], frame);
  }

  /// Makes the buffers that a plan for tensors has before the op.
  void prepare(OpId op, Frame &frame) {
    for (const ValueId value : early[op.index])
      makeFresh(value, frame);
    for (const UseId use : plan ? tables[op].uses : IdRange<UseId>()) {
      const UseChoice &choice = plan->choices.uses[use];
      if (choice.readsOriginal())
        touch(frame.values[tables[use].value.index], use);
      if (choice.placement != Placement::InPlace)
        frame.operands[use.index] =
            newBuffer(choice.home, lifetimes.isPlaced(tables[op].token, tables[use].operand),
                      frame.operands[use.index], frame);
    }
  }

  void execute(OpId id, Frame &frame) {
    const Op &op = tables[id];
    stepsLeft -= stepsLeft != 0 ? 1 : 0;
    for (const UseId use : op.uses)
      touch(operand(use, frame), use);
    Vector<Held> placed; // What steps have given the results, which only saved ones keep.
    for (const ValueId result : tables[op.results])
      placed.push_back(frame.values[result.index]);
    if (op.callee)
      call(id, frame);
    else if (op.firstRegion)
      runRegions(id, frame);
    current = id;
    for (std::uint32_t i = 0; i < op.results.size && !isOver(); ++i) {
      const ValueId result = tables[op.results][i];
      const Held returned = frame.values[result.index];
      define(result, frame);
      if (plan && plan->choices.values[result].savedFrom) {
        expect(heap.isUsable(frame.values[result.index]), "saves a result that is gone");
        frame.unsaved[result.index] = frame.values[result.index];
        frame.values[result.index] =
            newBuffer({}, lifetimes.isPlaced(tables[result].token), placed[i], frame);
      }
      if (plan && plan->choices.values[result].forwarded)
        frame.unsaved[result.index] = returned;
    }
  }

  void define(ValueId id, Frame &frame) {
    const Value &value = tables[id];
    const ValueChoice choice = plan ? plan->choices.values[id] : ValueChoice();
    const OpId owner = value.op ? value.op : tables[tables[value.block].region].op;
    Held held = 0;
    if (choice.forwarded || value.source) {
      held = operand(choice.forwarded ? choice.forwarded : value.source, frame);
    } else if (value.origin == Origin::Fresh &&
               (value.isTensor() ? plan && value.writable : !value.freedByHand)) {
      if (choice.savedFrom)
        frame.values[id.index] = newBuffer(choice.home, false, 0, frame);
      else if (!choice.allocatedBefore)
        makeFresh(id, frame);
      expect(!choice.home || heap.isUsable(frame.values[id.index]), "has a home that is gone");
      return;
    } else if (value.origin == Origin::Call ||
               (value.origin == Origin::Flow && tables[owner].firstRegion)) {
      return;
    } else if (value.origin == Origin::LoopResult) {
      held = frame.values[value.partner.index];
    } else if (value.origin == Origin::Flow) {
      const Span<Flow> flows = tables.flowsInto(id);
      held = operand(flows[paths.choose(owner, Question::Operand, count(flows))].use, frame);
    } else if (value.isOwned) {
      held = heap.allocate();
    } else {
      // A value of unknown origin may be any operand, or some other memory.
      const IdRange<UseId> uses =
          value.origin == Origin::Unknown ? tables[owner].uses : IdRange<UseId>();
      const std::uint32_t which = paths.choose(owner, Question::Operand, uses.size() + 1);
      held = which < uses.size() && !tables[uses[which]].isApart ? operand(uses[which], frame)
                                                                 : heap.foreign();
    }
    frame.values[id.index] = held;
  }

  void call(OpId id, Frame &frame) {
    const Op &op = tables[id];
    const Function &callee = tables[op.callee];
    Frame inner{.depth = frame.depth + 1};
    for (const UseId use : op.uses)
      inner.values[tables.parameterOf(use).index] = operand(use, frame);
    if (inner.depth > kDeepestCall)
      stepsLeft = 0;
    if (callee.body)
      run(callee.body, inner);
    for (const ValueId result : tables[op.results])
      frame.values[result.index] =
          callee.body ? inner.values[tables[result].partner.index] : heap.allocate();
    frame.extras = inner.extras;
    receive(lifetimes.extraResults(op.token), frame);
  }

  // Control flow.

  void runRegions(OpId id, Frame &frame) {
    const Op &op = tables[id];
    Vector<RegionId> regions;
    for (RegionId region = op.firstRegion; region; region = tables[region].next)
      regions.push_back(region);
    pass(id, op.uses, lifetimes.extraOperands(op.token), frame);
    if (tables.runsOf(op) == Runs::Once) {
      enter(regions[paths.choose(id, Question::Region, regions.size())], frame);
    } else {
      // A loop of several regions ends after its first, as a `while` does.
      const std::uint32_t trips = paths.choose(id, Question::Trips, 4);
      for (std::uint32_t trip = 0; trip < trips; ++trip)
        for (const RegionId region : regions)
          enter(region, frame);
      if (regions.size() > 1)
        enter(regions[0], frame);
    }
    receive(lifetimes.extraResults(op.token), frame);
  }

  void enter(RegionId region, Frame &frame) {
    const Block &entry = tables[tables[region].entry];
    for (const ValueId argument : tables[entry.arguments])
      if (tables[argument].origin != Origin::Flow)
        define(argument, frame);
    receive(lifetimes.extraArguments(entry.token), frame);
    run(region, frame);
  }

  BlockId leave(OpId id, Frame &frame) {
    const Op &op = tables[id];
    const Span<BlockId> successors = tables[tables[op.block].successors];
    if (successors.empty()) {
      if (!plan || !op.firstRegion)
        execute(id, frame);
      pass(id, op.uses, lifetimes.extraOperands(op.token), frame);
      return {};
    }
    const std::uint32_t taken = paths.choose(id, Question::Successor, count(successors));
    const Block &next = tables[successors[taken]];
    // Each successor takes the next operands that flow, one for each of its arguments.
    UseId first = *op.uses.begin();
    IdRange<UseId> passed;
    for (std::uint32_t i = 0; i <= taken; ++i, first = *passed.end()) {
      passed = {first, first};
      for (std::uint32_t left = tables[successors[i]].arguments.size;
           left != 0 && passed.end() != op.uses.end(); passed.extend())
        left -= tables[*passed.end()].flows ? 1U : 0U;
    }
    perform(lifetimes.onEdge(op.token, taken), frame);
    pass(id, passed, lifetimes.extraOperands(op.token, taken), frame);
    receive(lifetimes.extraArguments(next.token), frame);
    return successors[taken];
  }

  /// All values move at once, since a loop may exchange them.
  void pass(OpId op, IdRange<UseId> uses, Span<Ref> extras, Frame &frame) {
    current = op;
    frame.extras.clear();
    for (const Ref &extra : extras)
      frame.extras.push_back(get(extra, frame));
    Vector<std::pair<ValueId, Held>> moves;
    for (const UseId use : uses)
      for (const ValueId target : targets[use.index])
        moves.push_back({target, operand(use, frame)});
    for (const auto &[target, held] : moves)
      frame.values[target.index] = held;
  }

  void receive(Span<Extra> extras, Frame &frame) {
    expect(extras.empty() || extras.size() == frame.extras.size(),
           "passes on the wrong number of extra values");
    for (std::uint32_t i = 0; i < extras.size() && i < frame.extras.size(); ++i)
      frame.variables[extras[i].variable] = frame.extras[i];
  }

  const Lifetimes &lifetimes;
  const Tables &tables;
  const Outcome *plan;
  const CheckOptions &options;
  Verdict &verdict;
  Buckets<ValueId> targets; ///< By use.
  Buckets<ValueId> early;   ///< By the op that they are allocated before.
  /// The paths that are run need not be possible, so they may miss the program's own frees.
  bool freesByHand = false;
  Paths paths;
  Heap heap;
  OpId current;
  std::uint32_t stepsLeft = 0;
};

} // namespace planning::check

BUFINFER_API Status checkLifetimes(const Lifetimes &lifetimes, const CheckOptions &options) {
  const planning::Tables &tables = lifetimes.schedule().description.tables();
  planning::check::Verdict verdict(tables);
  planning::check::LifetimeRunner runner(lifetimes, options, verdict);
  for (const planning::FunctionId function : tables.functions.ids())
    if (tables[function].body && !tables.isOnlyCalled(function))
      runner.explore(function);
  return verdict.error;
}

} // namespace bufinfer

#endif
