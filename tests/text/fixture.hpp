// Tables of texts that are read and printed back, or refused.
#pragma once

#include "bufinfer/dialects/standard.hpp"
#include "bufinfer/text/parser.hpp"
#include "bufinfer/text/printer.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {

/// The text as printed after reading, or else `line:column: message`.
inline std::string reprinted(std::string text) {
  static const Registry registry = standardOps();
  const Result<Module> module = parse(std::move(text), registry);
  if (module)
    return print(*module);
  const Location &place = module.error().location;
  return detail::concat({place.line, ":", place.column, ": ", module.error().message});
}

/// The text around each row of a table.
struct Frame {
  std::string before{};
  std::string after{};

  std::string around(std::string_view row) const { return before + std::string(row) + after; }
};

inline Frame inFunction(std::string_view arguments) {
  return {"func.func @f(" + std::string(arguments) + ") {\n", "\nfunc.return\n}\n"};
}
inline Frame asAttribute() { return {"\"a.b\"() {x = ", "} : () -> ()\n"}; }

struct Reading {
  Reading(const char *text, const char *printed = nullptr)
      : text(text), printed(printed ? printed : text) {}

  const char *text;
  const char *printed;
};

struct Refusal {
  const char *text;
  const char *message;
};

/// Each row prints as given, spaces aside, and what is printed reads back as itself.
inline void checkReadings(const Frame &frame, std::initializer_list<Reading> rows) {
  const auto squeezed = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    return text;
  };
  for (const Reading &row : rows) {
    const std::string printed = reprinted(frame.around(row.text));
    INFO(printed);
    CHECK(squeezed(printed) == squeezed(frame.around(row.printed)));
    CHECK(reprinted(printed) == printed);
  }
}

/// `text` is refused, with a location and these words.
inline void checkRefusal(std::string text, std::string_view message) {
  const std::string outcome = reprinted(std::move(text));
  INFO(outcome.substr(0, 500));
  CHECK((outcome[0] >= '1' && outcome[0] <= '9'));
  CHECK(outcome.find(message) != std::string::npos);
}

inline void checkRefusals(const Frame &frame, std::initializer_list<Refusal> rows) {
  for (const Refusal &row : rows) {
    INFO(row.text);
    checkRefusal(frame.around(row.text), row.message);
  }
}

} // namespace bufinfer::test
