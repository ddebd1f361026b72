// Where the contents of each tensor end up: in the window that they are inserted into, in a part of
// a concat, or under the output of an elementwise op. A new buffer had best be there from the
// start.
//
// A destination is followed back only within a block, and into the branches of an op of that block.
// So whatever the last op uses, and is defined before the first, is in scope at the first.
#pragma once

#include "bufinfer/plan/survey/survey.hpp"

namespace bufinfer::planning {

using DestinationId = Id<struct Destination>;

/// The way of some contents: through reshapes, if `reshaped` is set, and then to the last op.
struct Destination {
  ValueId reshaped{};   ///< The result of the first reshape or cast on the way.
  DestinationId next{}; ///< That of `reshaped`.
  UseId source{};       ///< The operand of the last op that has the contents.
  UseId target{};       ///< The operand that it writes; null if it assembles a new result.
};

class Destinations {
public:
  explicit Destinations(const Survey &surveyed)
      : survey(surveyed), tables(surveyed.tables), byValue(tables.values.size()) {}

  /// For the function that has just been surveyed.
  BUFINFER_HOT void run(FunctionId function) {
    const IdRange<EventId> events = survey.timeline.eventsOf(function);
    const std::uint32_t known = all.size();
    for (std::uint32_t i = events.size(); i-- > 0;) {
      const Event &event = survey.timeline[events[i]];
      if (event.op() && event.kind != Event::Kind::OpStart && all.size() != known)
        for (const ValueId result : tables[tables[event.op()].results])
          if (byValue[result])
            passBack(result);
      if (event.op() && event.kind != Event::Kind::OpEnd)
        start(tables[event.op()]);
    }
    for (const OpId op : exchange(hasTargets, false) ? tables[function].ops : IdRange<OpId>())
      for (const ValueId result : tables[tables[op].results])
        if (isUpdate(result) && tables.valueOf(tables[result].source).op < op)
          updates.attach(result, tables[tables[result].source].value);
  }

  const Destination &operator[](DestinationId id) const { return all[id]; }
  DestinationId of(ValueId value) const { return byValue[value]; }
  /// That of the contents which an op leaves in the buffer of an operand.
  DestinationId of(UseId use) const { return heirOf(use) ? byValue[heirOf(use)] : DestinationId(); }
  /// The result that has those contents, if they have a destination.
  ValueId heirOf(UseId use) const { return heirs.lookup(use); }
  /// Whether, on the way to its destination, a value's buffer may get another name that can write
  /// it.
  bool mayStray(ValueId value) const { return strays.lookup(value); }

  /// In the chain of writes that leads to `use`, the first whose op ends at or after `event`.
  UseId firstWriteFrom(EventId event, UseId use) const {
    const ValueId first = updates.highest(tables[use].value, [&](ValueId value) {
      return isUpdate(value) && survey.timeline.definitionOf(value) >= event;
    });
    return first ? tables[first].source : use;
  }

  /// Before a function is surveyed again.
  void forget(FunctionId function) {
    for (const UseId use : tables[function].uses) {
      heirs[use] = {};
      byValue[tables[use].value] = {};
    }
  }

  /// Whether an op's output could be written over an input that it reads elementwise.
  static bool canShare(const Value &input, const Value &output) {
    return input.type == output.type && input.isTensor() && input.type.isRanked();
  }

  /// The first operand that an op writes, or null.
  UseId firstWrite(const Op &op) const {
    for (const UseId use : op.uses)
      if (survey[use].writes && tables.valueOf(use).isTensor())
        return use;
    return {};
  }

  /// Whether a host can get from a buffer of the view back to one of its source.
  bool isInvertible(const Value &view) const {
    const Type source = tables.valueOf(view.source).type;
    if (!source.isRanked() || !view.type.isRanked() || source.element() != view.type.element())
      return false;
    const RuleKind kind = view.rule ? tables.rules[view.rule].kind : RuleKind::Cast;
    if (view.view == View::Same)
      return kind == RuleKind::Cast;
    return view.view == View::Reshaped &&
           (kind == RuleKind::Expand || kind == RuleKind::Collapse) && source.hasStaticShape() &&
           view.type.hasStaticShape() && source.rank() != 0 && view.type.rank() != 0;
  }

  /// Whether it is the result of a write, and has the indices of the operand.
  bool isUpdate(ValueId id) const {
    const Value &value = tables[id];
    return value.origin == Origin::Operand && value.view == View::Same && !value.rule &&
           tables[value.source].writes && value.type == tables.valueOf(value.source).type;
  }

private:
  /// Whether an operand is made by an op of the block that uses it.
  bool isLocal(UseId use) const { return isMadeIn(use, tables[tables[use].op].block); }
  bool isMadeIn(UseId use, BlockId block) const {
    const OpId maker = tables.valueOf(use).op;
    return maker && tables[maker].block == block;
  }

