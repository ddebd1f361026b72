// Values, ops, blocks and regions: cheap read-only handles into a module.
//
// A handle stays valid as long as its module, through moves and edits. A null handle answers
// every question with another null or with nothing, so wrong IR never leads to undefined behaviour.
#pragma once

#include "bufinfer/ir/storage.hpp"

#include <optional>

namespace bufinfer {

namespace detail {

template <class List> std::vector<Type> typesIn(const List &values) {
  std::vector<Type> all(values.size());
  for (std::uint32_t i = 0; i < values.size(); ++i)
    all[i] = values[i].type();
  return all;
}

/// Handles that are linked through their `next()`.
template <class T> class Chain {
public:
  struct Iterator {
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using reference = T;
    using pointer = void;

    T item;
    T operator*() const { return item; }
    Iterator &operator++() {
      item = item.next();
      return *this;
    }
    Iterator operator++(int) { return {detail::exchange(item, item.next())}; }
    bool operator==(const Iterator &other) const { return item.id() == other.item.id(); }
  };

  explicit Chain(T start) : first(start) {}
  Iterator begin() const { return {first}; }
  Iterator end() const { return {}; }
  bool empty() const { return !first; }

private:
  T first;
};

template <class Self, class Data, Vector<Data> Storage::*Table> class Entity {
public:
  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the handles inherit these.
  Entity() = default;
  Entity(const Storage *storage, Id<Self> id) : store(id ? storage : nullptr), self(id.index) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  explicit operator bool() const { return store != nullptr; }
  friend bool operator==(const Self &a, const Self &b) {
    return a.self == b.self && a.store == b.store;
  }
  /// Dense within its module.
  Id<Self> id() const { return {static_cast<std::uint32_t>(self)}; }

  const Storage *storage() const { return store; }
  const Data &data() const { return store ? (store->*Table)[self] : kNull; }

protected:
  const Storage *store = nullptr;
  std::size_t self = kNone; ///< A whole word: with padding, a handle is copied through memory.

private:
  static constexpr Data kNull{};
};

} // namespace detail

/// An op's result or a block's argument.
class Value : public detail::Entity<Value, detail::ValueData, &detail::Storage::values> {
public:
  using Entity::Entity;

  Type type() const { return data().type; }
  bool isResult() const { return store && data().kind == detail::ValueKind::Result; }
  bool isArgument() const { return data().kind == detail::ValueKind::Argument; }
  /// Its position among its op's results or its block's arguments.
  std::uint32_t index() const { return data().index; }

  /// Null for a block argument.
  Op definingOp() const;
  /// The op whose result it is, or whose region it is an argument in.
  Op owner() const;
  Block block() const;

  /// `%name`, or `%name#1` within a group. A value without a name is called `%_N`.
  std::string name() const;
  Location location() const;
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, Value value) {
    return out << value.name() << " : " << value.type();
  }
};

/// Some operands, results or arguments.
class ValueRange {
public:
  ValueRange() = default;
  /// `listed` values stand in the module's lists from `first` on; others have consecutive ids.
  ValueRange(const detail::Storage *storage, std::uint32_t start, std::uint32_t size, bool listed)
      : store(storage), first(start), sizeAndKind((size << 1U) | (listed ? 1U : 0U)) {}

  std::uint32_t size() const { return sizeAndKind >> 1U; }
  bool empty() const { return size() == 0; }
  /// Null past the end.
  Value operator[](std::size_t i) const {
    if (i >= size())
      return {};
    return {store, {isListed() ? store->lists[first + i] : first + static_cast<std::uint32_t>(i)}};
  }
  /// At most `most` values, from `skip` on.
  ValueRange slice(std::uint32_t skip, std::uint32_t most = kNone) const {
    skip = std::min(skip, size());
    return {store, first + skip, std::min(most, size() - skip), isListed()};
  }
  std::vector<Type> types() const { return detail::typesIn(*this); }

  detail::IndexIterator<ValueRange, Value> begin() const { return {*this, 0}; }
  detail::IndexIterator<ValueRange, Value> end() const { return {*this, size()}; }

private:
  bool isListed() const { return (sizeAndKind & 1U) != 0; }

