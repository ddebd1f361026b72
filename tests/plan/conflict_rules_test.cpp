// A small program for each rule that keeps a plan right. Without its rule, the planner makes a plan
// that the checker refuses. The script `mutants` shows that, by switching off one rule at a time.
#include "plan/programs.hpp"

namespace bufinfer::test {
namespace {

struct Rules : Programs {
  /// Plans a function of the tensors `%t` and `%u` and the buffers `%p` and `%q`.
  void check(Body body, bool isRefused = false,
             BoundaryLayout boundary = BoundaryLayout::Identity) {
    function("f", {{"%t", vec}, {"%u", vec}, {"%p", buffer}, {"%q", buffer}}, {}, [&] {
      symbol("k");
      body();
      returns();
    });
    const Result<Plan> plan = makePlan(description(), {.boundary = boundary});
    const Status verdict = plan ? checkPlan(*plan, {.paths = 64}) : Status(Success());
    INFO(plan.error().message << verdict.error().message);
    CHECK(verdict);
    CHECK(!plan == isRefused);
  }

  /// Writes `value`, and reads the result.
  void spoil(Name value) {
    update(value + "'", value);
    read(value + "'");
  }
  void spoilThenRead(Name written, Name later) {
    spoil(written);
    read(later);
  }
  /// A loop that carries `%a` and `%b`, and gives `%r` and `%s`.
  void loopOfTwo(Name first, Name second, Body body) {
    OpDescriber &made = op("for", {first, second}, {{"%r", vec}, {"%s", vec}});
    made.flow(0, token("%a"));
    made.flow(1, token("%b"));
    made.loopResult(0, token("%a"));
    made.loopResult(1, token("%b"));
    region(Runs::Repeatedly, [&] {
      argument("%a", vec);
      argument("%b", vec);
      body();
    });
  }
  void yieldTwo(Name first, Name second) {
    OpDescriber &made = op("yield", {first, second});
    made.flow(0, token("%a"));
    made.flow(1, token("%b"));
  }
  /// An op that overwrites two destinations with elementwise functions of `input`.
  void mapTwice(Name input, Name first, Name second) {
    OpDescriber &made = op("map", {input, first, second}, {{"%r", vec}, {"%s", vec}});
    made.readElementwise(0);
    made.write(1, 0, Contents::Overwritten);
    made.write(2, 1, Contents::Overwritten);
  }
  /// `@g` stores into the global.
  void globalWriter(const std::vector<Parameter> &parameters = {}, Body after = [] {}) {
    function("g", parameters, {}, [&] {
      global("%inner");
      store("%inner");
      after();
      returns();
    });
  }
};

TEST_CASE_METHOD(Rules, "the rules of a write") {
  SECTION("a constant is not written") {
    check([&] { constant("%k", vec), spoil("%k"); });
  }
  SECTION("nor is a view that is read-only") {
    check([&] {
      OpDescriber &made = op("view", {"%t"}, {{"%v", vec}});
      made.someView(0, 0);
      made.readOnly(0);
      spoil("%v");
    });
  }
  SECTION("a later read") {
    check([&] { spoilThenRead("%t", "%t"); });
  }
  SECTION("an elementwise input that is shifted against the output") {
    check([&] {
      slice("%in", "%t", {kLow}), slice("%out", "%t", {kMiddle});
      map("%r", "%in", "%out");
    });
  }
  SECTION("an input that is read in any order") {
    check([&] { op("reverse", {"%t", "%t"}, {{"%r", vec}}).write(1, 0, Contents::Overwritten); });
  }
  SECTION("two outputs") {
    check([&] { mapTwice("%u", "%t", "%t"); });
  }
  SECTION("an elementwise input under the second output") {
    check([&] { mapTwice("%t", "%u", "%t"); });
  }
  SECTION("a source that overlaps its window") {
    check([&] { slice("%s", "%t", {kLow}), insert("%r", "%s", "%t", {kMiddle}), read("%r"); });
  }
  SECTION("such an insert changes its destination") {
    check([&] { slice("%s", "%t", {kLow}), insert("%r", "%s", "%t", {kMiddle}), read("%t"); });
  }
  SECTION("a home whose old contents are still read") {
    check([&] { fresh("%n", half), read("%t"), insert("%r", "%n", "%t", {kLow}), read("%r"); });
  }
  SECTION("a write that must be in place is refused, not copied") {
    check([&] { op("put", {"%u", "%t"}, {{"%r", vec}}).materialize(0, 1, 0), read("%t"); }, true);
  }
}

TEST_CASE_METHOD(Rules, "the rules of ops with regions, and of unknown ops") {
  SECTION("an operand is in use while the regions run") {
    check([&] { op("scan", {"%t"}), region(Runs::Once, [&] { spoil("%t"); }); });
  }
  SECTION("and so is the home of the result") {
    check([&] {
      op("generate", {}, {{"%g", half}});
      region(Runs::Once, [&] { slice("%d", "%t", {kLow}), fill("%w", "%d"); });
      insert("%r", "%g", "%t", {kLow}), read("%r");
    });
  }
  SECTION("the result of a branch may be either side") {
    check([&] {
      branch("%r", vec, [&] { yield("%t", "%r"); }, [&] { yield("%u", "%r"); });
      spoilThenRead("%r", "%u");
    });
  }
  SECTION("an unknown result may be an operand") {
    check([&] { op("unknown", {"%t"}, {{"%r", vec}}).unknown(), spoilThenRead("%t", "%r"); });
  }
  SECTION("it is not written") {
    check([&] { op("unknown", {"%t"}, {{"%r", vec}}).unknown(), spoil("%r"); });
  }
  SECTION("nor is an unknown argument") {
    check([&] {
      op("unknown", {"%t"}).ignore(0);
      region(Runs::Once, [&] { argument("%a", vec), spoil("%a"); });
    });
  }
}

TEST_CASE_METHOD(Rules, "the rules of what is still to be read") {
  const Axis own{at("i"), 1};
  SECTION("a read in a loop comes again") {
    check([&] { repeat("i", [&] { read("%t"), fill("%w", "%t"); }); });
  }
  SECTION("a window that moves with a loop may come to what was written") {
    check([&] {
      repeat("i", [&] {
        slice("%s", "%t", {Axis{at("i", 1), 2}}), read("%s");
        slice("%d", "%t", {Axis{at("i", 2), 1}}), fill("%w", "%d");
      });
    });
  }
  SECTION("this run's chunk is still to be read") {
    check([&] {
      repeat("i", [&] {
        slice("%d", "%t", {own}), fill("%w", "%d");
        slice("%s", "%t", {own}), read("%s");
      });
    });
  }
  SECTION("the chunks of later runs are") {
    check([&] {
      repeat("i", [&] {
        slice("%s", "%t", {own}), read("%s");
        slice("%d", "%t", {Axis{at("i", 1), 1}}), fill("%w", "%d");
      });
    });
  }
  SECTION("an insert reads the rest of its destination") {
    check([&] {
      slice("%d", "%t", {kLow}), fill("%w", "%d");
      insert("%r", "%w", "%t", {kHigh}), read("%r");
    });
  }
  SECTION("in the next run, that rest holds this run's window") {
    check([&] {
      repeat("i", [&] {
        slice("%d", "%t", {own}), fill("%w", "%d");
        insert("%r", "%w", "%t", {own}), read("%r");
      });
    });
  }
  SECTION("a chain of inserts ends where a result has another reader") {
    check([&] {
      slice("%d", "%t", {kHigh}), fill("%w", "%d"), fresh("%n", half);
      insert("%a", "%n", "%t", {kLow}), insert("%b", "%w", "%a", {kHigh});
      read("%a"), read("%b");
    });
  }
  SECTION("a value of a cycle is read on the way out") {
    check([&] {
      jump({"^again"}), block("^again"), fresh("%n", vec), spoil("%n");
      jump({"^again", "^end"}), block("^end"), read("%n");
    });
  }
  SECTION("and after it") {
    check([&] {
      jump({"^again"}), block("^again"), fresh("%n", vec);
      jump({"^again", "^end"}), block("^end"), spoilThenRead("%n", "%n");
    });
  }
}

TEST_CASE_METHOD(Rules, "the rules of loops") {
  const auto updating = [&](Name yielded) {
    return [this, yielded] { spoil("%a"), yield(yielded, "%a"); };
  };
  SECTION("a loop that writes takes its init as a write does") {
    check([&] { loop("%r", "%a", "%t", updating("%a'")), read("%t"); });
  }
  SECTION("two inits are kept apart") {
    check(
        [&] { loopOfTwo("%t", "%t", [&] { spoilThenRead("%a", "%b"), yieldTwo("%a'", "%b"); }); });
  }
  SECTION("the body does not write an init") {
    check(
        [&] { loop("%r", "%a", "%t", [&] { fill("%w", "%t"), read("%a"), yield("%a", "%a"); }); });
  }
  SECTION("a borrowed iter_arg is no home") {
    check([&] {
      fresh("%n", vec);
      loop("%r", "%a", "%n", [&] { elementwise("%e", "%a"), read("%e"), yield("%n", "%a"); });
    });
  }
  SECTION("nor is it a buffer that the loop writes") {
    check(
        [&] { loop("%r", "%a", "%t", [&] { fill("%w", "%u"), read("%a"), yield("%w", "%a"); }); });
  }
  SECTION("nor an input that an earlier run has left") {
    check([&] {
      loop("%r", "%a", "%t", [&] {
        fill("%w", "%u"), read("%a");
        op("unknown", {"%w"}, {{"%y", vec}}).unknown(), yield("%y", "%a");
      });
    });
  }
  SECTION("an owned iter_arg is not read-only") {
    check([&] {
      loop("%r", "%a", "%t", [&] {
        spoil("%a"), op("unknown", {"%a'"}, {{"%y", vec}}).unknown(), yield("%y", "%a");
      });
    });
  }
  SECTION("nor from outside") {
    check([&] { loop("%r", "%a", "%t", updating("%u")); });
  }
  SECTION("nor yielded twice") {
    check(
        [&] { loopOfTwo("%t", "%u", [&] { spoilThenRead("%a", "%b"), yieldTwo("%a'", "%a'"); }); });
  }
  SECTION("a result may be a constant that was yielded") {
    check([&] {
      constant("%k", vec), loop("%r", "%a", "%t", [&] { yield("%k", "%a"); }), spoil("%r");
    });
  }
  SECTION("or any other buffer that was") {
    check([&] { loop("%r", "%a", "%t", [&] { yield("%u", "%a"); }), spoilThenRead("%u", "%r"); });
  }
  SECTION("or the init of another iter_arg") {
    check([&] {
      loopOfTwo("%t", "%u", [&] { spoil("%a"), spoil("%b"), yieldTwo("%b'", "%a'"); });
      fill("%w", "%u"), read("%r");
    });
  }
}

TEST_CASE_METHOD(Rules, "the rules of threads") {
  const Axis own{at("i%o"), 1};
  const Type one = context.tensor({1}, f32);
  const auto publishNew = [&] { fresh("%n", one), publish("%n", "%o", {own}); };
  SECTION("threads do not write one buffer") {
    check([&] { threads("i", [&] { fill("%w", "%t"), read("%w"); }); });
  }
  SECTION("nor windows that overlap") {
    check([&] { threads("i", [&] { slice("%d", "%t", {Axis{at("i"), 2}}), fill("%w", "%d"); }); });
  }
  SECTION("nor windows that only the inner of two loops keeps apart") {
    check([&] {
      threads("i", [&] {
        threads("j", [&] { slice("%d", "%t", {Axis{at("j"), 1}}), fill("%w", "%d"); });
      });
    });
  }
  SECTION("nor the chunks of other threads") {
    check([&] {
      threads("i", [&] {
        slice("%d", "%t", {Axis{at("i"), 1}}), fill("%w", "%d");
        slice("%e", "%t", {Axis{at("i", 1), 1}}), fill("%v", "%e");
      });
    });
  }
  SECTION("a write of all of one buffer that must be in place is refused") {
    const auto put = [&] { op("put", {"%t", "%n"}, {{"%r", vec}}).materialize(0, 1, 0); };
    check([&] { empty("%n", vec), threads("i", put); }, true);
  }
  SECTION("a shared output is written") {
    check([&] { forall("%r", "%o", "%t", publishNew), read("%t"); });
  }
  SECTION("a thread may read what another inserts") {
    check([&] { forall("%r", "%o", "%t", [&] { read("%o"), publishNew(); }); });
  }
  SECTION("the original that it then reads is not written") {
    check([&] {
      forall("%r", "%o", "%t",
             [&] { read("%o"), slice("%d", "%t", {own}), fill("%w", "%d"), publishNew(); });
    });
  }
  SECTION("the output is not written behind the loop's back") {
    check([&] {
      forall("%r", "%o", "%t",
             [&] { slice("%d", "%t", {Axis{at("i%o", 1), 1}}), fill("%w", "%d"), publishNew(); });
      read("%r");
    });
  }
  SECTION("nor outside the thread's window") {
    check([&] { forall("%r", "%o", "%t", [&] { fill("%w", "%o"), publishNew(); }), read("%r"); });
  }
  SECTION("an insert may change the source of the next") {
    check([&] {
      const Axis next{at("i%o", 1), 1};
      const auto body = [&] {
        slice("%s", "%o", {own}), publishNew(), publish("%s", "%o", {next});
      };
      forall("%r", "%o", "%t", body, 2);
    });
  }
  SECTION("or its own") {
    check([&] {
      const Axis first{at("i%o"), 2};
      const auto body = [&] {
        slice("%s", "%o", {first}), publish("%s", "%o", {Axis{at("i%o", 1), 2}});
        fresh("%n", context.tensor({2}, f32)), publish("%n", "%o", {first});
      };
      forall("%r", "%o", "%t", body, 4);
    });
  }
}

TEST_CASE_METHOD(Rules, "the rules of a tensor that lies in a buffer") {
  SECTION("it is written only if it says so") {
    check([&] { op("wrap", {"%p"}, {{"%a", vec}}).fromMemory(0, 0, false, true), spoil("%a"); });
  }
  SECTION("and if its elements do not overlap") {
    check([&] {
      op("unknown", {}, {{"%z", context.memref({8}, f32, Layout::strided({0}, 0))}}).unknown();
      wrap("%a", "%z"), spoil("%a");
    });
  }
  SECTION("two of them may be the same memory") {
    check([&] { wrap("%a", "%p", false), wrap("%b", "%q", false), spoilThenRead("%a", "%b"); });
  }
  SECTION("also in a callee and its caller") {
    function("g", {{"%b", buffer}}, {}, [&] { wrap("%c", "%b", false), spoil("%c"), returns(); });
    check([&] { wrap("%a", "%p", false), call("g", {"%p"}), read("%a"); });
  }
  SECTION("also if one is an argument") {
    function("g", {{"%d", vec}, {"%b", buffer}}, {},
             [&] { wrap("%c", "%b", false), spoilThenRead("%d", "%c"), returns(); });
    check([&] { wrap("%a", "%p", false), call("g", {"%a", "%p"}); });
  }
  SECTION("or a result") {
    function("g", {{"%b", buffer}}, {vec}, [&] { wrap("%c", "%b"), returns({"%c"}); });
    check([&] { call("g", {"%p"}, {{"%a", vec}}), store("%p"), read("%a"); });
  }
  SECTION("it may be the tensor that the buffer was made of") {
    check([&] { expose("%b", "%t"), wrap("%a", "%b"), spoilThenRead("%t", "%a"); });
  }
  SECTION("a store does not change it") {
    check([&] { wrap("%a", "%p"), store("%p"), read("%a"); });
  }
  SECTION("nor a store into a buffer that may be the same") {
    check([&] { wrap("%a", "%p", false), wrap("%b", "%q", false), store("%q"), read("%a"); });
  }
  SECTION("nor one in the next run of a loop") {
    check([&] {
      loop("%r", "%a", "%t", [&] { store("%p"), read("%a"), wrap("%n", "%p"), yield("%n", "%a"); });
    });
  }
  SECTION("nor a callee's store") {
    function("g", {{"%b", buffer}}, {}, [&] { store("%b"), returns(); });
    check([&] { wrap("%a", "%p"), call("g", {"%p"}), read("%a"); });
  }
  SECTION("nor a callee's store into a global") {
    globalWriter();
    check([&] { global("%b"), wrap("%a", "%b"), call("g", {}), read("%a"); });
  }
  SECTION("also where another function has made the tensor") {
    globalWriter();
    function("h", {}, {vec}, [&] { global("%b"), wrap("%c", "%b"), returns({"%c"}); });
    check([&] { call("h", {}, {{"%a", vec}}), call("g", {}), read("%a"); });
  }
  SECTION("or where the store is the caller's") {
    function("h", {}, {vec}, [&] { global("%b"), wrap("%c", "%b"), returns({"%c"}); });
    check([&] { call("h", {}, {{"%a", vec}}), global("%d"), store("%d"), read("%a"); });
  }
  SECTION("or where the callee also writes the tensor") {
    globalWriter({{"%d", vec}}, [&] { spoil("%d"); });
    check([&] { global("%b"), wrap("%a", "%b"), call("g", {"%a"}); });
  }
  SECTION("a call's result that may be such a tensor is not changed either") {
    eitherFunction();
    check(
        [&] { wrap("%a", "%p"), call("g", {"%a", "%t"}, {{"%r", vec}}), store("%p"), read("%r"); });
  }
  SECTION("no result is moved into the buffer before the tensor is made") {
    check([&] {
      fresh("%n", vec), wrap("%a", "%p", false), read("%a");
      op("put", {"%n", "%p"}).materialize(0, 1, kNone);
    });
  }
  SECTION("it is not copied onto a part of itself") {
    check([&] {
      wrap("%a", "%p"), slice("%s", "%a", {kLow});
      op("put", {"%s", "%p"}).insert(0, 1, kNone, {kMiddle});
    });
  }
}

TEST_CASE_METHOD(Rules, "the rules of a buffer that is made of a tensor") {
  SECTION("the tensor lives as long as the buffer") {
    check([&] { expose("%b", "%t"), spoil("%t"), load("%b"); });
  }
  SECTION("a store into the memory that the tensor came from does not change it") {
    check([&] { wrap("%a", "%p"), expose("%b", "%a"), store("%p"), load("%b"); });
  }
  SECTION("it lives through all runs of a loop") {
    check([&] { expose("%b", "%t"), repeat("i", [&] { load("%b"), fill("%w", "%t"); }); });
  }
  SECTION("and for ever if its address is taken") {
    check([&] { expose("%b", "%t"), takeAddress("%b"), spoil("%t"); });
  }
  SECTION("also by a callee") {
    function("g", {{"%d", buffer}}, {}, [&] { takeAddress("%d"), returns(); });
    check([&] { expose("%b", "%t"), call("g", {"%b"}), spoil("%t"); });
  }
  SECTION("a buffer that leaves its function is a copy") {
    function("g", {{"%d", vec}}, {buffer}, [&] { expose("%e", "%d"), returns({"%e"}); });
    check([&] { call("g", {"%t"}, {{"%b", buffer}}), spoil("%t"), load("%b"); });
  }
}

TEST_CASE_METHOD(Rules, "the rules of calls") {
  const auto giving = [&](Type type, Body body) {
    function("g", {{"%d", vec}}, {type}, [&] { body(), returns({"%e"}); });
  };
  SECTION("an argument is written only if it may be") {
    function("g", {{"%d", vec, {.writable = false}}}, {}, [&] { spoil("%d"), returns(); });
    check([] {});
  }
  SECTION("a callee writes") {
    giving(vec, [&] { update("%e", "%d"); });
    check([&] { call("g", {"%t"}, {{"%r", vec}}), read("%t"); });
  }
  SECTION("and reads") {
    function("g", {{"%d", vec}}, {}, [&] { read("%d"), returns(); });
    check([&] { spoil("%t"), call("g", {"%t"}); });
  }
  SECTION("a result may be a constant") {
    giving(vec, [&] { constant("%e", vec); });
    check([&] { call("g", {"%t"}, {{"%r", vec}}), spoil("%r"); });
  }
  SECTION("or an argument") {
    giving(vec, [&] { op("cast", {"%d"}, {{"%e", vec}}).cast(0, 0); });
    check([&] { call("g", {"%t"}, {{"%r", vec}}), spoilThenRead("%r", "%t"); });
  }
  SECTION("or a part of one") {
    giving(half, [&] { slice("%e", "%d", {kLow}); });
    check([&] { call("g", {"%t"}, {{"%r", half}}), spoilThenRead("%r", "%t"); });
  }
  SECTION("or all of one in another order") {
    giving(vec, [&] { slice("%e", "%d", {Axis{7, 8, -1}}); });
    check([&] { call("g", {"%t"}, {{"%r", vec}}), read("%r"); }, false, BoundaryLayout::Infer);
  }
  SECTION("or one of several") {
    eitherFunction();
    check([&] { call("g", {"%t", "%u"}, {{"%r", vec}}), spoilThenRead("%r", "%u"); });
  }
  SECTION("or another result") {
    function("g", {}, {vec, vec}, [&] { fresh("%e", vec), returns({"%e", "%e"}); });
    check([&] { call("g", {}, {{"%r", vec}, {"%s", vec}}), spoilThenRead("%r", "%s"); });
  }
}

TEST_CASE_METHOD(Rules, "Rules: a window that may overlap itself is a home for an insert alone") {
  check([&] {
    slice("%s", "%u", {kLow});
    empty("%e", half);
    map("%x", "%s", "%e");
    read("%x");
    insert("%r", "%x", "%t", {Axis{0, 4, at("k")}});
    read("%r"), read("%u");
  });
}

TEST_CASE_METHOD(Rules, "Rules: an insert that overlaps its source is made if it is read") {
  check([&] { slice("%s", "%t", {kLow}), insert("%r", "%s", "%t", {Axis{2, 4}}), read("%r"); });
}

} // namespace
} // namespace bufinfer::test
