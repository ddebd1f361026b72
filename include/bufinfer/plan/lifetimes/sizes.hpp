// How many bytes a buffer takes, with its elements laid out as LLVM lays them out.
#pragma once

#include "bufinfer/plan/lifetimes/steps.hpp"

#include <bit>

namespace bufinfer::planning::lifetimes {

/// Larger buffers count as being of unknown size, so that sums of sizes cannot overflow.
inline constexpr std::int64_t kMostBytes = std::int64_t{1} << 40U;

inline std::int64_t ceilToPowerOfTwo(std::int64_t number) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(number)));
}

/// `kDynamic` if it is unknown.
inline std::int64_t elementBytes(Type element, const LifetimeOptions &options) {
  if (element.width() != 0)
    return ceilToPowerOfTwo((std::int64_t{element.width()} + 7) / 8);
  if (element.is(Kind::Index))
    return 8;
  if (element.is(Kind::Complex))
    return mulOrDynamic(2, elementBytes(element.element(), options));
  if (element.is(Kind::Vector) && element.scalableDims() == 0) {
    // Only the last dimension is a vector to LLVM, and is padded.
    std::int64_t bytes = elementBytes(element.element(), options);
    for (std::uint32_t dim = element.rank(); dim-- > 0;) {
      bytes = mulOrDynamic(bytes, element.shape()[dim]);
      if (dim + 1 == element.rank() && bytes > 0 && bytes <= kMostBytes)
        bytes = ceilToPowerOfTwo(bytes);
    }
    return bytes;
  }
  const std::int64_t stated = options.elementBytes ? options.elementBytes(element) : 0;
  return stated > 0 ? stated : kDynamic;
}

/// `kDynamic` unless the shape is static: a `?x0` is empty, but still needs its size to be made.
inline std::int64_t bufferBytes(Type type, const LifetimeOptions &options) {
  const std::int64_t bytes =
      mulOrDynamic(type.numElements(), elementBytes(type.element(), options));
  return type.hasStaticShape() && bytes >= 0 && bytes <= kMostBytes ? bytes : kDynamic;
}

} // namespace bufinfer::planning::lifetimes
