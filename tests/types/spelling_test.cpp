#include "harness/catch.hpp"
#include "types/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE_METHOD(Types, "Types are spelled as MLIR spells them") {
  CHECK(tensor({}).str() == "tensor<f32>");
  CHECK(context.tensor({dyn, 4}, f32, context.integer(1)).str() == "tensor<?x4xf32, 1 : i64>");
  CHECK(context.unrankedTensor(context.complex(f32)).str() == "tensor<*xcomplex<f32>>");
  CHECK(context.vector({2, 4}, context.scalar("ui8"), 2).str() == "vector<2x[4]xui8>");
  CHECK(identity({4}, 3).str() == "memref<4xf32, 3>");
  CHECK(strided({4, 4}, {dyn, -1}).str() == "memref<4x4xf32, strided<[?, -1]>>");
  CHECK(strided({}, {}, dyn, 1).str() == "memref<f32, strided<[], offset: ?>, 1>");
  CHECK(withoutStrides({4}).str() == "memref<4xf32, affine_map<(d0)[s0] -> (d0 mod 3)>>");
  CHECK(context.unrankedMemRef(f32, context.integer(2, context.i32())).str() ==
        "memref<*xf32, 2 : i32>");
  const Type thunk = context.function({}, {f32});
  CHECK(context.function({context.tuple({f32, f32})}, {thunk}).str() ==
        "(tuple<f32, f32>) -> (() -> f32)");
}

TEST_CASE_METHOD(Types, "Attributes are spelled as MLIR spells them") {
  CHECK(context.string("a\"\\\n\xC3").str() == R"("a\22\\\0A\C3")");
  CHECK(context.symbol("a b", context.symbol("c")).str() == R"(@"a b"::@c)");
  CHECK(context.array({context.integer(1), context.boolean(false)}).str() == "[1, false]");
  CHECK(context.ints({1, -2}).str() == "array<i64: 1, -2>");
  CHECK(context.ints({}, context.i32()).str() == "array<i32>");
  CHECK(context.opaqueAttr("dense<1.0>", tensor({2})).str() == "dense<1.0> : tensor<2xf32>");
}

} // namespace
} // namespace bufinfer::test
