// Demands on seeded random programs: the plans are right, and copy close to the least.
#include "plan/demanding_programs.hpp"

#include <cstdlib>

namespace bufinfer::test {

namespace {

std::uint64_t numDemandingPrograms(std::uint64_t usually) {
  const char *asked = std::getenv("BUFINFER_DEMAND_PROGRAMS"); // NOLINT(concurrency-mt-unsafe)
  return asked ? std::strtoull(asked, nullptr, 10) : usually;
}

std::int64_t bytesCopiedBy(std::uint64_t seed, DemandingProgram::Variant variant,
                           bool followDemands) {
  DemandingProgram program(seed, std::move(variant));
  return program.bytesCopied(*makePlan(program.description(), {.followDemands = followDemands}));
}

/// Tries every order of the dimensions for every new buffer.
std::int64_t leastBytesCopied(std::uint64_t seed) {
  const DemandingProgram program(seed, {});
  std::vector<std::size_t> forced(program.numBuffers(), 0);
  std::int64_t least = INT64_MAX;
  for (std::size_t digit = 0; digit < forced.size();) {
    least = std::min(least, bytesCopiedBy(seed, {.forced = forced}, false));
    for (digit = 0; digit < forced.size() && ++forced[digit] == program.numOrders(); ++digit)
      forced[digit] = 0;
  }
  return least;
}

} // namespace

TEST_CASE("the checker accepts every plan that follows demands") {
  for (std::uint64_t seed = 0; seed < numDemandingPrograms(300); ++seed) {
    DemandingProgram program(seed, {});
    const Result<Plan> plan = makePlan(program.description());
    INFO("seed " << seed << ": " << plan.error().message);
    REQUIRE(plan);
    CHECK(checkPlan(*plan).error().message == kNothing);
  }
}

TEST_CASE("layouts do not depend on the order of the ops that demand them") {
  for (std::uint64_t seed = 0; seed < numDemandingPrograms(300); ++seed) {
    const auto typesOf = [&](bool reversed) {
      DemandingProgram program(seed, {.reversed = reversed});
      const Plan plan = *makePlan(program.description());
      std::string types;
      for (const planning::ValueId value : program.description().tables().values.ids())
        types += plan.outcome()->types.values[value].str() + "\n";
      return types;
    };
    INFO("seed " << seed);
    CHECK(typesOf(false) == typesOf(true));
  }
}

TEST_CASE("following demands copies about as little as the best choice of layouts") {
  const std::uint64_t count = numDemandingPrograms(60);
  std::int64_t plain = 0;
  std::int64_t ours = 0;
  std::int64_t best = 0;
  std::uint64_t numWorse = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const std::int64_t without = bytesCopiedBy(seed, {}, false);
    const std::int64_t with = bytesCopiedBy(seed, {}, true);
    const std::int64_t least = leastBytesCopied(seed);
    INFO("seed " << seed);
    CHECK(least <= with);
    CHECK(with <= without);
    plain += without;
    ours += with;
    best += least;
    numWorse += with > least ? 1 : 0;
  }
  INFO("bytes copied: " << plain << " without demands, " << ours << " with them, " << best
                        << " at best; " << numWorse << " of " << count << " miss the best");
  CHECK(ours * 100 <= best * 105);
}

} // namespace bufinfer::test
