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
    assertBelow(i, size());
    return {first.index + i};
  }
  /// Takes in the id after its last one.
  void extend() { ++last.index; }

private:
  Key first{0};
  Key last{0};
};

/// One `T` for each id.
template <class Key, class T> class Table : Vector<T> {
public:
  Table() = default;
  explicit Table(std::size_t rows) { this->resize(rows); }

  T &operator[](Key id) {
    assertBelow(id.index, this->used);
    return static_cast<T *>(this->memory)[id.index];
  }
  const T &operator[](Key id) const {
    assertBelow(id.index, this->used);
    return static_cast<T *>(this->memory)[id.index];
  }

  Key add(T row) {
    this->push_back(static_cast<T &&>(row));
    return {this->used - 1};
  }
  /// The id that `add` gives next.
  Key next() const { return {this->used}; }
  IdRange<Key> ids() const { return {{0}, next()}; }
  using Vector<T>::size;
  using Vector<T>::empty;

  using Vector<T>::reserve;
  /// Starts over with this many default rows.
  void reset(std::size_t rows = 0) {
    this->clear();
    this->resize(rows);
  }
};

} // namespace bufinfer::detail
