// The state of a rewrite: the buffer of each tensor, and the buffers that the plan asks for.
//
// An op's tensor operands are set to buffers just before it is rewritten. An op that is replaced
// stays in its block until the end, so no use of a tensor is ever left dangling.
#pragma once

#include "buffers.hpp"

#include <mlir/Dialect/Tensor/IR/Tensor.h>

namespace bufinfer_mlir {

class Rewriter : public Buffers {
public:
  Rewriter(Program &rewritten, const bufinfer::Plan &decided)
      : Buffers(rewritten), program(rewritten), plan(decided), slots(rewritten.values.size()),
        clones(rewritten.symbols.size()) {}
  Rewriter(const Rewriter &) = delete;
  Rewriter &operator=(const Rewriter &) = delete;
  ~Rewriter() { standIns.dropAllDefinedValueUses(); }

  /// What is known of one tensor or memref of the description.
  struct Slot {
    mlir::Value buffer;
    mlir::Value tensor;                 ///< If the program still has it as a tensor.
    mlir::Value early;                  ///< Its new buffer, if that was made before its op.
    mlir::Operation *uniform = nullptr; ///< The fill, splat or constant, if it has one element.
  };

  std::uint32_t numberOf(mlir::Value value) const { return program.valueNumbers.at(value); }
  Slot &slot(std::uint32_t value) { return slots[value]; }

  /// The type that the value's op gives it.
  bufinfer::MemRefType madeType(std::uint32_t value) const {
    const bufinfer::ValuePlan planned = plan.value(value);
    return planned.typeBeforeSaving ? planned.typeBeforeSaving : planned.type;
  }

  /// A value whose block comes later in the text than its use gets a stand-in for now.
  mlir::Value bufferOf(std::uint32_t value) {
    Slot &known = slots[value];
    if (known.buffer)
      return known.buffer;
    if (known.early)
      return known.early;
    if (!mlir::isa<mlir::TensorType>(program.values[value].type))
      return program.values[value].value;
    return known.buffer = standIn(plan.value(value).type);
  }

  mlir::Value standIn(bufinfer::MemRefType type) {
    return standIns.addArgument(program.types.toMlir(type), location);
  }

  /// From now on `buffer` stands for the tensor. Call it with the builder just after its op.
  void define(std::uint32_t value, mlir::Value buffer) {
    if (const bufinfer::ValuePlan planned = plan.value(value); planned.typeBeforeSaving) {
      buffer = duplicate(buffer, planned.type);
      slots[value].tensor = {};
    }
    if (mlir::Value earlier = std::exchange(slots[value].buffer, buffer))
      earlier.replaceAllUsesWith(buffer);
  }

  /// For a value that stays a tensor. Nothing writes through its buffer.
  void keepTensor(std::uint32_t value, mlir::Value tensor) {
    if (const bufinfer::MemRefType type = madeType(value))
      define(value, discardable(create<mlir::bufferization::ToBufferOp>(program.types.toMlir(type),
                                                                        tensor, true)));
    slots[value].tensor = tensor;
  }

  /// For a result that is no tensor.
  void replace(mlir::Value old, mlir::Value now) {
    old.replaceAllUsesWith(now);
    rename(old, old.getType(), now);
  }

  /// Lets the plan's tokens follow a value that has been replaced, and may be gone.
  void rename(mlir::Value old, mlir::Type type, mlir::Value now) {
    if (mlir::isa<mlir::BaseMemRefType>(type)) {
      if (const auto found = program.valueNumbers.find(old); found != program.valueNumbers.end())
        slots[found->second].buffer = now;
    } else if (const auto found = program.symbolNumbers.find(old);
               found != program.symbolNumbers.end()) {
      const std::uint32_t symbol = found->second;
      program.symbols[symbol].value = now;
      program.symbolNumbers[now] = symbol;
    }
  }

  /// Erases `op` once nothing can refer to it.
  void retire(mlir::Operation *op) { retired.push_back(op); }

  /// How much there is to clean up, so that `cleanUp` can leave that much.
  struct Mark {
    std::size_t retired = 0;
    std::size_t discardables = 0;
  };
  Mark mark() const { return {retired.size(), numDiscardables()}; }

  void cleanUp(Mark kept) {
    // Inner ops were retired before the ops around them.
    for (mlir::Operation *op : llvm::drop_begin(retired, kept.retired)) {
      op->dropAllUses();
      op->erase();
    }
    retired.resize(kept.retired);
    sweep(kept.discardables);
  }

  /// The buffer that the current step works on for one of its operands.
  mlir::Value prepare(const TensorUse &use) {
    const bufinfer::OperandPlan planned = plan.operand(step, use.operand);
    if (planned.placement == bufinfer::Placement::Allocated && plan.value(use.value).isUnused)
      return planned.home ? cast(enter(planned.home), planned.type) : allocate(planned.type, {});
    const mlir::Value old = bufferOf(use.value);
    if (planned.placement == bufinfer::Placement::InPlace)
      return planned.type ? cast(old, planned.type) : old;
    const mlir::Value made =
        planned.home ? cast(enter(planned.home), planned.type) : allocateLike(planned.type, old);
    if (planned.isRefilled)
      refill(slots[use.value].uniform, made);
    else if (planned.placement == bufinfer::Placement::Copied)
      copyTensor(use.value, old, made);
    return made;
  }

  /// Copies `from`, which holds a tensor. Filling in one that is uniform reads no memory, and may
  /// leave the original unused.
  void copyTensor(std::uint32_t tensor, mlir::Value from, mlir::Value to) {
    mlir::Operation *maker = program.options.copyBeforeWrite ? nullptr : slots[tensor].uniform;
    if (maker && mlir::isa<mlir::MemRefType>(to.getType()))
      refill(maker, to);
    else
      copy(from, to);
  }

