// The vector dialect as text.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const Frame kVectorValues = inFunction(
    "%i: index, %f: f32, %v: vector<4xf32>, %w: vector<2x4xf32>, %x: vector<4x2xf32>, %y: "
    "vector<2x2xf32>, %h: vector<2xf32>, %s: vector<[4]xf32>, %z: vector<f32>, %n: "
    "vector<4xi32>");

TEST_CASE("vector ops on values read and print") {
  checkReadings(
      kVectorValues,
      {
          {"%r = vector.broadcast %f : f32 to vector<2x[4]xf32>"},
          {"%r = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>"},
          {"%r = vector.shape_cast %w : vector<2x4xf32> to vector<8xf32>"},
          {"%r = vector.bitcast %w : vector<2x4xf32> to vector<2x8xf16>"},
          {"%r = vector.extract %w[%i, 3] : f32 from vector<2x4xf32>"},
          {"%r = vector.extract %w[-1] : vector<4xf32> from vector<2x4xf32>"},
          {"%r = vector.extract %z[] : f32 from vector<f32>"},
          {"%r = vector.insert %v, %w [1] : vector<4xf32> into vector<2x4xf32>"},
          {"%r = vector.insert %f, %w [1, %i] : f32 into vector<2x4xf32>"},
          {"%r = vector.extract_strided_slice %w {offsets = [1], sizes = [1], strides = [1]} "
           ": vector<2x4xf32> to vector<1x4xf32>"},
          {"%r = vector.insert_strided_slice %h, %w {offsets = [1, 2], strides = [1]} : "
           "vector<2xf32> into vector<2x4xf32>"},
          {"%r = vector.scalable.extract %s[4] : vector<2xf32> from vector<[4]xf32>"},
          {"%r = vector.scalable.insert %h, %s[2] : vector<2xf32> into vector<[4]xf32>"},
          {"%r = vector.transpose %w, [1, 0] : vector<2x4xf32> to vector<4x2xf32>"},
          {"%r = vector.shuffle %v, %h [0, 5, -1] : vector<4xf32>, vector<2xf32>"},
          {"%r = vector.interleave %h, %h : vector<2xf32> -> vector<4xf32>"},
          {"%a, %b = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>"},
          {"%r = vector.fma %v, %v, %v : vector<4xf32>"},
          {"%r = vector.from_elements %f, %f : vector<2xf32>"},
          {"%r:2 = vector.to_elements %h : vector<2xf32>"},
          {"%r = vector.step : vector<[4]xindex>"},
          {"%r = vector.vscale"},
          {"%r = vector.create_mask %i, %i : vector<2x4xi1>"},
          {"%r = vector.constant_mask [1, 4] : vector<2x[4]xi1>"},
          {"vector.print %v : vector<4xf32> punctuation <comma>"},
          {R"(vector.print str "done")"},
          {"%r = vector.reduction <add>, %v, %f fastmath<fast> : vector<4xf32> into f32"},
          {"%r = vector.reduction <xor>, %n : vector<4xi32> into i32"},
          {"%r = vector.reduction #vector.kind<or>, %n : vector<4xi32> into i32",
           "%r = vector.reduction <or>, %n : vector<4xi32> into i32"},
          {"%r = vector.multi_reduction <maxnumf>, %w, %h [1] : vector<2x4xf32> to "
           "vector<2xf32>"},
          {"%r:2 = vector.scan <mul>, %w, %h {inclusive = true, reduction_dim = 1 : i64} : "
           "vector<2x4xf32>, vector<2xf32>"},
          {"%r = vector.outerproduct %h, %v, %w {kind = #vector.kind<mul>} : vector<2xf32>, "
           "vector<4xf32>"},
          {"%r = vector.outerproduct %s, %f : vector<[4]xf32>, f32"},
          {"%r = vector.contract {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, "
           "affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], "
           R"(iterator_types = ["parallel", "parallel", "reduction"]} %w, %x, %y : )"
           "vector<2x4xf32>, vector<4x2xf32> into vector<2x2xf32>"},
      });
}

TEST_CASE("vector ops on values are held to their shapes") {
  checkRefusals(
      kVectorValues,
      {
          {"%r = vector.broadcast %h : vector<2xf32> to vector<4xf32>", "dimension mismatch"},
          {"%r = vector.broadcast %v : vector<4xf32> to vector<[4]xf32>", "dimension mismatch"},
          {"%r = vector.shape_cast %v : vector<4xf32> to vector<[4]xf32>",
           "number of scalable dims"},
          {"%r = vector.bitcast %v : vector<4xf32> to vector<4xf16>", "bitwidth"},
          {"%r = vector.extract %v[4] : f32 from vector<4xf32>", "position attribute #1"},
          {"%r = vector.extract %w[0] : vector<2xf32> from vector<2x4xf32>", "another shape"},
          {"%r = vector.insert %v, %w [0, 0] : vector<4xf32> into vector<2x4xf32>", "source rank"},
          {"%r = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} "
           ": vector<4xf32> to vector<2xf32>",
           "confined"},
          {"%r = vector.transpose %y, [0, 0] : vector<2x2xf32> to vector<2x2xf32>", "permutation"},
          {"%r = vector.shuffle %h, %h [4] : vector<2xf32>, vector<2xf32>", "out of range"},
          {"%r = vector.from_elements %f : vector<2xf32>", "expects 2 elements"},
          {"%r = vector.constant_mask [0, 1] : vector<2x4xi1>", "zeros"},
          {"%r = vector.reduction <xor>, %v : vector<4xf32> into f32",
           "unsupported type 'f32' for kind 'xor'"},
          {"%r = vector.reduction <sum>, %v : vector<4xf32> into f32", "not a valid #vector.kind"},
          {"%r = vector.multi_reduction <add>, %w, %h [0] : vector<2x4xf32> to vector<2xf32>",
           "another shape"},
          {"%r = vector.splat %f : vector<4xf32>", "it is now 'vector.broadcast'"},
      });
}

