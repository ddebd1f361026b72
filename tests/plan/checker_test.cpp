// The checker on straight-line programs: reads and writes, homes and types.
#include "plan/checked.hpp"

namespace bufinfer::test {
namespace {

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
        "3: 'read' reads %a, whose contents are lost; 1: 'update' leaves them out of a copy");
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
