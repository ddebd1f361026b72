// The adaptor for MLIR 22: the rule of each `mlir::Value`, read from verified IR where it stands.
#pragma once

#include "call_graph.hpp"
#include "shared_rules.hpp"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Shape/IR/Shape.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

namespace mlir_adaptor {

/// The layouts of functions' arguments and results.
enum class Boundary : std::uint8_t {
  Infer,        ///< From the callers of a private function, and from the returns of any.
  Identity,     ///< All identity.
  FullyDynamic, ///< All fully dynamic.
  KeepTensors,  ///< Signatures are not bufferized, so these values are unknown.
};

struct BoundaryOptions {
  Boundary mode = Boundary::Infer;
  /// If set, it decides in place of `mode`. It gets an argument of a function or a call's result.
  std::function<mlir::BaseMemRefType(mlir::Value)> type{};
};

class Adaptor {
public:
  using Value = mlir::Value;
  using Rule = bufinfer::Rule<Value>;

  explicit Adaptor(TypeConverter &types, BoundaryOptions boundary = {},
                   const bufinfer::TypeOptions &options = {})
      : types(&types), boundary(std::move(boundary)), asker(makeAsker(types, options)) {}

  bufinfer::Context &context() { return types->context(); }
  bufinfer::Type typeOf(Value value) { return types->fromMlir(value.getType()); }
  static std::size_t hash(Value value) { return reinterpret_cast<std::uintptr_t>(value.getImpl()); }
  void invalidate() { callGraph.clear(); }

  void describe(Value value, Rule &rule) {
    if (!mlir::isa<mlir::TensorType>(value.getType()))
      return rule.fixed(typeOf(value).asMemRef());
    if (const auto result = mlir::dyn_cast<mlir::OpResult>(value))
      return describeResult(result, rule);
    describeArgument(mlir::cast<mlir::BlockArgument>(value), rule);
  }

  static std::string name(Value value) { return nameOf(value); }
  static std::string origin(Value value) { return ownerNameOf(value); }
  static bufinfer::Location location(Value value) { return locationOf(value.getLoc()); }

private:
  /// The ops of straight-line code, the most frequent first.
  void describeResult(mlir::OpResult result, Rule &rule) {
    using namespace mlir;
    Operation *op = result.getOwner();
    // A linalg op's outputs are its last operands. Asking for them would intern an attribute.
    const auto output = [&] {
      return op->getOperand(op->getNumOperands() - op->getNumResults() + result.getResultNumber());
    };
    if (isa<tensor::EmptyOp, arith::ConstantOp>(op))
      return rule.fresh();
    if (isa<linalg::GenericOp>(op))
      return rule.sameAs(output());
    if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
      return rule.expand(op->getOperand(0), groupSizes(expand.getReassociation()));
    if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
      return rule.collapse(op->getOperand(0), groupSizes(collapse.getReassociation()));
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
      return rule.slice(op->getOperand(0), slice.getStaticOffsets(), slice.getStaticSizes(),
                        slice.getStaticStrides());
    if (isa<linalg::LinalgOp, linalg::SoftmaxOp>(op))
      return rule.sameAs(output());
    if (isa<tensor::InsertOp, tensor::InsertSliceOp, vector::TransferWriteOp,
            bufferization::MaterializeInDestinationOp>(op))
      return rule.sameAs(op->getOperand(1));
    if (isa<vector::ScatterOp>(op))
      return rule.sameAs(op->getOperand(0));
    if (isa<tensor::CastOp, arith::IndexCastOp>(op))
      return rule.cast(op->getOperand(0));
    if (isa<tensor::PadOp, tensor::ReshapeOp>(op))
      return rule.freshLike(op->getOperand(0));
    if (isa<tensor::FromElementsOp, tensor::GenerateOp, tensor::SplatOp, tensor::ConcatOp>(op))
      return rule.fresh();
    if (auto toTensor = dyn_cast<bufferization::ToTensorOp>(op))
      return rule.fixed(typeOf(toTensor.getBuffer()).asMemRef());
    if (auto alloc = dyn_cast<bufferization::AllocTensorOp>(op))
      return describeAllocation(alloc, rule);
    describeControlFlow(result, rule);
  }

