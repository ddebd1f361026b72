#include "ir/fixture.hpp"

namespace bufinfer::test {
namespace {

/// Builds `@f(tensor<4xf32>, f32, index)`, whose body is up to the test.
struct Workshop {
  Module module;
  Builder b{module};
  Context &types = module.context();
  Type tensor = types.tensor({4}, types.f32());

  template <class Body> Function function(const Body &body, std::string_view name = "f") {
    return func::function(b, name, {tensor, types.f32(), types.index()},
                          [&](ValueRange a) { return body(a[0], a[1], a[2]); });
  }

  /// The verifier's complaint. All else must cope with the module, and refuse it in the same words.
  std::string fault() const {
    const std::string message = verify(module).error().message;
    ModuleEngine<> engine(module);
    for (const Value value : tensorValues(module))
      if (const Result<MemRefType> type = engine.getBufferType(value); !type)
        CHECK(!type.error().message.empty());
    (void)print(module);
    CHECK(analyze(module).error().message == message);
    CHECK(bufferize(module).error().message == message);
    return message;
  }
};

} // namespace

TEST_CASE_METHOD(Workshop, "a loop with an iter_arg takes a few lines") {
  const Function f = function([&](Value t, Value x, Value n) {
    const Value one = b.name(arith::index(b, 1), "one");
    const ValueRange results =
        scf::forLoop(b, one, b.name(n, "n"), one, b.name(t, "t"), [&](Value i, ValueRange carried) {
          const Value next =
              tensor::insert(b, b.name(x, "x"), b.name(carried[0], "a"), b.name(i, "i"));
          return b.name(next, "next");
        });
    return b.name(results[0], "r");
  });
  CHECK(verify(module));
  CHECK(print(module) == R"(func.func @f(%t: tensor<4xf32>, %x: f32, %n: index) -> tensor<4xf32> {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%a = %t) -> (tensor<4xf32>) {
    %next = tensor.insert %x into %a[%i] : tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  func.return %r : tensor<4xf32>
}
)");
  CHECK(spelled(ModuleEngine<>(module).getBufferType(f.returned()[0])) ==
        "memref<4xf32, strided<[?], offset: ?>>");
}

TEST_CASE_METHOD(Workshop, "what is built prints as text that reads back and bufferizes") {
  const Function helper = func::declare(b, "helper", {tensor}, {tensor});
  function([&](Value t, Value x, Value i) {
    const Value yes = arith::integer(b, 1, types.i1());
    const Value half = tensor::extractSlice(b, t, {i}, {2});
    const Value put =
        tensor::insertSlice(b, half, linalg::fill(b, x, tensor::empty(b, tensor)), {0}, {2});
    const Value chosen =
        scf::ifElse(b, yes, [&] { return put; }, [&] { return func::call(b, helper, t); })[0];
    const Block join = b.addBlock({tensor});
    cf::condBranch(b, yes, join, chosen, join, t);
    b.setBlock(join);
    return join.argument(0);
  });
  CHECK(verify(module).error().message == kNothing);
  CHECK(print(parsed(print(module))) == print(module));
  CHECK(print(bufferize(module)->module).find("tensor<") == std::string::npos);
}

TEST_CASE_METHOD(Workshop, "names are made valid and distinct") {
  std::string names;
  for (const char *hint : {"a", "a", "a_1", "two words", "", "7up", "_0"})
    names += b.name(arith::index(b, 0), hint).name() + ' ';
  CHECK(names == "%a %a_1 %a_1_1 %two_words %v %v7up %v_0 ");
  CHECK(arith::index(b, 0).name() == "%_7");
  CHECK(print(parsed(print(module))) == print(module));
}

TEST_CASE("a name is distinct from those that were read") {
  Module module = parsed("%a = arith.constant 0 : index");
  Builder b(module);
  CHECK(b.name(arith::index(b, 1), "a").name() == "%a_1");
}

TEST_CASE_METHOD(Workshop, "locations reach diagnostics and the text") {
  function([&](Value t, Value, Value i) {
    b.setLocation("model.py", 12, 3);
    return tensor::insert(b, i, t, i);
  });
  CHECK(verify(module).error().location.str() == "model.py:12:3");
  CHECK_HAS(print(module), R"(loc("model.py":12:3))");
}

TEST_CASE_METHOD(Workshop, "wrong values get a diagnostic") {
  Workshop other;
  const Value foreign = tensor::empty(other.b, other.tensor);
  SECTION("null") {
    function([&](Value, Value x, Value i) { return tensor::insert(b, x, {}, i); });
    CHECK_HAS(fault(), "is null or belongs to another module");
  }
  SECTION("of another module") {
    function([&](Value, Value, Value) { return tensor::cast(b, foreign, tensor); });
    CHECK_HAS(fault(), "is null or belongs to another module");
  }
  SECTION("of another function") {
    const Function first = function([](Value, Value, Value) {}, "first");
    function([&](Value, Value, Value) { return first.arguments()[0]; });
    CHECK_HAS(fault(), "does not dominate this use");
  }
  SECTION("that stand for a function's result") {
    const Function first = function([](Value t, Value, Value) { return t; }, "first");
    function([&](Value, Value, Value) { return tensor::cast(b, first.returned()[0], tensor); });
    CHECK_HAS(fault(), "is null or belongs to another module");
  }
  SECTION("to be named") {
    b.name(foreign, "a");
    CHECK_HAS(fault(), "the builder was given a value");
  }
  SECTION("too few for a loop's yield") {
    function([&](Value t, Value, Value i) {
      return scf::forLoop(b, i, i, i, t, [](Value, ValueRange) {});
    });
    CHECK_HAS(fault(), "'scf.for' op");
  }
}

