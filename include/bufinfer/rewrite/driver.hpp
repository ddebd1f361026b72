// Walks a module and builds its counterpart on buffers, with each op's own `rewrite`.
#pragma once

#include "bufinfer/ir/adaptor.hpp"
#include "bufinfer/rewrite/globals.hpp"
#include "bufinfer/rewrite/rewriter.hpp"
#include "bufinfer/types/bufferable.hpp"

namespace bufinfer::detail {

class Driver final : public Rewriter {
public:
  Driver(const Module &from, Module &to, ModuleEngine<> &engine, const Options &options,
         const BufferOps &ops, const Decisions &decisions, Span<OpId> selfCopyOps)
      : Rewriter(from, to, ops), options(options), decisions(decisions), engine(engine),
        links(input), globals(input), convertsSignatures(bufferizesSignatures(input, options)) {
    alignment = options.bufferAlignment;
    refills = ops.refills && !options.copyBeforeWrite;
    for (const OpId op : selfCopyOps)
      selfCopies[op.index] = true;
  }

  Status run(Block body) {
    table = block();
    rewriteOps(body, {});
    if (!error)
      finishModule();
    return error;
  }

  Span<Use> forced() const { return forcedCopies; }
  Vector<ValueId> takeValues() { return std::move(values); }

  Type typeOf(Value old) override { return old.type().isTensor() ? predict(old) : old.type(); }

  Value lookup(Value old) override {
    const Value now = definedOrStandIn(old);
    return now.type().isTensor() ? asBuffer(old, now) : now;
  }

  BUFINFER_HOT Value operand(Op op, std::uint32_t index) override {
    const Use use = op.use(index);
    if (use.value().type().isTensor())
      if (const ValueId ready = prepared.lookup(use.id()))
        return {&editor.store, ready};
    return use ? lookup(use.value()) : Value();
  }

  void setOperand(Use use, Value now) override {
    if (now != mapped(use.value()) || prepared.lookup(use.id()))
      prepared[use.id()] = now.id();
  }

  BUFINFER_HOT Op rebuild(Op op, const OpDefinition &definition, TensorResults mode,
                          Attribute properties) override {
    const bool onTensors = mode == TensorResults::Tensors;
    const std::uint32_t firstOperand = operands.size();
    const ValueRange olds = op.operands();
    for (std::uint32_t i = 0; i < olds.size(); ++i) {
      const Value old = olds[i];
      if (!old.type().isTensor())
        operands.push_back(definedOrStandIn(old).id());
      else if (onTensors || (op.has(kTerminator) && !targets.lookup(op.use(i).id())))
        operands.push_back(asTensor(op.use(i)).id());
      else
        operands.push_back(operand(op, i).id());
    }
    const std::uint32_t firstRegion = regions.size();
    for (std::uint32_t i = 0; i < op.numRegions(); ++i) {
      const Region made = rewriteRegion(op.region(i), onTensors);
      regions.push_back(made);
    }
    types.dropTo(0);
    for (const Value result : op.results())
      if (mode != TensorResults::Dropped || !result.type().isTensor())
        types.push_back(onTensors ? result.type() : typeOf(result));
    const Op made =
        emit(op, definition, properties ? properties : op.properties(), firstOperand, firstRegion);
    const bool allKept = types.size() == op.results().size();
    std::uint32_t next = 0;
    for (const Value result : op.results())
      if (allKept)
        mirror(result, made.result(next++));
      else if (!result.type().isTensor())
        replace(result, made.result(next++));
    return made;
  }

  BUFINFER_APART void keepOnTensors(Op op) override {
    const bool atBoundary = !convertsFunctions() && (op.has(kFunction) || op.has(kCall));
    if (!options.allowUnknownOps && !atBoundary && !isFilteredOut(op, options.opFilter))
      refuse(op);
    rebuild(op, op.definition(), TensorResults::Tensors, {});
  }

  void inlineBody(Block old) override { rewriteOps(old, old.terminator()); }

  void inlineSealed(Op op) override {
    const OpDefinition *end = op.definition().terminator;
    prepareSealed(op);
    rewriteOps(op.body(), end ? op.body().terminator() : Op());
  }

  bool copiesOntoItself(Op op) override { return selfCopies.lookup(op.id().index); }
  bool seesOriginal(Value sharedOutput) const override {
    return decisions.seesOriginal(sharedOutput);
  }
  bool convertsFunctions() const override { return convertsSignatures; }

  Attribute global(Attribute value, MemRefType type, std::string (*stem)(MemRefType),
                   void (*define)(Builder &, Attribute, Attribute, MemRefType)) override {
    return globals.intern(table, value, type, stem, [&](Attribute name) {
      const Block outer = std::exchange(current, table);
      define(*this, name, value, type);
      current = outer;
    });
  }

private:
  struct Conversion {
    BlockId block;
    ValueId value;
  };

  BUFINFER_APART void refuse(Op op) {
    fail(op, concat({"op '", op.name(),
                     "' was not bufferized: it has no rule for tensors; "
                     "Options::allowUnknownOps leaves such ops on tensors"}));
  }