  /// The buffer for a new result: from its home, or allocated, unless that was done earlier.
  mlir::Value newBuffer(std::uint32_t value, mlir::ValueRange dynamic = {}) {
    if (slots[value].early)
      return slots[value].early;
    const bufinfer::Home home = plan.value(value).home;
    return home ? cast(enter(home), madeType(value)) : allocate(madeType(value), dynamic);
  }

  /// MLIR's CSE would merge it with an index of a structured op around or inside, so it says how
  /// deep it is.
  mlir::Value loopIndex(unsigned dim) {
    std::int64_t depth = 0;
    for (mlir::Operation *outer = program.steps[step].op; (outer = outer->getParentOp());)
      if (mlir::isa<mlir::linalg::LinalgOp, mlir::tensor::GenerateOp, mlir::tensor::PadOp>(outer))
        ++depth;
    const auto stop = [](mlir::linalg::IndexOp) { return mlir::WalkResult::interrupt(); };
    const bool isAlone = depth == 0 && !program.steps[step].op->walk(stop).wasInterrupted();
    auto index = create<mlir::linalg::IndexOp>(dim);
    if (!isAlone)
      index->setDiscardableAttr("depth", builder.getI64IntegerAttr(depth));
    return index;
  }

  /// The tensor operands of the current step.
  llvm::ArrayRef<TensorUse> uses() const { return program.usesOf(program.steps[step]); }

  bool skipsCopy(std::uint32_t operand) const { return plan.operand(step, operand).skipsCopy; }

  Program &program;
  const bufinfer::Plan &plan;
  std::uint32_t step = 0; ///< The one that is being rewritten.

private:
  void refill(mlir::Operation *maker, mlir::Value buffer) {
    if (auto splat = mlir::dyn_cast<mlir::arith::ConstantOp>(maker))
      fill(create<mlir::arith::ConstantOp>(mlir::cast<mlir::SplatElementsAttr>(splat.getValue())
                                               .getSplatValue<mlir::TypedAttr>()),
           buffer);
    else
      fill(maker->getOperand(0), buffer);
  }

  mlir::Value enter(const bufinfer::Home &home) {
    const auto base = static_cast<std::uint32_t>(home.base.number());
    // Two buffers may be wanted early before the same op, one inside the other.
    if (!slots[base].buffer && !slots[base].early && plan.value(base).allocatedBefore)
      slots[base].early = newBuffer(base);
    mlir::Value buffer = bufferOf(base);
    for (const bufinfer::HomeStep &next : home.steps)
      buffer = take(next, buffer);
    return buffer;
  }

  mlir::Value take(const bufinfer::HomeStep &next, mlir::Value buffer) {
    using Kind = bufinfer::HomeStep::Kind;
    if (next.kind == Kind::Cast)
      return cast(buffer, next.type);
    if (next.kind == Kind::Slice) {
      std::array<Indices, 3> lists;
      for (const bufinfer::Axis &axis : next.window) {
        lists[0].push_back(indexOf(axis.offset));
        lists[1].push_back(indexOf(axis.size));
        lists[2].push_back(indexOf(axis.stride));
      }
      return cast(window(buffer, next.type, lists[0], lists[1], lists[2]), next.type);
    }
    llvm::SmallVector<mlir::ReassociationIndices> groups;
    std::int64_t dim = 0;
    for (const std::int64_t count : next.groups) {
      groups.push_back(llvm::to_vector<2>(llvm::seq(dim, dim + count)));
      dim += count;
    }
    if (next.kind == Kind::Expand)
      return discardable(create<mlir::memref::ExpandShapeOp>(ranked(next.type), buffer, groups));
    return discardable(create<mlir::memref::CollapseShapeOp>(ranked(next.type), buffer, groups));
  }

  Index indexOf(bufinfer::Term term) {
    if (!term.symbol)
      return number(term.constant);
    return add(compute(static_cast<std::uint32_t>(term.symbol.number())), number(term.constant));
  }

  /// The symbol's value at the builder's position, if it has one there.
  mlir::Value available(std::uint32_t number) {
    const Symbol &symbol = program.symbols[number];
    mlir::Value value = symbol.value;
    if (!symbol.isPure || (symbol.firstStep <= step && value.getParentRegion()->hasOneBlock() &&
                           value.getParentRegion()->isAncestor(builder.getBlock()->getParent())))
      return value;
    mlir::Value clone = clones[number];
    return clone && clone.getParentBlock() == builder.getBlock() ? clone : mlir::Value();
  }

  /// Clones the pure ops that the program runs only later.
  mlir::Value compute(std::uint32_t wanted) {
    llvm::SmallVector<std::uint32_t> pending{wanted};
    while (!pending.empty()) {
      const std::uint32_t symbol = pending.back();
      if (available(symbol)) {
        pending.pop_back();
        continue;
      }
      mlir::Operation *op = program.symbols[symbol].value.getDefiningOp();
      llvm::SmallVector<mlir::Value> inputs;
      for (const mlir::Value operand : op->getOperands())
        if (const std::uint32_t input = program.symbolNumbers.at(operand);
            !inputs.emplace_back(available(input)))
          pending.push_back(input);
      if (pending.back() != symbol)
        continue;
      // It is not discardable, since `clones` goes on naming it.
      mlir::Operation *clone = builder.clone(*op);
      clone->setOperands(inputs);
      clones[symbol] = clone->getResult(0);
    }
    return available(wanted);
  }

  std::vector<Slot> slots;         ///< By value.
  std::vector<mlir::Value> clones; ///< By symbol: the latest.
  std::vector<mlir::Operation *> retired;
  mlir::Block standIns;
};

} // namespace bufinfer_mlir
