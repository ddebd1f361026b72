// Gives a round's choices their types. What does not fit becomes a constraint: the next round
// copies that operand, or gives up the home that led to its type.
#pragma once

#include "bufinfer/plan/placement/constraints.hpp"
#include "bufinfer/plan/typing/layout_demands.hpp"
#include "bufinfer/plan/typing/space_demands.hpp"

namespace bufinfer::planning {

class Fit {
public:
  Fit(const Tables &described, const CopyCosts &weights, Choices &decided,
      const PlanOptions &settings, Constraints &learned)
      : tables(described), costs(weights), choices(decided), options(settings),
        constraints(learned), inference(described, decided, settings) {}

  Types run() {
    inference.run();
    if (inference.hasErrors && options.followDemands)
      SpaceDemands(tables, costs, choices, inference).run();
    if (!inference.misfits.empty() && options.followDemands)
      LayoutDemands(tables, costs, choices, options, inference).run();
    for (const HomeId home : choices.homes.ids())
      if (choices.isInhabited(home))
        checkHome(home);
    for (const UseId use : constraints.pinnedUses())
      if (choices.uses[use].isForeseen)
        checkForeseen(use);
    for (const Misfit &misfit : inference.misfits)
      resolve(misfit);
    return std::move(inference.types);
  }

private:
  enum class Visit : std::uint8_t { None, Done, LeadsToHome };

  void veto(HomeId id) { constraints.veto(choices.homes[id].resident, choices.homes[id].reason); }

  /// Each step must be a view, and the home must be in the memory space that the buffer would have.
  void checkHome(HomeId id) {
    const Home &home = choices.homes[id];
    MemRefType type = inference.types.values[home.base];
    for (std::uint32_t i = 0; i < home.steps.size && type; ++i) {
      HomeStep &step = choices.stepPool[home.steps.first + i];
      const bool isView = type.hasStrides() && (step.kind != HomeStep::Kind::Collapse ||
                                                isCollapsible(type, step.groups));
      type = step.type = isView ? typeAfter(*tables.context, type, step) : MemRefType();
    }
    const MemRefType own = inference.typeOf(Typed::ownOf(tables, home.resident));
    if (!own || !type.hasStrides() || type.space() != own.space() || overlapsItself(type) ||
        type != inference.typeOf(inference.rules().inputFor(id)) ||
        (home.resident.result && !own.isIdentity()))
      veto(id);
  }

  /// An operand stays copied even if its layout has changed to one that its view could take.
  void checkForeseen(UseId use) {
    const MemRefType own = inference.types.values[tables[use].value];
    if (!own.isIdentity() && !inference.foreseesCopy(tables[tables[use].result], own))
      constraints.pinForType(use, CopyReason::Layout, false);
  }

  void resolve(const Misfit &misfit) {
    const bool isTransfer = misfit.given.space() != misfit.wanted.space();
    if (const HomeId home = choices.uses[misfit.use].home)
      veto(home);
    else if (isTransfer || !vetoHomesBehind(Typed::of(tables[misfit.use].value)))
      constraints.pinForType(misfit.use, isTransfer ? CopyReason::Transfer : CopyReason::Layout,
                             misfit.isForeseen);
  }

  /// Vetoes the homes that the layout of `start` comes from. False if there are none.
  bool vetoHomesBehind(Typed start) {
    foundHome = false;
    for (work.assign(1, start); !work.empty() && !choices.homes.empty();) {
      const Typed typed = work.back();
      work.pop_back();
      if (const Visit visit = visitOf(typed); visit != Visit::None)
        foundHome = foundHome || visit == Visit::LeadsToHome;
      else if (!inference.typeOf(typed).isIdentity())
        visitInputs(visited.push_back(typed));
    }
    for (; !visited.empty(); visited.pop_back())
      visitOf(visited.back()) = foundHome ? Visit::LeadsToHome : Visit::Done;
    return foundHome;
  }

  Visit &visitOf(Typed typed) { return visits[inference.rules().index(typed)]; }

  void visitInputs(Typed typed) {
    visitOf(typed) = Visit::Done;
    if (const HomeId home = homeOf(typed)) {
      foundHome = true;
      return veto(home);
    }
    withRuleOf(inference.rules(), typed, pool, [&](const auto &, Span<Input<Typed>> inputs, Ints) {
      for (const Input<Typed> &input : inputs)
        if (!input.copied)
          work.push_back(input.value);
    });
  }

  HomeId homeOf(Typed typed) const {
    if (typed.kind == Typed::Kind::Home || typed.kind == Typed::Kind::Operand)
      return typed.kind == Typed::Kind::Home ? HomeId{typed.index} : HomeId();
    const ValueId value{typed.index};
    const UseId source = tables[value].source;
    return source ? choices.uses[source].home : choices.values[value].home;
  }

  const Tables &tables;
  const CopyCosts &costs;
  Choices &choices;
  const PlanOptions &options;
  Constraints &constraints;
  Inference inference;

  // For `vetoHomesBehind`.
  SideTable<Visit> visits; ///< By the adaptor's index.
  Vector<Typed> visited;
  Vector<Typed> work;
  detail::RulePool<Typed> pool;
  bool foundHome = false;
};

} // namespace bufinfer::planning
