#include "dialects/fixture.hpp"
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

const std::string kMlGlobals =
    "ml_program.global private mutable @state : tensor<4xf32>\n"
    "ml_program.global public @weights(dense<1.0> : tensor<4xf32>) : tensor<4xf32> {note}\n";

Frame besideMlGlobals() {
  const Frame function = inFunction("%t: tensor<4xf32>, %x: f32");
  return {kMlGlobals + function.before, function.after};
}

TEST_CASE("ml_program's globals are read and printed") {
  checkReadings(besideMlGlobals(), {
                                       "%r = ml_program.global_load @state : tensor<4xf32> {note}",
                                       "%r = ml_program.global_load_const @weights : tensor<4xf32>",
                                       "ml_program.global_store @state = %t : tensor<4xf32>",
                                   });
  checkRefusals(
      besideMlGlobals(),
      {
          {"ml_program.global_load @f : f32", "undefined global: @f"},
          {"ml_program.global_load @state : f32", "cannot load from global typed"},
          {"ml_program.global_load_const @state : tensor<4xf32>", "from mutable global @state"},
          {"ml_program.global_store @state = %x : f32", "cannot store to a global typed"},
          {"ml_program.global_store @weights = %t : tensor<4xf32>",
           "to an immutable global @weights"},
      });
  checkRefusal("ml_program.global private @g : f32", "must have an initial value");
  checkRefusal("ml_program.global hidden mutable @g : f32", "visibility expected");
}

TEST_CASE("a global tensor becomes a global buffer") {
  const std::string text =
      onBuffers(kMlGlobals + "ml_program.global private @far(#ml_program.extern) : tensor<2xf32>\n"
                             "ml_program.global private mutable @count(0 : i32) : i32");
  CHECK_HAS(text, "memref.global \"private\" @state : memref<4xf32> = uninitialized");
  CHECK_HAS(text, "memref.global \"public\" constant @weights : memref<4xf32> = dense<1.0>");
  CHECK_HAS(text, "memref.global \"private\" constant @far : memref<2xf32>\n");
  CHECK_HAS(text, "ml_program.global private mutable @count(0 : i32) : i32");
  CHECK_HAS(onBuffers("ml_program.global private mutable @g : tensor<?xf32>"),
            "was not bufferized");
  CHECK_HAS(onBuffers("ml_program.global private @g(1 : i32) : tensor<2xf32>"), "must be elements");
}

TEST_CASE("a loaded tensor is copied out of its global before any store") {
  const std::string text =
      onBuffers(inF("%old = ml_program.global_load @state : !t "
                    "ml_program.global_store @state = %t : !t %v = tensor.extract %old[%i] : !t",
                    kMlGlobals));
  CHECK_HAS(text, "%old = memref.alloc()");
  CHECK_HAS(text, "memref.copy %t, ");
  CHECK(text.find(", %old : memref<4xf32> to") < text.find("memref.copy %t, "));
  CHECK(occurrences(text, "memref.copy") == 2);
}

TEST_CASE("a constant global is copied only to be written") {
  const std::string load = "%k = ml_program.global_load_const @weights : !t ";
  const std::string read = onBuffers(inF(load + "%v = tensor.extract %k[%i] : !t", kMlGlobals));
  CHECK_HAS(read, "%k = memref.get_global @weights");
  CHECK(occurrences(read, "memref.copy") == 0);
  CHECK_HAS(onBuffers(inF(
                load + "%w = tensor.insert %x into %k[%i] : !t %v = tensor.extract %w[%c0] : !t",
                kMlGlobals)),
            "memref.copy %k, ");
}

} // namespace
} // namespace bufinfer::test
