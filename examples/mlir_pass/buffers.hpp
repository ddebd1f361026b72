// Builds the ops that every rewrite needs: indices, allocations, copies, casts and windows. What
// turns out to be unused is removed again.
#pragma once

#include "program.hpp"

#include <bufinfer/plan/strips.hpp>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

namespace bufinfer_mlir {

/// A number, or a value that holds one.
using Index = mlir::OpFoldResult;
using Indices = llvm::SmallVector<Index, 4>;

class Buffers {
public:
  explicit Buffers(Program &rewritten)
      : builder(rewritten.root->getContext()), location(rewritten.root->getLoc()),
        types(rewritten.types), options(rewritten.options) {}

  template <class Op, class... Arguments> Op create(Arguments &&...arguments) {
    return Op::create(builder, location, std::forward<Arguments>(arguments)...);
  }

  /// `op` again, with other results. The new op takes over the regions, and the old one stays.
  mlir::Operation *rebuild(mlir::Operation *op, mlir::TypeRange results) {
    mlir::Operation *made = builder.insert(mlir::Operation::create(
        op->getLoc(), op->getName(), results, op->getOperands(), op->getRawDictionaryAttrs(),
        op->getPropertiesStorage(), op->getSuccessors(), op->getNumRegions()));
    for (const auto [from, to] : llvm::zip(op->getRegions(), made->getRegions()))
      to.takeBody(from);
    return made;
  }

  /// The first failure is reported. Building goes on, so that no caller needs to check.
  void fail(const llvm::Twine &message) {
    if (!std::exchange(hasFailed, true))
      mlir::emitError(location, message);
  }

  /// Marks the op of `value` for removal if nothing comes to use it.
  mlir::Value discardable(mlir::Value value) {
    discardables.push_back(value.getDefiningOp());
    return value;
  }
  std::size_t numDiscardables() const { return discardables.size(); }

  /// Removes the unused ones among all but the first `kept` discardable ops.
  void sweep(std::size_t kept) {
    for (; discardables.size() > kept; discardables.pop_back())
      if (discardables.back()->use_empty())
        discardables.back()->erase();
  }

  // Indices.

  Index number(std::int64_t value) {
    mlir::Attribute &known = numbers[static_cast<std::uint64_t>(value) % numbers.size()];
    if (!known || inType(known) != value)
      known = builder.getIndexAttr(value);
    return known;
  }
  static std::int64_t inType(Index index) {
    const auto known = mlir::dyn_cast<mlir::Attribute>(index);
    return known ? mlir::cast<mlir::IntegerAttr>(known).getInt() : bufinfer::kDynamic;
  }
  mlir::Value constant(std::int64_t value) {
    return discardable(create<mlir::arith::ConstantIndexOp>(value));
  }
  mlir::Value valueOf(Index index) {
    const auto value = mlir::dyn_cast<mlir::Value>(index);
    return value ? value : constant(inType(index));
  }
  Index add(Index a, Index b) {
    return fold<mlir::arith::AddIOp>(a, b, 0, bufinfer::addOrDynamic(inType(a), inType(b)));
  }
  Index multiply(Index a, Index b) {
    return fold<mlir::arith::MulIOp>(a, b, 1, bufinfer::mulOrDynamic(inType(a), inType(b)));
  }

  /// The size of a dimension. An allocation is not asked, so that it can still go unused.
  Index size(mlir::Value buffer, unsigned dim) {
    const auto type = mlir::cast<mlir::MemRefType>(buffer.getType());
    if (!type.isDynamicDim(dim))
      return number(type.getDimSize(dim));
    if (auto alloc = buffer.getDefiningOp<mlir::memref::AllocOp>())
      return alloc.getDynamicSizes()[type.getDynamicDimIndex(dim)];
    return discardable(create<mlir::memref::DimOp>(buffer, constant(dim)));
  }

  Indices sizes(mlir::Value buffer) {
    Indices all;
    for (unsigned dim = 0; dim < mlir::cast<mlir::MemRefType>(buffer.getType()).getRank(); ++dim)
      all.push_back(size(buffer, dim));
    return all;
  }

  /// What `sizeAt` gives for each dimension that is dynamic in `type`.
  llvm::SmallVector<mlir::Value> dynamicSizes(bufinfer::Type type,
                                              llvm::function_ref<Index(unsigned)> sizeAt) {
    llvm::SmallVector<mlir::Value> all;
    for (unsigned dim = 0; dim < type.rank(); ++dim)
      if (type.shape()[dim] == bufinfer::kDynamic)
        all.push_back(valueOf(sizeAt(dim)));
    return all;
  }

