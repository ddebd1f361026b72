// The questions that an analysis answers, and its reports.
#include "analysis/fixture.hpp"

namespace bufinfer::test {

TEST_CASE("an analysis answers questions and leaves the module alone") {
  const Module module = parsed(inF(R"(
    %k = arith.constant dense<1.0> : !t
    %low = tensor.extract_slice %u[0] [2] [1] : !t to !h
    %high = tensor.extract_slice %u[2] [2] [1] : !t to !h
    %copied = tensor.insert %x into %t[%i] : !t
    %kept = tensor.insert %x into %t[%i] : !t
    %either = arith.select %c, %kept, %k : !t
    %v = "a.b"(%either, %copied) : (!t, !t) -> f32)"));
  const std::string before = print(module);
  const Analysis analysis = *analyze(module);
  const auto value = [&](const char *name) { return named(module, name); };
  CHECK(print(module) == before);

  const Use first = value("%copied").owner().use(1);
  const Use second = value("%kept").owner().use(1);
  CHECK(!analysis.isInPlace(first));
  CHECK(analysis.isInPlace(second));
  CHECK(analysis.whyCopied(second) == nullptr);
  REQUIRE(analysis.whyCopied(first) != nullptr);
  CHECK(analysis.whyCopied(first)->reason == CopyReason::LaterRead);

  CHECK(analysis.areEquivalent(value("%kept"), value("%t")));
  CHECK(!analysis.mayAlias(value("%copied"), value("%t")));
  CHECK(analysis.mayAlias(value("%either"), value("%t")));
  CHECK(!analysis.areEquivalent(value("%either"), value("%t")));
  CHECK(analysis.mayAlias(value("%low"), value("%u")));
  CHECK(!analysis.areEquivalent(value("%low"), value("%u")));
  CHECK(!analysis.mayAlias(value("%low"), value("%high")));

  CHECK(analysis.mayAlias(value("%m"), value("%u"))); // A caller may share what is only read.

  CHECK(analysis.isWritable(value("%kept")));
  CHECK(!analysis.isWritable(value("%k")));
  CHECK(!analysis.isWritable(value("%either")));
  CHECK(analysis.isRead(value("%k")));
  CHECK(!analysis.isRead(value("%u")));

  const Module other = parsed(before);
  for (const Value stranger : {Value(), value("%x"), named(other, "%t")}) {
    CHECK(analysis.mayAlias(stranger, value("%t")));
    CHECK(!analysis.isWritable(stranger));
  }
  CHECK(!analysis.isInPlace(named(other, "%copied").owner().use(1)));
}

TEST_CASE("a report shows the write, the later read and the totals") {
  const Module module = parsed(inF("\n%w = tensor.insert %x into %t[%i] : !t\n"
                                   "%v = \"a.b\"(%w, %t) : (!t, !t) -> f32"));
  const Analysis analysis = *analyze(module);
  CHECK(reportText(analysis) == "<input>:2:6: copy: 'tensor.insert' gets a copy of %t: its buffer "
                                "holds contents that are still needed (16 bytes)\n"
                                "%w = tensor.insert %x into %t[%i] : !t\n"
                                "     ^\n"
                                "<input>:3:6: note: 'a.b' uses them, as %t\n"
                                "%v = \"a.b\"(%w, %t) : (!t, !t) -> f32\n"
                                "     ^\n"
                                "writes: 1, allocations: 1, copies: 1\n");
  std::string json = reportJson(analysis);
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  CHECK_HAS(
      json,
      R"({"function":"f","op":"tensor.insert","operand":1,"value":"%t","location":{"file":"<input>","line":2,)");
  CHECK_HAS(json, R"("placement":"copied","reason":"later-read")");
  CHECK_HAS(json, R"("read":{"op":"a.b","operand":1,"value":"%t")");
  CHECK_HAS(json, R"("summary":{"writes":1,"allocations":1,"copies":1,"refills":0,"moves":0})");
}

} // namespace bufinfer::test
