// An open-addressing hash table: one allocation, no erasure, no node per entry.
#pragma once

#include "bufinfer/support/inlining.hpp"
#include "bufinfer/support/short_text.hpp"
#include "bufinfer/support/vector.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace bufinfer::detail {

/// What a cell of a hash table keeps of a hash. It is never zero.
inline std::uint32_t tagOf(std::uint64_t hash) {
  return static_cast<std::uint32_t>(mixHash(0, hash) >> 32U) | 0x80000000U;
}

/// Holds entries that the caller hashes and compares, so a lookup needs no key object.
template <class Entry> class HashTable {
public:
  HashTable() = default;
  /// With room for `entries`, a power of two.
  explicit HashTable(std::size_t entries) : cells(2 * entries) {}

  /// The entry that `matches`, or null.
  template <class Matches> const Entry *find(std::uint64_t hash, Matches matches) const {
    if (cells.empty())
      return nullptr;
    const Cell &cell = cells[probe(tagOf(hash), matches)];
    return cell.tag != 0 ? &cell.entry : nullptr;
  }

  /// The entry that `matches`, or else the one that `make` returns. Valid until the next insertion.
  template <class Matches, class Make>
  Entry &intern(std::uint64_t hash, Matches matches, Make make) {
    if (2 * used >= cells.size())
      grow();
    const std::uint32_t tag = tagOf(hash);
    Cell &cell = cells[probe(tag, matches)];
    if (cell.tag == 0) {
      cell = {tag, make()};
      ++used;
    }
    return cell.entry;
  }

  std::size_t size() const { return used; }

  void clear() {
    cells.clear();
    used = 0;
  }

private:
  struct Cell {
    std::uint32_t tag = 0; ///< The entry's hash; zero marks a free cell.
    Entry entry{};
  };

  template <class Matches> std::size_t probe(std::uint32_t tag, Matches matches) const {
    const std::size_t mask = cells.size() - 1;
    std::size_t at = tag & mask;
    while (cells[at].tag != 0 && (cells[at].tag != tag || !matches(cells[at].entry)))
      at = (at + 1) & mask;
    return at;
  }

  BUFINFER_HOT void grow() {
    Vector<Cell> larger;
    larger.resize(cells.empty() ? 64 : 2 * cells.size());
    const std::size_t mask = larger.size() - 1;
    Cell *const to = larger.data();
    for (std::size_t i = 0, size = cells.size(); i < size; ++i) {
      Cell &cell = cells[i];
      if (cell.tag == 0)
        continue;
      std::size_t at = cell.tag & mask;
      while (to[at].tag != 0)
        at = (at + 1) & mask;
      to[at] = static_cast<Cell &&>(cell);
    }
    cells.swap(larger);
  }

  Vector<Cell> cells;
  std::size_t used = 0;
};

/// A map from text that outlives it.
template <class T> class TextMap {
public:
  const T *find(std::string_view key) const {
    const Entry *entry =
        table.find(hashText(key), [&](const Entry &e) { return sameText(e.key, key); });
    return entry ? &entry->value : nullptr;
  }

  T &operator[](std::string_view key) {
    return table
        .intern(
            hashText(key), [&](const Entry &e) { return sameText(e.key, key); },
            [&] { return Entry{key, T{}}; })
        .value;
  }

  void clear() { table.clear(); }

private:
  struct Entry {
    std::string_view key;
    T value{};
  };
  HashTable<Entry> table;
};

} // namespace bufinfer::detail
