// A read-only view of a list, for parameters.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <span>
#include <type_traits>

namespace bufinfer {

/// A `std::span` that also takes a braced list, as in `tensor({4, 8}, f32)`. Such a list lives
/// only to the end of the full expression, so keep a `Span` no longer than its source.
template <class T> class Span : public std::span<const T> {
public:
  constexpr Span() = default;
  constexpr Span(std::initializer_list<T> list)
      : std::span<const T>(std::data(list), list.size()) {}
  /// A template, so that `{0, 4}` is two numbers and never a null pointer with a length.
  template <class Pointer>
    requires std::is_pointer_v<Pointer>
  constexpr Span(Pointer first, std::size_t size) : std::span<const T>(first, size) {}
  template <class Container>
    requires std::is_convertible_v<decltype(std::declval<const Container &>().data()), const T *>
  constexpr Span(const Container &container)
      : std::span<const T>(container.data(), container.size()) {}

  friend constexpr bool operator==(Span a, Span b) {
    if (a.size() != b.size())
      return false;
    for (std::size_t i = 0; i < a.size(); ++i)
      if (!(a[i] == b[i]))
        return false;
    return true;
  }
};

} // namespace bufinfer
