// Small programs that are easy to get wrong, most of them reduced from generated ones. Each must
// print its values under every setting, on shared buffers and on memrefs.
#include "execution/comparison.hpp"
#include "harness/catch.hpp"

namespace {

/// What a program prints, or how its runs disagree.
std::string agreedOutput(const std::string &program) {
  for (std::uint64_t threadOrder = 1; threadOrder < 40; threadOrder += 10)
    if (const execution::Comparison result = execution::compare(program, threadOrder);
        !result.agrees())
      return result.str();
  return execution::compare(program).printed;
}

} // namespace

TEST_CASE("a shared output is not filled in where threads read the original of a later one") {
  CHECK(agreedOutput(R"(
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      %nine = arith.constant 9 : i32
      %t = tensor.from_elements %one, %two : tensor<2xi32>
      %r:2 = scf.forall (%i) in (2) shared_outs(%a = %t, %b = %t) -> (tensor<2xi32>, tensor<2xi32>) {
        %other = arith.subi %c1, %i : index
        %new = tensor.splat %nine : tensor<1xi32>
        %old = tensor.extract_slice %b[%other] [1] [1] : tensor<2xi32> to tensor<1xi32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %new into %a[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
          tensor.parallel_insert_slice %old into %b[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
        }
      }
      %v = vector.transfer_read %r#1[%c0], %one : tensor<2xi32>, vector<2xi32>
      vector.print %v : vector<2xi32>
      return
    })") == "( 2, 1 )\n");
}

TEST_CASE("a copy that a layout forces on another path leaves no copy onto itself") {
  CHECK(agreedOutput(R"(
    func.func @same(%t: tensor<2xi32>) -> tensor<2xi32> { return %t : tensor<2xi32> }
    func.func @main() {
      %c3 = arith.constant 3 : index
      %never = arith.constant false
      %seven = arith.constant 7 : i32
      %t = tensor.splat %seven : tensor<4xi32>
      %s = tensor.extract_slice %t[2] [2] [1] : tensor<4xi32> to tensor<2xi32>
      %m = scf.if %never -> tensor<2xi32> {
        %c = func.call @same(%s) : (tensor<2xi32>) -> tensor<2xi32>
        scf.yield %c : tensor<2xi32>
      } else {
        scf.yield %s : tensor<2xi32>
      }
      %r = tensor.insert_slice %m into %t[2] [2] [1] : tensor<2xi32> into tensor<4xi32>
      %e = tensor.extract %r[%c3] : tensor<4xi32>
      vector.print %e : i32
      return
    })") == "7\n");
}

TEST_CASE("nor does it in a thread's insert") {
  CHECK(agreedOutput(R"(
    func.func @same(%t: tensor<1xi32>) -> tensor<1xi32> { return %t : tensor<1xi32> }
    func.func @main() {
      %c0 = arith.constant 0 : index
      %seven = arith.constant 7 : i32
      %t = tensor.splat %seven : tensor<2xi32>
      %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
        %s = tensor.extract_slice %o[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
        %m = scf.index_switch %i -> tensor<1xi32>
        case 0 {
          %c = func.call @same(%s) : (tensor<1xi32>) -> tensor<1xi32>
          scf.yield %c : tensor<1xi32>
        }
        default {
          scf.yield %s : tensor<1xi32>
        }
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %m into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
        }
      }
      %e = tensor.extract %r[%c0] : tensor<2xi32>
      vector.print %e : i32
      return
    })") == "7\n");
}

TEST_CASE("a written argument may alias one whose contents the function ignores") {
  CHECK(agreedOutput(R"(
    func.func @fill(%written: tensor<?xi32>, %ignored: tensor<?xi32>) -> tensor<?xi32> {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %ignored, %c0 : tensor<?xi32>
      %n = arith.index_cast %size : index to i32
      %r = linalg.fill ins(%n : i32) outs(%written : tensor<?xi32>) -> tensor<?xi32>
      return %r : tensor<?xi32>
    }
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %t = tensor.empty(%c3) : tensor<?xi32>
      %r = func.call @fill(%t, %t) : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
      %e = tensor.extract %r[%c0] : tensor<?xi32>
      vector.print %e : i32
      return
    })") == "3\n");
}

TEST_CASE("an undefined tensor that a callee reads is kept apart from what it writes") {
  CHECK(agreedOutput(R"(
    func.func @paste(%dest: tensor<4xi32>, %source: tensor<4xi32>) -> tensor<4xi32> {
      %c0 = arith.constant 0 : index
      %five = arith.constant 5 : i32
      %part = tensor.extract_slice %source[0] [3] [1] : tensor<4xi32> to tensor<3xi32>
      %a = tensor.insert_slice %part into %dest[1] [3] [1] : tensor<3xi32> into tensor<4xi32>
      %b = tensor.insert %five into %a[%c0] : tensor<4xi32>
      return %b : tensor<4xi32>
    }
    func.func @main() {
      %c0 = arith.constant 0 : index
      %t = tensor.empty() : tensor<4xi32>
      %r = func.call @paste(%t, %t) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      %e = tensor.extract %r[%c0] : tensor<4xi32>
      vector.print %e : i32
      return
    })") == "5\n");
}

TEST_CASE("a chain of inserts in a loop reads on its next trip the window that it now overwrites") {
  CHECK(agreedOutput(R"(
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %one = arith.constant 1 : i32
      %nine = arith.constant 9 : i32
      %t = tensor.splat %one : tensor<3xi32>
      scf.for %i = %c0 to %c2 step %c1 {
        %s = tensor.extract_slice %t[%i] [1] [1] : tensor<3xi32> to tensor<1xi32>
        %f = linalg.fill ins(%nine : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
        %a = tensor.insert_slice %f into %t[2] [1] [1] : tensor<1xi32> into tensor<3xi32>
        %b = tensor.insert_slice %f into %a[%i] [1] [1] : tensor<1xi32> into tensor<3xi32>
        %v = vector.transfer_read %b[%c0], %one : tensor<3xi32>, vector<3xi32>
        vector.print %v : vector<3xi32>
      }
      return
    })") == "( 9, 1, 9 )\n( 1, 9, 9 )\n");
}

TEST_CASE("a cast of a tensor that is inserted into that tensor covers all of it") {
  CHECK(agreedOutput(R"(
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %six = arith.constant 6 : i32
      %t = tensor.splat %six[%c2] : tensor<?xi32>
      %same = tensor.cast %t : tensor<?xi32> to tensor<2xi32>
      %r = tensor.insert_slice %same into %t[0] [2] [1] : tensor<2xi32> into tensor<?xi32>
      %v = vector.transfer_read %r[%c0], %six : tensor<?xi32>, vector<2xi32>
      vector.print %v : vector<2xi32>
      return
    })") == "( 6, 6 )\n");
}

TEST_CASE("an update that is inserted back covers its tensor also where that has been moved") {
  CHECK(agreedOutput(R"(
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %six = arith.constant 6 : i32
      %seven = arith.constant 7 : i32
      %all = tensor.splat %six : tensor<2xi32>
      %t = tensor.splat %six[%c1] : tensor<?xi32>
      %u = tensor.insert %seven into %t[%c0] : tensor<?xi32>
      %n = tensor.dim %u, %c0 : tensor<?xi32>
      %back = tensor.insert_slice %u into %t[0] [%n] [2] : tensor<?xi32> into tensor<?xi32>
      %old = tensor.extract %t[%c0] : tensor<?xi32>
      %one = tensor.cast %back : tensor<?xi32> to tensor<1xi32>
      %r = tensor.insert_slice %one into %all[1] [1] [1] : tensor<1xi32> into tensor<2xi32>
      %v = vector.transfer_read %r[%c0], %six : tensor<2xi32>, vector<2xi32>
      vector.print %old : i32
      vector.print %v : vector<2xi32>
      return
    })") == "6\n( 6, 7 )\n");
}

TEST_CASE("an unused result that is dropped for an argument has no buffer of another type") {
  CHECK(agreedOutput(R"(
    func.func private @view(%m: memref<2xi32>) -> tensor<2xi32> {
      %t = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
      return %t : tensor<2xi32>
    }
    func.func @main() {
      %seven = arith.constant 7 : i32
      %m = memref.alloc() : memref<2xi32>
      %unused = func.call @view(%m) : (memref<2xi32>) -> tensor<2xi32>
      vector.print %seven : i32
      return
    })") == "7\n");
}

TEST_CASE("a buffer that a region lends to its result is not also given to it, and freed twice") {
  CHECK(agreedOutput(R"(
    !t = tensor<2xi32>
    func.func private @again(%go: i1, %a: !t, %b: !t) -> (!t, !t) {
      %stop = arith.constant false
      %either = scf.if %go -> !t {
        %inner:2 = func.call @again(%stop, %a, %b) : (i1, !t, !t) -> (!t, !t)
        scf.yield %inner#0 : !t
      } else {
        scf.yield %b : !t
      }
      return %a, %either : !t, !t
    }
    func.func @main() {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %go = arith.constant true
      %other = tensor.splat %zero : !t
      %start = tensor.splat %one : !t
      scf.execute_region {
        cf.br ^head(%zero, %start, %start : i32, !t, !t)
      ^head(%n: i32, %a: !t, %unused: !t):
        %r = scf.execute_region -> !t {
          %s:2 = func.call @again(%go, %a, %other) : (i1, !t, !t) -> (!t, !t)
          scf.yield %s#0 : !t
        }
        cf.br ^middle(%r : !t)
      ^middle(%passed: !t):
        %next = arith.addi %n, %one : i32
        %made = tensor.splat %next : !t
        cf.br ^tail(%passed, %made : !t, !t)
      ^tail(%old: !t, %new: !t):
        cf.switch %n : i32, [default: ^end(%new, %new : !t, !t), 5: ^end(%old, %old : !t, !t),
                             0: ^head(%next, %new, %new : i32, !t, !t)]
      ^end(%last: !t, %twin: !t):
        %e = tensor.extract %last[%c0] : !t
        vector.print %e : i32
        scf.yield
      }
      return
    })") == "2\n");
}
