// The flat tables of a description: what each op of a host's program does to tensors and buffers.
// A `Describer` fills them in, and everything else in `plan/` only reads them.
#pragma once

#include "bufinfer/infer/rule.hpp"
#include "bufinfer/plan/token_map.hpp"
#include "bufinfer/support/buckets.hpp"
#include "bufinfer/support/table.hpp"

#include <algorithm>

namespace bufinfer {

/// What `bufferization.access` says that a function does to an argument.
enum class DeclaredAccess : std::uint8_t { Unstated, None, Read, Write, ReadWrite };

/// The facts about a function that its ops do not show.
struct FunctionFacts {
  /// Only the calls in the description call it, so its convention may be chosen to suit them.
  bool isPrivate = false;
  /// Something other than a call in the description refers to it.
  bool isAddressTaken = false;
  /// Its signature stays on tensors: its arguments are read-only, and of the unknown type.
  bool keepsTensors = false;
  /// Every write in it gets a new buffer.
  bool copiesBeforeWrite = false;
};

/// The facts about one argument of a function.
struct ParameterFacts {
  /// False forbids all writes. True also allows results to be moved into it once it is dead.
  /// Without either, the function writes only what the program itself writes.
  std::optional<bool> writable{};
  DeclaredAccess access = DeclaredAccess::Unstated;
  /// The layout that it must have, in place of the boundary's.
  Attribute layout{};
  /// If set, and there is no `layout`, it gives the type in place of the boundary.
  CustomRule type{};
  /// For a buffer that is given to a function without a body: its address may be kept.
  bool escapes = false;
};

namespace planning {

using detail::allOf;
using detail::anyOf;
using detail::Buckets;
using detail::count;
using detail::exchange;
using detail::IdRange;
using detail::SparseTable;
using detail::stableSort;
using detail::Table;
using detail::Vector;

// The mini-IR has types of these names too.
struct Function;
struct Region;
struct Block;
struct Op;
struct Use;
struct Value;
struct Window;

using FunctionId = Id<Function>;
using RegionId = Id<Region>;
using BlockId = Id<Block>;
using OpId = Id<Op>;
using UseId = Id<Use>;
using ValueId = Id<Value>;
using WindowId = Id<Window>;
using SymbolId = Id<struct Symbol>;
using RuleId = Id<struct StatedRule>;
/// One way out of one op. The values that flow along a branch arrive together.
using BranchId = Id<struct Branch>;

inline constexpr const char *kBlockArgumentConflict =
    "incoming operands of block argument have inconsistent memory spaces";
inline constexpr const char *kReturnedConflict = "returned values have inconsistent memory spaces";

/// A run of entries in one of the pools of `Tables`.
template <class T> struct List {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
};

/// Where a value's buffer comes from.
enum class Origin : std::uint8_t {
  Undeclared,   ///< It has been mentioned, and not defined yet. None is left in a description.
  Fresh,        ///< A new buffer. One that is not writable is a constant.
  Operand,      ///< The buffer that the op works on for `source`, seen as `view` says.
  Memory,       ///< A tensor that lies in the host's buffer `source`.
  Flow,         ///< Any one of the values that flow into it.
  LoopResult,   ///< What the iter_arg `partner` would be in the iteration after the last.
  SharedOutput, ///< The argument through which threads see `source`, and fill in `partner`.
  SharedResult, ///< The buffer of `source` once the threads have filled it in through `partner`.
  Parameter,    ///< An argument of a function.
  Returned,     ///< A result of a function. What its returns give flows into it.
  Call,         ///< A result of a call. `partner` is the callee's `Returned` value.
  Stack,        ///< A host's buffer that ends with its scope, and is never freed.
  Global,       ///< A host's buffer that outlives every call. See `Tables::globals`.
  Unknown,      ///< It may alias what its op uses, and is not writable.
};

/// How a value with `Origin::Operand` sees its operand's buffer.
enum class View : std::uint8_t {
  Same,     ///< With the same indices.
  Reshaped, ///< All elements in the same order, in another shape.
  Window,   ///< Through `Value::window`.
  Some,     ///< Some of its elements, in any order.
};

/// A tensor, or a buffer that the host's program already has: a value of a memref type.
struct Value {
  Type type{};
  Token token{};
  FunctionId function{};
  OpId op{};       ///< Whose result it is; null for any other value.
  BlockId block{}; ///< Whose argument it is; null for any other value.
  /// The host's number for it among the results or the arguments.
  std::uint32_t index = 0;
  UseId source{};
  ValueId partner{};
  WindowId window{};
  RuleId rule{};   ///< Null if its type follows from the other fields.
  UseId lastUse{}; ///< The start of a list through `Use::previous`.
  Origin origin = Origin::Undeclared;
  View view = View::Same;
  bool writable : 1 = true;
  bool undefined : 1 = false; ///< Its contents mean nothing.
  bool uniform : 1 = false; ///< The host can fill any buffer with its contents, without reading it.
  /// Of `Memory`: no other tensor is made from memory that overlaps it.
  bool exclusive : 1 = false;
  bool certainlyRuns : 1 = false;  ///< Of a `LoopResult`: the loop runs at least once.
  bool keepsOwnBuffer : 1 = false; ///< Of `Fresh`: it must not be put inside another buffer.
  bool freedByHand : 1 = false;    ///< Of a host's buffer: no plan may free it.
  bool isOwned : 1 = false;        ///< Of a host's buffer of unknown origin: it must be freed.

