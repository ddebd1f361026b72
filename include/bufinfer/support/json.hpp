// Writes JSON into a string. Any bytes may be given as text; the output is always valid UTF-8.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/support/utf8.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace bufinfer {

/// Places the commas and escapes the strings; the caller balances the brackets.
///
///     JsonWriter(out).beginObject().key("name").string("%x").key("rank").number(2).endObject();
class JsonWriter {
public:
  explicit JsonWriter(std::string &output) : out(output) {}

  JsonWriter &beginObject() { return open("{"); }
  JsonWriter &endObject() { return close('}'); }
  JsonWriter &beginArray() { return open("["); }
  JsonWriter &endArray() { return close(']'); }
  /// The name of the next value in an object.
  JsonWriter &key(std::string_view name) {
    string(name);
    out += ':';
    afterValue = false;
    return *this;
  }

  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter &string(std::string_view text) {
    constexpr std::string_view hex = "0123456789abcdef";
    open("\"");
    while (!text.empty()) {
      const std::string_view character = detail::takeCharacter(text);
      const auto byte = static_cast<unsigned char>(character[0]);
      if (byte < ' ')
        out += {'\\', 'u', '0', '0', hex[byte >> 4U], hex[byte & 15U]};
      else if (byte == '"' || byte == '\\')
        out += {'\\', character[0]};
      else
        out += character;
    }
    return close('"');
  }
  JsonWriter &number(std::int64_t value) { return literal(std::to_string(value)); }
  JsonWriter &boolean(bool value) { return literal(value ? "true" : "false"); }
  JsonWriter &null() { return literal("null"); }

  /// `{"file", "line", "column"}`, or null where there is no source.
  JsonWriter &location(const Location &place) {
    if (place.line == 0)
      return null();
    beginObject().key("file").string(place.file).key("line").number(place.line);
    return key("column").number(place.column).endObject();
  }

  /// `{"message", "location", "notes": [{"message", "location"}]}`.
  JsonWriter &diagnostic(const Diagnostic &error) {
    beginMessage(error.message, error.location).key("notes").beginArray();
    for (const Note &note : error.notes)
      beginMessage(note.message, note.location).endObject();
    return endArray().endObject();
  }

  /// Starts the next value or key on a new line.
  JsonWriter &newline() { return open("\n"); }

private:
  JsonWriter &beginMessage(std::string_view message, const Location &place) {
    return beginObject().key("message").string(message).key("location").location(place);
  }

  JsonWriter &open(std::string_view text) {
    out += afterValue ? "," : "";
    out += text;
    afterValue = false;
    return *this;
  }
  JsonWriter &close(char last) {
    out += last;
    afterValue = true;
    return *this;
  }
  JsonWriter &literal(std::string_view text) {
    open(text);
    afterValue = true;
    return *this;
  }

  std::string &out;
  bool afterValue = false;
};

} // namespace bufinfer
