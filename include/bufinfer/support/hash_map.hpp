// A hash table without erasure. Its entries lie side by side in the order of their insertion, so a
// new one touches little memory, and growing is one pass with no branch to mispredict.
#pragma once

#include "bufinfer/support/inlining.hpp"
#include "bufinfer/support/short_text.hpp"
#include "bufinfer/support/vector.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace bufinfer::detail {

/// What a cell of a hash table keeps of a hash.
inline std::uint32_t tagOf(std::uint64_t hash) {
  return static_cast<std::uint32_t>(mixHash(0, hash) >> 32U);
}

/// Holds entries that the caller hashes and compares, so a lookup needs no key object.
template <class Entry> class HashTable {
public:
  HashTable() = default;
  /// With room for `entries`, a power of two.
  explicit HashTable(std::size_t entries) { rebuild(entries); }

  /// The entry that `matches`, or null.
  template <class Matches> const Entry *find(std::uint64_t hash, Matches matches) const {
    const std::uint32_t at = search(tagOf(hash), matches);
    return at != kEnd ? &cells[at].entry : nullptr;
  }

  /// The entry that `matches`, or else the one that `make` returns. Valid until the next insertion.
  template <class Matches, class Make>
  Entry &intern(std::uint64_t hash, Matches matches, Make make) {
    const std::uint32_t tag = tagOf(hash);
    if (const std::uint32_t at = search(tag, matches); at != kEnd)
      return cells[at].entry;
    if (kChainsPerEntry * cells.size() == chains.size())
      rebuild(cells.empty() ? 32 : 2 * size());
    Entry &entry = cells.push_back({tag, kEnd, make()}).entry;
    link(cells.size() - 1);
    return entry;
  }

  std::size_t size() const { return cells.size(); }

  void clear() {
    cells.clear();
    chains.clear();
  }

private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  static constexpr std::size_t kChainsPerEntry = 2;

  struct Cell {
    std::uint32_t tag;  ///< The entry's hash.
    std::uint32_t next; ///< In its chain.
    Entry entry;
  };

  template <class Matches> std::uint32_t search(std::uint32_t tag, Matches matches) const {
    std::uint32_t at = chains.empty() ? kEnd : chains[tag & (chains.size() - 1)];
    while (at != kEnd && (cells[at].tag != tag || !matches(cells[at].entry)))
      at = cells[at].next;
    return at;
  }

  void link(std::uint32_t at) {
    std::uint32_t &first = chains[cells[at].tag & (chains.size() - 1)];
    cells[at].next = first;
    first = at;
  }

  BUFINFER_HOT void rebuild(std::size_t room) {
    cells.reserve(room);
    chains.reserve(kChainsPerEntry * room); // So that a failed allocation loses no chain.
    chains.assign(kChainsPerEntry * room, kEnd);
    for (std::uint32_t at = 0; at < cells.size(); ++at)
      link(at);
  }

  Vector<Cell> cells;
  Vector<std::uint32_t> chains; ///< The first cell of each.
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
