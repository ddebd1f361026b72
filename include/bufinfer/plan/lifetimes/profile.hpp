// How many bytes a function holds at each time.
#pragma once

#include "bufinfer/plan/lifetimes/findings.hpp"
#include "bufinfer/plan/lifetimes/range_tree.hpp"

namespace bufinfer::planning::lifetimes {

/// The bytes in use at each time of a function, from its start on, if every buffer lives no longer
/// than it must. The peaks of its callees must be known.
inline Vector<std::int64_t> bytesInUse(const Findings &found, FunctionId function,
                                       bool withArenas = true) {
  const Interval whole = found.clock[found.program[function].body];
  Vector<std::int64_t> bytes(whole.end - whole.start + std::size_t{2});
  const auto add = [&](Interval life, std::int64_t size) {
    bytes[life.start - whole.start] += size;
    bytes[life.end - whole.start + 1] -= size;
  };
  for (const RootId id : found.owners[function.index])
    if (const Storage &storage = found.storage[id];
        !storage.isUnused && (storage.arena == kNone ? storage.owns != Owns::Never : withArenas))
      add(found.ownership.lives[id], std::max<std::int64_t>(found.bytesOf(id), 0));
  for (const OpId op : found.program[function].ops)
    if (const FunctionId callee = found.program[op].callee)
      add({found.clock[op].start, found.clock[op].start},
          std::min(found.memory[callee].peakBytes, kMostBytes));
  for (std::uint32_t time = 1; time < bytes.size(); ++time)
    bytes[time] += bytes[time - 1];
  bytes.pop_back();
  return bytes;
}

/// Lets buffers be held for longer than they must, wherever that stays below the function's peak.
class Budget {
public:
  Budget() = default;
  Budget(const Findings &found, FunctionId function)
      : origin(found.clock[found.program[function].body].start) {
    const Vector<std::int64_t> bytes = bytesInUse(found, function);
    most = *std::max_element(bytes.begin(), bytes.end());
    tree = RangeTree<Add>(bytes);
  }

  std::int64_t peak() const { return most; }

  void hold(Interval time, std::int64_t bytes) {
    if (time.start <= time.end)
      tree.change(time.start - origin, time.end - origin, bytes);
  }
  bool hasRoom(Interval time, std::int64_t bytes) const {
    return time.start > time.end ||
           tree.greatest(time.start - origin, time.end - origin) + bytes <= most;
  }

  bool tryHold(Interval time, std::int64_t bytes) {
    const bool fits = hasRoom(time, bytes);
    if (fits)
      hold(time, bytes);
    return fits;
  }

private:
  Time origin = 0;
  std::int64_t most = 0;
  RangeTree<Add> tree;
};

} // namespace bufinfer::planning::lifetimes
