// Times a piece of work in process.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace benchmark {

/// Median seconds, by phase.
using Times = std::map<std::string, double>;

/// The median time of `work` over a fifth of a second, or one run if that takes longer. Each run
/// gets a new `prepare()`. Neither that nor destroying what `work` returns is timed.
template <class Prepare, class Work> double median(const Prepare &prepare, const Work &work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> runs;
  for (const auto end = Clock::now() + std::chrono::milliseconds(200);
       runs.empty() || (Clock::now() < end && runs.size() < 999);) {
    auto input = prepare();
    const auto start = Clock::now();
    const auto kept = work(input);
    asm volatile("" : : "g"(&kept) : "memory"); // The optimizer must not drop the work.
    runs.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(runs.begin(), runs.end());
  return runs[runs.size() / 2];
}

template <class Work> double median(const Work &work) {
  return median([] { return 0; }, [&](int) { return work(); });
}

/// The phases `parse`, `types` and `bufferize` of MLIR, if it is linked in.
Times timeMlir(const std::string &text);

} // namespace benchmark
