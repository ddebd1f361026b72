// Rewrites the upstream ops that view, read or write a tensor that exists.
#pragma once

#include "rewrite_pack.hpp"

namespace bufinfer_mlir {

/// `op` again with only those results that are no tensors. It takes over the regions.
inline mlir::Operation *withoutTensorResults(Rewriter &r, mlir::Operation *op) {
  const auto isKept = [](mlir::Value result) {
    return !mlir::isa<mlir::TensorType>(result.getType());
  };
  const auto kept = llvm::filter_to_vector<2>(mlir::ValueRange(op->getResults()), isKept);
  mlir::Operation *made = r.rebuild(op, mlir::ValueRange(kept).getTypes());
  for (const auto [old, now] : llvm::zip(kept, made->getResults()))
    r.replace(old, now);
  return made;
}

/// For one op whose operands are buffers already.
class AccessRewrite {
public:
  AccessRewrite(Rewriter &rewriter, mlir::Operation *old) : r(rewriter), op(old) {}

  void rewrite(OpKind kind) {
    using enum OpKind;
    using namespace mlir;
    switch (kind) {
    case Structured:
      return structured();
    case Softmax:
    case TransferWrite:
    case Scatter:
      return writeOutputs();
    case Extract:
      return r.replace(op->getResult(0), r.create<memref::LoadOp>(operand(0), operandsFrom(1)));
    case Dim:
      return r.replace(op->getResult(0), r.create<memref::DimOp>(operand(0), operand(1)));
    case Rank:
      return r.replace(op->getResult(0), r.create<memref::RankOp>(operand(0)));
    case Insert:
      r.create<memref::StoreOp>(operand(0), operand(1), operandsFrom(2));
      return define(operand(1));
    case InsertSlice:
    case ParallelInsert:
      if (!r.skipsCopy(0))
        copyIntoWindow(operand(1));
      return define(operand(1));
    case Materialize:
      if (!r.skipsCopy(0) && operand(0) != operand(1))
        r.copy(operand(0), operand(1));
      return define(operand(1));
    case Pack:
      PackRewrite(r, cast<linalg::PackOp>(op), operand(0), operand(1))
          .pack(cast<linalg::PackOp>(op).getPaddingValue());
      return define(operand(1));
    case Unpack:
      PackRewrite(r, cast<linalg::UnPackOp>(op), operand(1), operand(0)).unpack();
      return define(operand(1));
    case GlobalStore:
      return r.copy(operand(0), globalOf(r, op, r.typeOf(operand(0))));
    case ToBuffer:
      return r.replace(op->getResult(0), operand(0));
    default:
      passOnUniform();
      return define(view(kind, r.madeType(r.numberOf(op->getResult(0)))));
    }
  }

private:
  mlir::Value operand(unsigned i) { return op->getOperand(i); }
  mlir::ValueRange operandsFrom(unsigned first) { return op->getOperands().drop_front(first); }

  void define(mlir::Value buffer) {
    if (op->getNumResults() != 0)
      r.define(r.numberOf(op->getResult(0)), buffer);
  }

  /// For an op whose result has no elements but those of its first operand.
  void passOnUniform() {
    const auto uses = r.uses();
    if (!uses.empty() && uses.front().operand == 0)
      r.slot(r.numberOf(op->getResult(0))).uniform = r.slot(uses.front().value).uniform;
  }

  /// Whether it moves or repeats the elements of its one input over all of its output.
  bool onlyMovesElements() const {
    auto structured = mlir::cast<mlir::linalg::LinalgOp>(op);
    mlir::Block &body = op->getRegion(0).front();
    return op->getNumOperands() == 2 && structured.getNumDpsInputs() == 1 &&
           body.back().getOperand(0) == body.getArgument(0) &&
           structured.getMatchingIndexingMap(&op->getOpOperand(1)).isPermutation();
  }

  void structured() {
    if (!isPlainFill(op)) {
      if (onlyMovesElements())
        passOnUniform();
      return writeOutputs();
    }
    r.slot(r.numberOf(op->getResult(0))).uniform = op;
    const bufinfer::Span<bufinfer::Axis> spared = r.plan.operand(r.step, 1).spared;
    if (spared.empty())
      return writeOutputs();
    const bufinfer::StaticWindow window(spared);
    r.fillAround(operand(0), operand(1), window.offsets, window.sizes);
    define(operand(1));
  }

