// How the interpreter's ops read their operands and attributes.
#pragma once

#include "execution/machine.hpp"

#include <charconv>

namespace execution {

using namespace bufinfer;

inline Word known(Word word) {
  require(word != kPoison, "depends on undefined contents");
  return word;
}

inline Words part(const Words &words, std::size_t first, std::size_t size = kNone) {
  const auto begin = words.begin() + std::ptrdiff_t(first);
  return {begin, begin + std::ptrdiff_t(std::min(size, words.size() - first))};
}

inline Point pointAt(const Words &in, std::size_t first, std::size_t rank) {
  Point at{};
  for (std::size_t dim = 0; dim < rank; ++dim)
    at[dim] = known(in[first + dim]);
  return at;
}

/// `numbers`, with the operands from `next` on in place of the dynamic ones.
inline Extent resolve(Ints numbers, const Words &in, std::size_t &next) {
  Extent all;
  for (const Word number : numbers)
    all.add(number == kDynamic ? in[next++] : number);
  return all;
}

inline Buffer allocateResult(Machine &m, Op op, const Words &in = {}, std::size_t firstSize = 0) {
  return m.allocate(resolve(op.result().type().shape(), in, firstSize));
}

/// All integers in the text of an attribute, from the first `start` on.
inline Words numbersIn(Attribute attribute, char start = '<') {
  const std::string_view text = attribute.text();
  Words numbers;
  for (std::size_t at = text.find(start); at < text.size(); ++at) {
    Word number = 0;
    const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), number);
    if (error == std::errc()) {
      numbers.push_back(number);
      at = std::size_t(end - text.data());
    }
  }
  return numbers;
}

inline Word evaluate(AffineExpr e, const Word *dims) {
  if (e.is(Kind::Constant) || e.is(Kind::Dim))
    return e.is(Kind::Dim) ? dims[e.value()] : e.value();
  require(e.is(Kind::Add) || e.is(Kind::Mul), "has an affine map that is not linear in its dims");
  const Word left = evaluate(e.left(), dims);
  return e.is(Kind::Add) ? left + evaluate(e.right(), dims) : left * evaluate(e.right(), dims);
}

/// The op's window of `whole`, without the unit dimensions that `type` drops.
inline Buffer window(Op op, const Words &in, std::size_t next, const Buffer &whole, Type type) {
  const Ints staticSizes = op.attr("static_sizes").ints();
  const Point offsets = resolve(op.attr("static_offsets").ints(), in, next).sizes;
  const Point sizes = resolve(staticSizes, in, next).sizes;
  const Point steps = resolve(op.attr("static_strides").ints(), in, next).sizes;
  Buffer view{{}, whole.allocation, whole.offset};
  for (std::size_t dim = 0; dim < whole.rank; ++dim) {
    require(sizes[dim] == 0 || offsets[dim] + (sizes[dim] - 1) * steps[dim] < whole.sizes[dim],
            "goes out of bounds");
    view.offset += offsets[dim] * whole.strides[dim];
    if (view.rank < type.rank() && type.shape()[view.rank] == staticSizes[dim]) {
      view.add(sizes[dim]);
      view.strides[view.rank - 1] = steps[dim] * whole.strides[dim];
    }
  }
  return view;
}

inline void copyIntoWindow(Machine &m, Op op, const Words &in, Word whole) {
  const Buffer to = window(op, in, 2, m.buffer(whole), op.operand(0).type());
  if (!to.isSameAs(m.buffer(in[0])))
    m.copy(m.buffer(in[0]), to);
}

} // namespace execution
