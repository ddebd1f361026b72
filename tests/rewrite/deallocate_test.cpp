#include "bufinfer/lifetimes.hpp"
#include "execution/interpreter.hpp"
#include "rewrite/fixture.hpp"

namespace bufinfer::test {

namespace {

const std::string kBufferAliases = "!m = memref<4xi32>\n!d = memref<?xi32>\n";

/// A private `@f` with these ops, and a `@main` that calls it with each condition and trip count.
std::string calledEveryWay(const std::string &ops, const std::string &others) {
  return kBufferAliases + others + R"(
    func.func private @f(%arg: !m, %c: i1, %n: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = arith.constant 7 : i32
    )" + ops +
         R"(
      return
    }
    func.func @main() {
      %yes = arith.constant true
      %no = arith.constant false
      %one = arith.constant 1 : i32
      %arg = memref.alloca() : !m
      linalg.fill ins(%one : i32) outs(%arg : !m)
      affine.for %n = 0 to 4 {
        func.call @f(%arg, %yes, %n) : (!m, i1, index) -> ()
        func.call @f(%arg, %no, %n) : (!m, i1, index) -> ()
      }
      return
    })";
}

std::string made(const std::string &name, const std::string &type = "!m") {
  return " " + name + " = memref.alloc() : " + type + " linalg.fill ins(%x : i32) outs(" + name +
         " : " + type + ") ";
}
std::string shown(const std::string &name, const std::string &type = "!m") {
  return " " + name + "_0 = memref.load " + name + "[%c0] : " + type + " vector.print " + name +
         "_0 : i32 ";
}

/// The ops that manage memory, with a `}` where a region or a function ends; or the error. The
/// program must print the same as before and free all, and the checker must agree.
std::string freed(const std::string &ops, const std::string &others = "", bool arena = false) {
  const Module module = parsed(calledEveryWay(ops, others));
  const Result<Bufferized> result = bufferize(module, {.deallocate = true, .arena = arena});
  if (!result)
    return result.error().message;
  const Module reread = parsed(print(result->module));
  const execution::Outcome outcome = execution::run(reread, {.bufferized = true, .frees = true});
  CHECK(outcome.fault == kNothing);
  CHECK(outcome.printed == execution::run(module).printed);
  CHECK(checkLifetimes(*planLifetimes(*describe(module), {.arena = arena})).error().message ==
        kNothing);

  std::string summary;
  const std::function<void(Block)> list = [&](Block block) {
    for (const Op op : block.ops()) {
      for (const std::string_view name : {"alloc", "dealloc", "view", "copy", "load"})
        if (op.name() == "memref." + std::string(name))
          summary.append(name).append(" ");
      if (op.name() == "memref.extract_aligned_pointer_as_index")
        summary += "pointer ";
      if (op.numRegions() == 0 || op.name() == "linalg.fill" || Function(op).symbol() == "main")
        continue;
      summary += "{ ";
      for (std::uint32_t i = 0; i < op.numRegions(); ++i)
        for (const Block inner : op.region(i).blocks())
          list(inner);
      summary += "} ";
    }
  };
  list(reread.body());
  return summary.substr(0, summary.size() - 1);
}

std::string inArena(const std::string &ops, const std::string &others = "") {
  return freed(ops, others, true);
}

std::string eachTrip(const std::string &body) {
  return " scf.for %i = %c0 to %n step %c1 { " + body + " } ";
}

/// `%r` is the result of a loop that starts with `init`, and whose body has `%old`.
std::string carrying(const std::string &init, const std::string &body) {
  return " %r = scf.for %i = %c0 to %n step %c1 iter_args(%old = " + init + ") -> !m { " + body +
         " } " + shown("%r");
}

std::string freedText(const std::string &text) {
  return rewritten(kBufferAliases + text, {.deallocate = true});
}

} // namespace

