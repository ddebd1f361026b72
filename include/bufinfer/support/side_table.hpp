// Data kept beside a table of ids, without touching that table.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace bufinfer {

/// Maps a dense index to a `T` that starts value-initialized. Pages are allocated when first
/// touched, so one query on a huge module costs little, and references stay valid.
template <class T> class SideTable {
public:
  SideTable() = default;
  SideTable(const SideTable &other) : pages(other.pages.size()) {
    for (std::size_t page = 0; page < pages.size(); ++page)
      if (other.pages[page])
        pages[page] = std::make_unique<Page>(*other.pages[page]);
  }
  SideTable(SideTable &&) noexcept = default;
  SideTable &operator=(SideTable other) noexcept {
    pages.swap(other.pages);
    return *this;
  }
  ~SideTable() = default;

  T &operator[](std::size_t index) {
    const std::size_t page = index / kPageSize;
    if (page >= pages.size() || !pages[page]) [[unlikely]]
      addPage(page);
    return (*pages[page])[index % kPageSize];
  }

  /// The entry at `index`, or the initial value if it was never touched.
  T lookup(std::size_t index) const {
    const std::size_t page = index / kPageSize;
    return page < pages.size() && pages[page] ? (*pages[page])[index % kPageSize] : T{};
  }

  void clear() { pages.clear(); }

private:
  static constexpr std::size_t kPageSize = 256;
  using Page = std::array<T, kPageSize>;

  void addPage(std::size_t page) {
    if (page >= pages.size())
      pages.resize(page + 1);
    pages[page] = std::make_unique<Page>();
  }

  std::vector<std::unique_ptr<Page>> pages;
};

} // namespace bufinfer
