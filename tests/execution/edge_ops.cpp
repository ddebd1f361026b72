// What happens at the edges of a program on tensors: where it meets memrefs, and where it calls
// what the library cannot see into. The latter do the worst that the library has to expect.
#include "execution/operands.hpp"

namespace execution {

namespace {

void toTensor(Machine &m, Op op, const Words &in) {
  if (m.setup.bufferized)
    return m.define(op.result(), in[0]);
  Buffer snapshot = m.duplicate(m.buffer(in[0]));
  if (op.attr("writable"))
    snapshot.allocation.home = in[0];
  m.define(op.result(), snapshot);
}

/// A copy that has the layout of `type`. Its dynamic strides step past all that the static ones
/// reach.
Buffer copyAs(Machine &m, const Buffer &source, bufinfer::MemRefType type) {
  if (!type.isRanked() || type.isIdentity() || !type.hasStrides())
    return m.duplicate(source);
  Buffer copy{source.extent(), {}, type.offset() == bufinfer::kDynamic ? 0 : type.offset()};
  Word reach = 1;
  for (const bool isDynamic : {false, true})
    for (std::size_t dim = source.rank; dim-- > 0;)
      if (const Word stride = type.strides()[dim]; (stride == bufinfer::kDynamic) == isDynamic) {
        copy.strides[dim] = isDynamic ? reach : stride;
        reach = std::max(reach, copy.strides[dim] * source.sizes[dim]);
      }
  copy.allocation = m.allocate({1, {copy.offset + reach}}).allocation;
  m.copy(source, copy);
  return copy;
}

void toBuffer(Machine &m, Op op, const Words &in) {
  const Buffer &source = m.buffer(in[0]);
  const Buffer buffer =
      m.setup.bufferized ? source : copyAs(m, source, op.result().type().asMemRef());
  m.define(op.result(), op.attr("read_only") ? readOnly(buffer) : buffer);
}

/// Into a view of a writable `to_tensor`, it also writes the memref. The tensor keeps its value.
void materialize(Machine &m, Op op, const Words &in) {
  const Buffer &source = m.buffer(in[0]);
  const Buffer &dest = m.buffer(in[1]);
  const Word written = m.destination(op, in, 1);
  m.copy(source, m.buffer(written));
  if (const std::optional<Word> home = dest.allocation.home) {
    const Buffer &memref = m.buffer(*home);
    dest.forEach([&](const Point &at) {
      m.store(memref, memref.pointNumber(dest.position(at)), m.load(source, at));
    });
  }
  m.define(op.results(), {written});
}

Word mixed(Word a, Word b) {
  return a == kPoison || b == kPoison ? kPoison : (a % 1009 * 31 + b % 1009) % 1009;
}

/// A small number that depends on every element of all `buffers`.
Word digestOf(Machine &m, const Words &buffers) {
  Word digest = 1;
  for (const Word word : buffers)
    m.buffer(word).forEach(
        [&](const Point &at) { digest = mixed(digest, m.load(m.buffer(word), at)); });
  return digest;
}

/// A new tensor like its first operand, computed from all operands.
void foreignMix(Machine &m, Op op, const Words &in) {
  const Word digest = digestOf(m, in);
  const Buffer made = m.allocate(m.buffer(in[0]));
  m.fill(made, [&](const Point &at) { return mixed(digest, m.load(m.buffer(in[0]), at)); });
  m.define(op.result(), readOnly(made));
}

/// Its last operand, in the same buffer.
void foreignView(Machine &m, Op op, const Words &in) {
  m.define(op.result(), readOnly(m.buffer(in.back())));
}

} // namespace

/// All arguments are tensors or memrefs. It reads them, and then changes every element of each that
/// is not marked as only read. A scalar result depends on all that it read; any other result is the
/// argument at the same position.
Words runDeclaration(Machine &m, Function function, const Words &arguments) {
  const Word digest = digestOf(m, arguments);
  Words changed = arguments;
  for (std::size_t i = 0; i < changed.size(); ++i) {
    if (function.argumentAttr(i, "bufferization.access").text() == "read")
      continue;
    if (function.type().inputs()[i].isTensor())
      changed[i] = m.keep(m.duplicate(m.buffer(changed[i])));
    const Buffer &buffer = m.buffer(changed[i]);
    m.fill(buffer, [&](const Point &at) { return mixed(digest, m.load(buffer, at)); });
  }
  Words results;
  for (const Type type : function.type().results()) {
    Word result = type.isShaped() ? changed.at(results.size()) : digest;
    if (type.isMemRef() && m.setup.frees) {
      result = m.keep(m.duplicate(m.buffer(result)));
      m.lifetimeOf(m.buffer(result)) = Lifetime::Heap;
    }
    results.push_back(result);
  }
  return results;
}

OpTable edgeOps() {
  return {
      {"bufferization.materialize_in_destination", materialize},
      {"bufferization.to_buffer", toBuffer},
      {"bufferization.to_tensor", toTensor},
      {"foreign.mix", foreignMix},
      {"foreign.view", foreignView},
  };
}

} // namespace execution
