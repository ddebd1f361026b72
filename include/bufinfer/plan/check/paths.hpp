// Chooses the paths that the checker runs. It never takes one twice, so it takes them all where
// they are few. Elsewhere it chooses by a seed, and favours what no path has chosen yet.
#pragma once

#include "bufinfer/plan/tables.hpp"
#include "bufinfer/support/short_text.hpp"

namespace bufinfer::planning::check {

class Paths {
public:
  /// What there is to choose at an op.
  enum class Question : std::uint8_t { Successor, Branch, Operand, Region, Trips, Counter };

  /// Starts on the paths of another function.
  void restart(std::uint64_t seed) {
    forks.reset(1);
    at = {0};
    taken.fill(false);
    state = seed;
  }

  /// One of `options` numbers, from 0 on.
  std::uint32_t choose(OpId op, Question question, std::uint32_t options) {
    if (options <= 1)
      return 0;
    if (forks[at].children.empty()) {
      const ForkId first = forks.next();
      for (std::uint32_t i = 0; i < options; ++i)
        forks.add({.parent = at});
      forks[at].children = {first, forks.next()};
    }
    const IdRange<ForkId> children = forks[at].children;
    assert(children.size() == options && "the same choices lead to the same question");
    const std::uint64_t site = detail::mixHash(op.index, std::uint64_t(question) << 32U);
    const auto wasTaken = [&](std::uint32_t option) -> bool & {
      return taken[detail::mixHash(site, option) % taken.size()];
    };
    state = detail::mixHash(state, site) + 1;
    std::uint32_t chosen = kNone;
    for (std::uint32_t i = 0; i < options && (chosen == kNone || wasTaken(chosen)); ++i) {
      const auto option = static_cast<std::uint32_t>(((state >> 8U) + i) % options);
      if (!forks[children[option]].isFinished && (chosen == kNone || !wasTaken(option)))
        chosen = option;
    }
    wasTaken(chosen) = true;
    at = children[chosen];
    return chosen;
  }

  /// Ends a path. False if there is no other.
  bool next() {
    for (; at && areAllFinished(forks[at].children); at = forks[at].parent)
      forks[at].isFinished = true;
    at = {0};
    return !forks[at].isFinished;
  }

private:
  struct Fork;
  using ForkId = Id<Fork>;

  /// The choices so far, as a node of the tree of all paths.
  struct Fork {
    ForkId parent{};
    IdRange<ForkId> children{};
    bool isFinished = false; ///< Every path through it has been run.
  };

  bool areAllFinished(IdRange<ForkId> some) const {
    for (const ForkId fork : some)
      if (!forks[fork].isFinished)
        return false;
    return true;
  }

  Table<ForkId, Fork> forks;
  ForkId at;
  std::array<bool, 4096> taken{}; ///< By a hash: a collision only loses a preference.
  std::uint64_t state = 0;
};

} // namespace bufinfer::planning::check
