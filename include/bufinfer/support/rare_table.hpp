// A table in which most rows keep their default, and take four bytes each.
#pragma once

#include "bufinfer/support/table.hpp"

namespace bufinfer::detail {

template <class Key, class T> class RareTable {
public:
  /// Starts over with this many default rows.
  void reset(std::size_t size = 0) {
    positions.reset(size);
    rows.assign(1, T());
  }
  std::uint32_t size() const { return positions.size(); }

  /// Valid until the next `edit`.
  const T &operator[](Key id) const { return rows[positions[id]]; }

  T &edit(Key id) {
    if (positions[id] == 0) {
      positions[id] = rows.size();
      rows.push_back({});
    }
    return rows[positions[id]];
  }

private:
  Table<Key, std::uint32_t> positions; ///< In `rows`, whose first is the default.
  Vector<T> rows;
};

} // namespace bufinfer::detail
