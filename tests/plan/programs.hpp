// More ops for the programs that tests hand to the planner: branches, plain loops, and buffers.
#pragma once

#include "bufinfer/plan.hpp"
#include "plan/fixture.hpp"

namespace bufinfer::test {

struct Programs : Described {
  // Windows of a `vec`.
  static constexpr Axis kLow{0, 4};
  static constexpr Axis kMiddle{2, 4};
  static constexpr Axis kHigh{4, 4};

  /// A new `vec` that is an elementwise function of `input`.
  void elementwise(Name result, Name input) {
    op("negate", {input}, {{result, vec}}).readElementwise(0);
  }

  /// Ends a block with a branch to any one of `targets`.
  void jump(Names targets) {
    OpDescriber &made = op("jump" + std::to_string(++numJumps), {});
    for (Name target : targets)
      made.branchTo(token(target));
  }
  /// Loops that carry nothing.
  void repeat(Name counter, Body body) { plainLoop(Runs::Repeatedly, counter, body); }
  void threads(Name counter, Body body) { plainLoop(Runs::InParallel, counter, body); }

  /// `@g` returns one of its two arguments.
  void eitherFunction() {
    function("g", {{"%one", vec}, {"%other", vec}}, {vec}, [&] {
      branch(
          "%either", vec, [&] { yield("%one", "%either"); }, [&] { yield("%other", "%either"); });
      returns({"%either"});
    });
  }

  /// A writable tensor in the buffer `memory`.
  void wrap(Name result, Name memory, bool exclusive = true) {
    op("wrap", {memory}, {{result, vec}}).fromMemory(0, 0, true, exclusive);
  }
  /// The buffer of `tensor`, only to be read.
  void expose(Name result, Name tensor) {
    op("expose", {tensor}, {{result, buffer}}).expose(0, 0, false);
  }
  /// The program's one global.
  void global(Name result) { op("global", {}, {{result, buffer}}).global(0, token("global")); }
  void load(Name memory) { op("load", {memory}).read(0); }
  void store(Name memory) { op("store", {memory}).write(0, kNone, Contents::Kept); }
  void takeAddress(Name memory) {
    OpDescriber &made = op("address", {memory});
    made.ignore(0);
    made.escape(0);
  }

private:
  void plainLoop(Runs runs, Name counter, Body body) {
    op("for " + counter, {});
    region(runs, [&] {
      describer.counter(token(counter), 1);
      body();
    });
  }

  unsigned numJumps = 0;
};

} // namespace bufinfer::test
