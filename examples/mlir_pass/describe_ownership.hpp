// What one op of the rewritten IR means for the lifetimes of buffers: what it allocates, frees and
// views, and which addresses it may keep.
#pragma once

#include "addresses.hpp"
#include "describe_memory.hpp"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/IR/TypeUtilities.h>

namespace bufinfer_mlir {

/// Whether the op gives a token, and so may run its regions after it has ended.
inline bool mayRunLate(mlir::Operation *op) {
  return op->getNumRegions() != 0 && op->getNumResults() != 0 &&
         isOpaque(op->getResult(0).getType()) && kindByName(op->getName()) != OpKind::ControlFlow;
}

/// Each call is for the describer's current op, whose operands and results have been listed.
class OwnershipDescriber {
public:
  OwnershipDescriber(Program &into, bufinfer::OpDescriber &statements)
      : program(into), out(statements) {}

  /// For an op that neither passes values on nor calls a function that is described.
  void describeEffects(mlir::Operation *op) {
    using namespace mlir;
    out.unknown();
    if (isa<bufferization::ToTensorOp>(op) && program.describedType(op->getResult(0).getType()))
      return out.fromMemory(0, 0, false, false);
    if (auto dealloc = dyn_cast<bufferization::DeallocOp>(op)) {
      for (const unsigned i : llvm::seq<unsigned>(dealloc.getMemrefs().size()))
        out.free(i);
      return;
    }
    MemoryDescriber memory(program, out, op);
    memory.describeAccesses();
    if (isa<memref::AllocOp>(op))
      out.undefined(0);
    for (const OpResult result : op->getResults())
      if (isBuffer(result) && isa<CallOpInterface>(op))
        out.owned(result.getResultNumber());
    const bool isSilent = !isa<MemoryEffectOpInterface>(op);
    if (const auto reach = reachOfAddresses(op, isSilent || memory.mayTakeAddress()))
      escapeIf(op, *reach, [](Value) { return true; });
    describeStores(op);
  }

  /// For any op. `late` is the outermost op around it that `mayRunLate`, or null.
  void describeMarks(mlir::Operation *op, mlir::Operation *late) {
    if (late)
      escapeIf(op, Reach::Function, [&](mlir::Value buffer) {
        return !late->isAncestor(buffer.getParentBlock()->getParentOp());
      });
    for (const mlir::OpResult result : op->getResults())
      if (isBuffer(result) &&
          op->hasAttr(mlir::bufferization::BufferizationDialect::kManualDeallocation))
        out.freedByHand(result.getResultNumber());
  }

private:
  using Reach = bufinfer::Reach;

  void escapeIf(mlir::Operation *op, Reach reach, llvm::function_ref<bool(mlir::Value)> holds) {
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (isBuffer(operand.get()) && holds(operand.get()))
        out.escape(operand.getOperandNumber(), reach);
  }

  /// Nothing if the op keeps no address. One that only accesses its buffers may still give a token
  /// for an access that has not ended.
  std::optional<Reach> reachOfAddresses(mlir::Operation *op, bool mayTakeAddress) {
    if (llvm::none_of(op->getOperands(), isBuffer))
      return std::nullopt;
    std::optional<Reach> reach;
    if (op->hasTrait<mlir::OpTrait::IsTerminator>())
      reach = Reach::Block;
    for (const mlir::Value result : op->getResults()) {
      const mlir::Type type = result.getType();
      if (!mayTakeAddress && (!isOpaque(type) || isElement(op, type)))
        continue;
      // Most integers that an op with effects gives are sizes or elements.
      if (isOpaque(type) || (mayBeAddress(type) && isMemoryEffectFree(op)))
        reach = std::max(reach.value_or(Reach::Block), addresses().of(result));
      else if (mayBeAddress(type))
        reach = reach.value_or(Reach::Block);
    }
    return reach;
  }

  static bool isElement(mlir::Operation *op, mlir::Type type) {
    return llvm::any_of(op->getOperands(), [&](mlir::Value operand) {
      return isBuffer(operand) && mlir::getElementTypeOrSelf(operand) == type;
    });
  }

  /// Any op may keep a buffer in a memref of memrefs.
  void describeStores(mlir::Operation *op) {
    for (const mlir::Value container : op->getOperands()) {
      const mlir::Type element = mlir::getElementTypeOrSelf(container);
      if (!isBuffer(container) || !mlir::isa<mlir::BaseMemRefType>(element))
        continue;
      escapeIf(op, Reach::Block, [](mlir::Value) { return true; });
      escapeIf(op, reachOfContents(container),
               [&](mlir::Value buffer) { return buffer.getType() == element; });
    }
  }

  const AddressReach &addresses() { return found ? *found : found.emplace(program.root); }

  Program &program;
  bufinfer::OpDescriber &out;
  std::optional<AddressReach> found; ///< When the first address is taken.
};

} // namespace bufinfer_mlir
