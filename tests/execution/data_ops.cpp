// What the ops on data do. An op on tensors and its counterpart on memrefs share one entry.
#include "execution/operands.hpp"

namespace execution {

namespace {

// Scalars.

using Bits = std::uint64_t;

Word wrap(Bits bits, Type type) {
  if (type.isBool())
    return Word(bits & 1U);
  return type.width() == 32 ? std::int32_t(bits) : Word(bits);
}

template <auto Compute> void binary(Machine &m, Op op, const Words &in) {
  const bool undefined = in[0] == kPoison || in[1] == kPoison;
  m.define(op.result(),
           undefined ? kPoison : wrap(Compute(Bits(in[0]), Bits(in[1])), op.result().type()));
}

Bits remainder(Bits a, Bits b) {
  require(b != 0, "divides by zero");
  return a % b;
}

void indexCast(Machine &m, Op op, const Words &in) {
  const Type type = op.result().type();
  const auto convert = [&](Word word) {
    return word == kPoison ? kPoison : wrap(Bits(word), type.elementOrSelf());
  };
  if (!type.isShaped())
    return m.define(op.result(), convert(in[0]));
  const Buffer made = m.allocate(m.buffer(in[0]));
  m.fill(made, [&](const Point &at) { return convert(m.load(m.buffer(in[0]), at)); });
  m.define(op.result(), made);
}

void compare(Machine &m, Op op, const Words &in) {
  const Word a = known(in[0]);
  const Word b = known(in[1]);
  const std::array answers{a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  const auto predicate = std::size_t(op.attr("predicate").integer());
  require(predicate < answers.size(), "has an unsigned predicate");
  m.define(op.result(), answers[predicate] ? 1 : 0);
}

void print(Machine &m, Op op, const Words &in) {
  std::string &out = m.outcome.printed;
  if (!op.operand(0).type().isShaped()) {
    out += std::to_string(known(in[0])) + '\n';
    return;
  }
  const Buffer &vector = m.buffer(in[0]);
  vector.forEach([&](const Point &at) {
    out += at == Point{} ? "" : ", ";
    for (std::size_t dim = vector.rank; dim > 0 && at[dim - 1] == 0; --dim)
      out += "( ";
    out += std::to_string(known(m.load(vector, at)));
    for (std::size_t dim = vector.rank; dim > 0 && at[dim - 1] + 1 == vector.sizes[dim - 1]; --dim)
      out += " )";
  });
  out += '\n';
}

// New buffers.

void constant(Machine &m, Op op, const Words & /*in*/) {
  const Type type = op.result().type();
  const Attribute value = op.attr("value");
  m.define(op.result(), type.isShaped() ? m.keep(readOnly(withElements(m, op, numbersIn(value))))
                                        : wrap(Bits(value.integer()), type));
}

void allocate(Machine &m, Op op, const Words &in) {
  const bool copies = op.operand(0).type().isTensor();
  m.define(op.result(), copies ? m.duplicate(m.buffer(in[0])) : allocateResult(m, op, in));
}

void splat(Machine &m, Op op, const Words &in) {
  const Buffer made = allocateResult(m, op, in, 1);
  m.fill(made, [&](const Point &) { return in[0]; });
  m.define(op.result(), made);
}

Word yieldedAt(Machine &m, Op op, const Point &at) {
  return m.run(op.region(), {at.begin(), at.end()})[0];
}

void generate(Machine &m, Op op, const Words &in) {
  const Buffer made = allocateResult(m, op, in);
  m.fill(made, [&](const Point &at) { return yieldedAt(m, op, at); });
  m.define(op.result(), made);
}

/// The part of `whole` that starts at `corner`.
Buffer block(const Buffer &whole, const Point &corner, const Extent &shape) {
  return {shape, whole.allocation, shape.count() == 0 ? 0 : whole.position(corner), whole.strides};
}

void pad(Machine &m, Op op, const Words &in) {
  const Buffer &source = m.buffer(in[0]);
  std::size_t next = 1;
  const Extent low = resolve(op.attr("static_low").ints(), in, next);
  Extent shape = resolve(op.attr("static_high").ints(), in, next);
  for (std::size_t dim = 0; dim < shape.rank; ++dim)
    shape.sizes[dim] += low.sizes[dim] + source.sizes[dim];
  const Buffer made = m.allocate(shape);
  m.fill(made, [&](const Point &at) { return yieldedAt(m, op, at); });
  m.copy(source, block(made, low.sizes, source));
  m.define(op.result(), made);
}

void concat(Machine &m, Op op, const Words &in) {
  const auto along = std::size_t(op.attr("dim").integer());
  Extent shape = m.buffer(in[0]).extent();
  for (const Word input : part(in, 1))
    shape.sizes[along] += m.buffer(input).sizes[along];
  const Buffer made = m.allocate(shape);
  Point corner{};
  for (const Word input : in) {
    m.copy(m.buffer(input), block(made, corner, m.buffer(input)));
    corner[along] += m.buffer(input).sizes[along];
  }
  m.define(op.result(), made);
}

// Views.

void slice(Machine &m, Op op, const Words &in) {
  m.define(op.result(), window(op, in, 1, m.buffer(in[0]), op.result().type()));
}

void defineReshaped(Machine &m, Op op, const Buffer &source, const Extent &shape) {
  std::optional<Buffer> view = source.reshaped(shape);
  if (!view && op.result().type().isTensor())
    view = m.duplicate(source).reshaped(shape);
  if (!view)
    throw Fault{"merges dimensions that are not contiguous"};
  m.define(op.result(), *view);
}

void collapse(Machine &m, Op op, const Words &in) {
  Extent shape;
  for (const Attribute group : op.attr("reassociation").elements()) {
    Word size = 1;
    for (const Attribute dim : group.elements())
      size *= m.buffer(in[0]).sizes[std::size_t(dim.integer())];
    shape.add(size);
  }
  defineReshaped(m, op, m.buffer(in[0]), shape);
}

void expand(Machine &m, Op op, const Words &in) {
  std::size_t next = 1;
  defineReshaped(m, op, m.buffer(in[0]), resolve(op.attr("static_output_shape").ints(), in, next));
}

void reshape(Machine &m, Op op, const Words &in) {
  Extent shape;
  m.buffer(in[1]).forEach([&](const Point &at) { shape.add(m.load(m.buffer(in[1]), at)); });
  defineReshaped(m, op, m.buffer(in[0]), shape);
}

void cast(Machine &m, Op op, const Words &in) { m.define(op.result(), in[0]); }

// Reads and writes.

void dim(Machine &m, Op op, const Words &in) {
  require(in[1] >= 0 && std::cmp_less(in[1], m.buffer(in[0]).rank), "goes out of bounds");
  m.define(op.result(), m.buffer(in[0]).sizes[std::size_t(in[1])]);
}

void rank(Machine &m, Op op, const Words &in) { m.define(op.result(), Word(m.buffer(in[0]).rank)); }

void load(Machine &m, Op op, const Words &in) {
  m.define(op.result(), m.load(m.buffer(in[0]), pointAt(in, 1, in.size() - 1)));
}

void store(Machine &m, Op op, const Words &in) {
  const Word to = m.destination(op, in, 1);
  m.store(m.buffer(to), pointAt(in, 2, in.size() - 2), in[0]);
  m.define(op.results(), {to});
}

void insertSlice(Machine &m, Op op, const Words &in) {
  const Word whole = m.destination(op, in, 1);
  copyIntoWindow(m, op, in, whole);
  m.define(op.result(), whole);
}

/// Visits the elements that a transfer moves, with the vector on the buffer's last dimensions.
template <class Visit>
void transfer(const Buffer &vector, const Buffer &whole, const Point &corner, const Visit &visit) {
  vector.forEach([&](const Point &lane) {
    Point at = corner;
    bool inside = true;
    for (std::size_t i = 0, dim = whole.rank - vector.rank; dim < whole.rank; ++i, ++dim) {
      at[dim] += lane[i];
      inside = inside && at[dim] < whole.sizes[dim];
    }
    if (inside)
      visit(lane, at);
  });
}

void transferRead(Machine &m, Op op, const Words &in) {
  const Buffer &from = m.buffer(in[0]);
  const Buffer vector = withElements(m, op, {in[1 + from.rank]});
  transfer(vector, from, pointAt(in, 1, from.rank),
           [&](const Point &lane, const Point &at) { m.store(vector, lane, m.load(from, at)); });
  m.define(op.result(), vector);
}

void transferWrite(Machine &m, Op op, const Words &in) {
  const Word word = m.destination(op, in, 1);
  const Buffer &vector = m.buffer(in[0]);
  const Buffer &to = m.buffer(word);
  transfer(vector, to, pointAt(in, 2, to.rank),
           [&](const Point &lane, const Point &at) { m.store(to, at, m.load(vector, lane)); });
  m.define(op.results(), {word});
}

// Structured ops.

/// One index into an operand: a loop, or else an expression of the loops.
struct Subscript {
  std::size_t loop = 0;
  AffineExpr expression{};
};
using Subscripts = std::vector<Subscript>;

/// At each point of the loops: loads from all operands, and stores what `body` makes of that.
template <class Body>
void structured(Machine &m, Op op, Words in, const std::vector<Subscripts> &maps,
                const Body &body) {
  const std::size_t firstOutput =
      in.size() - (op.name() == "linalg.generic" ? op.group(1).size() : 1);
  for (std::size_t i = firstOutput; i < in.size(); ++i)
    in[i] = m.destination(op, in, i);
  Extent loops{0, {-1, -1, -1, -1}};
  for (std::size_t i = 0; i < in.size(); ++i)
    for (std::size_t dim = 0; dim < maps[i].size(); ++dim)
      if (const auto &[loop, expression] = maps[i][dim]; !expression) {
        const Word size = m.buffer(in[i]).sizes[dim];
        require(loops.sizes.at(loop) < 0 || loops.sizes[loop] == size, "has unequal sizes");
        loops.sizes[loop] = size;
        loops.rank = std::max(loops.rank, loop + 1);
      }
  const Point outer = m.iteration;
  std::vector<Point> places(in.size());
  Words elements;
  loops.forEach([&](const Point &at) {
    m.iteration = at;
    elements = in;
    for (std::size_t i = 0; i < in.size(); ++i) {
      for (std::size_t dim = 0; dim < maps[i].size(); ++dim) {
        const auto &[loop, expression] = maps[i][dim];
        places[i][dim] = expression ? evaluate(expression, at.data()) : at[loop];
      }
      if (op.operand(i).type().isShaped())
        elements[i] = m.load(m.buffer(in[i]), places[i]);
    }
    body(elements);
    for (std::size_t i = firstOutput; i < in.size(); ++i)
      m.store(m.buffer(in[i]), places[i], elements[i - firstOutput]);
  });
  m.iteration = outer;
  m.define(op.results(), part(in, firstOutput));
}

void generic(Machine &m, Op op, const Words &in) {
  std::vector<Subscripts> maps;
  for (const Attribute map : op.attr("indexing_maps").elements()) {
    maps.emplace_back();
    for (const AffineExpr e : map.results())
      maps.back().push_back(e.is(Kind::Dim) ? Subscript{std::size_t(e.value())} : Subscript{0, e});
  }
  structured(m, op, in, maps, [&](Words &all) { all = m.run(op.region(), std::move(all)); });
}

/// `fill`, `copy` and `transpose`: the output gets the input's elements.
void assign(Machine &m, Op op, const Words &in) {
  Subscripts from(op.operand(0).type().rank());
  Subscripts to(op.operand(1).type().rank());
  const Ints permutation = op.attr("permutation").ints();
  for (std::size_t dim = 0; dim < to.size(); ++dim) {
    to[dim].loop = dim;
    if (!from.empty())
      from[permutation.empty() ? dim : std::size_t(permutation[dim])].loop = dim;
  }
  structured(m, op, in, {from, to}, [](Words &) {});
}

void matmul(Machine &m, Op op, const Words &in) {
  const Subscript row{0};
  const Subscript column{1};
  const Subscript inner{2};
  structured(m, op, in, {{row, inner}, {inner, column}, {row, column}}, [&](Words &all) {
    const bool undefined = std::find(all.begin(), all.end(), kPoison) != all.end();
    all[0] = undefined
                 ? kPoison
                 : wrap(Bits(all[0]) * Bits(all[1]) + Bits(all[2]), op.operand(2).type().element());
  });
}

} // namespace

OpTable dataOps() {
  return {
      {"affine.apply",
       [](Machine &m, Op op, const Words &in) {
         m.define(op.result(), evaluate(op.attr("map").results()[0], in.data()));
       }},
      {"arith.addi", binary<std::plus<>{}>},
      {"arith.andi", binary<std::bit_and<>{}>},
      {"arith.cmpi", compare},
      {"arith.constant", constant},
      {"arith.index_cast", indexCast},
      {"arith.maxsi", binary<[](Bits a, Bits b) { return Word(b) < Word(a) ? a : b; }>},
      {"arith.minsi", binary<[](Bits a, Bits b) { return Word(a) < Word(b) ? a : b; }>},
      {"arith.muli", binary<std::multiplies<>{}>},
      {"arith.ori", binary<std::bit_or<>{}>},
      {"arith.remui", binary<remainder>},
      {"arith.select",
       [](Machine &m, Op op, const Words &in) { m.define(op.result(), in[known(in[0]) ? 1 : 2]); }},
      {"arith.subi", binary<std::minus<>{}>},
      {"arith.xori", binary<std::bit_xor<>{}>},
      {"bufferization.alloc_tensor", allocate},
      {"linalg.copy", assign},
      {"linalg.fill", assign},
      {"linalg.generic", generic},
      {"linalg.index",
       [](Machine &m, Op op, const Words &) {
         m.define(op.result(), m.iteration.at(std::size_t(op.attr("dim").integer())));
       }},
      {"linalg.matmul", matmul},
      {"linalg.transpose", assign},
      {"memref.cast", cast},
      {"memref.collapse_shape", collapse},
      {"memref.copy",
       [](Machine &m, Op, const Words &in) { m.copy(m.buffer(in[0]), m.buffer(in[1])); }},
      {"memref.dim", dim},
      {"memref.expand_shape", expand},
      {"memref.load", load},
      {"memref.memory_space_cast", cast},
      {"memref.rank", rank},
      {"memref.reshape", reshape},
      {"memref.store", store},
      {"memref.subview", slice},
      {"tensor.cast", cast},
      {"tensor.collapse_shape", collapse},
      {"tensor.concat", concat},
      {"tensor.dim", dim},
      {"tensor.empty", allocate},
      {"tensor.expand_shape", expand},
      {"tensor.extract", load},
      {"tensor.extract_slice", slice},
      {"tensor.from_elements",
       [](Machine &m, Op op, const Words &in) { m.define(op.result(), withElements(m, op, in)); }},
      {"tensor.generate", generate},
      {"tensor.insert", store},
      {"tensor.insert_slice", insertSlice},
      {"tensor.pad", pad},
      {"tensor.rank", rank},
      {"tensor.reshape", reshape},
      {"tensor.splat", splat},
      {"vector.print", print},
      {"vector.transfer_read", transferRead},
      {"vector.transfer_write", transferWrite},
  };
}

} // namespace execution
