// Applies a plan of lifetimes to a module on memrefs.
#pragma once

#include "bufinfer/ir/describe.hpp"
#include "bufinfer/plan/lifetimes/planner.hpp"
#include "bufinfer/rewrite/in_place_editor.hpp"

namespace bufinfer::detail {

class Deallocator final : public InPlaceEditor {
public:
  Deallocator(Module &module, const Lifetimes &planned, const BufferOps &bufferOps)
      : InPlaceEditor(module, bufferOps), lifetimes(planned), links(linksOf(store)),
        variables(planned.numVariables()) {}

  Status run() {
    apply(Block(&store, {0}));
    // Last, because returns and calls are matched with the signatures as they were.
    for (const Function function : links->allFunctions())
      changeSignature(function);
    redirectUses();
    return error;
  }

private:
  using Step = LifetimeStep::Kind;

  void apply(Block block) {
    const Token token = tokenOf(block);
    if (const Span<Extra> extras = lifetimes.extraArguments(token); !extras.empty())
      define(extras, addArguments(block, typesOf(extras)));
    const Op last = endsBlock(block.terminator()) ? block.terminator() : Op();
    Op next = detachOps(block);
    originateFrom(next ? next : block.parent());
    emit(lifetimes.atStart(token));
    while (const Op op = next) {
      next = op.next();
      originateFrom(op);
      emit(lifetimes.before(tokenOf(op)));
      if (op == last)
        emit(lifetimes.atEnd(token));
      apply(op);
      emit(lifetimes.after(tokenOf(op)));
    }
    if (!last)
      emit(lifetimes.atEnd(token));
  }

  void apply(Op op) {
    if (op.operands().empty() && op.result() && lifetimes.isPlaced(tokenOf(op.result())))
      return remove(op);
    if (op.has(kCall) || !lifetimes.extraResults(tokenOf(op)).empty())
      changeResults(op);
    if (op.has(kTerminator) || op.numRegions() != 0)
      changeOperands(op, lifetimes.extraOperands(tokenOf(op)));
    for (std::uint32_t i = 0; i < op.numSuccessors(); ++i)
      changeEdge(op, i);
    reattach(op);
    for (std::uint32_t i = 0; i < op.numRegions(); ++i) {
      // The blocks that edges get come after these, and are finished.
      const BlockId last = op.region(i).data().last;
      for (Block block = op.body(i); block; block = block.id() == last ? Block() : block.next())
        apply(block);
    }
    if (op.numRegions() != 0) {
      current = op.block();
      originateFrom(op);
    }
  }

  // Extra and dropped values.

  static Vector<Type> typesOf(Span<Extra> extras) {
    Vector<Type> types;
    for (const Extra &extra : extras)
      types.push_back(extra.type);
    return types;
  }

  /// Those of `all`, one for each result of `function`, whose result stays.
  std::vector<Value> withoutDropped(Function function, ValueRange all) const {
    std::vector<Value> kept;
    for (std::uint32_t i = 0; i < all.size(); ++i)
      if (!function || !lifetimes.droppedResult(tokenOf(function), i))
        kept.push_back(all[i]);
    return kept;
  }

  void changeResults(Op op) {
    const Function callee = links->callee(op);
    const Span<Extra> extras = lifetimes.extraResults(tokenOf(op));
    const std::vector<Value> kept = withoutDropped(callee, op.results());
    if (extras.empty() && kept.size() == op.results().size())
      return;
    for (const Value result : callee ? op.results() : ValueRange())
      if (const auto operand = lifetimes.droppedResult(tokenOf(callee), result.index()))
        redirect(result, op.operand(*operand));
    define(extras, setResults(op, kept, typesOf(extras)));
  }

  void changeOperands(Op op, Span<Ref> extras) {
    const Function function(Function::isReturn(op) ? op.parent() : Op());
    if (extras.empty() && !function)
      return;
    std::vector<Value> operands = withoutDropped(function, op.operands());
    for (const Ref &extra : extras)
      operands.push_back(valueOf(extra));
    if (!extras.empty() || operands.size() != op.operands().size())
      setOperands(op, operands);
  }

  /// A branch that can go several ways passes its extra values through a block of their own.
  void changeEdge(Op branch, std::uint32_t successor) {
    const Span<LifetimeStep> steps = lifetimes.onEdge(tokenOf(branch), successor);
    const Span<Ref> extras = lifetimes.extraOperands(tokenOf(branch), successor);
    if (steps.empty() && extras.empty())
      return;
    if (branch.is(*ops.lifetimes.branch))
      return changeOperands(branch, extras);
    const Block target = branch.successor(successor);
    Vector<Type> types(target.arguments().types());
    if (const Span<Extra> added = lifetimes.extraArguments(tokenOf(target));
        !added.empty() && isDefined(added[0]))
      types.resize(types.size() - added.size());
    const Block outer = exchange(current, addBlock(types));
    setSuccessor(branch, successor, current);
    emit(steps);
    std::vector<Value> operands;
    for (const Value argument : current.arguments())
      operands.push_back(argument);
    for (const Ref &extra : extras)
      operands.push_back(valueOf(extra));
    create(*ops.lifetimes.branch, {.operands = {operands}, .successors = {target}});
    current = outer;
  }

  void changeSignature(Function function) {
    const Span<Extra> extras = lifetimes.extraFunctionResults(tokenOf(function));
    const std::vector<Value> kept = withoutDropped(function, function.returned());
    if (!extras.empty() || kept.size() != function.returned().size())
      setFunctionResults(function, kept, typesOf(extras));
  }

  // Variables.

  Value hostValue(const Ref &ref) const {
    return {&store, {static_cast<std::uint32_t>(ref.token.number())}};
  }

