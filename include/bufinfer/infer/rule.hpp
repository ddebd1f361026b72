// How an adaptor describes a value: as a rule over other values. Rules never call the engine.
#pragma once

#include "bufinfer/support/id.hpp"
#include "bufinfer/support/result.hpp"
#include "bufinfer/support/vector.hpp"
#include "bufinfer/types/context.hpp"

#include <functional>
#include <optional>

namespace bufinfer {

enum class RuleKind : std::uint8_t {
  Unknown,
  Fixed,
  Fresh,
  Boundary,
  SameAs,
  Merge,
  LoopCarried,
  Slice,
  Cast,
  Expand,
  Collapse,
  Custom,
  Invalid,
  Permute,
  Broadcast,
  FreshWithLayout,
  FreshWithLayoutOf,
};

inline std::string_view nameOf(RuleKind value) {
  return detail::nameAmong(value, {"unknown", "fixed", "fresh", "boundary", "same-as", "merge",
                                   "loop-carried", "slice", "cast", "expand", "collapse", "custom",
                                   "invalid", "permute", "broadcast", "fresh-with-layout",
                                   "fresh-with-layout-of"});
}

/// A value that a rule reads.
template <class Value> struct Input {

  Input(Value of, bool isCopied = false) : value(of), copied(isCopied) {}

  Value value;
  /// The op works on a new allocation in the value's memory space, not on its buffer.
  bool copied;
};

/// The input for an operand that is copied before its op uses it.
template <class Value> Input<Value> copyOf(Value value) { return {value, true}; }

/// What a custom rule computes its type from.
struct CustomInputs {
  Context &context;
  TensorType tensor;                     ///< The type of the value that is described.
  Span<MemRefType> inputs;               ///< The buffer types of the rule's inputs, in order.
  std::optional<Attribute> defaultSpace; ///< The default memory space of `tensor`, if it has one.
};

/// Inside a loop it may be called several times, with types that are not final yet.
using CustomRule = std::function<Result<MemRefType>(const CustomInputs &)>;

namespace detail {

/// One recorded rule. Its lists are ranges of a `RulePool`.
struct RuleRecord {
  RuleKind kind = RuleKind::Unknown;
  bool explicitSpace = false; ///< `Fresh`, `FreshWithLayout`: `parameter` is the space.
  bool dynamicLayout = false; ///< `Boundary`: fully dynamic; otherwise `parameter` is the layout.
  bool defaultOnConflict = false;
  std::uint32_t firstInput = 0;
  std::uint32_t numInputs = 0;
  std::uint32_t firstInt = 0;
  std::uint32_t numInts = 0;
  std::uint32_t custom = 0;
  const Node *parameter = nullptr;
  /// No rule has both a message and a second parameter, so they share a field. Records are copied
  /// on the hot path, and GCC copies a union more slowly.
  const void *extra = nullptr;

