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

TEST_CASE("an op that is nearly the same as a valid one is still checked") {
  const std::string slice = "%a = tensor.extract_slice %t[2] [2] [1] : !t to !h %b = ";
  CHECK(verdictOn(slice + "tensor.extract_slice %u[2] [2] [1] : !t to !h").empty());
  CHECK_HAS(verdictOn(slice + "tensor.extract_slice %t[3] [2] [1] : !t to !h"), "out-of-bounds");
  CHECK_HAS(verdictOn(slice + "tensor.extract_slice %a[2] [2] [1] : !h to !h"), "out-of-bounds");
  CHECK_HAS(verdictOn(slice + "tensor.extract_slice %t[2] [2] [1] : !t to !t"), "sizes of the");

  const auto grouped = [](const std::string &sizes) {
    return R"("tensor.extract_slice"(%t, %i) <{operandSegmentSizes = array<i32: )" + sizes +
           ">, static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: 2>, "
           "static_strides = array<i64: 1>}> : (!t, index) -> !h ";
  };
  CHECK(verdictOn(grouped("1, 1, 0, 0") + grouped("1, 1, 0, 0")).empty());
  CHECK_HAS(verdictOn(grouped("1, 1, 0, 0") + grouped("1, 0, 1, 0")), "dynamic values");
  CHECK_HAS(verdictOn(grouped("1, 1, 0, 0") + grouped("1, 0, 0, 0")), "expected 1 operands");

  const auto yielding = [](const std::string &value) {
    return R"(linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
              outs(%t : !t) { ^bb0(%e: f32): linalg.yield )" +
           value + " } -> !t ";
  };
  CHECK(verdictOn(yielding("%x : f32") + yielding("%e : f32")).empty());
  CHECK_HAS(verdictOn(yielding("%x : f32") + yielding("%i : index")), "yielded values");
}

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
