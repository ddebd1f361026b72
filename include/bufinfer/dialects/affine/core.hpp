// The `affine` dialect. Its `for` and `if` carry tensors as those of `scf` do.
#pragma once

#include "bufinfer/dialects/affine/operands.hpp"
#include "bufinfer/dialects/families/memory_hints.hpp"
#include "bufinfer/text/elements.hpp"
#include "bufinfer/types/affine.hpp"

namespace bufinfer::affine {

namespace detail {

/// `#map(%i)[%n] {...}`
inline void applySyntax(Syntax &s) {
  mapOperands(s, 0, s.attribute("map"));
  s.attributes();
  s.result(s.context().index());
}

inline bool verifyMinMax(Op op, Verifier &v) {
  return v.expectAttr("map", Kind::AffineMap) &&
         verifyOperandCount(v, op.attr("map"), op.operands()) &&
         v.expect(!op.attr("map").results().empty(), "affine map expect at least one result");
}

inline bool verifyApply(Op op, Verifier &v) {
  if (!verifyMinMax(op, v))
    return false;
  const Attribute map = op.attr("map");
  for (const Value symbol : op.operands().slice(static_cast<std::uint32_t>(map.numDims())))
    if (roleOf(symbol, v) == Role::Dim && !mayBeInUnknownScope(op))
      return v.fail({"dimensional operand cannot be used as a symbol"});
  return v.expect(map.results().size() == 1, "mapping must produce one value");
}

/// `%memref[%i + 1, symbol(%n)]`, where the memref is the last single operand.
inline void subscripts(Syntax &s) {
  const unsigned group = s.definition().operands.size() - 1;
  s.eachOperand(0, group - 1);
  s.glued("[");
  s.setProperty("map", s.affineOperands(group, s.property("map"), ']'));
  s.token("]");
}

inline void accessSyntax(Syntax &s) {
  subscripts(s);
  family::format(s, s.definition().format);
}

inline bool verifySubscripts(Op op, Verifier &v) {
  const unsigned group = op.definition().operands.size() - 1;
  const Attribute map = op.attr("map");
  return v.expectAttr("map", Kind::AffineMap) &&
         v.expect(map.results().size() == op.operand(group - 1).type().rank(),
                  "affine map num results must equal memref rank") &&
         verifyMapOperands(op, v, map, op.group(group));
}

inline bool verifyAccess(Op op, Verifier &v) {
  const bool loads = !op.results().empty();
  const Type value = (loads ? op.result() : op.operand(0)).type();
  const bool vectorized = op.name().starts_with("affine.vector");
  return verifySubscripts(op, v) &&
         v.expectType(vectorized ? value.element() : value,
                      op.operand(loads ? 0 : 1).type().element(), "the element");
}

constexpr OpDefinition access(std::string_view name, Signature operands, Signature results,
                              Format format) {
  OpDefinition op = family::formatted(name, operands, results, format, verifyAccess);
  op.syntax = accessSyntax;
  return op;
}

/// There is one basis element for each of `size` indices, though the first may be left out.
inline bool verifyBasis(Op op, Verifier &v, std::size_t size) {
  const Ints basis = op.attr("static_basis").ints();
  return family::verifyIntList(op, v, "static_basis") &&
         v.expect(size == basis.size() || size == basis.size() + 1,
                  "should have a basis element for each index, except possibly the first") &&
         v.expect(countDynamic(basis) == op.groupSpan(1).size,
                  "mismatch between dynamic and static basis");
}

inline bool verifyDelinearize(Op op, Verifier &v) {
  for (const std::int64_t size : op.attr("static_basis").ints())
    if (size <= 0 && size != kDynamic)
      return v.fail({"no basis element may be statically non-positive"});
  return verifyBasis(op, v, op.results().size());
}

constexpr OpDefinition ofMap(std::string_view name, bool (*verify)(Op, Verifier &)) {
  OpDefinition op = family::formatted(name, "i*", "i", "", verify, kPure);
  op.syntax = applySyntax;
  return op;
}

inline constexpr std::array kPlain{
    family::withLinearForm(family::mapForm, ofMap("affine.apply", verifyApply)),
    ofMap("affine.min", verifyMinMax),
    ofMap("affine.max", verifyMinMax),
    family::withMemory(family::readsMemory, access("affine.load", "M i*", "_", "{} : :0 =e0")),
    access("affine.store", "_ M i*", "", "{} : :1"),
    family::withMemory(family::readsMemory,
                       access("affine.vector_load", "M i*", "V", "{} : :0 , :r")),
    access("affine.vector_store", "V M i*", "", "{} : :1 , :0"),
    OpDefinition{.name = "affine.prefetch",
                 .operands = "M i*",
                 .results = "",
                 .syntax =
                     [](Syntax &s) {
                       subscripts(s);
                       family::prefetchHints(s);
                     },
                 .verify =
                     [](Op op, Verifier &v) {
                       return verifySubscripts(op, v) && family::verifyPrefetchHints(op, v);
                     }},
    family::formatted("affine.delinearize_index", "i i*", "i*", "%0 into (static_basis%1) {} : :R",
                      verifyDelinearize, kPure),
    family::formatted(
        "affine.linearize_index", "i* i*", "i", "?disjoint [ %0 ] by (static_basis%1) {} : :r",
        [](Op op, Verifier &v) { return verifyBasis(op, v, op.groupSpan(0).size); }, kPure),
};

inline constexpr std::array<std::string_view, 2> kBoundMaps{"lowerBoundMap", "upperBoundMap"};
inline constexpr std::array<std::string_view, 2> kBoundKeywords{"max", "min"};

/// `4`, `%n` or `min #map(%i)[%n]`: the lower bound if `group` is 0, or else the upper.
inline void bound(Syntax &s, unsigned group) {
  Context &context = s.context();
  AffineBuilder build(context);
  Attribute map = s.property(kBoundMaps[group]);
  const AffineExpr only =
      map.results().size() == 1 && map.numDims() == 0 ? map.results()[0] : AffineExpr();
  const bool several = s.optional(kBoundKeywords[group], map.results().size() > 1);
  if (s.ahead("%", only.is(Kind::Sym) && map.numSymbols() == 1)) {
    s.operand(group);
    map = context.affineMap(0, 1, {build.symbol(0)});
  } else if (s.ahead("#", !only.is(Kind::Constant) || map.numSymbols() != 0) ||
             s.ahead("affine_map", false)) {
    map = s.attributeValue(map);
    if (map.is(Kind::Int))
      map = context.affineMap(0, 0, {build.constant(map.integer())});
    else
      mapOperands(s, group, map);
  } else {
    map = context.affineMap(0, 0, {build.constant(s.number(only.value()))});
  }
  if (map.results().size() > 1 && !several)
    s.fail("a loop bound with several results requires the prefix 'max' or 'min'");
  s.setProperty(kBoundMaps[group], map);
}

inline void forSyntax(Syntax &s) {
  s.argument(s.op().body().argument(0));
  s.argumentType(0, s.context().index());
  s.token("=");
  bound(s, 0);
  s.token("to");
  bound(s, 1);
  if (s.optional("step", s.property("step").integer() != 1)) {
    if (s.integer("step", s.context().index()) < 0)
      s.fail("expected step to be representable as a positive signed integer");
  } else {
    s.setProperty("step", s.context().integer(1, s.context().index()));
  }
  family::iterArgs(s, 2);
  s.region(true);
  s.attributes();
}

inline bool verifyFor(Op op, Verifier &v) {
  for (unsigned group = 0; group < 2; ++group) {
    const Attribute map = op.attr(kBoundMaps[group]);
    if (!v.expectAttr(kBoundMaps[group], Kind::AffineMap) ||
        !v.expect(!map.results().empty(), "expected a bound map to have at least one result") ||
        !verifyMapOperands(op, v, map, op.group(group)))
      return false;
  }
  return v.expect(op.attr("step").type().is(Kind::Index), "requires an index attribute 'step'") &&
         family::verifyIterArgs(op, v, 2) &&
         v.expectType(op.body().argument(0).type(), op.context().index(), "the induction variable");
}

inline void forFlow(Value value, Flow &flow) {
  const auto constant = [&](unsigned group) {
    const auto results = value.owner().attr(kBoundMaps[group]).results();
    return results.size() == 1 && results[0].is(Kind::Constant) ? results[0].value() : kDynamic;
  };
  family::carry(value, flow, 2, constant(0) != kDynamic && constant(0) < constant(1));
}

inline constexpr std::array<std::string_view, 2> kParallelMaps{"lowerBoundsMap", "upperBoundsMap"};
inline constexpr std::array<std::string_view, 2> kParallelGroups{"lowerBoundsGroups",
                                                                 "upperBoundsGroups"};

/// `step (1, 2) reduce ("addf")`
inline void stepsAndReductions(Syntax &s, std::uint32_t rank) {
  Context &context = s.context();
  const auto heldSteps = s.property("steps").elements();
  family::Vector<Attribute> steps;
  if (s.optional("step", true)) {
    s.token("(");
    for (std::size_t i = 0; s.item(i, heldSteps.size(), ")"); ++i)
      steps.push_back(context.integer(s.number(heldSteps[i].integer())));
    s.token(")");
  } else {
    steps.assign(rank, context.integer(1));
  }
  s.setProperty("steps", context.array(steps));
  const auto heldKinds = s.property("reductions").elements();
  family::Vector<Attribute> kinds;
  if (s.optional("reduce", !heldKinds.empty())) {
    s.token("(");
    for (std::size_t i = 0; s.item(i, heldKinds.size()); ++i) {
      const auto &names = family::kAtomicKinds;
      const auto held = static_cast<std::size_t>(heldKinds[i].integer()) % names.size();
      const std::string_view name = s.attributeValue(context.string(names[held])).text();
      const std::size_t kind = bufinfer::detail::positionOf(names, name);
      if (kind == names.size())
        s.fail("invalid reduction value");
      kinds.push_back(context.integer(std::int64_t(kind)));
    }
    s.token(")");
  }
  s.setProperty("reductions", context.array(kinds));
}

/// `(%i, %j) = (0, max(%a, %b)) to (8, 8) step (1, 2) reduce ("addf") -> f32 {...}`
inline void parallelSyntax(Syntax &s) {
  Context &context = s.context();
  const std::uint32_t rank = family::inductionVariables(s, s.op().body().arguments().size());
  for (unsigned side = 0; side < 2; ++side) {
    s.token(side == 0 ? "=" : "to");
    s.token("(");
    AffineGroups groups{kBoundKeywords[side],
                        bufinfer::detail::integersOf(s.property(kParallelGroups[side]))};
    s.setProperty(kParallelMaps[side],
                  s.affineOperands(0, s.property(kParallelMaps[side]), ')', &groups));
    s.token(")");
    s.setProperty(kParallelGroups[side],
                  bufinfer::detail::denseIntegers(
                      context, groups.sizes,
                      context.tensor({std::int64_t(groups.sizes.size())}, context.i32())));
  }
  stepsAndReductions(s, rank);
  s.arrowResults();
  s.region(true);
  s.attributes();
}

inline bool verifyParallel(Op op, Verifier &v) {
  const ValueRange variables = op.body().arguments();
  std::uint32_t first = 0;
  for (unsigned side = 0; side < 2; ++side) {
    const Attribute map = op.attr(kParallelMaps[side]);
    const Attribute held = op.attr(kParallelGroups[side]);
    const family::Vector<std::int64_t> groups =
        bufinfer::detail::integersOf(held, variables.size());
    std::int64_t total = 0;
    for (const std::int64_t size : groups)
      total = size > 0 ? addOrDynamic(total, size) : kDynamic;
    const ValueRange operands = op.operands().slice(
        first, side == 0 ? static_cast<std::uint32_t>(map.numDims() + map.numSymbols()) : kNone);
    first += operands.size();
    if (!v.expectAttr(kParallelMaps[side], Kind::AffineMap) ||
        !v.expect(held.type().element() == op.context().i32() &&
                      groups.size() == variables.size() &&
                      std::cmp_equal(total, map.results().size()),
                  "expects a group of bounds for each induction variable") ||
        !verifyMapOperands(op, v, map, operands))
      return false;
  }
  const auto kinds = op.attr("reductions").elements();
  bool valid = v.expect(static_cast<bool>(op.body()), "expects a body") &&
               v.expectAttr("steps", Kind::Array) && v.expectAttr("reductions", Kind::Array) &&
               v.expect(op.attr("steps").elements().size() == variables.size(),
                        "expects a step for each induction variable") &&
               v.expect(kinds.size() == op.results().size(),
                        "a reduction must be specified for each output");
  for (const Value result : op.results())
    valid = valid && family::verifyAtomicKind(v, kinds[result.index()], result.type(), true);
  return valid && v.expectTypes(op.body().terminator().operands(), op.results(), "yielded values");
}

} // namespace detail

inline constexpr OpDefinition kYield = family::kYield.named("affine.yield");

inline constexpr OpDefinition kFor{
    .name = "affine.for",
    .operands = "i* i* _*",
    .regions = 1,
    .terminator = &kYield,
    .syntax = detail::forSyntax,
    .verify = detail::verifyFor,
    .flow = detail::forFlow,
    .runs = family::repeatedly,
    .steps = [](Op op) { return Dims(1, op.attr("step").integer()); },
    .rewrite = family::convert,
};

inline constexpr OpDefinition kIf{
    .name = "affine.if",
    .operands = "i*",
    .regions = 2,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          detail::mapOperands(s, 0, s.attribute("condition"));
          family::thenAndElse(s);
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expect(op.attr("condition").isIntegerSet(),
                          "requires an integer set attribute named 'condition'") &&
                 detail::verifyMapOperands(op, v, op.attr("condition"), op.operands()) &&
                 family::verifyYields(op, v);
        },
    .flow = family::thenOrElse,
    .runs = family::once,
    .rewrite = family::convert,
};

inline constexpr OpDefinition kParallel{
    .name = "affine.parallel",
    .operands = "i*",
    .regions = 1,
    .terminator = &kYield,
    .syntax = detail::parallelSyntax,
    .verify = detail::verifyParallel,
};

inline void addTo(Registry &registry) {
  registry.addAll({&kYield, &kFor, &kIf, &kParallel}).addAll(detail::kPlain);
}

} // namespace bufinfer::affine
