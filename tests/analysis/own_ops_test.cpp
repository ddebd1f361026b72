// What a user's own ops can state in their `Effects`.
#include "analysis/fixture.hpp"

namespace bufinfer::test {
namespace {

/// The analysis heeds an op's effects only if it has a rewrite. These tests never call that.
constexpr OpDefinition ownOp(std::string_view name, void (*effects)(Op, Effects &)) {
  return {.name = name, .effects = effects, .rewrite = [](Op, Rewriter &) {}};
}

constexpr std::array kOwnOps{
    ownOp("my.split",
          [](Op, Effects &e) {
            e.slice(0, 0, {{0}, {2}, {1}});
            e.slice(0, 1, {{2}, {2}, {1}});
          }),
    // Puts its first operand at the start of its third, and its second at the end of its fourth.
    ownOp("my.append",
          [](Op, Effects &e) {
            e.insert(0, 2, 0, {{0}, {2}, {1}});
            e.insert(1, 3, 1, {{2}, {2}, {1}});
          }),
    ownOp("my.frozen",
          [](Op, Effects &e) {
            e.reshape(0, 0);
            e.constant(0);
          }),
    ownOp("my.transposed", [](Op, Effects &e) { e.permute(0, 0, {1, 0}); }),
    ownOp("my.repeated", [](Op, Effects &e) { e.broadcast(0, 0, {1}); }),
    ownOp("my.wrong_operand", [](Op, Effects &e) { e.read(1); }),
    ownOp("my.wrong_result", [](Op, Effects &e) { e.write(0, 1, Contents::Kept); }),
    ownOp("my.wrong_window", [](Op, Effects &e) { e.slice(0, 0, {{kDynamic}, {4}, {1}}); }),
};

Module withOwnOps(const std::string &ops) {
  static const Registry registry = standardOps().addAll(kOwnOps);
  return parsed(inF(ops), registry);
}

std::string decisionsOnOwn(const std::string &ops) {
  return decisionsOn(withOwnOps(ops), {.boundary = kIdentity});
}

std::string typeOfOwn(const std::string &ops) {
  const Module module = withOwnOps(ops);
  return spelled(analyze(module, {.boundary = kIdentity})->getBufferType(named(module, "%r")));
}

std::string halfOf(const std::string &tensor, const std::string &offset) {
  return " %s = tensor.extract_slice " + tensor + "[" + offset + "] [2] [1] : !t to !h ";
}

} // namespace

TEST_CASE("each result of a split has its own window") {
  const std::string split = R"(%a, %b = "my.split"(%t) : (!t) -> (!h, !h))";
  CHECK(decisionsOnOwn(split + writing("%a", "!h") + reading("%b", "!h")) == kAllInPlace);
  const auto overwriting = [&](const std::string &offset, const std::string &read) {
    return decisionsOnOwn(split + halfOf("%t", offset) + writing("%s", "!h") + reading(read, "!h"));
  };
  CHECK(overwriting("0", "%a") == "%w copies %s: later-read at %v");
  CHECK(overwriting("2", "%b") == "%w copies %s: later-read at %v");
}

TEST_CASE("each insert of one op has its own window and source") {
  const auto appending = [](const std::string &before, const std::string &sources,
                            const std::string &after) {
    return decisionsOnOwn(
        "%n = arith.constant dense<[1.0, 2.0]> : !h" + before + "%a, %b = \"my.append\"(" +
        sources + R"(, %t, %u) : (!h, !h, !t, !t) -> (!t, !t) "a.b"(%a, %b) : (!t, !t) -> ())" +
        after);
  };
  const std::string later = reading("%s", "!h");
  CHECK(appending(halfOf("%t", "2"), "%n, %n", later) == kAllInPlace);
  CHECK(appending(halfOf("%u", "0"), "%n, %n", later) == kAllInPlace);
  CHECK(appending(halfOf("%t", "0"), "%n, %n", later) == "%s copies %s: saved");
  CHECK(appending(halfOf("%u", "2"), "%n, %n", later) == "%s copies %s: saved");
  // One insert must not overwrite the source of the other.
  CHECK_HAS(appending(halfOf("%t", "0"), "%n, %s", ""), "copies");
  CHECK_HAS(appending(halfOf("%u", "2"), "%s, %n", ""), "copies");
}

TEST_CASE("a view that is constant is still a view") {
  const std::string frozen = R"(%r = "my.frozen"(%t) : (!t) -> !t)";
  CHECK(decisionsOnOwn(frozen + writing("%r")) == "%w copies %r: read-only");
  CHECK(decisionsOnOwn(frozen + writing("%t") + reading("%r")) == "%w copies %t: later-read at %v");
}

TEST_CASE("a transposed view has the strides of its source, in another order") {
  const std::string view = R"(%r = "my.transposed"(%m) : (!m) -> !m )";
  CHECK(typeOfOwn(view) == "memref<4x4xf32, strided<[1, 4]>>");
  CHECK(decisionsOnOwn(view + "%w = tensor.insert %x into %r[%i, %i] : !m") == kAllInPlace);
  CHECK(decisionsOnOwn(view + "%w = linalg.copy ins(%r : !m) outs(%m : !m) -> !m") ==
        "%w allocates %m: later-read at %w");
}

TEST_CASE("a broadcast view has a stride of zero, and is never written") {
  const std::string view = R"(%r = "my.repeated"(%t) : (!t) -> !m )";
  const std::string read = "%v = tensor.extract %r[%i, %i] : !m";
  CHECK(typeOfOwn(view) == "memref<4x4xf32, strided<[0, 1]>>");
  CHECK(decisionsOnOwn(view + "%w = linalg.fill ins(%x : f32) outs(%r : !m) -> !m") ==
        "%w allocates %r: read-only");
  CHECK(decisionsOnOwn(view + writing("%t") + read) == "%w copies %t: later-read at %v");
}

TEST_CASE("a wrong statement is an error at its op") {
  const auto errorOf = [](const std::string &name) {
    const Diagnostic error =
        analyze(withOwnOps("\n%r = \"" + name + "\"(%t) : (!t) -> !t")).error();
    CHECK(error.location.line == 2);
    return error.message;
  };
  CHECK_HAS(errorOf("my.wrong_operand"), "operand #1");
  CHECK_HAS(errorOf("my.wrong_result"), "result #1");
  CHECK_HAS(errorOf("my.wrong_window"), "a value for each kDynamic");
}

} // namespace bufinfer::test
