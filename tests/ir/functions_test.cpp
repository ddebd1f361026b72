// The buffer types at function boundaries.
#include "ir/fixture.hpp"

namespace bufinfer::test {
namespace {

/// `@f` passes the halves of a new tensor to `@g`, and calls the second result `%r`.
std::string callingG(const std::string &g, const std::string &more = "") {
  return inF(R"(
    %e = tensor.empty() : !t
    %low = tensor.extract_slice %e[0] [2] [1] : !t to !h
    %high = tensor.extract_slice %e[2] [2] [1] : !t to !h
    %q = func.call @g(%low) : (!h) -> !h
    %r = func.call @g(%high) : (!h) -> !h
    )" + more,
             g);
}

const std::string kPrivateG = "func.func private @g(%p: !h) -> !h { return %p : !h }";
const std::string kEitherHalf = "memref<2xf32, strided<[1], offset: ?>>";
const std::string kDynamicHalf = "memref<2xf32, strided<[?], offset: ?>>";

} // namespace

TEST_CASE("the three modes decide arguments and results") {
  for (const char *name : {"%p", "%r"}) {
    CHECK(predicted(callingG(kPrivateG), name) == kEitherHalf);
    CHECK(predicted(callingG(kPrivateG), name, {.boundary = BoundaryLayout::Identity}) ==
          "memref<2xf32>");
    CHECK(predicted(callingG(kPrivateG), name, {.boundary = BoundaryLayout::FullyDynamic}) ==
          kDynamicHalf);
  }
}

TEST_CASE("an argument is inferred only if all callers are known") {
  CHECK(predicted(callingG("func.func @g(%p: !h) -> !h { return %p : !h }"), "%p") == kDynamicHalf);
  CHECK(predicted(inF("", kPrivateG), "%p") == kDynamicHalf);
  for (const char *escape :
       {"%k = func.constant @g : (!h) -> !h", "\"a.b\"() {to = [@g]} : () -> ()",
        "\"a.b\"() {to = #a.ref<@g>} : () -> ()"})
    CHECK(predicted(callingG(kPrivateG, escape), "%p") == kDynamicHalf);
}

TEST_CASE("a result joins all returns, and is fully dynamic without a body") {
  CHECK(predicted(callingG(R"(func.func @g(%p: !h) -> !h {
    %c = arith.constant true
    %e = tensor.empty() : !t
    %even = tensor.extract_slice %e[0] [2] [2] : !t to !h
    %odd = tensor.extract_slice %e[1] [2] [2] : !t to !h
    cf.cond_br %c, ^a, ^b
    ^a: return %even : !h
    ^b: return %odd : !h
  })"),
                  "%r") == "memref<2xf32, strided<[2], offset: ?>>");
  CHECK(predicted(callingG("func.func private @g(!h) -> !h"), "%r") == kDynamicHalf);
}

TEST_CASE("layouts are inferred through recursion") {
  const std::string mutual = callingG(R"(
    func.func private @g(%p: !h) -> !h { %a = func.call @h(%p) : (!h) -> !h  return %a : !h }
    func.func private @h(%s: !h) -> !h {
      %c = arith.constant true
      %a = func.call @g(%s) : (!h) -> !h
      %b = arith.select %c, %a, %s : !h
      return %b : !h
    })");
  CHECK(predicted(mutual, "%s") == kEitherHalf);
  CHECK(predicted(mutual, "%r") == kEitherHalf);
  CHECK(predicted(callingG("func.func private @g(%p: !h) -> !h { "
                           "%never = func.call @g(%p) : (!h) -> !h  return %never : !h }"),
                  "%r") == kDynamicHalf);
}

TEST_CASE("buffer_layout comes before the callback, and that before the mode") {
  Options options{.boundary = BoundaryLayout::Identity};
  options.argumentType = [](Context &context, TensorType tensor, Attribute space, Function function,
                            unsigned index) {
    return context.memrefLike(tensor, Layout::strided({function.symbol() == "g" ? 5 : 1}, index),
                              space);
  };
  const std::string text = "func.func @g(%a: tensor<2xf32> {bufferization.buffer_layout = "
                           "affine_map<(d0) -> (d0 * 3)>}, %b: tensor<2xf32>) { return }";
  CHECK(predicted(text, "%a") == "memref<2xf32, affine_map<(d0) -> (d0 * 3)>>");
  CHECK(predicted(text, "%a", options) == predicted(text, "%a"));
  CHECK(predicted(text, "%b", options) == "memref<2xf32, strided<[5], offset: 1>>");
}

TEST_CASE("a callback that gives a wrong type gets a diagnostic") {
  const Module module = parsed(inF("%r = \"a.b\"() : () -> !t"));
  for (const MemRefType wrong :
       {MemRefType(), module.context().memref({9}, module.context().f32())}) {
    ModuleEngine<> engine(module, {.unknownType = [&](auto &&...) { return wrong; },
                                   .argumentType = [&](auto &&...) { return wrong; }});
    CHECK(engine.getBufferType(named(module, "%t")).error().location.line == 1);
    CHECK(engine.getBufferType(named(module, "%r")).error().location.line == 1);
  }
}

TEST_CASE("a private function takes its callers' space, or the default if they disagree") {
  const std::string far = "%z = bufferization.alloc_tensor() {memory_space = 1} : !h "
                          "%a = tensor.insert %x into %z[%i] : !h "
                          "%b = func.call @g(%a) : (!h) -> !h %v = tensor.extract %b[%i] : !h";
  CHECK(predicted(inF(far, kPrivateG), "%b", {.defaultSpace = noDefaultSpace}) ==
        "memref<2xf32, 1>");
  CHECK(predicted(callingG(kPrivateG, far), "%b") == kEitherHalf);
  CHECK(occurrences(print(bufferize(parsed(callingG(kPrivateG, far)))->module), "memref.copy") ==
        1);
}

TEST_CASE("a public function's arguments are in the default space") {
  const std::string text = "func.func @g(%p: tensor<2xf32, 4>) { return }";
  CHECK(predicted(text, "%p", {.defaultSpace = encodingAsSpace}) ==
        "memref<2xf32, strided<[?], offset: ?>, 4>");
  CHECK(predicted(text, "%p", {.defaultSpace = noDefaultSpace}) == "could not infer memory space");
}

TEST_CASE("where signatures keep their tensors, arguments and calls are unknown") {
  for (const char *name : {"%p", "%r"})
    CHECK(predicted(callingG(kPrivateG), name,
                    {.unknownType = identityLayout, .bufferizeFunctionBoundaries = false}) ==
          "memref<2xf32>");
}

} // namespace bufinfer::test
