#include "rewrite/fixture.hpp"

// The IR is put together from pieces.
// NOLINTBEGIN(*-suspicious-missing-comma)
namespace bufinfer::test {
namespace {

const std::string kRowOfM = "%s = tensor.extract_slice %m[%i, 0] [1, 4] [1, 1] : !m to !t ";
const std::string kRowBack =
    " %r = tensor.insert_slice %w into %m[%i, 0] [1, 4] [1, 1] : !t into !m "
    "%v = tensor.extract %r[%i, %i] : !m";
const std::string kConflict = writing("%t") + reading("%t");

} // namespace

TEST_CASE("a whole function, with its names") {
  CHECK(rewritten(R"(
    func.func @f(%t: tensor<?xf32>, %x: f32, %i: index) -> (tensor<?xf32>, f32) {
      %w = tensor.insert %x into %t[%i] : tensor<?xf32>
      %v = tensor.extract %t[%i] : tensor<?xf32>
      return %w, %v : tensor<?xf32>, f32
    })") == R"(func.func @f(%t: memref<?xf32>, %x: f32, %i: index) -> (memref<?xf32>, f32) {
  %_3 = arith.constant 0 : index
  %_4 = memref.dim %t, %_3 : memref<?xf32>
  %w = memref.alloc(%_4) {alignment = 64 : i64} : memref<?xf32>
  memref.copy %t, %w : memref<?xf32> to memref<?xf32>
  memref.store %x, %w[%i] : memref<?xf32>
  %v = memref.load %t[%i] : memref<?xf32>
  func.return %w, %v : memref<?xf32>, f32
}
)");
}

TEST_CASE("what each op becomes") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"tensor.empty() : !t", "alloc"},
      {"bufferization.alloc_tensor() copy(%t) : !t", "alloc copy"},
      {"tensor.from_elements %x, %x, %x, %x : !t", "alloc store store store store"},
      {"tensor.splat %x : !t", "alloc linalg.fill"},
      {"tensor.generate { ^bb0(%k: index): %e = tensor.extract %t[%k] : !t tensor.yield %e : f32 } "
       ": !t",
       "alloc linalg.generic load"},
      {"tensor.pad %h low[1] high[1] { ^bb0(%k: index): tensor.yield %x : f32 } : !h to !t",
       "alloc linalg.fill subview copy"},
      {"tensor.concat dim(0) %h, %h : (!h, !h) -> !t", "alloc subview copy subview copy"},
      {"tensor.insert %x into %t[%i] : !t", "store"},
      {"tensor.extract_slice %m[0, %i] [4, 1] [1, 1] : !m to !t", "subview"},
      {"tensor.insert_slice %h into %t[%i] [2] [1] : !h into !t", "subview copy"},
      {"tensor.cast %d : tensor<?xf32> to !t", "cast"},
      {"tensor.collapse_shape %q [[0, 1]] : tensor<2x2xf32> into !t", "collapse_shape"},
      {"tensor.reshape %q(%n) : (tensor<2x2xf32>, tensor<1xindex>) -> !t", "reshape"},
      {"linalg.matvec ins(%m, %u : !m, !t) outs(%t : !t) -> !t", "linalg.matvec"},
      {"vector.transfer_write %vec, %t[%i] : vector<4xf32>, !t", ""},
      {"bufferization.materialize_in_destination %u in %t : (!t, !t) -> !t", "copy"},
      {"arith.select %c, %t, %u : !t", ""},
      {"scf.if %c -> !t { scf.yield %t : !t } else { scf.yield %u : !t }", ""},
      {"scf.forall (%k) in (2) shared_outs(%o = %t) -> !t { scf.forall.in_parallel { "
       "tensor.parallel_insert_slice %h into %o[%k] [2] [2] : !h into !t } }",
       "subview copy"},
  };
  for (const auto &row : rows) {
    INFO(row.first);
    const std::string text =
        rewritten(inF("", "func.func @g(%t: !t, %u: !t, %h: !h, %m: !m, %d: tensor<?xf32>, "
                          "%q: tensor<2x2xf32>, %n: tensor<1xindex>, %vec: vector<4xf32>, %x: f32, "
                          "%i: index, %c: i1) { %r = " +
                              row.first + " %v = tensor.extract %r[%i] : !t return }"));
    CHECK(opsOf(text) == row.second + (row.second.empty() ? "load" : " load"));
  }
}

