// Runs a toy program on buffers. It decides nothing: every allocation, copy and free comes from the
// plan. A compiler would emit an instruction wherever this does something.
#pragma once

#include "describe.hpp"
#include "frame.hpp"

namespace toy {

struct Compiled {
  const Program *program = nullptr;
  bufinfer::Plan plan{};
  bufinfer::Lifetimes lifetimes{};
  /// The results that get their buffers early, by the node before which they do.
  std::map<const Node *, Tensors> early{};
};

inline bufinfer::Result<Compiled> compile(const Program &program, bufinfer::Context &context,
                                          bufinfer::PlanOptions options = {},
                                          const bufinfer::LifetimeOptions &lifetimeOptions = {}) {
  const auto description = Description::of(program, context);
  if (!description)
    return description.error();
  options.plansLifetimes = true;
  const auto plan = bufinfer::makePlan(*description, options);
  if (!plan)
    return plan.error();
  const auto lifetimes = bufinfer::planLifetimes(*plan, lifetimeOptions);
  if (!lifetimes)
    return lifetimes.error();
  Compiled compiled{&program, *plan, *lifetimes};
  for (const bufinfer::Token value : plan->earlyValues())
    compiled.early[plan->value(value).allocatedBefore.as<Node>()].push_back(value.as<Tensor>());
  return compiled;
}

using Constants = std::map<const Tensor *, Buffer>;

/// One call of one function.
class Executor {
public:
  Executor(const Compiled &code, Memory &machine, const Constants &data)
      : compiled(code), plan(code.plan), lifetimes(code.lifetimes), memory(machine),
        constants(data), frame(machine) {}

  Slots run(const Block &block, std::int64_t counter, const Slots &arguments) {
    counters[&block] = counter;
    for (std::size_t i = 0; i < block.arguments.size(); ++i)
      define(block.arguments[i], arguments[i].buffer);
    frame.receive(lifetimes.extraArguments(&block), arguments);
    frame.run(lifetimes.atStart(&block));
    for (const Node *node : block.nodes) {
      frame.run(lifetimes.before(node));
      prepare(*node);
      if (node->op == Op::Yield)
        break;
      finish(*node, execute(*node, operandsOf(*node)));
      frame.run(lifetimes.after(node));
    }
    frame.run(lifetimes.atEnd(&block));
    return operandsOf(*block.nodes.back());
  }

private:
  auto symbolValues() const {
    return [this](bufinfer::Token symbol) { return counters.at(symbol.as<Block>()); };
  }

  // Applying the plan.

  /// Makes the early buffers, and those of the operands that are not in place.
  void prepare(const Node &node) {
    if (const auto found = compiled.early.find(&node); found != compiled.early.end())
      for (const Tensor *result : found->second)
        frame[Ref::value(result)] = provide(result);
    for (std::uint32_t i = 0; i < node.operands.size(); ++i) {
      const bufinfer::OperandPlan planned = plan.operand(&node, i);
      const Buffer &own = frame[Ref::value(node.operands[i])];
      Buffer &given = frame[Ref::operand(&node, i)];
      if (planned.placement == bufinfer::Placement::InPlace)
        given = own;
      else if (!lifetimes.isPlaced(&node, i))
        given = planned.home ? enter(planned.home) : memory.allocate(planned.type);
      if (planned.placement == bufinfer::Placement::Copied)
        memory.copy(own, given);
      memory.expectType(given, planned.type);
    }
  }

  /// Finds memory for a new result.
  Buffer provide(const Tensor *result) {
    const bufinfer::ValuePlan planned = plan.value(result);
    if (planned.home)
      return enter(planned.home);
    if (lifetimes.isPlaced(result))
      return frame[Ref::value(result)];
    return memory.allocate(planned.type);
  }

  Buffer newResult(const Node &node) {
    const Tensor *result = node.results[0];
    return plan.value(result).allocatedBefore ? frame[Ref::value(result)] : provide(result);
  }

  Buffer enter(const bufinfer::Home &home) {
    const Buffer &base = frame[Ref::value(home.base)];
    return base.with(base.view.follow(home.steps, symbolValues()));
  }

  /// Gives each result its buffer, once the node has run.
  void finish(const Node &node, const Slots &made) {
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      const Tensor *result = node.results[i];
      const bufinfer::ValuePlan planned = plan.value(result);
      Buffer buffer = planned.forwardedOperand
                          ? frame[Ref::operand(&node, *planned.forwardedOperand)]
                          : made[i].buffer;
      if (planned.typeBeforeSaving) {
        const Buffer &unsaved = frame[{Ref::Kind::Unsaved, 0, result}] = buffer;
        memory.expectType(unsaved, planned.typeBeforeSaving);
        buffer = provide(result);
        memory.copy(unsaved, buffer);
      }
      define(result, buffer);
    }
    frame.receive(lifetimes.extraResults(&node), made);
  }

  void define(const Tensor *tensor, const Buffer &buffer) {
    memory.expectType(frame[Ref::value(tensor)] = buffer, plan.value(tensor).type);
  }

