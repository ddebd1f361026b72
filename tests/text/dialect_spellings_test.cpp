#include "ir/fixture.hpp"

namespace bufinfer::test {
namespace {

bool readAlike(const std::string &first, const std::string &second) {
  const Module module = parsed("!i = i32 !j = !i !p = !d.pair<!j, f32> #one = 1 "
                               R"("my.op"() {a = )" +
                               first + ", b = " + second + "} : () -> ()");
  const Op op = module.body().front();
  return op.attr("a") == op.attr("b");
}

} // namespace

TEST_CASE("spacing does not tell a dialect's types or attributes apart") {
  CHECK(readAlike("!d.s<(i32, f32)>", "!d.s< ( i32,f32\n) >"));
  CHECK(readAlike("!d.array<4 x ? x f32>", "!d.array<4x?xf32>"));
  CHECK(readAlike("#d.map<(i) -> (i)>", "#d.map<(i)->(i)>"));
  CHECK(readAlike("#d<a  b>", "#d<a b>"));
  CHECK_FALSE(readAlike("#d<a b>", "#d<ab>"));
  CHECK_FALSE(readAlike("#d<1 2>", "#d<12>"));
  CHECK_FALSE(readAlike(R"(#d.s<"\", b">)", R"(#d.s<"\",b">)"));
}

TEST_CASE("an alias inside a dialect's text stands for its value") {
  CHECK(readAlike("!d.s<!j>", "!d.s<i32>"));
  CHECK(readAlike("!d.s<!p>", "!d.s<!d<pair<i32,f32>>>"));
  CHECK(readAlike("#d.n<#one>", "#d.n<1>"));
  CHECK_FALSE(readAlike("!d.s<!i>", "!d.s<i64>"));
  CHECK_FALSE(readAlike(R"(!d.s<"!i">)", R"(!d.s<"i32">)"));
}

TEST_CASE("the dotted and the bracketed spelling are equal") {
  CHECK(readAlike("#d.space<near>", "#d<space<near>>"));
  CHECK(readAlike("!d.token", "!d<token>"));
  CHECK_FALSE(readAlike("#d.token", "#e.token"));
  CHECK_FALSE(readAlike("#d.n<1> : i32", "#d<n<1>> : i64"));
}

TEST_CASE("aliases that double with each line, or mention themselves, are read") {
  std::string text = "!self = !d.s<!self> !a0 = !d.s<!self>";
  for (int i = 1; i < 500; ++i)
    text += detail::concat({" !a", i, " = !d.s<!a", i - 1, ", !a", i - 1, ">"});
  CHECK_HAS(print(parsed(text)), "!a499 = !d.s<!a498, !a498>");
}

} // namespace bufinfer::test
