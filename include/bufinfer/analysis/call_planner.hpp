// Both sides of a function's boundary: its arguments and summary, and the results of calls to it.
#pragma once

#include "bufinfer/analysis/judge.hpp"

namespace bufinfer::detail {

class CallPlanner {
public:
  explicit CallPlanner(Judge &judge) : judge(judge), survey(judge.survey), places(judge.places) {}

  void restart() { memory = kNowhere; }

  /// A caller passes a written argument in a buffer of its own, so all can be taken as separate.
  void defineArgument(Value argument) {
    const bool writable = judge.survey.crossesFunctions() &&
                          isWritableArgument(Function(argument.owner()), argument.index());
    judge.define(argument.id(), places.buffer(argument.type(), 0, !writable));
  }

  /// A place that may overlap every tensor that was made from memory without `restrict`.
  std::uint32_t inMemory(std::uint32_t also = kNowhere) {
    if (memory == kNowhere) {
      memory = places.buffer({}, 0);
      places.markForeign(memory);
    }
    return places.anywhere({memory, also});
  }

  /// A callee may make tensors of such memory too, so it cannot own any of it.
  void holdMemory() {
    if (memory != kNowhere)
      judge.pending.addBrief(inMemory(), PendingReads::kCannotTell);
  }

  /// Defines the results of a call whose operands are in `operands`, by index.
  BUFINFER_APART void defineResults(Op call, const Summary &summary, Span<std::uint32_t> operands) {
    groups.assign(summary.results.size(), kNowhere);
    for (std::uint32_t i = 0; i < operands.size(); ++i)
      if (const std::uint32_t group = summary.arguments[i].group;
          group < groups.size() && operands[i] != kNowhere)
        groups[group] =
            groups[group] == kNowhere ? operands[i] : places.anywhere({groups[group], operands[i]});
    for (const Summary::Result &from : summary.results) {
      if (from.alias != Summary::Alias::Group)
        continue;
      std::uint32_t &group = groups[from.index];
      if (from.memory)
        group = inMemory(group);
      else if (group == kNowhere)
        group = places.buffer({}, judge.now);
    }
    for (const Value result : call.results())
      if (result.type().isTensor())
        judge.define(result.id(),
                     placeOf(summary.results[result.index()], result.type(), operands));
  }

  /// Call this at the end of the function's timeline, with its results defined.
  Summary summarize(Function function) {
    Summary summary(function);
    ++stamp;
    bool anyIgnored = false;
    for (const Value argument : function.arguments())
      if (argument.type().isTensor()) {
        const std::uint32_t place = survey[argument.id()].place;
        const std::string_view access = declaredAccess(function, argument.index());
        const bool written =
            places.isWritable(place) && (places.isWritten(place) || !access.empty());
        summary.arguments[argument.index()] = {
            survey[argument.id()].reader != kNone || access.starts_with("read"), written};
        anyIgnored = anyIgnored || (!written && !summary.arguments[argument.index()].read);
        noteOf(place).argument = argument.index();
      }
    // A written argument can share its buffer only with one that is neither read nor written.
    for (const Value argument : function.arguments())
      if (argument.type().isTensor() &&
          (anyIgnored || !summary.arguments[argument.index()].written))
        places.markForeign(survey[argument.id()].place);
    const ValueRange results = function.returned();
    for (std::uint32_t i = 0; i < results.size(); ++i)
      if (results[i].type().isTensor())
        summary.results[i] = describe(survey[results[i].id()].place, i);
    for (const Value argument : function.arguments())
      if (argument.type().isTensor())
        summary.arguments[argument.index()].group = join(survey[argument.id()].place, kNone);
    for (std::uint32_t i = 0; i < results.size(); ++i)
      if (Summary::Result &result = summary.results[i];
          result.alias == Summary::Alias::Group && !result.memory &&
          noteOf(places.root(survey[results[i].id()].place)).members == 1)
        result = {Summary::Alias::Fresh, 0, result.readOnly};
    return summary;
  }

private:
  /// What `summarize` knows of a top or a root.
  struct Mark {
    std::uint32_t stamp = 0;
    std::uint32_t argument = kNone;
    std::uint32_t group = kNone;
    std::uint32_t members = 0;
  };

  Mark &noteOf(std::uint32_t place) {
    Mark &mark = marks[place];
    return mark.stamp == stamp ? mark : mark = {stamp};
  }

  /// Counts `place` in the group of its root, which is numbered `group` if it has no number yet.
  std::uint32_t join(std::uint32_t place, std::uint32_t group) {
    Mark &mark = noteOf(places.root(place));
    ++mark.members;
    return mark.group = mark.group == kNone ? group : mark.group;
  }

  Summary::Result describe(std::uint32_t place, std::uint32_t index) {
    if (place == kNowhere)
      return {};
    const std::uint32_t top = places[place].top;
    const bool readOnly = !places.isWritable(place);
    const std::uint32_t argument = noteOf(top).argument;
    if (argument == kNone)
      return {Summary::Alias::Group, join(place, index), readOnly,
              memory != kNowhere && places.root(place) == places.root(memory)};
    if (places.extent(place) == top)
      return {place == top ? Summary::Alias::Same : Summary::Alias::Reshaped, argument};
    return {Summary::Alias::Within, argument, readOnly};
  }

  std::uint32_t placeOf(const Summary::Result &from, Type type, Span<std::uint32_t> operands) {
    switch (from.alias) {
    case Summary::Alias::Never:
      return kNowhere;
    case Summary::Alias::Fresh:
      return places.buffer(type, from.readOnly ? 0 : judge.now, from.readOnly);
    case Summary::Alias::Same:
      return operands[from.index];
    case Summary::Alias::Reshaped:
      return places.reshaped(operands[from.index], type, type.hasStaticShape());
    case Summary::Alias::Within:
      return places.within(operands[from.index], from.readOnly);
    default:
      const std::uint32_t place = places.within(groups[from.index], from.readOnly);
      if (from.readOnly)
        places.markForeign(place);
      return place;
    }
  }

  Judge &judge;
  Survey &survey;
  Places &places;
  std::uint32_t memory = kNowhere;
  std::vector<std::uint32_t> groups;
  SideTable<Mark> marks; ///< By place.
  std::uint32_t stamp = 0;
};

} // namespace bufinfer::detail
