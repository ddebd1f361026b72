#include "bufinfer/support/forest.hpp"
#include "harness/catch.hpp"

#include <vector>

namespace bufinfer::test {
namespace {

using TreeNodeId = Id<struct TreeNode>;

TEST_CASE("A forest finds the highest ancestor that a walk upwards finds") {
  constexpr std::uint32_t kNodes = 150;
  detail::Forest<TreeNodeId> forest;
  std::vector<TreeNodeId> parents(kNodes);
  for (std::uint32_t n = 3; n < kNodes; ++n)
    forest.attach({n}, parents[n] = {n - 1 - (n * n % 7 % 3)});
  for (std::uint32_t n = 0; n < kNodes; ++n)
    for (std::uint32_t least = 0; least <= n + 1; ++least) {
      const auto holds = [&](TreeNodeId node) { return node.index >= least; };
      TreeNodeId expected;
      for (TreeNodeId at{n}; at && holds(at); at = parents[at.index])
        expected = at;
      REQUIRE(forest.highest({n}, holds) == expected);
    }
  CHECK(!forest.highest({}, [](TreeNodeId) { return true; }));
}

TEST_CASE("It asks about few nodes of a long chain") {
  constexpr std::uint32_t kLength = 100000;
  detail::Forest<TreeNodeId> forest;
  for (std::uint32_t n = 1; n <= kLength; ++n)
    forest.attach({n}, {n - 1});
  for (const std::uint32_t least : {0U, 1U, 777U, 65535U, kLength}) {
    unsigned questions = 0;
    const auto holds = [&](TreeNodeId node) { return ++questions, node.index >= least; };
    CHECK(forest.highest({kLength}, holds) == TreeNodeId{least});
    CHECK(questions < 120);
  }
}

} // namespace
} // namespace bufinfer::test
