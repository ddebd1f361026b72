// Tells when two texts spell the same type or attribute of a dialect, whose grammar is unknown.
// They do if they differ only in spacing, in aliases, or as `#d.name<...>` and `#d<name<...>>`.
#pragma once

#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/shared.hpp"
#include "bufinfer/types/context.hpp"

#include <memory>
#include <string>

namespace bufinfer::detail {

/// Each text is reduced to a *key*, in which those differences are gone. A dialect's type or
/// attribute inside another is replaced by the number of its own key, so keys stay short.
class DialectSpellings {
public:
  /// Aliases stop being expanded once that has taken this many bytes.
  explicit DialectSpellings(std::uint64_t bytes) : budget(bytes) {}

  /// Both texts must outlive this object, as must those given to `first`.
  void defineAlias(std::string_view name, std::string_view text) { aliases[name] = {text}; }

  /// The first text seen that means the same as `text`. A key is never printed, because only the
  /// dialect knows which spellings it can read.
  BUFINFER_APART std::string_view first(std::string_view text) {
    if (const std::string_view *known = firstByText.find(text))
      return *known;
    std::string_view &earliest = firstByKey[keep(keyOf(text, 0)).text()];
    if (earliest.empty())
      earliest = text;
    return firstByText[text] = earliest;
  }

private:
  struct Alias {
    std::string_view text{};
    bool isKey = false; ///< The text is reduced when it is first needed.
  };

  struct Bracket {
    char closer;
    /// Where the key of the dialect's type or attribute that this bracket ends starts, if it does.
    std::size_t start = std::string::npos;
    bool isDotted = false; ///< As in `#d.name<`, whose key has a second bracket open.
  };

  std::string keyOf(std::string_view text, unsigned depth) {
    std::string key;
    Vector<Bracket> open;
    bool inShape = false; // The key ends in something like `4x8`.
    for (std::size_t at = 0; at < text.size();) {
      const char c = text[at];
      const std::string_view token = text.substr(at, tokenSize(text.substr(at)));
      const char before = at == 0 ? ' ' : text[at - 1];
      at += token.size();
      const char next = at < text.size() ? text[at] : ' ';
      if (isBlank(c)) {
        // Spacing counts only where it parts two words. `4 x f32` is `4xf32`.
        const bool partsWords =
            !key.empty() && continuesIdentifier(key.back()) && continuesIdentifier(next);
        const bool partsSizes = partsWords && inShape && (next == 'x' || key.back() == 'x');
        if (partsWords && !partsSizes)
          key += ' ';
        continue;
      }
      inShape = token.find_first_not_of("0123456789x?") == std::string_view::npos &&
                (c != 'x' || inShape);
      if ((c == '!' || c == '#') && next == '<') {
        open.push_back({'>', key.size(), appendName(key, token)});
        key += '<';
        ++at;
      } else if (c == '!' || c == '#') {
        appendWithoutBody(key, token, depth);
      } else {
        key += token;
        if (c != '>' || before != '-')
          noteBracket(c, key, open);
      }
    }
    return key;
  }

  void noteBracket(char c, std::string &key, Vector<Bracket> &open) {
    if (const std::size_t kind = std::string_view("<([{").find(c); kind != std::string_view::npos) {
      open.push_back({">)]}"[kind]});
    } else if (!open.empty() && c == open.back().closer) {
      if (open.back().isDotted)
        key += '>';
      if (open.back().start != std::string::npos)
        abbreviate(key, open.back().start);
      open.pop_back();
    }
  }

  /// Appends `#d` as it is, and `#d.name` as `#d<name`. True in the second case.
  static bool appendName(std::string &key, std::string_view name) {
    const std::size_t dot = name.find('.');
    key += name;
    if (dot != std::string_view::npos)
      key[key.size() - name.size() + dot] = '<';
    return dot != std::string_view::npos;
  }

  /// `#d.name`, or an alias.
  void appendWithoutBody(std::string &key, std::string_view name, unsigned depth) {
    const Alias *alias = aliases.find(name);
    if (alias && !alias->isKey && depth < limits::kAttributeDepth) {
      // Until its key is known, an alias that mentions itself stands for its own name.
      const std::string_view text = exchange(aliases[name], {name, true}).text;
      const std::string_view reduced = keep(keyOf(text, depth + 1)).text();
      alias = &(aliases[name] = {reduced, true});
    }
    if (alias && alias->isKey && alias->text.size() <= budget) {
      budget -= alias->text.size();
      key += alias->text;
    } else if (const std::size_t start = key.size(); appendName(key, name)) {
      abbreviate(key += '>', start);
    }
  }

  /// Replaces the end of `key`, from `start` on, by a number between bytes that no text has.
  void abbreviate(std::string &key, std::size_t start) {
    const std::uint32_t number = keep(std::string_view(key).substr(start)).id();
    key.resize(start);
    appendNumber(key += '\0', number);
    key += '\0';
  }

  static bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

  /// Of the run of blanks, the string, the word or the one other character that starts `text`.
  static std::size_t tokenSize(std::string_view text) {
    const char c = text[0];
    const bool isName = c == '!' || c == '#';
    std::size_t size = 1;
    if (c == '"') {
      while (size < text.size() && text[size] != '"')
        size += text[size] == '\\' ? 2U : 1U;
      return size + 1;
    }
    const auto continues = [&](char next) {
      if (isBlank(c))
        return isBlank(next);
      return (isName || continuesIdentifier(c)) &&
             (continuesIdentifier(next) || (isName && next == '-'));
    };
    while (size < text.size() && continues(text[size]))
      ++size;
    return size;
  }

  /// Gives a key an address and a number.
  Attribute keep(std::string_view key) {
    if (!keys)
      keys = makeShared<Context>();
    return keys->string(key);
  }

  std::uint64_t budget;
  std::shared_ptr<Context> keys; ///< Apart from the module's, so that they end with the reading.
  TextMap<Alias> aliases;
  TextMap<std::string_view> firstByText;
  TextMap<std::string_view> firstByKey;
};

} // namespace bufinfer::detail
