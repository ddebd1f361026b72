// Tensors that share memory with the host's own buffers.
#include "plan/checked.hpp"

namespace bufinfer::test {
namespace {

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

} // namespace
} // namespace bufinfer::test
