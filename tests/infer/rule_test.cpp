#include "harness/catch.hpp"
#include "infer/rule_graph.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("Rules without inputs") {
  RuleGraph g;
  const Attribute layout = g.context.strided({2}, 1);
  CHECK(infer(g, g.fresh({4})) == "memref<4xf32>");
  CHECK(infer(g, g.freshIn({4}, 2)) == "memref<4xf32, 2>");
  CHECK(infer(g, g.given({4}, {2}, 1, 3)) == "memref<4xf32, strided<[2], offset: 1>, 3>");
  CHECK(infer(g, g.unknown({4})) == "memref<4xf32, strided<[?], offset: ?>>");
  CHECK(infer(g, g.add({4}, [](Rule<V> &r) { r.boundary(); })) == "memref<4xf32>");
  CHECK(infer(g, g.add({4}, [=](Rule<V> &r) { r.boundary(layout); })) ==
        "memref<4xf32, strided<[2], offset: 1>>");
  CHECK(infer(g, g.add({4}, [](Rule<V> &r) { r.dynamicBoundary(); })) ==
        "memref<4xf32, strided<[?], offset: ?>>");
  CHECK(infer(g, g.add({4}, [](Rule<V> &r) { r.loopCarried(); })) ==
        "memref<4xf32, strided<[?], offset: ?>>");
}

TEST_CASE("Rules over one input") {
  RuleGraph g;
  const V in = g.given({8}, {2}, 1, 3);
  CHECK(infer(g, g.same(in)) == "memref<8xf32, strided<[2], offset: 1>, 3>");
  CHECK(infer(g, g.cast(in, {dyn})) == "memref<?xf32, strided<[2], offset: 1>, 3>");
  CHECK(infer(g, g.slice(in, {1}, {2}, {3})) == "memref<2xf32, strided<[6], offset: 3>, 3>");
  const V square = g.expand(in, {2}, {2, 4});
  CHECK(infer(g, square) == "memref<2x4xf32, strided<[8, 2], offset: 1>, 3>");
  CHECK(infer(g, g.collapse(square, {2}, {8})) == infer(g, in));
  CHECK(infer(g, g.add({9}, [=](Rule<V> &r) { r.freshLike(in); })) == "memref<9xf32, 3>");
}

TEST_CASE("Permuted and broadcast views") {
  RuleGraph g;
  const V in = g.given({2, 1, 4}, {16, 8, 2}, 1, 3);
  CHECK(infer(g, g.permute(in, {2, 0, 1}, {4, 2, 1})) ==
        "memref<4x2x1xf32, strided<[2, 16, 8], offset: 1>, 3>");
  CHECK(infer(g, g.broadcast(in, {0, 1, 3}, {2, 5, dyn, 4})) ==
        "memref<2x5x?x4xf32, strided<[16, 0, 0, 2], offset: 1>, 3>");
  CHECK(infer(g, g.broadcast(g.fresh({}), {}, {3})) == "memref<3xf32, strided<[0]>>");
  for (const V bad :
       {g.permute(in, {0, 0, 1}, {2, 2, 1}), g.permute(in, {2, 0, 1}, {2, 1, 4}),
        g.permute(in, {0, 1}, {2, 1}), g.broadcast(in, {0, 1, 3}, {2, 1, 4}),
        g.broadcast(in, {0, 1, 2}, {3, 1, 4}), g.broadcast(in, {-1, 1, 2}, {2, 1, 4})})
    CHECK(infer(g, bad).find("does not fit") != std::string::npos);
}

TEST_CASE("A new buffer may have a layout, but none in which elements overlap") {
  RuleGraph g;
  const auto laidOut = [&](Ints strides) {
    return g.add({4, 8}, [layout = g.context.strided(strides, 0)](Rule<V> &r) {
      r.freshWithLayout(layout);
    });
  };
  CHECK(infer(g, laidOut({1, 4})) == "memref<4x8xf32, strided<[1, 4]>>");
  CHECK(infer(g, laidOut({1, 4}), {noDefaultSpace}) == "error: could not infer memory space");
  CHECK(infer(g, laidOut({0, 1})).find("does not fit") != std::string::npos);
  CHECK(infer(g, laidOut({1})).find("does not fit") != std::string::npos);
  const V placed = g.add(
      {4}, [&](Rule<V> &r) { r.freshWithLayout(g.context.strided({2}, 0), g.context.integer(1)); });
  CHECK(infer(g, placed, {noDefaultSpace}) == "memref<4xf32, strided<[2]>, 1>");
  CHECK(infer(g, g.freshWithLayoutOf(placed)) == "memref<4xf32, strided<[2]>, 1>");
  CHECK(infer(g, g.freshWithLayoutOf(g.broadcast(placed, {1}, {2, 4}))) == "memref<2x4xf32, 1>");
}

