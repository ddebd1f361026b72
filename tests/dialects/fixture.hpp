// What a few lines of IR become on buffers.
#pragma once

#include "ir/fixture.hpp"

namespace bufinfer::test {

/// The bufferized module as text, which must read back and verify; or else the error.
inline std::string onBuffers(const std::string &text) {
  const Module module = parsed(text);
  const Result<Bufferized> result = bufferize(module, {.boundary = BoundaryLayout::Identity});
  return result ? print(parsed(print(result->module))) : result.error().message;
}

} // namespace bufinfer::test
