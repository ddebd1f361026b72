// The scf, cf, func and builtin dialects as text.
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const Frame kControlValues = inFunction("%i: index, %n: i32, %b: i1, %f: f32, %t: tensor<8xf32>");

TEST_CASE("structured and unstructured control flow reads and prints") {
  checkReadings(
      kControlValues,
      {
          {"%r = scf.for %x = %i to %i step %i iter_args(%a = %t) -> (tensor<8xf32>) { "
           "scf.yield %a : tensor<8xf32> }"},
          {"scf.for unsigned %x = %n to %n step %n : i32 {}",
           "scf.for unsigned %x = %n to %n step %n : i32 { scf.yield }"},
          {"%r = scf.if %b -> f32 { scf.yield %f : f32 } else { scf.yield %f : f32 } {tag}"},
          {"%r = scf.while (%a = %f) : (f32) -> i32 { scf.condition(%b) %n : i32 } do { "
           "^bb0(%x: i32): scf.yield %f : f32 } attributes {tag}"},
          {"%r = scf.index_switch %i -> f32 case 2 { scf.yield %f : f32 } case -5 { scf.yield "
           "%f : f32 } default { scf.yield %f : f32 }"},
          {"%r = scf.forall (%x) in (8) shared_outs(%o = %t) -> (tensor<8xf32>) { "
           "scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[0] [8] [1] : "
           "tensor<8xf32> into tensor<8xf32> } } {mapping = [#gpu.thread<x>]}"},
          {"scf.forall (%x, %y) = (0, %i) to (8, 8) step (2, 1) {}",
           "scf.forall (%x, %y) = (0, %i) to (8, 8) step (2, 1) { scf.forall.in_parallel {} }"},
          {"%r = scf.parallel (%x) = (%i) to (%i) step (%i) init (%f) -> f32 { scf.reduce(%f "
           ": f32) { ^bb0(%p: f32, %q: f32): scf.reduce.return %p : f32 } }"},
          {"%r = scf.execute_region -> f32 no_inline { cf.br ^a(%f : f32) ^a(%x: f32): "
           "scf.yield %x : f32 }"},
          {"cf.cond_br %b weights([1, 3]), ^a(%f : f32), ^c ^a(%x: f32): cf.br ^c ^c:"},
          {"cf.switch %n : i32, [default: ^c, -1: ^a(%f : f32), 7: ^c] ^a(%x: f32): cf.br ^c "
           "^c:"},
          {"cf.br ^late ^use: %y = arith.addf %x, %x : f32 cf.br ^end ^late: %x = arith.negf "
           "%f : f32 cf.br ^use ^end:"},
          {R"(cf.assert %b, "holds")"},
          {"%r = builtin.unrealized_conversion_cast %i, %f : index, f32 to !my.pair"},
      });
}

TEST_CASE("control flow is held to its types, terminators and dominance") {
  checkRefusals(
      kControlValues,
      {
          {"%r = scf.for %x = %i to %i step %i iter_args(%a = %t) -> (tensor<8xf32>) { "
           "scf.yield %f : f32 }",
           "yielded values"},
          {"scf.for %x = %i to %n step %i {}", "the bounds and the step"},
          {"%r = scf.if %b -> f32 { scf.yield %f : f32 }", "needs a block"},
          {"scf.if %n {}", "1-bit signless integer"},
          {"scf.if %b { func.return }", "cannot end a region"},
          {R"("my.op"() ({ scf.yield }) : () -> ())", "cannot end a region"},
          {"scf.index_switch %i case 2 { scf.yield } case 2 { scf.yield } default {}",
           "duplicate case"},
          {"scf.forall (%x) in (8) { scf.forall.in_parallel { tensor.parallel_insert_slice %t "
           "into %t[0] [8] [1] : tensor<8xf32> into tensor<8xf32> } }",
           "output block argument"},
          {"cf.br ^a(%f : f32) ^a:", "successor operands"},
          {"cf.br ^missing ^a:", "undefined block"},
          {"cf.br ^a ^a: cf.br ^a ^a:", "redefinition of block"},
          {"cf.cond_br %b, ^a, ^c ^a: %x = arith.negf %f : f32 cf.br ^c ^c: %y = arith.negf "
           "%x : f32",
           "does not dominate"},
          {"scf.if %b { %x = arith.negf %f : f32 } %y = arith.negf %x : f32",
           "undeclared SSA value"},
          {"%x = arith.negf %y : f32 %y = arith.negf %f : f32", "does not dominate"},
      });
}

TEST_CASE("functions, modules and globals read and print") {
  checkReadings(
      {},
      {
          {"func.func private @g(f32 {my.tag}, i1) -> (f32 {my.tag = 1 : i32})"},
          {"func.func @g(%a: f32 loc(unknown)) -> f32 attributes {tag} { %r = call @g(%a) : "
           "(f32) -> f32 return %r : f32 }",
           "func.func @g(%a: f32 loc(unknown)) -> f32 attributes {tag} { %r = func.call "
           "@g(%a) : (f32) -> f32 func.return %r : f32 }"},
          {R"(func.func @"a b"() { %g = func.constant @"a b" : () -> () func.call_indirect %g() )"
           ": () -> () func.return }"},
          {"module @m attributes {my.tag} { module {} }",
           "builtin.module @m attributes {my.tag} { builtin.module {} }"},
          {R"(memref.global "private" constant @c : memref<2xf32> = dense<[1.0, 2.0]> )"
           "{alignment = 64 : i64} func.func @g() { %r = memref.get_global @c : memref<2xf32> "
           "func.return }"},
          {"memref.global @c : memref<2xf32> = uninitialized"},
          {"!f = (f32) -> f32 func.func @g(%a: f32) -> f32 { %r = func.call @g(%a) : !f "
           "func.return %r : f32 }",
           "!f = (f32) -> f32 func.func @g(%a: f32) -> f32 { %r = func.call @g(%a) : (f32) -> "
           "f32 func.return %r : f32 }"},
      });
}

TEST_CASE("functions, modules and globals are held to their symbols") {
  checkRefusals(
      {}, {
              {"func.func @g()", "cannot have public visibility"},
              {"func.func private @g() {}", "expected non-empty function body"},
              {"func.func private @g() func.func private @g()", "redefinition of symbol"},
              {"func.func private @g(f32 {tag})", "dialect-prefixed"},
              {R"(func.func private @g() attributes {sym_name = "h"})", "is an inferred attribute"},
              {"func.func @g() { func.call @h() : () -> () return }",
               "does not reference a valid function"},
              {"func.func @g() -> f32 { return }", "returned values"},
              {R"(func.func @g(%a: f32) { builtin.module { "a.b"(%a) : (f32) -> () } return })",
               "defined outside the region"},
              {"module attributes {tag} {}", "dialect-prefixed"},
              {"memref.global @c : memref<?xf32>", "static shape"},
              {"memref.global @c : memref<2xf32> = dense<[1.0]>", "does not match type"},
          });
}

} // namespace
} // namespace bufinfer::test
