// Verifies that a set of buffer types satisfies every rule. It looks at one rule at a time and
// shares nothing with the engine's walk, memo or cycle solver.
#pragma once

#include "bufinfer/infer/evaluator.hpp"

#include <vector>

namespace bufinfer {

namespace detail {

/// What is wrong with `type` for a loop-carried value, or nothing. It need not be the least type
/// that covers the inputs, since there may be none.
template <class Adaptor, class Join, class Value>
std::string checkCovers(Evaluator<Adaptor, Join> &rules, Value value, MemRefType type,
                        const RuleRecord &rule, const RulePool<Value> &pool) {
  const bool fellBack =
      rule.defaultOnConflict && rules.moveToDefaultSpace(value, type).type == type;
  for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i) {
    const MemRefType input = rules.input(pool, i);
    if (rules.join(type, fellBack ? rules.moveToDefaultSpace(value, input).type : input).type !=
        type)
      return concat(
          {"that does not cover ", input, " of ", nameOf(rules.adaptor, pool.inputs[i].value)});
  }
  return {};
}

/// What is wrong with `type`, given the types of the rule's inputs in `pool`, or nothing.
template <class Adaptor, class Join, class Value>
std::string checkRule(Evaluator<Adaptor, Join> &rules, Value value, MemRefType type,
                      const RuleRecord &rule, const RulePool<Value> &pool) {
  for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i)
    if (!pool.inputTypes[i])
      return type ? "its input " + nameOf(rules.adaptor, pool.inputs[i].value) + " has none" : "";
  if (type && !sameShapeAndElement(type, rules.adaptor.typeOf(value)))
    return concat({"that does not fit ", Type(rules.adaptor.typeOf(value))});
  if (type && rule.kind == RuleKind::LoopCarried && rule.numInputs != 0)
    return checkCovers(rules, value, type, rule, pool);
  const MemRefType expected = rules.evaluate(value, rule, pool).type;
  if (type == expected)
    return {};
  return expected ? "its rule gives " + expected.str() : "its rule gives no type";
}

} // namespace detail

/// One diagnostic for each of `values` whose type breaks its rule, in time linear in the rules.
/// `typeOf` maps any value to its `MemRefType`, or to null if it failed.
///
/// A loop-carried value must cover its inputs under `join`; any other must have exactly the type
/// that its rule gives. A value may lack a type only if its rule fails or an input lacks one, so a
/// cycle with no types at all passes.
template <class Adaptor, class TypeOf, class Join = KeepCommonStrides>
std::vector<Diagnostic> checkTypes(Adaptor adaptor, Span<typename Adaptor::Value> values,
                                   const TypeOf &typeOf, TypeOptions options = {}, Join join = {}) {
  static_assert(checkAdaptor<Adaptor>());
  using HostValue = Adaptor::Value;
  detail::Evaluator<Adaptor, Join> rules(std::move(adaptor), std::move(options), std::move(join));
  detail::RulePool<HostValue> pool;
  std::vector<Diagnostic> errors;
  for (const HostValue value : values) {
    detail::RuleRecord rule;
    detail::describe(rules.adaptor, value, rule, pool);
    for (std::size_t i = 0; i < pool.inputs.size(); ++i)
      pool.inputTypes[i] = typeOf(pool.inputs[i].value);
    const MemRefType type = typeOf(value);
    if (const std::string wrong = detail::checkRule(rules, value, type, rule, pool); !wrong.empty())
      errors.push_back({detail::locationOf(rules.adaptor, value),
                        detail::concat({detail::nameOf(rules.adaptor, value), " has ",
                                        type ? type.str() : "no type", ", but ", wrong})});
    pool.release(rule);
  }
  return errors;
}

} // namespace bufinfer
