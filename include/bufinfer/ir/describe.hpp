// The mini-IR as the planner sees it: through the same describer as any other IR. The token of a
// value, an op, a block or a function is its id.
#pragma once

#include "bufinfer/ir/options.hpp"
#include "bufinfer/ir/verify.hpp"
#include "bufinfer/plan/describer.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// Verifies `module`, and describes it for the planner. The description keeps it alive.
BUFINFER_API Result<Description> describe(const Module &module, const Options &options = {});

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/ir/address_reach.hpp"
#include "bufinfer/ir/effects.hpp"
#include "bufinfer/ir/filter.hpp"
#include "bufinfer/ir/type_rule.hpp"

namespace bufinfer {

namespace detail {

inline bool isDescribed(Type type) { return type.isTensor() || type.isMemRef(); }

inline bool hasDescribed(ValueRange values) {
  for (const Value value : values)
    if (isDescribed(value.type()))
      return true;
  return false;
}

inline Naming namingOf(const Module &module) {
  // The callbacks share this one type of closure for each signature.
  const auto asking = [&]<class Answer>(Answer (*ask)(const Storage *, std::uint32_t)) {
    return [store = module.share(), ask](Token token) {
      return ask(store.get(), static_cast<std::uint32_t>(token.number()));
    };
  };
  using In = const Storage *;
  return {.valueName = asking(+[](In in, std::uint32_t i) { return Value(in, {i}).name(); }),
          .valueLocation =
              asking(+[](In in, std::uint32_t i) { return Value(in, {i}).location(); }),
          .opName = asking(+[](In in, std::uint32_t i) { return std::string(Op(in, {i}).name()); }),
          .opLocation = asking(+[](In in, std::uint32_t i) { return Op(in, {i}).location(); }),
          .functionName = asking(+[](In in, std::uint32_t i) {
            return concat({"@", Function(Op(in, {i})).symbol()});
          })};
}

class ModuleDescriber {
public:
  ModuleDescriber(const Module &described, const Options &settings)
      : module(described), options(settings), links(linksOf(module.storage())),
        convertsSignatures(bufferizesSignatures(module.storage(), options)),
        describer(module.context(), namingOf(module)), symbols(describer),
        effects(describer.currentOp(), symbols) {
    const Storage &store = module.storage();
    std::uint32_t shaped = 0; // In a model, most values are scalars, and need no room.
    for (const ValueData &value : store.values)
      shaped += isDescribed(value.type) ? 1U : 0U;
    describer.reserve(std::min(store.ops.size(), shaped + (shaped / 4)),
                      std::min(store.lists.size(), 2 * shaped), shaped);
  }

  Result<Description> run() {
    for (const Function function : links->allFunctions())
      describeFunction(function);
    if (holdsAnything(module.body().region())) {
      describer.beginFunction({}, {.copiesBeforeWrite = options.copyBeforeWrite});
      describer.beginBody(tokenOf(module.body()));
      describeOps(module.body());
      describer.endFunction();
    }
    return describer.finish();
  }

private:
  /// Where an operand flows. One operand may have several of these.
  struct Target {
    Value value;
    const char *conflict;
    Id<Target> next;
  };

  bool keepsTensors(Function function) const {
    return !convertsSignatures &&
           (hasTensor(function.arguments()) || hasTensor(function.returned()));
  }

  void describeFunction(Function function) {
    describer.beginFunction(tokenOf(function),
                            {.isPrivate = function.isPrivate(),
                             .isAddressTaken = links->escapes(function),
                             .keepsTensors = keepsTensors(function),
                             .copiesBeforeWrite = copiesBeforeWrite(function, options)});
    const ValueRange returned = function.returned();
    bool mayReturnAddress = false;
    for (const Value result : function.body() ? ValueRange() : returned)
      mayReturnAddress = mayReturnAddress || mayBeAddress(result.type());
    for (const Value argument : function.arguments())
      if (isDescribed(argument.type()))
        describer.parameter(tokenOf(argument), argument.type(),
                            factsOf(function, argument.index(), mayReturnAddress),
                            argument.index());
    for (std::uint32_t i = 0; i < returned.size(); ++i)
      if (isDescribed(returned[i].type())) {
        describer.functionResult(returned[i].type(), tokenOf(returned[i]), i);
        if (!keepsTensors(function) || !returned[i].type().isTensor())
          noteFlow(returned[i]);
      }
    if (function.body()) {
      describer.beginBody(tokenOf(function.body()));
      for (const Value argument : function.arguments())
        symbols.define(argument);
      describeBlocks(function.region());
    }
    describer.endFunction();
  }