  const detail::Storage *store = nullptr;
  std::uint32_t first = 0;
  std::uint32_t sizeAndKind = 0; ///< In one word, so that a range fits two registers.
};

class Op : public detail::Entity<Op, detail::OpData, &detail::Storage::ops> {
public:
  using Entity::Entity;

  const OpDefinition &definition() const { return *data().definition; }
  std::string_view name() const { return definition().name; }
  bool is(const OpDefinition &other) const {
    return &definition() == &other || name() == other.name;
  }
  bool has(Trait trait) const { return definition().has(trait); }
  /// Not for a null op.
  Context &context() const { return *store->context; }

  ValueRange operands() const { return {store, data().list, data().numOperands, true}; }
  Value operand(std::size_t i) const { return operands()[i]; }
  Use use(std::uint32_t i) const;
  /// Where the operands of one group of its signature stand.
  OperandSpan groupSpan(unsigned group) const;
  ValueRange group(unsigned group) const {
    const OperandSpan span = groupSpan(group);
    return operands().slice(span.first, span.size);
  }

  ValueRange results() const { return {store, data().firstResult, data().numResults, false}; }
  Value result(std::size_t i = 0) const { return results()[i]; }
  /// Its one result; null if it has none, or several.
  operator Value() const { return data().numResults == 1 ? result() : Value(); }

  std::uint32_t numSuccessors() const { return data().numSuccessors; }
  Block successor(std::uint32_t i) const;
  std::uint32_t numRegions() const { return data().numRegions; }
  Region region(std::uint32_t i = 0) const;
  /// The first block of a region.
  Block body(std::uint32_t region = 0) const;

  /// The attributes that its syntax spells out; `<{...}>` in generic form.
  Attribute properties() const { return data().properties; }
  /// Its `{...}` dictionary.
  Attribute attributes() const { return data().attributes; }
  /// A property or attribute, or null.
  Attribute attr(std::string_view key) const {
    const Attribute property = properties().get(key);
    return property ? property : attributes().get(key);
  }

  Block block() const;
  Op parent() const;
  /// The next op of its block.
  Op next() const { return {store, data().next}; }
  /// The nearest op with `trait`: this one or one around it.
  Op enclosing(Trait trait) const;

  Location location() const { return store ? store->locate(data().position) : Location{}; }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, Op op) {
    return out << (op ? op.name() : "<<null>>");
  }
};

/// One operand of one op.
class Use {
public:
  Use() = default;
  Use(Op op, std::uint32_t index)
      : user(index < op.operands().size() ? op : Op()), position(index) {}

  explicit operator bool() const { return static_cast<bool>(user); }
  friend bool operator==(const Use &a, const Use &b) {
    return a.user == b.user && a.position == b.position;
  }
  Op op() const { return user; }
  std::uint32_t index() const { return position; }
  Value value() const { return user.operand(position); }
  /// Unique within its module, and nearly dense.
  std::uint32_t id() const { return user.data().list + position; }
  template <class Traits>
  friend detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, const Use &use) {
    return out << "operand #" << use.index() << " of " << use.op();
  }

private:
  Op user;
  std::uint32_t position = 0;
};

class Block : public detail::Entity<Block, detail::BlockData, &detail::Storage::blocks> {
public:
  using Entity::Entity;

  ValueRange arguments() const { return {store, data().firstArgument, data().numArguments, false}; }
  Value argument(std::size_t i) const { return arguments()[i]; }
  detail::Chain<Op> ops() const { return detail::Chain<Op>(front()); }
  Op front() const { return {store, data().first}; }
  /// Its last op.
  Op terminator() const { return {store, data().last}; }
  Region region() const;
  Op parent() const;
  Block next() const { return {store, data().next}; }
  bool isEntry() const;
};

class Region : public detail::Entity<Region, detail::RegionData, &detail::Storage::regions> {
public:
  using Entity::Entity;

