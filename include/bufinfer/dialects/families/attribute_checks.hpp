// Checks of an op's own attributes: typed integers, and the enumerations of dialects, such as
// `#arith.fastmath<nnan, ninf>`, which the IR keeps as text.
#pragma once

#include "bufinfer/ir/verifier.hpp"

namespace bufinfer::family {

/// Whether `number` is a position in a list of this `size`.
inline bool isBelow(std::int64_t number, std::size_t size) {
  return number >= 0 && std::cmp_less(number, size);
}

struct Enumeration {
  std::string_view dialect;
  std::string_view name;
  Span<std::string_view> cases;
  bool combines = false; ///< A value may list several cases.

  /// The (last) case that `value` names; empty unless it is a valid value of this enumeration.
  std::string_view caseOf(Attribute value) const {
    std::string_view text = value.is(Kind::Opaque) ? value.text() : "";
    if (!skip(text, '#') || word(text) != dialect)
      return {};
    const bool wrapped = skip(text, '<');
    if ((!wrapped && !skip(text, '.')) || word(text) != name)
      return {};
    const bool opened = skip(text, '<');
    std::string_view found;
    do {
      found = word(text);
      if (!detail::contains(cases, found))
        return {};
    } while (combines && skip(text, ','));
    return (!opened || skip(text, '>')) && (!wrapped || skip(text, '>')) ? found : "";
  }

  /// If `op` has the attribute `key`, that must be a value of this enumeration.
  bool verify(Op op, Verifier &v, std::string_view key) const {
    const Attribute value = op.attr(key);
    return !value || !caseOf(value).empty() ||
           v.fail({"attribute '", key, "' is not a valid #", dialect, ".", name});
  }

private:
  static void skipSpaces(std::string_view &text) {
    while (!text.empty() && text[0] <= ' ')
      text.remove_prefix(1);
  }

  static bool skip(std::string_view &text, char punctuation) {
    skipSpaces(text);
    const bool found = text.starts_with(punctuation);
    text.remove_prefix(found ? 1 : 0);
    return found;
  }

  static std::string_view word(std::string_view &text) {
    skipSpaces(text);
    std::size_t size = 0;
    while (size < text.size() && text[size] != '.' &&
           bufinfer::detail::continuesIdentifier(text[size]))
      ++size;
    const std::string_view taken = text.substr(0, size);
    text.remove_prefix(size);
    return taken;
  }
};

/// `op` must have the attribute `key`, an integer of this `type`.
inline bool verifyInteger(Op op, Verifier &v, std::string_view key, Type type) {
  return v.expectAttr(key, Kind::Int) &&
         (op.attr(key).type() == type || v.fail({"attribute '", key, "' must be an '", type, "'"}));
}

/// `op` must have the attribute `key`: a number of this `type` that stands for one of `cases`.
inline bool verifyCase(Op op, Verifier &v, std::string_view key, Type type, std::size_t cases) {
  return verifyInteger(op, v, key, type) && (isBelow(op.attr(key).integer(), cases) ||
                                             v.fail({"attribute '", key, "' is out of range"}));
}

/// `op` must have the attribute `key`, an `array<i64>`.
inline bool verifyIntList(Op op, Verifier &v, std::string_view key) {
  return v.expectAttr(key, Kind::IntArray) && (op.attr(key).type() == op.context().i64() ||
                                               v.fail({"attribute '", key, "' must hold 'i64'"}));
}

} // namespace bufinfer::family