  ParameterFacts factsOf(Function function, std::uint32_t index, bool escapes) const {
    ParameterFacts facts;
    facts.escapes = escapes;
    if (const Attribute all = function.attr("arg_attrs").elements()[index]) {
      constexpr std::array<std::string_view, 4> names{"", "none", "read", "write"};
      const std::string_view access = all.get("bufferization.access").text();
      facts.access =
          DeclaredAccess(positionOf(names, access)); // Any other is the last, "read-write".
      facts.layout = all.get("bufferization.buffer_layout");
      if (const Attribute writable = all.get("bufferization.writable"))
        facts.writable = writable.integer() != 0;
    }
    if (options.argumentType)
      facts.type = argumentRule(options.argumentType, function, index);
    return facts;
  }

  /// Whether anything in a region, other than a function, concerns a tensor or a buffer.
  static bool holdsAnything(Region region) {
    for (const Block block : region.blocks()) {
      if (hasDescribed(block.arguments()))
        return true;
      for (const Op op : block.ops())
        if (!op.has(kFunction) && (isOfInterest(op) || holdsAnything(op)))
          return true;
    }
    return false;
  }
  static bool holdsAnything(Op op) {
    for (std::uint32_t i = 0; i < op.numRegions(); ++i)
      if (holdsAnything(op.region(i)))
        return true;
    return false;
  }
  static bool isOfInterest(Op op) {
    return hasDescribed(op.results()) || hasDescribed(op.operands()) || op.has(kCall);
  }

  /// The describer has begun the region's first block.
  void describeBlocks(Region region) {
    for (Block block = region.entry().next(); block; block = block.next())
      for (const Value argument : block.arguments())
        noteFlow(argument);
    for (const Block block : region.blocks()) {
      if (!block.isEntry()) {
        describer.beginBlock(tokenOf(block));
        describeArguments(block);
      }
      describeOps(block);
    }
  }

  void describeArguments(Block block) {
    for (const Value argument : block.arguments())
      if (isDescribed(argument.type()))
        describer.argument(tokenOf(argument), argument.type(), argument.index());
      else
        symbols.define(argument);
  }

  BUFINFER_HOT void describeOps(Block block) {
    for (const Op op : block.ops()) {
      if (op.has(kFunction))
        continue;
      const bool hasRegions = op.numRegions() != 0 && holdsAnything(op);
      if (hasRegions || op.numSuccessors() != 0 || isOfInterest(op))
        describeOp(op);
      if (hasRegions)
        describeRegions(op);
      for (const Value result : op.results())
        if (Symbols::mayBeIndex(result) && !isComputable(op))
          symbols.define(result);
    }
  }

  BUFINFER_APART void describeRegions(Op op) {
    const OpDefinition &definition = op.definition();
    const Op outerLate = late;
    if (!late && op.has(kUnknown) && op.result().type().is(Kind::OpaqueType))
      late = op;
    for (std::uint32_t i = 0; i < op.numRegions(); ++i) {
      const Block entry = op.body(i);
      if (!entry)
        continue;
      describer.beginRegion(definition.runs ? definition.runs(op) : Runs::InParallel,
                            tokenOf(entry));
      const Dims steps = definition.steps && i == 0 ? definition.steps(op) : Dims();
      for (std::size_t counter = 0; counter < steps.size(); ++counter)
        symbols.defineCounter(entry.argument(counter), steps[counter]);
      describeArguments(entry);
      describeBlocks(op.region(i));
      describer.endRegion();
    }
    late = outerLate;
  }

