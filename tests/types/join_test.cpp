#include "bufinfer/types/join.hpp"
#include "bufinfer/types/views.hpp"
#include "harness/catch.hpp"
#include "types/fixture.hpp"

#include <random>

namespace bufinfer::test {
namespace {

TEST_CASE_METHOD(Types, "The joins differ in what they keep") {
  const MemRefType a = identity({4, 4}, 1);
  const MemRefType b = strided({4, 4}, {8, 1}, 0, 1);
  CHECK(KeepCommonStrides()(context, a, b) == strided({4, 4}, {dyn, 1}, 0, 1));
  CHECK(PromoteToDynamic()(context, a, b) == strided({4, 4}, {dyn, dyn}, dyn, 1));
}

TEST_CASE_METHOD(Types, "Both joins obey the lattice laws and cover their sides") {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto pick = [&](Ints numbers) { return numbers[random() % numbers.size()]; };
  const auto anyLayout = [&](Ints shape) {
    switch (random() % 8) {
    case 0:
      return identity(shape);
    case 1:
      return withoutStrides(shape);
    case 2:
      return mapped(shape,
                    affine.add(affine.mul(affine.dim(0), affine.constant(4)), affine.dim(1)));
    default:
      return strided(shape, {pick({4, 8, dyn}), pick({1, 2, dyn})}, pick({0, 3, dyn}));
    }
  };
  for (const AnyJoin &function : {AnyJoin(KeepCommonStrides()), AnyJoin(PromoteToDynamic())}) {
    const auto join = [&](MemRefType x, MemRefType y) { return function(context, x, y); };
    for (int i = 0; i < 1000; ++i) {
      const std::vector<std::int64_t> shape{pick({4, dyn}), pick({4, dyn})};
      const MemRefType a = anyLayout(shape);
      const MemRefType b = anyLayout(shape);
      const MemRefType c = anyLayout(shape);
      const MemRefType top = strided(shape, {dyn, dyn}, dyn);
      INFO(a.str() << ' ' << b.str() << ' ' << c.str());
      REQUIRE(join(a, a) == a);
      REQUIRE(join(a, b) == join(b, a));
      REQUIRE(join(join(a, b), c) == join(a, join(b, c)));
      REQUIRE(join(join(a, b), a) == join(a, b));
      REQUIRE(join(a, top) == top);
      REQUIRE(isCertainCast(a, join(a, b)) == (a.hasStrides() || a == b));
    }
  }
}

} // namespace
} // namespace bufinfer::test
