// Times each way into the library on a program of a given size. Every run starts with a new
// context, so on a few ops it shows the cost of setting up.
#include "../../examples/image_adaptor/adaptor.hpp"
#include "../../examples/toy_compiler/builder.hpp"
#include "../../examples/toy_compiler/describe.hpp"
#include "timer.hpp"

#include <bufinfer/bufinfer.hpp>

#include <cstdio>

namespace benchmark {
namespace {

using namespace bufinfer;

/// Each program is a row of loops, and each loop has this many ops.
constexpr std::size_t kOpsPerLoop = 5;

Module builtModule(std::size_t loops) {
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
            const Value changed = tensor::insertSlice(b, tile, carried[0], {iv, 8}, {8, 8});
            return tensor::insertSlice(b, tile, changed, {iv, 16}, {8, 8});
          })[0];
        return tensor;
      });
  return module;
}

void buildImages(imaging::Program &program, std::size_t loops) {
  imaging::Node *frame = program.canvas("frame", {{480, 640}});
  imaging::Node *band = program.crop("top", frame, {0, 0}, {16, 640});
  for (std::size_t i = 0; i < loops; ++i) {
    band = program.loop("band", band);
    imaging::Node *other = program.crop("other", frame, {464, 0}, {16, 640});
    imaging::Program::repeat(band, program.choose("next", program.blur("blurred", band), other));
    program.flatten("row", band);
  }
}

void buildToy(toy::Program &program, std::size_t loops) {
  toy::Builder b(program);
  b.function("main", {{8, 4}}, [&](const toy::Block &body) {
    toy::Tensors cache = body.arguments;
    for (std::size_t i = 0; i < loops; ++i)
      cache = b.loop({&body, 0}, cache, [&](const toy::Block &loop) {
        const toy::Tensor *last = b.slice(loop.arguments[0], 0, {&loop, 0}, 1);
        return toy::Tensors{b.update(b.add(last, last), loop.arguments[0], 0, {&loop, 1})};
      });
    return cache;
  });
}

} // namespace

void timeDoors(std::size_t ops) {
  const std::size_t loops = std::max<std::size_t>(ops / kOpsPerLoop, 1);
  const auto report = [&](const char *door, const auto &work) {
    const double seconds = median(work);
    std::printf("%s\t%zu ops\t%.1f us\t%.0f ns per op\n", door, loops * kOpsPerLoop, seconds * 1e6,
                seconds * 1e9 / double(loops * kOpsPerLoop));
  };

  const Module module = builtModule(loops);
  const std::string text = print(module);
  report("builder", [&] { return builtModule(loops); });
  report("builder, whole job", [&] { return bufferize(builtModule(loops), {.deallocate = true}); });
  report("text, whole job",
         [&] { return print(bufferize(*parse(text), {.deallocate = true})->module); });

  imaging::Program images;
  buildImages(images, loops);
  report("own IR, types", [&] {
    Context context;
    Engine engine(imaging::Adaptor{context});
    return std::count_if(images.nodes().begin(), images.nodes().end(), [&](const auto &node) {
      return static_cast<bool>(engine.getBufferType(&node));
    });
  });

  toy::Program program;
  buildToy(program, loops);
  report("own IR, description", [&] {
    Context context;
    return static_cast<bool>(toy::Description::of(program, context));
  });
  report("own IR, description, plan and lifetimes", [&] {
    Context context;
    const Result<Plan> plan =
        makePlan(*toy::Description::of(program, context), {.plansLifetimes = true});
    return planLifetimes(*plan)->numVariables();
  });
}

} // namespace benchmark
