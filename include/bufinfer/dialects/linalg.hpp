// The core of the `linalg` dialect: `generic`, `fill`, and what all structured ops share.
#pragma once

#include "bufinfer/dialects/families.hpp"
#include "bufinfer/ir/walk.hpp"
#include "bufinfer/types/affine.hpp"

namespace bufinfer::linalg {

namespace detail {

inline constexpr unsigned kInputs = 0;
inline constexpr unsigned kOutputs = 1;

/// `ins(%a : type)`, or nothing.
inline void operandGroup(Syntax &s, std::string_view keyword, unsigned group) {
  if (!s.optional(keyword, s.left(group) != 0))
    return;
  s.glued("(");
  s.typedOperands(group);
  s.token(")");
}

inline void insAndOuts(Syntax &s) {
  operandGroup(s, "ins", kInputs);
  operandGroup(s, "outs", kOutputs);
}

/// `{...} ins(...) outs(...) -> type`, the form of the named ops. Their bodies are implied.
inline void namedSyntax(Syntax &s) {
  s.attributes();
  insAndOuts(s);
  if (s.ahead("{", false))
    s.attributes();
  s.arrowResults();
  s.emptyRegion();
}

/// Each tensor output has a result of its type, and tensors do not mix with memrefs.
inline bool verifyOutputs(Op op, Verifier &v, ValueRange outputs) {
  bool tensors = false;
  bool memrefs = false;
  for (const Value operand : op.operands()) {
    tensors = tensors || operand.type().isTensor();
    memrefs = memrefs || operand.type().isMemRef();
  }
  return v.expect(!tensors || !memrefs, "expected to have pure tensor or buffer semantics") &&
         v.expectTypes(op.results(), tensors ? outputs : ValueRange(), "results");
}

inline bool isUsedIn(Block body, Value value) {
  bool used = false;
  walk(
      body,
      [&](Op op) {
        for (const Value operand : op.operands())
          used = used || operand == value;
      },
      [](Block) {});
  return used;
}

/// Whether each result of `map` is a dimension of its own.
inline bool isProjectedPermutation(Attribute map) {
  std::uint64_t seen = 0;
  for (const AffineExpr result : map.results()) {
    if (!result.is(Kind::Dim) || result.value() >= 64 || ((seen >> result.value()) & 1U) != 0)
      return false;
    seen |= std::uint64_t{1} << result.value();
  }
  return true;
}

inline bool isPermutation(Attribute map) {
  return map.results().size() == map.numDims() && isProjectedPermutation(map);
}

/// Whether an op that indexes an output by `map` is certain to store to all of it. A loop that
/// does not index it could have no iterations.
inline bool coversOutput(Op op, Attribute map) {
  if (isPermutation(map))
    return true;
  for (const Value operand : op.operands())
    if (operand.type().isShaped() && operand.type().numElements() <= 0)
      return false;
  return isProjectedPermutation(map);
}

/// The effects of an op with explicit `indexing_maps` and body.
inline void genericEffects(Op op, Effects &effects) {
  const auto maps = op.attr("indexing_maps").elements();
  const std::uint32_t first = op.groupSpan(kOutputs).first;
  for (std::uint32_t i = 0; i < first; ++i)
    if (maps[i] == maps[first] && isPermutation(maps[i]))
      effects.readElementwise(i);
  for (const Value result : op.results()) {
    const std::uint32_t output = first + result.index();
    Contents contents = coversOutput(op, maps[output]) ? Contents::Overwritten : Contents::Kept;
    if (isUsedIn(op.body(), op.body().argument(output)))
      contents = Contents::Read;
    effects.write(output, result.index(), contents);
  }
}

/// The effects of an op that stores to all of its last operand and never reads it.
inline void overwrites(Op op, Effects &effects) {
  effects.write(op.operands().size() - 1, 0, Contents::Overwritten);
}

inline bool verifyGeneric(Op op, Verifier &v) {
  const auto maps = op.attr("indexing_maps").elements();
  const std::size_t loops = op.attr("iterator_types").elements().size();
  if (!v.expectAttr("indexing_maps", Kind::Array) || !v.expectAttr("iterator_types", Kind::Array) ||
      !verifyOutputs(op, v, op.group(kOutputs)) ||
      !v.expect(maps.size() == op.operands().size(),
                "expected one indexing map for each operand") ||
      !v.expect(op.body() && op.body().arguments().size() == maps.size(),
                "expected one block argument for each operand"))
    return false;
  for (std::uint32_t i = 0; i < maps.size(); ++i) {
    const Type type = op.operand(i).type();
    const bool container = type.isTensor() || type.isMemRef();
    if (!maps[i].is(Kind::AffineMap) || maps[i].numDims() != loops || maps[i].numSymbols() != 0 ||
        maps[i].results().size() != (container ? type.rank() : 0))
      return v.fail({"expected indexing_map #", i, " to map ", loops,
                     " loops to the dimensions of '", type, "'"});
    if (!v.expectType(op.body().argument(i).type(), container ? type.element() : type,
                      "a block argument"))
      return false;
  }
  return v.expectTypes(op.body().terminator().operands(),
                       op.body().arguments().slice(op.groupSpan(kOutputs).first), "yielded values");
}

} // namespace detail

inline constexpr OpDefinition kYield{
    .name = "linalg.yield",
    .results = "",
    .traits = kTerminator,
    .syntax =
        [](Syntax &s) {
          const std::uint32_t size = s.operands(0);
          s.attributes();
          if (size != 0)
            s.token(":");
          s.typesOf(0, size);
        },
};

inline constexpr OpDefinition kIndex{
    .name = "linalg.index",
    .operands = "",
    .results = "i",
    .syntax =
        [](Syntax &s) {
          s.integer("dim");
          s.attributes();
          s.token(":");
          s.resultType();
        },
    .verify = [](Op, Verifier &v) { return v.expectAttr("dim", Kind::Int); },
};

inline constexpr OpDefinition kGeneric = family::destinationStyle<detail::kOutputs>({
    .name = "linalg.generic",
    .operands = "_* S*",
    .results = "T*",
    .regions = 1,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          s.setProperties(s.attributeValue(s.op().properties()));
          detail::insAndOuts(s);
          if (s.optional("attrs", static_cast<bool>(s.op().attributes()))) {
            s.token("=");
            s.attributes();
          }
          s.region();
          s.arrowResults();
        },
    .verify = detail::verifyGeneric,
    .effects = detail::genericEffects,
});

