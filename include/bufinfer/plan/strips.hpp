// What is left to fill of a buffer when a window of it already holds a result.
#pragma once

#include "bufinfer/types/dims.hpp"

namespace bufinfer::detail {

/// Calls `visit(offsets, sizes)` with strips that cover a static `shape` but for a window. Each
/// dimension has at most two, which leave out what those of earlier dimensions have covered.
template <class Visit>
void forEachStripAround(Ints shape, Ints offsets, Ints sizes, const Visit &visit) {
  Dims from(shape.size(), 0);
  Dims extent(shape);
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    const std::int64_t end = offsets[dim] + sizes[dim];
    for (const bool isBehind : {false, true}) {
      from[dim] = isBehind ? end : 0;
      extent[dim] = isBehind ? shape[dim] - end : offsets[dim];
      if (extent[dim] > 0)
        visit(Ints(from), Ints(extent));
    }
    from[dim] = offsets[dim];
    extent[dim] = sizes[dim];
  }
}

} // namespace bufinfer::detail
