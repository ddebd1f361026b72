// `linalg.pack` and `linalg.unpack` on buffers. MLIR 22 has them on tensors only, so each becomes
// one `linalg.generic` that writes each element of the destination once.
#pragma once

#include "rewrite_new.hpp"

namespace bufinfer_mlir {

/// For one op whose operands are buffers already.
class PackRewrite {
public:
  template <class Op>
  PackRewrite(Rewriter &rewriter, Op op, mlir::Value plainBuffer, mlir::Value packedBuffer)
      : r(rewriter), plain(plainBuffer), packed(packedBuffer), dims(r.typeOf(plain).rank()) {
    const llvm::ArrayRef<std::int64_t> order = op.getOuterDimsPerm();
    for (unsigned outer = 0; outer < dims.size(); ++outer)
      dims[order.empty() ? outer : order[outer]].outer = outer;
    const auto tiles =
        mlir::getMixedValues(op.getStaticInnerTiles(), op.getInnerTiles(), r.builder);
    for (const auto [i, position] : llvm::enumerate(op.getInnerDimsPos())) {
      const std::int64_t size = r.typeOf(plain).shape()[position];
      const std::int64_t tile = Buffers::inType(tiles[i]);
      dims[position].inner = dims.size() + i;
      dims[position].tile = tiles[i];
      dims[position].mayBeShort = tile != 1 && (tile <= 0 || size < 0 || size % tile != 0);
    }
  }

  /// Without a `padding`, the op promises full tiles.
  void pack(mlir::Value padding) {
    const auto needsLoads = [&](const Dim &dim) {
      return dim.mayBeShort && (padding || mlir::isa<mlir::Value>(dim.tile));
    };
    if (llvm::none_of(dims, needsLoads))
      return move(plain, packed, {plainPositions(), identityMapOf(r, packed)});
    const Indices sizes = r.sizes(plain);
    buildGeneric(r, {}, packed, identityMapOf(r, packed),
                 [&](mlir::ValueRange) { return llvm::SmallVector{loadOrPad(sizes, padding)}; });
  }

  void unpack() {
    if (llvm::none_of(dims, [](const Dim &dim) { return dim.mayBeShort; }))
      return move(packed, plain, {identityMapOf(r, packed), plainPositions()});
    buildGeneric(r, {}, plain, identityMapOf(r, plain),
                 [&](mlir::ValueRange) { return llvm::SmallVector{loadFromTile()}; });
  }

private:
  /// Where one dimension of the plain buffer lies among those of the packed one.
  struct Dim {
    unsigned outer = 0;
    unsigned inner = 0;
    Index tile{};            ///< Null if it is not tiled.
    bool mayBeShort = false; ///< Its last tile may reach past the end of the plain buffer.
  };

  void move(mlir::Value from, mlir::Value to, llvm::ArrayRef<mlir::AffineMap> maps) {
    buildGeneric(r, from, to, maps,
                 [](mlir::ValueRange elements) { return llvm::SmallVector{elements[0]}; });
  }

  /// From a position in the packed buffer to the one in the plain buffer, for static tiles.
  mlir::AffineMap plainPositions() {
    llvm::SmallVector<mlir::AffineExpr> position;
    for (const Dim &dim : dims) {
      const mlir::AffineExpr outer = r.builder.getAffineDimExpr(dim.outer);
      position.push_back(dim.tile ? outer * Buffers::inType(dim.tile) +
                                        r.builder.getAffineDimExpr(dim.inner)
                                  : outer);
    }
    return mlir::AffineMap::get(r.typeOf(packed).rank(), 0, position, r.builder.getContext());
  }

  mlir::Value loadOrPad(const Indices &sizes, mlir::Value padding) {
    using namespace mlir;
    SmallVector<Value> position;
    Value inside;
    for (const auto [dim, size] : llvm::zip(dims, sizes)) {
      Index at = r.loopIndex(dim.outer);
      if (dim.tile) {
        at = r.multiply(at, dim.tile);
        at = r.add(at, r.loopIndex(dim.inner));
      }
      position.push_back(r.valueOf(at));
      if (!dim.mayBeShort || !padding)
        continue;
      const Value below =
          r.create<arith::CmpIOp>(arith::CmpIPredicate::ult, position.back(), r.valueOf(size));
      inside = inside ? r.create<arith::AndIOp>(inside, below) : below;
    }
    const auto load = [&]() -> Value { return r.create<memref::LoadOp>(plain, position); };
    if (!inside)
      return load();
    return r
        .create<scf::IfOp>(
            inside, [&](OpBuilder &, Location) { r.create<scf::YieldOp>(load()); },
            [&](OpBuilder &, Location) { r.create<scf::YieldOp>(padding); })
        .getResult(0);
  }

  mlir::Value loadFromTile() {
    llvm::SmallVector<mlir::Value> position(r.typeOf(packed).rank());
    for (const auto [i, dim] : llvm::enumerate(dims)) {
      const mlir::Value at = position[dim.outer] = r.loopIndex(i);
      if (!dim.tile)
        continue;
      const mlir::Value tile = r.valueOf(dim.tile);
      position[dim.outer] = r.create<mlir::arith::DivUIOp>(at, tile);
      position[dim.inner] = r.create<mlir::arith::RemUIOp>(at, tile);
    }
    return r.create<mlir::memref::LoadOp>(packed, position);
  }

  Rewriter &r;
  mlir::Value plain;
  mlir::Value packed;
  llvm::SmallVector<Dim> dims;
};

} // namespace bufinfer_mlir
