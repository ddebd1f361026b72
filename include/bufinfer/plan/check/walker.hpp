// Takes the checker along paths through a function: its blocks, regions, loops, threads and calls.
#pragma once

#include "bufinfer/plan/check/flows.hpp"
#include "bufinfer/plan/check/options.hpp"
#include "bufinfer/plan/check/races.hpp"

namespace bufinfer::planning::check {

class Walker {
public:
  Walker(const Tables &described, const Choices &choices, const CheckOptions &limits, Verdict &into)
      : tables(described), options(limits), verdict(into), machine(described, choices, into),
        runner(machine), flows(machine), activations(described.functions.size()) {}

  /// Runs paths from the entry of a function with a body, on arguments that do not overlap.
  void explore(FunctionId id) {
    const Function &function = tables[id];
    machine.paths.restart(options.seed);
    patience = std::uint64_t{options.steps} + function.ops.size();
    for (std::uint32_t path = 0; path < options.paths && !verdict.error; ++path) {
      machine.memory.clear();
      steps = 0;
      numPrepared = 0;
      isAbandoned = false;
      Vector<Held> arguments;
      for (const ValueId parameter : tables[function.parameters]) {
        Held &held = arguments.push_back(runner.fromOutside(parameter));
        held.isReadOnly = (function.facts.keepsTensors && !held.isHosts) ||
                          !tables.factsOf(parameter).writable.value_or(true);
      }
      if (const Return made = runFunction(id, arguments); !made.results.empty())
        for (const UseId use : tables[made.last].uses)
          machine.read(made.last, tables[use].value, machine.given[use]);
      runner.finish();
      if (machine.memory.places.isOutOfBounds())
        verdict.error = {}; // The path stopped at the op that cannot run, so this is that op's.
      if (!machine.paths.next())
        break;
    }
  }

private:
  using Question = Paths::Question;

  static constexpr std::uint32_t kMostTrips = 3;
  static constexpr std::uint32_t kMostActivations = 3; ///< Of one function at a time.
  /// No call is entered from inside more regions and calls than this, which bounds the stack.
  static constexpr std::uint32_t kDeepestCall = 64;

  struct Return {
    OpId last{};
    Vector<Held> results{};
  };

  bool isStopped() const {
    return isAbandoned || verdict.error || machine.memory.places.isOutOfBounds();
  }
  /// A path that has grown long enters no more calls, and runs each loop once at most.
  bool isHurried() const { return steps > patience; }
  Span<ValueId> argumentsOf(RegionId region) const {
    return tables[tables[tables[region].entry].arguments];
  }

  Return runFunction(FunctionId id, Span<Held> arguments) {
    const Function &function = tables[id];
    const std::uint32_t valueScope = machine.values.beginScope();
    const std::uint32_t symbolScope = machine.symbols.beginCall();
    for (std::size_t i = 0; i < arguments.size(); ++i)
      machine.define(tables[function.parameters][i], arguments[i]);
    ++activations[id];
    Return made{runBlocks(function.body)};
    --activations[id];
    if (arrive(made.last, tables[function.results]))
      for (const ValueId result : tables[function.results])
        made.results.push_back(machine.values[result]);
    machine.symbols.endCall(symbolScope);
    machine.values.endScope(valueScope);
    return made;
  }

  /// Follows the flows from `from` to `targets`. A path on which some get none cannot happen.
  bool arrive(OpId from, Span<ValueId> targets) {
    isAbandoned = isAbandoned || !flows.supplies(from, targets);
    if (!isStopped())
      flows.follow(from, targets);
    return !isStopped();
  }

  /// Runs a region whose arguments are defined. Gives the op that it ends with, if it has any.
  OpId runBlocks(RegionId region) {
    ++depth;
    OpId last;
    for (BlockId block = tables[region].entry; block && !isStopped();) {
      isAbandoned = ++steps > 4 * patience + tables.blocks.size();
      machine.symbols.enter(block);
      last = {};
      for (OpId op = tables[block].firstOp; op && !isStopped(); op = tables[op].next)
        if (last = runOp(op); last != op)
          break;
      const Span<BlockId> successors = tables[tables[block].successors];
      if (successors.empty() || last != tables[block].lastOp)
        break;
      block = successors[machine.paths.choose(last, Question::Successor, count(successors))];
      enterBlock(last, block, {});
    }
    --depth;
    return last;
  }

