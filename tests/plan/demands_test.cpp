// How the layouts and spaces that ops demand reach the buffers whose types are open.
#include "plan/programs.hpp"

namespace bufinfer::test {

namespace {

struct Demands : Programs {
  const Type wide = context.tensor({4, 8}, f32);
  const Type tall = context.tensor({8, 4}, f32);
  const MemRefType rows = strided(wide, {});
  const MemRefType columns = strided(wide, {1, 4});
  const Attribute device = context.integer(1, context.i64());
  PlanOptions options;

  MemRefType strided(Type type, Ints strides, std::int64_t offset = 0) {
    return context.memrefLike(type, strides.empty() ? Layout() : Layout::strided(strides, offset),
                              {});
  }
  MemRefType in(Attribute space) { return context.memrefLike(wide, {}, space); }
  void kernel(Name value, MemRefType type) { op("kernel", {value}).demand(0, type); }
  void transpose(Name result, Name source, Type type) {
    op("transpose", {source}, {{result, type}}).permute(0, 0, {1, 0});
  }
  void either(Name result, Name first, Name second) {
    branch(result, wide, [&] { yield(first, result); }, [&] { yield(second, result); });
  }
  void withoutDefaultSpace() {
    options.defaultSpace = [](Type) { return std::optional<Attribute>(); };
  }

  /// Ends the program with `@main`, which starts with a new `%a`, and plans it.
  void plan(Body body) {
    function("main", {}, {}, [&] {
      fresh("%a", wide);
      body();
      returns();
    });
    const Result<Plan> result = makePlan(description(), options);
    REQUIRE(result.error().message == kNothing);
    made = *result;
    CHECK(checkPlan(made).error().message == kNothing);
  }
  std::string typeOf(Name value) { return made.typeOf(token(value))->str(); }
  /// Such as `%a: layout; %b: transfer`.
  std::string copies() {
    std::string text;
    for (const PlannedCopy &copy : made.copies())
      text += detail::concat(
          {text.empty() ? "" : "; ",
           description().tables().nameOf(description().tables().valueByToken.lookup(copy.value)),
           ": ", nameOf(copy.reason)});
    return text;
  }
  void checkAdopts(MemRefType type) {
    CHECK(typeOf("%a") == type.str());
    CHECK(copies() == kNothing);
  }

