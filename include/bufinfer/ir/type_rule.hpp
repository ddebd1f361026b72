// How an op of the mini-IR states the buffer type of a result or a region argument.
#pragma once

#include "bufinfer/infer/rule.hpp"
#include "bufinfer/ir/decisions.hpp"

namespace bufinfer {

/// The form that `OpDefinition::typeRule` fills in: a `Rule` that also knows the op.
class TypeRule : public Rule<Value> {
public:
  TypeRule(const Rule<Value> &rule, Op op, const Decisions *decisions)
      : Rule(rule), owner(op), operands(op.operands()), decisions(decisions) {}

  /// The op whose result or argument is described.
  Op op() const { return owner; }
  /// One of its operands as an input. It counts as a new allocation if it is copied.
  In operand(std::uint32_t index) const {
    return {operands[index], decisions && !decisions->isInPlace(owner.use(index))};
  }
  In input(Use use) const { return {use.value(), decisions && !decisions->isInPlace(use)}; }

private:
  Op owner;
  ValueRange operands;
  const Decisions *decisions;
};

} // namespace bufinfer
