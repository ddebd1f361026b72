// The end of describing: fills in what the host left to the defaults, and checks all that a single
// call could not, because it may have named things that were defined later.
#pragma once

#include "bufinfer/plan/draft.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::planning {

class Completion {
public:
  explicit Completion(Draft &finished) : draft(finished), tables(*finished.tables) {}

  /// Leaves the first error in the draft.
  BUFINFER_HOT void run() {
    tables.flows.sort(tables.values.size());
    tables.calls.sort(tables.functions.size());
    for (const FunctionId id : tables.functions.ids())
      completeCalls(id);
    for (const ValueId id : tables.values.ids())
      if (!tables[id].type) [[unlikely]]
        failAt(tables[id].lastUse, {tables.nameOf(id), " is mentioned, and never defined"});
    for (const BlockId id : tables.blocks.ids())
      checkSuccessors(tables[id]);
    if (draft.error)
      return;
    for (const ValueId id : tables.values.ids())
      complete(id);
    findInnerRegions();
    for (const FunctionId id : tables.functions.ids())
      for (const UseId use : tables[id].uses)
        complete(use, id);
  }

private:
  using Message = std::initializer_list<detail::Piece>;

  BUFINFER_APART void failAt(OpId op, Message message) {
    draft.op = op;
    draft.fail(message);
  }
  void failAt(UseId use, Message message) { failAt(use ? tables[use].op : OpId(), message); }

  static bool areAlike(Type a, Type b) {
    return a == b || (a.isTensor() == b.isTensor() && sameShapeAndElement(a, b));
  }

  void completeCalls(FunctionId id) {
    const Function &callee = tables[id];
    const Span<ValueId> parameters = tables[callee.parameters];
    const Span<ValueId> returned = tables[callee.results];
    for (const OpId op : tables.callsOf(id)) {
      const Op &call = tables[op];
      const Span<ValueId> results = tables[call.results];
      if (!callee.isDeclared || callee.facts.keepsTensors)
        return failAt(op, {"it calls a function that is not described, or that keeps its tensors"});
      bool matches = call.uses.size() == parameters.size() && results.size() == returned.size();
      for (std::uint32_t i = 0; matches && i < parameters.size(); ++i) {
        const Type passed = tables.valueOf(call.uses[i]).type;
        matches = !passed || areAlike(passed, tables[parameters[i]].type);
        tables.uses[call.uses[i]].stated = true;
      }
      for (std::size_t i = 0; matches && i < results.size(); ++i) {
        matches = areAlike(tables[results[i]].type, tables[returned[i]].type);
        tables.values[results[i]].origin = Origin::Call;
        tables.values[results[i]].partner = returned[i];
      }
      if (!matches)
        return failAt(op, {"its operands or results do not match the function that it calls"});
    }
  }

  void checkSuccessors(const Block &block) {
    for (const BlockId successor : tables[block.successors])
      if (tables[successor].region != block.region || tables[block.region].entry == successor)
        failAt(block.lastOp, {"it branches to the entry of its region, or to no block of it"});
  }

  void complete(ValueId id) {
    Value &value = tables.values[id];
    const Span<Flow> flows = tables.flowsInto(id);
    if ((value.origin == Origin::Undeclared || value.origin == Origin::Unknown) && !flows.empty())
      value.origin = Origin::Flow;
    else if (value.origin == Origin::Undeclared)
      value.origin = value.op && value.isTensor() ? Origin::Fresh : Origin::Unknown;
    for (const Flow &flow : flows)
      checkFlow(flow.use, id);
    if (value.rule)
      checkGroups(value);
    if (value.origin == Origin::Operand)
      completeView(value);
    else if (value.origin == Origin::Memory &&
             (tables.valueOf(value.source).isTensor() || !value.isTensor()))
      failAt(value.op, {"'fromMemory' makes a tensor of a buffer"});
    else if (value.origin == Origin::LoopResult || value.origin == Origin::SharedResult)
      checkPartner(value);
    else if (value.origin == Origin::SharedOutput &&
             (!value.block || tables[value.partner].partner != id))
      failAt(value.source, {tables.nameOf(id), " is not the one shared output of its result"});
    else if (value.isTensor() && (value.origin == Origin::Stack || value.origin == Origin::Global))
      failAt(value.op, {tables.nameOf(id), " is a tensor, and no buffer of the host"});
  }

  void checkFlow(UseId use, ValueId target) {
    const Value &value = tables[target];
    if (value.origin != Origin::Flow && value.origin != Origin::Returned)
      failAt(use, {"an operand flows into ", tables.nameOf(target), ", which has another origin"});
    else if (!areAlike(tables.valueOf(use).type, value.type) ||
             tables.valueOf(use).function != value.function)
      failAt(use, {"operand #", tables[use].operand, " flows into ", tables.nameOf(target),
                   ", which has another type or function"});
  }

