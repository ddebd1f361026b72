#include "analysis/fixture.hpp"

// The IR is put together from pieces.
// NOLINTBEGIN(*-inefficient-string-concatenation)
namespace bufinfer::test {
namespace {

/// `%b`: a new memref. `%s`: a tensor in it.
const std::string kTensorInMemref =
    "%b = memref.alloc() : memref<4xf32> %other = memref.alloc() : memref<4xf32> "
    "%s = bufferization.to_tensor %b restrict writable : memref<4xf32> to !t ";
const std::string kStore = " memref.store %x, %b[%i] : memref<4xf32> ";
const std::string kSaved = "%s copies %s: saved";
const std::string kStoringCallees = R"(
  memref.global "private" @state : memref<4xf32>
  func.func private @store(%p: memref<4xf32>, %x: f32, %i: index) {
    memref.store %x, %p[%i] : memref<4xf32>
    return
  }
  func.func private @load(%p: memref<4xf32>, %i: index) {
    %e = memref.load %p[%i] : memref<4xf32>
    return
  }
  func.func private @set(%x: f32, %i: index) {
    %g = memref.get_global @state : memref<4xf32>
    func.call @store(%g, %x, %i) : (memref<4xf32>, f32, index) -> ()
    return
  })";

std::string materializing(const std::string &dest, const std::string &source = "%u") {
  return "\n%done = bufferization.materialize_in_destination " + source + " in " + dest +
         " : (!t, !t) -> !t ";
}

} // namespace

TEST_CASE("a tensor is saved before a visible write to its memref") {
  const std::string view = "%view = memref.cast %b : memref<4xf32> to memref<?xf32> ";
  for (const std::string &write : std::vector<std::string>{
           kStore, view + "memref.store %x, %view[%i] : memref<?xf32>",
           "memref.copy %other, %b : memref<4xf32> to memref<4xf32>",
           "linalg.fill ins(%x : f32) outs(%b : memref<4xf32>)",
           "bufferization.materialize_in_destination %t in writable %b : (!t, memref<4xf32>) -> ()",
           "func.call @store(%b, %x, %i) : (memref<4xf32>, f32, index) -> ()",
           "scf.if %c {" + kStore + "}"}) {
    INFO(write);
    CHECK(decisionsOn(kTensorInMemref + write + reading("%s"), kStoringCallees) == kSaved);
    CHECK(decisionsOn(kTensorInMemref + reading("%s") + write, kStoringCallees) == kAllInPlace);
  }
}

TEST_CASE("reads of the memref, and writes to others, leave it where it is") {
  for (const std::string op : {"%e = memref.load %b[%i] : memref<4xf32>",
                               "memref.copy %b, %other : memref<4xf32> to memref<4xf32>",
                               "linalg.copy ins(%b : memref<4xf32>) outs(%other : memref<4xf32>)",
                               "func.call @load(%b, %i) : (memref<4xf32>, index) -> ()",
                               "func.call @set(%x, %i) : (f32, index) -> ()"}) {
    INFO(op);
    CHECK(decisionsOn(kTensorInMemref + op + reading("%s"), kStoringCallees) == kAllInPlace);
  }
}

TEST_CASE("a callee may write a global, and a loop may write before the next read") {
  CHECK(decisionsOn("%b = memref.get_global @state : memref<4xf32> "
                    "%s = bufferization.to_tensor %b restrict : memref<4xf32> to !t "
                    "func.call @set(%x, %i) : (f32, index) -> ()" +
                        reading("%s"),
                    kStoringCallees) == kSaved);
  CHECK(decisionsOn(kTensorInMemref + "scf.for %k = %c0 to %i step %c1 {" + reading("%s") + kStore +
                    "}") == kSaved);
}

TEST_CASE("a tensor whose elements overlap is not written in place") {
  const auto writingWith = [](const std::string &strides) {
    const std::string type = "memref<4x4xf32, strided<" + strides + ">>";
    return decisionsOn("%b = \"a.b\"() : () -> " + type +
                       " %s = bufferization.to_tensor %b restrict writable : " + type +
                       " to !m %w = linalg.fill ins(%x : f32) outs(%s : !m) -> !m");
  };
  CHECK(writingWith("[0, 1]") == "%w allocates %s: read-only");
  CHECK(writingWith("[2, 1]") == "%w allocates %s: read-only");
  CHECK(writingWith("[1, 4]") == kAllInPlace);
  CHECK(writingWith("[?, ?]") == kAllInPlace); // `writable` vouches for these.
}

