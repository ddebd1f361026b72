// One `memref.global` for each distinct constant of a symbol table, under a name that is free.
// MLIR's own helper searches the whole table for each constant.
#pragma once

#include "buffers.hpp"

namespace bufinfer_mlir {

class Globals {
public:
  Globals(mlir::SymbolTableCollection &tables, unsigned bufferAlignment)
      : symbolTables(tables), alignment(bufferAlignment) {}

  /// The name of the global; null if no symbol table is around `user`.
  mlir::StringAttr nameFor(mlir::Operation *user, mlir::ElementsAttr value, mlir::MemRefType type) {
    mlir::Operation *table = user->getParentWithTrait<mlir::OpTrait::SymbolTable>();
    if (!table)
      return {};
    if (scanned.insert(table).second)
      for (auto global : table->getRegion(0).getOps<mlir::memref::GlobalOp>())
        if (global.getConstant() && global.getAlignment().value_or(0) == alignment)
          names[{table, global.getInitialValueAttr(), global.getType()}] = global.getSymNameAttr();
    mlir::StringAttr &name = names[{table, value, type}];
    if (!name)
      name = define(table, user->getLoc(), value, type);
    return name;
  }

private:
  mlir::StringAttr define(mlir::Operation *table, mlir::Location location, mlir::ElementsAttr value,
                          mlir::MemRefType type) {
    auto builder = mlir::OpBuilder::atBlockBegin(&table->getRegion(0).front());
    mlir::SymbolTable &symbols = symbolTables.getSymbolTable(table);
    Stem &stem = stems[type];
    if (stem.text.empty())
      stem.text = stemOf(type);
    mlir::StringAttr name;
    for (; !name || symbols.lookup(name); ++stem.uses)
      name = stem.uses == 0 ? builder.getStringAttr(stem.text)
                            : builder.getStringAttr(stem.text + "_" + llvm::Twine(stem.uses - 1));
    // A global's value has the tensor type of its memref, which has no encoding.
    const auto plain = mlir::RankedTensorType::get(type.getShape(), type.getElementType());
    if (auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(value);
        dense && dense.getType() != plain)
      value = dense.reshape(plain);
    symbols.insert(mlir::memref::GlobalOp::create(
        builder, location, name, builder.getStringAttr("private"), mlir::TypeAttr::get(type), value,
        builder.getUnitAttr(), alignment == 0 ? nullptr : builder.getI64IntegerAttr(alignment)));
    return name;
  }

  static std::string stemOf(mlir::MemRefType type) {
    std::string text = "__constant_";
    for (const std::int64_t size : type.getShape())
      text += std::to_string(size) + 'x';
    return text + llvm::to_string(type.getElementType());
  }

  struct Stem {
    std::string text;
    unsigned uses = 0;
  };

  mlir::SymbolTableCollection &symbolTables;
  unsigned alignment;
  llvm::DenseSet<mlir::Operation *> scanned;
  llvm::DenseMap<std::tuple<mlir::Operation *, mlir::Attribute, mlir::Type>, mlir::StringAttr>
      names;
  llvm::DenseMap<mlir::Type, Stem> stems;
};

} // namespace bufinfer_mlir
