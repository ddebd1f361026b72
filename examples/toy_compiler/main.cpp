// A compiler with an IR of its own plans two programs, runs them on buffers, and compares the
// results with what the programs mean.
#include "builder.hpp"
#include "execute.hpp"

#include <cstdio>

namespace {

using toy::Block;
using toy::Builder;
using toy::Tensors;

/// Each of the steps computes a row of a cache from the one before. The number of steps is known
/// only at run time.
void buildDecoder(Builder &b) {
  const toy::Function *step = b.function("step", {{8, 4}}, [&](const Block &body) {
    const auto *cache = body.arguments[0];
    const auto *last = Builder::named("last", b.slice(cache, 0, {&body, 0}, 1));
    const auto *bias = Builder::named("bias", b.broadcast(b.constant({1}, 7), {0}, {1, 4}));
    const auto *row = Builder::named("row", b.add(last, bias));
    return Tensors{Builder::named("updated", b.update(row, cache, 0, {&body, 1}))};
  });
  b.function("main", {}, [&](const Block &body) {
    const auto *empty = Builder::named("cache", b.ramp({8, 4}, {}));
    const auto *cache = b.loop({&body, 0}, {empty}, [&](const Block &loop) {
      return b.branch(
          {&loop, 0}, [&](const Block &) { return b.call(step, {&loop, 0}, loop.arguments); },
          [&](const Block &) { return Tensors{b.accumulate(loop.arguments[0])}; });
    })[0];
    const Tensors heads = b.split(cache, 1, {2, 2});
    const auto *sum = Builder::named("sum", b.add(heads[0], Builder::named("head", heads[1])));
    const auto *joined = Builder::named("joined", b.concat({sum, b.ramp({8, 1}, {})}, 1));
    const auto *turned = Builder::named("turned", b.transpose(joined, {1, 0}));
    return Tensors{Builder::named("flat", b.reshape(turned, {24}))};
  });
}

/// The kernel wants column-major matrices in the memory of its side. A new buffer can be made so at
/// once, but the constant must be transferred.
void buildKernelCalls(Builder &b) {
  using toy::Side;
  b.function("main", {}, [&](const Block &) {
    const auto *input = Builder::named("input", b.ramp({4, 4}, {}));
    const auto *square = Builder::named("square", b.matmul(input, input, Side::Host));
    const auto *uploaded = Builder::named("uploaded", b.move(square, Side::Device));
    const auto *weights = Builder::named("weights", b.constant({4, 8}, 1));
    const auto *product = Builder::named("product", b.matmul(uploaded, weights, Side::Device));
    return Tensors{Builder::named("output", b.move(product, Side::Host))};
  });
}

void printPlan(const toy::Program &program, const bufinfer::Plan &plan) {
  for (const toy::Tensor &tensor : program.tensors) {
    if (tensor.name.starts_with('%'))
      continue;
    const bufinfer::ValuePlan value = plan.value(&tensor);
    std::printf("  %-8s %s%s\n", tensor.name.c_str(), value.type.str().c_str(),
                value.home ? ", computed where it ends up" : "");
  }
  for (const bufinfer::PlannedCopy &copy : plan.copies())
    if (copy.placement == bufinfer::Placement::Copied)
      std::printf("  %s is copied: %s\n", copy.value.as<toy::Tensor>()->name.c_str(),
                  std::string(wordsFor(copy.reason)).c_str());
}

bool show(const char *title, void (*build)(Builder &)) {
  toy::Program program;
  Builder builder(program);
  build(builder);

  bufinfer::Context context;
  const bufinfer::Result<toy::Compiled> compiled = toy::compile(program, context);
  if (!compiled) {
    std::printf("%s", compiled.error().str().c_str());
    return false;
  }
  std::printf("%s\n", title);
  printPlan(program, compiled->plan);

  const std::int64_t steps = 7;
  const toy::Outcome outcome = toy::execute(*compiled, steps, {});
  const auto print = [](const char *what, std::int64_t number) {
    std::printf("  %-18s %s\n", what, std::to_string(number).c_str());
  };
  print("allocations", outcome.traffic.allocations);
  print("bytes copied", outcome.traffic.copiedBytes);
  print("bytes transferred", outcome.traffic.transferredBytes);
  print("bytes at the peak", outcome.traffic.peakBytes);
  print("bytes leaked", outcome.traffic.heldBytes);
  const bool agrees = outcome.fault.empty() && outcome.results == toy::evaluate(program, steps, {});
  std::printf("  The result is %s.%s\n", agrees ? "right" : "wrong", outcome.fault.c_str());
  return agrees;
}

} // namespace

int main() {
  const bool decodes = show("A decoder with a cache:", buildDecoder);
  const bool multiplies =
      show("Host and device memory, with a column-major kernel:", buildKernelCalls);
  return decodes && multiplies ? 0 : 1;
}