TEST_CASE("an allocation has its dynamic sizes, its space and an alignment of 64") {
  CHECK_HAS(rewritten(inF(
                "%e = bufferization.alloc_tensor(%i, %c4) {memory_space = 2} : tensor<?x3x?xf32> "
                "%v = tensor.extract %e[%i, %i, %i] : tensor<?x3x?xf32>")),
            "%e = memref.alloc(%i, %c4) {alignment = 64 : i64} : memref<?x3x?xf32, 2>");
}

TEST_CASE("a part that cannot fit is an error, and an empty one at the end is not copied") {
  const auto padded = [](const std::string &padding) {
    return rewritten("func.func @f(%t: tensor<?xf32>, %x: f32) -> tensor<4xf32> { "
                     "%p = tensor.pad %t " +
                     padding +
                     " { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<?xf32> to tensor<4xf32> "
                     "return %p : tensor<4xf32> }");
  };
  CHECK(occurrences(padded("low[-1] high[0]"), "does not fit into dimension 0") == 1);
  CHECK(occurrences(padded("low[5] high[0]"), "does not fit into dimension 0") == 1);
  CHECK(opsOf(padded("low[4] high[0]")).find("copy") == std::string::npos);
  CHECK(opsFor("%e = tensor.empty() : tensor<0xf32> "
               "%r = tensor.concat dim(0) %t, %e : (!t, tensor<0xf32>) -> !t" +
               reading("%r"))
            .ends_with("subview copy load"));
}

TEST_CASE("equal constants share a global, whose name is free") {
  const std::string text =
      rewritten(inF("%a = arith.constant dense<1.0> : !t %b = arith.constant dense<2.0> : !t" +
                        reading("%a") + "%y = tensor.extract %b[%i] : !t",
                    "func.func @g() -> !t { %a = arith.constant dense<1.0> : !t return %a : !t } "
                    "func.func private @__constant_4xf32()"));
  CHECK(occurrences(text, "memref.global \"private\" constant") == 2);
  CHECK(occurrences(text, "memref.get_global @__constant_4xf32_0 ") == 2);
  CHECK(occurrences(text, "memref.get_global @__constant_4xf32_1 ") == 1);
}

TEST_CASE("one element repeated is filled again, not copied") {
  const std::string twice =
      " %w = tensor.insert %x into %a[%i] : !t %y = tensor.extract %w[%i] : !t" + reading("%a");
  for (const std::string maker :
       {"%a = arith.constant dense<2.5> : !t", "%a = tensor.splat %x : !t",
        "%a = linalg.fill ins(%x : f32) outs(%t : !t) -> !t"}) {
    const Module module = parsed(inF(maker + twice));
    BufferOps copying = standardBufferOps();
    copying.refills = false;
    const std::string refilled = print(bufferize(module)->module);
    const std::string copied = print(bufferize(module, {}, copying)->module);
    CHECK(occurrences(refilled, "memref.copy") == 0);
    CHECK(occurrences(copied, "memref.copy") == 1);
    CHECK(occurrences(refilled, "linalg.fill") == occurrences(copied, "linalg.fill") + 1);
  }
  CHECK_HAS(rewritten(inF("%a = arith.constant dense<2.5> : !t" + twice)),
            "arith.constant 2.5 : f32");
  CHECK_HAS(rewritten(inF("%a = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !t" + twice)),
            "memref.copy");
}

