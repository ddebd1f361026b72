// The `arith` dialect. On tensors, all but `constant` and `select` work element by element.
#pragma once

#include "bufinfer/dialects/families/elementwise.hpp"
#include "bufinfer/dialects/linalg/core.hpp"
#include "bufinfer/dialects/memref/core.hpp"

namespace bufinfer::arith {

inline Value constant(Builder &b, Attribute value);

namespace detail {

using family::ScalarForm;
using family::Width;
inline constexpr ScalarForm kIntegerExtension{.width = Width::Wider};
inline constexpr ScalarForm kIntegerTruncation{.overflow = true, .width = Width::Narrower};
inline constexpr ScalarForm kFloatExtension{.fastMath = true, .width = Width::Wider};
inline constexpr ScalarForm kFloatTruncation{
    .roundingMode = true, .fastMath = true, .width = Width::Narrower};

inline constexpr OpDefinition kInteger = family::sameType("n n");
inline constexpr OpDefinition kFloat = family::sameType("f f").with(family::kFastMathFlag);

inline constexpr std::array<std::string_view, 16> kFloatPredicates{
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "ueq",   "ugt", "uge", "ult", "ule", "une", "uno", "true"};

inline Span<std::string_view> predicatesOf(const OpDefinition &comparison) {
  using Names = Span<std::string_view>;
  return comparison.operands.letter(0) == 'f' ? Names(kFloatPredicates)
                                              : Names(family::kIntegerPredicates);
}

inline void comparisonSyntax(Syntax &s) {
  s.enumeration("predicate", predicatesOf(s.definition()));
  s.token(",");
  family::predicateSyntax(s);
}

inline bool verifyComparison(Op op, Verifier &v) {
  return family::verifyCase(op, v, "predicate", op.context().i64(),
                            predicatesOf(op.definition()).size()) &&
         family::verifyPredicate(op, v);
}

/// `%a, %b {...} : sum, carry`
inline void carrySyntax(Syntax &s) {
  s.result(family::operandsAndType(s));
  s.token(",");
  s.resultType();
}

inline bool verifyCarry(Op op, Verifier &v) {
  const Type sum = op.operand(0).type();
  return family::sameOperandTypes(op, v) && v.expectType(op.result(0).type(), sum, "the sum") &&
         family::verifyCompatible(v, sum, op.result(1).type());
}

/// `%a, %scale flags : from, scale to to`
inline void scalingSyntax(Syntax &s) {
  family::operandsAndType(s);
  s.token(",");
  s.typeOf(1);
  s.token("to");
  s.resultType();
}

inline bool verifyScaling(Op op, Verifier &v) {
  const Type scale = op.operand(1).type();
  return (!scale.isShaped() || family::verifyCompatible(v, op.operand(0).type(), scale)) &&
         family::verifyConversion(op, v);
}

inline constexpr OpDefinition kScaling = family::scalar("f f", "f", scalingSyntax, verifyScaling);

inline constexpr const char *kSelectConflict = "inconsistent memory space on true/false operands";

inline bool selectsElements(Op select) { return select.operand(0).type().isShaped(); }

inline bool verifyIndexCast(Op op, Verifier &v) {
  const Type from = op.operand(0).type();
  const Type to = op.result().type();
  const auto isPair = [](Type a, Type b) {
    return a.elementOrSelf().is(Kind::Index) && b.elementOrSelf().isSignless();
  };
  return family::verifyCast(
      op, v, family::sameContainer(from, to) && (isPair(from, to) || isPair(to, from)));
}

inline bool verifyBitcast(Op op, Verifier &v) {
  const Type from = op.operand(0).type().elementOrSelf();
  const Type to = op.result().type().elementOrSelf();
  const auto isNumber = [](Type type) { return type.isSignless() || type.is(Kind::Float); };
  return family::verifyCast(op, v, isNumber(from) && isNumber(to) && from.width() == to.width()) &&
         family::verifyConversion(op, v);
}

/// Whether a constant's value is a list of elements, which a global can hold. A resource may have
/// a type of unknown size.
BUFINFER_HOT inline bool hasElements(Op constant) {
  return !constant.attr("value").text().starts_with('#') &&
         constant.result().type().hasStaticShape();
}

/// Whether the elements of a `dense<...>` are all spelled alike.
inline bool isSplat(std::string_view dense) {
  constexpr std::string_view between = "<>[], \t\r\n";
  std::string_view first;
  for (std::size_t end = dense.find('<'), start = 0;
       (start = dense.find_first_not_of(between, end)) != std::string_view::npos;) {
    end = dense.find_first_of(between, start);
    const std::string_view element = dense.substr(start, end - start);
    if (!first.empty() && element != first)
      return false;
    first = element;
  }
  return true;
}

/// The one number that stands for all elements, as in `dense<1.0>`.
struct Splat {
  explicit Splat(Op constant) {
    constexpr std::string_view opening = "dense<";
    const std::string_view all = constant.attr("value").text();
    const Type type = constant.result().type();
    if (!all.starts_with(opening) || type.numElements() == 0 || all.size() > kLongest ||
        all.find_first_of("[(\"/\n") != std::string_view::npos)
      return;
    text = all.substr(opening.size(), all.size() - opening.size() - 1);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    isInteger = error == std::errc() && end == text.data() + text.size() &&
                bufinfer::detail::satisfies(type.element(), 'I');
    exists = isInteger || type.element().is(Kind::Float);
  }

