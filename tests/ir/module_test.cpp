#include "ir/fixture.hpp"

namespace bufinfer::test {

TEST_CASE("the use index lists uses in source order") {
  const Module module = parsed(inF("%a = arith.addf %x, %x : f32 "
                                   "scf.if %c { %w = tensor.insert %x into %t[%i] : !t }"));
  const UseIndex index(module);
  const Op add = named(module, "%a").definingOp();
  CHECK((index.uses(named(module, "%x")) ==
         Span<Use>{add.use(0), add.use(1), named(module, "%w").definingOp().use(0)}));
  CHECK(index.uses(named(module, "%u")).empty());
  CHECK(index.uses({}).empty());
  CHECK(index.uses(named(parsed(inF("")), "%x")).empty());
}

TEST_CASE("a null handle answers with nulls") {
  CHECK(!Value().definingOp().region().entry().terminator().operand(3).type());
  CHECK(!Op().use(0));
  CHECK(Function().returned().empty());
}

TEST_CASE("an engine follows edits") {
  Module module = parsed(inF(R"(
    %e = tensor.empty() : !t
    %r = scf.for %k = %c0 to %i step %c1 iter_args(%a = %e) -> !t { scf.yield %a : !t })"));
  ModuleEngine<> engine(module);
  const Value result = named(module, "%r");
  CHECK(spelled(engine.getBufferType(result)) == "memref<4xf32>");
  REQUIRE(module.setOperand(result.owner().body().terminator().use(0), named(module, "%t")));
  CHECK(spelled(engine.getBufferType(result)) == "memref<4xf32, strided<[?], offset: ?>>");
}

TEST_CASE("an engine sees a caller that is added later") {
  Module module = parsed(inF("%e = tensor.empty() : !t func.call @g(%e) : (!t) -> ()",
                             "func.func private @g(%p: !t) { return }"));
  ModuleEngine<> engine(module);
  const Value parameter = named(module, "%p");
  CHECK(spelled(engine.getBufferType(parameter)) == "memref<4xf32>");
  Builder b(module);
  func::function(b, "h", {parameter.type()},
                 [&](ValueRange given) { func::call(b, "g", given, {}); });
  CHECK(spelled(engine.getBufferType(parameter)) == "memref<4xf32, strided<[?], offset: ?>>");
}

TEST_CASE("an edit that closes a cycle with no loop gets a diagnostic") {
  Module module = parsed(inF("%w = tensor.insert %x into %t[%i] : !t"));
  const Value written = named(module, "%w");
  module.setOperand(written.owner().use(1), written);
  CHECK(!ModuleEngine<>(module).getBufferType(written));
}

TEST_CASE("setOperand and the engine refuse what is not of the module") {
  Module module = parsed(inF("%w = tensor.insert %x into %t[%i] : !t"));
  const Module other = parsed(inF(""));
  const Op insert = named(module, "%w").owner();
  const std::uint64_t version = module.version();
  CHECK(!module.setOperand(insert.use(1), named(other, "%t")));
  CHECK(!module.setOperand(insert.use(1), {}));
  CHECK(!module.setOperand(insert.use(9), named(module, "%u")));
  CHECK(module.version() == version);
  ModuleEngine<> engine(module);
  CHECK_HAS(spelled(engine.getBufferType(named(other, "%t"))), "belongs to another module");
  CHECK_HAS(spelled(engine.getBufferType({})), "is null");
  CHECK_HAS(spelled(engine.getBufferType(named(module, "%x"))), "not a tensor");
}

TEST_CASE("decisions are refused once the module is edited") {
  Module module =
      parsed(inF("%w = tensor.insert %x into %t[%i] : !t %v = tensor.extract %t[%i] : !t"));
  const Value written = named(module, "%w");
  const Analysis analysis = *analyze(module);
  ModuleEngine<> engine(module, {}, &analysis.decisions());
  CHECK(spelled(engine.getBufferType(written)) == "memref<4xf32>");
  module.setOperand(written.owner().use(1), named(module, "%u"));
  CHECK_HAS(spelled(engine.getBufferType(written)), "edited after it was analyzed");
  CHECK_HAS(bufferize(analysis, standardBufferOps()).error().message,
            "edited after it was analyzed");
}

} // namespace bufinfer::test
