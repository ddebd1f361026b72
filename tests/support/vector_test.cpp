#include "bufinfer/support/vector.hpp"
#include "harness/catch.hpp"

#include <memory>
#include <stdexcept>
#include <string>

namespace bufinfer::test {
namespace {

TEST_CASE("A vector keeps its elements as it grows, and is copied and moved whole") {
  detail::Vector<std::string> words;
  for (int i = 0; i < 100; ++i)
    words.push_back(std::string(40, 'x') + std::to_string(i));
  words.push_back(words[0]);
  const detail::Vector<std::string> copy = words;
  const detail::Vector<std::string> moved = std::move(words);
  REQUIRE(copy.size() == 101);
  CHECK(copy[99].ends_with("x99"));
  CHECK(copy.back() == copy[0]);
  CHECK((copy.above(0) == moved.above(0)));
}

TEST_CASE("A vector destroys each element once") {
  const auto counted = std::make_shared<int>();
  {
    detail::Vector<std::shared_ptr<int>> owners(5, counted);
    owners.resize(50, counted);
    owners.append({counted, counted});
    CHECK(counted.use_count() == 53);
    owners.resize(3);
    owners.pop_back();
    CHECK(counted.use_count() == 3);
    owners.assign(4, counted);
    CHECK(counted.use_count() == 5);
  }
  CHECK(counted.use_count() == 1);
}

TEST_CASE("Assigning to a vector destroys what it held") {
  const auto counted = std::make_shared<int>();
  detail::Vector<std::shared_ptr<int>> target(5, counted);
  detail::Vector<std::shared_ptr<int>> source(2, counted);
  target = source;
  CHECK(counted.use_count() == 5);
  target = std::move(source);
  CHECK(counted.use_count() == 3);
}

TEST_CASE("A vector of plain elements fills any number of new ones") {
  for (const std::size_t size : {0U, 1U, 2U, 3U, 255U, 256U, 257U, 5000U}) {
    detail::Vector<int> numbers(1, 1);
    numbers.resize(size + 1, 7);
    std::size_t sevens = 0;
    for (const int number : numbers)
      sevens += number == 7 ? 1 : 0;
    CHECK((numbers[0] == 1 && sevens == size));
  }
}

TEST_CASE("A vector aligns over-aligned elements") {
  struct alignas(256) Wide {
    int number = 0;
  };
  detail::Vector<Wide> wide;
  for (int i = 0; i < 100; ++i)
    REQUIRE(reinterpret_cast<std::uintptr_t>(&wide.push_back({i})) % alignof(Wide) == 0);
  CHECK(wide[57].number == 57);
}

// A sanitizer's allocator ends the program where the standard one throws.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_CASE("A failed allocation leaves a vector as it was") {
  detail::Vector<int> numbers(3, 7);
  const std::uint32_t room = numbers.capacity();
  CHECK_THROWS_AS(numbers.resize((std::size_t{1} << 32U) + 1), std::bad_alloc);
  CHECK(numbers.capacity() == room);
  CHECK((numbers.above(0) == Span<int>{7, 7, 7}));
}
#endif

/// Its copies fail once ten share its counter.
struct Scarce {
  Scarce() = default;
  Scarce(const Scarce &other) : counter(other.counter) {
    if (counter.use_count() > 10)
      throw std::length_error("too many");
  }
  Scarce(Scarce &&) = default;

  std::shared_ptr<int> counter = std::make_shared<int>();
};

TEST_CASE("A copy that throws leaves no element of a vector behind") {
  const Scarce first;
  CHECK_THROWS_AS(detail::Vector<Scarce>(20, first), std::length_error);
  CHECK(first.counter.use_count() == 1);
  const detail::Vector<Scarce> six(6, first);
  CHECK_THROWS_AS(detail::Vector<Scarce>(six), std::length_error);
  CHECK(first.counter.use_count() == 7);
}

} // namespace
} // namespace bufinfer::test
