// Plain programs get no copy, however large they are.
#include "plan/programs.hpp"

namespace bufinfer::test {
namespace {

struct Large : Programs {
  static constexpr std::int64_t kSize = 3000;

  static std::string nth(Name prefix, std::int64_t n) { return prefix + std::to_string(n); }

  /// For a function of `%t0`, which has two elements for each of `kSize` pieces.
  std::size_t copiesIn(Body body) {
    function("f", {{"%t0", all}}, {}, [&] { body(), returns(); });
    const Result<Plan> plan = makePlan(description());
    INFO(plan.error().message);
    REQUIRE(plan);
    return plan->copies().size();
  }

  /// Takes all windows first, then updates each, and then puts them all back.
  void splitAndJoin(const std::function<Axis(std::int64_t)> &windowOf) {
    for (std::int64_t n = 0; n < kSize; ++n)
      slice(nth("%s", n), "%t0", {windowOf(n)});
    for (std::int64_t n = 0; n < kSize; ++n)
      update(nth("%w", n), nth("%s", n));
    for (std::int64_t n = 0; n < kSize; ++n)
      insert(nth("%t", n + 1), nth("%w", n), nth("%t", n), {windowOf(n)});
    read(nth("%t", kSize));
  }

  /// Passes `value` to each of the blocks `^n`, as its argument `%an`.
  void passTo(Name value, const std::vector<std::int64_t> &targets) {
    OpDescriber &made = op("branch " + value, std::vector(targets.size(), value));
    for (std::uint32_t i = 0; i < targets.size(); ++i) {
      made.branchTo(token(nth("^", targets[i])));
      made.flow(i, token(nth("%a", targets[i])));
    }
  }

  /// Blocks that each update the tensor, and pass it on to `successorsOf(n)`. `kSize` is the exit.
  void updateInBlocks(const std::function<std::vector<std::int64_t>(std::int64_t)> &successorsOf) {
    passTo("%t0", {0});
    for (std::int64_t n = 0; n <= kSize; ++n) {
      block(nth("^", n)), argument(nth("%a", n), all), update(nth("%w", n), nth("%a", n));
      if (n < kSize)
        passTo(nth("%w", n), successorsOf(n));
    }
    read(nth("%w", kSize));
  }

  const Type all = context.tensor({2 * kSize}, f32);
};

TEST_CASE_METHOD(Large, "a tensor that is split into many windows is updated in place") {
  CHECK(copiesIn([&] { splitAndJoin([](std::int64_t n) { return Axis{2 * n, 2}; }); }) == 0);
}

TEST_CASE_METHOD(Large, "so is one that is split into many lanes") {
  CHECK(copiesIn([&] { splitAndJoin([](std::int64_t n) { return Axis{n, 2, kSize}; }); }) == 0);
}

TEST_CASE_METHOD(Large, "a dispatcher with many handlers needs no copy") {
  const auto successorsOf = [](std::int64_t block) {
    std::vector<std::int64_t> targets{block == 0 ? kSize : 0};
    for (std::int64_t n = 1; block == 0 && n < kSize; ++n)
      targets.push_back(n);
    return targets;
  };
  CHECK(copiesIn([&] { updateInBlocks(successorsOf); }) == 0);
}

TEST_CASE_METHOD(Large, "nor does a state machine whose cycles nest deeply") {
  const auto successorsOf = [](std::int64_t n) { return std::vector{n + 1, n == 0 ? 0 : n - 1}; };
  CHECK(copiesIn([&] { updateInBlocks(successorsOf); }) == 0);
}

TEST_CASE_METHOD(Large, "nor does a thread that inserts many windows") {
  const auto windowOf = [&](std::int64_t n) { return Axis{at("i%o", n), 1}; };
  const auto thread = [&] {
    for (std::int64_t n = 0; n < kSize; ++n)
      slice(nth("%s", n), "%o", {windowOf(n)}), update(nth("%w", n), nth("%s", n));
    for (std::int64_t n = 0; n < kSize; ++n)
      publish(nth("%w", n), "%o", {windowOf(n)});
  };
  CHECK(copiesIn([&] { forall("%r", "%o", "%t0", thread, kSize), read("%r"); }) == 0);
}

TEST_CASE_METHOD(Large, "nor does a switch with many cases that all write one tensor") {
  const auto cases = [&] {
    op("switch", {}, {{"%r", all}});
    for (std::int64_t n = 0; n < kSize; ++n)
      region(Runs::Once, [&] { update(nth("%w", n), "%t0"), yield(nth("%w", n), "%r"); });
    read("%r");
  };
  CHECK(copiesIn(cases) == 0);
}

} // namespace
} // namespace bufinfer::test
