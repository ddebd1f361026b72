// The shape and ub dialects as text.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const Frame kShapeValues = inFunction(
    "%t: tensor<?x4xf32>, %e: tensor<2xindex>, %s: !shape.shape, %z: !shape.size, %i: index, "
    "%b: i1, %w: !shape.witness");

TEST_CASE("shape and ub ops read and print") {
  checkReadings(
      kShapeValues,
      {
          {"%r = shape.shape_of %t : tensor<?x4xf32> -> tensor<2xindex>"},
          {"%r = shape.rank %s : !shape.shape -> !shape.size"},
          {"%r = shape.to_extent_tensor %s : !shape.shape -> tensor<?xindex>"},
          {"%r = shape.from_extent_tensor %e : tensor<2xindex>"},
          {"%r = shape.from_extents %i, %z : index, !shape.size"},
          {"%r = shape.const_shape [2, 3] : tensor<2xindex>"},
          {"%r = shape.const_shape [] : !shape.shape"},
          {"%r = shape.const_size 3"},
          {"%r = shape.add %i, %z : index, !shape.size -> !shape.size"},
          {"%r = shape.max %z, %z : !shape.size, !shape.size -> !shape.size"},
          {"%r = shape.dim %t, %i : tensor<?x4xf32>, index -> index"},
          {"%r = shape.get_extent %e, %i : tensor<2xindex>, index -> index"},
          {"%r = shape.broadcast %e, %e : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>"},
          {"%r = shape.num_elements %e : tensor<2xindex> -> index"},
          {"%r = shape.index_to_size %i"},
          {"%r = shape.size_to_index %z : !shape.size"},
          {"%r = shape.shape_eq %e, %s : tensor<2xindex>, !shape.shape"},
          {"%r = shape.cstr_broadcastable %e, %s : tensor<2xindex>, !shape.shape"},
          {R"(%r = shape.cstr_require %b, "why")"},
          {"%r = shape.const_witness true"},
          {"%r = shape.assuming_all %w, %w"},
          {"%r = shape.assuming %w -> tensor<?x4xf32> { shape.assuming_yield %t : "
           "tensor<?x4xf32> }"},
          {"%r = ub.poison : tensor<4xf32>"},
          {"%r = ub.poison <#ub.poison> : f32"},
          {"scf.execute_region { ub.unreachable }"},
      });
}

TEST_CASE("shape ops are held to their types") {
  checkRefusals(
      kShapeValues,
      {
          {"%r = shape.rank %t : tensor<?x4xf32> -> index", "must be shape or extent tensor"},
          {"%r = shape.rank %s : !shape.shape -> index", "propagate"},
          {"%r = shape.shape_of %t : tensor<?x4xf32> -> tensor<3xindex>",
           "one extent for each dimension"},
          {"%r = shape.cstr_broadcastable %e : tensor<2xindex>", "at least 2"},
          {"shape.assuming %b {}", "must be witness"},
          {"%r = shape.assuming %w -> f32 {}", "yielded values"},
      });
}

} // namespace
} // namespace bufinfer::test