TEST_CASE("A copied input is a new allocation in its space") {
  RuleGraph g;
  const V in = g.given({8}, {2}, 1, 3);
  CHECK(infer(g, g.same(copyOf(in))) == "memref<8xf32, 3>");
  CHECK(infer(g, g.slice(copyOf(in), {1}, {2}, {1})) ==
        "memref<2xf32, strided<[1], offset: 1>, 3>");
  CHECK(infer(g, g.merge({copyOf(in), g.freshIn({8}, 3)})) == "memref<8xf32, 3>");
}

TEST_CASE("A merge takes the engine's join") {
  RuleGraph g;
  const V either = g.merge({g.fresh({4}), g.given({4}, {1}, 2), g.fresh({4})});
  CHECK(infer(g, either) == "memref<4xf32, strided<[1], offset: ?>>");
  CHECK(infer(g, either, {}, PromoteToDynamic()) == "memref<4xf32, strided<[?], offset: ?>>");
}

TEST_CASE("Options choose the default space and the unknown type") {
  RuleGraph g;
  const V encoded = g.add(g.context.tensor({4}, g.f32, g.context.integer(5)), [](Rule<V> &) {});
  CHECK(infer(g, encoded, {encodingAsSpace, identityLayout}) == "memref<4xf32, 5>");
  CHECK(infer(g, encoded, {noDefaultSpace}) == "error: could not infer memory space");
  CHECK(infer(g, g.fresh({4}), {noDefaultSpace}) == "error: could not infer memory space");
  CHECK(infer(g, g.same(g.freshIn({4}, 1)), {noDefaultSpace}) == "memref<4xf32, 1>");
}

TEST_CASE("A custom rule sees its inputs' types, and may fail") {
  RuleGraph g;
  const auto secondIfApart = [](const CustomInputs &in) -> Result<MemRefType> {
    if (in.inputs[0] == in.inputs[1])
      return Diagnostic{{}, "not apart"};
    return in.inputs[1];
  };
  const auto custom = [&](V a, V b) {
    return g.add({4}, [=](Rule<V> &r) { r.custom(secondIfApart).from(a).from(b); });
  };
  const V a = g.fresh({4});
  CHECK(infer(g, custom(a, g.freshIn({4}, 1))) == "memref<4xf32, 1>");
  const V failing = custom(a, a);
  const Result<MemRefType> failed = GraphEngine(g).getBufferType(failing);
  CHECK(failed.error().message == "not apart");
  CHECK(failed.error().location.line == failing + 1);
  CHECK(infer(g, custom(a, g.fresh({5}))).find("does not fit") != std::string::npos);
}

TEST_CASE("A rule that does not fit its types is an error") {
  RuleGraph g;
  const V in = g.fresh({8});
  const MemRefType other = g.context.memref({5}, g.f32);
  CHECK(infer(g, g.cast(in, {2, 4})) == "error: the type rule of %1 does not fit its type "
                                        "tensor<2x4xf32> or the types of its inputs");
  for (const V bad :
       {g.slice(in, {0, 0}, {1, 1}, {1, 1}), g.expand(in, {-1}, {2, 4}), g.collapse(in, {2}, {8}),
        g.merge({in, g.fresh({4})}), g.add({4}, [=](Rule<V> &r) { r.fixed(other); }),
        g.add({4}, [](Rule<V> &r) { r.fixed({}); }), g.add({4}, [](Rule<V> &r) { r.custom({}); }),
        g.add(TensorType(), [](Rule<V> &r) { r.fresh(); })})
    CHECK(infer(g, bad).find("does not fit") != std::string::npos);
  CHECK(infer(g, g.slice(in, {0, 0}, {1}, {1})) ==
        "error: a slice needs as many offsets as sizes and strides");
  CHECK(infer(g, g.add({4}, [](Rule<V> &r) { r.invalid("no"); })) == "error: no");
}

TEST_CASE("A join that changes the space is an error") {
  RuleGraph g;
  const auto moving = [](Context &c, MemRefType a, MemRefType) {
    return c.memrefLike(a, {}, c.integer(1));
  };
  CHECK(infer(g, g.merge({g.fresh({4}), g.unknown({4})}), {}, moving) ==
        "error: the join gives %2 another shape, element type or memory space");
}

TEST_CASE("A conflict of spaces points at both origins") {
  RuleGraph g;
  const V plain = g.fresh({4});
  const V other = g.freshIn({8}, 1);
  const V looped = g.loop(g.same(plain), [&](V x) { return g.same(x); });
  const V either = g.merge({looped, plain, g.slice(other, {0}, {4}, {1})});
  const Diagnostic error = GraphEngine(g).getBufferType(either).error();
  CHECK(error.message == "branches disagree");
  REQUIRE(error.notes.size() == 2);
  CHECK(error.notes[0].message == "%0 is in the plain memory space");
  CHECK(error.notes[1].message == "%1 is in memory space 1");
  CHECK(error.notes[1].location.line == other + 1);
}

} // namespace
} // namespace bufinfer::test
