#include "fuzz/mutator.hpp"
#include "fuzz/promises.hpp"
#include "harness/catch.hpp"
#include "ir/fixture.hpp"

namespace {

constexpr std::string_view kIntactLoop = R"(
#map = affine_map<(d0) -> (d0)>
func.func @f(%t: tensor<8xf32>, %x: f32, %i: index, %n: index) -> tensor<8xf32> {
  %r = scf.for %k = %i to %n step %n iter_args(%a = %t) -> (tensor<8xf32>) {
    %s = tensor.extract_slice %a[%k] [4] [2] : tensor<8xf32> to tensor<4xf32>
    %u = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]}
        outs(%s : tensor<4xf32>) {
    ^bb0(%old: f32):
      %new = arith.addf %old, %x : f32
      linalg.yield %new : f32
    } -> tensor<4xf32>
    %b = tensor.insert_slice %u into %a[%k] [4] [2] : tensor<4xf32> into tensor<8xf32>
    scf.yield %b : tensor<8xf32>
  }
  return %r : tensor<8xf32>
})";

constexpr std::string_view kIntactBranches = R"(
func.func @g(%t: tensor<2x3xi32>, %c: i1, %i: index, %x: i32) -> (tensor<6xi32>, i32) {
  %k = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  cf.cond_br %c, ^join(%t : tensor<2x3xi32>), ^join(%k : tensor<2x3xi32>)
^join(%a: tensor<2x3xi32>):
  %u = tensor.insert %x into %a[%i, %i] : tensor<2x3xi32>
  %r:2 = func.call @g(%u, %c, %i, %x) : (tensor<2x3xi32>, i1, index, i32) -> (tensor<6xi32>, i32)
  %flat = tensor.collapse_shape %u [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %s = arith.select %c, %flat, %r#0 : tensor<6xi32>
  return %s, %r#1 : tensor<6xi32>, i32
})";

} // namespace

TEST_CASE("a damaged program is refused with a location, or goes through the whole pipeline") {
  fuzz::Promises promises;
  for (const std::string_view intact : {kIntactLoop, kIntactBranches}) {
    REQUIRE(bufinfer::parse(std::string(intact)));
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
      fuzz::Mutator mutator(seed);
      const std::string text =
          seed % 2 == 0 ? mutator.damage(intact) : mutator.mutate(intact, kIntactLoop);
      INFO(text);
      CHECK(promises.brokenBy(text, seed) == bufinfer::test::kNothing);
    }
  }
}
