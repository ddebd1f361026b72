// How the generator makes, views and reads tensors.
#include "execution/program_writer.hpp"

namespace execution {

namespace {

/// The reassociation of `rank` dimensions that merges `dim` with the next.
Text merging(std::size_t rank, std::size_t dim) {
  Texts groups;
  for (std::size_t i = 0; i < rank; i += i == dim ? 2 : 1)
    groups.push_back(i == dim ? fill("[$, $]", {i, i + 1}) : fill("[$]", {i}));
  return "[" + join(groups) + "]";
}

} // namespace

Dim ProgramWriter::randomDim() {
  return {random.oneOf<int>({1, 2, 2, 2, 3, 4, 4, 4, 6}), random.chance(dynamicPercent)};
}

Shape ProgramWriter::randomShape() {
  Shape shape(random.oneOf<std::size_t>({1, 1, 2, 2, 2, 3}));
  do
    std::generate(shape.begin(), shape.end(), [&] { return randomDim(); });
  while (elementsOf(shape) > kMaxElements);
  if (shape.size() == 2 && shape[0].size < 6 && random.chance(40)) // Its own transpose fits it.
    shape[1] = shape[0];
  return shape;
}

/// The same sizes, of which others may be dynamic.
Shape ProgramWriter::redrawn(Shape shape) {
  for (Dim &dim : shape)
    dim.dynamic = random.chance(dynamicPercent);
  return shape;
}

Tensor ProgramWriter::create(const Shape &shape, bool defined) {
  const int kind = random.below(defined ? 10 : 20);
  const bool needsStatic = kind < 5;
  Tensor made = fresh(needsStatic ? allStatic(shape) : shape, kind < 8);
  if (kind < 2) {
    // Equal constants share one global.
    int first = random.chance(50) ? 900 : 100 * counter;
    line("$ = arith.constant dense<$> : $", {made.name, literal(shape, 0, first), made.type()});
  } else if (needsStatic && elementsOf(shape) <= 4) {
    line("$ = tensor.from_elements $ : $",
         {made.name,
          joinEach(Texts(std::size_t(elementsOf(shape))), [&](auto &) { return scalar(); }),
          made.type()});
  } else if (needsStatic) {
    const Tensor source = named(made);
    int first = 100 * counter;
    line("$ = arith.constant dense<$> : $", {source.name, literal(shape, 0, first), made.type()});
    line("$ = bufferization.alloc_tensor() copy($) : $", {made.name, source.name, made.type()});
  } else if (kind == 5) {
    const Text sizes = dynamicSizes(shape);
    line("$ = tensor.splat $$ : $",
         {made.name, scalar(), sizes.empty() ? "" : "[" + sizes + "]", made.type()});
  } else if (kind < 8) {
    made = generate(shape);
  } else {
    line("$ = $($) : $",
         {made.name, random.chance(80) ? "tensor.empty" : "bufferization.alloc_tensor",
          dynamicSizes(shape), made.type()});
  }
  offer({made});
  if (defined && !made.defined) {
    if (random.chance(50))
      retire(made);
    made = fillAll(made);
    offer({made});
  }
  return castTo(made, shape);
}

Tensor ProgramWriter::generate(const Shape &shape) {
  Tensor made = fresh(shape);
  line("$ = tensor.generate $ {", {made.name, dynamicSizes(shape)});
  indexedBody(shape);
  line("} : $", {made.type()});
  return made;
}

Text ProgramWriter::element(const Tensor &tensor) {
  if (tensor.disguise.starts_with("memref"))
    return value("memref.load $[$] : $", {tensor.name, indicesInto(tensor.shape), tensor.disguise});
  return value("tensor.extract $[$] : $", {tensor.name, indicesInto(tensor.shape), tensor.type()});
}

/// The rest of a body that yields `count` elements, mixed from `elements`, from its position and
/// at times from tensors outside.
void ProgramWriter::elementBody(const Texts &elements, const std::vector<Index> &indices,
                                std::size_t count, std::string_view terminator) {
  const bool busy = place.depth < kMaxDepth && place.repeats <= 4 && random.chance(6);
  region(kMaxElements, true, [&] {
    body.scope.indices.insert(body.scope.indices.end(), indices.begin(), indices.end());
    Texts terms = elements;
    for (const Index &index : indices)
      terms.push_back(value("arith.index_cast $ : index to i32", {index.name}));
    if (busy)
      statements(2);
    if (busy || random.chance(20))
      if (const auto captured = find([](const Tensor &t) { return t.defined; }))
        terms.push_back(element(*captured));
    Texts yielded(count);
    for (Text &sum : yielded) {
      sum = constant(++counter, "i32");
      for (std::size_t i = 0; i < terms.size(); ++i) {
        if (i != 0)
          sum = value("arith.muli $, $ : i32", {sum, constant(7, "i32")});
        sum = value("arith.subi $, $ : i32", {terms[i], sum});
      }
    }
    line("$ $ : $", {terminator, join(yielded), join(Texts(count, "i32"))});
  });
}

void ProgramWriter::indexedBody(const Shape &shape) {
  std::vector<Index> indices;
  for (const Dim dim : shape)
    indices.push_back({newName(), dim.size - 1});
  line("^bb0($):", {joinEach(indices, [](const Index &index) { return index.name + ": index"; })});
  if (random.chance(25))
    line("tensor.yield $ : i32", {constant(++counter, "i32")});
  else
    elementBody({}, indices, 1, "tensor.yield");
}

/// A random window of `whole` with the shape `part`, if there is one.
std::optional<Window> ProgramWriter::windowFor(const Shape &whole, const Shape &part) {
  Texts offsets;
  Texts sizes;
  Texts strides;
  std::size_t next = 0;
  std::vector<std::optional<Dim>> dims;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool spare = whole.size() - i > part.size() - next;
    const bool kept =
        next < part.size() && part[next].size <= whole[i].size && (!spare || random.chance(60));
    dims.push_back(kept ? std::optional(part[next++]) : std::nullopt);
  }
  if (next != part.size())
    return std::nullopt;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const Dim dim = dims[i].value_or(Dim{});
    const bool canSkip = 2 * dim.size - 1 <= whole[i].size && (dim.size > 1 || !options.lowerable);
    const int stride = canSkip && random.chance(25) ? 2 : 1;
    const int room = whole[i].size - (dim.size - 1) * stride;
    const int moving = place.repeats > 1 ? 60 : 25;
    offsets.push_back(random.chance(room > 1 ? moving : 5) ? indexBelow(room)
                                                           : std::to_string(random.below(room)));
    sizes.push_back(dim.dynamic ? exactly(dim.size) : std::to_string(dim.size));
    strides.push_back(random.chance(5) && !options.lowerable ? exactly(stride)
                                                             : std::to_string(stride));
  }
  return Window{offsets, sizes, strides, part};
}

