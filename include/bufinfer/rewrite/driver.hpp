// Walks a module and builds its counterpart on buffers, with each op's own `rewrite`.
#pragma once

#include "bufinfer/ir/filter.hpp"
#include "bufinfer/rewrite/globals.hpp"
#include "bufinfer/rewrite/rewriter.hpp"
#include "bufinfer/types/bufferable.hpp"

namespace bufinfer::detail {

class Driver final : public Rewriter {
public:
  Driver(const Decisions &planned, Module &to, const Options &settings, const BufferOps &bufferOps)
      : Rewriter(planned, to, bufferOps), options(settings), links(linksOf(input)), globals(input),
        convertsSignatures(bufferizesSignatures(input, options)) {
    alignment = options.bufferAlignment;
    refills = ops.refills && !options.copyBeforeWrite;
    for (const Token token : decisions.plan().earlyValues()) {
      const auto value = decisions.handleOf<Value>(token);
      ValueId &first = firstEarly[decisions.of(value).allocatedBefore.number()];
      early[value.id().index].next = exchange(first, value.id());
    }
  }

  /// `buffers` gets the new value of each old one.
  Status run(Vector<ValueId> &buffers) {
    table = block();
    isInFunction = false;
    rewriteOps(Block(&input, {0}), {});
    if (!error)
      finishModule();
    buffers = std::move(values);
    return error;
  }

  Type typeOf(Value old) override { return old.type().isTensor() ? predict(old) : old.type(); }

  Value lookup(Value old) override {
    const Value now = definedOrStandIn(old);
    return now.type().isTensor() ? asBuffer(old, now) : now;
  }