  bool isTensor() const { return type.isTensor(); }
};

enum class Reading : std::uint8_t {
  None,
  /// Each element is read only to compute the same element of the op's first output: its first
  /// written operand or, if it writes none, its first result.
  Elementwise,
  Any,
};

/// One operand of one op.
struct Use {
  ValueId value{};
  OpId op{};
  std::uint32_t operand = 0; ///< The host's number for it.
  UseId previous{};          ///< Another use of the same value, described earlier.
  /// The result that lies in its buffer, if there is exactly one. See also `hasResults`.
  ValueId result{};
  /// An insert: the operand that is copied into this one. See also `window`.
  UseId inserted{};
  /// The new result that this operand is copied into, as by a concat. See also `window`.
  ValueId assembledInto{};
  /// The part that an insert writes, or that of `assembledInto` which it fills. Null is all of it.
  WindowId window{};
  Reading reading = Reading::Any;
  bool stated : 1 = false; ///< The host has said what the op does to it.
  bool writes : 1 = false;
  bool keepsContents : 1 = false; ///< Its old contents live on in the results that lie in it.
  bool hasResults : 1 = false;    ///< Some result lies in its buffer.
  bool mustBeInPlace : 1 = false;
  bool isInserted : 1 = false; ///< It is some other use's `inserted`.
  bool flows : 1 = false;      ///< It is passed on to a result or an argument. See `Flow`.
  bool isApart : 1 = false;    ///< No result of unknown origin aliases it.
  bool maySpare : 1 = false;   ///< The op can leave a window of it as it is.
  bool hasDemand : 1 = false;  ///< See `Tables::demands`.
  // Of a host's buffer.
  bool exclusive : 1 = false; ///< No tensor is made from memory that overlaps it.
  bool escapes : 1 = false;   ///< Its address may be used later, in ways that no op states.
  bool frees : 1 = false;
  Reach reach = Reach::Anywhere; ///< Of an address that `escapes`.
};

/// What an op needs of an operand's buffer type. An operand that does not meet it is copied.
struct Demand {
  enum class Kind : std::uint8_t {
    None,
    Strides,    ///< Any layout that has strides.
    Contiguous, ///< The identity layout.
    Type,       ///< A certain cast to `type`.
  };
  Kind kind = Kind::None;
  MemRefType type{};
};

/// An operand reaches a value along a branch.
struct Flow {
  UseId use{};
  BranchId branch{};
};

struct Op {
  Token token{};
  BlockId block{};
  OpId next{};
  IdRange<UseId> uses{};
  List<ValueId> results{};
  RegionId firstRegion{};
  /// Of a call. Its uses and results match the callee's parameters and results one by one.
  FunctionId callee{};
};

struct Block {
  Token token{};
  RegionId region{}; ///< Null while it has only been mentioned.
  BlockId next{};
  OpId firstOp{};
  OpId lastOp{};
  List<ValueId> arguments{};
  List<BlockId> successors{};
  /// The host says that no op can follow this one. A branch or a yield ends its block in any case.
  OpId terminator{};
};

struct Region {
  FunctionId function{};
  OpId op{}; ///< Null for the body of a function.
  RegionId next{};
  BlockId entry{};
  Runs runs = Runs::Once; ///< The same for all regions of one op.
  /// The symbols that count its runs. Together they differ in any two runs.
  List<SymbolId> counters{};
};

struct Function {
  Token token{};
  FunctionFacts facts{};
  bool isDeclared = false;
  RegionId body{}; ///< Null for a declaration.
  List<ValueId> parameters{};
  List<ParameterFacts> parameterFacts{}; ///< One for each of the `parameters`.
  List<ValueId> results{};
  /// The parts of the other tables that were described between its start and its end.
  IdRange<OpId> ops{};
  IdRange<UseId> uses{};
};

/// A part of a tensor: one axis for each of its dimensions.
struct Window {
  List<Axis> axes{};
};

/// An index that is known only at run time. It equals `factor * base + constant`.
struct Symbol {
  Token token{};
  /// Itself, or a symbol that is its own base. Null if its value is `constant`.
  SymbolId base{};
  std::int64_t factor = 1;
  std::int64_t constant = 0;
  /// Where it is defined: in `block`, after op `after` or, if that is null, at the start. The block
  /// is null for a symbol that can be computed wherever its `inputs` exist.
  BlockId block{};
  OpId after{};
  List<SymbolId> inputs{};
  /// Of a counter: it grows by this much from one run to the next. Otherwise, or if unknown, zero.
  std::int64_t step = 0;
};

/// An input of a stated rule: the buffer that an op works on for an operand, or a value's own.
struct RuleInput {
  UseId use{};
  ValueId value{}; ///< If `use` is null.
  friend bool operator==(RuleInput, RuleInput) = default;
};

/// A rule that gives a value's type where its other fields cannot. Its lists are in `rulePool`.
struct StatedRule : detail::RuleRecord {};

struct Tables {
  Span<ValueId> operator[](List<ValueId> list) const { return part(valuePool, list); }
  Span<BlockId> operator[](List<BlockId> list) const { return part(blockPool, list); }
  Span<SymbolId> operator[](List<SymbolId> list) const { return part(symbolPool, list); }
  Span<ParameterFacts> operator[](List<ParameterFacts> list) const {
    return part(parameterPool, list);
  }
  Span<Axis> operator[](WindowId id) const { return part(axisPool, windows[id].axes); }
  const Function &operator[](FunctionId id) const { return functions[id]; }
  const Region &operator[](RegionId id) const { return regions[id]; }
  const Block &operator[](BlockId id) const { return blocks[id]; }
  const Op &operator[](OpId id) const { return ops[id]; }
  const Use &operator[](UseId id) const { return uses[id]; }
  const Value &operator[](ValueId id) const { return values[id]; }
  const Symbol &operator[](SymbolId id) const { return symbols[id]; }

