// The parts that the ops of many dialects share: terminators, control flow, and ops that write
// into a destination.
#pragma once

#include "bufinfer/dialects/families/attribute_checks.hpp"
#include "bufinfer/dialects/families/linear_forms.hpp"
#include "bufinfer/dialects/families/memory_effects.hpp"
#include "bufinfer/ir/flow.hpp"
#include "bufinfer/ir/registry.hpp"
#include "bufinfer/ir/type_rule.hpp"
#include "bufinfer/ir/verifier.hpp"
#include "bufinfer/rewrite/rewriter.hpp"
#include "bufinfer/text/format_runner.hpp"

namespace bufinfer::family {

using bufinfer::detail::Vector;

/// `OpDefinition::rewrite` for an op that takes buffers as well as tensors.
inline void convert(Op op, Rewriter &r) { r.convert(op); }

/// `OpDefinition::rewrite` for an op whose counterpart has the same operands and attributes.
template <const OpDefinition &Counterpart> void convertTo(Op op, Rewriter &r) {
  r.rebuild(op, Counterpart, TensorResults::Buffers);
}

inline Runs once(Op /*op*/) { return Runs::Once; }
inline Runs repeatedly(Op /*op*/) { return Runs::Repeatedly; }

/// `{...} %a, %b : f32, i1`. Its parent checks what it yields.
inline constexpr OpDefinition kYield{
    .results = "",
    .traits = kTerminator,
    .syntax =
        [](Syntax &s) {
          s.attributes();
          s.typedOperands(0);
        },
    .rewrite = convert,
};

/// `OpDefinition::flow` for an op whose results are what any of its blocks yields.
inline void mergeYields(Value result, Flow &flow, const char *conflict) {
  const Op op = result.definingOp();
  if (!op)
    return;
  flow.merge(conflict);
  for (std::uint32_t i = 0; i < op.numRegions(); ++i)
    for (const Block block : op.region(i).blocks())
      if (block.terminator().is(*op.definition().terminator))
        flow.from(block.terminator().use(result.index()));
}

inline void anyYield(Value result, Flow &flow) {
  mergeYields(result, flow, "inconsistent memory spaces among the yields");
}
inline void thenOrElse(Value result, Flow &flow) {
  mergeYields(result, flow, "inconsistent memory space on then/else branches");
}

/// `-> (f32) {...} else {...} {...}`
inline void thenAndElse(Syntax &s) {
  s.arrowResults();
  s.region(true);
  if (s.optional("else", static_cast<bool>(s.op().body(1))))
    s.region(true);
  else
    s.emptyRegion();
  s.attributes();
}

/// `OpDefinition::verify` for such an op: its regions take no arguments and yield its results.
inline bool verifyYields(Op op, Verifier &v) {
  for (std::uint32_t i = 0; i < op.numRegions(); ++i) {
    if (!op.body(i) && (i == 0 || !op.results().empty()))
      return v.fail({"region #", i, " needs a block"});
    if (!op.body(i).arguments().empty())
      return v.fail({"region #", i, " should have no arguments"});
    for (const Block block : op.region(i).blocks())
      if (const Op last = block.terminator();
          last.is(*op.definition().terminator) &&
          !v.expectTypes(last.operands(), op.results(), "yielded values"))
        return false;
  }
  return true;
}

/// `OpDefinition::flow` for a loop whose body takes an induction variable and then the iter_args.
inline void carry(Value value, Flow &flow, unsigned initGroup, bool certainlyRuns) {
  const Op loop = value.owner();
  if (value.isResult())
    return flow.loopResult(loop.body().argument(value.index() + 1), certainlyRuns);
  flow.loopCarried(loop.use(loop.groupSpan(initGroup).first + value.index() - 1),
                   loop.body().terminator().use(value.index() - 1));
}

/// `iter_args(%a = %init) -> (f32)`, or nothing, for such a loop.
inline void iterArgs(Syntax &s, unsigned initGroup, std::string_view keyword = "iter_args",
                     std::uint32_t inductionVariables = 1) {
  if (!s.optional(keyword, !s.op().results().empty()))
    return;
  s.glue();
  s.assignments(initGroup, s.op().body().arguments().slice(inductionVariables));
  s.token("->");
  const bool parenthesized = s.optional("(", true);
  for (std::uint32_t i = 0; s.item(i, s.op().results().size(), parenthesized ? ")" : ""); ++i) {
    const Type type = s.resultType();
    s.impliedType(initGroup, type);
    s.argumentType(inductionVariables + i, type);
  }
  if (parenthesized)
    s.token(")");
}

/// `(%i, %j)`, the index arguments of a parallel loop. Returns how many.
inline std::uint32_t inductionVariables(Syntax &s, std::uint32_t size) {
  std::uint32_t i = 0;
  s.token("(");
  for (; s.item(i, size, ")"); ++i) {
    s.argument(s.op().body().argument(i));
    s.argumentType(i, s.context().index());
  }
  s.token(")");
  return i;
}

/// Inits, iter_args, yielded values and results of such a loop agree.
inline bool verifyIterArgs(Op loop, Verifier &v, unsigned initGroup) {
  return v.expect(!loop.body().arguments().empty(), "expects a body with an induction variable") &&
         v.expectTypes(loop.group(initGroup), loop.results(), "init values") &&
         v.expectTypes(loop.body().arguments().slice(1), loop.results(), "iter_args") &&
         v.expectTypes(loop.body().terminator().operands(), loop.results(), "yielded values");
}

/// Makes a destination-style op of `definition`: result `i` is the buffer of operand `i` of
/// `Group`. It reads that buffer, unless the definition has `effects` of its own.
template <unsigned Group> constexpr OpDefinition destinationStyle(OpDefinition definition) {
  definition.typeRule = sameAsDestination<Group>();
  if (!definition.effects.given)
    definition.effects = [](Op op, Effects &effects) {
      for (const Value result : op.results())
        effects.write(destinationOf(op, result.index(), Group), result.index(), Contents::Read);
    };
  if (!definition.rewrite.given)
    definition.rewrite = [](Op op, Rewriter &r) BUFINFER_HOT {
      r.rebuild(op, op.definition(), TensorResults::Dropped);
      for (const Value result : op.results())
        r.replace(result, r.operand(op, destinationOf(op, result.index(), Group)));
    };
  return definition;
}

/// One index for each dimension of `shaped`.
inline bool verifyIndices(Verifier &v, Type shaped, ValueRange indices) {
  return indices.size() == shaped.rank() || v.fail({"expects ", shaped.rank(), " indices for '",
                                                    shaped, "', but got ", indices.size()});
}

/// One size for each dynamic dimension of `shaped`.
inline bool verifyDynamicSizes(Verifier &v, Type shaped, ValueRange sizes) {
  return sizes.size() == countDynamic(shaped.shape()) ||
         v.fail({"incorrect number of dynamic sizes, has ", sizes.size(), ", expected ",
                 countDynamic(shaped.shape())});
}

/// The name and visibility of an op that defines a symbol, and its place in a table.
inline bool verifySymbol(Op op, Verifier &v) {
  const Attribute visibility = op.attr("sym_visibility");
  const std::string_view text = visibility.is(Kind::String) ? visibility.text() : "";
  return v.expectAttr("sym_name", Kind::String) &&
         v.expect(!visibility || text == "public" || text == "private" || text == "nested",
                  R"(visibility expected to be one of "public", "private" and "nested")") &&
         v.expect(!op.parent() || op.parent().has(kSymbolTable) || op.parent().has(kUnknown),
                  "symbol's parent must have the SymbolTable trait");
}

/// Each name in `dictionary` has a dialect's prefix, or is among `exempt`.
inline bool verifyPrefixes(Verifier &v, Attribute dictionary, Span<std::string_view> exempt = {}) {
  for (std::size_t i = 0; i < dictionary.numEntries(); ++i)
    if (const std::string_view name = dictionary.entryName(i);
        name.find('.') == std::string_view::npos && !detail::contains(exempt, name))
      return v.fail(
          {"can only have attributes with dialect-prefixed names here, found '", name, "'"});
  return true;
}

/// `alignment`, if the op has one, is a power of two of `type`, or else an `i64`.
inline bool verifyAlignment(Op op, Verifier &v, Type type = {}) {
  const Attribute alignment = op.attr("alignment");
  const auto bytes = static_cast<std::uint64_t>(alignment.integer());
  return !alignment || v.expect(alignment.type() == (type ? type : op.context().i64()) &&
                                    alignment.integer() > 0 && (bytes & (bytes - 1)) == 0,
                                "expects 'alignment' to be a positive power of two");
}

inline bool optionalBool(Op op, Verifier &v, std::string_view name) {
  const Attribute flag = op.attr(name);
  return !flag || (flag.is(Kind::Int) && flag.type().isBool()) ||
         v.fail({"expects '", name, "' to be a boolean"});
}

/// Whether two sizes, strides or offsets could be equal at run time.
inline bool mayBeEqual(std::int64_t a, std::int64_t b) {
  return a == b || a == kDynamic || b == kDynamic;
}

/// The same for two shapes.
inline bool compatibleShapes(Ints a, Ints b) {
  for (std::size_t dim = 0; dim < a.size() && dim < b.size(); ++dim)
    if (!mayBeEqual(a[dim], b[dim]))
      return false;
  return a.size() == b.size();
}
inline bool compatibleShapes(Type a, Type b) {
  return !a.isRanked() || !b.isRanked() || compatibleShapes(a.shape(), b.shape());
}

/// Calls a builder's callback, which may return nothing, a value, an op, or a list of values.
template <class Body, class... Arguments>
ValueList yieldedBy(const Body &body, Arguments... arguments) {
  using Returned = decltype(body(arguments...));
  static_assert(!std::is_same_v<Returned, Values> && !std::is_same_v<Returned, Span<Value>>,
                "this type only borrows its values; let the callback return a ValueList");
  ValueList all;
  if constexpr (std::is_void_v<Returned>) {
    body(arguments...);
  } else if constexpr (std::is_same_v<Returned, Value>) {
    all.push_back(body(arguments...));
  } else if constexpr (std::is_same_v<Returned, Op>) {
    for (const Value value : body(arguments...).results())
      all.push_back(value);
  } else {
    for (const Value value : body(arguments...))
      all.push_back(value);
  }
  return all;
}

/// Ends the current block with a terminator that takes `operands`.
inline void terminate(Builder &b, const OpDefinition &terminator, const ValueList &operands) {
  b.create(terminator, {.operands = {operands}});
}

/// Reads or prints a part of a custom form, for an op that needs code for the rest.
inline void format(Syntax &s, Format part) { bufinfer::detail::FormatRunner(s).run(part); }

/// An op without regions whose custom form is `form`.
constexpr OpDefinition formatted(std::string_view name, Signature operands, Signature results,
                                 Format form, bool (*verify)(Op, Verifier &) = nullptr,
                                 unsigned traits = 0) {
  if (form.numGroups() > operands.size())
    bufinfer::detail::typo("the format names a group of operands that the op does not have");
  return {.name = name,
          .operands = operands,
          .results = results,
          .traits = traits,
          .format = form,
          .verify = verify};
}

/// The parameters of an op that spells one list of integers after the name of its attribute.
struct NamedList {
  std::string_view attribute{};
};

/// One op for each of the constant `rows`, which has a `define()`. The row is its parameters.
template <class Row, std::size_t N>
constexpr std::array<OpDefinition, N> defineEach(const std::array<Row, N> &rows) {
  std::array<OpDefinition, N> all{};
  for (std::size_t i = 0; i < N; ++i)
    all[i] = rows[i].define().with(rows[i]);
  return all;
}

} // namespace bufinfer::family
