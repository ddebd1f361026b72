// Data kept beside a table of ids, without touching that table.
#pragma once

#include "bufinfer/support/id.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer {

namespace detail {

inline std::size_t indexOf(std::size_t index) { return index; }
template <class Tag> std::size_t indexOf(Id<Tag> id) { return id.index; }

/// A page of plain entries of any type.
struct PlainPage : Vector<std::byte> {
  void fill(std::size_t count, const void *entry, std::size_t entryBytes) {
    reserve(count * entryBytes);
    used = static_cast<std::uint32_t>(count * entryBytes);
    fillWithCopies(data(), size(), entry, entryBytes);
  }
};

/// The pages of a `SparseTable`. All tables of plain entries share `Pages<PlainPage>`.
template <class Page> class Pages {
public:
  /// Null until the page is made.
  const void *find(std::size_t page) const {
    return page < all.size() ? all[page].data() : nullptr;
  }

  BUFINFER_HOT Page &at(std::size_t page) {
    if (page >= all.size())
      all.resize(page + 1);
    return all[page];
  }

  void clear() { all.clear(); }

private:
  Vector<Page> all;
};

/// A default `T` for each key, an id or a plain index, of which few need ever be set.
template <class Key, class T> class SparseTable {
public:
  T &operator[](Key key) {
    const std::size_t index = indexOf(key);
    if constexpr (!std::is_integral_v<Key>)
      assertBelow(key.index, kNone);
    const void *page = pages.find(index / kPageSize);
    if (!page) [[unlikely]]
      page = addPage(index / kPageSize);
    return static_cast<T *>(const_cast<void *>(page))[index % kPageSize];
  }

  /// Reads without making room. What was never touched, such as the null id, has the default.
  T lookup(Key key) const {
    const std::size_t index = indexOf(key);
    const void *page = pages.find(index / kPageSize);
    return page ? static_cast<const T *>(page)[index % kPageSize] : T{};
  }

  void clear() { pages.clear(); }

private:
  static constexpr std::size_t kPageSize = 256;

  BUFINFER_HOT void *addPage(std::size_t page) {
    auto &cells = pages.at(page);
    if constexpr (kIsPlain<T>) {
      const T initial = T();
      cells.fill(kPageSize, static_cast<const void *>(&initial), kItemType<T>.bytes);
    } else {
      cells.resize(kPageSize);
    }
    return cells.data();
  }

  Pages<std::conditional_t<kIsPlain<T>, PlainPage, Vector<T>>> pages;
};

} // namespace detail

/// Maps a dense index to a `T` that starts value-initialized. Pages are allocated when first
/// touched, so one query on a huge module costs little, and references stay valid.
template <class T> using SideTable = detail::SparseTable<std::size_t, T>;

} // namespace bufinfer
