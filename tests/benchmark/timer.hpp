// Times a piece of work in process.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace benchmark {

/// The seconds that `work` takes on a new `prepare()`. Neither that nor destroying what `work`
/// returns is timed.
template <class Prepare, class Work> double once(const Prepare &prepare, const Work &work) {
  using Clock = std::chrono::steady_clock;
  auto input = prepare();
  const auto start = Clock::now();
  const auto kept = work(input);
  asm volatile("" : : "g"(&kept) : "memory"); // The optimizer must not drop the work.
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The median over a fifth of a second, or one run if that takes longer.
template <class Prepare, class Work> double median(const Prepare &prepare, const Work &work) {
  std::vector<double> runs;
  for (double total = 0; total < 0.2 && runs.size() < 999;)
    total += runs.emplace_back(once(prepare, work));
  std::sort(runs.begin(), runs.end());
  return runs[runs.size() / 2];
}

template <class Work> double median(const Work &work) {
  return median([] { return 0; }, [&](int) { return work(); });
}

/// The times of the phases of one system on one input.
struct Phases {
  template <class Prepare, class Work>
  void time(const std::string &phase, const Prepare &prepare, const Work &work) {
    if (firstRunOf.empty())
      seconds[phase] = median(prepare, work);
    else if (firstRunOf == phase)
      seconds[phase] = once(prepare, work);
  }
  template <class Work> void time(const std::string &phase, const Work &work) {
    time(phase, [] { return 0; }, [&](int) { return work(); });
  }

  /// If set, only this phase runs, and only once, so that nothing has warmed it up.
  std::string firstRunOf{};
  std::map<std::string, double> seconds{};
};

/// The phases `parse`, `types` and `bufferize` of MLIR, if it is linked in.
void timeMlir(const std::string &text, Phases &phases);

/// Prints how long each way into the library takes on a program of about this many ops.
void timeDoors(std::size_t ops);

} // namespace benchmark
