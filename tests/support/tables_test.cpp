#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/min_heap.hpp"
#include "bufinfer/support/rare_table.hpp"
#include "bufinfer/support/side_table.hpp"
#include "harness/catch.hpp"

#include <string>
#include <utility>

namespace bufinfer::test {
namespace {

TEST_CASE("Editing a row of a rare table leaves the default of the others alone") {
  detail::RareTable<Id<int>, int> table;
  table.reset(3);
  table.edit({1}) = 5;
  ++table.edit({1});
  CHECK(table[{0}] == 0);
  CHECK(table[{1}] == 6);
  CHECK(table[{2}] == 0);
}

TEST_CASE("A side table starts at zero and keeps references valid") {
  SideTable<int> table;
  int &first = table[3];
  table[1000000] = 2;
  first = 1;
  CHECK((table.lookup(3) == 1 && table.lookup(1000000) == 2 && table.lookup(5000) == 0));
  table.clear();
  CHECK(table[3] == 0);
}

TEST_CASE("A side table starts each entry as its type does, and is copied whole") {
  struct Odd {
    std::uint8_t first = 1;
    std::uint8_t second = 2;
    std::uint8_t third = 3;
  };
  SideTable<Odd> odd;
  odd[0].first = 9;
  const SideTable<Odd> copy = odd;
  odd[0].first = 8;
  CHECK(copy.lookup(0).first == 9);
  for (std::size_t i = 1; i < 600; ++i)
    REQUIRE((odd[i].first == 1 && odd[i].second == 2 && odd[i].third == 3));

  SideTable<std::string> words;
  words[700] = std::string(40, 'x');
  CHECK(words[701].empty());
  CHECK(SideTable<std::string>(words).lookup(700).size() == 40);
}

TEST_CASE("A text map tells keys of every length apart as it grows") {
  const std::string text(300, 'k');
  detail::TextMap<std::size_t> map;
  for (std::size_t size = 0; size < text.size(); ++size)
    map[std::string_view(text).substr(0, size)] = size;
  for (std::size_t size = 0; size < text.size(); ++size)
    REQUIRE(*map.find(text.substr(0, size)) == size);
  CHECK(map.find(text) == nullptr);
}

TEST_CASE("A hash table keeps entries of one hash apart, also after it is cleared") {
  detail::HashTable<int> table;
  const auto is = [](int wanted) { return [wanted](int entry) { return entry == wanted; }; };
  for (const int count : {100, 3}) {
    table.clear();
    for (int round = 0; round < 2; ++round)
      for (int i = 0; i < count; ++i)
        REQUIRE(table.intern(7, is(i), [&] { return i; }) == i);
    CHECK(std::cmp_equal(table.size(), count));
    CHECK(table.find(7, is(count)) == nullptr);
  }
}

TEST_CASE("A heap gives its least pair first") {
  detail::MinHeap heap;
  heap.push(2, 0);
  heap.push(1, UINT32_MAX);
  heap.push(1, 5);
  CHECK(heap.pop().second == 5);
  CHECK(heap.pop().second == UINT32_MAX);
  CHECK(heap.pop().first == 2);
  CHECK(heap.empty());
}

} // namespace
} // namespace bufinfer::test