Window ProgramWriter::randomWindow(const Shape &whole) {
  for (;;) {
    Shape part;
    for (const Dim dim : whole) {
      const int size =
          random.oneOf<int>({dim.size, (dim.size + 1) / 2, random.between(1, dim.size)});
      if (size > 1 || random.chance(50))
        part.push_back({size, random.chance(dynamicPercent)});
    }
    if (const auto window = part.empty() ? std::nullopt : windowFor(whole, part))
      return *window;
  }
}

/// `window`, with some dynamic sizes asked of a tensor that happens to have them.
Window ProgramWriter::measured(Window window, const Tensor &like) {
  const std::size_t rank = window.sizes.size();
  for (std::size_t dim = 0; dim < rank && window.shape.size() == rank && like.shape.size() == rank;
       ++dim)
    if (window.shape[dim].dynamic && window.shape[dim].size == like.shape[dim].size &&
        window.sizes[dim] == constant(like.shape[dim].size) && random.chance(50))
      window.sizes[dim] =
          value("tensor.dim $, $ : $", {like.name, constant(int(dim)), like.type()});
  return window;
}

Tensor ProgramWriter::slice(const Tensor &whole, const Window &window) {
  Tensor part = named(Tensor{window.shape, whole.defined, whole.family});
  line("$ = tensor.extract_slice $$ : $ to $",
       {part.name, whole.name, measured(window, whole), whole.type(), part.type()});
  return part;
}

