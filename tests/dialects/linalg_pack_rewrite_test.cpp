#include "dialects/fixture.hpp"

namespace bufinfer::test {
namespace {

/// `op` on buffers, where `%a` has the type `!a` and `%p` the packed type `!p`.
std::string relaidOut(const std::string &plain, const std::string &packed, const std::string &op) {
  const std::string text = onBuffers(
      "!a = tensor<" + plain + "xf32> !p = tensor<" + packed +
      "xf32> func.func @f(%a: !a, %p: !p, %x: f32, %n: index) { %r = " + op + " return }");
  INFO(text);
  CHECK(occurrences(text, "linalg.generic") == 1);
  CHECK(occurrences(text, "memref.alloc") + occurrences(text, "memref.copy") == 0);
  return text;
}

TEST_CASE("whole tiles of a static size are moved through an affine map") {
  const std::string tiling =
      " outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [2, 3] ";
  const std::string map = "(d0, d1, d2, d3, d4) -> (d1 * 3 + d4, d2, d0 * 2 + d3)";
  for (const std::string &op :
       {"linalg.pack %a" + tiling + "into %p : !a -> !p",
        "linalg.pack %a padding_value(%x : f32)" + tiling + "into %p : !a -> !p",
        "linalg.unpack %p" + tiling + "into %a : !p -> !a"})
    CHECK_HAS(relaidOut("6x5x8", "4x2x5x2x3", op), map);
}

TEST_CASE("pack tests the bounds only of dimensions whose last tile may be short") {
  const auto boundsTests = [](const std::string &plain, const std::string &packed,
                              const std::string &padding, const std::string &tiles) {
    return occurrences(relaidOut(plain, packed,
                                 "linalg.pack %a " + padding +
                                     " inner_dims_pos = [0, 1] inner_tiles = [" + tiles +
                                     "] into %p : !a -> !p"),
                       "arith.cmpi ult");
  };
  const std::string padded = "padding_value(%x : f32)";
  CHECK(boundsTests("5x4", "3x2x2x2", padded, "2, 2") == 1);
  CHECK(boundsTests("?x?", "?x?x2x?", padded, "2, %n") == 2);
  CHECK(boundsTests("?x?", "?x?x2x?", "", "2, %n") == 0);
}

TEST_CASE("unpack leaves out the padding of a short tile") {
  const std::string text = relaidOut(
      "5", "3x2", "linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %a : !p -> !a");
  CHECK_HAS(text, "outs(%a : memref<5xf32>)");
  CHECK_HAS(text, "arith.remui");
  CHECK_HAS(text, "memref.load %p[");
}

TEST_CASE("a pack that changes the element type is refused") {
  CHECK_HAS(
      onBuffers(inF("%e = tensor.empty() : tensor<2x2xf16> %r = linalg.pack %t "
                    "inner_dims_pos = [0] inner_tiles = [2] into %e : !t -> tensor<2x2xf16>")),
      "also changes the element type");
}

} // namespace
} // namespace bufinfer::test
