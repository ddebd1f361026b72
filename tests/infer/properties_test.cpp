#include "bufinfer/infer/checker.hpp"
#include "bufinfer/infer/explain.hpp"
#include "harness/catch.hpp"
#include "infer/random_programs.hpp"

#include <algorithm>

namespace bufinfer::test {
namespace {

/// Calls `check` with structured programs and tangles, under both joins.
void forRandomGraphs(std::uint32_t seeds,
                     const std::function<void(RandomGraph &, const AnyJoin &)> &check) {
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    INFO("seed " << seed);
    RandomGraph graph(seed, {.spaces = seed % 3 != 0});
    seed % 4 == 0 ? graph.addStructuredProgram() : graph.addTangle();
    check(graph, seed % 5 < 3 ? AnyJoin(KeepCommonStrides()) : AnyJoin(PromoteToDynamic()));
  }
}

/// MLIR's way: plain recursion with no memo. An iter_arg that is on the stack twice has the type
/// of its init.
struct RecursiveEvaluator {
  MemRefType typeOf(V value) {
    detail::RuleRecord rule;
    detail::RulePool<V> pool;
    detail::describe(rules.adaptor, value, rule, pool);
    if (rule.kind == RuleKind::LoopCarried && std::count(stack.begin(), stack.end(), value) >= 2)
      rule.numInputs = 1;
    stack.push_back(value);
    for (std::uint32_t i = 0; i < rule.numInputs && ++steps < kMaxSteps; ++i)
      pool.inputTypes[i] = typeOf(pool.inputs[i].value);
    stack.pop_back();
    return rules.evaluate(value, rule, pool).type;
  }

  explicit RecursiveEvaluator(RuleGraph &graph) : rules(graph, {}, PromoteToDynamic()) {}
  bool gaveUp() const { return steps >= kMaxSteps; }

  static constexpr unsigned kMaxSteps = 2000; // It takes exponential time.
  detail::Evaluator<GraphAdaptor, AnyJoin> rules;
  std::vector<V> stack;
  unsigned steps = 0;
};

std::vector<MemRefType> allTypes(RuleGraph &graph, const AnyJoin &join) {
  GraphEngine engine(graph, {}, join);
  std::vector<MemRefType> types(graph.size());
  for (const V value : graph.values())
    types[value] = *engine.getBufferType(value);
  return types;
}

std::string complaints(RuleGraph &graph, const std::vector<MemRefType> &types,
                       const AnyJoin &join) {
  std::string text;
  const auto typeOf = [&](V value) { return types[value]; };
  for (const Diagnostic &error : checkTypes(GraphAdaptor(graph), graph.values(), typeOf, {}, join))
    text += error.message + '\n';
  return text;
}

TEST_CASE("Any order of queries gives the same types and the same errors") {
  unsigned failures = 0;
  forRandomGraphs(1500, [&](RandomGraph &graph, const AnyJoin &join) {
    const auto answers = [&](const std::vector<V> &order) {
      GraphEngine engine(graph, {}, join);
      std::vector<std::string> all(graph.size());
      for (const V value : order) {
        const Result<MemRefType> type = engine.getBufferType(value);
        all[value] = type ? type->str() : type.error().str();
        failures += type ? 0U : 1U;
      }
      return all;
    };
    const std::vector<std::string> expected = answers(graph.values());
    for (int i = 0; i < 3; ++i)
      REQUIRE(answers(graph.shuffledValues()) == expected);
  });
  CHECK(failures > 1000);
}

TEST_CASE("Any order of explanations gives the same chains, which cover each dynamic part") {
  forRandomGraphs(300, [](RandomGraph &graph, const AnyJoin &join) {
    GraphEngine engine(graph, {}, join);
    Explainer shared(engine);
    for (const V value : graph.shuffledValues()) {
      const Explanation why = shared.explain(value);
      REQUIRE(why.str() == explain(engine, value).str());
      if (why.error)
        continue;
      std::size_t parts = 0;
      for (const Reason &reason : why.reasons) {
        parts += reason.strides.size() + (reason.offset ? 1 : 0);
        if (reason.cause == Cause::JoinDisagrees || reason.cause == Cause::JoinDrops)
          REQUIRE(reason.sides.at(0).type != reason.sides.at(1).type);
      }
      REQUIRE(parts == countDynamic(why.type.strides()) + countDynamic({why.type.offset()}));
    }
  });
}

TEST_CASE("PromoteToDynamic agrees with plain recursion on structured programs") {
  unsigned compared = 0;
  unsigned skipped = 0;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    RandomGraph graph(seed, {.collapses = false});
    graph.addStructuredProgram();
    const std::vector<MemRefType> types = allTypes(graph, PromoteToDynamic());
    for (const V value : graph.values()) {
      RecursiveEvaluator recursion(graph);
      const MemRefType expected = recursion.typeOf(value);
      ++(recursion.gaveUp() ? skipped : compared);
      if (!recursion.gaveUp())
        REQUIRE(types[value].str() == expected.str());
    }
  }
  CHECK(compared > 20 * skipped);
}

TEST_CASE("Plain recursion is unsound where a collapse copies, and the engine is not") {
  // Strides [4, 2] yield [8, 4]. Their join cannot collapse, so it is copied and yields [4, 2].
  RuleGraph g;
  const V head = g.loop(g.given({dyn, 2}, {4, 2}), [&](V x) {
    return g.expand(g.slice(g.collapse(x, {2}, {dyn}), {0}, {dyn}, {2}), {2}, {dyn, 2});
  });
  CHECK(RecursiveEvaluator(g).typeOf(head).str() == "memref<?x2xf32, strided<[4, 2]>>");
  CHECK(infer(g, head, {}, PromoteToDynamic()) == "memref<?x2xf32, strided<[?, ?], offset: ?>>");
  CHECK(infer(g, head) == "memref<?x2xf32, strided<[?, ?]>>");
}

TEST_CASE("The checker accepts every answer of the engine") {
  forRandomGraphs(1500, [](RandomGraph &graph, const AnyJoin &join) {
    REQUIRE(complaints(graph, allTypes(graph, join), join).empty());
  });
}

TEST_CASE("The checker rejects an answer with one type damaged") {
  unsigned damaged = 0;
  forRandomGraphs(600, [&](RandomGraph &graph, const AnyJoin &join) {
    std::vector<MemRefType> types = allTypes(graph, join);
    const V victim = graph.below(graph.size());
    const MemRefType type = types[victim];
    detail::RuleRecord rule;
    detail::RulePool<V> pool;
    GraphAdaptor adaptor(graph);
    detail::describe(adaptor, victim, rule, pool);
    // Where nothing but the value itself flows into a cycle, any type is right for it.
    if (!type || std::all_of(pool.inputs.begin(), pool.inputs.end(),
                             [&](In in) { return in.value == victim; }))
      return;
    const Layout shifted = Layout::strided(type.strides(), 12345);
    const Attribute elsewhere = graph.context.integer(7);
    for (const MemRefType wrong : {graph.context.memrefLike(type, shifted, type.space()),
                                   graph.context.memrefLike(type, type.layout(), elsewhere),
                                   graph.context.memref({3}, graph.f32)}) {
      types[victim] = wrong;
      REQUIRE_FALSE(complaints(graph, types, join).empty());
      ++damaged;
    }
  });
  CHECK(damaged > 500);
}

} // namespace
} // namespace bufinfer::test
