// How the generator writes results that could be computed where they end up: each starts in a new
// buffer, and then goes into a window, a concatenation, a padding or the output of another op.
#include "execution/program_writer.hpp"

namespace execution {

Tensor ProgramWriter::newEmpty(const Shape &shape) {
  Tensor made = fresh(shape, false);
  line("$ = tensor.empty($) : $", {made.name, dynamicSizes(shape), made.type()});
  return made;
}

/// A tensor to overwrite, which other producers may share.
Tensor ProgramWriter::someEmpty(const Shape &shape) {
  if (random.chance(60))
    if (const auto shared = find([&](const Tensor &t) { return !t.defined && t.shape == shape; }))
      return *shared;
  Tensor made = newEmpty(shape);
  if (random.chance(40))
    offer({made});
  return made;
}

Tensor ProgramWriter::produceInBranches(const Shape &shape) {
  if (random.chance(40)) // Both branches may start from it.
    offer({newEmpty(shape)});
  Tensor result = fresh(shape);
  line("$ = scf.if $ -> ($) {", {result.name, condition(), result.type()});
  alternatives(2, [&](std::size_t branch) {
    region(1, false, [&] {
      line("scf.yield $", {(random.chance(80) ? produce(shape) : obtain(shape)).typed()});
    });
    line(branch == 0 ? "} else {" : "}");
  });
  return result;
}

/// `shape` is static.
Tensor ProgramWriter::produceReshaped(const Shape &shape) {
  Shape other = shape;
  if (shape.size() > 1 && random.chance(70)) {
    other.erase(other.begin());
    other[0].size *= shape[0].size;
    return expand(produce(other), 0, shape[0], shape[1]);
  }
  if (shape.size() == kMaxRank || random.chance(20))
    return reshape(produce({{elementsOf(shape)}}), shape);
  const int outer = shape[0].size % 2 == 0 ? 2 : 1;
  other[0].size /= outer;
  other.insert(other.begin(), {outer});
  return collapse(produce(other), 0);
}

/// A padding or a concatenation of smaller results. `shape` is static.
Tensor ProgramWriter::produceInParts(const Shape &shape) {
  const std::size_t dim = random.below(shape.size());
  if (shape[dim].size == 1)
    return generate(shape);
  Shape first = shape;
  Shape second = shape;
  first[dim].size = random.between(1, shape[dim].size - 1);
  second[dim].size -= first[dim].size;
  const Tensor part = produce(first);
  if (random.chance(50)) {
    const bool twice = first == second && random.chance(15);
    return concatenate({part, twice ? part : produce(second)}, dim);
  }
  Texts low(shape.size(), "0");
  Texts high = low;
  const int before = random.between(0, second[dim].size);
  low[dim] = std::to_string(before);
  high[dim] = std::to_string(second[dim].size - before);
  return pad(part, low, high, shape);
}

/// Ops one after the other, from an empty tensor on.
Tensor ProgramWriter::produceChain(const Shape &shape) {
  const Tensor start = someEmpty(shape);
  Tensor made = random.chance(40) ? fillAll(start) : pointwise({obtain(shape)}, start);
  while (random.chance(20)) // Several writes start from it.
    offer({plainUpdate(made)});
  while (random.chance(35))
    made = random.chance(50) ? plainUpdate(made) : pointwise({made}, someEmpty(shape));
  return made;
}

/// A new tensor with defined contents. Mostly the caller is its only user.
Tensor ProgramWriter::produce(const Shape &shape) {
  const int kind = random.below(12);
  Tensor made;
  if (kind == 0 && place.depth < kMaxDepth)
    made = produceInBranches(shape);
  else if (kind == 1)
    made = produceReshaped(allStatic(shape));
  else if (kind == 2 || kind == 3)
    made = produceInParts(allStatic(shape));
  else
    made = kind == 4 ? generate(shape) : produceChain(shape);
  if (random.chance(10))
    offer({made});
  return castTo(made, shape);
}

/// Inserts new results into windows. They may be computed from `dest`, before or after their window
/// is known, and `dest` may be read in between.
Tensor ProgramWriter::assembled(const Tensor &dest) {
  Tensor whole = dest;
  Window window = randomWindow(dest.shape);
  std::vector<std::pair<Tensor, Window>> pending;
  for (int left = random.between(1, 3); left > 0; --left) {
    Tensor part = produce(window.shape);
    if (whole.defined && random.chance(25)) {
      const Tensors inputs{part, slice(whole, window)};
      part = pointwise(inputs, someEmpty(window.shape));
    }
    if (random.chance(15))
      print(whole);
    if (random.chance(60))
      window = windowFor(dest.shape, window.shape).value_or(window);
    pending.emplace_back(part, window);
    if (left > 1 && random.chance(30))
      continue;
    for (const auto &[source, target] : std::exchange(pending, {}))
      whole = insertSlice(source, whole, target);
  }
  return whole;
}

/// An elementwise op whose input could be computed in its output.
Tensor ProgramWriter::consumed(const Tensor &dest) {
  Tensors inputs{produce(dest.shape)};
  if (random.chance(15))
    print(dest);
  if (random.chance(40))
    inputs.push_back(dest.defined && random.chance(50) ? dest : produce(dest.shape));
  return pointwise(inputs, dest);
}

} // namespace execution
