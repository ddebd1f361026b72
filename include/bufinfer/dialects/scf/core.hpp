// The `scf` dialect: structured loops and branches. Its parallel loops are in `parallel.hpp`.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::scf {

inline constexpr OpDefinition kYield = family::kYield.named("scf.yield");

inline constexpr OpDefinition kFor{
    .name = "scf.for",
    .operands = "I I I _*",
    .regions = 1,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          const Value variable = s.op().body().argument(0);
          s.flag("unsigned", "unsignedCmp");
          s.argument(variable);
          s.token("=");
          s.operand(0);
          s.token("to");
          s.operand(1);
          s.token("step");
          s.operand(2);
          family::iterArgs(s, 3);
          const bool typed = s.optional(":", !variable.type().is(Kind::Index));
          s.argumentType(0, typed ? s.type(variable.type()) : s.context().index());
          s.region(true);
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          bool valid = family::verifyIterArgs(op, v, 3);
          for (const Value bound : op.operands().slice(0, 3))
            valid = valid && v.expectType(bound.type(), op.body().argument(0).type(),
                                          "the bounds and the step");
          return valid;
        },
    .flow =
        [](Value value, Flow &flow) {
          const Op loop = value.owner();
          const std::int64_t lower = constantInt(loop.operand(0)).value_or(-1);
          const std::int64_t upper = constantInt(loop.operand(1)).value_or(-1);
          // An `i8` spelled 200 is negative, unless the loop is unsigned.
          const unsigned width = loop.operand(0).type().width();
          const bool fits = width == 0 || width >= 64 || (upper >> (width - 1)) == 0;
          family::carry(value, flow, 3, fits && lower >= 0 && lower < upper);
        },
    .runs = family::repeatedly,
    .steps = [](Op op) { return Dims(1, constantInt(op.operand(2)).value_or(0)); },
    .rewrite = family::convert,
};

inline constexpr OpDefinition kIf{
    .name = "scf.if",
    .operands = "b",
    .regions = 2,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          family::thenAndElse(s);
        },
    .verify = family::verifyYields,
    .flow = family::thenOrElse,
    .runs = family::once,
    .rewrite = family::convert,
};

inline constexpr OpDefinition kCondition{
    .name = "scf.condition",
    .operands = "b _*",
    .results = "",
    .traits = kTerminator,
    .syntax =
        [](Syntax &s) {
          s.glued("(");
          s.operand(0);
          s.token(")");
          s.attributes();
          s.typedOperands(1);
        },
    .rewrite = family::convert,
};

inline constexpr OpDefinition kWhile{
    .name = "scf.while",
    .regions = 2,
    .terminator = &kCondition,
    .laterTerminator = &kYield,
    .syntax =
        [](Syntax &s) {
          const ValueRange arguments = s.op().body().arguments();
          if (s.ahead("(", !arguments.empty()))
            s.assignments(0, arguments);
          s.functionalType(true);
          s.region();
          s.token("do");
          s.region();
          s.keywordAttributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expect(op.body(0) && op.body(1), "expects a block in each region") &&
                 v.expectTypes(op.body(0).arguments(), op.operands(),
                               "arguments of the 'before' region") &&
                 v.expectTypes(op.body(1).terminator().operands(), op.operands(),
                               "yielded values") &&
                 v.expectTypes(op.body(0).terminator().group(1), op.results(),
                               "condition arguments") &&
                 v.expectTypes(op.body(1).arguments(), op.results(),
                               "arguments of the 'after' region");
        },
    .flow =
        [](Value value, Flow &flow) {
          const Op loop = value.owner();
          if (value.block() == loop.body(0))
            flow.loopCarried(loop.use(value.index()), loop.body(1).terminator().use(value.index()));
          else
            flow.merge().from(loop.body(0).terminator().use(value.index() + 1));
        },
    .runs = family::repeatedly,
    .rewrite = family::convert,
};

inline constexpr OpDefinition kExecuteRegion{
    .name = "scf.execute_region",
    .operands = "",
    .regions = 1,
    .traits = kManyBlocks,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          s.arrowResults();
          s.flag("no_inline");
          s.region();
          s.attributes();
        },
    .verify = family::verifyYields,
    .flow = family::anyYield,
    .runs = family::once,
    .rewrite = family::convert,
};

