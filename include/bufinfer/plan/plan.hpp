// The planner's answer, as data under the host's own tokens.
#pragma once

#include "bufinfer/plan/choices.hpp"
#include "bufinfer/plan/describer.hpp"
#include "bufinfer/plan/options.hpp"

namespace bufinfer {

/// Memory that a new buffer lives in instead of being allocated: the buffer of `base`, seen through
/// each of the steps in turn. Windows may use symbols that the host must compute early.
struct Home {
  Token base{}; ///< A tensor or a buffer of the host. Null if the new buffer is to be allocated.
  Span<HomeStep> steps{};
  MoveReason reason = MoveReason::EndsThere;
  Token cause{}; ///< The op that the contents end up in, or that reads the dying input.

  explicit operator bool() const { return static_cast<bool>(base); }
};

/// What the host does for one operand before the op runs. For the inserts of a thread into shared
/// outputs, it does this for all of them before the first.
struct OperandPlan {
  /// In place, the op gets the operand's own buffer, cast to `type` if that differs. Otherwise it
  /// gets a new buffer of `type`, which is filled from the old one if the placement is `Copied`.
  Placement placement = Placement::Copied;
  MemRefType type{};
  Home home{}; ///< Of the new buffer. Cast its last step to `type` if that differs.
  /// For the source of an insert, or an assembled operand: the op must not copy it. It already lies
  /// where it would be copied to, or it overlaps that place and nothing reads the outcome.
  bool skipsCopy = false;
  /// It was described as flowing somewhere, so it is passed on as a buffer.
  bool flows = false;
  /// After `maySpare`: if this has axes, the op must leave that window as it is.
  Span<Axis> spared{};
  /// After `uniform`: the old buffer may hold other contents by now, so the new one must be filled
  /// with the element instead of being copied.
  bool isRefilled = false;
};

/// What the host does for one tensor value.
struct ValuePlan {
  MemRefType type{};
  Home home{}; ///< For a new result.
  /// For a result of static shape, inside which other results are computed: allocate its buffer
  /// already before this earlier op of its block. If the result is not new, it lies in an operand
  /// that has this buffer as its home.
  Token allocatedBefore{};
  /// For a result of a call: go on with the buffer that was passed as this operand, cast to `type`.
  /// The callee returns that buffer, but a deallocation pass may make it return a clone.
  std::optional<std::uint32_t> forwardedOperand{};
  /// If not null, the op gives its result this type. Copy that into a new buffer of `type` just
  /// after the op, and go on with the copy.
  MemRefType typeBeforeSaving{};
  /// For a shared output: the threads read the operand's old buffer through it, while their inserts
  /// go into the new one.
  bool seesOriginal = false;
  /// Its origin is unknown, or its function keeps its tensors, so the host may leave it a tensor.
  bool mayStayTensor = true;
  /// For a new, undefined result: each op that names it gets other memory, so it needs no buffer.
  bool isUnused = false;
};

/// One operand that is not in place, or one result that is saved or has a home.
struct PlannedCopy {
  Token op{};
  std::uint32_t operand = kNone; ///< None for a result.
  Token value{};
  Placement placement = Placement::Copied;
  CopyReason reason = CopyReason::CannotTell;
  Home home{};
  /// The other side of the conflict, where there is one.
  Token otherOp{};
  std::uint32_t otherOperand = kNone;
};

namespace planning {

/// What the planner knows of the places of values. The queries are those of `Plan`.
class Aliasing {
public:
  Aliasing() = default;
  Aliasing(const Aliasing &) = delete;
  Aliasing &operator=(const Aliasing &) = delete;
  virtual ~Aliasing() = default;

  virtual bool mayAlias(ValueId a, ValueId b) const = 0;
  virtual bool areEquivalent(ValueId a, ValueId b) const = 0;
  virtual bool isWritable(ValueId value) const = 0;
  virtual bool isRead(ValueId value) const = 0;
};

/// All that planning finds.
struct Outcome {
  Description description;
  PlanOptions options;
  Choices choices;
  Types types;
  Table<OpId, bool> needsWork;   ///< See `Plan::leavesAlone`.
  Table<ValueId, bool> isUnused; ///< See `ValuePlan`.
  /// The first use of each function that cannot be honoured. Choices and types are still complete.
  Vector<SharedDiagnostic> refusals;
  std::size_t numWrites = 0;

