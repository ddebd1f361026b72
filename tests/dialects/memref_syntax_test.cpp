// The memref and bufferization dialects as text.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const Frame kMemRefValues = inFunction(
    "%i: index, %f: f32, %b: i1, %m: memref<4x8xf32>, %d: memref<?xf32>, %s: memref<4x8xf32, "
    "strided<[16, 1], offset: ?>>, %y: memref<64xi8>, %e: memref<1xindex>");

TEST_CASE("memref ops read and print") {
  checkReadings(
      kMemRefValues,
      {
          {"%r = memref.alloc(%i)[%i] {alignment = 64 : i64} : memref<?xf32, strided<[?]>, 1>"},
          {"%r = memref.alloca() : memref<f32>"},
          {"%r = memref.realloc %d(%i) : memref<?xf32> to memref<?xf32>"},
          {"memref.dealloc %d : memref<?xf32>"},
          {"memref.copy %m, %s : memref<4x8xf32> to memref<4x8xf32, strided<[16, 1], offset: "
           "?>>"},
          {"%r = memref.cast %m : memref<4x8xf32> to memref<*xf32>"},
          {"%r = memref.dim %d, %i : memref<?xf32>"},
          {"%r = memref.rank %d : memref<?xf32>"},
          {"%r = memref.load %d[%i] {nontemporal = true} : memref<?xf32>"},
          {"memref.store %f, %d[%i] : memref<?xf32>"},
          {"memref.prefetch %d[%i], read, locality<3>, data : memref<?xf32>"},
          {"memref.dma_wait %d[%i], %i : memref<?xf32>"},
          {"%r = memref.subview %m[1, 2] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, "
           "strided<[2], offset: 10>>"},
          {"%r = memref.subview %m[%i, 0] [1, 1] [1, 1] : memref<4x8xf32> to memref<1xf32, "
           "strided<[1], offset: ?>>"},
          {"%r = memref.subview %m[0, 0] [2, 8] [1, 1] : memref<4x8xf32> to memref<2x8xf32>"},
          {"%r = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>"},
          {"%r = memref.expand_shape %s [[0], [1, 2]] output_shape [4, 2, 4] : "
           "memref<4x8xf32, strided<[16, 1], offset: ?>> into memref<4x2x4xf32, strided<[16, "
           "4, 1], offset: ?>>"},
          {"%r = memref.reshape %m(%e) : (memref<4x8xf32>, memref<1xindex>) -> memref<?xf32>"},
          {"%r = memref.reinterpret_cast %d to offset: [%i], sizes: [4], strides: [2] : "
           "memref<?xf32> to memref<4xf32, strided<[2], offset: ?>>"},
          {"%r = memref.transpose %m (d0, d1) -> (d1, d0) : memref<4x8xf32> to "
           "memref<8x4xf32, strided<[1, 8]>>"},
          {"%r = memref.view %y[%i][%i] : memref<64xi8> to memref<?xf32>"},
          {"%r = memref.memory_space_cast %d : memref<?xf32> to memref<?xf32, 3>"},
          {"%r = memref.assume_alignment %d, 16 : memref<?xf32>"},
          {"%r:2 = memref.distinct_objects %d, %m : memref<?xf32>, memref<4x8xf32>"},
          {"%r:4 = memref.extract_strided_metadata %d : memref<?xf32> -> memref<f32>, index, "
           "index, index"},
          {"%r = memref.extract_aligned_pointer_as_index %d : memref<?xf32> -> index"},
          {"%r = memref.atomic_rmw addf %f, %d[%i] : (f32, memref<?xf32>) -> f32"},
          {"%r = memref.generic_atomic_rmw %d[%i] : memref<?xf32> { ^bb0(%x: f32): "
           "memref.atomic_yield %x : f32 }"},
          {"%r = memref.alloca_scope -> f32 { memref.alloca_scope.return %f : f32 }"},
          {"%r = bufferization.to_tensor %d restrict writable : memref<?xf32> to "
           "tensor<?xf32> %c = bufferization.to_buffer %r read_only : tensor<?xf32> to "
           "memref<?xf32>"},
          {"%r = bufferization.alloc_tensor(%i) size_hint = %i : tensor<?xf32> "
           "bufferization.materialize_in_destination %r in restrict writable %d : "
           "(tensor<?xf32>, memref<?xf32>) -> ()"},
          {"%r = bufferization.alloc_tensor() : tensor<4xf32> %c = "
           "bufferization.alloc_tensor() copy(%r) : tensor<4xf32> "
           "bufferization.dealloc_tensor %c : tensor<4xf32>"},
          {"%r = bufferization.clone %d : memref<?xf32> to memref<?xf32>"},
          {"%r = bufferization.dealloc (%d : memref<?xf32>) if (%b) retain (%m : "
           "memref<4x8xf32>)"},
      });
}

TEST_CASE("a view must have the type that follows from its source") {
  checkRefusals(
      kMemRefValues,
      {
          {"%r = memref.subview %m[1, 2] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, "
           "strided<[2], offset: 9>>",
           "to be 'memref<3xf32, strided<[2], offset: 10>>'"},
          {"%r = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x8xf32> to memref<2x2xf32>",
           "mismatch of result layout"},
          {"%r = memref.subview %m[0, 6] [2, 4] [1, 1] : memref<4x8xf32> to memref<2x4xf32, "
           "strided<[8, 1], offset: 6>>",
           "out-of-bounds"},
          {"%r = memref.collapse_shape %s [[0, 1]] : memref<4x8xf32, strided<[16, 1], offset: "
           "?>> into memref<32xf32, strided<[1], offset: ?>>",
           "non-contiguous"},
          {"%r = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32, "
           "strided<[2]>>",
           "to have type 'memref<32xf32>'"},
          {"%r = memref.expand_shape %s [[0], [1, 2]] output_shape [4, 2, 4] : "
           "memref<4x8xf32, strided<[16, 1], offset: ?>> into memref<4x2x4xf32>",
           "strided<[16, 4, 1], offset: ?>"},
          {"%r = memref.reinterpret_cast %d to offset: [%i], sizes: [4], strides: [1] : "
           "memref<?xf32> to memref<4xf32>",
           "'static_offsets'"},
          {"%r = memref.reshape %s(%e) : (memref<4x8xf32, strided<[16, 1], offset: ?>>, "
           "memref<1xindex>) -> memref<?xf32>",
           "identity layout"},
          {"%r = memref.transpose %m (d0, d1) -> (d1, d0) : memref<4x8xf32> to memref<8x4xf32>",
           "transposed"},
          {"%r = memref.cast %m : memref<4x8xf32> to memref<4x8xf32, 1>", "cast incompatible"},
          {"%r = memref.alloc() : memref<?xf32>", "number of dynamic sizes"},
          {"%r = memref.alloc() {alignment = 3} : memref<4xf32>", "power of two"},
          {"%r = memref.atomic_rmw addi %f, %d[%i] : (f32, memref<?xf32>) -> f32",
           "does not apply"},
          {"%r = memref.get_global @missing : memref<4xf32>", "valid global"},
          {"%r = bufferization.to_tensor %d : memref<?xf32> to tensor<4xf32>", "same shape"},
      });
}

} // namespace
} // namespace bufinfer::test
