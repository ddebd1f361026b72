#include "bufinfer/bufinfer.hpp"
#include "text/fixture.hpp"

namespace bufinfer::test {
namespace {

/// Each argument has the type of its own name.
Frame withMatrices() {
  Frame frame =
      inFunction("%a: !a, %b: !b, %c: !c, %t: !t, %q: !q, %r: !r, %d: !d, %m: !m, %z: !z, "
                 "%w: !w, %k: !k, %o: !o, %p: !p, %s: !s, %i: !i, %f: f32, %n: index");
  frame.before = R"(
    !a = tensor<2x3xf32> !b = tensor<3x4xf32> !c = tensor<2x4xf32> !t = tensor<3x2xf32>
    !q = tensor<2x2xf32> !r = tensor<2xf32> !d = tensor<?x?xf32> !m = memref<2x3xf32>
    !z = tensor<f32> !w = tensor<1x7x2xf32> !k = tensor<3x2x5xf32> !o = tensor<1x3x5xf32>
    !p = tensor<2x2x2xf32> !s = tensor<1x6x2xf32> !i = tensor<2x3xi32>
    #id = affine_map<(d0, d1) -> (d0, d1)> #swap = affine_map<(d0, d1) -> (d1, d0)>
    #row = affine_map<(d0, d1) -> (d0)> #diagonal = affine_map<(d0) -> (d0, d0)>
    #ik = affine_map<(d0, d1, d2) -> (d0, d2)> #ki = affine_map<(d0, d1, d2) -> (d2, d0)>
    #kj = affine_map<(d0, d1, d2) -> (d2, d1)> #ij = affine_map<(d0, d1, d2) -> (d0, d1)>
    #i = affine_map<(d0, d1, d2) -> (d0)>
    #loops = ["parallel", "parallel"]
    #copy = {indexing_maps = [#id, #id], iterator_types = #loops}
  )" + frame.before;
  return frame;
}

TEST_CASE("linalg ops are read and printed") {
  checkReadings(
      withMatrices(),
      {
          R"(%0 = linalg.generic #copy ins(%a : !a) outs(%a : !a) attrs = {note} {
             ^bb0(%x: f32, %y: f32): %j = linalg.index 1 : index linalg.yield %x : f32 } -> !a)",
          "%0 = linalg.fill ins(%f : f32) outs(%a : !a) -> !a",
          "linalg.exp ins(%m : !m) outs(%m : !m)",
          {"linalg.copy {x} ins(%m : !m) outs(%m : !m) {y}",
           "linalg.copy {x, y} ins(%m : !m) outs(%m : !m)"},
          R"(%0 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>}
             ins(%i : !i) outs(%a : !a) -> !a)",
          "%0 = linalg.add ins(%a, %z : !a, !z) outs(%a : !a) -> !a",
          "%0 = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c",
          R"(%0 = linalg.matmul indexing_maps = [#ki, #kj, #ij]
             ins(%t, %b : !t, !b) outs(%c : !c) -> !c)",
          R"(%0 = linalg.contract indexing_maps = [#ik, #kj, #ij]
             ins(%a, %b : !a, !b) outs(%c : !c) -> !c)",
          R"(%0 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed>
             indexing_maps = [#swap, #row, #id] ins(%t, %r : !t, !r) outs(%a : !a) -> !a)",
          R"(%0 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
             ins(%w, %k : !w, !k) outs(%o : !o) -> !o)",
          "%0 = linalg.transpose ins(%a : !a) outs(%t : !t) permutation = [1, 0] {note}",
          "%0 = linalg.broadcast ins(%r : !r) outs(%a : !a) dimensions = [1]",
          R"(%0:2 = linalg.reduce ins(%a, %i : !a, !i) outs(%r, %r : !r, !r) dimensions = [1]
             (%x: f32, %j: i32, %y: f32, %u: f32) { linalg.yield %x, %u : f32, f32 })",
          "%0 = linalg.softmax dimension(1) ins(%a : !a) outs(%d : !d) -> !d",
          R"(%0 = linalg.pack %a padding_value(%f : f32) outer_dims_perm = [1, 0]
             inner_dims_pos = [1] inner_tiles = [2] into %p : !a -> !p)",
          "%0 = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [2] into %a {note} : !p -> !a",
          R"("linalg.copy"(%m, %m) <{operandSegmentSizes = array<i32: 1, 1>}> ({
       ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }) : (!m, !m) -> ())",
      });
}

