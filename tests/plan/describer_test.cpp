#include "bufinfer/plan/check/check.hpp"
#include "bufinfer/plan/print.hpp"
#include "plan/fixture.hpp"

#include <random>

namespace bufinfer::test {
namespace {

/// The error of these calls, made in the body of a function of `%t` and `%m`.
std::string errorOfCalls(const std::function<void(Described &)> &calls) {
  Described d;
  d.function("f", {{"%t", d.vec}, {"%m", d.buffer}}, {}, [&] { calls(d); });
  const std::string message = d.finished().error().message;
  return message.substr(std::min(message.size(), message.find("wrong: ") + 7));
}

#define CHECK_WRONG(calls, message) CHECK(errorOfCalls([](Described &d) { calls; }) == (message))

TEST_CASE_METHOD(Described, "A wrong call is reported at its op, and only the first") {
  function("f", {{"%t", vec}}, {}, [&] {
    read("%t");
    op("first", {"%t"}).read(1);
    op("second", {"%t"}).read(2);
  });
  CHECK(finished().error().str() == "test:2:1: error: the description of 'first' is wrong: it has "
                                    "no tensor or buffer as operand #1\n");
}

TEST_CASE_METHOD(Described, "An op reads its tensors, may write its buffers, and has new results") {
  function("f", {{"%t", vec}, {"%m", buffer}}, {},
           [&] { op("any", {"%t", "%m"}, {{"%r", vec}, {"%b", buffer}}); });
  const planning::Tables &tables = description().tables();
  CHECK(tables[useId("%r", 0)].reading == planning::Reading::Any);
  CHECK_FALSE(bool{tables[useId("%r", 0)].writes});
  CHECK(bool{tables[useId("%r", 1)].writes});
  CHECK(tables[valueId("%r")].origin == planning::Origin::Fresh);
  CHECK(tables[valueId("%b")].origin == planning::Origin::Unknown);
}

TEST_CASE("A value is used only in the region that defines it") {
  const auto inner = [](Described &d, const std::string &name, Described::Body body) {
    d.op(name, {});
    d.region(Runs::Once, body);
  };
  const std::string outside = "%x is used outside the region that defines it";
  CHECK(errorOfCalls([&](Described &d) {
          inner(d, "a", [&] { d.fresh("%x", d.vec); });
          d.read("%x");
        }) == outside);
  CHECK(errorOfCalls([&](Described &d) {
          inner(d, "a", [&] { d.argument("%x", d.vec); });
          d.region(Runs::Once, [&] { d.read("%x"); });
        }) == outside);
  CHECK(errorOfCalls([&](Described &d) {
          inner(d, "a", [&] {
            d.fresh("%x", d.vec);
            inner(d, "b", [] {});
            inner(d, "c", [&] { inner(d, "d", [&] { d.read("%x"); }); });
          });
        }).empty());
}

TEST_CASE("Wrong values and indices are errors of a description") {
  CHECK_WRONG(d.read("%x"), "%x is mentioned, and never defined");
  CHECK_WRONG(d.fresh("%t", d.vec), "%t is defined twice");
  CHECK_WRONG(d.fresh("%x", d.f32),
              "%x needs a tensor or memref type of the description's context");
  CHECK_WRONG(d.op("op", {"%t"}).cast(0, 0), "it has no tensor or buffer as result #0");
  CHECK_WRONG(d.op("op", {"%t"}).operand(d.token("%t"), 0),
              "operand #0 is out of order, or its op is no longer being described");
  CHECK_WRONG(auto &op = d.op("op", {"%t", "%t"}, {{"%r", d.vec}}); op.cast(0, 0);
              op.cast(1, 0), "result #0 is given two origins");
  CHECK_WRONG(d.slice("%s", "%t", {{0, 1}, {0, 1}}),
              "a window needs one axis for each dimension of 'tensor<8xf32>'");
  CHECK_WRONG(d.op("op", {"%t"}, {{"%r", d.vec}}).collapse(0, 0, {2}),
              "its groups of dimensions do not make 'tensor<8xf32>' of 'tensor<8xf32>'");
  CHECK_WRONG(d.publish("%t", "%t", {{0, 8}}),
              "an insert into a window needs a result, unless it goes to a shared output");
  CHECK_WRONG(d.op("op", {"%m"}, {{"%r", d.vec}}).cast(0, 0),
              "a tensor that lies in a buffer needs 'fromMemory'");
  CHECK_WRONG(d.op("op", {"%t"}, {{"%r", d.vec}}).fromMemory(0, 0, true, true),
              "'fromMemory' makes a tensor of a buffer");
  CHECK_WRONG(d.op("op", {"%t"}, {{"%r", d.vec}}).expose(0, 0, true),
              "result #0 is exposed, and so must be a buffer");
}

TEST_CASE("Wrong control flow is an error of a description") {
  CHECK_WRONG(d.returns({"%t"}), "it returns 1 values, not 0");
  CHECK_WRONG(d.yield("%t", "%t"), "an operand flows into %t, which has another origin");
  CHECK_WRONG(d.op("op", {"%t"}, {{"%r", d.half}}).flow(0, d.token("%r")),
              "operand #0 flows into %r, which has another type or function");
  CHECK_WRONG(d.op("br", {}).branchTo(d.token("^none")),
              "it branches to the entry of its region, or to no block of it");
  CHECK_WRONG(d.op("br", {}).branchTo(d.token("^b")); d.read("%t"), "it comes after a branch");
  CHECK_WRONG(d.op("op", {}, {{"%r", d.vec}}).loopResult(0, d.token("%t")),
              "%t is not the argument of its loop that result #0 comes from");
  CHECK_WRONG(d.op("op", {"%t"}, {{"%r", d.vec}}).sharedOutput(0, d.token("%r"), 0),
              "%r is not the one shared output of its result");
  CHECK_WRONG(d.call("g", {}),
              "it calls a function that is not described, or that keeps its tensors");
  CHECK_WRONG(auto &op = d.op("call", {}); op.call(0);
              op.call(1), "'call' needs an op and one function");
  CHECK_WRONG(d.call("f", {"%t"}),
              "its operands or results do not match the function that it calls");
}

TEST_CASE("Calls out of order are errors of a description") {
  CHECK_WRONG(d.describer.beginFunction(d.token("g")), "a function begins inside another");
  CHECK_WRONG(d.describer.parameter(d.token("%p"), d.vec), "a parameter comes outside a signature");
  CHECK_WRONG(d.describer.beginRegion(Runs::Once), "a region begins without an op");
  CHECK_WRONG(d.describer.endRegion(), "a region ends that is not open");
  CHECK_WRONG(d.argument("%a", d.vec), "an argument comes after an op, or in place of a parameter");
  CHECK_WRONG(d.symbol("i");
              d.symbol("i"),
              "a symbol is declared twice, after its first use, or outside a function");
  CHECK_WRONG(d.describer.linear(d.token("j"), Token(), 2, 0),
              "a symbol is computed from no symbol, or outside a block");
  CHECK_WRONG(d.describer.counter(d.token("i"), 1),
              "a counter needs a step that is not negative, and the start of a region");
}

#undef CHECK_WRONG

TEST_CASE_METHOD(Described, "Calls after the end do not change a description") {
  function("f", {{"%t", vec}}, {}, [&] { read("%t"); });
  const std::string before = print(description());
  describer.op(token("late")).flow(0, token("%late"));
  describer.op(token("later")).branchTo(token("^late"));
  describer.op(token("last")).slice(0, 0, {{at("i"), 1}});
  const planning::Tables &tables = description().tables();
  CHECK(tables.values.size() == 1);
  CHECK(tables.blocks.size() == 1);
  CHECK(tables.symbols.empty());
  CHECK(print(description()) == before);
  CHECK_FALSE(describer.finish());
}

/// Makes calls at random. Most are in a sensible order, so that many descriptions are accepted.
class RandomCalls {
public:
  RandomCalls(Context &context, unsigned seed)
      : random(seed), d(context), types{context.tensor({4}, context.f32()),
                                        context.memref({4}, context.f32()),
                                        context.tensor({2, kDynamic}, context.f32()),
                                        context.unrankedTensor(context.f32()),
                                        context.f32(),
                                        Type()} {}

