// `linalg.pack` and `linalg.unpack` on buffers. MLIR 22 has them on tensors only, so each becomes
// one `linalg.generic` that writes each element of the destination once and needs no other buffer.
#pragma once

#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/scf/core.hpp"

namespace bufinfer::linalg::detail {

/// Where one dimension of the plain buffer lies among the dimensions of the packed one.
struct PackedDim {
  std::size_t outer = 0; ///< Counts the tiles, or the elements if it is not tiled.
  bool tiled = false;
  std::size_t inner = 0; ///< Counts the elements of a tile.
  Index tile = 1;
  bool mayBeShort = false; ///< Its last tile may reach past the end of the plain buffer.
};

inline Vector<PackedDim> packedDims(Op op, Type plain, Values dynamicTiles) {
  const Ints order = op.attr("outer_dims_perm").ints();
  const Ints positions = op.attr("inner_dims_pos").ints();
  const Vector<Index> tiles = family::mixed(op.attr("static_inner_tiles").ints(), dynamicTiles);
  Vector<PackedDim> dims(plain.rank());
  for (std::size_t outer = 0; outer < dims.size(); ++outer)
    dims[order.empty() ? outer : std::size_t(order[outer])].outer = outer;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    const auto position = static_cast<std::size_t>(positions[i]);
    const std::int64_t size = plain.shape()[position];
    const std::int64_t tile = tiles[i].number;
    PackedDim &dim = dims[position];
    dim.tiled = true;
    dim.inner = dims.size() + i;
    dim.tile = tiles[i];
    dim.mayBeShort = tile != 1 && (tile == kDynamic || size == kDynamic || size % tile != 0);
  }
  return dims;
}

/// Whether an affine map relates the two buffers: all tiles are full, and have static sizes.
inline bool hasWholeStaticTiles(Span<PackedDim> dims) {
  return !anyOf(dims,
                [](const PackedDim &dim) { return dim.mayBeShort || dim.tile.number == kDynamic; });
}

/// From a position in the packed buffer to the one in the plain buffer, for such tiles.
inline Attribute plainPositionMap(Context &context, Span<PackedDim> dims, std::size_t packedRank) {
  AffineBuilder affine(context);
  Vector<AffineExpr> position;
  for (const PackedDim &dim : dims) {
    const AffineExpr start = affine.mul(affine.dim(dim.outer), affine.constant(dim.tile.number));
    position.push_back(dim.tiled ? affine.add(start, affine.dim(dim.inner)) : start);
  }
  return context.affineMap(packedRank, 0, position);
}

inline Value firstElement(ValueRange elements) { return elements[0]; }

/// In a loop over the packed buffer: the element of `plain` that belongs here, or else `padding`.
/// `sizes` has the size of `plain` in each dimension that `mayBeShort`.
inline Value loadOrPad(Op op, Rewriter &r, Value plain, Span<PackedDim> dims, Span<Value> sizes,
                       Value padding) {
  std::vector<Value> position;
  Value inside;
  for (const PackedDim &dim : dims) {
    Value at = index(r, dim.outer, op);
    if (dim.tiled) {
      const Index start = arith::fold(r, arith::kMulI, at, dim.tile);
      at = arith::binary(r, arith::kAddI, start.value, index(r, dim.inner, op));
    }
    if (dim.mayBeShort) {
      const Value below = arith::isBelow(r, at, sizes[position.size()]);
      inside = inside ? arith::binary(r, arith::kAndI, inside, below) : below;
    }
    position.push_back(at);
  }
  const auto load = [&] { return memref::load(r, plain, position); };
  return inside ? scf::ifElse(r, inside, load, [&] { return padding; })[0] : load();
}

/// In a loop over the plain buffer: the element of `packed` that belongs here.
inline Value loadFromTile(Op op, Rewriter &r, Value packed, Span<PackedDim> dims) {
  std::vector<Value> position(packed.type().rank());
  for (std::size_t i = 0; i < dims.size(); ++i) {
    const PackedDim &dim = dims[i];
    const Value at = position[dim.outer] = index(r, i, op);
    if (!dim.tiled)
      continue;
    const Value tile = dim.tile.value ? dim.tile.value : r.index(dim.tile.number);
    position[dim.outer] = arith::binary(r, arith::kDivUI, at, tile);
    position[dim.inner] = arith::binary(r, arith::kRemUI, at, tile);
  }
  return memref::load(r, packed, position);
}

/// MLIR's verifier lets the two element types differ, but gives that no meaning.
inline bool expectOneElementType(Op op, Rewriter &r) {
  const bool same = op.operand(0).type().element() == op.operand(1).type().element();
  if (!same)
    r.fail(op, "cannot bufferize a change of layout that also changes the element type");
  return same;
}

inline void rewritePack(Op op, Rewriter &r) {
  if (!expectOneElementType(op, r))
    return;
  const Value plain = r.operand(op, 0);
  const Value packed = r.operand(op, 1);
  const Value padding = op.group(2).empty() ? Value() : r.lookup(op.group(2)[0]);
  const std::size_t rank = packed.type().rank();
  Vector<PackedDim> dims = packedDims(op, plain.type(), r.group(op, 3));
  std::vector<Value> sizes;
  for (PackedDim &dim : dims) {
    dim.mayBeShort =
        dim.mayBeShort && padding; // Without a padding value, the op promises full tiles.
    sizes.push_back(dim.mayBeShort ? r.size(plain, sizes.size()) : Value());
  }
  if (hasWholeStaticTiles(dims))
    parallelGeneric(
        r, plain, packed,
        {plainPositionMap(r.context(), dims, rank), AffineBuilder(r.context()).identityMap(rank)},
        firstElement);
  else
    elementwise(r, {}, packed,
                [&](ValueRange) { return loadOrPad(op, r, plain, dims, sizes, padding); });
  r.replace(op.result(), packed);
}

inline void rewriteUnpack(Op op, Rewriter &r) {
  if (!expectOneElementType(op, r))
    return;
  const Value packed = r.operand(op, 0);
  const Value plain = r.operand(op, 1);
  const std::size_t rank = packed.type().rank();
  const Vector<PackedDim> dims = packedDims(op, plain.type(), r.group(op, 2));
  if (hasWholeStaticTiles(dims))
    parallelGeneric(
        r, packed, plain,
        {AffineBuilder(r.context()).identityMap(rank), plainPositionMap(r.context(), dims, rank)},
        firstElement);
  else
    elementwise(r, {}, plain, [&](ValueRange) { return loadFromTile(op, r, packed, dims); });
  r.replace(op.result(), plain);
}

} // namespace bufinfer::linalg::detail
