// Many lists in one array, such as the edges of a graph by node.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/span.hpp"
#include "bufinfer/support/vector.hpp"

#include <algorithm>
#include <cstdint>

namespace bufinfer::detail {

/// Where each list of `Buckets` starts, which does not depend on the type of the items.
class BucketStarts {
protected:
  /// Sorts by counting. Afterwards, `keys` holds the position of each item in place of its key.
  void place(std::size_t numKeys) {
    starts.assign(keys.empty() ? 0 : numKeys + 2, 0);
    for (const std::uint32_t key : keys)
      ++starts[key + std::size_t{2}];
    for (std::size_t key = 2; key < starts.size(); ++key)
      starts[key] += starts[key - 1];
    for (std::uint32_t &key : keys)
      key = starts[key + std::size_t{1}]++;
  }

  Vector<std::uint32_t> keys;
  Vector<std::uint32_t> starts;
};

/// Add all items, `sort` once, then look up. Each list keeps the order of its additions.
template <class T> class Buckets : BucketStarts {
public:
  BUFINFER_THIN void add(std::uint32_t key, const T &item) {
    keys.push_back(key);
    added.push_back(item);
  }

  /// All keys must be below `numKeys`.
  void sort(std::size_t numKeys) {
    place(numKeys);
    items.resize(added.size());
    for (std::size_t i = 0; i < added.size(); ++i)
      items[keys[i]] = added[i];
    keys = {};
    added = {};
  }

  /// After `sort`: puts one list that is not empty in ascending order.
  void sortList(std::size_t key) {
    stableSort(items.begin() + starts[key], items.begin() + starts[key + 1]);
  }

  Span<T> operator[](std::size_t key) const {
    if (key + 2 >= starts.size())
      return {};
    return {items.data() + starts[key], std::size_t{starts[key + 1] - starts[key]}};
  }

private:
  Vector<T> added;
  Vector<T> items;
};

} // namespace bufinfer::detail