  Result<Description> run() {
    for (unsigned function = 0; function == 0 || below(3) == 0; ++function) {
      d.beginFunction(function);
      d.parameter(firstValue = numValues++, type());
      if (below(2) == 0)
        d.functionResult(type());
      d.beginBody();
      last = &d.op(Token());
      for (unsigned calls = below(8); calls > 0; --calls)
        below(3) == 0 ? structure() : op();
      for (; depth > 0; --depth)
        d.endRegion();
      d.endFunction();
    }
    return d.finish();
  }

private:
  unsigned below(unsigned limit) { return static_cast<unsigned>(random() % limit); }
  bool isWild() { return below(16) == 0; }
  Type type() { return types[isWild() ? below(6) : below(5) / 4]; }
  Token any() { return isWild() ? Token() : Token(below(3)); }
  Token value() { return isWild() ? any() : Token(firstValue + below(numValues - firstValue)); }
  Token target() { return numValues - below(2); }
  std::uint32_t index() { return isWild() ? kNone - below(2) : below(4) / 3; }
  Term term() {
    constexpr std::array<std::int64_t, 6> kNumbers{0, 1, 2, -1, INT64_MAX, INT64_MIN};
    return Term::of(below(3) == 0 ? any() : Token(), kNumbers[below(isWild() ? 6 : 3)]);
  }
  std::vector<Axis> window() {
    std::vector<Axis> axes(isWild() ? below(3) : 1);
    for (Axis &axis : axes)
      axis = {term(), term(), term()};
    return axes;
  }

