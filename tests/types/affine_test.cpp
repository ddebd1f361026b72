#include "harness/catch.hpp"
#include "types/fixture.hpp"

namespace bufinfer::test {
namespace {

struct Affine : Types {
  AffineExpr k(std::int64_t value) { return affine.constant(value); }
  AffineExpr add(AffineExpr a, AffineExpr b) { return affine.add(a, b); }
  AffineExpr mul(AffineExpr a, AffineExpr b) { return affine.mul(a, b); }
  AffineExpr sub(AffineExpr a, AffineExpr b) { return add(a, mul(b, k(-1))); }
  AffineExpr mod(AffineExpr a, AffineExpr b) { return affine.divide(Kind::Mod, a, b); }
  AffineExpr floorDiv(AffineExpr a, AffineExpr b) { return affine.divide(Kind::FloorDiv, a, b); }
  AffineExpr ceilDiv(AffineExpr a, AffineExpr b) { return affine.divide(Kind::CeilDiv, a, b); }

  AffineExpr d0 = affine.dim(0);
  AffineExpr d1 = affine.dim(1);
  AffineExpr s0 = affine.symbol(0);
};

TEST_CASE_METHOD(Affine, "Sums and products take MLIR's normal form") {
  CHECK(add(d1, d0).str() == "d0 + d1");
  CHECK(add(add(k(2), s0), d0).str() == "d0 + s0 + 2");
  CHECK(add(add(add(d0, k(2)), d1), k(3)).str() == "d0 + d1 + 5");
  CHECK(add(mul(k(3), d0), d0).str() == "d0 * 4");
  CHECK(mul(mul(d0, k(2)), s0).str() == "(d0 * s0) * 2");
  CHECK(sub(d0, d0).str() == "0");
  CHECK(sub(d0, add(d1, k(1))).str() == "d0 - (d1 + 1)");
  CHECK(sub(k(3), d0).str() == "-d0 + 3");
}

TEST_CASE_METHOD(Affine, "Divisions take MLIR's normal form") {
  const AffineExpr tiled = add(mul(d0, k(8)), d1);
  CHECK(floorDiv(tiled, k(4)).str() == "d0 * 2 + d1 floordiv 4");
  CHECK(ceilDiv(tiled, k(4)).str() == "(d0 * 8 + d1) ceildiv 4");
  CHECK(mod(tiled, k(4)).str() == "d1 mod 4");
  CHECK(mod(mod(d0, k(8)), k(4)).str() == "d0 mod 4");
  CHECK(sub(d0, mul(floorDiv(d0, k(4)), k(4))).str() == "d0 mod 4");
  CHECK(sub(d0, mul(floorDiv(d0, s0), s0)).str() == "d0 mod s0");
  CHECK(sub(add(d0, d1), mul(floorDiv(d1, k(4)), k(4))).str() == "d0 + d1 mod 4");
}

TEST_CASE_METHOD(Affine, "Constants fold unless that is undefined or overflows") {
  CHECK(floorDiv(k(-7), k(2)) == k(-4));
  CHECK(floorDiv(k(-7), k(-2)) == k(3));
  CHECK(ceilDiv(k(7), k(2)) == k(4));
  CHECK(ceilDiv(k(7), k(-2)) == k(-3));
  CHECK(mod(k(-7), k(4)) == k(1));
  CHECK(floorDiv(k(1), k(0)).str() == "1 floordiv 0");
  CHECK(add(k(INT64_MAX), k(1)).is(Kind::Add));
  CHECK(mul(mul(d0, k(INT64_MAX)), k(2)).left().is(Kind::Mul));
}

} // namespace
} // namespace bufinfer::test
