// The core of the `linalg` dialect: `generic`, `fill`, and what all structured ops share.
#pragma once

#include "bufinfer/dialects/families/attribute_checks.hpp"
#include "bufinfer/dialects/families/common.hpp"
#include "bufinfer/dialects/linalg/indexing.hpp"
#include "bufinfer/dialects/memref.hpp"
#include "bufinfer/ir/walk.hpp"
#include "bufinfer/plan/strips.hpp"

namespace bufinfer::linalg {

namespace detail {

inline bool verifyInStructuredOp(Op op, Verifier &v) {
  const OpDefinition *terminator = op.parent().definition().terminator;
  return v.expect(terminator && terminator->name == "linalg.yield",
                  "expected parent op with LinalgOp interface");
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
    .verify = detail::verifyInStructuredOp,
};

/// Its parent checks that it has such a loop.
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
    .verify =
        [](Op op, Verifier &v) {
          return family::verifyInteger(op, v, "dim", op.context().i64()) &&
                 detail::verifyInStructuredOp(op, v);
        },
};

namespace detail {

inline constexpr unsigned kInputs = 0;
inline constexpr unsigned kOutputs = 1;

/// One more place for the op's `{...}`, where it is read but never printed.
inline void strayAttributes(Syntax &s) {
  if (s.reading())
    s.attributes();
}

/// `ins(%a : type)`, or nothing, for at most `size` operands of `group`. Their types are added to
/// `types` unless that is null.
inline void operandGroup(Syntax &s, std::string_view keyword, unsigned group,
                         std::uint32_t size = kNone, Vector<Type> *types = nullptr) {
  if (!s.optional(keyword, s.left(group) != 0))
    return;
  s.glued("(");
  size = s.operands(group, size);
  s.token(":");
  for (std::uint32_t i = 0; i == 0 || i < size; ++i) {
    if (i != 0)
      s.token(",");
    if (const Type type = s.typeOf(group); types)
      types->push_back(type);
  }
  s.token(")");
}

/// Attributes may also be spelled as in generic form, `<{...}>`.
inline void strayProperties(Syntax &s) {
  if (!s.optional("<", false))
    return;
  s.attributes();
  s.token(">");
}

inline void insAndOuts(Syntax &s) {
  operandGroup(s, "ins", kInputs);
  operandGroup(s, "outs", kOutputs);
}

/// `{...} ins(...) outs(...) -> type`, the form of the named ops. Their bodies are implied.
inline void namedSyntax(Syntax &s) {
  strayProperties(s);
  s.attributes();
  insAndOuts(s);
  strayAttributes(s);
  s.arrowResults();
  s.emptyRegion();
}

inline void genericSyntax(Syntax &s) {
  const Attribute traits = s.attributeValue(s.op().properties());
  if (!traits.is(Kind::Dictionary))
    s.fail("expected a dictionary with 'indexing_maps' and 'iterator_types'");
  s.setProperties(traits);
  strayProperties(s);
  strayAttributes(s);
  insAndOuts(s);
  if (s.optional("attrs", static_cast<bool>(s.op().attributes()))) {
    s.token("=");
    s.attributes();
  }
  s.region();
  s.arrowResults();
}

/// Operands are ranked, tensors do not mix with memrefs, and each tensor among the `outputs` has a
/// result of its type.
BUFINFER_HOT inline bool verifyOutputs(Op op, Verifier &v, ValueRange outputs) {
  if (v.isRepeat())
    return true;
  bool tensors = false;
  bool memrefs = false;
  for (const Value operand : op.operands()) {
    const Type type = operand.type();
    if (isIndexed(type) && !type.isRanked())
      return v.fail({"expects ranked operands, but got '", type, "'"});
    tensors = tensors || type.is(Kind::Tensor);
    memrefs = memrefs || type.is(Kind::MemRef);
  }
  return v.expect(tensors != memrefs || op.operands().empty(),
                  "expected to have pure tensor or buffer semantics") &&
         v.expectTypes(op.results(), tensors ? outputs : ValueRange(), "results");
}

/// Whether the op's name or attributes say what its body is. In generic form they never do.
inline bool impliesBody(Op op) { return !op.body() && !op.data().generic; }

/// The body takes one element of each operand, yields one for each output, and asks only for the
/// positions of loops that exist.
BUFINFER_HOT inline bool verifyBody(Op op, Verifier &v, std::uint32_t firstOutput,
                                    std::size_t loops) {
  const ValueRange arguments = op.body().arguments();
  if (!op.body() || arguments.size() != op.operands().size())
    return v.fail({"expected as many non-induction variable region arguments as the number of "
                   "input/output operands"});
  for (const Value argument : arguments)
    if (const Type element = elementOf(op.operand(argument.index()).type());
        argument.type() != element)
      return v.fail({"expected type of bb argument #", argument.index(), " ('", argument.type(),
                     "') to match element or self type of the corresponding operand ('", element,
                     "')"});
  for (const Op inner : op.body().ops())
    if (inner.operands().empty() && inner.is(kIndex) &&
        !family::isBelow(inner.attr("dim").integer(), loops))
      return v.failAt(inner, {"expected dim (", inner.attr("dim").integer(),
                              ") to be lower than the number of loops (", loops,
                              ") of the enclosing LinalgOp"});
  return v.expectTypes(op.body().terminator().operands(), arguments.slice(firstOutput),
                       "yielded values");
}

inline constexpr std::array<std::string_view, 2> kIteratorNames{"parallel", "reduction"};
inline constexpr family::Enumeration kIteratorTypes{"linalg", "iterator_type", kIteratorNames};

BUFINFER_HOT inline bool verifyGeneric(Op op, Verifier &v) {
  const Attribute iterators = op.attr("iterator_types");
  const std::size_t loops = iterators.elements().size();
  if (v.isRepeat())
    return verifyBody(op, v, op.groupSpan(kOutputs).first, loops);
  const Attribute maps = op.attr("indexing_maps");
  if (!maps.is(Kind::Array) || !iterators.is(Kind::Array))
    return v.expectAttr("indexing_maps", Kind::Array) &&
           v.expectAttr("iterator_types", Kind::Array);
  for (const Attribute iterator : iterators.elements())
    if (iterator.is(Kind::String) && !op.data().generic
            ? iterator.text() != kIteratorNames[0] && iterator.text() != kIteratorNames[1]
            : kIteratorTypes.caseOf(iterator).empty())
      return v.fail({"unexpected iterator_type (", iterator.str(), ")"});
  return v.optionalAttr("doc", Kind::String) && v.optionalAttr("library_call", Kind::String) &&
         verifyOutputs(op, v, op.group(kOutputs)) && verifyMaps(op, v, maps, loops) &&
         verifyBody(op, v, op.groupSpan(kOutputs).first, loops);
}

inline bool verifyArity(Op op, Verifier &v, std::size_t inputs) {
  return (op.group(kInputs).size() == inputs && op.group(kOutputs).size() == 1) ||
         v.fail({"expects ", inputs, inputs == 1 ? " input" : " inputs", " and 1 output"});
}

inline bool verifyFill(Op op, Verifier &v) {
  const Type output = op.operand(1).type();
  return verifyArity(op, v, 1) && verifyOutputs(op, v, op.group(kOutputs)) &&
         v.expectType(op.operand(0).type(), output.element(), "the fill value") &&
         (impliesBody(op) || verifyBody(op, v, 1, output.rank()));
}

/// The effects of an op that is indexed by `indexing`. Its body says which operands it reads;
/// an implied body reads its inputs and, if it `accumulates`, its output.
BUFINFER_HOT inline void structuredEffects(Op op, Effects &effects, const Indexing &indexing,
                                           bool accumulates = false) {
  if (op.results().empty())
    return;
  const std::uint32_t first = op.operands().size() - op.results().size();
  const Subscripts written = indexing.of(first);
  const bool oncePerElement =
      written.isProjectedPermutation() && written.size == indexing.numLoops();
  const auto read = [&](std::uint32_t i) {
    if (i >= first)
      effects.write(i, i - first, Contents::Read);
    else if (oncePerElement && indexing.keepsStep(i, first))
      effects.readElementwise(i);
    else
      effects.read(i);
  };
  const Block body = op.body();
  for (std::uint32_t i = 0; i < op.operands().size(); ++i)
    if (!body && (i < first || accumulates))
      read(i);
    else if (i < first)
      effects.ignore(i);
    else if ((i == first && oncePerElement) || indexing.covers(indexing.of(i)))
      effects.write(i, i - first, Contents::Overwritten);
    else
      effects.write(i, i - first, Contents::Kept);
  const auto findReads = [&](Op inner) {
    for (const Value operand : inner.operands())
      if (operand.isArgument() && operand.block() == body)
        read(operand.index());
  };
  if (body)
    walk(body, findReads, [](Block) {});
}

BUFINFER_HOT inline void genericEffects(Op op, Effects &effects) {
  structuredEffects(op, effects,
                    {op, op.attr("indexing_maps"), op.attr("iterator_types").elements().size()});
}

/// The effects of an op whose loops run over the dimensions of its output.
inline void elementwiseEffects(Op op, Effects &effects) {
  structuredEffects(op, effects, {op, "*"});
}

/// `OpDefinition::elementSource` for an op that may only move or repeat the elements of its input.
inline Value movedInput(Op op) {
  const bool isUnary =
      op.operands().size() == 2 && op.result().type().element() == op.operand(0).type().element();
  return isUnary && (!op.body() || op.body().terminator().operand(0) == op.body().argument(0))
             ? op.operand(0)
             : Value();
}

/// A generic op must also reach every element of its output.
inline Value genericElementSource(Op op) {
  const Indexing indexing{op, op.attr("indexing_maps"),
                          op.attr("iterator_types").elements().size()};
  return movedInput(op) && indexing.covers(indexing.of(1)) ? op.operand(0) : Value();
}

constexpr OpDefinition withElementSource(Value (*source)(Op), OpDefinition definition) {
  definition.elementSource = source;
  return definition;
}

/// A destination-style op with a body, whose outputs are its last operands.
constexpr OpDefinition structured(std::string_view name, void (*syntax)(Syntax &),
                                  bool (*verify)(Op, Verifier &),
                                  decltype(OpDefinition::effects) effects,
                                  Signature operands = "_* S*") {
  return family::destinationStyle<family::kLastOperands>({
      .name = name,
      .operands = operands,
      .results = "T*",
      .regions = 1,
      .terminator = &kYield,
      .syntax = syntax,
      .verify = verify,
      .effects = effects,
      .memory = family::readsFirstGroup,
  });
}

} // namespace detail

inline constexpr OpDefinition kGeneric =
    detail::withElementSource(detail::genericElementSource,
                              detail::structured("linalg.generic", detail::genericSyntax,
                                                 detail::verifyGeneric, detail::genericEffects));
inline Value fill(Builder &b, Value element, Value output);

/// `OpDefinition::canRefill` for an op whose first operand is the element. In generic form, a body
/// could store something else.
inline bool storesOperand(Op op) {
  return (!op.body() || op.body().terminator().operand(0) == op.body().argument(0)) &&
         op.operand(0).type() == op.result().type().element();
}

/// `OpDefinition::refill` for such an op.
inline bool refillWithOperand(Op op, Rewriter &r, Value buffer) {
  if (storesOperand(op))
    fill(r, r.lookup(op.operand(0)), buffer);
  return storesOperand(op);
}

namespace detail {

inline void fillEffects(Op op, Effects &effects) {
  elementwiseEffects(op, effects);
  if (op.result() && storesOperand(op)) {
    effects.maySpare(1);
    effects.uniform(0);
  }
}

inline void rewriteFill(Op op, Rewriter &r) {
  const Span<Axis> spared = r.sparedWindow(op.use(1));
  if (spared.empty())
    return kGeneric.rewrite(op, r);
  const StaticWindow window(spared);
  const Value buffer = r.operand(op, 1);
  const auto fillStrip = [&](Ints from, Ints extent) {
    refillWithOperand(
        op, r, memref::subview(r, buffer, family::mixed(from, {}), family::mixed(extent, {})));
  };
  bufinfer::detail::forEachStripAround(buffer.type().shape(), window.offsets, window.sizes,
                                       fillStrip);
  r.replace(op.result(), buffer);
}

} // namespace detail

inline constexpr OpDefinition kFill = [] {
  OpDefinition op = detail::structured("linalg.fill", detail::namedSyntax, detail::verifyFill,
                                       detail::fillEffects);
  op.rewrite = detail::rewriteFill;
  op.refill = refillWithOperand;
  op.canRefill = storesOperand;
  return op;
}();

inline void addCoreTo(Registry &registry) {
  registry.addAll({&kYield, &kIndex, &kGeneric, &kFill});
}

namespace detail {

inline Vector<Type> resultsFor(Values outputs) {
  Vector<Type> results;
  for (const Value output : outputs)
    if (output.type().isTensor())
      results.push_back(output.type());
  return results;
}

/// The arguments of the body of a `generic`.
inline Vector<Type> elementsOf(Values inputs, Values outputs) {
  Vector<Type> elements;
  for (const Value input : inputs)
    elements.push_back(input.type().element());
  for (const Value output : outputs)
    elements.push_back(output.type().element());
  return elements;
}

inline Op createParallelGeneric(Builder &b, Values inputs, Values outputs, Span<Attribute> maps,
                                Region body) {
  Context &context = b.context();
  const Vector<Attribute> loops(maps.empty() ? 0 : maps[0].numDims(), context.string("parallel"));
  return b.create(kGeneric, {.operands = {inputs, outputs},
                             .results = resultsFor(outputs),
                             .properties = b.dictionary({{"indexing_maps", context.array(maps)},
                                                         {"iterator_types", context.array(loops)}}),
                             .regions = {body}});
}

} // namespace detail

/// Any op with one output and an implied body. The result is null if `output` is a memref.
inline Value named(Builder &b, const OpDefinition &definition, Values inputs, Value output,
                   Attribute properties = {}) {
  return b
      .create(definition, {.operands = {inputs, output},
                           .results = detail::resultsFor(output),
                           .properties = properties,
                           .regions = {b.emptyRegion()}})
      .result();
}

inline Value fill(Builder &b, Value element, Value output) {
  return named(b, kFill, element, output);
}

/// The position of the enclosing op's loop `dim`. A rewrite passes the op that it replaces: MLIR's
/// CSE would merge the index with one of a structured op around or inside that, so it says its
/// depth.
inline Value index(Builder &b, std::size_t dim, Op replaced = {}) {
  Context &context = b.context();
  std::int64_t depth = 0;
  for (Op outer = replaced.parent(); outer; outer = outer.parent())
    if (const OpDefinition *end = outer.definition().terminator)
      depth += end == &kYield || end->name == "tensor.yield" ? 1 : 0;
  bool isAlone = depth == 0;
  if (isAlone && replaced.numRegions() != 0)
    walk(replaced.body(), [&](Op inner) { isAlone = isAlone && !inner.is(kIndex); }, [](Block) {});
  return b
      .create(kIndex, {.results = {context.index()},
                       .properties = b.dictionary({{"dim", context.integer(std::int64_t(dim))}}),
                       .attributes = isAlone ? Attribute()
                                             : b.dictionary({{"depth", context.integer(depth)}})})
      .result();
}

/// A `generic` whose loops are all parallel, with one of `maps` for each operand. `body` takes one
/// element of each, the outputs' last, and returns the outputs' new elements.
template <class Body>
Op parallelGeneric(Builder &b, Values inputs, Values outputs, Span<Attribute> maps,
                   const Body &body) {
  const Region region = b.region(detail::elementsOf(inputs, outputs), [&](ValueRange arguments) {
    family::terminate(b, kYield, family::yieldedBy(body, arguments));
  });
  return detail::createParallelGeneric(b, inputs, outputs, maps, region);
}

/// A `generic` over operands of one shape. `body` takes one element of each, the output's last,
/// and returns the output's new element. The result is null if `output` is a memref.
template <class Body> Value elementwise(Builder &b, Values inputs, Value output, const Body &body) {
  const family::Vector<Attribute> maps(
      inputs.size() + 1, AffineBuilder(b.context()).identityMap(output.type().rank()));
  return parallelGeneric(b, inputs, output, maps, body).result();
}

} // namespace bufinfer::linalg
