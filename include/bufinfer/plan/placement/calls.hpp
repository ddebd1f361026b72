// Both sides of a function's boundary: its parameters and its summary, and the results of calls.
#pragma once

#include "bufinfer/plan/placement/host_memory.hpp"

namespace bufinfer::planning {

class Calls {
public:
  explicit Calls(WalkState &walk)
      : state(walk), tables(walk.tables), survey(walk.survey), places(walk.places) {}

  /// A caller passes a written argument in a buffer of its own, so all can be taken as separate.
  void defineParameters() {
    const Function &function = tables[state.function];
    for (std::uint32_t i = 0; i < function.parameters.size; ++i) {
      const ValueId parameter = tables[function.parameters][i];
      const ParameterFacts &facts = tables[function.parameterFacts][i];
      const Type type = tables[parameter].type;
      if (!type.isTensor())
        continue;
      const bool isWritable =
          mayBeWritten(facts) && !function.facts.keepsTensors &&
          !(facts.layout &&
            overlapsItself(tables.context->memrefLike(type, Layout::of(facts.layout))));
      const Buffer buffer{
          .born = state.now, .isVisible = true, .takesResults = facts.writable.value_or(false)};
      state.define(parameter, places.add(buffer, {.readOnly = !isWritable, .shape = type}));
    }
  }

  /// Defines the tensor results of a call.
  BUFINFER_APART void defineResults(const Op &call, HostMemory &memory) {
    const Summary &summary = survey.summaries[call.callee];
    groups.reset(summary.results.size());
    for (std::uint32_t i = 0; i < call.uses.size(); ++i)
      if (const Summary::GroupId group = summary.arguments[i].group;
          group < groups.next() && tables.valueOf(call.uses[i]).isTensor()) {
        const PlaceId operand = state.worksOn[call.uses[i]];
        groups[group] = groups[group] ? places.anywhere({groups[group], operand}) : operand;
      }
    for (const Summary::Result &result : summary.results) {
      if (result.group && result.isHostMemory)
        groups[result.group] = memory.inShared(groups[result.group]);
      else if (result.group && !groups[result.group])
        groups[result.group] = state.newBuffer({});
    }
    for (std::uint32_t i = 0; i < call.results.size; ++i)
      if (const ValueId result = tables[call.results][i]; tables[result].isTensor())
        state.define(result, placeOf(result, summary.results[i], call));
  }

  /// Call this at the end of the function's timeline, once its results have their places.
  Summary summarize(HostMemory &memory) {
    const Function &function = tables[state.function];
    const Span<ValueId> parameters = tables[function.parameters];
    const Span<ValueId> results = tables[function.results];
    Summary summary(function);
    summary.usesMemory = memory.classes.usesMemory;
    summary.writesGlobals = memory.classes.writesGlobals;
    ++stamp;
    bool isAnyIgnored = false;
    for (std::uint32_t i = 0; i < parameters.size(); ++i) {
      const Summary::Argument &argument = summary.arguments[i] =
          describe(parameters[i], tables[function.parameterFacts][i], memory);
      isAnyIgnored = isAnyIgnored || (!argument.written && !argument.read);
      if (const PlaceId place = placeOf(parameters[i])) {
        noteOf(places[place].buffer).argument = i;
        places.bufferOf(place).mayOverlapItself =
            !argument.written && !tables.callsOf(state.function).empty();
      }
    }
    // A written argument can share its buffer only with one that is neither read nor written.
    for (std::uint32_t i = 0; i < parameters.size(); ++i)
      if (placeOf(parameters[i]) && (isAnyIgnored || !summary.arguments[i].written))
        places.mark(placeOf(parameters[i]), {.isForeign = true});
    for (std::uint32_t i = 0; i < results.size(); ++i)
      summary.results[i] = describe(placeOf(results[i]), {i});
    for (std::uint32_t i = 0; i < parameters.size(); ++i)
      if (const PlaceId place = placeOf(parameters[i]))
        summary.arguments[i].group = join(place, {});
    for (std::uint32_t i = 0; i < results.size(); ++i)
      if (Summary::Result &result = summary.results[i];
          result.group && !result.isHostMemory &&
          noteOf(places.groupOf(placeOf(results[i]))).members == 1)
        result = {.alias = Summary::Alias::Fresh, .readOnly = result.readOnly};
    return summary;
  }

private:
  /// What `summarize` knows of a buffer, or of the group that it leads.
  struct BufferNote {
    std::uint32_t stamp = 0;
    std::uint32_t argument = kNone;
    Summary::GroupId group{};
    std::uint32_t members = 0;
  };

