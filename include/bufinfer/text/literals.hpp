// Reads numbers whose type comes only after them. What they ask of that type is summed up as they
// go by, so a constant of any size is checked in one pass and never stored.
#pragma once

#include "bufinfer/text/scanner.hpp"
#include "bufinfer/types/type.hpp"

#include <bit>

namespace bufinfer::detail {

inline bool isHexDigit(char c) {
  return static_cast<unsigned char>(c - '0') < 10 ||
         static_cast<unsigned char>((c | ' ') - 'a') < 6;
}

/// The digits of the string at the cursor, which is skipped, if it is `"0x..."` with whole bytes.
/// Otherwise the result's `data()` is null.
inline std::string_view hexString(Scanner &in) {
  constexpr std::size_t block = 64; // Without a branch inside, a block compiles to vector code.
  if (!in.rest().starts_with("\"0x"))
    return {};
  const std::string_view text = in.rest().substr(3);
  std::size_t size = 0;
  for (; size + block <= text.size(); size += block) {
    unsigned char others = 0;
    for (std::size_t i = 0; i < block; ++i)
      others |= static_cast<unsigned char>(!isHexDigit(text[size + i]));
    if (others != 0)
      break;
  }
  while (size < text.size() && isHexDigit(text[size]))
    ++size;
  if (size % 2 != 0 || !text.substr(size).starts_with('"'))
    return {};
  in.moveTo(text.data() + size + 1);
  return text.substr(0, size);
}

/// The number in the first `bytes` of such digits, which are little endian.
inline std::uint64_t littleEndian(std::string_view digits, std::size_t bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < std::min({2 * bytes, digits.size(), std::size_t{16}}); ++i)
    value |= static_cast<std::uint64_t>(Scanner::hexValue(digits[i])) << (4 * (i ^ 1U));
  return value;
}

class Literals {
public:
  /// A number, `true`, `false` or a string.
  void read(Scanner &in) {
    if (isDigit(in.peek()) || in.peek() == '-') {
      number(in);
    } else if (in.consume("true") || in.consume("false")) {
      seen |= kBool;
    } else if (in.peek() == '"') {
      in.string();
      seen |= kString;
    } else {
      in.fail("expected element literal of primitive type");
    }
  }

  void number(Scanner &in) {
    const bool minus = in.consume('-');
    const char *start = in.cursor();
    if (!isDigit(*start))
      return in.fail("expected constant integer or floating point value");
    const bool hex = start[0] == '0' && start[1] == 'x' && isHexDigit(start[2]);
    const char *end = hex ? start + 2 : digitsEnd(start);
    while (hex && isHexDigit(*end))
      ++end;
    if (*end == '.' && !hex) {
      seen |= kFraction;
      return in.moveTo(fractionEnd(end));
    }
    seen |= (hex ? kHex : kDecimal) | (minus ? kMinus : 0U);
    note(hex ? start + 2 : start, end, hex ? 16 : 10, minus);
    in.moveTo(end);
  }

  bool hasFraction() const { return (seen & kFraction) != 0; }

  /// Why some literal is no value of `type`, or null if all are.
  const char *misfit(Type type) const {
    const std::string_view name = type.node().text;
    const std::size_t width = type.is(Kind::Index) ? 64 : type.width();
    if (type.is(Kind::Float)) {
      if ((seen & ~(kFraction | kHex)) != 0)
        return "expected a floating point literal, with a '.' or as hexadecimal bits";
      return positiveBits > width ? "hexadecimal float constant out of range" : nullptr;
    }
    if (!type.is(Kind::Integer) && !type.is(Kind::Index))
      return (seen & ~kString) != 0 ? "this literal is not valid" : nullptr;
    if ((seen & (kFraction | kString)) != 0 || ((seen & kBool) != 0 && width != 1))
      return "expected an integer literal";
    if ((seen & kMinus) != 0 && name.starts_with('u'))
      return "negative integer literal not valid";
    const bool isSigned = name.starts_with('s') || type.is(Kind::Index);
    const std::size_t needed = positiveBits + (isSigned && positiveBits != 0 ? 1 : 0);
    return std::max(needed, negativeBits) > width ? "integer constant out of range" : nullptr;
  }

  /// Refuses the literals at `place` unless they are values of `type`.
  void check(Scanner &in, const char *place, Type type) const {
    if (const char *why = misfit(type))
      in.failAt(place, concat({why, " for type '", type, "'"}));
  }

private:
  static constexpr unsigned kDecimal = 1;
  static constexpr unsigned kHex = 2;
  static constexpr unsigned kFraction = 4;
  static constexpr unsigned kMinus = 8; ///< Before an integer.
  static constexpr unsigned kBool = 16;
  static constexpr unsigned kString = 32;

  static const char *digitsEnd(const char *p) {
    while (isDigit(*p))
      ++p;
    return p;
  }

  /// The end of `.`, `.5` or `.5e-3`.
  static const char *fractionEnd(const char *p) {
    p = digitsEnd(p + 1);
    const char *exponent = *p == 'e' || *p == 'E' ? p + (p[1] == '+' || p[1] == '-' ? 2 : 1) : p;
    return isDigit(*exponent) ? digitsEnd(exponent) : p;
  }

  /// Counts the bits of an integer. Past 1024 bits, a digit counts as 4 or, if decimal, as 3.
  void note(const char *digit, const char *end, unsigned base, bool minus) {
    std::array<std::uint32_t, 33> limbs; // NOLINT(*-member-init)
    std::size_t used = 0;
    for (; digit != end && used < limbs.size(); ++digit) {
      auto carry = static_cast<std::uint64_t>(Scanner::hexValue(*digit));
      for (std::size_t i = 0; i < used; ++i, carry >>= 32U)
        limbs[i] = static_cast<std::uint32_t>(carry += std::uint64_t{limbs[i]} * base);
      if (carry != 0)
        limbs[used++] = static_cast<std::uint32_t>(carry);
    }
    int ones = 0;
    for (std::size_t i = 0; minus && i < used; ++i)
      ones += std::popcount(limbs[i]);
    const std::size_t bits =
        (used == 0 ? 0
                   : (32 * used) - static_cast<std::size_t>(std::countl_zero(limbs[used - 1]))) +
        (static_cast<std::size_t>(end - digit) * (base == 16 ? 4 : 3));
    if (!minus)
      positiveBits = std::max(positiveBits, bits);
    else // As in MLIR, no type holds `-0`.
      negativeBits = std::max(negativeBits, ones == 0 ? SIZE_MAX : bits + (ones == 1 ? 0 : 1));
  }

  unsigned seen = 0;
  std::size_t positiveBits = 0;
  std::size_t negativeBits = 0; ///< With the sign.
};

} // namespace bufinfer::detail
