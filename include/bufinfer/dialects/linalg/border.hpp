// Fills a buffer around a window that already holds a result.
#pragma once

#include "bufinfer/dialects/memref.hpp"

namespace bufinfer::linalg::detail {

/// Calls `fill` with views that cover a static `buffer` but for a window, two for each dimension.
template <class Fill>
void forEachStripAround(Builder &b, Value buffer, Ints offsets, Ints sizes, const Fill &fill) {
  const Ints shape = buffer.type().shape();
  family::Vector<Index> from(shape.size(), 0);
  family::Vector<Index> extent = family::mixed(shape, {});
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    const std::int64_t end = offsets[dim] + sizes[dim];
    for (const bool isBehind : {false, true}) {
      const std::int64_t size = isBehind ? shape[dim] - end : offsets[dim];
      from[dim] = isBehind ? end : 0;
      extent[dim] = size;
      if (size > 0)
        fill(memref::subview(b, buffer, from, extent));
    }
    from[dim] = offsets[dim];
    extent[dim] = sizes[dim];
  }
}

} // namespace bufinfer::linalg::detail
