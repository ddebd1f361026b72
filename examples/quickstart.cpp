// Builds a loop that carries a moving window, and prints the buffer type of each tensor.
#include <bufinfer/analysis/analysis.hpp>
#include <bufinfer/dialects/arith.hpp>
#include <bufinfer/dialects/func.hpp>
#include <bufinfer/dialects/scf.hpp>
#include <bufinfer/dialects/tensor.hpp>
#include <bufinfer/ir/walk.hpp>

#include <cstdio>

using namespace bufinfer;

int main() {
  Module module;
  Builder b(module);
  Context &types = b.context();

  func::function(b, "slide", {types.index()}, [&](ValueRange arguments) {
    const Value one = arith::index(b, 1);
    const Value image = b.name(tensor::empty(b, types.tensor({64, 64}, types.f32())), "image");
    const Value first = b.name(tensor::extractSlice(b, image, {0, 0}, {8, 8}), "first");
    const ValueRange last =
        scf::forLoop(b, one, arguments[0], one, {first}, [&](Value i, ValueRange carried) {
          b.name(carried[0], "window");
          return b.name(tensor::extractSlice(b, image, {i, i}, {8, 8}), "next");
        });
    return b.name(last[0], "last");
  });

  const Result<Analysis> analysis = analyze(module);
  if (!analysis) {
    std::puts(analysis.error().message.c_str());
    return 1;
  }
  for (const Value value : tensorValues(module)) {
    const Result<MemRefType> type = analysis->getBufferType(value);
    std::printf("%-8s %s\n", value.name().c_str(),
                type ? type->str().c_str() : type.error().message.c_str());
  }
}
