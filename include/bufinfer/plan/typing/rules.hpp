// The engine's view of a description: the type rule of each value, given what has been decided.
#pragma once

#include "bufinfer/infer/shortcut.hpp"
#include "bufinfer/plan/options.hpp"
#include "bufinfer/plan/typing/ownership.hpp"
#include "bufinfer/types/views.hpp"

namespace bufinfer::planning {

/// Something that has a buffer type.
struct Typed {
  enum class Kind : std::uint8_t {
    Value,
    AsMade, ///< A value as its own op would make it, were it neither saved nor given a home.
    Home,
    Operand, ///< The new buffer of an operand, or the type that its op demands.
  };

  static Typed of(ValueId value) { return {value.index, Kind::Value}; }
  static Typed asMade(ValueId value) { return {value.index, Kind::AsMade}; }
  static Typed of(HomeId home) { return {home.index, Kind::Home}; }
  static Typed of(UseId use) { return {use.index, Kind::Operand}; }
  /// The buffer that a newcomer's memory space comes from.
  static Typed ownOf(const Tables &tables, Newcomer newcomer) {
    return newcomer.use ? of(tables[newcomer.use].value) : asMade(newcomer.result);
  }
  friend bool operator==(Typed, Typed) = default;

  std::uint32_t index = kNone;
  Kind kind = Kind::Value;
};

/// The type that one step of a home leads to.
inline MemRefType typeAfter(Context &context, MemRefType from, const HomeStep &step) {
  const StaticWindow window(step.window);
  switch (step.kind) {
  case HomeStep::Kind::Slice:
    return sliceType(context, from, step.tensor, window.offsets, window.sizes, window.strides);
  case HomeStep::Kind::Expand:
    return expandType(context, from, step.tensor, step.groups);
  case HomeStep::Kind::Collapse:
    return collapseType(context, from, step.tensor, step.groups);
  default:
    return castType(context, from, step.tensor);
  }
}

/// An adaptor for the engine.
class Rules {
public:
  using Value = Typed;
  using DescribesBriefly = void;

  /// Whether the plain new buffer of an operand is an input of its own, or a copy of the operand.
  enum class Operands : std::uint8_t { Hidden, Shown };

  Rules(const Tables &described, const Choices &decided, const PlanOptions &options,
        Operands operands = Operands::Hidden)
      : tables(described), choices(decided), showsOperands(operands == Operands::Shown),
        boundary(options.boundary), plansLifetimes(options.plansLifetimes),
        ownership(described, decided, options.plansLifetimes) {}

  Context &context() const { return *tables.context; }
  std::size_t index(Typed typed) const {
    if (typed.kind == Typed::Kind::Value) [[likely]]
      return typed.index;
    const std::size_t values = tables.values.size();
    if (typed.kind == Typed::Kind::AsMade)
      return values + typed.index;
    return (2 * values) + (typed.kind == Typed::Kind::Home ? 0 : choices.homes.size()) +
           typed.index;
  }
  /// One past the last index.
  std::size_t size() const { return index(Typed::of(tables.uses.next())); }
  Type typeOf(Typed typed) const {
    const Span<HomeStep> steps =
        typed.kind == Typed::Kind::Home ? choices.stepsOf({typed.index}) : Span<HomeStep>();
    return steps.empty() ? tables[valueOf(typed)].type : steps.back().tensor;
  }
  std::string name(Typed typed) const { return tables.nameOf(valueOf(typed)); }
  Location location(Typed typed) const { return tables.locationOf(valueOf(typed)); }
  std::string origin(Typed typed) const {
    const planning::Value &value = tables[valueOf(typed)];
    const OpId op = value.block ? tables[tables[value.block].region].op : value.op;
    return op ? tables.nameOf(op) : std::string();
  }

  /// Most values are plain new buffers, or updates or windows of an operand's buffer.
  detail::Shortcut shortcut(Typed typed) const {
    using detail::RuleForm;
    if (typed.kind != Typed::Kind::Value)
      return {};
    const ValueId id{typed.index};
    const planning::Value &value = tables[id];
    if (value.rule || !value.type.is(Kind::Tensor) || choices.values[id].savedFrom ||
        choices.values[id].home)
      return {};
    if (value.origin == Origin::Fresh)
      return {choices.valueTypes.lookup(id).type ? RuleForm::Any : RuleForm::Fresh, 0,
              value.type.asTensor()};
    if (value.origin != Origin::Operand || (!isUpdate(value) && value.view != View::Window))
      return {};
    const Input<Typed> source = inputFor(value.source);
    if (source.copied)
      return {};
    return {value.view == View::Window ? RuleForm::View : RuleForm::SameAs,
            static_cast<std::uint32_t>(index(source.value)), value.type.asTensor()};
  }
  detail::ViewParameters viewParameters(Typed window) const {
    return {nullptr, tables[tables[ValueId{window.index}].window].data()};
  }

