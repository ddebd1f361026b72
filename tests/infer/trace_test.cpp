#include "bufinfer/infer/trace.hpp"
#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

std::string traceOf(RuleGraph &graph, V value) {
  const GraphAdaptor adaptor(graph);
  Engine engine(adaptor, {}, KeepCommonStrides(), Tracer(adaptor));
  (void)engine.getBufferType(value);
  return engine.observer().take();
}

TEST_CASE("A trace shows the stack at work on a loop") {
  RuleGraph g;
  const V head = g.loop(g.named(g.fresh({dyn}), "%init"),
                        [&](V x) { return g.named(g.slice(x, {1}, {dyn}, {1}), "%rest"); });
  CHECK(traceOf(g, g.named(head, "%cur")) == R"(push %cur
  push %init
  pop %init : memref<?xf32>
  push %rest
    cycle: %rest needs %cur, which is still open
  pop %rest
pop %cur
solve a cycle of 2 values
round 1: %cur starts as memref<?xf32>
  so %rest is memref<?xf32, strided<[1], offset: 1>>
round 2: %cur widens to memref<?xf32, strided<[1], offset: ?>>
  so %rest is memref<?xf32, strided<[1], offset: ?>>
final %cur : memref<?xf32, strided<[1], offset: ?>>
final %rest : memref<?xf32, strided<[1], offset: ?>>
)");
}

TEST_CASE("A deep stack is numbered instead of indented") {
  RuleGraph g;
  V last = g.add({4}, [](Rule<V> &r) { r.invalid("no"); });
  for (int i = 0; i < 2000; ++i)
    last = g.same(last);
  const std::string trace = traceOf(g, last);
  CHECK(trace.find(" [2000] pop %0 : error\n") != std::string::npos);
  CHECK(trace.size() < std::size_t{120} * g.size());
}

} // namespace
} // namespace bufinfer::test
