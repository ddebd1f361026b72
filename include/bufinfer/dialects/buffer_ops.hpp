// The ops that the rewrite allocates, copies and converts with by default.
#pragma once

#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/bufferization.hpp"

namespace bufinfer {

namespace detail {

inline Value allocateAligned(Builder &b, MemRefType type, Values dynamicSizes) {
  std::vector<Value> symbols(type.layout().map.numSymbols());
  for (Value &symbol : symbols)
    symbol = arith::index(b, 0);
  return memref::alloc(b, type, dynamicSizes, symbols);
}

/// Static strides stay as they are. Each dynamic one steps over all that the others reach.
inline Value allocateStrided(Rewriter &r, MemRefType type, Values dynamicSizes) {
  const std::vector<Index> sizes = family::mixed(type.shape(), dynamicSizes);
  const Index offset = type.offset() == kDynamic ? Index(r.index(0)) : Index(type.offset());
  std::vector<Index> strides(sizes.size(), 0);
  Index reach = 1;
  for (const bool dynamic : {false, true})
    for (std::size_t dim = sizes.size(); dim-- > 0;) {
      const std::int64_t stride = type.strides()[dim];
      if ((stride == kDynamic) != dynamic)
        continue;
      strides[dim] =
          dynamic ? Index(reach.value ? reach.value : r.index(reach.number)) : Index(stride);
      // A negative stride reaches back into the offset, which must leave room for that.
      if (dynamic || stride > 0)
        reach =
            arith::fold(r, arith::kAddI, reach,
                        arith::fold(r, arith::kMulI, dynamic ? reach : strides[dim], sizes[dim]));
    }
  const Index length =
      arith::fold(r, arith::kAddI, reach, type.offset() == kDynamic ? 0 : type.offset());
  const Value flat = r.allocate(
      r.context().memref({length.number}, type.element(), {}, type.space()), length.value);
  return family::createWindowed(r, memref::kReinterpretCast, {flat}, {type}, {offset}, sizes,
                                strides)
      .result();
}

} // namespace detail

/// `memref.alloc` with an alignment of 64, `memref.copy`, and their like.
inline BufferOps standardBufferOps() {
  return {
      .allocate = detail::allocateAligned,
      .copy = memref::copy,
      .cast = memref::cast,
      .index = arith::index,
      .dim = memref::dim,
      .toTensor = [](Builder &b, Value buffer,
                     TensorType type) { return bufferization::toTensor(b, buffer, type); },
      .toBuffer = [](Builder &b, Value tensor,
                     MemRefType type) { return bufferization::toBuffer(b, tensor, type, true); },
      .allocateStrided = detail::allocateStrided,
  };
}

} // namespace bufinfer
