// The order of blocks and the two clocks, against reachability that is found by brute force.
#include "bufinfer/plan/timeline.hpp"
#include "plan/programs.hpp"

#include <random>

namespace bufinfer::test {
namespace {

/// A function whose blocks branch at random, so that many of its cycles have several entries.
struct RandomBlocks : Programs {
  explicit RandomBlocks(unsigned seed) {
    std::mt19937 random(seed);
    const std::size_t size = 2 + (random() % 11);
    successors.resize(size);
    function("f", {}, {}, [&] {
      for (std::size_t from = 0; from < size; ++from) {
        std::vector<std::string> targets;
        for (std::size_t n = from == 0 ? 2 : random() % 4; n > 0; --n)
          targets.push_back(labelOf(successors[from].emplace_back(1 + (random() % (size - 1)))));
        if (from != 0)
          block(labelOf(from));
        op(labelOf(from), {});
        if (targets.empty())
          returns();
        else
          jump(targets);
      }
    });
    for (std::size_t i = 0; i < size; ++i)
      blocks.push_back(description().tables()[opId(labelOf(i))].block);
  }

  static std::string labelOf(std::size_t index) { return "^" + std::to_string(index); }

  /// Whether a path of one edge or more, all of which `mayTake(from, to)`, joins two blocks.
  template <class Filter> bool reaches(std::size_t start, std::size_t goal, Filter mayTake) const {
    std::vector<bool> seen(successors.size());
    for (std::vector<std::size_t> work{start}; !work.empty();) {
      const std::size_t from = work.back();
      work.pop_back();
      for (const std::size_t to : successors[from])
        if (mayTake(from, to) && !seen[to]) {
          seen[to] = true;
          work.push_back(to);
        }
    }
    return seen[goal];
  }
  bool reaches(std::size_t start, std::size_t goal) const {
    return reaches(start, goal, [](std::size_t, std::size_t) { return true; });
  }
  std::vector<std::size_t> reachable() const {
    std::vector<std::size_t> all{0};
    for (std::size_t i = 1; i < successors.size(); ++i)
      if (reaches(0, i))
        all.push_back(i);
    return all;
  }