TEST_CASE("a buffer lives from its first use to the last use of any view") {
  CHECK(freed("%a = memref.alloc() : !m" + shown("%arg") +
              "linalg.fill ins(%x : i32) outs(%a : !m) %v = memref.cast %a : !m to !d" +
              shown("%v", "!d") + "%k = memref.load %arg[%c1] : !m") ==
        "{ load alloc load dealloc load }");
  CHECK(freed("%a = memref.alloc() : !m") == "{ }");
  CHECK(freed("%a = memref.alloc(%n) : !d") == "{ alloc dealloc }");
}

TEST_CASE("a new buffer takes over a dead one of its type, unless that raises the peak") {
  CHECK(freed(made("%a") + shown("%a") + made("%b") + shown("%b")) ==
        "{ alloc load load dealloc }");
  CHECK(freed(made("%a") + made("%big", "memref<99xi32>") + made("%b")) ==
        "{ alloc dealloc alloc dealloc alloc dealloc }");
}

TEST_CASE("what the program frees itself is left alone") {
  CHECK(freed(made("%a") + made("%b") +
              "%s = arith.select %c, %a, %b : !m %t = arith.select %c, %b, %a : !m "
              "memref.dealloc %s : !m memref.dealloc %t : !m") ==
        "{ alloc alloc dealloc dealloc }");
  CHECK(freed(made("%a") + "func.call @drop(%a) : (!m) -> ()",
              "func.func private @drop(%b: !m) { memref.dealloc %b : !m return }") ==
        "{ dealloc } { alloc }");
  CHECK(opsOf(freedText("func.func @f() { "
                        "%a = memref.alloc() {bufferization.manual_deallocation} : !m return }")) ==
        "alloc");
}

