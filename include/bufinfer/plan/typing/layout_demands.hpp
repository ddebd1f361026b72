// Gives new buffers the layouts that their uses demand, where that saves copies.
//
// The layout that a misfit wants flows backwards along the type rules, to the new buffers that its
// type comes from. That may make other uses misfits, so it is a *trial*: the engine runs forwards,
// and a group of buffers keeps the new layouts only if it then copies less. In the first trial all
// misfits have a say, and where two layouts meet, the costlier one stays. Each later trial follows
// one layout that is still wanted. Groups do not affect each other, so one trial serves them all.
#pragma once

#include "bufinfer/plan/typing/demand_groups.hpp"
#include "bufinfer/plan/typing/source_layout.hpp"

namespace bufinfer::planning {

class LayoutDemands {
public:
  LayoutDemands(const Tables &described, const CopyCosts &weights, Choices &decided,
                const PlanOptions &options, Inference &inferred)
      : tables(described), costs(weights), choices(decided), inference(inferred),
        rules(described, decided, options, Rules::Operands::Shown), groups(rules) {}

  /// Leaves the inference up to date.
  BUFINFER_APART void run() {
    seeds = presentSeeds();
    if (propose(true).empty() && !isContested) // As for most programs.
      return;
    findGroups();
    for (const Seed &seed : seeds)
      searches[groupOf(seed)].least += seed.cost;
    bool isStale = false;
    for (std::uint32_t trial = 0; trial < kMostTrials && rankSeeds(); ++trial) {
      const Vector<Proposal> proposals = propose(trial == 0);
      for (const Seed &seed : seeds)
        searches[seed.group].rank += trial != 0 && seed.isFirstOfGroup ? 1 : 0;
      if (!proposals.empty())
        isStale = !attempt(proposals);
    }
    if (isStale)
      inference.run();
  }

private:
  /// It bounds the runs of the engine, and so keeps the time linear.
  static constexpr std::uint32_t kMostTrials = 10;

  /// A misfit under the best layouts so far.
  struct Seed {
    Misfit misfit;
    double cost;      ///< Of its copy.
    double stake = 0; ///< The cost of all in its group that want the same change.
    DemandGroup group{};
    std::uint32_t rank = 0; ///< Of that change in its group, the highest stake first.
    bool isFirstOfGroup = false;
  };

  struct Proposal {
    Typed buffer;
    Adoption adopted;
    Adoption before;
  };

  /// The state of one group.
  struct Search {
    double least = 0;       ///< What it copies under the best layouts so far.
    std::uint32_t rank = 0; ///< Of the seeds to follow next.
  };

  struct Wish {
    Typed typed;
    MemRefType wanted;
  };

  struct Visit {
    std::uint32_t number = 0;
    MemRefType wanted{};
  };

  /// What a misfit's type comes from.
  Typed sourceOf(UseId use) const {
    const bool isOwn = choices.uses[use].placement == Placement::InPlace;
    if (const HomeId home = choices.uses[use].home)
      return rules.inputFor(home);
    return isOwn ? Typed::of(tables[use].value) : Typed::of(use);
  }

  DemandGroup groupOf(const Seed &seed) { return groups.of(sourceOf(seed.misfit.use)); }

  Adoption &adoptionOf(Typed buffer) {
    return buffer.kind == Typed::Kind::Operand ? choices.operandTypes[{buffer.index}]
                                               : choices.valueTypes[{buffer.index}];
  }

  /// Whether it is a new buffer whose layout nothing else has a say in.
  bool isOpen(Typed typed) const {
    if (typed.kind == Typed::Kind::Operand) {
      const UseId use{typed.index};
      return !isForType(choices.uses[use].reason) && !tables[use].hasDemand;
    }
    const ValueId id{typed.index};
    return typed.kind == Typed::Kind::Value && !choices.values[id].allocatedBefore &&
           (choices.values[id].savedFrom || (isPlainNewBuffer(tables, choices, id) &&
                                             tables[id].writable && !tables[id].keepsOwnBuffer));
  }

