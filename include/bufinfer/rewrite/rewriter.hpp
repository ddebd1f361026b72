// What an op's own `rewrite` works with: a builder for the new module that knows each tensor's
// buffer, and how to allocate, copy and cast.
#pragma once

#include "bufinfer/ir/decisions.hpp"
#include "bufinfer/ir/uniform.hpp"
#include "bufinfer/rewrite/buffer_builder.hpp"

namespace bufinfer {

/// What becomes of the tensor results of an op that is rebuilt.
enum class TensorResults : std::uint8_t {
  Buffers, ///< They get their predicted types.
  Dropped, ///< The new op has none; the caller must `replace` them.
  Tensors, ///< The op stays on tensors, its operands too.
};

/// Ops and values of the input are *old*; all that is built is *new*. A rewrite must `replace`
/// each old result with a new value of its predicted type, or have `convert` do so.
class Rewriter : public BufferBuilder {
public:
  Rewriter(const Rewriter &) = delete;
  Rewriter &operator=(const Rewriter &) = delete;

  /// The predicted type of an old tensor, or the unchanged type of any other value.
  virtual Type typeOf(Value old) = 0;
  MemRefType bufferTypeOf(Value old) { return typeOf(old).asMemRef(); }

  /// The new value of an operand. For a tensor that is its buffer, or the copy that was decided on.
  virtual Value operand(Op op, std::uint32_t index) = 0;
  /// Makes `operand` and `rebuild` use `now` for this one operand.
  virtual void setOperand(Use use, Value now) = 0;
  std::vector<Value> group(Op op, unsigned group) {
    const OperandSpan span = op.groupSpan(group);
    std::vector<Value> all(span.size);
    for (std::uint32_t i = 0; i < span.size; ++i)
      all[i] = operand(op, span.first + i);
    return all;
  }
  /// The new value of any old one that is in scope.
  virtual Value lookup(Value old) = 0;

  /// `op` again as a `definition`, with its new operands, its regions rewritten, and its
  /// attributes. `properties` replaces the old ones unless it is null.
  virtual Op rebuild(Op op, const OpDefinition &definition, TensorResults results,
                     Attribute properties = {}) = 0;
  /// The same op on buffers.
  Op convert(Op op) { return rebuild(op, op.definition(), TensorResults::Buffers); }
  /// Treats `op` as unknown: it stays on tensors if that is allowed, and is refused if not.
  virtual void keepOnTensors(Op op) = 0;
  /// Rewrites the ops of an old block, all but its terminator, into the current block.
  virtual void inlineBody(Block old) = 0;
  /// Rewrites all ops in the region of an op with `kSealedRegions` into the current block.
  virtual void inlineSealed(Op op) = 0;

  /// Whether the op must not copy its source into its destination. See `OperandPlan::skipsCopy`.
  bool skipsCopy(Op op) const {
    for (std::uint32_t i = 0; i < op.operands().size(); ++i)
      if (op.operand(i).type().isTensor() && skipsCopy(op.use(i)))
        return true;
    return false;
  }
  /// The same for one operand that the op inserts, or assembles into its result.
  bool skipsCopy(Use source) const { return decisions.of(source).skipsCopy; }
  bool seesOriginal(Value sharedOutput) const { return decisions.of(sharedOutput).seesOriginal; }
  /// For an op with `kPlacesResult`: the buffer of a new result, which then stands for that result.
  /// It is allocated with these sizes, unless the plan has found it a home.
  virtual Value allocateResult(Value result, Values dynamicSizes = {}) = 0;
  bool hasHome(Value result) const { return static_cast<bool>(decisions.of(result).home); }
  /// The value of a symbol of a home's window, computed now if the program does that only later.
  virtual Value symbol(Token token) = 0;
  virtual bool convertsFunctions() const = 0;

  /// The name of the global that holds `value` with this type. If there is none yet, `define`
  /// builds it under the given name, which starts with `stem`, in the nearest symbol table.
  virtual Attribute global(Attribute value, MemRefType type, std::string (*stem)(MemRefType),
                           void (*define)(Builder &, Attribute name, Attribute value,
                                          MemRefType)) = 0;

