// Builds toy programs, and works out the shape of each result.
#pragma once

#include "ir.hpp"

#include <functional>
#include <utility>

namespace toy {

class Builder {
public:
  using Value = const Tensor *;
  /// Builds the nodes of a block from its arguments, and returns what the block yields.
  using Body = std::function<Tensors(const Block &)>;

  explicit Builder(Program &into) : program(into) {}

  /// Gives a tensor a name for messages.
  static Value named(std::string name, Value tensor) {
    const_cast<Tensor *>(tensor)->name = std::move(name);
    return tensor;
  }

  const Function *function(std::string name, const std::vector<Numbers> &parameters,
                           const Body &body) {
    const Block *made = block(parameters, body);
    return &program.functions.emplace_back(Function{std::move(name), made});
  }

  Value constant(Numbers shape, std::int64_t first) {
    return single({.op = Op::Constant, .position = {nullptr, first}}, std::move(shape));
  }
  Value ramp(Numbers shape, Position first) {
    return single({.op = Op::Ramp, .position = first}, std::move(shape));
  }
  Value transpose(Value from, const Numbers &order) {
    Numbers shape;
    for (const std::int64_t dim : order)
      shape.push_back(from->shape[static_cast<std::size_t>(dim)]);
    return single({.op = Op::Transpose, .operands = {from}, .dims = order}, shape);
  }
  Value broadcast(Value from, Numbers dims, Numbers shape) {
    return single({.op = Op::Broadcast, .operands = {from}, .dims = std::move(dims)},
                  std::move(shape));
  }
  Value reshape(Value from, Numbers shape) {
    return single({Op::Reshape, {from}}, std::move(shape));
  }
  Value slice(Value from, std::size_t axis, Position start, std::int64_t size) {
    return single({.op = Op::Slice, .operands = {from}, .axis = axis, .position = start},
                  resized(from, axis, size));
  }
  Tensors split(Value whole, std::size_t axis, const Numbers &sizes) {
    std::vector<Numbers> shapes;
    for (const std::int64_t size : sizes)
      shapes.push_back(resized(whole, axis, size));
    return append({.op = Op::Split, .operands = {whole}, .axis = axis}, shapes);
  }
  Value concat(const Tensors &parts, std::size_t axis) {
    std::int64_t size = 0;
    for (const Value part : parts)
      size += part->shape[axis];
    return single({.op = Op::Concat, .operands = parts, .axis = axis},
                  resized(parts[0], axis, size));
  }
  Value add(Value a, Value b) { return single({Op::Add, {a, b}}, a->shape); }
  Value accumulate(Value from) { return single({Op::Accumulate, {from}}, from->shape); }
  Value update(Value part, Value whole, std::size_t axis, Position start) {
    return single({.op = Op::Update, .operands = {part, whole}, .axis = axis, .position = start},
                  whole->shape);
  }
  Value matmul(Value a, Value b, Side side) {
    return single({.op = Op::Matmul, .operands = {a, b}, .side = side}, {a->shape[0], b->shape[1]});
  }
  Value move(Value from, Side to) {
    return single({.op = Op::Move, .operands = {from}, .side = to}, from->shape);
  }

  Tensors loop(Position count, const Tensors &inits, const Body &body) {
    const Block *made = block(shapesOf(inits), body);
    return append({.op = Op::Loop, .operands = inits, .position = count, .blocks = {made}},
                  shapesOf(inits));
  }
  Tensors branch(Position condition, const Body &ifEven, const Body &ifOdd) {
    const std::vector<const Block *> sides{block({}, ifEven), block({}, ifOdd)};
    return append({.op = Op::Branch, .position = condition, .blocks = sides},
                  shapesOf(sides[0]->yielded()));
  }
  Tensors call(const Function *callee, Position counter, const Tensors &arguments) {
    return append({.op = Op::Call, .operands = arguments, .position = counter, .callee = callee},
                  shapesOf(callee->body->yielded()));
  }

  static std::vector<Numbers> shapesOf(const Tensors &tensors) {
    std::vector<Numbers> shapes;
    for (const Value tensor : tensors)
      shapes.push_back(tensor->shape);
    return shapes;
  }

private:
  static Numbers resized(Value tensor, std::size_t axis, std::int64_t size) {
    Numbers shape = tensor->shape;
    shape[axis] = size;
    return shape;
  }

  Tensors tensorsOf(const std::vector<Numbers> &shapes) {
    Tensors made;
    for (const Numbers &shape : shapes)
      made.push_back(&program.tensors.emplace_back(
          Tensor{"%" + std::to_string(program.tensors.size()), shape}));
    return made;
  }

  const Block *block(const std::vector<Numbers> &arguments, const Body &body) {
    Block *outer = std::exchange(current, &program.blocks.emplace_back());
    current->arguments = tensorsOf(arguments);
    append({Op::Yield, body(*current)}, {});
    return std::exchange(current, outer);
  }

  Tensors append(Node node, const std::vector<Numbers> &results) {
    node.results = tensorsOf(results);
    current->nodes.push_back(&program.nodes.emplace_back(std::move(node)));
    return current->nodes.back()->results;
  }
  Value single(Node node, Numbers shape) { return append(std::move(node), {std::move(shape)})[0]; }

  Program &program;
  Block *current = nullptr;
};

} // namespace toy