TEST_CASE("a short body becomes a real one, in which a reduction takes its output first") {
  const auto operandsOfBody = [](const char *text) {
    const Result<Module> module = parse(withMatrices().around(text));
    REQUIRE(module);
    const Op inner = findValue(*module, "%0").owner().body().front();
    CHECK(inner.name() == "arith.subf");
    CHECK(reprinted(print(*module)) == print(*module));
    return std::pair(inner.operand(0).index(), inner.operand(1).index());
  };
  CHECK(operandsOfBody("%0 = linalg.map { arith.subf {fastmath = #arith.fastmath<fast>} } "
                       "ins(%a, %a : !a, !a) outs(%a : !a)") == std::pair(0U, 1U));
  CHECK(operandsOfBody("%0 = linalg.reduce { arith.subf } ins(%a : !a) outs(%r : !r) "
                       "dimensions = [1]") == std::pair(1U, 0U));
}

TEST_CASE("a generic op must fit its maps and its body") {
  Frame frame = withMatrices();
  checkRefusals(frame, {
                           {"linalg.generic #copy ins(%m : !m) outs(%m : !m) { ^bb0(%x: f32): "
                            "linalg.yield %x : f32 }",
                            "as many non-induction variable region arguments"},
                           {"linalg.generic #copy ins(%m : !m) outs(%m : !m) { ^bb0(%x: f32, %y: "
                            "i8): linalg.yield %x : f32 }",
                            "expected type of bb argument #1"},
                           {"linalg.generic #copy ins(%m : !m) outs(%m : !m) { ^bb0(%x: f32, %y: "
                            "f32): linalg.yield }",
                            "expects 1 yielded values"},
                           {"linalg.generic #copy ins(%m : !m) outs(%m : !m) { ^bb0(%x: f32, %y: "
                            "f32): linalg.index 2 : index linalg.yield %x : f32 }",
                            "expected dim (2) to be lower than the number of loops (2)"},
                           {"linalg.index 0 : index", "expected parent op with LinalgOp interface"},
                       });
  frame.before += "linalg.generic ";
  frame.after =
      " outs(%a : !a) { ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> !a" + frame.after;
  checkRefusals(
      frame,
      {
          {"#copy ins(%t : !t)", "operand #1 has shape's dimension #0 to be 3, but found 2"},
          {"#copy ins(%r : !r)", "expected operand #0 rank (1) to match"},
          {"#copy ins(%m : !m)", "pure tensor or buffer semantics"},
          {"#copy",
           "number of indexing_map (2) to be equal to the number of input/output operands (1)"},
          {"{iterator_types = #loops} ins(%a : !a)", "requires attribute 'indexing_maps'"},
          {R"({indexing_maps = [#id, #id], iterator_types = ["parallel", "window"]} ins(%a : !a))",
           "unexpected iterator_type"},
          {"{indexing_maps = [#ij, #id], iterator_types = #loops} ins(%a : !a)",
           "to have 2 dim(s)"},
          {"{indexing_maps = [#row, affine_map<(i, j) -> (i, j * 2)>], iterator_types = #loops} "
           "ins(%r : !r)",
           "non-invertible"},
          {"{indexing_maps = [affine_map<(i, j) -> (i + j)>, #id], iterator_types = #loops} ins(%r "
           ": !r)",
           "to be greater than or equal to 4, but found 2"},
          {"{indexing_maps = [affine_map<(i, j) -> (i - 1)>, #id], iterator_types = #loops} ins(%r "
           ": !r)",
           "unexpected result less than 0"},
      });
}

