#include "ir/fixture.hpp"

#include <thread>

namespace bufinfer::test {

TEST_CASE("several threads read one module") {
  const std::string text = inF(R"(
    %k = arith.constant dense<1.0> : !h
    %r = scf.for %j = %c0 to %i step %c1 iter_args(%a = %t) -> !t {
      %s = tensor.extract_slice %m[%j, 0] [1, 4] [1, 1] : !m to !t
      %w = tensor.insert_slice %k into %s[%j] [2] [1] : !h into !t
      %g = func.call @g(%w) : (!t) -> !t
      scf.yield %g : !t
    }
    %v = tensor.extract %m[%i, %i] : !m)",
                               "func.func private @g(%p: !t) -> !t { return %p : !t }");
  const auto everything = [](const Module &module) {
    std::string seen = verify(module).error().message + print(module);
    ModuleEngine<> engine(module);
    Explainer explainer(engine);
    for (const Value value : tensorValues(module))
      seen += spelled(engine.getBufferType(value)) + explainer.explain(value).str();
    return seen + reportText(*analyze(module)) + print(bufferize(module)->module);
  };
  const std::string expected = everything(parsed(text));
  CHECK_HAS(expected, "memref.copy");

  Module shared = parsed(text); // Edited, so that the threads also race to verify it.
  const Use use = named(shared, "%v").owner().use(0);
  shared.setOperand(use, use.value());
  std::array<std::string, 4> answers;
  std::vector<std::thread> threads;
  threads.reserve(answers.size());
  for (std::string &answer : answers)
    threads.emplace_back([&] { answer = everything(shared); });
  for (std::thread &thread : threads)
    thread.join();
  for (const std::string &answer : answers)
    CHECK(answer == expected);
}

} // namespace bufinfer::test
