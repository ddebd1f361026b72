// The vector of the library's own tables. `std::vector` instantiates some fifty functions for each
// element type, which would double the time that an unoptimized program takes to compile. For the
// same reason, these functions seldom call each other.
#pragma once

#include "bufinfer/support/span.hpp"
#include "bufinfer/support/untyped_vector.hpp"

#include <utility>

namespace bufinfer::detail {

/// It works as `std::vector` does, for up to 2^32 elements. Its size is one 32-bit number, so that
/// marking a scratch stack and dropping back to the mark cost one load and one store. A
/// failed allocation leaves it as it was. Moving an element must not throw.
template <class T> class Vector : public UntypedVector {
public:
  Vector() = default;
  explicit Vector(std::size_t size, const T &item = T()) : Vector() { resize(size, item); }
  explicit Vector(Span<T> items) : Vector() { append(items); }
  Vector(const Vector &other) : Vector() { append(other.above(0)); }
  Vector(Vector &&) noexcept = default;
  Vector &operator=(Vector other) noexcept {
    swapWith(other);
    return *this;
  }
  ~Vector() {
    if constexpr (!kIsPlain<T>) {
      destroyAbove(0);
      release(kItemType<T>);
    }
  }

  T &operator[](std::size_t i) { return static_cast<T *>(memory)[i]; }
  const T &operator[](std::size_t i) const { return static_cast<T *>(memory)[i]; }
  T &back() { return static_cast<T *>(memory)[used - 1]; }
  const T &back() const { return static_cast<T *>(memory)[used - 1]; }
  T *data() { return static_cast<T *>(memory); }
  const T *data() const { return static_cast<T *>(memory); }
  T *begin() { return static_cast<T *>(memory); }
  T *end() { return static_cast<T *>(memory) + used; }
  const T *begin() const { return static_cast<T *>(memory); }
  const T *end() const { return static_cast<T *>(memory) + used; }
  /// All that was added since the size was `mark`.
  Span<T> above(std::uint32_t mark) const {
    return Span<T>(static_cast<const T *>(memory) + mark, std::size_t{used - mark});
  }

  T &push_back(T item) {
    if (used == room) [[unlikely]]
      grow(std::size_t{used} + 1, kItemType<T>);
    T *const place = static_cast<T *>(memory) + used++;
    if constexpr (kIsPlain<T>)
      return *place = item;
    else
      return *new (static_cast<void *>(place)) T(static_cast<T &&>(item));
  }
  void pop_back() { dropTo(used - 1); }

  /// `more` must not lie in this vector.
  void append(Span<T> more) {
    if (used + more.size() > room) [[unlikely]]
      grow(used + more.size(), kItemType<T>);
    T *to = static_cast<T *>(memory) + used;
    for (const T *from = more.data(), *last = from + more.size(); from != last; ++from) {
      new (static_cast<void *>(to++)) T(*from);
      if constexpr (!kIsPlain<T>)
        ++used; // At once, in case the next copy throws.
    }
    used = static_cast<std::uint32_t>(to - static_cast<T *>(memory));
  }

  /// Shrinks it to `size`.
  void dropTo(std::size_t size) {
    if constexpr (!kIsPlain<T>)
      destroyAbove(size);
    used = static_cast<std::uint32_t>(size);
  }
  void clear() {
    if constexpr (!kIsPlain<T>)
      destroyAbove(0);
    used = 0;
  }

  /// `item` must not lie in this vector.
  void resize(std::size_t size, const T &item = T()) {
    if constexpr (kIsPlain<T>) {
      resizePlain(size, &item, kItemType<T>);
    } else {
      reserve(size);
      for (; used < size; ++used)
        new (static_cast<void *>(static_cast<T *>(memory) + used)) T(item);
      destroyAbove(size);
    }
  }
  void assign(std::size_t size, const T &item) {
    clear();
    resize(size, item);
  }
  /// Makes a vector of bytes hold `count` copies of a plain `item`.
  void fillWithBytesOf(const void *item, std::size_t itemBytes, std::size_t count)
    requires std::is_same_v<T, std::byte>
  {
    reserve(count * itemBytes);
    used = static_cast<std::uint32_t>(count * itemBytes);
    fillWithCopies(memory, used, item, itemBytes);
  }
  void reserve(std::size_t size) {
    if (size > room) [[unlikely]]
      grow(size, kItemType<T>);
  }

  void swap(Vector &other) noexcept { swapWith(other); }

private:
  void destroyAbove(std::size_t size) {
    while (used > size)
      static_cast<T *>(memory)[--used].~T();
  }
};

} // namespace bufinfer::detail