  Plan made;
};

} // namespace

TEST_CASE_METHOD(Demands, "a new buffer takes the layout that its use demands") {
  plan([&] { kernel("%a", columns); });
  checkAdopts(columns);
}

TEST_CASE_METHOD(Demands, "a buffer is copied for a demand that it may not follow") {
  options.followDemands = false;
  plan([&] { kernel("%a", columns); });
  CHECK(typeOf("%a") == rows.str());
  CHECK(copies() == "%a: layout");
}

TEST_CASE_METHOD(Demands, "a constant and a buffer of its own keep their layouts") {
  plan([&] {
    constant("%k", wide);
    op("alloc", {}, {{"%own", wide}}).keepOwnBuffer(0);
    kernel("%k", columns);
    kernel("%own", columns);
  });
  CHECK(copies() == "%k: layout; %own: layout");
}

TEST_CASE_METHOD(Demands, "a demand that leaves strides open gets a dense buffer") {
  plan([&] { kernel("%a", strided(wide, {1, kDynamic}, kDynamic)); });
  checkAdopts(columns);
}

TEST_CASE_METHOD(Demands, "a layout whose elements overlap is never adopted") {
  plan([&] { kernel("%a", strided(wide, {1, 1})); });
  CHECK(typeOf("%a") == rows.str());
}

TEST_CASE_METHOD(Demands, "a demand flows back") {
  SECTION("through writes") {
    plan([&] {
      fill("%b", "%a");
      update("%c", "%b");
      kernel("%c", columns);
    });
  }
  SECTION("through a permutation") {
    plan([&] {
      transpose("%t", "%a", tall);
      kernel("%t", strided(tall, {}));
    });
  }
  SECTION("through a slice") {
    plan([&] {
      slice("%column", "%a", {{0, 4}, {2, 1}}, half);
      kernel("%column", strided(half, {1}, kDynamic));
    });
  }
  SECTION("through an expansion") {
    const Type split = context.tensor({4, 2, 4}, f32);
    plan([&] {
      op("expand", {"%a"}, {{"%e", split}}).expand(0, 0, {1, 2});
      kernel("%e", strided(split, {1, 16, 4}));
    });
  }
  SECTION("through both sides of a branch") {
    plan([&] {
      fresh("%b", wide);
      either("%r", "%a", "%b");
      kernel("%r", columns);
    });
    CHECK(typeOf("%b") == columns.str());
  }
  SECTION("out of a loop") {
    plan([&] {
      loop("%r", "%it", "%a", [&] {
        update("%next", "%it");
        kernel("%next", columns);
        yield("%next", "%it");
      });
    });
  }
  SECTION("to the caller of a private function") {
    const auto body = [&] {
      kernel("%p", columns);
      returns();
    };
    function("g", {{"%p", wide}}, {}, body, {.isPrivate = true});
    plan([&] { call("g", {"%a"}); });
  }
  SECTION("through a chain of any length") {
    plan([&] {
      std::string last = "%a";
      for (int i = 0; i < 5000; ++i) {
        const std::string previous = std::exchange(last, "%" + std::to_string(i));
        update(last, previous);
      }
      kernel(last, columns);
    });
  }
  checkAdopts(columns);
}

TEST_CASE_METHOD(Demands, "a demand flows back through a collapse") {
  plan([&] {
    fresh("%cube", context.tensor({4, 2, 4}, f32));
    op("collapse", {"%cube"}, {{"%flat", wide}}).collapse(0, 0, {1, 2});
    kernel("%flat", columns);
  });
  CHECK(typeOf("%cube") == "memref<4x2x4xf32, strided<[1, 16, 4]>>");
  CHECK(copies() == kNothing);
}

TEST_CASE_METHOD(Demands, "a demand flows into the private function that makes the buffer") {
  const auto body = [&] {
    fresh("%made", wide);
    returns({"%made"});
  };
  function("g", {}, {wide}, body, {.isPrivate = true});
  plan([&] {
    call("g", {}, {{"%r", wide}});
    kernel("%r", columns);
  });
  CHECK(typeOf("%made") == columns.str());
  CHECK(copies() == kNothing);
}

TEST_CASE_METHOD(Demands, "a copy that is made anyway takes the demanded layout") {
  plan([&] {
    update("%b", "%a");
    kernel("%b", columns);
    kernel("%a", rows);
  });
  CHECK(typeOf("%a") == rows.str());
  CHECK(typeOf("%b") == columns.str());
  CHECK(copies() == "%a: later-read");
}

TEST_CASE_METHOD(Demands, "where demands disagree, the fewest bytes are copied") {
  SECTION("two uses outweigh one") {
    plan([&] {
      kernel("%a", rows);
      kernel("%a", columns);
      kernel("%a", columns);
    });
    CHECK(copies() == "%a: layout");
  }
  SECTION("a use in a loop outweighs several outside") {
    plan([&] {
      for (int i = 0; i < 3; ++i)
        kernel("%a", rows);
      repeat("i", [&] { kernel("%a", columns); });
    });
  }
  SECTION("so does a use in a function that a loop calls") {
    const auto body = [&] {
      kernel("%p", columns);
      returns();
    };
    function("g", {{"%p", wide}}, {}, body, {.isPrivate = true});
    plan([&] {
      for (int i = 0; i < 3; ++i)
        kernel("%a", rows);
      repeat("i", [&] { call("g", {"%a"}); });
    });
  }
  SECTION("the whole outweighs two of its rows") {
    plan([&] {
      slice("%row", "%a", {{1, 1}, {0, 8}}, vec);
      kernel("%row", strided(vec, {1}, kDynamic));
      kernel("%row", strided(vec, {1}, kDynamic));
      kernel("%a", columns);
    });
    CHECK(copies() == "%row: layout; %row: layout");
  }
  CHECK(typeOf("%a") == columns.str());
}

TEST_CASE_METHOD(Demands, "a demand that no layout can meet does not hide one that can be met") {
  plan([&] {
    const Type part = context.tensor({2, 4}, f32);
    slice("%part", "%a", {{1, 2}, {1, 4}});
    kernel("%part", strided(part, {}));
    kernel("%a", columns);
  });
  CHECK(typeOf("%a") == columns.str());
  CHECK(copies() == "%part: layout");
}

TEST_CASE_METHOD(Demands, "buffers that are joined may follow different demands") {
  const Type cube = context.tensor({2, 2, 2}, f32);
  plan([&] {
    fresh("%b", cube);
    fresh("%c", cube);
    kernel("%b", strided(cube, {2, 4, 1}));
    kernel("%c", strided(cube, {1, 2, 4}));
    branch("%r", cube, [&] { yield("%b", "%r"); }, [&] { yield("%c", "%r"); });
    repeat("i", [&] { kernel("%r", strided(cube, {kDynamic, kDynamic, 1})); });
  });
  CHECK(typeOf("%b") == strided(cube, {2, 4, 1}).str());
  CHECK(copies() == "%c: layout");
}

TEST_CASE_METHOD(Demands, "a layout that saves nothing is not adopted") {
  plan([&] {
    kernel("%a", columns);
    op("flatten", {"%a"}, {{"%flat", context.tensor({32}, f32)}}).collapse(0, 0, {2});
    read("%flat");
  });
  CHECK(typeOf("%a") == rows.str());
}

TEST_CASE_METHOD(Demands, "a demand for another space than the default is a transfer") {
  plan([&] { kernel("%a", in(device)); });
  CHECK(typeOf("%a") == rows.str());
  CHECK(copies() == "%a: transfer");
}

TEST_CASE_METHOD(Demands, "without a default, a buffer takes the space of its uses") {
  withoutDefaultSpace();
  SECTION("through a write") {
    plan([&] {
      update("%b", "%a");
      kernel("%b", in(device));
    });
    checkAdopts(in(device));
  }
  SECTION("from the other side of a join") {
    plan([&] {
      op("alloc", {}, {{"%b", wide}}).typeRule(0).freshIn(device);
      either("%r", "%a", "%b");
      read("%r");
    });
    checkAdopts(in(device));
  }
  SECTION("together with a layout") {
    const MemRefType both = context.memrefLike(wide, columns.layout(), device);
    plan([&] { kernel("%a", both); });
    checkAdopts(both);
  }
  SECTION("the one that saves the most transfers") {
    plan([&] {
      kernel("%a", rows);
      kernel("%a", rows);
      repeat("i", [&] { kernel("%a", in(device)); });
    });
    CHECK(typeOf("%a") == in(device).str());
    CHECK(copies() == "%a: transfer; %a: transfer");
  }
}

} // namespace bufinfer::test
