// The affine dialect as text.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const Frame kAffineValues = inFunction(
    "%n: index, %p: index, %f: f32, %m: memref<8x8xf32>, %t: tensor<8xf32>, %v: vector<4xf32>, "
    "%q: memref<index>");

TEST_CASE("affine ops read and print") {
  checkReadings(
      kAffineValues,
      {
          {"%r = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%n)[%p]"},
          {"%r = affine.min affine_map<()[s0] -> (s0, 4)>()[%n]"},
          {"%r = affine.max affine_map<(d0) -> (d0, 0)>(%n)"},
          {"%r = affine.load %m[%n + 1, symbol(%p) floordiv 2] : memref<8x8xf32>"},
          {"affine.store %f, %m[%n, %n] : memref<8x8xf32>"},
          {"%r = affine.vector_load %m[0, %n] : memref<8x8xf32>, vector<4xf32>"},
          {"affine.vector_store %v, %m[0, 4] : memref<8x8xf32>, vector<4xf32>"},
          {"affine.prefetch %m[%n, %n + 1], write, locality<0>, instr : memref<8x8xf32>"},
          {"%r:3 = affine.delinearize_index %n into (%p, 4) : index, index, index"},
          {"%r = affine.linearize_index disjoint [%n, %p] by (2, %n) : index"},
          {"affine.for %i = -2 to %n step 2 {}",
           "affine.for %i = -2 to %n step 2 { affine.yield }"},
          {"affine.for %i = max affine_map<(d0) -> (d0, 0)>(%n) to min affine_map<()[s0] -> "
           "(s0, 8)>()[%p] { affine.yield }"},
          {"%r = affine.for %i = 0 to 8 iter_args(%a = %t) -> (tensor<8xf32>) { affine.yield "
           "%a : tensor<8xf32> } {tag}"},
          {"affine.for %i = 0 to 8 { %j = affine.apply affine_map<(d0) -> (d0 + 1)>(%i) %s = "
           "arith.addi %n, %p : index affine.for %k = 0 to %s { affine.store %f, %m[%j, %k] : "
           "memref<8x8xf32> affine.yield } affine.yield }"},
          {"%r = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 4)>(%n)[%p] -> f32 { "
           "affine.yield %f : f32 } else { affine.yield %f : f32 }"},
          {"affine.parallel (%i) = (0) to (8) {}",
           "affine.parallel (%i) = (0) to (8) step (1) { affine.yield }"},
          {"%r = affine.parallel (%i, %j) = (max(%n, 0), 0) to (8, min(symbol(%p), %n + 4)) "
           R"(step (1, 2) reduce ("addf") -> f32 { affine.yield %f : f32 })"},
      });
}

TEST_CASE("affine ops are held to their maps, and to valid dimensions and symbols") {
  checkRefusals(
      kAffineValues,
      {
          {"%r = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%n, %p)",
           "must match the affine map"},
          {"%r = affine.apply affine_map<(d0) -> (d0, d0)>(%n)", "must produce one value"},
          {"%r = affine.load %m[%n] : memref<8x8xf32>", "must equal memref rank"},
          {"%r = affine.load %m[%n * %p, 0] : memref<8x8xf32>", "non-affine"},
          {"affine.for %i = 0 to affine_map<(d0) -> (d0, 8)>(%n) {}", "requires the prefix"},
          {"affine.for %i = 0 to 8 step -1 {}", "positive"},
          {"affine.for %i = 0 to 8 { affine.for %j = 0 to %i {} }", "cannot be used as a symbol"},
          {"affine.for %i = 0 to 8 { affine.store %f, %m[symbol(%i), 0] : memref<8x8xf32> }",
           "cannot be used as a symbol"},
          {"affine.for %i = 0 to 8 { %j = affine.apply affine_map<()[s0] -> (s0)>()[%i] }",
           "cannot be used as a symbol"},
          {"affine.for %i = 0 to 8 { %j = arith.addi %i, %i : index affine.store %f, %m[%j, "
           "0] : memref<8x8xf32> }",
           "dimension id"},
          {"affine.for %i = 0 to 8 { %j = memref.load %q[] : memref<index> affine.store %f, "
           "%m[%j, 0] : memref<8x8xf32> }",
           "dimension id"},
          {"affine.if affine_set<(d0) : (d0 > 0)>(%n) {}", "affine constraint"},
          {"affine.if affine_map<(d0) -> (d0)>(%n) {}", "integer set"},
          {"affine.parallel (%i, %j) = (0) to (8) {}", "a group of bounds"},
          {R"(%r = affine.parallel (%i) = (0) to (8) reduce ("addi") -> f32 { affine.yield %f : )"
           "f32 }",
           "does not apply"},
          {"%r:2 = affine.delinearize_index %n into (0) : index, index", "non-positive"},
      });
}

} // namespace
} // namespace bufinfer::test
