// The buffer type that each op gives, within one function.
#include "ir/fixture.hpp"

// The IR is put together from pieces.
// NOLINTBEGIN(*-suspicious-missing-comma)
namespace bufinfer::test {
namespace {

/// Adds `%row` and `%next`, two rows of a matrix; `%col`, a column; and `%far`, in space 1.
std::string withViews(const std::string &ops) {
  return inF(R"(
    %grid = tensor.empty() : !m
    %row = tensor.extract_slice %grid[1, 0] [1, 4] [1, 1] : !m to !t
    %next = tensor.extract_slice %grid[2, 0] [1, 4] [1, 1] : !m to !t
    %col = tensor.extract_slice %grid[0, 1] [4, 1] [1, 1] : !m to !t
    %far = bufferization.alloc_tensor() {memory_space = 1} : !t
    )" + ops);
}

/// The type of `%r`, which the independent checker must accept along with all others.
std::string typeOfR(const std::string &ops, const Options &options = {}) {
  const Module module = parsed(withViews(ops));
  ModuleEngine<> engine(module, options);
  const auto typeOf = [&](Value value) { return *engine.getBufferType(value); };
  for (const Diagnostic &fault : checkTypes(ModuleAdaptor(module, options), tensorValues(module),
                                            typeOf, engine.options(), engine.join()))
    FAIL_CHECK(fault.str());
  return spelled(engine.getBufferType(named(module, "%r")));
}

const std::string kRow = "memref<4xf32, strided<[1], offset: 4>>";
const std::string kAnyRow = "memref<4xf32, strided<[1], offset: ?>>";
const std::string kAnyLayout = "memref<4xf32, strided<[?], offset: ?>>";

} // namespace

TEST_CASE("allocations and constants are fresh, in the default space") {
  for (const std::string op :
       {"tensor.empty() : tensor<2xf32, 3>", "tensor.from_elements %x, %x : tensor<2xf32, 3>",
        "tensor.generate { ^bb0(%k: index): tensor.yield %x : f32 } : tensor<2xf32, 3>",
        "tensor.splat %x : tensor<2xf32, 3>", "arith.constant dense<1.0> : tensor<2xf32, 3>",
        "tensor.concat dim(0) %one, %one : (tensor<1xf32, 3>, tensor<1xf32, 3>) -> tensor<2xf32, "
        "3>",
        "bufferization.alloc_tensor() : tensor<2xf32, 3>"}) {
    const std::string ops = "%one = tensor.empty() : tensor<1xf32, 3> %r = " + op;
    INFO(op);
    CHECK(typeOfR(ops) == "memref<2xf32>");
    CHECK(typeOfR(ops, {.defaultSpace = encodingAsSpace}) == "memref<2xf32, 3>");
    CHECK(typeOfR(ops, {.defaultSpace = noDefaultSpace}) == "could not infer memory space");
  }
}

TEST_CASE("alloc_tensor takes the space of its attribute, or else of what it copies") {
  CHECK(typeOfR("%r = bufferization.alloc_tensor() copy(%far) {memory_space = 2} : !t") ==
        "memref<4xf32, 2>");
  CHECK(typeOfR("%r = bufferization.alloc_tensor() copy(%far) : !t",
                {.defaultSpace = noDefaultSpace}) == "memref<4xf32, 1>");
  CHECK(typeOfR("%r = bufferization.alloc_tensor() copy(%col) : !t") == "memref<4xf32>");
}

TEST_CASE("to_tensor has the type of its memref") {
  const std::string type = "memref<4xf32, strided<[3], offset: 2>, 7>";
  CHECK(typeOfR("%b = \"a.b\"() : () -> " + type + " %r = bufferization.to_tensor %b : " + type +
                " to !t") == type);
}

TEST_CASE("these results have the type of the one tensor that they come from") {
  for (const std::string op :
       {"linalg.fill ins(%x : f32) outs(%row : !t) -> !t",
        "linalg.add ins(%t, %far : !t, !t) outs(%row : !t) -> !t",
        "linalg.softmax dimension(0) ins(%t : !t) outs(%row : !t) -> !t",
        "tensor.insert %x into %row[%i] : !t",
        "tensor.insert_slice %far into %row[0] [4] [1] : !t into !t",
        "vector.transfer_write %v, %row[%i] : vector<4xf32>, !t",
        "vector.scatter %row[%i] [%at], %mask, %v : !t, vector<4xi32>, vector<4xi1>, vector<4xf32> "
        "-> !t",
        "bufferization.materialize_in_destination %far in %row : (!t, !t) -> !t",
        "scf.execute_region -> !t { scf.yield %row : !t }",
        "shape.assuming %true -> !t { shape.assuming_yield %row : !t }",
        "vector.mask %mask { vector.transfer_write %v, %row[%i] : vector<4xf32>, !t } : "
        "vector<4xi1> -> !t",
        "scf.forall (%k) in (4) shared_outs(%o = %row) -> !t { scf.forall.in_parallel {} }"}) {
    INFO(op);
    CHECK(typeOfR("%v, %at, %mask = \"a.b\"() : () -> (vector<4xf32>, vector<4xi32>, vector<4xi1>) "
                  "%true = shape.const_witness true %r = " +
                  op) == kRow);
  }
  CHECK(typeOfR("%s = scf.forall (%k) in (4) shared_outs(%r = %row) -> !t { scf.forall.in_parallel "
                "{} }") == kRow);
}

TEST_CASE("a slice composes offsets and strides") {
  CHECK(typeOfR("%r = tensor.extract_slice %col[1] [2] [2] : !t to !h") ==
        "memref<2xf32, strided<[8], offset: 5>>");
  CHECK(typeOfR("%r = tensor.extract_slice %col[%i] [%i] [1] : !t to tensor<?xf32>") ==
        "memref<?xf32, strided<[4], offset: ?>>");
  CHECK(typeOfR("%r = tensor.extract_slice %far[0] [2] [%i] : !t to !h") ==
        "memref<2xf32, strided<[?]>, 1>");
}

TEST_CASE("a cast keeps the space, and the layout while there is a rank") {
  const std::string unranked = " = tensor.cast %far : !t to tensor<*xf32> ";
  CHECK(typeOfR("%r = tensor.cast %row : !t to tensor<?xf32>") ==
        "memref<?xf32, strided<[1], offset: 4>>");
  CHECK(typeOfR("%r" + unranked) == "memref<*xf32, 1>");
  CHECK(typeOfR("%a" + unranked + "%r = tensor.cast %a : tensor<*xf32> to !t") ==
        "memref<4xf32, strided<[?], offset: ?>, 1>");
}

TEST_CASE("a collapse is a view only if it is certain to be contiguous") {
  CHECK(typeOfR("%s = tensor.extract_slice %grid[2, 0] [2, 4] [1, 1] : !m to tensor<2x4xf32> "
                "%r = tensor.collapse_shape %s [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>") ==
        "memref<8xf32, strided<[1], offset: 8>>");
  CHECK(typeOfR("%g = bufferization.alloc_tensor() {memory_space = 1} : !m "
                "%s = tensor.extract_slice %g[1, 0] [2, 2] [1, 1] : !m to tensor<2x2xf32> "
                "%r = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xf32> into !t") ==
        "memref<4xf32, 1>");
  CHECK(typeOfR("%r = tensor.collapse_shape %m [[0, 1]] : !m into tensor<16xf32>") ==
        "memref<16xf32>");
}

TEST_CASE("an expansion is a view, of a copy if the source has no strides") {
  const std::string expand = " [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xf32>";
  const std::string ring = "memref<4xf32, affine_map<(d0) -> (d0 mod 3)>, 2>";
  CHECK(typeOfR("%r = tensor.expand_shape %col" + expand) ==
        "memref<2x2xf32, strided<[8, 4], offset: 1>>");
  CHECK(typeOfR("%b = \"a.b\"() : () -> " + ring + " %a = bufferization.to_tensor %b : " + ring +
                " to !t %r = tensor.expand_shape %a" + expand) == "memref<2x2xf32, 2>");
}

TEST_CASE("pad and reshape give the identity layout in the space of their source") {
  const std::string source = "%s = tensor.extract_slice %far[0] [2] [2] : !t to !h ";
  CHECK(typeOfR(source + "%r = tensor.pad %s low[1] high[1] { ^bb0(%k: index): tensor.yield %x : "
                         "f32 } : !h to !t") == "memref<4xf32, 1>");
  CHECK(typeOfR(source + "%n = tensor.from_elements %i : tensor<1xindex> "
                         "%r = tensor.reshape %s(%n) : (!h, tensor<1xindex>) -> tensor<?xf32>") ==
        "memref<?xf32, 1>");
}

TEST_CASE("index_cast changes only the element type") {
  CHECK(typeOfR("%a = bufferization.alloc_tensor() {memory_space = 1} : tensor<8xi64> "
                "%s = tensor.extract_slice %a[3] [2] [2] : tensor<8xi64> to tensor<2xi64> "
                "%r = arith.index_cast %s : tensor<2xi64> to tensor<2xindex>") ==
        "memref<2xindex, strided<[2], offset: 3>, 1>");
}

TEST_CASE("where values meet, layouts are joined and spaces must agree") {
  const char *const branches = "inconsistent memory space on then/else branches";
  const char *const loops = "init_arg and yielded value bufferize to inconsistent memory spaces";
  const std::vector<std::pair<std::string, std::string>> meetings{
      {"%r = arith.select %c, %row, %b : !t", "inconsistent memory space on true/false operands"},
      {"%r = scf.if %c -> !t { scf.yield %row : !t } else { scf.yield %b : !t }", branches},
      {"%r = affine.if affine_set<(d) : (d >= 0)>(%i) -> !t { affine.yield %row : !t } else { "
       "affine.yield %b : !t }",
       branches},
      {"%r = scf.index_switch %i -> !t case 1 { scf.yield %row : !t } default { scf.yield %b : !t "
       "}",
       "inconsistent memory space on switch cases"},
      {"%r = scf.execute_region -> !t { cf.cond_br %c, ^p, ^q ^p: scf.yield %row : !t ^q: "
       "scf.yield %b : !t }",
       "inconsistent memory space"},
      {"%r = scf.for %k = %c0 to %i step %c1 iter_args(%a = %row) -> !t { scf.yield %b : !t }",
       loops},
      {"%s = scf.for %k = %c0 to %i step %c1 iter_args(%r = %row) -> !t { scf.yield %b : !t }",
       loops},
      {"%r = affine.for %k = 0 to 9 iter_args(%a = %row) -> !t { affine.yield %b : !t }", loops},
      {"scf.while (%r = %row) : (!t) -> () { scf.condition(%c) } do { scf.yield %b : !t }", loops},
      {"cf.cond_br %c, ^p(%row : !t), ^p(%b : !t) ^p(%r: !t):",
       "incoming operands of block argument have inconsistent memory spaces"},
      {"cf.br ^p(%row : !t) ^p(%r: !t): %n = arith.constant 1 : i32 cf.switch %n : i32, [default: "
       "^end, 1: ^p(%b : !t)] ^end:",
       "incoming operands of block argument have inconsistent memory spaces"},
  };
  for (const auto &meeting : meetings) {
    INFO(meeting.first);
    const auto with = [&](const std::string &other, const Options &options = {}) {
      return typeOfR("%b = tensor.cast " + other + " : !t to !t " + meeting.first, options);
    };
    CHECK(with("%row") == kRow);
    CHECK(with("%next") == kAnyRow);
    CHECK(with("%col") == kAnyLayout);
    CHECK(with("%row", {.join = PromoteToDynamic()}) == kRow);
    CHECK(with("%next", {.join = PromoteToDynamic()}) == kAnyLayout);
    CHECK_HAS(with("%far"), meeting.second);
  }
}

TEST_CASE("the after region and the results of a while loop follow its condition") {
  const std::string loop = withViews(R"(
    %r:2 = scf.while (%before = %far) : (!t) -> (f32, !t) {
      scf.condition(%c) %x, %row : f32, !t
    } do {
    ^bb0(%y: f32, %after: !t):
      scf.yield %far : !t
    })");
  CHECK(predicted(loop, "%before") == "memref<4xf32, 1>");
  CHECK(predicted(loop, "%after") == kRow);
  CHECK(predicted(loop, "%r#1") == kRow);
}

TEST_CASE("a tensor with no rule gets its type from a callback") {
  const Options padded{.unknownType = [](Context &context, TensorType tensor, Attribute space) {
    return context.memrefLike(tensor, Layout::strided({2}, 0), space);
  }};
  for (const std::string ops :
       {"%r = \"a.b\"(%far) : (!t) -> !t", "%r = ub.poison : !t",
        "\"a.b\"() ({ ^bb0(%r: !t): }) : () -> ()", "return ^dead(%r: !t):"}) {
    INFO(ops);
    CHECK(typeOfR(ops) == kAnyLayout);
    CHECK(typeOfR(ops, {.unknownType = identityLayout}) == "memref<4xf32>");
    CHECK(typeOfR(ops, padded) == "memref<4xf32, strided<[2]>>");
    CHECK(typeOfR(ops, {.defaultSpace = noDefaultSpace}) == "could not infer memory space");
  }
}

TEST_CASE("one failure points at both origins, and hides no other type") {
  const Module module =
      parsed(withViews("%bad = arith.select %c, %row, %far : !t\n"
                       "%worse = tensor.insert %x into %bad[%i] : !t\n"
                       "%fine = linalg.copy ins(%worse : !t) outs(%row : !t) -> !t"));
  ModuleEngine<> engine(module);
  const Result<MemRefType> worse = engine.getBufferType(named(module, "%worse"));
  CHECK(worse.sharedError() == engine.getBufferType(named(module, "%bad")).sharedError());
  CHECK(worse.error().location.line == 7);
  CHECK_HAS(worse.error().str(), "%grid = tensor.empty");
  CHECK_HAS(worse.error().str(), "%far = bufferization.alloc_tensor");
  CHECK(spelled(engine.getBufferType(named(module, "%fine"))) == kRow);
}

TEST_CASE("the checker refuses a type that a loop outgrows") {
  const Module module = parsed(withViews(
      "%r = scf.for %k = %c0 to %i step %c1 iter_args(%a = %row) -> !t { scf.yield %next : !t }"));
  ModuleEngine<> engine(module);
  const auto narrow = [&](Value value) {
    return *engine.getBufferType(
        value.name() == "%a" || value.name() == "%r" ? named(module, "%row") : value);
  };
  const auto faults = checkTypes(ModuleAdaptor(module), tensorValues(module), narrow);
  REQUIRE(faults.size() == 1);
  CHECK_HAS(faults[0].message, "does not cover");
}

} // namespace bufinfer::test
// NOLINTEND(*-suspicious-missing-comma)