  void describeAllocation(mlir::bufferization::AllocTensorOp alloc, Rule &rule) {
    if (const mlir::Attribute space = alloc.getMemorySpaceAttr())
      return rule.freshIn(types->fromMlir(space));
    if (const Value source = alloc.getCopy())
      return rule.freshLike(source);
    rule.fresh();
  }

  void describeControlFlow(mlir::OpResult result, Rule &rule) {
    using namespace mlir;
    Operation *op = result.getOwner();
    const unsigned number = result.getResultNumber();
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return rule.sameAs(Value(loop.getRegionIterArgs()[number]));
    if (auto loop = dyn_cast<affine::AffineForOp>(op))
      return rule.sameAs(Value(loop.getRegionIterArgs()[number]));
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return rule.sameAs(loop.getConditionOp().getArgs()[number]);
    if (auto loop = dyn_cast<scf::ForallOp>(op))
      return rule.sameAs(loop.getOutputs()[number]);
    if (isa<scf::IfOp, affine::AffineIfOp>(op))
      return addYields(result, rule.merge("inconsistent memory space on then/else branches"));
    if (isa<scf::IndexSwitchOp>(op))
      return addYields(result, rule.merge("inconsistent memory space on switch cases"));
    if (isa<scf::ExecuteRegionOp, shape::AssumingOp, vector::MaskOp>(op))
      return addYields(result, rule.merge());
    if (auto call = dyn_cast<func::CallOp>(op))
      return describeCall(call, number, rule);
    if (!isa<arith::SelectOp>(op))
      return describeByInterface(result, op, rule);
    // Like MLIR, also where the condition is a tensor.
    rule.merge("inconsistent memory space on true/false operands")
        .from(op->getOperand(1))
        .from(op->getOperand(2));
  }

  /// For the ops that this file does not name. One without the interface is unknown.
  void describeByInterface(Value value, mlir::Operation *op, Rule &rule) {
    auto bufferizable = mlir::dyn_cast<mlir::bufferization::BufferizableOpInterface>(op);
    if (!bufferizable || mlir::isa<mlir::FunctionOpInterface>(op))
      return;
    if (auto branch = mlir::dyn_cast<mlir::RegionBranchOpInterface>(op)) {
      mlir::RegionBranchInverseSuccessorMapping sources;
      branch.getSuccessorInputOperandMapping(sources);
      if (const auto found = sources.find(value); found != sources.end()) {
        rule.loopCarried("inconsistent memory spaces");
        for (mlir::OpOperand *source : found->second)
          rule.from(source->get());
        return;
      }
    }
    llvm::SmallVector<mlir::OpOperand *> inputs = tensorOperandsOf(op);
    if (op->getNumRegions() != 0 && mlir::isa<mlir::OpResult>(value))
      for (const auto &alias : bufferizable.getAliasingOpOperands(value, asker->analysis()))
        if (alias.opOperand->getOwner() != op)
          inputs.push_back(alias.opOperand);
    rule.custom(asker->rule(value, inputs));
    for (mlir::OpOperand *input : inputs)
      rule.from(input->get());
  }

  /// An op's own `getBufferType` gets the engine's options in MLIR's form.
  static std::shared_ptr<TypeAsker> makeAsker(TypeConverter &types,
                                              const bufinfer::TypeOptions &ours) {
    mlir::bufferization::BufferizationOptions theirs;
    if (ours.defaultSpace)
      theirs.defaultMemorySpaceFn = [&types, ours](mlir::TensorType tensor) {
        const auto space = ours.defaultSpace(types.fromMlir(tensor).asTensor());
        return space ? std::optional(types.toMlir(*space)) : std::nullopt;
      };
    if (ours.unknownType)
      theirs.unknownTypeConverterFn = [&types, ours](mlir::TensorType tensor, mlir::Attribute space,
                                                     const auto &) {
        return types.toMlir(ours.unknownType(types.context(), types.fromMlir(tensor).asTensor(),
                                             types.fromMlir(space)));
      };
    return std::make_shared<TypeAsker>(types, theirs);
  }

  static void addYields(mlir::OpResult result, Rule &rule) {
    mlir::Operation *op = result.getOwner();
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        if (block.hasNoSuccessors() && block.back().getNumOperands() == op->getNumResults())
          rule.from(block.back().getOperand(result.getResultNumber()));
  }

