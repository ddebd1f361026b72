// What one op does to its operands and results.
#pragma once

#include "bufinfer/plan/draft.hpp"

namespace bufinfer {

/// First list the op's tensors and buffers with `operand` and `result`. The other calls name them
/// by the host's index, and may come in any order. A wrong index is an error of the description.
///
/// Unless a call says otherwise, a tensor operand is read, and a tensor result is a new buffer. An
/// operand that is a buffer already may be read and written, and such a result may alias it.
class OpDescriber {
public:
  /// In place of an index: the one after the last. In place of a result: there is none.
  static constexpr std::uint32_t kNext = kNone;

  explicit OpDescriber(planning::Draft &into) : draft(into), tables(*into.tables) {}
  OpDescriber(const OpDescriber &) = delete;
  OpDescriber &operator=(const OpDescriber &) = delete;
  ~OpDescriber() = default;

  /// Lists an operand. Indices must grow; leave out the operands that are no tensors or buffers.
  OpDescriber &operand(Token value, std::uint32_t index = kNext) {
    if (!makeRoom(useAt, index, "operand"))
      return *this;
    const UseId id = tables.uses.next();
    Use &use = tables.uses.addRow();
    use.value = draft.mention(value);
    use.op = draft.op;
    use.operand = useAt.size();
    use.previous = detail::exchange(tables.values[use.value].lastUse, id);
    useAt.push_back(id);
    current().uses.extend();
    return *this;
  }

  /// Lists a result, in the same way.
  OpDescriber &result(Token value, Type type, std::uint32_t index = kNext) {
    if (!makeRoom(resultAt, index, "result"))
      return *this;
    const ValueId id = draft.define(value, type, resultAt.size());
    tables.values[id].op = draft.op;
    resultAt.push_back(id);
    planning::append(tables.valuePool, current().results, id);
    return *this;
  }

  // Reads and writes.

  /// The op looks at the operand's shape at most.
  void ignore(std::uint32_t operand) { state(operand).reading = Reading::None; }
  /// The op reads the operand, whatever else it does to it.
  void read(std::uint32_t operand) { state(operand).reading = Reading::Any; }
  /// The op reads each element only to compute the same element of its first output: its first
  /// written operand or, if it writes none, its first result. The two may then share a buffer.
  void readElementwise(std::uint32_t operand) { state(operand).reading = Reading::Elementwise; }

  /// The op writes into `operand`, and `result` is that buffer. Pass `kNone` if there is no result.
  void write(std::uint32_t operand, std::uint32_t result, Contents contents) {
    Use &use = state(operand);
    use.writes = true;
    use.keepsContents = contents != Contents::Overwritten;
    if (contents == Contents::Read)
      use.reading = Reading::Any;
    if (result != kNone)
      alias(operand, result, View::Same);
  }

  /// The op copies operand `from` into a window of `operand`, or over all of it if the window has
  /// no axes. With no `result`, `operand` is a buffer, or the shared output of a parallel loop.
  void insert(std::uint32_t from, std::uint32_t operand, std::uint32_t result, Span<Axis> window) {
    const UseId source = find(useAt, from, "operand");
    const bool isSecond = at(operand).writes;
    state(from).reading = Reading::Any;
    write(operand, result, window.empty() && !isSecond ? Contents::Overwritten : Contents::Kept);
    // Several writes into one operand count as one write anywhere in it.
    Use &dest = at(operand);
    if (isSecond && dest.inserted)
      tables.uses[dest.inserted].isInserted = false;
    dest.inserted = isSecond ? UseId() : source;
    dest.window = isSecond ? WindowId() : draft.mentionWindow(window);
    at(from).isInserted = !isSecond;
  }

  /// The op copies operand `from` over all of `operand`, which must not be replaced by a copy.
  void materialize(std::uint32_t from, std::uint32_t operand, std::uint32_t result) {
    insert(from, operand, result, {});
    mustBeInPlace(operand);
  }

  /// The op overwrites all of `operand`, as a fill does, but can leave out a static window with
  /// strides of 1. What is later inserted there may then be computed there before this op runs.
  void maySpare(std::uint32_t operand) { at(operand).maySpare = true; }