TEST_CASE("a named op must fit the indexing and the body that its name implies") {
  checkRefusals(
      withMatrices(),
      {
          {"linalg.matmul ins(%a : !a) outs(%c : !c) -> !c", "expects 2 inputs and 1 output"},
          {"linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)", "expects 1 results"},
          {"linalg.matmul ins(%a, %c : !a, !c) outs(%c : !c) -> !c",
           "operand #1 has shape's dimension #0 to be 3, but found 2"},
          {"linalg.matmul indexing_maps = [#i, #kj, #ij] ins(%r, %b : !r, !b) outs(%c : !c) -> !c",
           "invalid broadcast"},
          {"linalg.matmul indexing_maps = [#ij, #kj, #ij] ins(%c, %b : !c, !b) outs(%c : !c) -> !c",
           "unexpected dim expression"},
          {"linalg.contract indexing_maps = [#i, #kj, #ij] ins(%r, %b : !r, !b) outs(%c : !c) -> "
           "!c",
           "index 2 is neither a contracting dim"},
          {"linalg.contract indexing_maps = [#id, #id, #id] ins(%a, %a : !a, !a) outs(%a : !a) -> "
           "!a",
           "do not specify a contracting dimension"},
          {"linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>} ins(%w, %k : !w, !k) "
           "outs(%o : !o) -> !o",
           "dimension #1 to be greater than or equal to 9, but found 7"},
          {"linalg.conv_1d_nwc_wcf {strides = dense<[3]> : tensor<1xi64>} ins(%w, %k : !w, !k) "
           "outs(%o : !o) -> !o",
           "dimension #1 to be greater than or equal to 9, but found 7"},
          {"linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>} ins(%w, %k : !w, !k) "
           "outs(%o : !o) -> !o",
           "'strides' must be 1 dense 'i64' elements"},
          {"linalg.conv_1d_nwc_wcf {strides = dense<0> : tensor<1xi64>} ins(%w, %k : !w, !k) "
           "outs(%o : !o) -> !o",
           "must not hold zero"},
          {"linalg.exp ins(%i : !i) outs(%i : !i) -> !i", "cannot compute elements of type 'i32'"},
          {"linalg.add ins(%a, %i : !a, !i) outs(%a : !a) -> !a", "from the 'i32' of input #1"},
          {"linalg.copy ins(%n : index) outs(%m : !m)", "cannot compute 'f32' from the 'index'"},
          {"linalg.copy {cast = #linalg.type_fn<round>} ins(%m : !m) outs(%m : !m)",
           "not a valid #linalg.type_fn"},
          {"linalg.copy {x} ins(%m : !m) outs(%m : !m) {x}", "occurs more than once"},
          {"linalg.fill ins(%n : index) outs(%m : !m)", "the fill value to have type 'f32'"},
          {"linalg.elementwise kind=#linalg.elementwise_kind<max> ins(%m : !m) outs(%m : !m)",
           "valid #linalg.elementwise_kind"},
          {"linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%m : !m) outs(%m : !m)",
           "expects 2 inputs"},
          {R"("linalg.copy"(%m, %m) <{operandSegmentSizes = array<i32: 1, 1>}> ({}) : (!m, !m) -> ())",
           "region arguments"},
          {R"("linalg.dot"(%r, %r, %z) <{operandSegmentSizes = array<i32: 2, 1>}> ({
        ^bb0(%x: f32, %y: f32, %u: f32): linalg.yield %x : f32 }) : (!r, !r, !z) -> !z)",
           "expected add/mul op in the body"},
      });
}

TEST_CASE("the shapes of the other linalg ops must fit their lists") {
  checkRefusals(
      withMatrices(),
      {
          {"linalg.map { math.exp } ins(%t : !t) outs(%a : !a)", "to have the same shape"},
          {"linalg.map { math.exp } ins(%i : !i) outs(%a : !a)",
           "'math.exp' op operand #0 must be"},
          {"linalg.reduce { arith.addf } ins(%a : !a) outs(%r : !r) dimensions = [0]",
           "without the listed dimensions"},
          {"linalg.reduce { arith.addf } ins(%a : !a) outs(%z : !z) dimensions = [1, 0]",
           "increasing order"},
          {"linalg.reduce { arith.addf } ins(%a, %a : !a, !a) outs(%r : !r) dimensions = [1]",
           "as many inputs as outputs"},
          {"linalg.transpose ins(%a : !a) outs(%t : !t) permutation = [1, 1]",
           "permutation is not valid"},
          {"linalg.transpose ins(%a : !a) outs(%a : !a) permutation = [1, 0]",
           "the permuted input's"},
          {"linalg.broadcast ins(%r : !r) outs(%a : !a) dimensions = [2]", "in the range [0, 2)"},
          {"linalg.broadcast ins(%r : !r) outs(%i : !i) dimensions = [1]", "input elements"},
          {"linalg.softmax dimension(2) ins(%a : !a) outs(%a : !a) -> !a", "incorrect dimension"},
          {"linalg.softmax dimension(0) ins(%a : !a) outs(%t : !t) -> !t",
           "incompatible output shape"},
          {"linalg.pack %a inner_dims_pos = [1] inner_tiles = [2] into %p : !a -> !p",
           "Only full tiles"},
          {"linalg.pack %c inner_dims_pos = [2] inner_tiles = [2] into %p : !c -> !p",
           "invalid inner_dims_pos"},
          {"linalg.pack %c inner_dims_pos = [1] inner_tiles = [%n] into %p : !c -> !p",
           "mismatch in inner tile sizes"},
          {"linalg.unpack %p inner_dims_pos = [1] inner_tiles = [2] into %q : !p -> !q",
           "expected 'tensor<2x1x2xf32>' for the packed domain"},
      });
}