  void structure() {
    // clang-format off
    switch (below(isWild() ? 17 : 11)) {
    case 0: case 1: case 2:
      ++depth;
      d.beginRegion(Runs(below(3)), below(4) == 0 ? any() : Token());
      return below(2) == 0 ? d.argument(numValues++, type()) : void();
    case 3: return depth > 0 ? (--depth, d.endRegion()) : void();
    case 4: return d.beginBlock(any());
    case 5: return d.argument(numValues++, type(), index());
    case 6: return d.symbol(any());
    case 7: return d.counter(any(), term().constant);
    case 8: return d.constant(any(), term().constant);
    case 9: return d.linear(any(), any(), term().constant, term().constant);
    case 10: return d.computed(any(), any(), {any()});
    case 11: return d.beginFunction(any());
    case 12: return d.endFunction();
    case 13: return d.beginBody(any());
    case 14: return d.parameter(value(), type(), {}, index());
    case 15: return static_cast<void>(d.finish());
    default: return statement(*last);
    }
    // clang-format on
  }

  void op() {
    OpDescriber &made = d.op(isWild() ? any() : Token());
    for (unsigned operands = 1 + below(2); operands > 0; --operands)
      made.operand(value());
    for (unsigned results = below(4) == 0 ? below(3) : 1; results > 0; --results)
      made.result(numValues++, type());
    for (unsigned statements = below(3); statements > 0; --statements)
      statement(made);
  }

  void statement(OpDescriber &op) {
    const std::uint32_t a = index();
    const std::uint32_t b = index();
    const std::array<std::int64_t, 1> numbers{term().constant};
    // clang-format off
    switch (below(32)) {
    case 0: return op.ignore(a);
    case 1: return op.readElementwise(a);
    case 2: return op.write(a, b, Contents(below(3)));
    case 3: return op.insert(index(), a, b, window());
    case 4: return op.materialize(index(), a, b);
    case 5: return op.assemble(a, b, window());
    case 6: return op.cast(a, b);
    case 7: return op.slice(a, b, window());
    case 8: return op.reshape(a, b);
    case 9: return op.collapse(a, b, numbers);
    case 10: return op.expand(a, b, numbers);
    case 11: return op.permute(a, b, numbers);
    case 12: return op.broadcast(a, b, numbers);
    case 13: return op.undefined(b);
    case 14: return op.readOnly(b);
    case 15: return op.unknown();
    case 16: return op.typeRule(b).freshLike(op.input(a));
    case 17: return op.demand(a, type().asMemRef());
    case 18: return op.flow(a, target());
    case 19: return op.branchTo(any());
    case 20: return op.returns();
    case 21: op.flow(a, numValues); return op.loopResult(b, target(), below(2) == 0);
    case 22: return op.sharedOutput(a, target(), b);
    case 23: return op.call(any());
    case 24: return op.fromMemory(a, b, below(2) == 0, below(2) == 0);
    case 25: return op.expose(a, b, below(2) == 0);
    case 26: return op.escape(a);
    case 27: return op.allocate(b);
    case 28: return op.global(b, any());
    case 29: return op.free(a);
    case 30: return static_cast<void>(op.operand(value(), index()));
    default: return static_cast<void>(op.result(value(), type(), index()));
    }
    // clang-format on
  }

  std::mt19937 random;
  Describer d;
  std::array<Type, 6> types;
  OpDescriber *last = nullptr;
  unsigned numValues = 0;
  unsigned firstValue = 0;
  unsigned depth = 0;
};

#ifndef BUFINFER_RANDOM_DESCRIPTIONS
#define BUFINFER_RANDOM_DESCRIPTIONS 5000
#endif

TEST_CASE("Random calls give an error, or a description that can be printed and checked") {
  Context context;
  unsigned accepted = 0;
  for (unsigned seed = 0; seed < BUFINFER_RANDOM_DESCRIPTIONS; ++seed) {
    const Result<Description> made = RandomCalls(context, seed).run();
    if (!made) {
      REQUIRE(made.error().message.starts_with("the description of "));
      continue;
    }
    ++accepted;
    REQUIRE(print(*made).starts_with("function"));
    const Status status = checkPlan(Plan(allInPlace(*made)));
    REQUIRE((status || status.error().message.starts_with("the plan is wrong: '")));
  }
  CHECK(accepted > BUFINFER_RANDOM_DESCRIPTIONS / 20);
  CHECK(accepted < BUFINFER_RANDOM_DESCRIPTIONS / 2);
}

} // namespace
} // namespace bufinfer::test
