// The paths that the checker follows through branches, loops, blocks and threads.
#include "plan/checked.hpp"

namespace bufinfer::test {
namespace {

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

} // namespace
} // namespace bufinfer::test
