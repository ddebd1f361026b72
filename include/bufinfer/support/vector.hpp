// The vector of the library's own tables. `std::vector` instantiates some fifty functions for each
// element type, which would double the time that an unoptimized program takes to compile.
#pragma once

#include "bufinfer/support/inlining.hpp"
#include "bufinfer/support/span.hpp"

#include <cstdint>
#include <new>
#include <utility>

namespace bufinfer::detail {

/// It works as `std::vector` does, for up to 2^32 elements. Its size is one 32-bit number, so that
/// marking a scratch stack and dropping back to the mark cost one load and one store. A
/// failed allocation leaves it as it was. Moving an element must not throw.
template <class T> class Vector {
public:
  Vector() = default;
  explicit Vector(std::size_t size, const T &item = T()) : Vector() { resize(size, item); }
  Vector(const Vector &other) : Vector() { append(other.above(0)); }
  Vector(Vector &&other) noexcept { swap(other); }
  Vector &operator=(Vector other) noexcept {
    swap(other);
    return *this;
  }
  ~Vector() {
    clear();
    release(items);
  }

  std::uint32_t size() const { return used; }
  std::uint32_t capacity() const { return room; }
  bool empty() const { return used == 0; }
  T &operator[](std::size_t i) { return items[i]; }
  const T &operator[](std::size_t i) const { return items[i]; }
  T &back() { return items[used - 1]; }
  const T &back() const { return items[used - 1]; }
  T *data() { return items; }
  const T *data() const { return items; }
  T *begin() { return items; }
  T *end() { return items + used; }
  const T *begin() const { return items; }
  const T *end() const { return items + used; }
  /// All that was added since the size was `mark`.
  Span<T> above(std::uint32_t mark) const {
    return Span<T>(data() + mark, std::size_t{used - mark});
  }

  T &push_back(T item) {
    if (used == room) [[unlikely]]
      grow(std::size_t{used} + 1);
    return *new (static_cast<void *>(items + used++)) T(static_cast<T &&>(item));
  }
  void pop_back() { dropTo(used - 1); }

  /// `more` must not lie in this vector.
  void append(Span<T> more) {
    reserve(used + more.size());
    T *to = end();
    for (const T *from = more.data(), *last = from + more.size(); from != last; ++from)
      construct(to++, *from);
    used = static_cast<std::uint32_t>(to - items);
  }

  /// Shrinks it to `size`.
  void dropTo(std::size_t size) {
    if constexpr (!std::is_trivially_destructible_v<T>)
      while (used > size)
        items[--used].~T();
    used = static_cast<std::uint32_t>(size);
  }
  void clear() { dropTo(0); }

  /// `item` must not lie in this vector.
  void resize(std::size_t size, const T &item = T()) {
    reserve(size);
    for (std::size_t i = used; i < size; ++i)
      construct(items + i, item);
    dropTo(size);
  }
  void assign(std::size_t size, const T &item) {
    clear();
    resize(size, item);
  }
  void reserve(std::size_t size) {
    if (size > room) [[unlikely]]
      grow(size);
  }

  void swap(Vector &other) noexcept {
    T *const held = items;
    items = other.items;
    other.items = held;
    std::swap(used, other.used);
    std::swap(room, other.room);
  }

private:
  static constexpr bool kIsOverAligned = alignof(T) > __STDCPP_DEFAULT_NEW_ALIGNMENT__;

  /// More than 2^32 elements ask for more bytes than there are, and fail as any allocation does.
  static T *allocate(std::size_t size) {
    constexpr std::size_t kItemBytes = sizeof(T); // NOLINT(*-sizeof-expression)
    const std::size_t bytes =
        size <= UINT32_MAX && size <= PTRDIFF_MAX / kItemBytes ? size * kItemBytes : PTRDIFF_MAX;
    if constexpr (kIsOverAligned)
      return static_cast<T *>(::operator new(bytes, std::align_val_t{alignof(T)}));
    else
      return static_cast<T *>(::operator new(bytes));
  }

  static void release(T *memory) {
    if constexpr (kIsOverAligned)
      ::operator delete(static_cast<void *>(memory), std::align_val_t{alignof(T)});
    else
      ::operator delete(static_cast<void *>(memory));
  }

  /// Copies `item` to the end. One that needs destroying counts at once, in case the next throws.
  void construct(T *place, const T &item) {
    new (static_cast<void *>(place)) T(item);
    if constexpr (!std::is_trivially_destructible_v<T>)
      ++used;
  }

  BUFINFER_APART void grow(std::size_t least) {
    const std::size_t doubled = room < (1U << 30U) ? (2 * std::size_t{room}) + 8 : UINT32_MAX;
    const std::size_t wanted = least > doubled ? least : doubled;
    T *moved = allocate(wanted);
    room = static_cast<std::uint32_t>(wanted);
    for (std::uint32_t i = 0; i < used; ++i) {
      new (static_cast<void *>(moved + i)) T(static_cast<T &&>(items[i]));
      items[i].~T();
    }
    release(items);
    items = moved;
  }

  T *items = nullptr;
  std::uint32_t used = 0;
  std::uint32_t room = 0;
};

} // namespace bufinfer::detail