  BUFINFER_HOT void describeOp(Op op) {
    if (isComputable(op))
      for (const Value operand : op.operands())
        if (isDescribed(operand.type()))
          symbols.defineAny(operand);
    OpDescriber &statements = describer.op(tokenOf(op));
    bool onTensors = false;
    bool onBuffers = false;
    const auto isListed = [&](Type type) {
      onTensors = onTensors || type.isTensor();
      onBuffers = onBuffers || type.isMemRef();
      return isDescribed(type);
    };
    for (std::uint32_t i = 0; i < op.operands().size(); ++i)
      if (const Value operand = op.operand(i); isListed(operand.type()))
        statements.operand(tokenOf(operand), i);
    for (const Value result : op.results())
      if (isListed(result.type()))
        statements.result(tokenOf(result), result.type(), result.index());
    effects.reset(op);
    const bool isFlow = (op.definition().flow || op.has(kTerminator) || op.numSuccessors() != 0) &&
                        describeFlow(op, statements);
    if (op.has(kCall) && !keepsTensors(links->callee(op)))
      statements.call(tokenOf(links->callee(op)));
    else if (onTensors && (isFlow || op.has(kCall) || !isBufferized(op, options)))
      statements.unknown();
    else if (onTensors)
      describeEffects(op, statements);
    else if (onBuffers && op.definition().memory)
      op.definition().memory(op, effects);
    if (onBuffers)
      describeEscapes(op, statements, isFlow);
    if (!op.next() && endsBlock(op))
      statements.endsBlock();
    if (onBuffers && op.attributes().get("bufferization.manual_deallocation"))
      for (const Value result : op.results())
        if (result.type().isMemRef())
          statements.freedByHand(result.index());
  }

  void describeEffects(Op op, OpDescriber &statements) {
    const OpDefinition &definition = op.definition();
    if (definition.effects)
      definition.effects(op, effects);
    else if (definition.flow)
      statements.unknown();
    for (const Value result : op.results()) {
      if (!result.type().isTensor())
        continue;
      if (!op.has(kPlacesResult))
        statements.keepOwnBuffer(result.index());
      if ((definition.typeRule || !effects.hasTypeRule) && !hasImpliedType(op, result, statements))
        describeType(result, statements);
    }
  }

  /// Most ops have one of two rules, which say no more than their effects do.
  static bool hasImpliedType(Op op, Value result, OpDescriber &statements) {
    const TypeRuleHook &rule = op.definition().typeRule;
    if (rule.form == RuleForm::SameAs)
      return statements.impliesType(result.index(),
                                    family::destinationOf(op, result.index(), rule.group));
    return rule.form == RuleForm::Fresh && (!rule.onlyIf || rule.onlyIf(op)) &&
           statements.impliesType(result.index(), kNone);
  }

  /// The op's own type rule holds, whatever its effects would imply.
  BUFINFER_HOT void describeType(Value result, OpDescriber &statements) {
    const Op op = result.owner();
    RuleRecord record;
    asked.clear();
    TypeRule rule({record, pool}, op, &asked);
    if (op.definition().typeRule)
      op.definition().typeRule(result, rule);
    std::uint32_t next = 0; // Inputs mostly come in the order in which they were asked for.
    statements.adoptTypeRule(result.index(), record, pool, [&](Value input) {
      for (std::uint32_t tries = 0; tries < asked.size(); ++tries, next = (next + 1) % asked.size())
        if (op.operand(asked[next]) == input)
          return statements.input(asked[detail::exchange(next, (next + 1) % asked.size())]);
      return statements.inputOf(tokenOf(input));
    });
    pool.release(record);
  }