  void describe(Typed typed, Rule<Typed> &rule) {
    const ValueId id{typed.index};
    if (typed.kind == Typed::Kind::Home)
      return describeHome({typed.index}, rule);
    if (typed.kind == Typed::Kind::Operand)
      return describeOperand({typed.index}, rule);
    const ValueChoice choice =
        typed.kind == Typed::Kind::Value ? choices.values[id] : ValueChoice();
    const bool mayAdopt = choice.savedFrom ||
                          (typed.kind == Typed::Kind::Value && tables[id].origin == Origin::Fresh);
    if (const MemRefType adopted = mayAdopt ? choices.valueTypes.lookup(id).type : MemRefType())
      rule.fixed(adopted);
    else if (choice.savedFrom)
      rule.freshLike(Typed::asMade(id));
    else if (choice.home)
      rule.sameAs(inputFor(choice.home));
    else
      describeAsMade(id, rule);
  }

  /// The buffer that an op gets for an operand.
  Input<Typed> inputFor(UseId use) const {
    const UseChoice &choice = choices.uses[use];
    if (tables[use].hasDemand && tables.demands.lookup(use).type) [[unlikely]]
      return Typed::of(use);
    if (choice.placement == Placement::InPlace || choice.isForeseen)
      return Typed::of(tables[use].value);
    if (choice.home)
      return inputFor(choice.home);
    if (showsOperands || choices.operandTypes.lookup(use).type)
      return Typed::of(use);
    return copyOf(Typed::of(tables[use].value));
  }
  Typed inputFor(HomeId id) const {
    const Home &home = choices.homes[id];
    const bool isBase = home.steps.size == 0 && !choices.values[home.base].allocatedBefore;
    return isBase ? Typed::of(home.base) : Typed::of(id);
  }

private:
  BUFINFER_APART void describeOperand(UseId use, Rule<Typed> &rule) const {
    const MemRefType demanded = tables.demands.lookup(use).type;
    if (const MemRefType type = demanded ? demanded : choices.operandTypes.lookup(use).type)
      rule.fixed(type);
    else
      rule.freshLike(Typed::of(tables[use].value));
  }

  ValueId valueOf(Typed typed) const {
    if (typed.kind == Typed::Kind::Operand)
      return tables[UseId{typed.index}].value;
    return typed.kind == Typed::Kind::Home ? choices.homes[{typed.index}].base
                                           : ValueId{typed.index};
  }

  /// A base that is allocated early may take its memory space from what lives in it, as a pad does.
  /// So it is taken to be a plain buffer in the resident's space, and `Fit` checks that.
  BUFINFER_APART void describeHome(HomeId id, Rule<Typed> &rule) const {
    const Home &home = choices.homes[id];
    const Type early = choices.values[home.base].allocatedBefore ? tables[home.base].type : Type();
    const auto follow =
        [early, steps = choices.stepsOf(id)](const CustomInputs &in) -> Result<MemRefType> {
      MemRefType type =
          early ? in.context.memrefLike(early, {}, in.inputs[0].space()) : in.inputs[0];
      for (const HomeStep &step : steps)
        type = type ? typeAfter(in.context, type, step) : type;
      return type;
    };
    rule.custom(follow).from(early ? Typed::ownOf(tables, home.resident) : Typed::of(home.base));
  }

  void describeAsMade(ValueId id, Rule<Typed> &rule) {
    const planning::Value &value = tables[id];
    if (!value.isTensor())
      return rule.fixed(value.type.asMemRef());
    if (value.rule)
      return describeStated(tables.rules[value.rule], rule);
    switch (value.origin) {
    case Origin::Fresh:
      return rule.fresh();
    case Origin::Operand:
      return describeView(value, rule);
    case Origin::Memory:
      return rule.fixed(tables.valueOf(value.source).type.asMemRef());
    case Origin::LoopResult:
      return rule.sameAs(Typed::of(value.partner));
    case Origin::SharedOutput:
    case Origin::SharedResult:
      return rule.sameAs(choices.values[id].seesOriginal ? Typed::of(tables[value.source].value)
                                                         : inputFor(value.source));
    case Origin::Flow:
      return describeJoin(id, rule);
    case Origin::Call:
      return describeCallResult(id, rule);
    case Origin::Parameter:
    case Origin::Returned:
      return describeBoundary(id, rule);
    default:
      return rule.unknown();
    }
  }

