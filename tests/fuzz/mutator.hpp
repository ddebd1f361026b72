// Damages MLIR text a token or a line at a time, so that much of it still gets past the parser.
#pragma once

#include "execution/random.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace fuzz {

class Mutator {
public:
  explicit Mutator(std::uint64_t seed) : random(seed) {}

  /// The slips of an editor: cuts the text short, drops a token or swaps two.
  std::string damage(std::string_view text) {
    const Pieces tokens = tokensOf(text);
    if (tokens.empty())
      return std::string(text);
    const std::string_view token = pick(tokens);
    switch (random.below(8)) {
    case 0:
      return std::string(text.substr(0, random.below(text.size())));
    case 1:
    case 2:
      return replaced(text, token, "");
    case 3:
      return swapped(text, token, pick(tokens));
    default:
      return swapped(text, token, pickLike(tokens, token));
    }
  }

  /// Any change. New tokens and lines come from `donor`, which may be the text itself.
  std::string mutate(std::string_view text, std::string_view donor) {
    const bool byLine = random.chance(25);
    const Pieces pieces = byLine ? linesOf(text) : tokensOf(text);
    const Pieces gifts = byLine ? linesOf(donor) : tokensOf(donor);
    if (pieces.empty() || gifts.empty())
      return std::string(donor);
    const std::string_view piece = pick(pieces);
    switch (random.below(byLine ? 4 : 12)) {
    case 0:
      return replaced(text, piece, "");
    case 1:
      return swapped(text, piece, pick(pieces));
    case 2:
      return replaced(text, piece, std::string(pick(gifts)).append(" ").append(piece));
    case 3:
      return replaced(text, piece, pick(gifts));
    case 4:
      return replaced(text, pickLike(pieces, "0"), boundary());
    case 5:
      return everywhere(text, pieces, pickLike(pieces, "0"), boundary());
    case 6:
      return everywhere(text, pieces, piece, pickLike(gifts, piece));
    case 7:
    case 8:
      return replaced(text, piece, pickLike(gifts, piece));
    default:
      return replaced(text, pickLike(pieces, "%"), pickLike(pieces, "%"));
    }
  }

private:
  using Pieces = std::vector<std::string_view>; ///< Views into one text.

  static bool isDigit(char c) { return c >= '0' && c <= '9'; }
  static bool isWord(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
  }
  static bool isSigil(char c) { return c == '%' || c == '@' || c == '^' || c == '#' || c == '!'; }

  /// Tokens of one kind can often stand in for each other.
  static char kindOf(std::string_view token) {
    if (isDigit(token[0]) || token[0] == '?')
      return '0';
    if (isWord(token[0]))
      return token.find('.') == std::string_view::npos ? 'a' : '.';
    return isSigil(token[0]) ? token[0] : ',';
  }

  /// A shape falls apart into its sizes, each `x`, and its element type.
  static Pieces tokensOf(std::string_view text) {
    Pieces tokens;
    for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
      const char first = text[at];
      const bool separates = first == 'x' && !tokens.empty() && kindOf(tokens.back()) == '0';
      if (!separates && (isWord(first) || isSigil(first)))
        while (end < text.size() && (isDigit(first) ? isDigit(text[end]) : isWord(text[end])))
          ++end;
      if (first != ' ' && first != '\n')
        tokens.push_back(text.substr(at, end - at));
    }
    return tokens;
  }

  static Pieces linesOf(std::string_view text) {
    Pieces lines;
    for (std::size_t at = 0; at < text.size(); at += lines.back().size())
      lines.push_back(text.substr(at, std::min(text.find('\n', at), text.size()) - at + 1));
    return lines;
  }

  static std::size_t offsetOf(std::string_view text, std::string_view piece) {
    return static_cast<std::size_t>(piece.data() - text.data());
  }

  static std::string replaced(std::string_view text, std::string_view piece, std::string_view by) {
    return std::string(text).replace(offsetOf(text, piece), piece.size(), by);
  }

  static std::string swapped(std::string_view text, std::string_view a, std::string_view b) {
    if (a.data() > b.data())
      std::swap(a, b);
    return replaced(text, b, a).replace(offsetOf(text, a), a.size(), b);
  }

  /// Changing all mentions of a size or a type at once tends to keep a program valid.
  static std::string everywhere(std::string_view text, const Pieces &tokens, std::string_view old,
                                std::string_view by) {
    std::string made;
    std::size_t copied = 0;
    for (const std::string_view token : tokens)
      if (token == old) {
        made.append(text.substr(copied, offsetOf(text, token) - copied)).append(by);
        copied = offsetOf(text, token) + token.size();
      }
    return made.append(text.substr(copied));
  }

  std::string_view pick(const Pieces &pieces) { return random.oneOf(pieces); }

  /// A token of the model's kind, if there is one.
  std::string_view pickLike(const Pieces &tokens, std::string_view model) {
    Pieces alike = tokens;
    std::erase_if(alike, [&](std::string_view token) { return kindOf(token) != kindOf(model); });
    return pick(alike.empty() ? tokens : alike);
  }

  std::string_view boundary() {
    return pick({"0", "1", "2", "-1", "?", "64", "65", "2147483648", "4294967295", "4294967296",
                 "4611686018427387904", "9223372036854775807", "-9223372036854775807",
                 "-9223372036854775808", "18446744073709551616"});
  }

  execution::Random random;
};

} // namespace fuzz