TEST_CASE("an unranked view is copied before it is reshaped") {
  const auto reshaping = [](const std::string &source) {
    return rewritten(
        inF(kRowOfM + "%any = tensor.cast " + source +
            " : !t to tensor<*xf32> "
            "%shape = arith.constant dense<[4]> : tensor<1xindex> "
            "%r = tensor.reshape %any(%shape) : (tensor<*xf32>, tensor<1xindex>) -> !t" +
            reading("%r")));
  };
  CHECK(occurrences(reshaping("%s"), "memref.copy") == 1);
  CHECK(occurrences(reshaping("%t"), "memref.copy") == 0);
}

TEST_CASE("an unranked copy keeps its shape on the stack only inside a function") {
  const std::string ops = R"(
    func.func private @write(tensor<*xf32>)
    %any = "test.make"() : () -> tensor<*xf32>
    func.call @write(%any) : (tensor<*xf32>) -> ())";
  const auto allocas = [](const std::string &text) {
    const std::string result = rewritten(text, {.allowUnknownOps = true});
    CHECK(occurrences(result, "memref.copy") == 1);
    return occurrences(result, "memref.alloca");
  };
  CHECK(allocas(ops) == 0);
  CHECK(allocas("func.func @f() { builtin.module { " + ops + " } return }") == 0);
  CHECK(allocas(R"(
    func.func private @write(tensor<*xf32>)
    func.func @f(%any: tensor<*xf32> {bufferization.writable = false}) {
      func.call @write(%any) : (tensor<*xf32>) -> ()
      return
    })") == 1);
}

TEST_CASE("built reshapes and allocations bufferize") {
  Module module;
  Builder b(module);
  Context &types = b.context();
  const Type row = types.tensor({4}, types.f32());
  func::function(b, "f", {types.f32()}, [&](ValueRange x) {
    const Value square =
        tensor::expandShape(b, tensor::fromElements(b, {x[0], x[0], x[0], x[0]}, row), {2}, {2, 2});
    return std::vector{tensor::collapseShape(b, square, {2}, row),
                       bufferization::allocTensor(b, row, {}, types.integer(3))};
  });
  CHECK_HAS(print(bufferize(module)->module), "-> (memref<4xf32>, memref<4xf32, 3>)");
}

TEST_CASE("only what a memref can spell becomes a memory space") {
  const auto in = [](const std::string &space) {
    return rewritten(inF("%a = bufferization.alloc_tensor() {memory_space = " + space + "} : !t" +
                         writing("%a")));
  };
  CHECK_HAS(in("9223372036854775808 : i64"), "memref<4xf32, 9223372036854775808 : i64>");
  for (const char *odd : {"[1]", "1.5", "dense<1> : tensor<1xi8>", "loc(unknown)", "f32"})
    CHECK_HAS(in(odd), "does not fit");
}

TEST_CASE("each module has its own globals") {
  const std::string inner =
      "module { func.func @g() -> tensor<f32> { %a = arith.constant dense<1.0> : "
      "tensor<f32> return %a : tensor<f32> } }\n";
  CHECK(opsOf(rewritten(inner + inner)) == "global get_global global get_global");
}