  bool isDefined(const Extra &extra) const {
    return static_cast<bool>(variables[extra.variable].owner());
  }

  Value valueOf(const Ref &ref) {
    if (ref.kind == Ref::Kind::Value)
      return hostValue(ref);
    if (ref.kind != Ref::Kind::Variable)
      return ops.lifetimes.flag(*this, ref.kind == Ref::Kind::True);
    // Blocks come in the order of the text, so a flag may be used before it is defined.
    Value &variable = variables[ref.index];
    return variable ? variable : variable = placeholder(context().i1());
  }

  void define(const Ref &ref, Value now) {
    if (ref.kind == Ref::Kind::Operand)
      store.lists[Op(&store, {hostValue(ref).id().index}).use(ref.index).id()] = now.id().index;
    else if (ref.kind == Ref::Kind::Value)
      takeOver(hostValue(ref), now);
    else if (const Value early = exchange(variables[ref.index], now))
      redirect(early, now);
  }
  void define(Span<Extra> extras, ValueRange made) {
    for (std::size_t i = 0; i < extras.size(); ++i)
      define({Ref::Kind::Variable, extras[i].variable}, made[i]);
  }

  /// The name goes along, unless it could clash with another in a wider scope.
  void takeOver(Value old, Value now) {
    if (now.id().index >= firstOfStep && now.owner().numRegions() == 0 &&
        homeOf(old) == current.id())
      store.valueNames[now.id().index] = store.valueNames[old.id().index];
    redirect(old, now);
  }
  BlockId homeOf(Value old) const { return old.block() ? old.block().id() : current.id(); }

  // Steps.

  void emit(Span<LifetimeStep> steps) {
    for (const LifetimeStep &step : steps) {
      alignment = step.alignment;
      firstOfStep = count(store.values);
      if (const Value made = build(step))
        define(step.result, made);
    }
  }

  Value build(const LifetimeStep &step) {
    const LifetimeOps &with = ops.lifetimes;
    const auto first = [&] { return valueOf(step.first); };
    switch (step.kind) {
    case Step::Allocate:
      return step.result.kind == Ref::Kind::Value ? allocateLike(hostValue(step.result).owner())
                                                  : allocate(step.type);
    case Step::Reuse:
      return choose(
          step.condition, [&] { return cast(first(), step.type); },
          [&] { return allocate(step.type); });
    case Step::View:
      return with.viewBytes(*this, first(), index(step.offset), step.type);
    case Step::Free:
      return choose(
          step.condition,
          [&] {
            with.deallocate(*this, step.mayBeView ? with.base(*this, first()) : first());
            return Value();
          },
          nullptr);
    case Step::Compare:
      if (step.mayBeView)
        checkComparable();
      return with.isSame(*this, first(), valueOf(step.second));
    case Step::Select: {
      const Value ifTrue = first();
      return with.select(*this, valueOf(step.condition), ifTrue, valueOf(step.second));
    }
    case Step::Clone:
      return choose(step.condition, first, [&] {
        const Value made = allocateAs(first(), step.type);
        copy(first(), made);
        return made;
      });
    }
    return {};
  }

  Value choose(const Ref &condition, LifetimeOps::Branch ifTrue, LifetimeOps::Branch ifFalse) {
    if (condition.kind == Ref::Kind::True)
      return ifTrue();
    if (condition.kind == Ref::Kind::False)
      return ifFalse ? ifFalse() : Value();
    return ops.lifetimes.choose(*this, valueOf(condition), ifTrue, ifFalse);
  }

  void checkComparable() {
    for (; numChecked < numOldOps; ++numChecked)
      if (const Op op(&store, {numChecked});
          &op.definition() == ops.lifetimes.hidesBase && op.block())
        fail(concat({"cannot tell who owns a buffer here: that takes its address, which the '",
                     op.name(), "' at ", op.location(), " may have moved"}));
  }

  /// The same op again, with its attributes and its location.
  Value allocateLike(Op old) {
    const std::uint32_t outerPosition = position;
    const Attribute outerLoc = loc;
    originateFrom(old);
    const Op made = create(old.definition(), {.results = {old.result().type()},
                                              .properties = old.properties(),
                                              .attributes = old.attributes(),
                                              .generic = old.data().generic});
    position = outerPosition;
    loc = outerLoc;
    return made.result();
  }

  Value allocateAs(Value like, MemRefType type) {
    return type.isRanked() ? allocate(type, dynamicSizes(like, type))
                           : ops.allocateUnranked(*this, type, like);
  }

  const Lifetimes &lifetimes;
  Shared<const Links> links;
  Vector<Value> variables;
  std::uint32_t numOldOps = store.ops.size();
  std::uint32_t numChecked = 0;
  std::uint32_t firstOfStep = 0; ///< The first value that the current step has made.
};

/// Frees the buffers of a module that has just been bufferized. `values` are kept up to date.
inline Status deallocate(Module &module, const Options &options, const BufferOps &ops,
                         Vector<ValueId> &values) {
  if (!ops.lifetimes.isComplete())
    return errorOf("some lifetime ops are missing; start from standardBufferOps()");
  const Result<Description> description = ModuleDescriber(module, options).run();
  if (!description)
    return description.sharedError();
  const Result<Lifetimes> lifetimes = planLifetimes(*description, lifetimeOptionsOf(options));
  if (!lifetimes)
    return lifetimes.sharedError();
  Deallocator deallocator(module, *lifetimes, ops);
  const Status status = deallocator.run();
  for (ValueId &value : values) {
    // An unused result may have been dropped for an argument of another type. It needs no buffer.
    const Value now(&module.storage(), deallocator.redirected(value));
    value = now.type() == Value(&module.storage(), value).type() ? now.id() : ValueId();
  }
  return status;
}

} // namespace bufinfer::detail
