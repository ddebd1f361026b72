// A builder that can allocate, copy and cast buffers of any type, with the ops of a `BufferOps`.
#pragma once

#include "bufinfer/rewrite/buffer_ops.hpp"
#include "bufinfer/rewrite/cloner.hpp"
#include "bufinfer/support/result.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer {

class BufferBuilder : public detail::Cloner {
public:
  /// An index constant.
  Value index(std::int64_t value) { return discardable(ops.index(*this, value)); }

  /// The size of one dimension of a new buffer.
  Value size(Value buffer, std::size_t dim) {
    const Ints shape = buffer.type().shape();
    if (dim < shape.size() && shape[dim] != kDynamic)
      return index(shape[dim]);
    if (const std::uint32_t first = firstSizeOf.lookup(buffer.id().index);
        first != 0 && dim < shape.size())
      return sizesGiven[first - 1 + countDynamic(shape.first(dim))];
    return discardable(ops.dim(*this, buffer, index(static_cast<std::int64_t>(dim))));
  }

  /// The sizes of `buffer` in the dimensions that are dynamic in `type`.
  std::vector<Value> dynamicSizes(Value buffer, Type type) {
    std::vector<Value> sizes;
    for (std::size_t dim = 0; dim < type.rank(); ++dim)
      if (type.shape()[dim] == kDynamic)
        sizes.push_back(size(buffer, dim));
    return sizes;
  }

  /// A new buffer of any ranked type.
  BUFINFER_HOT Value allocate(MemRefType type, Values dynamicSizes = {}) {
    const MemRefType plain = copyType(context(), type);
    if (isCertainCast(plain, type))
      return cast(discardable(allocateExactly(plain, dynamicSizes)), type);
    return type.hasStrides() ? ops.allocateStrided(*this, type, dynamicSizes)
                             : allocateExactly(type, dynamicSizes);
  }

  /// Whether new ops lie in a function, and so may allocate on its stack.
  bool hasStack() const { return isInFunction; }

  void copy(Value from, Value to) { ops.copy(*this, from, to); }

  /// Nothing is built if `buffer` has the type already.
  Value cast(Value buffer, MemRefType type) {
    return buffer.type() == type ? buffer : discardable(ops.cast(*this, buffer, type));
  }

  /// Ends the rewrite with an error at `op`.
  BUFINFER_APART void fail(Op op, std::string_view message) { failAt(op.location(), message); }
  /// Ends the rewrite with an error at the op that is being rewritten.
  BUFINFER_APART void fail(std::string_view message) { failAt(input.locate(position), message); }

protected:
  BufferBuilder(const detail::Storage &from, Module &to, const BufferOps &bufferOps)
      : Cloner(from, to), ops(bufferOps) {}

  BUFINFER_APART void failAt(Location location, std::string_view message) {
    if (!error)
      error = detail::errorAt(std::move(location), {message});
  }

  const BufferOps &ops;
  SharedDiagnostic error;
  bool isInFunction = true;

private:
  /// Holds a user's callback to the type that was predicted.
  Value allocateExactly(MemRefType type, Values dynamicSizes) {
    const Value made = ops.allocate(*this, type, dynamicSizes);
    if (made.type() != type || made.storage() != &editor.store) {
      fail(detail::concat({"the allocation callback gave no new '", type, "'"}));
    } else if (!dynamicSizes.empty() && dynamicSizes.size() == countDynamic(type.shape())) {
      firstSizeOf[made.id().index] = sizesGiven.size() + 1;
      for (const Value given : dynamicSizes)
        sizesGiven.push_back(given);
    }
    return made;
  }

  // The dynamic sizes of each allocation, so that one which only lends its sizes can be dropped.
  SideTable<std::uint32_t> firstSizeOf; ///< By value, plus one.
  detail::Vector<Value> sizesGiven;
};

} // namespace bufinfer
