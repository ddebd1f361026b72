// The plan of a module of the mini-IR: which operands get a new buffer, what aliases what, and the
// type of every buffer. It leaves the IR alone.
#pragma once

#include "bufinfer/analysis/copy.hpp"
#include "bufinfer/ir/describe.hpp"
#include "bufinfer/ir/uniform.hpp"
#include "bufinfer/ir/walk.hpp"
#include "bufinfer/plan/planner.hpp"

namespace bufinfer {

/// It describes the module as it was when it was analyzed, and keeps that module's tables alive.
/// Asked about what it does not know, and after a failure, it gives the answer that is safe.
class Analysis {
public:
  Analysis() : Analysis({}, {}) {}
  Analysis(Decisions made, Options used) : decided(std::move(made)), settings(std::move(used)) {
    listed->tables = decided.storage();
  }

  /// The type that `bufferize` gives the buffer of a tensor.
  Result<MemRefType> getBufferType(Value value) const {
    if (!decided.tokenOf(value))
      return detail::errorOf("the value is null or was not analyzed");
    if (!decided.isCurrent(*value.storage()))
      return detail::errorOf(detail::kEditedMessage);
    return plan().typeOf(decided.tokenOf(value));
  }

  const Options &options() const { return settings; }
  /// What an engine needs in order to explain these types.
  const Decisions &decisions() const { return decided; }
  /// The same as any other host would get it, for `checkPlan` and `print`.
  const Plan &plan() const { return decided.plan(); }

  bool isInPlace(Use operand) const { return decided.isInPlace(operand); }

  /// The operands that are not in place and the results that are saved, function by function. After
  /// a failure it has one entry, with `CopyReason::CannotTell`.
  Copies copies() const { return Copies({listed, &list()}); }
  /// Why `operand` is not in place; null if it is. It scans `copies()`.
  const Copy *whyCopied(Use operand) const {
    static const Copy unknown{.operand = {}, .reason = CopyReason::CannotTell};
    for (const Copy &copy : list())
      if (operand && copy.operand == operand)
        return &copy;
    return isInPlace(operand) ? nullptr : &unknown;
  }
  /// How many operands are written, in place or not.
  std::size_t numWrites() const { return plan().numWrites(); }

  /// False only if their buffers are certain not to overlap.
  bool mayAlias(Value a, Value b) const {
    return plan().mayAlias(decided.tokenOf(a), decided.tokenOf(b));
  }
  /// True only if they are certain to be the same buffer.
  bool areEquivalent(Value a, Value b) const {
    return plan().areEquivalent(decided.tokenOf(a), decided.tokenOf(b));
  }
  /// Whether its buffer may be written at all.
  bool isWritable(Value value) const { return plan().isWritable(decided.tokenOf(value)); }
  /// Whether anything may read its contents.
  bool isRead(Value value) const { return plan().isRead(decided.tokenOf(value)); }

  /// The first use of each function that cannot be honoured. Only `analyzeDespiteRefusals` leaves
  /// any.
  Span<SharedDiagnostic> refusals() const {
    return plan().outcome() ? plan().outcome()->refusals.above(0) : Span<SharedDiagnostic>();
  }

private:
  /// A rewrite needs no list of copies, so it is made when it is first asked for.
  struct Listed {
    detail::Shared<const detail::Storage> tables; ///< The entries are handles into them.
    std::mutex lock;
    bool isMade = false;
    detail::Vector<Copy> copies;
  };

  const detail::Vector<Copy> &list() const {
    const std::scoped_lock held(listed->lock);
    if (listed->isMade)
      return listed->copies;
    detail::Vector<Copy> all;
    for (const PlannedCopy &copy : plan().copies())
      all.push_back(copyOf(copy));
    listed->copies.swap(all);
    listed->isMade = true;
    return listed->copies;
  }

  Copy copyOf(const PlannedCopy &copy) const {
    const auto op = decided.handleOf<Op>(copy.op);
    const auto other = decided.handleOf<Op>(copy.otherOp);
    const auto value = decided.handleOf<Value>(copy.value);
    const auto base = decided.handleOf<Value>(copy.home.base);
    const bool isSaved = copy.reason == CopyReason::Saved;
    return {.operand = op.use(copy.operand),
            .placement = copy.placement,
            .reason = copy.reason,
            .read = other.use(copy.otherOperand),
            .value = value,
            .writer = isSaved ? other : Op(),
            .home = base.definingOp() == op ? Value() : base, // Its own result is an allocation.
            .movedFor = decided.handleOf<Op>(copy.home.cause),
            .moveReason = copy.home.reason,
            .isRefill = copy.placement == Placement::Copied && !isSaved &&
                        !settings.copyBeforeWrite && value.type().isRanked() &&
                        detail::uniformMakerOf(value)};
  }

  Decisions decided;
  Options settings;
  detail::Shared<Listed> listed = detail::makeShared<Listed>();
};

/// Like `analyze`, but it succeeds even with `refusals()`, so that types can be shown beside them.
BUFINFER_API Result<Analysis> analyzeDespiteRefusals(const Module &module,
                                                     const Options &options = {});

#if BUFINFER_DEFINITIONS
BUFINFER_API Result<Analysis> analyzeDespiteRefusals(const Module &module, const Options &options) {
  const Result<Description> description = describe(module, options);
  if (!description)
    return description.sharedError();
  const PlanOptions settings = planOptionsOf(options);
  return Analysis({module, planning::Planner(*description, settings).run()}, options);
}
#endif

/// Verifies `module`, then decides. It fails where a use cannot be honoured, such as a conflict at
/// `materialize_in_destination`.
inline Result<Analysis> analyze(const Module &module, const Options &options = {}) {
  Result<Analysis> analysis = analyzeDespiteRefusals(module, options);
  if (!analysis->refusals().empty())
    return analysis->refusals()[0];
  return analysis;
}

} // namespace bufinfer
