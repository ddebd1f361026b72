// Branches, loops, blocks and calls. What holds for the results of one holds for those of all.
#include "analysis/fixture.hpp"

// The IR is put together from pieces.
// NOLINTBEGIN(*-inefficient-string-concatenation)
namespace bufinfer::test {
namespace {

const std::string kFor = "scf.for %k = %c0 to %i step %c1 ";
const std::string kPair =
    "func.func private @pair(%p: !t, %q: !t) -> (!t, !t) { return %p, %q : !t, !t }";

/// Every way to hand `first` and `second` on as `%a` and `%b`.
std::vector<std::string> waysToPass(const std::string &first, const std::string &second) {
  const std::string both = first + ", " + second + " : !t, !t";
  const std::string yield = " { scf.yield " + both + " } ";
  const std::string inits = "(%p = " + first + ", %q = " + second + ")";
  return {
      "%a, %b = func.call @pair(" + first + ", " + second + ") : (!t, !t) -> (!t, !t)",
      "%a, %b = scf.if %c -> (!t, !t)" + yield + "else" + yield,
      "%a, %b = scf.index_switch %i -> !t, !t case 0" + yield + "default" + yield,
      "%a, %b = scf.execute_region -> (!t, !t)" + yield,
      "%true = shape.const_witness true %a, %b = shape.assuming %true -> (!t, !t) { "
      "shape.assuming_yield " +
          both + " }",
      "%a, %b = affine.if affine_set<(d) : (d >= 0)>(%i) -> (!t, !t) { affine.yield " + both +
          " } else { affine.yield " + both + " }",
      "%a, %b = " + kFor + "iter_args" + inits + " -> (!t, !t) { scf.yield %p, %q : !t, !t }",
      "%a, %b = " + kFor + "iter_args" + inits + " -> (!t, !t)" + yield,
      "%a, %b = affine.for %k = 0 to %i iter_args" + inits +
          " -> (!t, !t) { affine.yield %p, %q : !t, !t }",
      "%a, %b = scf.while " + inits +
          " : (!t, !t) -> (!t, !t) { scf.condition(%c) %p, %q : !t, !t } "
          "do { ^bb0(%r: !t, %s: !t): scf.yield %r, %s : !t, !t }",
      "cf.br ^next(" + both + ") ^next(%a: !t, %b: !t):",
      "cf.cond_br %c, ^next(" + both + "), ^next(" + both + ") ^next(%a: !t, %b: !t):",
      "%a = arith.select %c, " + first + ", " + first + " : !t %b = arith.select %c, " + second +
          ", " + second + " : !t",
  };
}

std::string loopOver(const std::string &init, const std::string &body, const std::string &yielded) {
  return "%r = " + kFor + "iter_args(%a = " + init + ") -> !t {" + body + " scf.yield " + yielded +
         " : !t } ";
}

std::string threads(const std::string &count, const std::string &body) {
  return "%r = scf.forall (%k) in (" + count + ") shared_outs(%o = %t) -> !t { " + body +
         " scf.forall.in_parallel { tensor.parallel_insert_slice %part into %o[%k] [1] [1] : "
         "tensor<1xf32> into !t } } \"a.b\"(%r) : (!t) -> () ";
}

const std::string kOwnPart = "%own = tensor.extract_slice %o[%k] [1] [1] : !t to tensor<1xf32> "
                             "%part = tensor.insert %x into %own[%c0] : tensor<1xf32> ";
const std::string kWriter = "func.func private @g(%p: !t, %x: f32, %i: index) -> !t { "
                            "%n = tensor.insert %x into %p[%i] : !t return %n : !t } ";
const std::string kCallG = " %r = func.call @g(%t, %x, %i) : (!t, f32, index) -> !t ";

} // namespace

TEST_CASE("passing buffers on costs nothing") {
  for (const std::string &way : waysToPass("%t", "%u")) {
    INFO(way);
    CHECK(decisionsOn(way + writing("%a") + reading("%b"), kPair) == kAllInPlace);
  }
}

TEST_CASE("two results can be one buffer") {
  for (const std::string &way : waysToPass("%t", "%t")) {
    INFO(way);
    CHECK(decisionsOn(way + writing("%a") + reading("%b"), kPair) ==
          "%w copies %a: later-read at %v");
  }
}

TEST_CASE("a result can be a constant") {
  for (const std::string &way : waysToPass("%one", "%u")) {
    INFO(way);
    CHECK(decisionsOn("%one = arith.constant dense<1.0> : !t " + way + writing("%a"), kPair) ==
          "%w copies %a: read-only");
  }
}

TEST_CASE("a result aliases what was passed, both ways") {
  for (const std::string &way : waysToPass("%t", "%u")) {
    INFO(way);
    CHECK(decisionsOn(way + writing("%a") + reading("%t"), kPair) ==
          "%w copies %a: later-read at %v");
    CHECK(decisionsOn(way + writing("%t") + reading("%a"), kPair) ==
          "%w copies %t: later-read at %v");
  }
}

TEST_CASE("a result is equivalent to what every path passes") {
  for (const std::string &way : waysToPass("%t", "%own")) {
    INFO(way);
    const Module module = parsed(inF("%own = tensor.splat %x : !t " + way + reading("%a"), kPair));
    const Analysis analysis = *analyze(module);
    // A loop is certain to keep its buffer only if it yields its iter_arg.
    if (way.find("iter_args") == std::string::npos || way.find("yield %p") != std::string::npos)
      CHECK(analysis.areEquivalent(named(module, "%a"), named(module, "%t")));
    CHECK(!analysis.mayAlias(named(module, "%a"), named(module, "%own")));
  }
}

TEST_CASE("exclusive branches do not conflict") {
  CHECK(decisionsOn("scf.if %c {" + writing("%t") + "} else {" + reading("%t") + "}") ==
        kAllInPlace);
  CHECK(decisionsOn("scf.index_switch %i case 0 {" + writing("%t") + "scf.yield } default {" +
                    reading("%t") + "}") == kAllInPlace);
  CHECK(decisionsOn("cf.cond_br %c, ^p, ^q ^p:" + writing("%t") + "return ^q:" + reading("%t")) ==
        kAllInPlace);
  CHECK(decisionsOn("scf.if %c {" + writing("%t") + "}" + reading("%t")) ==
        "%w copies %t: later-read at %v");
}

TEST_CASE("what a loop reads from outside is live throughout it") {
  const std::string body = reading("%t") + writing("%t");
  for (const std::string &loop :
       {kFor + "{" + body + "}", "affine.for %k = 0 to 4 {" + body + "}",
        "scf.while : () -> () {" + reading("%t") + "scf.condition(%c) } do {" + writing("%t") +
            "scf.yield }",
        kFor + "{ scf.if %c {" + reading("%t") + "} else {" + writing("%t") + "} }",
        "cf.br ^again ^again:" + body + "cf.cond_br %c, ^again, ^end ^end:"}) {
    INFO(loop);
    CHECK_HAS(decisionsOn(loop), "%w copies %t: later-read");
  }
}

TEST_CASE("a loop that writes must own its buffer; one that reads may share") {
  CHECK(decisionsOn(loopOver("%t", writing("%a"), "%w") + reading("%r")) == kAllInPlace);
  CHECK(decisionsOn(loopOver("%t", writing("%a"), "%w") + reading("%t")) ==
        "%r copies %t: later-read at %v");
  CHECK(decisionsOn(loopOver("%t", writing("%a") + reading("%t"), "%w")) ==
        "%r copies %t: later-read at %v");
  CHECK(decisionsOn(loopOver("%t", " %e = tensor.extract %a[%k] : !t", "%a") + reading("%t")) ==
        kAllInPlace);
}

TEST_CASE("a loop may read its old state after updating it") {
  CHECK(decisionsOn(loopOver("%t", writing("%a") + reading("%a"), "%w")) ==
        "%w copies %a: later-read at %v");
}

TEST_CASE("a loop that writes may not carry on a buffer from outside") {
  CHECK_HAS(decisionsOn(loopOver("%t", writing("%a"), "%u")), "scf.yield copies %u: not-owned");
  CHECK(decisionsOn("%one = arith.constant dense<1.0> : !t " +
                    loopOver("%t", writing("%a"), "%one")) == "scf.yield copies %one: read-only");
}

TEST_CASE("a loop reads its init if it may not run, or if its iter_arg is read") {
  const auto upTo = [](const std::string &bound) {
    return decisionsOn("%r = scf.for %k = %c0 to " + bound +
                       " step %c1 iter_args(%a = %t) -> !t { "
                       "%n = linalg.fill ins(%x : f32) outs(%a : !t) -> !t scf.yield %n : !t } "
                       "%v = \"a.b\"(%r, %t) : (!t, !t) -> f32");
  };
  CHECK(upTo("%i") == "%r copies %t: later-read at %v");
  CHECK(upTo("%c4") == "%r allocates %t: later-read at %v");
}

TEST_CASE("a loop may swap the buffers that it owns") {
  const std::string body = " %n = linalg.copy ins(%p : !t) outs(%q : !t) -> !t ";
  const std::string scfFor = "%a, %b = " + kFor + "iter_args(%p = %t, %q = %u) -> (!t, !t) {" +
                             body + "scf.yield %n, %p : !t, !t }";
  const std::string scfWhile =
      "%a, %b = scf.while (%p = %t, %q = %u) : (!t, !t) -> (!t, !t) {" + body +
      "scf.condition(%c) %n, %p : !t, !t } do { ^bb0(%r: !t, %s: !t): scf.yield %r, %s : !t, !t }";
  const std::string blocks = "cf.br ^again(%t, %u : !t, !t) ^again(%p: !t, %q: !t):" + body +
                             "cf.cond_br %c, ^again(%n, %p : !t, !t), ^end(%n : !t) ^end(%a: !t):";
  for (const std::string &loop : {scfFor, scfWhile, blocks}) {
    INFO(loop);
    CHECK(decisionsOn(loop + reading("%a")) == kAllInPlace);
  }
  CHECK(decisionsOn(scfFor, "", {.requireEquivalentYields = true}) ==
        "Yield operand #0 is not equivalent to the corresponding iter bbArg");
  CHECK(decisionsOn(scfWhile, "", {.requireEquivalentYields = true}) ==
        "Condition arg #0 is not equivalent to the corresponding iter bbArg");
}

TEST_CASE("the strict check of yields sees through calls") {
  const std::string loop =
      loopOver("%t", " %n = func.call @g(%a, %x, %i) : (!t, f32, index) -> !t", "%n");
  const Options strict{.requireEquivalentYields = true};
  CHECK(decisionsOn(loop, kWriter, strict) == kAllInPlace);
  CHECK_HAS(decisionsOn(loop, "func.func private @g(!t, f32, index) -> !t", strict),
            "Yield operand #0");
  CHECK_HAS(decisionsOn("%r = scf.while (%a = %t) : (!t) -> !t { scf.condition(%c) %a : !t } "
                        "do { ^bb0(%b: !t): scf.yield %u : !t }",
                        "", strict),
            "Yield operand #0");
}

TEST_CASE("threads write only their own buffers and their part of a shared output") {
  CHECK(decisionsOn(threads("4", kOwnPart)) == kAllInPlace);
  CHECK(decisionsOn(threads("4", kOwnPart) + reading("%t")) == "%r copies %t: later-read at %v");
  const std::string scratch =
      kOwnPart + "%n = linalg.fill ins(%x : f32) outs(%u : !t) -> !t" + reading("%n");
  CHECK(decisionsOn(threads("4", scratch)) == "%n allocates %u: shared-by-threads");
  CHECK(decisionsOn(threads("1", scratch)) == kAllInPlace);
  CHECK_HAS(decisionsOn(threads("4", reading("%o") + "%part = tensor.splat %v : tensor<1xf32>")),
            "%r copies %t: threads-read");
}

TEST_CASE("the caller copies what it still needs from a callee that writes") {
  CHECK(decisionsOn(kCallG + reading("%r"), kWriter) == kAllInPlace);
  CHECK(decisionsOn(kCallG + "%v = \"a.b\"(%r, %t) : (!t, !t) -> f32", kWriter) ==
        "%r copies %t: later-read at %v");
}

TEST_CASE("a callee that writes one argument must own it") {
  CHECK_HAS(
      decisionsOn(
          "%r = func.call @g(%t, %t, %x, %i, %c0, %c1) : (!t, !t, f32, index, index, index) -> f32",
          "func.func private @g(%p: !t, %q: !t, %x: f32, %i: index, %c0: index, %c1: index) -> f32 "
          "{" +
              writing("%p") + reading("%q") + "return %v : f32 }"),
      "copies");
}

TEST_CASE("a declaration reads, writes and returns its arguments, unless it says otherwise") {
  const auto declared = [](const std::string &access) {
    return "func.func private @g(!t {bufferization.access = \"" + access + "\"}, f32, index) -> !t";
  };
  CHECK(decisionsOn(kCallG + reading("%t"), "func.func private @g(!t, f32, index) -> !t") ==
        "%r copies %t: later-read at %v");
  CHECK(decisionsOn(kCallG + reading("%t"), declared("read")) == kAllInPlace);
  CHECK(decisionsOn(kCallG + reading("%t"), declared("write")) ==
        "%r allocates %t: later-read at %v");
  CHECK(decisionsOn(kCallG + writing("%t") + reading("%r"), declared("read")) ==
        "%w copies %t: later-read at %v");
}

TEST_CASE("a recursion writes only if one of its functions does") {
  const auto recursion = [](const std::string &op) {
    return "func.func private @g(%p: !t, %x: f32, %i: index) -> !t { "
           "%n = func.call @h(%p, %x, %i) : (!t, f32, index) -> !t return %n : !t } "
           "func.func private @h(%p: !t, %x: f32, %i: index) -> !t { "
           "%c = arith.cmpf olt, %x, %x : f32 cf.cond_br %c, ^deeper, ^end "
           "^deeper: %n = func.call @g(%p, %x, %i) : (!t, f32, index) -> !t return %n : !t "
           "^end: %e = " +
           op + " return %e : !t }";
  };
  const std::string caller = kCallG + "%v = \"a.b\"(%r, %t) : (!t, !t) -> f32";
  CHECK(decisionsOn(caller, recursion("tensor.cast %p : !t to !t")) == kAllInPlace);
  CHECK(decisionsOn(caller, recursion("tensor.insert %x into %p[%i] : !t")) ==
        "%r copies %t: later-read at %v");
}

} // namespace bufinfer::test
// NOLINTEND(*-inefficient-string-concatenation)
