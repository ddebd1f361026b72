// Where each buffer is allocated and freed, as data under the host's own tokens.
#pragma once

#include "bufinfer/plan/lifetimes/clock.hpp"
#include "bufinfer/plan/lifetimes/steps.hpp"
#include "bufinfer/plan/plan.hpp"

namespace bufinfer {

namespace planning::lifetimes {

/// All that the planner of lifetimes finds, by the ids of the description.
struct Schedule {
  Description description;
  Plan plan; ///< It knows nothing if the program is on buffers.
  Clock clock;
  TokenMap<BlockId> blockByToken;
  Buckets<LifetimeStep> steps;   ///< By site.
  Buckets<Extra> extraArguments; ///< By block.
  Buckets<Extra> extraResults;   ///< By op.
  Buckets<Extra> extraReturns;   ///< By function.
  Buckets<Ref> extraOperands;    ///< By the start of an op, or by the edge of a branch.
  SparseTable<ValueId, bool> placedValues;
  SparseTable<UseId, bool> placedOperands;
  /// Of a `Returned` value that is dropped: the parameter that it is.
  SparseTable<ValueId, ValueId> dropped;
  Vector<FunctionMemory> memory;
  std::uint32_t numVariables = 0;

  Ref newVariable() { return {Ref::Kind::Variable, numVariables++}; }
};

} // namespace planning::lifetimes

/// To apply it, walk the program with each block after those that dominate it. Emit the steps at
/// each point in their order, skip the allocations that are `placed`, append the extra values, and
/// remove the results that are `dropped`. Nothing is left to decide.
///
/// It never changes, and copies of it are cheap. A token that it does not know has no steps.
class Lifetimes {
public:
  Lifetimes() : held(detail::makeShared<const planning::lifetimes::Schedule>()) {}
  explicit Lifetimes(detail::Shared<const planning::lifetimes::Schedule> schedule)
      : held(std::move(schedule)) {}

  // Steps.

  /// Before all that the host emits for the op, the copies of its operands included.
  Span<LifetimeStep> before(Token op) const {
    const planning::OpId id = findOp(op);
    return held->steps[id ? held->clock[id].start : kNone];
  }
  /// After all that the host emits for the op.
  Span<LifetimeStep> after(Token op) const {
    const planning::OpId id = findOp(op);
    return held->steps[id ? held->clock[id].end : kNone];
  }
  Span<LifetimeStep> atStart(Token block) const {
    const planning::BlockId id = held->blockByToken.lookup(block);
    return held->steps[id ? held->clock[id].start : kNone];
  }
  /// Just before the block's terminator, after the copies of that op's operands. On tensors, also
  /// after the copies that the inserts in its regions become.
  Span<LifetimeStep> atEnd(Token block) const {
    const planning::BlockId id = held->blockByToken.lookup(block);
    return held->steps[id ? held->clock[id].end : kNone];
  }
  /// On the way from a branch to one of its successors, which takes a block of its own. Successors
  /// count in the order of the calls of `branchTo`.
  Span<LifetimeStep> onEdge(Token branch, std::uint32_t successor) const {
    return held->steps[edge(findOp(branch), successor)];
  }

  /// Whether steps see to this new buffer, so that the host must not allocate it where it would.
  /// The step that defines it comes before its first use; there is none if nothing uses it. An
  /// operand of static shape that is `Placement::Allocated` does not count as a use.
  bool isPlaced(Token value) const {
    return held->placedValues.lookup(tables().valueByToken.lookup(value));
  }
  /// The same for the new buffer of an operand that is not in place.
  bool isPlaced(Token op, std::uint32_t operand) const {
    return held->placedOperands.lookup(tables().findUse(findOp(op), operand));
  }

  // Values that travel beside the buffers. Each list goes after what is there already.

  Span<Extra> extraArguments(Token block) const {
    return held->extraArguments[held->blockByToken.lookup(block).index];
  }
  Span<Extra> extraResults(Token op) const { return held->extraResults[findOp(op).index]; }
  Span<Extra> extraFunctionResults(Token function) const {
    return held->extraReturns[tables().functionByToken.lookup(function).index];
  }
  /// For a loop, a yield or a return.
  Span<Ref> extraOperands(Token op) const {
    const planning::OpId id = findOp(op);
    return held->extraOperands[id ? held->clock[id].start : kNone];
  }
  /// For what a branch passes to one of its successors.
  Span<Ref> extraOperands(Token branch, std::uint32_t successor) const {
    return held->extraOperands[edge(findOp(branch), successor)];
  }
  /// Steps and extras define each variable below this number once, before it is used.
  std::uint32_t numVariables() const { return held->numVariables; }

  /// If a result of a private function is always one of its parameters: the host's index of that
  /// parameter. The host may then remove the result, and have each call use its operand instead,
  /// which has the same type if any call uses the result.
  std::optional<std::uint32_t> droppedResult(Token function, std::uint32_t index) const {
    const planning::FunctionId id = tables().functionByToken.lookup(function);
    const planning::ValueId parameter = held->dropped.lookup(
        id ? tables().findValue(tables()[id].results, index) : planning::ValueId());
    return parameter ? std::optional(tables()[parameter].index) : std::nullopt;
  }

  /// What each function that has a body allocates and holds, in the order of the description.
  Span<FunctionMemory> memory() const { return held->memory; }

  /// The plan by the ids of its description.
  const planning::lifetimes::Schedule &schedule() const { return *held; }

private:
  const planning::Tables &tables() const { return held->description.tables(); }
  planning::OpId findOp(Token op) const { return tables().opByToken.lookup(op); }

  planning::lifetimes::Site edge(planning::OpId branch, std::uint32_t successor) const {
    if (!branch || tables()[branch].next)
      return kNone;
    const planning::Block &block = tables()[tables()[branch].block];
    return successor < block.successors.size ? held->clock.edge(block, successor) : kNone;
  }

  detail::Shared<const planning::lifetimes::Schedule> held;
};

} // namespace bufinfer
