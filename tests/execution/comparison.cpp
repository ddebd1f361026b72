#include "execution/comparison.hpp"
#include "bufinfer/lifetimes.hpp"

#include "bufinfer/bufinfer.hpp"
#include "bufinfer/plan/check/check.hpp"
#include "execution/interpreter.hpp"

#include <unordered_map>

namespace execution {

using namespace bufinfer;

namespace {

struct Disagreement {
  const char *stage;
  std::string clue;
};

constexpr std::string_view kRefusal = "not bufferizable under the given constraints";

/// The interpreter's own ops, for which the library has no rule.
bool isForeign(Op op) { return op && op.name().starts_with("foreign."); }

Options optionsOf(unsigned setting, const std::vector<Value> &tensors = {}) {
  const bool frees = setting >= kSettingsWithoutFrees;
  return {.join = frees || setting % 2 == 0 ? AnyJoin(KeepCommonStrides())
                                            : AnyJoin(PromoteToDynamic()),
          .boundary = BoundaryLayout((frees ? setting - kSettingsWithoutFrees : setting / 2) % 3),
          .copyBeforeWrite = setting + 1 == kSettingsWithoutFrees,
          .allowUnknownOps =
              std::any_of(tensors.begin(), tensors.end(),
                          [](Value tensor) { return isForeign(tensor.definingOp()); }),
          .deallocate = frees && setting % 2 == 1,
          .arena = frees && setting % 2 == 0};
}

template <class T> T succeeded(const char *stage, Result<T> result) {
  if (result)
    return *std::move(result);
  const Diagnostic &error = result.error();
  const bool refused = error.message.starts_with(kRefusal) && error.location.line != 0;
  throw Disagreement{refused ? "refused" : stage, error.location.str() + ": " + error.message};
}

Module parsed(const std::string &program) {
  static const Registry ops = standardOps();
  return succeeded("invalid", parse(program, ops, "<program>"));
}

/// Runs `step`, and notes in `report` how it disagrees, if it does.
template <class Step> void attempt(Comparison &report, unsigned setting, const Step &step) {
  try {
    step();
  } catch (const Disagreement &disagreement) {
    if (report.isRefusal() && report.stage == disagreement.stage)
      return; // The first refusal stands.
    report.stage = disagreement.stage;
    report.clue = disagreement.clue;
    report.setting = setting;
  }
}

void expectPrinted(const char *stage, const Outcome &outcome, std::string_view expected) {
  if (!outcome.fault.empty())
    throw Disagreement{stage, outcome.fault};
  std::string_view printed = outcome.printed;
  for (unsigned number = 1; printed != expected; ++number) {
    const std::string_view got = printed.substr(0, printed.find('\n'));
    const std::string_view wanted = expected.substr(0, expected.find('\n'));
    if (got != wanted)
      throw Disagreement{stage, detail::concat({"print ", number, " is ", got, ", not ", wanted})};
    printed.remove_prefix(got.size() + 1);
    expected.remove_prefix(got.size() + 1);
  }
}

/// Holds what the analysis says of tensors against the buffers that they became.
class AliasCheck {
public:
  AliasCheck(const Analysis &analysis, const std::vector<Value> &tensors, const Bufferized &result)
      : analysis(analysis) {
    for (const Value tensor : tensors)
      if (const Value buffer = result.bufferOf(tensor))
        tensorsIn[buffer.id().index].push_back(tensor);
  }

  /// For two buffers in one allocation. Others are not compared, since a copy that a layout forces
  /// may part equivalent tensors.
  void operator()(Value first, const Buffer &x, Value second, const Buffer &y) {
    const auto as = tensorsIn.find(first.id().index);
    const auto bs = tensorsIn.find(second.id().index);
    // Equal constants share a global, which nothing can observe.
    if (as == tensorsIn.end() || bs == tensorsIn.end() || x.allocation.readOnly)
      return;
    for (const Value a : as->second)
      for (const Value b : bs->second) {
        const auto refute = [&](const char *claim) {
          throw Fault{detail::concat({"refutes that ", a.name(), " and ", b.name(), claim})};
        };
        if (!analysis.mayAlias(a, b) && x.overlaps(y))
          refute(" do not alias");
        if (analysis.areEquivalent(a, b) && !haveSameElements(x, y))
          refute(" are equivalent");
      }
  }

private:
  static bool haveSameElements(const Buffer &x, const Buffer &y) {
    const auto same = x.count() == y.count() ? x.reshaped(y) : std::nullopt;
    return same && same->isSameAs(y);
  }