TEST_CASE("what a private function hands back needs no comparison and no clone") {
  CHECK(opsOf(freedText(R"(
    func.func private @same(%b: !m) -> !m { return %b : !m }
    func.func private @twice(%b: !m, %n: index) -> !d {
      %c1 = arith.constant 1 : index
      %r = scf.for %i = %c1 to %n step %c1 iter_args(%old = %b) -> !m {
        %new = func.call @same(%old) : (!m) -> !m
        scf.yield %new : !m
      }
      %d = memref.cast %r : !m to !d
      return %d : !d
    }
    func.func @f(%n: index) -> !d {
      %a = memref.alloc() : !m
      %r = func.call @twice(%a, %n) : (!m, index) -> !d
      return %r : !d
    })")) == "cast alloc");
}

TEST_CASE("a buffer that crosses blocks is freed once on each way to its last use") {
  const std::string diamond =
      "cf.cond_br %c, ^side, ^gate ^side:" + shown("%a") + "cf.br ^gate ^gate:";
  CHECK(freed(made("%a") + diamond + "%k = memref.load %a[%c1] : !m") ==
        "{ alloc load load dealloc }");
  CHECK(freed(made("%a") + diamond +
              "cf.cond_br %c, ^last, ^end ^last: %k = memref.load %a[%c1] : !m cf.br ^end ^end:") ==
        "{ alloc load load dealloc dealloc }");
}

TEST_CASE("on tensors, a buffer lives until the result of a branch has been saved from it") {
  const Module module = parsed(inF(R"(
    %even = tensor.extract_slice %t[0] [2] [2] : !t to !h
    %shape = arith.constant dense<2> : tensor<1xindex>
    %new = tensor.reshape %even(%shape) : (!h, tensor<1xindex>) -> !h
    %old = tensor.extract_slice %t[0] [2] [1] : !t to !h
    %r:2 = scf.if %c -> (!h, !h) { scf.yield %new, %new : !h, !h } else { scf.yield %new, %old : !h, !h }
    %w = tensor.insert %x into %t[%i] : !t
    %seen = tensor.extract %w[%c0] : !t)" +
                                   reading("%r#0", "!h")));
  const Plan plan = analyze(module, {.deallocate = true})->plan();
  CHECK(plan.value(detail::tokenOf(named(module, "%r#0"))).typeBeforeSaving);
  CHECK(checkLifetimes(*planLifetimes(plan)).error().message == kNothing);
}

TEST_CASE("a branch hands its buffer to the result, with a flag only if owners are mixed") {
  const std::string then = "%r = scf.if %c -> !m {" + made("%a") + "scf.yield %a : !m } else {";
  CHECK(freed(then + made("%b") + "scf.yield %b : !m }" + shown("%r")) ==
        "{ { alloc alloc } load dealloc }");
  CHECK(freed(then + "scf.yield %arg : !m }" + shown("%r")) == "{ { alloc } load { dealloc } }");
  SECTION("a buffer that dies in it is freed on the path that does not pass it on") {
    CHECK(freed(made("%b") + then + "scf.yield %b : !m }" + shown("%r")) ==
          "{ alloc { dealloc alloc } load dealloc }");
  }
  SECTION("a buffer that lives on is only lent") {
    CHECK(freed(made("%b") + then + "scf.yield %b : !m }" + shown("%b") + shown("%r")) ==
          "{ alloc { alloc } load load { dealloc } dealloc }");
  }
}

TEST_CASE("pointers are compared only where a flag cannot tell") {
  const std::string select = made("%a") + "%s = arith.select %c, %a, %arg : !m";
  CHECK(freed(select + shown("%s")) == "{ alloc load dealloc }");
  CHECK(freed("%r = scf.execute_region -> !m {" + select + " scf.yield %s : !m }" + shown("%r")) ==
        "{ { alloc pointer pointer { dealloc } } load { dealloc } }");
}

TEST_CASE("iter_args that may become one buffer free it once") {
  const std::string ops =
      made("%a") + made("%b") +
      "%p, %q = scf.for %i = %c0 to %n step %c1 iter_args(%u = %a, %v = %b) -> (!m, !m) {" +
      shown("%v") + made("%new") +
      "%w = arith.select %c, %new, %u : !m scf.yield %w, %u : !m, !m }" + shown("%p") + shown("%q");
  CHECK(freed(ops).find("copy") == std::string::npos);
  CHECK(inArena(ops).find("copy") == std::string::npos);
}

TEST_CASE("the temporaries of a loop are allocated once") {
  CHECK(freed(eachTrip(made("%a") + shown("%a"))) == "{ alloc { load } dealloc }");
  CHECK(freed(eachTrip("scf.if %c {" + made("%a") + "}")) == "{ alloc { { } } dealloc }");
  SECTION("as views of one allocation, if they would raise the peak side by side") {
    CHECK(freed(eachTrip(made("%a") + made("%b", "memref<99xi32>"))) ==
          "{ alloc { view view } dealloc }");
  }
  SECTION("but threads do not share them") {
    const std::string threads = "scf.forall (%t) in (2) {" + eachTrip(made("%a")) + "}";
    CHECK(freed(threads).starts_with("{ { alloc { } dealloc "));
    CHECK(inArena(threads).starts_with("{ { alloc { view } dealloc "));
  }
}

TEST_CASE("a loop that yields a new buffer each time swaps two") {
  const std::string step = "%new = memref.alloc() : !m memref.copy %old, %new : !m to !m ";
  CHECK(freed(made("%a") + carrying("%a", step + "scf.yield %new : !m")) ==
        "{ alloc alloc { copy } dealloc load dealloc }");
  SECTION("a borrowed init is never written, so the second is allocated when it is needed") {
    CHECK(freed(carrying("%arg", step + "scf.yield %new : !m")) ==
          "{ alloc { { alloc } copy } { dealloc } load { dealloc } }");
  }
  SECTION("one is enough if the old one dies first") {
    CHECK(
        freed(made("%a") + carrying("%a", shown("%old") + made("%new") + "scf.yield %new : !m")) ==
        "{ alloc { load } load dealloc }");
  }
  SECTION("also in a while loop") {
    CHECK(freed(made("%a") + R"(
      %r, %k = scf.while (%b = %a, %i = %c0) : (!m, index) -> (!m, index) {
        %go = arith.cmpi slt, %i, %n : index
        scf.condition(%go) %b, %i : !m, index
      } do {
      ^bb0(%old: !m, %j: index):
        %next = arith.addi %j, %c1 : index )" +
                step + "scf.yield %new, %next : !m, index }" + shown("%r")) ==
          "{ alloc alloc { copy } dealloc load dealloc }");
  }
}

TEST_CASE("a buffer that dies on one edge between blocks is freed on that edge") {
  const std::string ops =
      made("%a") + "cf.cond_br %c, ^use, ^end ^use:" + shown("%a") + "cf.br ^end ^end:";
  CHECK(freed(ops) == "{ alloc load dealloc dealloc }");
  CHECK(inArena(ops) == "{ alloc view load dealloc }");
}

TEST_CASE("a loop of blocks carries a flag, and allocates its temporaries once") {
  CHECK(freed("cf.br ^loop(%c0, %arg : index, !m) ^loop(%i: index, %old: !m):" +
              made("%t", "memref<8xi32>") +
              "%new = memref.alloc() : !m "
              "memref.copy %old, %new : !m to !m" +
              shown("%t", "memref<8xi32>") + R"(
              %j = arith.addi %i, %c1 : index
              %go = arith.cmpi slt, %j, %n : index
              cf.cond_br %go, ^loop(%j, %new : index, !m), ^end
              ^end:)" +
              shown("%new")) == "{ alloc alloc copy { dealloc } load load dealloc dealloc }");
}

