// Reads the tokens of MLIR text straight from the bytes, and remembers the first error.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/result.hpp"
#include "bufinfer/support/source.hpp"
#include "bufinfer/types/spelling.hpp"

#include <array>
#include <cstring>

namespace bufinfer::detail {

enum CharClass : std::uint8_t {
  kSpace = 1,
  kInIdentifier = 2, ///< After the first character of `a.b$c`.
  kInName = 4,       ///< After the sigil of `%a-b`.
  kInert = 8,        ///< Neither opens, closes nor ends anything.
  kGap = 16,         ///< May start spaces or a comment.
  kInPlainList = 32, ///< Between the brackets of `[1, 2]`.
};

inline constexpr auto kCharClasses = [] {
  std::array<std::uint8_t, 256> classes{};
  for (unsigned i = 1; i < classes.size(); ++i) {
    const auto c = static_cast<char>(i);
    unsigned bits = c == ' ' || c == '\n' || c == '\t' || c == '\r' ? unsigned{kSpace} : 0U;
    bits |= continuesIdentifier(c) ? kInIdentifier | kInName : 0U;
    bits |= c == '-' ? unsigned{kInName} : 0U;
    bits |=
        std::string_view("<>()[]{}\"/").find(c) == std::string_view::npos ? unsigned{kInert} : 0U;
    bits |= (bits & kSpace) != 0 || c == '/' ? unsigned{kGap} : 0U;
    bits |= isDigit(c) || c == ',' || c == ' ' ? unsigned{kInPlainList} : 0U;
    classes[i] = static_cast<std::uint8_t>(bits);
  }
  return classes;
}();

inline bool inClass(char c, CharClass wanted) {
  return (kCharClasses[static_cast<unsigned char>(c)] & wanted) != 0;
}

/// The cursor always rests on the start of a token. After an error it rests on the end of the
/// text, so every loop ends and callers need not check each step.
class Scanner {
public:
  explicit Scanner(const Source &givenSource)
      : source(givenSource), begin(givenSource.text().data()),
        end(begin + givenSource.text().size()), at(begin), tokenEnd(begin) {
    moveTo(source.text().starts_with("\xEF\xBB\xBF") ? begin + 3 : begin);
  }

  char peek() const { return *at; }
  bool atEnd() const { return at == end; }
  const char *cursor() const { return at; }
  std::string_view rest() const { return {at, static_cast<std::size_t>(end - at)}; }
  std::uint32_t offsetOf(const char *place) const {
    return static_cast<std::uint32_t>(place - begin);
  }
  const char *placeOf(std::uint32_t offset) const { return begin + offset; }
  /// The text from `start` to the end of the last token.
  std::string_view since(const char *start) const {
    return {start, tokenEnd > start ? static_cast<std::size_t>(tokenEnd - start) : 0};
  }
  /// Whether the next token is `c`, with no space before it.
  bool touches(char c) const { return *at == c && at == tokenEnd; }

  /// Ends the current token at `place`, and skips spaces and comments.
  void moveTo(const char *place) {
    tokenEnd = place;
    place += *place == ' ' ? 1 : 0; // By far the most common gap.
    if (inClass(*place, kGap))
      place = skipGap(place);
    at = place;
  }

  bool consume(char c) {
    if (*at != c)
      return false;
    moveTo(at + 1);
    return true;
  }

  /// Punctuation, or a whole keyword.
  bool sees(std::string_view token) const {
    if (*at != token[0])
      return false;
    if (token.size() == 1 && !inClass(*at, kInIdentifier))
      return true;
    for (std::size_t i = 1; i < token.size(); ++i) // The final NUL stops this.
      if (at[i] != token[i])
        return false;
    return !inClass(token.back(), kInIdentifier) || !inClass(at[token.size()], kInIdentifier);
  }

  bool consume(std::string_view token) {
    if (!sees(token))
      return false;
    moveTo(at + token.size());
    return true;
  }

  void expect(char c) {
    if (!consume(c))
      failExpecting({&c, 1});
  }
  void expect(std::string_view token) {
    if (!consume(token))
      failExpecting(token);
  }

  /// Items between `open` and `close`, parted by commas. There may be none.
  template <class Item> void list(char open, char close, const Item &item) {
    expect(open);
    if (*at != close)
      do
        item();
      while (consume(','));
    expect(close);
  }

  /// The identifier at the cursor, or nothing.
  std::string_view peekIdentifier() const {
    return startsIdentifier(*at) ? run(at, kInIdentifier) : "";
  }
  std::string_view identifier() { return take(peekIdentifier(), "expected an identifier"); }

  /// What follows the sigil at the cursor, as in `%0`, `^bb1` or `#map`.
  std::string_view name() {
    const char *last = atEnd() ? at : at + 1;
    if (!isDigit(*last))
      return take(run(last, kInName), "expected a name");
    while (isDigit(*last))
      ++last;
    return take({at + 1, static_cast<std::size_t>(last - at - 1)}, "");
  }

  /// A decimal or hexadecimal integer with an optional minus. False, with no move, if there is
  /// none or it needs more than 64 bits.
  BUFINFER_HOT bool tryInteger(std::int64_t &value) {
    const bool negative = *at == '-';
    const char *digits = at + (negative ? 1 : 0);
    while (negative && inClass(*digits, kSpace))
      ++digits;
    const bool hex = digits[0] == '0' && digits[1] == 'x' && hexValue(digits[2]) >= 0;
    std::uint64_t magnitude = 0;
    const auto [stop, failure] = hex ? std::from_chars(digits + 2, end, magnitude, 16)
                                     : std::from_chars(digits, end, magnitude);
    if (failure != std::errc() || magnitude > std::uint64_t{INT64_MAX} + (negative ? 1 : 0))
      return false;
    value = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
    moveTo(stop);
    return true;
  }

