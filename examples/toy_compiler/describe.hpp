// All that the toy compiler tells bufinfer. Tensors, nodes, blocks and functions are their own
// tokens, and a block is also the symbol for its counter.
#pragma once

#include "ir.hpp"

#include <bufinfer/plan.hpp>

namespace toy {

using bufinfer::Axis;

/// The window of each part of a slice, a split, a concat or an update.
inline std::vector<Axis> windowOf(const Node &node, const Tensors &parts, std::size_t part = 0) {
  std::vector<Axis> window;
  for (const std::int64_t size : parts[part]->shape)
    window.push_back({0, size});
  bufinfer::Term &start = window[node.axis].offset = node.position.plus;
  if (node.position.counter)
    start.symbol = node.position.counter;
  for (std::size_t i = 0; i < part; ++i)
    start.constant += parts[i]->shape[node.axis];
  return window;
}

class Description {
public:
  static bufinfer::Result<bufinfer::Description> of(const Program &program,
                                                    bufinfer::Context &context) {
    Description self(context);
    for (const Function &function : program.functions)
      self.describe(function, &function != &program.functions.back());
    return self.describer.finish();
  }

private:
  explicit Description(bufinfer::Context &types)
      : context(types),
        describer(types, {[](bufinfer::Token value) { return value.as<Tensor>()->name; }}) {}

  bufinfer::Type typeOf(const Tensor *tensor) {
    return context.tensor(tensor->shape, context.i32());
  }

  void describe(const Function &function, bool isPrivate) {
    describer.beginFunction(&function, {.isPrivate = isPrivate});
    for (const Tensor *parameter : function.body->arguments)
      describer.parameter(parameter, typeOf(parameter));
    for (const Tensor *result : function.body->yielded())
      describer.functionResult(typeOf(result));
    describer.beginBody(function.body);
    describer.symbol(function.body);
    for (const Node *node : function.body->nodes)
      describe(*node, nullptr);
    describer.endFunction();
  }

  /// `yieldsTo` is where the block of `node` yields to; null in the body of a function.
  void describe(const Node &node, const Tensors *yieldsTo) {
    bufinfer::OpDescriber &op = describer.op(&node);
    for (const Tensor *operand : node.operands)
      op.operand(operand);
    for (const Tensor *result : node.results)
      op.result(result, typeOf(result));
    state(node, op, yieldsTo);

    const bool isLoop = node.op == Op::Loop;
    for (const Block *block : node.blocks) {
      describer.beginRegion(isLoop ? bufinfer::Runs::Repeatedly : bufinfer::Runs::Once, block);
      for (const Tensor *argument : block->arguments)
        describer.argument(argument, typeOf(argument));
      if (isLoop)
        describer.counter(block, 1);
      for (const Node *inner : block->nodes)
        describe(*inner, isLoop ? &block->arguments : &node.results);
      describer.endRegion();
    }
  }

  void state(const Node &node, bufinfer::OpDescriber &op, const Tensors *yieldsTo) {
    switch (node.op) {
    case Op::Ramp:
    case Op::Branch:
      return; // Operands are read, and results are new unless something flows into them.
    case Op::Constant:
      return op.readOnly(0);
    case Op::Transpose:
      return op.permute(0, 0, node.dims);
    case Op::Broadcast:
      return op.broadcast(0, 0, node.dims);
    case Op::Reshape:
      return op.reshape(0, 0);
    case Op::Slice:
    case Op::Split:
      for (std::uint32_t i = 0; i < node.results.size(); ++i)
        op.slice(0, i, windowOf(node, node.results, i));
      return;
    case Op::Concat:
      for (std::uint32_t i = 0; i < node.operands.size(); ++i)
        op.assemble(i, 0, windowOf(node, node.operands, i));
      return;
    case Op::Add:
      op.readElementwise(0);
      return op.readElementwise(1);
    case Op::Accumulate:
      return op.write(0, 0, bufinfer::Contents::Read);
    case Op::Update:
      return op.insert(0, 1, 0, windowOf(node, node.operands));
    case Op::Move:
      return op.typeRule(0).freshIn(spaceOf(node));
    case Op::Matmul:
      op.demand(0, columnMajor(node, node.operands[0]));
      op.demand(1, columnMajor(node, node.operands[1]));
      return op.typeRule(0).fixed(columnMajor(node, node.results[0]));
    case Op::Loop:
      for (std::uint32_t i = 0; i < node.operands.size(); ++i) {
        op.flow(i, node.blocks[0]->arguments[i]);
        op.loopResult(i, node.blocks[0]->arguments[i]);
      }
      return;
    case Op::Call:
      return op.call(node.callee);
    case Op::Yield:
      if (!yieldsTo)
        return op.returns();
      for (std::uint32_t i = 0; i < node.operands.size(); ++i)
        op.flow(i, (*yieldsTo)[i]);
      return;
    }
  }

  bufinfer::Attribute spaceOf(const Node &node) {
    return node.side == Side::Device ? context.string("device") : bufinfer::Attribute();
  }

  bufinfer::MemRefType columnMajor(const Node &kernel, const Tensor *matrix) {
    return context.memrefLike(typeOf(matrix), bufinfer::Layout::strided({1, matrix->shape[0]}, 0),
                              spaceOf(kernel));
  }

  bufinfer::Context &context;
  bufinfer::Describer describer;
};

} // namespace toy
