// Tells a describer about the index values of a module: where each is defined, or how it is
// computed.
#pragma once

#include "bufinfer/ir/handles.hpp"
#include "bufinfer/plan/describer.hpp"

namespace bufinfer::detail {

inline Token tokenOf(Value value) { return value.id().index; }
inline Token tokenOf(Op op) { return op.id().index; }
inline Token tokenOf(Block block) { return block.id().index; }

/// Whether an op's result can be computed anywhere that its operands exist.
inline bool isComputable(Op op) {
  return (op.has(kPure) || op.has(kConstant)) && op.results().size() == 1 && op.numRegions() == 0 &&
         !op.result().type().isShaped();
}

class Symbols {
public:
  explicit Symbols(Describer &into) : describer(into) {}

  static bool mayBeIndex(Value value) {
    const Type type = value.type();
    return type.is(Kind::Index) || (type.is(Kind::Integer) && !type.isBool());
  }

  /// `value` has just been defined by something other than a computation.
  void define(Value value) {
    if (mayBeIndex(value))
      defineAny(value);
  }

  /// A size is computed from a tensor or a buffer, which therefore exists at this point.
  void defineAny(Value value) {
    if (!describer.knowsSymbol(tokenOf(value)))
      describer.symbol(tokenOf(value));
  }

  /// `value` counts the runs of the region that has just begun.
  void defineCounter(Value value, std::int64_t step) {
    describer.counter(tokenOf(value), std::max<std::int64_t>(step, 0));
  }

  /// Computations are declared only once a window uses them.
  Term termOf(Value value) {
    declare(value, 0);
    return Term::of(tokenOf(value));
  }

private:
  /// How many ops deep a computation is followed.
  static constexpr unsigned kDepth = 8;

  void declare(Value value, unsigned depth) {
    const Token token = tokenOf(value);
    if (describer.knowsSymbol(token))
      return;
    const Op op = value.definingOp();
    if (const std::optional<std::int64_t> constant = constantInt(value))
      return describer.constant(token, *constant);
    if (!isComputable(op) || depth == kDepth)
      return;
    for (const Value operand : op.operands())
      declare(operand, depth + 1);
    if (!describer.knowsSymbol(token)) // In a graph, it may be among its own operands.
      declareComputed(op);
  }

  BUFINFER_APART void declareComputed(Op op) {
    const Token token = tokenOf(op.result());
    const auto linear = op.result().type().is(Kind::Index) ? op.definition().linear : nullptr;
    if (const LinearForm form = linear ? linear(op) : LinearForm(); form.operand != kNone)
      return describer.linear(token, tokenOf(op.operand(form.operand)), form.factor, form.constant);
    inputs.clear();
    for (const Value operand : op.operands())
      inputs.push_back(tokenOf(operand));
    describer.computed(token, operationOf(op), inputs);
    if (!op.has(kDimension))
      return;
    if (const std::optional<std::int64_t> dim = constantInt(op.operand(1)))
      describer.isSizeOf(token, inputs[0], static_cast<std::uint32_t>(*dim));
  }

  /// The first op that computes the same function.
  Token operationOf(Op op) {
    const std::uint64_t hash =
        hashPointer(hashPointer(hashText(op.name()), op.properties().raw()), op.attributes().raw());
    const auto isTwin = [&](Op other) {
      return other.is(op.definition()) && other.properties() == op.properties() &&
             other.attributes() == op.attributes() && other.result().type() == op.result().type();
    };
    return tokenOf(operations.intern(hash, isTwin, [&] { return op; }));
  }

  Describer &describer;
  Vector<Token> inputs;
  HashTable<Op> operations;
};

} // namespace bufinfer::detail
