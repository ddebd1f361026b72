#include "bufinfer/plan/print.hpp"
#include "plan/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("An empty description and the plan that knows nothing print as nothing") {
  CHECK(print(Description()).empty());
  CHECK(print(Plan()).empty());
}

TEST_CASE_METHOD(Described, "A description prints one line for each op") {
  function("f", {{"%t", vec, {.writable = true}}}, {}, [&] {
    loop(
        "%r", "%it", "%t",
        [&] {
          describer.linear(token("k"), token("i%it"), 2, -1);
          slice("%s", "%it", {{at("k"), 4, 2}});
          empty("%e", half);
          map("%m", "%s", "%e");
          insert("%n", "%m", "%it", {{at("i%it", 1), 4}});
          yield("%n", "%it");
        },
        4);
  });
  CHECK(print(description()) == R"(function @0(%t: tensor<8xf32> writable) {
  for(%t to %it) -> %r: tensor<8xf32> = last %it repeats counting s0 by 4 {
  ^1(%it: tensor<8xf32>):
    slice(%it) -> %s: tensor<4xf32> = %it[2*s0-1 size 4 stride 2]
    empty() -> %e: tensor<4xf32> = new undefined
    map(%s read-elementwise, %e overwritten) -> %m: tensor<4xf32> = %e
    insert(%m read, %it updated with %m at [s0+1 size 4]) -> %n: tensor<8xf32> = %it
    yield(%n to %it)
  }
}
)");
}

TEST_CASE_METHOD(Described, "Declarations, calls, blocks and buffers are printed") {
  function("g", {{"%p", vec, {.access = DeclaredAccess::Read}}}, {}, {}, {.isPrivate = true});
  function("f", {{"%m", buffer}}, {}, [&] {
    op("to_tensor", {"%m"}, {{"%t", vec}}).fromMemory(0, 0, false, true);
    op("br", {}).branchTo(token("^next"));
    block("^next");
    call("g", {"%t"});
    op("kernel", {"%t", "%m"}).demandContiguous(0);
  });
  CHECK(print(description()) == R"(private function @0(%p: tensor<8xf32> access=read)
function @1(%m: memref<8xf32>) {
  to_tensor(%m) -> %t: tensor<8xf32> = memory of %m read-only exclusive
  br() goes to ^1
^1():
  call @0(%t)
  kernel(%t read needs identity, %m read written)
}
)");
}

TEST_CASE_METHOD(MadeUpPlan, "A plan prints its types, and its decisions in braces") {
  function("f", {{"%t", vec}}, {}, [&] {
    fresh("%x", half);
    update("%a", "%t");
    insert("%r", "%x", "%t", {{4, 4}});
  });
  setType("%t", buffer.asMemRef());
  choice("%x").home = homeIn("%t", {{4, 4}});
  copy("%a", 0);
  choice("%r", 0).isAlreadyThere = true;
  CHECK(print(plan()) == R"(function @0(%t: memref<8xf32>) {
  fresh() -> %x: tensor<4xf32> = new {in %t[4 size 4]}
  update(%t updated {copied: later-read}) -> %a: tensor<8xf32> = %t
  insert(%x read {already there}, %t updated with %x at [4 size 4]) -> %r: tensor<8xf32> = %t
}
)");
}

} // namespace
} // namespace bufinfer::test