  /// Defines the arguments of a block that `from` goes to. `owner` is the op that it enters, if
  /// any.
  void enterBlock(OpId from, BlockId block, OpId owner) {
    const Span<ValueId> arguments = tables[tables[block].arguments];
    if (!arrive(from, arguments))
      return;
    for (const ValueId id : arguments)
      if (tables[id].origin == Origin::Unknown) {
        Held held = owner ? runner.anyAliasOf(owner, id) : runner.fromOutside(id);
        held.isReadOnly = held.isReadOnly || !held.isHosts;
        machine.define(id, held);
      }
  }

  /// Gives `id`, or else the op inside it that leaves the regions around it.
  OpId runOp(OpId id) {
    const Op &op = tables[id];
    ++steps;
    prepare(id);
    if (op.callee && tables[op.callee].body) {
      call(id);
    } else {
      runner.run(id);
      const OpId last = op.firstRegion ? runRegions(id) : id;
      if (last && last != id && flows.leaves(last, id))
        return last;
      arrive(last, tables[op.results]);
    }
    machine.saveResults(id);
    machine.symbols.pass(id);
    return id;
  }

  bool insertsForThread(OpId op) const {
    for (const UseId use : tables[op].uses)
      if (runner.fillsSharedOutput(use) && !tables[op].firstRegion && !tables[op].callee)
        return true;
    return false;
  }

  /// The operands of a thread's inserts are all prepared before the first of them runs.
  void prepare(OpId id) {
    if (numPrepared > 0) {
      --numPrepared;
      return;
    }
    machine.prepare(id);
    if (insertsForThread(id))
      for (OpId op = tables[id].next; op && insertsForThread(op); op = tables[op].next) {
        machine.prepare(op);
        ++numPrepared;
      }
  }

  void call(OpId id) {
    const Op &op = tables[id];
    Vector<Held> arguments;
    for (const UseId use : op.uses)
      arguments.push_back(machine.given[use]);
    const bool enters =
        !isHurried() && depth < kDeepestCall && activations[op.callee] < kMostActivations;
    const Return made = enters ? runFunction(op.callee, arguments) : Return();
    const Span<ValueId> results = tables[op.results];
    for (std::uint32_t i = 0; i < results.size() && !isStopped(); ++i) {
      const Held held = enters ? made.results[i] : machine.guess(results[i]);
      if (const UseId use = machine.choices.values[results[i]].forwarded;
          use && !machine.memory.areSame(held.place, arguments[use.index - op.uses[0].index].place))
        verdict.object(id,
                       {"goes on with ", verdict.nameOf(use), " as ", tables.nameOf(results[i]),
                        ", but the function may return another buffer"},
                       made.last, {"returns it"});
      machine.define(results[i], held);
    }
  }

  /// Gives the op whose flows define the results: `id` itself if no region has run.
  OpId runRegions(OpId id) {
    const Op &op = tables[id];
    // The op reads its operands for as long as its regions run.
    Vector<std::pair<UseId, Held>> stillRead;
    for (const UseId use : op.uses)
      if (runner.reads(use) && !tables[use].flows && !tables[use].writes)
        stillRead.push_back({use, machine.given[use]}).second.since = machine.memory.now();
    const bool sharesOutputs = defineSharedOutputs(op);
    OpId last;
    if (tables.runsOf(op) == Runs::InParallel)
      last = runThreads(id);
    else if (tables.runsOf(op) == Runs::Repeatedly)
      last = runLoop(id);
    else
      last = runOneRegion(id, sharesOutputs);
    for (const auto &[use, held] : stillRead)
      machine.read(id, tables[use].value, held);
    return last;
  }

  bool defineSharedOutputs(const Op &op) {
    bool any = false;
    for (const ValueId result : tables[op.results])
      if (const Value &value = tables[result]; value.origin == Origin::SharedResult) {
        const bool seesOriginal = machine.choices.values[value.partner].seesOriginal;
        machine.define(value.partner, seesOriginal ? machine.ownBufferOf(value.source)
                                                   : machine.given[value.source]);
        any = true;
      }
    return any;
  }

  /// One run of a region, which `from` enters. Counters start anew unless it runs `again`.
  OpId runRegion(RegionId region, OpId from, bool again) {
    const OpId owner = tables[region].op;
    const Span<SymbolId> counters = tables[tables[region].counters];
    if (again && !counters.empty())
      machine.symbols.advance(
          counters[machine.paths.choose(owner, Question::Counter, count(counters))]);
    else
      for (const SymbolId counter : counters)
        machine.symbols.define(counter);
    const std::uint32_t scope = machine.values.beginScope();
    enterBlock(from, tables[region].entry, owner);
    const OpId last = runBlocks(region);
    machine.values.endScope(scope);
    return last;
  }

