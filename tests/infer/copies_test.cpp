#include "bufinfer/infer/copies.hpp"
#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("A host can ask whether a view must copy its source") {
  RuleGraph g;
  GraphEngine engine(g);
  const V whole = g.fresh({4, 8});
  const V turned = g.permute(whole, {1, 0}, {8, 4});
  const V tiled = g.given(g.context.memref({4}, g.f32, Layout::of(g.context.opaqueAttr("#tiled"))));
  for (const V view : {whole, turned, g.collapse(whole, {2}, {32}), g.same(tiled),
                       g.collapse(copyOf(turned), {2}, {32})})
    CHECK_FALSE(*viewNeedsCopy(engine, view));
  for (const V copy : {g.collapse(turned, {2}, {32}), g.broadcast(tiled, {0}, {4, 2}),
                       g.permute(tiled, {0}, {4}), g.slice(tiled, {0}, {2}, {1})})
    CHECK(*viewNeedsCopy(engine, copy));
  CHECK_FALSE(viewNeedsCopy(engine, g.collapse(whole, {3}, {32})));
}

TEST_CASE("A host can ask whether a side of a join must be copied") {
  RuleGraph g;
  GraphEngine engine(g);
  const V plain = g.fresh({4});
  const V shifted = g.given({4}, {1}, 2);
  const V tiled = g.given(g.context.memref({4}, g.f32, Layout::of(g.context.opaqueAttr("#tiled"))));
  const V either = g.merge({plain, shifted, tiled});
  CHECK_FALSE(*joinNeedsCopy(engine, either, plain));
  CHECK_FALSE(*joinNeedsCopy(engine, either, shifted));
  CHECK(*joinNeedsCopy(engine, either, tiled));

  const V far = g.freshIn({4}, 1);
  const V parameter = g.carry(g.unknown({4}), {plain, far}, true);
  CHECK_FALSE(*joinNeedsCopy(engine, parameter, plain));
  CHECK(*joinNeedsCopy(engine, parameter, far));
  CHECK(joinNeedsCopy(engine, g.merge({plain, far}), far).error().message == "branches disagree");
}

} // namespace
} // namespace bufinfer::test
