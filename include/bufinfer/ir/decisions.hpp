// A module's plan, asked by the module's own handles.
#pragma once

#include "bufinfer/ir/module.hpp"
#include "bufinfer/ir/symbols.hpp"
#include "bufinfer/plan/plan.hpp"

namespace bufinfer {

/// Copies of it are cheap, and each keeps the plan and the module's tables alive.
class Decisions {
public:
  /// They know nothing, and so give the answers that are safe.
  Decisions() = default;
  Decisions(const Module &module, Plan made)
      : store(module.share()), version(module.version()), held(std::move(made)) {}

  /// The token of a value or an op in it is the index of its id.
  const Plan &plan() const { return held; }
  /// Null for a handle that the plan is not about.
  template <class Handle> Token tokenOf(Handle handle) const {
    return store && handle.storage() == store.get() ? detail::tokenOf(handle) : Token();
  }
  /// The handle of the module that a token stands for.
  template <class Handle> Handle handleOf(Token token) const {
    return token ? Handle(store.get(), {static_cast<std::uint32_t>(token.number())}) : Handle();
  }

  ValuePlan of(Value value) const { return held.value(tokenOf(value)); }
  OperandPlan of(Use use) const { return held.operand(tokenOf(use.op()), use.index()); }

  /// An operand that is no tensor is in place.
  Placement placement(Use use) const {
    return tokenOf(use.op()) && !use.value().type().isTensor() ? Placement::InPlace
                                                               : of(use).placement;
  }
  bool isInPlace(Use use) const { return placement(use) == Placement::InPlace; }

  /// See `Plan::withoutAliasing`.
  Decisions withoutAliasing() const {
    Decisions lean = *this;
    lean.held = held.withoutAliasing();
    return lean;
  }

  /// False once the module has been edited.
  bool isCurrent(const detail::Storage &module) const {
    return store.get() == &module && version == module.version;
  }
  /// The tables of the module, or null.
  const detail::Shared<const detail::Storage> &storage() const { return store; }

private:
  detail::Shared<const detail::Storage> store;
  std::uint64_t version = 0;
  Plan held;
};

} // namespace bufinfer
