#include "execution/machine.hpp"

namespace execution {

using namespace bufinfer;

namespace {

constexpr std::uint64_t kMaxSteps = 2'000'000;
constexpr unsigned kMaxCallDepth = 64;
constexpr std::size_t kPairsPerMemRef = 16;

Semantics semanticsOf(std::string_view name) {
  static const OpTable table = [] {
    OpTable all = dataOps();
    all.merge(controlOps());
    all.merge(memoryOps());
    all.merge(edgeOps());
    return all;
  }();
  const auto found = table.find(name);
  require(found != table.end(), "is not known to the interpreter");
  return found->second;
}

std::string describe(const Buffer &buffer) {
  std::string text = "offset " + std::to_string(buffer.offset);
  for (std::size_t dim = 0; dim < buffer.rank; ++dim)
    text += detail::concat({", size ", buffer.sizes[dim], " by ", buffer.strides[dim]});
  return text;
}

} // namespace

bool conforms(const Buffer &buffer, Type type) {
  if (!type.isRanked())
    return true;
  const MemRefType memref = type.asMemRef();
  bool holds = type.rank() == buffer.rank &&
               (!memref || memref.offset() == kDynamic || memref.offset() == buffer.offset);
  Word plain = 1;
  for (std::size_t dim = buffer.rank; holds && dim-- > 0; plain *= buffer.sizes[dim]) {
    holds = type.shape()[dim] == kDynamic || type.shape()[dim] == buffer.sizes[dim];
    if (memref && memref.isIdentity())
      holds = holds && buffer.steps(dim, plain);
    else if (memref && memref.strides()[dim] != kDynamic)
      holds = holds && buffer.steps(dim, memref.strides()[dim]);
  }
  return holds;
}

Machine::Machine(const Module &module, const Setup &setup)
    : setup(setup), threadOrder(setup.threadOrder), semantics(module.storage().ops.size()),
      frame(module.storage().values.size()) {
  const Op first = module.body().front();
  for (const Op op : (first.name() == "builtin.module" ? first.body() : module.body()).ops())
    symbols.emplace_back(op.attr("sym_name").text(), op);
}

Outcome Machine::runMain() {
  try {
    call("main", {});
    if (setup.frees && numOnHeap() != 0)
      outcome.fault = detail::concat({"@main leaks ", numOnHeap(), " of its buffers"});
  } catch (const Fault &fault) {
    outcome.fault = detail::concat(
        {"line ", current.location().line, ": ", current.name(), " ", fault.message});
  }
  return outcome;
}

void Machine::define(Value value, Word word) {
  frame[value.id().index] = word;
  const Type type = value.type();
  if (type.isShaped() && !conforms(buffer(word), type))
    throw Fault{detail::concat({"gives ", value.name(), " : ", type, " ", describe(buffer(word))})};
  if (!setup.onPair || !type.isMemRef())
    return;
  for (std::size_t i = scope.size() - std::min(scope.size(), kPairsPerMemRef); i < scope.size();
       ++i)
    if (const Buffer &other = buffer(valueOf(scope[i]));
        other.allocation.id == buffer(word).allocation.id)
      setup.onPair(scope[i], other, value, buffer(word));
  scope.push_back(value);
}

void Machine::define(ValueRange values, const Words &words) {
  for (std::uint32_t i = 0; i < values.size(); ++i)
    define(values[i], words[i]);
}

Words Machine::operandsOf(Op op) {
  current = op;
  Words words(op.operands().size());
  for (std::uint32_t i = 0; i < words.size(); ++i)
    words[i] = valueOf(op.operand(i));
  return words;
}

Word Machine::destination(Op op, const Words &operands, std::size_t index) {
  const Word given = operands[index];
  return op.operand(index).type().isTensor() ? keep(duplicate(buffer(given))) : given;
}

void Machine::execute(Op op, const Words &operands) {
  Semantics &known = semantics[op.id().index];
  if (!known)
    known = semanticsOf(op.name());
  known(*this, op, operands);
}

Words Machine::run(Region region, Words arguments) {
  const Op parent = current;
  const std::size_t outer = scope.size();
  std::size_t dominating = outer;
  for (Block block = region.entry(); block;) {
    define(block.arguments(), arguments);
    for (const Op op : block.ops()) {
      require(++steps < kMaxSteps, "does not end");
      arguments = operandsOf(op);
      if (op.next() || op.numSuccessors() != 0)
        execute(op, arguments);
    }
    if (block.terminator().numSuccessors() == 0)
      break;
    if (block.isEntry())
      dominating = scope.size();
    scope.resize(dominating);
    block = target;
    arguments = targetArguments;
  }
  scope.resize(outer);
  current = parent;
  return arguments;
}

Op Machine::symbol(std::string_view name) const {
  for (const auto &[known, op] : symbols)
    if (known == name)
      return op;
  throw Fault{"finds no @" + std::string(name)};
}

Words Machine::call(std::string_view name, const Words &arguments) {
  const Op function = symbol(name);
  if (!function.body())
    return runDeclaration(*this, Function(function), arguments);
  require(++depth < kMaxCallDepth, "recurses without end");
  Words callerFrame = std::exchange(frame, Words(frame.size()));
  std::vector<Value> callerScope = std::exchange(scope, {});
  const std::size_t firstAllocation = numAllocations();
  Words results = run(function.region(), arguments);
  popStack(firstAllocation);
  frame = std::move(callerFrame);
  scope = std::move(callerScope);
  --depth;
  return results;
}

Outcome run(const Module &module, const Setup &setup) { return Machine(module, setup).runMain(); }

} // namespace execution
