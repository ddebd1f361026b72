// Who calls each function, and where it returns. A symbol table is scanned once, when first needed.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/SymbolTable.h>

namespace mlir_adaptor {

class CallGraph {
public:
  struct Function {
    mlir::func::FuncOp op;
    llvm::SmallVector<mlir::func::CallOp, 1> calls; ///< In source order.
    llvm::SmallVector<mlir::func::ReturnOp, 1> returns;
    bool escapes = false; ///< Something other than a direct call may refer to it.
  };

  /// The function that `name` means at `user`, or null. Valid until the next call.
  const Function *find(mlir::Operation *user, mlir::StringAttr name) {
    mlir::Operation *table = user->getParentWithTrait<mlir::OpTrait::SymbolTable>();
    if (table && scanned.insert(table).second)
      scan(table);
    const auto found = functions.find({table, name});
    return found == functions.end() ? nullptr : &found->second;
  }

  void clear() {
    scanned.clear();
    functions.clear();
  }

private:
  void scan(mlir::Operation *table) {
    // There is no list if an unregistered op might be a symbol table.
    const auto uses = mlir::SymbolTable::getSymbolUses(&table->getRegion(0));
    for (auto op : table->getRegion(0).getOps<mlir::func::FuncOp>()) {
      Function &function = functions[{table, op.getSymNameAttr()}];
      function.op = op;
      function.escapes = !uses;
      llvm::append_range(function.returns, op.getOps<mlir::func::ReturnOp>());
    }
    if (!uses)
      return;
    for (const mlir::SymbolTable::SymbolUse &use : *uses) {
      const auto found = functions.find({table, use.getSymbolRef().getRootReference()});
      if (found == functions.end())
        continue;
      auto call = mlir::dyn_cast<mlir::func::CallOp>(use.getUser());
      if (call && call.getCalleeAttr() == use.getSymbolRef())
        found->second.calls.push_back(call);
      else
        found->second.escapes = true;
    }
  }

  llvm::DenseSet<mlir::Operation *> scanned;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::StringAttr>, Function> functions;
};

} // namespace mlir_adaptor
