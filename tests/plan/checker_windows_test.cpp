// Which windows of a tensor the checker keeps apart, and which it knows to be the same.
#include "plan/checked.hpp"

namespace bufinfer::test {
namespace {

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

TEST_CASE_METHOD(Checked, "Checker: an insert may be left out only if no read misses it") {
  body([&] {
    slice("%s", "%t", {{0, 4}});
    insert("%r", "%s", "%t", {{2, 4}});
    insert("%q", "%s", "%r", {{0, 4}});
    read("%r");
  });
  choice("%q", 0).isDropped = true;
  copy("%r", 1);
  CHECK(isRight());
  choice("%r", 0).isDropped = true;
  CHECK(verdict() ==
        "4: 'read' reads %r, whose contents are lost; 2: 'insert' leaves them out of a copy");
}

TEST_CASE_METHOD(Checked, "Checker: only its insert may read a home that may overlap itself") {
  bool isReadFirst = false;
  SECTION("read by the insert alone") {}
  SECTION("read by another op") { isReadFirst = true; }
  body([&] {
    symbol("k");
    fresh("%x", half);
    if (isReadFirst)
      read("%x");
    insert("%r", "%x", "%t", {{0, 4, at("k")}});
    read("%r");
  });
  choice("%x").home = homeIn("%t", {{0, 4, at("k")}});
  choice("%r", 0).isAlreadyThere = true;
  CHECK(verdict() ==
        (isReadFirst ? "2: 'read' reads %x from a home that may overlap itself" : "right"));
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

} // namespace
} // namespace bufinfer::test
