// The parallel loops of the `scf` dialect.
#pragma once

#include "bufinfer/dialects/families/views.hpp"

namespace bufinfer::scf {

inline constexpr OpDefinition kInParallel{
    .name = "scf.forall.in_parallel",
    .operands = "",
    .results = "",
    .regions = 1,
    .traits = kTerminator | kGraphRegions | kSealedRegions,
    .syntax =
        [](Syntax &s) {
          s.region(true);
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          for (const Op child : op.body().ops())
            if (!child.has(kUnknown) && child.name() != "tensor.parallel_insert_slice")
              return v.fail({"expected only tensor.parallel_insert_slice ops"});
          return v.expect(op.body() && op.body().arguments().empty(),
                          "expects one block without arguments") &&
                 v.expect(op.parent().name() == "scf.forall", "expects parent op 'scf.forall'");
        },
    .runs = family::once,
};

namespace detail {

inline constexpr std::array<std::string_view, 3> kBounds{"staticLowerBound", "staticUpperBound",
                                                         "staticStep"};
inline constexpr unsigned kOutputs = 3;

inline std::uint32_t threadDims(Op forall) {
  return bufinfer::detail::count(forall.attr(kBounds[1]).ints());
}

/// `(%i) in (8) shared_outs(%o = %t) -> (type) {...}`, or `(%i) = (0) to (8) step (1) ...`.
inline void forallSyntax(Syntax &s) {
  const std::uint32_t rank = family::inductionVariables(s, threadDims(s.op()));
  const Dims zeros(rank, 0);
  const Dims ones(rank, 1);
  if (s.optional("in",
                 s.property(kBounds[0]).ints() == zeros && s.property(kBounds[2]).ints() == ones)) {
    s.setProperty(kBounds[0], s.context().ints(zeros));
    s.intList(kBounds[1], 1, "(", ")");
    s.setProperty(kBounds[2], s.context().ints(ones));
  } else {
    constexpr std::array<std::string_view, 3> keywords{"=", "to", "step"};
    for (unsigned group = 0; group < 3; ++group) {
      s.token(keywords[group]);
      s.intList(kBounds[group], group, "(", ")");
    }
  }
  family::iterArgs(s, kOutputs, "shared_outs", rank);
  s.region(true);
  s.attributes();
}

inline bool verifyForall(Op op, Verifier &v) {
  const std::uint32_t rank = threadDims(op);
  if (rank > limits::kRank)
    return v.fail({"has more loops than the limit of ", limits::kRank});
  for (unsigned group = 0; group < 3; ++group)
    if (!family::verifyMixedList(op, v, kBounds[group], group, rank))
      return false;
  std::size_t mapped = 0;
  for (const Attribute unit : op.attr("mapping").elements()) {
    if (!unit.is(Kind::Opaque) || !unit.text().starts_with('#'))
      return v.fail({"expects 'mapping' to hold device mapping attributes"});
    mapped += unit.text().find("mask") == std::string_view::npos ? 1U : 0U; // Not a dimension.
  }
  const ValueRange arguments = op.body().arguments();
  return v.expect(static_cast<bool>(op.body()), "expects a body") &&
         v.expectAll(arguments.slice(0, rank), rank, op.context().index(), "induction variables") &&
         v.expectTypes(arguments.slice(rank), op.results(), "shared outputs") &&
         v.expectTypes(op.group(kOutputs), op.results(), "outputs") &&
         v.optionalAttr("mapping", Kind::Array) &&
         v.expect(mapped == 0 || mapped == rank, "mapping attribute size must match op rank");
}

/// A `forall` of at most one thread does not repeat.
inline Runs forallRuns(Op op) {
  std::array<family::Vector<Index>, 3> bounds;
  for (unsigned group = 0; group < 3; ++group)
    bounds[group] = family::mixed(op.attr(kBounds[group]).ints(), op.group(group));
  const auto valueOf = [](const Index &index) {
    return constantInt(index.value).value_or(index.number);
  };
  for (std::size_t dim = 0; dim < bounds[0].size(); ++dim) {
    const std::int64_t second = addOrDynamic(valueOf(bounds[0][dim]), valueOf(bounds[2][dim]));
    if (second == kDynamic || valueOf(bounds[1][dim]) == kDynamic ||
        second < valueOf(bounds[1][dim]))
      return Runs::InParallel;
  }
  return Runs::Once;
}

inline Dims forallSteps(Op op) {
  Dims steps;
  for (const Index &step : family::mixed(op.attr(kBounds[2]).ints(), op.group(2)))
    steps.push_back(constantInt(step.value).value_or(step.number));
  return steps;
}

inline void forallFlow(Value value, Flow &flow) {
  const Op op = value.owner();
  const std::uint32_t output = value.index() - (value.isResult() ? 0 : threadDims(op));
  const Use init = op.use(op.groupSpan(kOutputs).first + output);
  if (value.isResult())
    flow.sharedResult(init, op.body().argument(threadDims(op) + output));
  else
    flow.sharedOutput(init, op.result(output));
}

/// On buffers the loop has no outputs: its inserts become copies in its body.
inline void rewriteForall(Op op, Rewriter &r) {
  const std::uint32_t rank = threadDims(op);
  const std::uint32_t firstOutput = op.groupSpan(kOutputs).first;
  const std::array<std::vector<Value>, 3> bounds{r.group(op, 0), r.group(op, 1), r.group(op, 2)};
  for (const Value result : op.results()) {
    const Value shared = op.body().argument(rank + result.index());
    const Value buffer = r.operand(op, firstOutput + result.index());
    r.replace(result, buffer);
    r.replace(shared,
              r.seesOriginal(shared) ? r.lookup(op.operand(firstOutput + result.index())) : buffer);
  }
  const Region body =
      r.region(family::Vector<Type>(rank, r.context().index()), [&](ValueRange variables) {
        for (const Value variable : variables)
          r.mirror(op.body().argument(variable.index()), variable);
        r.inlineBody(op.body());
        r.inlineSealed(op.body().terminator());
        r.create(kInParallel, {.regions = {r.region({}, [](ValueRange) {})}});
      });
  r.create(op.definition(), {.operands = {bounds[0], bounds[1], bounds[2]},
                             .properties = op.properties(),
                             .attributes = op.attributes(),
                             .regions = {body},
                             .generic = op.data().generic});
}

} // namespace detail

inline constexpr OpDefinition kForall{
    .name = "scf.forall",
    .operands = "i* i* i* T*",
    .regions = 1,
    .terminator = &kInParallel,
    .syntax = detail::forallSyntax,
    .verify = detail::verifyForall,
    .flow = detail::forallFlow,
    .runs = detail::forallRuns,
    .steps = detail::forallSteps,
    .rewrite = detail::rewriteForall,
};

inline constexpr OpDefinition kReduceReturn{
    .name = "scf.reduce.return",
    .operands = "_",
    .results = "",
    .traits = kTerminator,
    .format = "%0 {} : :0",
};

inline constexpr OpDefinition kReduce{
    .name = "scf.reduce",
    .results = "",
    .regions = OpDefinition::kAnyNumber,
    .traits = kTerminator,
    .terminator = &kReduceReturn,
    .syntax =
        [](Syntax &s) {
          if (s.optional("(", !s.op().operands().empty())) {
            s.typedOperands(0);
            s.token(")");
            for (std::size_t i = 0; s.item(i, s.op().numRegions()); ++i)
              s.region();
          }
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          bool valid = v.expect(op.numRegions() == op.operands().size(),
                                "expects one region for each operand");
          for (std::uint32_t i = 0; valid && i < op.numRegions(); ++i) {
            const Type type = op.operand(i).type();
            valid =
                v.expectTypes(op.body(i).arguments(), Span<Type>{type, type}, "region arguments") &&
                v.expectType(op.body(i).terminator().operand(0).type(), type, "the reduced value");
          }
          return valid;
        },
};

inline constexpr OpDefinition kParallel{
    .name = "scf.parallel",
    .operands = "i* i* i* _*",
    .regions = 1,
    .terminator = &kReduce,
    .syntax =
        [](Syntax &s) {
          family::inductionVariables(s, s.op().body().arguments().size());
          constexpr std::array<std::string_view, 4> keywords{"=", "to", "step", "init"};
          for (unsigned group = 0; group < 4; ++group) {
            if (group < 3)
              s.token(keywords[group]);
            else if (!s.optional(keywords[group], s.left(group) != 0))
              break;
            s.token("(");
            s.operands(group);
            s.token(")");
          }
          s.arrowResults();
          s.region(true);
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          bool valid =
              v.expect(!op.body().arguments().empty(), "needs at least one induction variable");
          for (unsigned group = 0; group < 3; ++group)
            valid =
                valid && v.expectTypes(op.group(group), op.body().arguments(), "bounds and steps");
          for (const Value step : op.group(2))
            valid = valid && v.expect(constantInt(step).value_or(1) > 0,
                                      "constant step operand must be positive");
          return valid && v.expectTypes(op.group(3), op.results(), "init values") &&
                 v.expectTypes(op.body().terminator().operands(), op.results(), "reductions");
        },
};

inline void addParallelTo(Registry &registry) {
  registry.addAll({&kForall, &kInParallel, &kParallel, &kReduce, &kReduceReturn});
}

/// A `forall` from 0 to `sizes`. `body` takes the induction variables and the shared outputs, and
/// ends with a call of `inParallel`.
template <class Body>
ValueRange forall(Builder &b, Span<Index> sizes, Values outputs, const Body &body) {
  Context &context = b.context();
  const family::MixedList upper(sizes);
  const std::vector<Type> results = outputs.types();
  family::Vector<Type> arguments(sizes.size(), context.index());
  arguments.append(results);
  const auto rank = static_cast<std::uint32_t>(sizes.size());
  const Region region =
      b.region(arguments, [&](ValueRange all) { body(all.slice(0, rank), all.slice(rank)); });
  const Attribute bounds = b.dictionary({{detail::kBounds[0], context.ints(Dims(rank, 0))},
                                         {detail::kBounds[1], context.ints(upper.numbers)},
                                         {detail::kBounds[2], context.ints(Dims(rank, 1))}});
  return b
      .create(kForall, {.operands = {Values(), upper.values, Values(), outputs},
                        .results = results,
                        .properties = bounds,
                        .regions = {region}})
      .results();
}

/// Ends the body of a `forall`. `inserts` builds its `tensor::parallelInsertSlice` ops.
template <class Inserts> void inParallel(Builder &b, const Inserts &inserts) {
  b.create(kInParallel, {.regions = {b.region({}, [&](ValueRange) { inserts(); })}});
}

} // namespace bufinfer::scf