  /// An op that says nothing of its buffers may keep their addresses in its results, and any op may
  /// keep them in a memref of memrefs.
  BUFINFER_APART void describeEscapes(Op op, OpDescriber &statements, bool isFlow) {
    const OpDefinition &definition = op.definition();
    const bool isStated = definition.memory || isFlow ||
                          (op.has(kCall) ? !keepsTensors(links->callee(op))
                                         : definition.effects && isBufferized(op, options));
    bool escapes = !isStated && op.has(kTerminator);
    Reach reach = Reach::Block;
    for (const Value result : isStated ? ValueRange() : op.results())
      if (mayBeAddress(result.type())) {
        escapes = true;
        if (!addresses)
          addresses = makeShared<AddressReach>(module.storage(), *links);
        // Most integers that an unknown op gives are sizes or elements.
        if (!op.has(kUnknown) || result.type().is(Kind::OpaqueType))
          reach = std::max(reach, addresses->of(result));
      }
    for (std::uint32_t i = 0; late && i < op.operands().size(); ++i)
      if (const Value operand = op.operand(i); operand.type().isMemRef() && !isInLate(operand))
        statements.escape(i, Reach::Function);
    Value container;
    for (const Value operand : op.operands())
      if (operand.type().element().isMemRef())
        container = operand;
    for (std::uint32_t i = 0; (escapes || container) && i < op.operands().size(); ++i)
      if (const Type type = op.operand(i).type(); type.isMemRef())
        statements.escape(
            i, type == container.type().element() && !isFlow ? reachOfContents(container) : reach);
  }

  bool isInLate(Value value) const {
    Op around = value.block().parent();
    while (around && around != late)
      around = around.parent();
    return static_cast<bool>(around);
  }

  /// Notes, for each operand that reaches `value`, that it does. False if that is not known.
  bool noteFlow(Value value) {
    if (!isDescribed(value.type()))
      return false;
    flowInto(value, links.get(), flow, value.type().isTensor() ? options.opFilter : OpFilter());
    if (flow.kind == Flow::Kind::SharedOutput || flow.kind == Flow::Kind::SharedResult)
      return true;
    for (const Use source :
         flow.kind == Flow::Kind::Unknown ? Span<Use>() : flow.sources.above(0)) {
      Id<Target> &first = firstTarget[source.id()];
      first = targets.add({value, flow.conflict, first});
    }
    return flow.kind != Flow::Kind::Unknown;
  }

  /// States what the op passes on, and to where. False if it passes on nothing.
  BUFINFER_APART bool describeFlow(Op op, OpDescriber &statements) {
    bool isKnown = false;
    for (std::uint32_t i = 0; op.definition().flow && i <= op.numRegions(); ++i)
      for (const Value value : i < op.numRegions() ? op.body(i).arguments() : op.results()) {
        if (!noteFlow(value))
          continue;
        isKnown = true;
        if (flow.kind == Flow::Kind::LoopResult)
          statements.loopResult(value.index(), tokenOf(flow.partner), flow.runs);
        else if (flow.kind == Flow::Kind::SharedOutput)
          statements.sharedOutput(flow.sources[0].index(), tokenOf(value), flow.partner.index());
      }
    if (op.numSuccessors() == 0)
      return passOn(op, {0, op.operands().size()}, statements) || isKnown;
    OperandSpan span;
    for (std::uint32_t i = 0; i < op.numSuccessors(); ++i) {
      const auto find = op.definition().successorOperands;
      span = find ? find(op, i, span) : OperandSpan();
      statements.branchTo(tokenOf(op.successor(i)));
      isKnown = passOn(op, span, statements) || isKnown;
    }
    return isKnown;
  }

  bool passOn(Op op, OperandSpan span, OpDescriber &statements) {
    bool isAny = false;
    for (std::uint32_t i = span.first; i < span.first + span.size; ++i)
      for (Id<Target> t = firstTarget.lookup(op.use(i).id()); t; t = targets[t].next) {
        statements.flow(i, tokenOf(targets[t].value), targets[t].conflict);
        isAny = true;
      }
    return isAny;
  }

  const Module &module;
  const Options &options;
  Shared<const Links> links;
  bool convertsSignatures;
  Describer describer;
  Symbols symbols;
  Effects effects;
  Flow flow;
  Op late; ///< An unknown op around here that gives a token, and so may run its regions later.
  Shared<AddressReach> addresses; ///< Found when the first address is taken.
  Table<Id<Target>, Target> targets;
  SideTable<Id<Target>> firstTarget; ///< By use.
  RulePool<Value> pool;
  Vector<std::uint32_t> asked;
};

} // namespace detail

BUFINFER_API Result<Description> describe(const Module &module, const Options &options) {
  if (const Status valid = verify(module); !valid)
    return valid.sharedError();
  return detail::ModuleDescriber(module, options).run();
}

} // namespace bufinfer

#endif
