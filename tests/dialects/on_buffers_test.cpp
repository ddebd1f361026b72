// What the ops of vector, affine and shape, and loosely typed reshapes, become on buffers.
#include "bufinfer/bufinfer.hpp"
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

/// `body` after bufferization. It must define `%r` from `%t`, which may not be written.
std::string onBuffers(std::string_view body, std::string_view result = "tensor<4xf32>") {
  const char *arguments = "%t: tensor<4xf32> {bufferization.writable = false}, %d: tensor<?xf32>, "
                          "%v: vector<4xf32>, %k: vector<4xi1>, %i: index, %f: f32";
  const Result<Module> module = parse(detail::concat({"func.func @f(", arguments, ") -> ", result,
                                                      " {\n%c0 = arith.constant 0 : index\n", body,
                                                      "\nreturn %r : ", result, "\n}"}));
  REQUIRE(module);
  const Result<Bufferized> made = bufferize(*module);
  REQUIRE(made);
  const std::string text = print(made->module);
  CHECK(reprinted(text) == text);
  CHECK(text.find("tensor<") == std::string::npos);
  return text;
}

bool comesBefore(const std::string &text, std::string_view first, std::string_view second) {
  return text.find(first) < text.find(second) && text.find(second) != std::string::npos;
}

bool copiesFirst(std::string_view body) {
  return comesBefore(onBuffers(body), "memref.copy", "return");
}

TEST_CASE("a transfer_write needs the old contents unless it certainly stores all") {
  CHECK_FALSE(copiesFirst("%r = vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<4xf32>"));
  CHECK(copiesFirst("%r = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<4xf32>"));
  CHECK(copiesFirst("%r = vector.transfer_write %v, %t[%c0], %k : vector<4xf32>, tensor<4xf32>"));
  CHECK(copiesFirst("%h = vector.broadcast %f : f32 to vector<2xf32>\n"
                    "%r = vector.transfer_write %h, %t[%c0] : vector<2xf32>, tensor<4xf32>"));
}

TEST_CASE("a scatter keeps the old contents") {
  CHECK(copiesFirst("%n = vector.step : vector<4xindex>\n"
                    "%r = vector.scatter %t[%c0] [%n], %k, %v : tensor<4xf32>, vector<4xindex>, "
                    "vector<4xi1>, vector<4xf32> -> tensor<4xf32>"));
}

TEST_CASE("a masked write loses its result, and its copy stands before the mask") {
  const std::string text =
      onBuffers("%r = vector.mask %k { vector.transfer_write %v, %t[%c0] : vector<4xf32>, "
                "tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>");
  CHECK(comesBefore(text, "memref.copy", "\n  vector.mask %k {"));
}

TEST_CASE("affine and shape regions carry buffers") {
  const std::string text = onBuffers(R"(
    %w = shape.const_witness true
    %r = affine.for %j = 0 to 4 iter_args(%a = %t) -> tensor<4xf32> {
      %b = affine.if affine_set<(j) : (j >= 1)>(%j) -> tensor<4xf32> {
        %c = shape.assuming %w -> tensor<4xf32> {
          %e = tensor.insert %f into %a[%j] : tensor<4xf32>
          shape.assuming_yield %e : tensor<4xf32>
        }
        affine.yield %c : tensor<4xf32>
      } else {
        affine.yield %a : tensor<4xf32>
      }
      affine.yield %b : tensor<4xf32>
    })");
  CHECK(comesBefore(text, "memref.copy", "affine.for"));
  CHECK(text.rfind("memref.copy") == text.find("memref.copy"));
}

TEST_CASE("a reshape that is loosely typed on tensors is exact on buffers") {
  CHECK(comesBefore(onBuffers("%r = tensor.expand_shape %d [[0, 1]] output_shape [%i, %i] : "
                              "tensor<?xf32> into tensor<?x4xf32>",
                              "tensor<?x4xf32>"),
                    "memref.expand_shape", "output_shape [%i, 4]"));
  CHECK(comesBefore(
      onBuffers("%r = tensor.collapse_shape %d [] : tensor<?xf32> into tensor<f32>", "tensor<f32>"),
      "to memref<1xf32", "memref.collapse_shape"));
}

} // namespace
} // namespace bufinfer::test
