// Tells the planner what the indices of windows are: constants, loop counters, and pure arithmetic.
#pragma once

#include "program.hpp"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/LoopLikeInterface.h>
#include <mlir/Interfaces/ShapedOpInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

namespace bufinfer_mlir {

using Window = llvm::SmallVector<bufinfer::Axis, 4>;

class SymbolDescriber {
public:
  SymbolDescriber(Program &into, bufinfer::Describer &describer) : program(into), out(describer) {}

  /// Call it just after describing the op and its regions.
  void defineResults(mlir::Operation *op) {
    for (const mlir::Value result : op->getResults())
      if (isNew(result) && !definePure(op)) {
        out.symbol(add(result));
        noteSize(op);
      }
  }

  /// Call it at the start of the block.
  void defineArguments(mlir::Block &block) {
    auto loop = mlir::dyn_cast<mlir::LoopLikeOpInterface>(block.getParentOp());
    if (loop && block.isEntryBlock())
      defineCounters(loop, block);
    for (const mlir::Value argument : block.getArguments())
      if (isNew(argument))
        out.symbol(add(argument));
  }

  Window windowOf(mlir::OffsetSizeAndStrideOpInterface op) {
    Window window(op.getStaticOffsets().size());
    const auto fill = [&](bufinfer::Term bufinfer::Axis::*field, llvm::ArrayRef<int64_t> numbers,
                          mlir::OperandRange dynamic) {
      auto next = dynamic.begin();
      for (std::size_t dim = 0; dim < window.size(); ++dim)
        window[dim].*field = numbers[dim] == bufinfer::kDynamic ? bufinfer::Term::of(add(*next++))
                                                                : bufinfer::Term(numbers[dim]);
    };
    fill(&bufinfer::Axis::offset, op.getStaticOffsets(), op.getOffsets());
    fill(&bufinfer::Axis::size, op.getStaticSizes(), op.getSizes());
    fill(&bufinfer::Axis::stride, op.getStaticStrides(), op.getStrides());
    return window;
  }

private:
  /// `factor * x + plus`, for some one `x`.
  struct Line {
    std::int64_t factor = 0;
    std::int64_t plus = 0;
  };

  bool isNew(mlir::Value value) const {
    return mlir::isa<mlir::IndexType>(value.getType()) && !value.use_empty() &&
           !program.symbolNumbers.contains(value);
  }

  Token add(mlir::Value value, bool isPure = false) {
    const auto [entry, isFirst] = program.symbolNumbers.try_emplace(value, program.symbols.size());
    if (isFirst)
      program.symbols.push_back({value, static_cast<std::uint32_t>(program.steps.size()), isPure});
    return entry->second;
  }

  void defineCounters(mlir::LoopLikeOpInterface loop, mlir::Block &block) {
    const auto counters = loop.getLoopInductionVars();
    const auto steps = loop.getLoopSteps();
    if (!counters || !steps || counters->size() != steps->size())
      return;
    for (mlir::Value counter : *counters)
      if (counter.getParentBlock() != &block || !counter.getType().isIndex())
        return;
    for (const auto [counter, step] : llvm::zip(*counters, *steps))
      out.counter(add(counter),
                  std::max<std::int64_t>(mlir::getConstantIntValue(step).value_or(0), 0));
  }

  void noteSize(mlir::Operation *op) {
    auto size = mlir::dyn_cast<mlir::ShapedDimOpInterface>(op);
    if (!size)
      return;
    const auto tensor = program.valueNumbers.find(size.getShapedValue());
    if (const auto dim = mlir::getConstantIntValue(size.getDimension());
        dim && tensor != program.valueNumbers.end())
      out.isSizeOf(add(op->getResult(0)), tensor->second, static_cast<std::uint32_t>(*dim));
  }

  bool definePure(mlir::Operation *op) {
    if (op->getNumResults() != 1 || op->getNumRegions() != 0)
      return false;
    const mlir::Value result = op->getResult(0);
    if (const auto number = constantOf(result); number && op->getNumOperands() == 0) {
      out.constant(add(result, true), *number);
      return true;
    }
    llvm::SmallVector<Token, 4> inputs;
    for (const mlir::Value operand : op->getOperands()) {
      const auto found = program.symbolNumbers.find(operand);
      if (found == program.symbolNumbers.end() || !out.knowsSymbol(found->second))
        return false;
      inputs.push_back(found->second);
    }
    if (inputs.empty() || !mlir::isPure(op))
      return false;
    if (!defineLinear(op, inputs)) {
      const auto key = std::pair(op->getName(), mlir::Attribute(op->getAttrDictionary()));
      out.computed(add(result, true), operations.try_emplace(key, operations.size()).first->second,
                   inputs);
    }
    return true;
  }