  /// The contents of an operand go on as `next`, a result that has a destination.
  void offer(UseId use, ValueId next) {
    if (!byValue[tables[use].value] && isLocal(use))
      accept(use, byValue[next], mayStray(next));
  }

  /// The contents of an operand are reshaped, or reach their last op.
  void offer(UseId use, Destination destination) {
    // A host may hold a thread's inserts in a region of their own, at the end of its body.
    const bool isByThread =
        destination.target && !destination.reshaped && survey.isThreadInsert(destination.target);
    const bool isInScope =
        isByThread ? isMadeIn(use, tables.valueOf(destination.target).block) : isLocal(use);
    if (byValue[tables[use].value] || !isInScope || !tables.valueOf(use).type.isRanked())
      return;
    hasTargets = hasTargets || destination.target;
    accept(use, all.add(destination), mayStray(destination.reshaped));
  }

  /// The last use that has a destination wins, since the ops are visited backwards.
  void accept(UseId use, DestinationId destination, bool straysLater) {
    const ValueId value = tables[use].value;
    bool doesStray = straysLater;
    for (UseId other = tables[value].lastUse; other; other = tables[other].previous) {
      const Use &aside = tables[other];
      doesStray = doesStray || (other != use && (aside.hasResults || aside.flows || aside.writes ||
                                                 tables[aside.op].callee));
    }
    byValue[value] = destination;
    strays[value] = doesStray;
  }

  void start(const Op &op) {
    UseId output; // Few ops need it.
    bool isOutputKnown = false;
    for (const UseId id : op.uses) {
      const Use &use = tables[id];
      if (use.inserted && tables.valueOf(use.inserted).isTensor())
        offer(use.inserted, Destination{.source = use.inserted, .target = id});
      else if (use.assembledInto)
        offer(id, Destination{.source = id});
      else if (use.reading == Reading::Elementwise && survey[use.value].reader == id)
        offerOutput(id, exchange(isOutputKnown, true) ? output : output = firstWrite(op));
    }
  }

  /// An input that dies in an elementwise op can be computed where the op's result goes.
  void offerOutput(UseId input, UseId written) {
    const Span<ValueId> results = tables[tables[tables[input].op].results];
    const ValueId firstResult = results.empty() ? ValueId() : results[0];
    const ValueId output = written ? tables[written].result : firstResult;
    if (!output || !canShare(tables.valueOf(input), tables[output]) ||
        (written && survey.isNeeded(written)))
      return;
    if (written && !survey[tables[written].value].undefined)
      offer(input, Destination{.source = input, .target = written});
    else if (byValue[output] && !tables[output].keepsOwnBuffer)
      offer(input, output);
  }

  void passBack(ValueId id) {
    const Value &result = tables[id];
    const DestinationId destination = byValue[id];
    const auto passTo = [&](UseId use) {
      heirs[use] = id;
      if (survey.isNeeded(use) ? !survey[use].isRefilled : !survey[tables[use].value].reader)
        offer(use, id);
    };
    if (result.origin == Origin::Operand && !tables[result.source].writes) {
      if (isInvertible(result))
        offer(result.source, {id, destination, all[destination].source, all[destination].target});
    } else if (result.origin == Origin::SharedResult || isUpdate(id)) {
      passTo(result.source);
    } else if (result.origin == Origin::LoopResult) {
      survey.forEachSource(id, [&](UseId use, bool) {
        if (tables[use].op == result.op)
          passTo(use);
      });
    } else if (result.origin == Origin::Flow && tables.runsOf(result.op) == Runs::Once) {
      bool isMadeInEachBranch = true;
      survey.forEachSource(id, [&](UseId use, bool) {
        isMadeInEachBranch = isMadeInEachBranch && isLocal(use) && tables[use].op != result.op;
      });
      if (isMadeInEachBranch)
        survey.forEachSource(id, [&](UseId use, bool) { offer(use, id); });
    }
  }

  const Survey &survey;
  const Tables &tables;
  Table<DestinationId, Destination> all;
  Table<ValueId, DestinationId> byValue;
  SparseTable<UseId, ValueId> heirs;
  SparseTable<ValueId, bool> strays;
  detail::Forest<ValueId> updates; ///< The parent of the result of a write is what it writes.
  bool hasTargets = false;         ///< Only the way to a target leads through `updates`.
};

} // namespace bufinfer::planning
