// The API gives no unsafe answer and no dangling reference, however it is called.
#include "analysis/fixture.hpp"

namespace bufinfer::test {
namespace {

const std::string kOneCopy = inF(writing("%t") + reading("%t"));

// What would keep a pointer into a temporary does not compile.
template <class M>
concept ListsTensors = requires { tensorValues(std::declval<M>()); };
template <class M>
concept FindsValue = requires { findValue(std::declval<M>(), "%t"); };
template <class Definition>
concept Registers = requires(Registry registry) { registry.add(std::declval<Definition>()); };

static_assert(ListsTensors<Module &> && !ListsTensors<Module>);
static_assert(FindsValue<Module &> && !FindsValue<Module>);
static_assert(Registers<const OpDefinition &> && !Registers<OpDefinition>);
static_assert(std::is_constructible_v<UseIndex, Module &> &&
              !std::is_constructible_v<UseIndex, Module>);

} // namespace

TEST_CASE("a failed analysis gives the answers that are safe") {
  const Module module = parsed(inF(
      "%w = bufferization.materialize_in_destination %u in %t : (!t, !t) -> !t" + reading("%t")));
  const Result<Analysis> failed = analyze(module);
  REQUIRE(!failed);
  const Value t = named(module, "%t");
  const Use dest = named(module, "%w").owner().use(1);
  CHECK(failed->mayAlias(t, named(module, "%u")));
  CHECK(!failed->areEquivalent(t, named(module, "%w")));
  CHECK(!failed->isWritable(t));
  CHECK(failed->isRead(named(module, "%w")));
  CHECK(!failed->isInPlace(dest));
  REQUIRE(failed->whyCopied(dest) != nullptr);
  CHECK(failed->whyCopied(dest)->reason == CopyReason::CannotTell);
  REQUIRE(failed->copies().size() == 1);
  CHECK(failed->copies()[0].reason == CopyReason::CannotTell);
  CHECK(!failed->getBufferType(t));
  CHECK(!bufferize(*failed));
  CHECK(!checkPlan(failed->plan()));
}

TEST_CASE("so does an analysis that is asked about null") {
  const Module module = parsed(kOneCopy);
  const Analysis analysis = *analyze(module);
  CHECK(analysis.mayAlias({}, {}));
  CHECK(!analysis.areEquivalent({}, {}));
  CHECK(analysis.isRead({}));
  CHECK(!analysis.isInPlace({}));
  CHECK(analysis.whyCopied({}) != nullptr);
  CHECK(!analysis.getBufferType({}));
}

TEST_CASE("the list of copies outlives its analysis") {
  const Module module = parsed(kOneCopy);
  std::string names;
  for (const Copy &copy : analyze(module)->copies())
    names += copy.value.name();
  CHECK(names == "%t");
}

TEST_CASE("and also the module that was analyzed") {
  std::string names;
  for (const Copy &copy : analyze(*parse(kOneCopy))->copies())
    names += copy.value.name() + " " + std::string(copy.op().name());
  CHECK(names == "%t tensor.insert");
}

TEST_CASE("an engine outlives the decisions that it was given") {
  const Module module = parsed(kOneCopy);
  ModuleEngine<> engine(module, {}, &analyze(module)->decisions());
  CHECK(spelled(engine.getBufferType(named(module, "%w"))) == "memref<4xf32>");
}

TEST_CASE("an analysis outlives its module") {
  const Result<Analysis> analysis = analyze(*parse(kOneCopy));
  CHECK_HAS(reportText(*analysis), "'tensor.insert' gets a copy of %t");
  CHECK(occurrences(print(bufferize(*analysis)->module), "memref.copy") == 1);
}

} // namespace bufinfer::test
