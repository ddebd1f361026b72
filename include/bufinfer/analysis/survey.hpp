// One pass over a function that collects what the analysis needs: its timeline, each use of a
// tensor, and the edges along which contents and buffers flow.
#pragma once

#include "bufinfer/analysis/places.hpp"
#include "bufinfer/analysis/summary.hpp"
#include "bufinfer/analysis/timeline.hpp"
#include "bufinfer/ir/filter.hpp"
#include "bufinfer/ir/flow.hpp"

namespace bufinfer::detail {

/// One use of a tensor.
struct Touch {
  ValueId value;
  std::uint32_t operand = 0;
  std::uint32_t event = 0;
  std::uint32_t nextUse = kNone; ///< The previous touch of the same value.
  std::uint32_t loop = kNone; ///< The outermost one around it that the value comes from outside of.
  std::uint32_t window = kNone;
  std::uint32_t reader = kNone; ///< A touch that reads what this one passes on; itself if it reads.
  ValueId result{};
  Effects::Access access = Effects::Access::Read;
  Effects::Shape shape = Effects::Shape::Same;
  bool writes : 1 = false;
  bool mustBeInPlace : 1 = false;
  bool isSource : 1 = false; ///< Of an insert.
  bool whole : 1 = false;    ///< Its window is all of the tensor.
  bool declines : 1 = false; ///< It leaves an undefined buffer to later, shorter-lived results.
  bool flows : 1 = false;    ///< It only passes its value on to a result or an argument.
};

/// A value takes its buffer, and maybe its contents, from a touch.
struct Edge {
  std::uint32_t touch;
  std::uint32_t next;
  bool contents;
};

/// What is known of one tensor value.
struct Facts {
  std::uint32_t event = kNone; ///< Of its definition.
  std::uint32_t lastUse = kNone;
  std::uint32_t firstEdge = kNone;
  std::uint32_t reader = kNone;     ///< The last touch that reads its contents.
  std::uint32_t firstWrite = kNone; ///< The first event that may write its buffer through it.
  std::uint32_t place = kNowhere;
  std::uint16_t carriedAt = 0; ///< The least depth of a loop that may carry it round, or 0.
  Flow::Kind flow = Flow::Kind::Unknown;
  Effects::Origin origin = Effects::Origin::Unknown;
  bool writable = true;
  bool exclusive = true;
  bool undefined = false;
};

/// The memrefs that may alias the result of a `to_buffer`.
struct Exposure {
  std::uint32_t mergedInto = kNone;
  std::uint32_t lastUse = 0;
  bool escapes = false; ///< Through a terminator.
  std::uint32_t place = kNowhere;
};

class Survey : public Timeline<Survey> {
public:
  /// Without `summaries`, calls are unknown ops.
  Survey(const Storage &store, const Links &links, const std::vector<Summary> *summaries,
         Windows &windows, std::vector<Facts> &facts, const Options &options)
      : options(options), store(store), links(links), summaries(summaries), windows(windows),
        facts(facts) {
    events.reserve(store.ops.size());
    touches.reserve(store.lists.size());
    edges.reserve(store.lists.size());
  }

  /// Surveys a function's body, or the top level of a module. Functions inside it are left out.
  void run(Region body) {
    copyBeforeWrite = copiesBeforeWrite(Function(body.parent()), options);
    restart();
    touches.clear();
    edges.clear();
    exposures.clear();
    emit(Event::Kind::Mark);
    visitRegion(body);
    linkBlocks(body);
    emit(Event::Kind::Mark);
    for (const Value result : summaries ? Function(body.parent()).returned() : ValueRange())
      if (result.type().isTensor()) {
        define(result);
        link(result);
      }
    emit(Event::Kind::Mark);
    finish();
  }

  Facts &operator[](ValueId value) { return facts[value.index]; }
  Value valueOf(ValueId id) const { return {&store, id}; }
  Op opAt(std::uint32_t event) const { return {&store, {events[event].subject}}; }
  Block blockAt(std::uint32_t event) const { return {&store, {events[event].subject}}; }
  Use useOf(std::uint32_t touch) const {
    return touch < touches.size() ? opAt(touches[touch].event).use(touches[touch].operand) : Use();
  }
  /// None for a use in a block that cannot be reached.
  std::uint32_t touchOf(Use use) const { return use ? touchByUse.lookup(use.id()) - 1 : kNone; }

  bool crossesFunctions() const { return summaries != nullptr; }
  const Summary *summaryOf(Op op) const {
    return summaries && op.has(kCall) ? &(*summaries)[links.number(links.callee(op))] : nullptr;
  }

