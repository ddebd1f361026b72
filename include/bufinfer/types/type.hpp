// Handles to interned types and attributes. Two from one context are equal if their ids are.
#pragma once

#include "bufinfer/types/node.hpp"
#include "bufinfer/types/spelling.hpp"

#include <string>

namespace bufinfer {

class Type;
class TensorType;
class MemRefType;
using TypeRange = detail::NodeRange<Type>;

/// A host's own element type, memory space or layout: a pointer or a number that only it reads.
using HostHandle = std::uintptr_t;

class AffineExpr : public detail::Handle {
public:
  using Handle::Handle;
  friend bool operator==(AffineExpr a, AffineExpr b) { return a.raw() == b.raw(); }

  /// The value of a constant, or the position of a dimension or symbol.
  std::int64_t value() const { return number(0); }
  AffineExpr left() const { return AffineExpr(part(0)); }
  AffineExpr right() const { return AffineExpr(part(1)); }
  std::string str() const { return detail::spelling(raw()); }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, AffineExpr expression) {
    return out << expression.str();
  }
};

/// A constant that annotates an op or a type. Encodings and memory spaces are attributes; the
/// null attribute is the plain memory space, which is not spelled.
class Attribute : public detail::Handle {
public:
  using Handle::Handle;
  friend bool operator==(Attribute a, Attribute b) { return a.raw() == b.raw(); }

  /// The value of an integer or a boolean.
  std::int64_t integer() const { return is(Kind::Int) ? number(0) : 0; }
  /// The elements of an `array<i64: ...>`.
  Ints ints() const { return is(Kind::IntArray) ? node().ints : Ints(); }
  /// A string's value, a symbol's first name, or the text of an opaque attribute.
  std::string_view text() const { return node().text; }
  /// The type after the colon, or the one that a type attribute holds.
  Type type() const;
  /// What follows `::` in a symbol reference.
  Attribute nested() const { return Attribute(is(Kind::Symbol) ? part(0) : nullptr); }
  HostHandle host() const { return is(Kind::Opaque) ? HostHandle(number(0)) : 0; }

  /// The elements of an array.
  detail::NodeRange<Attribute> elements() const {
    return detail::NodeRange<Attribute>(is(Kind::Array) ? node().parts : Parts());
  }

  std::size_t numEntries() const { return is(Kind::Dictionary) ? node().parts.size() / 2 : 0; }
  std::string_view entryName(std::size_t i) const { return Attribute(part(2 * i)).text(); }
  Attribute entryValue(std::size_t i) const { return Attribute(part((2 * i) + 1)); }
  /// A dictionary's entry, or null.
  Attribute get(std::string_view name) const {
    const detail::Node *const *entry = node().parts.data();
    for (std::size_t left = numEntries(); left > 0; --left, entry += 2)
      if (detail::sameText(entry[0]->text, name))
        return Attribute(entry[1]);
    return {};
  }

  /// An `affine_set<...>`, which is text but for its numbers of dimensions and symbols.
  bool isIntegerSet() const { return is(Kind::Opaque) && node().ints.size() == 3; }
  std::size_t numDims() const { return affineCount(0); }
  std::size_t numSymbols() const { return affineCount(1); }
  /// The results of an affine map.
  detail::NodeRange<AffineExpr> results() const {
    return detail::NodeRange<AffineExpr>(is(Kind::AffineMap) ? node().parts : Parts());
  }

  std::string str() const { return detail::spelling(raw()); }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, Attribute attribute) {
    return out << attribute.str();
  }

private:
  using Parts = Span<const detail::Node *>;

  std::size_t affineCount(std::size_t which) const {
    if (is(Kind::AffineMap))
      return std::size_t(number(which));
    return isIntegerSet() ? std::size_t(number(which + 1)) : 0;
  }
};

class Type : public detail::Handle {
public:
  using Handle::Handle;
  friend bool operator==(Type a, Type b) { return a.raw() == b.raw(); }
  /// Whether `str()` is exactly `spelling`, as in `type == "memref<5xf32>"`.
  friend bool operator==(Type type, std::string_view spelling) { return type.str() == spelling; }

  bool isTensor() const { return is(Kind::Tensor) || is(Kind::UnrankedTensor); }
  bool isMemRef() const { return is(Kind::MemRef) || is(Kind::UnrankedMemRef); }
  bool isShaped() const { return isTensor() || isMemRef() || is(Kind::Vector); }
  bool isRanked() const { return is(Kind::Tensor) || is(Kind::MemRef) || is(Kind::Vector); }
  /// An integer such as `i32`, as opposed to `si32` and `ui32`.
  bool isSignless() const { return is(Kind::Integer) && node().text[0] == 'i'; }
  bool isBool() const { return isSignless() && width() == 1; }

  /// This type if it is a tensor, else null.
  TensorType asTensor() const;
  /// This type if it is a memref, else null.
  MemRefType asMemRef() const;

