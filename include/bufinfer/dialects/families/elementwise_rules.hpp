// What a scalar op means on tensors: a `linalg.generic` that applies it to each element, and
// writes each result to a new buffer.
#pragma once

#include "bufinfer/dialects/linalg/core.hpp"

namespace bufinfer::family {

/// An unranked tensor gives no loops to build, so an op that has one is unknown.
inline bool hasOnlyRankedTensors(Op op) {
  for (const ValueRange values : {op.operands(), op.results()})
    for (const Value value : values)
      if (value.type().is(Kind::UnrankedTensor))
        return false;
  return true;
}

inline constexpr auto elementwiseType = freshIf<hasOnlyRankedTensors>();

inline void elementwiseEffects(Op op, Effects &effects) {
  if (!hasOnlyRankedTensors(op))
    return effects.unknown();
  for (std::uint32_t i = 0; i < op.operands().size(); ++i)
    if (op.operand(i).type().isTensor())
      effects.readElementwise(i);
}

/// An operand that is no tensor is the same for each element.
inline void elementwiseRewrite(Op op, Rewriter &r) {
  if (!hasOnlyRankedTensors(op))
    return r.keepOnTensors(op);
  std::vector<Value> inputs;
  for (std::uint32_t i = 0; i < op.operands().size(); ++i)
    if (op.operand(i).type().isTensor())
      inputs.push_back(r.operand(op, i));
  std::vector<Value> outputs;
  Vector<Type> resultElements;
  for (const Value result : op.results()) {
    const MemRefType type = r.bufferTypeOf(result);
    outputs.push_back(r.allocateResult(result, r.dynamicSizes(inputs.front(), type)));
    resultElements.push_back(type.element());
  }
  const Vector<Attribute> maps(inputs.size() + outputs.size(),
                               AffineBuilder(r.context()).identityMap(op.result().type().rank()));
  linalg::parallelGeneric(r, inputs, outputs, maps, [&](ValueRange elements) {
    std::vector<Value> scalars;
    std::uint32_t next = 0;
    for (const Value operand : op.operands())
      scalars.push_back(operand.type().isTensor() ? elements[next++] : r.lookup(operand));
    return r
        .create(op.definition(), {.operands = {scalars},
                                  .results = resultElements,
                                  .properties = op.properties(),
                                  .attributes = op.attributes()})
        .results();
  });
}

} // namespace bufinfer::family
