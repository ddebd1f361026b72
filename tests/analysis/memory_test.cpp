#include "analysis/fixture.hpp"

namespace bufinfer::test {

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
