// Times each phase in process, and MLIR's beside it where that is linked in.
#include "shapes.hpp"
#include "timer.hpp"

#include <bufinfer/bufinfer.hpp>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

using namespace bufinfer;
using benchmark::median;
using benchmark::Times;

constexpr const char *kUsage =
    R"(usage: benchmark [--no-mlir] INPUT...   times each phase; an INPUT is a file or SHAPE:N
       benchmark --scaling [SHAPE...]   how much longer ten times the input takes
       benchmark --builder N            builds N loops through the builder
       benchmark --print SHAPE:N        prints that module
shapes, with the N that gives about a million ops:
)";

constexpr std::array kPhases{"read-floor", "parse",   "verify",  "visit-floor", "query",
                             "types",      "explain", "analyze", "bufferize",   "print"};

std::string load(const std::string &input) {
  for (const benchmark::Shape &shape : benchmark::kShapes)
    if (input.starts_with(std::string(shape.name) + ':'))
      return benchmark::textOf(shape,
                               std::strtoul(input.c_str() + shape.name.size() + 1, nullptr, 10));
  std::ostringstream text;
  text << std::ifstream(input).rdbuf();
  return text.str();
}

/// Every run starts from a new engine. `bufferize` is the analysis, the types and the rewrite.
Times timeOurs(const std::string &name, const std::string &text) {
  const Registry registry = standardOps();
  const auto source = std::make_shared<const Source>(name, text);
  const Result<Module> module = parse(source, registry);
  const std::vector<Value> tensors = tensorValues(*module);
  if (!module || tensors.empty()) {
    std::fprintf(stderr, "%s",
                 module ? (name + ": no tensors\n").c_str() : module.error().str().c_str());
    return {};
  }
  const Options options{.allowUnknownOps = true};
  Times times;
  times["read-floor"] = median([&] { return std::count(text.begin(), text.end(), '%'); });
  times["parse"] = median([&] { return parse(source, registry); });
  times["verify"] =
      median([&] { return detail::ModuleVerifier(module->storage()).run(module->body()); });
  times["visit-floor"] = median([&] {
    std::size_t sum = 0;
    for (const Value value : tensors)
      sum += value.type().rank() + value.owner().operands().size();
    return sum;
  });
  times["query"] = median([&] { return ModuleEngine<>(*module).getBufferType(tensors.back()); });
  times["types"] = median([&] {
    ModuleEngine<> engine(*module);
    std::size_t typed = 0;
    for (const Value value : tensors)
      typed += engine.getBufferType(value) ? 1U : 0U;
    return typed;
  });
  times["explain"] = median([&] {
    ModuleEngine<> engine(*module);
    Explainer explainer(engine);
    std::size_t reasons = 0;
    for (const Value value : tensors)
      reasons += explainer.explain(value).reasons.size();
    return reasons;
  });
  times["analyze"] = median([&] { return analyze(*module, options); });
  times["bufferize"] = median([&] { return bufferize(*module, options); });
  times["print"] = median([&] {
    std::size_t bytes = 0;
    print(*module, [&](std::string_view piece) { bytes += piece.size(); });
    return bytes;
  });
  return times;
}

int compare(const std::vector<std::string> &inputs, bool withMlir) {
  std::map<std::string, std::vector<double>> ratios;
  std::printf("input\tphase\tms\tMLIR ms\tratio\n");
  for (const std::string &input : inputs) {
    const std::string text = load(input);
    Times ours = timeOurs(input, text);
    if (ours.empty())
      return 1;
    Times theirs = withMlir ? benchmark::timeMlir(text) : Times();
    for (const char *phase : kPhases) {
      std::printf("%s\t%s\t%.4f", input.substr(input.rfind('/') + 1).c_str(), phase,
                  ours[phase] * 1e3);
      if (theirs.contains(phase))
        std::printf("\t%.4f\t%.1f", theirs[phase] * 1e3,
                    ratios[phase].emplace_back(theirs[phase] / ours[phase]));
      std::printf("\n");
    }
  }
  for (const auto &[phase, all] : ratios) {
    double logs = 0;
    for (const double ratio : all)
      logs += std::log(ratio);
    std::printf("geometric mean\t%s\t\t\t%.1f (least %.1f)\n", phase.c_str(),
                std::exp(logs / double(all.size())), *std::min_element(all.begin(), all.end()));
  }
  return 0;
}

int scale(const std::vector<std::string> &names) {
#ifdef __GLIBC__
  // Otherwise repeated small runs reuse their pages, and only the large ones pay for new memory.
  mallopt(M_MMAP_THRESHOLD, 1 << 17);
#endif
  constexpr std::array phases{"parse", "types", "explain", "analyze", "bufferize", "print"};
  std::printf("shape\tfrom\tto");
  for (const char *phase : phases)
    std::printf("\t%s", phase);
  for (const benchmark::Shape &shape : benchmark::kShapes) {
    if (!names.empty() && std::find(names.begin(), names.end(), shape.name) == names.end())
      continue;
    Times before;
    for (std::size_t n = shape.largest / 100; n <= shape.largest; n *= 10) {
      Times after = timeOurs(std::string(shape.name), benchmark::textOf(shape, n));
      if (after.empty())
        return 1;
      if (!before.empty()) {
        std::printf("\n%s\t%zu\t%zu", std::string(shape.name).c_str(), n / 10, n);
        for (const char *phase : phases)
          std::printf("\t%.1f", after[phase] / before[phase]);
        std::fflush(stdout);
      }
      before = std::move(after);
    }
  }
  std::printf("\n");
  return 0;
}

int build(std::size_t loops) {
  std::size_t ops = 0;
  const double seconds = median([&] {
    Module module;
    Builder b(module);
    Context &types = b.context();
    func::function(
        b, "run", {types.tensor({64, 64}, types.f32()), types.index()}, [&](ValueRange arguments) {
          Value tensor = arguments[0];
          const Value n = arguments[1];
          for (std::size_t i = 0; i < loops; ++i)
            tensor = scf::forLoop(b, n, n, n, {tensor}, [&](Value iv, ValueRange carried) {
              const Value tile = tensor::extractSlice(b, carried[0], {iv, 0}, {8, 8});
              return tensor::insertSlice(b, tile, carried[0], {iv, 8}, {8, 8});
            })[0];
          return tensor;
        });
    ops = module.storage().ops.size();
    return module;
  });
  std::printf("builder\t%zu ops\t%.4f ms\t%.0f ns per op\n", ops, seconds * 1e3,
              seconds * 1e9 / double(ops));
  return 0;
}

} // namespace

#ifndef BUFINFER_BENCHMARK_MLIR
benchmark::Times benchmark::timeMlir(const std::string & /*text*/) { return {}; }
#endif

int main(int argc, char **argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string mode = !words.empty() && words[0].starts_with("--") ? words[0] : "";
  words.erase(words.begin(), words.begin() + (mode.empty() ? 0 : 1));
  if (mode == "--scaling")
    return scale(words);
  if (mode == "--builder" && words.size() == 1)
    return build(std::strtoul(words[0].c_str(), nullptr, 10));
  if (mode == "--print" && words.size() == 1)
    return std::fputs(load(words[0]).c_str(), stdout) < 0 ? 1 : 0;
  if ((mode.empty() || mode == "--no-mlir") && !words.empty())
    return compare(words, mode.empty());
  std::fputs(kUsage, stderr);
  for (const benchmark::Shape &shape : benchmark::kShapes)
    std::fprintf(stderr, "  %s:%zu  %s\n", std::string(shape.name).c_str(), shape.largest,
                 std::string(shape.description).c_str());
  return 2;
}
