// Files as people save them, and the limits on what is read.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

std::string times(std::size_t count, std::string_view piece) {
  std::string text;
  while (count-- > 0)
    text += piece;
  return text;
}

std::string nest(std::size_t depth, std::string_view open, std::string_view core,
                 std::string_view close) {
  return times(depth, open) + std::string(core) + times(depth, close);
}

bool isRead(std::string text) {
  static const Registry registry = standardOps();
  return static_cast<bool>(parse(std::move(text), registry));
}

TEST_CASE("a text that starts as an earlier one does is read to its end") {
  checkRefusals(inFunction("%a: i1, %b: i1"),
                {{"%c = arith.andi %a, %b : i1 %d = arith.andi %a, %b : i16", "different type"},
                 {"%c = arith.index_cast %a : i1 to index %d = arith.index_castle %a : i1 to index",
                  "'arith.index_castle' is unknown"}});
  checkReadings(inFunction("%a: i1"), {{"%c = arith.index_cast %a : i1 to index "
                                        "%d = arith.index_castui %a : i1 to index"}});
  checkReadings(asAttribute(), {{"[[[0, 1], [2]], [[0, 1], [2], [3]], [[0, 1], [2]]]"}});
}

TEST_CASE("names stay apart however many there are, and end with their region") {
  std::string ops;
  for (const std::string_view stem : {"v", "a_name_of_many_letters"})
    for (int i = 0; i < 1000; ++i)
      ops += detail::concat({"\n  %", stem, i, " = \"a.b\"() : () -> i", i + 1, "\n  \"a.c\"(%",
                             stem, i / 2, ") : (i", (i / 2) + 1, ") -> ()"});
  const std::string region = "\"a.d\"() ({" + ops + "\n}) : () -> ()\n";
  CHECK(reprinted(region + region) == region + region);
  checkRefusal(region + "\"a.c\"(%v0) : (i1) -> ()", "undeclared SSA value name '%v0'");
  checkRefusal(ops + region, "redefinition of SSA value '%v0'");
}

TEST_CASE("a module keeps alive a text that was lent to its source") {
  const Registry registry = standardOps();
  auto text = std::make_shared<const std::string>("%kept = arith.constant 1 : index\n");
  const Result<Module> module = parse(std::make_shared<const Source>("in", *text, text), registry);
  CHECK(text.use_count() == 2);
  text.reset();
  CHECK(print(*module) == "%kept = arith.constant 1 : index\n");
}

TEST_CASE("how a file was saved does not matter") {
  const std::string plain = "func.func @f(%a: f32) -> f32 {\n  func.return %a : f32\n}\n";
  for (const char *text : {
           "func.func @f(%a: f32) -> f32 { // comment\r\n  return %a : f32\r\n}\r\n",
           "func.func\t@f(%a:\tf32)->f32{\n\treturn %a:f32}",
           "\xEF\xBB\xBF"
           "func.func @f(%a: f32) -> f32 { return %a : f32 }",
           "// Gr\xC3\xBC\xC3\x9F"
           "e\nfunc.func @f(%a: f32) -> f32 { return %a : f32 } // \xE2\x9C\x93",
       })
    CHECK(reprinted(text) == plain);
  CHECK(reprinted("").empty());
  CHECK(reprinted("// nothing").empty());
  CHECK(reprinted(asAttribute().around("\"\xC3\xA9\"")) == asAttribute().around(R"("\C3\A9")"));
}

TEST_CASE("other formats are named") {
  using namespace std::string_literals;
  checkRefusal("ML\xEFR\x0DMLIR22\0"s, "1:1: this is MLIR bytecode");
  checkRefusal("\xFF\xFEm\0o\0d\0"s, "1:1: this looks like UTF-16");
  checkRefusal("\0m\0o\0d"s, "1:1: this looks like UTF-16");
  checkRefusal("module {}\n\0module {}"s, "2:1: expected operation name");
}

