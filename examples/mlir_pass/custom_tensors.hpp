// A dialect's own tensor types, of which the plan knows nothing.
#pragma once

#include "rewriter.hpp"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace bufinfer_mlir {

/// Gives buffer types to values of a dialect's own tensor types, at ops that only pass them on.
/// `ForeignRewrite::finish` removes the conversions that this builds.
class CustomTensors {
public:
  explicit CustomTensors(Rewriter &rewriter) : r(rewriter) {}

  /// `type` itself, unless it is such a tensor type.
  mlir::Type bufferTypeOf(mlir::Type type, mlir::Operation *function = nullptr) {
    if (!r.program.hasCustomTensors || !isCustomTensor(type))
      return type;
    const auto tensor = mlir::cast<mlir::bufferization::TensorLikeType>(type);
    const Options &options = r.program.options;
    const auto complain = [&] { return mlir::emitError(r.location); };
    const mlir::Type buffer =
        function ? options.functionArgTypeConverterFn(
                       tensor, {}, mlir::dyn_cast<mlir::func::FuncOp>(function), options)
                 : tensor.getBufferType(options, complain).value_or(nullptr);
    if (!buffer)
      r.fail("'" + llvm::to_string(type) + "' gives no buffer type");
    return buffer ? buffer : type;
  }

  /// `function` is the one whose signature the values belong to, if any.
  void convertOperands(mlir::Operation *op, mlir::Operation *function) {
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (const mlir::Type type = bufferTypeOf(operand.get().getType(), function);
          type != operand.get().getType())
        operand.set(r.create<mlir::bufferization::ToBufferOp>(type, operand.get()));
  }

  void convert(mlir::Value value, mlir::Operation *function) {
    const mlir::Type tensor = value.getType();
    value.setType(bufferTypeOf(tensor, function));
    if (value.getType() == tensor)
      return;
    auto back = r.create<mlir::bufferization::ToTensorOp>(tensor, value);
    value.replaceAllUsesExcept(back, back);
  }

private:
  Rewriter &r;
};

} // namespace bufinfer_mlir