  const Analysis &analysis;
  std::unordered_map<std::uint32_t, std::vector<Value>> tensorsIn; ///< By the id of a buffer.
};

/// Tensors may remain only at the edges of unknown ops.
void checkNoTensors(const Module &module, const Options &options) {
  for (const Value left : tensorValues(module)) {
    const Op op = left.definingOp();
    if (!options.allowUnknownOps || !op ||
        !(isForeign(op) || op.name() == "bufferization.to_tensor"))
      throw Disagreement{"verify", left.name() + " is still a tensor"};
  }
}

void checkPredictions(const Module &module, const std::vector<Value> &tensors,
                      const Options &options, const Decisions &decisions,
                      const Bufferized &result) {
  ModuleEngine<> engine(module, options, &decisions);
  const auto predict = [&](Value value) { return succeeded("types", engine.getBufferType(value)); };
  for (const Value value : tensors)
    if (const Value buffer = result.bufferOf(value); buffer && buffer.type() != predict(value))
      throw Disagreement{"types", detail::concat({value.name(), " became ", buffer.type(), ", not ",
                                                  predict(value)})};
  const std::vector<Diagnostic> errors =
      checkTypes(ModuleAdaptor(module, options, &decisions), tensors, predict, {}, options.join);
  if (!errors.empty())
    throw Disagreement{"checkTypes", errors[0].message};
}

void checkFrees(const Result<Lifetimes> &lifetimes) {
  succeeded("checkLifetimes", checkLifetimes(succeeded("planLifetimes", lifetimes), {.paths = 4}));
}

void compareUnder(unsigned setting, const Module &module, const std::vector<Value> &tensors,
                  std::uint64_t threadOrder, Comparison &report) {
  const Options options = optionsOf(setting, tensors);
  const Analysis analysis = succeeded("analyze", analyze(module, options));
  if (setting == 0) {
    const AnalysisTotals totals = totalsOf(analysis);
    report.writes = totals.writes;
    report.writesInPlace = totals.writes - std::min(totals.writes, totals.allocations);
  }
  const Bufferized result = succeeded("bufferize", bufferize(module, options));
  succeeded("verify", verify(result.module));
  checkNoTensors(result.module, options);
  checkPredictions(module, tensors, options, analysis.decisions(), result);
  Setup setup{.threadOrder = threadOrder, .bufferized = true, .frees = options.freesBuffers()};
  if (setup.frees)
    checkFrees(planLifetimes(analysis.plan(), lifetimeOptionsOf(options)));
  else // Buffers that are not alive together may share an allocation once they are freed.
    setup.onPair = AliasCheck(analysis, tensors, result);
  if (setting < 2)
    checkFrees(planLifetimes(succeeded("describe", describe(result.module, options)),
                             {.arena = setting == 1}));
  expectPrinted("bufferized", run(result.module, setup), report.printed);
  // It also takes the paths that the run did not.
  succeeded("checkPlan", checkPlan(analysis.plan(), {.seed = threadOrder}));
}

/// What a module prints, in two orders of its threads.
std::string valueSemantics(const Module &module, std::uint64_t threadOrder) {
  std::string printed = run(module, {.threadOrder = threadOrder}).printed;
  expectPrinted("invalid", run(module, {.threadOrder = threadOrder + 1}), printed);
  return printed;
}

} // namespace

std::string spellSetting(unsigned setting) {
  const Options options = optionsOf(setting);
  if (options.copyBeforeWrite)
    return "--copy-before-write";
  constexpr std::array boundaries{"infer", "identity", "fully-dynamic"};
  const char *first = setting % 2 == 0 ? "--join=strides" : "--join=dynamic";
  if (options.freesBuffers())
    first = options.arena ? "--arena" : "--deallocate";
  return detail::concat({first, " --function-boundary-type-conversion=",
                         boundaries[std::size_t(options.boundary)], "-layout-map"});
}

Comparison compare(const std::string &program, std::uint64_t threadOrder) {
  Comparison report;
  attempt(report, 0, [&] {
    const Module module = parsed(program);
    const std::vector<Value> tensors = tensorValues(module);
    report.printed = valueSemantics(module, threadOrder);
    // A refusal under one setting must not hide a fault under the next.
    for (unsigned setting = 0; setting < kSettings && (report.agrees() || report.isRefusal());
         ++setting)
      attempt(report, setting,
              [&] { compareUnder(setting, module, tensors, threadOrder + 2 + setting, report); });
  });
  return report;
}

Listing expectedOutput(const std::string &program) {
  Listing listing;
  attempt(listing.failure, 0, [&] { listing.text = valueSemantics(parsed(program), 0); });
  return listing;
}

Listing bufferizedText(const std::string &program, unsigned setting) {
  Listing listing;
  attempt(listing.failure, setting, [&] {
    const Module module = parsed(program);
    const Bufferized result =
        succeeded("bufferize", bufferize(module, optionsOf(setting, tensorValues(module))));
    listing.text = print(result.module);
  });
  return listing;
}

} // namespace execution
