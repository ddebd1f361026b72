// The in-place analysis: which operands get a new buffer, and what aliases what. It leaves the IR
// alone, and takes near-linear time. Where it cannot tell, it copies.
#pragma once

#include "bufinfer/analysis/planner.hpp"
#include "bufinfer/ir/verify.hpp"
#include "bufinfer/ir/walk.hpp"

namespace bufinfer {

namespace detail {

/// All that the analysis of a module finds.
struct Findings {
  Decisions decisions;
  std::vector<Copy> copies;
  std::vector<OpId> selfCopies;
  std::vector<SharedDiagnostic> refusals; ///< The first of each function that has one.
  std::size_t writes = 0;
  Places places;
  std::vector<Facts> facts; ///< By value.
};

/// Plans each function after those that it calls, and a recursion until its summaries settle.
class ModulePlanner {
public:
  ModulePlanner(const Module &module, const Options &options, const Decisions *given,
                Findings &findings)
      : links(module.storage()), functions(links.allFunctions()),
        crosses(bufferizesSignatures(module.storage(), options)),
        survey(module.storage(), links, crosses ? &summaries : nullptr, findings.places.windows,
               findings.facts, options),
        planner(survey, findings.places, links, options, given), verdicts(functions.size() + 1) {
    findings.facts.resize(module.storage().values.size());
    findings.places.reserve(2 * findings.facts.size());
    summaries.reserve(functions.size());
    for (const Function function : functions)
      summaries.push_back(function.body() ? Summary(function) : worstSummary(function));
  }

  Span<Verdicts> run(Region topLevel) {
    for (std::uint32_t f = 0; crosses && f < functions.size(); ++f)
      for (const OpId call : links.callsOf(functions[f]))
        if (const Function caller(Op(topLevel.storage(), call).enclosing(kFunction)); caller) {
          callees.add(links.number(caller), f);
          callers.add(f, links.number(caller));
        }
    callees.sort(functions.size());
    callers.sort(functions.size());
    const Components order(callees, count(functions), count(functions));
    for (std::uint32_t c = 0; c < order.size(); ++c) {
      if (order.isCycle(c, callees))
        solveRecursion(order.members(c));
      else if (const std::uint32_t f = order.members(c)[0]; functions[f].body())
        summaries[f] = plan(f);
    }
    planner.run({}, topLevel, verdicts.back());
    return verdicts;
  }

private:
  /// Sweeps over a recursion before its summaries are taken to be the worst.
  static constexpr unsigned kSweeps = 12;

  Summary plan(std::uint32_t f) {
    return planner.run(functions[f], functions[f].region(), verdicts[f]);
  }

  void solveRecursion(Span<std::uint32_t> members) {
    const auto anyStale = [&] {
      return std::any_of(members.begin(), members.end(),
                         [&](std::uint32_t f) { return !current[f]; });
    };
    for (unsigned sweep = 0; sweep < kSweeps && anyStale(); ++sweep)
      for (std::size_t i = members.size(); i-- > 0;)
        if (const std::uint32_t f = members[i]; !std::exchange(current[f], true))
          replan(f);
    if (!anyStale())
      return;
    for (const std::uint32_t f : members) {
      summaries[f] = worstSummary(functions[f]);
      for (Summary::Result &result : summaries[f].results)
        result.readOnly = result.memory = true;
    }
    for (const std::uint32_t f : members)
      plan(f);
  }

  void replan(std::uint32_t f) {
    Summary widened = summaries[f];
    widened.widen(plan(f));
    if (widened == summaries[f])
      return;
    summaries[f] = std::move(widened);
    for (const std::uint32_t caller : callers[f])
      current[caller] = false;
  }

