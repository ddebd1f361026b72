// What is proved about windows and sets of them, against their elements and against plain lists.
#include "bufinfer/plan/placement/holes.hpp"
#include "plan/programs.hpp"
#include "plan/windows.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("what geometry says of two windows is true of their elements") {
  const RandomWindows w(true);
  std::size_t disjoint = 0;
  std::size_t covered = 0;
  for (std::int64_t i = 0; i <= 4; ++i) {
    std::vector<RandomWindows::Elements> elements(w.parts.size());
    for (std::size_t n = 0; n < w.parts.size(); ++n)
      elements[n] = w.elementsOf(n, i);
    for (std::size_t a = 0; a < w.parts.size(); ++a)
      for (std::size_t b = 0; b < w.parts.size(); ++b) {
        const bool isApart = w.areApart(w.parts[a], w.parts[b]);
        const bool covers = a != b && w.geometry->covers(w.parts[a], w.parts[b]);
        const RandomWindows::Elements common = elements[a] & elements[b];
        if ((isApart && common.any()) || (covers && common != elements[b]))
          FAIL("windows " << a << " and " << b << ", where i is " << i);
        disjoint += isApart ? 1 : 0;
        covered += covers ? 1 : 0;
      }
  }
  CHECK((disjoint > 0 && covered > 0));
}

TEST_CASE("it misses nothing about windows with constant offsets and one stride") {
  const RandomWindows w;
  const auto hasSameStrides = [&](std::size_t a, std::size_t b) {
    return w.axes[a][0].stride == w.axes[b][0].stride && w.axes[a][1].stride == w.axes[b][1].stride;
  };
  for (std::size_t a = 0; a < w.parts.size(); ++a)
    for (std::size_t b = 0; b < a; ++b)
      if (hasSameStrides(a, b))
        REQUIRE(w.areApart(w.parts[a], w.parts[b]) == (w.elementsOf(a) & w.elementsOf(b)).none());
}

TEST_CASE_METHOD(Programs, "windows are compared in normal form, and with their loop's step") {
  function("f", {{"%t", vec}}, {}, [&] {
    repeat("i", [&] {
      describer.linear(token("next"), token("i"), 1, 1);
      describer.linear(token("twice"), token("i"), 2, 0);
      slice("%next", "%t", {Axis{at("next"), 1}});
      slice("%plus", "%t", {Axis{at("i", 1), 1}});
      slice("%wide", "%t", {Axis{at("i"), 2}});
      slice("%pair", "%t", {Axis{at("twice"), 2}});
      slice("%back", "%t", {Axis{7, 8, -1}});
      slice("%all", "%t", {Axis{0, 8}});
    });
    returns();
  });
  const planning::Tables &tables = description().tables();
  const planning::Timeline timeline(tables);
  planning::Geometry geometry(tables, timeline);
  const auto part = [&](Name name) { return geometry.partOf(tables[valueId(name)].window); };
  const planning::EventId inside = timeline.startOf(opId("%all"));
  const planning::LoopId loop = timeline[inside].loop;
  CHECK(part("%next") == part("%plus"));
  CHECK(geometry.isPrivateToEachRun(part("%next"), loop));
  CHECK(geometry.isPrivateToEachRun(part("%pair"), loop));
  CHECK(!geometry.isPrivateToEachRun(part("%wide"), loop));
  CHECK(!geometry.isPrivateToEachRun(part("%all"), loop));
  CHECK(geometry.isFixed(part("%wide"), inside, {}));
  CHECK(!geometry.isFixed(part("%wide"), inside, loop));
  CHECK(geometry.isWhole(part("%all"), vec, vec));
  CHECK(!geometry.isWhole(part("%back"), vec, vec));
}

TEST_CASE("a set of parts finds what a list finds") {
  RandomWindows w(true);
  planning::PartSets<std::size_t> sets(*w.geometry);
  planning::PartSet set;
  std::map<planning::PartId, std::size_t> list;
  for (std::size_t step = 0; step < 600; ++step) {
    if (const planning::PartId part = w.parts[w.below(w.parts.size())]; w.below(3) == 0) {
      sets.erase(set, part);
      list.erase(part);
    } else {
      sets.insert(set, part, step);
      list[part] = step;
    }
    const planning::PartId wanted = w.parts[w.below(w.parts.size())];
    std::map<planning::PartId, std::size_t> found;
    sets.find(set, w.geometry->boundsOf(wanted), [&](planning::PartId part, std::size_t payload) {
      found[part] = payload;
      return false;
    });
    auto expected = list;
    std::erase_if(expected, [&](const auto &entry) { return w.areApart(entry.first, wanted); });
    REQUIRE((found == expected));
  }
}

TEST_CASE("a part is covered by the holes from a given one on, in short lists and in long ones") {
  RandomWindows w;
  planning::Holes holes(*w.geometry);
  for (const std::size_t size : {1U, 5U, 8U, 9U, 40U}) {
    std::vector<planning::PartId> list(size);
    for (planning::PartId &part : list)
      part = w.parts[w.below(30)];
    const planning::HoleId first = holes.add(list);
    for (std::uint32_t from = 0; from < size; ++from)
      for (const planning::PartId part : w.parts) {
        const auto holds = [&](planning::PartId hole) { return w.geometry->covers(hole, part); };
        REQUIRE(holes.cover({first.index + from}, part) ==
                std::any_of(list.begin() + from, list.end(), holds));
      }
  }
  const planning::HoleId single = holes.only(w.parts[0]);
  CHECK(holes.only(w.parts[0]) == single);
}

} // namespace
} // namespace bufinfer::test
