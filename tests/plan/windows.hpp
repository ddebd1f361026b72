// Random windows of a small matrix, each with its elements written out, to test proofs against.
#pragma once

#include "bufinfer/plan/survey/geometry.hpp"
#include "plan/fixture.hpp"

#include <bitset>
#include <random>

namespace bufinfer::test {

struct RandomWindows : Described {
  static constexpr std::size_t kSide = 24;
  static constexpr std::size_t kWindows = 120;
  using Elements = std::bitset<kSide * kSide>;

  /// Some offsets count from the symbol `i`, if `hasSymbols`.
  explicit RandomWindows(bool hasSymbols = false) {
    const auto randomAxis = [&] {
      const auto first = std::int64_t(below(10));
      return Axis{hasSymbols && below(2) == 0 ? at("i", first) : Term(first),
                  1 + std::int64_t(below(4)), 1 + std::int64_t(below(3))};
    };
    function("f", {{"%m", context.tensor({kSide, kSide}, f32)}}, {}, [&] {
      symbol("i");
      for (std::size_t n = 0; n < kWindows; ++n) {
        axes.push_back({randomAxis(), randomAxis()});
        slice("%" + std::to_string(n), "%m", axes.back());
      }
      returns();
    });
    const planning::Tables &tables = description().tables();
    timeline = std::make_unique<planning::Timeline>(tables);
    geometry = std::make_unique<planning::Geometry>(tables, *timeline);
    for (const planning::WindowId window : tables.windows.ids())
      parts.push_back(geometry->partOf(window));
  }

  std::size_t below(std::size_t bound) { return random() % bound; }

  /// Of window `n`, where the symbol is `i`, which is at most 4.
  Elements elementsOf(std::size_t n, std::int64_t i = 0) const {
    const auto position = [&](const Axis &axis, std::int64_t step) {
      return std::size_t((axis.offset.symbol ? i : 0) + axis.offset.constant +
                         (step * axis.stride.constant));
    };
    Elements all;
    for (std::int64_t row = 0; row < axes[n][0].size.constant; ++row)
      for (std::int64_t column = 0; column < axes[n][1].size.constant; ++column)
        all.set((position(axes[n][0], row) * kSide) + position(axes[n][1], column));
    return all;
  }

  bool areApart(planning::PartId a, planning::PartId b) const {
    return areDisjoint(geometry->boundsOf(a), geometry->boundsOf(b));
  }

  std::mt19937 random{1}; // NOLINT(*-msc32-c, *-msc51-cpp, *-random-generator-seed)
  std::vector<std::vector<Axis>> axes;
  std::vector<planning::PartId> parts;
  std::unique_ptr<planning::Timeline> timeline;
  std::unique_ptr<planning::Geometry> geometry;
};

} // namespace bufinfer::test
