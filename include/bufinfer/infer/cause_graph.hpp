// Links each dynamic stride or offset to the next one on its shortest chain to a cause. Every
// part of every value is searched once, however many chains pass through it.
#pragma once

#include "bufinfer/infer/blame.hpp"
#include "bufinfer/infer/copies.hpp"
#include "bufinfer/infer/history.hpp"
#include "bufinfer/infer/shortest_chains.hpp"

namespace bufinfer::detail {

template <class E> class CauseGraph {
  using Value = E::Value;

public:
  /// One part of one value's type.
  struct Link {
    Value value{};
    Part part = 0;
    RuleKind kind = RuleKind::Unknown;
    Cause cause = Cause::NoRule;   ///< At the end of a chain.
    bool forwards = false;         ///< The value only hands on the type of its one input.
    std::uint32_t sibling = 0;     ///< Another part of the value, counted from 1.
    std::uint32_t notable = kNone; ///< The first link from here on that does more than forward.
    std::uint32_t firstSide = kNone;
  };

  /// An input that a cause speaks of: the one that is copied, or each of the two that differ.
  struct Side {
    Value value;
    MemRefType type;
  };

  explicit CauseGraph(E &asked) : engine(asked), history(asked) {}

  /// The link of a part that is dynamic, or of `kWholeType`, with its chain complete.
  std::uint32_t search(Value value, Part part) {
    const std::uint32_t known = count(links);
    const std::uint32_t start = linkOf(value, part);
    for (std::uint32_t link = known; link < links.size(); ++link)
      examine(link);
    for (const std::uint32_t link : chains.solve()) {
      const std::uint32_t next = chains[link].next;
      links[link].notable = links[link].forwards && next != kNone ? links[next].notable : link;
    }
    return start;
  }

  const Link &operator[](std::uint32_t link) const { return links[link]; }
  const ShortestChains::Chain &chain(std::uint32_t link) const { return chains[link]; }
  const Side &side(const Link &link, std::uint32_t i) const { return sides[link.firstSide + i]; }

  void clear() {
    links.clear();
    chains = {};
    sides.clear();
    lastLink.clear();
    history.clear();
  }

private:
  MemRefType typeOf(Value value) { return *engine.getBufferType(value); }

  std::uint32_t linkOf(Value value, Part part) {
    std::uint32_t &head = lastLink.at(engine.adaptor(), value);
    for (std::uint32_t at = head; at != 0; at = links[at - 1].sibling)
      if (links[at - 1].part == part)
        return at - 1;
    links.push_back({.value = value, .part = part, .sibling = head});
    chains.addNode();
    head = count(links);
    return head - 1;
  }

  void conclude(std::uint32_t link, Cause cause, Span<Side> involved = {}) {
    links[link].cause = cause;
    chains.endAt(link);
    links[link].firstSide = involved.empty() ? kNone : count(sides);
    sides.insert(sides.end(), involved.begin(), involved.end());
  }

  /// Finds that the cause lies in this link's rule, or else adds edges to its inputs.
  void examine(std::uint32_t link) {
    const Value value = links[link].value;
    const Part part = links[link].part;
    const MemRefType type = typeOf(value);
    RuleRecord rule;
    describe(engine.adaptor(), value, rule, pool);
    const bool joins = rule.kind == RuleKind::Merge || rule.kind == RuleKind::LoopCarried;
    links[link].kind = rule.kind;
    links[link].forwards = rule.kind == RuleKind::SameAs || (joins && rule.numInputs == 1);
    if (rule.numInputs == 0 || rule.kind == RuleKind::Fresh || rule.kind == RuleKind::Custom ||
        (joins && history.of(value).seeded))
      conclude(link, blameSource(rule.kind, type, part));
    else if (joins)
      examineJoin(link, type, pool.inputsOf(rule));
    else
      examineView(link, type, pool.inputsOf(rule)[0], pool.intsOf(rule));
    pool.release(rule);
  }

  void examineView(std::uint32_t link, MemRefType type, Input<Value> input, Ints numbers) {
    const RuleKind kind = links[link].kind;
    const MemRefType source = typeOf(input.value);
    const bool copied = input.copied || viewCopies(kind, source, numbers);
    ViewBlame view{copied ? copyType(engine.adaptor().context(), source) : source, type, numbers};
    const Cause cause = view.blame(kind, links[link].part);
    if (copied && (!view.inherited.empty() || type.isIdentity()))
      return conclude(link, Cause::Copy, {{input.value, source}});
    if (view.inherited.empty())
      return conclude(link, cause);
    for (const std::int64_t part : view.inherited)
      chains.connect(link, linkOf(input.value, static_cast<Part>(part)));
  }

  /// In the end all values of a cycle are dynamic because the others are. So inputs on the join's
  /// own cycle are compared by the types that they first had.
  void examineJoin(std::uint32_t link, MemRefType type, Span<Input<Value>> inputs) {
    Context &context = engine.adaptor().context();
    const Part part = links[link].part;
    const std::uint32_t cycle = history.of(links[link].value).cycle;
    const auto isDynamic = [&](MemRefType t) {
      return part == kWholeType || numberAt(t, part) == kDynamic;
    };
    Side first{};
    bool firstComesRound = false;
    MemRefType joined;
    for (const Input<Value> &input : inputs) {
      const ValueHistory past = history.of(input.value);
      const bool comesRound = cycle != 0 && past.cycle == cycle;
      Side side{input.value, comesRound ? past.first : typeOf(input.value)};
      if (input.copied || side.type.space() != type.space()) {
        const Side original = side;
        side.type = context.memrefLike(side.type, {}, type.space());
        if (isDynamic(side.type))
          return conclude(link, Cause::Copy, {original});
      }
      if (isDynamic(side.type) || side.type == joined)
        continue;
      if (!joined) {
        first = side;
        firstComesRound = comesRound;
      }
      joined = joined ? MemRefType(engine.join()(context, joined, side.type)) : side.type;
      if (!isDynamic(joined))
        continue;
      const bool loops =
          links[link].kind == RuleKind::LoopCarried && (comesRound || firstComesRound);
      const Cause differ = loops ? Cause::LoopChanges : Cause::JoinDisagrees;
      const bool agree = numberAt(first.type, part) == numberAt(side.type, part);
      return conclude(link, agree ? Cause::JoinDrops : differ, {first, side});
    }
    for (const Input<Value> &input : inputs)
      if (const MemRefType from = typeOf(input.value);
          !input.copied && from.space() == type.space() && isDynamic(from))
        chains.connect(link, linkOf(input.value, part));
    // A rule that is not monotone can leave a cycle dynamic with no cause among the first types.
    // Every cycle has a join, which then takes the blame.
    links[link].cause = part == kWholeType ? Cause::NoInflow : Cause::LoopChanges;
    chains.endAtIfNoOther(link);
  }

  E &engine;
  History<E> history;
  RulePool<Value> pool;
  std::vector<Link> links;
  std::vector<Side> sides;
  ValueMap<typename E::AdaptorType, std::uint32_t> lastLink; ///< Counted from 1.
  ShortestChains chains;                                     ///< One node per link.
};

} // namespace bufinfer::detail
