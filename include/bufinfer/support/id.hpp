// Typed 32-bit ids, so that an index into one table cannot be used on another.
#pragma once

#include "bufinfer/support/inlining.hpp"

#include <cassert>
#include <compare>
#include <cstdint>

namespace bufinfer {

/// The index that stands for "none".
inline constexpr std::uint32_t kNone = UINT32_MAX;

/// An index into the table that `Tag` names. A default id is null, and sorts after all others.
template <class Tag> struct Id {
  std::uint32_t index = kNone;

  explicit operator bool() const { return index != kNone; }
  friend auto operator<=>(Id, Id) = default;
};

namespace detail {

/// No template, so that the tables of all types share one assertion.
inline void assertBelow([[maybe_unused]] std::uint32_t index, [[maybe_unused]] std::uint32_t end) {
  assert(index < end);
}

/// A container's size as an index. `limits.hpp` keeps every table below 2^32 entries.
template <class Container> BUFINFER_THIN constexpr std::uint32_t count(const Container &container) {
  return static_cast<std::uint32_t>(container.size());
}

} // namespace detail
} // namespace bufinfer
