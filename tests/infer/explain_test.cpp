#include "bufinfer/infer/explain.hpp"
#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

/// Each reason as `cause: name name ...`.
std::string chains(RuleGraph &graph, V value, AnyJoin join = KeepCommonStrides()) {
  GraphEngine engine(graph, {}, std::move(join));
  std::string text;
  for (const Reason &reason : explain(engine, value).reasons) {
    text += (text.empty() ? "" : "; ") + std::string(causeName(reason.cause)) + ':';
    for (const ExplanationStep &step : reason.steps)
      text += ' ' + step.name;
  }
  return text;
}

TEST_CASE("A value without inputs is its own cause") {
  RuleGraph g;
  CHECK(chains(g, g.unknown({4, 4})) == "no-rule: %0");
  CHECK(chains(g, g.add({4}, [](Rule<V> &r) { r.dynamicBoundary(); })) == "boundary: %1");
  CHECK(chains(g, g.given({4}, {dyn})) == "given: %2");
  CHECK(chains(g, g.fresh({4, dyn})) == "dynamic-size: %3");
  CHECK(chains(g, g.fresh({4, 0})) == "empty-size: %4");
  CHECK(chains(g, g.fresh({2, 1LL << 40, 1LL << 40})) == "overflow: %5");
}

TEST_CASE("A view is the cause, or leads to it") {
  RuleGraph g;
  const V rows = g.fresh({8, dyn});
  const V flat = g.given({dyn}, {2});
  CHECK(chains(g, g.slice(rows, {1, 0}, {2, 2}, {1, 1})) == "dynamic-size: %2 %0");
  CHECK(chains(g, g.slice(flat, {dyn}, {2}, {dyn})) == "slice-step: %3; slice-offset: %3");
  CHECK(chains(g, g.slice(flat, {INT64_MAX}, {2}, {1})) == "overflow: %4");
  CHECK(chains(g, g.expand(flat, {2}, {2, dyn})) == "dynamic-size: %5");
  CHECK(chains(g, g.expand(3, {2}, {1, 2})) == "slice-step: %6 %3; slice-offset: %6 %3");
  CHECK(chains(g, g.collapse(2, {1, 1}, {2, 2})) == "dynamic-size: %7 %2 %0");
  const V unranked = g.add(g.context.unrankedTensor(g.f32), [=](Rule<V> &r) { r.cast(flat); });
  CHECK(chains(g, g.cast(unranked, {4})) == "unranked: %9");
  CHECK(chains(g, g.same(copyOf(g.given({4, dyn}, {64, 1})))) == "copy: %11");
}

TEST_CASE("A stride is followed through permutations, broadcasts and new buffers") {
  RuleGraph g;
  const V rows = g.fresh({8, dyn});
  const V turned = g.permute(rows, {1, 0}, {dyn, 8});
  const V repeated = g.broadcast(turned, {0, 2}, {dyn, 3, 8});
  CHECK(chains(g, repeated) == "dynamic-size: %2 %1 %0");
  CHECK(chains(g, g.freshWithLayoutOf(turned)) == "dynamic-size: %3 %1 %0");
  CHECK(chains(g, g.freshWithLayoutOf(repeated)) == "allocation: %4");
  const Attribute open = g.context.strided({dyn}, 0);
  CHECK(chains(g, g.add({4}, [=](Rule<V> &r) { r.freshWithLayout(open); })) == "given: %5");
}

TEST_CASE("A static type says where it comes from") {
  RuleGraph g;
  const V window = g.slice(g.same(g.fresh({8, 8})), {1, 1}, {2, 2}, {1, 1});
  CHECK(chains(g, window) == "allocation: %2 %0");
  CHECK(chains(g, g.collapse(window, {2}, {4})) == "copy: %3");
}

TEST_CASE("A join is the cause only if its sides differ statically") {
  RuleGraph g;
  const V plain = g.fresh({4});
  const V either = g.merge({plain, g.given({4}, {1}, 2)});
  CHECK(chains(g, either) == "join-disagrees: %2");
  CHECK(chains(g, either, PromoteToDynamic()) == "join-drops: %2; join-disagrees: %2");
  CHECK(chains(g, g.merge({plain, either})) == "join-disagrees: %3 %2");
}

