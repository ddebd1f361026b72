// The copies that buffer types force, for a host that uses the engine alone and rewrites by itself.
#pragma once

#include "bufinfer/infer/adaptor.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer {

namespace detail {

/// Whether a view must copy `source` first, though nobody asked it to.
inline bool viewCopies(RuleKind kind, MemRefType source, Ints numbers) {
  switch (kind) {
  case RuleKind::Collapse:
    return !isCollapsible(source, numbers);
  case RuleKind::Slice:
  case RuleKind::Expand:
  case RuleKind::Permute:
  case RuleKind::Broadcast:
    return !source.hasStrides();
  default:
    return false;
  }
}

} // namespace detail

/// Whether the layout of its source keeps `view` from being a view of it, so that the source must
/// be copied to a new allocation first. That is so for a collapse of dimensions that may not be
/// contiguous, and for a slice, expansion, permutation or broadcast of a buffer without strides.
/// It is false for any other rule, and where the rule names a `copyOf` its source already.
template <class E> Result<bool> viewNeedsCopy(E &engine, typename E::Value view) {
  if (const Result<MemRefType> type = engine.getBufferType(view); !type)
    return type.sharedError();
  detail::RulePool<typename E::Value> pool;
  detail::RuleRecord rule;
  detail::describe(engine.adaptor(), view, rule, pool);
  if (rule.numInputs != 1 || pool.inputs[0].copied)
    return false;
  return detail::viewCopies(rule.kind, *engine.getBufferType(pool.inputs[0].value),
                            pool.intsOf(rule));
}

/// Whether the buffer of `side` must be copied on its way to `join`, a merge or a loop-carried
/// value that it reaches. If not, it has the join's type, or a cast to that is certain to hold.
template <class E>
Result<bool> joinNeedsCopy(E &engine, typename E::Value join, typename E::Value side) {
  const Result<MemRefType> from = engine.getBufferType(side);
  const Result<MemRefType> to = engine.getBufferType(join);
  if (!from || !to)
    return (from ? to : from).sharedError();
  return !isCertainCast(*from, *to);
}

} // namespace bufinfer