  // Buffers.

  bufinfer::MemRefType typeOf(mlir::Value buffer) {
    return types.fromMlir(buffer.getType()).asMemRef();
  }
  mlir::MemRefType ranked(bufinfer::MemRefType type) {
    return mlir::cast<mlir::MemRefType>(types.toMlir(type));
  }

  /// A new buffer of any ranked type.
  mlir::Value allocate(bufinfer::MemRefType type, mlir::ValueRange dynamic) {
    const bufinfer::MemRefType plain = copyType(types.context(), type);
    if (isCertainCast(plain, type))
      return cast(allocateExactly(plain, dynamic), type);
    return type.hasStrides() ? allocateStrided(type, dynamic) : allocateExactly(type, dynamic);
  }

  /// A new buffer of any type, with the sizes of `like`.
  mlir::Value allocateLike(bufinfer::MemRefType type, mlir::Value like) {
    while (!typeOf(like).isRanked() && like.getDefiningOp<mlir::memref::CastOp>())
      like = like.getDefiningOp()->getOperand(0);
    if (!typeOf(like).isRanked() && !type.isRanked())
      return allocateUnranked(type, like);
    if (!typeOf(like).isRanked())
      like = cast(like, castType(types.context(), typeOf(like), type));
    const bufinfer::MemRefType made =
        type.isRanked() ? type : types.context().memrefLike(typeOf(like), {}, type.space());
    return cast(allocate(made, dynamicSizes(made, [&](unsigned dim) { return size(like, dim); })),
                type);
  }

  void copy(mlir::Value from, mlir::Value to) {
    if (mlir::failed(options.createMemCpy(builder, location, from, to)))
      fail("the copy callback failed");
  }

  mlir::Value duplicate(mlir::Value buffer, bufinfer::MemRefType type) {
    const mlir::Value made = allocateLike(type, buffer);
    copy(buffer, made);
    return made;
  }

  void fill(mlir::Value element, mlir::Value buffer) {
    create<mlir::linalg::FillOp>(element, buffer);
  }

  /// Nothing is built if `buffer` has the type already, or was cast from it.
  mlir::Value cast(mlir::Value buffer, bufinfer::MemRefType type) {
    const mlir::Type wanted = types.toMlir(type);
    if (buffer.getType() == wanted)
      return buffer;
    if (auto earlier = buffer.getDefiningOp<mlir::memref::CastOp>();
        earlier && earlier.getSource().getType() == wanted)
      return earlier.getSource();
    return discardable(create<mlir::memref::CastOp>(wanted, buffer));
  }

  /// The window of `whole` that has the shape of `part`.
  mlir::Value window(mlir::Value whole, bufinfer::Type part, llvm::ArrayRef<Index> offsets,
                     llvm::ArrayRef<Index> extents, llvm::ArrayRef<Index> strides) {
    const auto stated = [](llvm::ArrayRef<Index> list) {
      return llvm::map_to_vector(list, inType);
    };
    const bufinfer::MemRefType type = sliceType(types.context(), typeOf(whole), part,
                                                stated(offsets), stated(extents), stated(strides));
    return discardable(
        create<mlir::memref::SubViewOp>(ranked(type), whole, offsets, extents, strides));
  }

  /// Fills all of a static buffer but a window.
  void fillAround(mlir::Value element, mlir::Value buffer, bufinfer::Ints starts,
                  bufinfer::Ints extents) {
    const auto indices = [&](bufinfer::Ints list) {
      return llvm::map_to_vector<4>(list, [&](std::int64_t n) -> Index { return number(n); });
    };
    const bufinfer::MemRefType whole = typeOf(buffer);
    const auto fillStrip = [&](bufinfer::Ints offsets, bufinfer::Ints shape) {
      if (!llvm::is_contained(shape, 0))
        fill(element, window(buffer, types.context().tensor(shape, whole.element()),
                             indices(offsets), indices(shape), Indices(shape.size(), number(1))));
    };
    bufinfer::detail::forEachStripAround(whole.shape(), starts, extents, fillStrip);
  }

  mlir::OpBuilder builder;
  mlir::Location location;
  bool hasFailed = false;

private:
  template <class Op> Index fold(Index a, Index b, std::int64_t neutral, std::int64_t known) {
    if (known != bufinfer::kDynamic)
      return number(known);
    if (inType(a) == neutral || inType(b) == neutral)
      return inType(a) == neutral ? b : a;
    const mlir::Value left = valueOf(a);
    return discardable(create<Op>(left, valueOf(b)));
  }

