// A description or a plan as text, with one line for each op, for tests and bug reports.
#pragma once

#include "bufinfer/plan/plan.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// Each op is `name(operands) -> results`, with what it does to each of them. Functions (`@0`),
/// blocks (`^1`) and symbols (`s2`) are numbered in the order of their first mention.
BUFINFER_API std::string print(const Description &description);

/// The text of its description, with buffer types in place of tensor types and each decision in
/// braces. An operand without braces is in place.
BUFINFER_API std::string print(const Plan &plan);

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

namespace bufinfer {
namespace planning {

class Printer {
public:
  /// With an `outcome`, each operand and value also shows what the plan says of it.
  Printer(const Tables &described, const Outcome *outcome) : tables(described), plan(outcome) {
    for (const ValueId id : tables.values.ids())
      for (const Flow &flow : tables.flowsInto(id))
        targets.add(flow.use.index, id);
    targets.sort(tables.uses.size());
  }

  std::string run() {
    for (const FunctionId id : tables.functions.ids())
      printFunction(id);
    return std::move(out);
  }

private:
  void put(std::initializer_list<detail::Piece> pieces) { out += detail::concat(pieces); }
  void putIf(bool holds, const char *text) { out += holds ? text : ""; }

  template <class Items, class Print> void putEach(const Items &items, Print print) {
    const char *separator = "";
    for (const auto &item : items) {
      out += detail::exchange(separator, ", ");
      print(item);
    }
  }
  void putValues(List<ValueId> values) {
    putEach(tables[values], [&](ValueId id) { printValue(id); });
  }

  void printFunction(FunctionId id) {
    const Function &function = tables[id];
    putIf(function.facts.isPrivate, "private ");
    put({"function @", id.index, "("});
    putValues(function.parameters);
    out += ")";
    putIf(function.results.size != 0, " -> ");
    putValues(function.results);
    putIf(function.facts.isAddressTaken, " address-taken");
    putIf(function.facts.keepsTensors, " keeps-tensors");
    putIf(function.facts.copiesBeforeWrite, " copies-before-write");
    if (function.body)
      printRegion(function.body, "");
    out += "\n";
  }

  void printRegion(RegionId id, const std::string &indent) {
    const Region &region = tables[id];
    putIf(region.counters.size != 0, " counting ");
    putEach(tables[region.counters], [&](SymbolId counter) {
      put({"s", counter.index, " by "});
      printNumber(tables[counter].step == 0 ? kDynamic : tables[counter].step);
    });
    out += " {\n";
    for (BlockId block = region.entry; block; block = tables[block].next) {
      if (block != region.entry || tables[block].arguments.size != 0) {
        put({indent, "^", block.index, "("});
        putValues(tables[block].arguments);
        out += "):\n";
      }
      for (OpId op = tables[block].firstOp; op; op = tables[op].next)
        printOp(op, indent + "  ");
    }
    put({indent, "}"});
  }

  void printOp(OpId id, const std::string &indent) {
    const Op &op = tables[id];
    put({indent, tables.nameOf(id)});
    if (op.callee)
      put({" @", op.callee.index});
    out += "(";
    putEach(op.uses, [&](UseId use) { printUse(use); });
    out += ")";
    putIf(op.results.size != 0, " -> ");
    putValues(op.results);
    if (const Block &block = tables[op.block]; block.lastOp == id && block.successors.size != 0) {
      out += " goes to ";
      putEach(tables[block.successors], [&](BlockId next) { put({"^", next.index}); });
    }
    putIf(tables.runsOf(op) == Runs::Repeatedly, " repeats");
    putIf(tables.runsOf(op) == Runs::InParallel, " in parallel");
    for (RegionId region = op.firstRegion; region; region = tables[region].next)
      printRegion(region, indent);
    out += "\n";
  }

  void printUse(UseId id) {
    const Use &use = tables[id];
    out += tables.nameOf(use.value);
    putIf(use.reading == Reading::Any && !tables[use.op].callee, " read");
    putIf(use.reading == Reading::Elementwise, " read-elementwise");
    if (tables[use.value].isTensor())
      putIf(use.writes, use.keepsContents ? " updated" : " overwritten");
    else
      putIf(use.writes, " written");
    if (use.inserted)
      put({" with ", tables.nameOf(tables[use.inserted].value)});
    if (use.assembledInto)
      put({" assembled into ", tables.nameOf(use.assembledInto)});
    if (use.window) {
      out += " at ";
      printWindow(tables[use.window]);
    }
    for (const ValueId target : targets[id.index])
      put({" to ", tables.nameOf(target)});
    putIf(use.mustBeInPlace, " must-be-in-place");
    putIf(use.isApart, " apart");
    putIf(use.exclusive, " exclusive");
    putIf(use.escapes, " escapes");
    putIf(use.frees, " freed");
    const Demand demand = tables.demands.lookup(id);
    putIf(demand.kind == Demand::Kind::Strides, " needs strides");
    putIf(demand.kind == Demand::Kind::Contiguous, " needs identity");
    if (demand.type)
      put({" needs ", demand.type});
    if (plan)
      printChoice(plan->choices.uses[id]);
  }