  /// The op must work on the operand's own buffer. Where it cannot, planning fails.
  void mustBeInPlace(std::uint32_t operand) { at(operand).mustBeInPlace = true; }

  /// The op copies `operand` into a window of the new `result`, as a concat or a pad does, and
  /// writes nothing else there. The plan may have the operand computed in that window.
  void assemble(std::uint32_t operand, std::uint32_t result, Span<Axis> window) {
    Use &use = state(operand);
    use.reading = Reading::Any;
    use.assembledInto = find(resultAt, result, "result");
    use.window = draft.mentionWindow(window);
  }

  // Views. An operand may have any number of them.

  /// `result` is the buffer of `operand`, with the same indices.
  void cast(std::uint32_t operand, std::uint32_t result) { view(operand, result, View::Same); }
  /// `result` is a window of `operand`. Its type may leave out dimensions of size 1.
  void slice(std::uint32_t operand, std::uint32_t result, Span<Axis> window) {
    view(operand, result, View::Window).window = draft.mentionWindow(window);
  }
  /// `result` has the elements of `operand` in the same order, in another shape. That takes the
  /// identity layout, where `collapse` and `expand` can keep strides.
  void reshape(std::uint32_t operand, std::uint32_t result) {
    view(operand, result, View::Reshaped);
  }
  /// A reshape in which each run of `groups[i]` dimensions becomes one.
  void collapse(std::uint32_t operand, std::uint32_t result, Ints groups) {
    reshape(operand, result);
    typeRule(result).collapse(input(operand), groups);
  }
  /// A reshape in which dimension `i` becomes `groups[i]` dimensions.
  void expand(std::uint32_t operand, std::uint32_t result, Ints groups) {
    reshape(operand, result);
    typeRule(result).expand(input(operand), groups);
  }
  /// Dimension `i` of `result` is dimension `order[i]` of `operand`.
  void permute(std::uint32_t operand, std::uint32_t result, Ints order) {
    someView(operand, result);
    typeRule(result).permute(input(operand), order);
  }
  /// Dimension `i` of `operand` is dimension `dims[i]` of `result`, which repeats it along the
  /// others. Its elements overlap each other, so it is not writable.
  void broadcast(std::uint32_t operand, std::uint32_t result, Ints dims) {
    someView(operand, result);
    readOnly(result);
    typeRule(result).broadcast(input(operand), dims);
  }
  /// `result` is some of the elements of `operand`, with any strides. If its elements may overlap
  /// each other, also call `readOnly`.
  void someView(std::uint32_t operand, std::uint32_t result) { view(operand, result, View::Some); }

  // Results.

  /// The contents of `result` mean nothing.
  void undefined(std::uint32_t result) { resultOf(result).undefined = true; }
  /// `result` is one element repeated, which the host can fill into any other buffer too. It must
  /// then do so wherever `OperandPlan::isRefilled` says.
  void uniform(std::uint32_t result) { resultOf(result).uniform = true; }
  /// `result` must never be written. If it is no view, it is a constant.
  void readOnly(std::uint32_t result) { resultOf(result).writable = false; }
  /// If `result` is new, it keeps a buffer of its own: it is never put inside another, and no other
  /// result is moved into it.
  void keepOwnBuffer(std::uint32_t result) { resultOf(result).keepsOwnBuffer = true; }
  /// The results that no other call mentions may alias the operands, and are not writable.
  void unknown() { isUnknown = true; }
  /// After `unknown`: no result aliases this operand.
  void keepApart(std::uint32_t operand) { at(operand).isApart = true; }

  // Types.