  FunctionId functionOf(OpId op) const { return regions[blocks[ops[op].block].region].function; }
  Runs runsOf(const Op &op) const {
    return op.firstRegion ? regions[op.firstRegion].runs : Runs::Once;
  }
  Runs runsOf(OpId op) const { return runsOf(ops[op]); }
  bool isTerminator(OpId op) const { return blocks[ops[op].block].terminator == op; }
  const Value &valueOf(UseId use) const { return values[uses[use].value]; }
  /// What reaches a value of origin `Flow` or `Returned`, in the order of the description.
  Span<Flow> flowsInto(ValueId value) const { return flows[value.index]; }
  Span<OpId> callsOf(FunctionId function) const { return calls[function.index]; }
  /// The callee's parameter that an operand of a call is passed to.
  ValueId parameterOf(UseId use) const {
    const Op &call = ops[uses[use].op];
    return (*this)[functions[call.callee].parameters][use.index - call.uses[0].index];
  }
  /// The position of a `Parameter` or a `Returned` value in its function's list.
  std::uint32_t positionOf(ValueId id) const {
    const Function &function = functions[values[id].function];
    const Span<ValueId> all =
        (*this)[values[id].origin == Origin::Parameter ? function.parameters : function.results];
    const auto isBefore = [&](ValueId other) { return values[other].index < values[id].index; };
    return static_cast<std::uint32_t>(detail::partitionPoint(all.begin(), all.end(), isBefore) -
                                      all.begin());
  }
  const ParameterFacts &factsOf(ValueId parameter) const {
    return (*this)[functions[values[parameter].function].parameterFacts][positionOf(parameter)];
  }
  bool mayStayTensor(ValueId id) const {
    const Origin origin = values[id].origin;
    return origin == Origin::Unknown ||
           ((origin == Origin::Parameter || origin == Origin::Returned) &&
            functions[values[id].function].facts.keepsTensors);
  }
  /// An operand by the host's index. Null if there is no such op or operand.
  UseId findUse(OpId op, std::uint32_t index) const {
    if (!op || ops[op].uses.empty())
      return {};
    const IdRange<UseId> all = ops[op].uses;
    const Use *first = &uses[all[0]];
    if (index < all.size() && first[index].operand == index) // No operand before it is left out.
      return all[index];
    const Use *found = detail::partitionPoint(first, first + all.size(),
                                              [&](const Use &use) { return use.operand < index; });
    const auto position = static_cast<std::uint32_t>(found - first);
    return position < all.size() && found->operand == index ? all[position] : UseId();
  }
  /// One of some results, arguments or parameters by the host's index, or null.
  ValueId findValue(List<ValueId> list, std::uint32_t index) const {
    const Span<ValueId> all = (*this)[list];
    const auto *found = detail::partitionPoint(
        all.begin(), all.end(), [&](ValueId other) { return values[other].index < index; });
    return found != all.end() && values[*found].index == index ? *found : ValueId();
  }
  /// Whether all its callers are in the description, and it has some.
  bool isOnlyCalled(FunctionId id) const {
    const Function &function = functions[id];
    return function.facts.isPrivate && !function.facts.isAddressTaken && function.body &&
           !callsOf(id).empty();
  }

