// Compares what two threads of a parallel loop have done.
#pragma once

#include "bufinfer/plan/check/op_runner.hpp"

namespace bufinfer::planning::check {

/// One run of a parallel region: its part of the log, and the windows that it inserts.
struct Thread {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Vector<Claim> claims{};
};

/// The program promises that its threads insert disjoint windows into each shared output.
inline bool areApartByPromise(const Places &places, const Thread &one, PlaceId ours,
                              const Thread &other, PlaceId theirs) {
  for (const Claim &our : one.claims)
    if (places.covers(our.place, ours))
      for (const Claim &their : other.claims)
        if (their.output == our.output && places.covers(their.place, theirs))
          return true;
  return false;
}

/// Objects if a write of `writer` meets anything that `other` does. What the host does to its own
/// buffers is the program's affair.
inline void checkRaces(const Memory &memory, const Thread &writer, const Thread &other,
                       Verdict &verdict) {
  for (std::uint32_t i = writer.begin; i < writer.end; ++i) {
    const Access &write = memory.log[i];
    for (std::uint32_t k = other.begin; write.writes && k < other.end; ++k) {
      const Access &access = memory.log[k];
      if (!(write.isHosts && access.isHosts) && memory.hits(write, access.place) &&
          !areApartByPromise(memory.places, writer, write.place, other, access.place))
        return verdict.object(
            access.op,
            {access.writes ? "writes" : "reads", " memory that another thread may write"}, write.op,
            {"writes it there"});
    }
  }
}

} // namespace bufinfer::planning::check
