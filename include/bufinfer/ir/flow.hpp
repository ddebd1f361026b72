// Control flow as data: the operands that flow into a result or a block argument. An op states
// this once, and its type rule, its aliasing and its rewrite all follow.
#pragma once

#include "bufinfer/ir/links.hpp"
#include "bufinfer/plan/tables.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer {

/// Filled in by `OpDefinition::flow`, which calls one method or, for an unknown value, none.
struct Flow {
  enum class Kind : std::uint8_t {
    Unknown,
    Merge,
    LoopCarried,
    LoopResult,
    SharedOutput,
    SharedResult,
    Block,    ///< An argument of a block that branches lead to.
    Returned, ///< A result of a function.
  };

  /// It is one of the operands added with `from`. `message` is the error if their spaces differ.
  Flow &merge(const char *message = "inconsistent memory spaces") {
    kind = Kind::Merge;
    conflict = message;
    return *this;
  }
  Flow &from(Use use) {
    sources.push_back(use);
    return *this;
  }
  /// An iter_arg: `init` at first, then what the previous iteration gave as `yielded`.
  void loopCarried(Use init, Use yielded) {
    kind = Kind::LoopCarried;
    conflict = "init_arg and yielded value bufferize to inconsistent memory spaces";
    from(init).from(yielded);
  }
  /// What `iterArg` would be in the iteration after the last.
  void loopResult(Value iterArg, bool certainlyRuns) {
    kind = Kind::LoopResult;
    partner = iterArg;
    runs = certainlyRuns;
  }
  /// The argument through which parallel threads see `init`, and fill in `result`.
  void sharedOutput(Use init, Value result) {
    kind = Kind::SharedOutput;
    partner = result;
    from(init);
  }
  void sharedResult(Use init, Value argument) {
    kind = Kind::SharedResult;
    partner = argument;
    from(init);
  }

  Kind kind = Kind::Unknown;
  detail::Vector<Use> sources;
  Value partner;
  bool runs = false;
  const char *conflict = nullptr;
};

namespace detail {

/// Whether `flowInto` needs the module's links for `value`.
inline bool flowsAcrossBlocks(Value value) {
  return value.isArgument() ? !value.block().isEntry() : !value.isResult();
}

/// Describes what flows into `value`. `links` may be null unless it `flowsAcrossBlocks`.
BUFINFER_HOT inline void flowInto(Value value, const Links *links, Flow &flow) {
  flow.kind = Flow::Kind::Unknown;
  flow.sources.clear();
  const Op owner = value.owner();
  if (!flowsAcrossBlocks(value)) {
    if (owner.definition().flow)
      owner.definition().flow(value, flow);
    return;
  }
  if (!owner.definition().rewrite)
    return;
  if (value.isArgument()) {
    flow.merge(planning::kBlockArgumentConflict);
    flow.kind = Flow::Kind::Block;
    for (const Links::Edge &edge : links->edgesTo(value.block())) {
      if (edge.firstOperand == kNone)
        flow.kind = Flow::Kind::Unknown;
      else
        flow.from(Op(value.storage(), edge.branch).use(edge.firstOperand + value.index()));
    }
  } else if (const Function function(owner); value.index() >= function.type().inputs().size()) {
    flow.merge(planning::kReturnedConflict);
    flow.kind = Flow::Kind::Returned;
    for (const OpId id : links->returnsOf(function))
      flow.from(Op(value.storage(), id).use(value.index() - function.type().inputs().size()));
  }
}

} // namespace detail
} // namespace bufinfer
