// Gives new buffers the layouts that their uses demand, where that saves copies.
//
// The layout that a misfit wants flows backwards along the type rules, to the new buffers that its
// type comes from. Where two layouts meet, the first stays. A few *trials* let different layouts go
// first, the engine runs forwards for each, and every group of buffers keeps the trial in which it
// copies the least. Groups do not affect each other, so one run of the engine serves them all.
#pragma once

#include "bufinfer/plan/typing/demand_groups.hpp"
#include "bufinfer/plan/typing/source_layout.hpp"

namespace bufinfer::planning {

class LayoutDemands {
public:
  LayoutDemands(const Tables &described, const Timeline &line, Choices &decided,
                const PlanOptions &options, Inference &inferred)
      : tables(described), timeline(line), choices(decided), inference(inferred),
        rules(described, decided, options, Rules::Operands::Shown), groups(rules) {}

  /// Leaves the inference up to date.
  BUFINFER_APART void run() {
    for (const Misfit &misfit : inference.misfits)
      if (misfit.given.space() == misfit.wanted.space())
        seeds.push_back({misfit, copyCostOf(tables, timeline, misfit.use)});
    if (propose(0).empty()) // As for most programs.
      return;
    findGroups();
    const std::uint32_t numTrials = std::min(rankSeeds(), kMostTrials);
    Vector<Vector<Proposal>> trials;
    for (std::uint32_t trial = 0; trial < numTrials; ++trial)
      trials.push_back(propose(trial));
    score(kNone);
    for (std::uint32_t trial = 0; trial < numTrials; ++trial) {
      for (const Proposal &proposal : trials[trial])
        adopt(proposal.buffer, proposal.adopted);
      inference.run();
      score(trial);
      for (const Proposal &proposal : trials[trial])
        adopt(proposal.buffer, proposal.before);
    }
    for (std::uint32_t trial = 0; trial < numTrials; ++trial)
      for (const Proposal &proposal : trials[trial])
        if (scores.lookup(groups.of(proposal.buffer)).bestTrial == trial)
          adopt(proposal.buffer, proposal.adopted);
    inference.run();
  }

private:
  static constexpr std::uint32_t kMostTrials = 4;

  struct Seed {
    Misfit misfit;
    double cost; ///< Of its copy; once they are ranked, of all in its group that want the same.
    DemandGroup group{};
    std::uint32_t rank = 0; ///< Of its layout in its group, the costliest first.
  };

  struct Proposal {
    Typed buffer;
    Adoption adopted;
    Adoption before;
  };

  struct Score {
    double least = 0;
    double present = 0;
    std::uint32_t bestTrial = kNone; ///< None while the plain layouts are best.
  };

  struct Wish {
    Typed typed;
    MemRefType wanted;
  };

  /// What a misfit's type comes from.
  Typed sourceOf(UseId use) const {
    const bool isOwn = choices.uses[use].placement == Placement::InPlace;
    if (const HomeId home = choices.uses[use].home)
      return rules.inputFor(home);
    return isOwn ? Typed::of(tables[use].value) : Typed::of(use);
  }