  Links links;
  Span<Function> functions;
  bool crosses;
  std::vector<Summary> summaries;
  Survey survey;
  Planner planner;
  std::vector<Verdicts> verdicts; ///< By function, and last for the top level.
  Buckets<std::uint32_t> callees;
  Buckets<std::uint32_t> callers;
  SideTable<bool> current; ///< By function: it was planned with its callees' present summaries.
};

/// With `given`, those decisions stand, and only what inserts overlap is found anew.
inline Result<std::unique_ptr<Findings>> find(const Module &module, const Options &options,
                                              const Decisions *given = nullptr) {
  if (const Status valid = verify(module); !valid)
    return valid.sharedError();
  auto findings = std::make_unique<Findings>();
  findings->decisions = Decisions(module);
  ModulePlanner planner(module, options, given, *findings);
  for (const Verdicts &verdicts : planner.run(module.body().region())) {
    if (verdicts.error)
      findings->refusals.push_back(verdicts.error);
    for (const Copy &copy : verdicts.copies)
      findings->decisions.place(copy.operand, copy.placement);
    for (const ValueId original : verdicts.originals)
      findings->decisions.setSeesOriginal({&module.storage(), original});
    findings->copies.insert(findings->copies.end(), verdicts.copies.begin(), verdicts.copies.end());
    findings->selfCopies.insert(findings->selfCopies.end(), verdicts.selfCopies.begin(),
                                verdicts.selfCopies.end());
    findings->writes += verdicts.writes;
  }
  return findings;
}

} // namespace detail

/// It describes the module as it was when it was analyzed, and must not outlive it. Aliasing is as
/// the decisions leave it; copies that only a layout forces come later, in `bufferize`.
class Analysis {
public:
  Analysis() : findings(std::make_unique<detail::Findings>()) {}
  explicit Analysis(std::unique_ptr<detail::Findings> findings) : findings(std::move(findings)) {}

  /// What an engine needs to predict the types that `bufferize` gives.
  const Decisions &decisions() const { return findings->decisions; }
  bool isInPlace(Use operand) const { return decisions().isInPlace(operand); }

  /// The operands that are not in place, function by function.
  Span<Copy> copies() const { return findings->copies; }
  /// Why `operand` is not in place; null if it is. It scans `copies()`.
  const Copy *whyCopied(Use operand) const {
    for (const Copy &copy : copies())
      if (copy.operand == operand)
        return &copy;
    return nullptr;
  }
  /// How many operands are written, in place or not.
  std::size_t numWrites() const { return findings->writes; }

  /// False only if their buffers are certain not to overlap.
  bool mayAlias(Value a, Value b) const {
    if (!isPlaced(a) || !isPlaced(b))
      return false;
    return functionOf(a) != functionOf(b) ||
           findings->places.mayOverlap(factsOf(a).place, factsOf(b).place);
  }
  /// True only if they are certain to be the same buffer.
  bool areEquivalent(Value a, Value b) const {
    return isPlaced(a) && isPlaced(b) &&
           findings->places.areEquivalent(factsOf(a).place, factsOf(b).place);
  }
  /// Whether its buffer may be written at all.
  bool isWritable(Value value) const {
    return isPlaced(value) && findings->places.isWritable(factsOf(value).place);
  }
  /// Whether anything may read its contents.
  bool isRead(Value value) const { return factsOf(value).reader != kNone; }

private:
  detail::Facts factsOf(Value value) const {
    const bool known =
        value && decisions().isFor(*value.storage()) && value.id().index < findings->facts.size();
    return known ? findings->facts[value.id().index] : detail::Facts();
  }
  bool isPlaced(Value value) const { return factsOf(value).place != detail::kNowhere; }

  std::unique_ptr<detail::Findings> findings;
};

/// Verifies `module`, then decides. It fails where a use cannot be honoured, such as a conflict at
/// `materialize_in_destination`.
inline Result<Analysis> analyze(const Module &module, const Options &options = {}) {
  auto findings = detail::find(module, options);
  if (!findings)
    return findings.sharedError();
  if (!(*findings)->refusals.empty())
    return (*findings)->refusals[0];
  return Analysis(std::move(*findings));
}

} // namespace bufinfer
