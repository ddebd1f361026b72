#include "bufinfer/plan/vocabulary.hpp"
#include "bufinfer/support/algorithms.hpp"
#include "harness/catch.hpp"

#include <algorithm>
#include <vector>

namespace bufinfer::test {
namespace {

TEST_CASE("Sorting keeps the order of equal items in lists of every length") {
  std::vector<int> numbers; // The hundreds are the key, and the rest is the first position.
  for (int size = 0; size < 70; ++size) {
    std::vector<int> byKey = numbers;
    std::vector<int> byAll = numbers;
    detail::stableSort(byKey.data(), byKey.data() + size,
                       [](int a, int b) { return a / 100 < b / 100; });
    std::sort(byAll.begin(), byAll.end());
    REQUIRE(byKey == byAll);
    numbers.push_back((size * 37 % 11 * 100) + size);
  }
}

TEST_CASE("Sorting keeps items that a pointer or a size converts to") {
  std::vector<Token> tokens{55, 7};
  detail::stableSort(tokens.data(), tokens.data() + tokens.size(),
                     [](Token a, Token b) { return a.number() < b.number(); });
  CHECK(tokens == std::vector<Token>{7, 55});
}

TEST_CASE("A search gives the first position, or the size if it finds nothing") {
  CHECK(detail::positionOf({4, 5, 5}, 5) == 1);
  CHECK(detail::positionOf({4, 5, 5}, 6) == 3);
  CHECK(detail::contains({4}, 4));
  CHECK_FALSE(detail::contains({}, 4));
}

TEST_CASE("The partition point is the first item that does not hold") {
  const std::vector<int> items{1, 2, 2, 5, 8};
  for (int limit = 0; limit < 10; ++limit) {
    const int *found = detail::partitionPoint(items.data(), items.data() + items.size(),
                                              [&](int item) { return item < limit; });
    CHECK(found - items.data() ==
          std::lower_bound(items.begin(), items.end(), limit) - items.begin());
  }
}

TEST_CASE("Of no items, all hold and none does") {
  const auto isOdd = [](int number) { return number % 2 != 0; };
  CHECK(detail::allOf(Span<int>(), isOdd));
  CHECK_FALSE(detail::anyOf(Span<int>(), isOdd));
  CHECK(detail::anyOf(Span<int>{2, 3}, isOdd));
  CHECK_FALSE(detail::allOf(Span<int>{3, 2}, isOdd));
}

} // namespace
} // namespace bufinfer::test
