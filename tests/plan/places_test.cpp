// The forest of places, and the index of the reads that are pending in it.
#include "bufinfer/plan/placement/read_index.hpp"
#include "plan/windows.hpp"

namespace bufinfer::test {
namespace {

struct SomePlaces : RandomWindows {
  using PlaceId = planning::PlaceId;

  planning::Places places{*geometry};
  const PlaceId a = places.add({});
  const PlaceId b = places.add({});
  const PlaceId c = places.add({});

  planning::PartId partThat(const std::function<bool(planning::PartId)> &holds) const {
    const auto found = std::find_if(parts.begin(), parts.end(), holds);
    REQUIRE(found != parts.end());
    return *found;
  }
};

TEST_CASE_METHOD(SomePlaces, "a place overlaps its ancestors, and the siblings that it may meet") {
  const auto far = partThat([&](auto part) { return areApart(part, parts[0]); });
  const auto near =
      partThat([&](auto part) { return part != parts[0] && !areApart(part, parts[0]); });
  const PlaceId window = places.window(a, parts[0]);
  const PlaceId deep = places.within(window);
  CHECK(places.window(a, parts[0]) == window);
  CHECK((places.overlap(deep, a) && places.overlap(a, deep)));
  CHECK(places.overlap(deep, places.window(a, near)));
  CHECK(!places.overlap(deep, places.window(a, far)));
  CHECK(!places.overlap(deep, places.window(b, parts[0])));

  const PlaceId rest = places.rest(a, places.holes.only(parts[0]));
  CHECK(!places.overlap(deep, rest));
  CHECK(places.overlap(places.window(a, far), rest));
  // Windows of another shape count other elements.
  CHECK(places.overlap(window, places.window(places.reshaped(a, matrix), far)));
}

TEST_CASE_METHOD(SomePlaces, "a vague place overlaps its sources, which stay apart") {
  const PlaceId either = places.anywhere({a, b});
  CHECK((places.overlap(either, a) && places.overlap(either, b)));
  CHECK(!places.overlap(a, b));
  CHECK(!places.overlap(either, c));
  const PlaceId share = places.share(either);
  CHECK(places.overlap(share, a));
  CHECK(!places.overlap(share, places.share(either)));

  places.mark(a, {.isWritten = true});
  CHECK((places.marksOf(either).isWritten && !places.marksOf(b).isWritten));
  places.mark(either, {.isWritten = true});
  CHECK((places.marksOf(b).isWritten && !places.marksOf(c).isWritten));
}

TEST_CASE_METHOD(SomePlaces, "what is or may be a part of a constant is not writable") {
  const PlaceId fixed = places.constant(matrix);
  CHECK(!places.isWritable(places.window(fixed, parts[0])));
  CHECK(!places.isWritable(places.anywhere({a, fixed})));
  CHECK(places.isWritable(a));
}

TEST_CASE_METHOD(SomePlaces, "a reshape coincides with its source, and some view does not") {
  const PlaceId whole = places.add({}, {.shape = matrix});
  const PlaceId flat = places.reshaped(whole, context.tensor({64}, f32));
  CHECK(places.coincide(flat, whole));
  CHECK(places.reshaped(flat, matrix) == whole);
  CHECK(!places.coincide(places.within(whole), whole));
  CHECK(!places.coincide(a, b));
}

TEST_CASE_METHOD(SomePlaces, "after their loops, iter_args are what they turned out to be") {
  const PlaceId part = places.within(c, true);
  places.settle(c, b);
  places.settle(b, a);
  CHECK(places.resolve(c) == a);
  CHECK(places.overlap(places.resolve(part), a));
  CHECK(!places.isWritable(places.resolve(part)));
}

/// Places and reads that are made at random, with the reads also in a plain list.
struct RandomReads : SomePlaces {
  using Read = planning::ReadIndex::Read;

  /// Most are windows of a few parents, so that long lists of siblings come about.
  PlaceId anyPlace() { return all[below(all.size())]; }
  PlaceId newPlace() {
    PlaceId parent = below(3) == 0 ? anyPlace() : all[below(3)];
    parent = places[parent].holes ? a : parent;
    const planning::PartId part = parts[below(parts.size())];
    switch (below(40)) {
    case 0:
      return places.add({});
    case 1:
      return places.anywhere({parent, anyPlace()});
    case 2:
      return places.within(parent);
    case 3:
      return places.share(parent);
    case 4:
      return places.rest(parent, places.holes.only(part));
    default:
      return places.window(parent, part);
    }
  }

  bool conflicts(const Read &read, PlaceId written) const {
    return read.until.first > now.first && read.until.second > now.second &&
           places.overlap(written, read.place);
  }

  std::vector<PlaceId> all{a, b, c};
  std::vector<Read> reads;
  planning::Moment now;
};

TEST_CASE("the index of reads finds a conflict exactly where a list does") {
  std::array<std::size_t, 2> outcomes{};
  for (unsigned seed = 0; seed < 20; ++seed) {
    RandomReads r;
    r.random.seed(seed);
    planning::ReadIndex index(r.places);
    const auto upTo = [&](std::size_t bound) { return std::uint32_t(r.below(bound)); };
    for (std::uint32_t step = 1; step < 300; ++step) {
      index.advance(r.now = {step, upTo(100)});
      const planning::PlaceId place = r.all.emplace_back(r.newPlace());
      const planning::Moment until{step + upTo(r.places[place].part ? 10 * (seed + 1) : 5),
                                   upTo(130)};
      r.reads.push_back({place, until, {step - 1}});
      index.add(r.reads.back());

      const planning::PlaceId written = r.anyPlace();
      if (r.places[written].holes) // The rest of a place is only ever read.
        continue;
      const planning::UseId found = index.find(written);
      const auto conflicts = [&](const auto &read) { return r.conflicts(read, written); };
      INFO("seed " << seed << ", step " << step);
      REQUIRE(bool(found) == std::any_of(r.reads.begin(), r.reads.end(), conflicts));
      REQUIRE((!found || conflicts(r.reads[found.index])));
      ++outcomes[found ? 1 : 0];
    }
  }
  CHECK((outcomes[0] > 500 && outcomes[1] > 500));
}

TEST_CASE_METHOD(SomePlaces, "a read that is taken is gone") {
  planning::ReadIndex index(places);
  index.add({places.window(a, parts[0]), {9, 9}, {7}});
  CHECK(!index.take(b).cause);
  CHECK(index.take(a).cause == planning::UseId{7});
  CHECK(!index.find(a));
}

} // namespace
} // namespace bufinfer::test
