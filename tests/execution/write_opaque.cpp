// How the generator hides things from the library: behind declarations and unknown ops, whose
// meaning is in `edge_ops.cpp`, in unranked tensors, and in other memory spaces.
#include "execution/program_writer.hpp"

namespace execution {

Tensor ProgramWriter::throughDeclaration(const Tensor &dest) {
  if (!dest.defined || options.lowerable)
    return elementwise(dest);
  Tensors arguments{dest};
  Text list = dest.type();
  if (random.chance(50)) {
    arguments.push_back(random.chance(25) ? dest : pick(true));
    list += ", " + arguments[1].type() +
            (random.chance(50) ? " {bufferization.access = \"read\"}" : "");
  }
  const Text callee = fill("@f$", {++counter});
  functions += fill("func.func private $($) -> ($, i32)\n", {callee, list, dest.type()});
  Tensor result = named(dest);
  const Text digest = newName();
  line("$, $ = func.call $($) : ($) -> ($, i32)",
       {result.name, digest, callee, namesOf(arguments), typesOf(arguments), dest.type()});
  body.scope.scalars.push_back(digest);
  return result;
}

Tensor ProgramWriter::throughUnknownOp(const Tensor &dest) {
  if (!dest.defined || options.lowerable)
    return copy(dest);
  const bool view = random.chance(50);
  Tensors operands{dest};
  if (random.chance(40))
    operands.insert(view ? operands.begin() : operands.end(), pick(true));
  Tensor result = named(dest);
  line("$ = \"foreign.$\"($) : ($) -> $",
       {result.name, view ? "view" : "mix", namesOf(operands), typesOf(operands), dest.type()});
  return result;
}

Text ProgramWriter::unranked(const Tensor &source) {
  return value("tensor.cast $ to $", {source.typed(), kUnranked});
}

Tensor ProgramWriter::ranked(const Text &name, const Tensor &like) {
  Tensor result = named(like);
  line("$ = tensor.cast $ : $ to $", {result.name, name, kUnranked, result.type()});
  return result;
}

/// Reshapes an unranked tensor to `like`, by a shape operand that is a window of a longer list.
Tensor ProgramWriter::reshapeUnranked(const Text &name, const Tensor &like) {
  const int stride = random.between(1, 2);
  const int offset = random.below(3);
  Texts sizes(std::size_t(offset), constant(5));
  for (const Dim dim : like.shape) {
    sizes.push_back(constant(dim.size));
    sizes.insert(sizes.end(), std::size_t(stride - 1), constant(7));
  }
  const Text listType = fill("tensor<$xindex>", {sizes.size()});
  const Text list = value("tensor.from_elements $ : $", {join(sizes), listType});
  // Only an unranked result may have a shape operand of unknown length.
  const bool hidden = random.chance(40);
  const Text rank = std::to_string(like.shape.size());
  const Text shapeType = fill("tensor<$xindex>", {hidden ? "?" : rank});
  const Text shape = value(
      "tensor.extract_slice $[$] [$] [$] : $ to $",
      {list, offset, hidden ? exactly(int(like.shape.size())) : rank, stride, listType, shapeType});
  Tensor result = named(like);
  line("$ = tensor.reshape $($) : ($, $) -> $",
       {result.name, name, shape, kUnranked, shapeType, hidden ? kUnranked : result.type()});
  return hidden ? ranked(result.name, like) : result;
}

/// Updates a tensor that was unranked on the way, at times in a callee that gets it so.
Tensor ProgramWriter::throughUnranked(const Tensor &dest) {
  if (options.lowerable)
    return throughView(dest);
  const Text hidden = unranked(dest);
  if (random.chance(50))
    return update(reshapeUnranked(hidden, dest));
  const Text parameter = newName();
  Tensor result;
  const Text callee = helper(fill("$: $", {parameter, kUnranked}), kUnranked, [&] {
    result = random.chance(10) ? reshapeUnranked(parameter, dest) : ranked(parameter, dest);
    if (random.chance(75))
      result = plainUpdate(result);
    line("return $ : $", {unranked(result), kUnranked});
  });
  return ranked(value("func.call $($) : ($) -> $", {callee, hidden, kUnranked, kUnranked}), result);
}

/// Computes in another memory space, and copies the result back. What is in that space is offered
/// to no other statement, since a join of two spaces is an error.
Tensor ProgramWriter::throughOtherSpace(const Tensor &dest) {
  if (options.lowerable)
    return consumed(dest);
  const Window window = randomWindow(dest.shape);
  const bool whole = random.chance(50);
  const Tensor source = whole ? dest : slice(dest, window);
  const bool copies = source.defined && random.chance(60);
  Tensor staged = fresh(source.shape, copies);
  line("$ = bufferization.alloc_tensor($)$ {memory_space = $ : i64} : $",
       {staged.name, copies ? "" : dynamicSizes(source.shape),
        copies ? " copy(" + source.name + ")" : "", random.between(1, 2), staged.type()});
  if (!copies)
    staged = pointwise({produce(source.shape)}, staged);
  const Tensor before = staged;
  staged = plainUpdate(staged);
  if (random.chance(30))
    print(before);
  if (random.chance(30)) // The new buffer is in the space of its destination.
    staged = pointwise({staged}, before);
  return whole ? pointwise({staged}, dest) : insertSlice(staged, dest, window);
}

} // namespace execution
