// Which ops the options select for bufferization, and which functions for analysis.
#pragma once

#include "bufinfer/ir/flow.hpp"
#include "bufinfer/ir/options.hpp"

#include <algorithm>

namespace bufinfer {

/// The filter that accepts the ops of these dialects.
inline OpFilter onlyDialects(std::vector<std::string> dialects) {
  return [dialects = std::move(dialects)](Op op) {
    const std::string_view dialect = op.name().substr(0, op.name().find('.'));
    return std::find(dialects.begin(), dialects.end(), dialect) != dialects.end();
  };
}

namespace detail {

/// An op that only serves the op around it, such as a yield, shares the fate of that one.
/// Functions and calls must agree with each other, so `bufferizesSignatures` judges them together.
inline bool isFilteredOut(Op op, const OpFilter &filter) {
  if (!filter)
    return false;
  while (op.parent().has(kSealedRegions) ||
         (op.parent() && op.has(kTerminator) && op.numSuccessors() == 0))
    op = op.parent();
  return !op.has(kFunction) && !op.has(kCall) && !filter(op);
}

/// Whether the arguments and results of functions become buffers. This takes linear time.
inline bool bufferizesSignatures(const Storage &store, const Options &options) {
  if (!options.bufferizeFunctionBoundaries || !options.opFilter)
    return options.bufferizeFunctionBoundaries;
  for (const auto *ids : {&store.symbols, &store.symbolUsers})
    for (const OpId id : *ids)
      if (const Op op(&store, id); (op.has(kFunction) || op.has(kCall)) && !options.opFilter(op))
        return false;
  return true;
}

/// Whether `function` is not analyzed, so that each of its writes gets a copy.
inline bool copiesBeforeWrite(Function function, const Options &options) {
  const std::vector<std::string> &names = options.noAnalysisFunctions;
  return options.copyBeforeWrite ||
         (function && anyOf(Span<std::string>(names),
                            [&](const std::string &name) { return name == function.symbol(); }));
}

/// `flowInto`, where nothing is known to flow through an op that `filter` leaves on tensors.
inline void flowInto(Value value, const Links *links, Flow &flow, const OpFilter &filter) {
  flowInto(value, links, flow);
  if (!filter)
    return;
  const auto isLeftOut = [&](Use source) { return isFilteredOut(source.op(), filter); };
  if (isFilteredOut(value.owner(), filter) || detail::anyOf(flow.sources, isLeftOut))
    flow.kind = Flow::Kind::Unknown;
}

} // namespace detail

/// Whether `op` follows its own rules under these options. If not, it counts as an unknown op.
inline bool isBufferized(Op op, const Options &options) {
  return op.definition().rewrite && !detail::isFilteredOut(op, options.opFilter);
}

} // namespace bufinfer
