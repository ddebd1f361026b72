// Seeded rule graphs for the property tests.
#pragma once

#include "infer/rule_graph.hpp"

#include <random>

namespace bufinfer::test {

/// All values that meet in joins have the shape `?x2`, so any of them can stand for any other.
class RandomGraph : public RuleGraph {
public:
  struct Features {
    bool collapses = true;
    bool spaces = false; ///< Several memory spaces, and so errors.
  };

  RandomGraph(std::uint32_t seed, Features features) : random(seed), features(features) {}

  /// Nested loops with several iter_args, branches and views; a value is used only in its scope.
  void addStructuredProgram() { addBlock({source(), source()}, 0); }

  /// Joins with any edges at all, as between blocks or functions.
  void addTangle() {
    std::vector<V> heads(1 + below(6));
    for (V &head : heads)
      head = unknown(shape);
    std::vector<V> all = heads;
    for (std::uint32_t left = below(4); left > 0; --left)
      all.push_back(source());
    for (std::uint32_t left = below(12); left > 0; --left)
      all.push_back(operation(all));
    for (const V head : heads) {
      std::vector<In> inputs;
      for (std::uint32_t left = 1 + below(3); left > 0; --left)
        inputs.push_back(operand(all));
      carry(head, inputs, below(2) == 0);
    }
  }

  /// Not a standard distribution, since those differ between libraries.
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random() % bound); }

  std::vector<V> shuffledValues() {
    std::vector<V> all = values();
    for (std::size_t i = all.size(); i > 1; --i)
      std::swap(all[i - 1], all[below(i)]);
    return all;
  }

private:
  std::int64_t pick(Ints numbers) { return numbers[below(numbers.size())]; }
  In operand(const std::vector<V> &scope) { return {scope[below(scope.size())], below(12) == 0}; }

  V source() {
    const std::int64_t space = features.spaces ? pick({0, 1, 1, 2}) : 0;
    if (below(8) == 0)
      return unknown(shape);
    if (below(2) == 0)
      return freshIn(shape, space);
    const std::int64_t step = pick({1, 1, 2});
    const Numbers strides{pick({2 * step, 2 * step, 8, dyn}), step};
    return given(shape, strides, pick({0, 0, 4, dyn}), space);
  }

  V operation(const std::vector<V> &scope) {
    const In from = operand(scope);
    switch (below(features.collapses ? 10 : 8)) {
    case 0:
      return slice(from, {pick({0, 0, 1, dyn}), 0}, shape, {pick({1, 1, 2, dyn}), 1});
    case 1:
      return cast(cast(from, {4, pick({2, dyn})}), shape);
    case 2:
      return merge({from, operand(scope)});
    case 3:
      return add(shape, [=](Rule<V> &r) { r.freshLike(from); });
    case 6:
      return cast(permute(cast(from, {2, 2}), {1, 0}, {2, 2}), shape);
    case 7:
      return broadcast(slice(from, {0, 0}, {1, 2}, {1, 1}), {0, 1}, shape);
    case 9: // Like a collapse, it is not monotone.
      return freshWithLayoutOf(from);
    case 8:
      return expand(slice(collapse(from, {2}, {dyn}), {0}, {dyn}, {pick({1, 2})}), {2}, shape);
    default:
      return same(from);
    }
  }

  std::vector<V> addBlock(std::vector<V> scope, unsigned depth) {
    for (std::uint32_t left = 1 + below(4); left > 0; --left) {
      if (depth == 2 || below(2) == 0) {
        scope.push_back(operation(scope));
        continue;
      }
      std::vector<V> iterArgs(1 + below(2));
      std::vector<V> inner = scope;
      for (V &iterArg : iterArgs)
        inner.push_back(iterArg = unknown(shape));
      inner = addBlock(inner, depth + 1);
      inner.erase(inner.begin(), inner.begin() + std::ssize(scope) - 1);
      for (const V iterArg : iterArgs)
        carry(iterArg, {operand(scope), operand(inner)});
      for (const V iterArg : iterArgs)
        scope.push_back(same(iterArg));
    }
    return scope;
  }

  std::mt19937 random;
  Features features;
  Numbers shape{dyn, 2};
};

} // namespace bufinfer::test