/// The default is its first region, though it is spelled last.
inline constexpr OpDefinition kIndexSwitch{
    .name = "scf.index_switch",
    .operands = "i",
    .regions = OpDefinition::kAnyNumber,
    .traits = kFirstRegionLast,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.attributes();
          if (s.optional("->", !s.op().results().empty()))
            for (std::size_t i = 0; s.item(i, s.op().results().size()); ++i)
              s.resultType();
          const Ints held = s.property("cases").ints();
          family::Vector<std::int64_t> cases;
          for (s.newline(); s.optional("case", cases.size() < held.size()); s.newline()) {
            cases.push_back(s.number(s.reading() ? 0 : held[cases.size()]));
            s.region();
          }
          s.setProperty("cases", s.context().ints(cases));
          s.token("default");
          s.region(true);
        },
    .verify =
        [](Op op, Verifier &v) {
          const Ints held = op.attr("cases").ints();
          family::Vector<std::int64_t> cases(held);
          bufinfer::detail::stableSort(cases.begin(), cases.end());
          bool filled = cases.size() + 1 == op.numRegions();
          for (std::uint32_t i = 0; i < op.numRegions(); ++i)
            filled = filled && op.body(i);
          return family::verifyIntList(op, v, "cases") &&
                 v.expect(filled,
                          "expects a region with a block for each case, and one for the default") &&
                 v.expect(std::adjacent_find(cases.begin(), cases.end()) == cases.end(),
                          "has duplicate case values") &&
                 family::verifyYields(op, v);
        },
    .flow =
        [](Value value, Flow &flow) {
          family::mergeYields(value, flow, "inconsistent memory space on switch cases");
        },
    .runs = family::once,
    .rewrite = family::convert,
};

inline void addCoreTo(Registry &registry) {
  registry.addAll({&kYield, &kFor, &kIf, &kCondition, &kWhile, &kExecuteRegion, &kIndexSwitch});
}

/// A region whose `body` takes its arguments and returns what it yields.
template <class Body> Region yieldingRegion(Builder &b, Span<Type> arguments, const Body &body) {
  return b.region(arguments, [&](ValueRange values) {
    family::terminate(b, kYield, family::yieldedBy(body, values));
  });
}

/// `body` takes the induction variable and the iter_args, and returns what it yields.
template <class Body>
ValueRange forLoop(Builder &b, Value lower, Value upper, Value step, Values inits,
                   const Body &body) {
  const std::vector<Type> results = inits.types();
  family::Vector<Type> arguments(1, lower.type());
  arguments.append(results);
  const Region region =
      yieldingRegion(b, arguments, [&](ValueRange all) { return body(all[0], all.slice(1)); });
  return b
      .create(kFor,
              {.operands = {{lower, upper, step}, inits}, .results = results, .regions = {region}})
      .results();
}

/// Each branch returns what it yields.
template <class Then, class Else>
ValueRange ifElse(Builder &b, Value condition, const Then &ifTrue, const Else &ifFalse) {
  const Region first = yieldingRegion(b, {}, [&](ValueRange) { return ifTrue(); });
  const Region second = yieldingRegion(b, {}, [&](ValueRange) { return ifFalse(); });
  const std::vector<Type> results = first.entry().terminator().operands().types();
  return b.create(kIf, {.operands = {condition}, .results = results, .regions = {first, second}})
      .results();
}

/// `before` returns the condition and then the values that go to `after` or become the results.
template <class Before, class After>
ValueRange whileLoop(Builder &b, Values inits, const Before &before, const After &after) {
  const Region first = b.region(inits.types(), [&](ValueRange arguments) {
    family::terminate(b, kCondition, family::yieldedBy(before, arguments));
  });
  const std::vector<Type> results = first.entry().terminator().operands().slice(1).types();
  const Region second = yieldingRegion(b, results, after);
  return b.create(kWhile, {.operands = {inits}, .results = results, .regions = {first, second}})
      .results();
}

} // namespace bufinfer::scf
