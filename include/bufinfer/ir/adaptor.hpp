// The mini-IR as the engine sees it: through the same concept as any other IR.
#pragma once

#include "bufinfer/infer/engine.hpp"
#include "bufinfer/ir/filter.hpp"
#include "bufinfer/ir/planned_rules.hpp"
#include "bufinfer/ir/type_rule.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

class ModuleAdaptor {
public:
  using Value = bufinfer::Value;
  using DescribesBriefly = void; ///< So the engine inlines `describe`.

  /// Without `decisions`, everything is assumed to be in place, and of the options it reads the
  /// filter and those on function boundaries. It keeps the module and the decisions alive.
  ModuleAdaptor(const Module &module, const Options &options = {},
                const Decisions *decisions = nullptr)
      : owner(module.share()), store(owner.get()), planned(decisions), boundary(options.boundary),
        crossesFunctions(detail::bufferizesSignatures(*store, options)),
        argumentType(options.argumentType), filter(options.opFilter),
        hasOpsOwnRules(!decisions && !filter) {}

  Context &context() const { return *store->context; }
  static Type typeOf(Value value) { return value.type(); }
  /// Null values and those of other modules share index 0.
  std::size_t index(Value value) const {
    return value.storage() == store ? value.id().index + 1 : 0;
  }
  std::uint64_t version() const { return store->version; }
  void invalidate() { alike = {}; }
  static std::string name(Value value) { return value.name(); }
  static Location location(Value value) { return value.location(); }
  static std::string origin(Value value) { return std::string(value.owner().name()); }

  std::optional<Note> placement(Value value) { return planned.noteOn(value); }

  /// This runs for nearly every value, so it reads the tables without the handles' tests for null.
  detail::Shortcut shortcut(Value value) const {
    using detail::RuleForm;
    if (value.storage() != store || !hasOpsOwnRules)
      return {};
    const detail::ValueData &data = store->values[value.id().index];
    const TensorType tensor(data.type.raw());
    if (!tensor || !tensor.is(Kind::Tensor))
      return {};
    if (data.kind != detail::ValueKind::Result) {
      const bool isAlike =
          data.kind == detail::ValueKind::Argument && data.owner == alike.block.index;
      return {isAlike ? alike.form : RuleForm::Any, 0, tensor};
    }
    const detail::OpData &op = store->ops[data.owner];
    const detail::TypeRuleHook &rule = op.definition->typeRule;
    const RuleForm form = rule.form;
    if (form == RuleForm::Fresh)
      return {!rule.onlyIf || rule.onlyIf(Op(store, {data.owner})) ? form : RuleForm::Any, 0,
              tensor};
    std::uint32_t operand = kNone;
    if (form == RuleForm::SameAs)
      operand = family::destinationOf(Op(store, {data.owner}), data.index, rule.group);
    else if (form == RuleForm::View && !op.attributes)
      operand = 0;
    if (operand >= op.numOperands)
      return {};
    return {form, store->lists[op.list + operand] + 1, tensor};
  }
  detail::ViewParameters viewParameters(Value view) const {
    const detail::OpData &op = store->ops[view.data().owner];
    return {op.definition, op.properties.raw()};
  }

  void describe(Value value, Rule<Value> &form) {
    if (value.storage() != store || !value.type().isTensor() || planned) [[unlikely]]
      return describeOddity(value, form);
    if (filter && isLeftOut(value)) [[unlikely]]
      return;
    if (!value.isResult())
      return describeArgument(value, form);
    const Op op(store, {value.data().owner});
    TypeRule rule(form, op);
    if (const auto typeRule = op.definition().typeRule)
      typeRule(value, rule);
    else if (op.has(kCall))
      describeCall(op, value, rule);
    else if (op.definition().flow)
      describeFlow(value, rule);
  }

private:
  BUFINFER_APART bool isLeftOut(Value value) const {
    return detail::isFilteredOut(value.owner(), filter);
  }

  /// An argument of a block, or a value of a function's signature.
  BUFINFER_HOT void describeArgument(Value value, Rule<Value> &form) {
    const Op op = value.owner();
    const bool isEntry = value.isArgument() && value.block().isEntry();
    TypeRule rule(form, op);
    if (isEntry && op.definition().typeRule)
      op.definition().typeRule(value, rule);
    else if (op.has(kFunction) && (isEntry || !value.isArgument()))
      describeBoundary(Function(op), value, rule);
    else
      describeFlow(value, rule);
  }

  BUFINFER_APART void describeOddity(Value value, Rule<Value> &rule) {
    if (value.storage() != store)
      rule.invalid("the value is null or belongs to another module");
    else if (value.type().isMemRef())
      rule.fixed(value.type().asMemRef());
    else if (!value.type().isTensor())
      rule.invalid("the value is not a tensor");
    else if (!planned.isCurrent(*store))
      rule.invalid(detail::kEditedMessage);
    else
      planned.describe(value, rule);
  }

  BUFINFER_HOT const detail::Links &links() {
    if (!cachedLinks || linksVersion != store->version) {
      cachedLinks = detail::linksOf(*store);
      linksVersion = store->version;
    }
    return *cachedLinks;
  }

