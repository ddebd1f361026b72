// A module: the owner of a piece of IR.
#pragma once

#include "bufinfer/ir/handles.hpp"

namespace bufinfer {

/// Holds the top-level ops of a text, with or without a `module { ... }` around them. Any number
/// of threads may read one module while none edits it. A module that was moved from can only be
/// assigned to or destroyed.
class Module {
public:
  Module() : Module(detail::Heritage{}) {}
  /// A module whose types compare equal to those of others in the same context.
  explicit Module(std::shared_ptr<Context> context)
      : Module(detail::Heritage{.context = std::move(context)}) {}
  explicit Module(detail::Heritage heritage)
      : store(detail::makeShared<detail::Storage>(std::move(heritage))) {
    store->regions.push_back({.first = {0}, .last = {0}});
    store->blocks.push_back({.region = {0}});
  }

  Module(Module &&) = default;
  Module &operator=(Module &&) = default;
  ~Module() = default;

  Context &context() const { return *store->context; }
  /// The block of the top-level ops.
  Block body() const { return {store.get(), {0}}; }
  /// Changes with each edit.
  std::uint64_t version() const { return store->version; }

  /// Makes `use` refer to `value`. False, with no change, if either belongs to another module.
  bool setOperand(Use use, Value value) {
    if (use.op().storage() != store.get() || value.storage() != store.get())
      return false;
    store->lists[use.id()] = value.id().index;
    ++store->version;
    return true;
  }

  const detail::Storage &storage() const { return *store; }
  detail::Storage &storage() { return *store; }
  /// For an engine or an analysis, which keeps the tables alive so that it may outlive this object.
  detail::Shared<const detail::Storage> share() const { return store; }

private:
  detail::Shared<detail::Storage> store;
};

} // namespace bufinfer