TEST_CASE("a Winograd transform must give the shape that its tile implies") {
  const Frame frame = inFunction("%f: tensor<2x3x1x5xf32>, %g: tensor<6x1x5x2xf32>, "
                                 "%t: tensor<4x4x3x3x1x2xf32>, %x: tensor<1x8x8x2xf32>");
  checkReadings(frame,
                {
                    "%0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : "
                    "tensor<2x3x1x5xf32>) outs(%g : tensor<6x1x5x2xf32>) -> tensor<6x1x5x2xf32>",
                    "%0 = linalg.winograd_input_transform fmr(F_2_3) ins(%x : tensor<1x8x8x2xf32>) "
                    "outs(%t : tensor<4x4x3x3x1x2xf32>) -> tensor<4x4x3x3x1x2xf32>",
                });
  checkRefusals(
      frame, {
                 {"linalg.winograd_filter_transform fmr(F_2_5) ins(%f : tensor<2x3x1x5xf32>) "
                  "outs(%g : tensor<6x1x5x2xf32>) -> tensor<6x1x5x2xf32>",
                  "to fit 'fmr'"},
                 {"linalg.winograd_output_transform fmr(F_2_3) ins(%t : tensor<4x4x3x3x1x2xf32>) "
                  "outs(%x : tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xf32>",
                  "expected 'tensor<1x6x6x2xf32>'"},
             });
}

/// A letter for each tensor operand of the first op: an input is `r`ead, read `e`lementwise or
/// ignored (`-`), and an output is `R`ead, `K`ept or `O`verwritten.
std::string linalgEffects(const std::string &text) {
  const Result<Module> module = parse(withMatrices().around(text));
  if (!module)
    return module.error().message;
  const Result<Description> description = describe(*module);
  if (!description)
    return description.error().message;
  const planning::Tables &tables = description->tables();
  std::string letters;
  for (const planning::UseId id : tables[planning::OpId{0}].uses) {
    const planning::Use &use = tables[id];
    if (!use.writes)
      letters += "-er"[int(use.reading)];
    else if (use.reading != planning::Reading::None)
      letters += 'R';
    else
      letters += use.keepsContents ? 'K' : 'O';
  }
  return letters;
}

TEST_CASE("a named op reads its output only if it accumulates") {
  const std::initializer_list<std::pair<const char *, const char *>> rows{
      {"O", "linalg.fill ins(%f : f32) outs(%d : !d) -> !d"},
      {"eO", "linalg.copy ins(%d : !d) outs(%d : !d) -> !d"},
      {"erO", "linalg.add ins(%a, %z : !a, !z) outs(%a : !a) -> !a"},
      {"eO",
       "linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%q : !q) outs(%q : !q) -> !q"},
      {"reO", "linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#id, #swap, "
              "#swap] ins(%q, %q : !q, !q) outs(%q : !q) -> !q"},
      {"rrR", "linalg.matmul ins(%q, %q : !q, !q) outs(%q : !q) -> !q"},
      {"rrR", "linalg.dot ins(%r, %r : !r, !r) outs(%z : !z) -> !z"},
      {"r-R", "linalg.pooling_nwc_max ins(%w, %r : !w, !r) outs(%s : !s) -> !s"},
      {"rO", "linalg.transpose ins(%q : !q) outs(%q : !q) permutation = [1, 0]"},
      {"eO", "linalg.transpose ins(%q : !q) outs(%q : !q) permutation = [0, 1]"},
      {"rO", "linalg.broadcast ins(%r : !r) outs(%q : !q) dimensions = [0]"},
      {"rO", "linalg.softmax dimension(0) ins(%q : !q) outs(%q : !q) -> !q"},
      {"eO", "linalg.map { math.exp } ins(%q : !q) outs(%q : !q)"},
      {"-R", "linalg.map ins(%q : !q) outs(%q : !q) (%x: f32, %y: f32) { linalg.yield %y : f32 }"},
      {"rR", "linalg.reduce { arith.addf } ins(%q : !q) outs(%r : !r) dimensions = [0]"},
  };
  for (const auto &row : rows) {
    INFO(row.second);
    CHECK(linalgEffects(row.second) == row.first);
  }
}

