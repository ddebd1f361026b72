// The factory and owner of types and attributes.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/types/interner.hpp"
#include "bufinfer/types/map_strides.hpp"
#include "bufinfer/types/type.hpp"

#include <array>
#include <atomic>

namespace bufinfer {

/// One entry of a dictionary. An entry with a null value is left out.
struct NamedAttribute {
  std::string_view name;
  Attribute value;
};

/// Handles stay valid as long as their context. Several threads may use one context at once.
/// A request that makes no sense, such as a negative size, gives a null handle.
class Context {
public:
  Context() = default;
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context() = default;

  Type index() const { return indexType; }
  Type i1() const { return i1Type; }
  Type i32() const { return i32Type; }
  Type i64() const { return i64Type; }
  Type f32() { return scalar("f32"); }

  /// The builtin scalar that MLIR spells `name`, such as `i8`, `ui16`, `bf16` or `index`.
  BUFINFER_APART Type scalar(std::string_view name) {
    if (name == "index")
      return Type(interner.intern(Kind::Index, {}, {}, name));
    if (name == "none")
      return opaqueType(name);
    if (const std::int64_t bits = floatWidth(name); bits != 0)
      return Type(interner.intern(Kind::Float, {bits}, {}, name));
    const std::size_t prefix = name.starts_with("si") || name.starts_with("ui") ? 2 : 1;
    if (name.size() <= prefix || name[prefix - 1] != 'i' || !detail::isDigit(name[prefix]))
      return {};
    std::int64_t bits = 0;
    const char *end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + prefix, end, bits);
    if (error != std::errc() || stop != end || bits >= (1 << 24))
      return {};
    return Type(
        interner.intern(Kind::Integer, {bits}, {}, detail::concat({name.substr(0, prefix), bits})));
  }

  /// A type that only its host understands, such as its own element type.
  Type opaqueType(std::string_view spelling, HostHandle host = 0) {
    return Type(interner.intern(Kind::OpaqueType, {std::int64_t(host)}, {}, spelling));
  }

  Type complex(Type element) { return shaped<Type>(Kind::Complex, {}, {}, {element.raw()}); }
  Type tuple(Span<Type> members) { return Type(compound(Kind::Tuple, {}, members)); }
  Type function(Span<Type> inputs, Span<Type> results) {
    return Type(compound(Kind::Function, {std::int64_t(inputs.size())}, inputs, results));
  }

  Type vector(Ints shape, Type element, std::uint64_t scalableDims = 0) {
    Dims numbers(shape);
    numbers.push_back(static_cast<std::int64_t>(scalableDims));
    return shaped<Type>(Kind::Vector, shape, numbers, {element.raw()});
  }

  TensorType tensor(Ints shape, Type element, Attribute encoding = {}) {
    return shaped<TensorType>(Kind::Tensor, shape, shape, {element.raw(), encoding.raw()});
  }
  TensorType unrankedTensor(Type element) {
    return shaped<TensorType>(Kind::UnrankedTensor, {}, {}, {element.raw()});
  }

  BUFINFER_HOT MemRefType memref(Ints shape, Type element, Layout layout = {},
                                 Attribute space = {}) {
    const std::size_t rank = shape.size();
    if (rank > limits::kRank || (space && !isMemorySpace(space)) ||
        (layout.map.is(Kind::AffineMap) && layout.map.numDims() != rank))
      return {};
    Dims derived;
    deriveStrides(shape, layout, derived);
    if (layout.strides.size() != rank)
      return {};
    std::array<std::int64_t, (2 * limits::kRank) + 2> numbers; // NOLINT(*-member-init)
    for (std::size_t i = 0; i < rank; ++i) {
      numbers[i] = shape[i];
      numbers[rank + i] = layout.strides[i];
    }
    numbers[2 * rank] = layout.offset;
    numbers[(2 * rank) + 1] = static_cast<std::int64_t>(layout.kind);
    return shaped<MemRefType>(Kind::MemRef, shape, {numbers.data(), (2 * rank) + 2},
                              {element.raw(), plainIfZero(space).raw(), layout.map.raw()});
  }
  BUFINFER_APART MemRefType unrankedMemRef(Type element, Attribute space = {}) {
    if (!isMemorySpace(space))
      return {};
    return shaped<MemRefType>(Kind::UnrankedMemRef, {}, {},
                              {element.raw(), plainIfZero(space).raw()});
  }
  /// The memref with the shape and element type of `like`. An unranked one has no layout.
  MemRefType memrefLike(Type like, Layout layout = {}, Attribute space = {}) {
    if (!like.isRanked())
      return unrankedMemRef(like.element(), space);
    if (layout.kind != LayoutKind::Identity || space)
      return memref(like.shape(), like.element(), layout, space);
    return plainMemRef(like);
  }
  /// The same with the identity layout and no space; null unless `like` is ranked.
  MemRefType plainMemRef(Type like) {
    const detail::Node &node = like.node();
    const detail::Node *plain =
        node.interner == &interner
            ? std::atomic_ref(node.plainBuffer).load(std::memory_order_acquire)
            : nullptr;
    return plain ? MemRefType(plain) : makePlainMemRef(like);
  }
  /// The tensor with the shape and element type of `like`.
  TensorType tensorLike(Type like) {
    return like.isRanked() ? tensor(like.shape(), like.element()) : unrankedTensor(like.element());
  }
  /// `like` with another element type; `element` itself if `like` is not shaped.
  BUFINFER_APART Type withElement(Type like, Type element) {
    if (like.is(Kind::Vector))
      return vector(like.shape(), element, like.scalableDims());
    if (like.is(Kind::Tensor))
      return tensor(like.shape(), element, like.asTensor().encoding());
    if (const MemRefType buffer = like.asMemRef())
      return like.isRanked() ? memref(like.shape(), element, buffer.layout(), buffer.space())
                             : unrankedMemRef(element, buffer.space());
    return like.isTensor() ? unrankedTensor(element) : element;
  }

