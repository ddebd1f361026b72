// The interpreter judges the library, so each fault that it claims to see is shown here.
#include "bufinfer/bufinfer.hpp"
#include "execution/interpreter.hpp"
#include "harness/catch.hpp"

namespace {

/// A module whose `@main` has `%c0`, `%c1`, `%one` and `%two` before `ops`.
bufinfer::Module mainWith(const std::string &ops) {
  auto module = bufinfer::parse(R"(
    memref.global constant @g : memref<2xi32> = dense<[1, 2]>
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
    )" + ops + "\nreturn\n}");
  INFO(module.error().str());
  REQUIRE(module);
  return *std::move(module);
}

/// What goes wrong in `ops`, which have the 2x2 allocation `%m`; without its line.
std::string faultIn(const std::string &ops) {
  const std::string fault =
      execution::run(mainWith("%m = memref.alloc() : memref<2x2xi32>\n" + ops)).fault;
  return fault.empty() ? fault : fault.substr(fault.find(": ") + 2);
}

} // namespace

TEST_CASE("the interpreter gives tensors value semantics, or shares buffers as it is told") {
  using bufinfer::Placement;
  const bufinfer::Module module = mainWith(R"(
    %old = tensor.splat %one : tensor<2xi32>
    %new = tensor.insert %two into %old[%c0] : tensor<2xi32>
    %a = tensor.extract %old[%c0] : tensor<2xi32>
    vector.print %a : i32
    %b = vector.transfer_read %new[%c0], %one : tensor<2xi32>, vector<2xi32>
    vector.print %b : vector<2xi32>)");
  const auto runWith = [&](Placement placement) {
    bufinfer::Decisions decisions(module);
    decisions.place(bufinfer::findValue(module, "%new").owner().use(1), placement);
    return execution::run(module, {.decisions = &decisions});
  };
  CHECK(execution::run(module).printed == "1\n( 2, 1 )\n");
  CHECK(runWith(Placement::Copied).printed == "1\n( 2, 1 )\n");
  CHECK(runWith(Placement::InPlace).printed == "2\n( 2, 1 )\n");
  CHECK(runWith(Placement::Allocated).fault.ends_with("depends on undefined contents"));
}

TEST_CASE("the interpreter holds each buffer against its type") {
  const std::string column = R"(
    %s = memref.subview %m[0, %c1] [2, 1] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[2], offset: ?>>
    %d = memref.cast %s : memref<2xi32, strided<[2], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
    %c = memref.cast %d : memref<?xi32, strided<[?], offset: ?>> to )";
  CHECK(faultIn(column + "memref<2xi32, strided<[2], offset: 1>>").empty());
  for (const std::string wrong :
       {"memref<3xi32, strided<[2], offset: 1>>", "memref<2xi32>",
        "memref<2xi32, strided<[1], offset: 1>>", "memref<2xi32, strided<[2], offset: 2>>"})
    CHECK(faultIn(column + wrong) == "memref.cast gives %c : " + wrong + " offset 1, size 2 by 2");
}

TEST_CASE("the interpreter refuses bad accesses") {
  CHECK(faultIn(R"(
    %c2 = arith.addi %c1, %c1 : index
    memref.store %one, %m[%c0, %c2] : memref<2x2xi32>)") == "memref.store goes out of bounds");
  CHECK(faultIn(R"(
    %g = memref.get_global @g : memref<2xi32>
    memref.store %one, %g[%c0] : memref<2xi32>)") == "memref.store writes to a constant");
  CHECK(faultIn(R"(
    %a = memref.load %m[%c0, %c0] : memref<2x2xi32>
    %b = arith.addi %a, %one : i32
    vector.print %b : i32)") == "vector.print depends on undefined contents");
}

TEST_CASE("the interpreter refuses copies within one buffer, unless the parts are disjoint") {
  const auto copyRowTo = [](const std::string &window, const std::string &type) {
    return faultIn(R"(
      %row = memref.subview %m[0, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1]>>
      %to = memref.subview %m)" +
                   window + " [1, 1] : memref<2x2xi32> to " + type + R"(
      memref.copy %row, %to : memref<2xi32, strided<[1]>> to )" +
                   type);
  };
  CHECK(copyRowTo("[1, 0] [1, 2]", "memref<2xi32, strided<[1], offset: 2>>").empty());
  CHECK(copyRowTo("[0, 0] [1, 2]", "memref<2xi32, strided<[1]>>") ==
        "memref.copy copies a buffer onto itself");
  CHECK(copyRowTo("[0, 0] [2, 1]", "memref<2xi32, strided<[2]>>") ==
        "memref.copy copies between overlapping buffers");
}

TEST_CASE("the interpreter runs threads in a seeded order") {
  const bufinfer::Module module = mainWith("scf.forall (%i) in (8) { vector.print %i : index }");
  const auto order = [&](std::uint64_t seed) {
    return execution::run(module, {.threadOrder = seed}).printed;
  };
  CHECK(order(1) == order(1));
  CHECK(order(1) != order(2));
}