  void adopt(Typed buffer, Adoption adoption) {
    if (buffer.kind == Typed::Kind::Operand)
      choices.operandTypes[{buffer.index}] = adoption;
    else
      choices.valueTypes[{buffer.index}] = adoption;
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

  /// The new layouts if, in each group, the seeds of this rank go first.
  Vector<Proposal> propose(std::uint32_t firstRank) {
    Vector<Proposal> proposals;
    ++visit;
    for (const bool isFirst : {true, false})
      for (const Seed &seed : seeds)
        if ((seed.rank == firstRank) == isFirst)
          spread(seed.misfit, proposals);
    return proposals;
  }

  void spread(const Misfit &misfit, Vector<Proposal> &proposals) {
    Context &context = *tables.context;
    for (wishes.assign(1, {sourceOf(misfit.use), misfit.wanted}); !wishes.empty();) {
      const Wish wish = wishes.back();
      wishes.pop_back();
      if (!wish.wanted || std::exchange(lastVisit[rules.index(wish.typed)], visit) == visit)
        continue;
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
      } else if (const MemRefType type =
                     allocationFor(context, inference.typeOf(wish.typed), wish.wanted)) {
        const bool isValue = wish.typed.kind == Typed::Kind::Value;
        proposals.push_back({wish.typed,
                             {type, misfit.use},
                             isValue ? choices.valueTypes.lookup({wish.typed.index}) : Adoption()});
      }
    }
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
        if (std::exchange(lastVisit[rules.index(user)], visit) != visit)
          work.push_back(user);
      }
    }
  }

  /// Orders the seeds of each group by what their layouts could save. Ties go by the layouts
  /// themselves, so that the order of the uses does not matter. Returns the most ranks of any
  /// group.
  std::uint32_t rankSeeds() {
    for (Seed &seed : seeds)
      seed.group = groups.of(sourceOf(seed.misfit.use));
    const auto isAlike = [](const Seed &a, const Seed &b) {
      return a.group == b.group && a.misfit.wanted == b.misfit.wanted;
    };
    const auto isBefore = [](const Seed &a, const Seed &b) {
      if (a.group != b.group || a.cost != b.cost)
        return a.group != b.group ? a.group < b.group : a.cost > b.cost;
      const Ints x = a.misfit.wanted.node().ints;
      const Ints y = b.misfit.wanted.node().ints;
      return x != y ? std::lexicographical_compare(x.begin(), x.end(), y.begin(), y.end())
                    : a.misfit.wanted.id() < b.misfit.wanted.id();
    };
    std::sort(seeds.begin(), seeds.end(), [](const Seed &a, const Seed &b) {
      return std::pair(a.group.index, a.misfit.wanted.id()) <
             std::pair(b.group.index, b.misfit.wanted.id());
    });
    for (Seed *first = seeds.begin(), *end = first; first != seeds.end(); first = end) {
      double total = 0;
      for (; end != seeds.end() && isAlike(*first, *end); ++end)
        total += end->cost;
      std::for_each(first, end, [&](Seed &seed) { seed.cost = total; });
    }
    std::sort(seeds.begin(), seeds.end(), isBefore);
    std::uint32_t most = 1;
    for (std::uint32_t i = 1; i < seeds.size(); ++i)
      if (const Seed &previous = seeds[i - 1]; previous.group == seeds[i].group) {
        seeds[i].rank = previous.rank + (isAlike(previous, seeds[i]) ? 0 : 1);
        most = std::max(most, seeds[i].rank + 1);
      }
    return most;
  }

  /// Adds up what each group copies now, and notes the trial if that is less than ever.
  void score(std::uint32_t trial) {
    for (const Misfit &misfit : inference.misfits) {
      // An operand that is copied anyway cannot be copied again to make it fit.
      const bool isCopied = choices.uses[misfit.use].placement != Placement::InPlace &&
                            !choices.uses[misfit.use].home;
      scores[groups.of(sourceOf(misfit.use))].present +=
          isCopied ? kImpossible : copyCostOf(tables, timeline, misfit.use);
    }
    for (const Seed &seed : seeds)
      if (Score &score = scores[seed.group]; trial == kNone || score.present < score.least)
        score = {score.present, score.present, trial};
    for (const Misfit &misfit : inference.misfits)
      scores[groups.of(sourceOf(misfit.use))].present = 0;
  }

  static constexpr double kImpossible = 1e300;

  const Tables &tables;
  const Timeline &timeline;
  Choices &choices;
  Inference &inference;
  Rules rules;
  DemandGroups groups;
  Vector<Seed> seeds;
  SparseTable<DemandGroup, Score> scores;

  SideTable<std::uint32_t> lastVisit; ///< By the index of the rules.
  std::uint32_t visit = 0;
  Vector<Wish> wishes;
  Vector<Typed> work;
  detail::RulePool<Typed> pool;
};

} // namespace bufinfer::planning
