// Short ways to state a few lines of IR, and to ask for its types.
#pragma once

#include "bufinfer/bufinfer.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {

/// `ops` as the body of `@f`, with `others` beside it. `!t` is `tensor<4xf32>`, `!h` its half and
/// `!m` a 4x4 matrix. The first line of `ops` is line 1.
inline std::string inF(const std::string &ops, const std::string &others = "") {
  return "!t = tensor<4xf32> !h = tensor<2xf32> !m = tensor<4x4xf32> "
         "func.func @f(%t: !t, %u: !t, %m: !m, %x: f32, %i: index, %c: i1) { "
         "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index "
         "%c4 = arith.constant 4 : index " +
         ops + "\nreturn }\n" + others;
}

inline Module parsed(const std::string &text, const Registry &registry) {
  Result<Module> module = parse(text, registry);
  INFO(module.error().str());
  REQUIRE(static_cast<bool>(module));
  return std::move(*module);
}

inline Module parsed(const std::string &text) {
  static const Registry registry = standardOps();
  return parsed(text, registry);
}

inline Value named(const Module &module, std::string_view name) {
  const Value value = findValue(module, name);
  INFO(name);
  REQUIRE(static_cast<bool>(value));
  return value;
}

inline std::string spelled(const Result<MemRefType> &type) {
  return type ? type->str() : type.error().message;
}

/// The type of the value `name` if all is in place, or the error.
inline std::string predicted(const std::string &text, std::string_view name,
                             const Options &options = {}) {
  const Module module = parsed(text);
  return spelled(ModuleEngine<>(module, options).getBufferType(named(module, name)));
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t found = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++found;
  return found;
}

/// `part` if `text` holds it, and otherwise `text`, for a failed check to show.
inline std::string within(const std::string &text, const std::string &part) {
  return text.find(part) == std::string::npos ? text : part;
}

#define CHECK_HAS(text, part) CHECK(::bufinfer::test::within(text, part) == (part))

} // namespace bufinfer::test
