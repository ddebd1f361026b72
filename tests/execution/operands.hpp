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

/// As `resolve`, for numbers that may be negative or large.
inline Point resolveSigned(Ints numbers, const Words &in, std::size_t &next) {
  Point all{};
  for (std::size_t i = 0; i < numbers.size(); ++i)
    all.at(i) = numbers[i] == kDynamic ? known(in[next++]) : numbers[i];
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

/// A new buffer for the op's result. The elements repeat if they are too few.
inline Buffer withElements(Machine &m, Op op, const Words &elements) {
  const Buffer made = allocateResult(m, op);
  std::size_t next = 0;
  require(!elements.empty(), "has no elements");
  m.fill(made, [&](const Point &) { return elements[next++ % elements.size()]; });
  return made;
}

inline Buffer readOnly(Buffer buffer) {
  buffer.allocation.readOnly = true;
  return buffer;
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
  const Point steps = resolveSigned(op.attr("static_strides").ints(), in, next);
  Buffer view{{}, whole.allocation, whole.offset};
  for (std::size_t dim = 0; dim < whole.rank; ++dim) {
    const Word last = offsets[dim] + (sizes[dim] - 1) * steps[dim];
    require(sizes[dim] == 0 || (last >= 0 && std::max(offsets[dim], last) < whole.sizes[dim]),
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
