// For how long a value that holds the address of a buffer may be used.
#pragma once

#include "flows.hpp"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace bufinfer_mlir {

/// Whether the type is a dialect's own, such as a pointer or a token.
inline bool isOpaque(mlir::Type type) {
  return mlir::isa<mlir::OpaqueType>(type) || type.getDialect().getNamespace() != "builtin";
}

/// Whether a value of this type could hold the address of a buffer.
inline bool mayBeAddress(mlir::Type type) {
  return type.isIndex() || isOpaque(type) ||
         (type.isInteger() && type.getIntOrFloatBitWidth() >= 64);
}

inline bool isBuffer(mlir::Value value) { return mlir::isa<mlir::BaseMemRefType>(value.getType()); }

/// How long what is stored in a buffer can be loaded: an argument or a global outlives the call.
inline bufinfer::Reach reachOfContents(mlir::Value container) {
  mlir::Operation *maker = container.getDefiningOp();
  while (maker && maker->getNumOperands() != 0 && isBuffer(maker->getOperand(0)))
    maker = maker->getOperand(0).getDefiningOp();
  return maker && !mlir::isa<mlir::SymbolUserOpInterface>(maker) ? bufinfer::Reach::Function
                                                                 : bufinfer::Reach::Anywhere;
}

/// Works back from the ops that take a value out of its block: terminators and stores.
class AddressReach {
public:
  explicit AddressReach(mlir::Operation *root) {
    root->walk([&](mlir::Operation *op) {
      noteExits(op);
      noteSources(op);
    });
    while (!work.empty()) {
      const mlir::Value value = work.pop_back_val();
      // Any other op is taken to load its result, rather than to compute it from an address.
      if (mlir::Operation *op = value.getDefiningOp();
          op && (isOpaque(value.getType()) || (op->getNumRegions() == 0 && isMemoryEffectFree(op))))
        for (const mlir::Value operand : op->getOperands())
          raise(operand, of(value));
      for (const mlir::Value source : sources.lookup(value))
        raise(source, of(value));
    }
  }

  bufinfer::Reach of(mlir::Value value) const { return reaches.lookup(value); }

private:
  using Reach = bufinfer::Reach;

  void noteExits(mlir::Operation *op) {
    if (op->hasTrait<mlir::OpTrait::IsTerminator>()) {
      const bool returns = op->getNumSuccessors() == 0 &&
                           mlir::isa_and_present<mlir::FunctionOpInterface>(op->getParentOp());
      for (const mlir::Value operand : op->getOperands())
        raise(operand, returns ? Reach::Anywhere : Reach::Function);
    } else if (op->getNumResults() == 0 && op->getNumOperands() >= 2 &&
               isBuffer(op->getOperand(1))) {
      raise(op->getOperand(0), reachOfContents(op->getOperand(1)));
    }
  }

  void noteSources(mlir::Operation *op) {
    if (op->getNumRegions() != 0)
      for (const Edge &edge : declaredEdges(op))
        connect(edge.from->get(), edge.to);
    if (isSimpleLoop(op))
      connect(mlir::cast<mlir::LoopLikeOpInterface>(op).getRegionIterArgs(), op->getResults());
    for (unsigned i = 0; i < op->getNumSuccessors(); ++i)
      for (const Edge &edge : edgesToSuccessor(op, i))
        connect(edge.from->get(), edge.to);
    if (auto call = mlir::dyn_cast<mlir::func::CallOp>(op))
      if (auto callee =
              symbols.lookupNearestSymbolFrom<mlir::func::FuncOp>(op, call.getCalleeAttr());
          callee && !callee.isExternal())
        connect(op->getOperands(), callee.getArguments());
  }

  void connect(mlir::ValueRange from, mlir::ValueRange to) {
    for (const auto [source, target] : llvm::zip(from, to))
      if (mayBeAddress(target.getType()))
        sources[target].push_back(source);
  }

  void raise(mlir::Value value, Reach reach) {
    if (mayBeAddress(value.getType()) && of(value) < reach) {
      reaches[value] = reach;
      work.push_back(value);
    }
  }

  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 2>> sources;
  llvm::DenseMap<mlir::Value, Reach> reaches;
  llvm::SmallVector<mlir::Value> work;
};

} // namespace bufinfer_mlir
