// Infers the types that follow from a round's choices, and finds the operands whose types their ops
// cannot take. The next round copies each of those, or gives up the home that led to its type.
#pragma once

#include "bufinfer/infer/copies.hpp"
#include "bufinfer/infer/engine.hpp"
#include "bufinfer/plan/placement/constraints.hpp"
#include "bufinfer/plan/typing/rules.hpp"

namespace bufinfer::planning {

class Fit {
public:
  Fit(const Tables &described, Choices &decided, const PlanOptions &options, Constraints &learned)
      : tables(described), choices(decided), constraints(learned), context(*described.context),
        engine({described, decided, options}, {options.defaultSpace, options.unknownType},
               options.join ? options.join : KeepCommonStrides()) {}

  BUFINFER_HOT Types run() {
    types.values.reset(tables.values.size());
    types.uses.reset(tables.uses.size());
    for (const ValueId value : tables.values.ids())
      infer(value);
    for (const HomeId home : choices.homes.ids())
      checkHome(home);
    for (const UseId use : tables.uses.ids())
      types.uses[use] = givenType(use);
    for (const ValueId value : tables.values.ids())
      checkSources(value);
    for (const FunctionId function : tables.functions.ids())
      for (const OpId call : tables.callsOf(function))
        for (const UseId use : tables[call].uses)
          require(use, types.values[tables.parameterOf(use)]);
    for (const UseId use : tables.uses.ids())
      if (tables[use].hasDemand)
        checkDemand(use, tables.demands.lookup(use));
    return std::move(types);
  }

private:
  enum class Visit : std::uint8_t { None, Done, LeadsToHome };

  BUFINFER_APART MemRefType typeOf(Typed typed) { return *engine.getBufferType(typed); }

  void infer(ValueId value) {
    const Result<MemRefType> type = engine.getBufferType(Typed::of(value));
    types.values[value] = *type;
    if (!type)
      types.errors[value] = type.sharedError();
    if (choices.values[value].savedFrom)
      types.beforeSaving[value] = typeOf(Typed::asMade(value));
  }

  /// The type of the buffer that an op gets for an operand, before any cast.
  MemRefType givenType(UseId use) {
    const UseChoice &choice = choices.uses[use];
    if (choice.home)
      return typeOf(engine.adaptor().inputFor(choice.home));
    const MemRefType own = types.values[tables[use].value];
    return choice.placement == Placement::InPlace || !own ? own : copyType(context, own);
  }

  void veto(HomeId id) { constraints.veto(choices.homes[id].resident, choices.homes[id].reason); }

  /// Each step must be a view, and the home must be in the memory space that the buffer would have.
  BUFINFER_APART void checkHome(HomeId id) {
    const Home &home = choices.homes[id];
    if (!choices.isInhabited(id))
      return;
    MemRefType type = types.values[home.base];
    for (std::uint32_t i = 0; i < home.steps.size && type; ++i) {
      HomeStep &step = choices.stepPool[home.steps.first + i];
      const bool isView = type.hasStrides() && (step.kind != HomeStep::Kind::Collapse ||
                                                isCollapsible(type, step.groups));
      type = step.type = isView ? typeAfter(context, type, step) : MemRefType();
    }
    const MemRefType own = typeOf(Typed::ownOf(tables, home.resident));
    if (!own || !type.hasStrides() || type.space() != own.space() || overlapsItself(type) ||
        type != typeOf(engine.adaptor().inputFor(id)) ||
        (home.resident.result && !own.isIdentity()))
      veto(id);
  }

  void checkSources(ValueId id) {
    const Value &value = tables[id];
    if (!value.isTensor())
      return;
    if (value.origin == Origin::Flow || value.origin == Origin::Returned) {
      const MemRefType joined =
          choices.values[id].savedFrom ? types.beforeSaving.lookup(id) : types.values[id];
      for (const Flow &flow : tables.flowsInto(id))
        require(flow.use, joined);
    } else if (value.origin == Origin::Operand) {
      checkView(value);
    }
  }

  void checkView(const Value &view) {
    const UseId use = view.source;
    const MemRefType given = types.uses[use];
    if (choices.uses[use].isForeseen) {
      if (const MemRefType own = types.values[tables[use].value];
          !own.isIdentity() && !foreseesCopy(view, own))
        constraints.pinForLayout(use, false);
    } else if (given && !given.isIdentity() && !canView(view, given)) {
      reject(use, tables[use].result && !tables[use].hasDemand && foreseesCopy(view, given));
    }
  }

  bool foreseesCopy(const Value &view, MemRefType source) const {
    const StatedRule *rule = view.rule ? &tables.rules[view.rule] : nullptr;
    return rule && source.isRanked() &&
           detail::viewCopies(rule->kind, source, tables.rulePool.intsOf(*rule));
  }

