// Links each dynamic stride or offset to the next one on its shortest chain to a cause. Every
// part of every value is searched once, however many chains pass through it.
#pragma once

#include "bufinfer/infer/blame.hpp"
#include "bufinfer/infer/history.hpp"

namespace bufinfer::detail {

template <class E> class CauseGraph {
  using Value = typename E::Value;

public:
  /// One part of one value's type.
  struct Link {
    Value value{};
    Part part = 0;
    RuleKind kind = RuleKind::Unknown;
    Cause cause = Cause::LoopChanges; ///< At distance 0.
    bool forwards = false;            ///< The value only hands on the type of its one input.
    std::uint32_t sibling = 0;        ///< Another part of the value, counted from 1.
    std::uint32_t distance = kNone;   ///< To the cause.
    std::uint32_t next = kNone;
    std::uint32_t notable = kNone; ///< The first link from here on that does more than forward.
    std::uint32_t last = kNone;    ///< The link of the cause.
    std::uint32_t firstSide = kNone;
  };

  /// An input that a cause speaks of: the one that is copied, or each of the two that differ.
  struct Side {
    Value value;
    MemRefType type;
  };

  explicit CauseGraph(E &engine) : engine(engine), history(engine) {}

  /// The link of a part that is dynamic, or of `kWholeType`, with its chain complete.
  std::uint32_t search(Value value, Part part) {
    base = count(links);
    const std::uint32_t start = linkOf(value, part);
    edges.clear();
    for (std::uint32_t link = base; link < links.size(); ++link)
      examine(link);
    findShortestChains();
    return start;
  }

  const Link &operator[](std::uint32_t link) const { return links[link]; }
  const Side &side(const Link &link, std::uint32_t i) const { return sides[link.firstSide + i]; }

  void clear() {
    links.clear();
    sides.clear();
    lastLink.clear();
    history.clear();
  }

private:
  struct Edge {
    std::uint32_t user;
    std::uint32_t input;
    std::uint32_t nextOfInput = kNone;
  };

  /// A chain that a link could take. Ties go to the earlier edge, and so to the rule's earlier
  /// input, whatever was explained before.
  struct Offer {
    std::uint32_t distance;
    std::uint32_t edge;
    friend bool operator<(Offer a, Offer b) {
      return a.distance != b.distance ? a.distance > b.distance : a.edge > b.edge;
    }
  };

  MemRefType typeOf(Value value) { return *engine.getBufferType(value); }

  std::uint32_t linkOf(Value value, Part part) {
    std::uint32_t &head = lastLink.at(engine.adaptor(), value);
    for (std::uint32_t at = head; at != 0; at = links[at - 1].sibling)
      if (links[at - 1].part == part)
        return at - 1;
    links.push_back({.value = value, .part = part, .sibling = head});
    head = count(links);
    return head - 1;
  }

  void conclude(std::uint32_t link, Cause cause, Span<Side> involved = {}) {
    links[link].cause = cause;
    links[link].distance = 0;
    links[link].notable = links[link].last = link;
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
      edges.push_back({link, linkOf(input.value, Part(part))});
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
    const std::size_t before = edges.size();
    for (const Input<Value> &input : inputs)
      if (const MemRefType from = typeOf(input.value);
          !input.copied && from.space() == type.space() && isDynamic(from))
        edges.push_back({link, linkOf(input.value, part)});
    if (edges.size() == before)
      conclude(link, cycle != 0 ? Cause::LoopChanges : Cause::JoinDrops);
  }

  /// Dijkstra's algorithm, since the links of earlier searches come with any distance.
  void findShortestChains() {
    firstEdge.assign(links.size() - base, kNone);
    for (std::uint32_t e = 0; e < edges.size(); ++e) {
      const std::uint32_t input = edges[e].input;
      if (links[input].distance != kNone)
        offer(e);
      else
        edges[e].nextOfInput = std::exchange(firstEdge[input - base], e);
    }
    acceptOffers();
    // A rule that is not monotone can leave a cycle dynamic with no cause among the first types.
    for (std::uint32_t link = base; link < links.size(); ++link) {
      if (links[link].distance == kNone && links[link].kind == RuleKind::LoopCarried &&
          history.of(links[link].value).cycle != 0) {
        conclude(link, Cause::LoopChanges);
        offerToUsers(link);
      }
    }
    acceptOffers();
  }

  void offer(std::uint32_t edge) {
    offers.push_back({links[edges[edge].input].distance + 1, edge});
    std::push_heap(offers.begin(), offers.end());
  }

  void offerToUsers(std::uint32_t link) {
    for (std::uint32_t e = firstEdge[link - base]; e != kNone; e = edges[e].nextOfInput)
      offer(e);
  }

  void acceptOffers() {
    while (!offers.empty()) {
      std::pop_heap(offers.begin(), offers.end());
      const Offer best = offers.back();
      offers.pop_back();
      const Edge &edge = edges[best.edge];
      Link &link = links[edge.user];
      if (link.distance != kNone)
        continue;
      link.distance = best.distance;
      link.next = edge.input;
      link.notable = link.forwards ? links[edge.input].notable : edge.user;
      link.last = links[edge.input].last;
      offerToUsers(edge.user);
    }
  }

  E &engine;
  History<E> history;
  RulePool<Value> pool;
  std::vector<Link> links;
  std::vector<Side> sides;
  ValueMap<typename E::AdaptorType, std::uint32_t> lastLink; ///< Counted from 1.
  std::uint32_t base = 0; ///< The first link of the search under way; the rest is its scratch.
  std::vector<Edge> edges;
  std::vector<std::uint32_t> firstEdge;
  std::vector<Offer> offers;
};

} // namespace bufinfer::detail