  detail::Chain<Block> blocks() const { return detail::Chain<Block>(entry()); }
  /// Null if the region is empty.
  Block entry() const { return {store, data().first}; }
  bool hasManyBlocks() const { return data().first != data().last; }
  Op parent() const { return {store, data().owner}; }
  /// Its position among its op's regions.
  std::uint32_t index() const { return data().index; }
};

inline Op Value::definingOp() const { return isResult() ? owner() : Op(); }
inline Op Value::owner() const {
  return isArgument() ? block().parent() : Op(store, {data().owner});
}
inline Block Value::block() const {
  return isArgument() ? Block(store, {data().owner}) : owner().block();
}

inline std::string Value::name() const {
  if (!store)
    return "<<null>>";
  if (data().kind == detail::ValueKind::Port) {
    const Op function = owner();
    const std::uint32_t inputs = function.attr("function_type").type().inputs().size();
    return detail::concat({index() < inputs ? "argument #" : "result #",
                           index() < inputs ? index() : index() - inputs, " of @",
                           function.attr("sym_name").text()});
  }
  const detail::Name name = store->valueNames[self];
  std::string text = "%";
  if (name.size == 0)
    detail::appendNumber(text += '_', id().index);
  text += store->text(name);
  if (name.member != kNone)
    detail::appendNumber(text += '#', name.member);
  return text;
}

inline Location Value::location() const {
  if (!isArgument() || store->valueNames[self].offset >= detail::kNotInSource)
    return owner().location();
  return store->locate(store->valueNames[self].offset - 1);
}

inline Use Op::use(std::uint32_t i) const { return {*this, i}; }

inline OperandSpan Op::groupSpan(unsigned group) const {
  const detail::OpData &op = data();
  const Signature &signature = op.definition->operands;
  const std::uint32_t sizes = op.list + op.numOperands + op.numSuccessors + op.numRegions;
  if (group >= signature.size())
    return {op.numOperands, 0};
  if (!signature.needsSizes())
    return {signature.impliedFirst(group, op.numOperands),
            signature.impliedSize(group, op.numOperands)};
  if (!op.hasGroupEnds)
    return {signature.singlesBefore(group), signature.isSingle(group) ? 1U : 0U};
  const std::uint32_t *ends = store->lists.data() + sizes;
  const std::uint32_t first = group == 0 ? 0 : ends[group - 1];
  return {first, ends[group] - first};
}

inline Block Op::successor(std::uint32_t i) const {
  return i < numSuccessors() ? Block(store, {store->lists[data().list + data().numOperands + i]})
                             : Block();
}

inline Region Op::region(std::uint32_t i) const {
  const detail::OpData &op = data();
  if (i >= op.numRegions)
    return {};
  return {store, {store->lists[op.list + op.numOperands + op.numSuccessors + i]}};
}

inline Block Op::body(std::uint32_t region) const { return this->region(region).entry(); }
inline Block Op::block() const { return {store, data().block}; }
inline Op Op::parent() const { return block().parent(); }

inline Op Op::enclosing(Trait trait) const {
  Op op = *this;
  for (unsigned depth = 0; op && depth <= limits::kRegionDepth; ++depth, op = op.parent())
    if (op.has(trait))
      return op;
  return {};
}

inline Region Block::region() const { return {store, data().region}; }
inline Op Block::parent() const { return region().parent(); }
inline bool Block::isEntry() const { return region().entry() == *this; }

inline bool hasTensor(ValueRange values) {
  for (const Value value : values)
    if (value.type().isTensor())
      return true;
  return false;
}

/// The value of an integer or index constant.
inline std::optional<std::int64_t> constantInt(Value value) {
  const Op op = value.definingOp();
  const Attribute constant = op.has(kConstant) ? op.attr("value") : Attribute();
  return constant.is(Kind::Int) ? std::optional(constant.integer()) : std::nullopt;
}

} // namespace bufinfer

template <> inline constexpr bool std::ranges::enable_borrowed_range<bufinfer::ValueRange> = true;
template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<bufinfer::detail::Chain<T>> = true;
