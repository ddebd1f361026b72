// What an op does to the memrefs that the program already has, by its effects and its views.
#pragma once

#include "program.hpp"

#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>

namespace bufinfer_mlir {

/// States the effects on the memrefs of one op, whose operands and results have been listed. An op
/// that declares nothing keeps the defaults: it reads and writes them, and its results may alias.
class MemoryDescriber {
public:
  MemoryDescriber(Program &into, bufinfer::OpDescriber &statements, mlir::Operation *described)
      : program(into), out(statements), op(described) {}

  /// Any address that the op may take counts as needed for ever.
  void describe() {
    describeAccesses();
    for (const std::uint32_t operand : addressed)
      out.escape(operand);
  }

  /// The same, but what becomes of addresses is left to the caller.
  void describeAccesses() {
    if (auto global = mlir::dyn_cast<mlir::memref::GetGlobalOp>(op))
      return out.global(0, global.getNameAttr().getAsOpaquePointer());
    auto declared = mlir::dyn_cast<mlir::MemoryEffectOpInterface>(op);
    if (!declared)
      return;
    llvm::SmallVector<mlir::MemoryEffects::EffectInstance, 4> effects;
    declared.getEffects(effects);
    llvm::SmallDenseMap<mlir::Value, Access, 4> accesses;
    Access anywhere;
    for (const mlir::MemoryEffects::EffectInstance &effect : effects)
      note(effect, effect.getValue() ? accesses[effect.getValue()] : anywhere);
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (isBuffer(operand.get()))
        describeOperand(operand, accesses.lookup(operand.get()), anywhere);
  }

  /// Whether the op declares its effects, and yet may be after the address of an operand.
  bool mayTakeAddress() const { return !addressed.empty(); }

private:
  struct Access {
    bool reads = false;
    bool writes = false;
    bool frees = false;
  };

  bool isBuffer(mlir::Value value) { return program.describedType(value.getType()).isMemRef(); }

  void note(const mlir::MemoryEffects::EffectInstance &effect, Access &access) {
    namespace effects = mlir::MemoryEffects;
    access.reads |= mlir::isa<effects::Read>(effect.getEffect());
    access.writes |= mlir::isa<effects::Write>(effect.getEffect());
    access.frees |= mlir::isa<effects::Free>(effect.getEffect());
    const auto result = mlir::dyn_cast_or_null<mlir::OpResult>(effect.getValue());
    if (!mlir::isa<effects::Allocate>(effect.getEffect()) || !result || result.getOwner() != op ||
        !isBuffer(result))
      return;
    allocates = true;
    if (mlir::isa<mlir::SideEffects::AutomaticAllocationScopeResource>(effect.getResource()))
      out.allocateOnStack(result.getResultNumber());
    else
      out.allocate(result.getResultNumber(), alignment());
  }

  /// The largest power of two that divides the alignment that the op states, or 0.
  std::int64_t alignment() const {
    const auto stated = op->getAttrOfType<mlir::IntegerAttr>("alignment");
    const std::int64_t bytes = stated ? stated.getValue().trySExtValue().value_or(0) : 0;
    return bytes > 0 ? bytes & -bytes : 0;
  }

  void describeOperand(mlir::OpOperand &operand, Access own, Access anywhere) {
    const std::uint32_t i = operand.getOperandNumber();
    const bool reads = own.reads || anywhere.reads;
    const bool writes = own.writes || anywhere.writes;
    out.ignore(i);
    if (reads)
      out.read(i);
    if (writes)
      out.write(i, kNone, bufinfer::Contents::Kept);
    if (own.frees)
      out.free(i);
    if (describeView(operand) || reads || writes || own.frees)
      return;
    // An op that takes a buffer and does not touch it wants its shape, or else its address.
    if (!mlir::isa<mlir::memref::DimOp, mlir::memref::RankOp, mlir::DestinationStyleOpInterface>(
            op))
      addressed.push_back(i);
  }

  /// No view counts as a window, since a `reinterpret_cast` of it may reach past that window.
  bool describeView(mlir::OpOperand &operand) {
    auto view = mlir::dyn_cast<mlir::ViewLikeOpInterface>(op);
    if (!view || allocates || view.getViewSource() != operand.get() || hasView)
      return false;
    const auto result = mlir::dyn_cast<mlir::OpResult>(view.getViewDest());
    hasView = result && isBuffer(result);
    if (hasView && mlir::isa<mlir::memref::CastOp>(op))
      out.cast(operand.getOperandNumber(), result.getResultNumber());
    else if (hasView)
      out.someView(operand.getOperandNumber(), result.getResultNumber());
    return hasView;
  }

  Program &program;
  bufinfer::OpDescriber &out;
  mlir::Operation *op;
  llvm::SmallVector<std::uint32_t, 2> addressed;
  bool allocates = false;
  bool hasView = false;
};

} // namespace bufinfer_mlir
