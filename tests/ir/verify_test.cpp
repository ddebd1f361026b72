#include "ir/fixture.hpp"

namespace bufinfer::test {
namespace {

std::string verdictOn(const std::string &ops) { return parse(inF(ops)).error().message; }

/// Blocks 0 to 5, each with two successors. Block `from` defines a value that block `to` uses.
std::string graphWithUse(Span<std::size_t> edges, std::size_t from, std::size_t to) {
  std::string text = "cf.br ^b0\n";
  for (std::size_t b = 0; b < edges.size() / 2; ++b)
    text += detail::concat({"^b", b, ":\n", b == from ? "%v = arith.negf %x : f32\n" : "",
                            b == to ? "%w = arith.negf %v : f32\n" : "", "cf.cond_br %c, ^b",
                            edges[2 * b], ", ^b", edges[(2 * b) + 1], "\n"});
  return text + "^end:";
}

bool reachesAvoiding(Span<std::size_t> edges, std::size_t to, std::size_t avoided) {
  unsigned reached = avoided == 0 ? 0 : 1;
  for (std::size_t round = 0; round < edges.size(); ++round)
    for (std::size_t e = 0; e < edges.size(); ++e)
      if (((reached >> (e / 2)) & 1U) != 0 && edges[e] != avoided)
        reached |= 1U << edges[e];
  return ((reached >> to) & 1U) != 0;
}

} // namespace

TEST_CASE("a value is defined before its uses") {
  CHECK_HAS(verdictOn("%a = arith.negf %b : f32 %b = arith.negf %x : f32"), "does not dominate");
  CHECK_HAS(verdictOn("%a = arith.negf %a : f32"), "does not dominate");
  CHECK_HAS(verdictOn("%a = scf.execute_region -> f32 { scf.yield %a : f32 }"),
            "does not dominate");
  CHECK(verdictOn("%a = arith.negf %x : f32 scf.if %c { %b = arith.negf %a : f32 }") == kNothing);
}

TEST_CASE("blocks need not stand in the order of dominance") {
  CHECK(verdictOn("cf.br ^def ^use: %b = arith.negf %a : f32 cf.br ^end "
                  "^def: %a = arith.negf %x : f32 cf.br ^use ^end:") == kNothing);
}

TEST_CASE("a block dominates another just if no path avoids it") {
  std::uint64_t state = 7;
  std::size_t refused = 0;
  for (int graph = 0; graph < 20; ++graph) {
    std::vector<std::size_t> edges(12);
    for (std::size_t &target : edges)
      target = (state = (state * 48271) % 2147483647) % 6;
    for (std::size_t pair = 0; pair < 36; ++pair) {
      const std::string text = graphWithUse(edges, pair / 6, pair % 6);
      INFO(text);
      const bool avoidable = reachesAvoiding(edges, pair % 6, pair / 6);
      CHECK((verdictOn(text).find("does not dominate") != std::string::npos) == avoidable);
      refused += avoidable ? 1 : 0;
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a module is verified again after an edit") {
  Module module = parsed(inF("%a = arith.negf %x : f32 %b = arith.negf %a : f32"));
  const Use use = named(module, "%a").definingOp().use(0);
  module.setOperand(use, named(module, "%b"));
  CHECK_HAS(verify(module).error().message, "does not dominate");
  module.setOperand(use, named(module, "%x"));
  CHECK(verify(module));
}

} // namespace bufinfer::test
