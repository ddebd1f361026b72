#include "bufinfer/support/table.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {
namespace {

using RowId = Id<struct TableRow>;

template <class Key>
concept IndexesRows = requires(detail::Table<RowId, int> table, Key key) { table[key]; };
static_assert(IndexesRows<RowId> && !IndexesRows<Id<struct OtherRow>> && !IndexesRows<int>);

TEST_CASE("A table numbers its rows in the order of their arrival") {
  detail::Table<RowId, int> table;
  CHECK((table.empty() && table.ids().empty()));
  for (const int row : {1, 2, 3}) {
    const RowId promised = table.next();
    CHECK(table.add(row) == promised);
  }
  int digits = 0;
  for (const RowId id : table.ids())
    digits = (10 * digits) + table[id];
  CHECK(digits == 123);
  table.reset(2);
  CHECK((table.size() == 2 && table[{1}] == 0));
}

TEST_CASE("A range of ids leaves out its end, until it is extended") {
  detail::IdRange<RowId> range({5}, {7});
  CHECK((range.size() == 2 && range[1] == RowId{6}));
  range.extend();
  CHECK((range.size() == 3 && range[2] == RowId{7}));
}

TEST_CASE("A sparse table has the default row wherever none was set") {
  detail::SparseTable<RowId, RowId> table;
  table[{70000}] = {4};
  CHECK(table.lookup({70000}) == RowId{4});
  CHECK((!table.lookup({69999}) && !table.lookup({9000000}) && !table.lookup({})));
  table.clear();
  CHECK(!table.lookup({70000}));
}

} // namespace
} // namespace bufinfer::test
