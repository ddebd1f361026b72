// What the checker makes of parameters, calls and returns.
#include "plan/checked.hpp"

namespace bufinfer::test {
namespace {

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

} // namespace
} // namespace bufinfer::test
