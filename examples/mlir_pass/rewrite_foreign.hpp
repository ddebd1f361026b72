// Lets an op bufferize itself, and fits what it builds to the plan. As in One-Shot Bufferize, it
// sees each buffer through a `to_tensor`, and the ops in its regions are rewritten before it.
#pragma once

#include "rewriter.hpp"

#include <mlir/IR/Iterators.h>

namespace bufinfer_mlir {

class ForeignRewrite : private mlir::RewriterBase::Listener {
public:
  ForeignRewrite(Rewriter &rewriter, mlir::bufferization::BufferizationState &shared)
      : r(rewriter), options(rewriter.program.asker.options()), state(shared) {}

  /// Call it when the ops inside have been rewritten and cleaned up.
  void rewrite(mlir::Operation *op) {
    hasRun = true;
    for (mlir::Region &region : op->getRegions())
      for (const mlir::BlockArgument argument : region.getArguments())
        if (mlir::isa<mlir::TensorType>(argument.getType()))
          connect(argument);

    // The op may be replaced in any way. Whatever replaces its results, this one then uses.
    r.builder.setInsertionPointAfter(op);
    const llvm::SmallVector<mlir::Value> results(op->getResults());
    const llvm::SmallVector<mlir::Type> types(op->getResultTypes());
    mlir::Operation *anchor =
        results.empty() ? nullptr
                        : r.create<mlir::UnrealizedConversionCastOp>(mlir::TypeRange(), results);
    bufferizeWithAllItBuilds(op);
    if (!anchor || r.hasFailed)
      return;
    r.builder.setInsertionPoint(anchor);
    for (const auto [old, type, now] : llvm::zip(results, types, anchor->getOperands())) {
      if (!mlir::isa<mlir::TensorType>(type))
        r.rename(old, type, now);
      else if (const std::uint32_t value = r.numberOf(old); !r.hasFailed)
        fit(value, bufferOf(now));
    }
    r.retire(anchor);
  }

  /// Removes the conversions that ops have built around themselves.
  void finish() {
    using namespace mlir::bufferization;
    if (!hasRun && !r.program.hasCustomTensors)
      return;
    mlir::IRRewriter rewriter(r.builder.getContext());
    r.program.root->walk([&](ToBufferOp op) {
      rewriter.setInsertionPoint(op);
      auto source = op->getOperand(0).getDefiningOp<ToTensorOp>();
      if (source && source.getBuffer().getType() == op.getType())
        rewriter.replaceOp(op, source.getBuffer());
      else if (source && !isCustomTensor(source.getType()))
        (void)foldToBufferToTensorPair(rewriter, op, options);
    });
    r.program.root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>(
        [](mlir::Operation *op) {
          if (mlir::isa<ToTensorOp, ToBufferOp>(op) && op->use_empty())
            op->erase();
        });
  }

private:
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint previous) override {
    if (!previous.isSet() && pending.insert(op).second)
      built.push_back(op);
  }
  void notifyOperationErased(mlir::Operation *op) override { pending.erase(op); }

  /// An op may rewrite itself into other ops on tensors, such as `alloc_tensor`. Those run in
  /// place.
  void bufferizeWithAllItBuilds(mlir::Operation *first) {
    mlir::IRRewriter rewriter(first->getContext(), this);
    // A terminator may ask for the types that all others yield, so it has waited until now.
    built.clear();
    for (mlir::Region &region : first->getRegions())
      for (mlir::Block &block : region)
        if (block.mightHaveTerminator() && block.hasNoSuccessors())
          built.push_back(&block.back());
    built.push_back(first);
    pending.insert_range(built);
    for (std::size_t next = 0; next < built.size() && !r.hasFailed; ++next) {
      mlir::Operation *op = built[next];
      if (!pending.erase(op) || mlir::isa<mlir::bufferization::ToBufferOp>(op))
        continue;
      auto own = options.dynCastBufferizableOp(op);
      if (!own || (op != first && !own.hasTensorSemantics()))
        continue;
      const llvm::StringRef name = op->getName().getStringRef();
      rewriter.setInsertionPoint(op);
      if (mlir::failed(own.bufferize(rewriter, options, state)))
        r.fail("failed to bufferize op '" + name + "'");
    }
  }

  /// The ops inside have used a stand-in for the argument, which stays a tensor for its op to
  /// convert.
  void connect(mlir::BlockArgument argument) {
    const std::uint32_t value = r.numberOf(argument);
    if (!r.slot(value).buffer)
      return;
    r.builder.setInsertionPointToStart(argument.getOwner());
    const std::size_t kept = r.numDiscardables();
    fit(value, bufferOf(argument));
    r.sweep(kept);
  }

  mlir::Value bufferOf(mlir::Value value) {
    if (mlir::isa<mlir::BaseMemRefType>(value.getType()))
      return value;
    if (auto toTensor = value.getDefiningOp<mlir::bufferization::ToTensorOp>())
      return toTensor.getBuffer();
    const auto type = mlir::bufferization::getBufferType(value, options, state);
    if (mlir::succeeded(type))
      return r.create<mlir::bufferization::ToBufferOp>(type.value_or(nullptr), value);
    r.fail("could not infer the buffer type of " + mlir_adaptor::nameOf(value));
    return r.standIn(
        r.program.types.context().memrefLike(r.program.types.fromMlir(value.getType())));
  }

  /// Whether the plan derived the value's type from the buffer that it must be, not from its op.
  bool isPassedOn(std::uint32_t number) const {
    using namespace bufinfer::planning;
    const Tables &tables = r.plan.outcome()->description.tables();
    const bufinfer::planning::Value &value = tables[tables.valueByToken.lookup(number)];
    return value.origin == Origin::Flow || value.origin == Origin::LoopResult ||
           (value.origin == Origin::Operand && value.view != View::Some);
  }

  /// Defines the value as `buffer`. One that was only passed on has the planned type, even if its
  /// op has forgotten that, and the plan may count on its not being a copy.
  void fit(std::uint32_t value, mlir::Value buffer) {
    const bufinfer::MemRefType given = r.typeOf(buffer);
    const bufinfer::MemRefType planned = r.madeType(value);
    if (isCertainCast(given, planned) || (isPassedOn(value) && isCertainCast(planned, given)))
      return r.define(value, r.cast(buffer, planned));
    if (isPassedOn(value))
      r.fail("an op that passes on a '" + planned.str() + "' has made a '" + given.str() +
             "' of it");
    r.define(value, r.duplicate(buffer, planned));
  }

  Rewriter &r;
  const mlir::bufferization::BufferizationOptions &options;
  mlir::bufferization::BufferizationState &state;
  std::vector<mlir::Operation *> built;
  llvm::DenseSet<mlir::Operation *> pending; ///< Those of `built` that are there, and not done.
  bool hasRun = false;
};

} // namespace bufinfer_mlir