  std::string nameOf(ValueId id) const {
    const Token token = values[id].token;
    return naming.valueName && token ? naming.valueName(token) : detail::concat({"%", id.index});
  }
  std::string nameOf(OpId id) const {
    const Token token = ops[id].token;
    return naming.opName && token ? naming.opName(token) : detail::concat({"op #", id.index});
  }
  Location locationOf(ValueId id) const {
    const Token token = values[id].token;
    return naming.valueLocation && token ? naming.valueLocation(token) : Location();
  }
  Location locationOf(OpId id) const {
    const Token token = ops[id].token;
    return naming.opLocation && token ? naming.opLocation(token) : Location();
  }

  Context *context = nullptr;
  Naming naming;

  Table<FunctionId, Function> functions;
  Table<RegionId, Region> regions;
  Table<BlockId, Block> blocks;
  Table<OpId, Op> ops;
  Table<UseId, Use> uses;
  Table<ValueId, Value> values;
  Table<WindowId, Window> windows;
  Table<SymbolId, Symbol> symbols;
  Table<RuleId, StatedRule> rules;

  Buckets<Flow> flows; ///< By the value that they reach.
  Buckets<OpId> calls; ///< By callee.
  SparseTable<UseId, Demand> demands;
  /// Of a `Global` value: which one it is. Buffers of different globals do not overlap.
  SparseTable<ValueId, Token> globals;
  /// Of a host's buffer that is allocated: its alignment in bytes, or 0 for none.
  SparseTable<ValueId, std::int64_t> alignments;
  /// Of a value that others flow into: the error if their memory spaces differ, or null.
  SparseTable<ValueId, const char *> conflictMessages;

  Vector<ValueId> valuePool;
  Vector<BlockId> blockPool;
  Vector<SymbolId> symbolPool;
  Vector<Axis> axisPool;
  Vector<ParameterFacts> parameterPool;
  detail::RulePool<RuleInput> rulePool;

  TokenMap<FunctionId> functionByToken;
  TokenMap<OpId> opByToken;
  TokenMap<ValueId> valueByToken;
  TokenMap<SymbolId> symbolByToken;

private:
  template <class T> static Span<T> part(const Vector<T> &pool, List<T> list) {
    return {pool.data() + list.first, std::size_t{list.size}};
  }
};

} // namespace planning
} // namespace bufinfer