  BUFINFER_HOT Value operand(Op op, std::uint32_t index) override {
    const Use use = op.use(index);
    const Value old = use.value();
    if (old.type().isTensor())
      return bufferFor(use, old);
    return use ? lookup(old) : Value();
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
      else if (onTensors || (op.has(kTerminator) && !decisions.of(op.use(i)).flows))
        operands.push_back(asTensor(op.use(i)).id());
      else
        operands.push_back(bufferFor(op.use(i), old).id());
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

  BUFINFER_HOT Value allocateResult(Value result, Values dynamicSizes) override {
    const ValuePlan planned = decisions.of(result);
    Value buffer(&editor.store, early.lookup(result.id().index).buffer);
    if (planned.home)
      buffer = enter(planned.home);
    else if (!buffer)
      buffer = allocate(bufferTypeOf(result), dynamicSizes);
    replace(result, buffer);
    return buffer;
  }

  BUFINFER_APART Value symbol(Token token) override {
    const auto old = decisions.handleOf<Value>(token);
    const Op op = old.definingOp();
    if (mapped(old) || !isComputable(op))
      return lookup(old);
    for (const Value operand : op.operands())
      symbol(tokenOf(operand));
    const std::uint32_t outerPosition = position;
    const Attribute outerLoc = loc;
    rewriteOp(op);
    position = outerPosition;
    loc = outerLoc;
    borrowed.push_back(old);
    editor.store.valueNames[mapped(old).id().index] = {};
    return discardable(mapped(old));
  }

  bool convertsFunctions() const override { return convertsSignatures; }

  Attribute global(Attribute value, MemRefType type, std::string (*stem)(MemRefType),
                   void (*define)(Builder &, Attribute, Attribute, MemRefType)) override {
    return globals.intern(table, value, type, stem, [&](Attribute name) {
      const Block outer = exchange(current, table);
      define(*this, name, value, type);
      current = outer;
    });
  }

private:
  struct Conversion {
    BlockId block;
    ValueId value;
  };

  struct Replaced {
    Value old;
    ValueId standIn;
  };

  /// A new result whose buffer is allocated before an earlier op.
  struct Early {
    ValueId next; ///< Another that is allocated before the same op.
    ValueId buffer;
  };

  BUFINFER_APART void refuse(Op op) {
    fail(op, concat({"op '", op.name(),
                     "' was not bufferized: it has no rule for tensors; "
                     "Options::allowUnknownOps leaves such ops on tensors"}));
  }

  void checkBufferable(Value old) {
    const TensorType tensor = old.type().asTensor();
    if (tensor.encoding() || !(tensor.element().is(Kind::Float) || tensor.element().isSignless()))
      checkUnusualTensor(old);
  }

  BUFINFER_APART void checkUnusualTensor(Value old) {
    if (const std::optional<std::string> reason = whyNotBufferable(old.type().asTensor()))
      failAt(old.location(), *reason);
  }

  /// The type that the op of `old` must give it.
  BUFINFER_HOT MemRefType predict(Value old) {
    checkBufferable(old);
    const ValuePlan planned = decisions.of(old);
    if (planned.typeBeforeSaving && !planned.forwardedOperand)
      return planned.typeBeforeSaving;
    if (planned.forwardedOperand)
      return predict(links->callee(old.owner()).returned()[old.index()]);
    if (planned.type)
      return planned.type;
    error = error ? error : decisions.plan().typeOf(tokenOf(old)).sharedError();
    return context().memrefLike(old.type());
  }

  /// The buffer that an op works on for the tensor `old`, which is its operand `use`.
  Value bufferFor(Use use, Value old) {
    const ValueId ready = prepared.lookup(use.id());
    return ready ? Value(&editor.store, ready) : lookup(old);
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
    if (now)
      return now;
    // An op's rewrite may look up a tensor that the plan has not given it.
    return isLeftOut(old.definingOp()) ? allocate(bufferTypeOf(old)) : standInFor(old);
  }

  BUFINFER_APART Value standInFor(Value old) {
    if (!old.type().isTensor())
      return standIn(old, old.type());
    const ValuePlan planned = decisions.of(old);
    if (planned.mayStayTensor && !planned.typeBeforeSaving)
      return standIn(old, old.type());
    return standIn(old, planned.type ? planned.type : predict(old));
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
      if (!cloneIfScalar(op))
        rewriteOp(op);
    position = outerPosition;
    loc = outerLoc;
  }

  BUFINFER_HOT void rewriteOp(Op op) {
    const OpDefinition &definition = op.definition();
    originateFrom(op);
    const bool isPlain = decisions.plan().leavesAlone(tokenOf(op));
    if (!isPlain)
      allocateEarly(op);
    if (!isPlain && isLeftOut(op))
      return checkBufferable(op.result());
    if (op.has(kSealedRegions))
      prepareSealed(op);
    // An op that can have no values, such as a global, may hold a tensor in an attribute.
    const bool onlyDeclares =
        definition.rewrite && definition.operands.size() == 0 && definition.results.size() == 0;
    if (!op.has(kFunction) && !onlyDeclares && !hasTensor(op.results()) &&
        !hasTensor(op.operands())) {
      if (op.result().type().is(Kind::Function))
        checkFunctionValues(op);
      rebuild(op, definition, TensorResults::Buffers, {});
      return;
    }
    const std::uint32_t firstReplaced = replaced.size();
    if (!isPlain)
      setAsideReplaced(op);
    if (isBufferized(op, options)) {
      if (!isPlain)
        prepare(op);
      definition.rewrite(op, *this);
      checkResults(op);
    } else {
      keepOnTensors(op);
    }
    for (std::uint32_t i = firstReplaced; i < replaced.size() && !error; ++i)
      replaceResult(replaced[i]);
    replaced.dropTo(firstReplaced);
  }

  /// Whether all that the op does is to allocate a buffer which the plan does not need.
  bool isLeftOut(Op op) const {
    return op.has(kPlacesResult) && op.operands().empty() && op.numRegions() == 0 &&
           op.results().size() == 1 && decisions.of(op.result()).isUnused;
  }

  void allocateEarly(Op op) {
    for (ValueId value = firstEarly.lookup(op.id().index); value; value = early[value.index].next)
      early[value.index].buffer = allocate(bufferTypeOf({&input, value})).id();
  }

  /// Notes the results that are saved or forwarded: what the op gives for those is not what their
  /// users get, so a stand-in must wait.
  void setAsideReplaced(Op op) {
    for (const Value result : op.results())
      if (const ValuePlan planned = result.type().isTensor() ? decisions.of(result) : ValuePlan();
          planned.typeBeforeSaving || planned.forwardedOperand)
        replaced.push_back({result, exchange(values[result.id().index], {})});
  }

  BUFINFER_APART void replaceResult(Replaced result) {
    const ValuePlan planned = decisions.of(result.old);
    Value buffer = planned.forwardedOperand
                       ? cast(operand(result.old.owner(), *planned.forwardedOperand),
                              planned.typeBeforeSaving ? planned.typeBeforeSaving : planned.type)
                       : lookup(result.old);
    if (planned.typeBeforeSaving)
      buffer = duplicate({}, buffer, planned.type, Placement::Copied);
    values[result.old.id().index] = result.standIn;
    bind(result.old, buffer);
  }

  /// The buffer that lies in a home.
  Value enter(const Home &home) {
    const auto base = decisions.handleOf<Value>(home.base);
    const ValueId allocated = early.lookup(base.id().index).buffer;
    const Value buffer = allocated ? Value(&editor.store, allocated) : lookup(base);
    return home.steps.empty() ? buffer : viewOf(buffer, home.steps);
  }

  BUFINFER_APART Value viewOf(Value buffer, Span<HomeStep> steps) {
    for (const HomeStep &step : steps)
      buffer = discardable(ops.view(*this, buffer, step));
    for (; !borrowed.empty(); borrowed.pop_back())
      values[borrowed.back().id().index] = {};
    return buffer;
  }

  /// A function that is used as a value cannot change its type behind the back of that value.
  BUFINFER_APART void checkFunctionValues(Op op) {
    if (!convertsFunctions() || !op.operands().empty())
      return;
    if (const Function target(links->lookup(op, op.attr("value")));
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

  /// Builds the copies and casts that go before `op`.
  BUFINFER_HOT void prepare(Op op) {
    for (std::uint32_t i = 0; i < op.operands().size(); ++i) {
      const Use use = op.use(i);
      if (!use.value().type().isTensor() || prepared.lookup(use.id()))
        continue;
      const OperandPlan planned = decisions.of(use);
      if (!planned.type)
        typeOf(use.value()); // It reports why there is none.
      else if (planned.placement != Placement::InPlace)
        setOperand(use, replacement(use));
      else if (planned.type != mapped(use.value()).type() &&
               planned.type != decisions.of(use.value()).type)
        setOperand(use, cast(lookup(use.value()), planned.type));
    }
  }

  /// The new buffer of an operand that is not in place.
  BUFINFER_HOT Value replacement(Use use) {
    const OperandPlan planned = decisions.of(use);
    const Value old = use.value();
    const bool isRead = planned.placement == Placement::Copied && !planned.isRefilled;
    Value made;
    if (planned.home)
      made = enter(planned.home);
    else if (!isRead && planned.type.hasStaticShape())
      made = allocate(planned.type);
    else if (isRead)
      return duplicate(use, lookup(old), planned.type, Placement::Copied);
    else
      made = duplicate(use, lookup(old), planned.type, Placement::Allocated);
    if (planned.isRefilled)
      refill(old.owner(), made);
    else if (isRead)
      copyTensor(old, lookup(old), made);
    return cast(made, planned.type);
  }

  BUFINFER_APART void refill(Op maker, Value buffer) {
    if (const auto hook = maker.definition().refill; !hook || !hook(maker, *this, buffer))
      fail(maker, concat({"'", maker.name(), "' calls its result uniform, but cannot refill it"}));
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
    const Span<Links::Edge> edges = links->edgesTo(argument.block());
    return anyOf(edges, [&](const Links::Edge &edge) {
      return isFilteredOut(Op(&input, edge.branch), options.opFilter);
    });
  }

  /// The new type of a tensor that is the argument of a block.
  BUFINFER_APART Type argumentType(Value argument, bool onTensors) {
    if (!(onTensors && argument.block().isEntry()) && !decisions.of(argument).mayStayTensor)
      return typeOf(argument);
    if (!onTensors && !mayStayTensor(argument))
      refuse(argument.owner());
    return argument.type();
  }

  BUFINFER_HOT Region rewriteRegion(Region old, bool onTensors) {
    const Region made = emptyRegion();
    const Block outer = current;
    const Block outerTable = table;
    const bool wasInFunction = isInFunction;
    cloneBlocks(old, made);
    if (isSymbolTable(old))
      table = made.entry();
    isInFunction = old.parent().has(kFunction) || (isInFunction && table == outerTable);
    for (const Block from : old.blocks())
      cloneArguments(from, [&](Value tensor) { return argumentType(tensor, onTensors); });
    for (const Block from : old.blocks()) {
      current = mapped(from);
      rewriteOps(from, {});
    }
    current = outer;
    table = outerTable;
    isInFunction = wasInFunction;
    return made;
  }

  /// Appends the new op, whose operands and regions are on top of their stacks.
  Op emit(Op old, const OpDefinition &definition, Attribute properties, std::uint32_t firstOperand,
          std::uint32_t firstRegion) {
    OpData &data = editor.startOp(definition, old.data().position);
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
    if (&definition == &old.definition())
      editor.copyGroupSizes(data, old);
    else if (definition.operands.needsSizes())
      editor.pushGroupSizes(data, Editor::groupSizesOf(old));
    operands.dropTo(firstOperand);
    regions.dropTo(firstRegion);
    const Op made = editor.finishOp(current, types.above(0));
    if (const Attribute location = input.opLocs.lookup(old.id().index))
      editor.store.opLocs[made.id().index] = location;
    return made;
  }

  const Options &options;
  Shared<const Links> links;
  Globals globals;
  bool convertsSignatures;
  Block table;                   ///< The body of the nearest symbol table, in the new module.
  SideTable<ValueId> firstEarly; ///< By op.
  SideTable<Early> early;        ///< By value.
  Vector<Replaced> replaced;     ///< Of the ops that are being rewritten.
  Vector<Value> borrowed;        ///< Computed early for a home, and again where the program does.
  SideTable<ValueId> prepared;   ///< By use: its copy or cast.
  SideTable<Conversion> conversions; ///< By value.
  Vector<ValueId> operands;
  Vector<Region> regions;
  Vector<Type> types;
};

} // namespace bufinfer::detail