  Attribute unit() const { return unitAttr; }
  /// An integer, of type `i64` unless another is given.
  Attribute integer(std::int64_t value, Type type = {}) {
    return make(Kind::Int, {value}, {(type ? type : i64()).raw()});
  }
  Attribute boolean(bool value) { return integer(value ? 1 : 0, i1()); }
  Attribute string(std::string_view text, Type type = {}) {
    return make(Kind::String, {}, {type.raw()}, text);
  }
  Attribute symbol(std::string_view name, Attribute nested = {}) {
    return make(Kind::Symbol, {}, {nested.raw()}, name);
  }
  Attribute array(Span<Attribute> elements) {
    return Attribute(compound(Kind::Array, {}, elements));
  }
  /// `array<i64: ...>`, unless another element type is given.
  Attribute ints(Ints numbers, Type element = {}) {
    return make(Kind::IntArray, numbers, {(element ? element : i64()).raw()});
  }
  Attribute typeAttr(Type type) {
    return type ? make(Kind::TypeAttr, {}, {type.raw()}) : Attribute();
  }
  Attribute strided(Ints strides, std::int64_t offset) {
    Dims numbers(strides);
    numbers.push_back(offset);
    return strides.size() <= limits::kRank ? make(Kind::Strided, numbers, {}) : Attribute();
  }
  Attribute affineMap(std::size_t dims, std::size_t symbols, Span<AffineExpr> results) {
    return Attribute(
        compound(Kind::AffineMap, {std::int64_t(dims), std::int64_t(symbols)}, results));
  }
  /// An attribute kept as its text, such as `dense<1.0>`, or a host's own memory space or layout.
  Attribute opaqueAttr(std::string_view spelling, Type type = {}, HostHandle host = 0) {
    return make(Kind::Opaque, {std::int64_t(host)}, {type.raw()}, spelling);
  }

  /// The entries of `base`, with `entries` added, replaced or (if null) removed. No entries give
  /// the null attribute.
  BUFINFER_HOT Attribute dictionary(Span<NamedAttribute> entries, Attribute base = {}) {
    std::array<const detail::Node *, 32> few; // NOLINT(*-member-init)
    const std::size_t most = 2 * (entries.size() + base.numEntries());
    detail::Vector<const detail::Node *> many(most > few.size() ? most : 0);
    const detail::Node **parts = many.empty() ? few.data() : many.data();
    std::size_t size = 0;
    const auto add = [&](const detail::Node *name, Attribute value) {
      parts[size++] = name;
      parts[size++] = value.raw();
    };
    for (std::size_t i = 0; i < base.numEntries(); ++i)
      if (!detail::anyOf(entries,
                         [&](const NamedAttribute &e) { return e.name == base.entryName(i); }))
        add(base.node().parts[2 * i], base.entryValue(i));
    for (const NamedAttribute &entry : entries)
      if (entry.value)
        add(literal(entry.name).raw(), entry.value);
    return size == 0 ? Attribute() : make(Kind::Dictionary, {}, {parts, size});
  }

  /// The same as `string(name)`. If that is a literal, as most names are, it is found again
  /// by its address.
  Attribute literal(std::string_view name) {
    const std::size_t slot = detail::hashPointer(0, name.data()) % recentNames.size();
    const detail::Node *node = recentNames[slot].load(std::memory_order_acquire);
    return node && detail::sameText(node->text, name) ? Attribute(node) : otherLiteral(name, slot);
  }

  /// `{}`, where an attribute must stand.
  Attribute emptyDictionary() { return make(Kind::Dictionary, {}, {}); }

