// Tables that only their own kind of id can index.
#pragma once

#include "bufinfer/support/id.hpp"
#include "bufinfer/support/index_iterator.hpp"
#include "bufinfer/support/side_table.hpp"
#include "bufinfer/support/vector.hpp"

#include <cassert>

namespace bufinfer::detail {

/// The ids from `first` up to, and without, `last`.
template <class Key> class IdRange {
  struct AllIds {
    Key operator[](std::uint32_t index) const { return {index}; }
  };

public:
  using Iterator = IndexIterator<AllIds, Key>;

  IdRange() = default;
  IdRange(Key start, Key stop) : first(start), last(stop) {}

  Iterator begin() const { return {{}, first.index}; }
  Iterator end() const { return {{}, last.index}; }
  std::uint32_t size() const { return last.index - first.index; }
  bool empty() const { return first == last; }
  Key operator[](std::uint32_t i) const {
    assert(i < size());
    return {first.index + i};
  }
  /// Takes in the id after its last one.
  void extend() { ++last.index; }

private:
  Key first{0};
  Key last{0};
};

/// One `T` for each id.
template <class Key, class T> class Table {
public:
  Table() = default;
  explicit Table(std::size_t size) { rows.resize(size); }

  T &operator[](Key id) {
    assert(id.index < rows.size());
    return rows[id.index];
  }
  const T &operator[](Key id) const {
    assert(id.index < rows.size());
    return rows[id.index];
  }

  Key add(T row) {
    rows.push_back(static_cast<T &&>(row));
    return {rows.size() - 1};
  }
  /// The id that `add` gives next.
  Key next() const { return {rows.size()}; }
  IdRange<Key> ids() const { return {{0}, next()}; }
  std::uint32_t size() const { return rows.size(); }
  bool empty() const { return rows.empty(); }

  void reserve(std::size_t size) { rows.reserve(size); }
  /// Starts over with `size` default rows.
  void reset(std::size_t size = 0) {
    rows.clear();
    rows.resize(size);
  }

private:
  Vector<T> rows;
};

/// A default `T` for each id, of which few are ever set.
template <class Key, class T> class SparseTable {
public:
  T &operator[](Key id) {
    assert(id);
    return rows[id.index];
  }
  /// Reads without making room. The null id has the default row.
  T lookup(Key id) const { return rows.lookup(id.index); }
  void clear() { rows.clear(); }

private:
  SideTable<T> rows;
};

} // namespace bufinfer::detail