  Vector<Seed> presentSeeds() const {
    constexpr double kImpossible = 1e300;
    Vector<Seed> found;
    for (const Misfit &misfit : inference.misfits) {
      // An operand that is copied anyway cannot be copied again to make it fit.
      const UseChoice &choice = choices.uses[misfit.use];
      const bool isCopied = choice.placement != Placement::InPlace && !choice.home;
      if (misfit.given.space() == misfit.wanted.space())
        found.push_back({misfit, isCopied ? kImpossible : costs.of(misfit.use)});
    }
    return found;
  }

  /// The new layouts that all seeds want, or in each group those whose turn it is.
  Vector<Proposal> propose(bool followsAll) {
    Vector<Proposal> proposals;
    ++visit;
    for (const Seed &seed : seeds)
      if (followsAll || seed.rank == searches.lookup(seed.group).rank)
        spread(seed.misfit, proposals);
    return proposals;
  }

  void spread(const Misfit &misfit, Vector<Proposal> &proposals) {
    Context &context = *tables.context;
    for (wishes.assign(1, {sourceOf(misfit.use), misfit.wanted}); !wishes.empty();) {
      const Wish wish = wishes.back();
      wishes.pop_back();
      if (!wish.wanted)
        continue;
      Visit &last = lastVisit[rules.index(wish.typed)];
      if (last.number == visit) {
        isContested = isContested || last.wanted != wish.wanted;
        continue;
      }
      last = {visit, wish.wanted};
      if (!isOpen(wish.typed)) {
        withRuleOf(
            rules, wish.typed, pool,
            [&](const auto &rule, Span<Input<Typed>> inputs, Ints numbers) {
              for (const Input<Typed> &input : inputs)
                if (!input.copied)
                  wishes.push_back(
                      {input.value, sourceLayoutFor(context, rule.kind, numbers,
                                                    inference.typeOf(input.value), wish.wanted)});
            });
        continue;
      }
      // The inference may still hold a layout that a failed trial gave it.
      const Adoption before = adoptionOf(wish.typed);
      const MemRefType own =
          before.type ? before.type : copyType(context, inference.typeOf(wish.typed));
      if (const MemRefType type = allocationFor(context, own, wish.wanted))
        proposals.push_back({wish.typed, {type, misfit.use}, before});
    }
  }

  /// Keeps the proposals of the groups that copy less with them. True if that is all of them.
  bool attempt(const Vector<Proposal> &proposals) {
    for (const Proposal &proposal : proposals)
      adoptionOf(proposal.buffer) = proposal.adopted;
    inference.run();
    const Vector<Seed> next = presentSeeds();
    SparseTable<DemandGroup, double> totals;
    for (const Seed &seed : next)
      totals[groupOf(seed)] += seed.cost;
    const auto improves = [&](DemandGroup group) {
      return totals.lookup(group) < searches.lookup(group).least;
    };
    bool keepsAll = true;
    for (const Proposal &proposal : proposals)
      if (!improves(groups.of(proposal.buffer))) {
        adoptionOf(proposal.buffer) = proposal.before;
        keepsAll = false;
      }
    Vector<Seed> kept;
    for (const Seed &seed : next)
      if (improves(groupOf(seed)))
        kept.push_back(seed);
    for (const Seed &seed : seeds)
      if (!improves(seed.group))
        kept.push_back(seed);
    for (const Seed &seed : seeds)
      if (improves(seed.group))
        searches[seed.group] = {.least = totals.lookup(seed.group)};
    seeds = std::move(kept);
    return keepsAll;
  }

