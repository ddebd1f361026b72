// The dialects of `elementwise.hpp`: arith, math, index and complex.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

Frame withScalars() {
  return inFunction("%f: f32, %h: f16, %i: i32, %n: index, %b: i1, %c: complex<f32>, "
                    "%t: tensor<4xf32>, %d: tensor<?xf32>, %v: vector<4xi32>");
}

TEST_CASE("arith ops are read and printed with their flags") {
  checkReadings(
      withScalars(),
      {
          "%r = arith.addi %i, %i overflow<nsw, nuw> : i32",
          "%r = arith.divsi %v, %v exact : vector<4xi32>",
          "%r = arith.mulf %t, %t fastmath<nnan,ninf> {note} : tensor<4xf32>",
          "%r = arith.cmpf olt, %t, %t fastmath<fast> : tensor<4xf32>",
          {R"(%r = arith.cmpi "slt", %n, %n : index)", "%r = arith.cmpi slt, %n, %n : index"},
          "%r = arith.truncf %f downward fastmath<fast> : f32 to f16",
          {R"(%r = arith.truncf %f "upward" : f32 to f16)",
           "%r = arith.truncf %f upward : f32 to f16"},
          "%r = arith.bitcast %v : vector<4xi32> to vector<4xf32>",
          "%r = arith.index_castui %n : index to i8",
          "%r = arith.scaling_truncf %t, %h : tensor<4xf32>, f16 to tensor<4xf16>",
          "%r:2 = arith.addui_extended %v, %v : vector<4xi32>, vector<4xi1>",
          "%r:2 = arith.mulsi_extended %i, %i : i32",
          "%r = arith.select %b, %t, %t : tensor<4xf32>",
          "%r = arith.constant dense<[3, 3]> : vector<[2]xi32>",
          R"(%r = "arith.addf"(%t, %d) : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>)",
          R"(%r = "arith.negf"(%f) <{fastmath = #arith<fastmath<afn>>}> : (f32) -> f32)",
      });
}

TEST_CASE("wrong arith ops are refused") {
  checkRefusals(
      withScalars(),
      {
          {"arith.addi %f, %f : f32", "operand #0 must be signless-integer-like"},
          {"arith.addf %t, %d : tensor<4xf32>", "requires the same type for all operands"},
          {"arith.addf %f, %f fastmath<quick> : f32", "'fastmath' is not a valid #arith.fastmath"},
          {"arith.addf %f, %f fastmath<nnan ninf> : f32", "not a valid #arith.fastmath"},
          {"arith.addf %f, %f {fastmath = 1} : f32", "not a valid #arith.fastmath"},
          {"arith.muli %i, %i overflow<fast> : i32", "not a valid #arith.overflow"},
          {"arith.cmpi olt, %i, %i : i32", "expected a valid keyword"},
          {R"("arith.cmpi"(%i, %i) <{predicate = 10}> : (i32, i32) -> i1)", "out of range"},
          {R"("arith.cmpi"(%i, %i) <{predicate = 1 : i32}> : (i32, i32) -> i1)",
           "must be an 'i64'"},
          {"arith.extf %f : f32 to f16", "are cast incompatible"},
          {"arith.trunci %i : i32 to i32", "are cast incompatible"},
          {"arith.fptosi %t : tensor<4xf32> to tensor<?xi32>", "are cast incompatible"},
          {"arith.fptosi %t : tensor<4xf32> to tensor<4xi32, 1>", "are cast incompatible"},
          {"arith.bitcast %f : f32 to ui32", "are cast incompatible"},
          {"arith.index_cast %i : i32 to i64", "are cast incompatible"},
          {"arith.scaling_extf %f, %h : f32, f16 to f16", "are cast incompatible"},
          {"arith.addui_extended %v, %v : vector<4xi32>, i1", "requires the same shape"},
          {"arith.constant 1 : ui8", "integer return type must be signless"},
          {"arith.constant dense<[1, 2]> : vector<[2]xi32>", "only with a splat"},
      });
}

TEST_CASE("math ops are read and printed") {
  checkReadings(withScalars(), {
                                   "%r = math.exp %t fastmath<afn> : tensor<4xf32>",
                                   "%r = math.ctpop %v : vector<4xi32>",
                                   "%r = math.fma %f, %f, %f : f32",
                                   "%r = math.clampf %f to [%f, %f] fastmath<fast> : f32",
                                   "%r = math.fpowi %f, %i : f32, i32",
                                   "%s, %r = math.sincos %f : f32",
                                   "%r = math.isnan %f : f32\n%s = arith.andi %r, %b : i1",
                               });
  checkRefusals(
      withScalars(),
      {
          {"math.sqrt %i : i32", "operand #0 must be floating-point-like"},
          {"math.powf %f, %h : f32", "requires the same type for all operands"},
          {"math.fpowi %t, %i : tensor<4xf32>, i32", "requires the same shape"},
          {"math.isinf %f {fastmath = #arith.overflow<nsw>} : f32", "not a valid #arith.fastmath"},
      });
}

TEST_CASE("index ops are read and printed") {
  checkReadings(withScalars(), {
                                   "%r = index.ceildivs %n, %n {note}",
                                   "%r = index.cmp ule(%n, %n)",
                                   "%r = index.casts %n : index to ui8",
                                   "%r = index.constant {note} -3",
                                   "%r = index.bool.constant true",
                                   "%r = index.sizeof",
                               });
  checkRefusals(withScalars(), {
                                   {"index.add %n, %i", "operand #1 must be index"},
                                   {"index.cmp less(%n, %n)", "not a valid #index.cmp_predicate"},
                                   {"index.castu %n : index to index", "are cast incompatible"},
                                   {"index.bool.constant 1", "must be an 'i1'"},
                               });
}

TEST_CASE("complex ops are read and printed") {
  checkReadings(withScalars(),
                {
                    "%r = complex.mul %c, %c fastmath<contract> : complex<f32>",
                    "%r = complex.abs %c : complex<f32>\n%s = arith.addf %r, %f : f32",
                    "%r = complex.neq %c, %c : complex<f32>",
                    "%r = complex.powi %c, %i : complex<f32>, i32",
                    "%r = complex.create %f, %f : complex<f32>",
                    "%r = complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>",
                    "%r = complex.bitcast %c : complex<f32> to i64",
                });
  checkRefusals(withScalars(),
                {
                    {"complex.exp %f : f32", "operand #0 must be complex type"},
                    {"complex.create %f, %h : complex<f32>", "to have type 'f32', but got 'f16'"},
                    {"complex.constant [1.0 : f32] : complex<f32>", "array of two values"},
                    {"complex.constant [1.0, 2.0] : complex<f32>", "match the element type"},
                    {"complex.bitcast %c : complex<f32> to i32", "are cast incompatible"},
                });
}

} // namespace
} // namespace bufinfer::test
