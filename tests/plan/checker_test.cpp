#include "bufinfer/plan/check/check.hpp"
#include "plan/fixture.hpp"

namespace bufinfer::test {
namespace {

struct Checked : MadeUpPlan {
  /// `right`, or the lines and texts of the error and of its note.
  std::string verdict(const CheckOptions &options = {}) {
    const Status status = checkPlan(plan(), options);
    if (status)
      return "right";
    const Diagnostic &error = status.error();
    const std::string_view opening = "the plan is wrong: ";
    REQUIRE(error.message.starts_with(opening));
    std::string text =
        detail::concat({error.location.line, ": ", error.message.substr(opening.size())});
    for (const Note &note : error.notes)
      text += detail::concat({"; ", note.location.line, ": ", note.message});
    return text;
  }
  bool isRight() { return verdict() == "right"; }

  /// A function of the tensor `%t` and the buffer `%m`.
  void body(Body ops) {
    function("main", {{"%t", vec}, {"%m", buffer}}, {}, [&] {
      ops();
      returns();
    });
  }
};

TEST_CASE("The checker needs a plan that matches its description") {
  CHECK(checkPlan(Plan()).error().message == "there is no plan to check");
  Checked test;
  test.body([&] { test.read("%t"); });
  test.edited().choices.uses.reset();
  CHECK(checkPlan(test.plan()).error().message ==
        "the plan is wrong: it does not match its description");
}

TEST_CASE_METHOD(Checked, "Checker: a read must see the value that it names") {
  body([&] {
    update("%a", "%t");
    read("%t");
    read("%a");
  });
  CHECK(verdict() == "2: 'read' reads %t, whose contents are lost; 1: 'update' overwrites them");
  place("%a", 0, Placement::Allocated);
  CHECK(verdict() ==
        "3: 'read' reads %a, whose contents are lost; 1: 'update' gets a new buffer without them");
  copy("%a", 0);
  CHECK(verdict() == "right");
}

TEST_CASE_METHOD(Checked, "Checker: views and copies pass damage on") {
  body([&] {
    fill("%a", "%t");
    slice("%s", "%t", {{0, 4}});
    update("%b", "%s");
    read("%b");
  });
  copy("%b", 0);
  CHECK(verdict() == "4: 'read' reads %b, whose contents are lost; 1: 'fill' overwrites them");
  place("%a", 0, Placement::Allocated);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: undefined contents cannot be damaged") {
  body([&] {
    empty("%e", vec);
    fill("%a", "%e");
    read("%a");
    update("%b", "%e");
    read("%e");
    read("%b");
  });
  CHECK(isRight());
  place("%b", 0, Placement::Allocated);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a saved view outlives a write") {
  body([&] {
    slice("%s", "%t", {{0, 4}});
    fill("%a", "%t");
    read("%s");
  });
  CHECK_FALSE(isRight());
  choice("%s").savedFrom = opId("%a");
  CHECK(isRight());
}

TEST_CASE("Checker: which windows are disjoint") {
  const auto areApart = [](auto windows) {
    Checked t;
    t.body([&] {
      t.symbol("i");
      t.symbol("j");
      t.describer.linear(t.token("2i"), t.token("i"), 2, 0);
      t.describer.linear(t.token("i+2"), t.token("i"), 1, 2);
      t.describer.constant(t.token("four"), 4);
      const auto [read, written] = windows(t);
      t.slice("%r", "%t", {read});
      t.slice("%w", "%t", {written});
      t.fill("%f", "%w");
      t.read("%r");
    });
    return t.isRight();
  };
  using Two = std::pair<Axis, Axis>;
  CHECK(areApart([](auto &) { return Two{{0, 4}, {4, 4}}; }));
  CHECK(areApart([](auto &) { return Two{{0, 4, 2}, {1, 4, 2}}; }));
  CHECK(areApart([](auto &) { return Two{{3, 4, -1}, {4, 2}}; }));
  CHECK(areApart([](auto &) { return Two{{2, 0}, {0, 4}}; }));
  CHECK(areApart([](auto &t) { return Two{{0, 4}, {t.at("four"), t.at("j")}}; }));
  CHECK(areApart([](auto &t) { return Two{{t.at("i"), 2}, {t.at("i+2"), 2}}; }));
  CHECK(areApart([](auto &t) { return Two{{0, t.at("i")}, {t.at("i"), 2}}; }));
  CHECK_FALSE(areApart([](auto &) { return Two{{0, 4}, {3, 4}}; }));
  CHECK_FALSE(areApart([](auto &) { return Two{{0, 3, 2}, {2, 3, 2}}; }));
  CHECK_FALSE(areApart([](auto &) { return Two{{4, 4, -1}, {0, 2}}; }));
  CHECK_FALSE(areApart([](auto &t) { return Two{{t.at("i"), 3}, {t.at("i+2"), 2}}; }));
  CHECK_FALSE(areApart([](auto &t) { return Two{{t.at("i"), 1}, {t.at("j", 1), 1}}; }));
  CHECK_FALSE(areApart([](auto &t) { return Two{{t.at("i"), 1}, {t.at("2i", 1), 1}}; }));
  CHECK_FALSE(areApart([](auto &t) { return Two{{0, 2, t.at("i")}, {4, 2}}; }));
}

TEST_CASE_METHOD(Checked, "Checker: an insert heals its window, and no more") {
  const std::int64_t back = GENERATE(0, 2);
  body([&] {
    slice("%s", "%t", {{0, 4}});
    update("%u", "%s");
    fresh("%x", half);
    insert("%r", "%x", "%t", {{back, 4}});
    read("%r");
  });
  CHECK(isRight() == (back == 0));
  copy("%r", 1);
  CHECK(isRight() == (back == 0));
}

TEST_CASE_METHOD(Checked, "Checker: a window that is all of a tensor is all of its copy") {
  body([&] {
    slice("%s", "%t", {{0, at("n")}});
    slice("%all", "%s", {{0, at("n")}});
    fill("%u", "%all");
    insert("%r", "%u", "%s", {{0, at("n")}});
    read("%r");
  });
  copy("%r", 1);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a source must be where the plan says that it is") {
  body([&] {
    slice("%s", "%t", {{at("i"), 4}});
    reshape("%square", "%s", {2, 2});
    update("%u", "%square");
    reshape("%flat", "%u", {4});
    insert("%r", "%flat", "%t", {{at("i"), 4}});
    read("%r");
  });
  choice("%r", 0).isAlreadyThere = true;
  CHECK(isRight());
  copy("%u", 0);
  CHECK(verdict() == "5: 'insert' skips its copy of %flat, which may not be there already");
}

TEST_CASE_METHOD(Checked, "Checker: a whole window and a rank-reduced one are known views") {
  function("f", {{"%t", matrix}}, {matrix}, [&] {
    slice("%all", "%t", {{0, 8}, {0, 8}});
    slice("%row", "%all", {{at("i"), 1}, {0, at("n")}}, context.tensor({kDynamic}, f32));
    slice("%same", "%row", {{0, at("n")}});
    fill("%u", "%same");
    insert("%r", "%u", "%t", {{at("i"), 1}, {0, at("n")}});
    returns({"%r"});
  });
  choice("%r", 0).isAlreadyThere = true;
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: the source of an insert must not overlap its window") {
  body([&] {
    slice("%s", "%t", {{0, 4}});
    insert("%r", "%s", "%t", {{2, 4}});
  });
  CHECK(verdict() == "2: 'insert' overwrites %s while it reads it");
  copy("%r", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: an op's write overlaps only an elementwise read of it") {
  SECTION("the same view") {
    body([&] { map("%r", "%t", "%t"); });
    CHECK(isRight());
  }
  SECTION("a shifted view") {
    body([&] {
      slice("%a", "%t", {{0, 4}});
      slice("%b", "%t", {{1, 4}});
      map("%r", "%a", "%b");
    });
    CHECK(verdict() == "3: 'map' overwrites %a while it reads it");
  }
  SECTION("a reversed view") {
    body([&] {
      slice("%a", "%t", {{7, 8, -1}});
      map("%r", "%a", "%t");
    });
    CHECK_FALSE(isRight());
  }
  SECTION("any other read") {
    body([&] { op("sort", {"%t", "%t"}, {{"%r", vec}}).write(1, 0, Contents::Overwritten); });
    CHECK_FALSE(isRight());
  }
  SECTION("another write") {
    body([&] {
      OpDescriber &both = op("both", {"%t", "%t"}, {{"%a", vec}, {"%b", vec}});
      both.write(0, 0, Contents::Overwritten);
      both.write(1, 1, Contents::Overwritten);
    });
    CHECK(verdict() == "1: 'both' writes two buffers that may overlap");
  }
  SECTION("a read in its region") {
    body([&] {
      fill("%r", "%t");
      region(Runs::Repeatedly, [&] { read("%t"); });
    });
    CHECK_FALSE(isRight());
  }
}

TEST_CASE_METHOD(Checked, "Checker: nothing read-only is written") {
  const int kind = GENERATE(0, 1, 2, 3, 4);
  function("f", {{"%p", vec, {.writable = false}}, {"%t", half}, {"%m", buffer}}, {}, [&] {
    if (kind == 0)
      constant("%c", vec);
    else if (kind == 1)
      op("cast", {"%p"}, {{"%c", vec}}).cast(0, 0);
    else if (kind == 2)
      op("unknown", {}, {{"%c", vec}}).unknown();
    else if (kind == 3)
      slice("%c", "%t", {{0, 8, 0}});
    else
      op("to_tensor", {"%m"}, {{"%c", vec}}).fromMemory(0, 0, false, true);
    slice("%s", "%c", {{0, 4}});
    fill("%r", "%s");
  });
  CHECK(verdict() == "3: 'fill' writes %s, whose buffer is read-only");
  place("%r", 0, Placement::Allocated);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: an unknown op's result may alias its operand") {
  const bool isApart = GENERATE(false, true);
  body([&] {
    OpDescriber &made = op("unknown", {"%t"}, {{"%u", vec}});
    made.unknown();
    if (isApart)
      made.keepApart(0);
    fill("%a", "%t");
    read("%u");
  });
  CHECK(isRight() == isApart);
}

TEST_CASE_METHOD(Checked, "Checker: a use that must be in place is") {
  body([&] {
    fresh("%x", vec);
    op("materialize", {"%x", "%t"}, {{"%r", vec}}).materialize(0, 1, 0);
  });
  CHECK(isRight());
  place("%r", 1, Placement::Allocated);
  CHECK(verdict() == "2: 'materialize' must work on the buffer of %t itself");
}

TEST_CASE_METHOD(Checked, "Checker: branches exclude each other, and each is taken") {
  const bool readsLater = GENERATE(false, true);
  body([&] {
    branch(
        "%r", vec,
        [&] {
          read("%t");
          yield("%t", "%r");
        },
        [&] {
          fill("%a", "%t");
          yield("%a", "%r");
        });
    read(readsLater ? "%t" : "%r");
  });
  CHECK(isRight() == !readsLater);
}

TEST_CASE_METHOD(Checked, "Checker: a select may be either operand") {
  const std::string other = GENERATE("%t", "%x");
  body([&] {
    fresh("%x", vec);
    OpDescriber &select = op("select", {"%t", "%x"}, {{"%s", vec}});
    select.flow(0, token("%s"));
    select.flow(1, token("%s"));
    fill("%a", "%s");
    read(other);
  });
  CHECK_FALSE(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: one branch in many is found") {
  body([&] {
    op("switch", {});
    for (int i = 0; i < 12; ++i)
      region(Runs::Once, [&] { i == 7 ? fill("%a", "%t") : read("%t"); });
    for (int i = 0; i < 20; ++i) {
      op("if", {});
      region(Runs::Once, [] {});
    }
    read("%t");
  });
  CHECK_FALSE(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: the next iteration reads what a loop takes from outside") {
  body([&] {
    fresh("%x", vec);
    loop("%r", "%it", "%t", [&] {
      update("%a", "%x");
      map("%b", "%a", "%it");
      yield("%b", "%it");
    });
    read("%r");
  });
  CHECK(verdict() == "4: 'map' reads %a, whose contents are lost; 3: 'update' overwrites them");
  copy("%a", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a loop that may not run gives its init") {
  body([&] {
    loop("%r", "%it", "%t", [&] {
      fresh("%x", vec);
      yield("%x", "%it");
    });
    fill("%a", "%r");
    read("%t");
  });
  CHECK_FALSE(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: windows at a counter are apart if its step is large enough") {
  const std::int64_t step = GENERATE(0, 1, 2, 3);
  body([&] {
    fresh("%x", half);
    loop(
        "%r", "%it", "%x",
        [&] {
          slice("%s", "%t", {{at("i%it"), 2}});
          update("%u", "%s");
          read("%u");
          yield("%it", "%it");
        },
        step);
  });
  CHECK(isRight() == (step >= 2));
}

TEST_CASE_METHOD(Checked, "Checker: a path that leaves the bounds of a tensor cannot happen") {
  SECTION("a second iteration over all of a tensor") {
    body([&] {
      loop(
          "%r", "%it", "%t",
          [&] {
            slice("%s", "%t", {{at("i%it"), 8}});
            update("%u", "%s");
            read("%u");
            yield("%u", "%it");
          },
          8);
    });
    CHECK(isRight());
  }
  SECTION("a window of all elements that does not start at zero") {
    body([&] {
      slice("%a", "%t", {{0, 8}});
      slice("%b", "%t", {{8, 8}});
      fill("%f", "%a");
      read("%b");
    });
    CHECK(isRight());
  }
  SECTION("a cast to another size") {
    body([&] {
      slice("%s", "%t", {{0, 1}}, context.tensor({kDynamic}, f32));
      op("cast", {"%s"}, {{"%c", half}}).cast(0, 0);
      slice("%a", "%c", {{0, 1}});
      slice("%b", "%c", {{1, 1}});
      fill("%f", "%a");
      read("%b");
    });
    CHECK(isRight());
  }
}

TEST_CASE_METHOD(Checked, "Checker: a tensor that is inserted into itself is all of the window") {
  function("f", {{"%t", context.tensor({kDynamic}, f32)}}, {}, [&] {
    insert("%r", "%t", "%t", {{0, at("n")}});
    slice("%s", "%r", {{0, 8}});
    insert("%all", "%s", "%r", {});
  });
  choice("%r", 0).isAlreadyThere = true;
  choice("%all", 0).isAlreadyThere = true;
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a parameter is read-only inside its function alone") {
  function("same", {{"%p", vec, {.writable = false}}}, {vec}, [&] { returns({"%p"}); });
  body([&] {
    call("same", {"%t"}, {{"%r", vec}});
    fill("%a", "%r");
  });
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: only a return reads what flows from a function's last op") {
  function("f", {{"%t", vec}}, {}, [&] {
    loop("%r", "%it", "%t", [&] {
      fill("%a", "%it");
      yield("%a", "%it");
    });
  });
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a symbol is new each time that its definition runs") {
  const bool isInside = GENERATE(false, true);
  body([&] {
    symbol("outside");
    slice("%first", "%t", {{0, 4}});
    loop("%r", "%it", "%first", [&] {
      symbol("inside");
      describer.computed(token("k"), token("square"), {token(isInside ? "inside" : "outside")});
      slice("%next", "%t", {{at("k", 4), 4}});
      slice("%s", "%t", {{at("k"), 4}});
      fill("%u", "%s");
      read("%next");
      yield("%it", "%it");
    });
  });
  CHECK(isRight() == !isInside);
}

TEST_CASE_METHOD(Checked, "Checker: both regions of a while loop run") {
  body([&] {
    fresh("%x", vec);
    op("while", {"%t"}, {{"%r", vec}}).flow(0, token("%before"));
    region(Runs::Repeatedly, [&] {
      argument("%before", vec);
      read("%x");
      OpDescriber &condition = op("condition", {"%before"});
      condition.flow(0, token("%after"));
      condition.flow(0, token("%r"));
    });
    region(Runs::Repeatedly, [&] {
      argument("%after", vec);
      fill("%a", "%x");
      yield("%a", "%before");
    });
    read("%r");
  });
  CHECK(verdict() == "3: 'read' reads %x, whose contents are lost; 5: 'fill' overwrites them");
  place("%a", 0, Placement::Allocated);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a cycle of blocks runs more than once") {
  body([&] {
    op("br", {}).branchTo(token("^loop"));
    block("^loop");
    update("%a", "%t");
    OpDescriber &last = op("cond_br", {"%a"});
    last.branchTo(token("^loop"));
    last.branchTo(token("^exit"));
    last.flow(0, token("%r"));
    block("^exit");
    argument("%r", vec);
    read("%r");
  });
  CHECK_FALSE(isRight());
  copy("%a", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a cycle without an exit ends") {
  function("f", {{"%t", vec}}, {}, [&] {
    op("br", {}).branchTo(token("^loop"));
    block("^loop");
    op("br", {"%t"}).branchTo(token("^loop"));
  });
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: threads write only the windows that they insert") {
  const auto threads = [&](Body more) {
    body([&] {
      empty("%scratch", half);
      forall("%r", "%out", "%t", [&] {
        symbol("k");
        more();
        slice("%s", "%out", {{at("k"), 4}});
        update("%u", "%s");
        op("in_parallel", {});
        region(Runs::Once, [&] { publish("%u", "%out", {{at("k"), 4}}); });
      });
      read("%r");
    });
  };
  SECTION("their own") {
    threads([] {});
    choice("publish %u %out", 0).isAlreadyThere = true;
    CHECK(isRight());
  }
  SECTION("a buffer of all threads") {
    threads([&] { fill("%f", "%scratch"); });
    CHECK(verdict() ==
          "3: 'fill' writes memory that another thread may write; 3: 'fill' writes it there");
    place("%f", 0, Placement::Allocated);
    CHECK(isRight());
  }
  SECTION("a read of another thread's window") {
    threads([&] { read("%out"); });
    CHECK(verdict() ==
          "3: 'read' reads memory that another thread may write; 5: 'update' writes it there");
    copy("%r", 0);
    CHECK_FALSE(isRight());
    choice("%out").seesOriginal = true;
    CHECK_FALSE(isRight());
    copy("%u", 0);
    CHECK(isRight());
  }
}

TEST_CASE_METHOD(Checked, "Checker: a thread copies the sources of its inserts before the first") {
  body([&] {
    forall("%r", "%out", "%t", [&] {
      symbol("k");
      slice("%low", "%out", {{at("k"), 2}});
      slice("%high", "%out", {{at("k", 2), 2}});
      publish("%low", "%out", {{at("k", 2), 2}});
      publish("%high", "%out", {{at("k"), 2}});
    });
    read("%r");
  });
  CHECK(verdict() ==
        "5: 'publish' reads %high, whose contents are lost; 4: 'publish' overwrites them");
  copy("publish %high %out", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a call does what its function does") {
  function("set", {{"%p", vec}}, {vec}, [&] {
    update("%q", "%p");
    returns({"%q"});
  });
  body([&] {
    call("set", {"%t"}, {{"%r", vec}});
    read("%t");
  });
  CHECK(verdict() == "4: 'read' reads %t, whose contents are lost; 1: 'update' overwrites them");
  copy("%r", 0);
  choice("%r").forwarded = useId("%r", 0);
  CHECK(isRight());
  copy("%q", 0);
  CHECK(verdict() == "3: 'call' goes on with %t as %r, but the function may return another buffer; "
                     "2: 'return' returns it");
}

TEST_CASE_METHOD(Checked, "Checker: what a function returns is read") {
  function("f", {{"%t", vec}}, {vec}, [&] {
    fill("%a", "%t");
    returns({"%t"});
  });
  CHECK(verdict() == "2: 'return' reads %t, whose contents are lost; 1: 'fill' overwrites them");
}

TEST_CASE_METHOD(Checked, "Checker: a recursion is entered, and ends") {
  function("f", {{"%p", vec}}, {vec}, [&] {
    call("f", {"%p"}, {{"%r", vec}});
    update("%q", "%p");
    returns({"%q"});
  });
  CHECK_FALSE(isRight());
  copy("%r", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a declaration does the worst that its facts allow") {
  const bool onlyReads = GENERATE(false, true);
  function("outside",
           {{"%p", vec, {.access = onlyReads ? DeclaredAccess::Read : DeclaredAccess()}}}, {vec});
  SECTION("it may write") {
    body([&] {
      call("outside", {"%t"}, {{"%r", vec}});
      read("%t");
    });
    CHECK(isRight() == onlyReads);
  }
  SECTION("it may return its argument") {
    body([&] {
      call("outside", {"%t"}, {{"%r", vec}});
      fill("%a", "%t");
      read("%r");
    });
    CHECK_FALSE(isRight());
  }
}

TEST_CASE_METHOD(Checked, "Checker: a tensor stays intact while its exposed buffer is used") {
  body([&] {
    op("to_buffer", {"%t"}, {{"%b", buffer}}).expose(0, 0, false);
    op("subview", {"%b"}, {{"%v", buffer}}).cast(0, 0);
    fill("%a", "%t");
    op("load", {"%v"}).read(0);
  });
  CHECK(verdict() == "4: 'load' reads %v, whose contents are lost; 3: 'fill' overwrites them");
  place("%a", 0, Placement::Allocated);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: the host may write an exposed buffer, but not its tensor") {
  body([&] {
    op("to_buffer", {"%t"}, {{"%b", buffer}}).expose(0, 0, true);
    op("store", {"%b"});
    op("load", {"%b"}).read(0);
    read("%t");
  });
  CHECK(verdict() == "4: 'read' reads %t, whose contents are lost; 1: 'to_buffer' overwrites them");
  copy("%b", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a write to a host's buffer must not change a live tensor") {
  body([&] {
    op("to_tensor", {"%m"}, {{"%x", vec}}).fromMemory(0, 0, true, true);
    op("store", {"%m"});
    read("%x");
  });
  CHECK(verdict() == "3: 'read' reads %x, whose contents are lost; 2: 'store' overwrites them");
  choice("%x").savedFrom = opId("store %m");
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: tensors in buffers from outside overlap unless exclusive") {
  const bool exclusive = GENERATE(false, true);
  function("f", {{"%m", buffer}, {"%n", buffer}}, {vec}, [&] {
    op("to_tensor", {"%m"}, {{"%x", vec}}).fromMemory(0, 0, true, exclusive);
    op("to_tensor", {"%n"}, {{"%y", vec}}).fromMemory(0, 0, true, exclusive);
    fill("%a", "%x");
    returns({"%y"});
  });
  CHECK(isRight() == exclusive);
}

TEST_CASE_METHOD(Checked, "Checker: a home exists, and is dead while it is lived in") {
  body([&] {
    fresh("%x", half);
    read("%t");
    fresh("%y", half);
    fresh("%late", vec);
    symbol("k");
    insert("%r", "%y", "%t", {{4, 4}});
    read("%r");
  });
  choice("%y").home = homeIn("%t", {{4, 4}});
  choice("%r", 0).isAlreadyThere = true;
  CHECK(isRight());
  SECTION("too early") {
    choice("%x").home = homeIn("%t", {{4, 4}});
    CHECK(verdict() == "2: 'read' reads %t, whose contents are lost; 1: 'fresh' overwrites them");
  }
  SECTION("no base") {
    choice("%x").home = homeIn("%late", {{0, 4}});
    CHECK(verdict() == "1: 'fresh' needs a home for %x in %late, which does not exist yet");
    choice("%late").allocatedBefore = opId("%x");
    CHECK(isRight());
  }
  SECTION("no index") {
    choice("%x").home = homeIn("%t", {{at("k"), 4}});
    CHECK(verdict() == "1: 'fresh' needs a home for %x at an index that does not exist yet");
  }
}

TEST_CASE_METHOD(Checked, "Checker: a tensor with its home in a host's buffer leaves it alone") {
  body([&] {
    fresh("%x", vec);
    op("materialize", {"%x", "%m"}).materialize(0, 1, kNone);
    update("%y", "%x");
    op("load", {"%m"}).read(0);
  });
  choice("%x").home = homeIn("%m");
  choice("materialize %x %m", 0).isAlreadyThere = true;
  CHECK(verdict() == "4: 'load' reads %m, whose contents are lost; 3: 'update' overwrites them, "
                     "for a tensor that has its home there");
  copy("%y", 0);
  CHECK(isRight());
}

TEST_CASE_METHOD(Checked, "Checker: a concat leaves alone the operands that are there already") {
  body([&] {
    fresh("%x", half);
    fresh("%y", half);
    OpDescriber &concat = op("concat", {"%x", "%y"}, {{"%r", vec}});
    concat.assemble(0, 0, {{0, 4}});
    concat.assemble(1, 0, {{4, 4}});
    read("%x");
    read("%r");
  });
  choice("%r").allocatedBefore = opId("%x");
  choice("%x").home = homeIn("%r", {{0, 4}});
  choice("%r", 0).isAlreadyThere = true;
  CHECK(isRight());
  choice("%y").home = homeIn("%r", {{0, 4}});
  CHECK(verdict() == "3: 'concat' reads %x, whose contents are lost; 2: 'fresh' overwrites them");
}

TEST_CASE_METHOD(Checked, "Checker: an operand in place has a type that its op can take") {
  const MemRefType shifted = context.memref({8}, f32, Layout::strided({1}, 4));
  const std::string complaint =
      " needs %t as 'memref<8xf32>', and gets 'memref<8xf32, strided<[1], offset: 4>>'";
  SECTION("a call") {
    function("g", {{"%p", vec}}, {});
    body([&] { call("g", {"%t"}); });
    setType("%t", shifted);
    setType("%p", context.memref({8}, f32, Layout::dynamic(1)));
    CHECK(isRight());
    setType("%p", buffer.asMemRef());
    CHECK(verdict() == "1: 'call'" + complaint);
    copy("call %t", 0);
    CHECK(isRight());
  }
  SECTION("a flow") {
    body([&] { loop("%r", "%it", "%t", [&] { yield("%it", "%it"); }); });
    setType("%t", shifted);
    setType("%it", buffer.asMemRef());
    CHECK(verdict() == "1: 'for'" + complaint);
  }
  SECTION("a demand") {
    body([&] { op("kernel", {"%t"}).demandContiguous(0); });
    setType("%t", buffer.asMemRef());
    CHECK(isRight());
    setType("%t", shifted);
    CHECK_FALSE(isRight());
  }
  SECTION("a collapse") {
    function("f", {{"%t", matrix}}, {}, [&] {
      op("collapse", {"%t"}, {{"%r", context.tensor({64}, f32)}}).collapse(0, 0, {2});
    });
    setType("%t", context.memref({8, 8}, f32, Layout::strided({8, 1}, 4)));
    CHECK(isRight());
    setType("%t", context.memref({8, 8}, f32, Layout::strided({16, 1})));
    CHECK_FALSE(isRight());
  }
}

} // namespace
} // namespace bufinfer::test