TEST_CASE("attributes and locations carry over") {
  for (const std::string op :
       {"tensor.empty() {my.tag} : !t", "tensor.insert %x into %t[%i] {my.tag} : !t",
        "tensor.extract_slice %t[0] [4] [1] {my.tag} : !t to !t",
        "tensor.insert_slice %u into %t[0] [4] [1] {my.tag} : !t into !t",
        "tensor.splat %x {my.tag} : !t", "tensor.from_elements %x, %x, %x, %x {my.tag} : !t",
        "tensor.generate { ^bb0(%k: index): tensor.yield %x : f32 } {my.tag} : !t",
        "tensor.concat dim(0) %t {my.tag} : (!t) -> !t", "arith.constant {my.tag} dense<1.0> : !t",
        "linalg.fill {my.tag} ins(%x : f32) outs(%t : !t) -> !t",
        "scf.forall (%k) in (2) shared_outs(%o = %t) -> !t { scf.forall.in_parallel {} } {my.tag}",
        "scf.for %k = %c0 to %i step %c1 iter_args(%a = %t) -> !t { scf.yield %a : !t } "
        "{my.tag}"}) {
    INFO(op);
    const std::string text = rewritten(inF("%r = " + op + " loc(\"here\":1:2)" + reading("%r")));
    CHECK(occurrences(text, "my.tag") == 1);
    CHECK_HAS(text, "loc(\"here\":1:2)");
  }
  CHECK_HAS(
      rewritten(
          "func.func @f(%t: tensor<f32> {my.tag} loc(\"arg\")) attributes {my.other} { return }"),
      "(%t: memref<f32> {my.tag} loc(\"arg\")) attributes {my.other}");
}

TEST_CASE("a cast stands only where a type must change") {
  CHECK(opsFor("%r = tensor.cast %t : !t to !t" + reading("%r")) == "load");
  CHECK(opsFor("%unused = tensor.cast %t : !t to tensor<?xf32>") == kNothing);
  CHECK(opsFor(kRowOfM + "%r = arith.select %c, %s, %t : !t" + reading("%r")) ==
        "subview cast load");
}

TEST_CASE("an updated window is not copied onto itself") {
  CHECK(opsFor(kRowOfM + "%w = tensor.insert %x into %s[%i] : !t" + kRowBack) ==
        "subview store load");
}

TEST_CASE("a copy that a layout forces is written back") {
  const std::string update = "func.func private @g(%p: !t, %x: f32, %i: index) -> !t { "
                             "%n = tensor.insert %x into %p[%i] : !t return %n : !t }";
  const std::string call =
      kRowOfM + "%w = func.call @g(%s, %x, %i) : (!t, f32, index) -> !t" + kRowBack;
  CHECK(opsFor(call, update) == "subview alloc copy subview copy load store");
  CHECK(opsOf(rewritten(inF(call, update), {})) == "subview load store");
  CHECK(opsFor(R"(
    %s = tensor.extract_slice %m[0, 0] [2, 2] [1, 1] : !m to tensor<2x2xf32>
    %flat = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xf32> into !t
    %w = tensor.insert %x into %flat[%i] : !t
    %back = tensor.expand_shape %w [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xf32>
    %r = tensor.insert_slice %back into %m[0, 0] [2, 2] [1, 1] : tensor<2x2xf32> into !m
    %v = tensor.extract %r[%i, %i] : !m)") ==
        "subview alloc copy collapse_shape store expand_shape subview copy load");
}

TEST_CASE(
    "an unranked tensor is copied as what it was cast from, or else by its shape at run time") {
  const std::string calls =
      "func.call @g(%a) : (tensor<*xf32>) -> () func.call @g(%a) : (tensor<*xf32>) -> () ";
  const std::string g = "func.func private @g(tensor<*xf32>) ";
  CHECK(opsFor("%a = tensor.cast %t : !t to tensor<*xf32> " + calls, g) == "cast alloc copy cast");
  CHECK(opsOf(rewritten(g + "func.func @f(%a: tensor<*xf32>) {" + calls + "return }")) ==
        "rank alloca dim store alloc reshape copy");
}

TEST_CASE("users choose how to allocate and copy") {
  BufferOps ops = standardBufferOps();
  ops.allocate = [](Builder &b, MemRefType type, Values sizes) {
    return b.createUnknown("my.alloc", {.operands = {sizes}, .results = {type}}).result();
  };
  ops.copy = [](Builder &b, Value from, Value to) {
    b.createUnknown("my.dma", {.operands = {{from, to}}});
  };
  const std::string text = rewritten(
      inF(kConflict + "%j = tensor.concat dim(0) %t, %u : (!t, !t) -> tensor<8xf32>"), {}, ops);
  CHECK(occurrences(text, "my.alloc") == 2);
  CHECK(occurrences(text, "my.dma") == 3);
  CHECK(opsOf(text) == "store load load subview subview");

  ops.allocate = [](Builder &, MemRefType, Values) { return Value(); };
  CHECK(rewritten(inF(kConflict), {}, ops) ==
        "the allocation callback gave no new 'memref<4xf32>'");
  CHECK_HAS(rewritten(inF(kConflict), {}, {.copy = ops.copy}), "start from standardBufferOps()");
}

TEST_CASE("an unknown op is refused, or stays on tensors") {
  const std::string text = inF("%r = \"vendor.sort\"(%t) : (!t) -> !t" + reading("%r"));
  CHECK_HAS(rewritten(text), "op 'vendor.sort' was not bufferized");
  CHECK(opsOf(rewritten(text, {.allowUnknownOps = true})) ==
        "bufferization.to_tensor bufferization.to_buffer load");
}

TEST_CASE("signatures can keep their tensors") {
  const std::string text = rewritten(R"(
    func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
      %w = tensor.insert %x into %t[%i] : tensor<4xf32>
      %r = func.call @f(%w, %x, %i) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
      return %r : tensor<4xf32>
    })",
                                     {.bufferizeFunctionBoundaries = false});
  CHECK_HAS(text, "@f(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32>");
  CHECK(opsOf(text) == "bufferization.to_buffer alloc copy store bufferization.to_tensor");
}

