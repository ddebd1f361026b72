#include "execution/comparison.hpp"

#include "bufinfer/bufinfer.hpp"
#include "execution/interpreter.hpp"

namespace execution {

using namespace bufinfer;

namespace {

struct Disagreement {
  const char *stage;
  std::string clue;
};

Options optionsOf(unsigned setting) {
  return {.join = setting % 2 == 0 ? AnyJoin(KeepCommonStrides()) : AnyJoin(PromoteToDynamic()),
          .boundary = BoundaryLayout(setting / 2 % 3),
          .copyBeforeWrite = setting + 1 == kSettings};
}

template <class T> T succeeded(const char *stage, Result<T> result) {
  if (!result)
    throw Disagreement{stage, result.error().location.str() + ": " + result.error().message};
  return *std::move(result);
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

std::vector<std::uint32_t> spellOut(const Analysis &analysis, const std::vector<Value> &tensors) {
  std::vector<std::uint32_t> numbers;
  for (const Copy &copy : analysis.copies())
    numbers.insert(numbers.end(), {copy.operand.id(), std::uint32_t(copy.placement)});
  for (const Value tensor : tensors)
    numbers.push_back(analysis.decisions().seesOriginal(tensor) ? 1 : 0);
  return numbers;
}

void checkAliases(const Analysis &analysis, Value a, const Buffer &x, Value b, const Buffer &y) {
  const auto refute = [&](const char *claim) {
    throw Fault{detail::concat({"refutes that ", a.name(), " and ", b.name(), claim})};
  };
  if (x.overlaps(y) && !analysis.mayAlias(a, b))
    refute(" do not alias");
  if (!analysis.areEquivalent(a, b) || x.allocation.forced || y.allocation.forced)
    return;
  if (const auto same = x.count() == y.count() ? x.reshaped(y) : std::nullopt;
      !same || !same->isSameAs(y))
    refute(" are equivalent");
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

} // namespace

std::string spellSetting(unsigned setting) {
  if (optionsOf(setting).copyBeforeWrite)
    return "--copy-before-write";
  constexpr std::array boundaries{"infer", "identity", "fully-dynamic"};
  return detail::concat({setting % 2 == 0 ? "--join=strides" : "--join=dynamic",
                         " --function-boundary-type-conversion=", boundaries[setting / 2 % 3],
                         "-layout-map"});
}

Comparison compare(const std::string &program, std::uint64_t threadOrder) {
  static const Registry ops = standardOps();
  Comparison report;
  try {
    const Module module = succeeded("invalid", parse(program, ops, "<program>"));
    const std::vector<Value> tensors = tensorValues(module);
    report.printed = run(module, {.threadOrder = threadOrder++}).printed;
    expectPrinted("invalid", run(module, {.threadOrder = threadOrder++}), report.printed);

    std::vector<std::uint32_t> lastDecided;
    for (unsigned setting = 0; setting < kSettings; ++setting) {
      report.setting = setting;
      const Options options = optionsOf(setting);
      const Analysis analysis = succeeded("analyze", analyze(module, options));
      // Equal decisions would only repeat the run.
      if (const auto decided = spellOut(analysis, tensors);
          setting == 0 || decided != lastDecided) {
        lastDecided = decided;
        const Outcome shared = run(module, {&analysis.decisions(), threadOrder++,
                                            std::bind_front(checkAliases, std::cref(analysis))});
        expectPrinted("shared", shared, report.printed);
        if (setting == 0) {
          report.writes = shared.writes;
          report.writesInPlace = shared.writesInPlace;
        }
      }

      const Bufferized result = succeeded("bufferize", bufferize(module, options));
      succeeded("verify", verify(result.module));
      if (const std::vector<Value> left = tensorValues(result.module); !left.empty())
        throw Disagreement{"verify", left[0].name() + " is still a tensor"};
      checkPredictions(module, tensors, options, analysis.decisions(), result);
      expectPrinted("bufferized", run(result.module, {.threadOrder = threadOrder++}),
                    report.printed);
    }
  } catch (const Disagreement &disagreement) {
    report.stage = disagreement.stage;
    report.clue = disagreement.clue;
  }
  return report;
}

std::string bufferizedText(const std::string &program, unsigned setting) {
  const Result<Module> module = parse(program);
  if (!module)
    return module.error().str();
  const Result<Bufferized> result = bufferize(*module, optionsOf(setting));
  return result ? print(result->module) : result.error().str();
}

} // namespace execution