TEST_CASE("the effects of a generic op follow from its maps and its body") {
  const auto generic = [](const std::string &maps, const std::string &input,
                          const std::string &output, const std::string &yielded) {
    const std::string loops = maps.starts_with("#diagonal") ? R"(["parallel"])" : "#loops";
    return linalgEffects(
        "linalg.generic {indexing_maps = [" + maps + "], iterator_types = " + loops + "} ins(%" +
        input + " : !" + input + ") outs(%" + output + " : !" + output +
        ") { ^bb0(%x: f32, %y: f32): linalg.yield " + yielded + " : f32 } -> !" + output);
  };
  CHECK(generic("#swap, #swap", "d", "d", "%x") == "eO");
  CHECK(generic("#swap, #id", "q", "q", "%x") == "rO");
  CHECK(generic("#id, #id", "q", "q", "%y") == "-R");
  CHECK(generic("#diagonal, #diagonal", "q", "q", "%x") == "rK");
  CHECK(generic("#id, #row", "q", "r", "%x") == "rO");
  CHECK(generic("#id, #row", "d", "r", "%x") == "rK"); // The inner loop may never run.
}

TEST_CASE("a generic op with very many inputs misses no read") {
  std::string maps;
  std::string inputs;
  std::string types;
  std::string arguments;
  for (int i = 0; i < 70; ++i) {
    maps += "#id, ";
    inputs += i == 0 ? "%q" : ", %q";
    types += i == 0 ? "!q" : ", !q";
    arguments += "%x" + std::to_string(i) + ": f32, ";
  }
  const std::string letters = linalgEffects(
      "linalg.generic {indexing_maps = [" + maps + "#id], iterator_types = #loops} ins(" + inputs +
      " : " + types + ") outs(%q : !q) { ^bb0(" + arguments +
      "%y: f32): %sum = arith.addf %x1, %x68 : f32 linalg.yield %sum : f32 } -> !q");
  REQUIRE(letters.size() == 71);
  CHECK(letters.substr(0, 6) == "-e----");
  CHECK(letters[68] == 'e');
}

TEST_CASE("a linalg result has the buffer of its output") {
  const Result<Module> module = parse(withMatrices().around(R"(
    %row = tensor.empty() : !r
    %0:2 = linalg.reduce ins(%a, %a : !a, !a) outs(%r, %row : !r, !r) dimensions = [1]
        (%x: f32, %y: f32, %u: f32, %v: f32) { linalg.yield %x, %y : f32, f32 }
    %tiles = tensor.empty() : !p
    %1 = linalg.pack %c inner_dims_pos = [1] inner_tiles = [2] into %tiles : !c -> !p)"));
  REQUIRE(module);
  ModuleEngine<> engine(*module);
  const auto typeOf = [&](const char *name) {
    return engine.getBufferType(findValue(*module, name))->str();
  };
  CHECK(typeOf("%0#0") == "memref<2xf32, strided<[?], offset: ?>>");
  CHECK(typeOf("%0#1") == "memref<2xf32>");
  CHECK(typeOf("%1") == "memref<2x2x2xf32>");
}

TEST_CASE("linalg ops keep their attributes on buffers") {
  const Result<Module> module = parse(withMatrices().around(R"(
    %0 = linalg.matmul indexing_maps = [#ki, #kj, #ij] {one} ins(%t, %b : !t, !b) outs(%c : !c) -> !c
    %1 = linalg.reduce { arith.addf } ins(%0 : !c) outs(%r : !r) dimensions = [1] {two}
    %2 = linalg.generic #copy ins(%0 : !c) outs(%0 : !c) attrs = {three} {
      ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> !c)"));
  REQUIRE(module);
  const Result<Bufferized> result = bufferize(*module);
  REQUIRE(result);
  const std::string text = print(result->module);
  INFO(text);
  CHECK(reprinted(text) == text);
  for (const char *kept : {"indexing_maps = [#ki, #kj, #ij] {one} ins(%t, %b : memref<",
                           "dimensions = [1] {two}", "attrs = {three}"})
    CHECK(text.find(kept) != std::string::npos);
  CHECK(text.find("memref.copy") == std::string::npos);
}

TEST_CASE("the builder makes named ops") {
  Module module;
  Builder b(module);
  const auto empty = [&](Ints shape) {
    return b.create(tensor::kEmpty, {.results = {b.context().tensor(shape, b.context().f32())}})
        .result();
  };
  const Value left = linalg::broadcast(b, empty({2}), empty({2, 3}), {1});
  const Value right = linalg::transpose(b, left, empty({3, 2}), {1, 0});
  const Value sum = linalg::copy(b, empty({2, 2}), empty({2, 2}));
  CHECK(linalg::matmul(b, left, right, sum).type() == sum.type());
  CHECK(verify(module));
  linalg::matmul(b, left, left, sum);
  CHECK_FALSE(verify(module));
}

} // namespace
} // namespace bufinfer::test
