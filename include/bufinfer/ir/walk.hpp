// Visits a module's ops and values in source order, without recursion.
#pragma once

#include "bufinfer/ir/functions.hpp"
#include "bufinfer/ir/module.hpp"

namespace bufinfer {

namespace detail {

/// The first block of `op`, from region `index` on.
inline Block firstBlock(Op op, std::uint32_t index) {
  for (; index < op.numRegions(); ++index)
    if (const Block entry = op.body(index))
      return entry;
  return {};
}

} // namespace detail

/// Calls `onBlock` for each block and `onOp` for each op in and below `root`, an op before its
/// regions.
template <class OnOp, class OnBlock>
void walk(Block root, const OnOp &onOp, const OnBlock &onBlock) {
  Block block = root;
  onBlock(block);
  for (Op op = block.front(); op || block != root;) {
    Block entered;
    if (op) {
      onOp(op);
      entered = detail::firstBlock(op, 0);
    } else {
      op = block.parent();
      entered = block.next() ? block.next() : detail::firstBlock(op, block.region().index() + 1);
    }
    block = entered ? entered : op.block();
    op = entered ? entered.front() : op.next();
    if (entered)
      onBlock(block);
  }
}

template <class OnOp> void walk(const Module &module, const OnOp &onOp) {
  walk(module.body(), onOp, [](Block) {});
}

/// Every tensor value, in source order: an op's results, then its regions.
inline std::vector<Value> tensorValues(const Module &module) {
  std::vector<Value> tensors;
  const auto add = [&](ValueRange values) {
    for (const Value value : values)
      if (value.type().isTensor())
        tensors.push_back(value);
  };
  walk(
      module.body(), [&](Op op) { add(op.results()); },
      [&](Block block) { add(block.arguments()); });
  return tensors;
}

/// The function that holds `value`, or null.
inline Function functionOf(Value value) { return Function(value.owner().enclosing(kFunction)); }

/// The first value called `name`, such as `%r#1`, in the function `@function` or, if that is
/// empty, anywhere. It scans the module.
inline Value findValue(const Module &module, std::string_view name,
                       std::string_view function = {}) {
  if (function.starts_with('@'))
    function.remove_prefix(1);
  Value found;
  const auto search = [&](ValueRange values) {
    for (const Value value : values)
      if (!found && value.name() == name &&
          (function.empty() || functionOf(value).symbol() == function))
        found = value;
  };
  walk(
      module.body(), [&](Op op) { search(op.results()); },
      [&](Block block) { search(block.arguments()); });
  return found;
}

// The handles would outlive the module.
std::vector<Value> tensorValues(const Module &&) = delete;
Value findValue(const Module &&, std::string_view, std::string_view = {}) = delete;

} // namespace bufinfer
