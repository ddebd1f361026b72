// Seeded random programs of the toy compiler. Their few small sizes make shapes meet often, so that
// buffers are shared in many ways.
#pragma once

#include "toy_compiler/builder.hpp"

#include <random>

namespace toy {

class Generator {
public:
  /// Every counter stays below this.
  static constexpr std::int64_t kCounterLimit = 3;

  Generator(Program &into, std::uint32_t seed) : program(into), b(into), random(seed) {}

  void run() {
    for (std::int64_t functions = 1 + below(3); functions > 0; --functions) {
      const std::vector<Numbers> parameters = shapes(below(3));
      b.function("f", parameters,
                 [&](const Block &body) { return fill(body, true, 2 + below(10), {}, 0); });
    }
  }

private:
  using Value = const Tensor *;

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random()) % limit; }
  template <class List> std::size_t indexIn(const List &list) { return random() % list.size(); }

  Numbers shape() {
    Numbers made(below(5) == 0 ? 1 + random() % 3 : 2);
    for (std::int64_t &size : made)
      size = std::int64_t{1} << (below(2) == 0 ? 2 : below(3));
    return made;
  }
  std::vector<Numbers> shapes(std::int64_t count) {
    std::vector<Numbers> made;
    while (count-- > 0)
      made.push_back(shape());
    return made;
  }

  /// One that is at most `most` at run time.
  Position position(std::int64_t most) {
    if (most < kCounterLimit - 1 || below(3) == 0)
      return {nullptr, below(most + 1)};
    return {counters[indexIn(counters)], below(most + 2 - kCounterLimit)};
  }

  Value keep(Value made) { return visible.emplace_back(made); }
  void keep(const Tensors &made) { visible.insert(visible.end(), made.begin(), made.end()); }

  /// A recent tensor, more often than not.
  Value any() {
    if (visible.empty())
      return make(shape());
    return below(2) == 0 ? visible.back() : visible[indexIn(visible)];
  }

  /// A tensor of this shape: one that exists, a view of one, or a new one.
  Value make(const Numbers &wanted) {
    for (std::size_t tries = 0; tries < 2 * visible.size(); ++tries) {
      const Value found = tries == 0 ? visible.back() : visible[indexIn(visible)];
      if (found->shape == wanted && below(4) != 0)
        return found;
      if (found->shape != wanted && numElements(found->shape) == numElements(wanted))
        return keep(b.reshape(found, wanted));
    }
    return keep(below(4) == 0 ? b.constant(wanted, below(100)) : b.ramp(wanted, position(50)));
  }
  Tensors make(const std::vector<Numbers> &wanted) {
    Tensors made;
    for (const Numbers &one : wanted)
      made.push_back(make(one));
    return made;
  }

  /// Yields tensors of the shapes `wanted`, or any if there are none.
  Tensors fill(const Block &block, bool counts, std::int64_t nodes,
               const std::vector<Numbers> &wanted, int depth) {
    const std::size_t outer = visible.size();
    keep(block.arguments);
    if (counts)
      counters.push_back(&block);
    while (nodes-- > 0)
      addNode(depth);
    const Tensors yielded = wanted.empty() ? some(3) : make(wanted);
    if (counts)
      counters.pop_back();
    visible.resize(outer);
    return yielded;
  }

  Tensors some(std::int64_t most) {
    Tensors chosen;
    for (std::int64_t count = 1 + below(most); count > 0; --count)
      chosen.push_back(any());
    return chosen;
  }

  void addNode(int depth) {
    const Value x = any();
    const std::size_t axis = indexIn(x->shape);
    const std::int64_t size = x->shape[axis];
    Numbers part = x->shape;
    part[axis] = 1 + below(std::max<std::int64_t>(size / 2, 1));
    const Position start = position(size - part[axis]);
    const bool isSmall = numElements(x->shape) <= 32;
    switch (below(depth < 2 ? 17 : 13)) {
    case 0: {
      Numbers order;
      for (std::size_t dim = 0; dim < x->shape.size(); ++dim)
        order.push_back(static_cast<std::int64_t>((dim + 1) % x->shape.size()));
      keep(b.transpose(x, order));
      break;
    }
    case 1:
      if (x->shape.size() == 1)
        keep(b.broadcast(x, {1}, {4, size}));
      else if (x->shape.size() == 2)
        keep(b.broadcast(b.slice(x, axis, start, 1), {0, 1}, x->shape));
      break;
    case 2:
      keep(b.reshape(x, below(2) == 0 ? Numbers{numElements(x->shape)}
                                      : Numbers{numElements(x->shape) / size, size}));
      break;
    case 3:
      keep(b.slice(x, axis, start, part[axis]));
      break;
    case 4:
      if (size > 1)
        keep(b.split(x, axis, {part[axis], size - part[axis]}));
      break;
    case 5:
      if (isSmall)
        keep(b.concat({make(below(2) == 0 ? part : x->shape), x}, axis));
      break;
    case 6:
    case 7:
      keep(b.add(x, make(x->shape)));
      break;
    case 8:
      keep(b.accumulate(x));
      break;
    case 9:
    case 10:
      keep(b.update(make(part), x, axis, start));
      break;
    case 11:
      keep(b.update(keep(b.accumulate(keep(b.slice(x, axis, start, part[axis])))), x, axis, start));
      break;
    case 12:
      if (x->shape.size() == 2 && isSmall)
        addProduct(x, make(Numbers{x->shape[1], 4}));
      break;
    default:
      addControlFlow(depth + 1);
    }
  }

  /// What is on the device stays out of `visible`, since memory spaces that differ cannot join.
  void addProduct(Value left, Value right) {
    if (below(3) != 0) {
      keep(b.matmul(left, right, Side::Host));
      return;
    }
    if (below(2) == 0)
      left = b.move(left, Side::Device);
    keep(b.move(b.matmul(left, right, Side::Device), Side::Host));
  }

  void addControlFlow(int depth) {
    const Tensors inits = some(2);
    const auto body = [&](bool counts) {
      return [&, counts](const Block &block) {
        return fill(block, counts, below(5), Builder::shapesOf(inits), depth);
      };
    };
    const std::int64_t kind = below(program.functions.empty() ? 2 : 4);
    const Position at = position(kind == 0 ? kCounterLimit : kCounterLimit - 1);
    if (kind == 0) {
      keep(b.loop(at, inits, body(true)));
    } else if (kind == 1) {
      keep(b.branch(at, body(false), body(false)));
    } else {
      const Function &callee = program.functions[indexIn(program.functions)];
      keep(b.call(&callee, at, make(Builder::shapesOf(callee.body->arguments))));
    }
  }

  Program &program;
  Builder b;
  std::mt19937 random;
  Tensors visible;
  std::vector<const Block *> counters;
};

} // namespace toy
