// Builds the ops for the steps of a plan of lifetimes, and keeps the values that the steps name.
#pragma once

#include "buffers.hpp"

#include <bufinfer/plan/lifetimes/lifetimes.hpp>

namespace bufinfer_mlir {

/// A value must be defined before it is asked for, so visit each block after its dominators.
class StepBuilder : public Buffers {
public:
  /// `settings` are the options of `rewritten`. Each step sets their alignment.
  StepBuilder(Program &rewritten, Options &settings, std::uint32_t numVariables)
      : Buffers(rewritten), program(rewritten), alignment(settings.bufferAlignment),
        variables(numVariables) {
    // The converter gives back only the elements that it has seen, and an arena is of bytes.
    program.types.fromMlir(builder.getI8Type());
    for (const Step &step : program.steps)
      if (mlir::isa<mlir::memref::ViewOp>(step.op))
        byteView = step.op->getLoc();
  }

  void emit(bufinfer::Span<bufinfer::LifetimeStep> steps) {
    for (const bufinfer::LifetimeStep &step : steps) {
      alignment = static_cast<unsigned>(step.alignment);
      if (const mlir::Value made = build(step))
        define(step.result, made);
    }
  }

  llvm::SmallVector<mlir::Value> valuesOf(bufinfer::Span<bufinfer::Ref> refs) {
    llvm::SmallVector<mlir::Value> values;
    for (const Ref &ref : refs)
      values.push_back(get(ref));
    return values;
  }

  llvm::SmallVector<mlir::Type> typesOf(bufinfer::Span<bufinfer::Extra> extras) {
    llvm::SmallVector<mlir::Type> all;
    for (const bufinfer::Extra &extra : extras)
      all.push_back(extra.type.isMemRef() ? mlir::Type(program.types.toMlir(extra.type.asMemRef()))
                                          : builder.getI1Type());
    return all;
  }

  /// The extras are the last of `values`.
  void defineExtras(bufinfer::Span<bufinfer::Extra> extras, mlir::ValueRange values) {
    for (const auto [i, value] : llvm::enumerate(values.take_back(extras.size())))
      variables[extras[i].variable] = value;
  }

  /// From now on, ops and steps that name `old` get `now`.
  void replace(mlir::Value old, mlir::Value now) {
    old.replaceAllUsesWith(now);
    if (const auto known = program.valueNumbers.find(old); known != program.valueNumbers.end()) {
      program.values[known->second].value = now;
      program.valueNumbers.erase(known);
    }
  }

private:
  using Ref = bufinfer::Ref;
  using Kind = bufinfer::LifetimeStep::Kind;
  using Branch = llvm::function_ref<mlir::Value()>;

  mlir::Value get(const Ref &ref) {
    if (ref.kind == Ref::Kind::Value)
      return program.values[ref.token.number()].value;
    if (ref.kind == Ref::Kind::Variable)
      return variables[ref.index];
    return create<mlir::arith::ConstantOp>(builder.getBoolAttr(ref.kind == Ref::Kind::True));
  }

  void define(const Ref &ref, mlir::Value now) {
    if (ref.kind == Ref::Kind::Operand)
      program.steps[ref.token.number()].op->setOperand(ref.index, now);
    else if (ref.kind == Ref::Kind::Value)
      replace(get(ref), now);
    else
      variables[ref.index] = now;
  }

  /// Null for a step without a result.
  mlir::Value build(const bufinfer::LifetimeStep &step) {
    const auto first = [&] { return get(step.first); };
    const auto fresh = [&] { return allocate(step.type, {}); };
    switch (step.kind) {
    case Kind::Allocate: // One of the program's own keeps its attributes and its location.
      return step.result.kind == Ref::Kind::Value
                 ? builder.clone(*get(step.result).getDefiningOp())->getResult(0)
                 : fresh();
    case Kind::Reuse:
      return choose(step.condition, [&] { return cast(first(), step.type); }, fresh);
    case Kind::View:
      return create<mlir::memref::ViewOp>(ranked(step.type), first(), constant(step.offset),
                                          mlir::ValueRange());
    case Kind::Free:
      release(step);
      return {};
    case Kind::Compare:
      return compare(step);
    case Kind::Select: {
      const auto operands = valuesOf({{step.condition, step.first, step.second}});
      return create<mlir::arith::SelectOp>(operands[0], operands[1], operands[2]);
    }
    case Kind::Clone:
      return choose(step.condition, first, [&] { return duplicate(first(), step.type); });
    }
    return {};
  }

  /// Both branches give the same type.
  mlir::Value choose(const Ref &condition, Branch ifTrue, Branch ifFalse) {
    if (condition.kind != Ref::Kind::Variable)
      return condition.kind == Ref::Kind::True ? ifTrue() : ifFalse();
    // The op's builder works on `builder` itself, and takes the result's type from the yields.
    const auto yielding = [this](Branch branch) {
      return [this, branch](mlir::OpBuilder &, mlir::Location) {
        create<mlir::scf::YieldOp>(branch());
      };
    };
    return create<mlir::scf::IfOp>(get(condition), yielding(ifTrue), yielding(ifFalse))
        .getResult(0);
  }

  void release(const bufinfer::LifetimeStep &step) {
    if (step.condition.kind == Ref::Kind::False)
      return;
    const mlir::OpBuilder::InsertionGuard guard(builder);
    if (step.condition.kind != Ref::Kind::True)
      builder.setInsertionPointToStart(
          create<mlir::scf::IfOp>(get(step.condition), false).thenBlock());
    mlir::Value buffer = get(step.first);
    if (step.mayBeView && typeOf(buffer).hasStrides())
      buffer = create<mlir::memref::ExtractStridedMetadataOp>(buffer).getBaseBuffer();
    create<mlir::memref::DeallocOp>(buffer);
  }

  mlir::Value compare(const bufinfer::LifetimeStep &step) {
    if (step.mayBeView && byteView && !std::exchange(hasFailed, true))
      mlir::emitError(location, "cannot tell who owns a buffer here: that takes its address")
              .attachNote(byteView)
          << "this 'memref.view' may have moved the address";
    const mlir::Value first = create<mlir::memref::ExtractAlignedPointerAsIndexOp>(get(step.first));
    const mlir::Value second =
        create<mlir::memref::ExtractAlignedPointerAsIndexOp>(get(step.second));
    return create<mlir::arith::CmpIOp>(mlir::arith::CmpIPredicate::eq, first, second);
  }

  Program &program;
  unsigned &alignment;
  std::vector<mlir::Value> variables;
  std::optional<mlir::Location> byteView; ///< Of a `memref.view` that the program has.
};

} // namespace bufinfer_mlir
