// What makes the library pleasant in a unit test: comparing, printing, ranges, and ops with state.
#include "ir/fixture.hpp"

#include <ranges>
#include <span>
#include <sstream>

namespace bufinfer::test {
namespace {

static_assert(std::ranges::random_access_range<ValueRange>);
static_assert(std::ranges::random_access_range<Values>);
static_assert(std::ranges::random_access_range<TypeRange>);
static_assert(std::ranges::random_access_range<decltype(Attribute().elements())>);
static_assert(std::ranges::random_access_range<detail::IdRange<ValueId>>);
static_assert(std::ranges::forward_range<decltype(Block().ops())>);
static_assert(std::ranges::forward_range<decltype(Region().blocks())>);
static_assert(std::ranges::contiguous_range<Copies>);
static_assert(std::ranges::contiguous_range<Ints>);
static_assert(std::ranges::contiguous_range<const Dims>);
static_assert(std::is_convertible_v<Ints, std::span<const std::int64_t>>);
static_assert(std::ranges::borrowed_range<ValueRange>);

template <class T> std::string streamed(const T &thing) {
  std::ostringstream out;
  out << thing;
  return out.str();
}

TEST_CASE("A type and a result compare with a type and with its spelling") {
  const Module module = parsed(inF("%e = tensor.empty() : tensor<5xf32>"));
  ModuleEngine<> engine(module);
  const Result<MemRefType> type = engine.getBufferType(named(module, "%e"));
  CHECK(type == "memref<5xf32>");
  CHECK(std::string("memref<5xf32>") == type);
  CHECK(type != "memref<4xf32>");
  CHECK(type == module.context().memref({5}, module.context().f32()));
  CHECK(type == engine.getBufferType(named(module, "%e")));
  CHECK(type->element() == "f32");

  const Result<MemRefType> failed = engine.getBufferType(named(module, "%x"));
  CHECK(failed != MemRefType());
  CHECK(failed != engine.getBufferType(named(module, "%x")));
}

TEST_CASE("Types, results, diagnostics, values and enums print themselves") {
  const Module module = parsed(inF("%e = tensor.empty() : tensor<5xf32>"));
  const Value value = named(module, "%e");
  CHECK(streamed(ModuleEngine<>(module).getBufferType(value)) == "memref<5xf32>");
  CHECK(streamed(value) == "%e : tensor<5xf32>");
  CHECK(streamed(value.owner()) == "tensor.empty");
  CHECK(streamed(Use()) == "operand #0 of <<null>>");
  CHECK(streamed(parse("")) == "success");
  CHECK_HAS(streamed(parse("%a = no.such")), "<input>:1:6: error: ");
  CHECK(streamed(Placement::InPlace) == "in-place");
  CHECK(streamed(CopyReason::LaterRead) == "later-read");
  CHECK(streamed(Kind::CeilDiv) == "ceil-div");
  CHECK(streamed(RuleKind::FreshWithLayoutOf) == "fresh-with-layout-of");
}

TEST_CASE("Standard algorithms take the library's ranges") {
  const Module module = parsed(inF(""));
  const Block body = named(module, "%t").block();
  const Type f32 = module.context().f32();
  CHECK(*std::ranges::find(body.arguments(), f32, &Value::type) == named(module, "%x"));
  CHECK(*(body.arguments() | std::views::reverse).begin() == named(module, "%c"));
  CHECK(std::ranges::distance(body.ops()) == 4);
}

TEST_CASE("A callback returns a braced list or an op, and an op converts to its one result") {
  Module module;
  Builder b(module);
  const Type index = b.context().index();
  const Function pair = func::function(b, "pair", {index}, [&](ValueRange in) -> ValueList {
    const Op sum = b.create(arith::kAddI, {.operands = {in[0], in[0]}, .results = {index}});
    return {sum, arith::binary(b, arith::kMulI, sum, sum)};
  });
  const Function twice = func::function(b, "twice", {index}, [&](ValueRange in) {
    const Op call = func::call(b, pair, in)[0].definingOp();
    CHECK(!Value(call));
    return call;
  });
  REQUIRE(verify(module));
  CHECK(pair.type() == "(index) -> (index, index)");
  CHECK(twice.type() == pair.type());
}

TEST_CASE("Each stateful op has its own closures, beside the hooks of its family") {
  std::vector<std::string> log;
  const auto logging = [&](const std::string &word) {
    return OpClosures{.syntax =
                          [word](Syntax &s) {
                            s.token(word);
                            family::format(s, "%0 : :0 =0");
                          },
                      .verify = [&log, word](Op, Verifier &) { return log.push_back(word), true; }};
  };
  constexpr OpDefinition kUpdate = family::destinationStyle<0>({.operands = "T", .results = "T"});
  const StatefulOp up(kUpdate.named("my.up"), logging("high"));
  const StatefulOp down(kUpdate.named("my.down"), logging("low"));
  const Result<Module> module =
      parse(inF("%e = tensor.empty() : !t %a = my.up high %e : !t %b = my.down low %a : !t"),
            standardOps().add(up).add(down));
  REQUIRE(module);
  CHECK(log == std::vector<std::string>{"high", "low"});
  CHECK(ModuleEngine<>(*module).getBufferType(named(*module, "%b")) == "memref<4xf32>");
}

} // namespace
} // namespace bufinfer::test