TEST_CASE("The shortest chain wins") {
  RuleGraph g;
  const V far = g.cast(g.cast(g.unknown({4}), {dyn}), {4});
  CHECK(chains(g, g.merge({far, g.unknown({4})})) == "no-rule: %4 %3");
}

TEST_CASE("On a cycle, the cause is the join where a number first changed") {
  RuleGraph g;
  const V outer = g.loop(g.fresh({dyn}), [&](V x) {
    return g.loop(x, [&](V y) { return g.slice(y, {1}, {dyn}, {1}); });
  });
  CHECK(chains(g, outer) == "loop-changes: %1 %2");
  CHECK(chains(g, g.loop(g.unknown({4}), [&](V x) { return g.same(x); })) == "no-rule: %5 %4");
  const V endless = g.unknown({4});
  CHECK(chains(g, g.carry(endless, {g.same(endless)})) == "no-inflow: %7");
}

TEST_CASE("A long chain is cut, and counts what it leaves out") {
  RuleGraph g;
  V last = g.unknown({4});
  for (int i = 0; i < 500; ++i)
    last = g.same(g.cast(last, {4}));
  GraphEngine engine(g);
  Explainer explainer(engine, 3);
  const std::vector<ExplanationStep> steps = explainer.explain(last).reasons.at(0).steps;
  REQUIRE(steps.size() == 3);
  CHECK((steps[0].name == "%999" && steps[0].skipped == 1));
  CHECK((steps[2].name == "%0" && steps[2].skipped == 996));
  for (const V value : g.values())
    (void)explainer.explain(value);
  CHECK(g.descriptions <= std::size_t{3} * g.size()); // For the type, the stride and the offset.
}

TEST_CASE("An explainer follows edits") {
  RuleGraph g;
  const V source = g.unknown({4});
  const V user = g.same(source);
  GraphEngine engine(g);
  Explainer explainer(engine);
  CHECK(explainer.explain(user).reasons.at(0).cause == Cause::NoRule);
  g.redefine(source, [](Rule<V> &r) { r.dynamicBoundary(); });
  CHECK(explainer.explain(user).reasons.at(0).cause == Cause::Boundary);
}

TEST_CASE("An explanation reads like a diagnostic") {
  RuleGraph g;
  const V head = g.loop(g.fresh({dyn}), [&](V x) { return g.slice(x, {1}, {dyn}, {1}); });
  const V result = g.same(g.named(head, "%it", "for"));
  GraphEngine engine(g);
  CHECK(explain(engine, result).str() ==
        R"(g:4:3: remark: %3 is memref<?xf32, strided<[1], offset: ?>>
  %3 = ...
  ^
why the offset is dynamic:
... through 1 value
g:2:3: cause: %it (for) is carried by a loop that changes it: first 0, then 1
  %it = ...
  ^
g:1:3: note: %0 arrives as memref<?xf32>
  %0 = ...
  ^
g:3:3: note: %2 arrives as memref<?xf32, strided<[1], offset: 1>>
  %2 = ...
  ^
)");
  CHECK(Reason{{0, 1}, true}.title() == "why strides 0, 1 and the offset are dynamic");
  CHECK(Reason{{0, 2}}.title() == "why strides 0 and 2 are dynamic");
}

TEST_CASE("An explanation in JSON") {
  RuleGraph g;
  const V good = g.named(g.given({4}, {dyn}), "\"");
  const V bad = g.add({4}, [](Rule<V> &r) { r.invalid("no"); });
  GraphEngine engine(g);
  const std::string value = R"("name":"\"","location":{"file":"g","line":1,"column":3},)"
                            R"("type":"memref<4xf32, strided<[?]>>",)";
  CHECK(explain(engine, good).json() ==
        '{' + value + R"("error":null,"reasons":[{"strides":[0],"offset":false,"cause":"given",)" +
            R"("steps":[{)" + value +
            R"("message":"\" has a memref type that is given","skipped":0}],"sides":[]}]})");
  CHECK(explain(engine, bad).json().find(R"("type":null,"error":{"message":"no")") !=
        std::string::npos);
  CHECK(explain(engine, bad).str().find("g:2:3: error: no\n") != std::string::npos);
}

} // namespace
} // namespace bufinfer::test
