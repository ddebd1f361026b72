// Types, attributes and literals.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("types are spelled as MLIR spells them") {
  checkReadings(
      asAttribute(),
      {
          {"[i1, si8, ui128, index, bf16, f8E4M3FN, none, complex<f32>, tuple<>, tuple<i1, "
           "f32>]"},
          {"[vector<f32>, vector<2x[4]xi8>, tensor<*xf32>, tensor<0x?xvector<4xf32>, "
           R"("encoding">])"},
          {"[memref<f32, 1>, memref<*xf32, #gpu.address_space<workgroup>>, memref<4xf32, "
           "strided<[-1], offset: ?>>]"},
          {"memref<4 x 0x4xf32, affine_map<(i, j, k) -> (i, j, k)>, 0>", "memref<4x0x4xf32>"},
          {R"([(i1) -> (() -> f32), () -> (), !my.type<"a>", (x) -> [y]>, !my<"b">])"},
      });
}

TEST_CASE("attributes keep their value") {
  checkReadings(
      asAttribute(),
      {
          {"[unit, true, -128 : i8, 255 : i8, 1.5e-3 : f16, 0x7FC00000 : f32]"},
          {"[7, 0x10 : index, 1.]", "[7, 16 : index, 1. : f64]"},
          {"[18446744073709551615 : i64, -170141183460469231731687303715884105728 : i128]"},
          {R"(["a\"\n\C3\A9" : i8, @a::@"b c", {}, {k, "a b" = []}])",
           R"(["a\22\0A\C3\A9" : i8, @a::@"b c", {}, {k, "a b" = []}])"},
          {"[array<i64>, array<i8: -1, 255>, array<i1: true>, array<f32: 1.0, -2.5>, "
           "array<ui64: 18446744073709551615>]"},
          {"affine_map<(i, j)[n] -> (j + i + 0, (i * 4) floordiv 2, i mod n)>",
           "affine_map<(d0, d1)[s0] -> (d0 + d1, d0 * 2, d0 mod s0)>"},
          {"affine_set<(i)[n] : (i >= 0, i <= n, i mod 2 == 0)>"},
          {R"([distinct[0]<>, distinct[1]<"a">, #my.attr<a -> b> : i32])"},
      });
}

TEST_CASE("elements fill their type") {
  checkReadings(
      asAttribute(),
      {
          {"[dense<1> : tensor<2x3xi8>, dense<[[1, 2], [-3, 0x4]]> : vector<2x2xi8>, "
           "dense<[true, 0]> : tensor<2xi1>]"},
          {"[dense<> : tensor<0x4xf32>, dense<[[], []]> : tensor<2x0xf32>, dense<[0x7C00, "
           "-1.e2]> : tensor<2xf16>]"},
          {"[dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, dense<[(1, 2)]> : "
           R"(tensor<1xcomplex<i8>>, dense<["a", "0x"]> : tensor<2x!my.text>])"},
          {R"([dense<"0x0000803F"> : tensor<8xf32>, dense<"0x01020304"> : tensor<2xi16>, )"
           R"(dense<"0x0501"> : tensor<9xi1>])"},
          {"[sparse<[[0, 1], [1, 0]], [1.0, 2.0]> : tensor<2x2xf32>, sparse<> : tensor<4xi8>, "
           "dense_resource<blob> : tensor<4xf32>]"},
      });
}

TEST_CASE("locations have all their forms") {
  checkReadings(
      asAttribute(),
      {
          {R"([loc(unknown), loc("f":1), loc("f":1:2 to :4), loc("f":1:2 to 3:4), )"
           R"(loc("name"("f":1:2))])"},
          {R"([loc(callsite("a" at callsite("b" at unknown))), loc(fused<"why">["a", "b"]), )"
           "loc(fused[])]"},
      });
}

TEST_CASE("wrong types and attributes are refused") {
  checkRefusals(asAttribute(), {
                                   {"tensor<4xtensor<4xf32>>", "invalid element type"},
                                   {"vector<0xf32>", "positive constant sizes"},
                                   {"memref<4xf32, strided<[1, 1]>>", "does not match the rank"},
                                   {"memref<4xf32, 1.0>", "memory space"},
                                   {"complex<index>", "expected a valid type"},
                                   {"tensor<9223372036854775808xf32>", "too large"},
                                   {"256 : i8", "out of range"},
                                   {"128 : si8", "out of range"},
                                   {"-1 : ui8", "negative integer"},
                                   {"18446744073709551616", "out of range"},
                                   {"1 : f32", "floating point literal"},
                                   {"0x10000 : f16", "out of range"},
                                   {"1.0 : i32", "expected an integer"},
                                   {R"("\q")", "unknown escape"},
                                   {"{a, a}", "duplicate key 'a'"},
                                   {"array<i8: 256>", "out of range"},
                                   {"array<i1: 1>", "'true' or 'false'"},
                                   {"array<i7>", "multiple of 8"},
                                   {"affine_map<(i, i) -> (i)>", "redefinition"},
                                   {"affine_map<(i) -> (j)>", "undeclared"},
                                   {"[distinct[0]<1>, distinct[0]<2>]", "previous definition"},
                                   {"#missing", "undefined symbol alias"},
                                   {"#my.attr<(]>", "unbalanced"},
                                   {R"(loc("f":1:))", "line or column"},
                                   {R"(loc(callsite("a")))", "expected 'at'"},
                                   {"loc(3)", "location instance"},
                               });
}

TEST_CASE("elements that do not fill their type are refused") {
  checkRefusals(asAttribute(),
                {
                    {"dense<[1, 2]> : tensor<3xi8>", "does not match type"},
                    {"dense<[1, 2]> : tensor<1x2xi8>", "does not match type"},
                    {"dense<[[1], [2, 3]]> : tensor<2x2xi8>", "not consistent"},
                    {"dense<[[1], 2]> : tensor<2x1xi8>", "not consistent"},
                    {"dense<[1, [2]]> : tensor<2xi8>", "not consistent"},
                    {"dense<> : tensor<1xi8>", "zero elements"},
                    {"dense<1> : tensor<?xi8>", "static shape"},
                    {"dense<[0, 300]> : tensor<2xi8>", "out of range"},
                    {"dense<[1.0, 2]> : tensor<2xf32>", "floating point literal"},
                    {"dense<true> : tensor<2xi8>", "expected an integer"},
                    {"dense<1.0> : tensor<2xcomplex<f32>>", "(real, imaginary)"},
                    {R"(dense<"0x010203"> : tensor<2xi16>)", "hex data size"},
                    {R"(dense<"0x0g"> : tensor<1xi8>)", "expected an integer"},
                    {"sparse<[[0, 1]], [1.0, 2.0]> : tensor<2x2xf32>", "does not match type"},
                    {"sparse<[[0, 2]], [1.0]> : tensor<2x2xf32>", "not contained"},
                });
}

} // namespace
} // namespace bufinfer::test
