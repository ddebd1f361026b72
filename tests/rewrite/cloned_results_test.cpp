// MLIR's deallocation replaces a result that the callee does not own by a clone, which has the
// identity layout. The output must be right with and without that.
#include "rewrite/fixture.hpp"

namespace bufinfer::test {
namespace {

/// The type of `%r`, a window that `@g` returns. The plan and an engine alone must agree on it.
std::string returnedWindow(const std::string &source, const std::string &window,
                           const std::string &type) {
  const Module module =
      parsed(inF("%e = tensor.empty() : !m %r = func.call @g(%e, %i) : (!m, index) -> " + type,
                 "func.func private @g(%given: !m, %n: index) -> " + type +
                     " { %own = tensor.empty() : !m %s = tensor.extract_slice " + source + window +
                     " : !m to " + type + " return %s : " + type + " }"));
  const Value result = named(module, "%r");
  const std::string planned = spelled(analyze(module)->getBufferType(result));
  CHECK(spelled(ModuleEngine<>(module).getBufferType(result)) == planned);
  return planned;
}

const std::string kUpdater = "func.func private @g(%p: !t, %x: f32, %i: index) -> !t { "
                             "%n = tensor.insert %x into %p[%i] : !t return %n : !t }";

} // namespace

TEST_CASE("the layout of a result that may be cloned also fits the clone") {
  CHECK(returnedWindow("%given", "[1, 1] [2, 2] [1, 1]", "tensor<2x2xf32>") ==
        "memref<2x2xf32, strided<[?, 1], offset: ?>>");
  CHECK(returnedWindow("%given", "[0, 0] [4, 1] [1, 1]", "!t") == "memref<4xf32, strided<[?]>>");
  CHECK(returnedWindow("%given", "[0, 0] [2, %n] [1, 1]", "tensor<2x?xf32>") ==
        "memref<2x?xf32, strided<[?, 1]>>");
}

TEST_CASE("that of a buffer which the function owns stays precise") {
  CHECK(returnedWindow("%own", "[1, 1] [2, 2] [1, 1]", "tensor<2x2xf32>") ==
        "memref<2x2xf32, strided<[4, 1], offset: 5>>");
}

TEST_CASE("a caller goes on with its own argument where the callee returns that") {
  const std::string text = rewritten(
      inF("%r = func.call @g(%t, %x, %i) : (!t, f32, index) -> !t" + writing("%r"), kUpdater));
  CHECK_HAS(text, "memref.store %x, %t[%i]");
  CHECK_HAS(text, "memref.load %t[%c0]");
}

TEST_CASE("so an update of a call's result reaches the tile that was passed") {
  const std::string text =
      rewritten(inF("%s = tensor.extract_slice %m[%i, 0] [1, 4] [1, 1] : !m to !t "
                    "%r = func.call @g(%s, %x, %i) : (!t, f32, index) -> !t "
                    "%w = tensor.insert %x into %r[%c0] : !t "
                    "%b = tensor.insert_slice %w into %m[%i, 0] [1, 4] [1, 1] : !t into !m "
                    "%v = tensor.extract %b[%i, %i] : !m",
                    kUpdater),
                {});
  CHECK_HAS(text, "memref.store %x, %s[%c0]");
  CHECK(occurrences(text, "memref.copy") == 0);
}

TEST_CASE("a part that a callee returns may be a clone, so it is inserted back") {
  const std::string text =
      rewritten(inF("%r = func.call @g(%t) : (!t) -> !h %w = tensor.insert %x into %r[%i] : !h "
                    "%b = tensor.insert_slice %w into %t[0] [2] [1] : !h into !t" +
                        reading("%b"),
                    "func.func private @g(%p: !t) -> !h { "
                    "%s = tensor.extract_slice %p[0] [2] [1] : !t to !h return %s : !h }"));
  CHECK_HAS(text, "memref.copy %w, ");
}

} // namespace bufinfer::test