  BUFINFER_APART void checkBufferable(Value old) {
    if (std::optional<std::string> reason = whyNotBufferable(old.type().asTensor()))
      failAt(old.location(), std::move(*reason));
  }

  BUFINFER_HOT MemRefType predict(Value old) {
    const TensorType tensor = old.type().asTensor();
    if (tensor.encoding() || !(tensor.element().is(Kind::Float) || tensor.element().isSignless()))
      checkBufferable(old);
    const Result<MemRefType> type = engine.getBufferType(old);
    if (type)
      return *type;
    error = error ? error : type.sharedError();
    return context().memrefLike(old.type());
  }

  /// For a value that stayed a tensor. One conversion serves the rest of this block.
  BUFINFER_APART Value asBuffer(Value old, Value tensor) {
    Conversion &known = conversions[old.id().index];
    if (known.block != block().id())
      known = {block().id(), ops.toBuffer(*this, tensor, bufferTypeOf(old)).id()};
    return {&editor.store, known.value};
  }

  Value definedOrStandIn(Value old) {
    const Value now = mapped(old);
    return now ? now : standInFor(old);
  }

  BUFINFER_APART Value standInFor(Value old) {
    return standIn(old, becomesBuffer(old) ? typeOf(old) : old.type());
  }

  /// For a value that has not been rewritten yet.
  BUFINFER_APART bool becomesBuffer(Value old) {
    const Op owner = old.owner();
    if (!old.type().isTensor() || !isBufferized(owner, options))
      return false;
    if (owner.has(kCall) || (owner.has(kFunction) && old.block().isEntry()))
      return convertsFunctions();
    if (old.isResult() && !owner.definition().flow)
      return true;
    flowInto(old, &links, flow, options.opFilter);
    return flow.kind != Flow::Kind::Unknown;
  }

  BUFINFER_APART Value asTensor(Use use) {
    if (const Value ready(&editor.store, prepared.lookup(use.id())); ready.type().isTensor())
      return ready;
    const Value old = use.value();
    const Value now = definedOrStandIn(old);
    return now.type().isTensor() ? now : ops.toTensor(*this, now, old.type().asTensor());
  }

  BUFINFER_HOT void rewriteOps(Block old, Op end) {
    const std::uint32_t outerPosition = position;
    const Attribute outerLoc = loc;
    for (Op op = old.front(); op != end && !error; op = op.next())
      rewriteOp(op);
    position = outerPosition;
    loc = outerLoc;
  }

  void rewriteOp(Op op) {
    const OpDefinition &definition = op.definition();
    originateFrom(op);
    if (op.has(kSealedRegions))
      prepareSealed(op);
    if (!op.has(kFunction) && !hasTensor(op.operands()) && !hasTensor(op.results())) {
      if (op.result().type().is(Kind::Function))
        checkFunctionValues(op);
      rebuild(op, definition, TensorResults::Buffers, {});
    } else if (!isBufferized(op, options)) {
      keepOnTensors(op);
    } else {
      noteTargets(op);
      prepare(op);
      definition.rewrite(op, *this);
      checkResults(op);
    }
  }

  /// A function that is used as a value cannot change its type behind the back of that value.
  BUFINFER_APART void checkFunctionValues(Op op) {
    if (!convertsFunctions() || !op.operands().empty())
      return;
    if (const Function target(links.lookup(op, op.attr("value")));
        hasTensor(target.arguments()) || hasTensor(target.returned()))
      fail(op, concat({"cannot bufferize the signature of @", target.symbol(),
                       ", which is used as a value; "
                       "it is kept if Options::bufferizeFunctionBoundaries is false"}));
  }

  /// Holds a user's rewrite to its own type rule.
  void checkResults(Op op) {
    for (const Value result : op.results())
      if (const Type type = mapped(result).type();
          !error && type != result.type() && type != typeOf(result))
        fail(op, concat({"the rewrite of '", op.name(), "' gives ", result.name(), " the type '",
                         type, "', but its type rule says '", typeOf(result), "'"}));
  }

  /// Notes the type that each operand which flows into `value` must have.
  BUFINFER_APART void noteTarget(Value value) {
    if (!value.type().isTensor())
      return;
    flowInto(value, &links, flow, options.opFilter);
    if (flow.kind == Flow::Kind::Unknown || flow.kind == Flow::Kind::SharedOutput ||
        flow.kind == Flow::Kind::SharedResult)
      return;
    for (const Use source : flow.sources)
      targets[source.id()] = bufferTypeOf(value);
  }

  void noteTargets(Op op) {
    if (op.definition().flow) {
      for (std::uint32_t i = 0; i <= op.numRegions(); ++i)
        for (const Value value : i < op.numRegions() ? op.body(i).arguments() : op.results())
          noteTarget(value);
    } else if (convertsFunctions() && op.has(kFunction)) {
      for (const Value result : Function(op).returned())
        noteTarget(result);
    } else if (convertsFunctions() && op.has(kCall)) {
      const ValueRange parameters = links.callee(op).arguments();
      for (std::uint32_t i = 0; i < parameters.size(); ++i)
        if (parameters[i].type().isTensor())
          targets[op.use(i).id()] = bufferTypeOf(parameters[i]);
    }
  }

