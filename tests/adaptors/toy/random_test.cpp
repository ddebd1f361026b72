#include "adaptors/toy/generator.hpp"
#include "harness/catch.hpp"
#include "toy_compiler/execute.hpp"

#include <cstdlib>
#include <set>

namespace toy {
namespace {

/// Notes which parts of a plan are in use, so that the test cannot lose one unnoticed.
void noteFeatures(const Program &program, const bufinfer::Plan &plan, std::set<std::string> &seen) {
  const auto note = [&](bool isUsed, const char *name) {
    if (isUsed)
      seen.insert(name);
  };
  for (const Tensor &tensor : program.tensors) {
    const bufinfer::ValuePlan value = plan.value(&tensor);
    note(bool{value.home}, "a result's home");
    note(bool{value.allocatedBefore}, "allocatedBefore");
    note(value.forwardedOperand.has_value(), "forwardedOperand");
    note(bool{value.typeBeforeSaving}, "typeBeforeSaving");
  }
  for (const Node &node : program.nodes)
    for (std::uint32_t i = 0; i < node.operands.size(); ++i) {
      note(bool{plan.operand(&node, i).home}, "an operand's home");
      note(plan.operand(&node, i).skipsCopy, "skipsCopy");
    }
}

/// What goes wrong with the program of a seed; empty if nothing does.
std::string faultOf(std::uint32_t seed, std::set<std::string> &seen) {
  Program program;
  Generator(program, seed).run();
  bufinfer::Context context;
  const bufinfer::Result<Compiled> compiled =
      compile(program, context,
              {.boundary = seed % 5 == 0 ? bufinfer::BoundaryLayout::Identity
                                         : bufinfer::BoundaryLayout::Infer},
              {.arena = seed % 3 == 0});
  if (!compiled)
    return compiled.error().str();
  noteFeatures(program, compiled->plan, seen);

  Arrays arguments;
  for (const Tensor *parameter : program.functions.back().body->arguments)
    arguments.push_back(ramp(parameter->shape, 1000 * (1 + std::ssize(arguments))));
  std::string fault;
  for (std::int64_t counter = 0; counter < Generator::kCounterLimit && fault.empty(); ++counter) {
    const Outcome outcome = execute(*compiled, counter, arguments);
    if (!outcome.fault.empty())
      fault = outcome.fault;
    else if (outcome.results != evaluate(program, counter, arguments))
      fault = "the results differ";
    else if (outcome.traffic.heldBytes != 0)
      fault = "a buffer leaks";
  }
  if (const bufinfer::Status checked = bufinfer::checkPlan(compiled->plan); !checked)
    fault += "; the checker says " + checked.error().str();
  return fault.empty() ? fault : fault + "\n" + print(compiled->plan);
}

TEST_CASE("Random toy programs give the same on planned buffers as on values, and free them all") {
  const char *wanted = std::getenv("BUFINFER_TOY_PROGRAMS");
  const unsigned long programs = wanted ? std::strtoul(wanted, nullptr, 10) : 500;
  std::set<std::string> seen;
  for (std::uint32_t seed = 0; seed < programs; ++seed) {
    const std::string fault = faultOf(seed, seen);
    INFO("seed " << seed << ": " << fault);
    CHECK(fault.empty());
  }
  CHECK(seen == std::set<std::string>{"a result's home", "allocatedBefore", "an operand's home",
                                      "forwardedOperand", "skipsCopy", "typeBeforeSaving"});
}

} // namespace
} // namespace toy
