// The options that select what is bufferized, and how.
#include "rewrite/fixture.hpp"

namespace bufinfer::test {

TEST_CASE("buffers and globals have the alignment that was asked for") {
  const std::string text =
      inF("%k = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !t" + writing("%k"));
  CHECK(occurrences(rewritten(text, {.bufferAlignment = 16}), "alignment = 16 ") == 2);
  CHECK(occurrences(rewritten(text, {.bufferAlignment = 0}), "alignment") == 0);
  CHECK_HAS(rewritten(text, {.bufferAlignment = 24}), "power of two");
}

TEST_CASE("the ops that a filter rejects stay on tensors") {
  const std::string loop = inF("%r = scf.for %j = %c0 to %c4 step %c1 iter_args(%a = %t) -> !t {" +
                               writing("%a") + "scf.yield %w : !t }" + reading("%r"));
  const auto only = [&](std::vector<std::string> dialects) {
    return rewritten(loop, {.opFilter = onlyDialects(std::move(dialects))});
  };
  CHECK(only({"func", "scf", "tensor"}) == rewritten(loop, {}));
  CHECK_HAS(only({"scf", "tensor"}), "@f(%t: !t");
  CHECK_HAS(only({"func", "scf"}), "tensor.insert");
  // The iter_arg of a loop that stays on tensors must not be written.
  CHECK(opsOf(only({"func", "tensor"})) ==
        "bufferization.to_tensor bufferization.to_buffer alloc copy store load "
        "bufferization.to_tensor bufferization.to_buffer load");
}

TEST_CASE("no conversion lands among the inserts of a parallel loop that stays on tensors") {
  const std::string text =
      inF("%r = scf.forall (%j) in (2) shared_outs(%o = %t) -> !t { "
          "%s = tensor.extract_slice %u[%j] [1] [1] : !t to tensor<1xf32> scf.forall.in_parallel { "
          "tensor.parallel_insert_slice %s into %o[%j] [1] [1] : tensor<1xf32> into !t } }");
  CHECK_HAS(rewritten(text, {.opFilter = onlyDialects({"func", "tensor"})}),
            "tensor.parallel_insert_slice");
}

TEST_CASE("a block's arguments stay tensors with the branches to it") {
  const std::string text = inF("cf.br ^next(%t : !t) ^next(%a: !t):" + reading("%a"));
  CHECK_HAS(rewritten(text, {.opFilter = onlyDialects({"func", "tensor"})}), "(%a: !t)");
  CHECK_HAS(rewritten(text, {.opFilter = onlyDialects({"func", "cf"})}), "(%a: memref<4xf32");
}

TEST_CASE("a function that is not analyzed copies at every write") {
  CHECK(decisionsOn(writing("%t"), "", {.noAnalysisFunctions = {"g", "f"}}) ==
        "%w copies %t: requested");
  CHECK(decisionsOn(writing("%t"), "", {.noAnalysisFunctions = {"g"}}) == kAllInPlace);
}

TEST_CASE("errors name options, not the flags of the tool") {
  const std::string unknown = rewritten(inF(R"("my.op"(%t) : (!t) -> ())"));
  CHECK_HAS(unknown, "Options::allowUnknownOps");
  CHECK(occurrences(unknown, "--") == 0);
}

} // namespace bufinfer::test