  /// The rule for the type of `result`, where the calls above do not give the right one. Fill it in
  /// at once, with inputs from `input`: `op.typeRule(0).freshLike(op.input(0))`.
  Rule<planning::RuleInput> typeRule(std::uint32_t result) {
    const planning::RuleId id = resultOf(result).rule = tables.rules.add({});
    return {tables.rules[id], tables.rulePool};
  }
  /// The buffer that the op works on for an operand, as an input of a type rule.
  planning::RuleInput input(std::uint32_t operand) { return {find(useAt, operand, "operand")}; }
  /// A value's own buffer, as an input of a type rule.
  planning::RuleInput inputOf(Token value) { return {{}, draft.mention(value)}; }
  /// Whether the statements so far give `result` the type of `operand` or, for `kNone`, that of a
  /// new buffer. It then needs no rule to say so.
  bool impliesType(std::uint32_t result, std::uint32_t operand) {
    const RuleKind kind = operand == kNone ? RuleKind::Fresh : RuleKind::SameAs;
    const UseId source = operand < useAt.size() ? useAt[operand] : UseId();
    return followsAnyway(resultOf(result), {.kind = kind}, source, {});
  }
  /// For a host that has rules for the engine already. Call it after the other statements.
  /// `convert` gives the input for each value that the rule reads.
  template <class HostValue, class Convert>
  void adoptTypeRule(std::uint32_t result, const detail::RuleRecord &rule,
                     const detail::RulePool<HostValue> &lists, const Convert &convert) {
    const Span<Input<HostValue>> inputs = lists.inputsOf(rule);
    const UseId first =
        inputs.size() == 1 && !inputs[0].copied ? convert(inputs[0].value).use : UseId();
    if (!followsAnyway(resultOf(result), rule, first, lists.intsOf(rule)))
      typeRule(result).repeat(rule, lists, [&](const Input<HostValue> &in) {
        return Input(convert(in.value), in.copied);
      });
  }
  /// The op needs the operand as this type. One that cannot be cast to it is copied.
  void demand(std::uint32_t operand, MemRefType type) {
    demand(operand, {Demand::Kind::Type, type});
  }
  /// The op needs the operand to have the identity layout.
  void demandContiguous(std::uint32_t operand) { demand(operand, {Demand::Kind::Contiguous}); }
  /// The op needs the operand's layout to have strides.
  void demandStrides(std::uint32_t operand) { demand(operand, {Demand::Kind::Strides}); }

  // Control flow. A value that is named here may be defined later.

  /// The operand is passed on to `target`: an argument of a block, or a result of this op or of one
  /// around it. `conflict`, a literal, is the error if what reaches it differs in memory space.
  void flow(std::uint32_t operand, Token target, const char *conflict = nullptr) {
    const ValueId id = draft.mention(target);
    flow(operand, id);
    if (conflict)
      tables.conflictMessages[id] = conflict;
  }
  /// The flows that are stated next take another way out of the op than those before.
  void beginBranch() { branch = {}; }
  /// The op may go on to `block`. The flows that are stated next take that branch.
  void branchTo(Token block) {
    const planning::BlockId target = draft.mentionBlock(block);
    if (draft.op &&
        !planning::append(tables.blockPool, tables.blocks[draft.block].successors, target))
      draft.fail({"only the last op of a block may branch"});
    branch = {};
  }
  /// No op can follow this one in its block. An op that branches, returns or yields need not say
  /// so.
  void endsBlock() {
    if (draft.op)
      tables.blocks[draft.block].terminator = draft.op;
  }
  /// The op returns all its operands, as the results of its function.
  void returns() {
    if (!draft.op)
      return draft.fail({"'returns' needs an op"});
    const Span<ValueId> results = tables[tables[draft.function].results];
    const detail::IdRange<UseId> uses = current().uses;
    if (results.size() != uses.size())
      return draft.fail({"it returns ", uses.size(), " values, not ", results.size()});
    for (std::uint32_t i = 0; i < uses.size(); ++i)
      flow(tables[uses[i]].operand, results[i]);
  }
  /// `result` is what the loop's `iterArg` would be in the iteration after the last.
  void loopResult(std::uint32_t result, Token iterArg, bool certainlyRuns = false) {
    const ValueId partner = draft.mention(iterArg);
    Value &value = originate(result, Origin::LoopResult);
    value.partner = partner;
    value.certainlyRuns = certainlyRuns;
  }
  /// The threads of a parallel loop see `operand` as the block argument `shared`, insert into that,
  /// and so fill in `result`.
  void sharedOutput(std::uint32_t operand, Token shared, std::uint32_t result) {
    const ValueId argument = draft.mention(shared);
    state(operand).flows = true;
    Value &filled = originate(result, Origin::SharedResult);
    Value &seen = tables.values[argument];
    seen.origin = Origin::SharedOutput;
    seen.source = filled.source = find(useAt, operand, "operand");
    seen.partner = find(resultAt, result, "result");
    filled.partner = argument;
  }
  /// The op calls `function`. Its operands and results match the function's one by one.
  void call(Token function) {
    if (!draft.op || !function || current().callee)
      return draft.fail({"'call' needs an op and one function"});
    const planning::FunctionId callee = current().callee = draft.mentionFunction(function);
    tables.calls.add(callee.index, draft.op);
    for (const ValueId result : tables[current().results])
      originate(tables[result].index, Origin::Call);
  }

