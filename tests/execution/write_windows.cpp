// How the generator writes windows whose overlap takes arithmetic to tell: rows that move with a
// loop, rows at one index plus a constant, and strides that are zero or negative.
#include "execution/program_writer.hpp"

namespace execution {

/// `height` rows from `offset` on. With `flat`, a single row loses its unit dimension.
Window ProgramWriter::rowsAt(Shape shape, const Text &offset, int height, bool flat) {
  shape[0] = {height};
  Window window{Texts(shape.size(), "0"), sizesOf(shape), Texts(shape.size(), "1"), shape};
  window.offsets[0] = offset;
  if (flat && height == 1 && shape.size() > 1)
    window.shape.erase(window.shape.begin());
  return window;
}

Text ProgramWriter::plus(const Text &index, int number) {
  if (number == 0 && random.chance(80))
    return index;
  if (random.chance(30))
    return value("affine.apply affine_map<(d0) -> (d0 + $)>($)", {number, index});
  if (random.chance(20))
    return value("arith.subi $, $ : index", {index, constant(-number)});
  return value("arith.addi $, $ : index", {index, constant(number)});
}

/// A loop that carries `init`, and whose counter stays below `bound`.
Tensor ProgramWriter::rowLoop(const Tensor &init, int bound, int step,
                              const std::function<Tensor(const Text &, const Tensor &)> &write) {
  if (place.repeats > 8)
    bound = std::min(bound, 2);
  const Tensor carried = fresh(init.shape);
  Tensor result = named(init);
  const Text row = newName();
  line("$ = scf.for $ = $ to $ step $ iter_args($ = $) -> ($) {",
       {result.name, row, constant(0), exactly(bound), constant(step), carried.name, init.name,
        init.type()});
  region((bound + step - 1) / step, false, [&] {
    body.scope.indices.push_back({row, bound - 1});
    body.scope.scalars.push_back(value("arith.index_cast $ : index to i32", {row}));
    line("scf.yield $", {write(row, carried).typed()});
  });
  line("}");
  return result;
}

/// The two rows may be the same one.
Tensor ProgramWriter::swapRows(const Tensor &dest) {
  const int rows = dest.shape[0].size;
  if (!dest.defined || rows < 2)
    return assembled(dest);
  return rowLoop(dest, rows - 1, 1, [&](const Text &row, const Tensor &carried) {
    const bool flat = random.chance(50);
    const Window here = rowsAt(dest.shape, row, 1, flat);
    const Window there =
        rowsAt(dest.shape, random.chance(40) ? plus(row, 1) : indexBelow(rows), 1, flat);
    Tensors parts{slice(carried, here), slice(carried, there)};
    for (Tensor &part : parts)
      if (random.chance(20))
        part = update(part);
    return insertSlice(parts[1], insertSlice(parts[0], carried, there), here);
  });
}

/// Updates rows from others nearby, which may overlap them. All start at one index plus a constant.
Tensor ProgramWriter::neighbours(const Tensor &dest) {
  const int rows = dest.shape[0].size;
  if (!dest.defined || rows < 2)
    return consumed(dest);
  const int height = rows > 2 && random.chance(40) ? 2 : 1;
  const int reach = random.between(1, std::min(2, rows - height));
  const auto write = [&](const Text &index, const Tensor &whole) {
    const auto nearby = [&] {
      return rowsAt(dest.shape, plus(index, random.between(0, reach)), height, true);
    };
    const Window to = nearby();
    const Tensor other = slice(whole, nearby());
    Tensor part = slice(whole, to);
    part = random.chance(50) ? pointwise({other}, part) : update(part);
    Tensor result = insertSlice(part, whole, random.chance(85) ? to : nearby());
    if (random.chance(50))
      print(other);
    return result;
  };
  const int bound = rows - height - reach + 1;
  if (random.chance(50))
    return rowLoop(dest, bound, random.between(1, height), write);
  return write(indexBelow(bound), dest);
}

/// Each trip updates the rows at its counter of a tensor from outside the loop, which may be the
/// init. At times they reach into those of the next trip, or the trip reads other rows too.
Tensor ProgramWriter::outerRows(const Tensor &dest) {
  const int rows = dest.shape[0].size;
  if (!dest.defined || rows < 2)
    return assembled(dest);
  const Tensor outer = random.chance(50) ? dest : obtain(dest.shape);
  retire(outer);
  const int height = random.chance(30) ? 2 : 1;
  const int step = random.chance(75) ? height : 3 - height;
  return rowLoop(dest, rows - height + 1, step, [&](const Text &row, const Tensor &carried) {
    const Window window = rowsAt(dest.shape, row, height, random.chance(50));
    const Tensor part = update(slice(outer, window));
    if (random.chance(20))
      body.scope.scalars.push_back(element(random.chance(50) ? outer : carried));
    if (random.chance(20)) {
      print(part);
      return insert(carried);
    }
    return insertSlice(random.chance(25) ? insert(part) : part, carried, window);
  });
}

/// Along one dimension it runs backwards, or with a `stride` of 0 repeats one element.
Window ProgramWriter::oddWindow(const Shape &whole, int stride) {
  const std::size_t dim = random.below(whole.size());
  const int size = whole[dim].size;
  Shape shape = whole;
  if (stride != 0)
    shape[dim].size =
        random.chance(60) ? (size - 1) / -stride + 1 : (size - stride - 1) / (1 - stride);
  shape[dim].size = std::max(shape[dim].size, 1);
  const int least = (shape[dim].size - 1) * -stride;
  const int offset = random.between(least, size - 1);
  Window window{Texts(shape.size(), "0"), sizesOf(shape), Texts(shape.size(), "1"), shape};
  window.offsets[dim] = random.chance(30) ? exactly(offset) : std::to_string(offset);
  window.strides[dim] = random.chance(40) ? exactly(stride) : std::to_string(stride);
  return window;
}

/// A view with an odd stride. `arith.index_cast` gives a new buffer the layout of its source.
Tensor ProgramWriter::oddView(const Tensor &source) {
  Tensor view = slice(source, oddWindow(source.shape, -random.below(3)));
  if (random.chance(75))
    return view;
  Text indices = view.type();
  indices.replace(indices.find("i32"), 3, "index");
  Tensor back = fresh(view.shape, view.defined);
  line(
      "$ = arith.index_cast $ : $ to $",
      {back.name, value("arith.index_cast $ to $", {view.typed(), indices}), indices, back.type()});
  return back;
}

/// Updates a view with an odd stride, and inserts it. No insert has a stride of 0, since its result
/// would depend on the order of the elements.
Tensor ProgramWriter::throughOddView(const Tensor &dest) {
  if (!dest.defined || options.lowerable)
    return tile(dest);
  if (random.chance(30))
    return update(slice(dest, oddWindow(dest.shape, 0)));
  const Window window = oddWindow(dest.shape, -random.between(1, 2));
  const Tensor part = random.chance(75) ? update(slice(dest, window)) : obtain(window.shape);
  const auto forwards = random.chance(25) ? windowFor(dest.shape, window.shape) : std::nullopt;
  return insertSlice(part, dest, forwards.value_or(window));
}

} // namespace execution
