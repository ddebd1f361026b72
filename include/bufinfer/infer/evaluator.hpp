// What each rule means: its type, given the types of its inputs.
#pragma once

#include "bufinfer/infer/adaptor.hpp"
#include "bufinfer/infer/options.hpp"
#include "bufinfer/support/side_table.hpp"
#include "bufinfer/support/vector.hpp"
#include "bufinfer/types/join.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::detail {

enum class Fault : std::uint8_t {
  None,
  NoSpace,
  SpaceConflict,
  Misfit,   ///< The rule does not fit the types that it is applied to.
  BadJoin,  ///< A user's join changed the shape or the space.
  Custom,   ///< See `Evaluator::customError`.
  Invalid,  ///< See the rule's message.
  Headless, ///< On a cycle that has no loop-carried value.
  Unsettled,
};

/// A type, a fault, or neither: "no type yet".
struct Outcome {
  MemRefType type{};
  Fault fault = Fault::None;
  friend bool operator==(Outcome, Outcome) = default;
};

template <class Adaptor, class Join> class Evaluator {
  using Value = Adaptor::Value;

public:
  Evaluator(Adaptor host, TypeOptions settings, Join join)
      : adaptor(std::move(host)), options(std::move(settings)), userJoin(std::move(join)) {}

  /// Applies `rule` to its `pool.inputTypes`. A merge skips inputs that have no type yet; any
  /// other rule has none until all its inputs do.
  Outcome evaluate(Value value, const RuleRecord &rule, const RulePool<Value> &pool) {
    if (rule.kind == RuleKind::SameAs)
      return {input(pool, rule.firstInput)};
    if (rule.kind == RuleKind::Merge || rule.kind == RuleKind::LoopCarried)
      return merge(value, rule, pool);
    const TensorType tensor = tensorOf(value);
    if (rule.kind == RuleKind::Fresh && rule.numInputs == 0 && !rule.explicitSpace)
      return fresh(tensor);
    return evaluateOther(tensor, rule, pool);
  }

  /// The type that input `i` of the pool has as its op sees it.
  MemRefType input(const RulePool<Value> &pool, std::uint32_t i) {
    const MemRefType type = pool.inputTypes[i];
    return pool.inputs[i].copied && type ? copyType(adaptor.context(), type) : type;
  }

  /// The join of two types, of which either may be null.
  Outcome join(MemRefType a, MemRefType b) {
    if (a == b || !a || !b)
      return {a ? a : b};
    if (a.space() != b.space())
      return {{}, Fault::SpaceConflict};
    if (!sameShapeAndElement(a, b))
      return {{}, Fault::Misfit};
    const MemRefType joined = userJoin(adaptor.context(), a, b);
    if (!sameShapeAndElement(joined, a) || joined.space() != a.space())
      return {{}, Fault::BadJoin};
    return {joined};
  }

  /// `type` as it reaches a value that has fallen back to the default space.
  Outcome moveToDefaultSpace(Value value, MemRefType type) {
    const Outcome moved = fresh(tensorOf(value));
    return !type || (moved.type && moved.type.space() == type.space()) ? Outcome{type} : moved;
  }

  /// The type of a new buffer for a ranked tensor. Null if a callback must be asked.
  MemRefType plainBuffer(TensorType tensor) {
    return options.defaultSpace ? MemRefType() : adaptor.context().plainMemRef(tensor);
  }

  Outcome dynamicBoundary(TensorType tensor) {
    return inDefaultSpace(tensor, dynamicTypes, fullyDynamicLayout);
  }

  Outcome unknown(Value value) { return unknown(tensorOf(value)); }

  /// The diagnostic of the last `Fault::Custom`.
  const Diagnostic &customError() const { return *lastCustomError; }

  Adaptor adaptor;
  TypeOptions options;
  Join userJoin;

private:
  TensorType tensorOf(Value value) { return Type(adaptor.typeOf(value)).asTensor(); }

  static Outcome checked(MemRefType type, TensorType tensor) {
    return type && sameShapeAndElement(type, tensor) ? Outcome{type} : Outcome{{}, Fault::Misfit};
  }

  std::optional<Attribute> defaultSpace(TensorType tensor) {
    return options.defaultSpace ? options.defaultSpace(tensor) : Attribute();
  }

  template <class Make> BUFINFER_HOT Outcome make(TensorType tensor, const Make &typeIn) {
    if (!tensor)
      return {{}, Fault::Misfit};
    const std::optional<Attribute> space = defaultSpace(tensor);
    return space ? checked(typeIn(adaptor.context(), tensor, *space), tensor)
                 : Outcome{{}, Fault::NoSpace};
  }

  template <class Make>
  BUFINFER_HOT Outcome inDefaultSpace(TensorType tensor, SideTable<MemRefType> &known,
                                      const Make &typeIn) {
    MemRefType &cached = known[tensor.id()];
    if (cached)
      return {cached};
    const Outcome outcome = make(tensor, typeIn);
    cached = outcome.type;
    return outcome;
  }

  /// Without a callback to spare, the context's own memory of plain types is enough.
  Outcome fresh(TensorType tensor) {
    if (!options.defaultSpace && tensor)
      return {adaptor.context().memrefLike(tensor)};
    return inDefaultSpace(tensor, identityTypes, identityLayout);
  }

  Outcome unknown(TensorType tensor) {
    return options.unknownType ? inDefaultSpace(tensor, unknownTypes, options.unknownType)
                               : dynamicBoundary(tensor);
  }

  BUFINFER_HOT Outcome merge(Value value, const RuleRecord &rule, const RulePool<Value> &pool,
                             bool inDefault = false) {
    if (rule.numInputs == 0)
      return unknown(value);
    Outcome all;
    for (std::uint32_t i = 0; i < rule.numInputs && all.fault == Fault::None; ++i) {
      const MemRefType type = input(pool, rule.firstInput + i);
      const Outcome next = inDefault ? moveToDefaultSpace(value, type) : Outcome{type};
      all = next.fault == Fault::None ? join(all.type, next.type) : next;
    }
    const bool retry = all.fault == Fault::SpaceConflict && rule.defaultOnConflict && !inDefault;
    return retry ? merge(value, rule, pool, true) : all;
  }

  BUFINFER_APART Outcome custom(TensorType tensor, const RuleRecord &rule,
                                const RulePool<Value> &pool) {
    scratch.clear();
    for (std::uint32_t i = 0; i < rule.numInputs; ++i) {
      scratch.push_back(input(pool, rule.firstInput + i));
      if (!scratch.back())
        return {};
    }
    if (!tensor || !pool.customs[rule.custom])
      return {{}, Fault::Misfit};
    const Result<MemRefType> result =
        pool.customs[rule.custom]({adaptor.context(), tensor, scratch, defaultSpace(tensor)});
    if (result)
      return checked(*result, tensor);
    lastCustomError = result.sharedError();
    return {{}, Fault::Custom};
  }

  BUFINFER_HOT Outcome boundary(TensorType tensor, const RuleRecord &rule) {
    if (rule.dynamicLayout)
      return dynamicBoundary(tensor);
    if (!rule.parameter)
      return fresh(tensor);
    return make(tensor, [&](Context &context, TensorType type, Attribute space) {
      return context.memrefLike(type, Layout::of(Attribute(rule.parameter)), space);
    });
  }

  BUFINFER_APART Outcome freshWithLayout(TensorType tensor, const RuleRecord &rule) {
    const std::optional<Attribute> space =
        rule.explicitSpace || !tensor ? Attribute(rule.parameter) : defaultSpace(tensor);
    if (!space)
      return {{}, Fault::NoSpace};
    const MemRefType type = adaptor.context().memrefLike(tensor, Layout::of(rule.layout()), *space);
    return checked(overlapsItself(type) ? MemRefType() : type, tensor);
  }

  BUFINFER_APART MemRefType allocationLike(MemRefType source, TensorType tensor) {
    Context &context = adaptor.context();
    return castType(context, mayOverlapItself(source) ? copyType(context, source) : source, tensor);
  }

  BUFINFER_HOT Outcome evaluateOther(TensorType tensor, const RuleRecord &rule,
                                     const RulePool<Value> &pool) {
    switch (rule.kind) {
    case RuleKind::Unknown:
      return unknown(tensor);
    case RuleKind::Fixed: // Also for a value that is a memref already.
      return tensor ? checked(MemRefType(rule.parameter), tensor)
                    : Outcome{MemRefType(rule.parameter),
                              rule.parameter ? Fault::None : Fault::Misfit};
    case RuleKind::Boundary:
      return boundary(tensor, rule);
    case RuleKind::FreshWithLayout:
      return freshWithLayout(tensor, rule);
    case RuleKind::Custom:
      return custom(tensor, rule, pool);
    case RuleKind::Invalid:
      return {{}, Fault::Invalid};
    default:
      break;
    }
    const MemRefType source = rule.explicitSpace ? MemRefType() : input(pool, rule.firstInput);
    if (!source && !rule.explicitSpace)
      return {};
    const MemRefType type = view(tensor, rule, source, pool.intsOf(rule));
    return {type, type ? Fault::None : Fault::Misfit};
  }

  MemRefType view(TensorType tensor, const RuleRecord &rule, MemRefType source, Ints numbers) {
    Context &context = adaptor.context();
    const std::size_t rank = numbers.size() / 3;
    switch (rule.kind) {
    case RuleKind::Slice:
      return sliceType(context, source, tensor, numbers.first(rank), numbers.subspan(rank, rank),
                       numbers.last(rank));
    case RuleKind::Cast:
      return castType(context, source, tensor);
    case RuleKind::Expand:
      return expandType(context, source, tensor, numbers);
    case RuleKind::Collapse:
      return collapseType(context, source, tensor, numbers);
    case RuleKind::Permute:
      return permuteType(context, source, tensor, numbers);
    case RuleKind::Broadcast:
      return broadcastType(context, source, tensor, numbers);
    case RuleKind::FreshWithLayoutOf:
      return allocationLike(source, tensor);
    default:
      return identityLayout(context, tensor, source ? source.space() : Attribute(rule.parameter));
    }
  }

  // The types that depend on the tensor type alone, by its id.
  SideTable<MemRefType> identityTypes;
  SideTable<MemRefType> dynamicTypes;
  SideTable<MemRefType> unknownTypes;
  Vector<MemRefType> scratch;
  SharedDiagnostic lastCustomError;
};

} // namespace bufinfer::detail