  /// Null unless `memref` may alias the result of a `to_buffer`.
  Exposure *exposureOf(Value memref) {
    std::uint32_t *at = &exposureByValue[memref.id().index];
    if (*at == 0 || *at > exposures.size())
      return nullptr;
    while (exposures[*at - 1].mergedInto != kNone)
      *at = exposures[*at - 1].mergedInto + 1;
    return &exposures[*at - 1];
  }

  std::vector<Touch> touches;
  std::vector<Edge> edges;
  bool copyBeforeWrite = false; ///< In the function that was surveyed last.

  // For `Timeline`.
  std::uint32_t numTouches() const { return count(touches); }

  BUFINFER_HOT void visit(Block block) {
    bool started = false;
    for (const Value argument : block.arguments())
      if (argument.type().isTensor()) {
        if (!std::exchange(started, true))
          emit(Event::Kind::Block, block.id().index);
        define(argument);
      }
    for (const Op op : block.ops())
      if (!op.has(kFunction))
        visit(op);
  }

private:
  void define(Value value) { facts[value.id().index] = {.event = now()}; }

  BUFINFER_HOT void visit(Op op) {
    const bool onTensors = hasTensor(op.operands()) || hasTensor(op.results());
    const bool onExposed = !exposures.empty() && usesExposure(op);
    if (!onTensors && !onExposed && op.numRegions() == 0)
      return;
    const std::uint32_t start = emit(Event::Kind::Op, op.id().index);
    if (onTensors)
      addTouches(op);
    if (op.numRegions() != 0)
      visitRegions(op, start);
    if (onExposed)
      for (const Value operand : op.operands())
        if (Exposure *exposure = operand.type().isMemRef() ? exposureOf(operand) : nullptr)
          exposure->lastUse = now();
    for (const Value result : onTensors ? op.results() : ValueRange())
      if (result.type().isTensor()) {
        facts[result.id().index].event = now();
        if (op.definition().flow)
          link(result);
      }
  }

  BUFINFER_HOT void visitRegions(Op op, std::uint32_t start) {
    const Runs runs = op.definition().runs ? op.definition().runs(op) : Runs::InParallel;
    if (runs == Runs::Once && op.numRegions() > 1) {
      visitExclusive(op);
    } else {
      if (runs != Runs::Once)
        openLoop(runs == Runs::InParallel);
      for (std::uint32_t i = 0; i < op.numRegions(); ++i)
        visitRegion(op.region(i));
      if (runs != Runs::Once)
        closeLoop();
    }
    if (now() == start) { // Nothing inside concerns a tensor.
      if (runs != Runs::Once)
        loops.pop_back();
      return;
    }
    events[start].kind = Event::Kind::OpStart;
    emit(Event::Kind::OpEnd, start);
    for (std::uint32_t i = 0; i < op.numRegions(); ++i)
      linkBlocks(op.region(i));
  }

  void describe(Op op) {
    const OpDefinition &definition = op.definition();
    effects.reset(op);
    if (const Summary *summary = summaryOf(op)) {
      for (std::uint32_t i = 0; i < op.operands().size(); ++i) {
        const Summary::Argument &argument = summary->arguments[i];
        if (argument.written)
          effects.write(i, kNone, argument.read ? Contents::Read : Contents::Overwritten);
        else if (!argument.read)
          effects.ignore(i);
      }
    } else if (isFilteredOut(op, options.opFilter)) {
      effects.unknown();
    } else if (definition.effects) {
      definition.effects(op, effects);
    } else if (!definition.rewrite || definition.flow || op.has(kCall)) {
      effects.unknown();
    }
  }

  BUFINFER_HOT void addTouches(Op op) {
    describe(op);
    for (const Value result : op.results())
      if (const Effects::Result &effect = effects.results[result.index()]; result.type().isTensor())
        facts[result.id().index] = {.origin = effect.origin,
                                    .writable = effect.writable,
                                    .exclusive = effect.exclusive,
                                    .undefined = effect.origin == Effects::Origin::Undefined};
    for (std::uint32_t i = 0; i < op.operands().size(); ++i)
      if (const Value value = op.operand(i); value.type().isTensor())
        addTouch(op, i, value);
    if (const Summary *summary = summaryOf(op))
      for (const Value result : op.results())
        if (const Summary::Result &from = summary->results[result.index()];
            result.type().isTensor() && from.alias >= Summary::Alias::Same &&
            from.alias <= Summary::Alias::Within)
          addEdge(result, op.use(from.index), false);
  }