  /// Copies `from`, which holds the old `tensor`. One that is uniform is filled in instead.
  void copyTensor(Value tensor, Value from, Value to) {
    const Op maker = refills ? detail::uniformMakerOf(tensor) : Op();
    if (!maker || !maker.definition().refill(maker, *this, to))
      copy(from, to);
  }

  /// After `Effects::maySpare`: the window that the op must leave as it is, if this has axes.
  Span<Axis> sparedWindow(Use dest) const { return decisions.of(dest).spared; }

  /// The buffer of an operand as a `type`: cast if that is certain to hold, and otherwise copied.
  BUFINFER_APART Value fit(Use use, MemRefType type) {
    return fit(use, operand(use.op(), use.index()), type);
  }

  /// The buffer of an operand, copied to a plain allocation if its layout has no strides.
  Value withStrides(Use use) {
    const Value buffer = operand(use.op(), use.index());
    const MemRefType type = buffer.type().asMemRef();
    return type.hasStrides() || !type.isRanked() ? buffer
                                                 : fit(use, buffer, copyType(context(), type));
  }

  /// The buffer of an operand, copied unless it is known to have the identity layout.
  Value contiguous(Use use) {
    const Value buffer = operand(use.op(), use.index());
    const MemRefType plain = copyType(context(), buffer.type().asMemRef());
    return plain.isRanked() || rankedOrigin(buffer).type().asMemRef().isIdentity()
               ? fit(use, buffer, plain)
               : force(use, buffer, plain);
  }

protected:
  Rewriter(const Decisions &planned, Module &to, const BufferOps &bufferOps)
      : BufferBuilder(*planned.storage(), to, bufferOps), decisions(planned) {}
  ~Rewriter() = default;

  BUFINFER_APART Value fit(Use use, Value buffer, MemRefType type) {
    return isCertainCast(buffer.type().asMemRef(), type) ? cast(buffer, type)
                                                         : force(use, buffer, type);
  }

  /// A copy that is not in the plan parts a result from the buffer that the plan takes it to be in.
  BUFINFER_APART Value force(Use use, Value buffer, MemRefType type) {
    if (decisions.plan().reliesOnAliasOf(decisions.tokenOf(use.op()), use.index()))
      fail(use.op(),
           detail::concat({"the rewrite of '", use.op().name(), "' copies operand #", use.index(),
                           " for its layout, so its effects must state that demand"}));
    return duplicate(use, buffer, type, Placement::Copied);
  }

  /// A new buffer of `type` with the sizes of `buffer` and, if it is `Copied`, its contents.
  BUFINFER_APART Value duplicate(Use use, Value buffer, MemRefType type, Placement placement) {
    if (!type.isRanked())
      return duplicateUnranked(use, buffer, type, placement);
    const Value made = allocate(type, dynamicSizes(buffer, type));
    if (placement == Placement::Copied)
      copyTensor(use.value(), buffer, made);
    return made;
  }

  const Decisions &decisions;
  bool refills = true;

private:
  /// The buffer that an unranked one was cast from, as far as that can be seen.
  static Value rankedOrigin(Value buffer) {
    while (!buffer.type().isRanked() && buffer.definingOp().has(kPure) &&
           buffer.owner().operands().size() == 1)
      buffer = buffer.owner().operand(0);
    return buffer;
  }

  /// Where the ranked buffer that it was cast from can be seen, that one is copied, which is
  /// faster.
  Value duplicateUnranked(Use use, Value buffer, MemRefType type, Placement placement) {
    if (const Value ranked = rankedOrigin(buffer); ranked.type().is(Kind::MemRef))
      return cast(
          duplicate(use, ranked, context().memrefLike(ranked.type(), {}, type.space()), placement),
          type);
    const Value made = ops.allocateUnranked(*this, type, buffer);
    if (placement == Placement::Copied)
      copy(buffer, made);
    return made;
  }
};

} // namespace bufinfer
