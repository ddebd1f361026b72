// How a host tells the planner about its program: it walks its IR once, and makes these calls.
#pragma once

#include "bufinfer/plan/completion.hpp"
#include "bufinfer/plan/op_describer.hpp"
#include "bufinfer/plan/tensor_sizes.hpp"

namespace bufinfer {

/// What a program does to tensors and buffers. It never changes, and copies of it are cheap. The
/// `Context` of its types must outlive it.
class Description {
public:
  /// The description of no program.
  Description() : held(detail::makeShared<const planning::Tables>()) {}
  explicit Description(detail::Shared<const planning::Tables> tables) : held(std::move(tables)) {}

  const planning::Tables &tables() const { return *held; }

private:
  detail::Shared<const planning::Tables> held;
};

/// Describe each function: its parameters and results, then its ops in order, each op before its
/// regions. Leave out whatever has nothing to do with tensors or buffers, but for branches between
/// blocks. Values, blocks and functions may be named before they are described.
///
/// A wrong call never has undefined behaviour: `finish` reports the first one.
class Describer {
public:
  static constexpr std::uint32_t kNext = OpDescriber::kNext;

  explicit Describer(Context &context, Naming naming = {})
      : draft(context, std::move(naming)), tables(*draft.tables), statements(draft), sizes(tables) {
  }

  /// Makes room, if the host knows roughly how large its program is.
  void reserve(std::size_t ops, std::size_t operands, std::size_t values) {
    tables.ops.reserve(ops);
    tables.uses.reserve(operands);
    tables.values.reserve(values);
    tables.valuePool.reserve(values);
  }

  // Functions.

  /// Starts a function. It is a declaration unless `beginBody` follows. Functions do not nest.
  void beginFunction(Token function, FunctionFacts facts = {}) {
    if (!expect(!draft.function && !isFinished, "a function begins inside another"))
      return;
    draft.function = draft.mentionFunction(function);
    planning::Function &made = tables.functions[draft.function];
    expect(!detail::exchange(made.isDeclared, true), "a function is described twice");
    made.facts = facts;
    made.ops = {tables.ops.next(), tables.ops.next()};
    made.uses = {tables.uses.next(), tables.uses.next()};
  }

  /// Adds a parameter: the value that the function's ops use. Indices must grow.
  void parameter(Token value, Type type, ParameterFacts facts = {}, std::uint32_t index = kNext) {
    if (!expect(draft.function && open.empty(), "a parameter comes outside a signature"))
      return;
    planning::Function &function = tables.functions[draft.function];
    tables.values[list(function.parameters, value, type, index)].origin = Origin::Parameter;
    planning::append(tables.parameterPool, function.parameterFacts, std::move(facts));
  }

  /// Adds a result, after the parameters. Give a token to ask the plan for its type by that. If
  /// `rule` is set, it gives the type in place of the boundary.
  void functionResult(Type type, Token value = {}, std::uint32_t index = kNext,
                      CustomRule rule = {}) {
    if (!expect(draft.function && open.empty(), "a result comes outside a signature"))
      return;
    planning::Value &result =
        tables.values[list(tables.functions[draft.function].results, value, type, index)];
    result.origin = Origin::Returned;
    if (rule) {
      result.rule = tables.rules.add({});
      Rule<planning::RuleInput>(tables.rules[result.rule], tables.rulePool).custom(std::move(rule));
    }
  }

  /// Starts the function's first block.
  void beginBody(Token entry = {}) {
    if (expect(draft.function && open.empty(), "a body begins outside a signature"))
      tables.functions[draft.function].body = openRegion({}, entry);
  }

  void endFunction() {
    if (!expect(draft.function && open.size() <= 1, "a function ends that is not open"))
      return;
    closeOp();
    planning::Function &function = tables.functions[draft.function];
    function.ops = {*function.ops.begin(), tables.ops.next()};
    function.uses = {*function.uses.begin(), tables.uses.next()};
    open.clear();
    draft.function = {};
    draft.block = {};
  }

  // Ops, regions and blocks.

  /// Appends an op to the current block. State what it does before the next call on this describer.
  OpDescriber &op(Token token) {
    closeOp();
    if (!expect(static_cast<bool>(draft.block), "an op comes outside a block"))
      return statements;
    const planning::UseId firstUse = tables.uses.next();
    draft.op = tables.ops.add({.token = token, .block = draft.block, .uses = {firstUse, firstUse}});
    planning::Block &block = tables.blocks[draft.block];
    expect(block.successors.size == 0, "it comes after a branch");
    draft.previousOp = detail::exchange(block.lastOp, draft.op);
    (draft.previousOp ? tables.ops[draft.previousOp].next : block.firstOp) = draft.op;
    if (token)
      expect(!detail::exchange(tables.opByToken[token], draft.op), "its token names another op");
    return statements;
  }

