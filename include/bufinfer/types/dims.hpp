// Sizes, strides and offsets: numbers that may be dynamic, and arithmetic that never overflows.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/limits.hpp"
#include "bufinfer/support/span.hpp"

#include <array>
#include <cstdint>

namespace bufinfer {

/// A size, stride or offset that is known only at run time, spelled `?`.
inline constexpr std::int64_t kDynamic = INT64_MIN;

using Ints = Span<std::int64_t>;

/// `a + b`; dynamic if either is, or on overflow.
constexpr std::int64_t addOrDynamic(std::int64_t a, std::int64_t b) {
  if (a == kDynamic || b == kDynamic || (b > 0 ? a > INT64_MAX - b : a < -INT64_MAX - b))
    return kDynamic;
  return a + b;
}

/// `a * b`; zero if either is zero, else dynamic if either is, or on overflow.
constexpr std::int64_t mulOrDynamic(std::int64_t a, std::int64_t b) {
  if (a == 0 || b == 0)
    return 0;
  if (a == kDynamic || b == kDynamic)
    return kDynamic;
  const std::int64_t x = a < 0 ? -a : a;
  const std::int64_t y = b < 0 ? -b : b;
  const bool small = x <= INT32_MAX && y <= INT32_MAX; // Spares the division.
  return small || x <= INT64_MAX / y ? a * b : kDynamic;
}

/// How many of `numbers` are dynamic.
constexpr std::size_t countDynamic(Ints numbers) {
  std::size_t dynamic = 0;
  for (const std::int64_t number : numbers)
    dynamic += number == kDynamic ? 1 : 0;
  return dynamic;
}

/// One number per dimension, on the stack. It has room for one more than the largest rank and
/// drops the rest, so a list that was too long is still seen to be too long.
class Dims {
public:
  Dims() {} // NOLINT(modernize-use-equals-default): `Dims{}` must not zero the unused entries.
  Dims(std::size_t size, std::int64_t value) { assign(size, value); }
  explicit Dims(Ints from) {
    for (const std::int64_t number : from)
      push_back(number);
  }
  Dims(const Dims &other) : Dims(Ints(other)) {}
  Dims &operator=(const Dims &other) {
    used = other.used;
    for (std::size_t i = 0; i < used; ++i)
      numbers[i] = other.numbers[i];
    return *this;
  }
  ~Dims() = default;

  void assign(std::size_t size, std::int64_t value) {
    used = size < numbers.size() ? size : numbers.size();
    for (std::size_t i = 0; i < used; ++i)
      numbers[i] = value;
  }

  void push_back(std::int64_t number) {
    if (used < numbers.size())
      numbers[used++] = number;
  }

  std::size_t size() const { return used; }
  bool empty() const { return used == 0; }
  const std::int64_t *data() const { return numbers.data(); }
  const std::int64_t *begin() const { return data(); }
  const std::int64_t *end() const { return data() + used; }
  std::int64_t &operator[](std::size_t i) { return numbers[i]; }
  std::int64_t operator[](std::size_t i) const { return numbers[i]; }

private:
  std::size_t used = 0;
  std::array<std::int64_t, limits::kRank + 1> numbers;
};

} // namespace bufinfer