  BUFINFER_HOT void describeStated(const StatedRule &stated, Rule<Typed> &rule) const {
    rule.repeat(stated, tables.rulePool, [&](const Input<RuleInput> &input) {
      Input<Typed> made =
          input.value.use ? inputFor(input.value.use) : Typed::of(input.value.value);
      made.copied = made.copied || input.copied;
      return made;
    });
  }

  bool isUpdate(const planning::Value &view) const {
    return view.view == View::Same && tables[view.source].writes &&
           view.type == tables.valueOf(view.source).type;
  }

  void describeView(const planning::Value &view, Rule<Typed> &rule) const {
    const Input<Typed> source = inputFor(view.source);
    if (isUpdate(view))
      rule.sameAs(source);
    else if (view.view == View::Same)
      rule.cast(source);
    else if (view.view == View::Reshaped)
      rule.freshLike(source);
    else if (view.view == View::Window)
      describeSlice(tables[view.window], source, rule);
    else
      describeSomeView(source, rule);
  }

  BUFINFER_HOT static void describeSlice(Span<Axis> axes, Input<Typed> source, Rule<Typed> &rule) {
    const StaticWindow window(axes);
    rule.slice(source, window.offsets, window.sizes, window.strides);
  }

  BUFINFER_APART static void describeSomeView(Input<Typed> source, Rule<Typed> &rule) {
    const auto withAnyStrides = [](const CustomInputs &in) -> Result<MemRefType> {
      return fullyDynamicLayout(in.context, in.tensor, in.inputs[0].space());
    };
    rule.custom(withAnyStrides).from(source);
  }

  /// Every cycle passes through an argument that is reached by a branch, or from further on.
  BUFINFER_HOT void describeJoin(ValueId id, Rule<Typed> &rule) const {
    const planning::Value &value = tables[id];
    const Span<Flow> flows = tables.flowsInto(id);
    const char *conflict = tables.conflictMessages.lookup(id);
    if (value.block && tables[tables[value.block].region].entry != value.block)
      rule.loopCarried(conflict ? conflict : kBlockArgumentConflict);
    else if (value.block && tables[flows.back().use].op >= tables[value.block].firstOp)
      conflict ? rule.loopCarried(conflict) : rule.loopCarried();
    else
      conflict ? rule.merge(conflict) : rule.merge();
    for (const Flow &flow : flows)
      rule.from(inputFor(flow.use));
  }

  /// A result that is the caller's own argument is never a clone, so it keeps that one's layout.
  void describeCallResult(ValueId id, Rule<Typed> &rule) const {
    const UseId forwarded = choices.values[id].forwarded;
    if (!forwarded || boundary != BoundaryLayout::Infer)
      rule.sameAs(Typed::of(tables[id].partner));
    else
      rule.cast(Typed::of(tables.parameterOf(forwarded)));
  }

  BUFINFER_HOT void describeBoundary(ValueId id, Rule<Typed> &rule) {
    const planning::Value &value = tables[id];
    const Function &function = tables[value.function];
    const bool isParameter = value.origin == Origin::Parameter;
    if (function.facts.keepsTensors)
      return rule.unknown();
    if (isParameter && tables.factsOf(id).layout)
      return rule.boundary(tables.factsOf(id).layout);
    if (isParameter && tables.factsOf(id).type)
      return static_cast<void>(rule.custom(tables.factsOf(id).type));
    if (boundary == BoundaryLayout::Identity)
      return rule.boundary();
    if (boundary == BoundaryLayout::FullyDynamic || !function.body ||
        (isParameter && !tables.isOnlyCalled(value.function)))
      return rule.dynamicBoundary();
    if (!isParameter)
      return describeReturned(id, rule);
    rule.loopCarried().orDefaultSpace();
    const std::uint32_t position = tables.positionOf(id);
    for (const OpId call : tables.callsOf(value.function))
      rule.from(inputFor(tables[call].uses[position]));
  }

  /// Deallocation replaces a result that the function does not own by a plain clone, so the type
  /// must cover that too.
  void describeReturned(ValueId id, Rule<Typed> &rule) {
    rule.loopCarried(kReturnedConflict);
    const bool mayClone = !plansLifetimes || !tables.isOnlyCalled(tables[id].function);
    for (const Flow &flow : tables.flowsInto(id)) {
      const Input<Typed> returned = inputFor(flow.use);
      rule.from(returned);
      if (mayClone && !returned.copied && !ownership.isOwned(tables[flow.use].value))
        rule.from(copyOf(returned.value));
    }
  }

  const Tables &tables;
  const Choices &choices;
  bool showsOperands;
  BoundaryLayout boundary;
  bool plansLifetimes;
  Ownership ownership;
};

} // namespace bufinfer::planning
