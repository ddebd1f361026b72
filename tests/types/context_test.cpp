#include "harness/catch.hpp"
#include "types/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE_METHOD(Types, "Equal types are one handle") {
  CHECK(tensor({4, dyn}) == tensor({4, dyn}));
  CHECK(tensor({4}) != context.tensor({4}, f32, context.integer(1)));
  CHECK(tensor({}) != context.unrankedTensor(f32));
  CHECK(identity({4}, 0) == context.memref({4}, f32));
  CHECK(identity({4, 4}) == context.memref({4, 4}, f32, Layout::of(affine.identityMap(2))));
  CHECK(context.opaqueType("t", 1) != context.opaqueType("t", 2));
}

TEST_CASE_METHOD(Types, "The identity layout is kept apart from its strides") {
  CHECK(identity({dyn, dyn}).strides() == Ints{dyn, 1});
  CHECK(identity({dyn, 3, 5}).strides() == Ints{15, 5, 1});
  CHECK(identity({dyn, dyn}) != strided({dyn, dyn}, {dyn, 1}));
}

TEST_CASE_METHOD(Types, "A linear map has strides") {
  const AffineExpr row = affine.mul(affine.dim(0), affine.constant(8));
  const MemRefType linear =
      mapped({4, 4}, affine.add(affine.add(row, affine.dim(1)), affine.symbol(0)));
  CHECK((linear.hasStrides() && linear.strides() == Ints{8, 1} && linear.offset() == dyn));
  CHECK(mapped({4}, affine.mul(affine.dim(0), affine.symbol(0))).strides() == Ints{dyn});
  CHECK_FALSE(withoutStrides({4}).hasStrides());
}

TEST_CASE_METHOD(Types, "A request that makes no sense gives null") {
  CHECK_FALSE(tensor({-2}));
  CHECK_FALSE(context.tensor({4}, {}));
  CHECK_FALSE(tensor(std::vector<std::int64_t>(limits::kRank + 1, 1)));
  CHECK(identity(std::vector<std::int64_t>(limits::kRank, 1)).rank() == limits::kRank);
  CHECK_FALSE(strided({4, 4}, {1}));
  CHECK_FALSE(context.memref({4}, f32, Layout::of(affine.identityMap(2))));
  for (const char *name : {"", "i", "f31", "xi8", "i8x", "i99999999999999999999"})
    CHECK_FALSE(context.scalar(name));
  CHECK((MemRefType().rank() == 0 && !MemRefType().hasStrides() && !MemRefType().space()));
}

TEST_CASE_METHOD(Types, "A dictionary is edited by making another") {
  const Attribute base = context.dictionary({{"a", context.integer(1)}, {"b", context.unit()}});
  CHECK(context.dictionary({{"a", context.boolean(true)}}, base).get("a").str() == "true");
  CHECK(context.dictionary({{"a", {}}}, base).str() == "{b}");
  CHECK_FALSE(base.get("c"));
}

TEST_CASE_METHOD(Types, "Arithmetic that overflows is dynamic") {
  CHECK(addOrDynamic(INT64_MAX - 1, 1) == INT64_MAX);
  CHECK(addOrDynamic(INT64_MAX, 1) == dyn);
  CHECK(addOrDynamic(-INT64_MAX, -2) == dyn);
  CHECK(mulOrDynamic(INT64_MAX / 2, -2) == 1 - INT64_MAX);
  CHECK(mulOrDynamic(1LL << 32, 1LL << 31) == dyn);
  CHECK(mulOrDynamic(dyn, 0) == 0);
  CHECK(identity({2, 1LL << 40, 1LL << 40}).strides() == Ints{dyn, 1LL << 40, 1});
  CHECK(tensor({1LL << 40, 1LL << 40}).numElements() == dyn);
}

} // namespace
} // namespace bufinfer::test