TEST_CASE("a public function clones what it returns and does not own") {
  CHECK(opsOf(freedText("func.func @f(%a: !m) -> !m { return %a : !m }")) == "alloc copy");
  CHECK(opsOf(freedText("func.func @f() -> (!m, !m) { %a = memref.alloc() : !m "
                        "return %a, %a : !m, !m }")) == "alloc alloc copy");
  CHECK(opsOf(freedText("func.func @f(%g: () -> !m) { "
                        "%a = func.call_indirect %g() : () -> !m return }")) ==
        "extract_strided_metadata dealloc");
}

TEST_CASE("a private function drops a result that is its argument, and clones nothing") {
  const std::string same = "func.func private @same(%b: !m) -> !m { return %b : !m }";
  const std::string call = made("%a") + "%r = func.call @same(%a) : (!m) -> !m" + shown("%r");
  CHECK(freed(call, same) == "{ } { alloc load dealloc }");
  CHECK(rewritten(calledEveryWay(call, same), {.deallocate = true}).find("-> memref") ==
        std::string::npos);
  CHECK(freed("%r = func.call @deep(%arg, %n) : (!m, index) -> !m" + shown("%r"), R"(
    func.func private @deep(%b: !m, %n: index) -> !m {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = arith.constant 3 : i32
      %stop = arith.cmpi eq, %n, %c0 : index
      cf.cond_br %stop, ^stop, ^on
    ^stop:
      return %b : !m
    ^on:
      %less = arith.subi %n, %c1 : index )" + made("%a") + R"(
      %r = func.call @deep(%a, %less) : (!m, index) -> !m
      return %r : !m
    })") == "{ alloc pointer pointer { dealloc } } { load { dealloc } }");
}

TEST_CASE("an arena holds the static buffers that stay in the function") {
  CHECK(inArena(made("%a") + "%d = memref.alloc(%n) : !d %r = scf.if %c -> !m {" + made("%b") +
                "scf.yield %b : !m } else { scf.yield %a : !m }" + shown("%r")) ==
        "{ alloc view alloc dealloc { view } load dealloc }");
  CHECK(inArena(made("%a") + made("%b", "memref<4xi32, 1>")) ==
        "{ alloc alloc view view dealloc dealloc }");
}

TEST_CASE("an empty buffer with a dynamic size stays out of the arena") {
  CHECK(opsOf(rewritten(R"(
    func.func private @use(memref<?x0xi32>)
    func.func @f(%n: index) {
      %a = memref.alloc(%n) : memref<?x0xi32>
      func.call @use(%a) : (memref<?x0xi32>) -> ()
      return
    })",
                        {.arena = true})) == "alloc dealloc");
}

