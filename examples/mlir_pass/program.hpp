// What the walk over MLIR's IR leaves for the rewrite: the ops and values that the description
// names, under their tokens. Tokens are positions in these lists, so they survive any edit.
#pragma once

#include "bufinfer_mlir.hpp"
#include "op_kinds.hpp"
#include "shared_rules.hpp"

#include <bufinfer/plan/options.hpp>
#include <bufinfer/plan/plan.hpp>

namespace bufinfer_mlir {

using bufinfer::kNone;
using bufinfer::Token;

/// One op that the rewrite visits. The steps of its regions follow it.
struct Step {
  mlir::Operation *op = nullptr;
  OpKind kind = OpKind::Other;
  std::uint32_t firstUse = 0;
  std::uint32_t numUses = 0;
  std::uint32_t end = 0; ///< The first step that is not inside it.
};

/// One tensor operand of a step.
struct TensorUse {
  std::uint32_t operand = 0;
  std::uint32_t value = 0;
  bool staysTensor = false; ///< The op goes on using a tensor here.
};

/// A tensor or a memref.
struct ShapedValue {
  mlir::Value value;
  mlir::Type type;          ///< Before the rewrite.
  bool staysTensor = false; ///< Its owner is not bufferized.
};

/// An index that a window may be computed from.
struct Symbol {
  mlir::Value value;
  std::uint32_t firstStep = 0; ///< The first step that comes after its definition.
  bool isPure = false;         ///< Its op may be cloned wherever its operands exist.
};

struct Program {
  Program(mlir::Operation *top, const Options &given)
      : root(top), options(given), types(top->getContext()), asker(types, given) {}

  /// The token of a tensor or a memref, which gets one if it has none.
  std::uint32_t numberOf(mlir::Value value) {
    const auto [entry, isNew] = valueNumbers.try_emplace(value, values.size());
    if (isNew)
      values.push_back({value, value.getType()});
    return entry->second;
  }

  /// The type of a tensor or a memref; null for any other, and for one that no memref can stand
  /// for.
  bufinfer::Type describedType(mlir::Type type);

  /// Why a tensor has no `describedType`.
  std::string whyNotDescribed(mlir::TensorType type);

  /// The callbacks through which the planner names and locates things.
  bufinfer::Naming naming();

  /// Emits one of the planner's errors, with its notes.
  mlir::LogicalResult report(const bufinfer::Diagnostic &error);

  llvm::ArrayRef<TensorUse> usesOf(const Step &step) const {
    return llvm::ArrayRef(uses).slice(step.firstUse, step.numUses);
  }

  mlir::Operation *root;
  const Options &options;
  mlir_adaptor::TypeConverter types;
  mlir_adaptor::TypeAsker asker;

  std::vector<Step> steps;
  std::vector<TensorUse> uses;
  std::vector<ShapedValue> values;
  std::vector<Symbol> symbols;
  llvm::DenseMap<mlir::Value, std::uint32_t> valueNumbers;
  llvm::DenseMap<mlir::Value, std::uint32_t> symbolNumbers;
  /// For each call that is bufferized, the function that it calls.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> callees;
  /// The loads of globals that never change, which therefore need no copy.
  llvm::DenseSet<mlir::Operation *> constantLoads;
  /// For each block that is no entry: whether its tensor arguments become buffers.
  llvm::DenseMap<mlir::Block *, bool> bufferizedBlocks;
  /// Some value has a dialect's own tensor type. The plan knows nothing of those.
  bool hasCustomTensors = false;

private:
  /// MLIR's location for each one that the planner was given.
  llvm::StringMap<mlir::LocationAttr> locations;
};

inline bool isCustomTensor(mlir::Type type) {
  return !mlir::isa<mlir::TensorType>(type) && !type.isIntOrIndexOrFloat() &&
         mlir::isa<mlir::bufferization::TensorLikeType>(type);
}

/// Walks `program.root`, fills in `program`, and changes nothing. Errors are emitted.
std::optional<bufinfer::Description> describe(Program &program);

/// The planner's options that follow from MLIR's.
bufinfer::PlanOptions planOptionsOf(Program &program);

/// Applies the plan of the description that `program` was filled in for.
mlir::LogicalResult rewrite(Program &program, const bufinfer::Plan &plan);

/// Frees the buffers of what `root` holds, once that has been rewritten. Errors are emitted.
mlir::LogicalResult deallocate(mlir::Operation *root, const Options &options);

} // namespace bufinfer_mlir
