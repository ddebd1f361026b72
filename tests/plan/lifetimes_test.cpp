#include "bufinfer/lifetimes.hpp"
#include "bufinfer/plan/lifetimes/packing.hpp"
#include "harness/catch.hpp"

#include <random>

namespace bufinfer::test {

namespace {

/// A host on tensors with three layers, of which each reads the one before. It returns the last.
struct Layers {
  enum Name : std::uint8_t { kFirst, kSecond, kThird, kReturn, kEntry, kFunction };

  explicit Layers(std::string firstName = "first") {
    const std::vector<std::string> names{std::move(firstName), "second", "third", "return"};
    const auto nameOf = [names](Token token) { return names[token.number()]; };
    Describer describer(context, {.valueName = nameOf, .opName = nameOf});
    describer.beginFunction(int{kFunction});
    describer.functionResult(tensor(4));
    describer.beginBody(int{kEntry});
    describer.op(int{kFirst}).result(int{kFirst}, tensor(256));
    describer.op(int{kSecond}).operand(int{kFirst}).result(int{kSecond}, tensor(512));
    describer.op(int{kThird}).operand(int{kSecond}).result(int{kThird}, tensor(4));
    describer.op(int{kReturn}).operand(int{kThird}).returns();
    describer.endFunction();
    plan = *makePlan(*describer.finish(), {.plansLifetimes = true});
  }

  Type tensor(std::int64_t size) { return context.tensor({size}, context.f32()); }

  Context context;
  Plan plan;
};

} // namespace

TEST_CASE("a host with tensors gets steps under its own tokens") {
  const Layers host;
  const Lifetimes lifetimes = *planLifetimes(host.plan);
  const Token first = int{Layers::kFirst};
  CHECK(lifetimes.isPlaced(first));
  REQUIRE(lifetimes.before(first).size() == 1);
  CHECK(lifetimes.before(first)[0].kind == LifetimeStep::Kind::Allocate);
  CHECK(lifetimes.before(first)[0].result == Ref::value(first));
  CHECK(lifetimes.before(first)[0].alignment == 64);
  REQUIRE(lifetimes.after(int{Layers::kSecond}).size() == 1);
  CHECK(lifetimes.after(int{Layers::kSecond})[0].kind == LifetimeStep::Kind::Free);
  CHECK(lifetimes.after(int{Layers::kSecond})[0].first == Ref::value(first));
  CHECK(lifetimes.atEnd(int{Layers::kEntry}).empty());
  CHECK(lifetimes.before(99).empty());
  CHECK(checkLifetimes(lifetimes));
  CHECK_FALSE(planLifetimes(Plan()));
  CHECK_FALSE(planLifetimes(host.plan, {.alignment = 3}));
}

TEST_CASE("the report names the buffers that are alive at the peak") {
  const Layers host;
  CHECK(memoryText(*planLifetimes(host.plan)) ==
        "memory of function #0: 3 KiB in 3 allocations, peak 3 KiB\n"
        "  alive at the peak: second, 2 KiB\n"
        "  alive at the peak: first, 1 KiB\n");
  const FunctionMemory memory = planLifetimes(host.plan, {.arena = true})->memory()[0];
  REQUIRE(memory.arenas.size() == 1);
  CHECK(memory.arenas[0].bytes == 3072);
  CHECK(memory.peakBytes == 3072 + 16);
  CHECK(memory.numAllocations == 2);
}

TEST_CASE("names stay text in the drawing") {
  const std::string svg = memorySvg(*planLifetimes(Layers("<script>&\x01").plan));
  CHECK(svg.find("<script") == std::string::npos);
  CHECK(svg.find(">&#60;script&#62;&#38;\xEF\xBF\xBD</text>") != std::string::npos);
}

TEST_CASE("the checker of lifetimes finds leaks, double frees and early frees") {
  const Layers host;
  const Lifetimes right = *planLifetimes(host.plan);
  // The right plan, but with `first` freed after these ops instead.
  const auto verdictOn = [&](Span<std::uint32_t> ops) {
    auto wrong = detail::makeShared<planning::lifetimes::Schedule>(right.schedule());
    wrong->steps = {};
    for (std::uint32_t site = 0; site < wrong->clock.numSites(); ++site)
      for (const LifetimeStep &step : right.schedule().steps[site])
        if (step.first != Ref::value(int{Layers::kFirst}))
          wrong->steps.add(site, step);
    for (const std::uint32_t op : ops)
      wrong->steps.add(wrong->clock[planning::OpId{op}].end,
                       {.first = Ref::value(int{Layers::kFirst})});
    wrong->steps.sort(wrong->clock.numSites());
    return checkLifetimes(Lifetimes(wrong)).error().message;
  };
  CHECK(verdictOn({Layers::kThird}).empty());
  CHECK(verdictOn({}).ends_with("leaks a buffer"));
  CHECK(verdictOn({Layers::kFirst}).ends_with("'second' uses first, whose buffer is gone"));
  CHECK(verdictOn({Layers::kSecond, Layers::kThird}).ends_with("a buffer that is not allocated"));
}

TEST_CASE("packed buffers are aligned, and apart while they are alive") {
  using planning::lifetimes::Packed;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](std::uint32_t limit) { return std::uint32_t(random() % limit); };
  // With the longer lives, most buffers have too many neighbours to search for a gap.
  for (const std::uint32_t longest : {10U, 900U}) {
    detail::Vector<Packed> buffers;
    for (int i = 0; i < 600; ++i) {
      const std::uint32_t start = below(1000);
      buffers.push_back(
          {{start, start + below(longest)}, below(5000), std::int64_t{1} << below(8)});
    }
    const std::int64_t total = pack(buffers);
    int faults = 0;
    for (const Packed &a : buffers) {
      faults += a.offset % a.alignment != 0 || a.offset + a.bytes > total ? 1 : 0;
      for (const Packed &b : buffers)
        if (&a != &b && a.life.start <= b.life.end && b.life.start <= a.life.end)
          faults += a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes ? 1 : 0;
    }
    CHECK(faults == 0);
  }
}

} // namespace bufinfer::test