const Frame kVectorMemory = inFunction(
    "%i: index, %f: f32, %t: tensor<4x?xf32>, %m: memref<4x8xf32>, %v: vector<4xf32>, %k: "
    "vector<4xi1>, %n: vector<4xi32>, %l: vector<8x4xi1>");

TEST_CASE("vector ops on memory read and print") {
  checkReadings(
      kVectorMemory,
      {
          {"%r = vector.transfer_read %t[%i, %i], %f, %k {in_bounds = [true]} : "
           "tensor<4x?xf32>, vector<4xf32>"},
          {"%r = vector.transfer_read %m[%i, %i], %f, %l {permutation_map = affine_map<(d0, "
           "d1) -> (d1, 0, d0)>} : memref<4x8xf32>, vector<4x2x8xf32>"},
          {"%r = vector.transfer_write %v, %t[%i, %i], %k : vector<4xf32>, tensor<4x?xf32>"},
          {"vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, memref<4x8xf32>"},
          {"%r = vector.gather %t[%i, %i] [%n], %k, %v : tensor<4x?xf32>, vector<4xi32>, "
           "vector<4xi1>, vector<4xf32> into vector<4xf32>"},
          {"%r = vector.scatter %t[%i, %i] [%n], %k, %v : tensor<4x?xf32>, vector<4xi32>, "
           "vector<4xi1>, vector<4xf32> -> tensor<4x?xf32>"},
          {"%r = vector.load %m[%i, %i] {alignment = 16 : i64} : memref<4x8xf32>, "
           "vector<4xf32>"},
          {"vector.store %v, %m[%i, %i] : memref<4x8xf32>, vector<4xf32>"},
          {"%r = vector.maskedload %m[%i, %i], %k, %v : memref<4x8xf32>, vector<4xi1>, "
           "vector<4xf32> into vector<4xf32>"},
          {"%r = vector.expandload %m[%i, %i], %k, %v : memref<4x8xf32>, vector<4xi1>, "
           "vector<4xf32> into vector<4xf32>"},
          {"vector.maskedstore %m[%i, %i], %k, %v : memref<4x8xf32>, vector<4xi1>, "
           "vector<4xf32>"},
          {"vector.compressstore %m[%i, %i], %k, %v : memref<4x8xf32>, vector<4xi1>, "
           "vector<4xf32>"},
          {"%r = vector.type_cast %m : memref<4x8xf32> to memref<vector<4x8xf32>>"},
          {"%r = vector.mask %k, %v { %e = vector.transfer_read %t[%i, %i], %f : "
           "tensor<4x?xf32>, vector<4xf32> vector.yield %e : vector<4xf32> } : vector<4xi1> "
           "-> vector<4xf32>"},
          {"vector.mask %k { vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, "
           "memref<4x8xf32> } : vector<4xi1>",
           "vector.mask %k { vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, "
           "memref<4x8xf32> vector.yield } : vector<4xi1>"},
          {"%r = vector.mask %k { %e = vector.reduction <add>, %v : vector<4xf32> into f32 } "
           ": vector<4xi1> -> f32",
           "%r = vector.mask %k { %e = vector.reduction <add>, %v : vector<4xf32> into f32 "
           "vector.yield %e : f32 } : vector<4xi1> -> f32"},
      });
}

TEST_CASE("vector ops on memory are held to their base and mask") {
  checkRefusals(
      kVectorMemory,
      {
          {"%r = vector.transfer_read %t[%i], %f : tensor<4x?xf32>, vector<4xf32>",
           "expects 2 indices"},
          {"%r = vector.transfer_read %t[%i, %i], %i : tensor<4x?xf32>, vector<4xf32>",
           "the padding"},
          {"%r = vector.transfer_read %t[%i, %i], %f, %k : tensor<4x?xf32>, vector<8xf32>",
           "the mask"},
          {"%r = vector.transfer_read %t[%i, %i], %f {in_bounds = [true, true]} : "
           "tensor<4x?xf32>, vector<4xf32>",
           "'in_bounds'"},
          {"%r = vector.transfer_read %t[%i, %i], %f : tensor<4x?xf32>, vector<2x2x2xf32>",
           "same rank"},
          {"vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(d0, d1) -> "
           "(0)>} : vector<4xf32>, memref<4x8xf32>",
           "projected permutation_map"},
          {"%r = vector.load %m[%i, %i] : memref<4x8xf32>, vector<4xi32>", "the vector's elements"},
          {"%r = vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> "
           "vector<4xf32>",
           "maskable"},
          {"%r = vector.mask %l { vector.reduction <add>, %v : vector<4xf32> into f32 } : "
           "vector<8x4xi1> -> f32",
           "the mask"},
      });
}

} // namespace
} // namespace bufinfer::test