  /// Whether a view's type is the identity whatever its source is.
  bool needsContiguousSource(const Value &view) const {
    return view.rule ? tables.rules[view.rule].kind == RuleKind::Fresh
                     : view.view == View::Reshaped;
  }

  /// Whether a result can lie in a buffer of the `given` type.
  bool canView(const Value &result, MemRefType given) {
    if (needsContiguousSource(result))
      return isContiguous(result.source);
    if (!given.isRanked())
      return true;
    if (!given.hasStrides())
      return result.view == View::Same && result.type.isRanked();
    return !foreseesCopy(result, given);
  }

  /// Of an unranked buffer that is known only from what it was cast from.
  bool isContiguous(UseId use) {
    const auto isCast = [&](UseId u) {
      const Value &value = tables.valueOf(u);
      return !types.uses[u].isRanked() && choices.uses[u].placement == Placement::InPlace &&
             value.origin == Origin::Operand && value.view == View::Same && value.source < u;
    };
    for (chain.clear(); !castOrigins.lookup(use) && isCast(use);)
      use = tables.valueOf(chain.push_back(use)).source;
    use = castOrigins.lookup(use) ? castOrigins.lookup(use) : use;
    for (const UseId link : chain)
      castOrigins[link] = use;
    if (const MemRefType type = types.uses[use]; type.isRanked() || !type)
      return !type || isCertainCast(type, copyType(context, type));
    const Value &origin = tables.valueOf(use);
    return choices.uses[use].placement != Placement::InPlace ||
           (origin.origin == Origin::Operand && needsContiguousSource(origin));
  }

  BUFINFER_APART void checkDemand(UseId use, Demand demand) {
    const MemRefType given = types.uses[use];
    if (demand.kind == Demand::Kind::Type)
      require(use, demand.type);
    else if (demand.kind == Demand::Kind::Strides ? given.isRanked() && !given.hasStrides()
                                                  : !isContiguous(use))
      reject(use);
  }

  /// The op gets the operand as `wanted`. A new allocation can simply be made with that type.
  void require(UseId use, MemRefType wanted) {
    const MemRefType given = types.uses[use];
    if (given == wanted || !given || !wanted)
      return;
    if (!isCertainCast(given, wanted))
      reject(use);
    types.uses[use] = wanted;
  }

  BUFINFER_APART void reject(UseId use, bool isForeseen = false) {
    const UseChoice &choice = choices.uses[use];
    if (choice.home)
      veto(choice.home);
    else if (choice.placement == Placement::InPlace && tables.valueOf(use).isTensor() &&
             !vetoHomesBehind(Typed::of(tables[use].value)))
      constraints.pinForLayout(use, isForeseen);
  }

  /// Vetoes the homes that the layout of `start` comes from. False if there are none.
  bool vetoHomesBehind(Typed start) {
    foundHome = false;
    for (work.assign(1, start); !work.empty() && !choices.homes.empty();) {
      const Typed typed = work.back();
      work.pop_back();
      if (const Visit visit = visits[engine.adaptor().index(typed)]; visit != Visit::None)
        foundHome = foundHome || visit == Visit::LeadsToHome;
      else if (!typeOf(typed).isIdentity())
        visitInputs(visited.push_back(typed));
    }
    for (; !visited.empty(); visited.pop_back())
      visits[engine.adaptor().index(visited.back())] = foundHome ? Visit::LeadsToHome : Visit::Done;
    return foundHome;
  }

  void visitInputs(Typed typed) {
    visits[engine.adaptor().index(typed)] = Visit::Done;
    if (const HomeId home = homeOf(typed)) {
      foundHome = true;
      return veto(home);
    }
    detail::RuleRecord rule;
    detail::describe(engine.adaptor(), typed, rule, pool);
    for (const Input<Typed> &input : pool.inputsOf(rule))
      if (!input.copied)
        work.push_back(input.value);
    pool.release(rule);
  }

  HomeId homeOf(Typed typed) const {
    if (typed.kind == Typed::Kind::Home)
      return {typed.index};
    const ValueId value{typed.index};
    const UseId source = tables[value].source;
    return source ? choices.uses[source].home : choices.values[value].home;
  }

  const Tables &tables;
  Choices &choices;
  Constraints &constraints;
  Context &context;
  Engine<Rules, AnyJoin> engine;
  Types types;

  SparseTable<UseId, UseId> castOrigins; ///< Of an unranked operand: the start of its casts.
  Vector<UseId> chain;

  // For `vetoHomesBehind`.
  SideTable<Visit> visits; ///< By the adaptor's index.
  Vector<Typed> visited;
  Vector<Typed> work;
  detail::RulePool<Typed> pool;
  bool foundHome = false;
};

} // namespace bufinfer::planning
