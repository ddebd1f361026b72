// The generic form, and what stands around the ops of a file.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("any op is read in generic form") {
  checkReadings(
      {},
      {
          {R"(%a, %b:2 = "my.op"() <{p = 1 : i8}> {q} : () -> (i1, f32, f32) "my.use"(%b#1, %a) )"
           ": (f32, i1) -> ()"},
          {R"("my.op"() ({ ^a(%x: i1): "my.br"(%x)[^b, ^b] : (i1) -> () ^b: "my.end"() : () -> )"
           "() }, {}) : () -> ()"},
          {R"("my.graph"() ({ "my.use"(%late) : (i1) -> () %late = "my.op"() : () -> i1 }) : () )"
           "-> ()"},
          {R"(%i = "my.op"() : () -> index %r = "memref.alloc"(%i) <{operandSegmentSizes = )"
           "array<i32: 1, 0>}> : (index) -> memref<?xf32>"},
          {R"(%i = "my.op"() : () -> index %b = arith.cmpi "slt", %i, %i : index)",
           R"(%i = "my.op"() : () -> index %b = arith.cmpi slt, %i, %i : index)"},
          {R"(!f = () -> i1 %r = "my.op"() : !f)", R"(!f = () -> i1 %r = "my.op"() : () -> i1)"},
      });
}

TEST_CASE("aliases, locations and resources are kept") {
  checkReadings(
      {},
      {
          {R"(#map = affine_map<(d0) -> (d0 + 1)> !t = tensor<4xf32> %r = "my.op"() {m = #map} )"
           ": () -> !t"},
          {R"(#all = [[0]] %t = "my.op"() : () -> tensor<4xf32> %r = tensor.collapse_shape %t )"
           "[[0]] : tensor<4xf32> into tensor<4xf32>"},
          {R"(#a = loc("f":1:2) "my.op"() ({ ^b(%x: i1 loc(#a)): "my.end"() : () -> () loc(#b) )"
           "}) : () -> () loc(#a) #b = loc(callsite(#a at #a))"},
          {R"("my.op"() : () -> () #a = loc("f":1:2) "my.op"() : () -> () loc(fused[#a]))",
           R"(#a = loc("f":1:2) "my.op"() : () -> () "my.op"() : () -> () loc(fused[#a]))"},
          {R"("my.op"() {v = dense_resource<r> : tensor<1xi8>} : () -> () {-# )"
           R"(dialect_resources: { builtin: { r: "0x0100000007" } }, external_resources: { )"
           R"(tool: { on: true, "a b": "text" } } #-})"},
      });
}

TEST_CASE("a wrong op is refused where it stands") {
  checkRefusals(
      {},
      {
          {"my.op",
           "1:1: the custom syntax of op 'my.op' is unknown; convert the file with mlir-opt "
           "--mlir-print-op-generic"},
          {R"(""() : () -> ())", "1:1: empty operation name"},
          {R"(%b = "my.op"() : () -> i1 cf.assert %b, "a" {msg = 1})", "given twice"},
          {R"(%a, %b = "my.op"() : () -> i1)",
           "1:1: operation defines 1 results but was provided 2"},
          {R"(%a = "my.op"() : () -> i1 %a = "my.op"() : () -> i1)",
           "1:27: redefinition of SSA value '%a'"},
          {R"(%a = "my.op"() : () -> i1 "my.use"(%a) : (i8) -> ())",
           "1:36: use of value '%a' expects different type"},
          {R"(%a = "my.op"() : () -> i1 "my.use"(%a#1) : (i1) -> ())",
           "1:36: reference to invalid result number"},
          {R"("my.use"(%a) : (i1) -> ())", "1:10: use of undeclared SSA value name '%a'"},
          {R"("my.op"() ({)", "expected '}'"},
          {R"(%i = "my.op"() : () -> index %r = "memref.alloc"(%i) : (index) -> memref<?xf32>)",
           "'operandSegmentSizes'"},
          {R"(%r = "tensor.dim"() : () -> index)",
           "1:6: 'tensor.dim' op has the wrong number of operands"},
          {"#a = 1 #a = 2", "1:8: redefinition of alias id '#a'"},
          {R"("my.op"() : () -> () loc(#a))", "1:26: operation location alias was never defined"},
          {R"("my.op"() : () -> () loc(#a) #a = 1)", "expected location attribute"},
          {R"("my.op"() : () -> () loc(fused[#a]) #a = loc(unknown))", "undefined symbol alias"},
          {"{-# resources: {} #-}", "'dialect_resources' or 'external_resources'"},
          {R"({-# dialect_resources: { builtin: { r: "0x03000000" } } #-})", "power of two"},
          {"{-# dialect_resources: {}", "expected '#-}'"},
      });
}

const Frame kOlderValues = inFunction("%t: tensor<8xf32>, %m: memref<8xf32>");

TEST_CASE("syntax from older MLIR gets the new form") {
  checkRefusals(kOlderValues,
                {
                    {"%r = bufferization.to_memref %t : memref<8xf32>",
                     "it is now 'bufferization.to_buffer'"},
                    {"%r = tensor.pack %t", "it is now 'linalg.pack'"},
                    {R"("tensor.unpack"(%t) : (tensor<8xf32>) -> ())", "it is now 'linalg.unpack'"},
                    {"linalg.matmul_transpose_b ins(", "now 'linalg.matmul' with indexing_maps"},
                    {"linalg.elemwise_unary ins(", "it is now 'linalg.elementwise'"},
                    {"%r = bufferization.to_tensor %m : memref<8xf32>", "'to' and the result type"},
                    {"%r = tensor.expand_shape %t [[0, 1]] : tensor<8xf32> into tensor<2x4xf32>",
                     "output_shape"},
                });
}

} // namespace
} // namespace bufinfer::test