  void checkGroups(const Value &value) {
    const StatedRule &rule = tables.rules[value.rule];
    const bool collapses = rule.kind == RuleKind::Collapse;
    if (!collapses && rule.kind != RuleKind::Expand)
      return;
    const RuleInput input = tables.rulePool.inputsOf(rule)[0].value;
    const Type from = (input.use ? tables.valueOf(input.use) : tables[input.value]).type;
    if (!detail::groupsFit(tables.rulePool.intsOf(rule), collapses ? value.type : from,
                           collapses ? from : value.type))
      failAt(value.op, {"its groups of dimensions do not make '", value.type, "' of '", from, "'"});
  }

  void checkPartner(const Value &result) {
    const Value &argument = tables[result.partner];
    const bool isCarried =
        result.origin == Origin::SharedResult ||
        (!tables.flowsInto(result.partner).empty() && tables.runsOf(result.op) == Runs::Repeatedly);
    if (!argument.block || tables[tables[argument.block].region].op != result.op || !isCarried ||
        !areAlike(argument.type, result.type))
      failAt(result.op, {tables.nameOf(result.partner), " is not the argument of its loop that ",
                         "result #", result.index, " comes from"});
  }

  void completeView(Value &value) {
    const Type from = tables.valueOf(value.source).type;
    if (value.isTensor() && !from.isTensor())
      failAt(value.op, {"a tensor that lies in a buffer needs 'fromMemory'"});
    if (value.view != View::Window)
      return;
    if (!value.window) // A window of no axes is all of its tensor.
      value.view = View::Same;
    checkRank(value.op, value.window, from);
    if (value.window && mayOverlapItself(value.window))
      value.writable = false;
  }

  void checkRank(OpId op, WindowId window, Type whole) {
    if (!whole.isRanked() || whole.rank() != (window ? tables[window].size() : 0))
      failAt(op, {"a window needs one axis for each dimension of '", whole, "'"});
  }

  std::int64_t constantOf(Term term) const {
    if (!term.symbol)
      return term.constant;
    const Symbol &symbol = tables[tables.symbolByToken.lookup(term.symbol)];
    return symbol.base ? kDynamic : addOrDynamic(symbol.constant, term.constant);
  }

  /// A stride that is or may be zero visits one element many times.
  bool mayOverlapItself(WindowId window) const {
    for (const Axis &axis : tables[window]) {
      const std::int64_t stride = constantOf(axis.stride);
      if (stride != 0 && stride != kDynamic)
        continue;
      if (const std::int64_t size = constantOf(axis.size); size != 0 && size != 1)
        return true;
    }
    return false;
  }

  /// Regions are numbered as they begin, so those inside one come right after it.
  void findInnerRegions() {
    lastInside.reset(tables.regions.size());
    for (std::uint32_t index = tables.regions.size(); index-- > 0;) {
      const RegionId id{index};
      if (!lastInside[id])
        lastInside[id] = id;
      if (const OpId owner = tables[id].op; owner && !lastInside[regionOf(owner)])
        lastInside[regionOf(owner)] = lastInside[id];
    }
  }

  RegionId regionOf(OpId op) const { return tables[tables[op].block].region; }

  bool isInScope(const Value &value, OpId user) const {
    if (!value.op && !value.block)
      return true;
    const RegionId scope = value.op ? regionOf(value.op) : tables[value.block].region;
    const RegionId used = regionOf(user);
    return scope.index <= used.index && used.index <= lastInside[scope].index;
  }

  void complete(UseId id, FunctionId function) {
    Use &use = tables.uses[id];
    const Value &value = tables[use.value];
    if (value.function != function || value.origin == Origin::Returned) [[unlikely]]
      failAt(id, {tables.nameOf(use.value), " is no value that the ops of its function can use"});
    else if (!isInScope(value, use.op)) [[unlikely]]
      failAt(id, {tables.nameOf(use.value), " is used outside the region that defines it"});
    if (!value.isTensor())
      use.writes = use.writes || !use.stated;
    else if (use.inserted && !use.hasResults && use.window && value.origin != Origin::SharedOutput)
      failAt(id, {"an insert into a window needs a result, unless it goes to a shared output"});
    if (use.window)
      checkRank(use.op, use.window, tables[use.assembledInto ? use.assembledInto : use.value].type);
    if (use.assembledInto && (tables[use.assembledInto].origin != Origin::Fresh || use.writes))
      failAt(id, {"'assemble' needs an operand that is only read, and a new result"});
  }

  Draft &draft;
  Tables &tables;
  Table<RegionId, RegionId> lastInside; ///< The last region in each one; itself if it has none.
};

} // namespace bufinfer::planning
