// All that callers need to know of a function: the arguments that it reads and writes, and what
// each result may alias.
#pragma once

#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning {

/// Arguments and results go by their position in the function's lists.
struct Summary {
  /// Arguments and results that may alias each other. It is numbered as its first result is.
  using GroupId = Id<struct AliasGroup>;

  struct Argument {
    bool read = false;
    bool written = false;
    /// A write that must be in place goes to it, so it should be the caller's own buffer.
    bool mustBeInPlace = false;
    bool escapes = false; ///< Of a buffer: its address may be kept.
    GroupId group{};
    bool operator==(const Argument &) const = default;
  };

  enum class Alias : std::uint8_t {
    Never,  ///< The function is not known to return.
    Fresh,  ///< It aliases nothing else that the caller sees.
    Same,   ///< It is `argument`.
    Within, ///< It is a part of `argument`, or a clone of that part.
    Group,  ///< It may alias the arguments and results of `group`.
  };

  struct Result {
    Alias alias = Alias::Never;
    std::uint32_t argument = kNone;
    GroupId group{};
    bool readOnly = false;
    bool isHostMemory = false; ///< It may lie in a buffer of the host.
    bool operator==(const Result &) const = default;
  };

  Summary() = default;
  /// The least that can be said: nothing is read, written or returned.
  explicit Summary(const Function &function)
      : arguments(function.parameters.size), results(function.results.size) {}

  bool operator==(const Summary &other) const {
    return arguments.above(0) == other.arguments.above(0) &&
           results.above(0) == other.results.above(0) && usesMemory == other.usesMemory &&
           writesGlobals == other.writesGlobals;
  }

  /// Every result may alias every argument and every other result.
  void entangle() {
    for (Argument &argument : arguments)
      argument.group = {0};
    for (Result &result : results)
      result = {Alias::Group, kNone, {0}, result.readOnly, result.isHostMemory};
  }

  /// Adds what `next` says. Doing so again and again settles after a few steps.
  void widen(const Summary &next) {
    const bool isFirst = allOf(results, [](const Result &r) { return r.alias == Alias::Never; });
    bool agree = true;
    for (std::uint32_t i = 0; i < arguments.size(); ++i) {
      Argument &held = arguments[i];
      const Argument &added = next.arguments[i];
      agree = agree && held.group == added.group;
      held = {held.read || added.read, held.written || added.written,
              held.mustBeInPlace || added.mustBeInPlace, held.escapes || added.escapes,
              isFirst ? added.group : held.group};
    }
    for (std::uint32_t i = 0; i < results.size(); ++i) {
      Result &held = results[i];
      const Result &added = next.results[i];
      if (held.alias == Alias::Never && (isFirst || added.alias != Alias::Group))
        held = added;
      agree = agree && held.alias == added.alias && held.argument == added.argument &&
              held.group == added.group;
      held.readOnly = held.readOnly || added.readOnly;
      held.isHostMemory = held.isHostMemory || added.isHostMemory;
    }
    usesMemory = usesMemory || next.usesMemory;
    writesGlobals = writesGlobals || next.writesGlobals;
    if (!agree && !isFirst)
      entangle();
  }

  Vector<Argument> arguments;
  Vector<Result> results;
  bool usesMemory = false;    ///< It may use buffers of the host that it did not allocate.
  bool writesGlobals = false; ///< It may write such buffers that are no arguments.
};

using Summaries = Table<FunctionId, Summary>;

inline bool declaresRead(const ParameterFacts &facts) {
  return facts.access == DeclaredAccess::Read || facts.access == DeclaredAccess::ReadWrite;
}
inline bool declaresWrite(const ParameterFacts &facts) {
  return facts.access == DeclaredAccess::Write || facts.access == DeclaredAccess::ReadWrite;
}
inline bool mayBeWritten(const ParameterFacts &facts) {
  return facts.writable.value_or(true) &&
         (facts.access == DeclaredAccess::Unstated || declaresWrite(facts));
}

/// The summary of a function whose body is unknown.
inline Summary worstSummary(const Tables &tables, FunctionId id) {
  const Function &function = tables[id];
  Summary summary(function);
  summary.entangle();
  summary.usesMemory = true;
  bool takesBuffer = false;
  for (std::uint32_t i = 0; i < summary.arguments.size(); ++i) {
    const ParameterFacts &facts = tables[function.parameterFacts][i];
    Summary::Argument &argument = summary.arguments[i];
    argument.read = facts.access == DeclaredAccess::Unstated || declaresRead(facts);
    argument.written = mayBeWritten(facts);
    argument.escapes = facts.escapes;
    takesBuffer = takesBuffer || !tables[tables[function.parameters][i]].isTensor();
  }
  for (Summary::Result &result : summary.results)
    result.isHostMemory = takesBuffer;
  return summary;
}

} // namespace bufinfer::planning
