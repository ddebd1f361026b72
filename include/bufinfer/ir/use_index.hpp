// Who refers to what: the uses of each value, built when they are wanted.
#pragma once

#include "bufinfer/ir/walk.hpp"
#include "bufinfer/support/buckets.hpp"

namespace bufinfer {

/// The uses of every value, in source order. It describes the module as it was when it was built.
class UseIndex {
public:
  explicit UseIndex(const Module &module) : store(&module.storage()) {
    walk(module, [&](Op op) {
      for (std::uint32_t i = 0; i < op.operands().size(); ++i)
        if (op.operand(i))
          lists.add(op.operand(i).id().index, op.use(i));
    });
    lists.sort(module.storage().values.size());
  }

  /// The uses would outlive the module.
  explicit UseIndex(const Module &&) = delete;

  Span<Use> uses(Value value) const {
    return value.storage() == store ? lists[value.id().index] : Span<Use>();
  }

private:
  const detail::Storage *store;
  detail::Buckets<Use> lists;
};

} // namespace bufinfer