  /// What `op` returns, which is the same object each time.
  OpDescriber &currentOp() { return statements; }

  /// Starts the next region of the current block's last op, and that region's first block.
  void beginRegion(Runs runs, Token entry = {}) {
    closeOp();
    const planning::OpId owner = draft.block ? tables[draft.block].lastOp : planning::OpId();
    if (!expect(static_cast<bool>(owner), "a region begins without an op") ||
        !expect(open.size() <= limits::kRegionDepth, "regions are nested too deeply"))
      return;
    const planning::RegionId last = tables[owner].firstRegion ? open.back().lastInner : RegionId();
    expect(!last || tables[last].runs == runs, "the regions of one op run in different ways");
    open.back().lastInner = tables.regions.next();
    const RegionId made = openRegion(owner, entry);
    tables.regions[made].runs = runs;
    (last ? tables.regions[last].next : tables.ops[owner].firstRegion) = made;
  }

  void endRegion() {
    closeOp();
    if (!expect(open.size() > 1, "a region ends that is not open"))
      return;
    draft.block = tables[tables[open.back().region].op].block;
    open.pop_back();
  }

  /// Starts another block of the current region.
  void beginBlock(Token block) {
    closeOp();
    if (!expect(!open.empty(), "a block begins outside a region"))
      return;
    const planning::BlockId previous = draft.block;
    enter(block);
    tables.blocks[previous].next = draft.block;
  }

  /// Adds an argument to the current block, before its ops. Indices must grow.
  void argument(Token value, Type type, std::uint32_t index = kNext) {
    if (expect(draft.block && !tables[draft.block].firstOp &&
                   draft.block != tables[tables[draft.function].body].entry,
               "an argument comes after an op, or in place of a parameter"))
      tables.values[list(tables.blocks[draft.block].arguments, value, type, index)].block =
          draft.block;
  }

  // Symbols. Declaring them is optional, and lets the planner prove more about windows. One that is
  // not declared counts as defined just before the first op that mentions it.

  /// A symbol is defined at this point of the current block.
  void symbol(Token token) {
    closeOp();
    if (expect(static_cast<bool>(draft.block), "a symbol is defined outside a block"))
      declare({.token = token,
               .base = tables.symbols.next(),
               .block = draft.block,
               .after = tables[draft.block].lastOp});
  }

  /// A symbol counts the runs of the current region, by a positive `step`, or 0 if that is unknown.
  /// Declare all of a region's counters or none, before its first op.
  void counter(Token token, std::int64_t step) {
    if (!expect(open.size() > 1 && !tables[tables[open.back().region].entry].firstOp && step >= 0,
                "a counter needs a step that is not negative, and the start of a region"))
      return;
    symbol(token);
    const planning::SymbolId id = tables.symbolByToken.lookup(token);
    if (!id)
      return;
    tables.symbols[id].step = step;
    expect(planning::append(tables.symbolPool, tables.regions[open.back().region].counters, id),
           "the counters of a region do not come one after another");
  }

  // The host must be able to compute the following symbols wherever their inputs exist: the plan
  // may use them earlier than the program does. Declare them at any time after their inputs.

  /// A symbol has a known value.
  void constant(Token token, std::int64_t value) { declare({.token = token, .constant = value}); }

  /// A symbol is `factor * input + plus`.
  void linear(Token token, Token input, std::int64_t factor, std::int64_t plus) {
    planning::Symbol made = computedFrom(token, {input});
    if (const Span<planning::SymbolId> inputs = tables[made.inputs]; !inputs.empty()) {
      const planning::Symbol &from = tables[inputs[0]];
      const std::int64_t scaled = mulOrDynamic(from.factor, factor);
      const std::int64_t shifted = addOrDynamic(mulOrDynamic(from.constant, factor), plus);
      if (scaled != kDynamic && shifted != kDynamic) {
        made.base = factor == 0 ? planning::SymbolId() : from.base;
        made.factor = scaled;
        made.constant = shifted;
      }
    }
    declare(made);
  }

  /// A symbol is some function of other symbols. Equal `operation`s on equal inputs are equal.
  void computed(Token token, Token operation, Span<Token> inputs) {
    planning::Symbol made = computedFrom(token, inputs);
    if (operation)
      made.base = firstComputation(operation, made.inputs);
    declare(made);
  }

