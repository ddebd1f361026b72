// The words in which a host describes its program, and in which the plan answers.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/types/type.hpp"

#include <concepts>
#include <functional>

namespace bufinfer {

/// The host's own name for a value, an op, a block, a function or a symbol: a pointer or a number.
/// Each of these five kinds has its own names, so one node may stand for an op and for its result.
class Token {
public:
  /// The token of something that the host has no name for.
  constexpr Token() = default;
  template <std::integral T> constexpr Token(T number) : word(static_cast<std::uint64_t>(number)) {}
  template <class T> Token(const T *pointer) : word(reinterpret_cast<std::uintptr_t>(pointer)) {}

  constexpr explicit operator bool() const { return word != UINT64_MAX; }
  friend bool operator==(Token, Token) = default;

  constexpr std::uint64_t number() const { return word; }
  /// The pointer that it was made from.
  template <class T> T *as() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T *>(static_cast<std::uintptr_t>(word));
  }

private:
  std::uint64_t word = UINT64_MAX;
};

/// A constant, or a symbol plus a constant. A symbol is an index that is known only at run time.
struct Term {
  constexpr Term(std::int64_t number = 0) : constant(number) {}
  static constexpr Term of(Token symbol, std::int64_t plus = 0) {
    Term term(plus);
    term.symbol = symbol;
    return term;
  }
  friend bool operator==(Term, Term) = default;

  /// The number that a type can state for it: its constant, or `kDynamic`.
  constexpr std::int64_t inType() const { return symbol ? kDynamic : constant; }

  Token symbol{};
  std::int64_t constant = 0;
};

/// One dimension of a window: `size` positions, from `offset` on and `stride` apart.
struct Axis {
  Term offset{};
  Term size{};
  Term stride = 1;
  friend bool operator==(const Axis &, const Axis &) = default;
};

/// A window as a type can state it.
struct StaticWindow {
  explicit StaticWindow(Span<Axis> window) {
    for (const Axis &axis : window) {
      offsets.push_back(axis.offset.inType());
      sizes.push_back(axis.size.inType());
      strides.push_back(axis.stride.inType());
    }
  }

  Dims offsets;
  Dims sizes;
  Dims strides;
};

/// What a write does with the old contents of its destination.
enum class Contents : std::uint8_t {
  Read,        ///< The op reads them.
  Kept,        ///< Some of them live on in the result.
  Overwritten, ///< None of them matter.
};

inline std::string_view nameOf(Contents value) {
  return detail::nameAmong(value, {"read", "kept", "overwritten"});
}

/// How often an op runs its regions.
enum class Runs : std::uint8_t {
  Once,       ///< One of its regions, once at most.
  Repeatedly, ///< One run after another.
  InParallel, ///< Any number of times, in any order.
};

inline std::string_view nameOf(Runs value) {
  return detail::nameAmong(value, {"once", "repeatedly", "in-parallel"});
}

/// For how long an address that an op takes of a buffer may be used.
enum class Reach : std::uint8_t {
  Block,    ///< Until the op's block ends.
  Function, ///< Until the op's function returns.
  Anywhere, ///< At any later time.
};

inline std::string_view nameOf(Reach value) {
  return detail::nameAmong(value, {"block", "function", "anywhere"});
}

/// The layouts of a function's arguments and results.
enum class BoundaryLayout : std::uint8_t {
  /// Results, and the arguments of a private function that is only called, join what reaches them.
  /// The others are fully dynamic.
  Infer,
  Identity,
  FullyDynamic,
};

inline std::string_view nameOf(BoundaryLayout value) {
  return detail::nameAmong(value, {"infer", "identity", "fully-dynamic"});
}

/// Which buffer an op works on for one of its operands.
enum class Placement : std::uint8_t {
  InPlace,   ///< The operand's own.
  Allocated, ///< A new one; the old contents do not matter.
  Copied,    ///< A new one with the operand's contents.
};

inline std::string_view nameOf(Placement value) {
  return detail::nameAmong(value, {"in-place", "allocated", "copied"});
}

/// How messages speak of the host's values and ops. Each callback may be left empty.
struct Naming {
  std::function<std::string(Token)> valueName{};
  std::function<Location(Token)> valueLocation{};
  std::function<std::string(Token)> opName{};
  std::function<Location(Token)> opLocation{};
  std::function<std::string(Token)> functionName{};
};

} // namespace bufinfer