  static constexpr std::size_t kLongest = 256; ///< So that a model's weights are not searched.
  bool exists = false;
  bool isInteger = false;
  std::string_view text;
  std::int64_t number = 0;
};

inline bool refillWithSplat(Op op, Rewriter &r, Value buffer) {
  const Splat splat(op);
  const Type element = buffer.type().element();
  if (splat.exists)
    linalg::fill(r,
                 constant(r, splat.isInteger ? r.context().integer(splat.number, element)
                                             : r.context().opaqueAttr(splat.text, element)),
                 buffer);
  return splat.exists;
}

inline std::string globalStem(MemRefType type) {
  std::string stem = "__constant_";
  for (const std::int64_t size : type.shape()) {
    bufinfer::detail::appendNumber(stem, size);
    stem += 'x';
  }
  for (const char c : type.element().str())
    if (bufinfer::detail::continuesIdentifier(c))
      stem += c;
  return stem;
}

} // namespace detail

inline constexpr OpDefinition kConstantOp{
    .name = "arith.constant",
    .operands = "",
    .results = "_",
    .traits = kPure | kConstant,
    .syntax =
        [](Syntax &s) {
          s.attributes();
          s.result(s.attribute("value").type());
        },
    .verify =
        [](Op op, Verifier &v) {
          const Attribute value = op.attr("value");
          const Type type = op.result().type();
          return v.expect(value.is(Kind::Int) || value.is(Kind::Opaque),
                          "value must be an integer, float, or elements attribute") &&
                 v.expectType(type, value.type(), "the result") &&
                 v.expect(!type.is(Kind::Integer) || type.isSignless(),
                          "integer return type must be signless") &&
                 v.expect(type.scalableDims() == 0 || detail::isSplat(value.text()),
                          "can initialize a scalable vector only with a splat");
        },
    .typeRule = family::freshIf<detail::hasElements>(),
    .effects = [](Op, Effects &effects) { effects.constant(0); },
    .rewrite =
        [](Op op, Rewriter &r) BUFINFER_HOT {
          if (!detail::hasElements(op))
            return r.keepOnTensors(op);
          const MemRefType type = r.bufferTypeOf(op.result());
          const Attribute name =
              r.global(op.attr("value"), type, detail::globalStem, memref::constantGlobal);
          const Op get =
              r.create(memref::kGetGlobal,
                       {.results = {type},
                        .properties = r.dictionary({{"name", r.context().symbol(name.text())}})});
          r.carryAttributes(op, get.result(), "value");
          r.replace(op.result(), r.discardable(get.result()));
        },
    .refill = detail::refillWithSplat,
    .canRefill = [](Op op) { return detail::Splat(op).exists; },
};

/// With a scalar condition it is control flow. With a tensor it works element by element.
inline constexpr OpDefinition kSelect{
    .name = "arith.select",
    .operands = "B _ _",
    .results = "_",
    .traits = kPure,
    .syntax =
        [](Syntax &s) {
          s.eachOperand(0, 2);
          s.attributes();
          s.token(":");
          const Type condition = s.op().operand(0).type();
          const Type first = s.type(condition.isShaped() ? condition : s.op().result().type());
          const bool shaped = s.optional(",", condition.isShaped());
          s.impliedType(0, shaped ? first : s.context().i1());
          s.result(shaped ? s.type(s.op().result().type()) : first);
        },
    .verify =
        [](Op op, Verifier &v) {
          const Type condition = op.operand(0).type();
          const Type result = op.result().type();
          return v.expectTypes(op.operands().slice(1), Span<Type>{result, result}, "values") &&
                 v.expect(!condition.isShaped() ||
                              condition == op.context().withElement(result, op.context().i1()),
                          "expected condition type to have the same shape as the result type");
        },
    .typeRule =
        [](Value value, TypeRule &rule) {
          if (detail::selectsElements(rule.op()))
            return family::elementwiseType(value, rule);
          rule.merge(detail::kSelectConflict).from(rule.operand(1)).from(rule.operand(2));
        },
    .flow =
        [](Value value, Flow &flow) {
          if (const Op op = value.owner(); !detail::selectsElements(op))
            flow.merge(detail::kSelectConflict).from(op.use(1)).from(op.use(2));
        },
    .effects =
        [](Op op, Effects &effects) {
          if (detail::selectsElements(op))
            family::elementwiseEffects(op, effects);
          else
            effects.unknown(); // As for any control flow: its `flow` says the rest.
        },
    .rewrite =
        [](Op op, Rewriter &r) {
          if (detail::selectsElements(op))
            family::elementwiseRewrite(op, r);
          else
            r.convert(op);
        },
};

/// The elements change their width, so they are converted into a new buffer. It has the same
/// layout, unless its elements would overlap in that.
inline constexpr OpDefinition kIndexCast{
    .name = "arith.index_cast",
    .operands = "_",
    .results = "_",
    .traits = kPure,
    .syntax = family::conversionSyntax,
    .verify = detail::verifyIndexCast,
    .typeRule = [](Value, TypeRule &rule) { rule.freshWithLayoutOf(rule.operand(0)); },
    .effects = family::elementwiseEffects,
    .rewrite = family::elementwiseRewrite,
};

inline constexpr OpDefinition kAddI = family::withLinearForm(
    family::sumForm, detail::kInteger.named("arith.addi").with(family::kOverflowFlag));
inline constexpr OpDefinition kSubI = family::withLinearForm(
    family::differenceForm, detail::kInteger.named("arith.subi").with(family::kOverflowFlag));
inline constexpr OpDefinition kMulI = family::withLinearForm(
    family::productForm, detail::kInteger.named("arith.muli").with(family::kOverflowFlag));
inline constexpr OpDefinition kDivUI =
    detail::kInteger.named("arith.divui").with(family::kExactFlag);
inline constexpr OpDefinition kRemUI = detail::kInteger.named("arith.remui");
inline constexpr OpDefinition kAndI = detail::kInteger.named("arith.andi");
inline constexpr OpDefinition kAddF = detail::kFloat.named("arith.addf");
inline constexpr OpDefinition kMulF = detail::kFloat.named("arith.mulf");
inline constexpr OpDefinition kCmpI =
    family::scalar("n n", "B", detail::comparisonSyntax, detail::verifyComparison)
        .named("arith.cmpi");

inline constexpr std::array kOthers{
    detail::kInteger.named("arith.shli").with(family::kOverflowFlag),
    detail::kInteger.named("arith.divsi").with(family::kExactFlag),
    detail::kInteger.named("arith.shrsi").with(family::kExactFlag),
    detail::kInteger.named("arith.shrui").with(family::kExactFlag),
    detail::kInteger.named("arith.ori"),
    detail::kInteger.named("arith.xori"),
    detail::kInteger.named("arith.ceildivsi"),
    detail::kInteger.named("arith.ceildivui"),
    detail::kInteger.named("arith.floordivsi"),
    detail::kInteger.named("arith.remsi"),
    detail::kInteger.named("arith.maxsi"),
    detail::kInteger.named("arith.maxui"),
    detail::kInteger.named("arith.minsi"),
    detail::kInteger.named("arith.minui"),
    family::scalar("n n", "n B", detail::carrySyntax, detail::verifyCarry)
        .named("arith.addui_extended"),
    family::sameType("n n", "_ _").named("arith.mulsi_extended"),
    family::sameType("n n", "_ _").named("arith.mului_extended"),
    detail::kFloat.named("arith.subf"),
    detail::kFloat.named("arith.divf"),
    detail::kFloat.named("arith.remf"),
    detail::kFloat.named("arith.maximumf"),
    detail::kFloat.named("arith.maxnumf"),
    detail::kFloat.named("arith.minimumf"),
    detail::kFloat.named("arith.minnumf"),
    family::sameType("f").with(family::kFastMathFlag).named("arith.negf"),
    family::scalar("f f", "B", detail::comparisonSyntax, detail::verifyComparison)
        .named("arith.cmpf")
        .with(family::kFastMathFlag),
    family::conversion("z", "z").with(detail::kIntegerExtension).named("arith.extsi"),
    family::conversion("z", "z").with(detail::kIntegerExtension).named("arith.extui"),
    family::conversion("z", "z").with(detail::kIntegerTruncation).named("arith.trunci"),
    family::conversion("f", "f").with(detail::kFloatExtension).named("arith.extf"),
    family::conversion("f", "f").with(detail::kFloatTruncation).named("arith.truncf"),
    family::conversion("z", "f").named("arith.sitofp"),
    family::conversion("z", "f").named("arith.uitofp"),
    family::conversion("f", "z").named("arith.fptosi"),
    family::conversion("f", "z").named("arith.fptoui"),
    family::scalar("_", "_", family::conversionSyntax, detail::verifyBitcast)
        .named("arith.bitcast"),
    detail::kScaling.named("arith.scaling_extf").with(detail::kFloatExtension),
    detail::kScaling.named("arith.scaling_truncf").with(detail::kFloatTruncation),
    family::scalar("_", "_", family::conversionSyntax, detail::verifyIndexCast)
        .named("arith.index_castui"),
};

inline void addTo(Registry &registry) {
  registry
      .addAll({&kConstantOp, &kSelect, &kIndexCast, &kAddI, &kSubI, &kMulI, &kDivUI, &kRemUI,
               &kAndI, &kAddF, &kMulF, &kCmpI})
      .addAll(kOthers);
}

inline Value constant(Builder &b, Attribute value) {
  return b
      .create(kConstantOp,
              {.results = {value.type()}, .properties = b.dictionary({{"value", value}})})
      .result();
}
/// A constant from its MLIR spelling, such as `"1.5"` or `"dense<[1, 2]>"`.
inline Value constant(Builder &b, std::string_view spelling, Type type) {
  return constant(b, b.context().opaqueAttr(spelling, type));
}
inline Value integer(Builder &b, std::int64_t value, Type type) {
  return constant(b, b.context().integer(value, type));
}
inline Value index(Builder &b, std::int64_t value) {
  return integer(b, value, b.context().index());
}

/// Any op whose two operands and result have one type, such as `kAddF`.
inline Value binary(Builder &b, const OpDefinition &definition, Value left, Value right) {
  return b.create(definition, {.operands = {{left, right}}, .results = {left.type()}}).result();
}

/// `left < right`, for two scalars that are read as unsigned.
inline Value isBelow(Builder &b, Value left, Value right) {
  constexpr std::int64_t unsignedLess = 6;
  static_assert(family::kIntegerPredicates[unsignedLess] == "ult");
  Context &context = b.context();
  return b
      .create(kCmpI, {.operands = {{left, right}},
                      .results = {context.i1()},
                      .properties = b.dictionary({{"predicate", context.integer(unsignedLess)}})})
      .result();
}

inline Value select(Builder &b, Value condition, Value ifTrue, Value ifFalse) {
  return b.create(kSelect, {.operands = {{condition, ifTrue, ifFalse}}, .results = {ifTrue.type()}})
      .result();
}

/// `left + right`, or `left * right` for `kMulI`: a number if both are.
inline Index fold(Builder &b, const OpDefinition &definition, Index left, Index right) {
  const bool product = definition.name == kMulI.name;
  const std::int64_t number =
      product ? mulOrDynamic(left.number, right.number) : addOrDynamic(left.number, right.number);
  if (number != kDynamic)
    return number;
  if (const std::int64_t neutral = product ? 1 : 0;
      left.number == neutral || right.number == neutral)
    return left.number == neutral ? right : left;
  const Value first = left.value ? left.value : index(b, left.number);
  return binary(b, definition, first, right.value ? right.value : index(b, right.number));
}

} // namespace bufinfer::arith
