// The tensor dialect as text.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const Frame kTensorValues = inFunction(
    "%i: index, %f: f32, %t: tensor<4x8xf32>, %d: tensor<?xf32>, %e: tensor<1xindex>, %c: "
    "tensor<3x1xindex>, %g: tensor<3x8xf32>");

TEST_CASE("tensor ops read and print") {
  checkReadings(
      kTensorValues,
      {
          {"%r = tensor.empty(%i) : tensor<?x4xf32>"},
          {"%r = tensor.from_elements %f, %f : tensor<2xf32>"},
          {"%r = tensor.splat %f[%i] : tensor<?xf32>"},
          {"%r = tensor.generate %i { ^bb0(%x: index): tensor.yield %f : f32 } : tensor<?xf32>"},
          {"%r = tensor.pad %t nofold low[1, 0] high[0, %i] { ^bb0(%x: index, %y: index): "
           "tensor.yield %f : f32 } : tensor<4x8xf32> to tensor<5x?xf32>"},
          {"%r = tensor.concat dim(0) %t, %g : (tensor<4x8xf32>, tensor<3x8xf32>) -> "
           "tensor<7x8xf32>"},
          {"%r = tensor.dim %d, %i : tensor<?xf32>"},
          {"%r = tensor.rank %d : tensor<?xf32>"},
          {"%r = tensor.extract %d[%i] : tensor<?xf32>"},
          {"%r = tensor.insert %f into %d[%i] : tensor<?xf32>"},
          {"%r = tensor.extract_slice %t[1, %i] [1, 3] [1, 2] : tensor<4x8xf32> to "
           "tensor<3xf32>"},
          {"%r = tensor.insert_slice %d into %t[0, 0] [1, %i] [1, 1] : tensor<?xf32> into "
           "tensor<4x8xf32>"},
          {"%r = tensor.cast %t : tensor<4x8xf32> to tensor<*xf32>"},
          {"%r = tensor.bitcast %d : tensor<?xf32> to tensor<?xui32>"},
          {"%r = tensor.collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>"},
          {"%r = tensor.collapse_shape %d [] : tensor<?xf32> into tensor<f32>"},
          {"%r = tensor.expand_shape %d [[0, 1]] output_shape [%i, %i] : tensor<?xf32> into "
           "tensor<?x4xf32>"},
          {"%r = tensor.expand_shape %d [[0, 1]] output_shape [%i, 4] : tensor<?xf32> into "
           "tensor<?x4xf32>"},
          {"%r = tensor.reshape %t(%e) : (tensor<4x8xf32>, tensor<1xindex>) -> tensor<32xf32>"},
          {"%r = tensor.gather %t[%c] gather_dims([0]) : (tensor<4x8xf32>, tensor<3x1xindex>) "
           "-> tensor<3x1x8xf32>"},
          {"%r = tensor.scatter %g into %t[%c] scatter_dims([0]) unique : (tensor<3x8xf32>, "
           "tensor<4x8xf32>, tensor<3x1xindex>) -> tensor<4x8xf32>"},
      });
}

TEST_CASE("tensor ops are held to their shapes") {
  checkRefusals(
      kTensorValues,
      {
          {"%r = tensor.empty() : tensor<?xf32>", "number of dynamic sizes"},
          {"%r = tensor.from_elements %f, %i : tensor<2xf32>", "#1 of the elements"},
          {"%r = tensor.generate { ^bb0(%x: index): tensor.yield %x : index } : tensor<4xf32>",
           "the yielded value"},
          {"%r = tensor.concat dim(1) %t, %g : (tensor<4x8xf32>, tensor<3x8xf32>) -> "
           "tensor<4x16xf32>",
           "size mismatch"},
          {"%r = tensor.extract %t[%i] : tensor<4x8xf32>", "expects 2 indices"},
          {"%r = tensor.extract_slice %t[0, 0] [2, 3] [1, 1] : tensor<4x8xf32> to "
           "tensor<3xf32>",
           "rank-reduced"},
          {"%r = tensor.extract_slice %t[4, 0] [1, 3] [1, 1] : tensor<4x8xf32> to "
           "tensor<3xf32>",
           "out-of-bounds"},
          {"%r = tensor.extract_slice %t[0, 0] [1, 3] [1, 9223372036854775807] : "
           "tensor<4x8xf32> to tensor<3xf32>",
           "its end overflows"},
          {"%r = tensor.extract_slice %t[0] [1] [1] : tensor<4x8xf32> to tensor<1xf32>",
           "expected 2 values"},
          {"%r = tensor.cast %t : tensor<4x8xf32> to tensor<8x?xf32>", "cast incompatible"},
          {"%r = tensor.bitcast %d : tensor<?xf32> to tensor<?xi16>", "cast incompatible"},
          {"%r = tensor.collapse_shape %t [[1, 0]] : tensor<4x8xf32> into tensor<32xf32>",
           "contiguous"},
          {"%r = tensor.gather %t[%c] gather_dims([1]) : (tensor<4x8xf32>, tensor<3x1xindex>) "
           "-> tensor<3x8xf32>",
           "type mismatch"},
      });
}

} // namespace
} // namespace bufinfer::test
