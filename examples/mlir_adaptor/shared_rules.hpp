// What the type adaptor and the pass both read from MLIR's IR: names, places, stated layouts, and
// the answer of an op's own `getBufferType`.
#pragma once

#include "type_converter.hpp"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace mlir_adaptor {

inline std::string ownerNameOf(mlir::Value value) {
  return mlir::bufferization::getOwnerOfValue(value)->getName().getStringRef().str();
}

inline std::string nameOf(mlir::Value value) {
  if (const auto result = mlir::dyn_cast<mlir::OpResult>(value))
    return "result #" + std::to_string(result.getResultNumber()) + " of " + ownerNameOf(value);
  return "block argument #" + std::to_string(mlir::cast<mlir::BlockArgument>(value).getArgNumber());
}

inline bufinfer::Location locationOf(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place)
    return {};
  return {place.getFilename().str(), place.getLine(), place.getColumn()};
}

inline bufinfer::Dims groupSizes(mlir::ArrayAttr reassociation) {
  bufinfer::Dims sizes;
  for (const mlir::Attribute group : reassociation)
    sizes.push_back(static_cast<std::int64_t>(mlir::cast<mlir::ArrayAttr>(group).size()));
  return sizes;
}

inline llvm::SmallVector<mlir::OpOperand *> tensorOperandsOf(mlir::Operation *op) {
  llvm::SmallVector<mlir::OpOperand *> tensors;
  for (mlir::OpOperand &operand : op->getOpOperands())
    if (mlir::isa<mlir::TensorType>(operand.get().getType()))
      tensors.push_back(&operand);
  return tensors;
}

/// The rule for an argument with a `bufferization.buffer_layout`; empty for any other.
/// `Rule::boundary` would not do: a host's layout attribute does not tell its strides.
inline bufinfer::CustomRule statedLayoutRule(TypeConverter &types,
                                             mlir::FunctionOpInterface function, unsigned number) {
  const auto layout = function.getArgAttrOfType<mlir::MemRefLayoutAttrInterface>(
      number, mlir::bufferization::BufferizationDialect::kBufferLayoutAttrName);
  if (!layout)
    return {};
  const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(function.getArgumentTypes()[number]);
  bufinfer::MemRefType like;
  if (tensor && types.fromMlir(tensor) && layout.getAffineMap().getNumDims() == tensor.getRank())
    like = types.fromMlir(mlir::MemRefType::get(tensor.getShape(), tensor.getElementType(), layout))
               .asMemRef();
  return [like](const bufinfer::CustomInputs &in) -> bufinfer::Result<bufinfer::MemRefType> {
    if (!like)
      return bufinfer::Diagnostic{
          .message = "bufferization.buffer_layout does not fit the argument's type"};
    if (!in.defaultSpace)
      return bufinfer::Diagnostic{.message = "could not infer memory space"};
    return in.context.memrefLike(like, like.layout(), *in.defaultSpace);
  };
}

/// Asks ops for their buffer types through `BufferizableOpInterface`. Left to itself an op would
/// ask for its operands' types in turn, to any depth, so each operand gets a stand-in for that
/// time.
class TypeAsker {
public:
  using Operands = llvm::ArrayRef<mlir::OpOperand *>;

  TypeAsker(TypeConverter &types, const mlir::bufferization::BufferizationOptions &given)
      : types(types), settings(given), analysisState(settings) {
    settings.opFilter = {};
    settings.opFilter.allowOperation([filter = given.opFilter](mlir::Operation *op) {
      return mlir::isa<mlir::bufferization::ToTensorOp>(op) || filter.isOpAllowed(op);
    });
  }

  /// The options to call an op's interface with. They let it see through the stand-ins.
  const mlir::bufferization::BufferizationOptions &options() const { return settings; }
  const mlir::bufferization::AnalysisState &analysis() const { return analysisState; }

  /// The type of `value` if `operands` had the types `given`.
  bufinfer::Result<bufinfer::MemRefType> ask(mlir::Value value, Operands operands,
                                             bufinfer::Span<bufinfer::MemRefType> given) {
    value.getContext()->getOrLoadDialect<mlir::bufferization::BufferizationDialect>();
    mlir::Block standIns;
    mlir::OpBuilder builder(value.getContext());
    builder.setInsertionPointToEnd(&standIns);
    llvm::SmallVector<mlir::Value> originals;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      originals.push_back(operands[i]->get());
      const mlir::Value buffer = standIns.addArgument(types.toMlir(given[i]), value.getLoc());
      operands[i]->set(mlir::bufferization::ToTensorOp::create(builder, value.getLoc(),
                                                               originals[i].getType(), buffer));
    }
    const mlir::bufferization::BufferizationState state;
    const auto answer = mlir::dyn_cast_or_null<mlir::BaseMemRefType>(
        mlir::Type(mlir::bufferization::getBufferType(value, settings, state).value_or(nullptr)));
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i]->set(originals[i]);
    if (!answer)
      return bufinfer::Diagnostic{.message = "'" + ownerNameOf(value) + "' gives no buffer type"};
    return types.fromMlir(answer).asMemRef();
  }

  /// `ask` as a rule whose inputs are `operands`. It must not outlive this object.
  bufinfer::CustomRule rule(mlir::Value value, Operands operands) {
    return [this, value, held = operands.vec()](const bufinfer::CustomInputs &in) {
      bufinfer::Result<bufinfer::MemRefType> type = ask(value, held, in.inputs);
      return type && saysNothingOfAllocation(value, *type) ? copyType(in.context, *type) : type;
    };
  }

private:
  /// An op that allocates and has no `getBufferType` of its own answers with a dynamic layout.
  bool saysNothingOfAllocation(mlir::Value value, bufinfer::MemRefType type) {
    auto op = settings.dynCastBufferizableOp(value);
    return op && op.bufferizesToAllocation(value) &&
           type == types.context().memrefLike(type, bufinfer::Layout::dynamic(type.rank()),
                                              type.space()) &&
           op.getAliasingOpOperands(value, analysisState).getNumAliases() == 0;
  }

  TypeConverter &types;
  mlir::bufferization::BufferizationOptions settings;
  mlir::bufferization::AnalysisState analysisState;
};

} // namespace mlir_adaptor
