#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("A loop widens only what it changes") {
  RuleGraph g;
  const V init = g.fresh({dyn});
  const auto sliding = [&](std::int64_t offset, std::int64_t step) {
    return g.loop(init, [&](V x) { return g.slice(x, {offset}, {dyn}, {step}); });
  };
  CHECK(infer(g, g.loop(init, [](V x) { return x; })) == "memref<?xf32>");
  CHECK(infer(g, sliding(1, 1)) == "memref<?xf32, strided<[1], offset: ?>>");
  CHECK(infer(g, sliding(0, 2)) == "memref<?xf32, strided<[?]>>");
  CHECK(infer(g, sliding(1, 1), {}, PromoteToDynamic()) ==
        "memref<?xf32, strided<[?], offset: ?>>");
}

TEST_CASE("A change travels round rotating iter_args, and a wide merge of them takes few joins") {
  constexpr V kWidth = 300;
  RuleGraph g;
  for (V i = 0; i < kWidth; ++i)
    g.unknown({4, 2});
  const V dense = g.given({4, 2}, {2, 1}, 5);
  const V padded = g.given({4, 2}, {4, 1}, 5);
  std::vector<In> all;
  for (V i = 0; i < kWidth; ++i) { // Each collapse turns from a view into a copy in its own round.
    g.carry(i, {dense, (i + 1) % kWidth});
    all.emplace_back(g.expand(g.collapse(i, {2}, {8}), {2}, {4, 2}));
  }
  const V any = g.merge(all);
  g.carry(0, {padded, 1, any});
  unsigned joins = 0;
  GraphEngine engine(g, {}, [&](Context &context, MemRefType a, MemRefType b) {
    ++joins;
    return KeepCommonStrides()(context, a, b);
  });
  for (V i = 0; i < kWidth; ++i)
    REQUIRE(show(engine.getBufferType(i)) == "memref<4x2xf32, strided<[?, 1], offset: ?>>");
  CHECK(show(engine.getBufferType(any)) == "memref<4x2xf32>");
  CHECK(joins < 20 * kWidth);
}

TEST_CASE("A join that never settles is an error") {
  RuleGraph g;
  const V head = g.loop(g.fresh({dyn}), [&](V x) { return g.slice(x, {1}, {dyn}, {1}); });
  const auto furthest = [](Context &, MemRefType a, MemRefType b) {
    return a.offset() > b.offset() ? a : b;
  };
  CHECK(infer(g, head, {}, furthest) ==
        "error: the type of %1 does not settle: the join changed it 256 times");
}

TEST_CASE("A cycle without a loop-carried value is an error") {
  RuleGraph g;
  const V value = g.unknown({4});
  g.redefine(value, [=](Rule<V> &r) { r.sameAs(value); });
  CHECK(infer(g, value) == "error: %0 depends on a cycle that has no loop-carried value");
}

TEST_CASE("Heads that nothing flows into take the unknown type") {
  RuleGraph g;
  const V result = g.unknown({4});
  const V call = g.same(result);
  g.carry(result, {call});
  CHECK(infer(g, call) == "memref<4xf32, strided<[?], offset: ?>>");
  CHECK(infer(g, call, {.unknownType = identityLayout}) == "memref<4xf32>");
  CHECK(infer(g, call, {noDefaultSpace}) == "error: could not infer memory space");
}

TEST_CASE("A loop that yields another space fails as a whole") {
  RuleGraph g;
  const V head = g.loop(g.freshIn({4}, 1), [&](V x) {
    return g.add({4}, [=](Rule<V> &r) {
      r.custom([](const CustomInputs &in) { return in.context.memrefLike(in.tensor); }).from(x);
    });
  });
  const Diagnostic error = GraphEngine(g).getBufferType(head + 1).error();
  CHECK(error.message == "iterations disagree");
  REQUIRE(error.notes.size() == 2);
  CHECK(error.notes[0].message == "%0 is in memory space 1");
  CHECK(error.notes[1].message == "%2 is in the plain memory space");
}

TEST_CASE("An error from a type that is not final is not reported") {
  RuleGraph g;
  const auto needsDynamicOffset = [](const CustomInputs &in) -> Result<MemRefType> {
    return in.inputs[0].offset() == dyn ? Result(in.inputs[0]) : Diagnostic{{}, "static"};
  };
  const V head = g.unknown({dyn});
  const V picky = g.add({dyn}, [=](Rule<V> &r) { r.custom(needsDynamicOffset).from(head); });
  g.carry(head, {g.fresh({dyn}), picky, g.slice(head, {1}, {dyn}, {1})});
  CHECK(infer(g, picky) == "memref<?xf32, strided<[1], offset: ?>>");
}

TEST_CASE("orDefaultSpace falls back only where spaces differ") {
  RuleGraph g;
  const V one = g.given({4}, {2}, 0, 1);
  const V argument = g.unknown({4});
  CHECK(infer(g, g.carry(argument, {one, one}, true)) == "memref<4xf32, strided<[2]>, 1>");
  CHECK(infer(g, g.carry(argument, {one, g.freshIn({4}, 2)}, true)) == "memref<4xf32>");
  CHECK(infer(g, argument, {noDefaultSpace}) == "error: could not infer memory space");
  CHECK(infer(g, g.carry(argument, {one, g.given({4}, {1}, 3)}, true)) ==
        "memref<4xf32, strided<[1], offset: ?>>");
}

TEST_CASE("A fall back to the default space reaches a whole recursion with one new start") {
  constexpr V kFunctions = 100;
  RuleGraph g;
  const V first = g.unknown({4});
  const V one = g.given({4}, {2}, 0, 1);
  V passed = first;
  for (V i = 0; i < kFunctions; ++i) {
    const V looped = g.loop(passed, [&](V x) { return g.same(x); });
    passed = g.carry(g.unknown({4}), {one, looped}, true);
  }
  unsigned evaluations = 0;
  const V counter = g.add({4}, [&, passed](Rule<V> &r) {
    r.custom([&](const CustomInputs &in) { return ++evaluations, in.inputs[0]; }).from(passed);
  });
  g.carry(first, {one, g.freshIn({4}, 2), counter}, true);
  GraphEngine engine(g);
  CHECK(show(engine.getBufferType(first)) == "memref<4xf32>");
  CHECK(show(engine.getBufferType(passed)) == "memref<4xf32>");
  CHECK(evaluations < 10);
  CHECK(infer(g, passed, {noDefaultSpace}) == "error: could not infer memory space");
}

} // namespace
} // namespace bufinfer::test
