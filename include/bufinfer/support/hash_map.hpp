// A hash table without erasure. Its entries lie side by side in the order of their insertion, so a
// new one touches little memory, and growing is one pass with no branch to mispredict.
#pragma once

#include "bufinfer/support/algorithms.hpp"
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

/// The part of a hash table that does not depend on the type of its entries.
class HashChains {
protected:
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  static constexpr std::size_t kChainsPerEntry = 2;

  /// What each cell starts with.
  struct Link {
    std::uint32_t tag;  ///< The entry's hash.
    std::uint32_t next; ///< In its chain.
  };

  std::uint32_t firstWith(std::uint32_t tag) const {
    return chains.empty() ? kEnd : chains[tag & (chains.size() - 1)];
  }

  void link(Link &cell, std::uint32_t at) {
    cell.next = exchange(chains[cell.tag & (chains.size() - 1)], at);
  }

  /// Makes chains for `room` entries, and links `count` cells that lie `cellBytes` apart.
  BUFINFER_HOT void rechain(std::size_t room, void *cells, std::uint32_t count,
                            std::size_t cellBytes) {
    chains.reserve(kChainsPerEntry * room); // So that a failed allocation loses no chain.
    chains.assign(kChainsPerEntry * room, kEnd);
    for (std::uint32_t at = 0; at < count; ++at)
      link(*reinterpret_cast<Link *>(static_cast<char *>(cells) + (at * cellBytes)), at);
  }

  Vector<std::uint32_t> chains; ///< The first cell of each.
};

/// Holds entries that the caller hashes and compares, so a lookup needs no key object.
template <class Entry> class HashTable : HashChains {
public:
  BUFINFER_THIN HashTable() = default;
  /// With room for `entries`, a power of two.
  explicit HashTable(std::size_t entries) { makeRoom(entries); }

  /// The entry that `matches`, or null.
  template <class Matches>
  BUFINFER_THIN const Entry *find(std::uint64_t hash, const Matches &matches) const {
    const Cell *cell = search(tagOf(hash), matches);
    return cell ? &cell->entry : nullptr;
  }

  /// The entry that `matches`, or else the one that `make` returns. Valid until the next insertion.
  template <class Matches, class Make>
  Entry &intern(std::uint64_t hash, const Matches &matches, const Make &make) {
    const std::uint32_t tag = tagOf(hash);
    if (const Cell *known = search(tag, matches))
      return const_cast<Cell *>(known)->entry;
    if (kChainsPerEntry * cells.size() == chains.size()) [[unlikely]]
      makeRoom(cells.empty() ? 32 : std::size_t{2} * cells.size());
    Cell &made = cells.push_back({{tag, kEnd}, make()});
    link(made.link, cells.size() - 1);
    return made.entry;
  }

  std::uint32_t size() const { return cells.size(); }

  void clear() {
    cells.clear();
    chains.clear();
  }

private:
  struct Cell {
    Link link;
    Entry entry;
  };

  template <class Matches>
  BUFINFER_THIN const Cell *search(std::uint32_t tag, const Matches &matches) const {
    for (std::uint32_t at = firstWith(tag); at != kEnd;) {
      const Cell &cell = cells[at];
      if (cell.link.tag == tag && matches(cell.entry))
        return &cell;
      at = cell.link.next;
    }
    return nullptr;
  }

  BUFINFER_THIN void makeRoom(std::size_t room) {
    cells.reserve(room);
    rechain(room, cells.data(), cells.size(), sizeof(Cell));
  }

  Vector<Cell> cells;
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
