// A dialect that the pass and the adaptor know only by its `BufferizableOpInterface`.
#pragma once

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

namespace toy {

using namespace mlir;
using namespace mlir::bufferization;

/// By default an op reads its operands, and its results alias nothing.
template <class Self, template <class> class... Traits>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR constructs the op classes.
class ToyOp : public Op<Self, BufferizableOpInterface::Trait, Traits...> {
public:
  using Op<Self, BufferizableOpInterface::Trait, Traits...>::Op;
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  static bool bufferizesToMemoryRead(OpOperand &, const AnalysisState &) { return true; }
  static bool bufferizesToMemoryWrite(OpOperand &, const AnalysisState &) { return false; }
  static AliasingValueList getAliasingValues(OpOperand &, const AnalysisState &) { return {}; }

protected:
  Value source(RewriterBase &rewriter, const BufferizationOptions &options,
               const BufferizationState &state) {
    return getBuffer(rewriter, (*this)->getOperand(0), options, state).value_or(Value());
  }
  MemRefType sourceType(const BufferizationOptions &options, const BufferizationState &state) {
    return cast<MemRefType>(
        bufferization::getBufferType((*this)->getOperand(0), options, state).value_or(nullptr));
  }
  LogicalResult becomes(RewriterBase &rewriter, ValueRange values) {
    replaceOpWithBufferizedValues(rewriter, *this, values);
    return success();
  }
};

/// Doubles each element in place.
struct Twice : ToyOp<Twice> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Twice)
  using ToyOp::ToyOp;
  static StringRef getOperationName() { return "toy.twice"; }

  static bool bufferizesToMemoryWrite(OpOperand &, const AnalysisState &) { return true; }
  AliasingValueList getAliasingValues(OpOperand &, const AnalysisState &) {
    return {{(*this)->getResult(0), BufferRelation::Equivalent}};
  }
  LogicalResult bufferize(RewriterBase &rewriter, const BufferizationOptions &options,
                          BufferizationState &state) {
    const Value buffer = source(rewriter, options, state);
    linalg::AddOp::create(rewriter, getLoc(), ValueRange{buffer, buffer}, buffer);
    return becomes(rewriter, buffer);
  }
};

/// Two views of a vector: its first half and its second.
struct Halves : ToyOp<Halves> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Halves)
  using ToyOp::ToyOp;
  static StringRef getOperationName() { return "toy.halves"; }

  static bool bufferizesToMemoryRead(OpOperand &, const AnalysisState &) { return false; }
  AliasingValueList getAliasingValues(OpOperand &, const AnalysisState &) {
    return {{(*this)->getResult(0), BufferRelation::Unknown},
            {(*this)->getResult(1), BufferRelation::Unknown}};
  }
  FailureOr<BufferLikeType> getBufferType(Value value, const BufferizationOptions &options,
                                          const BufferizationState &state, SmallVector<Value> &) {
    const MemRefType whole = sourceType(options, state);
    const std::int64_t half = whole.getDimSize(0) / 2;
    const std::int64_t start = half * cast<OpResult>(value).getResultNumber();
    return cast<BufferLikeType>(memref::SubViewOp::inferResultType(
        whole, ArrayRef(start), ArrayRef(half), ArrayRef<std::int64_t>{1}));
  }
  LogicalResult bufferize(RewriterBase &rewriter, const BufferizationOptions &options,
                          BufferizationState &state) {
    const Value whole = source(rewriter, options, state);
    const std::int64_t half = cast<MemRefType>(whole.getType()).getDimSize(0) / 2;
    SmallVector<Value> views;
    for (const std::int64_t start : {std::int64_t{0}, half})
      views.push_back(memref::SubViewOp::create(rewriter, getLoc(), whole, ArrayRef(start),
                                                ArrayRef(half), ArrayRef<std::int64_t>{1}));
    return becomes(rewriter, views);
  }
};

