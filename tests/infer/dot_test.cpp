#include "bufinfer/infer/dot.hpp"
#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("A drawing marks cycles, widenings and copies, and holds only what its roots need") {
  RuleGraph g;
  const V head = g.loop(copyOf(g.fresh({dyn})), [&](V x) { return g.slice(x, {0}, {dyn}, {2}); });
  g.same(head);
  GraphEngine engine(g);
  const std::string dot = toDot(engine, {head});
  CHECK(dot.substr(dot.find("  v2 [")) == R"(  v2 [label="%0\nmemref<?xf32>\n", fillcolor=white];
  subgraph cluster_0 {
  label="cycle"; labeljust=l; color=red; style=rounded;
  v1 [label="%1\nmemref<?xf32, strided<[?]>>\nwidened 1 time from memref<?xf32>\n", fillcolor=moccasin, peripheries=2];
  v3 [label="%2\nmemref<?xf32, strided<[?]>>\n", fillcolor=white];
  }
  v2 -> v1 [style=dashed, label=" copy"];
  v3 -> v1 [color=red];
  v1 -> v3 [color=red];
}
)");
}

TEST_CASE("Names stay text in a drawing") {
  RuleGraph g;
  const V odd = g.named(g.fresh({4}), "\"];\\N&lt;\n\xFF");
  const V huge = g.named(g.fresh({4}), std::string(20000, 'a'));
  GraphEngine engine(g);
  CHECK(toDot(engine, {odd}).find("label=\"\\\"];\\\\N&amp;lt;\xEF\xBF\xBD\xEF\xBF\xBD\\n") !=
        std::string::npos);
  CHECK(toDot(engine, {huge}).size() < 1000);
}

} // namespace
} // namespace bufinfer::test
