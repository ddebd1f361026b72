// The words in which a plan of lifetimes answers: steps to insert into the program, values to pass
// along beside its buffers, and the memory that each function holds.
#pragma once

#include "bufinfer/plan/vocabulary.hpp"
#include "bufinfer/support/id.hpp"

namespace bufinfer {

struct LifetimeOptions {
  /// Put the static buffers that do not outlive a function in one allocation for each memory space.
  bool arena = false;
  /// The alignment in bytes of the buffers of tensors: a power of two, or 0 for none.
  std::int64_t alignment = 64;
  /// The bytes of an element type that only the host knows, or 0. Buffers of unknown size are
  /// freed like any other, but stay where the host allocates them.
  std::function<std::int64_t(Type)> elementBytes{};
};

/// A buffer or a flag that a step defines or uses.
struct Ref {
  enum class Kind : std::uint8_t {
    None,
    Value,    ///< The buffer of the host's value `token`.
    Operand,  ///< The buffer that op `token` gets for operand `index`, in place of the operand's
              ///< own.
    Unsaved,  ///< What the op gives as its result `token`, where that is saved or forwarded.
    Variable, ///< Number `index` of the values that the plan adds. See `numVariables`.
    True,
    False,
  };
  friend bool operator==(const Ref &, const Ref &) = default;

  Kind kind = Kind::None;
  std::uint32_t index = 0;
  Token token{};

  static constexpr Ref value(Token value) { return {Kind::Value, 0, value}; }
  static constexpr Ref operand(Token op, std::uint32_t index) { return {Kind::Operand, index, op}; }
  static constexpr Ref constant(bool flag) { return {flag ? Kind::True : Kind::False}; }
};

/// One thing for the host to emit. A `condition` is `True` unless ownership is known only at run
/// time.
struct LifetimeStep {
  enum class Kind : std::uint8_t {
    /// `result` is a new buffer of `type`, whose shape is static, with `alignment`.
    Allocate,
    /// `result` is `first`, cast to `type`. Where `condition` is false, it is as for `Allocate`.
    Reuse,
    /// `result` is a buffer of `type` that starts `offset` bytes into the byte buffer `first`.
    View,
    /// Where `condition` holds, free the allocation that `first` lies in.
    Free,
    /// The flag `result` tells whether `first` and `second` lie in the same allocation.
    Compare,
    /// The flag `result` is `first` where `condition` holds, and otherwise `second`.
    Select,
    /// The operand `result` of a return is `first` where `condition` holds. Otherwise it is a copy
    /// of `first` in a new buffer, with `alignment`.
    Clone,
  };

  Kind kind = Kind::Free;
  /// Of `Free` and `Compare`: a buffer may be a part of its allocation, or have another shape.
  bool mayBeView = false;
  Ref result{};
  Ref first{};
  Ref second{};
  Ref condition = Ref::constant(true);
  MemRefType type{};
  std::int64_t alignment = 0;
  std::int64_t offset = 0;
};

/// A value to append to the arguments of a block, or to the results of an op or a function.
struct Extra {
  std::uint32_t variable = kNone; ///< The variable that it defines. None for a function's result.
  Type type{};                    ///< `i1` for a flag.
};

/// One stretch of time in which a function holds a buffer. Times count the starts and the ends of
/// the function's ops and blocks, with the branches of an op one after another.
struct BufferLife {
  Ref buffer{};
  Token value{}; ///< The value to name it by.
  Type type{};
  std::int64_t bytes = kDynamic;
  std::uint32_t start = 0;
  std::uint32_t end = 0;       ///< The last time at which it is alive.
  std::uint32_t arena = kNone; ///< Its position in `FunctionMemory::arenas`, if it lies in one.
  std::int64_t offset = 0;     ///< In its arena.
};

struct Arena {
  Attribute space{};
  std::int64_t bytes = 0;
};

/// What one function allocates and holds. Buffers of unknown size add nothing to the bytes.
struct FunctionMemory {
  Token function{};
  /// The allocations that are left in its code, each counted once however often it runs.
  std::uint32_t numAllocations = 0;
  std::int64_t allocatedBytes = 0;
  /// The most bytes that it holds at once, with its arenas and the peaks of its callees.
  std::int64_t peakBytes = 0;
  /// The first time at which the most bytes are in use.
  std::uint32_t peakTime = 0;
  Token calleeAtPeak{}; ///< The function that it is calling at that time, if any.
  detail::Vector<BufferLife> buffers{};
  detail::Vector<Arena> arenas{};
};

} // namespace bufinfer
