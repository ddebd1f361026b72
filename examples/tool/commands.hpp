// What each command does with one source text: thin shells over the library.
#pragma once

#include "arguments.hpp"
#include "files.hpp"

#include <bufinfer/bufinfer.hpp>
#include <bufinfer/lifetimes.hpp>

#include <chrono>
#include <optional>
#include <unordered_set>

namespace tool {

using namespace bufinfer;

/// The name of the function around each value. It climbs out of each op once, where `functionOf`
/// would take quadratic time on a deep nest.
class FunctionNames {
public:
  std::string_view of(Value value) { return around(value.block().parent()); }

private:
  std::string_view around(Op op) {
    if (!op || op.has(kFunction))
      return Function(op).symbol();
    std::optional<std::string_view> &name = names[op.id().index];
    if (!name)
      name = around(op.parent());
    return *name;
  }

  SideTable<std::optional<std::string_view>> names; ///< By op.
};

class Runner {
public:
  Runner(const Arguments &given, const MappedFile &file, Output &sink)
      : arguments(given), options(given.options), input(file), output(sink) {}

  /// Runs the command, and returns the errors.
  std::vector<SharedDiagnostic> run(const std::shared_ptr<const Source> &source) {
    reported.clear();
    const Result<Module> module = timed(kParse, [&] { return parse(source, registry); });
    input.setAside();
    if (succeeded(module))
      runOn(*module, *source);
    return std::exchange(errors, {});
  }

  /// `phase<TAB>seconds` for each phase that ran.
  void printTimes(std::FILE *file) const {
    constexpr std::array<const char *, kPhases> names{"parse", "analyze", "types", "rewrite",
                                                      "print"};
    for (std::size_t phase = 0; phase < kPhases; ++phase)
      if (seconds[phase] > 0)
        std::fprintf(file, "%s\t%.9f\n", names[phase], seconds[phase]);
  }

private:
  enum Phase : std::uint8_t { kParse, kAnalyze, kTypes, kRewrite, kPrint, kPhases };

  template <class Work> std::invoke_result_t<Work> timed(Phase phase, const Work &work) {
    struct Timer {
      double &total;
      std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
      ~Timer() {
        total += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      }
    } const timer{seconds[phase]};
    return work();
  }

  /// Notes a failure, once for each cause.
  template <class T> bool succeeded(const Result<T> &result) {
    if (!result && reported.insert(result.sharedError().get()).second)
      errors.push_back(result.sharedError());
    return static_cast<bool>(result);
  }

  void runOn(const Module &module, const Source &source) {
    if (arguments.command == Command::Print)
      return printModule(module);
    if (arguments.assumeInPlace)
      return predict(module, source, nullptr);
    Result<Analysis> analysis =
        timed(kAnalyze, [&] { return analyzeDespiteRefusals(module, options); });
    if (!succeeded(analysis))
      return;
    errors.assign(analysis->refusals().begin(), analysis->refusals().end());
    if (arguments.command == Command::Types || arguments.command == Command::Explain)
      return predict(module, source, &analysis->decisions());
    if (arguments.command == Command::Analyze) {
      if (errors.empty())
        report(*analysis);
      return;
    }
    const Result<Bufferized> result =
        timed(kRewrite, [&] { return bufferize(std::move(*analysis)); });
    if (result)
      return printModule(result->module);
    // The rewrite stops at its first error, and there may be more values without a type.
    analysis = analyzeDespiteRefusals(module, options);
    for (const Value value : tensorValues(module))
      succeeded(analysis->getBufferType(value));
    if (errors.empty())
      succeeded(result);
  }

  /// Unless the command line asks for lifetimes, the report does without those that cannot be had.
  void report(const Analysis &analysis) {
    const Result<Lifetimes> lifetimes =
        timed(kAnalyze, [&] { return planLifetimes(analysis.plan(), lifetimeOptionsOf(options)); });
    if ((options.freesBuffers() || arguments.svg) && !succeeded(lifetimes))
      return;
    const Lifetimes *known = lifetimes ? &*lifetimes : nullptr;
    timed(kPrint, [&] {
      if (arguments.svg)
        output.write(memorySvg(*lifetimes));
      else
        output.write(arguments.json ? reportJson(analysis, known) : reportText(analysis, known));
    });
  }

