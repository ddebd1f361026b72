// What each kind of op reads, writes and aliases, seen in the copies that it causes.
#include "analysis/fixture.hpp"

// The IR is put together from pieces.
// NOLINTBEGIN(*-inefficient-string-concatenation, *-suspicious-missing-comma)
namespace bufinfer::test {
namespace {

const std::string kVectors =
    "%vec, %at, %mask = \"a.b\"() : () -> (vector<4xf32>, vector<4xi32>, vector<4xi1>) ";
const std::string kHalves = "%low = tensor.extract_slice %t[0] [2] [1] : !t to !h "
                            "%high = tensor.extract_slice %t[2] [2] [1] : !t to !h ";

std::string genericOp(const std::string &maps, const std::string &operands, const std::string &body,
                      const std::string &type = "!t") {
  return "%w = linalg.generic {indexing_maps = [" + maps + "], iterator_types = [\"parallel\"]} " +
         operands + " { " + body + " } -> " + type;
}

} // namespace

TEST_CASE("a write is in place unless the old contents are read later") {
  CHECK(decisionsOn(reading("%t") + writing("%t")) == kAllInPlace);
  CHECK(decisionsOn(writing("%t") + reading("%u")) == kAllInPlace);
  CHECK(decisionsOn(writing("%t") + reading("%t")) == "%w copies %t: later-read at %v");
}

TEST_CASE("these ops read") {
  for (const std::string op :
       {"vector.transfer_read %t[%i], %x : !t, vector<4xf32>",
        "vector.gather %t[%i] [%at], %mask, %vec : !t, vector<4xi32>, vector<4xi1>, vector<4xf32> "
        "into vector<4xf32>",
        "linalg.copy ins(%t : !t) outs(%u : !t) -> !t",
        "tensor.concat dim(0) %t, %u : (!t, !t) -> tensor<8xf32>",
        "tensor.pad %t low[1] high[0] { ^bb0(%k: index): tensor.yield %x : f32 } : !t to "
        "tensor<5xf32>",
        "bufferization.alloc_tensor() copy(%t) : !t", "\"a.b\"(%t) : (!t) -> f32"}) {
    INFO(op);
    CHECK(decisionsOn(kVectors + writing("%t") + "%v = " + op) == "%w copies %t: later-read at %v");
  }
}

TEST_CASE("sizes and views read no data") {
  CHECK(decisionsOn(writing("%t") + "%d = tensor.dim %t, %c0 : !t %n = tensor.rank %t : !t " +
                    kHalves) == kAllInPlace);
}

TEST_CASE("a view aliases its source") {
  for (const std::string view :
       {"tensor.extract_slice %t[0] [4] [1] : !t to !t", "tensor.cast %t : !t to !t",
        "tensor.collapse_shape %square [[0, 1]] : tensor<2x2xf32> into !t",
        "tensor.reshape %t(%size) : (!t, tensor<1xindex>) -> !t"}) {
    const std::string ops =
        "%square = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xf32> "
        "%size = tensor.from_elements %c4 : tensor<1xindex> %s = " +
        view;
    INFO(view);
    CHECK(decisionsOnContiguous(ops + writing("%t") + reading("%s")) ==
          "%w copies %t: later-read at %v");
    CHECK(decisionsOnContiguous(ops + writing("%s") + reading("%t")) ==
          "%w copies %s: later-read at %v");
  }
}

TEST_CASE("a destination that is wholly overwritten needs a buffer, never a copy") {
  for (const std::string op :
       {"linalg.fill ins(%x : f32) outs(%t : !t) -> !t",
        "linalg.add ins(%u, %u : !t, !t) outs(%t : !t) -> !t",
        "tensor.insert_slice %u into %t[0] [4] [1] : !t into !t",
        "vector.transfer_write %vec, %t[%c0] {in_bounds = [true]} : vector<4xf32>, !t"}) {
    INFO(op);
    CHECK(decisionsOn(kVectors + "%w = " + op + reading("%t") + "\"a.b\"(%w) : (!t) -> ()") ==
          "%w allocates %t: later-read at %v");
  }
}

TEST_CASE("a destination that is partly written keeps the rest") {
  for (const std::string op : {"linalg.matvec ins(%m, %u : !m, !t) outs(%t : !t) -> !t",
                               "tensor.insert_slice %half into %t[%i] [2] [1] : !h into !t",
                               "vector.transfer_write %vec, %t[%c1] : vector<4xf32>, !t",
                               "vector.transfer_write %vec, %t[%c0], %mask : vector<4xf32>, !t",
                               "vector.scatter %t[%c0] [%at], %mask, %vec : !t, vector<4xi32>, "
                               "vector<4xi1>, vector<4xf32> -> !t"}) {
    INFO(op);
    CHECK(decisionsOn(kVectors + "%half = tensor.splat %x : !h %w = " + op + reading("%t") +
                      "\"a.b\"(%w) : (!t) -> ()") == "%w copies %t: later-read at %v");
  }
  CHECK(decisionsOn(genericOp("affine_map<(i) -> (i)>, affine_map<(i) -> (0, i)>",
                              "ins(%t : !t) outs(%m : !m)",
                              "^bb0(%a: f32, %o: f32): linalg.yield %a : f32", "!m") +
                    " %v = \"a.b\"(%m, %w) : (!m, !m) -> f32") == "%w copies %m: later-read at %v");
}

TEST_CASE("undefined contents are never copied") {
  const std::string empty = "%e = tensor.empty() : !t";
  CHECK(decisionsOn(empty + writing("%e") + reading("%e")) == kAllInPlace);
  const std::string twice = decisionsOn(empty + " %a = tensor.insert %x into %e[%c1] : !t" +
                                        writing("%e") + reading("%a"));
  CHECK(occurrences(twice, "allocates %e") == 1);
  CHECK(occurrences(twice, "copies") == 0);
}

TEST_CASE("constants and read-only arguments are not written") {
  CHECK(decisionsOn("%k = arith.constant dense<1.0> : !t" + writing("%k")) ==
        "%w copies %k: read-only");
  CHECK(decisionsOn("", "func.func @g(%p: !t {bufferization.writable = false}, %x: f32, %i: index, "
                        "%c0: index) {" +
                            writing("%p") + "return }") == "%w copies %p: read-only");
}

TEST_CASE("an unknown op's results may alias its operands, and are not writable") {
  const std::string unknown = "%r = \"a.b\"(%t) : (!t) -> !t";
  CHECK(decisionsOn(unknown + writing("%r")) == "%w copies %r: read-only");
  CHECK(decisionsOn(unknown + writing("%t") + reading("%r")) == "%w copies %t: later-read at %v");
}

TEST_CASE("static windows conflict only if they overlap") {
  CHECK(decisionsOn(kHalves + writing("%low", "!h") + reading("%high", "!h")) == kAllInPlace);
  for (const std::string window : {"[1] [2] [1]", "[%i] [2] [1]", "[0] [2] [3]"})
    CHECK(decisionsOn(kHalves + "%s = tensor.extract_slice %t" + window + " : !t to !h" +
                      writing("%low", "!h") + reading("%s", "!h")) ==
          "%w copies %low: later-read at %v");
}

TEST_CASE("extract, update, insert runs in place at any depth") {
  const std::string nest = R"(
    %row = tensor.extract_slice %m[%i, 0] [1, 4] [1, 1] : !m to !t
    %half = tensor.extract_slice %row[%i] [2] [1] : !t to !h
    %w = tensor.insert %x into %half[%i] : !h
    %row2 = tensor.insert_slice %w into %row[%i] [2] [1] : !h into !t
    %m2 = tensor.insert_slice %row2 into %m[)";
  const std::string end = ", 0] [1, 4] [1, 1] : !t into !m \"a.b\"(%m2) : (!m) -> ()";
  CHECK(decisionsOn(nest + "%i" + end) == kAllInPlace);
  CHECK(occurrences(decisionsOn(nest + "%c1" + end), "copies") == 2);
}

TEST_CASE("an insert's source may not overlap what it writes") {
  const auto moved = [](const std::string &offset) {
    return decisionsOn(kHalves + "%w = tensor.insert_slice %low into %t[" + offset +
                       "] [2] [1] : !h into !t" + reading("%w"));
  };
  CHECK(moved("2") == kAllInPlace);
  CHECK(moved("1") == "%w copies %low: overlap at %w");
}

TEST_CASE("an op may read what it writes only element by element") {
  const std::string body = "^bb0(%a: f32, %o: f32): linalg.yield %a : f32";
  const std::string same = "affine_map<(i) -> (i)>";
  CHECK(decisionsOn("%w = linalg.add ins(%t, %t : !t, !t) outs(%t : !t) -> !t") == kAllInPlace);
  CHECK(decisionsOn(genericOp("affine_map<(i) -> (3 - i)>, " + same, "ins(%t : !t) outs(%t : !t)",
                              body)) == "%w allocates %t: later-read at %w");
  CHECK(decisionsOn(kHalves + "%s = tensor.extract_slice %t[1] [2] [1] : !t to !h " +
                    genericOp(same + ", " + same, "ins(%low : !h) outs(%s : !h)", body, "!h")) ==
        "%w allocates %s: later-read at %w");
  CHECK(decisionsOn("%w = linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]") ==
        "%w allocates %m: later-read at %w");
}

TEST_CASE("what a body captures is live throughout its op") {
  CHECK(decisionsOn("%s = tensor.cast %t : !t to !t " +
                    genericOp("affine_map<(i) -> (i)>", "outs(%t : !t)",
                              "^bb0(%o: f32):" + reading("%s") + "linalg.yield %v : f32")) ==
        "%w allocates %t: later-read at %v");
}

TEST_CASE("to_tensor is writable and alone only if it says so") {
  const auto tensors = [](const std::string &marks) {
    return "%p, %q = \"a.b\"() : () -> (memref<4xf32>, memref<4xf32>) %a = bufferization.to_tensor "
           "%p " +
           marks + " : memref<4xf32> to !t %b = bufferization.to_tensor %q " + marks +
           " : memref<4xf32> to !t";
  };
  CHECK(decisionsOn(tensors("restrict") + writing("%a")) == "%w copies %a: read-only");
  CHECK(decisionsOn(tensors("restrict writable") + writing("%a") + reading("%b")) == kAllInPlace);
  CHECK(decisionsOn(tensors("writable") + writing("%a") + reading("%b")) ==
        "%w copies %a: later-read at %v");
}

TEST_CASE("to_buffer writes unless it is read_only, and lives as long as its memref") {
  const std::string writable = "%b = bufferization.to_buffer %t : !t to memref<4xf32> ";
  const std::string readOnly = "%b = bufferization.to_buffer %t read_only : !t to memref<4xf32> "
                               "%view = memref.cast %b : memref<4xf32> to memref<?xf32> ";
  const std::string load = "%l = memref.load %view[%i] : memref<?xf32> ";
  CHECK(decisionsOn(writable + reading("%t")) == "%b copies %t: later-read at %v");
  CHECK(decisionsOnContiguous(readOnly + reading("%t")) == kAllInPlace);
  CHECK(decisionsOnContiguous(readOnly + load + writing("%t")) == kAllInPlace);
  CHECK_HAS(decisionsOnContiguous(readOnly + writing("%t") + load), "%w copies %t: later-read");
}

TEST_CASE("materialize_in_destination must use its destination") {
  const std::string op =
      "\n%w = bufferization.materialize_in_destination %u in %t : (!t, !t) -> !t\n";
  CHECK(decisionsOn(op + reading("%w")) == kAllInPlace);
  CHECK(decisionsOn(op + reading("%w"), "", {.copyBeforeWrite = true}) == kAllInPlace);
  const Diagnostic conflict = analyze(parsed(inF(op + reading("%t")))).error();
  CHECK_HAS(conflict.message, "cannot avoid RaW conflict");
  CHECK(conflict.location.line == 2);
  REQUIRE(conflict.notes.size() == 1);
  CHECK(conflict.notes[0].location.line == 3);
  CHECK_HAS(decisionsOn("%k = arith.constant dense<1.0> : !t "
                        "%w = bufferization.materialize_in_destination %u in %k : (!t, !t) -> !t"),
            "would write to read-only buffer");
}

TEST_CASE("copyBeforeWrite copies at every write") {
  CHECK(decisionsOn("%a = tensor.insert %x into %t[%i] : !t" + writing("%a"), "",
                    {.copyBeforeWrite = true}) ==
        "%a copies %t: requested; %w copies %a: requested");
}

} // namespace bufinfer::test
// NOLINTEND(*-inefficient-string-concatenation, *-suspicious-missing-comma)