  /// Whether the op of `use` needs anything of the operand's own buffer, if only its sizes.
  bool needsOriginal(UseId use) const {
    const Tables &tables = description.tables();
    const UseChoice &choice = choices.uses[use];
    return choice.placement == Placement::InPlace || choice.readsOriginal() ||
           !tables.valueOf(use).isTensor() || !tables.valueOf(use).type.hasStaticShape() ||
           tables[use].flows;
  }
};

} // namespace planning

/// A plan never changes, and copies of it are cheap. It keeps its description alive. Asked about
/// anything that it does not know, it gives the answer that is safe: copied, aliased, and no type.
class Plan {
public:
  /// The plan that knows nothing.
  Plan() = default;
  explicit Plan(detail::Shared<const planning::Outcome> outcome,
                detail::Shared<const planning::Aliasing> places = {})
      : held(std::move(outcome)), aliasing(std::move(places)) {}

  /// The buffer type of a tensor.
  Result<MemRefType> typeOf(Token value) const {
    const planning::ValueId id = find(value);
    if (!id)
      return detail::errorOf("the plan does not know this value");
    if (const MemRefType type = held->types.values[id])
      return type;
    return held->types.errors.lookup(id);
  }

  ValuePlan value(Token token) const {
    const planning::ValueId id = find(token);
    if (!id)
      return {};
    const planning::ValueChoice &choice = held->choices.values[id];
    return {held->types.values[id],
            homeOf(choice.home),
            tokenOf(choice.allocatedBefore),
            choice.forwarded ? std::optional(tables()[choice.forwarded].operand) : std::nullopt,
            choice.savedFrom ? held->types.beforeSaving.lookup(id) : MemRefType(),
            choice.seesOriginal,
            tables().mayStayTensor(id),
            held->isUnused[id]};
  }

  OperandPlan operand(Token op, std::uint32_t index) const {
    const planning::UseId id = find(op, index);
    if (!id)
      return {};
    const planning::UseChoice &choice = held->choices.uses[id];
    return {choice.placement,    held->types.uses[id],
            homeOf(choice.home), choice.isAlreadyThere || choice.isDropped,
            tables()[id].flows,  choice.spared ? tables()[choice.spared] : Span<Axis>(),
            choice.isRefilled};
  }

  /// True if the op gets each operand's own buffer as it is, its results are not saved, forwarded
  /// or unused, and nothing is allocated before it. It is so for most ops, and quick to ask.
  bool leavesAlone(Token op) const {
    const planning::OpId id = held ? tables().opByToken.lookup(op) : planning::OpId();
    return held && (!id || !held->needsWork[id]);
  }

  /// The buffer type of a function's parameter or result, by the host's index; null if it has none.
  MemRefType parameterType(Token function, std::uint32_t index) const {
    return signatureType(function, &planning::Function::parameters, index);
  }
  MemRefType resultType(Token function, std::uint32_t index) const {
    return signatureType(function, &planning::Function::results, index);
  }

  /// Every operand that is not in place and every result that is saved or has a home, in the order
  /// of the description. The plan that knows nothing lists one entry, with
  /// `CopyReason::CannotTell`.
  std::vector<PlannedCopy> copies() const {
    std::vector<PlannedCopy> all(held ? 0 : 1);
    for (const planning::OpId op : held ? tables().ops.ids() : detail::IdRange<planning::OpId>())
      listCopies(tables()[op], all);
    return all;
  }
  /// The values that have an `allocatedBefore`.
  std::vector<Token> earlyValues() const {
    detail::Vector<Token> all;
    for (const planning::HomeId id :
         held ? held->choices.homes.ids() : detail::IdRange<planning::HomeId>())
      if (const planning::ValueId base = held->choices.homes[id].base;
          held->choices.values[base].allocatedBefore)
        all.push_back(tables()[base].token);
    const auto isLess = [](Token a, Token b) { return a.number() < b.number(); };
    detail::stableSort(all.begin(), all.end(), isLess);
    // NOLINTNEXTLINE(modernize-return-braced-init-list): each pointer would become a token.
    return std::vector<Token>(all.begin(), std::unique(all.begin(), all.end()));
  }
  /// How many operands are written, in place or not.
  std::size_t numWrites() const { return held ? held->numWrites : 0; }

