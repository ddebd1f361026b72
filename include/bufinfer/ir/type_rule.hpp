// How an op of the mini-IR states the buffer type of a result or a region argument.
#pragma once

#include "bufinfer/infer/rule.hpp"
#include "bufinfer/ir/handles.hpp"

namespace bufinfer {

/// The form that `OpDefinition::typeRule` fills in: a `Rule` that also knows the op.
class TypeRule : public Rule<Value> {
public:
  /// If `log` is given, it gets the index of each operand that the rule asks for.
  TypeRule(const Rule<Value> &rule, Op op, detail::Vector<std::uint32_t> *log = nullptr)
      : Rule(rule), owner(op), operands(op.operands()), asked(log) {}

  /// The op whose result or argument is described.
  Op op() const { return owner; }
  /// One of its operands as an input. In a plan, that is the buffer which the op gets for it.
  In operand(std::uint32_t index) const {
    if (asked)
      asked->push_back(index);
    return operands[index];
  }

private:
  Op owner;
  ValueRange operands;
  detail::Vector<std::uint32_t> *asked;
};

} // namespace bufinfer