  /// False for a type or attribute that is, or has a part that is, of another context.
  bool owns(detail::Handle thing) const { return !thing || thing.node().interner == &interner; }

  /// For the library's own readers, which build nodes directly.
  detail::Interner &nodes() { return interner; }

private:
  using Parts = Span<const detail::Node *>;

  Attribute make(Kind kind, Ints numbers, Parts parts, std::string_view text = {}) {
    return Attribute(interner.intern(kind, numbers, parts, text));
  }

  /// A name may also lie beside its slot, so that two with one slot do not keep evicting each
  /// other.
  BUFINFER_HOT Attribute otherLiteral(std::string_view name, std::size_t slot) {
    std::atomic<const detail::Node *> &beside = recentNames[slot ^ 1U];
    const detail::Node *node = beside.load(std::memory_order_acquire);
    if (!node || !detail::sameText(node->text, name)) {
      node = string(name).raw();
      if (const detail::Node *evicted = recentNames[slot].exchange(node, std::memory_order_acq_rel))
        beside.store(evicted, std::memory_order_release);
    }
    return Attribute(node);
  }

  BUFINFER_HOT MemRefType makePlainMemRef(Type like) {
    const MemRefType made = like.isRanked() ? memref(like.shape(), like.element()) : MemRefType();
    if (like.node().interner == &interner)
      std::atomic_ref(like.node().plainBuffer).store(made.raw(), std::memory_order_release);
    return made;
  }

  template <class T> T shaped(Kind kind, Ints shape, Ints numbers, Parts parts) {
    for (const std::int64_t size : shape)
      if (size < 0 && size != kDynamic)
        return {};
    if (!parts[0] || shape.size() > limits::kRank)
      return {};
    return T(interner.intern(kind, numbers, parts, {}, shape.size()));
  }

  template <class T>
  BUFINFER_APART const detail::Node *compound(Kind kind, Ints numbers, Span<T> first,
                                              Span<T> second = {}) {
    detail::Vector<const detail::Node *> parts;
    parts.reserve(first.size() + second.size());
    for (const Span<T> handles : {first, second})
      for (const T handle : handles) {
        if (!handle)
          return nullptr;
        parts.push_back(handle.raw());
      }
    return interner.intern(kind, numbers, parts);
  }

  /// Fills in the strides that an identity layout or a map implies.
  static void deriveStrides(Ints shape, Layout &layout, Dims &strides) {
    if (layout.kind == LayoutKind::Identity || isIdentityMap(layout.map)) {
      strides.assign(shape.size(), 1);
      for (std::size_t i = shape.size(); i > 1; --i) // As in MLIR, an empty size gives `?`.
        strides[i - 2] = shape[i - 1] > 0 ? mulOrDynamic(strides[i - 1], shape[i - 1]) : kDynamic;
      layout = {LayoutKind::Identity, strides};
    } else if (layout.kind == LayoutKind::Map) {
      strides.assign(shape.size(), 0);
      std::int64_t offset = 0;
      layout = detail::stridesOfMap(layout.map, strides, offset)
                   ? Layout::of(layout.map, strides, offset)
                   : Layout{LayoutKind::Map, Layout::dynamic(shape.size()).strides, kDynamic,
                            layout.map};
    }
  }

  static Attribute plainIfZero(Attribute space) {
    return space.is(Kind::Int) && space.integer() == 0 ? Attribute() : space;
  }

  /// Zero if `name` is not a float type.
  static std::int64_t floatWidth(std::string_view name) {
    struct Float {
      std::string_view name;
      std::int64_t bits;
    };
    static constexpr std::array<Float, 18> floats{{{"f32", 32},
                                                   {"f16", 16},
                                                   {"f64", 64},
                                                   {"bf16", 16},
                                                   {"tf32", 19},
                                                   {"f80", 80},
                                                   {"f128", 128},
                                                   {"f8E5M2", 8},
                                                   {"f8E4M3", 8},
                                                   {"f8E4M3FN", 8},
                                                   {"f8E5M2FNUZ", 8},
                                                   {"f8E4M3FNUZ", 8},
                                                   {"f8E3M4", 8},
                                                   {"f8E8M0FNU", 8},
                                                   {"f8E4M3B11FNUZ", 8},
                                                   {"f6E2M3FN", 6},
                                                   {"f6E3M2FN", 6},
                                                   {"f4E2M1FN", 4}}};
    for (const Float &type : floats)
      if (type.name == name)
        return type.bits;
    return 0;
  }

  detail::Interner interner;
  std::array<std::atomic<const detail::Node *>, 128> recentNames{};
  Type indexType = scalar("index");
  Type i1Type = scalar("i1");
  Type i32Type = scalar("i32");
  Type i64Type = scalar("i64");
  Attribute unitAttr = make(Kind::Unit, {}, {});
};

} // namespace bufinfer