  // Buffers that the host's program already has.

  /// The tensor `result` is the memory of the buffer `operand`. If it is `exclusive`, no other
  /// tensor is made from memory that overlaps it.
  void fromMemory(std::uint32_t operand, std::uint32_t result, bool writable, bool exclusive) {
    state(operand);
    Value &value = originate(result, Origin::Memory);
    value.source = find(useAt, operand, "operand");
    value.writable = writable;
    value.exclusive = exclusive;
  }
  /// The buffer `result` is the memory of the tensor `operand`. The tensor stays live for as long
  /// as that buffer, or any alias of it, is used.
  void expose(std::uint32_t operand, std::uint32_t result, bool writes) {
    Use &use = state(operand);
    use.reading = Reading::Any;
    use.writes = writes;
    const MemRefType type = alias(operand, result, View::Same).type.asMemRef();
    if (!type)
      draft.fail({"result #", result, " is exposed, and so must be a buffer"});
    demand(operand, type);
  }
  /// No tensor is made from memory that overlaps the buffer `operand`.
  void exclusive(std::uint32_t operand) { at(operand).exclusive = true; }
  /// The op takes the address of the buffer `operand`, which may then be used as far as `reach`.
  void escape(std::uint32_t operand, Reach reach = Reach::Anywhere) {
    Use &use = at(operand);
    use.reach = use.escapes ? std::max(use.reach, reach) : reach;
    use.escapes = true;
  }
  /// The buffer `result` is new on the heap, and must be freed. If the op does nothing else, also
  /// call `undefined`: a plan of lifetimes may then move the allocation, or do without it.
  void allocate(std::uint32_t result, std::int64_t alignment = 0) {
    originate(result, Origin::Fresh);
    if (alignment < 0 || (alignment & (alignment - 1)) != 0)
      draft.fail({"an alignment must be a power of two, or 0"});
    else if (const ValueId id = find(resultAt, result, "result"))
      tables.alignments[id] = alignment;
  }
  /// The buffer `result` is of unknown origin, but must be freed, as that of an indirect call.
  void owned(std::uint32_t result) { resultOf(result).isOwned = true; }
  /// The program sees to freeing the buffer `result`, perhaps in code that is not described.
  void freedByHand(std::uint32_t result) { resultOf(result).freedByHand = true; }
  /// The buffer `result` is new, and ends with its scope.
  void allocateOnStack(std::uint32_t result) { originate(result, Origin::Stack); }
  /// The buffer `result` is the global that the host calls `name`.
  void global(std::uint32_t result, Token name) {
    originate(result, Origin::Global);
    if (const ValueId id = find(resultAt, result, "result"))
      tables.globals[id] = name;
  }
  /// The op frees the buffer `operand`.
  void free(std::uint32_t operand) { state(operand).frees = true; }

  /// Makes the description fail, at this op.
  void fail(std::string_view message) { draft.fail({message}); }

private:
  friend class Describer;
  using UseId = planning::UseId;
  using ValueId = planning::ValueId;
  using WindowId = planning::WindowId;
  using Use = planning::Use;
  using Value = planning::Value;
  using Demand = planning::Demand;
  using Origin = planning::Origin;
  using Reading = planning::Reading;
  using View = planning::View;

  /// Ends the op's statements.
  void close() {
    if (isUnknown)
      for (const ValueId result : resultAt)
        if (result && tables[result].origin == Origin::Undeclared)
          tables.values[result].origin = Origin::Unknown;
    useAt.clear();
    resultAt.clear();
    branch = {};
    isUnknown = false;
  }

