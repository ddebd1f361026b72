// The ops that the rewrite allocates, copies and converts with by default.
#pragma once

#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/bufferization.hpp"
#include "bufinfer/dialects/scf/core.hpp"
#include "bufinfer/rewrite/buffer_ops.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// `memref.alloc` with the options' alignment, `memref.copy`, and their like.
BUFINFER_API BufferOps standardBufferOps();

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/dialects/lifetime_ops.hpp"

namespace bufinfer {

namespace detail {

inline Value allocateAligned(Builder &b, MemRefType type, Values dynamicSizes) {
  std::vector<Value> symbols(type.layout().map.numSymbols());
  for (Value &symbol : symbols)
    symbol = arith::index(b, 0);
  return memref::alloc(b, type, dynamicSizes, symbols);
}

/// How many elements lie before and after the first, along the dimensions with static strides.
struct StaticReach {
  Index before = 0;
  Index after = 0;
};

inline StaticReach staticReach(Builder &b, MemRefType type, Span<Index> sizes) {
  StaticReach reach;
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    const std::int64_t stride = type.strides()[dim];
    if (stride == kDynamic)
      continue;
    // A dynamic size may be 0, so it counts one step too many rather than a negative number.
    const Index steps =
        sizes[dim].value ? sizes[dim] : Index(std::max<std::int64_t>(sizes[dim].number - 1, 0));
    Index &side = stride < 0 ? reach.before : reach.after;
    side = arith::fold(b, arith::kAddI, side,
                       arith::fold(b, arith::kMulI, stride < 0 ? -stride : stride, steps));
  }
  return reach;
}

/// Static strides stay as they are. Each dynamic one steps over all that the others reach, and a
/// dynamic offset leaves room for the negative ones.
inline Value allocateStrided(BufferBuilder &r, MemRefType type, Values dynamicSizes) {
  const auto add = [&](Index a, Index b) { return arith::fold(r, arith::kAddI, a, b); };
  const auto asValue = [&](Index i) { return i.value ? i : Index(r.index(i.number)); };
  const Vector<Index> sizes = family::mixed(type.shape(), dynamicSizes);
  const StaticReach reach = staticReach(r, type, sizes);
  const bool fixedOffset = type.offset() != kDynamic;
  if (fixedOffset && type.numElements() != 0 &&
      type.offset() < (reach.before.value ? 0 : reach.before.number))
    r.fail(
        concat({"cannot allocate '", type, "': it has elements before the start of its buffer"}));

  Index extent = add(reach.after, 1);
  if (!fixedOffset || countDynamic(type.strides()) != 0)
    extent = add(extent, reach.before);
  Vector<Index> strides = family::mixed(type.strides(), {});
  for (std::size_t dim = sizes.size(); dim-- > 0;)
    if (type.strides()[dim] == kDynamic) {
      strides[dim] = asValue(extent);
      extent = arith::fold(r, arith::kMulI, extent, sizes[dim]);
    }
  const Index offset = fixedOffset ? Index(type.offset()) : asValue(reach.before);
  const Index length = fixedOffset ? add(extent, std::max<std::int64_t>(type.offset(), 0)) : extent;
  const Value flat = r.allocate(
      r.context().memref({length.number}, type.element(), {}, type.space()), length.value);
  return family::createWindowed(r, memref::kReinterpretCast, {flat}, {type}, {offset}, sizes,
                                strides)
      .result();
}

/// A loop collects the sizes and their product, and a flat buffer is reshaped to them.
inline Value allocateUnranked(BufferBuilder &r, MemRefType type, Value like) {
  Context &context = r.context();
  const Value rank =
      r.create(memref::kRank, {.operands = {like}, .results = {context.index()}}).result();
  const MemRefType sizes = context.memref({kDynamic}, context.index());
  const Value shape =
      r.hasStack() ? r.create(memref::kAlloca, {.operands = {rank}, .results = {sizes}}).result()
                   : r.allocate(sizes, rank);
  const Value zero = r.index(0);
  const Value one = r.index(1);
  const ValueRange length = scf::forLoop(r, zero, rank, one, one, [&](Value dim, ValueRange soFar) {
    const Value size = memref::dim(r, like, dim);
    memref::store(r, size, shape, dim);
    return arith::binary(r, arith::kMulI, soFar[0], size);
  });
  const Value flat =
      r.allocate(context.memref({kDynamic}, type.element(), {}, type.space()), length);
  return r.create(memref::kReshape, {.operands = {flat, shape}, .results = {type}}).result();
}

inline Value viewTowardsHome(Rewriter &r, Value buffer, const HomeStep &step) {
  Context &context = r.context();
  if (step.kind == HomeStep::Kind::Cast)
    return memref::cast(r, buffer, step.type);
  if (step.kind != HomeStep::Kind::Slice) {
    const bool expands = step.kind == HomeStep::Kind::Expand;
    const Attribute shape = expands ? context.ints(step.type.shape()) : Attribute();
    const Attribute properties =
        r.dictionary({{"reassociation", family::reassociation(context, step.groups)},
                      {"static_output_shape", shape}});
    return r
        .create(expands ? memref::kExpandShape : memref::kCollapseShape,
                {.operands = {buffer}, .results = {step.type}, .properties = properties})
        .result();
  }
  const auto listOf = [&](Term Axis::*field) {
    Vector<Index> list;
    for (const Axis &axis : step.window)
      list.push_back((axis.*field).symbol ? Index(r.symbol((axis.*field).symbol))
                                          : Index((axis.*field).constant));
    return list;
  };
  const Vector<Index> offsets = listOf(&Axis::offset);
  const Vector<Index> sizes = listOf(&Axis::size);
  return family::createWindowed(r, memref::kSubview, {buffer}, {step.type}, offsets, sizes,
                                listOf(&Axis::stride))
      .result();
}

} // namespace detail

BUFINFER_API BufferOps standardBufferOps() {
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
      .allocateUnranked = detail::allocateUnranked,
      .view = detail::viewTowardsHome,
      .lifetimes = detail::standardLifetimeOps(),
  };
}

} // namespace bufinfer

#endif
