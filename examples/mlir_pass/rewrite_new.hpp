// Rewrites the upstream ops that make a new tensor.
#pragma once

#include "globals.hpp"
#include "rewriter.hpp"

#include <mlir/Dialect/Tensor/IR/Tensor.h>

namespace bufinfer_mlir {

/// A `linalg.generic` with parallel loops. `body` gets the elements, and gives those of `outputs`.
inline void
buildGeneric(Rewriter &r, mlir::ValueRange inputs, mlir::ValueRange outputs,
             llvm::ArrayRef<mlir::AffineMap> maps,
             llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::ValueRange)> body) {
  const llvm::SmallVector loops(maps[0].getNumDims(), mlir::utils::IteratorType::parallel);
  // The callback's builder is `r.builder`, moved into the body.
  r.create<mlir::linalg::GenericOp>(
      inputs, outputs, maps, loops,
      [&](mlir::OpBuilder &, mlir::Location, mlir::ValueRange elements) {
        r.create<mlir::linalg::YieldOp>(body(elements));
      });
}

inline mlir::AffineMap identityMapOf(Rewriter &r, mlir::Value buffer) {
  return r.builder.getMultiDimIdentityMap(r.typeOf(buffer).rank());
}

/// The buffer of the `ml_program.global` that `op` names. Its own rewrite gives it the plain space.
inline mlir::Value globalOf(Rewriter &r, mlir::Operation *op, bufinfer::Type like) {
  return r.discardable(r.create<mlir::memref::GetGlobalOp>(
      r.ranked(r.program.types.context().memrefLike(like)),
      op->getAttrOfType<mlir::SymbolRefAttr>("global").getLeafReference().getValue()));
}

/// For one op whose operands are buffers already.
class NewTensorRewrite {
public:
  NewTensorRewrite(Rewriter &rewriter, mlir::Operation *old)
      : r(rewriter), op(old), value(rewriter.numberOf(old->getResult(0))),
        type(rewriter.madeType(value)) {}

  void rewrite(OpKind kind, Globals &globals) {
    if (!r.plan.value(value).isUnused)
      r.define(value, build(kind, globals));
  }

private:
  mlir::Value build(OpKind kind, Globals &globals) {
    using enum OpKind;
    switch (kind) {
    case Empty:
      return r.newBuffer(value, op->getOperands());
    case AllocTensor:
      return allocTensor(mlir::cast<mlir::bufferization::AllocTensorOp>(op));
    case Constant:
      return constant(mlir::cast<mlir::arith::ConstantOp>(op), globals);
    case GlobalLoad:
      return globalLoad();
    case FromElements:
      return fromElements();
    case Splat: {
      const mlir::Value buffer = r.newBuffer(value, op->getOperands().drop_front());
      r.fill(op->getOperand(0), buffer);
      r.slot(value).uniform = op;
      return buffer;
    }
    case Generate:
      return fillFromBody(r.newBuffer(value, op->getOperands()));
    case Pad:
      return pad(mlir::cast<mlir::tensor::PadOp>(op));
    case Concat:
      return concat(mlir::cast<mlir::tensor::ConcatOp>(op).getDim());
    default:
      return elementwise();
    }
  }

  mlir::Value newBufferLike(std::uint32_t result, mlir::Value like) {
    return r.newBuffer(result, r.dynamicSizes(r.madeType(result),
                                              [&](unsigned dim) { return r.size(like, dim); }));
  }

  mlir::Value allocTensor(mlir::bufferization::AllocTensorOp alloc) {
    if (alloc.getCopyMutable().empty())
      return r.newBuffer(value, alloc.getDynamicSizes());
    const mlir::Value buffer = newBufferLike(value, op->getOperand(0));
    r.copy(op->getOperand(0), buffer);
    return buffer;
  }

  mlir::Value constant(mlir::arith::ConstantOp constant, Globals &globals) {
    const auto elements = mlir::cast<mlir::ElementsAttr>(constant.getValue());
    const mlir::MemRefType plain = r.ranked(copyType(r.program.types.context(), type));
    const mlir::StringAttr name = globals.nameFor(op, elements, plain);
    if (!name) {
      r.fail("a constant needs a symbol table around it, for its global");
      return r.standIn(type);
    }
    if (mlir::isa<mlir::SplatElementsAttr>(elements) && !elements.empty() &&
        plain.getElementType().isSignlessIntOrIndexOrFloat())
      r.slot(value).uniform = op;
    return r.cast(r.discardable(r.create<mlir::memref::GetGlobalOp>(
                      plain, mlir::FlatSymbolRefAttr::get(name))),
                  type);
  }

  /// A mutable global is copied, so that the tensor keeps its value when the global is stored to.
  mlir::Value globalLoad() {
    const mlir::Value global = globalOf(r, op, type);
    if (r.program.constantLoads.contains(op) && isCertainCast(r.typeOf(global), type))
      return r.cast(global, type);
    const mlir::Value buffer = newBufferLike(value, global);
    r.copy(global, buffer);
    return buffer;
  }

  mlir::Value fromElements() {
    const mlir::Value buffer = r.newBuffer(value);
    llvm::SmallVector<mlir::Value> constants;
    llvm::SmallVector<mlir::Value> position(type.rank());
    for (mlir::OpOperand &element : op->getOpOperands()) {
      std::int64_t rest = element.getOperandNumber();
      for (std::size_t dim = type.rank(); dim-- > 0; rest /= type.shape()[dim]) {
        const std::int64_t at = rest % type.shape()[dim];
        if (std::cmp_equal(at, constants.size()))
          constants.push_back(r.constant(at));
        position[dim] = constants[at];
      }
      r.create<mlir::memref::StoreOp>(element.get(), buffer, position);
    }
    return buffer;
  }