TEST_CASE("a text that is cut short anywhere is refused, with a location") {
  const std::string text = R"(func.func @f(%t: tensor<4xf32, #my.e<"a">> loc("f":1:2)) {
    %c = arith.constant {s = affine_set<(i) : (i >= 0)>} dense<[1.5e3, 0x7F800000]> : tensor<2xf32>
    affine.for %i = 0 to 4 { "my.op"(%i) <{h = dense<"0x01"> : tensor<i8>}> : (index) -> () }
    cf.br ^end
  ^end:
    return
  })";
  REQUIRE(isRead(text));
  for (std::size_t size = 1; size < text.size(); ++size)
    checkRefusal(text.substr(0, size), "");
}

TEST_CASE("regions nest up to the limit") {
  CHECK(isRead(nest(limits::kRegionDepth, "module {", "", "}")));
  checkRefusal(nest(limits::kRegionDepth + 1, "module {", "", "}"), "regions are nested more than");
  checkRefusal(times(100'000, "\"a.b\"() ({"), "regions are nested more than");
}

TEST_CASE("types, attributes, expressions and locations nest up to the limit") {
  struct Nest {
    const char *front, *open, *core, *close, *back;
  };
  for (const Nest &n : {Nest{"", "[", "1", "]", ""},
                        {"", "{a = ", "1", "}", ""},
                        {"", "tuple<", "i1", ">", ""},
                        {"", "@a::", "@a", "", ""},
                        {"affine_map<(i) -> (", "(", "i", ")", ")>"},
                        {"affine_map<(i)[n] -> (", "", "i", " mod n", ")>"},
                        {"loc(", "fused[", "unknown", "]", ")"}}) {
    const auto text = [&](std::size_t depth) {
      return asAttribute().around(n.front + nest(depth, n.open, n.core, n.close) + n.back);
    };
    INFO(n.open << n.close);
    CHECK(isRead(text(limits::kAttributeDepth - 2)));
    checkRefusal(text(limits::kAttributeDepth + 1), "nested more than");
    checkRefusal(text(100'000), "nested more than");
  }
}

TEST_CASE("nests of several kinds count together") {
  const std::string open = "loc(" + times(200, "fused[") + "fused<";
  checkRefusal(asAttribute().around(times(100, open)), "nested more than");
  checkRefusal(asAttribute().around(times(2, open)), "nested more than");
  checkRefusal(asAttribute().around(times(100'000, "distinct[0]<")), "nested more than");
}

TEST_CASE("a shallow affine expression has a limit on its terms") {
  const auto map = [](unsigned terms) {
    std::string sum = "i";
    for (unsigned made = 1; made < terms; made = (2 * made) + 2)
      sum = detail::concat({"(", sum, ") mod n + (", sum, ") floordiv n"});
    return asAttribute().around("affine_map<(i)[n] -> (" + sum + ")>");
  };
  CHECK(isRead(map(limits::kAffineTerms / 2)));
  checkRefusal(map(limits::kAffineTerms), "affine expression has more than");
}

TEST_CASE("rank has a limit") {
  const auto tensor = [](std::size_t rank) { return "tensor<" + times(rank, "1x") + "i8>"; };
  const auto dense = [&](std::size_t depth) {
    return asAttribute().around("dense<" + nest(depth, "[", "1", "]") + "> : " + tensor(depth));
  };
  std::string threads = "scf.forall (%i";
  for (unsigned i = 0; i < 100; ++i)
    threads += detail::concat({", %i", i});
  checkRefusal(threads + ") in (" + times(100, "4, ") + "4) {}", "more loops than the limit");
  CHECK(isRead(dense(limits::kRank)));
  checkRefusal(dense(100'000), "rank is above the limit");
  checkRefusal(asAttribute().around(tensor(limits::kRank + 1)), "rank is above the limit");
  checkRefusal(asAttribute().around("strided<[" + times(limits::kRank, "1, ") + "1]>"),
               "rank is above the limit");
}

TEST_CASE("static sizes do not overflow silently") {
  checkRefusals(inFunction("%t: tensor<9223372036854775807xi8>, %x: i8, %a: tensor<1x4x1xf32>, "
                           "%w: tensor<4xf32>, %o: tensor<1x1x1xf32>"),
                {{"tensor.concat dim(0) %t, %t : (tensor<9223372036854775807xi8>, "
                  "tensor<9223372036854775807xi8>) -> tensor<4xi8>",
                  "overflows"},
                 {"tensor.pad %t low[1] high[0] { ^bb0(%i: index): tensor.yield %x : i8 } : "
                  "tensor<9223372036854775807xi8> to tensor<4xi8>",
                  "overflows"},
                 {"linalg.pooling_nwc_max {dilations = dense<9223372036854775807> : tensor<1xi64>} "
                  "ins(%a, %w : tensor<1x4x1xf32>, tensor<4xf32>) outs(%o : tensor<1x1x1xf32>) -> "
                  "tensor<1x1x1xf32>",
                  "overflows"}});
}

TEST_CASE("a few bytes cannot ask for a vast number of results") {
  checkRefusal("%r:" + std::to_string(limits::kResults + 1) + " = \"a.b\"() : () -> i1",
               "a result group must have");
  checkRefusal(
      "%v = ub.poison : vector<4000000000xi1> vector.to_elements %v : vector<4000000000xi1>",
      "implies more results than the limit");
  checkRefusal("!f = () -> (" + times(9'999, "i1, ") + "i1)\n" + times(200, "\"a.b\"() : !f\n"),
               "implies more results than the limit");
}

TEST_CASE("aliases cannot double or deepen without end") {
  const auto chain = [](unsigned length, bool doubles) {
    std::string text = "#a0 = [1]\n";
    for (unsigned i = 0; i < length; ++i)
      text += detail::concat(
          {"#a", i + 1, " = [#a", i, doubles ? detail::concat({", #a", i}) : "", "]\n"});
    return text;
  };
  CHECK(isRead(chain(8, true)));
  checkRefusal(chain(64, true), "expands to more than the limit");
  checkRefusal(chain(limits::kAttributeDepth, false), "expands to more than the limit");
}

TEST_CASE("a large alias cannot be used without end") {
  const std::string alias = "#a = \"" + times(50'000, "x") + "\"\n";
  for (const char *use :
       {"\"a.b\"() {x = #a} : () -> ()\n", "\"a.b\"() : () -> tensor<i1, #a>\n"}) {
    CHECK(isRead(alias + times(20, use)));
    checkRefusal(alias + times(1'000, use), "the uses of aliases expand to more than the limit");
  }
}

TEST_CASE("a large constant is checked to its last byte") {
  const auto constant = [](const std::string &literal) {
    return "%c = arith.constant dense<" + literal + "> : tensor<100000xi8>\n";
  };
  const std::string hex = constant("\"0x" + times(100'000, "aF") + "\"");
  CHECK(reprinted(hex) == hex);
  checkRefusal(constant("\"0x" + times(99'999, "aF") + "\""), "hex data size");
  checkRefusal(constant("\"0x" + nest(49'999, "aF", "0g00", "aF") + "\""), "expected an integer");
  checkRefusal(constant("[" + times(99'999, "255, ") + "256]"), "out of range");
}

TEST_CASE("a long chain of affine operands needs no deep stack") {
  std::string text = "affine.for %v0 = 0 to 4 {\n";
  for (unsigned i = 0; i < 20'000; ++i)
    text += detail::concat({"%v", i + 1, " = affine.apply affine_map<(i) -> (i)>(%v", i, ")\n"});
  CHECK(isRead(text + "affine.for %j = 0 to affine_map<(i) -> (i)>(%v20000) {} }"));
  checkRefusal(text + "affine.for %j = 0 to %v20000 {} }", "cannot be used as a symbol");
}

} // namespace
} // namespace bufinfer::test
