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
using benchmark::Phases;

constexpr const char *kUsage =
    R"(usage: benchmark [--no-mlir] INPUT...   times each phase; an INPUT is a file or SHAPE:N
       benchmark --first PHASE INPUT    times the first run of one phase
       benchmark --scaling [SHAPE...]   how much longer ten times the input takes
       benchmark --doors N              times each way into the library on N ops
       benchmark --print SHAPE:N        prints that module
shapes, with the N that gives about a million ops:
)";

constexpr std::array kPhases{"read-floor", "parse",   "verify",    "visit-floor", "query", "types",
                             "explain",    "analyze", "bufferize", "whole-job",   "print"};

std::string load(const std::string &input) {
  for (const benchmark::Shape &shape : benchmark::kShapes)
    if (input.starts_with(std::string(shape.name) + ':'))
      return benchmark::textOf(shape,
                               std::strtoul(input.c_str() + shape.name.size() + 1, nullptr, 10));
  std::ostringstream text;
  text << std::ifstream(input).rdbuf();
  return text.str();
}

/// Every run starts from a new engine. `bufferize` is the analysis, the types and the rewrite, and
/// `whole-job` also frees the buffers. False if the input cannot be timed.
bool timeOurs(const std::string &name, const std::string &text, Phases &phases) {
  const Registry registry = standardOps();
  const auto source = std::make_shared<const Source>(name, text);
  phases.time("parse", [&] { return parse(source, registry); });
  const Result<Module> module = parse(source, registry);
  const std::vector<Value> tensors = tensorValues(*module);
  if (!module || tensors.empty()) {
    std::fprintf(stderr, "%s",
                 module ? (name + ": no tensors\n").c_str() : module.error().str().c_str());
    return false;
  }
  const Options options{.allowUnknownOps = true};
  phases.time("read-floor", [&] { return std::count(text.begin(), text.end(), '%'); });
  phases.time("verify",
              [&] { return detail::ModuleVerifier(module->storage()).run(module->body()); });
  phases.time("visit-floor", [&] {
    std::size_t sum = 0;
    for (const Value value : tensors)
      sum += value.type().rank() + value.owner().operands().size();
    return sum;
  });
  phases.time("query", [&] { return ModuleEngine<>(*module).getBufferType(tensors.back()); });
  phases.time("types", [&] {
    ModuleEngine<> engine(*module);
    std::size_t typed = 0;
    for (const Value value : tensors)
      typed += engine.getBufferType(value) ? 1U : 0U;
    return typed;
  });
  phases.time("explain", [&] {
    ModuleEngine<> engine(*module);
    Explainer explainer(engine);
    std::size_t reasons = 0;
    for (const Value value : tensors)
      reasons += explainer.explain(value).reasons.size();
    return reasons;
  });
  phases.time("analyze", [&] { return analyze(*module, options); });
  phases.time("bufferize", [&] { return bufferize(*module, options); });
  phases.time("whole-job",
              [&] { return bufferize(*module, {.allowUnknownOps = true, .deallocate = true}); });
  phases.time("print", [&] {
    std::size_t bytes = 0;
    print(*module, [&](std::string_view piece) { bytes += piece.size(); });
    return bytes;
  });
  return true;
}

int compare(const std::vector<std::string> &inputs, bool withMlir,
            const std::string &firstRunOf = {}) {
  std::map<std::string, std::vector<double>> ratios;
  std::printf("input\tphase\tms\tMLIR ms\tratio\n");
  for (const std::string &input : inputs) {
    const std::string text = load(input);
    Phases ours{firstRunOf};
    Phases theirs{firstRunOf};
    if (!timeOurs(input, text, ours))
      return 1;
    if (withMlir)
      benchmark::timeMlir(text, theirs);
    for (const char *phase : kPhases) {
      if (!ours.seconds.contains(phase))
        continue;
      std::printf("%s\t%s\t%.4f", input.substr(input.rfind('/') + 1).c_str(), phase,
                  ours.seconds[phase] * 1e3);
      if (theirs.seconds.contains(phase))
        std::printf("\t%.4f\t%.1f", theirs.seconds[phase] * 1e3,
                    ratios[phase].emplace_back(theirs.seconds[phase] / ours.seconds[phase]));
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
  constexpr std::array phases{"parse",     "types",     "explain", "analyze",
                              "bufferize", "whole-job", "print"};
  std::printf("shape\tfrom\tto");
  for (const char *phase : phases)
    std::printf("\t%s", phase);
  for (const benchmark::Shape &shape : benchmark::kShapes) {
    if (!names.empty() && std::find(names.begin(), names.end(), shape.name) == names.end())
      continue;
    Phases before;
    for (std::size_t n = shape.largest / 100; n <= shape.largest; n *= 10) {
      Phases after;
      if (!timeOurs(std::string(shape.name), benchmark::textOf(shape, n), after))
        return 1;
      if (!before.seconds.empty()) {
        std::printf("\n%s\t%zu\t%zu", std::string(shape.name).c_str(), n / 10, n);
        for (const char *phase : phases)
          std::printf("\t%.1f", after.seconds[phase] / before.seconds[phase]);
        std::fflush(stdout);
      }
      before = std::move(after);
    }
  }
  std::printf("\n");
  return 0;
}

} // namespace

#ifndef BUFINFER_BENCHMARK_MLIR
void benchmark::timeMlir(const std::string & /*text*/, Phases & /*phases*/) {}
#endif

int main(int argc, char **argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string mode = !words.empty() && words[0].starts_with("--") ? words[0] : "";
  words.erase(words.begin(), words.begin() + (mode.empty() ? 0 : 1));
  if (mode == "--scaling")
    return scale(words);
  if (mode == "--first" && words.size() == 2)
    return compare({words[1]}, true, words[0]);
  if (mode == "--doors" && words.size() == 1) {
    benchmark::timeDoors(std::strtoul(words[0].c_str(), nullptr, 10));
    return 0;
  }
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
