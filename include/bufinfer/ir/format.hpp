// An op's custom form, stated in one line of text that is checked at compile time.
#pragma once

#include "bufinfer/ir/signature.hpp"

namespace bufinfer {

/// Words that are parted by spaces, such as `"%0 , %1 {} : :0 =0"`.
///
/// | Word | Stands for |
/// |---|---|
/// | `%1`, `[%1]`, `(%1)` | The operands of group 1, bare or in brackets |
/// | `,%1` | A comma and the operand of group 1, or nothing |
/// | `:1`, `:r`, `:R` | The types of group 1, of the next result, of all results |
/// | `=1`, `=r`, `=index` | A result whose type is not spelled: as group 1, as the last, as given |
/// | `=e1` | Such a result, with the element type of group 1 |
/// | `{}` | The op's attributes |
/// | `$name`, `?name` | An attribute; a keyword for a unit attribute |
/// | `+name`, `+name:i32` | A bare integer |
/// | `#dialect.name` | `<...>`, short for that attribute |
/// | `[name]`, `(name%1)` | A list of integers; one that may hold operands of group 1 |
/// | `~word` | `word`, with no space before it |
/// | `to`, `,`, `->` | A keyword or one sign of punctuation, which stands for itself |
class Format {
public:
  constexpr Format() = default;
  consteval Format(const char *text) : words(text) {
    for (const char *at = text; *at != '\0';) {
      const char *end = at;
      while (*end != ' ' && *end != '\0')
        ++end;
      if (end != at)
        checkWord(at, end);
      at = *end == ' ' ? end + 1 : end;
    }
  }

  constexpr std::string_view text() const { return words; }
  constexpr bool empty() const { return words.empty(); }
  /// How many groups of operands an op must have for it.
  constexpr unsigned numGroups() const { return groups; }

private:
  static constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

  /// The end of the name that starts at `at`.
  static constexpr const char *skipName(const char *at) {
    while ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || isDigit(*at) || *at == '_' ||
           *at == '.')
      ++at;
    return at;
  }

  static constexpr void checkName(const char *at, const char *end) {
    if (at == end || isDigit(*at) || skipName(at) != end)
      detail::typo("expected a name in the format; is a space missing?");
  }

  constexpr void checkGroup(const char *at, const char *end) {
    const auto group = static_cast<unsigned>(*at - '0');
    if (at + 1 != end || group >= Signature::kMaxGroups)
      detail::typo("expected a group from 0 to 7 in the format, and then a space");
    else if (group >= groups)
      groups = group + 1;
  }

  static constexpr void checkScalar(const char *at, const char *end) {
    const std::string_view name(at, end);
    if (name != "index" && name != "bf16" &&
        (name.size() < 2 || (*at != 'i' && *at != 'f') || !isDigit(at[1]) || skipName(at) != end))
      detail::typo("expected a type such as index or i32 in the format");
  }

  /// What follows `=`.
  constexpr void checkImplied(const char *at, const char *end) {
    if (isDigit(*at) || *at == 'e')
      checkGroup(*at == 'e' ? at + 1 : at, end);
    else if (*at == '!')
      checkName(at + 1, end);
    else if (*at != 'r' || at + 1 != end)
      checkScalar(at, end);
  }

  constexpr void checkList(const char *open, const char *close) {
    const char *mark = skipName(open + 1);
    if (*close != (*open == '[' ? ']' : ')'))
      detail::typo("a list in the format lacks its closing bracket");
    else if (*mark == '%')
      checkGroup(mark + 1, close);
    else
      checkName(open + 1, close);
  }

  constexpr void checkWord(const char *at, const char *end) {
    if (at + 1 == end && *at != '%' && *at != '$' && *at != '~')
      return;
    const char *rest = at + 1;
    switch (*at) {
    case '%':
      return checkGroup(rest, end);
    case ',':
      if (*rest != '%')
        detail::typo("a comma in the format needs a space after it");
      return checkGroup(rest + 1, end);
    case ':':
      if (rest + 1 != end || (*rest != 'r' && *rest != 'R'))
        checkGroup(rest, end);
      return;
    case '=':
      return checkImplied(rest, end);
    case '{':
    case '-':
      if (rest + 1 != end || *rest != (*at == '{' ? '}' : '>'))
        detail::typo("expected {} or -> in the format, and then a space");
      return;
    case '+':
      if (*skipName(rest) != ':')
        return checkName(rest, end);
      checkName(rest, skipName(rest));
      return checkScalar(skipName(rest) + 1, end);
    case '$':
    case '#':
    case '?':
      return checkName(rest, end);
    case '~':
      return rest == end ? checkName(rest, end) : checkWord(rest, end);
    case '[':
    case '(':
      return checkList(at, end - 1);
    default:
      return checkName(at, end);
    }
  }

  std::string_view words;
  unsigned groups = 0;
};

} // namespace bufinfer
