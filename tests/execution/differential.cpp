// Generates programs, and checks that bufferization does not change what they print.
#include "execution/comparison.hpp"
#include "execution/generator.hpp"
#include "execution/reducer.hpp"

#include <charconv>
#include <iomanip>
#include <iostream>
#include <utility>
#include <vector>

namespace {

using namespace execution;

constexpr std::string_view kUsage = R"(usage: differential FIRST-SEED [COUNT] [option...]
  --reduce      shrink each failing program and print it
  --lowerable   generate only ops that MLIR lowers directly to LLVM
Instead of checking:
  --program     print each program
  --bufferized  print it on memrefs, under one of the settings in turn
  --expected    print what it prints under value semantics
)";

struct Call {
  std::vector<std::uint64_t> numbers;
  std::string_view mode;
  GeneratorOptions generator;
};

bool read(std::string_view argument, Call &call) {
  if (argument == "--lowerable")
    return call.generator.lowerable = true;
  for (const std::string_view mode : {"--reduce", "--program", "--bufferized", "--expected"})
    if (argument == mode)
      return std::exchange(call.mode, mode).empty();
  const char *const end = argument.data() + argument.size();
  const auto [stop, error] =
      std::from_chars(end - argument.size(), end, call.numbers.emplace_back());
  return error == std::errc() && stop == end && call.numbers.size() <= 2;
}

void printReduced(const std::string &program, std::uint64_t seed, const Comparison &failure) {
  const std::string small = reduce(
      program, [&](const std::string &text) { return compare(text, seed).stage == failure.stage; });
  std::cout << small << "// " << compare(small, seed).str() << "\n\n";
}

int check(const Call &call, std::uint64_t first, std::uint64_t count) {
  std::uint64_t failed = 0;
  std::uint64_t writes = 0;
  std::uint64_t inPlace = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::string program = generateProgram(seed, call.generator);
    const Comparison result = compare(program, seed);
    writes += result.writes;
    inPlace += result.writesInPlace;
    if (result.agrees())
      continue;
    ++failed;
    std::cout << "seed " << seed << ": " << result.str() << '\n' << std::flush;
    if (call.mode == "--reduce" && result.stage != "invalid")
      printReduced(program, seed, result);
  }
  if (writes != 0)
    std::cout << inPlace << " of " << writes << " executed writes ran in place (" << std::fixed
              << std::setprecision(1) << 100.0 * double(inPlace) / double(writes) << "%)\n";
  std::cout << count - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}

} // namespace

int main(int argc, char **argv) {
  Call call;
  bool understood = true;
  for (int i = 1; i < argc; ++i)
    understood = understood && read(argv[i], call);
  if (!understood || call.numbers.empty()) {
    std::cerr << kUsage;
    return 2;
  }
  const std::uint64_t first = call.numbers[0];
  const std::uint64_t count = call.numbers.size() > 1 ? call.numbers[1] : 1;
  if (call.mode.empty() || call.mode == "--reduce")
    return check(call, first, count);
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::string program = generateProgram(seed, call.generator);
    std::cout << (seed == first ? "" : "// -----\n");
    if (call.mode == "--program")
      std::cout << program;
    else if (call.mode == "--bufferized")
      std::cout << bufferizedText(program, unsigned(seed % kSettings));
    else
      std::cout << compare(program).printed;
  }
}