  void addTouch(Op op, std::uint32_t index, Value value) {
    using Access = Effects::Access;
    const Effects::Operand &effect = effects.operands[index];
    const Value result = op.result(effect.result);
    Facts &used = facts[value.id().index];
    const std::uint32_t self = count(touches);
    Touch touch{.value = value.id(),
                .operand = index,
                .event = now(),
                .nextUse = std::exchange(used.lastUse, self),
                .loop = loopSince(used.event),
                .result = result.id(),
                .access = effect.access,
                .shape = effect.shape,
                .writes = effect.writes,
                .mustBeInPlace = effect.mustBeInPlace,
                .isSource = index == effects.source};
    Contents contents = effect.access == Access::None ? Contents::Overwritten : effect.contents;
    if (effect.shape == Effects::Shape::Window) {
      touch.window = windows.intern(effects.window);
      const Type part = effect.writes ? op.operand(effects.source).type() : result.type();
      touch.whole = windows.isWhole(touch.window, value.type(), part);
      if (effect.writes && result && touch.whole)
        contents = Contents::Overwritten;
    }
    if (contents == Contents::Read || (contents == Contents::Kept && !result))
      touch.reader = self;
    touches.push_back(touch);
    touchByUse[op.use(index).id()] = self + 1;
    if (effect.access == Access::Expose) {
      exposures.push_back({.lastUse = now()});
      exposureByValue[result.id().index] = count(exposures);
    } else if (result.type().isTensor()) {
      addEdge(result, op.use(index), contents != Contents::Overwritten);
      facts[result.id().index].undefined = used.undefined && !effect.writes;
    }
  }

  void addEdge(Value to, Use from, bool contents) {
    if (const std::uint32_t touch = touchOf(from); touch != kNone)
      edges.push_back(
          {touch, std::exchange(facts[to.id().index].firstEdge, count(edges)), contents});
  }

  BUFINFER_HOT void linkBlocks(Region region) {
    for (const Block block : region.blocks())
      for (const Value argument : block.arguments())
        if (argument.type().isTensor() && facts[argument.id().index].event != kNone)
          link(argument);
  }

  /// Adds the edges of control flow into `value`, in the order of its sources.
  BUFINFER_HOT void link(Value value) {
    flowInto(value, &links, flow, options.opFilter);
    const Flow::Kind kind = facts[value.id().index].flow = flow.kind;
    if (kind == Flow::Kind::Unknown)
      return;
    const bool certainlyRuns = kind == Flow::Kind::LoopResult && flow.runs;
    if (kind == Flow::Kind::Merge && value.isResult())
      facts[value.id().index].undefined =
          std::all_of(flow.sources.begin(), flow.sources.end(),
                      [&](Use use) { return facts[use.value().id().index].undefined; });
    if (kind == Flow::Kind::LoopResult)
      flowInto(flow.partner, &links, flow);
    for (std::size_t i = flow.sources.size(); i-- > 0;) {
      addEdge(value, flow.sources[i], !certainlyRuns || i != 0);
      if (const std::uint32_t touch = touchOf(flow.sources[i]); touch != kNone) {
        touches[touch].flows = true;
        touches[touch].reader = kNone;
      }
    }
  }

  /// Whether a memref operand may live on in a tensor, or in a memref of memrefs.
  bool outlivesMemRefs(Op op) const {
    for (const Value operand : op.operands())
      if (operand.type().element().isMemRef())
        return true;
    return (op.has(kCall) || !isBufferized(op, options)) && hasTensor(op.results());
  }

  /// If `op` uses an exposed memref, the memrefs that it defines may alias that one.
  BUFINFER_APART bool usesExposure(Op op) {
    Exposure *merged = nullptr;
    for (const Value operand : op.operands()) {
      Exposure *exposure = operand.type().isMemRef() ? exposureOf(operand) : nullptr;
      if (!exposure || exposure == merged)
        continue;
      merged = merged ? merged : exposure;
      merged->escapes =
          merged->escapes || exposure->escapes || op.has(kTerminator) || op.numSuccessors() != 0;
      if (exposure != merged)
        exposure->mergedInto = static_cast<std::uint32_t>(merged - exposures.data());
    }
    if (merged && outlivesMemRefs(op))
      merged->escapes = true;
    for (std::uint32_t i = 0; merged && i <= op.numRegions(); ++i)
      for (const Value defined : i < op.numRegions() ? op.body(i).arguments() : op.results())
        exposureByValue[defined.id().index] =
            static_cast<std::uint32_t>(merged - exposures.data()) + 1;
    return merged != nullptr;
  }

  const Options &options;
  const Storage &store;
  const Links &links;
  const std::vector<Summary> *summaries;
  Windows &windows;
  std::vector<Facts> &facts;
  Effects effects;
  Flow flow;
  std::vector<Exposure> exposures;
  SideTable<std::uint32_t> touchByUse;      ///< Plus one.
  SideTable<std::uint32_t> exposureByValue; ///< Plus one.
};

} // namespace bufinfer::detail
