// The checks that need no path: each operand is placed as its op requires, and has a type that its
// op, call or flow can take.
#pragma once

#include "bufinfer/plan/check/verdict.hpp"
#include "bufinfer/plan/choices.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::planning::check {

/// A type that the plan leaves null has an error of its own, and is not checked.
class OperandChecker {
public:
  OperandChecker(const Tables &described, const Choices &chosen, const Types &inferred,
                 Verdict &into)
      : tables(described), choices(chosen), types(inferred), verdict(into) {}

  void run() {
    for (const UseId use : tables.uses.ids())
      checkUse(use);
    for (const ValueId id : tables.values.ids())
      checkValue(id);
  }

private:
  /// The type of the buffer that the op works on, before any cast.
  MemRefType bufferOf(UseId use) const {
    if (!tables.valueOf(use).isTensor())
      return {};
    const bool isInPlace = choices.uses[use].placement == Placement::InPlace;
    return isInPlace ? types.values[tables[use].value] : types.uses[use];
  }

  /// The type that its op gives a value.
  MemRefType madeAs(ValueId id) const {
    return choices.values[id].savedFrom ? types.beforeSaving.lookup(id) : types.values[id];
  }

  void expect(UseId use, bool holds, std::string_view need) {
    if (!holds)
      verdict.object(tables[use].op, {"needs ", verdict.nameOf(use), " ", need, ", and gets '",
                                      bufferOf(use), "'"});
  }

  void expectCast(UseId use, MemRefType wanted) {
    if (const MemRefType type = bufferOf(use); type && wanted && !isCertainCast(type, wanted))
      expect(use, false, "as '" + wanted.str() + "'");
  }

  void expectLayout(UseId use, Demand::Kind kind) {
    const MemRefType type = bufferOf(use);
    if (!type.isRanked())
      return;
    if (kind == Demand::Kind::Strides)
      expect(use, type.hasStrides(), "with strides");
    else if (kind == Demand::Kind::Contiguous)
      expect(use, type.isIdentity() || isRowMajor(type), "with the identity layout");
  }

  static bool isRowMajor(MemRefType type) {
    std::int64_t stride = 1;
    for (std::size_t i = type.rank(); i-- > 0; stride = mulOrDynamic(stride, type.shape()[i]))
      if (stride == kDynamic || type.strides()[i] != stride)
        return false;
    return type.hasStrides() && type.offset() == 0;
  }

  void checkHome(OpId op, ValueId value, HomeId home, MemRefType wanted) {
    if (!home || !wanted)
      return;
    const ValueId base = choices.homes[home].base;
    MemRefType type = tables[base].isTensor() ? types.values[base] : tables[base].type.asMemRef();
    for (const HomeStep &step : choices.stepsOf(home))
      type = step.type;
    if (type && !isCertainCast(type, wanted))
      verdict.object(
          op, {"needs ", tables.nameOf(value), " as '", wanted, "', and its home is '", type, "'"});
  }

  void checkUse(UseId id) {
    const Use &use = tables[id];
    const UseChoice &choice = choices.uses[id];
    if (use.mustBeInPlace && choice.placement != Placement::InPlace)
      verdict.object(use.op, {"must work on the buffer of ", verdict.nameOf(id), " itself"});
    if (choice.placement != Placement::InPlace)
      checkHome(use.op, use.value, choice.home, types.uses[id]);
    expectCast(id, types.uses[id]);
    if (tables[use.op].callee)
      expectCast(id, types.values[tables.parameterOf(id)]);
    const Demand demand = tables.demands.lookup(id);
    expectCast(id, demand.type);
    expectLayout(id, demand.kind);
  }

  void checkValue(ValueId id) {
    const Value &value = tables[id];
    const ValueChoice &choice = choices.values[id];
    for (const Flow &flow : tables.flowsInto(id))
      expectCast(flow.use, madeAs(id));
    if (value.origin == Origin::Fresh)
      checkHome(value.op, id, choice.home, madeAs(id));
    if (const HomeId home = value.source ? choices.uses[value.source].home : HomeId();
        choice.allocatedBefore && value.source && (!home || choices.homes[home].base != id))
      verdict.object(value.op,
                     {"does not write the buffer that is allocated early for ", tables.nameOf(id)});
    if (choice.forwarded && tables[choice.forwarded].op != value.op)
      verdict.object(tables[choice.forwarded].op,
                     {"is not the call that gives ", tables.nameOf(id)});
    if (value.origin == Origin::Operand && value.view != View::Same)
      checkView(value);
  }

  /// A view whose operand has the wrong layout would have to be a copy.
  void checkView(const Value &view) {
    const MemRefType type = bufferOf(view.source);
    if (!type.isRanked())
      return;
    if (!view.rule)
      return expectLayout(view.source, view.view == View::Reshaped ? Demand::Kind::Contiguous
                                                                   : Demand::Kind::Strides);
    const StatedRule &rule = tables.rules[view.rule];
    if (rule.kind == RuleKind::Collapse) {
      const Ints groups = tables.rulePool.intsOf(rule);
      expect(view.source,
             !detail::groupsFit(groups, view.type, type) || isCollapsible(type, groups),
             "with contiguous groups of dimensions");
    } else if (rule.kind == RuleKind::Expand || rule.kind == RuleKind::Permute ||
               rule.kind == RuleKind::Broadcast) {
      expectLayout(view.source, Demand::Kind::Strides);
    }
  }

  const Tables &tables;
  const Choices &choices;
  const Types &types;
  Verdict &verdict;
};

} // namespace bufinfer::planning::check
