// How the generator writes to a tensor. Each update gives a tensor of its destination's type.
#include "execution/program_writer.hpp"

#include <numeric>

namespace execution {

namespace {

using Order = std::vector<std::size_t>;

Order inOrder(std::size_t count) {
  Order order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// `d1, d0`
Text loopNames(const Order &order) {
  return joinEach(order, [](std::size_t loop) { return fill("d$", {loop}); });
}

Shape permute(const Shape &shape, const Order &order) {
  Shape permuted;
  for (const std::size_t dim : order)
    permuted.push_back(shape[dim]);
  return permuted;
}

} // namespace

/// Retiring `dest` afterwards lets the op's other operands be its relatives.
Tensor ProgramWriter::update(const Tensor &dest) {
  const bool spent = --budget < 0 || place.depth >= kMaxDepth;
  if (random.chance(60))
    retire(dest);
  const auto simple = dest.defined ? &ProgramWriter::insert : &ProgramWriter::fillAll;
  Tensor result = (this->*(spent ? simple : random.oneOf(updates)))(dest);
  // An empty tensor is often kept, to be written again.
  if (dest.defined || random.chance(50))
    retire(dest);
  offer({result});
  return result;
}

/// One op, and neither `dest` nor the result is offered to other statements.
Tensor ProgramWriter::plainUpdate(const Tensor &dest) {
  using W = ProgramWriter;
  const Menu<Update> plain{&W::insert,        &W::insert,    &W::transpose,
                           &W::transferWrite, &W::reduction, &W::paste};
  return (this->*random.oneOf(plain))(dest);
}

Tensor ProgramWriter::written(const Tensor &dest, bool covered) {
  return named(Tensor{dest.shape, dest.defined || covered, dest.family});
}

Tensor ProgramWriter::insert(const Tensor &dest) {
  Tensor result = written(dest, elementsOf(dest.shape) == 1);
  line("$ = tensor.insert $ into $[$] : $",
       {result.name, scalar(), dest.name, indicesInto(dest.shape), dest.type()});
  return result;
}

Tensor ProgramWriter::fillAll(const Tensor &dest) {
  Tensor result = written(dest, true);
  line("$ = linalg.fill ins($ : i32) outs($) -> $",
       {result.name, scalar(), dest.typed(), dest.type()});
  return result;
}

Tensor ProgramWriter::copy(const Tensor &dest) {
  Tensor result = written(dest, true);
  line("$ = linalg.copy ins($) outs($) -> $",
       {result.name, obtain(dest.shape).typed(), dest.typed(), dest.type()});
  return result;
}

Tensor ProgramWriter::transpose(const Tensor &dest) {
  Order order = inOrder(dest.shape.size());
  random.shuffle(order);
  Shape source = dest.shape;
  for (std::size_t dim = 0; dim < order.size(); ++dim)
    source[order[dim]] = dest.shape[dim];
  Tensor result = written(dest, true);
  line("$ = linalg.transpose ins($) outs($) permutation = [$]",
       {result.name, obtain(source).typed(), dest.typed(),
        joinEach(order, [](std::size_t dim) { return std::to_string(dim); })});
  return result;
}

Tensor ProgramWriter::matmul(const Tensor &dest) {
  if (dest.shape.size() != 2 || !dest.defined)
    return elementwise(dest);
  const Dim inner =
      std::min(dest.shape[0], dest.shape[1], [](Dim a, Dim b) { return a.size < b.size; });
  const Tensors inputs{obtain(Shape{dest.shape[0], inner}), obtain(Shape{inner, dest.shape[1]})};
  Tensor result = written(dest, false);
  line("$ = linalg.matmul ins($) outs($) -> $",
       {result.name, typedList(inputs), dest.typed(), dest.type()});
  return result;
}

/// All of `dest`, or a part that may hang over its end.
Tensor ProgramWriter::transferWrite(const Tensor &dest) {
  const bool whole = random.chance(40);
  const bool inBounds = whole || random.chance(70);
  const std::size_t rank = dest.shape.size();
  const std::size_t skipped = whole ? 0 : random.below(rank);
  Shape vector;
  Texts indices;
  for (std::size_t dim = 0; dim < rank; ++dim) {
    const int size = dest.shape[dim].size;
    const int lanes = dim < skipped ? 1 : random.between(whole || !inBounds ? size : 1, size);
    if (dim >= skipped)
      vector.push_back({lanes});
    indices.push_back(indexBelow(inBounds ? size - lanes + 1 : size));
  }
  const Text origin = join(Texts(vector.size(), constant(0)));
  const Text elements = readVector(obtain(vector), origin, vector, true);
  Tensor result = written(dest, whole);
  line("$ = vector.transfer_write $, $[$] {in_bounds = [$]} : vector<$>, $",
       {result.name, elements, dest.name, join(indices),
        join(Texts(vector.size(), inBounds ? "true" : "false")), spell(vector), dest.type()});
  return result;
}

/// `maps` holds the results of each operand's map; the last `reductions` loops reduce.
Tensors ProgramWriter::generic(const Tensors &inputs, const Tensors &outputs, const Texts &maps,
                               const Shape &loops, std::size_t reductions, bool covers) {
  Tensors results;
  Texts arguments;
  Texts used;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    used.push_back(arguments.emplace_back(newName()));
  for (const Tensor &output : outputs) {
    results.push_back(written(output, covers));
    arguments.push_back(newName());
    if (output.defined && (reductions != 0 || random.chance(40)))
      used.push_back(arguments.back());
  }
  Texts iterators(loops.size() - reductions, "\"parallel\"");
  iterators.resize(loops.size(), "\"reduction\"");
  const Text domain = loopNames(inOrder(loops.size()));
  line("$ = linalg.generic {indexing_maps = [$], iterator_types = [$]} $outs($) {",
       {namesOf(results),
        joinEach(maps,
                 [&](const Text &map) { return fill("affine_map<($) -> ($)>", {domain, map}); }),
        join(iterators), inputs.empty() ? "" : "ins(" + typedList(inputs) + ") ",
        typedList(outputs)});
  line("^bb0($):", {joinEach(arguments, [](const Text &name) { return name + ": i32"; })});
  std::vector<Index> indices;
  for (std::size_t loop = 0; loop < loops.size(); ++loop)
    if (random.chance(inputs.empty() ? 80 : 20))
      indices.push_back({value("linalg.index $ : index", {loop}), loops[loop].size - 1});
  elementBody(used, indices, outputs.size(), "linalg.yield");
  line("} -> ($)", {typesOf(results)});
  return results;
}

Tensor ProgramWriter::pointwise(const Tensors &inputs, const Tensor &dest) {
  Texts maps(inputs.size() + 1, loopNames(inOrder(dest.shape.size())));
  if (!inputs.empty() && !dest.shape.empty() && random.chance(dest.shape[0].size == 1 ? 50 : 5))
    maps[0].replace(0, 2, "0"); // The first input is read in its first row alone.
  return generic(inputs, {dest}, maps, dest.shape, 0, true)[0];
}

Tensor ProgramWriter::elementwise(const Tensor &dest) {
  Tensors inputs;
  for (int left = random.below(3); left > 0; --left)
    inputs.push_back(dest.defined && random.chance(40) ? dest : obtain(dest.shape));
  Tensors outputs{dest};
  if (random.chance(25)) {
    outputs.push_back(random.chance(20) ? dest : obtain(Tensor{dest.shape, false}));
    retire(outputs.back());
  }
  const Texts maps(inputs.size() + outputs.size(), loopNames(inOrder(dest.shape.size())));
  const Tensors results = generic(inputs, outputs, maps, dest.shape, 0, true);
  offer({results.back()});
  return results[0];
}

/// Each operand has an order of its own.
Tensor ProgramWriter::permuted(const Tensor &dest) {
  Order order = inOrder(dest.shape.size());
  Tensors inputs;
  Tensors outputs;
  Texts maps;
  for (int left = random.between(1, 2); left > 0; --left) {
    random.shuffle(order);
    const Shape shape = permute(dest.shape, order);
    const bool itself = dest.defined && shape == dest.shape && random.chance(50);
    inputs.push_back(itself ? dest : obtain(Tensor{shape, true, dest.family}));
    maps.push_back(loopNames(order));
  }
  if (random.chance(40)) { // One more output, in the order of the last input.
    const Shape shape = inputs.back().shape;
    outputs.push_back(random.chance(50) ? create(shape, false) : obtain(shape));
    maps.push_back(loopNames(order));
    retire(outputs[0]);
  }
  outputs.push_back(dest);
  maps.push_back(loopNames(inOrder(order.size())));
  const Tensors results = generic(inputs, outputs, maps, dest.shape, 0, true);
  offer({results[0]});
  return results.back();
}

/// Writes one row, a diagonal, or all but the first element.
Tensor ProgramWriter::partial(const Tensor &dest) {
  const Dim last = dest.shape.back();
  Shape loops{last};
  Texts map(dest.shape.size(), "0");
  map.back() = "d0";
  if (map.size() > 1 && dest.shape[0].size == last.size && random.chance(50)) {
    map[0] = "d0";
  } else if (last.size > 1 && (map.size() == 1 || random.chance(30))) {
    loops[0].size -= 1;
    map.back() = "d0 + 1";
  }
  return generic({obtain(loops)}, {dest}, {"d0", join(map)}, loops, 0, false)[0];
}

Tensor ProgramWriter::reduction(const Tensor &dest) {
  const std::size_t rank = dest.shape.size();
  Shape loops = dest.shape;
  loops.push_back(random.chance(50) ? dest.shape[0] : randomDim());
  Tensors inputs{
      obtain(rank < kMaxRank && elementsOf(loops) <= kMaxElements ? loops : Shape{loops[rank]})};
  Texts maps{loopNames(inputs[0].shape.size() == 1 ? Order{rank} : inOrder(rank + 1))};
  if (dest.defined && random.chance(30))
    inputs.push_back(dest);
  maps.resize(inputs.size() + 1, loopNames(inOrder(rank)));
  return generic(inputs, {dest}, maps, loops, 1, true)[0];
}

Tensor ProgramWriter::insertSlice(const Tensor &source, const Tensor &dest, const Window &window) {
  Tensor result = named(dest);
  result.defined =
      source.defined && (dest.defined || elementsOf(source.shape) == elementsOf(dest.shape));
  line("$ = tensor.insert_slice $ into $$ : $ into $",
       {result.name, source.name, dest.name, measured(window, random.chance(70) ? source : dest),
        source.type(), dest.type()});
  return result;
}

/// Extract, update, insert: mostly into the same window of the same tensor.
Tensor ProgramWriter::tile(const Tensor &dest) {
  Window window = randomWindow(dest.shape);
  Tensor part = slice(dest, window);
  offer({part});
  Tensor whole = dest;
  do
    part = update(part);
  while (random.chance(20));
  if (random.chance(15))
    statements(1);
  if (random.chance(10))
    whole = update(whole);
  if (random.chance(12))
    window = windowFor(dest.shape, window.shape).value_or(window);
  if (whole.defined && !part.defined)
    part = fillAll(part);
  return insertSlice(part, whole, window);
}

/// Two windows that are live at once: disjoint, interleaved or overlapping.
Tensor ProgramWriter::halves(const Tensor &dest) {
  const std::size_t along = random.below(dest.shape.size());
  const int size = dest.shape[along].size;
  if (size < 2)
    return tile(dest);
  const bool overlap = size > 2 && random.chance(25);
  const bool interleave = !overlap && random.chance(30);
  Shape shape = dest.shape;
  shape[along] = {size / 2 + (overlap ? 1 : 0)};
  const Texts sizes = sizesOf(shape);
  std::vector<Window> windows;
  for (const int offset : {0, interleave ? 1 : size - shape[along].size}) {
    Texts offsets(shape.size(), "0");
    Texts strides(shape.size(), "1");
    offsets[along] = std::to_string(offset);
    strides[along] = interleave ? "2" : "1";
    windows.push_back({offsets, sizes, strides, shape});
  }
  random.shuffle(windows);
  Tensors parts{slice(dest, windows[0]), slice(dest, windows[1])};
  for (Tensor &part : parts)
    part.family = ++counter;
  offer(parts);
  for (Tensor &part : parts) {
    if (random.chance(75))
      part = update(part);
    if (!part.defined)
      part = fillAll(part);
  }
  if (random.chance(15))
    std::swap(windows[0], windows[1]);
  Tensor result = insertSlice(parts[0], dest, windows[0]);
  if (random.chance(80)) {
    result = insertSlice(parts[1], result, windows[1]);
    result.defined = result.defined || size % 2 == 0;
    retire(parts[1]);
  }
  retire(parts[0]);
  return result;
}

/// Inserts another tensor, or another window of the same one.
Tensor ProgramWriter::paste(const Tensor &dest) {
  const Window window = randomWindow(dest.shape);
  const auto from = random.chance(40) ? windowFor(dest.shape, window.shape) : std::nullopt;
  return insertSlice(from ? slice(dest, *from) : obtain(window.shape), dest, window);
}

/// Computes one window from another, element by element.
Tensor ProgramWriter::shift(const Tensor &dest) {
  if (!dest.defined)
    return fillAll(dest);
  const Window to = randomWindow(dest.shape);
  const Window from = windowFor(dest.shape, to.shape).value_or(to);
  const Tensors operands{slice(dest, from), slice(dest, to)};
  return insertSlice(pointwise({operands[0]}, operands[1]), dest, to);
}

/// Updates a reshaped view, and gives it its shape back.
Tensor ProgramWriter::throughView(const Tensor &dest) {
  const std::size_t rank = dest.shape.size();
  if (rank > 1 && random.chance(50)) {
    const std::size_t dim = random.below(rank - 1);
    return expand(update(collapse(dest, dim)), dim, dest.shape[dim], dest.shape[dim + 1]);
  }
  const Tensor view = update(reshaped(dest));
  if (spell(view.shape, true) == spell(dest.shape, true))
    return castTo(view, dest.shape);
  return reshape(view, dest.shape);
}

Tensor ProgramWriter::throughConstruct(const Tensor &dest) {
  retire(dest);
  return construct(withOthers({dest}))[0];
}

} // namespace execution