  mlir::Value allocateExactly(bufinfer::MemRefType planned, mlir::ValueRange dynamic) {
    const mlir::MemRefType type = ranked(planned);
    mlir::Value made =
        options.createAlloc(builder, location, type, dynamic).value_or(mlir::Value());
    if (!made || made.getType() != type) {
      fail("the allocation callback gave no '" + planned.str() + "'");
      made = create<mlir::memref::AllocOp>(type, dynamic);
    }
    if (options.allocationFn) // A callback's buffer may be the result of any op, or of none.
      return made;
    if (const unsigned numSymbols =
            planned.hasStrides() ? 0 : type.getLayout().getAffineMap().getNumSymbols()) {
      const mlir::OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPoint(made.getDefiningOp());
      made.getDefiningOp<mlir::memref::AllocOp>().getSymbolOperandsMutable().assign(
          llvm::SmallVector<mlir::Value>(numSymbols, constant(0)));
    }
    return discardable(made);
  }

  mlir::Value allocateFlat(bufinfer::MemRefType like, Index length) {
    const bufinfer::MemRefType flat =
        types.context().memref({inType(length)}, like.element(), {}, like.space());
    return allocate(flat, dynamicSizes(flat, [&](unsigned) { return length; }));
  }

  /// Static strides stay as they are. Each dynamic one steps over all that the others reach, and a
  /// dynamic offset leaves room for the negative ones.
  mlir::Value allocateStrided(bufinfer::MemRefType type, mlir::ValueRange dynamic) {
    const auto extents = mlir::getMixedValues(ranked(type).getShape(), dynamic, builder);
    Index before = number(0);
    Index length = number(1);
    for (const auto [stride, extent] : llvm::zip(type.strides(), extents)) {
      if (stride == bufinfer::kDynamic)
        continue;
      // A dynamic size may be 0, so it counts one step too many rather than a negative number.
      const Index steps = inType(extent) > 0 ? number(inType(extent) - 1) : extent;
      const Index reach = multiply(number(std::abs(stride)), steps);
      before = stride < 0 ? add(before, reach) : before;
      length = add(length, reach);
    }
    Indices strides(type.rank());
    for (std::size_t dim = type.rank(); dim-- > 0;) {
      const bool isFree = type.strides()[dim] == bufinfer::kDynamic;
      strides[dim] = isFree ? Index(valueOf(length)) : number(type.strides()[dim]);
      length = isFree ? multiply(length, extents[dim]) : length;
    }
    Index offset = valueOf(before);
    if (type.offset() != bufinfer::kDynamic) {
      if (type.numElements() != 0 && type.offset() < std::max<std::int64_t>(inType(before), 0))
        fail("cannot allocate '" + type.str() +
             "': it has elements before the start of its buffer");
      offset = number(type.offset());
      length = add(length, offset);
    }
    return discardable(create<mlir::memref::ReinterpretCastOp>(
        ranked(type), allocateFlat(type, length), offset, extents, strides));
  }

  /// A loop collects the sizes and their product, and a flat buffer is reshaped to them.
  mlir::Value allocateUnranked(bufinfer::MemRefType type, mlir::Value like) {
    using namespace mlir;
    const Value rank = create<memref::RankOp>(like);
    const Value shape =
        allocate(typeOfMlir(MemRefType::get({ShapedType::kDynamic}, builder.getIndexType())), rank);
    const Value zero = constant(0);
    const Value one = constant(1);
    auto loop = create<scf::ForOp>(
        zero, rank, one, ValueRange(one),
        [&](OpBuilder &inner, Location at, Value dim, ValueRange soFar) {
          const Value extent = memref::DimOp::create(inner, at, like, dim);
          memref::StoreOp::create(inner, at, extent, shape, dim);
          scf::YieldOp::create(inner, at,
                               arith::MulIOp::create(inner, at, soFar[0], extent).getResult());
        });
    return create<memref::ReshapeOp>(types.toMlir(type), allocateFlat(type, loop.getResult(0)),
                                     shape);
  }

  bufinfer::MemRefType typeOfMlir(mlir::Type type) { return types.fromMlir(type).asMemRef(); }

  mlir_adaptor::TypeConverter &types;
  const Options &options;
  std::vector<mlir::Operation *> discardables;
  std::array<mlir::Attribute, 61> numbers{}; ///< Recent ones: MLIR is slow to find them again.
};

} // namespace bufinfer_mlir
