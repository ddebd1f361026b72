// Inputs for which a careless rewrite gives a module that MLIR refuses, or that overruns a buffer.
#include "rewrite/fixture.hpp"

namespace bufinfer::test {
namespace {

/// What an `index_cast`, which keeps the layout, makes of a tensor in a `memref<type>`.
std::string allocationFor(const std::string &shape, const std::string &layout) {
  const std::string buffer = "memref<" + shape + "xi32, strided<" + layout + ">>";
  const std::string tensor = "tensor<" + shape + "xi32>";
  return rewritten("func.func @f(%b: " + buffer +
                   ") { %t = bufferization.to_tensor %b restrict : " + buffer + " to " + tensor +
                   " %r = arith.index_cast %t : " + tensor + " to tensor<" + shape +
                   "xindex> return }");
}

} // namespace

TEST_CASE("a global goes into an unknown op that holds symbols, and into no other") {
  const std::string use = "%k = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !t" + reading("%k");
  const auto holderOfGlobal = [](const std::string &text) {
    std::string holder;
    walk(parsed(rewritten(text)), [&](Op op) {
      if (op.is(memref::kGlobal))
        holder += op.parent() ? op.parent().name() : "top";
    });
    return holder;
  };
  const std::string constant = "%c1 = arith.constant 1 : index " + use;
  for (const std::string &function : {"func.func @g() { " + constant + " return }",
                                      R"("gpu.func"() <{sym_name = "g"}> ({ )" + constant +
                                          R"( "gpu.return"() : () -> () }) : () -> ())"})
    CHECK(holderOfGlobal(R"(!t = tensor<4xf32> "gpu.module"() <{sym_name = "m"}> ({ )" + function +
                         " }) : () -> ()") == "gpu.module");
  CHECK(holderOfGlobal(inF(R"("my.scope"() ({ )" + use + " }) : () -> ()")) == "top");
}

TEST_CASE("a carried attribute gives way to the new op's own") {
  const std::string constant = rewritten(inF(
      R"(%k = arith.constant {name = "w", tag} dense<[1.0, 2.0, 3.0, 4.0]> : !t)" + reading("%k")));
  CHECK_HAS(constant, "memref.get_global @__constant_4xf32 : memref<4xf32> {tag}");

  const std::string empty =
      inF("%e = tensor.empty() {alignment = 3, operandSegmentSizes = 1, tag} : !t" + writing("%e"));
  CHECK_HAS(rewritten(empty), "memref.alloc() {alignment = 64 : i64, tag}");
  CHECK_HAS(rewritten(empty, {.bufferAlignment = 0}), "memref.alloc() {tag}");

  const std::string access =
      rewritten(inF(R"(%w = tensor.insert %x into %t[%i] {nontemporal = "no", tag} : !t )"
                    "%v = tensor.extract %w[%i] {alignment = 3, tag} : !t"));
  CHECK_HAS(access, "memref.store %x, %t[%i] {tag}");
  CHECK_HAS(access, "memref.load %t[%i] {tag}");
}

TEST_CASE("a tensor that no memref can stand for is refused where it is defined") {
  const auto taking = [](const std::string &type) {
    return "\nfunc.func @f(%t: " + type + ") { return }";
  };
  for (const std::string element : {"!llvm.ptr", "!llvm<ptr>", "!quant.uniform<i8:f32, 1.0>"})
    CHECK_HAS(rewritten(taking("tensor<2x" + element + ">")), "element type '" + element + "'");
  for (const std::string element : {"!my.number", "!llvmish.ptr", "!ptr.ptr<#ptr.generic_space>"})
    CHECK_HAS(rewritten(taking("tensor<2x" + element + ">")), "memref<2x" + element + ">");

  const std::string sparse =
      taking("tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>");
  const Diagnostic error = bufferize(parsed(sparse)).error();
  CHECK_HAS(error.message, "sparse tensor");
  CHECK(error.location.line == 2);
  CHECK_HAS(rewritten(sparse, {.bufferizeFunctionBoundaries = false}), "%t: tensor<4xf32, #sparse");

  Context types;
  CHECK(whyNotBufferable(types.tensor({2}, types.tuple({types.f32()}))));
  CHECK(whyNotBufferable(types.unrankedTensor(types.scalar("none"))));
  CHECK_FALSE(whyNotBufferable(types.tensor({2}, types.complex(types.f32()))));
}

TEST_CASE("a constant without elements is not refilled") {
  for (const std::string value : {"dense<>", "dense< >", "dense<[]>"})
    CHECK(occurrences(rewritten(inF("%k = arith.constant " + value + " : tensor<0xf32>" +
                                    writing("%k", "tensor<0xf32>"))),
                      "linalg.fill") == 0);
}

TEST_CASE("a constant of unknown size becomes no global") {
  for (const std::string type : {"tensor<?x4xf32>", "tensor<*xf32>"}) {
    const std::string text =
        "!k = " + type +
        " func.func @f() -> !k { %k = arith.constant dense_resource<blob> : !k return %k : !k }";
    CHECK_HAS(rewritten(text), "op 'arith.constant' was not bufferized");
    CHECK(opsOf(rewritten(text, {.allowUnknownOps = true})).starts_with("bufferization.to_buffer"));
  }
}

TEST_CASE("a strided buffer has room for all of its elements, and no more") {
  CHECK_HAS(allocationFor("4x8", "[1, 4]"), ": memref<32xindex>");
  CHECK_HAS(allocationFor("4x2", "[8, 1], offset: 3"), ": memref<29xindex>");
  CHECK_HAS(allocationFor("4x8", "[-8, 1], offset: 24"), ": memref<32xindex>");
  CHECK_HAS(allocationFor("4x8", "[?, -1], offset: ?"), ": memref<32xindex>");
  const std::string reversed = allocationFor("64", "[-1], offset: ?");
  CHECK_HAS(reversed, ": memref<64xindex>");
  CHECK_HAS(reversed, "arith.constant 63 : index");
  CHECK_HAS(allocationFor("4", "[-1], offset: 2"), "before the start of its buffer");
}

TEST_CASE("a reshape copies operands that may not be contiguous") {
  const std::string shape = "%shape = arith.constant dense<4> : tensor<1xindex> ";
  CHECK(opsOf(rewritten("func.func @f(%a: tensor<*xf32>) { " + shape +
                        "%r = tensor.reshape %a(%shape) : (tensor<*xf32>, tensor<1xindex>) -> "
                        "tensor<4xf32> %c0 = arith.constant 0 : index "
                        "%v = tensor.extract %r[%c0] : tensor<4xf32> return }")) ==
        "global get_global rank alloca dim store alloc reshape copy reshape load");
  const auto withSlicedShape = [](const std::string &type) {
    return opsFor(
        "%both = arith.constant dense<[1, 4]> : tensor<2xindex> "
        "%shape = tensor.extract_slice %both[1] [1] [1] : tensor<2xindex> to tensor<1xindex> "
        "%r = tensor.reshape %t(%shape) : (!t, tensor<1xindex>) -> " +
        type);
  };
  CHECK(withSlicedShape("tensor<?xf32>") == "global get_global subview reshape");
  CHECK(withSlicedShape("!t") == "global get_global subview reshape");
  CHECK(withSlicedShape("tensor<*xf32>") == "global get_global subview alloc copy reshape");
}

} // namespace bufinfer::test
