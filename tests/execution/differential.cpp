// Generates programs, and checks that bufferization does not change what they print.
#include "execution/comparison.hpp"
#include "execution/generator.hpp"
#include "execution/reducer.hpp"

#include <charconv>
#include <iomanip>
#include <iostream>
#include <optional>
#include <utility>
#include <vector>

namespace {

using namespace execution;

constexpr std::string_view kUsage = R"(usage: differential FIRST-SEED [COUNT] [option...]
  --reduce      shrink each failing program and print it
  --lowerable   generate only ops that MLIR lowers directly to LLVM
  --mlir-frees  and only programs that MLIR's deallocation takes
  --demands     let arguments and to_buffer demand permuted layouts
Instead of checking:
  --program     print each program
  --expected    print what it prints under value semantics
  --bufferized  print it on memrefs; the exit status is 3 if the library may and does refuse it
  --setting=N   for --bufferized. 0, 2 and 4 are the inferred, identity and fully dynamic function
                boundaries; 1, 3 and 5 the same with --join=dynamic; 6 is --copy-before-write.
                By default the seeds take these in turn. 7 and 9 are --deallocate, 8 and 10 --arena.
)";

struct Call {
  std::vector<std::uint64_t> numbers;
  std::string_view mode;
  GeneratorOptions generator;
  std::optional<unsigned> setting;
};

template <class Number> bool readNumber(std::string_view text, Number &number) {
  const char *const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(end - text.size(), end, number);
  return error == std::errc() && stop == end;
}

bool read(std::string_view argument, Call &call) {
  if (argument == "--lowerable")
    return call.generator.lowerable = true;
  if (argument == "--mlir-frees")
    return call.generator.mlirFrees = true;
  if (argument == "--demands")
    return call.generator.demands = true;
  if (constexpr std::string_view flag = "--setting="; argument.starts_with(flag))
    return readNumber(argument.substr(flag.size()), call.setting.emplace()) &&
           call.setting < kSettings;
  for (const std::string_view mode : {"--reduce", "--program", "--bufferized", "--expected"})
    if (argument == mode)
      return std::exchange(call.mode, mode).empty();
  return readNumber(argument, call.numbers.emplace_back()) && call.numbers.size() <= 2;
}

void printReduced(const std::string &program, std::uint64_t seed, const Comparison &failure) {
  const std::string small = reduce(
      program, [&](const std::string &text) { return compare(text, seed).stage == failure.stage; });
  std::cout << small << "// " << compare(small, seed).str() << "\n\n";
}

int check(const Call &call, std::uint64_t first, std::uint64_t count) {
  std::uint64_t failed = 0;
  std::uint64_t refused = 0;
  std::uint64_t writes = 0;
  std::uint64_t inPlace = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::string program = generateProgram(seed, call.generator);
    const Comparison result = compare(program, seed);
    writes += result.writes;
    inPlace += result.writesInPlace;
    if (result.agrees())
      continue;
    ++(result.isRefusal() ? refused : failed);
    std::cout << "seed " << seed << ": " << result.str() << '\n' << std::flush;
    if (call.mode == "--reduce" && result.stage != "invalid" && !result.isRefusal())
      printReduced(program, seed, result);
  }
  if (writes != 0)
    std::cout << inPlace << " of " << writes << " writes are in place (" << std::fixed
              << std::setprecision(1) << 100.0 * double(inPlace) / double(writes) << "%)\n";
  std::cout << count - failed - refused << " passed, " << refused << " refused, " << failed
            << " failed\n";
  return failed == 0 ? 0 : 1;
}

int list(const Call &call, std::uint64_t first, std::uint64_t count) {
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    Listing listing{generateProgram(seed, call.generator)};
    if (call.mode == "--bufferized")
      listing = bufferizedText(listing.text,
                               call.setting.value_or(unsigned(seed % kSettingsWithoutFrees)));
    else if (call.mode == "--expected")
      listing = expectedOutput(listing.text);
    if (!listing.failure.agrees()) {
      std::cerr << "seed " << seed << ": " << listing.failure.str() << '\n';
      return listing.failure.isRefusal() ? 3 : 1;
    }
    std::cout << (seed == first ? "" : "// -----\n") << listing.text;
  }
  return 0;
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
  const bool checks = call.mode.empty() || call.mode == "--reduce";
  return checks ? check(call, first, count) : list(call, first, count);
}