TEST_CASE("conversions at the edges disappear") {
  CHECK(opsFor("%b = bufferization.to_buffer %t read_only : !t to memref<4xf32> "
               "%r = bufferization.to_tensor %b restrict : memref<4xf32> to !t" +
               reading("%r")) == "load");
}

TEST_CASE("a failed type fails the rewrite") {
  CHECK(rewritten(inF(kConflict), {.defaultSpace = noDefaultSpace}) ==
        "could not infer memory space");
}

TEST_CASE("the result outlives the input") {
  const std::string text = inF(kConflict);
  const Bufferized result = *bufferize(parsed(text));
  CHECK(print(result.module) == rewritten(text, {}));
}

TEST_CASE("the index of a generate differs from that of a generic in its body") {
  const Result<Bufferized> result = bufferize(parsed(R"(
    func.func @f(%t: tensor<2xindex>) -> tensor<2xindex> {
      %outer = tensor.generate {
      ^bb0(%i: index):
        %inner = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>],
                                 iterator_types = ["parallel"]} outs(%t : tensor<2xindex>) {
        ^bb0(%old: index):
          %j = linalg.index 0 : index
          linalg.yield %j : index
        } -> tensor<2xindex>
        %e = tensor.extract %inner[%i] : tensor<2xindex>
        tensor.yield %e : index
      } : tensor<2xindex>
      return %outer : tensor<2xindex>
    })"));
  REQUIRE(result);
  CHECK_HAS(print(result->module), "%j = linalg.index 0 : index");
  CHECK_HAS(print(result->module), "linalg.index 0 {depth = 0");
}

TEST_CASE("the indices of nested generates differ, so that MLIR's CSE keeps them apart") {
  const Result<Bufferized> result = bufferize(parsed(R"(
    func.func @f() -> tensor<2xindex> {
      %outer = tensor.generate {
      ^bb0(%i: index):
        %inner = tensor.generate {
        ^bb0(%j: index):
          tensor.yield %j : index
        } : tensor<2xindex>
        %e = tensor.extract %inner[%i] : tensor<2xindex>
        tensor.yield %e : index
      } : tensor<2xindex>
      return %outer : tensor<2xindex>
    })"));
  REQUIRE(result);
  CHECK_HAS(print(result->module), "linalg.index 0 : index");
  CHECK_HAS(print(result->module), "linalg.index 0 {depth = 1");
}

} // namespace bufinfer::test
// NOLINTEND(*-suspicious-missing-comma)