  mlir::Block &body() { return op->getRegion(0).front(); }

  /// Moves the body's ops to the builder's position, and gives the element that it yields.
  mlir::Value inlineBody() {
    r.builder.getBlock()->getOperations().splice(r.builder.getInsertionPoint(),
                                                 body().getOperations(), body().begin(),
                                                 body().back().getIterator());
    return body().back().getOperand(0);
  }

  mlir::Value fillFromBody(mlir::Value buffer) {
    if (yieldsOneElement(body())) {
      r.fill(inlineBody(), buffer);
      return buffer;
    }
    buildGeneric(r, {}, buffer, identityMapOf(r, buffer), [&](mlir::ValueRange) {
      for (mlir::BlockArgument position : body().getArguments())
        if (!position.use_empty())
          position.replaceAllUsesWith(r.loopIndex(position.getArgNumber()));
      return llvm::SmallVector{inlineBody()};
    });
    return buffer;
  }

  /// Null if it is certain to be empty. Negative padding, or a mix of static and dynamic sizes,
  /// lets an op verify although the window cannot fit.
  mlir::Value partOf(mlir::Value whole, const Indices &offsets, const Indices &sizes) {
    const auto shape = llvm::map_to_vector(sizes, Buffers::inType);
    for (const auto [dim, extent] : llvm::enumerate(type.shape())) {
      const std::int64_t stated = Buffers::inType(offsets[dim]);
      const std::int64_t offset = stated == bufinfer::kDynamic ? 0 : stated;
      if (offset < 0 ||
          (extent != bufinfer::kDynamic && std::max<std::int64_t>(shape[dim], 0) > extent - offset))
        r.fail("an operand does not fit into dimension " + llvm::Twine(dim) + " of the result");
      if (r.hasFailed || shape[dim] == 0 || offset == extent)
        return {};
    }
    return r.window(whole, r.program.types.context().tensor(shape, type.element()), offsets, sizes,
                    Indices(sizes.size(), r.number(1)));
  }

  void copyOperand(unsigned operand, mlir::Value whole, const Indices &offsets) {
    if (r.skipsCopy(operand))
      return;
    if (const mlir::Value part = partOf(whole, offsets, r.sizes(op->getOperand(operand))))
      r.copy(op->getOperand(operand), part);
  }

  mlir::Value pad(mlir::tensor::PadOp pad) {
    const mlir::Value source = op->getOperand(0);
    const Indices low(pad.getMixedLowPad());
    const Indices high(pad.getMixedHighPad());
    const mlir::Value buffer = r.newBuffer(value, r.dynamicSizes(type, [&](unsigned dim) {
      const Index border = r.add(low[dim], high[dim]);
      return r.add(border, r.size(source, dim));
    }));
    if (!r.skipsCopy(0)) {
      copyOperand(0, fillFromBody(buffer), low);
      return buffer;
    }
    r.fillAround(inlineBody(), buffer, pad.getStaticLow(), r.typeOf(source).shape());
    return buffer;
  }

  mlir::Value concat(unsigned along) {
    Indices starts{r.number(0)};
    for (const mlir::Value input : op->getOperands())
      starts.push_back(r.add(starts.back(), r.size(input, along)));
    const mlir::Value buffer = r.newBuffer(value, r.dynamicSizes(type, [&](unsigned dim) {
      return dim == along ? starts.back() : r.size(op->getOperand(0), dim);
    }));
    Indices offsets(type.rank(), r.number(0));
    for (unsigned i = 0; i < op->getNumOperands(); ++i) {
      offsets[along] = starts[i];
      copyOperand(i, buffer, offsets);
    }
    return buffer;
  }

  /// The op itself goes into a `linalg.generic`. An operand that is no tensor is the same for each
  /// element.
  mlir::Value elementwise() {
    const auto uses = r.uses();
    llvm::SmallVector<mlir::Value> inputs;
    for (const TensorUse &use : uses)
      inputs.push_back(op->getOperand(use.operand));
    llvm::SmallVector<mlir::Value> outputs;
    for (const mlir::Value result : op->getResults())
      outputs.push_back(newBufferLike(r.numberOf(result), inputs[0]));
    const llvm::SmallVector maps(inputs.size() + outputs.size(), identityMapOf(r, outputs[0]));
    buildGeneric(r, inputs, outputs, maps, [&](mlir::ValueRange elements) {
      mlir::Operation *scalar = r.builder.clone(*op);
      for (const auto [use, element] : llvm::zip(uses, elements))
        scalar->setOperand(use.operand, element);
      for (mlir::Value result : scalar->getResults())
        result.setType(mlir::getElementTypeOrSelf(result));
      return llvm::SmallVector<mlir::Value>(scalar->getResults());
    });
    for (unsigned i = 1; i < outputs.size(); ++i)
      r.define(r.numberOf(op->getResult(i)), outputs[i]);
    return outputs[0];
  }

  Rewriter &r;
  mlir::Operation *op;
  std::uint32_t value; ///< The first result.
  bufinfer::MemRefType type;
};

} // namespace bufinfer_mlir
