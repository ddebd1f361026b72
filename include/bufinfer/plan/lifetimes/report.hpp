// What each function allocates and holds, in words and as JSON.
#pragma once

#include "bufinfer/plan/lifetimes/lifetimes.hpp"
#include "bufinfer/support/compiled.hpp"
#include "bufinfer/support/json.hpp"

namespace bufinfer {

/// A line for each function that holds any buffer, and one for each buffer that is alive at its
/// peak.
BUFINFER_API std::string memoryText(const Lifetimes &lifetimes);

/// An array with an object for each function that has a body.
BUFINFER_API void writeMemory(JsonWriter &json, const Lifetimes &lifetimes);

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

namespace bufinfer {

namespace planning::lifetimes {

/// As in `512 B` and `1.5 MiB`.
inline std::string spellBytes(std::int64_t bytes) {
  if (bytes < 1024)
    return detail::concat({bytes, " B"});
  unsigned power = 1;
  while (power < 4 && bytes >> (10 * (power + 1)) != 0)
    ++power;
  const std::int64_t tenths = (((bytes >> (10 * (power - 1))) * 10) + 512) / 1024;
  const std::string fraction = tenths % 10 == 0 ? "" : detail::concat({".", tenths % 10});
  return detail::concat(
      {tenths / 10, fraction, " ", std::string_view("KMGT").substr(power - 1, 1), "iB"});
}

inline std::string nameOf(const Tables &program, const BufferLife &buffer) {
  const ValueId value = program.valueByToken.lookup(buffer.value);
  return value ? program.nameOf(value) : "a buffer";
}

inline std::string nameOfFunction(const Tables &program, Token function) {
  if (!function)
    return "the top level";
  return program.naming.functionName
             ? program.naming.functionName(function)
             : detail::concat({"function #", program.functionByToken.lookup(function).index});
}

inline bool isAliveAtPeak(const FunctionMemory &memory, const BufferLife &buffer) {
  return buffer.bytes != kDynamic && buffer.start <= memory.peakTime &&
         memory.peakTime <= buffer.end;
}

/// Largest first.
inline Vector<const BufferLife *> aliveAtPeak(const FunctionMemory &memory) {
  Vector<const BufferLife *> alive;
  for (const BufferLife &buffer : memory.buffers)
    if (isAliveAtPeak(memory, buffer))
      alive.push_back(&buffer);
  stableSort(alive.begin(), alive.end(),
             [](const BufferLife *a, const BufferLife *b) { return a->bytes > b->bytes; });
  return alive;
}

inline std::size_t countUnsized(const FunctionMemory &memory) {
  return static_cast<std::size_t>(
      std::count_if(memory.buffers.begin(), memory.buffers.end(),
                    [](const BufferLife &buffer) { return buffer.bytes == kDynamic; }));
}

inline std::string summaryOf(const Tables &program, const FunctionMemory &memory) {
  const std::size_t unsized = countUnsized(memory);
  return detail::concat(
      {nameOfFunction(program, memory.function), ": ", spellBytes(memory.allocatedBytes), " in ",
       memory.numAllocations, memory.numAllocations == 1 ? " allocation" : " allocations",
       ", peak ", spellBytes(memory.peakBytes),
       memory.calleeAtPeak ? " in a call of " + nameOfFunction(program, memory.calleeAtPeak) : "",
       unsized == 0 ? "" : detail::concat({", not counting ", unsized, " of unknown size"})});
}

} // namespace planning::lifetimes

BUFINFER_API std::string memoryText(const Lifetimes &lifetimes) {
  using namespace planning::lifetimes;
  const planning::Tables &program = lifetimes.schedule().description.tables();
  std::string out;
  for (const FunctionMemory &memory : lifetimes.memory()) {
    if (memory.buffers.empty() && memory.numAllocations == 0)
      continue;
    out += "memory of " + summaryOf(program, memory) + '\n';
    for (const BufferLife *buffer : aliveAtPeak(memory))
      out += detail::concat({"  alive at the peak: ", nameOf(program, *buffer), ", ",
                             spellBytes(buffer->bytes), "\n"});
  }
  return out;
}

BUFINFER_API void writeMemory(JsonWriter &json, const Lifetimes &lifetimes) {
  using namespace planning::lifetimes;
  const planning::Tables &program = lifetimes.schedule().description.tables();
  json.beginArray();
  for (const FunctionMemory &memory : lifetimes.memory()) {
    json.newline().beginObject().key("function").string(nameOfFunction(program, memory.function));
    json.key("allocations").number(memory.numAllocations);
    json.key("allocatedBytes").number(memory.allocatedBytes);
    json.key("peakBytes").number(memory.peakBytes);
    json.key("unsizedBuffers").number(static_cast<std::int64_t>(countUnsized(memory)));
    json.key("aliveAtPeak").beginArray();
    for (const BufferLife *buffer : aliveAtPeak(memory))
      json.beginObject()
          .key("value")
          .string(nameOf(program, *buffer))
          .key("bytes")
          .number(buffer->bytes)
          .endObject();
    json.endArray().endObject();
  }
  json.endArray();
}

} // namespace bufinfer

#endif
