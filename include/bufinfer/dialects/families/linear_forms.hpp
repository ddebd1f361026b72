// The common values of `OpDefinition::linear`, by which the planner compares the offsets of
// windows.
#pragma once

#include "bufinfer/ir/handles.hpp"

namespace bufinfer::family {

inline LinearForm sumForm(Op op) {
  for (const std::uint32_t variable : {0U, 1U})
    if (const std::optional<std::int64_t> other = constantInt(op.operand(1 - variable)))
      return {variable, 1, *other};
  return {};
}

inline LinearForm differenceForm(Op op) {
  if (const std::optional<std::int64_t> right = constantInt(op.operand(1)))
    return {0, 1, mulOrDynamic(*right, -1)};
  const std::optional<std::int64_t> left = constantInt(op.operand(0));
  return left ? LinearForm{1, -1, *left} : LinearForm();
}

inline LinearForm productForm(Op op) {
  const LinearForm sum = sumForm(op);
  return {sum.operand, sum.constant, 0};
}

/// An affine expression of one variable. Its factor is `kDynamic` if it is not linear.
inline LinearForm formOf(AffineExpr expression) {
  if (expression.is(Kind::Constant))
    return {0, 0, expression.value()};
  if (expression.is(Kind::Dim) || expression.is(Kind::Sym))
    return {0, 1, 0};
  const LinearForm a = formOf(expression.left());
  const LinearForm b = formOf(expression.right());
  if (expression.is(Kind::Add))
    return {0, addOrDynamic(a.factor, b.factor), addOrDynamic(a.constant, b.constant)};
  if (expression.is(Kind::Mul) && b.factor == 0)
    return {0, mulOrDynamic(a.factor, b.constant), mulOrDynamic(a.constant, b.constant)};
  return {0, kDynamic, 0};
}

/// For an op that applies its `map`.
inline LinearForm mapForm(Op op) {
  const LinearForm form =
      op.operands().size() == 1 ? formOf(op.attr("map").results()[0]) : LinearForm();
  return form.factor == kDynamic || form.constant == kDynamic ? LinearForm() : form;
}

constexpr OpDefinition withLinearForm(LinearForm (*form)(Op), OpDefinition definition) {
  definition.linear = form;
  return definition;
}

} // namespace bufinfer::family
