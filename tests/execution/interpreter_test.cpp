// The interpreter judges the library, so each fault that it claims to see is shown here.
#include "bufinfer/bufinfer.hpp"
#include "execution/interpreter.hpp"
#include "harness/catch.hpp"

namespace {

/// A module whose `@main` has `%c0`, `%c1`, `%one` and `%two` before `ops`.
bufinfer::Module mainWith(const std::string &ops) {
  auto module = bufinfer::parse(R"(
    memref.global constant @g : memref<2xi32> = dense<[1, 2]>
    memref.global @counter : memref<2xi32> = dense<[5, 6]>
    func.func private @change(memref<2xi32>) -> memref<2xi32>
    func.func private @changeValue(tensor<2xi32>) -> tensor<2xi32>
    func.func private @onStack() -> memref<2xi32> {
      %local = memref.alloca() : memref<2xi32>
      return %local : memref<2xi32>
    }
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
std::string faultIn(const std::string &ops, const execution::Setup &setup = {}) {
  const std::string fault =
      execution::run(mainWith("%m = memref.alloc() : memref<2x2xi32>\n" + ops), setup).fault;
  return fault.starts_with("line") ? fault.substr(fault.find(": ") + 2) : fault;
}

/// The elements of `%v`, a tensor or memref of two, after `ops`; or the fault.
std::string pairAfter(const std::string &ops, const std::string &type,
                      const execution::Setup &setup = {}) {
  const execution::Outcome outcome =
      execution::run(mainWith(ops + "\n%pair = vector.transfer_read %v[%c0], %one : " + type +
                              ", vector<2xi32>\nvector.print %pair : vector<2xi32>"),
                     setup);
  return outcome.printed + outcome.fault;
}

} // namespace

TEST_CASE("the interpreter gives tensors value semantics") {
  CHECK(pairAfter(R"(
    %v = tensor.splat %one : tensor<2xi32>
    %new = tensor.insert %two into %v[%c0] : tensor<2xi32>)",
                  "tensor<2xi32>") == "( 1, 1 )\n");
}

TEST_CASE("the interpreter takes a snapshot at to_tensor, unless the module is bufferized") {
  const std::string ops = R"(
    %m = memref.get_global @counter : memref<2xi32>
    %v = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
    memref.store %one, %m[%c0] : memref<2xi32>)";
  CHECK(pairAfter(ops, "tensor<2xi32>") == "( 5, 6 )\n");
  CHECK(pairAfter(ops, "tensor<2xi32>", {.bufferized = true}) == "( 1, 6 )\n");
}

TEST_CASE("the interpreter lets a materialize reach the memref behind a view") {
  CHECK(pairAfter(R"(
    %v = memref.get_global @counter : memref<2xi32>
    %t = bufferization.to_tensor %v restrict writable : memref<2xi32> to tensor<2xi32>
    %s = tensor.extract_slice %t[1] [1] [1] : tensor<2xi32> to tensor<1xi32>
    %x = tensor.splat %two : tensor<1xi32>
    %r = bufferization.materialize_in_destination %x in %s : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>)",
                  "memref<2xi32>") == "( 5, 2 )\n");
}

TEST_CASE("the interpreter follows strides that are zero or negative") {
  const auto every = [](const std::string &stride) {
    return pairAfter(R"(
      %t = tensor.from_elements %one, %two : tensor<2xi32>
      %step = arith.constant )" +
                         stride + R"( : index
      %v = tensor.extract_slice %t[1] [2] [%step] : tensor<2xi32> to tensor<2xi32>)",
                     "tensor<2xi32>");
  };
  CHECK(every("-1") == "( 2, 1 )\n");
  CHECK(every("0") == "( 2, 2 )\n");
  CHECK(every("-2").ends_with("goes out of bounds"));
}

