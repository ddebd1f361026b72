// The one list of the upstream ops that the pass names. It names an op where the interfaces leave
// out a fact, or where the op's own `bufferize` cannot take the buffer or the type of the plan.
#pragma once

#include <llvm/ADT/StringSwitch.h>
#include <mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace bufinfer_mlir {

enum class OpKind : std::uint8_t {
  Other,   ///< It has no tensors.
  Unknown, ///< It stays on tensors.
  Foreign, ///< Known by its interfaces alone, and rewritten by its own `bufferize`.
  // Ops that stay, with new types.
  Function,
  KeptFunction, ///< A function whose signature stays as it is, or a module.
  Call,
  Return,
  ControlFlow, ///< It passes values into its regions, and gets results from them.
  Yield,
  Branch,
  Select,
  // Ops that take buffers too, and then have no tensor results.
  Structured,
  Softmax,
  VectorRead,
  TransferWrite,
  Scatter,
  Mask,
  Forall,
  // New buffers.
  Empty,
  AllocTensor,
  Constant,
  FromElements,
  Splat,
  Generate,
  Pad,
  Concat,
  Elementwise,
  IndexCast,
  GlobalLoad,
  // Views.
  ExtractSlice,
  Cast,
  Collapse,
  Expand,
  Reshape,
  ToTensor,
  ToBuffer,
  // Reads and writes.
  Extract,
  Insert,
  Dim,
  Rank,
  InsertSlice,
  ParallelInsert,
  Materialize,
  Pack,
  Unpack,
  GlobalStore,
};

inline bool makesNewTensor(OpKind kind) {
  return kind >= OpKind::Empty && kind <= OpKind::GlobalLoad;
}

/// The kind of an op that has tensors, as far as its name tells. `Structured` is only a candidate.
inline OpKind kindByName(mlir::OperationName name) {
  using enum OpKind;
  const OpKind named =
      llvm::StringSwitch<OpKind>(name.getStringRef())
          .Cases({"scf.if", "scf.for", "scf.while"}, ControlFlow)
          .Cases({"scf.index_switch", "scf.execute_region"}, ControlFlow)
          .Cases({"affine.for", "affine.if", "shape.assuming"}, ControlFlow)
          .Cases({"cf.br", "cf.cond_br", "cf.switch"}, Branch)
          .Cases({"vector.transfer_read", "vector.gather"}, VectorRead)
          .Case("func.call", Call)
          .Case("scf.forall", Forall)
          .Case("arith.select", Select)
          .Case("arith.constant", Constant)
          .Case("arith.index_cast", IndexCast)
          .Case("linalg.softmax", Softmax)
          .Case("linalg.pack", Pack)
          .Case("linalg.unpack", Unpack)
          .Case("vector.transfer_write", TransferWrite)
          .Case("vector.scatter", Scatter)
          .Case("vector.mask", Mask)
          .Case("tensor.empty", Empty)
          .Case("tensor.from_elements", FromElements)
          .Case("tensor.splat", Splat)
          .Case("tensor.generate", Generate)
          .Case("tensor.pad", Pad)
          .Case("tensor.concat", Concat)
          .Case("tensor.extract_slice", ExtractSlice)
          .Case("tensor.cast", Cast)
          .Case("tensor.collapse_shape", Collapse)
          .Case("tensor.expand_shape", Expand)
          .Case("tensor.reshape", Reshape)
          .Case("tensor.extract", Extract)
          .Case("tensor.insert", Insert)
          .Case("tensor.dim", Dim)
          .Case("tensor.rank", Rank)
          .Case("tensor.insert_slice", InsertSlice)
          .Case("tensor.parallel_insert_slice", ParallelInsert)
          .Case("bufferization.alloc_tensor", AllocTensor)
          .Case("bufferization.to_tensor", ToTensor)
          .Case("bufferization.to_buffer", ToBuffer)
          .Case("bufferization.materialize_in_destination", Materialize)
          .Cases({"ml_program.global_load", "ml_program.global_load_const"}, GlobalLoad)
          .Case("ml_program.global_store", GlobalStore)
          .Default(Unknown);
  if (!name.isRegistered())
    return Unknown;
  if (named != Unknown)
    return named;
  const llvm::StringRef dialect = name.getDialectNamespace();
  if (dialect == "linalg")
    return Structured;
  if (name.hasInterface<mlir::bufferization::BufferizableOpInterface>()) {
    if (name.hasInterface<mlir::CallOpInterface>())
      return Call;
    return name.hasInterface<mlir::BranchOpInterface>() ? Branch : Foreign;
  }
  const bool worksOnElements =
      name.hasTrait<mlir::OpTrait::Elementwise>() && name.hasTrait<mlir::OpTrait::Scalarizable>();
  return worksOnElements ? Elementwise : Unknown;
}

/// The planner's functions do not nest, so each of these is described on its own.
inline bool isScope(mlir::Operation *op) {
  return op->getNumRegions() == 1 && op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
         (mlir::isa<mlir::FunctionOpInterface>(op) || op->hasTrait<mlir::OpTrait::SymbolTable>());
}

/// Whether the ops in its region must stay alone there, so that all they need is built before it.
inline bool isSealed(mlir::Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  return name == "vector.mask" || name == "scf.forall.in_parallel";
}

/// Whether `op` is a fill of a tensor that stores its operand as it is.
inline bool isPlainFill(mlir::Operation *op) {
  return mlir::isa<mlir::linalg::FillOp>(op) && op->getNumResults() == 1 &&
         op->getOperand(0).getType() == mlir::getElementTypeOrSelf(op->getResult(0)) &&
         op->getRegion(0).front().back().getOperand(0) == op->getRegion(0).getArgument(0);
}

/// Whether the body of a pad or a generate gives the same element at every position.
inline bool yieldsOneElement(mlir::Block &body) {
  const auto isConstant = [](mlir::Operation &op) {
    return op.hasTrait<mlir::OpTrait::ConstantLike>() &&
           !mlir::isa<mlir::TensorType>(op.getResult(0).getType());
  };
  const auto argument = mlir::dyn_cast<mlir::BlockArgument>(body.back().getOperand(0));
  return (!argument || argument.getOwner() != &body) &&
         llvm::all_of(body.without_terminator(), isConstant);
}

} // namespace bufinfer_mlir