  /// Null for a buffer of the host.
  PlaceId placeOf(ValueId value) const { return state.placed.placeOf[value]; }

  BufferNote &noteOf(BufferId buffer) {
    BufferNote &note = notes[buffer];
    return note.stamp == stamp ? note : note = {stamp};
  }

  /// Counts `place` in its group, which is numbered `group` if it has no number yet.
  Summary::GroupId join(PlaceId place, Summary::GroupId group) {
    BufferNote &note = noteOf(places.groupOf(place));
    ++note.members;
    return note.group = note.group ? note.group : group;
  }

  Summary::Argument describe(ValueId parameter, const ParameterFacts &facts, HostMemory &memory) {
    if (!tables[parameter].isTensor()) {
      const MemoryClass &known = memory.classes[memory.classes.classOf(parameter)];
      return {.read = true, .written = known.isWritten, .escapes = known.escapes};
    }
    const Marks marks = places.marksOf(placeOf(parameter));
    const bool isWritable = places.isWritable(placeOf(parameter));
    return {.read = survey[parameter].reader || declaresRead(facts),
            .written = isWritable && (marks.isWritten || declaresWrite(facts)),
            .mustBeInPlace = isWritable && marks.mustBeReached};
  }

  Summary::Result describe(PlaceId place, Summary::GroupId group) {
    if (!place)
      return {};
    const bool readOnly = !places.isWritable(place);
    const std::uint32_t argument = noteOf(places[place].buffer).argument;
    if (argument == kNone)
      return {Summary::Alias::Group, kNone, join(place, group), readOnly,
              places.bufferOf(place).isHostMemory};
    if (places[place].kind == Place::Kind::Whole)
      return {Summary::Alias::Same, argument};
    // A parameter that is only read may still be the caller's to write.
    return {Summary::Alias::Within, argument, {}, readOnly};
  }

  PlaceId placeOf(ValueId result, const Summary::Result &from, const Op &call) {
    const Type type = tables[result].type;
    const UseId argument = from.argument == kNone ? UseId() : call.uses[from.argument];
    if (argument)
      state.inheritHome(result, argument);
    switch (from.alias) {
    case Summary::Alias::Never:
      return {};
    case Summary::Alias::Fresh:
      return from.readOnly ? places.constant(type) : state.newBuffer(type);
    case Summary::Alias::Same:
      state.choices.values.edit(result).forwarded = argument;
      return state.worksOn[argument];
    case Summary::Alias::Within:
      return partOrClone(state.worksOn[argument], from.readOnly);
    default:
      const PlaceId place = partOrClone(groups[from.group], from.readOnly);
      if (from.readOnly)
        places.mark(place, {.isForeign = true});
      return place;
    }
  }

  /// A deallocation pass clones a result that the callee does not own.
  PlaceId partOrClone(PlaceId place, bool readOnly) {
    return places.within(place, readOnly, place && places.bufferOf(place).isVisible);
  }

  WalkState &state;
  const Tables &tables;
  Survey &survey;
  Places &places;
  Table<Summary::GroupId, PlaceId> groups;
  SparseTable<BufferId, BufferNote> notes;
  std::uint32_t stamp = 0;
};

} // namespace bufinfer::planning