  /// False only if the buffers of two tensors are certain not to overlap.
  bool mayAlias(Token a, Token b) const {
    return !aliasing || !find(a) || !find(b) || aliasing->mayAlias(find(a), find(b));
  }
  /// True only if they are certain to be the same buffer.
  bool areEquivalent(Token a, Token b) const {
    return aliasing && find(a) && find(b) && aliasing->areEquivalent(find(a), find(b));
  }
  /// Whether its buffer may be written at all.
  bool isWritable(Token tensor) const {
    return aliasing && find(tensor) && aliasing->isWritable(find(tensor));
  }
  /// Whether anything may read its contents.
  bool isRead(Token tensor) const {
    return !aliasing || !find(tensor) || aliasing->isRead(find(tensor));
  }

  /// The same plan, with only the safe answers to the four questions above. It lets go of what they
  /// need, which is about half of a plan's memory.
  Plan withoutAliasing() const { return Plan(held); }

  /// Whether a host would break the plan if it copied an operand of its own accord: a result lies
  /// in that buffer, and something may count on that. It takes linear time.
  bool reliesOnAliasOf(Token op, std::uint32_t index) const {
    const planning::UseId id = find(op, index);
    if (!id || !tables()[id].hasResults)
      return false;
    for (const planning::UseId use : tables().uses.ids())
      if (held->choices.uses[use].isAlreadyThere || tables()[use].mustBeInPlace ||
          tables()[tables()[use].op].callee)
        return true;
    return false;
  }

  /// The plan by the ids of its description; null for the plan that knows nothing.
  const planning::Outcome *outcome() const { return held.get(); }

private:
  const planning::Tables &tables() const { return held->description.tables(); }

  planning::ValueId find(Token value) const {
    return held ? tables().valueByToken.lookup(value) : planning::ValueId();
  }

  planning::UseId find(Token op, std::uint32_t index) const {
    return held ? tables().findUse(tables().opByToken.lookup(op), index) : planning::UseId();
  }

  Token tokenOf(planning::OpId op) const { return op ? tables()[op].token : Token(); }

  Home homeOf(planning::HomeId id) const {
    if (!id)
      return {};
    const planning::Home &home = held->choices.homes[id];
    return {tables()[home.base].token, held->choices.stepsOf(id), home.reason,
            tokenOf(tables()[home.cause].op)};
  }

  MemRefType signatureType(Token function,
                           planning::List<planning::ValueId> planning::Function::*list,
                           std::uint32_t index) const {
    const planning::FunctionId id =
        held ? tables().functionByToken.lookup(function) : planning::FunctionId();
    const planning::ValueId found =
        id ? tables().findValue(tables()[id].*list, index) : planning::ValueId();
    return found ? held->types.values[found] : MemRefType();
  }

  void listCopies(const planning::Op &op, std::vector<PlannedCopy> &all) const {
    const auto add = [&](PlannedCopy copy, planning::UseId other) {
      copy.op = op.token;
      if (other) {
        copy.otherOp = tokenOf(tables()[other].op);
        copy.otherOperand = tables()[other].operand;
      }
      all.push_back(copy);
    };
    for (const planning::UseId use : op.uses)
      if (const planning::UseChoice &choice = held->choices.uses[use];
          choice.placement != Placement::InPlace)
        add({.operand = tables()[use].operand,
             .value = tables().valueOf(use).token,
             .placement = choice.placement,
             .reason = choice.reason,
             .home = homeOf(choice.home)},
            choice.conflict);
    for (const planning::ValueId result : tables()[op.results])
      if (const planning::OpId writer = held->choices.values[result].savedFrom)
        add({.value = tables()[result].token,
             .reason = CopyReason::Saved,
             .otherOp = tokenOf(writer)},
            {});
      else if (const planning::HomeId home = held->choices.values[result].home)
        add({.value = tables()[result].token,
             .placement = Placement::Allocated,
             .reason = CopyReason::Moved,
             .home = homeOf(home)},
            {});
  }

  detail::Shared<const planning::Outcome> held;
  detail::Shared<const planning::Aliasing> aliasing;
};

} // namespace bufinfer
