// Where demands come from in MLIR's text, and how reports speak of them.
#include "analysis/fixture.hpp"

namespace bufinfer::test {

namespace {

const std::string kColumnMajor = "memref<4x4xf32, strided<[1, 4]>>";
const std::string kColumnKernel = R"(
  func.func private @columns(!m {bufferization.buffer_layout = strided<[1, 4]>,
                                 bufferization.access = "read"}) )";
/// `%a` is new, and filled as `%b`.
const std::string kNewMatrix =
    " %a = tensor.empty() : !m %b = linalg.fill ins(%x : f32) outs(%a : !m) -> !m ";

std::string toColumns(const std::string &value) {
  return " func.call @columns(" + value + ") : (!m) -> () ";
}

/// The plan of `@f`, beside a kernel `@columns`.
struct Demanding {
  explicit Demanding(const std::string &ops, const std::string &others = "",
                     const Options &options = {})
      : module(parsed(inF(ops, kColumnKernel + others))), analysis(*analyze(module, options)),
        engine(module, options, &analysis.decisions()), decisions(decisionsOn(module, options)) {}

  std::string typeOf(const char *name) {
    return spelled(engine.getBufferType(named(module, name)));
  }
  std::string why(const char *name) { return explain(engine, named(module, name)).str(); }

  Module module;
  Analysis analysis;
  ModuleEngine<> engine;
  std::string decisions;
};

} // namespace

TEST_CASE("the layout of an argument is a demand on its callers") {
  Demanding f(kNewMatrix + toColumns("%b"));
  CHECK(f.typeOf("%a") == kColumnMajor);
  CHECK(f.decisions == kAllInPlace);
  CHECK_HAS(f.why("%b"), "%a is made with the type that 'func.call' demands of %b");

  CHECK(Demanding(kNewMatrix + toColumns("%b"), "", {.followDemands = false}).decisions ==
        "func.call copies %b: layout");
  CHECK(Demanding(toColumns("%m")).decisions == "func.call copies %m: layout");
}

TEST_CASE("the type of a to_buffer is a demand") {
  Demanding f(kNewMatrix + "%r = bufferization.to_buffer %b read_only : !m to " + kColumnMajor);
  CHECK(f.typeOf("%a") == kColumnMajor);
  CHECK(f.decisions == kAllInPlace);
  CHECK_HAS(f.why("%a"), "the type that 'bufferization.to_buffer' demands of %b");
}

TEST_CASE("a fixed boundary is a demand, and is weighed against the others") {
  const std::string rows = R"(func.func private @rows(!m {bufferization.access = "read"}))";
  const std::string toRows = " func.call @rows(%b) : (!m) -> () ";
  const auto typeWith = [&](const std::string &calls, BoundaryLayout boundary) {
    return Demanding(kNewMatrix + calls, rows, {.boundary = boundary}).typeOf("%a");
  };
  CHECK(typeWith(toRows + toRows + toColumns("%b"), BoundaryLayout::Infer) == kColumnMajor);
  CHECK(typeWith(toRows + toRows + toColumns("%b"), kIdentity) == "memref<4x4xf32>");
  CHECK(typeWith(toRows + toRows + "scf.for %n = %c0 to %i step %c1 {" + toColumns("%b") + "}",
                 kIdentity) == kColumnMajor);
}

TEST_CASE("the one copy before a loop has the layout that its body demands") {
  Demanding f(R"(
    %k = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0],
                               [1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]> : !m
    %r = scf.for %n = %c0 to %i step %c1 iter_args(%it = %k) -> !m {
      %w = tensor.insert %x into %it[%n, %n] : !m)" +
              toColumns("%w") + "scf.yield %w : !m }");
  CHECK(f.typeOf("%it") == kColumnMajor);
  CHECK(f.decisions == "%r copies %k: read-only");
  CHECK_HAS(f.why("%r"), "the type that 'func.call' demands of %w");
}

TEST_CASE("demands cross private functions in whatever order those come") {
  const std::string maker =
      "func.func private @make(%x: f32) -> !m {" + kNewMatrix + "return %b : !m }";
  const std::string user = "func.func private @use(%p: !m) {" + toColumns("%p") + "return }";
  for (const std::string &others : {maker + user, user + maker}) {
    Demanding f("%r = call @make(%x) : (f32) -> !m call @use(%r) : (!m) -> ()", others);
    CHECK(f.typeOf("%r") == kColumnMajor);
    CHECK(f.decisions == kAllInPlace);
  }
}

TEST_CASE("a tie between demands does not go by their order") {
  const std::string spread = "%r = bufferization.to_buffer %b read_only : !m to "
                             "memref<4x4xf32, strided<[8, 2]>>";
  CHECK(Demanding(kNewMatrix + spread + toColumns("%b")).typeOf("%a") == kColumnMajor);
  CHECK(Demanding(kNewMatrix + toColumns("%b") + spread).typeOf("%a") == kColumnMajor);
}

TEST_CASE("another memory space is a transfer, unless the buffer has no default") {
  const std::string ops =
      kNewMatrix + "%r = bufferization.to_buffer %b read_only : !m to memref<4x4xf32, 1>";
  CHECK(Demanding(ops).decisions == "%r copies %b: transfer");

  const Options mustInfer{.defaultSpace = noDefaultSpace, .bufferizeFunctionBoundaries = false};
  Demanding f(ops, "", mustInfer);
  CHECK(f.typeOf("%a") == "memref<4x4xf32, 1>");
  CHECK(f.decisions == kAllInPlace);
}

TEST_CASE("a buffer without a default space takes that of the other side of a join") {
  Demanding f(kNewMatrix + R"(
    %d = bufferization.alloc_tensor() {memory_space = 2} : !m
    %r = arith.select %c, %b, %d : !m)",
              "", {.defaultSpace = noDefaultSpace, .bufferizeFunctionBoundaries = false});
  CHECK(f.typeOf("%a") == "memref<4x4xf32, 2>");
  CHECK_HAS(f.why("%b"), "%a is made with the type that 'arith.select' joins it with, that of %d");
}

TEST_CASE("an explanation says where a buffer was moved") {
  Demanding f(R"(
    %e = tensor.empty() : !h
    %part = linalg.fill ins(%x : f32) outs(%e : !h) -> !h
    %whole = tensor.insert_slice %part into %t[0] [2] [1] : !h into !t)" +
              reading("%whole"));
  CHECK_HAS(f.why("%part"),
            "%part is computed in the buffer of %t, where 'tensor.insert_slice' needs it");
}

} // namespace bufinfer::test