  /// Whether the other statements imply a rule whose one input, if it has any, is `source`.
  bool followsAnyway(const Value &value, const detail::RuleRecord &rule, UseId source,
                     Ints numbers) const {
    if (value.rule)
      return false;
    if (value.origin == Origin::Undeclared)
      return !isUnknown && rule.kind == RuleKind::Fresh && rule.numInputs == 0 &&
             !rule.explicitSpace;
    if (value.origin != Origin::Operand || value.source != source)
      return false;
    if (value.view == View::Same)
      return rule.kind == RuleKind::SameAs && value.type == tables.valueOf(source).type;
    const Span<Axis> window = value.window ? tables[value.window] : Span<Axis>();
    const std::size_t rank = window.size();
    bool isSame = rule.kind == RuleKind::Slice && rank != 0 && numbers.size() == 3 * rank;
    for (std::size_t dim = 0; isSame && dim < rank; ++dim)
      isSame = window[dim].offset.inType() == numbers[dim] &&
               window[dim].size.inType() == numbers[rank + dim] &&
               window[dim].stride.inType() == numbers[(2 * rank) + dim];
    return isSame;
  }

  planning::Op &current() { return tables.ops[draft.op]; }

  /// Makes `index` the next position of `listed`.
  template <class Key>
  bool makeRoom(detail::Vector<Key> &listed, std::uint32_t index, const char *what) {
    if (index == kNext)
      index = listed.size();
    if (!draft.op || index < listed.size() || index > limits::kResults) [[unlikely]] {
      draft.fail({what, " #", index, " is out of order, or its op is no longer being described"});
      return false;
    }
    listed.resize(index);
    return true;
  }

  template <class Key>
  Key find(const detail::Vector<Key> &listed, std::uint32_t index, const char *what) {
    if (index < listed.size() && listed[index]) [[likely]]
      return listed[index];
    draft.fail({"it has no tensor or buffer as ", what, " #", index});
    return {};
  }

  /// After a wrong index, statements go to a spare row: the description has failed anyway.
  Use &at(std::uint32_t operand) {
    const UseId id = find(useAt, operand, "operand");
    return id ? tables.uses[id] : spareUse;
  }
  Value &resultOf(std::uint32_t result) {
    const ValueId id = find(resultAt, result, "result");
    return id ? tables.values[id] : spareValue;
  }

  /// The first statement about an operand replaces the default, that it is read.
  Use &state(std::uint32_t operand) {
    Use &use = at(operand);
    if (!use.stated)
      use.reading = Reading::None;
    use.stated = true;
    return use;
  }

  Value &originate(std::uint32_t result, Origin origin) {
    Value &value = resultOf(result);
    if (value.origin != Origin::Undeclared && value.origin != origin) [[unlikely]]
      draft.fail({"result #", result, " is given two origins"});
    value.origin = origin;
    return value;
  }

  Value &alias(std::uint32_t operand, std::uint32_t result, View how) {
    const UseId source = find(useAt, operand, "operand");
    Value &value = originate(result, Origin::Operand);
    if (value.source && value.source != source) [[unlikely]]
      draft.fail({"result #", result, " is given two origins"});
    if (Use &use = at(operand); !value.source) {
      use.result = use.hasResults ? ValueId() : find(resultAt, result, "result");
      use.hasResults = true;
    }
    value.source = source;
    value.view = how;
    return value;
  }

  Value &view(std::uint32_t operand, std::uint32_t result, View how) {
    Use &use = state(operand);
    use.keepsContents = use.keepsContents || !use.writes;
    return alias(operand, result, how);
  }

  void flow(std::uint32_t operand, ValueId target) {
    state(operand).flows = true;
    if (!branch)
      branch = draft.newBranch();
    if (const UseId use = find(useAt, operand, "operand"))
      tables.flows.add(target.index, {use, branch});
  }

  void demand(std::uint32_t operand, Demand wanted) {
    at(operand).hasDemand = true;
    if (const UseId use = find(useAt, operand, "operand"))
      tables.demands[use] = wanted;
  }

  planning::Draft &draft;
  planning::Tables &tables;
  detail::Vector<UseId> useAt;      ///< By the host's index; null for what it left out.
  detail::Vector<ValueId> resultAt; ///< Likewise.
  planning::BranchId branch;        ///< That the next flow takes; null if it starts a new one.
  bool isUnknown = false;
  Use spareUse;
  Value spareValue;
};

} // namespace bufinfer
