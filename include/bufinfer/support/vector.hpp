// The vector of the library's own tables. `std::vector` instantiates some fifty functions for each
// element type, which would double the time that an unoptimized program takes to compile. For the
// same reason, these functions seldom call each other.
#pragma once

#include "bufinfer/support/elements.hpp"
#include "bufinfer/support/span.hpp"

#include <utility>

namespace bufinfer::detail {

// NOLINTBEGIN(bugprone-multi-level-implicit-pointer-conversion): an element may be a pointer.

/// It works as `std::vector` does, for up to 2^32 elements. Its size is one 32-bit number, so that
/// marking a scratch stack and dropping back to the mark cost one load and one store. A
/// failed allocation leaves it as it was. Moving an element must not throw.
template <class T> class Vector : public ElementsOf<T> {
public:
  BUFINFER_THIN Vector() = default;
  BUFINFER_THIN explicit Vector(std::size_t size, const T &item = T()) {
    this->resizeWith(size, &item, kItemType<T>);
  }
  BUFINFER_THIN explicit Vector(Span<T> items) { append(items); }
  BUFINFER_THIN Vector(const Vector &other) : ElementsOf<T>() {
    this->appendCopies(other.data(), other.used, kItemType<T>);
  }
  BUFINFER_THIN Vector(Vector &&) noexcept = default;
  Vector &operator=(const Vector &other) {
    *this = Vector(other);
    return *this;
  }
  BUFINFER_THIN Vector &operator=(Vector &&) noexcept = default;
  BUFINFER_THIN ~Vector() = default;

  BUFINFER_THIN T &operator[](std::size_t i) { return static_cast<T *>(memory)[i]; }
  BUFINFER_THIN const T &operator[](std::size_t i) const { return static_cast<T *>(memory)[i]; }
  BUFINFER_THIN T &back() { return static_cast<T *>(memory)[used - 1]; }
  BUFINFER_THIN const T &back() const { return static_cast<T *>(memory)[used - 1]; }
  BUFINFER_THIN T *data() { return static_cast<T *>(memory); }
  BUFINFER_THIN const T *data() const { return static_cast<T *>(memory); }
  BUFINFER_THIN T *begin() { return static_cast<T *>(memory); }
  BUFINFER_THIN T *end() { return static_cast<T *>(memory) + used; }
  BUFINFER_THIN const T *begin() const { return static_cast<T *>(memory); }
  BUFINFER_THIN const T *end() const { return static_cast<T *>(memory) + used; }
  /// All that was added since the size was `mark`.
  BUFINFER_THIN Span<T> above(std::uint32_t mark) const {
    return Span<T>(static_cast<const T *>(memory) + mark, std::size_t{used - mark});
  }

  BUFINFER_THIN T &push_back(T item) {
    if constexpr (kIsPlain<T>)
      return *static_cast<T *>(this->extend(kItemType<T>)) = item;
    else
      return *new (this->extend(kItemType<T>)) T(static_cast<T &&>(item));
  }

  /// A default element to fill in. Where that has bit-fields, copying one that was just built would
  /// make the processor wait for its stores.
  BUFINFER_THIN T &emplace_back() { return *new (this->extend(kItemType<T>)) T(); }

  /// `more` must not lie in this vector.
  BUFINFER_THIN void append(Span<T> more) {
    this->appendCopies(more.data(), more.size(), kItemType<T>);
  }

  /// `item` must not lie in this vector.
  BUFINFER_THIN void resize(std::size_t size, const T &item = T()) {
    this->resizeWith(size, &item, kItemType<T>);
  }
  BUFINFER_THIN void assign(std::size_t size, const T &item) {
    this->clear();
    this->resizeWith(size, &item, kItemType<T>);
  }
  BUFINFER_THIN void reserve(std::size_t size) { this->makeRoom(size, kItemType<T>); }
  BUFINFER_THIN void swap(Vector &other) noexcept { this->swapWith(other); }

protected:
  using ElementsOf<T>::memory;
  using ElementsOf<T>::used;
};

// NOLINTEND(bugprone-multi-level-implicit-pointer-conversion)

} // namespace bufinfer::detail