  std::int64_t integer() {
    std::int64_t value = 0;
    if (!tryInteger(value))
      fail(isDigit(*at) ? "integer value too large" : "expected integer value");
    return value;
  }

  /// A string literal's value. Valid until the next one is read.
  BUFINFER_APART std::string_view string() {
    const char *close = *at == '"' ? stringEnd(at) : nullptr;
    if (!close) {
      fail(*at == '"' ? "expected '\"' to end the string literal" : "expected a string");
      return {};
    }
    const std::string_view raw(at + 1, static_cast<std::size_t>(close - at - 1));
    moveTo(close + 1);
    return raw.find('\\') == std::string_view::npos ? raw : unescape(raw);
  }

  /// An identifier or a string. Valid until the next string is read.
  std::string_view keywordOrString() { return *at == '"' ? string() : identifier(); }

  /// Skips the bracket at the cursor and all up to its partner, and returns that text.
  BUFINFER_HOT std::string_view balanced() {
    const char *start = at;
    const char *p = at;
    for (brackets.clear(); p == start || !brackets.empty(); ++p) {
      while (p != start && inClass(*p, kInert))
        ++p;
      const std::size_t opener = std::string_view("<([{").find(*p);
      if (opener != std::string_view::npos)
        brackets += ">)]}"[opener];
      else if (const char *close = p != start && *p == '"' ? stringEnd(p) : nullptr)
        p = close;
      else if (p != start && (*p == '/' || (*p == '>' && (p[-1] == '-' || p[1] == '=') &&
                                            (p[-1] == '-' || brackets.back() != '>'))))
        continue; // `->`, and `>=` in a set.
      else if (p != start && *p == brackets.back())
        brackets.pop_back();
      else
        return failAt(*p == '\0' ? start : p, "unbalanced brackets"), std::string_view();
    }
    moveTo(p);
    return since(start);
  }

  bool failed() const { return error != nullptr; }
  const SharedDiagnostic &diagnostic() const { return error; }

  BUFINFER_APART void fail(std::string_view message) {
    const int byte = static_cast<unsigned char>(*at);
    if (!atEnd() && byte < ' ') // The source line would not show it.
      return failAt(at, concat({message, ", but found control character ", byte}));
    if (byte > '~') // It may look like a blank or a plain quote.
      return failAt(at, concat({message, ", but found a character that is not plain ASCII"}));
    failAt(atEnd() ? tokenEnd : at, message);
  }
  BUFINFER_APART void failAt(const char *place, std::string_view message) {
    if (!error)
      error = errorAt(source.locate(offsetOf(place)), {message});
    tokenEnd = at = end;
  }

  static int hexValue(char c) {
    const char lower = static_cast<char>(c | ' ');
    if (isDigit(c))
      return c - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
  }

private:
  BUFINFER_HOT const char *skipGap(const char *place) const {
    for (;; place = lineEnd(place)) {
      place += *place == '\n' ? 1 : 0;
      while (end - place >= 4 && std::memcmp(place, "    ", 4) == 0) // Indentation.
        place += 4;
      while (inClass(*place, kSpace))
        ++place;
      if (place[0] != '/' || place[1] != '/')
        return place;
    }
  }

  static std::string_view run(const char *start, CharClass wanted) {
    const char *last = start;
    while (inClass(*last, wanted))
      ++last;
    return {start, static_cast<std::size_t>(last - start)};
  }

  std::string_view take(std::string_view token, const char *ifEmpty) {
    if (token.empty())
      fail(ifEmpty);
    else
      moveTo(token.data() + token.size());
    return token;
  }

  BUFINFER_APART static const char *lineEnd(const char *place) {
    return place + std::strcspn(place, "\r\n");
  }

  /// The quote that closes the one at `open`, or null.
  static const char *stringEnd(const char *open) {
    for (const char *p = open + 1;; p += 2) {
      p += std::strcspn(p, "\"\\\n\v\f");
      if (*p != '\\' || p[1] == '\0')
        return *p == '"' ? p : nullptr;
    }
  }

  BUFINFER_APART std::string_view unescape(std::string_view raw) {
    decoded.clear();
    for (const char *p = raw.data(); p < raw.data() + raw.size(); ++p) {
      if (*p != '\\') {
        decoded += *p;
      } else if (const std::size_t known = std::string_view("\"\\nt").find(*++p);
                 known != std::string_view::npos) {
        decoded += "\"\\\n\t"[known];
      } else if (hexValue(p[0]) >= 0 && hexValue(p[1]) >= 0) {
        decoded += static_cast<char>((hexValue(p[0]) * 16) + hexValue(p[1]));
        ++p;
      } else {
        failAt(p - 1, "unknown escape in string literal");
      }
    }
    return decoded;
  }

  BUFINFER_APART void failExpecting(std::string_view token) {
    fail(concat({"expected '", token, "'"}));
  }

  const Source &source;
  const char *begin;
  const char *end;
  const char *at;
  const char *tokenEnd;
  std::string decoded;
  std::string brackets;
  SharedDiagnostic error;
};

} // namespace bufinfer::detail
