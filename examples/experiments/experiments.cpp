// Experiments with buffer types, written as unit tests. `docs/experimenting.md` walks through them.
#include <bufinfer/bufinfer.hpp>
#include <bufinfer/plan.hpp>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

using namespace bufinfer;

namespace {

constexpr const char *kSlide = R"(
  func.func @slide(%n: index) -> tensor<8x8xf32> {
    %c1 = arith.constant 1 : index
    %image = tensor.empty() : tensor<64x64xf32>
    %first = tensor.extract_slice %image[0, 0] [8, 8] [1, 1] : tensor<64x64xf32> to tensor<8x8xf32>
    %last = scf.for %i = %c1 to %n step %c1 iter_args(%window = %first) -> tensor<8x8xf32> {
      %next = tensor.extract_slice %image[%i, 0] [8, 8] [1, 1] : tensor<64x64xf32> to tensor<8x8xf32>
      scf.yield %next : tensor<8x8xf32>
    }
    return %last : tensor<8x8xf32>
  })";

TEST_CASE("A loop that moves a window keeps its strides") {
  const Result<Module> module = parse(kSlide);
  REQUIRE(module);
  ModuleEngine<> engine(*module);
  CHECK(engine.getBufferType(findValue(*module, "%window")) ==
        "memref<8x8xf32, strided<[64, 1], offset: ?>>");
}

TEST_CASE("A loop that swaps two new buffers keeps the identity layout") {
  Module module;
  Builder b(module);
  const Type row = b.context().tensor({5}, b.context().f32());
  ValueRange swapped;
  func::function(b, "swap", {b.context().index()}, [&](ValueRange arguments) {
    const Value one = arith::index(b, 1);
    swapped =
        scf::forLoop(b, one, arguments[0], one, {tensor::empty(b, row), tensor::empty(b, row)},
                     [](Value, ValueRange rows) -> ValueList { return {rows[1], rows[0]}; });
  });
  REQUIRE(verify(module));
  CHECK(ModuleEngine<>(module).getBufferType(swapped[0]) == "memref<5xf32>");
}

TEST_CASE("A join of my own keeps only that rows are dense") {
  const auto keepDenseRows = [](Context &context, MemRefType a, MemRefType b) {
    Dims strides(a.rank(), kDynamic);
    if (a.rank() != 0 && a.strides().back() == 1 && b.strides().back() == 1)
      strides[a.rank() - 1] = 1;
    return context.memrefLike(a, Layout::strided(strides, kDynamic), a.space());
  };
  const Result<Module> module = parse(kSlide);
  REQUIRE(module);
  ModuleEngine<> engine(*module, {.join = keepDenseRows});
  CHECK(engine.getBufferType(findValue(*module, "%window")) ==
        "memref<8x8xf32, strided<[?, 1], offset: ?>>");
}

TEST_CASE("An op of my own pads its rows") {
  std::int64_t pitch = 16;
  const StatefulOp padded(
      family::formatted("my.padded", "", "T", ": :r"),
      {.typeRule = [&](Value result, TypeRule &rule) {
        rule.fixed(rule.op().context().memrefLike(result.type(), Layout::strided({pitch, 1}), {}));
      }});
  const Result<Module> module =
      parse("%a = my.padded : tensor<3x5xf32>", standardOps().add(padded));
  REQUIRE(module);
  const Value a = findValue(*module, "%a");
  CHECK(ModuleEngine<>(*module).getBufferType(a) == "memref<3x5xf32, strided<[16, 1]>>");
  pitch = 8;
  CHECK(ModuleEngine<>(*module).getBufferType(a) == "memref<3x5xf32, strided<[8, 1]>>");
}

struct DeepestStack : NoObserver {
  void onPush(const InvocationStack<Value> &stack) {
    if (stack.size() <= names.size())
      return;
    names.clear();
    for (std::size_t depth = 0; depth < stack.size(); ++depth)
      names.push_back(stack[depth].name());
  }
  std::vector<std::string> names;
};

TEST_CASE("The result of a loop waits for its iter_arg, which waits for its init") {
  const Result<Module> module = parse(kSlide);
  REQUIRE(module);
  ModuleEngine<DeepestStack> engine(*module);
  REQUIRE(engine.getBufferType(findValue(*module, "%last")));
  CHECK(engine.observer().names ==
        std::vector<std::string>{"%last", "%window", "%first", "%image"});
}

TEST_CASE("A write before a read of the old contents gets a copy") {
  const Result<Module> module = parse(R"(
    func.func @swap(%t: tensor<4xf32>, %i: index, %x: f32) -> (tensor<4xf32>, f32) {
      %new = tensor.insert %x into %t[%i] : tensor<4xf32>
      %old = tensor.extract %t[%i] : tensor<4xf32>
      return %new, %old : tensor<4xf32>, f32
    })");
  REQUIRE(module);
  const Result<Analysis> analysis = analyze(*module);
  REQUIRE(analysis);
  CHECK(checkPlan(analysis->plan()));
  REQUIRE(analysis->copies().size() == 1);
  CHECK(analysis->copies()[0].reason == CopyReason::LaterRead);
  CHECK(analysis->getBufferType(findValue(*module, "%new")) == "memref<4xf32>");
}

} // namespace
