// The engine answers most values of a module without their rules, and the answers are the same.
#include "ir/fixture.hpp"

namespace bufinfer::test {
namespace {

/// An engine with any observer follows every rule.
struct Idle : NoObserver {};

const std::string kRepeatedViews = inF(R"(
  %grid = tensor.empty() : !m
  %far = bufferization.alloc_tensor() {memory_space = 1} : !m
  %row = tensor.extract_slice %grid[1, 0] [1, 4] [1, 1] : !m to !t
  %again = tensor.extract_slice %grid[1, 0] [1, 4] [1, 1] : !m to !t
  %next = tensor.extract_slice %grid[2, 0] [1, 4] [1, 1] : !m to !t
  %ofFar = tensor.extract_slice %far[1, 0] [1, 4] [1, 1] : !m to !t
  %ofArgument = tensor.extract_slice %m[1, 0] [1, 4] [1, 1] : !m to !t
  %unreduced = tensor.extract_slice %grid[1, 0] [1, 4] [1, 1] : !m to tensor<1x4xf32>
  %third = "tensor.extract_slice"(%grid) {operandSegmentSizes = array<i32: 1, 0, 0, 0>,
      static_offsets = array<i64: 3, 0>, static_sizes = array<i64: 1, 4>,
      static_strides = array<i64: 1, 1>} : (!m) -> !t
  %first = "tensor.extract_slice"(%grid) {operandSegmentSizes = array<i32: 1, 0, 0, 0>,
      static_offsets = array<i64: 0, 0>, static_sizes = array<i64: 1, 4>,
      static_strides = array<i64: 1, 1>} : (!m) -> !t
  %filled = linalg.fill ins(%x : f32) outs(%next : !t) -> !t
  %put = tensor.insert_slice %row into %far[0, 0] [1, 4] [1, 1] : !t into !m
  %square = tensor.expand_shape %filled [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xf32>
  %constant = arith.constant dense<1.0> : !t
  %foreign = arith.constant #my.elements : !t
  func.call @called(%row, %next) : (!t, !t) -> ())",
                                       R"(
  func.func private @called(%p: !t, %q: !t) { return }
  func.func @given(%p: !t, %q: !t {bufferization.buffer_layout = affine_map<(i) -> (i + 1)>}, %r: !t) { return })");

} // namespace

TEST_CASE("views and arguments that differ in any one respect keep their own types") {
  const Module module = parsed(kRepeatedViews);
  for (const Options &options : {Options(), Options{.defaultSpace = noDefaultSpace},
                                 Options{.boundary = BoundaryLayout::Identity}}) {
    ModuleEngine<> quick(module, options);
    ModuleEngine<Idle> thorough(module, options);
    for (const Value value : tensorValues(module)) {
      INFO(value.name());
      CHECK(spelled(quick.getBufferType(value)) == spelled(thorough.getBufferType(value)));
    }
  }
}

TEST_CASE("a copy of a built-in op follows the type rule that it is given") {
  OpDefinition empty = tensor::kEmpty;
  empty.typeRule = [](Value, TypeRule &rule) { rule.freshIn(rule.op().context().integer(7)); };
  const Module module = parsed(kRepeatedViews, standardOps().add(empty));
  CHECK(spelled(ModuleEngine<>(module).getBufferType(named(module, "%grid"))) ==
        "memref<4x4xf32, 7>");
}

TEST_CASE("an adaptor that derives from the module's is asked about every value") {
  struct Doubting : ModuleAdaptor {
    using ModuleAdaptor::ModuleAdaptor;
    static void describe(Value /*value*/, Rule<Value> &rule) { rule.unknown(); }
  };
  const Module module = parsed(kRepeatedViews);
  CHECK(spelled(Engine(Doubting(module)).getBufferType(named(module, "%grid"))) ==
        "memref<4x4xf32, strided<[?, ?], offset: ?>>");
}

} // namespace bufinfer::test