TEST_CASE("the interpreter's declarations change a memref, but not a tensor") {
  const std::string global = "%m = memref.get_global @counter : memref<2xi32>\n";
  const std::string onMemRef =
      global + "%v = func.call @change(%m) : (memref<2xi32>) -> memref<2xi32>";
  const std::string onTensor = global + R"(
    %t = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
    %unused = func.call @changeValue(%t) : (tensor<2xi32>) -> tensor<2xi32>
    %v = func.call @changeValue(%t) : (tensor<2xi32>) -> tensor<2xi32>)";
  CHECK(pairAfter(onMemRef, "memref<2xi32>") == "( 481, 482 )\n");
  CHECK(pairAfter(onTensor, "tensor<2xi32>") == "( 481, 482 )\n");
  CHECK(pairAfter(onMemRef, "memref<2xi32>", {.frees = true}).ends_with("leaks 1 of its buffers"));
}

TEST_CASE("the interpreter follows the lifetime of each buffer") {
  const std::string free = "memref.dealloc %m : memref<2x2xi32>\n";
  CHECK(faultIn("").empty());
  CHECK(faultIn("", {.frees = true}) == "@main leaks 1 of its buffers");
  CHECK(faultIn(free, {.frees = true}).empty());
  CHECK(faultIn(free + free) == "memref.dealloc frees a buffer twice");
  CHECK(faultIn(free + "memref.store %one, %m[%c0, %c0] : memref<2x2xi32>") ==
        "memref.store uses a buffer after it was freed");
  CHECK(faultIn(R"(
    %s = memref.alloca() : memref<2xi32>
    memref.dealloc %s : memref<2xi32>)") ==
        "memref.dealloc frees a buffer that is not on the heap");
  CHECK(faultIn(R"(
    %s = func.call @onStack() : () -> memref<2xi32>
    %x = memref.load %s[%c0] : memref<2xi32>)") ==
        "memref.load uses the stack of a function that has returned");
}

TEST_CASE("the interpreter lays views into a buffer of bytes") {
  const auto secondAt = [](const std::string &shift) {
    return pairAfter(R"(
      %arena = memref.alloc() : memref<16xi8>
      %shift = arith.constant )" +
                         shift + R"( : index
      %v = memref.view %arena[%c0][] : memref<16xi8> to memref<2xi32>
      %w = memref.view %arena[%shift][] : memref<16xi8> to memref<2xi32>
      linalg.fill ins(%one : i32) outs(%v : memref<2xi32>)
      linalg.fill ins(%two : i32) outs(%w : memref<2xi32>))",
                     "memref<2xi32>");
  };
  CHECK(secondAt("8") == "( 1, 1 )\n");
  CHECK(secondAt("4") == "( 1, 2 )\n");
  CHECK(secondAt("2").ends_with("is not aligned"));
  CHECK(secondAt("12").ends_with("goes out of bounds"));
}

TEST_CASE("the interpreter takes a memref apart and puts it together") {
  CHECK(pairAfter(R"(
    %g = memref.get_global @counter : memref<2xi32>
    %last = memref.subview %g[1] [1] [1] : memref<2xi32> to memref<1xi32, strided<[1], offset: 1>>
    %base, %offset, %size, %stride = memref.extract_strided_metadata %last
      : memref<1xi32, strided<[1], offset: 1>> -> memref<i32>, index, index, index
    %v = memref.reinterpret_cast %base to offset: [%offset], sizes: [2], strides: [-1]
      : memref<i32> to memref<2xi32, strided<[-1], offset: ?>>
    %other = memref.alloc() : memref<2xi32>
    %p = memref.extract_aligned_pointer_as_index %g : memref<2xi32> -> index
    %q = memref.extract_aligned_pointer_as_index %base : memref<i32> -> index
    %r = memref.extract_aligned_pointer_as_index %other : memref<2xi32> -> index
    %same = arith.cmpi eq, %p, %q : index
    %differs = arith.cmpi ne, %p, %r : index
    %both = arith.andi %same, %differs : i1
    vector.print %both : i1)",
                  "memref<2xi32, strided<[-1], offset: ?>>") == "1\n( 6, 5 )\n");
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