  /// A group holds open buffers, and all whose layouts may follow theirs.
  void findGroups() {
    Buckets<Typed> users;
    const auto noteInputs = [&](Typed typed) {
      if (isOpen(typed))
        return static_cast<void>(work.push_back(typed));
      withRuleOf(rules, typed, pool, [&](const auto &rule, Span<Input<Typed>> inputs, Ints) {
        for (const Input<Typed> &input : inputs)
          if (!input.copied && rule.kind != RuleKind::Fresh)
            users.add(static_cast<std::uint32_t>(rules.index(input.value)), typed);
      });
    };
    for (const ValueId value : tables.values.ids())
      noteInputs(Typed::of(value));
    for (const HomeId home : choices.homes.ids())
      noteInputs(Typed::of(home));
    for (const UseId use : tables.uses.ids())
      if (choices.uses[use].placement != Placement::InPlace && isOpen(Typed::of(use)))
        work.push_back(Typed::of(use));
    users.sort(rules.size());
    for (++visit; !work.empty();) {
      const Typed typed = work.back();
      work.pop_back();
      for (const Typed user : users[rules.index(typed)]) {
        groups.unite(typed, user);
        if (exchange(lastVisit[rules.index(user)].number, visit) != visit)
          work.push_back(user);
      }
    }
  }

  /// Orders the seeds of each group by what their layouts could save. Ties go by the layouts
  /// themselves, so that the order of the uses does not matter. False if all have been tried.
  bool rankSeeds() {
    for (Seed &seed : seeds)
      seed.group = groupOf(seed);
    // Behind a permutation, one wanted layout asks something else of the buffer than before it.
    struct Change {
      std::uint32_t group, wanted, given;
      auto operator<=>(const Change &) const = default;
    };
    const auto changeOf = [](const Seed &seed) {
      return Change{seed.group.index, seed.misfit.wanted.id(), seed.misfit.given.id()};
    };
    stableSort(seeds.begin(), seeds.end(),
               [&](const Seed &a, const Seed &b) { return changeOf(a) < changeOf(b); });
    for (Seed *first = seeds.begin(), *end = first; first != seeds.end(); first = end) {
      double total = 0;
      for (; end != seeds.end() && changeOf(*first) == changeOf(*end); ++end)
        total += end->cost;
      for (; first != end; ++first)
        first->stake = total;
    }
    stableSort(seeds.begin(), seeds.end(), isBefore);
    bool isAnyLeft = false;
    for (std::uint32_t i = 0; i < seeds.size(); ++i) {
      Seed &seed = seeds[i];
      seed.isFirstOfGroup = i == 0 || seeds[i - 1].group != seed.group;
      seed.rank = 0;
      if (!seed.isFirstOfGroup)
        seed.rank = seeds[i - 1].rank + (changeOf(seeds[i - 1]) == changeOf(seed) ? 0 : 1);
      isAnyLeft = isAnyLeft || seed.rank == searches.lookup(seed.group).rank;
    }
    return isAnyLeft;
  }

  static bool isBefore(const Seed &a, const Seed &b) {
    if (a.group != b.group || a.stake != b.stake)
      return a.group != b.group ? a.group < b.group : a.stake > b.stake;
    const bool wantAlike = a.misfit.wanted == b.misfit.wanted;
    const MemRefType first = wantAlike ? a.misfit.given : a.misfit.wanted;
    const MemRefType second = wantAlike ? b.misfit.given : b.misfit.wanted;
    if (first == second)
      return a.cost > b.cost;
    const Ints x = first.node().ints;
    const Ints y = second.node().ints;
    return x != y ? std::lexicographical_compare(x.begin(), x.end(), y.begin(), y.end())
                  : first.id() < second.id();
  }

  const Tables &tables;
  const CopyCosts &costs;
  Choices &choices;
  Inference &inference;
  Rules rules;
  DemandGroups groups;
  Vector<Seed> seeds;
  SparseTable<DemandGroup, Search> searches;

  SideTable<Visit> lastVisit; ///< By the index of the rules.
  bool isContested = false;   ///< Two layouts have met, so that one of them was not followed.
  std::uint32_t visit = 0;
  Vector<Wish> wishes;
  Vector<Typed> work;
  detail::RulePool<Typed> pool;
};

} // namespace bufinfer::planning