Tensor ProgramWriter::castTo(const Tensor &source, const Shape &shape) {
  if (source.shape == shape)
    return source;
  Tensor cast = named(Tensor{shape, source.defined, source.family});
  line("$ = tensor.cast $ to $", {cast.name, source.typed(), cast.type()});
  return cast;
}

Tensor ProgramWriter::collapse(const Tensor &source, std::size_t dim) {
  Tensor view = named(source);
  const Dim inner = source.shape[dim + 1];
  view.shape[dim] = {source.shape[dim].size * inner.size,
                     source.shape[dim].dynamic || inner.dynamic};
  view.shape.erase(view.shape.begin() + std::ptrdiff_t(dim) + 1);
  line("$ = tensor.collapse_shape $ $ : $ into $",
       {view.name, source.name, merging(source.shape.size(), dim), source.type(), view.type()});
  return view;
}

Tensor ProgramWriter::expand(const Tensor &source, std::size_t dim, Dim outer, Dim inner) {
  Tensor view = named(source);
  view.shape[dim] = inner;
  view.shape.insert(view.shape.begin() + std::ptrdiff_t(dim), outer);
  line("$ = tensor.expand_shape $ $ output_shape [$] : $ into $",
       {view.name, source.name, merging(view.shape.size(), dim), join(sizesOf(view.shape)),
        source.type(), view.type()});
  return view;
}

Tensor ProgramWriter::reshape(const Tensor &source, const Shape &shape) {
  Tensor view =
      named(Tensor{options.lowerable ? allStatic(shape) : shape, source.defined, source.family});
  const Text type = fill("tensor<$xindex>", {shape.size()});
  const Text sizes = value("tensor.from_elements $ : $",
                           {joinEach(shape, [&](Dim dim) { return constant(dim.size); }), type});
  line("$ = tensor.reshape $($) : ($, $) -> $",
       {view.name, source.name, sizes, source.type(), type, view.type()});
  return castTo(view, shape);
}

/// A view of all of `source`, in another type.
Tensor ProgramWriter::reshaped(const Tensor &source) {
  const std::size_t rank = source.shape.size();
  const int kind = random.below(8);
  if (kind < 4 && rank > 1)
    return collapse(source, random.below(rank - 1));
  if (kind < 6 && rank < kMaxRank) {
    const std::size_t dim = random.below(rank);
    const auto [size, dynamic] = source.shape[dim];
    int outer = random.between(1, size);
    while (size % outer != 0)
      --outer;
    const bool outerIsDynamic = random.chance(50);
    return expand(source, dim, {outer, dynamic && outerIsDynamic},
                  {size / outer, dynamic && !outerIsDynamic});
  }
  Shape shape = source.shape;
  if (kind == 6) {
    random.shuffle(shape);
    return reshape(source, shape);
  }
  Dim &changed = shape[random.below(rank)];
  changed.dynamic = !changed.dynamic;
  return castTo(source, shape);
}

/// As a memref to load from.
Tensor ProgramWriter::exposed(const Tensor &source, const Text &type) {
  Tensor view = named(source);
  view.disguise = type;
  line("$ = bufferization.to_buffer $ read_only : $ to $",
       {view.name, source.name, source.type(), view.disguise});
  return view;
}

/// As a memref or an unranked tensor.
Tensor ProgramWriter::disguised(const Tensor &source) {
  if (source.defined && random.chance(60))
    return random.chance(30) ? flowingMemRef(source)
                             : exposed(source, demandedType(source.shape, random.chance(75)));
  return {source.shape, source.defined, source.family, unranked(source), kUnranked};
}

