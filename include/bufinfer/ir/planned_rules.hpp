// The type rules of a module under its plan. They are the planner's own, so an engine that explains
// a type cannot disagree with the plan.
#pragma once

#include "bufinfer/infer/history.hpp"
#include "bufinfer/ir/decisions.hpp"
#include "bufinfer/plan/notes.hpp"
#include "bufinfer/plan/typing/rules.hpp"

namespace bufinfer::detail {

class PlannedRules {
public:
  /// Without `made`, it is false and knows nothing.
  BUFINFER_APART explicit PlannedRules(const Decisions *made)
      : isGiven(made != nullptr), decisions(made ? *made : Decisions()) {
    if (const planning::Outcome *outcome = decisions.plan().outcome())
      readers.emplace(*outcome);
  }

  explicit operator bool() const { return isGiven; }

  bool isCurrent(const Storage &store) const { return decisions.isCurrent(store); }

  /// For a tensor of the module as it was planned.
  BUFINFER_APART void describe(Value value, Rule<Value> &form) {
    using planning::Typed;
    const planning::Outcome &outcome = *decisions.plan().outcome();
    const planning::Tables &tables = outcome.description.tables();
    const planning::ValueId id = tables.valueByToken.lookup(tokenOf(value));
    if (!id || !readers)
      return;
    RuleRecord record;
    detail::describe(readers->rules, Typed::of(id), record, pool);
    const auto isValue = [](const Input<Typed> &in) { return in.value.kind == Typed::Kind::Value; };
    const Span<Input<Typed>> inputs = pool.inputsOf(record);
    // A home, or a result before it is saved, is no value of the module.
    if (allOf(inputs, isValue))
      form.repeat(record, pool, [&](const Input<Typed> &in) {
        return Input(decisions.handleOf<Value>(tables[planning::ValueId{in.value.index}].token),
                     in.copied);
      });
    else
      form.custom(
          [type = decisions.plan().typeOf(tokenOf(value))](const CustomInputs &) { return type; });
    pool.release(record);
  }

  /// Where its buffer was moved to, or which use demands its type.
  std::optional<Note> noteOn(Value value) {
    if (!readers)
      return std::nullopt;
    const planning::Tables &tables = decisions.plan().outcome()->description.tables();
    const planning::ValueId id = tables.valueByToken.lookup(decisions.tokenOf(value));
    return id ? readers->notes.noteOn(id) : std::nullopt;
  }

private:
  struct Readers {
    explicit Readers(const planning::Outcome &outcome)
        : rules(outcome.description.tables(), outcome.choices, outcome.options),
          notes(outcome.description.tables(), outcome.choices) {}

    planning::Rules rules;
    planning::PlacementNotes notes;
  };

  bool isGiven;
  Decisions decisions;
  std::optional<Readers> readers; ///< None after a failure.
  RulePool<planning::Typed> pool;
};

} // namespace bufinfer::detail
