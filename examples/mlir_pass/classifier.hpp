// Decides how each op is treated: by name, by its interfaces, or not at all.
#pragma once

#include "signatures.hpp"

#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>

namespace bufinfer_mlir {

/// Which sorts of types some values have.
struct Sorts {
  Sorts() = default;
  explicit Sorts(mlir::Operation *op) {
    for (mlir::OpOperand &operand : op->getOpOperands())
      add(operand.get().getType());
    for (const mlir::Value result : op->getResults())
      add(result.getType());
  }

  void add(mlir::Type type) {
    if (mlir::isa<mlir::RankedTensorType>(type))
      tensors = true;
    else if (mlir::isa<mlir::UnrankedTensorType>(type))
      tensors = unranked = true;
    else if (mlir::isa<mlir::BaseMemRefType>(type))
      buffers = true;
    else if (mlir::isa<mlir::FunctionType>(type))
      functions = true;
    else
      customTensors |= isCustomTensor(type);
  }

  bool any() const { return tensors || buffers || customTensors || functions; }

  bool tensors = false;
  bool unranked = false;
  bool buffers = false;
  bool customTensors = false;
  bool functions = false;
};

class Classifier {
public:
  Classifier(Program &into, Signatures &functions) : program(into), signatures(functions) {}

  /// `parent` is the kind of the op that holds `op`.
  OpKind kindOf(mlir::Operation *op, Sorts sorts, OpKind parent) {
    using enum OpKind;
    const OpKind named = namedKindOf(op->getName());
    if (named == Call && (sorts.tensors || sorts.customTensors || sorts.buffers))
      if (resolveCall(mlir::cast<mlir::CallOpInterface>(op)))
        return Call;
    const OpKind left = sorts.tensors || sorts.customTensors ? Unknown : Other;
    if (named == Branch)
      return left == Other || isAllowed(op) ? Branch : left;
    if (op->hasTrait<mlir::OpTrait::IsTerminator>() && op->getNumSuccessors() == 0) {
      if (parent == Function && op->hasTrait<mlir::OpTrait::ReturnLike>())
        return Return;
      if (parent == ControlFlow && mlir::isa<mlir::RegionBranchTerminatorOpInterface>(op))
        return Yield;
      if (parent != Foreign)
        return left;
    }
    if (named == Foreign)
      return isAllowed(op) && mlir::bufferization::hasTensorSemantics(op) ? Foreign : left;
    if (named == ToTensor || named == ToBuffer)
      return sorts.customTensors ? Other : named;
    if (left == Other || named == Call || !isAllowed(op))
      return left;
    return sorts.customTensors && named != ControlFlow && named != Select
               ? Unknown
               : refine(op, named, sorts);
  }

  OpKind namedKindOf(mlir::OperationName name) {
    const auto [entry, isNew] = byName.try_emplace(name);
    if (isNew)
      entry->second = kindByName(name);
    return entry->second;
  }

  /// Whether the tensor arguments of a block that is no entry become buffers.
  bool isBufferized(mlir::Block *block) {
    const auto [entry, isNew] = program.bufferizedBlocks.try_emplace(block);
    const auto passesBuffers = [&](mlir::BlockOperand &edge) {
      auto branch = mlir::dyn_cast<mlir::BranchOpInterface>(edge.getOwner());
      return namedKindOf(edge.getOwner()->getName()) == OpKind::Branch && isAllowed(branch) &&
             branch.getSuccessorOperands(edge.getOperandNumber()).getProducedOperandCount() == 0;
    };
    if (isNew)
      entry->second = llvm::all_of(block->getUses(), passesBuffers);
    return entry->second;
  }

  bool isAllowed(mlir::Operation *op) const { return program.options.isOpAllowed(op); }

private:
  bool resolveCall(mlir::CallOpInterface call) {
    const mlir::FunctionOpInterface callee = signatures.find(
        call, mlir::dyn_cast_if_present<mlir::SymbolRefAttr>(call.getCallableForCallee()));
    if (!callee || call.getArgOperands().size() != call->getNumOperands())
      return false;
    program.callees[call] = callee;
    return true;
  }

  OpKind refine(mlir::Operation *op, OpKind named, Sorts sorts) const {
    using enum OpKind;
    switch (named) {
    case Structured:
      if (mlir::isa<mlir::linalg::LinalgOp>(op))
        return Structured;
      return mlir::isa<mlir::bufferization::BufferizableOpInterface>(op) ? Foreign : Unknown;
    case Constant: { // A global needs a size, which a resource may lack.
      const auto elements = op->getAttrOfType<mlir::ElementsAttr>("value");
      return elements && elements.getShapedType().hasStaticShape() ? Constant : Unknown;
    }
    case Select:
      if (!mlir::isa<mlir::TensorType>(op->getOperand(0).getType()))
        return Select;
      return sorts.unranked ? Unknown : Elementwise;
    case IndexCast:
    case Elementwise:
      return sorts.unranked || op->getNumRegions() != 0 ? Unknown : named;
    case Pack:
    case Unpack:
      return sorts.buffers || mlir::getElementTypeOrSelf(op->getOperand(0)) !=
                                  mlir::getElementTypeOrSelf(op->getOperand(1))
                 ? Unknown
                 : named;
    case GlobalLoad:
    case GlobalStore: {
      const mlir::Value tensor = named == GlobalLoad ? op->getResult(0) : op->getOperand(0);
      const bool isNear = mlir::isa<mlir::FlatSymbolRefAttr>(op->getAttr("global"));
      return isNear && mlir::cast<mlir::TensorType>(tensor.getType()).hasStaticShape() ? named
                                                                                       : Unknown;
    }
    case Mask: // The masked op may be the only one to give its results.
      return llvm::all_of(op->getRegion(0).front().without_terminator(),
                          [&](mlir::Operation &masked) { return isAllowed(&masked); })
                 ? Mask
                 : Unknown;
    default:
      return named;
    }
  }

  Program &program;
  Signatures &signatures;
  llvm::SmallDenseMap<mlir::OperationName, OpKind, 32> byName;
};

} // namespace bufinfer_mlir