TEST_CASE("nor is one whose stride the program computes, and may make zero") {
  CHECK(decisionsOn("%s = tensor.extract_slice %t[0] [2] [%i] : !t to !h" + writing("%s", "!h")) ==
        "%w copies %s: read-only");
}

TEST_CASE("a tensor stays live while a pointer to its buffer may be used") {
  CHECK_HAS(decisionsOnContiguous(
                "%b = bufferization.to_buffer %t read_only : !t to memref<4xf32> "
                "%p = memref.extract_aligned_pointer_as_index %b : memref<4xf32> -> index" +
                writing("%t") + "\"a.b\"(%p) : (index) -> ()"),
            "%w copies %t");
}

TEST_CASE("materialize_in_destination is refused where it would reach only a copy") {
  const std::string behindCollapse =
      "%s = tensor.extract_slice %m[0, 0] [2, 2] [1, 1] : !m to tensor<2x2xf32> "
      "%flat = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xf32> into !t";
  const Diagnostic error = analyze(parsed(inF(behindCollapse + materializing("%flat")))).error();
  CHECK_HAS(error.message, "cannot reach the destination");
  CHECK(error.location.line == 2);

  // A deallocation pass may make the callee return a clone.
  CHECK_HAS(decisionsOn("%s = func.call @g(%m) : (!m) -> !t" + materializing("%s"),
                        "func.func private @g(%p: !m) -> !t { %row = tensor.extract_slice %p[1, 0] "
                        "[1, 4] [1, 1] : !m to !t return %row : !t }"),
            "cannot reach the destination");
}

TEST_CASE("a callee's materialize_in_destination gets the caller's own buffer") {
  const std::string callee =
      "func.func private @g(%d: !t, %n: !t) {" + materializing("%d", "%n") + "return }";
  const std::string row = "%s = tensor.extract_slice %m[1, 0] [1, 4] [1, 1] : !m to !t "
                          "func.call @g(%s, %u) : (!t, !t) -> ()";
  CHECK(decisionsOn(row, callee) == kAllInPlace);
  CHECK_HAS(decisionsOnContiguous(row, callee), "cannot reach the destination");
  CHECK_HAS(decisionsOn("func.call @g(%t, %u) : (!t, !t) -> ()" + reading("%t"), callee),
            "cannot avoid RaW conflict");
}

TEST_CASE("a tensor stays live where its memref may live on unseen") {
  const std::string exposed = "%b = bufferization.to_buffer %t read_only : !t to memref<4xf32> ";
  const std::string maker = "func.func private @make(memref<4xf32>) -> !t";
  CHECK(decisionsOnContiguous(exposed + writing("%t")) == kAllInPlace);
  CHECK_HAS(decisionsOnContiguous(exposed + "%g = func.call @make(%b) : (memref<4xf32>) -> !t" +
                                      writing("%t"),
                                  maker),
            "%w copies %t");
  CHECK_HAS(decisionsOnContiguous(exposed +
                                  "%box = memref.alloc() : memref<memref<4xf32>> "
                                  "memref.store %b, %box[] : memref<memref<4xf32>>" +
                                  writing("%t")),
            "%w copies %t");
}

TEST_CASE("a callee does not write memory that it may make tensors of") {
  const auto calling = [](const std::string &flags) {
    return decisionsOn("%b = memref.alloc() : memref<4xf32> %s = bufferization.to_tensor %b " +
                           flags + " : memref<4xf32> to !t func.call @g(%s) : (!t) -> ()",
                       "func.func private @g(!t)");
  };
  CHECK_HAS(calling("writable"), "copies %s");
  CHECK(calling("restrict writable") == kAllInPlace);
}

} // namespace bufinfer::test
// NOLINTEND(*-inefficient-string-concatenation)
