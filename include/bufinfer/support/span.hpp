// A read-only view of a list, for parameters.
#pragma once

#include "bufinfer/support/inlining.hpp"

#include <cassert>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>

// Bounds are checked in the builds where the standard library checks its own.
#ifdef _GLIBCXX_ASSERTIONS
#define BUFINFER_CHECK_BOUNDS(condition) assert(condition)
#else
#define BUFINFER_CHECK_BOUNDS(condition)
#endif

namespace bufinfer {

/// It works as `std::span<const T>` does and converts to one, but also takes a braced list, as in
/// `tensor({4, 8}, f32)`. Such a list lives only to the end of the full expression, so keep a
/// `Span` no longer than its source.
///
/// It is not built on `std::span`, whose constraints are slow to compile for each element type.
template <class T> class Span {
public:
  using value_type = T;
  using iterator = const T *;

  BUFINFER_THIN constexpr Span() = default;
  BUFINFER_THIN constexpr Span(std::initializer_list<T> list) : Span(list.begin(), list.size()) {}
  /// A template, so that `{0, 4}` is two numbers and never a null pointer with a length.
  template <class Pointer>
    requires std::is_pointer_v<Pointer>
  BUFINFER_THIN constexpr Span(Pointer start, std::size_t size) : items(start), length(size) {}
  template <class Container>
    requires requires(const Container &from, const T *to) { to = from.data(); }
  BUFINFER_THIN constexpr Span(const Container &container)
      : items(container.data()), length(container.size()) {}

  BUFINFER_THIN constexpr const T *data() const { return items; }
  BUFINFER_THIN constexpr std::size_t size() const { return length; }
  constexpr std::size_t size_bytes() const { return length * sizeof(T); } // NOLINT(*-sizeof-*)
  BUFINFER_THIN constexpr bool empty() const { return length == 0; }
  BUFINFER_THIN constexpr const T *begin() const { return items; }
  BUFINFER_THIN constexpr const T *end() const { return items + length; }
  constexpr auto rbegin() const { return std::reverse_iterator(end()); }
  constexpr auto rend() const { return std::reverse_iterator(begin()); }

  constexpr const T &operator[](std::size_t i) const {
    BUFINFER_CHECK_BOUNDS(i < length);
    return items[i];
  }
  constexpr const T &front() const { return (*this)[0]; }
  constexpr const T &back() const { return (*this)[length - 1]; }

  constexpr Span subspan(std::size_t skip, std::size_t size) const {
    BUFINFER_CHECK_BOUNDS(skip <= length && size <= length - skip);
    return Span(items + skip, size);
  }
  constexpr Span subspan(std::size_t skip) const { return subspan(skip, length - skip); }
  constexpr Span first(std::size_t size) const { return subspan(0, size); }
  constexpr Span last(std::size_t size) const { return subspan(length - size, size); }

  friend constexpr bool operator==(Span a, Span b) {
    if (a.size() != b.size())
      return false;
    for (std::size_t i = 0; i < a.size(); ++i)
      if (!(a[i] == b[i]))
        return false;
    return true;
  }

private:
  const T *items = nullptr;
  std::size_t length = 0;
};

} // namespace bufinfer

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<bufinfer::Span<T>> = true;