  BUFINFER_HOT void describeFlow(Value value, TypeRule &rule) {
    detail::flowInto(value, detail::flowsAcrossBlocks(value) ? &links() : nullptr, flow, filter);
    switch (flow.kind) {
    case Flow::Kind::Unknown:
      return;
    case Flow::Kind::LoopResult:
      return rule.sameAs(flow.partner);
    case Flow::Kind::SharedOutput:
    case Flow::Kind::SharedResult:
      return rule.sameAs(flow.sources[0].value());
    case Flow::Kind::Merge:
      rule.merge(flow.conflict);
      break;
    default:
      rule.loopCarried(flow.conflict);
    }
    for (const Use source : flow.sources)
      rule.from(source.value());
  }

  /// Deallocation replaces a result that the function does not own by a plain clone, so the type
  /// must cover that too.
  void describeReturned(Value result, TypeRule &rule) {
    describeFlow(result, rule);
    for (const Use source : flow.sources)
      if (!isAllocated(source.value()))
        rule.from(copyOf(source.value()));
  }

  /// Whether the rules lead from `value` to a new buffer through views and destinations alone.
  BUFINFER_HOT bool isAllocated(Value value) {
    if (detail::exchange(allocatedVersion, store->version) != store->version)
      allocated.clear();
    detail::Vector<Value> chain;
    detail::RulePool<Value> pool;
    std::optional<bool> answer;
    while (!(answer = allocated.lookup(value.id().index))) {
      allocated[chain.push_back(value).id().index] = false; // In case it leads back to itself.
      const Op op = value.definingOp();
      detail::RuleRecord record;
      TypeRule rule({record, pool}, op);
      if (op.definition().typeRule)
        op.definition().typeRule(value, rule);
      if (record.numInputs != 1 || record.kind == RuleKind::FreshWithLayoutOf) {
        const bool isNew =
            record.kind == RuleKind::Fresh || record.kind == RuleKind::FreshWithLayoutOf;
        answer = op.has(kCall) || (isNew && !op.has(kConstant));
        break;
      }
      value = pool.inputs[record.firstInput].value;
      pool.release(record);
    }
    for (const Value link : chain)
      allocated[link.id().index] = answer;
    return *answer;
  }

  BUFINFER_HOT void describeCall(Op call, Value result, TypeRule &rule) {
    if (!crossesFunctions)
      return;
    if (const Value returned = links().callee(call).returned()[result.index()])
      rule.sameAs(returned);
    else
      rule.invalid("the call does not match a function");
  }

  BUFINFER_HOT void describeBoundary(Function function, Value value, TypeRule &rule) {
    if (!crossesFunctions)
      return;
    const bool isArgument = value.isArgument() || value.index() < function.type().inputs().size();
    if (isArgument && describeGivenArgument(function, value.index(), rule))
      return;
    if (boundary == BoundaryLayout::Identity) {
      noteAlike(function, value, detail::RuleForm::Fresh);
      return rule.boundary();
    }
    const bool isInferred = boundary == BoundaryLayout::Infer && function.body();
    if (isInferred && !isArgument)
      return describeReturned(value, rule);
    if (!isInferred || !function.isPrivate() || links().escapes(function) ||
        links().callsOf(function).empty()) {
      noteAlike(function, value, detail::RuleForm::DynamicBoundary);
      return rule.dynamicBoundary();
    }
    rule.loopCarried().orDefaultSpace();
    for (const OpId call : links().callsOf(function))
      rule.from(Op(store, call).operand(value.index()));
  }

  /// The rule of one argument holds for the others too, unless their attributes may differ.
  void noteAlike(Function function, Value value, detail::RuleForm form) {
    if (value.isArgument() && !function.attr("arg_attrs"))
      alike = {value.block().id(), form};
  }

  /// An argument whose layout the IR or the user states.
  bool describeGivenArgument(Function function, std::uint32_t index, TypeRule &rule) const {
    if (const Attribute layout = function.argumentAttr(index, "bufferization.buffer_layout")) {
      rule.boundary(layout);
      return true;
    }
    if (!argumentType)
      return false;
    rule.custom(detail::argumentRule(argumentType, function, index));
    return true;
  }

  detail::Shared<const detail::Storage> owner;
  const detail::Storage *store;
  detail::PlannedRules planned;
  BoundaryLayout boundary;
  bool crossesFunctions;
  ArgumentTypeFn argumentType;
  OpFilter filter;
  bool hasOpsOwnRules; ///< Neither a plan nor a filter overrules them.
  detail::Shared<const detail::Links> cachedLinks;
  std::uint64_t linksVersion = 0;
  Flow flow;
  /// A block all of whose arguments have one rule. A model may take hundreds of weights.
  struct {
    BlockId block{};
    detail::RuleForm form = detail::RuleForm::Any;
  } alike;
  SideTable<std::optional<bool>> allocated; ///< By value.
  std::uint64_t allocatedVersion = 0;
};

/// The engine for a module, set up from `Options`.
template <class Observer = NoObserver>
class ModuleEngine : public Engine<ModuleAdaptor, AnyJoin, Observer> {
public:
  BUFINFER_HOT explicit ModuleEngine(const Module &module, const Options &options = {},
                                     const Decisions *decisions = nullptr, Observer observer = {})
      : Engine<ModuleAdaptor, AnyJoin, Observer>(
            {module, options, decisions}, {options.defaultSpace, options.unknownType},
            options.join ? options.join : KeepCommonStrides(), std::move(observer)) {}
};

#if !BUFINFER_DEFINITIONS
extern template class Engine<ModuleAdaptor>;
extern template class Engine<ModuleAdaptor, AnyJoin>;
extern template class ModuleEngine<>;
#endif

} // namespace bufinfer
