// What earlier rounds of planning have learned, and the next must respect.
#pragma once

#include "bufinfer/plan/choices.hpp"

namespace bufinfer::planning {

/// An operand that gets a new buffer, whatever the walk finds.
struct Pin {
  bool isSet = false;
  CopyReason reason = CopyReason::Layout;
  UseId conflict{};
  bool isForeseen = false; ///< See `UseChoice`.
};

/// Constraints are only ever added, so planning ends.
class Constraints {
public:
  Pin pinOf(UseId use) const { return pins.lookup(use); }
  void pin(UseId use, CopyReason reason, UseId conflict = {}) {
    if (!pins[use].isSet)
      note(pins[pinned.push_back(use)], {true, reason, conflict});
  }
  /// Pins an operand for its type, or says that its type rule no longer foresees such a pin.
  void pinForType(UseId use, CopyReason reason, bool isForeseen) {
    pin(use, reason);
    note(pins[use].isForeseen, isForeseen);
  }
  Span<UseId> pinnedUses() const { return pinned; }

  /// The op for whose sake a result is copied just after it is defined, or null.
  OpId savedFrom(ValueId result) const { return saves.lookup(result); }
  void save(ValueId result, OpId write) {
    if (!saves[result])
      note(saves[result], write);
  }

  bool isVetoed(Newcomer newcomer, MoveReason reason) const {
    const Moves moves =
        newcomer.use ? useMoves.lookup(newcomer.use) : resultMoves.lookup(newcomer.result);
    return moves.isVetoed[static_cast<std::size_t>(reason)] || moves.allowedIn != stage;
  }
  void veto(Newcomer newcomer, MoveReason reason) {
    if (bool &isVetoed = movesOf(newcomer).isVetoed[static_cast<std::size_t>(reason)]; !isVetoed)
      note(isVetoed, true);
  }

  /// Whether a walk may still try new things that only a further round can confirm.
  bool mayTry() const { return stage == 0; }
  /// Ends that. From now on only the newcomers that are then passed to `allow` may have homes, and
  /// after a few more calls none may.
  void stopTrying() { ++stage; }
  void allow(Newcomer newcomer) {
    if (stage <= kLastStageWithHomes)
      movesOf(newcomer).allowedIn = stage;
  }

  /// How many constraints there are. A round that adds one must be done again.
  std::size_t size() const { return added; }

private:
  static constexpr std::uint32_t kLastStageWithHomes = 3;

  struct Moves {
    std::array<bool, 2> isVetoed{}; ///< By `MoveReason`.
    std::uint32_t allowedIn = 0;    ///< The last stage in which it may move.
  };

  Moves &movesOf(Newcomer newcomer) {
    return newcomer.use ? useMoves[newcomer.use] : resultMoves[newcomer.result];
  }

  template <class T> void note(T &slot, T constraint) {
    slot = constraint;
    ++added;
  }

  SparseTable<UseId, Pin> pins;
  SparseTable<ValueId, OpId> saves;
  Vector<UseId> pinned;
  SparseTable<UseId, Moves> useMoves;
  SparseTable<ValueId, Moves> resultMoves;
  std::uint32_t stage = 0;
  std::size_t added = 0;
};

} // namespace bufinfer::planning
