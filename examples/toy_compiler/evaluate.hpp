// What toy programs mean: every node makes new arrays, and nothing is shared or overwritten.
#pragma once

#include "ir.hpp"

#include <map>

namespace toy {

using Element = std::uint32_t;

/// The elements of a tensor, in row-major order.
struct Array {
  friend bool operator==(const Array &, const Array &) = default;

  Element &operator[](const Numbers &index) {
    std::int64_t position = 0;
    for (std::size_t dim = 0; dim < shape.size(); ++dim)
      position = position * shape[dim] + index[dim];
    return elements[static_cast<std::size_t>(position)];
  }

  Numbers shape;
  std::vector<Element> elements;
};
using Arrays = std::vector<Array>;

template <class At> Array tabulate(const Numbers &shape, const At &at) {
  Array array{shape, {}};
  forEachIndex(shape, [&](const Numbers &index) { array.elements.push_back(at(index)); });
  return array;
}

inline Array ramp(const Numbers &shape, std::int64_t first) {
  return tabulate(shape, [&](const Numbers &) { return static_cast<Element>(first++); });
}

class Evaluator {
public:
  Arrays run(const Block &block, std::int64_t counter, const Arrays &arguments) {
    counters[&block] = counter;
    define(block.arguments, arguments);
    for (const Node *node : block.nodes)
      define(node->results, evaluate(*node, arraysOf(node->operands)));
    return arraysOf(block.yielded());
  }

private:
  void define(const Tensors &tensors, const Arrays &arrays) {
    for (std::size_t i = 0; i < tensors.size(); ++i)
      values[tensors[i]] = arrays[i];
  }

  Arrays arraysOf(const Tensors &tensors) {
    Arrays arrays;
    for (const Tensor *tensor : tensors)
      arrays.push_back(values.at(tensor));
    return arrays;
  }

  Arrays evaluate(const Node &node, Arrays in) {
    std::int64_t position = counters[node.position.counter] + node.position.plus;
    const auto shifted = [&](Numbers index) {
      index[node.axis] += position;
      return index;
    };
    const auto put = [&](Array &part, Array &whole) {
      forEachIndex(part.shape, [&](const Numbers &index) { whole[shifted(index)] = part[index]; });
      position += part.shape[node.axis];
    };
    const auto result = [&](const auto &at) {
      return Arrays{tabulate(node.results[0]->shape, at)};
    };
    const auto dim = [&](std::size_t i) { return static_cast<std::size_t>(node.dims[i]); };
    Arrays out;
    switch (node.op) {
    case Op::Constant:
    case Op::Ramp:
      return {ramp(node.results[0]->shape, position)};
    case Op::Transpose:
      return result([&](const Numbers &index) {
        Numbers from(index.size());
        for (std::size_t i = 0; i < from.size(); ++i)
          from[dim(i)] = index[i];
        return in[0][from];
      });
    case Op::Broadcast:
      return result([&](const Numbers &index) {
        Numbers from(node.dims.size());
        for (std::size_t i = 0; i < from.size(); ++i)
          from[i] = index[dim(i)] % in[0].shape[i];
        return in[0][from];
      });
    case Op::Reshape:
    case Op::Move:
      return {{node.results[0]->shape, in[0].elements}};
    case Op::Slice:
    case Op::Split:
      for (const Tensor *part : node.results) {
        out.push_back(
            tabulate(part->shape, [&](const Numbers &index) { return in[0][shifted(index)]; }));
        position += part->shape[node.axis];
      }
      return out;
    case Op::Concat:
      out = {ramp(node.results[0]->shape, 0)};
      for (Array &part : in)
        put(part, out[0]);
      return out;
    case Op::Add:
      return result([&](const Numbers &index) { return in[0][index] + in[1][index]; });
    case Op::Accumulate: {
      Element sum = 0;
      return result([&](const Numbers &index) { return sum += in[0][index]; });
    }
    case Op::Update:
      put(in[0], in[1]);
      return {in[1]};
    case Op::Matmul:
      return result([&](const Numbers &index) {
        Element sum = 0;
        for (std::int64_t k = 0; k < in[0].shape[1]; ++k)
          sum += in[0][{index[0], k}] * in[1][{k, index[1]}];
        return sum;
      });
    case Op::Loop:
      for (std::int64_t i = 0; i < position; ++i)
        in = run(*node.blocks[0], i, in);
      return in;
    case Op::Branch:
      return run(*node.blocks[position % 2 == 0 ? 0 : 1], 0, {});
    case Op::Call:
      return Evaluator().run(*node.callee->body, position, in);
    case Op::Yield:
      break;
    }
    return out;
  }

  std::map<const Tensor *, Array> values;
  std::map<const Block *, std::int64_t> counters;
};

inline Arrays evaluate(const Program &program, std::int64_t counter, const Arrays &arguments) {
  return Evaluator().run(*program.functions.back().body, counter, arguments);
}

} // namespace toy