inline constexpr OpDefinition kFill = family::destinationStyle<detail::kOutputs>({
    .name = "linalg.fill",
    .operands = "_* S*",
    .results = "T*",
    .regions = 1,
    .terminator = &kYield,
    .syntax = detail::namedSyntax,
    .verify =
        [](Op op, Verifier &v) {
          return v.expect(op.group(0).size() == 1 && op.group(1).size() == 1,
                          "expects one input and one output") &&
                 detail::verifyOutputs(op, v, op.group(1));
        },
    .effects = detail::overwrites,
});

inline void addTo(Registry &registry) { registry.addAll({&kYield, &kIndex, &kGeneric, &kFill}); }

namespace detail {

inline std::vector<Type> resultsFor(Value output) {
  return output.type().isTensor() ? std::vector{output.type()} : std::vector<Type>();
}

} // namespace detail

/// The result is null if `output` is a memref.
inline Value fill(Builder &b, Value element, Value output) {
  return b
      .create(kFill, {.operands = {element, output},
                      .results = detail::resultsFor(output),
                      .regions = {b.emptyRegion()}})
      .result();
}

/// The position of the enclosing op's loop `dim`.
inline Value index(Builder &b, std::size_t dim) {
  Context &context = b.context();
  return b
      .create(kIndex, {.results = {context.index()},
                       .properties = b.dictionary({{"dim", context.integer(std::int64_t(dim))}})})
      .result();
}

/// A `generic` over operands of one shape. `body` takes one element of each, the output's last,
/// and returns the output's new element. The result is null if `output` is a memref.
template <class Body> Value elementwise(Builder &b, Values inputs, Value output, const Body &body) {
  Context &context = b.context();
  std::vector<Type> elements = inputs.types();
  elements.push_back(output.type());
  for (Type &type : elements)
    type = type.element();
  const Region region = b.region(elements, [&](ValueRange arguments) {
    const Value element = body(arguments);
    b.create(kYield, {.operands = {{element}}});
  });
  const std::size_t rank = output.type().rank();
  const std::vector<Attribute> maps(elements.size(), AffineBuilder(context).identityMap(rank));
  const std::vector<Attribute> loops(rank, context.string("parallel"));
  return b
      .create(kGeneric, {.operands = {inputs, output},
                         .results = detail::resultsFor(output),
                         .properties = b.dictionary({{"indexing_maps", context.array(maps)},
                                                     {"iterator_types", context.array(loops)}}),
                         .regions = {region}})
      .result();
}

} // namespace bufinfer::linalg