  Slots operandsOf(const Node &node) {
    Slots slots;
    for (std::uint32_t i = 0; i < node.operands.size(); ++i)
      slots.push_back(frame.slot(Ref::operand(&node, i)));
    for (const Ref &extra : lifetimes.extraOperands(&node))
      slots.push_back(frame.slot(extra));
    return slots;
  }

  // The ops on buffers.

  Buffer partOf(const Buffer &whole, const Node &node, const Tensors &parts, std::size_t part) {
    return whole.with(whole.view.slice(windowOf(node, parts, part), symbolValues()));
  }

  void insert(const Node &node, std::uint32_t part, const Slots &in, const Buffer &whole) {
    if (!plan.operand(&node, part).skipsCopy)
      memory.copy(in[part].buffer, partOf(whole, node, node.operands, part));
  }

  Slots execute(const Node &node, Slots in) {
    const std::int64_t position = counters[node.position.counter] + node.position.plus;
    const Buffer a = in.empty() ? Buffer() : in[0].buffer;
    const Buffer b = in.size() < 2 ? Buffer() : in[1].buffer;
    Buffer out;
    switch (node.op) {
    case Op::Constant:
      return {{constants.at(node.results[0])}};
    case Op::Ramp:
      memory.store(ramp(node.results[0]->shape, position), out = newResult(node));
      break;
    case Op::Transpose:
      return {{a.with(a.view.permute(node.dims))}};
    case Op::Broadcast:
      return {{a.with(a.view.broadcast(node.dims, node.results[0]->shape))}};
    case Op::Reshape:
      return {{a.with(a.view.reshape(node.results[0]->shape))}};
    case Op::Slice:
    case Op::Split:
      in.clear();
      for (std::size_t i = 0; i < node.results.size(); ++i)
        in.push_back({partOf(a, node, node.results, i)});
      return in;
    case Op::Concat:
      out = newResult(node);
      for (std::uint32_t i = 0; i < node.operands.size(); ++i)
        insert(node, i, in, out);
      break;
    case Op::Add:
      memory.fill(out = newResult(node),
                  [&](const Numbers &index) { return memory.at(a, index) + memory.at(b, index); });
      break;
    case Op::Accumulate: {
      Element sum = 0;
      memory.fill(out = a, [&](const Numbers &index) { return sum += memory.at(a, index); });
      break;
    }
    case Op::Update:
      insert(node, 0, in, out = b);
      break;
    case Op::Matmul:
      multiply(a, b, out = newResult(node));
      break;
    case Op::Move:
      memory.copy(a, out = newResult(node));
      break;
    case Op::Loop:
      for (std::int64_t i = 0; i < position; ++i)
        in = run(*node.blocks[0], i, in);
      return in;
    case Op::Branch:
      return run(*node.blocks[position % 2 == 0 ? 0 : 1], 0, {});
    case Op::Call:
      return Executor(compiled, memory, constants).run(*node.callee->body, position, in);
    case Op::Yield:
      break;
    }
    return {{out}};
  }

  /// The kernel looks at no strides: it takes each matrix to be column-major.
  void multiply(const Buffer &a, const Buffer &b, const Buffer &product) {
    const auto at = [&](const Buffer &matrix, std::int64_t row, std::int64_t column) -> Element & {
      return memory.at(matrix.with({0, {1}, {1}}), {row + column * matrix.view.sizes[0]});
    };
    forEachIndex(product.view.sizes, [&](const Numbers &index) {
      Element sum = 0;
      for (std::int64_t k = 0; k < a.view.sizes[1]; ++k)
        sum += at(a, index[0], k) * at(b, k, index[1]);
      at(product, index[0], index[1]) = sum;
    });
  }

  const Compiled &compiled;
  const bufinfer::Plan &plan;
  const bufinfer::Lifetimes &lifetimes;
  Memory &memory;
  const Constants &constants;
  Frame frame;
  std::map<const Block *, std::int64_t> counters;
};

struct Outcome {
  Arrays results;
  /// Without the arguments and constants. What is still held at the end has leaked.
  Traffic traffic;
  std::string fault; ///< Empty if all went well.
};

/// The entry borrows its arguments, and its caller owns its results.
inline Outcome execute(const Compiled &compiled, std::int64_t counter, const Arrays &arguments) {
  Memory memory;
  const auto lend = [&](const Tensor *tensor, const Array &array) {
    const Buffer buffer = memory.allocate(compiled.plan.value(tensor).type);
    memory.store(array, buffer);
    return buffer;
  };
  Constants constants;
  for (const Node &node : compiled.program->nodes)
    if (node.op == Op::Constant)
      constants[node.results[0]] =
          lend(node.results[0], ramp(node.results[0]->shape, node.position.plus));
  const Block &entry = *compiled.program->functions.back().body;
  Slots lent;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    lent.push_back({lend(entry.arguments[i], arguments[i])});
  memory.traffic = {};

  Arrays results;
  for (const Slot &result : Executor(compiled, memory, constants).run(entry, counter, lent)) {
    results.push_back(memory.load(result.buffer));
    memory.free(result.buffer);
  }
  const Traffic traffic = memory.traffic;
  for (const Slot &argument : lent)
    memory.free(argument.buffer);
  for (const auto &[tensor, buffer] : constants)
    memory.free(buffer);
  return {results, traffic, memory.fault};
}

} // namespace toy
