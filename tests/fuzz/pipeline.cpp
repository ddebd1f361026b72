// A libFuzzer target for the parser and all behind it. With Clang, build the target `fuzz_pipeline`
// and run `fuzz_pipeline -max_len=6000 -timeout=10 FOLDER` on a scratch folder of small MLIR files.
#include "fuzz/mutator.hpp"
#include "fuzz/promises.hpp"

#include <cstdio>
#include <cstdlib>

namespace {

std::string_view textOf(const std::uint8_t *data, std::size_t size) {
  return {reinterpret_cast<const char *>(data), size};
}

std::size_t store(const std::string &text, std::uint8_t *data, std::size_t room) {
  return text.copy(reinterpret_cast<char *>(data), room);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t *data, std::size_t size, std::size_t room);

int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  static fuzz::Promises promises;
  const std::string_view text = textOf(data, size);
  const std::string broken = promises.brokenBy(text, std::hash<std::string_view>()(text));
  if (broken.empty())
    return 0;
  std::fprintf(stderr, "BROKEN: %s\n", broken.c_str());
  std::abort();
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t *data, std::size_t size, std::size_t room,
                                    unsigned seed) {
  if (seed % 5 == 0)
    return LLVMFuzzerMutate(data, size, room);
  const std::string_view text = textOf(data, size);
  return store(fuzz::Mutator(seed).mutate(text, text), data, room);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t *data, std::size_t size,
                                      const std::uint8_t *donor, std::size_t donorSize,
                                      std::uint8_t *out, std::size_t room, unsigned seed) {
  return store(fuzz::Mutator(seed).mutate(textOf(data, size), textOf(donor, donorSize)), out, room);
}
}
// NOLINTEND(readability-identifier-naming)
