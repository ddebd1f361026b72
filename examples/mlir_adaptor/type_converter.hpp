// Converts between MLIR's types and bufinfer's, each type once. Memory spaces, layouts and elements
// other than numbers stay MLIR's own: bufinfer holds them as handles and gives them back untouched.
#pragma once

#include <bufinfer/infer.hpp>

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/ScopedPrinter.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>

namespace mlir_adaptor {

static_assert(mlir::ShapedType::kDynamic == bufinfer::kDynamic, "lists of sizes cross unchanged");

/// Keep one as long as its `MLIRContext`: types never change, so nothing in it goes stale.
class TypeConverter {
public:
  explicit TypeConverter(mlir::MLIRContext *host) : host(host) {}

  bufinfer::Context &context() { return types; }

  /// Null if no memref can hold its elements.
  bufinfer::Type fromMlir(mlir::Type type) {
    if (const auto known = imported.find(type); known != imported.end())
      return known->second;
    const bufinfer::Type converted = convert(type);
    imported.try_emplace(type, converted);
    return converted;
  }

  /// Numbers stay numbers, so that space 0 is the plain one and `context().integer(1)` is space 1.
  bufinfer::Attribute fromMlir(mlir::Attribute attribute) {
    if (!attribute)
      return {};
    if (const auto number = mlir::dyn_cast<mlir::IntegerAttr>(attribute))
      if (number.getType().isSignlessInteger(64) || number.getValue().isZero())
        return types.integer(number.getValue().getSExtValue());
    bufinfer::Attribute &converted = importedAttributes[attribute];
    if (!converted)
      converted = types.opaqueAttr(llvm::to_string(attribute), {}, handleOf(attribute));
    return converted;
  }

  mlir::BaseMemRefType toMlir(bufinfer::MemRefType type) {
    mlir::BaseMemRefType &converted = exported[type.id()];
    if (!converted)
      converted = convert(type);
    return converted;
  }

  mlir::TensorType toMlir(bufinfer::TensorType type) const {
    const mlir::Type element = exportedElements.lookup(type.element().id());
    if (!type.isRanked())
      return mlir::UnrankedTensorType::get(element);
    return mlir::RankedTensorType::get({type.shape().data(), type.rank()}, element,
                                       toMlir(type.encoding()));
  }

  mlir::Attribute toMlir(bufinfer::Attribute attribute) const {
    if (attribute.is(bufinfer::Kind::Int))
      return mlir::IntegerAttr::get(mlir::IntegerType::get(host, 64), attribute.integer());
    return fromHandle<mlir::Attribute>(attribute.host());
  }

private:
  template <class T> static bufinfer::HostHandle handleOf(T thing) {
    return reinterpret_cast<bufinfer::HostHandle>(thing.getAsOpaquePointer());
  }
  template <class T> static T fromHandle(bufinfer::HostHandle handle) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return T::getFromOpaquePointer(reinterpret_cast<const void *>(handle));
  }

  bufinfer::Type element(mlir::Type type) {
    bufinfer::Type &converted = importedElements[type];
    if (converted || !mlir::BaseMemRefType::isValidElementType(type))
      return converted;
    // The planner weighs buffers by their bytes, so it must know the width of a number.
    const std::string spelling = llvm::to_string(type);
    converted = types.scalar(spelling);
    if (!converted)
      converted = types.opaqueType(spelling, handleOf(type));
    exportedElements[converted.id()] = type;
    return converted;
  }

  LLVM_ATTRIBUTE_NOINLINE bufinfer::Type convert(mlir::Type type) {
    if (const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type))
      return types.tensor(tensor.getShape(), element(tensor.getElementType()),
                          fromMlir(tensor.getEncoding()));
    if (const auto tensor = mlir::dyn_cast<mlir::UnrankedTensorType>(type))
      return types.unrankedTensor(element(tensor.getElementType()));
    if (const auto buffer = mlir::dyn_cast<mlir::UnrankedMemRefType>(type))
      return types.unrankedMemRef(element(buffer.getElementType()),
                                  fromMlir(buffer.getMemorySpace()));
    if (const auto buffer = mlir::dyn_cast<mlir::MemRefType>(type)) {
      llvm::SmallVector<std::int64_t> strides;
      return types.memref(buffer.getShape(), element(buffer.getElementType()),
                          layoutOf(buffer, strides), fromMlir(buffer.getMemorySpace()));
    }
    return element(type);
  }

  /// The result may borrow `strides`.
  bufinfer::Layout layoutOf(mlir::MemRefType buffer, llvm::SmallVector<std::int64_t> &strides) {
    const mlir::MemRefLayoutAttrInterface layout = buffer.getLayout();
    if (const auto strided = mlir::dyn_cast<mlir::StridedLayoutAttr>(layout))
      return bufinfer::Layout::strided(strided.getStrides(), strided.getOffset());
    if (layout.isIdentity())
      return bufinfer::Layout::identity();
    std::int64_t offset = 0;
    return mlir::succeeded(buffer.getStridesAndOffset(strides, offset))
               ? bufinfer::Layout::of(fromMlir(layout), strides, offset)
               : bufinfer::Layout::of(fromMlir(layout));
  }

  mlir::BaseMemRefType convert(bufinfer::MemRefType type) {
    mlir::Type element = exportedElements.lookup(type.element().id());
    if (!element)
      element = fromHandle<mlir::Type>(type.element().host());
    const mlir::Attribute space = toMlir(type.space());
    if (!type.isRanked())
      return mlir::UnrankedMemRefType::get(element, space);
    return mlir::MemRefType::get({type.shape().data(), type.rank()}, element,
                                 convert(type.layout(), type.rank()), space);
  }

  mlir::MemRefLayoutAttrInterface convert(const bufinfer::Layout &layout, unsigned rank) {
    if (layout.map.host() != 0)
      return mlir::cast<mlir::MemRefLayoutAttrInterface>(toMlir(layout.map));
    if (layout.kind != bufinfer::LayoutKind::Identity)
      return mlir::StridedLayoutAttr::get(host, layout.offset, {layout.strides.data(), rank});
    // Left to itself, MLIR builds this map anew for each type, which costs more than the type.
    mlir::MemRefLayoutAttrInterface &identity = identities[rank];
    if (!identity)
      identity = mlir::AffineMapAttr::get(mlir::AffineMap::getMultiDimIdentityMap(rank, host));
    return identity;
  }

  mlir::MLIRContext *host;
  bufinfer::Context types;
  llvm::DenseMap<mlir::Type, bufinfer::Type> imported;
  llvm::SmallDenseMap<mlir::Type, bufinfer::Type> importedElements;
  llvm::DenseMap<mlir::Attribute, bufinfer::Attribute> importedAttributes;
  bufinfer::SideTable<mlir::BaseMemRefType> exported;
  bufinfer::SideTable<mlir::Type> exportedElements;
  std::array<mlir::MemRefLayoutAttrInterface, bufinfer::limits::kRank + 1> identities{};
};

} // namespace mlir_adaptor