  /// Builds the copies and casts that go before `op`.
  void prepare(Op op) {
    for (std::uint32_t i = 0; i < op.operands().size(); ++i) {
      const Use use = op.use(i);
      if (!use.value().type().isTensor() || prepared.lookup(use.id()))
        continue;
      const Placement placement = decisions.placement(use);
      const MemRefType target = targets.lookup(use.id());
      if (placement == Placement::InPlace && !target)
        continue;
      const Value buffer = lookup(use.value());
      const MemRefType type = target ? target : copyType(context(), buffer.type().asMemRef());
      setOperand(use, placement == Placement::InPlace ? fit(use, buffer, type)
                                                      : duplicate(use, buffer, type, placement));
    }
  }

  BUFINFER_APART void prepareSealed(Op op) {
    for (const Op child : op.body().ops()) {
      if (child.has(kTerminator))
        continue;
      const bool onBuffers = isBufferized(child, options);
      if (onBuffers)
        prepare(child);
      for (std::uint32_t i = 0; i < child.operands().size(); ++i)
        if (child.operand(i).type().isTensor())
          setOperand(child.use(i), onBuffers ? operand(child, i) : asTensor(child.use(i)));
    }
  }

  /// For the argument of a block: whether the options allow it to stay a tensor, or ask for that.
  BUFINFER_APART bool mayStayTensor(Value argument) {
    if (options.allowUnknownOps || isFilteredOut(argument.owner(), options.opFilter))
      return true;
    const Span<Links::Edge> edges = links.edgesTo(argument.block());
    return std::any_of(edges.begin(), edges.end(), [&](const Links::Edge &edge) {
      return isFilteredOut(Op(&input, edge.branch), options.opFilter);
    });
  }

  BUFINFER_HOT Region rewriteRegion(Region old, bool onTensors) {
    const Region made = emptyRegion();
    const Block outer = current;
    const Block outerTable = table;
    cloneBlocks(old, made);
    if (isSymbolTable(old))
      table = made.entry();
    for (const Block from : old.blocks())
      for (const Value argument : from.arguments()) {
        const bool converted =
            argument.type().isTensor() && !(onTensors && from.isEntry()) && becomesBuffer(argument);
        if (argument.type().isTensor() && !converted && !onTensors && !mayStayTensor(argument))
          refuse(old.parent());
        if (!from.isEntry())
          noteTarget(argument);
        mirror(argument,
               editor.addArgument(mapped(from), converted ? typeOf(argument) : argument.type()));
      }
    for (const Block from : old.blocks()) {
      current = mapped(from);
      rewriteOps(from, {});
    }
    current = outer;
    table = outerTable;
    return made;
  }

  /// Appends the new op, whose operands and regions are on top of their stacks.
  Op emit(Op old, const OpDefinition &definition, Attribute properties, std::uint32_t firstOperand,
          std::uint32_t firstRegion) {
    OpData data = editor.startOp(definition, old.data().position);
    data.properties = properties;
    const bool isUnchanged = &definition == &old.definition() && properties == old.properties();
    data.attributes =
        isUnchanged || !old.attributes() ? old.attributes() : withAttributesOf(old, data);
    data.generic = old.data().generic;
    for (std::size_t i = firstOperand; i < operands.size(); ++i)
      editor.pushOperand(data, operands[i]);
    for (std::uint32_t i = 0; i < old.numSuccessors(); ++i)
      editor.pushSuccessor(data, mapped(old.successor(i)).id());
    for (std::size_t i = firstRegion; i < regions.size(); ++i)
      editor.pushRegion(data, regions[i]);
    for (unsigned g = 0; definition.operands.needsSizes() && g < definition.operands.size(); ++g)
      editor.pushGroupSize(data, old.groupSpan(g).size);
    operands.dropTo(firstOperand);
    regions.dropTo(firstRegion);
    const Op made = editor.finishOp(data, current, types.above(0));
    if (const Attribute location = input.opLocs.lookup(old.id().index))
      editor.store.opLocs[made.id().index] = location;
    return made;
  }

  const Options &options;
  const Decisions &decisions;
  ModuleEngine<> &engine;
  Links links;
  Globals globals;
  bool convertsSignatures;
  Block table; ///< The body of the nearest symbol table, in the new module.
  Flow flow;
  SideTable<bool> selfCopies;        ///< By op.
  SideTable<MemRefType> targets;     ///< By use: the type that it flows into.
  SideTable<ValueId> prepared;       ///< By use: its copy or cast.
  SideTable<Conversion> conversions; ///< By value.
  Vector<ValueId> operands;
  Vector<Region> regions;
  Vector<Type> types;
};

} // namespace bufinfer::detail
