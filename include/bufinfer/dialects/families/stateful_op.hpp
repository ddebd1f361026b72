// An op whose hooks carry state, as capturing lambdas do. Those of a plain `OpDefinition` cannot,
// because it is a constant.
#pragma once

#include "bufinfer/ir/type_rule.hpp"
#include "bufinfer/text/syntax.hpp"

#include <functional>

namespace bufinfer {

/// Each stands for the hook of that name in `OpDefinition`, and may be left empty.
struct OpClosures {
  std::function<void(Syntax &)> syntax{};
  std::function<bool(Op, Verifier &)> verify{};
  std::function<void(Value, TypeRule &)> typeRule{};
  std::function<void(Value, Flow &)> flow{};
  std::function<void(Op, Effects &)> effects{};
  std::function<void(Op, Effects &)> memory{};
  std::function<void(Op, Rewriter &)> rewrite{};
};

/// A definition that owns its closures. It must outlive the modules that use it, as any other must.
class StatefulOp : public OpDefinition {
public:
  /// `base`, with each of the closures that is `given` in place of its hook.
  StatefulOp(const OpDefinition &base, OpClosures given)
      : OpDefinition(base), owned(std::move(given)) {
    closures = &owned;
    if (owned.syntax)
      syntax = [](Syntax &s) { s.definition().closures->syntax(s); };
    if (owned.verify)
      verify = [](Op op, Verifier &v) { return of(op).verify(op, v); };
    if (owned.typeRule)
      typeRule = [](Value value, TypeRule &rule) { of(rule.op()).typeRule(value, rule); };
    if (owned.flow)
      flow = [](Value value, Flow &into) { of(value.owner()).flow(value, into); };
    if (owned.effects)
      effects = [](Op op, Effects &stated) { of(op).effects(op, stated); };
    if (owned.memory)
      memory = [](Op op, Effects &stated) { of(op).memory(op, stated); };
    if (owned.rewrite)
      rewrite = [](Op op, Rewriter &r) { of(op).rewrite(op, r); };
  }
  StatefulOp(const StatefulOp &) = delete;
  StatefulOp &operator=(const StatefulOp &) = delete;
  ~StatefulOp() = default;

private:
  static const OpClosures &of(Op op) { return *op.definition().closures; }

  OpClosures owned;
};

} // namespace bufinfer