TEST_CASE("a buffer lives for as long as its address may be used") {
  const std::string take = "%p = memref.extract_aligned_pointer_as_index %a : !m -> index ";
  CHECK(freed(made("%a") + take + shown("%arg")) == "{ alloc pointer load dealloc }");
  CHECK(freedText("func.func @f() -> index { %a = memref.alloc() : !m " + take +
                  "return %p : index }") ==
        "cannot free %a: 'memref.extract_aligned_pointer_as_index' lets its address escape, so it "
        "may be needed at any later time");
  const std::string store = "%a = memref.alloc() : !m memref.store %a, %box[] : memref<!m> ";
  CHECK(opsOf(freedText("func.func @f() { %box = memref.alloca() : memref<!m> " + store +
                        "%b = memref.load %box[] : memref<!m> return }")) ==
        "alloca alloc store load dealloc");
  CHECK(opsOf(freedText("func.func @f() { %box = memref.alloca() : memref<!m> " + store +
                        "%b = memref.load %box[] : memref<!m> memref.dealloc %b : !m return }")) ==
        "alloca alloc store load dealloc");
  CHECK(freedText("func.func @f(%box: memref<!m>) { " + store + "return }")
            .starts_with("cannot free %a: 'memref.store' lets its address escape"));
}

TEST_CASE("a buffer outlives a region that may run later") {
  CHECK(opsOf(freedText(R"(func.func @f() { %a = memref.alloc() : !m
      %t = "my.async"() ({ "my.use"(%a) : (!m) -> () "my.end"() : () -> () }) : () -> !my.token
      "my.await"(%t) : (!my.token) -> ()
      %later = memref.alloca() : !m return })")) == "alloc alloca dealloc");
}

TEST_CASE("addresses that a view of bytes has moved are not compared") {
  CHECK(freedText(R"(func.func @f(%arg: !m, %c: i1, %i: index) -> !m {
      %a = memref.alloc() : memref<64xi8>
      %v = memref.view %a[%i][] : memref<64xi8> to !m
      %s = arith.select %c, %v, %arg : !m
      return %s : !m })")
            .starts_with("cannot tell who owns a buffer here"));
}

TEST_CASE("nothing is freed after an unknown terminator that has results") {
  const std::string start = "%a = memref.alloc() : !m %x = memref.load %a[%i] : !m ";
  const std::string end = R"(%r = "test.stop"(%x) : (i32) -> i32)";
  const std::string nested =
      R"("test.scope"() ({ cf.br ^next ^next: )" + start + end + "}) : () -> () return";
  for (const std::string &body : {start + end, nested}) {
    const std::string text = freedText("func.func @f(%i: index) { " + body + " }");
    CHECK(opsOf(text) == "alloc load dealloc");
    CHECK(text.find("memref.dealloc") < text.find("test.stop"));
  }
  // It may pass on what it is given, as a return does.
  CHECK(opsOf(freedText(
            R"(func.func @f() { %a = memref.alloc() : !m %r = "test.stop"(%a) : (!m) -> i32 })")) ==
        "alloc");
}

TEST_CASE("a buffer that leaves its region in an unknown way is refused") {
  CHECK(freedText(R"(func.func @f() { %r = "my.region"() ({ %a = memref.alloc() : !m
                     "my.yield"(%a) : (!m) -> () }) : () -> !m return })") ==
        "cannot free %a: 'my.yield' passes it out of its block in a way that is not known");
}

} // namespace bufinfer::test
