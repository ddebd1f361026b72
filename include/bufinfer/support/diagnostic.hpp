// Errors as values: a message, where it applies, and notes that point elsewhere.
#pragma once

#include "bufinfer/support/inlining.hpp"
#include "bufinfer/support/streams.hpp"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bufinfer {

/// A place in a source text. It owns its data, so it outlives the IR.
struct Location {
  std::string file{};
  std::uint32_t line = 0;   ///< From 1; 0 where there is no source.
  std::uint32_t column = 0; ///< From 1, in bytes.
  std::string excerpt{};    ///< The source line, cut if it is very long.
  std::uint32_t caret = 0;  ///< Where `column` falls in `excerpt`.

  /// `file:line:column`, or as much of it as is known.
  std::string str() const {
    std::string out;
    appendTo(out);
    return out;
  }
  void appendTo(std::string &out) const {
    out += file;
    if (line != 0)
      (((out += ':') += std::to_string(line)) += ':') += std::to_string(column);
  }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, const Location &location) {
    return out << location.str();
  }
};

namespace detail {

/// One piece of a message: text, a number, or anything with a `str()`. It only refers to what it is
/// made from, so a message costs its caller no strings to make and destroy. Use it as a parameter.
class Piece {
public:
  BUFINFER_APART Piece(const char *piece) : text(piece) {}
  BUFINFER_APART Piece(std::string_view piece) : text(piece) {}
  BUFINFER_APART Piece(const std::string &piece) : text(piece) {}
  template <class T>
    requires std::is_integral_v<T> || requires(const T &t) { t.str(); }
  BUFINFER_APART Piece(const T &piece) : thing(&piece), spell(spellAs<T>) {}

  void appendTo(std::string &out) const {
    if (spell)
      out += spell(thing);
    else
      out += text;
  }

private:
  template <class T> static std::string spellAs(const void *piece) {
    if constexpr (std::is_integral_v<T>)
      return std::to_string(*static_cast<const T *>(piece));
    else
      return std::string(static_cast<const T *>(piece)->str());
  }

  std::string_view text;
  const void *thing = nullptr;
  std::string (*spell)(const void *) = nullptr;
};

BUFINFER_APART inline std::string concat(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece &piece : pieces)
    piece.appendTo(text);
  return text;
}

/// Appends `file:line:column: label: text`.
BUFINFER_APART inline void renderLine(std::string &out, const Location &location,
                                      std::string_view label, std::string_view text) {
  location.appendTo(out);
  if (!location.file.empty() || location.line != 0)
    out += ": ";
  (((out += label) += ": ") += text) += '\n';
}

/// Appends that line, then the source line with a caret under the column.
BUFINFER_APART inline void render(std::string &out, const Location &location,
                                  std::string_view label, std::string_view text) {
  renderLine(out, location, label, text);
  if (location.excerpt.empty())
    return;
  (out += location.excerpt) += '\n';
  for (const char c : std::string_view(location.excerpt).substr(0, location.caret))
    if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) // One column per UTF-8 character.
      out += c == '\t' ? '\t' : ' ';
  out += "^\n";
}

} // namespace detail

struct Note {
  Location location;
  std::string message;
};

struct Diagnostic {
  Location location{};
  std::string message{};
  std::vector<Note> notes{};

  /// `file:line:column: error: ...`, with source lines, carets and notes.
  std::string str() const {
    std::string out;
    detail::render(out, location, "error", message);
    for (const Note &note : notes)
      detail::render(out, note.location, "note", note.message);
    return out;
  }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out,
                                            const Diagnostic &diagnostic) {
    return out << diagnostic.str();
  }
};

} // namespace bufinfer
