// What the planner has decided, by the ids of the description. `Plan` shows it under the host's
// tokens, and the checker reads it.
#pragma once

#include "bufinfer/plan/copy_reason.hpp"
#include "bufinfer/plan/tables.hpp"
#include "bufinfer/support/rare_table.hpp"

namespace bufinfer {

/// One step from a buffer to a part of it, or to another shape of it.
struct HomeStep {
  enum class Kind : std::uint8_t { Slice, Expand, Collapse, Cast };

  Kind kind = Kind::Slice;
  Span<Axis> window{}; ///< Of a slice.
  Ints groups{};       ///< Of an expansion or a collapse, whose sizes are all static.
  TensorType tensor{}; ///< What the step arrives at.
  MemRefType type{};   ///< The same as a buffer.
};

/// Why a new buffer lives inside another.
enum class MoveReason : std::uint8_t {
  EndsThere,  ///< A later op would have copied its contents there, or writes its result there.
  DyingInput, ///< That buffer holds an elementwise input that nothing reads afterwards.
};

inline std::string_view nameOf(MoveReason value) {
  return detail::nameAmong(value, {"ends-there", "dying-input"});
}

namespace detail {

/// The note at the op that a new buffer was moved for.
inline std::string describeHome(std::string_view resident, std::string_view base,
                                std::string_view op, MoveReason reason) {
  if (reason == MoveReason::DyingInput)
    return concat({resident, " takes over the buffer of ", base, ", which '", op,
                   "' reads for the last time"});
  return concat({resident, " is computed in the buffer of ", base, ", where '", op, "' needs it"});
}

} // namespace detail

namespace planning {

struct Home;
using HomeId = Id<Home>;

/// What would get a new buffer: an operand, or else a fresh result.
struct Newcomer {
  UseId use{};
  ValueId result{};
};

/// Memory that exists anyway, and that a new buffer lives in instead of being allocated.
struct Home {
  /// The tensor or host's buffer that the steps start from. It is defined before the op that needs
  /// the home, or else its buffer is allocated early: see `ValueChoice::allocatedBefore`.
  ValueId base{};
  List<HomeStep> steps{};
  MoveReason reason = MoveReason::EndsThere;
  UseId cause{}; ///< The use that the contents end up in, or the dying input.
  Newcomer resident{};
};

/// What happens to one tensor operand before its op runs.
struct UseChoice {
  Placement placement = Placement::InPlace;
  CopyReason reason = CopyReason::LaterRead; ///< Unless it is in place.
  /// Of the source of an insert, or of an assembled operand: it already lies where the op would
  /// copy it to.
  bool isAlreadyThere = false;
  /// Of the source of an insert whose outcome nothing reads: the op does not copy it.
  bool isDropped = false;
  /// It is copied only because its view cannot take its layout. The view's type rule foresees that,
  /// and so is applied to the operand's own type, as it is where the engine is used alone.
  bool isForeseen = false;
  bool isRefilled = false; ///< See `OperandPlan`.
  WindowId spared{}; ///< The part that a write leaves out, since a later result is there already.
  UseId conflict{};  ///< The other side, where the reason has one.
  HomeId home{};     ///< Unless it is in place: where its new buffer lives. Null for an allocation.

  /// Whether the operand's own buffer is copied into the new one.
  bool readsOriginal() const { return placement == Placement::Copied && !isRefilled; }
};

/// What happens to one tensor value.
struct ValueChoice {
  /// Of a new result: where its buffer lives. Null for an allocation.
  HomeId home{};
  /// Of a result of static shape that is new, or lies in the new buffer of an operand: its buffer
  /// is allocated, or taken from its home, already before this earlier op of its block.
  OpId allocatedBefore{};
  /// Of a call's result: the callee returns this operand's buffer, so the caller goes on with that.
  UseId forwarded{};
  /// Of a result: just after its op it is copied into a new buffer, since this op overwrites it.
  OpId savedFrom{};
  /// Of a shared output: the threads read the operand's own buffer, while they fill in a copy.
  bool seesOriginal = false;
};

/// The type that a new buffer gets in place of the plain one, because a use demands it.
struct Adoption {
  MemRefType type{};
  UseId cause{}; ///< The use that demands it, or the other side of a join.
};

struct Choices {
  Span<HomeStep> stepsOf(HomeId home) const {
    return {stepPool.data() + homes[home].steps.first, std::size_t{homes[home].steps.size}};
  }

  /// False for a home that an earlier sweep over a recursion has left behind.
  bool isInhabited(HomeId home) const {
    const Newcomer resident = homes[home].resident;
    return home == (resident.use ? uses[resident.use].home : values[resident.result].home);
  }

  detail::RareTable<UseId, UseChoice> uses;
  detail::RareTable<ValueId, ValueChoice> values;
  Table<HomeId, Home> homes;
  Vector<HomeStep> stepPool;
  SparseTable<ValueId, Adoption> valueTypes; ///< Of results that are new, or saved.
  SparseTable<UseId, Adoption> operandTypes; ///< Of operands that get a new allocation.
};

/// The types that follow from the choices. An entry is null where there is none.
struct Types {
  Table<ValueId, MemRefType> values;
  /// The type that an op gets its operand as: that of the new buffer, or of a cast of the old one.
  Table<UseId, MemRefType> uses;
  /// Of a result that is saved: the type that its op gives it, before the copy.
  SparseTable<ValueId, MemRefType> beforeSaving;
  SparseTable<ValueId, SharedDiagnostic> errors;
};

} // namespace planning
} // namespace bufinfer
