#include "analysis/fixture.hpp"
#include "dialects/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("an elementwise op on tensors is one generic into a new buffer") {
  const std::string text = onBuffers(inF("%r = arith.mulf %t, %u fastmath<nnan> {note} : !t"));
  CHECK_HAS(text, "%r = memref.alloc() {alignment = 64 : i64} : memref<4xf32>");
  CHECK_HAS(text, "ins(%t, %u : memref<4xf32>, memref<4xf32>) outs(%r : memref<4xf32>)");
  CHECK_HAS(text, "fastmath<nnan> {note} : f32");
  CHECK(occurrences(text, "memref.copy") == 0);
}

TEST_CASE("each kind of elementwise op has that rule") {
  const std::string operands =
      "%n = arith.fptosi %t : !t to tensor<4xi32> %b = arith.cmpf olt, %t, %u : !t "
      "%z = complex.create %t, %u : tensor<4xcomplex<f32>> ";
  const std::vector<std::pair<std::string, std::string>> rows{
      {"%r = arith.select %b, %t, %u : tensor<4xi1>, !t", "outs(%r : memref<4xf32>)"},
      {"%r = arith.index_castui %n : tensor<4xi32> to tensor<4xindex>",
       "outs(%r : memref<4xindex>)"},
      {"%r = arith.scaling_truncf %t, %x : !t, f32 to tensor<4xf16>", ", %x : f32, f32 to f16"},
      {"%r, %s = arith.addui_extended %n, %n : tensor<4xi32>, tensor<4xi1>",
       "outs(%r, %s : memref<4xi32>, memref<4xi1>)"},
      {"%r, %s = math.sincos %t : !t", "outs(%r, %s : memref<4xf32>, memref<4xf32>)"},
      {"%r = math.fpowi %t, %n : !t, tensor<4xi32>", "ins(%t, %n : memref<4xf32>, memref<4xi32>)"},
      {"%r = complex.mul %z, %z : tensor<4xcomplex<f32>>", "outs(%r : memref<4xcomplex<f32>>)"},
      {"%r = complex.abs %z : tensor<4xcomplex<f32>>", "outs(%r : memref<4xf32>)"},
      {"%r = complex.eq %z, %z : tensor<4xcomplex<f32>>", "outs(%r : memref<4xi1>)"},
      {"%r = complex.bitcast %z : tensor<4xcomplex<f32>> to tensor<4xi64>",
       "outs(%r : memref<4xi64>)"},
      {"%d = tensor.cast %t : !t to tensor<?xf32> %r = math.exp %d : tensor<?xf32>",
       "%r = memref.alloc(%"},
  };
  // Otherwise a result may take the buffer of an operand that dies.
  const std::string keptAlive = " %n0 = tensor.extract %n[%i] : tensor<4xi32> "
                                "%z0 = tensor.extract %z[%i] : tensor<4xcomplex<f32>>";
  for (const auto &row : rows)
    CHECK_HAS(onBuffers(inF(detail::concat({operands, row.first, keptAlive}))), row.second);
}

TEST_CASE("an elementwise result is writable, and aliases no operand that is still needed") {
  CHECK(decisionsOn("%r = math.exp %t : !t" + writing("%r") + reading("%t")) == kAllInPlace);
  CHECK(decisionsOn(writing("%t") + "%r = math.exp %t : !t" + reading("%r")) != kAllInPlace);
}

TEST_CASE("an elementwise op on unranked tensors is unknown") {
  CHECK_HAS(
      onBuffers("func.func @f(%t: tensor<*xf32>) { %r = math.exp %t : tensor<*xf32> return }"),
      "op 'math.exp' was not bufferized");
}

TEST_CASE("index_cast keeps a layout unless its elements overlap") {
  const auto castOf = [](const std::string &strides) {
    return predicted(
        "func.func @f(%t: tensor<4xi32> {bufferization.buffer_layout = strided<[" + strides +
            "]>}) { %r = arith.index_cast %t : tensor<4xi32> to tensor<4xindex> return }",
        "%r");
  };
  CHECK(castOf("2") == "memref<4xindex, strided<[2]>>");
  CHECK(castOf("0") == "memref<4xindex>");
}

} // namespace
} // namespace bufinfer::test
