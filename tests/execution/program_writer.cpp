// The generator's text, scalars and scopes, and how it chooses which tensor to use.
#include "execution/program_writer.hpp"

namespace execution {

Text fill(std::string_view pattern, Pieces pieces) {
  Text text;
  for (const auto &piece : pieces) {
    const std::size_t at = pattern.find('$');
    piece.appendTo(text.append(pattern.substr(0, at)));
    pattern.remove_prefix(at + 1);
  }
  return text.append(pattern);
}

Text join(const Texts &items, std::string_view separator) {
  Text text;
  for (std::size_t i = 0; i < items.size(); ++i)
    text.append(i == 0 ? "" : separator).append(items[i]);
  return text;
}

int elementsOf(const Shape &shape) {
  int product = 1;
  for (const Dim dim : shape)
    product *= dim.size;
  return product;
}

Text spell(const Shape &shape, bool allStatic) {
  Text text;
  for (const Dim dim : shape)
    text += dim.dynamic && !allStatic ? "?x" : std::to_string(dim.size) + 'x';
  return text + "i32";
}

Text literal(const Shape &shape, std::size_t dim, int &next) {
  if (dim == shape.size())
    return std::to_string(++next);
  Texts items(std::size_t(shape[dim].size));
  for (Text &item : items)
    item = literal(shape, dim + 1, next);
  return "[" + join(items) + "]";
}

Shape allStatic(Shape shape) {
  for (Dim &dim : shape)
    dim.dynamic = false;
  return shape;
}

Text memrefType(const Shape &shape, bool strided) {
  const Text layout = fill(", strided<[$], offset: ?>", {join(Texts(shape.size(), "?"))});
  return fill("memref<$$>", {spell(shape), strided ? layout : ""});
}

Text namesOf(const Tensors &tensors) { return joinEach(tensors, &Tensor::name); }
Text typesOf(const Tensors &tensors) { return joinEach(tensors, &Tensor::type); }
Text typedList(const Tensors &tensors) {
  return tensors.empty() ? "" : namesOf(tensors) + " : " + typesOf(tensors);
}

Tensors allDefined(Tensors tensors) {
  for (Tensor &tensor : tensors)
    tensor.defined = true;
  return tensors;
}

Text withIndex(const Text &index, const Tensors &tensors) {
  return tensors.empty() ? index + " : index"
                         : fill("$, $ : index, $", {index, namesOf(tensors), typesOf(tensors)});
}

Text parameters(const Text &index, const Tensors &tensors) {
  return index + (tensors.empty() ? ": index" : ": index, ") +
         joinEach(tensors, &Tensor::parameter);
}

ProgramWriter::ProgramWriter(std::uint64_t seed, GeneratorOptions asked)
    : random(seed), options(asked) {
  using W = ProgramWriter;
  options.lowerable = asked.lowerable || asked.mlirFrees;
  updates = {&W::insert,      &W::insert,        &W::fillAll,  &W::copy,       &W::transpose,
             &W::matmul,      &W::transferWrite, &W::permuted, &W::partial,    &W::reduction,
             &W::elementwise, &W::elementwise,   &W::tile,     &W::tile,       &W::tile,
             &W::halves,      &W::paste,         &W::shift,    &W::throughView};
  if (random.chance(60))
    updates.insert(updates.end(),
                   {&W::assembled, &W::assembled, &W::assembled, &W::consumed, &W::materialized,
                    &W::swapRows, &W::neighbours, &W::outerRows, &W::outerRows});
  if (random.chance(35))
    updates.insert(updates.end(),
                   {&W::throughOddView, &W::throughOddView, &W::throughDeclaration,
                    &W::throughUnknownOp, &W::throughUnranked, &W::throughOtherSpace});
  constructs = {&W::scfFor,        &W::scfFor,        &W::affineFor, &W::whileLoop, &W::forall,
                &W::forall,        &W::scfIf,         &W::scfIf,     &W::affineIf,  &W::indexSwitch,
                &W::executeRegion, &W::executeRegion, &W::assuming,  &W::select,    &W::call,
                &W::call,          &W::recurse,       &W::recurse};
  // A few kinds used often meet each other in more ways than all kinds used rarely.
  random.shuffle(updates);
  updates.resize(2 + random.below(updates.size() - 1));
  random.shuffle(constructs);
  constructs.resize(2 + random.below(constructs.size() - 1));
  updates.insert(updates.end(), random.below(updates.size()), &W::throughConstruct);
  retirePercent = random.oneOf<int>({40, 70, 85, 95, 95, 100});
  dynamicPercent = random.oneOf<int>({0, 0, 15, 50});
  memoryPercent = random.oneOf<int>({0, 0, 0, 15, 40});
  restricts = random.chance(70);
  budget = random.between(3, random.chance(5) ? 60 : 18);
  for (int left = random.between(1, 3); left > 0; --left)
    usualShapes.push_back(randomShape());
}

Text ProgramWriter::program() {
  function("func.func @main()", [&] {
    if (random.chance(15))
      return graph({pick(true)}, {}, "return");
    while (budget > 0)
      statement();
    printSome(90);
    printMemRefs();
    line("return");
  });
  return functions;
}

void ProgramWriter::function(const Text &header, const std::function<void()> &write) {
  Body outer = std::exchange(body, {});
  write();
  functions += header + " {\n";
  for (const auto &[name, definition] : body.constants)
    functions += fill("  $ = arith.constant $\n", {name, definition});
  functions += body.text + "}\n";
  body = std::move(outer);
}

/// Writes a function for one call, and returns its name. It calls no other, and nests nothing.
Text ProgramWriter::helper(const Text &parameterList, const Text &resultType,
                           const std::function<void()> &write) {
  Text name = fill("@f$", {++counter});
  const int depth = std::exchange(place.depth, kMaxDepth);
  function(fill("func.func $$($) -> ($)",
                {random.chance(75) ? "private " : "", name, parameterList, resultType}),
           write);
  place.depth = depth;
  return name;
}

void ProgramWriter::line(std::string_view pattern, Pieces pieces) {
  const Text text = fill(pattern, pieces);
  body.indent -= text.starts_with('}') ? 1U : 0U;
  body.text.append(2 * (body.indent - (text.starts_with('^') ? 1 : 0)), ' ').append(text) += '\n';
  body.indent += text.ends_with('{') ? 1U : 0U;
}

Text ProgramWriter::newName() { return "%v" + std::to_string(++counter); }

Text ProgramWriter::value(std::string_view pattern, Pieces pieces) {
  Text name = newName();
  line("$ = $", {name, fill(pattern, pieces)});
  return name;
}

Tensor ProgramWriter::named(Tensor like) {
  like.name = newName();
  like.disguise.clear();
  return like;
}

Tensors ProgramWriter::named(Tensors like) {
  for (Tensor &tensor : like)
    tensor = named(tensor);
  return like;
}

Tensor ProgramWriter::fresh(const Shape &shape, bool defined) {
  return named(Tensor{shape, defined, ++counter});
}

Text ProgramWriter::constant(int number, std::string_view type) {
  Text name = fill("%$$$", {type == "index" ? "c" : "k", number < 0 ? "_" : "", std::abs(number)});
  body.constants[name] = fill("$ : $", {number, type});
  return name;
}

/// A constant, or a sum that is not plainly one.
Text ProgramWriter::exactly(int number) {
  if (random.chance(70))
    return constant(number);
  return value("arith.addi $, $ : index", {constant(number), constant(0)});
}

Text ProgramWriter::indexBelow(int bound) {
  if (bound > 1 && !body.scope.indices.empty() && random.chance(60)) {
    const Index index = random.oneOf(body.scope.indices);
    return index.most < bound ? index.name
                              : value("arith.remui $, $ : index", {index.name, constant(bound)});
  }
  return exactly(random.below(bound));
}

Text ProgramWriter::indicesInto(const Shape &shape) {
  return joinEach(shape, [&](Dim dim) { return indexBelow(dim.size); });
}

Texts ProgramWriter::sizesOf(const Shape &shape) {
  Texts sizes;
  for (const Dim dim : shape)
    sizes.push_back(dim.dynamic ? exactly(dim.size) : std::to_string(dim.size));
  return sizes;
}

Text ProgramWriter::dynamicSizes(const Shape &shape) {
  Texts sizes;
  for (const Dim dim : shape)
    if (dim.dynamic)
      sizes.push_back(exactly(dim.size));
  return join(sizes);
}

/// Differs from run to run of a loop where it can, so that a stale element shows.
Text ProgramWriter::scalar() {
  Text number = constant(++counter, "i32");
  if (!body.scope.scalars.empty() && random.chance(50))
    return value("arith.addi $, $ : i32", {number, random.oneOf(body.scope.scalars)});
  return number;
}

Text ProgramWriter::condition() {
  return value("arith.cmpi $, $, $ : index",
               {random.chance(50) ? "eq" : "ne", indexBelow(2), constant(0)});
}

void ProgramWriter::offer(const Tensors &tensors) {
  for (const Tensor &tensor : tensors) {
    std::erase_if(body.scope.tensors, [&](const Tensor &t) { return t.name == tensor.name; });
    body.scope.tensors.push_back(tensor);
  }
}

/// Lets a tensor and its family die, so that it can be written in place; but not always.
void ProgramWriter::retire(const Tensor &tensor) {
  Tensors kept;
  for (Tensor &other : body.scope.tensors)
    if (other.family != tensor.family || !random.chance(retirePercent) ||
        (!other.disguise.empty() && random.chance(50)))
      kept.push_back(std::move(other));
  body.scope.tensors = std::move(kept);
}

/// Each starts from the present scope. What any of them retires is gone afterwards.
void ProgramWriter::alternatives(std::size_t count, const std::function<void(std::size_t)> &write) {
  const Scope start = body.scope;
  Scope end = start;
  for (std::size_t i = 0; i < count; ++i) {
    body.scope = start;
    write(i);
    const Tensors &left = body.scope.tensors;
    std::erase_if(end.tensors, [&](const Tensor &tensor) {
      return std::none_of(left.begin(), left.end(),
                          [&](const Tensor &other) { return other.name == tensor.name; });
    });
  }
  body.scope = std::move(end);
}

void ProgramWriter::region(int trips, bool quiet, const std::function<void()> &write) {
  const Place outer = std::exchange(
      place, {place.depth + 1, place.repeats * std::max(trips, 1), place.quiet || quiet});
  alternatives(1, [&](std::size_t) {
    if (quiet) // Its runs have no order, so they share no memrefs.
      body.scope.memrefs.clear();
    write();
  });
  place = outer;
}

/// Prefers recent tensors.
std::optional<Tensor> ProgramWriter::find(const std::function<bool(const Tensor &)> &suits) {
  std::optional<Tensor> found;
  for (const Tensor &tensor : body.scope.tensors)
    if (suits(tensor) && (!found || random.chance(60)))
      found = tensor;
  if (!found || found->disguise.empty())
    return found;
  if (found->disguise.starts_with("memref"))
    return std::nullopt;
  return ranked(found->name, *found);
}

Tensor ProgramWriter::pick(bool defined) {
  if (const auto found = find([&](const Tensor &t) { return t.defined || !defined; });
      found && random.chance(90))
    return *found;
  return create(redrawn(random.oneOf(usualShapes)), defined);
}

/// A tensor of the wanted type: a relative of `wanted`, another tensor, a view, or a new one.
Tensor ProgramWriter::obtain(const Tensor &wanted) {
  const auto usable = [&](const Tensor &t) { return t.defined || !wanted.defined; };
  const auto fits = [&](const Tensor &t) {
    return usable(t) && spell(t.shape, true) == spell(wanted.shape, true);
  };
  if (random.chance(6))
    return create(wanted.shape, true);
  std::optional<Tensor> found;
  if (random.chance(75))
    found = find([&](const Tensor &t) { return t.family == wanted.family && fits(t); });
  if (!found && random.chance(85))
    found = find(fits);
  if (found)
    return castTo(*found, wanted.shape);
  const int count = elementsOf(wanted.shape);
  found = find([&](const Tensor &t) { return usable(t) && elementsOf(t.shape) >= count; });
  if (found && random.chance(80)) {
    if (const auto window = windowFor(found->shape, wanted.shape))
      return slice(*found, *window);
    if (elementsOf(found->shape) == count)
      return reshape(*found, wanted.shape);
  }
  return create(wanted.shape, wanted.defined);
}

/// Tensors to hand over to a block, a call or a terminator.
Tensors ProgramWriter::take(const Tensors &wanted) {
  Tensors taken;
  for (const Tensor &tensor : wanted) {
    taken.push_back(obtain(tensor));
    if (random.chance(85))
      retire(taken.back());
  }
  return taken;
}

/// Adds up to two more, mostly of the same shape so that they can swap; at times the same twice.
Tensors ProgramWriter::withOthers(Tensors tensors) {
  while (tensors.size() < 3 && random.chance(40)) {
    if (random.chance(15))
      tensors.push_back(tensors[0]);
    else
      tensors.push_back(random.chance(65) ? obtain(tensors[0].shape) : pick(false));
    retire(tensors.back());
  }
  return tensors;
}

std::string generateProgram(std::uint64_t seed, GeneratorOptions options) {
  return ProgramWriter(seed, options).program();
}

} // namespace execution
