// What the upstream ops of `op_kinds.hpp` do to their tensors.
#pragma once

#include "symbols.hpp"

#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

namespace bufinfer_mlir {

/// States the effects of one op, whose operands and results have been listed.
class NamedOpDescriber {
public:
  NamedOpDescriber(Program &into, SymbolDescriber &indices, bufinfer::OpDescriber &statements,
                   mlir::Operation *described)
      : program(into), symbols(indices), out(statements), op(described) {}

  void describe(OpKind kind) {
    using enum OpKind;
    using namespace mlir;
    switch (kind) {
    case Structured:
      return describeStructured(cast<linalg::LinalgOp>(op));
    case Softmax:
    case Pack:
    case Unpack:
      return writeIfTensor(1, Contents::Overwritten);
    case TransferWrite:
      return writeIfTensor(1, covers(cast<vector::TransferWriteOp>(op)) ? Contents::Overwritten
                                                                        : Contents::Kept);
    case Scatter:
      return writeIfTensor(0, Contents::Kept);
    case Insert:
      return out.write(1, 0, numElements() == 1 ? Contents::Overwritten : Contents::Kept);
    case InsertSlice:
    case ParallelInsert:
      return out.insert(0, 1, kind == InsertSlice ? 0 : kNone, window());
    case Materialize:
      return describeMaterialize(cast<bufferization::MaterializeInDestinationOp>(op));
    case Dim:
    case Rank:
      return out.ignore(0);
    case Empty:
      return out.undefined(0);
    case Splat:
      return out.uniform(0);
    case AllocTensor:
      return describeAllocation(cast<bufferization::AllocTensorOp>(op));
    case Constant:
      return out.readOnly(0);
    case GlobalLoad:
      if (program.constantLoads.contains(op))
        out.readOnly(0);
      return;
    case Pad:
      return describePad(cast<tensor::PadOp>(op));
    case Concat:
      return describeConcat(cast<tensor::ConcatOp>(op));
    case IndexCast:
      out.typeRule(0).freshWithLayoutOf(out.input(0));
      [[fallthrough]];
    case Elementwise:
      for (OpOperand *operand : mlir_adaptor::tensorOperandsOf(op))
        out.readElementwise(operand->getOperandNumber());
      return;
    case ExtractSlice:
      return out.slice(0, 0, window());
    case Cast:
      return out.cast(0, 0);
    case Collapse:
      return out.collapse(
          0, 0, mlir_adaptor::groupSizes(cast<tensor::CollapseShapeOp>(op).getReassociation()));
    case Expand:
      return out.expand(
          0, 0, mlir_adaptor::groupSizes(cast<tensor::ExpandShapeOp>(op).getReassociation()));
    case Reshape:
      out.reshape(0, 0);
      if (!mlir::cast<mlir::ShapedType>(op->getResult(0).getType()).hasRank())
        out.demandContiguous(1);
      return;
    case ToTensor: {
      auto toTensor = cast<bufferization::ToTensorOp>(op);
      return out.fromMemory(0, 0, toTensor.getWritable(), toTensor.getRestrict());
    }
    case ToBuffer:
      return out.expose(0, 0, !cast<bufferization::ToBufferOp>(op).getReadOnly());
    default: // It reads its operands, and its results are new.
      return;
    }
  }

private:
  using Contents = bufinfer::Contents;

  static bool isTensor(mlir::Value value) { return mlir::isa<mlir::TensorType>(value.getType()); }
  Window window() { return symbols.windowOf(mlir::cast<mlir::OffsetSizeAndStrideOpInterface>(op)); }

  std::int64_t numElements() {
    return program.types.fromMlir(op->getResult(0).getType()).numElements();
  }

  void writeIfTensor(std::uint32_t operand, Contents contents) {
    if (op->getNumResults() != 0)
      out.write(operand, 0, contents);
  }

  /// MLIR's interface takes an output that the body does not read for overwritten, even where the
  /// indexing map reaches only a part of it.
  void describeStructured(mlir::linalg::LinalgOp structured) {
    const auto maps = structured.getIndexingMaps().getValue();
    const auto mapOf = [&](unsigned i) { return mlir::cast<mlir::AffineMapAttr>(maps[i]); };
    const unsigned firstOutput = op->getNumOperands() - structured.getNumDpsInits();
    const bool oncePerElement =
        op->getNumResults() != 0 && mapOf(firstOutput).getValue().isPermutation();
    std::uint32_t result = 0;
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      const unsigned i = operand.getOperandNumber();
      if (!isTensor(operand.get())) {
        if (i < firstOutput && mlir::isa<mlir::BaseMemRefType>(operand.get().getType()))
          out.read(i);
        continue;
      }
      const bool isRead = structured.payloadUsesValueFromOperand(&operand);
      const bool likeFirstOutput = oncePerElement && mapOf(i) == mapOf(firstOutput);
      if (i >= firstOutput && isRead)
        out.write(i, result++, Contents::Read);
      else if (i >= firstOutput)
        out.write(i, result++,
                  likeFirstOutput || covers(structured, mapOf(i).getValue()) ? Contents::Overwritten
                                                                             : Contents::Kept);
      else if (!isRead)
        out.ignore(i);
      else if (likeFirstOutput ||
               (oncePerElement && keepsStep(structured, operand, op->getOpOperand(firstOutput))))
        out.readElementwise(i);
    }
    if (isPlainFill(op)) {
      out.maySpare(1);
      out.uniform(0);
    }
  }

