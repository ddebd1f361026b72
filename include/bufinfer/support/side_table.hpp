// Data kept beside a table of ids, without touching that table.
#pragma once

#include "bufinfer/support/vector.hpp"

namespace bufinfer {

/// Maps a dense index to a `T` that starts value-initialized. Pages are allocated when first
/// touched, so one query on a huge module costs little, and references stay valid.
template <class T> class SideTable {
public:
  T &operator[](std::size_t index) {
    const std::size_t page = index / kPageSize;
    if (!has(page)) [[unlikely]]
      addPage(page);
    return pages[page][index % kPageSize];
  }

  /// The entry at `index`, or the initial value if it was never touched.
  T lookup(std::size_t index) const {
    return has(index / kPageSize) ? pages[index / kPageSize][index % kPageSize] : T{};
  }

  void clear() { pages.clear(); }

private:
  static constexpr std::size_t kPageSize = 256;

  bool has(std::size_t page) const { return page < pages.size() && pages[page].data(); }

  BUFINFER_APART void addPage(std::size_t page) {
    if (page >= pages.size())
      pages.resize(page + 1);
    pages[page].resize(kPageSize);
  }

  detail::Vector<detail::Vector<T>> pages;
};

} // namespace bufinfer
