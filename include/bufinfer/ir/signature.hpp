// An op's operands or results, stated in a few characters.
#pragma once

#include "bufinfer/support/typo.hpp"
#include "bufinfer/types/type.hpp"

#include <array>
#include <string_view>

namespace bufinfer {

namespace detail {

/// The element of a vector or tensor, or else the type itself: what an elementwise op sees.
inline Type scalarOf(Type type) { return type.isMemRef() ? type : type.elementOrSelf(); }

struct Constraint {
  char letter;
  std::string_view description;
};

inline constexpr std::array<Constraint, 17> kConstraints{{
    {'_', "any type"},
    {'i', "index"},
    {'b', "1-bit signless integer"},
    {'t', "tensor of any type values"},
    {'T', "ranked tensor of any type values"},
    {'m', "ranked or unranked memref of any type values"},
    {'M', "memref of any type values"},
    {'S', "ranked tensor or memref of any type values"},
    {'v', "vector of any type values"},
    {'V', "vector of non-zero rank"},
    {'k', "vector of 1-bit signless integer values"},
    {'I', "signless integer or index"},
    {'n', "signless-integer-like"},
    {'z', "signless-fixed-width-integer-like"},
    {'B', "bool-like"},
    {'f', "floating-point-like"},
    {'c', "complex type with floating-point elements"},
}};

inline bool satisfies(Type type, char letter) {
  switch (letter) {
  case 'i':
    return type.is(Kind::Index);
  case 'b':
    return type.isBool();
  case 't':
    return type.isTensor();
  case 'T':
    return type.is(Kind::Tensor);
  case 'm':
    return type.isMemRef();
  case 'M':
    return type.is(Kind::MemRef);
  case 'S':
    return type.is(Kind::Tensor) || type.is(Kind::MemRef);
  case 'v':
    return type.is(Kind::Vector);
  case 'V':
    return type.is(Kind::Vector) && type.rank() != 0;
  case 'k':
    return satisfies(type, 'V') && type.element().isBool();
  case 'I':
    return type.isSignless() || type.is(Kind::Index);
  case 'n':
    return satisfies(scalarOf(type), 'I');
  case 'z':
    return scalarOf(type).isSignless();
  case 'B':
    return scalarOf(type).isBool();
  case 'f':
    return scalarOf(type).is(Kind::Float);
  case 'c':
    return type.is(Kind::Complex) && type.element().is(Kind::Float);
  default:
    return static_cast<bool>(type);
  }
}

inline std::string_view describeConstraint(char letter) {
  for (const Constraint &constraint : kConstraints)
    if (constraint.letter == letter)
      return constraint.description;
  return kConstraints[0].description;
}

} // namespace detail

/// One letter for each group of values, followed by `*` if it is variadic or `?` if it is
/// optional; `"T i*"` is a ranked tensor and any number of indices. For the letters, see
/// `detail::kConstraints`. Anything else is an error at compile time.
class Signature {
public:
  static constexpr unsigned kMaxGroups = 8;

  constexpr Signature() = default;
  consteval Signature(const char *text) {
    for (; *text != '\0'; ++text)
      if (*text == '*' || *text == '?')
        setArity(*text);
      else if (*text != ' ')
        addGroup(*text);
  }

  constexpr unsigned size() const { return groups; }
  constexpr char letter(unsigned group) const { return letters[group]; }
  constexpr bool isSingle(unsigned group) const { return arities[group] == 0; }
  constexpr bool allows(unsigned group, std::size_t size) const {
    return isSingle(group) ? size == 1 : arities[group] == '*' || size <= 1;
  }
  /// With two groups of open size, an op must store the sizes: MLIR's `operandSegmentSizes`.
  constexpr bool needsSizes() const { return flexible > 1; }

  /// Without stored sizes: how many of `total` values belong to `group`.
  constexpr std::uint32_t impliedSize(unsigned group, std::uint32_t total) const {
    const std::uint32_t others = groups - 1U;
    if (isSingle(group))
      return 1;
    return total > others ? total - others : 0;
  }

  /// How many of the groups before `group` have exactly one value.
  constexpr std::uint32_t singlesBefore(unsigned group) const { return singles[group]; }

  /// Without stored sizes: where `group` starts.
  constexpr std::uint32_t impliedFirst(unsigned group, std::uint32_t total) const {
    return group <= open ? group : group - 1 + impliedSize(open, total);
  }

private:
  constexpr void addGroup(char name) {
    bool isKnown = false;
    for (const detail::Constraint &constraint : detail::kConstraints)
      isKnown = isKnown || constraint.letter == name;
    if (!isKnown)
      detail::typo("unknown letter in a signature; the letters are _ibtTmMSvVkInzBfc");
    if (groups == kMaxGroups)
      detail::typo("a signature has at most 8 groups");
    singles[groups] = static_cast<std::uint8_t>(groups - flexible);
    letters[groups++] = name;
  }

  constexpr void setArity(char arity) {
    if (groups == 0 || arities[groups - 1] != 0)
      detail::typo("in a signature, * or ? must follow a letter");
    open = static_cast<std::uint8_t>(groups - 1);
    arities[open] = arity;
    ++flexible;
  }

  std::array<char, kMaxGroups> letters{};
  std::array<char, kMaxGroups> arities{};
  std::array<std::uint8_t, kMaxGroups> singles{};
  std::uint8_t groups = 0;
  std::uint8_t flexible = 0;
  std::uint8_t open = kMaxGroups; ///< The last group of open size.
};

} // namespace bufinfer