  /// Whether two operands of one type differ in their subscripts only where there is one position.
  static bool keepsStep(mlir::linalg::LinalgOp structured, mlir::OpOperand &input,
                        mlir::OpOperand &output) {
    return input.get().getType() == output.get().getType() &&
           llvm::all_of(llvm::zip(structured.getMatchingIndexingMap(&input).getResults(),
                                  structured.getMatchingIndexingMap(&output).getResults(),
                                  structured.getShape(&input)),
                        [](const auto &dim) {
                          const auto &[read, written, size] = dim;
                          return read == written || size == 1;
                        });
  }

  /// Whether `map` reaches each element. A loop that it leaves out could have no iterations.
  static bool covers(mlir::linalg::LinalgOp structured, mlir::AffineMap map) {
    if (!map.isProjectedPermutation())
      return false;
    for (const auto [loop, range] : llvm::enumerate(structured.getStaticLoopRanges()))
      if (range <= 0 && !map.isFunctionOfDim(loop))
        return false;
    return true;
  }

  static bool covers(mlir::vector::TransferWriteOp write) {
    const mlir::ShapedType whole = write.getShapedType();
    const mlir::VectorType vector = write.getVectorType();
    if (write.getMask() || isSealed(write->getParentOp()) || !whole.hasStaticShape() ||
        whole.getElementType() != vector.getElementType())
      return false;
    llvm::SmallVector<std::int64_t> written(whole.getRank(), 1);
    for (const auto [i, size] : llvm::enumerate(vector.getShape()))
      written[write.getPermutationMap().getDimPosition(i)] = size;
    for (const auto [index, size, needed] :
         llvm::zip(write.getIndices(), written, whole.getShape()))
      if (!mlir::isZeroInteger(index) || size < needed)
        return false;
    return true;
  }

  void describeMaterialize(mlir::bufferization::MaterializeInDestinationOp materialize) {
    out.materialize(0, 1, op->getNumResults() == 0 ? kNone : 0);
    if (materialize.getRestrict())
      out.exclusive(1);
  }

  void describeAllocation(mlir::bufferization::AllocTensorOp alloc) {
    out.keepOwnBuffer(0);
    if (!alloc.getCopy())
      out.undefined(0);
    if (const mlir::Attribute space = alloc.getMemorySpaceAttr())
      out.typeRule(0).freshIn(program.types.fromMlir(space));
    else if (alloc.getCopy())
      out.typeRule(0).freshLike(out.input(0));
  }

  void describePad(mlir::tensor::PadOp pad) {
    out.typeRule(0).freshLike(out.input(0));
    const auto isNegativeOrDynamic = [](std::int64_t number) { return number < 0; };
    if (!pad.getSourceType().hasStaticShape() || !pad.getResultType().hasStaticShape() ||
        llvm::any_of(pad.getStaticLow(), isNegativeOrDynamic) ||
        llvm::any_of(pad.getStaticHigh(), isNegativeOrDynamic) ||
        !yieldsOneElement(pad.getRegion().front()))
      return;
    Window interior;
    for (const auto [low, size] : llvm::zip(pad.getStaticLow(), pad.getSourceType().getShape()))
      interior.push_back({low, size});
    out.assemble(0, 0, interior);
  }

  void describeConcat(mlir::tensor::ConcatOp concat) {
    const auto isStatic = [](mlir::Type type) {
      return mlir::cast<mlir::TensorType>(type).hasStaticShape();
    };
    if (!llvm::all_of(op->getOperandTypes(), isStatic) || !isStatic(concat.getType()))
      return;
    std::int64_t start = 0;
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      Window part;
      for (const std::int64_t size :
           mlir::cast<mlir::TensorType>(operand.get().getType()).getShape())
        part.push_back({0, size});
      part[concat.getDim()].offset = start;
      start += part[concat.getDim()].size.constant;
      out.assemble(operand.getOperandNumber(), 0, part);
    }
  }

  Program &program;
  SymbolDescriber &symbols;
  bufinfer::OpDescriber &out;
  mlir::Operation *op;
};

} // namespace bufinfer_mlir
