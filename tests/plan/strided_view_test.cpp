#include "bufinfer/plan/strided_view.hpp"
#include "bufinfer/types/context.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {
namespace {

using Strides = std::vector<std::int64_t>;

struct Views {
  MemRefType type(Ints shape, Ints strides, std::int64_t offset = 0) {
    return context.memref(shape, context.f32(), Layout::strided(strides, offset));
  }
  TensorType tensor(Ints shape) { return context.tensor(shape, context.f32()); }

  Context context;
};

TEST_CASE_METHOD(Views, "A new strided view has room for its layout, and no more") {
  CHECK(StridedView::forNew(type({4, 8}, {1, 4})).room() == 32);
  CHECK(StridedView::forNew(type({2, 2}, {8, 1}, 3)).room() == 13);
  CHECK(StridedView::forNew(type({0, 2}, {8, 1}, 3)).room() == 0);

  const StridedView backwards = StridedView::forNew(type({4}, {-2}, kDynamic));
  CHECK(backwards.positionOf({3}) == 0);
  CHECK(backwards.room() == 7);

  const MemRefType open = type({kDynamic, 4, 2}, {kDynamic, 1, kDynamic}, kDynamic);
  CHECK(StridedView::forNew(open, {3, 4, 2}).strides == Strides{8, 1, 4});
  CHECK(StridedView::forNew(open, {3, 4, 2}).fits(open));
}

TEST_CASE_METHOD(Views, "A strided view fits the types that put its elements where they are") {
  const StridedView view{0, {4, 8}, {8, 1}};
  CHECK(view.fits(context.memref({kDynamic, kDynamic}, context.f32())));
  CHECK_FALSE(view.permute({1, 0}).fits(context.memref({kDynamic, kDynamic}, context.f32())));
  CHECK_FALSE(view.fits(type({4, 8}, {8, 1}, 1)));
  CHECK_FALSE(view.fits(type({4, 4}, {8, 1})));
  CHECK_FALSE(view.fits(MemRefType()));
  CHECK(view.broadcast({0, 2}, {4, 3, 8}).fits(type({4, 3, 8}, {8, 0, 1})));
}

TEST_CASE_METHOD(Views, "A strided view follows the steps of a home") {
  const std::vector<Axis> window{{Term::of(7, 1), 1}, {2, 6, 2}};
  const Strides groups{2};
  const std::vector<HomeStep> steps{
      {.window = window, .tensor = tensor({6})},
      {.kind = HomeStep::Kind::Expand, .groups = groups, .tensor = tensor({2, 3})}};
  const StridedView base{5, {8, 16}, {16, 1}};
  const StridedView home = base.follow(steps, [](Token symbol) { return symbol == 7 ? 2 : 0; });
  CHECK(home.offset == 5 + 3 * 16 + 2);
  CHECK(home.sizes == Strides{2, 3});
  CHECK(home.strides == Strides{6, 2});
  CHECK(home.reshape({6}).strides == Strides{2});
}

} // namespace
} // namespace bufinfer::test