  /// The symbol that has just been declared is the size of `tensor` in dimension `dim`. It then
  /// equals all other ways to get that size. Nothing is learned of a tensor that is defined later.
  void isSizeOf(Token symbol, Token tensor, std::uint32_t dim) {
    const planning::SymbolId id = tables.symbolByToken.lookup(symbol);
    const planning::ValueId value = tables.valueByToken.lookup(tensor);
    if (expect(id && id.index + 1 == tables.symbols.size() && draft.block,
               "'isSizeOf' does not follow the declaration of its symbol") &&
        value && tables[value].function == draft.function)
      sizes.equate(id, value, dim);
  }

  /// Whether a symbol has been declared or mentioned.
  bool knowsSymbol(Token token) const {
    return static_cast<bool>(tables.symbolByToken.lookup(token));
  }

  /// Ends the description, and checks it. The describer takes no further calls.
  Result<Description> finish() {
    closeOp();
    expect(!draft.function, "a function has not ended");
    if (expect(!detail::exchange(isFinished, true), "it is finished twice") && !draft.error)
      planning::Completion(draft).run();
    if (draft.error)
      return draft.error;
    // The tables move out, so that no later call can change them.
    return Description(detail::makeShared<const planning::Tables>(std::move(tables)));
  }

private:
  using Origin = planning::Origin;
  using RegionId = planning::RegionId;

  struct OpenRegion {
    RegionId region;
    RegionId lastInner{}; ///< The last region that was begun directly inside it.
  };

  struct Computation {
    Token operation{};
    planning::List<planning::SymbolId> inputs{};
    planning::SymbolId symbol{};
  };

  bool expect(bool holds, const char *message) {
    if (!holds) [[unlikely]]
      draft.fail({message});
    return holds;
  }

  void closeOp() {
    statements.close();
    draft.op = {};
  }

  RegionId openRegion(planning::OpId owner, Token entry) {
    const RegionId region =
        open.push_back({tables.regions.add({.function = draft.function, .op = owner})}).region;
    enter(entry);
    tables.regions[region].entry = draft.block;
    return region;
  }

  void enter(Token block) {
    draft.block = draft.mentionBlock(block);
    expect(!detail::exchange(tables.blocks[draft.block].region, open.back().region),
           "a block is described twice");
  }

  planning::ValueId list(planning::List<planning::ValueId> &values, Token token, Type type,
                         std::uint32_t index) {
    const std::uint32_t least = values.size == 0 ? 0 : tables[tables[values].back()].index + 1;
    const planning::ValueId id = draft.define(token, type, index == kNext ? least : index);
    expect(tables[id].index >= least && planning::append(tables.valuePool, values, id),
           "parameters, results or arguments are out of order");
    return id;
  }

  void declare(const planning::Symbol &symbol) {
    if (expect(symbol.token && !knowsSymbol(symbol.token) && draft.function,
               "a symbol is declared twice, after its first use, or outside a function"))
      tables.symbolByToken[symbol.token] = tables.symbols.add(symbol);
  }

  planning::Symbol computedFrom(Token token, Span<Token> inputs) {
    planning::Symbol made{.token = token};
    for (const Token input : inputs)
      if (expect(input && draft.block, "a symbol is computed from no symbol, or outside a block"))
        planning::append(tables.symbolPool, made.inputs, draft.mentionSymbol(input));
    made.base = tables.symbols.next();
    return made;
  }

  /// The first symbol of this function that is computed so; the next one, if there is none yet.
  planning::SymbolId firstComputation(Token operation, planning::List<planning::SymbolId> inputs) {
    std::uint64_t hash = detail::mixHash(operation.number(), draft.function.index);
    for (const planning::SymbolId input : tables[inputs])
      hash = detail::mixHash(detail::mixHash(hash, tables[input].base.index),
                             static_cast<std::uint64_t>(tables[input].constant));
    const auto areEqual = [&](planning::SymbolId a, planning::SymbolId b) {
      return tables[a].base == tables[b].base && tables[a].constant == tables[b].constant &&
             (!tables[a].base || tables[a].factor == tables[b].factor);
    };
    const auto matches = [&](const Computation &known) {
      const Span<planning::SymbolId> theirs = tables[known.inputs];
      const Span<planning::SymbolId> ours = tables[inputs];
      return known.operation == operation &&
             std::equal(theirs.begin(), theirs.end(), ours.begin(), ours.end(), areEqual);
    };
    const auto make = [&] { return Computation{operation, inputs, tables.symbols.next()}; };
    return computations.intern(hash, matches, make).symbol;
  }

  planning::Draft draft;
  planning::Tables &tables;
  OpDescriber statements;
  planning::TensorSizes sizes;
  detail::Vector<OpenRegion> open; ///< Outermost first.
  detail::HashTable<Computation> computations;
  bool isFinished = false;
};

} // namespace bufinfer
