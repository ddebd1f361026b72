// Explanations: for each dynamic stride or offset of a value's type, the shortest chain of values
// back to the op that caused it, in plain words.
#pragma once

#include "bufinfer/infer/cause_graph.hpp"

namespace bufinfer {

/// Explains the answers of an engine, which must outlive it. One explainer shares its search
/// between values, and each chain is cut to a fixed length, so a whole module takes linear time.
template <class E> class Explainer {
public:
  using Value = E::Value;

  /// A chain shows at most `maxSteps` values: those nearest to the explained one, and the cause.
  /// Values that only forward a type are never shown.
  explicit Explainer(E &asked, std::size_t mostSteps = 6)
      : engine(asked), graph(asked), maxSteps(mostSteps) {}

  Explanation explain(Value value) {
    const Result<MemRefType> type = engine.getBufferType(value);
    if (detail::exchange(generation, engine.generation()) != engine.generation())
      graph.clear();
    Explanation result{nameOf(value), detail::locationOf(engine.adaptor(), value), *type,
                       type.sharedError()};
    if (!type)
      return result;
    for (detail::Part dim = 0; type->hasStrides() && dim < type->rank(); ++dim)
      if (type->strides()[dim] == kDynamic)
        addReason(result, value, dim).strides.push_back(dim);
    if (type->hasStrides() && type->offset() == kDynamic)
      addReason(result, value, detail::kOffsetPart).offset = true;
    if (result.reasons.empty())
      addReason(result, value, detail::kWholeType);
    if constexpr (requires { engine.adaptor().placement(value); })
      result.placement = engine.adaptor().placement(value);
    return result;
  }

private:
  using Link = detail::CauseGraph<E>::Link;

  static constexpr std::size_t kUsualSteps = 6;

  std::string nameOf(Value value) { return detail::nameOf(engine.adaptor(), value); }

  /// The reason for one part. Parts with the same story share one.
  Reason &addReason(Explanation &explanation, Value value, detail::Part part) {
    const std::uint32_t start = graph.search(value, part);
    const std::uint32_t end = graph.chain(start).end;
    const Link &cause = graph[end];
    if (!explanation.reasons.empty() && tellSameStory(lastStart, start))
      return explanation.reasons[lastReason];
    Reason reason{.cause = cause.cause};
    reason.steps.reserve(std::min<std::size_t>(graph.chain(start).distance + 1U, kUsualSteps));
    std::uint32_t distance = graph.chain(start).distance;
    const auto addStep = [&](std::uint32_t link, std::string_view what, std::string_view whom) {
      const Value at = graph[link].value;
      reason.steps.push_back(
          step(at, *engine.getBufferType(at), detail::originOf(engine.adaptor(), at), what, whom));
      reason.steps.back().skipped = distance - graph.chain(link).distance;
      distance = graph.chain(link).distance - 1;
    };
    for (std::uint32_t link = graph[start].notable;
         link != end && reason.steps.size() + 1 < maxSteps;
         link = graph[graph.chain(link).next].notable)
      addStep(link, passage(graph[link].kind), nameOf(graph[graph.chain(link).next].value));
    addStep(end, verdict(cause), {});
    for (std::uint32_t i = 0; i < 2 && cause.firstSide != kNone && cause.cause != Cause::Copy;
         ++i) {
      const auto &side = graph.side(cause, i);
      reason.sides.push_back(step(side.value, side.type, {}, "arrives as ", side.type.str()));
    }
    lastStart = start;
    for (lastReason = 0; lastReason < explanation.reasons.size(); ++lastReason)
      if (Reason &known = explanation.reasons[lastReason];
          known.steps == reason.steps && known.sides == reason.sides)
        return known;
    return explanation.reasons.emplace_back(std::move(reason));
  }

  /// Whether two chains would be put in the same words, as those of one value's parts mostly are.
  /// It errs on the side of no.
  bool tellSameStory(std::uint32_t a, std::uint32_t b) const {
    const std::uint32_t endA = graph.chain(a).end;
    const std::uint32_t endB = graph.chain(b).end;
    const auto meet = [&](std::uint32_t x, std::uint32_t y) {
      return graph[x].value == graph[y].value && graph.chain(x).distance == graph.chain(y).distance;
    };
    if (!meet(a, b) || !meet(endA, endB) || graph[endA].cause != graph[endB].cause ||
        graph[endA].firstSide != kNone || graph[endB].firstSide != kNone)
      return false;
    for (std::size_t steps = 1; steps < maxSteps; ++steps) {
      a = graph[a].notable;
      b = graph[b].notable;
      if (a == endA || b == endB)
        return a == endA && b == endB;
      if (!meet(a, b) || !meet(graph.chain(a).next, graph.chain(b).next))
        return false;
      a = graph.chain(a).next;
      b = graph.chain(b).next;
    }
    return true;
  }

  /// Its message is `%name (origin) what whom`.
  ExplanationStep step(Value value, MemRefType type, std::string_view origin, std::string_view what,
                       std::string_view whom) {
    ExplanationStep made{nameOf(value), detail::locationOf(engine.adaptor(), value), type};
    std::string &message = made.message;
    message.reserve(made.name.size() + origin.size() + what.size() + whom.size() + 4);
    (message += made.name) += ' ';
    if (!origin.empty())
      ((message += '(') += origin) += ") ";
    (message += what) += whom;
    return made;
  }

  /// What a value on the way does with the type of the next one.
  static std::string_view passage(RuleKind kind) {
    switch (kind) {
    case RuleKind::Slice:
      return "is a slice of ";
    case RuleKind::Cast:
    case RuleKind::FreshWithLayoutOf:
      return "keeps the layout of ";
    case RuleKind::Expand:
      return "expands ";
    case RuleKind::Collapse:
      return "collapses ";
    case RuleKind::Permute:
      return "permutes the dimensions of ";
    case RuleKind::Broadcast:
      return "broadcasts ";
    default:
      return "is a join that must cover ";
    }
  }

  std::string verdict(const Link &link) {
    switch (link.cause) {
    case Cause::SliceOffset:
      return "is a slice at a dynamic offset";
    case Cause::SliceStep:
      return "is a slice with a dynamic step";
    case Cause::DynamicSize:
      return "has a dynamic size, and a stride is the product of the sizes inside it";
    case Cause::EmptySize:
      return "has a size of 0, which leaves the strides outside it open";
    case Cause::Overflow:
      return "has a stride or an offset that overflows 64 bits";
    case Cause::Boundary:
      return "crosses a function boundary, whose layout is not inferred";
    case Cause::NoRule:
      return "has no type rule, so it takes the layout for unknown values";
    case Cause::Unranked:
      return "is a cast from or to an unranked type, which has no layout";
    case Cause::Given:
      return link.kind == RuleKind::FreshWithLayout ? "is a new allocation whose layout is given"
                                                    : "has a memref type that is given";
    case Cause::Custom:
      return "has its type from a custom rule";
    case Cause::Allocation:
      return "is a new allocation";
    case Cause::Copy:
      return "uses a copy of " + nameOf(graph.side(link, 0).value) + ", a new allocation" +
             (link.part == detail::kWholeType ? "" : " whose sizes give no static stride");
    case Cause::JoinDisagrees:
      return "joins buffers that disagree on it" + numbers(link, ": ", " and ");
    case Cause::LoopChanges:
      return "is carried by a loop that changes it" + numbers(link, ": first ", ", then ");
    case Cause::JoinDrops:
      return "joins different layouts, and the join drops even what they agree on";
    default:
      return "is reached by no buffer, so it takes the layout for unknown values";
    }
  }

  std::string numbers(const Link &link, const char *before, const char *between) {
    if (link.firstSide == kNone)
      return {};
    return detail::concat({before, detail::numberAt(graph.side(link, 0).type, link.part), between,
                           detail::numberAt(graph.side(link, 1).type, link.part)});
  }

  E &engine;
  detail::CauseGraph<E> graph;
  std::size_t maxSteps;
  std::uint64_t generation = 0;
  std::uint32_t lastStart = 0; ///< Of the chain that was last put in words.
  std::size_t lastReason = 0;  ///< Where that went in its explanation.
};

/// Explains one value. For several, keep one `Explainer`.
template <class E> Explanation explain(E &engine, typename E::Value value) {
  return Explainer<E>(engine).explain(value);
}

} // namespace bufinfer
