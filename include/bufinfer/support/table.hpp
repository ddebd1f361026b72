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

// NOLINTBEGIN(bugprone-multi-level-implicit-pointer-conversion): an element may be a pointer.

/// One `T` for each id.
template <class Key, class T> class Table : ElementsOf<T> {
  using ElementsOf<T>::memory;
  using ElementsOf<T>::used;

public:
  BUFINFER_THIN Table() = default;
  BUFINFER_THIN explicit Table(std::size_t rows, const T &initial = T()) {
    this->resizeWith(rows, &initial, kItemType<T>);
  }
  BUFINFER_THIN Table(const Table &other) : ElementsOf<T>() {
    this->appendCopies(static_cast<const T *>(other.memory), other.used, kItemType<T>);
  }
  BUFINFER_THIN Table(Table &&) noexcept = default;
  Table &operator=(const Table &other) {
    *this = Table(other);
    return *this;
  }
  BUFINFER_THIN Table &operator=(Table &&) noexcept = default;
  BUFINFER_THIN ~Table() = default;

  T &operator[](Key id) {
    assertBelow(id.index, used);
    return static_cast<T *>(memory)[id.index];
  }
  const T &operator[](Key id) const {
    assertBelow(id.index, used);
    return static_cast<T *>(memory)[id.index];
  }

  BUFINFER_THIN Key add(T row) {
    new (this->extend(kItemType<T>)) T(static_cast<T &&>(row));
    return {used - 1};
  }
  /// A default row to fill in, for the reason that `Vector::emplace_back` gives.
  BUFINFER_THIN T &addRow() { return *new (this->extend(kItemType<T>)) T(); }
  /// The id that `add` gives next.
  BUFINFER_THIN Key next() const { return {used}; }
  BUFINFER_THIN IdRange<Key> ids() const { return {{0}, {used}}; }
  using ElementsOf<T>::size;
  using ElementsOf<T>::empty;

  BUFINFER_THIN void reserve(std::size_t rows) { this->makeRoom(rows, kItemType<T>); }
  /// Starts over with this many default rows.
  void reset(std::size_t rows = 0) {
    const T initial = T();
    this->clear();
    this->resizeWith(rows, &initial, kItemType<T>);
  }
};

// NOLINTEND(bugprone-multi-level-implicit-pointer-conversion)

} // namespace bufinfer::detail
