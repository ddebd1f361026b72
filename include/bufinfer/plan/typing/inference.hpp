// Infers the types that follow from a round's choices, and finds the *misfits*: the operands whose
// types their ops cannot take.
#pragma once

#include "bufinfer/infer/copies.hpp"
#include "bufinfer/infer/engine.hpp"
#include "bufinfer/plan/typing/rules.hpp"

namespace bufinfer::planning {

struct Misfit {
  UseId use{};
  MemRefType given{};
  MemRefType wanted{};     ///< A type that would do.
  bool isForeseen = false; ///< See `UseChoice`.
};

class Inference {
public:
  Inference(const Tables &described, const Choices &decided, const PlanOptions &options)
      : tables(described), choices(decided), context(*described.context),
        engine({described, decided, options}, {options.defaultSpace, options.unknownType},
               options.join ? options.join : KeepCommonStrides()) {}

  /// Fills in `types` and `misfits`. Run it again after changing the choices.
  BUFINFER_HOT void run() {
    engine.invalidate();
    types = {};
    misfits.clear();
    hasErrors = false;
    types.values.reset(tables.values.size());
    types.uses.reset(tables.uses.size());
    for (const ValueId value : tables.values.ids())
      infer(value);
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
  }

  /// Null if it has none.
  BUFINFER_APART MemRefType typeOf(Typed typed) { return *engine.getBufferType(typed); }
  Rules &rules() { return engine.adaptor(); }

  /// Whether the type rule of a view takes a source of this type to be copied first.
  bool foreseesCopy(const Value &view, MemRefType source) const {
    const StatedRule *rule = view.rule ? &tables.rules[view.rule] : nullptr;
    return rule && source.isRanked() &&
           detail::viewCopies(rule->kind, source, tables.rulePool.intsOf(*rule));
  }

  Types types;
  Vector<Misfit> misfits;
  bool hasErrors = false;

private:
  void infer(ValueId value) {
    const Result<MemRefType> type = engine.getBufferType(Typed::of(value));
    types.values[value] = *type;
    if (!type) {
      types.errors[value] = type.sharedError();
      hasErrors = true;
    }
    if (choices.values[value].savedFrom)
      types.beforeSaving[value] = typeOf(Typed::asMade(value));
  }

  /// The type of the buffer that an op gets for an operand, before any cast.
  MemRefType givenType(UseId use) {
    const UseChoice &choice = choices.uses[use];
    const MemRefType own = types.values[tables[use].value];
    if (choice.placement == Placement::InPlace)
      return own;
    if (choice.home)
      return typeOf(rules().inputFor(choice.home));
    if (const MemRefType adopted = choices.operandTypes.lookup(use).type)
      return adopted;
    return own ? copyType(context, own) : own;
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
      if (const MemRefType given = types.uses[value.source];
          given && !given.isIdentity() && !canView(value, given))
        reject(value.source, copyType(context, given),
               tables[value.source].result && !tables[value.source].hasDemand &&
                   foreseesCopy(value, given));
    }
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
    if (given.isRanked() && !given.hasStrides())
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
      reject(use, copyType(context, given));
  }

  /// The op gets the operand as `wanted`.
  void require(UseId use, MemRefType wanted) {
    const MemRefType given = types.uses[use];
    if (given == wanted || !given || !wanted)
      return;
    if (!isCertainCast(given, wanted))
      reject(use, wanted);
    types.uses[use] = wanted;
  }

  /// A new allocation is no misfit, since it can simply be made with the type that is wanted.
  BUFINFER_APART void reject(UseId use, MemRefType wanted, bool isForeseen = false) {
    const UseChoice &choice = choices.uses[use];
    const bool isAllocated = choice.placement != Placement::InPlace && !choice.home &&
                             !choices.operandTypes.lookup(use).type;
    if (!isAllocated && tables.valueOf(use).isTensor())
      misfits.push_back({use, types.uses[use], wanted, isForeseen});
  }

  const Tables &tables;
  const Choices &choices;
  Context &context;
  Engine<Rules, AnyJoin> engine;
  SparseTable<UseId, UseId> castOrigins; ///< Of an unranked operand: the start of its casts.
  Vector<UseId> chain;
};

/// Calls `visit(rule, inputs, numbers)` with the rule of `typed`.
template <class Visit>
void withRuleOf(Rules &rules, Typed typed, detail::RulePool<Typed> &pool, const Visit &visit) {
  detail::RuleRecord rule;
  detail::describe(rules, typed, rule, pool);
  visit(rule, pool.inputsOf(rule), pool.intsOf(rule));
  pool.release(rule);
}

} // namespace bufinfer::planning
