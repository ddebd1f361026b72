// Joins: the type that covers two buffers where control flow meets.
#pragma once

#include "bufinfer/types/context.hpp"

#include <concepts>
#include <functional>

namespace bufinfer {

/// Gives a type that covers both arguments. It is called only for two different ranked types of
/// one shape, element type and memory space. A join should be commutative and associative, and a
/// chain of joins should settle; one that does not settle gets a diagnostic.
template <class J>
concept LayoutJoin = requires(J &join, Context &context, MemRefType type) {
  { join(context, type, type) } -> std::convertible_to<MemRefType>;
};

/// Each stride, and the offset, stays static if both sides agree on it.
struct KeepCommonStrides {
  MemRefType operator()(Context &context, MemRefType a, MemRefType b) const {
    if (a == b)
      return a;
    const auto common = [](std::int64_t x, std::int64_t y) { return x == y ? x : kDynamic; };
    Dims strides;
    for (std::size_t i = 0; i < a.rank() && i < b.rank(); ++i)
      strides.push_back(common(a.strides()[i], b.strides()[i]));
    return context.memrefLike(a, Layout::strided(strides, common(a.offset(), b.offset())),
                              a.space());
  }
};

/// MLIR's join: any difference makes the layout fully dynamic.
struct PromoteToDynamic {
  MemRefType operator()(Context &context, MemRefType a, MemRefType b) const {
    return a == b ? a : context.memrefLike(a, Layout::dynamic(a.rank()), a.space());
  }
};

/// A join chosen at run time.
using AnyJoin = std::function<MemRefType(Context &, MemRefType, MemRefType)>;

} // namespace bufinfer