/// A transposed view of a matrix. It calls itself equivalent, as views of a whole buffer often do.
struct Transposed : ToyOp<Transposed> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Transposed)
  using ToyOp::ToyOp;
  static StringRef getOperationName() { return "toy.transposed"; }

  static bool bufferizesToMemoryRead(OpOperand &, const AnalysisState &) { return false; }
  AliasingValueList getAliasingValues(OpOperand &, const AnalysisState &) {
    return {{(*this)->getResult(0), BufferRelation::Equivalent}};
  }
  FailureOr<BufferLikeType> getBufferType(Value, const BufferizationOptions &options,
                                          const BufferizationState &state, SmallVector<Value> &) {
    const MemRefType from = sourceType(options, state);
    const auto [strides, offset] = from.getStridesAndOffset();
    return cast<BufferLikeType>(
        MemRefType::get({from.getDimSize(1), from.getDimSize(0)}, from.getElementType(),
                        StridedLayoutAttr::get(getContext(), offset, {strides[1], strides[0]}),
                        from.getMemorySpace()));
  }
  LogicalResult bufferize(RewriterBase &rewriter, const BufferizationOptions &options,
                          BufferizationState &state) {
    const AffineMap swap = AffineMap::getPermutationMap(ArrayRef<unsigned>{1, 0}, getContext());
    const Value view = memref::TransposeOp::create(
        rewriter, getLoc(), source(rewriter, options, state), AffineMapAttr::get(swap));
    return becomes(rewriter, view);
  }
};

/// A copy in memory space 1. It rewrites itself into another op on tensors.
struct Upload : ToyOp<Upload> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Upload)
  using ToyOp::ToyOp;
  static StringRef getOperationName() { return "toy.upload"; }

  IntegerAttr space() { return Builder(getContext()).getI64IntegerAttr(1); }
  static bool bufferizesToAllocation(Value) { return true; }
  FailureOr<BufferLikeType> getBufferType(Value value, const BufferizationOptions &,
                                          const BufferizationState &, SmallVector<Value> &) {
    return cast<BufferLikeType>(
        getMemRefTypeWithStaticIdentityLayout(cast<TensorType>(value.getType()), space()));
  }
  LogicalResult bufferize(RewriterBase &rewriter, const BufferizationOptions &,
                          BufferizationState &) {
    const Value from = (*this)->getOperand(0);
    auto copy = AllocTensorOp::create(rewriter, getLoc(), cast<RankedTensorType>(from.getType()),
                                      ValueRange(), from);
    copy.setMemorySpaceAttr(space());
    rewriter.replaceOp(*this, copy);
    return success();
  }
};

struct Yield : ToyOp<Yield, OpTrait::IsTerminator> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Yield)
  using ToyOp::ToyOp;
  static StringRef getOperationName() { return "toy.yield"; }

  AliasingValueList getAliasingValues(OpOperand &, const AnalysisState &) {
    return {{(*this)->getParentOp()->getResult(0), BufferRelation::Equivalent}};
  }
  static LogicalResult bufferize(RewriterBase &, const BufferizationOptions &,
                                 BufferizationState &) {
    return success();
  }
};

/// Runs its region once on its operand, and gives what that yields.
struct Scope : ToyOp<Scope> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Scope)
  using ToyOp::ToyOp;
  static StringRef getOperationName() { return "toy.scope"; }

  Block &body() { return (*this)->getRegion(0).front(); }
  static bool isWritable(Value, const AnalysisState &) { return true; }
  AliasingValueList getAliasingValues(OpOperand &, const AnalysisState &) {
    return {{body().getArgument(0), BufferRelation::Equivalent}};
  }
  AliasingOpOperandList getAliasingOpOperands(Value value, const AnalysisState &) {
    Operation *from = isa<OpResult>(value) ? body().getTerminator() : getOperation();
    return {{&from->getOpOperand(0), BufferRelation::Equivalent}};
  }
  LogicalResult bufferize(RewriterBase &rewriter, const BufferizationOptions &,
                          BufferizationState &) {
    Operation *yield = body().getTerminator();
    rewriter.inlineBlockBefore(&body(), *this, (*this)->getOperands());
    rewriter.replaceOp(*this, yield->getOperands());
    rewriter.eraseOp(yield);
    return success();
  }
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  static StringRef getDialectNamespace() { return "toy"; }

  explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, TypeID::get<ToyDialect>()) {
    addOperations<Twice, Halves, Transposed, Upload, Scope, Yield>();
  }
};

} // namespace toy
