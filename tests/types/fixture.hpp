// Short ways to write types of `f32` in tests.
#pragma once

#include "bufinfer/types/affine.hpp"

namespace bufinfer::test {

inline constexpr std::int64_t dyn = kDynamic;

struct Types {
  TensorType tensor(Ints shape) { return context.tensor(shape, f32); }
  MemRefType identity(Ints shape, std::int64_t space = 0) {
    return context.memref(shape, f32, {}, context.integer(space));
  }
  MemRefType strided(Ints shape, Ints strides, std::int64_t offset = 0, std::int64_t space = 0) {
    return context.memref(shape, f32, Layout::strided(strides, offset), context.integer(space));
  }
  /// With the layout `(d0, ...)[s0] -> (address)`.
  MemRefType mapped(Ints shape, AffineExpr address) {
    return context.memref(shape, f32, Layout::of(context.affineMap(shape.size(), 1, {address})));
  }
  MemRefType withoutStrides(Ints shape) {
    return mapped(shape, affine.divide(Kind::Mod, affine.dim(0), affine.constant(3)));
  }

  Context context;
  AffineBuilder affine{context};
  Type f32 = context.f32();
};

} // namespace bufinfer::test