  void describeArgument(mlir::BlockArgument argument, Rule &rule) {
    using namespace mlir;
    Block *block = argument.getOwner();
    if (!block->isEntryBlock())
      return describeEdges(argument, rule);
    Operation *op = block->getParentOp();
    const unsigned number = argument.getArgNumber();
    if (auto function = dyn_cast<func::FuncOp>(op))
      return describeParameter(function, argument, rule);
    if (auto loop = dyn_cast<scf::ForallOp>(op))
      return rule.sameAs(loop.getTiedOpOperand(argument)->get());
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      if (block == loop.getAfterBody())
        return rule.sameAs(loop.getConditionOp().getArgs()[number]);
      rule.loopCarried().from(op->getOperand(number)).from(loop.getYieldOp().getOperand(number));
    } else if (isa<scf::ForOp, affine::AffineForOp>(op)) {
      // The induction variable is the first argument, and the inits are the last operands.
      rule.loopCarried()
          .from(op->getOperand(op->getNumOperands() - block->getNumArguments() + number))
          .from(block->back().getOperand(number - 1));
    } else {
      describeByInterface(argument, op, rule);
    }
  }

  static void describeEdges(mlir::BlockArgument argument, Rule &rule) {
    llvm::SmallVector<Value> incoming;
    for (mlir::BlockOperand &edge : argument.getOwner()->getUses()) {
      auto branch = mlir::dyn_cast<mlir::BranchOpInterface>(edge.getOwner());
      incoming.push_back(
          branch ? branch.getSuccessorOperands(edge.getOperandNumber())[argument.getArgNumber()]
                 : Value());
      if (!incoming.back())
        return rule.unknown();
    }
    rule.loopCarried("incoming operands of block argument have inconsistent memory spaces");
    for (const Value value : incoming)
      rule.from(value);
  }

  void describeParameter(mlir::func::FuncOp op, mlir::BlockArgument argument, Rule &rule) {
    const unsigned number = argument.getArgNumber();
    if (boundary.mode != Boundary::KeepTensors)
      if (bufinfer::CustomRule stated = statedLayoutRule(*types, op, number)) {
        rule.custom(std::move(stated));
        return;
      }
    const CallGraph::Function *function =
        infers() && op.isPrivate() ? callGraph.find(op, op.getSymNameAttr()) : nullptr;
    if (!function || function->escapes || function->calls.empty())
      return describeBoundary(argument, rule);
    rule.loopCarried().orDefaultSpace();
    for (const mlir::func::CallOp call : function->calls)
      rule.from(call->getOperand(number));
  }

  /// A function's result is no `mlir::Value`, so the result of its first call stands for it.
  void describeCall(mlir::func::CallOp call, unsigned number, Rule &rule) {
    const CallGraph::Function *callee =
        infers() ? callGraph.find(call, call.getCalleeAttr().getAttr()) : nullptr;
    if (!callee || callee->op->getRegion(0).empty())
      return describeBoundary(call.getResult(number), rule);
    if (!callee->calls.empty() && callee->calls.front() != call)
      return rule.sameAs(Value(callee->calls.front()->getResult(number)));
    rule.loopCarried("inconsistent memory space on the returns of the callee");
    for (const mlir::func::ReturnOp exit : callee->returns)
      rule.from(exit->getOperand(number));
  }

  void describeBoundary(Value value, Rule &rule) {
    if (boundary.type) {
      const mlir::Type type = boundary.type(value);
      rule.fixed(type ? types->fromMlir(type).asMemRef() : bufinfer::MemRefType());
    } else if (boundary.mode == Boundary::Identity) {
      rule.boundary();
    } else if (boundary.mode != Boundary::KeepTensors) {
      rule.dynamicBoundary();
    }
  }

  bool infers() const { return boundary.mode == Boundary::Infer && !boundary.type; }

  TypeConverter *types;
  BoundaryOptions boundary;
  std::shared_ptr<TypeAsker> asker;
  CallGraph callGraph;
};

static_assert(bufinfer::checkAdaptor<Adaptor>());

} // namespace mlir_adaptor