  std::vector<std::vector<std::size_t>> successors;
  std::vector<planning::BlockId> blocks;
};

constexpr unsigned kGraphs = 300;

bool isInside(const planning::Loop &loop, planning::EventId event) {
  return loop.start < event && event < loop.end;
}

bool isEarlierOnBoth(planning::Moment a, planning::Moment b) {
  return a.first < b.first && a.second < b.second;
}

TEST_CASE("both lines of blocks hold each reachable block once, in brackets that nest") {
  using Order = planning::BlockOrder;
  for (unsigned seed = 0; seed < kGraphs; ++seed) {
    INFO(seed);
    RandomBlocks graph(seed);
    planning::SparseTable<planning::BlockId, Order::NodeId> scratch;
    const Order order(graph.description().tables(), graph.blocks[0], scratch);
    std::vector<planning::BlockId> expected;
    for (const std::size_t i : graph.reachable())
      expected.push_back(graph.blocks[i]);
    for (const planning::Vector<Order::Piece> *line : {&order.first, &order.second}) {
      std::vector<planning::BlockId> listed;
      std::vector<Order::NodeId> open;
      for (const Order::Piece piece : *line) {
        if (piece.kind == Order::Piece::Kind::Block) {
          listed.push_back(order.blockOf(piece.node));
        } else if (piece.kind == Order::Piece::Kind::CycleStart) {
          open.push_back(piece.node);
        } else {
          REQUIRE((!open.empty() && open.back() == piece.node));
          open.pop_back();
        }
      }
      REQUIRE(open.empty());
      REQUIRE(listed[0] == graph.blocks[0]);
      REQUIRE(std::is_permutation(listed.begin(), listed.end(), expected.begin(), expected.end()));
    }
  }
}

TEST_CASE("an edge leads forwards on both clocks, or back to the head of a cycle around it") {
  for (unsigned seed = 0; seed < kGraphs; ++seed) {
    INFO(seed);
    RandomBlocks graph(seed);
    const planning::Timeline timeline(graph.description().tables());
    for (const std::size_t from : graph.reachable())
      for (const std::size_t to : graph.successors[from]) {
        const planning::EventId source = timeline.startOf(graph.blocks[from]);
        const planning::EventId target = timeline.startOf(graph.blocks[to]);
        const planning::Loop &cycle = timeline.loopAt(target);
        const bool goesRound =
            cycle.depth != 0 && cycle.start.index + 1 == target.index && isInside(cycle, source);
        REQUIRE((goesRound || isEarlierOnBoth(timeline.at(source), timeline.at(target))));
      }
  }
}

TEST_CASE("two blocks share a cycle exactly if each leads to the other") {
  for (unsigned seed = 0; seed < kGraphs; ++seed) {
    INFO(seed);
    RandomBlocks graph(seed);
    const planning::Timeline timeline(graph.description().tables());
    const auto outermostOf = [&](std::size_t i) {
      return timeline.outermostSince({0}, timeline.startOf(graph.blocks[i]));
    };
    for (const std::size_t a : graph.reachable())
      for (const std::size_t b : graph.reachable())
        REQUIRE((outermostOf(a) && outermostOf(a) == outermostOf(b)) ==
                (graph.reaches(a, b) && graph.reaches(b, a)));
  }
}

TEST_CASE("a cycle's last exit is later than each block that can leave it without going round") {
  for (unsigned seed = 0; seed < kGraphs; ++seed) {
    INFO(seed);
    RandomBlocks graph(seed);
    const planning::Timeline timeline(graph.description().tables());
    const auto eventOf = [&](std::size_t i) { return timeline.startOf(graph.blocks[i]); };
    for (const std::size_t from : graph.reachable())
      for (planning::LoopId id = timeline[eventOf(from)].loop; id; id = timeline[id].parent) {
        const planning::Loop &cycle = timeline[id];
        const auto staysOffHead = [&](std::size_t a, std::size_t b) {
          return isInside(cycle, eventOf(a)) && eventOf(b).index != cycle.start.index + 1;
        };
        // A branch to the head of an outer cycle ends the life of all that this one defines.
        for (const std::size_t to : graph.reachable())
          if (eventOf(to) > cycle.end && graph.reaches(from, to, staysOffHead))
            REQUIRE(isEarlierOnBoth(timeline.at(eventOf(from)), cycle.lastExit));
      }
  }
}

TEST_CASE_METHOD(Programs, "the clocks disagree on ops that exclude each other") {
  function("f", {}, {}, [&] {
    op("before", {}), op("if", {});
    region(Runs::Once, [&] { op("then", {}); });
    region(Runs::Once, [&] { op("else", {}); });
    jump({"^left", "^right"});
    block("^left"), op("left", {}), jump({"^end"});
    block("^right"), op("right", {}), jump({"^end"});
    block("^unreachable"), op("never", {}), jump({"^end"});
    block("^end"), op("after", {}), returns();
  });
  const planning::Timeline timeline(description().tables());
  const auto precedes = [&](Name a, Name b) {
    return isEarlierOnBoth(timeline.at(timeline.startOf(opId(a))),
                           timeline.at(timeline.startOf(opId(b))));
  };
  for (const std::string middle : {"then", "else", "left", "right"})
    CHECK((precedes("before", middle) && precedes(middle, "after")));
  CHECK((precedes("then", "right") && precedes("else", "left")));
  CHECK(!(precedes("then", "else") || precedes("else", "then")));
  CHECK(!(precedes("left", "right") || precedes("right", "left")));
  CHECK(!timeline.startOf(opId("never")));
}

} // namespace
} // namespace bufinfer::test
