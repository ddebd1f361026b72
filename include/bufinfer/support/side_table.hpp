// Data kept beside a table of ids, without touching that table.
#pragma once

#include "bufinfer/support/id.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer {

namespace detail {

inline std::size_t indexOf(std::size_t index) { return index; }
template <class Tag> BUFINFER_THIN inline std::size_t indexOf(Id<Tag> id) { return id.index; }

/// A page of plain entries of any type.
struct PlainPage : Vector<std::byte> {
  void fill(std::size_t count, const void *entry, std::size_t entryBytes) {
    reserve(count * entryBytes);
    used = static_cast<std::uint32_t>(count * entryBytes);
    fillWithCopies(data(), size(), entry, entryBytes);
  }
};

/// A page of entries that are not plain.
template <class T> struct ObjectPage : Vector<T> {
  void fill(std::size_t count, const void *entry, std::size_t /*entryBytes*/) {
    this->resize(count, *static_cast<const T *>(entry));
  }
};

/// The pages of a `SparseTable`. All tables of plain entries share `Pages<PlainPage>`.
template <class Page> class Pages {
public:
  void clear() { all.clear(); }

protected:
  static constexpr std::size_t kPageSize = 256;

  /// The page of an index. It is null until the page is made.
  const void *pageOf(std::size_t index) const {
    return index / kPageSize < all.size() ? all[index / kPageSize].data() : nullptr;
  }

  BUFINFER_HOT const void *addPageOf(std::size_t index, const void *entry, std::size_t entryBytes) {
    const std::size_t page = index / kPageSize;
    if (page >= all.size())
      all.resize(page + 1);
    all[page].fill(kPageSize, entry, entryBytes);
    return all[page].data();
  }

private:
  Vector<Page> all;
};

template <class T> using PagesOf = Pages<std::conditional_t<kIsPlain<T>, PlainPage, ObjectPage<T>>>;

/// A default `T` for each key, an id or a plain index, of which few need ever be set.
template <class Key, class T> class SparseTable : public PagesOf<T> {
public:
  BUFINFER_THIN SparseTable() = default;
  BUFINFER_THIN SparseTable(const SparseTable &) = default;
  BUFINFER_THIN SparseTable(SparseTable &&) noexcept = default;
  BUFINFER_THIN SparseTable &operator=(const SparseTable &) = default;
  BUFINFER_THIN SparseTable &operator=(SparseTable &&) noexcept = default;
  BUFINFER_THIN ~SparseTable() = default;

  T &operator[](Key key) {
    const std::size_t index = indexOf(key);
    if constexpr (!std::is_integral_v<Key>)
      assertBelow(key.index, kNone);
    const void *page = this->pageOf(index);
    if (!page) [[unlikely]] {
      const T initial = T();
      page = this->addPageOf(index, static_cast<const void *>(&initial), kItemType<T>.bytes);
    }
    return static_cast<T *>(const_cast<void *>(page))[index % this->kPageSize];
  }

  /// Reads without making room. What was never touched, such as the null id, has the default.
  BUFINFER_THIN T lookup(Key key) const {
    const std::size_t index = indexOf(key);
    const void *page = this->pageOf(index);
    return page ? static_cast<const T *>(page)[index % this->kPageSize] : T{};
  }
};

} // namespace detail

/// Maps a dense index to a `T` that starts value-initialized. Pages are allocated when first
/// touched, so one query on a huge module costs little, and references stay valid.
template <class T> using SideTable = detail::SparseTable<std::size_t, T>;

} // namespace bufinfer