  void printChoice(const UseChoice &choice) {
    putIf(choice.isAlreadyThere, " {already there}");
    putIf(choice.isDropped, " {dropped}");
    if (choice.placement == Placement::InPlace)
      return;
    put({choice.placement == Placement::Copied ? " {copied: " : " {allocated: ",
         nameOf(choice.reason), "}"});
    printHome(choice.home);
  }

  void printValue(ValueId id) {
    const Value &value = tables[id];
    const Type buffer = plan ? plan->types.values[id] : MemRefType();
    put({tables.nameOf(id), ": ", buffer ? buffer : value.type});
    printOrigin(id);
    putIf(value.undefined, " undefined");
    putIf(value.uniform, " uniform");
    putIf(!value.writable, " read-only");
    putIf(value.exclusive, " exclusive");
    putIf(value.certainlyRuns, " runs");
    putIf(value.keepsOwnBuffer && value.origin == Origin::Fresh, " own-buffer");
    if (!plan)
      return;
    const ValueChoice &choice = plan->choices.values[id];
    printHome(choice.home);
    if (choice.allocatedBefore)
      put({" {before ", tables.nameOf(choice.allocatedBefore), "}"});
    if (choice.forwarded)
      put({" {forwards ", tables.nameOf(tables[choice.forwarded].value), "}"});
    putIf(static_cast<bool>(choice.savedFrom), " {saved}");
    putIf(choice.seesOriginal, " {sees original}");
  }

  void printOrigin(ValueId id) {
    const Value &value = tables[id];
    const std::string source = value.source ? tables.nameOf(tables[value.source].value) : "";
    switch (value.origin) {
    case Origin::Operand:
      out += value.view == View::Some ? " = some of " : " = ";
      out += source;
      putIf(value.view == View::Reshaped, " reshaped");
      return value.view == View::Window ? printWindow(tables[value.window]) : void();
    case Origin::Fresh:
      return put({" = new"});
    case Origin::Memory:
      return put({" = memory of ", source});
    case Origin::LoopResult:
      return put({" = last ", tables.nameOf(value.partner)});
    case Origin::SharedOutput:
      return put({" = shared ", source});
    case Origin::SharedResult:
      return put({" = filled ", tables.nameOf(value.partner)});
    case Origin::Parameter:
      return printFacts(tables.factsOf(id));
    case Origin::Stack:
      return put({" = stack"});
    case Origin::Global:
      return put({" = global"});
    case Origin::Unknown:
      return put({" = unknown"});
    default:
      return;
    }
  }

  void printFacts(const ParameterFacts &facts) {
    constexpr std::array kAccess{"", " access=none", " access=read", " access=write",
                                 " access=read-write"};
    if (facts.writable)
      out += *facts.writable ? " writable" : " read-only";
    out += kAccess[static_cast<std::size_t>(facts.access)];
    if (facts.layout)
      put({" layout=", facts.layout});
    putIf(facts.escapes, " escapes");
  }

  void printHome(HomeId home) {
    if (!home)
      return;
    put({" {in ", tables.nameOf(plan->choices.homes[home].base)});
    for (const HomeStep &step : plan->choices.stepsOf(home))
      if (step.kind == HomeStep::Kind::Slice)
        printWindow(step.window);
      else
        put({" as ", step.tensor});
    out += "}";
  }

  /// A stride of 1 is left out.
  void printWindow(Span<Axis> window) {
    out += "[";
    putEach(window, [&](const Axis &axis) {
      printTerm(axis.offset);
      out += " size ";
      printTerm(axis.size);
      if (axis.stride == Term(1))
        return;
      out += " stride ";
      printTerm(axis.stride);
    });
    out += "]";
  }

  /// A symbol is spelled by its base, so that indices which are known to be equal look equal.
  void printTerm(Term term) {
    const SymbolId id = tables.symbolByToken.lookup(term.symbol);
    const Symbol symbol = id ? tables[id] : Symbol();
    const std::int64_t constant = addOrDynamic(symbol.constant, term.constant);
    if (symbol.base) {
      if (symbol.factor != 1)
        put({symbol.factor, "*"});
      put({"s", symbol.base.index});
      if (constant == 0)
        return;
      putIf(constant > 0 || constant == kDynamic, "+");
    }
    printNumber(constant);
  }

  void printNumber(std::int64_t number) {
    out += number == kDynamic ? "?" : std::to_string(number);
  }

  const Tables &tables;
  const Outcome *plan;
  Buckets<ValueId> targets; ///< By the use that flows into them.
  std::string out;
};

} // namespace planning

BUFINFER_API std::string print(const Description &description) {
  return planning::Printer(description.tables(), nullptr).run();
}

BUFINFER_API std::string print(const Plan &plan) {
  const planning::Outcome *outcome = plan.outcome();
  return outcome ? planning::Printer(outcome->description.tables(), outcome).run() : std::string();
}

} // namespace bufinfer

#endif
