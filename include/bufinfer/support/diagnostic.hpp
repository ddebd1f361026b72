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
    return line == 0 ? file : file + ':' + std::to_string(line) + ':' + std::to_string(column);
  }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, const Location &location) {
    return out << location.str();
  }
};

namespace detail {

/// One piece of a message: text, a number, or anything with a `str()`.
struct Piece {
  BUFINFER_APART Piece(const char *piece) : text(piece) {}
  BUFINFER_APART Piece(std::string_view piece) : text(piece) {}
  BUFINFER_APART Piece(std::string piece) : text(std::move(piece)) {}
  template <class T>
    requires std::is_integral_v<T>
  BUFINFER_APART Piece(T number) : text(std::to_string(number)) {}
  template <class T>
    requires requires(const T &t) { t.str(); }
  BUFINFER_APART Piece(const T &thing) : text(thing.str()) {}

  std::string text;
};

BUFINFER_APART inline std::string concat(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece &piece : pieces)
    text += piece.text;
  return text;
}

/// One labelled line, then the source line with a caret under the column.
BUFINFER_APART inline std::string render(const Location &location, std::string_view label,
                                         std::string_view text) {
  const std::string place = location.str();
  std::string out = concat({place, place.empty() ? "" : ": ", label, ": ", text, "\n"});
  if (location.excerpt.empty())
    return out;
  out += location.excerpt + '\n';
  for (const char c : std::string_view(location.excerpt).substr(0, location.caret))
    if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) // One column per UTF-8 character.
      out += c == '\t' ? '\t' : ' ';
  return out + "^\n";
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
    std::string out = detail::render(location, "error", message);
    for (const Note &note : notes)
      out += detail::render(note.location, "note", note.message);
    return out;
  }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out,
                                            const Diagnostic &diagnostic) {
    return out << diagnostic.str();
  }
};

} // namespace bufinfer
