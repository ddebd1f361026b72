// Data kept beside a table of ids, without touching that table.
#pragma once

#include "bufinfer/support/vector.hpp"

namespace bufinfer {

namespace detail {

/// The pages of a `SideTable`. All tables of plain entries share `Pages<std::byte>`.
template <class Cell> class Pages {
public:
  /// Null until the page is made.
  const void *find(std::size_t page) const {
    return page < all.size() ? all[page].data() : nullptr;
  }

  Vector<Cell> &at(std::size_t page) {
    if (page >= all.size())
      all.resize(page + 1);
    return all[page];
  }

  void clear() { all.clear(); }

private:
  Vector<Vector<Cell>> all;
};

} // namespace detail

/// Maps a dense index to a `T` that starts value-initialized. Pages are allocated when first
/// touched, so one query on a huge module costs little, and references stay valid.
template <class T> class SideTable {
public:
  T &operator[](std::size_t index) {
    const void *page = pages.find(index / kPageSize);
    if (!page) [[unlikely]]
      page = addPage(index / kPageSize);
    return static_cast<T *>(const_cast<void *>(page))[index % kPageSize];
  }

  /// The entry at `index`, or the initial value if it was never touched.
  T lookup(std::size_t index) const {
    const void *page = pages.find(index / kPageSize);
    return page ? static_cast<const T *>(page)[index % kPageSize] : T{};
  }

  void clear() { pages.clear(); }

private:
  static constexpr std::size_t kPageSize = 256;

  BUFINFER_APART void *addPage(std::size_t page) {
    auto &cells = pages.at(page);
    if constexpr (detail::kIsPlain<T>) {
      const T initial = T();
      cells.fillWithBytesOf(&initial, sizeof initial, kPageSize); // NOLINT(*-sizeof-expression)
    } else {
      cells.resize(kPageSize);
    }
    return cells.data();
  }

  detail::Pages<std::conditional_t<detail::kIsPlain<T>, std::byte, T>> pages;
};

} // namespace bufinfer