  const char *message() const { return static_cast<const char *>(extra); }
  /// Of `FreshWithLayout`.
  Attribute layout() const { return Attribute(static_cast<const Node *>(extra)); }
};

/// The lists of the rules that are being worked on, last in and first out.
template <class Value> struct RulePool {
  Vector<Input<Value>> inputs;
  Vector<MemRefType> inputTypes; ///< Parallel to `inputs`, before any copy; null if unknown.
  Vector<std::int64_t> ints;
  Vector<CustomRule> customs;

  Span<Input<Value>> inputsOf(const RuleRecord &rule) const {
    return {inputs.begin() + rule.firstInput, rule.numInputs};
  }
  Ints intsOf(const RuleRecord &rule) const { return {ints.begin() + rule.firstInt, rule.numInts}; }

  /// Forgets `rule` and all that were recorded after it.
  void release(const RuleRecord &rule) {
    inputs.dropTo(rule.firstInput);
    ints.dropTo(rule.firstInt);
    customs.dropTo(rule.custom);
  }

  BUFINFER_HOT void growInputs() {
    inputs.reserve(inputs.size() + std::size_t{1});
    inputTypes.resize(inputs.capacity());
  }
};

} // namespace detail

/// The form that `describe` fills in, by calling one method. If it calls none, the value is
/// unknown. Lists of numbers are copied; a message must outlive the engine, as a literal does.
template <class Value> class Rule {
public:
  using In = Input<Value>;

  Rule(detail::RuleRecord &target, detail::RulePool<Value> &inputs) : record(target), pool(inputs) {
    record.firstInput = detail::count(pool.inputs);
    record.firstInt = detail::count(pool.ints);
    record.custom = detail::count(pool.customs);
  }

  /// No rule applies: `TypeOptions::unknownType` decides, in the default space.
  void unknown() { record.kind = RuleKind::Unknown; }

  /// Exactly this type.
  void fixed(MemRefType type) {
    record.kind = RuleKind::Fixed;
    record.parameter = type.raw();
  }

  /// A new allocation in the default space.
  void fresh() { record.kind = RuleKind::Fresh; }
  /// A new allocation in `space`.
  void freshIn(Attribute space) {
    fresh();
    record.explicitSpace = true;
    record.parameter = space.raw();
  }
  /// The identity layout, in the memory space of `source`.
  void freshLike(In source) { unary(RuleKind::Fresh, source); }
  /// A new allocation in the default space, with this layout; null is the identity. A layout in
  /// which elements overlap is an error.
  void freshWithLayout(Attribute layout) {
    record.kind = RuleKind::FreshWithLayout;
    record.extra = layout.raw();
  }
  /// The same in `space`.
  void freshWithLayout(Attribute layout, Attribute space) {
    freshIn(space);
    freshWithLayout(layout);
  }
  /// A new allocation with the layout and space of `source`. Where that layout may let elements
  /// overlap, it has the identity layout instead.
  void freshWithLayoutOf(In source) { unary(RuleKind::FreshWithLayoutOf, source); }

  /// A function's argument or result in the default space, with this layout; null is the identity.
  void boundary(Attribute layout = {}) {
    record.kind = RuleKind::Boundary;
    record.parameter = layout.raw();
  }
  /// A function's argument or result in the default space, with a fully dynamic layout.
  void dynamicBoundary() {
    boundary();
    record.dynamicLayout = true;
  }

  /// The type of `source`, which has the same shape: a destination, or a forwarded value.
  void sameAs(In source) { unary(RuleKind::SameAs, source); }

  /// The join of the inputs added with `from`. `conflict` is the error if their spaces differ.
  Rule &merge(const char *conflict = "inconsistent memory spaces") {
    record.kind = RuleKind::Merge;
    record.extra = conflict;
    return *this;
  }
  /// A merge that may depend on itself: an iter_arg, a block argument, or an inferred argument or
  /// result of a function. Every cycle must pass through one.
  Rule &loopCarried(const char *conflict = "init_arg and yielded value bufferize to "
                                           "inconsistent memory spaces") {
    merge(conflict);
    record.kind = RuleKind::LoopCarried;
    return *this;
  }
  /// For `loopCarried`: if the spaces differ, take the default one and copy the inputs into it.
  Rule &orDefaultSpace() {
    record.defaultOnConflict = true;
    return *this;
  }
  /// Adds an input to `merge`, `loopCarried` or `custom`.
  Rule &from(In input) {
    if (pool.inputs.size() == pool.inputs.capacity()) [[unlikely]]
      pool.growInputs();
    pool.inputs.push_back(input);
    ++record.numInputs;
    return *this;
  }

  /// A window, with one number or `kDynamic` per dimension of `source` in each list.
  void slice(In source, Ints offsets, Ints sizes, Ints strides) {
    if (offsets.size() != sizes.size() || sizes.size() != strides.size())
      return invalid("a slice needs as many offsets as sizes and strides");
    unary(RuleKind::Slice, source);
    append(offsets);
    append(sizes);
    append(strides);
  }
  /// The layout and space of `source`, with this value's shape and element type.
  void cast(In source) { unary(RuleKind::Cast, source); }
  /// Dimension `i` of `source` becomes `groups[i]` dimensions.
  void expand(In source, Ints groups) {
    unary(RuleKind::Expand, source);
    append(groups);
  }
  /// Each run of `groups[i]` dimensions of `source` becomes one.
  void collapse(In source, Ints groups) {
    unary(RuleKind::Collapse, source);
    append(groups);
  }
  /// Dimension `i` is dimension `order[i]` of `source`.
  void permute(In source, Ints order) {
    unary(RuleKind::Permute, source);
    append(order);
  }
  /// Dimension `i` of `source` becomes dimension `dims[i]`. The elements repeat, with a stride of
  /// 0, along every other dimension and along one that a size of 1 is stretched over.
  void broadcast(In source, Ints dims) {
    unary(RuleKind::Broadcast, source);
    append(dims);
  }

  /// Any function of the types of the inputs added with `from`.
  Rule &custom(CustomRule function) {
    record.kind = RuleKind::Custom;
    pool.customs.dropTo(record.custom);
    pool.customs.push_back(std::move(function));
    return *this;
  }

  /// The value has no buffer type, for this reason.
  void invalid(const char *message) {
    record.kind = RuleKind::Invalid;
    record.extra = message;
  }

  /// Repeats a rule that was recorded over other values. `convert` gives the input for each of its.
  template <class Other, class Convert>
  void repeat(const detail::RuleRecord &rule, const detail::RulePool<Other> &lists,
              const Convert &convert) {
    const detail::RuleRecord own = detail::exchange(record, rule);
    record.firstInput = own.firstInput;
    record.firstInt = own.firstInt;
    record.custom = own.custom;
    record.numInputs = record.numInts = 0;
    for (const Input<Other> &input : lists.inputsOf(rule))
      from(convert(input));
    append(lists.intsOf(rule));
    if (rule.kind == RuleKind::Custom)
      custom(lists.customs[rule.custom]);
  }

private:
  void unary(RuleKind kind, In source) {
    record.kind = kind;
    from(source);
  }

  void append(Ints numbers) {
    pool.ints.append(numbers);
    record.numInts += detail::count(numbers);
  }

  detail::RuleRecord &record;
  detail::RulePool<Value> &pool;
};

} // namespace bufinfer