TEST_CASE_METHOD(Workshop, "wrong types get a diagnostic") {
  SECTION("a null result") {
    tensor::empty(b, types.tensor({-7}, types.f32()));
    CHECK_HAS(fault(), "result #0 must be");
  }
  SECTION("a null argument") {
    func::function(b, "f", {Type()}, [](ValueRange) {});
    CHECK_HAS(fault(), "without a valid type");
  }
  SECTION("of a context that is gone") {
    tensor::empty(b, Context().index());
    CHECK_HAS(fault(), "the builder was given a type or attribute");
  }
  SECTION("with an element of another context") {
    Context other;
    tensor::empty(b, types.tensor({4}, other.f32()));
    CHECK_HAS(fault(), "the builder was given a type or attribute");
  }
}

TEST_CASE_METHOD(Workshop, "wrong structure gets a diagnostic") {
  Workshop other;
  const Region region = b.region({}, [&](ValueRange) { tensor::empty(b, tensor); });
  SECTION("a region that is adopted twice") {
    b.createUnknown("a.b", {.regions = {region}});
    b.createUnknown("a.b", {.regions = {region}});
    CHECK_HAS(fault(), "the builder was given a region");
  }
  SECTION("a region that one op adopts twice") {
    b.createUnknown("a.b", {.regions = {region, region}});
    CHECK_HAS(fault(), "the builder was given a region");
  }
  SECTION("a region that nothing adopts") { CHECK_HAS(fault(), "no op of the module holds"); }
  SECTION("two regions that hold each other") {
    b.setBlock(region.entry());
    const Region inner = b.region({}, [](ValueRange) {});
    b.createUnknown("a.b", {.regions = {inner}});
    b.setBlock(inner.entry());
    b.createUnknown("a.b", {.regions = {region}});
    function([](Value t, Value, Value) { return t; });
    CHECK_HAS(fault(), "no op of the module holds");
  }
  SECTION("a block of another module") {
    b.setBlock(other.module.body());
    CHECK_HAS(fault(), "the builder was given a block");
  }
  SECTION("a second block at the top level") {
    b.addBlock({tensor});
    CHECK_HAS(fault(), "must have one block");
  }
  SECTION("no terminator") {
    func::function(b, "f", types.function({}, {}), region, func::Visibility::Public);
    CHECK_HAS(fault(), "no terminator");
  }
  SECTION("an op after the terminator") {
    function([&](Value, Value, Value) { b.create(func::kReturn, {}); });
    CHECK_HAS(fault(), "must be the last operation");
  }
  SECTION("a branch to nowhere") {
    function([&](Value t, Value, Value) {
      cf::branch(b, {}, t);
      b.setBlock(b.addBlock({tensor}));
    });
    CHECK_HAS(fault(), "a block of a different region");
  }
  SECTION("a call of nothing") {
    function([&](Value t, Value, Value) { return func::call(b, "nothing", t, {tensor}); });
    CHECK_HAS(fault(), "does not reference a valid function");
  }
  SECTION("one name for two functions") {
    func::declare(b, "f", {}, {});
    func::declare(b, "f", {}, {});
    CHECK_HAS(fault(), "redefinition of symbol named 'f'");
  }
}

TEST_CASE("any built-in op that is put together at random is refused or goes all the way") {
  const Registry registry = standardOps();
  std::uint64_t state = 1;
  const auto pick = [&](std::size_t size) {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    return static_cast<std::size_t>(state >> 33U) % size;
  };
  for (const OpDefinition *definition : registry.all())
    for (int round = 0; round < 12; ++round) {
      Workshop w;
      const std::vector<Type> types{w.tensor,
                                    w.tensor,
                                    w.types.index(),
                                    w.types.f32(),
                                    w.types.tensor({kDynamic, 2}, w.types.f32()),
                                    w.types.unrankedTensor(w.types.f32()),
                                    w.types.memref({4}, w.types.f32()),
                                    w.types.vector({4}, w.types.f32()),
                                    Type()};
      const auto someTypes = [&] {
        std::vector<Type> some(pick(3));
        for (Type &type : some)
          type = types[pick(types.size())];
        return some;
      };
      func::function(w.b, "f", Span<Type>(types.data(), types.size() - 1), [&](ValueRange given) {
        std::vector<Values> operands(pick(5));
        for (Values &group : operands)
          group = given.slice(static_cast<std::uint32_t>(pick(given.size())),
                              static_cast<std::uint32_t>(pick(3)));
        std::vector<Region> regions(pick(3));
        for (Region &region : regions)
          region = w.b.region(someTypes(), [&](ValueRange arguments) {
            if (definition->terminator && pick(2) == 0)
              w.b.create(*definition->terminator, {.operands = {arguments}});
          });
        w.b.create(*definition, {.operands = operands, .results = someTypes(), .regions = regions});
      });
      INFO(definition->name << ", round " << round);
      if (!verify(w.module))
        CHECK(!w.fault().empty());
      else
        CHECK(verify(bufferize(w.module, {.allowUnknownOps = true})->module).error().message ==
              kNothing);
    }
}

} // namespace bufinfer::test