  /// The outputs are the op's last tensors.
  void writeOutputs() {
    mlir::Operation *made = withoutTensorResults(r, op);
    const mlir::OpBuilder::InsertionGuard guard(r.builder);
    const auto outputs = r.uses().take_back(op->getNumResults());
    // Inside a mask, a result that is saved is copied after the mask.
    if (isSealed(op->getParentOp())) {
      made->moveBefore(op);
      r.builder.setInsertionPointAfter(op->getParentOp());
    }
    for (const auto [result, output] : llvm::zip(op->getResults(), outputs))
      r.define(r.numberOf(result), operand(output.operand));
  }

  mlir::Value windowOf(mlir::Value whole, bufinfer::Type part) {
    auto slice = mlir::cast<mlir::OffsetSizeAndStrideOpInterface>(op);
    const auto offsets = slice.getStaticOffsets();
    const auto sizes = slice.getStaticSizes();
    const auto strides = slice.getStaticStrides();
    const bufinfer::MemRefType type =
        sliceType(r.program.types.context(), r.typeOf(whole), part, offsets, sizes, strides);
    return r.discardable(r.create<mlir::memref::SubViewOp>(
        r.ranked(type), whole, slice.getOffsets(), slice.getSizes(), slice.getStrides(), offsets,
        sizes, strides));
  }

  void copyIntoWindow(mlir::Value whole) {
    const bufinfer::MemRefType type = r.typeOf(whole);
    if (type.hasStrides())
      return r.copyTensor(r.uses().front().value, operand(0),
                          windowOf(whole, r.typeOf(operand(0))));
    // It has no windows, so a plain copy of it takes the update.
    const mlir::Value plain = r.duplicate(whole, copyType(r.program.types.context(), type));
    copyIntoWindow(plain);
    r.copy(plain, whole);
  }

  mlir::Value view(OpKind kind, bufinfer::MemRefType type) {
    switch (kind) {
    case OpKind::ExtractSlice:
      return r.cast(windowOf(operand(0), type), type);
    case OpKind::Collapse:
      return r.discardable(collapse(type));
    case OpKind::Expand:
      return r.discardable(expand(mlir::cast<mlir::tensor::ExpandShapeOp>(op), type));
    case OpKind::Reshape:
      return r.discardable(reshape(type));
    default:
      return r.cast(operand(0), type);
    }
  }

  mlir::Value collapse(bufinfer::MemRefType type) {
    mlir::Value source = operand(0);
    // On buffers, only sizes that are known to be 1 collapse into no dimension.
    if (const bufinfer::MemRefType from = r.typeOf(source); type.rank() == 0)
      source = r.cast(source, r.program.types.context().memref(bufinfer::Dims(from.rank(), 1),
                                                               from.element(), from.layout(),
                                                               from.space()));
    return r.create<mlir::memref::CollapseShapeOp>(
        r.ranked(type), source, mlir::cast<mlir::tensor::CollapseShapeOp>(op).getReassociation());
  }

  /// The plan has made the source contiguous, and the shape too if `type` is unranked. Their types
  /// may still not spell the identity layout.
  mlir::Value reshape(bufinfer::MemRefType type) {
    const auto plain = [&](mlir::Value buffer) {
      return r.cast(buffer, copyType(r.program.types.context(), r.typeOf(buffer)));
    };
    const mlir::Value source = plain(operand(0));
    return r.create<mlir::memref::ReshapeOp>(r.program.types.toMlir(type), source,
                                             type.isRanked() ? operand(1) : plain(operand(1)));
  }

  /// On tensors the result's type overrules `output_shape`; on buffers the two must agree.
  mlir::Value expand(mlir::tensor::ExpandShapeOp expand, bufinfer::MemRefType type) {
    llvm::SmallVector<std::int64_t> stated(expand.getStaticOutputShape());
    llvm::SmallVector<mlir::Value> dynamic;
    unsigned next = 1;
    for (const auto [size, known] : llvm::zip(stated, type.shape())) {
      if (size == bufinfer::kDynamic && known == bufinfer::kDynamic)
        dynamic.push_back(operand(next));
      next += size == bufinfer::kDynamic ? 1 : 0;
      size = known == bufinfer::kDynamic ? size : known;
    }
    return r.create<mlir::memref::ExpandShapeOp>(r.ranked(type), operand(0),
                                                 expand.getReassociation(), dynamic, stated);
  }

  Rewriter &r;
  mlir::Operation *op;
};

} // namespace bufinfer_mlir
