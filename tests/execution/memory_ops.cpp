// What the ops do that allocate, free and take apart memrefs.
#include "execution/operands.hpp"

namespace execution {

namespace {

template <Lifetime Where> void allocateIn(Machine &m, Op op, const Words &in) {
  const Buffer made = allocateResult(m, op, in);
  m.lifetimeOf(made) = Where;
  m.define(op.result(), made);
}

void getGlobal(Machine &m, Op op, const Words & /*in*/) {
  const Op global = m.symbol(op.attr("name").text());
  for (const auto &[other, word] : m.globals)
    if (other == global)
      return m.define(op.result(), word);
  const Words elements = numbersIn(global.attr("initial_value"));
  const Buffer made = elements.empty() ? allocateResult(m, op) : withElements(m, op, elements);
  m.globals.emplace_back(global, m.keep(global.attr("constant") ? readOnly(made) : made));
  m.define(op.result(), m.globals.back().second);
}

/// A row-major buffer in a part of a buffer of bytes.
void viewOfBytes(Machine &m, Op op, const Words &in) {
  const Buffer &bytes = m.buffer(in[0]);
  const Type element = op.result().type().element();
  const Word width = element.is(Kind::Integer) ? (element.width() + 7) / 8 : 8;
  const Word shift = known(in[1]);
  std::size_t next = 2;
  Buffer view = rowMajor(resolve(op.result().type().shape(), in, next), bytes.allocation);
  require(shift >= 0 && shift + view.count() * width <= bytes.count(), "goes out of bounds");
  require(shift % width == 0, "is not aligned");
  view.allocation.base += shift;
  view.allocation.capacity = view.count();
  view.allocation.cellsPerElement = width;
  m.define(op.result(), view);
}

void reinterpretCast(Machine &m, Op op, const Words &in) {
  std::size_t next = 1;
  const Word offset = resolveSigned(op.attr("static_offsets").ints(), in, next)[0];
  const Extent shape = resolve(op.attr("static_sizes").ints(), in, next);
  const Point strides = resolveSigned(op.attr("static_strides").ints(), in, next);
  m.define(op.result(), Buffer{shape, m.buffer(in[0]).allocation, offset, strides});
}

void stridedMetadata(Machine &m, Op op, const Words &in) {
  const Buffer &source = m.buffer(in[0]);
  Words results{m.keep(Buffer{{}, source.allocation}), source.offset};
  for (const Point &numbers : {source.sizes, source.strides})
    results.insert(results.end(), numbers.begin(), numbers.begin() + std::ptrdiff_t(source.rank));
  m.define(op.results(), results);
}

/// Pointers can only be compared. None is null.
void alignedPointer(Machine &m, Op op, const Words &in) {
  m.define(op.result(), m.buffer(in[0]).allocation.base + 1);
}

} // namespace

OpTable memoryOps() {
  return {
      {"memref.alloc", allocateIn<Lifetime::Heap>},
      {"memref.alloca", allocateIn<Lifetime::Stack>},
      {"memref.dealloc", [](Machine &m, Op, const Words &in) { m.free(m.buffer(in[0])); }},
      {"memref.extract_aligned_pointer_as_index", alignedPointer},
      {"memref.extract_strided_metadata", stridedMetadata},
      {"memref.get_global", getGlobal},
      {"memref.reinterpret_cast", reinterpretCast},
      {"memref.view", viewOfBytes},
  };
}

} // namespace execution