  void printModule(const Module &module) {
    timed(kPrint, [&] { print(module, [&](std::string_view piece) { output.write(piece); }); });
  }

  /// A plan has the types already. The engine is asked only where it has none.
  static Result<MemRefType> typeOf(Value value, ModuleEngine<> &engine,
                                   const Decisions *decisions) {
    if (decisions)
      if (Result<MemRefType> planned = decisions->plan().typeOf(decisions->tokenOf(value)))
        return planned;
    return engine.getBufferType(value);
  }

  BUFINFER_HOT void query(ModuleEngine<> &engine, const std::vector<Value> &values,
                          const Decisions *decisions) {
    for (const Value value : values)
      if (const Result<MemRefType> type = typeOf(value, engine, decisions); !type) [[unlikely]]
        succeeded(type);
  }

  /// The tensors that the command line asks for.
  std::vector<Value> select(const Module &module, const Source &source) {
    std::vector<Value> values = tensorValues(module);
    const std::string &function = arguments.function;
    const std::string &name = arguments.value;
    if (function.empty() && name.empty())
      return values;
    FunctionNames functions;
    std::erase_if(values, [&](Value value) {
      return (!function.empty() && functions.of(value) != std::string_view(function).substr(1)) ||
             (!name.empty() && value.name() != name && !value.name().starts_with(name + '#'));
    });
    if (values.empty())
      succeeded(Status(Diagnostic{
          {source.name()},
          detail::concat({"there is no tensor ", name, name.empty() || function.empty() ? "" : " ",
                          function.empty() ? "" : "in ", function})}));
    return values;
  }

  void predict(const Module &module, const Source &source, const Decisions *decisions) {
    const std::vector<Value> values = select(module, source);
    if (arguments.trace) {
      ModuleEngine engine(module, options, decisions, Tracer(ModuleAdaptor(module)));
      for (const Value value : values)
        (void)engine.getBufferType(value);
      output.write(engine.observer().take());
    }
    auto engine = timed(kTypes, [&] { return ModuleEngine<>(module, options, decisions); });
    timed(kTypes, [&] { query(engine, values, decisions); });
    timed(kPrint, [&] {
      if (arguments.dot)
        output.write(toDot(engine, Span<Value>(values)));
      else
        printValues(engine, values, decisions);
    });
  }

  void printValues(ModuleEngine<> &engine, const std::vector<Value> &values,
                   const Decisions *decisions) {
    Explainer explainer(engine);
    std::string text;
    JsonWriter json(text);
    SideTable<std::string> spellings;
    FunctionNames functions;
    if (arguments.json)
      json.beginArray();
    for (const Value value : values) {
      const std::string_view function = functions.of(value);
      const Result<MemRefType> type = typeOf(value, engine, decisions);
      std::string &spelled = spellings[type->id()];
      if (spelled.empty())
        spelled = type ? type->str() : "error";
      if (arguments.json) {
        json.newline().beginObject().key("function").string(function);
        if (arguments.command == Command::Explain) {
          explainer.explain(value).writeMembers(json);
        } else {
          json.key("name")
              .string(value.name())
              .key("location")
              .location(value.location())
              .key("type");
          (type ? json.string(spelled) : json.null()).key("error");
          type ? json.null() : json.diagnostic(type.error());
        }
        json.endObject();
      } else if (arguments.command == Command::Explain) {
        explainer.explain(value).appendTo(text);
      } else {
        text.append("@")
            .append(function)
            .append("\t")
            .append(value.name())
            .append("\t")
            .append(spelled)
            .append("\n");
      }
      if (text.size() > (1U << 16U)) {
        output.write(text);
        text.clear();
      }
    }
    output.write(arguments.json ? text + "]\n" : text);
  }

  const Arguments &arguments;
  const Options &options;
  const MappedFile &input;
  Output &output;
  const Registry registry = standardOps();
  std::vector<SharedDiagnostic> errors;
  std::unordered_set<const Diagnostic *> reported;
  std::array<double, kPhases> seconds{};
};

} // namespace tool
