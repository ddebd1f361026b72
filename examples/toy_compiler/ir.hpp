// The IR of a toy tensor compiler: a graph of nodes that point at each other. Its tensors hold
// integers and never change. It knows nothing of bufinfer.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace toy {

using Numbers = std::vector<std::int64_t>;

struct Tensor {
  std::string name;
  Numbers shape;
};
using Tensors = std::vector<const Tensor *>;

struct Block;

/// A number that may be known only at run time: `plus`, added to the counter of a block.
struct Position {
  const Block *counter = nullptr; ///< Null for a constant.
  std::int64_t plus = 0;
};

enum class Op : std::uint8_t {
  Constant,   ///< Read-only data, which counts up from `position`.
  Ramp,       ///< The same, computed at run time.
  Transpose,  ///< Dimension `i` is dimension `dims[i]` of the operand.
  Broadcast,  ///< Dimension `i` of the operand becomes dimension `dims[i]`.
  Reshape,    ///< The same elements in another shape.
  Slice,      ///< A part of the operand, from `position` on along `axis`.
  Split,      ///< Its results are the operand's parts along `axis`.
  Concat,     ///< Its operands, one after another along `axis`.
  Add,        ///< The sum of two operands, element by element.
  Accumulate, ///< The running sum of the operand, by a kernel that works in place.
  Update,     ///< The second operand, with the first put in at `position` along `axis`.
  Matmul,     ///< The product of two matrices, by a kernel on `side` that is all column-major.
  Move,       ///< The operand, brought to the memory of `side`.
  Loop,       ///< Runs its block `position` times. The block's arguments start as the operands.
  Branch,     ///< Runs its first block if `position` is even, and else its second.
  Call,       ///< Runs `callee` with `position` as its counter.
  Yield,      ///< Ends a block, and gives the results of its loop, branch or function.
};

enum class Side : std::uint8_t { Host, Device };

struct Function;

struct Node {
  Op op;
  Tensors operands{};
  Tensors results{};
  Numbers dims{};
  std::size_t axis = 0;
  Position position{};
  Side side = Side::Host;
  std::vector<const Block *> blocks{};
  const Function *callee = nullptr;
};

/// The body of a loop counts its iterations, and that of a function gets a counter from its caller.
struct Block {
  Tensors arguments;
  std::vector<const Node *> nodes;

  const Tensors &yielded() const { return nodes.back()->operands; }
};

struct Function {
  std::string name;
  const Block *body = nullptr;
};

/// The last function is the entry, and no other is called from outside.
struct Program {
  std::deque<Function> functions;
  std::deque<Block> blocks;
  std::deque<Node> nodes;
  std::deque<Tensor> tensors;
};

inline std::int64_t numElements(const Numbers &shape) {
  std::int64_t product = 1;
  for (const std::int64_t size : shape)
    product *= size;
  return product;
}

/// Calls `visit` with each index of a shape, in row-major order.
template <class Visit> void forEachIndex(const Numbers &shape, const Visit &visit) {
  Numbers index(shape.size());
  for (std::int64_t left = numElements(shape); left > 0; --left) {
    visit(index);
    for (std::size_t dim = shape.size(); dim-- > 0;) {
      if (++index[dim] < shape[dim])
        break;
      index[dim] = 0;
    }
  }
}

} // namespace toy
