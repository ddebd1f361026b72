#include "bufinfer/infer/checker.hpp"
#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("The checker says how a type breaks its rule") {
  RuleGraph g;
  g.loop(g.fresh({dyn}), [&](V x) { return g.slice(x, {1}, {dyn}, {1}); });
  const auto verdict = [&](Span<MemRefType> types) {
    const auto errors = checkTypes(
        GraphAdaptor(g), g.values(), [&](V v) { return types[v]; }, {},
        AnyJoin(KeepCommonStrides()));
    return errors.empty() ? "fine" : errors[0].location.str() + ": " + errors[0].message;
  };
  const auto type = [&](std::int64_t stride, std::int64_t offset) {
    return g.context.memref({dyn}, g.f32, Layout::strided({stride}, offset));
  };
  const MemRefType init = g.context.memref({dyn}, g.f32);
  CHECK(verdict({init, type(1, dyn), type(1, dyn)}) == "fine");
  CHECK(verdict({init, type(dyn, dyn), type(dyn, dyn)}) == "fine"); // Sound, though not least.
  CHECK(verdict({init, init, type(1, 1)}) == "g:2:3: %1 has memref<?xf32>, but that does not cover "
                                             "memref<?xf32, strided<[1], offset: 1>> of %2");
  CHECK(verdict({init, type(1, dyn), init}) ==
        "g:3:3: %2 has memref<?xf32>, but its rule gives memref<?xf32, strided<[1], offset: ?>>");
  CHECK(verdict({init, init, {}}) == "g:2:3: %1 has memref<?xf32>, but its input %2 has none");
  CHECK(verdict({{}, {}, {}}) == "g:1:3: %0 has no type, but its rule gives memref<?xf32>");
}

} // namespace
} // namespace bufinfer::test