  OpId runOneRegion(OpId id, bool mustRun) {
    Vector<RegionId> regions;
    for (RegionId region = tables[id].firstRegion; region; region = tables[region].next) {
      regions.push_back(region);
      // The op that holds the inserts of a thread is no branch.
      for (OpId op = tables[tables[region].entry].firstOp; op && !mustRun; op = tables[op].next)
        mustRun = insertsForThread(op);
    }
    const bool maySkip = !mustRun && flows.supplies(id, tables[tables[id].results]);
    const std::uint32_t chosen =
        machine.paths.choose(id, Question::Region, regions.size() + (maySkip ? 1 : 0));
    return chosen == regions.size() ? id : runRegion(regions[chosen], id, false);
  }

  /// The regions take turns, unless the flows of one lead to another.
  OpId runLoop(OpId id) {
    const Op &op = tables[id];
    const Span<ValueId> results = tables[op.results];
    std::uint32_t least = 0;
    for (const ValueId result : results)
      least = tables[result].certainlyRuns ? 1 : least;
    Vector<RegionId> regions;
    for (RegionId region = op.firstRegion; region; region = tables[region].next)
      regions.push_back(region);
    const std::uint32_t trips =
        least + machine.paths.choose(id, Question::Trips, kMostTrips + 1 - least);

    Vector<bool> hasRun(regions.size());
    OpId last = id;
    for (std::uint32_t run = 0, turn = 0; !isStopped(); ++run, turn = (turn + 1) % regions.size()) {
      const bool isEnough = run >= trips * regions.size() || (run > 0 && isHurried());
      if ((isEnough && flows.supplies(last, results)) || (run > 0 && flows.leaves(last, id)))
        break;
      for (std::uint32_t i = 0; i < regions.size(); ++i)
        if (!flows.reachesAny(last, argumentsOf(regions[turn])))
          turn = (turn + 1) % regions.size();
      last = runRegion(regions[turn], last, exchange(hasRun[turn], true));
    }
    return last;
  }

  /// Up to two threads run one after the other. Neither sees the other's writes, and then their
  /// logs are compared, which covers every order in which they could have run.
  OpId runThreads(OpId id) {
    Memory &memory = machine.memory;
    const auto hide = [&](const Thread &thread, bool isHidden) {
      for (std::uint32_t at = thread.begin; at < thread.end; ++at)
        memory.log[at].isHidden = isHidden;
    };
    const Span<ValueId> results = tables[tables[id].results];
    std::array<Thread, 2> threads;
    OpId last;
    ++machine.parallelDepth;
    for (Thread &thread : threads) {
      const bool isSecond = &thread != threads.data();
      if (isSecond && (machine.paths.choose(id, Question::Trips, 2) == 0 || isHurried()))
        break;
      const std::uint32_t firstClaim = runner.claims.size();
      thread.begin = memory.now();
      for (RegionId region = tables[id].firstRegion; region; region = tables[region].next)
        last = runRegion(region, id, isSecond);
      thread.end = memory.now();
      for (const Claim &claim : runner.claims.above(firstClaim))
        if (tables[tables[claim.output].partner].op == id)
          thread.claims.push_back(claim);
      for (const ValueId result : results)
        if (tables[result].origin == Origin::SharedResult)
          machine.values.update(result, memory.settled(machine.values[result]));
      hide(thread, true);
    }
    --machine.parallelDepth;
    for (const Thread &thread : threads)
      hide(thread, false);
    if (!isStopped()) {
      checkRaces(memory, threads[0], threads[1], verdict);
      checkRaces(memory, threads[1], threads[0], verdict);
    }
    return flows.supplies(last, results) ? last : id;
  }

  const Tables &tables;
  const CheckOptions &options;
  Verdict &verdict;
  Machine machine;
  OpRunner runner;
  Flows flows;
  Table<FunctionId, std::uint32_t> activations;
  std::uint32_t depth = 0; ///< Of regions and calls.
  std::uint64_t steps = 0; ///< The ops and blocks that this path has run.
  std::uint64_t patience = 0;
  std::uint32_t numPrepared = 0; ///< Of the ops that come next.
  bool isAbandoned = false;      ///< The path cannot happen, or does not end.
};

} // namespace bufinfer::planning::check
