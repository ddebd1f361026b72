// What lets the library's values print themselves with `<<`, as test frameworks ask them to when a
// check fails. Each such operator is a template, so only a program that uses one needs `<ostream>`.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace bufinfer {

namespace detail {

template <class Traits> using Stream = std::basic_ostream<char, Traits>;

/// The name of `value`, given the names of all enumerators in order.
template <class Enum>
std::string_view nameAmong(Enum value, std::initializer_list<const char *> names) {
  const auto position = static_cast<std::size_t>(value);
  return position < names.size() ? names.begin()[position] : "?";
}

} // namespace detail

/// Prints any of the library's enums by its `nameOf`.
template <class Traits, class Enum>
  requires std::is_enum_v<Enum> && requires(Enum value) { std::string_view(nameOf(value)); }
detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, Enum value) {
  return out << nameOf(value);
}

} // namespace bufinfer
