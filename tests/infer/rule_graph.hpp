// The smallest IR that the engine can work on: a list of values, each with a type and a rule.
#pragma once

#include "bufinfer/infer.hpp"
#include "types/fixture.hpp"

#include <functional>
#include <string>
#include <vector>

namespace bufinfer::test {

using V = std::uint32_t;
using In = Input<V>;
using Describe = std::function<void(Rule<V> &)>;
using Numbers = std::vector<std::int64_t>;

/// All elements are `f32`. Value `n` is called `%n` and stands on line `n + 1`.
struct RuleGraph {
  struct Node {
    TensorType type;
    Describe rule;
    std::string name{};
    std::string origin{};
  };

  V add(TensorType type, Describe rule) {
    nodes.push_back({type, std::move(rule)});
    return size() - 1;
  }
  V add(Ints shape, Describe rule) { return add(context.tensor(shape, f32), std::move(rule)); }
  void redefine(V value, Describe rule) {
    nodes[value].rule = std::move(rule);
    ++edits;
  }
  V named(V value, std::string name, std::string origin = {}) {
    nodes[value].name = std::move(name);
    nodes[value].origin = std::move(origin);
    return value;
  }

  V unknown(Ints shape) {
    return add(shape, [](Rule<V> &) {});
  }
  V fresh(Ints shape) {
    return add(shape, [](Rule<V> &r) { r.fresh(); });
  }
  V freshIn(Ints shape, std::int64_t space) {
    return add(shape, [in = context.integer(space)](Rule<V> &r) { r.freshIn(in); });
  }
  V given(MemRefType type) {
    return add(context.tensorLike(type), [=](Rule<V> &r) { r.fixed(type); });
  }
  V given(Ints shape, Ints strides, std::int64_t offset = 0, std::int64_t space = 0) {
    return given(
        context.memref(shape, f32, Layout::strided(strides, offset), context.integer(space)));
  }
  V same(In source) {
    return add(typeOf(source.value), [=](Rule<V> &r) { r.sameAs(source); });
  }
  V cast(In source, Ints shape) {
    return add(shape, [=](Rule<V> &r) { r.cast(source); });
  }
  V slice(In source, const Numbers &offsets, const Numbers &sizes, const Numbers &steps) {
    return add(sizes, [=](Rule<V> &r) { r.slice(source, offsets, sizes, steps); });
  }
  V expand(In source, const Numbers &groups, Ints shape) {
    return add(shape, [=](Rule<V> &r) { r.expand(source, groups); });
  }
  V collapse(In source, const Numbers &groups, Ints shape) {
    return add(shape, [=](Rule<V> &r) { r.collapse(source, groups); });
  }
  V permute(In source, const Numbers &order, Ints shape) {
    return add(shape, [=](Rule<V> &r) { r.permute(source, order); });
  }
  V broadcast(In source, const Numbers &dims, Ints shape) {
    return add(shape, [=](Rule<V> &r) { r.broadcast(source, dims); });
  }
  V freshWithLayoutOf(In source) {
    return add(typeOf(source.value), [=](Rule<V> &r) { r.freshWithLayoutOf(source); });
  }
  V merge(const std::vector<In> &inputs) {
    return add(typeOf(inputs[0].value),
               [=](Rule<V> &r) { addAll(r.merge("branches disagree"), inputs); });
  }

  /// Makes `head`, which was added before its inputs were, loop-carried.
  V carry(V head, const std::vector<In> &inputs, bool orDefaultSpace = false) {
    redefine(head, [=](Rule<V> &r) {
      addAll(r.loopCarried("iterations disagree"), inputs);
      if (orDefaultSpace)
        r.orDefaultSpace();
    });
    return head;
  }
  /// The iter_arg of a loop. `body` maps it to the yielded value.
  V loop(In init, const std::function<V(V)> &body) {
    const V head = add(typeOf(init.value), {});
    return carry(head, {init, body(head)});
  }

  V size() const { return detail::count(nodes); }
  TensorType typeOf(V value) const { return nodes[value].type; }
  std::vector<V> values() const {
    std::vector<V> all(size());
    for (V value = 0; value < size(); ++value)
      all[value] = value;
    return all;
  }

  static void addAll(Rule<V> &rule, const std::vector<In> &inputs) {
    for (const In input : inputs)
      rule.from(input);
  }

  Context context;
  Type f32 = context.f32();
  std::vector<Node> nodes;
  std::uint64_t edits = 0;
  std::size_t descriptions = 0; ///< How often an adaptor was asked for a rule.
};

/// Only what an adaptor must have, so the memo is a hash table.
struct BareAdaptor {
  using Value = V;
  Context &context() const { return graph->context; }
  Type typeOf(V value) const { return graph->typeOf(value); }
  void describe(V value, Rule<V> &rule) const {
    ++graph->descriptions;
    graph->nodes[value].rule(rule);
  }

  RuleGraph *graph;
};

/// With all that an adaptor may have.
struct GraphAdaptor : BareAdaptor {
  GraphAdaptor(RuleGraph &graph) : BareAdaptor{&graph} {}

  static std::size_t index(V value) { return value; }
  std::uint64_t version() const { return graph->edits; }
  std::string name(V value) const {
    const std::string &given = graph->nodes[value].name;
    return given.empty() ? '%' + std::to_string(value) : given;
  }
  std::string origin(V value) const { return graph->nodes[value].origin; }
  Location location(V value) const { return {"g", value + 1, 3, "  " + name(value) + " = ...", 2}; }
};

static_assert(checkAdaptor<BareAdaptor>() && checkAdaptor<GraphAdaptor>());

/// One type of engine for all joins, to keep the tests' compile time down.
struct GraphEngine : Engine<GraphAdaptor, AnyJoin> {
  explicit GraphEngine(RuleGraph &graph, TypeOptions options = {},
                       AnyJoin join = KeepCommonStrides())
      : Engine(graph, std::move(options), std::move(join)) {}
};

/// The type as text, or the message of the error.
inline std::string show(const Result<MemRefType> &type) {
  return type ? type->str() : "error: " + type.error().message;
}

/// What a new engine answers.
inline std::string infer(RuleGraph &graph, V value, TypeOptions options = {},
                         AnyJoin join = KeepCommonStrides()) {
  return show(GraphEngine(graph, std::move(options), std::move(join)).getBufferType(value));
}

} // namespace bufinfer::test
