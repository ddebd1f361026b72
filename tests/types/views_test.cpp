#include "bufinfer/types/views.hpp"
#include "harness/catch.hpp"
#include "types/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE_METHOD(Types, "A slice composes its offsets and steps with its source's") {
  const MemRefType source = strided({8, 8}, {16, 2}, 5, 1);
  const auto window = [&](Ints offsets, Ints steps) {
    return sliceType(context, source, tensor({2, 2}), offsets, {2, 2}, steps);
  };
  CHECK(window({1, 3}, {2, 1}) == strided({2, 2}, {32, 2}, 27, 1));
  CHECK(window({dyn, 0}, {1, dyn}) == strided({2, 2}, {16, dyn}, dyn, 1));
  CHECK(window({INT64_MAX / 8, 0}, {1, INT64_MAX}) == strided({2, 2}, {16, dyn}, dyn, 1));
  CHECK(sliceType(context, identity({4, dyn}), tensor({2, 2}), {0, 1}, {2, 2}, {1, 1}) ==
        strided({2, 2}, {dyn, 1}, 1));
  CHECK(sliceType(context, withoutStrides({8}), tensor({2}), {3}, {2}, {1}) ==
        strided({2}, {1}, 3));
}

TEST_CASE_METHOD(Types, "A slice may drop sizes of 1 and no others") {
  const auto reduced = [&](Ints shape) {
    return sliceType(context, identity({4, 5, 6}), tensor(shape), {0, 0, 0}, {1, 3, 1}, {1, 1, 1});
  };
  CHECK(reduced({3}) == strided({3}, {6}));
  CHECK(reduced({1, 3}) == strided({1, 3}, {30, 6}));
  CHECK(reduced({3, 1}) == strided({3, 1}, {6, 1}));
  CHECK_FALSE(reduced({1, 1}));
}

TEST_CASE_METHOD(Types, "A source without strides is copied before it is permuted or broadcast") {
  CHECK(permuteType(context, withoutStrides({2, 4}), tensor({4, 2}), {1, 0}) ==
        strided({4, 2}, {1, 4}));
  CHECK(broadcastType(context, withoutStrides({4}), tensor({4, 2}), {0}) ==
        strided({4, 2}, {1, 0}));
}

TEST_CASE_METHOD(Types, "Strides tell whether elements overlap") {
  for (const MemRefType type : {strided({4}, {0}), strided({dyn, 2}, {0, dyn}),
                                strided({3, 3}, {1, 1}), strided({4, 3}, {2, -3})})
    CHECK((overlapsItself(type) && mayOverlapItself(type)));
  for (const MemRefType type :
       {identity({4, dyn}), strided({1, 4}, {0, 1}), strided({0, 4}, {1, 0}),
        strided({4, 8}, {1, 4}), strided({dyn, dyn}, {4, 1}), strided({4, 4}, {dyn, dyn})})
    CHECK_FALSE((overlapsItself(type) || mayOverlapItself(type)));
  for (const MemRefType type : {strided({2, 2, 2}, {1, 2, 3}), withoutStrides({8})})
    CHECK((!overlapsItself(type) && mayOverlapItself(type)));
}

TEST_CASE_METHOD(Types, "A cast keeps a ranked layout and the space") {
  const MemRefType unranked = context.unrankedMemRef(f32, context.integer(1));
  CHECK(castType(context, strided({4}, {2}, 1), tensor({dyn})) == strided({dyn}, {2}, 1));
  CHECK(castType(context, identity({4, 4}), tensor({dyn, dyn})) == identity({dyn, dyn}));
  CHECK(castType(context, identity({4}, 1), context.unrankedTensor(f32)) == unranked);
  CHECK(castType(context, unranked, tensor({4})) == strided({4}, {dyn}, dyn, 1));
  CHECK_FALSE(castType(context, identity({4}), tensor({2, 2})));
}

TEST_CASE_METHOD(Types, "An expansion splits strides") {
  CHECK(expandType(context, strided({6, 4}, {16, 2}, 3), tensor({2, 3, 4}), {2, 1}) ==
        strided({2, 3, 4}, {48, 16, 2}, 3));
  CHECK(expandType(context, strided({dyn}, {2}), tensor({2, dyn}), {2}) ==
        strided({2, dyn}, {dyn, 2}));
  CHECK(expandType(context, strided({}, {}, 3), tensor({1, 1}), {}) == strided({1, 1}, {1, 1}, 3));
  CHECK(expandType(context, identity({6}), tensor({2, 3}), {2}) == identity({2, 3}));
  CHECK(expandType(context, withoutStrides({6}), tensor({2, 3}), {2}) == identity({2, 3}));
  CHECK_FALSE(expandType(context, identity({6}), tensor({2, 3}), {3}));
}

TEST_CASE_METHOD(Types, "A collapse is a view only if its groups are certain to be contiguous") {
  const auto flat = [&](MemRefType source) {
    return collapseType(context, source, tensor({dyn}), {2});
  };
  CHECK(flat(strided({dyn, 4}, {8, 2}, 3, 1)) == strided({dyn}, {2}, 3, 1));
  CHECK(flat(strided({dyn, 1}, {8, 2}, 3)) == strided({dyn}, {8}, 3));
  CHECK(flat(strided({dyn, 4}, {9, 2}, 3, 1)) == identity({dyn}, 1));
  CHECK(isCollapsible(identity({dyn, dyn}), {2}));
  CHECK_FALSE(isCollapsible(strided({dyn, dyn}, {dyn, 1}), {2}));
  CHECK_FALSE(isCollapsible(withoutStrides({4, 4}), {1, 1}));
  CHECK_FALSE(collapseType(context, identity({2, 3}), tensor({6}), {1}));
}

TEST_CASE_METHOD(Types, "A cast is certain if it only forgets") {
  CHECK(isCertainCast(identity({4, 4}), identity({dyn, dyn})));
  CHECK(isCertainCast(identity({4, 4}), strided({4, 4}, {dyn, 1}, dyn)));
  CHECK(isCertainCast(strided({4, 4}, {4, 1}), identity({4, 4})));
  CHECK(isCertainCast(strided({4}, {2}), context.unrankedMemRef(f32)));
  CHECK_FALSE(isCertainCast(strided({dyn, dyn}, {dyn, 1}), identity({dyn, dyn})));
  CHECK_FALSE(isCertainCast(strided({4, 4}, {8, 1}), identity({4, dyn})));
  CHECK_FALSE(isCertainCast(strided({4}, {1}, dyn), identity({4})));
  CHECK_FALSE(isCertainCast(identity({dyn}), identity({4})));
  CHECK_FALSE(isCertainCast(identity({4}), identity({4}, 1)));
  CHECK_FALSE(isCertainCast(identity({4}), identity({4, 1})));
  CHECK_FALSE(isCertainCast(context.unrankedMemRef(f32), strided({4}, {dyn}, dyn)));
  CHECK_FALSE(isCertainCast(withoutStrides({4}), strided({4}, {dyn}, dyn)));
}

} // namespace
} // namespace bufinfer::test
