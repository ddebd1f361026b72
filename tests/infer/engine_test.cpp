#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("Each value is described once, however many paths reach it") {
  RuleGraph g;
  V last = g.fresh({4});
  for (int i = 0; i < 100; ++i)
    last = g.merge({g.same(last), g.loop(last, [&](V x) { return g.same(x); })});
  GraphEngine engine(g);
  CHECK(show(engine.getBufferType(last)) == "memref<4xf32>");
  for (const V value : g.values())
    REQUIRE(engine.getBufferType(value));
  CHECK(g.descriptions == g.size());
}

TEST_CASE("A failure is shared by its users and hides no other type") {
  RuleGraph g;
  const V good = g.fresh({4});
  const V bad = g.merge({good, g.freshIn({4}, 1)});
  const V user = g.loop(g.same(bad), [&](V x) { return g.merge({x, good}); });
  GraphEngine engine(g);
  CHECK_FALSE(engine.getBufferType(user));
  CHECK(engine.getBufferType(user).sharedError() == engine.getBufferType(bad).sharedError());
  CHECK(show(engine.getBufferType(good)) == "memref<4xf32>");
}

TEST_CASE("An engine stays sound after a callback throws") {
  struct Interrupted {};
  int callsLeft = 0;
  const auto call = [&] {
    if (callsLeft-- == 0)
      throw Interrupted();
  };
  RuleGraph g;
  const V init = g.add({4}, [&](Rule<V> &r) { call(), r.fresh(); });
  const V window = g.given({4}, {1}, 2);
  const V last = g.same(g.loop(init, [&](V x) {
    return g.merge({g.add({4}, [&, x](Rule<V> &r) { r.sameAs(x), call(); }), window});
  }));
  const AnyJoin join = [&](Context &context, MemRefType a, MemRefType b) {
    return call(), KeepCommonStrides()(context, a, b);
  };
  // The two rules that call, and then the joins that solve the cycle.
  for (int failing = 0; failing < 4; ++failing) {
    GraphEngine engine(g, {}, join);
    callsLeft = failing;
    CHECK_THROWS_AS(engine.getBufferType(last), Interrupted);
    CHECK(show(engine.getBufferType(last)) == "memref<4xf32, strided<[1], offset: ?>>");
    CHECK(show(engine.getBufferType(init)) == "memref<4xf32>");
  }
}

TEST_CASE("An engine forgets when the adaptor's version changes") {
  RuleGraph g;
  const V source = g.fresh({4});
  const V user = g.merge({source, g.freshIn({4}, 1)});
  GraphEngine engine(g);
  CHECK_FALSE(engine.getBufferType(user));
  g.redefine(source, [&](Rule<V> &r) { r.freshIn(g.context.integer(1)); });
  CHECK(show(engine.getBufferType(user)) == "memref<4xf32, 1>");
}

TEST_CASE("Without a version, an engine remembers until it is invalidated") {
  RuleGraph g;
  const V source = g.fresh({4});
  const V user = g.same(source);
  Engine engine(BareAdaptor{&g});
  CHECK(show(engine.getBufferType(user)) == "memref<4xf32>");
  g.redefine(source, [](Rule<V> &r) { r.invalid("gone"); });
  CHECK(show(engine.getBufferType(user)) == "memref<4xf32>");
  engine.invalidate();
  CHECK(show(engine.getBufferType(user)) == "error: gone");
}

TEST_CASE("A hashed memo gives the answers of an indexed one, while it grows") {
  RuleGraph g;
  V last = g.fresh({dyn});
  for (int i = 0; i < 200; ++i)
    last = g.loop(g.same({last, i % 7 == 0}), [&](V x) { return g.slice(x, {i % 2}, {dyn}, {1}); });
  Engine hashed(BareAdaptor{&g});
  GraphEngine indexed(g);
  for (V value = g.size(); value-- > 0;)
    REQUIRE(show(hashed.getBufferType(value)) == show(indexed.getBufferType(value)));
}

/// Value `n` has the type of value `n - 1`.
struct ChainAdaptor {
  using Value = V;
  Context &context() const { return *types; }
  Type typeOf(V) const { return types->tensor({4}, types->f32()); }
  static std::size_t index(V value) { return value; }
  static void describe(V value, Rule<V> &rule) {
    value == 0 ? rule.fresh() : rule.sameAs(value - 1);
  }

  Context *types;
};

TEST_CASE("A chain of a million values can be queried from its end") {
  Context context;
  CHECK(show(Engine(ChainAdaptor{&context}).getBufferType(1000000)) == "memref<4xf32>");
}

struct StackWatcher : NoObserver {
  void onCycle(const InvocationStack<V> &stack, V input) {
    for (std::size_t depth = 0; depth < stack.size(); ++depth)
      seen.push_back(stack[depth]);
    foundOnStack = stack.contains(input);
  }

  std::vector<V> seen;
  bool foundOnStack = false;
};

TEST_CASE("An observer sees the invocation stack when a cycle closes") {
  RuleGraph g;
  const V result = g.same(g.loop(g.fresh({4}), [&](V x) { return g.same(x); }));
  Engine<GraphAdaptor, KeepCommonStrides, StackWatcher> engine(g);
  CHECK(engine.getBufferType(result));
  CHECK(engine.observer().seen == std::vector<V>{3, 1, 2});
  CHECK(engine.observer().foundOnStack);
}

} // namespace
} // namespace bufinfer::test
