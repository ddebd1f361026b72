// What a few lines of IR are rewritten to, in a form that a test can state.
#pragma once

#include "analysis/fixture.hpp"

namespace bufinfer::test {

/// The new module as text, or the error. It must verify, read back, and have the predicted types.
inline std::string rewritten(const std::string &text,
                             const Options &options = {.boundary = kIdentity},
                             const BufferOps &ops = standardBufferOps()) {
  const Module module = parsed(text);
  const std::string before = print(module);
  const Result<Bufferized> result = bufferize(module, options, ops);
  CHECK(print(module) == before);
  if (!result)
    return result.error().message;
  CHECK(verify(result->module).error().message == kNothing);
  const Analysis analysis = *analyze(module, options);
  CHECK(checkPlan(analysis.plan()).error().message == kNothing);
  ModuleEngine<> engine(module, options, &analysis.decisions());
  for (const Value value : tensorValues(module))
    if (const Value buffer = result->bufferOf(value)) {
      CHECK(buffer.type().str() == spelled(analysis.getBufferType(value)));
      CHECK(buffer.type().str() == spelled(engine.getBufferType(value)));
    }
  return print(parsed(print(result->module)));
}

/// The memref, linalg and bufferization ops of a text, in order; the first without their prefix.
inline std::string opsOf(const std::string &text) {
  std::string names;
  walk(parsed(text), [&](Op op) {
    const std::string_view name = op.name();
    if (name.starts_with("memref.") || name.starts_with("bufferization.") ||
        (name.starts_with("linalg.") && !op.parent().name().starts_with("linalg.")))
      names.append(names.empty() ? "" : " ")
          .append(name.substr(name.starts_with("memref.") ? 7 : 0));
  });
  return names;
}

inline std::string opsFor(const std::string &ops, const std::string &others = "") {
  return opsOf(rewritten(inF(ops, others)));
}

} // namespace bufinfer::test