Tensor ProgramWriter::pad(const Tensor &source, const Texts &low, const Texts &high,
                          const Shape &shape) {
  Tensor made = fresh(shape, source.defined);
  line("$ = tensor.pad $ low[$] high[$] {", {made.name, source.name, join(low), join(high)});
  indexedBody(shape);
  line("} : $ to $", {source.type(), made.type()});
  return made;
}

Tensor ProgramWriter::padded(const Tensor &source) {
  Shape shape = source.shape;
  Texts low;
  Texts high;
  for (Dim &dim : shape)
    for (Texts *side : {&low, &high}) {
      const int amount = elementsOf(shape) <= kMaxElements / 2 ? random.below(2) : 0;
      const bool dynamic = random.chance(dynamicPercent / 2);
      side->push_back(dynamic ? exactly(amount) : std::to_string(amount));
      dim = {dim.size + amount, dim.dynamic || dynamic};
    }
  return pad(source, low, high, shape);
}

/// All inputs but the first are defined.
Tensor ProgramWriter::concatenate(const Tensors &inputs, std::size_t dim) {
  Tensor made = fresh(inputs[0].shape, inputs[0].defined);
  for (std::size_t i = 1; i < inputs.size(); ++i)
    made.shape[dim].size += inputs[i].shape[dim].size;
  line("$ = tensor.concat dim($) $ : ($) -> $",
       {made.name, dim, namesOf(inputs), typesOf(inputs), made.type()});
  return made;
}

Tensor ProgramWriter::concatenated(const Tensor &source) {
  Tensors inputs{source};
  if (2 * elementsOf(source.shape) <= kMaxElements)
    inputs.push_back(random.chance(30) ? produce(source.shape) : obtain(source.shape));
  return concatenate(inputs, random.below(source.shape.size()));
}

/// A view of `source`, or a new tensor made from it.
Tensor ProgramWriter::derive(const Tensor &source) {
  if (random.chance(8))
    return random.chance(50) || options.lowerable ? produce(source.shape) : oddView(source);
  const int kind = random.below(16);
  if (kind >= 14 && source.defined)
    return kind == 14 ? shrinkingLoop(source) : unequalBranches(source);
  if (kind < 6)
    return slice(source, randomWindow(source.shape));
  if (kind < 9)
    return reshaped(source);
  if (kind < 11)
    return disguised(source);
  if (kind < 13)
    return kind == 11 ? padded(source) : concatenated(source);
  Tensor made = fresh(source.shape, source.defined);
  line("$ = bufferization.alloc_tensor() copy($) : $", {made.name, source.name, made.type()});
  return made;
}

Text ProgramWriter::readVector(const Tensor &source, const Text &indices, const Shape &shape,
                               bool inBounds) {
  return value("vector.transfer_read $[$], $ {in_bounds = [$]} : $, vector<$>",
               {source.name, indices, constant(0, "i32"),
                join(Texts(shape.size(), inBounds ? "true" : "false")),
                source.disguise.empty() ? source.type() : source.disguise, spell(shape, true)});
}

void ProgramWriter::print(const Tensor &tensor) {
  if (place.quiet || !tensor.defined)
    return;
  if (tensor.disguise.starts_with("tensor")) {
    if (const auto ranked = find([&](const Tensor &t) { return t.name == tensor.name; }))
      print(*ranked);
  } else if (random.chance(tensor.disguise.empty() ? 10 : 50)) {
    line("vector.print $ : i32", {element(tensor)});
  } else {
    const Text origin = join(Texts(tensor.shape.size(), constant(0)));
    line("vector.print $ : vector<$>",
         {readVector(tensor, origin, tensor.shape, true), spell(tensor.shape, true)});
  }
}

void ProgramWriter::printSome(int percent) {
  for (const Tensor &tensor : Tensors(body.scope.tensors))
    if (random.chance(percent))
      print(tensor);
}

} // namespace execution
