// The iterator of every list whose items are made on demand from their position.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace bufinfer::detail {

/// It holds a copy of `List`, a cheap view with `operator[]`, and so may outlive the range that
/// made it.
template <class List, class Item> struct IndexIterator {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Item;
  using difference_type = std::ptrdiff_t;
  using reference = Item;
  using pointer = void;

  Item operator*() const { return list[at]; }
  Item operator[](difference_type n) const { return *(*this + n); }

  IndexIterator &operator++() {
    ++at;
    return *this;
  }
  IndexIterator &operator--() { return *this -= 1; }
  IndexIterator operator++(int) { return {list, at++}; }
  IndexIterator operator--(int) { return {list, at--}; }
  IndexIterator &operator+=(difference_type n) {
    at += static_cast<std::uint32_t>(n);
    return *this;
  }
  IndexIterator &operator-=(difference_type n) { return *this += -n; }
  IndexIterator operator+(difference_type n) const { return IndexIterator(*this) += n; }
  IndexIterator operator-(difference_type n) const { return *this + -n; }
  friend IndexIterator operator+(difference_type n, const IndexIterator &it) { return it + n; }
  difference_type operator-(const IndexIterator &other) const {
    return difference_type{at} - other.at;
  }

  bool operator==(const IndexIterator &other) const { return at == other.at; }
  std::strong_ordering operator<=>(const IndexIterator &other) const { return at <=> other.at; }

  [[no_unique_address]] List list{};
  std::uint32_t at = 0;
};

} // namespace bufinfer::detail
