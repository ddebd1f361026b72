// Where the elements of a buffer lie, with every number known. It is the arithmetic that a host
// needs to allocate a planned type and to find a home.
#pragma once

#include "bufinfer/plan/choices.hpp"
#include "bufinfer/types/views.hpp"

#include <vector>

namespace bufinfer {

/// The element at `index` lies `offset + index[0] * strides[0] + ...` elements into its allocation.
///
/// Each call needs arguments that suit the view, as those from a description and its plan do.
struct StridedView {
  /// A new buffer of a `type` that has strides. Its allocation must hold `room()` elements. What
  /// the type leaves dynamic is chosen so that no two elements share an address.
  static StridedView forNew(MemRefType type, Ints sizes) {
    StridedView view{0, {sizes.begin(), sizes.end()}, {}};
    std::int64_t before = 0;
    std::int64_t extent = 1;
    view.strides.assign(type.strides().begin(), type.strides().end());
    view.strides.resize(sizes.size(), kDynamic);
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      if (view.strides[dim] != kDynamic) {
        before += std::max<std::int64_t>(-view.travel(dim), 0);
        extent += std::max(view.travel(dim), -view.travel(dim));
      }
    for (std::size_t dim = sizes.size(); dim-- > 0;)
      if (view.strides[dim] == kDynamic)
        view.strides[dim] = detail::exchange(extent, extent * sizes[dim]);
    view.offset = type.offset() == kDynamic ? before : type.offset();
    return view;
  }
  /// The same for a static shape.
  static StridedView forNew(MemRefType type) { return forNew(type, type.shape()); }

  /// How many elements an allocation needs to hold all of this view.
  std::int64_t room() const {
    std::int64_t last = offset;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      last += std::max<std::int64_t>(travel(dim), 0);
    return isEmpty() ? 0 : last + 1;
  }

  std::int64_t positionOf(Ints index) const {
    std::int64_t position = offset;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      position += index[dim] * strides[dim];
    return position;
  }

  /// Whether each element lies where `type` says. A host can assert this of every planned type.
  bool fits(MemRefType type) const {
    const auto agree = [](std::int64_t stated, std::int64_t actual) {
      return stated == kDynamic || stated == actual;
    };
    if (!type.isRanked() || type.rank() != sizes.size())
      return type && !type.isRanked();
    const std::vector<std::int64_t> wanted =
        type.isIdentity() ? forNew(type, sizes).strides
                          : std::vector(type.strides().begin(), type.strides().end());
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      if (!agree(type.shape()[dim], sizes[dim]) ||
          (sizes[dim] > 1 && !isEmpty() && !agree(wanted[dim], strides[dim])))
        return false;
    return isEmpty() || agree(type.offset(), offset);
  }

  // The views of `OpDescriber`. `valueOf(Token)` gives the number that a symbol stands for.

  /// It keeps the dimensions of size 1; `reshape` drops them.
  template <class ValueOf> StridedView slice(Span<Axis> window, const ValueOf &valueOf) const {
    const auto number = [&](Term term) -> std::int64_t {
      return term.constant + (term.symbol ? valueOf(term.symbol) : 0);
    };
    StridedView view = *this;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
      view.offset += number(window[dim].offset) * strides[dim];
      view.sizes[dim] = number(window[dim].size);
      view.strides[dim] *= number(window[dim].stride);
    }
    return view;
  }

  /// Also for `expand` and `collapse`. The dimensions that merge must be contiguous.
  StridedView reshape(Ints shape) const {
    StridedView view{offset, {shape.begin(), shape.end()}, std::vector<std::int64_t>(shape.size())};
    std::size_t source = sizes.size();
    std::int64_t stride = 1;
    std::int64_t left = 1; // The elements, `stride` apart, that no new dimension has taken yet.
    for (std::size_t dim = shape.size(); dim-- > 0 && !view.isEmpty();) {
      while (left % shape[dim] != 0 && source > 0) {
        --source;
        if (left == 1)
          stride = strides[source];
        left *= sizes[source];
      }
      view.strides[dim] = detail::exchange(stride, stride * shape[dim]);
      left /= shape[dim];
    }
    return view;
  }

  StridedView permute(Ints order) const {
    StridedView view{offset, {}, {}};
    for (const std::int64_t dim : order) {
      view.sizes.push_back(sizes[static_cast<std::size_t>(dim)]);
      view.strides.push_back(strides[static_cast<std::size_t>(dim)]);
    }
    return view;
  }

  StridedView broadcast(Ints dims, Ints shape) const {
    StridedView view{offset, {shape.begin(), shape.end()}, std::vector<std::int64_t>(shape.size())};
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      if (const auto to = static_cast<std::size_t>(dims[dim]); sizes[dim] == shape[to])
        view.strides[to] = strides[dim];
    return view;
  }

  /// The view of a home, if this is the view of its base.
  template <class ValueOf> StridedView follow(Span<HomeStep> steps, const ValueOf &valueOf) const {
    StridedView view = *this;
    for (const HomeStep &step : steps)
      if (step.kind == HomeStep::Kind::Slice) {
        Dims stated;
        Dims kept;
        for (const Axis &axis : step.window)
          stated.push_back(axis.size.inType());
        keptDims(stated, step.tensor.shape(), kept);
        view = view.slice(step.window, valueOf).permute(kept);
      } else if (step.kind != HomeStep::Kind::Cast) {
        view = view.reshape(step.tensor.shape());
      }
    return view;
  }

  std::int64_t offset = 0;
  std::vector<std::int64_t> sizes{};
  std::vector<std::int64_t> strides{};

private:
  bool isEmpty() const { return std::find(sizes.begin(), sizes.end(), 0) != sizes.end(); }
  /// From the first element along a dimension to the last.
  std::int64_t travel(std::size_t dim) const {
    return std::max<std::int64_t>(sizes[dim] - 1, 0) * strides[dim];
  }
};

} // namespace bufinfer