  /// If all operands but one are constants, and the op only adds and multiplies.
  bool defineLinear(mlir::Operation *op, llvm::ArrayRef<Token> inputs) {
    llvm::SmallVector<Line, 4> operands;
    Token variable;
    for (const auto [operand, input] : llvm::zip(op->getOperands(), inputs)) {
      const auto number = constantOf(operand);
      if (!number && variable && variable != input)
        return false;
      variable = number ? variable : input;
      operands.push_back(number ? Line{0, *number} : Line{1, 0});
    }
    const std::optional<Line> line = lineOf(op, operands);
    if (line)
      out.linear(add(op->getResult(0), true), variable ? variable : inputs[0], line->factor,
                 line->plus);
    return line.has_value();
  }

  static std::optional<std::int64_t> constantOf(mlir::Value value) {
    auto constant = value.getDefiningOp<mlir::arith::ConstantOp>();
    if (!constant)
      return mlir::getConstantIntValue(value);
    const auto number = mlir::dyn_cast<mlir::IntegerAttr>(constant.getValue());
    return number ? std::optional(number.getInt()) : std::nullopt;
  }

  static std::optional<Line> combine(bool multiplies, std::optional<Line> a,
                                     std::optional<Line> b) {
    using bufinfer::addOrDynamic;
    using bufinfer::mulOrDynamic;
    if (!a || !b || (multiplies && a->factor != 0 && b->factor != 0))
      return std::nullopt;
    Line line{addOrDynamic(a->factor, b->factor), addOrDynamic(a->plus, b->plus)};
    if (multiplies)
      line = {mulOrDynamic(line.factor, a->factor == 0 ? a->plus : b->plus),
              mulOrDynamic(a->plus, b->plus)};
    const bool overflows = line.factor == bufinfer::kDynamic || line.plus == bufinfer::kDynamic;
    return overflows ? std::nullopt : std::optional(line);
  }

  static std::optional<Line> lineOf(mlir::Operation *op, llvm::ArrayRef<Line> operands) {
    if (mlir::isa<mlir::arith::AddIOp, mlir::arith::MulIOp>(op))
      return combine(mlir::isa<mlir::arith::MulIOp>(op), operands[0], operands[1]);
    if (mlir::isa<mlir::arith::SubIOp>(op))
      return combine(false, operands[0], combine(true, operands[1], Line{0, -1}));
    if (op->getName().getStringRef() != "affine.apply")
      return std::nullopt;
    const mlir::AffineMap map = op->getAttrOfType<mlir::AffineMapAttr>("map").getValue();
    return lineOf(map.getResult(0), operands, map.getNumDims());
  }

  static std::optional<Line> lineOf(mlir::AffineExpr expr, llvm::ArrayRef<Line> operands,
                                    unsigned numDims) {
    if (const auto constant = mlir::dyn_cast<mlir::AffineConstantExpr>(expr))
      return Line{0, constant.getValue()};
    if (const auto dim = mlir::dyn_cast<mlir::AffineDimExpr>(expr))
      return operands[dim.getPosition()];
    if (const auto symbol = mlir::dyn_cast<mlir::AffineSymbolExpr>(expr))
      return operands[numDims + symbol.getPosition()];
    const bool multiplies = expr.getKind() == mlir::AffineExprKind::Mul;
    if (!multiplies && expr.getKind() != mlir::AffineExprKind::Add)
      return std::nullopt;
    const auto binary = mlir::cast<mlir::AffineBinaryOpExpr>(expr);
    return combine(multiplies, lineOf(binary.getLHS(), operands, numDims),
                   lineOf(binary.getRHS(), operands, numDims));
  }

  Program &program;
  bufinfer::Describer &out;
  /// A token for each distinct op with its attributes.
  llvm::DenseMap<std::pair<mlir::OperationName, mlir::Attribute>, std::uint32_t> operations;
};

} // namespace bufinfer_mlir
