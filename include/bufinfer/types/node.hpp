// The one interned record behind every type, attribute and affine expression.
#pragma once

#include "bufinfer/support/index_iterator.hpp"
#include "bufinfer/support/inlining.hpp"
#include "bufinfer/support/short_text.hpp"
#include "bufinfer/support/streams.hpp"
#include "bufinfer/types/dims.hpp"

#include <cstdint>
#include <string_view>

namespace bufinfer {

/// What a type, attribute or affine expression is. The comments give what its node holds.
enum class Kind : std::uint8_t {
  Null,
  // Types.
  Index,          ///< text
  Integer,        ///< text; ints: width
  Float,          ///< text; ints: width
  Complex,        ///< parts: element
  Tuple,          ///< parts: members
  Function,       ///< ints: number of inputs; parts: inputs, results
  Vector,         ///< ints: shape, mask of scalable dimensions; parts: element
  Tensor,         ///< ints: shape; parts: element, encoding
  UnrankedTensor, ///< parts: element
  MemRef,         ///< ints: shape, strides, offset, LayoutKind; parts: element, space, map
  UnrankedMemRef, ///< parts: element, space
  OpaqueType,     ///< text; ints: the host's handle
  // Attributes.
  Unit,
  Int,        ///< ints: value; parts: type
  String,     ///< text, with escapes decoded; parts: type or null
  Symbol,     ///< text; parts: nested symbol or null
  Array,      ///< parts: elements
  IntArray,   ///< ints: elements; parts: element type
  Dictionary, ///< parts: a name and a value for each entry
  TypeAttr,   ///< parts: type
  AffineMap,  ///< ints: number of dimensions, of symbols; parts: results
  Strided,    ///< ints: strides, offset
  Opaque,     ///< text; ints: the host's handle, a set's dimensions, symbols; parts: type or null
  // Affine expressions.
  Constant, ///< ints: value
  Dim,      ///< ints: position
  Sym,      ///< ints: position
  Add,      ///< parts: left, right; the same for those below
  Mul,
  Mod,
  FloorDiv,
  CeilDiv,
};

inline std::string_view nameOf(Kind value) {
  return detail::nameAmong(value, {"null",        "index",
                                   "integer",     "float",
                                   "complex",     "tuple",
                                   "function",    "vector",
                                   "tensor",      "unranked-tensor",
                                   "memref",      "unranked-memref",
                                   "opaque-type", "unit",
                                   "int",         "string",
                                   "symbol",      "array",
                                   "int-array",   "dictionary",
                                   "type-attr",   "affine-map",
                                   "strided",     "opaque",
                                   "constant",    "dim",
                                   "sym",         "add",
                                   "mul",         "mod",
                                   "floor-div",   "ceil-div"});
}

namespace detail {

struct Node {
  Kind kind = Kind::Null;
  bool mentionsSymbol : 1 = false; ///< Some part of it may refer to a symbol.
  bool mentionsDim : 1 = false;    ///< Some part of it is an affine dimension.
  bool hasDynamicSize : 1 = false; ///< Of a ranked shaped type.
  std::uint16_t depth = 0;         ///< Of nesting.
  std::uint32_t id = 0;            ///< Dense within its context, from 1.
  std::uint32_t rank = 0;          ///< Of a ranked shaped type.
  std::uint32_t weight = 0;        ///< Roughly the length of its spelling, saturated.
  const void *interner = nullptr;  ///< The one that holds it and all its parts, if there is one.
  /// For a ranked type, once it has been asked for: its memref with no layout and no space.
  mutable const Node *plainBuffer = nullptr;
  Ints ints{};
  Span<const Node *> parts{};
  std::string_view text{};
};

inline constexpr Node kNullNode{};

/// A pointer-sized handle to a node. A null handle answers every question with "no" or "empty".
class Handle {
public:
  constexpr Handle() = default;
  constexpr explicit Handle(const Node *node) : pointer(node) {}

  explicit operator bool() const { return pointer != nullptr; }
  Kind kind() const { return pointer ? pointer->kind : Kind::Null; }
  bool is(Kind wanted) const { return kind() == wanted; }
  /// Dense and unique within one context; 0 for null.
  std::uint32_t id() const { return node().id; }

  const Node &node() const { return pointer ? *pointer : kNullNode; }
  const Node *raw() const { return pointer; }

protected:
  const Node *part(std::size_t i) const {
    return i < node().parts.size() ? node().parts[i] : nullptr;
  }
  std::int64_t number(std::size_t i) const { return i < node().ints.size() ? node().ints[i] : 0; }

private:
  const Node *pointer = nullptr;
};

/// A list of nodes, seen as handles of type `T`.
template <class T> class NodeRange {
  struct Handles {
    const Node *const *first = nullptr;
    T operator[](std::size_t i) const { return T(first[i]); }
  };

public:
  using Iterator = IndexIterator<Handles, T>;

  NodeRange() = default;
  explicit NodeRange(Span<const Node *> list) : nodes(list) {}

  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes.size()); }
  bool empty() const { return nodes.empty(); }
  /// Null past the end.
  T operator[](std::size_t i) const { return i < nodes.size() ? T(nodes[i]) : T(); }
  Iterator begin() const { return {{nodes.data()}, 0}; }
  Iterator end() const { return {{nodes.data()}, size()}; }

private:
  Span<const Node *> nodes;
};

} // namespace detail
} // namespace bufinfer

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<bufinfer::detail::NodeRange<T>> = true;
