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

namespace family {

// The rules of most ops, in forms that the engine can answer without calling them.

/// `OpDefinition::typeRule` for a new allocation in the default space.
inline constexpr detail::TypeRuleHook fresh{[](Value, TypeRule &rule) { rule.fresh(); },
                                            detail::RuleForm::Fresh};

/// The same for an op of which `Holds` is true. Any other has no rule.
template <bool (*Holds)(Op)> constexpr detail::TypeRuleHook freshIf() {
  detail::TypeRuleHook hook{[](Value, TypeRule &rule) {
                              if (Holds(rule.op()))
                                rule.fresh();
                            },
                            detail::RuleForm::Fresh};
  hook.onlyIf = Holds;
  return hook;
}

/// In place of a group: the op's last operands, one for each result.
inline constexpr unsigned kLastOperands = Signature::kMaxGroups;

/// The operand of `group` that belongs to the result at this position.
inline std::uint32_t destinationOf(Op op, std::uint32_t result, unsigned group) {
  return result + (group == kLastOperands ? op.data().numOperands - op.data().numResults
                                          : op.groupSpan(group).first);
}

/// `OpDefinition::typeRule` for an op whose result `i` is the buffer of operand `i` of `Group`.
template <unsigned Group> constexpr detail::TypeRuleHook sameAsDestination() {
  detail::TypeRuleHook hook{[](Value value, TypeRule &rule) BUFINFER_HOT {
                              if (value.isResult())
                                rule.sameAs(
                                    rule.operand(destinationOf(rule.op(), value.index(), Group)));
                            },
                            detail::RuleForm::SameAs};
  hook.group = Group;
  return hook;
}

/// `OpDefinition::typeRule` for an op with one result. The one input of `rule` must be the first
/// operand, and all else that it states must follow from the op's attributes.
constexpr detail::TypeRuleHook viewRule(void (*rule)(Value, TypeRule &)) {
  return {rule, detail::RuleForm::View};
}

} // namespace family
} // namespace bufinfer