  /// The bits of an integer or a float.
  unsigned width() const { return is(Kind::Integer) || is(Kind::Float) ? unsigned(number(0)) : 0; }
  std::uint32_t rank() const { return node().rank; }
  Ints shape() const { return {node().ints.data(), rank()}; }
  bool hasStaticShape() const { return isRanked() && !node().hasDynamicSize; }
  /// The product of the shape; dynamic if it is unknown or overflows.
  std::int64_t numElements() const {
    std::int64_t product = isRanked() ? 1 : kDynamic;
    for (const std::int64_t size : shape())
      product = mulOrDynamic(product, size);
    return product;
  }
  /// The element of a shaped or complex type.
  Type element() const { return Type(isShaped() || is(Kind::Complex) ? part(0) : nullptr); }
  /// The element of a shaped type, or else this type.
  Type elementOrSelf() const { return isShaped() ? element() : *this; }
  /// Bit `i` is set if a vector's dimension `i` is scalable.
  std::uint64_t scalableDims() const {
    return is(Kind::Vector) ? std::uint64_t(number(rank())) : 0;
  }

  TypeRange inputs() const { return signature(false); }
  TypeRange results() const { return signature(true); }
  HostHandle host() const { return is(Kind::OpaqueType) ? HostHandle(number(0)) : 0; }

  /// The type as MLIR spells it.
  std::string str() const { return detail::spelling(raw()); }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, Type type) {
    return out << type.str();
  }

private:
  TypeRange signature(bool results) const {
    if (!is(Kind::Function))
      return {};
    const auto inputs = static_cast<std::size_t>(number(0));
    return TypeRange(results ? node().parts.subspan(inputs) : node().parts.first(inputs));
  }
};

class TensorType : public Type {
public:
  using Type::Type;
  Attribute encoding() const { return Attribute(part(1)); }
};

/// Where a memref's elements lie. It borrows its strides.
struct Layout {
  LayoutKind kind = LayoutKind::Identity;
  Ints strides{};
  std::int64_t offset = 0;
  Attribute map{};

  static Layout identity() { return {}; }
  static Layout strided(Ints strides, std::int64_t offset = 0) {
    return {LayoutKind::Strided, strides, offset};
  }
  /// Every stride and the offset unknown.
  static Layout dynamic(std::size_t rank) {
    static constexpr auto unknown = [] {
      std::array<std::int64_t, limits::kRank> all{};
      all.fill(kDynamic);
      return all;
    }();
    return strided({unknown.data(), rank < unknown.size() ? rank : unknown.size()}, kDynamic);
  }
  /// The layout that a `strided<...>`, an affine map or a host's own attribute states.
  static Layout of(Attribute attribute) {
    const Ints numbers = attribute.node().ints;
    if (attribute.is(Kind::Strided))
      return strided(numbers.first(numbers.size() - 1), numbers.back());
    return attribute ? Layout{LayoutKind::Map, {}, kDynamic, attribute} : identity();
  }
  /// A host's own layout that is known to have these strides.
  static Layout of(Attribute attribute, Ints strides, std::int64_t offset) {
    return {LayoutKind::StridedMap, strides, offset, attribute};
  }
};

class MemRefType : public Type {
public:
  using Type::Type;

  Attribute space() const { return Attribute(part(1)); }
  bool isIdentity() const { return isRanked() && layoutKind() == LayoutKind::Identity; }
  /// False for an unranked memref, and for a map such as `(i) -> (i mod 4)`.
  bool hasStrides() const { return isRanked() && layoutKind() != LayoutKind::Map; }
  /// One stride per dimension; all dynamic where the layout has none.
  Ints strides() const { return {node().ints.data() + rank(), rank()}; }
  std::int64_t offset() const { return isRanked() ? number(std::size_t{2} * rank()) : kDynamic; }
  Layout layout() const { return {layoutKind(), strides(), offset(), Attribute(part(2))}; }

private:
  LayoutKind layoutKind() const { return LayoutKind(number((std::size_t{2} * rank()) + 1)); }
};

inline TensorType Type::asTensor() const { return TensorType(isTensor() ? raw() : nullptr); }
inline MemRefType Type::asMemRef() const { return MemRefType(isMemRef() ? raw() : nullptr); }

inline Type Attribute::type() const {
  const bool typed = is(Kind::Int) || is(Kind::String) || is(Kind::Opaque) || is(Kind::TypeAttr) ||
                     is(Kind::IntArray);
  return Type(typed ? part(0) : nullptr);
}

/// Null, an integer, a string, a dictionary, or an attribute of a dialect or a host.
inline bool isMemorySpace(Attribute space) {
  if (!space.is(Kind::Opaque))
    return !space || space.is(Kind::Int) || space.is(Kind::String) || space.is(Kind::Dictionary);
  if (space.text().starts_with('#') || space.host() != 0)
    return true;
  for (const std::string_view builtin : {"loc", "affine_set", "array", "distinct"})
    if (space.text().starts_with(builtin) &&
        space.text().find_first_of("(<[") != std::string_view::npos)
      return false;
  return !space.type().isShaped() && !space.type().is(Kind::Float);
}

/// Whether two shaped types agree in rank, sizes and element type.
inline bool sameShapeAndElement(Type a, Type b) {
  return a.isRanked() == b.isRanked() && a.element() == b.element() && a.shape() == b.shape();
}

} // namespace bufinfer
