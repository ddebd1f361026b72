// How the generator mixes tensors with memrefs. A tensor that is made from a memref is a snapshot,
// and so is a memref that is made from a tensor: no write to the one may show in the other.
#include "execution/program_writer.hpp"

namespace execution {

namespace {

/// A memref as the routines that read tensors take it.
Tensor asReadable(const MemRef &memref) {
  return {memref.shape, true, 0, memref.name, memref.type};
}

} // namespace

/// With defined contents. It is a whole allocation, or a window of a larger one.
MemRef ProgramWriter::allocateMemRef(const Shape &shape, bool window) {
  Shape whole = window ? allStatic(shape) : shape;
  Texts offsets;
  Texts strides;
  int offset = 0;
  int stride = 1;
  for (std::size_t dim = whole.size(); window && dim-- > 0; stride *= whole[dim].size) {
    const int before = random.below(2);
    whole[dim].size += before + random.below(2);
    offset += before * stride;
    offsets.insert(offsets.begin(), std::to_string(before));
    strides.insert(strides.begin(), std::to_string(stride));
  }
  // A tensor may outlive any region but the body of `@main`.
  const bool onStack = place.depth == 0 && random.chance(10);
  MemRef made{whole, newName(), memrefType(whole, false)};
  line("$ = memref.$($) : $",
       {made.name, onStack ? "alloca" : "alloc", dynamicSizes(whole), made.type});
  if (window) {
    const Shape part = allStatic(shape);
    const Text type =
        fill("memref<$, strided<[$], offset: $>>", {spell(part), join(strides), offset});
    made = subview(made, {offsets, sizesOf(part), Texts(part.size(), "1"), part}, type);
  }
  line("linalg.fill ins($ : i32) outs($)", {scalar(), made.typed()});
  for (int left = random.below(3); left > 0; --left)
    storeInto(made);
  return made;
}

MemRef ProgramWriter::globalMemRef(const Shape &shape, bool isConstant) {
  MemRef made{allStatic(shape), newName(), memrefType(allStatic(shape), false)};
  made.global = fill("@g$", {++counter});
  made.isConstant = isConstant;
  int first = 100 * counter;
  functions +=
      fill("memref.global \"private\" $$ : $ = dense<$>\n",
           {isConstant ? "constant " : "", made.global, made.type, literal(shape, 0, first)});
  line("$ = memref.get_global $ : $", {made.name, made.global, made.type});
  return made;
}

/// A layout with the dimensions in any order, and at times a gap after each element.
Text ProgramWriter::permutedLayout(const Shape &shape) {
  std::vector<std::size_t> order;
  while (order.size() < shape.size())
    order.push_back(order.size());
  random.shuffle(order);
  Texts strides(shape.size());
  int stride = random.chance(15) ? 2 : 1;
  bool isKnown = true;
  for (const std::size_t dim : order) {
    strides[dim] = isKnown ? std::to_string(stride) : "?";
    stride *= shape[dim].size;
    isKnown = isKnown && !shape[dim].dynamic;
  }
  return fill("strided<[$]$>", {join(strides), random.chance(20) ? ", offset: ?" : ""});
}

/// The type of a `to_buffer`.
Text ProgramWriter::demandedType(const Shape &shape, bool strided) {
  if (!options.demands || shape.empty() || random.chance(40))
    return memrefType(shape, strided);
  return fill("memref<$, $>", {spell(shape), permutedLayout(shape)});
}

/// The memref of a `to_buffer` that may be written.
MemRef ProgramWriter::writableBuffer(const Tensor &source) {
  retire(source);
  MemRef made{source.shape, newName(), demandedType(source.shape, random.chance(75))};
  line("$ = bufferization.to_buffer $ to $", {made.name, source.typed(), made.type});
  // It may be the memref of a tensor that was promised to be the only one.
  made.isTaken = restricts;
  return made;
}

MemRef ProgramWriter::subview(const MemRef &whole, const Window &window, const Text &type) {
  MemRef part = whole;
  part.shape = window.shape;
  part.type = type;
  part.name = value("memref.subview $$ : $ to $", {whole.name, window, whole.type, type});
  part.global.clear();
  return part;
}

/// The memref itself, or at times a window of it.
MemRef ProgramWriter::somePartOf(const MemRef &memref) {
  if (random.chance(70))
    return memref;
  MemRef loose = memref;
  loose.type = memrefType(memref.shape, true);
  if (loose.type != memref.type)
    loose.name = value("memref.cast $ to $", {memref.typed(), loose.type});
  const Window window = randomWindow(memref.shape);
  return subview(loose, window, memrefType(window.shape, true));
}

Tensor ProgramWriter::toTensor(const MemRef &memref, bool restrict, bool writable) {
  Tensor made = fresh(memref.shape);
  line("$ = bufferization.to_tensor $$$ : $ to $",
       {made.name, memref.name, restrict ? " restrict" : "", writable ? " writable" : "",
        memref.type, made.type()});
  return made;
}

/// Tensors with `restrict` or `writable` are made here alone, before any other use of the memref,
/// so what may be done with it later does not depend on the path.
void ProgramWriter::newMemRef(const Shape &shape) {
  const int kind = random.below(10);
  const bool global = kind == 0 || (kind == 1 && !place.quiet);
  MemRef made = global ? globalMemRef(shape, kind == 0) : allocateMemRef(shape, kind < 5);
  // A global is the same memory each time that this code runs.
  const bool once = !global || (place.depth == 0 && place.repeats == 1);
  const bool writable = !made.isConstant && once && random.chance(50);
  made.isTaken = restricts && (once || made.isConstant) && random.chance(60);
  made.isReadable = !writable;
  offer({toTensor(made, made.isTaken, writable)});
  if (!made.isTaken && random.chance(40)) {
    const MemRef part = somePartOf(made);
    offer({toTensor(part, false, writable && random.chance(50))});
  }
  body.scope.memrefs.push_back(made);
}

void ProgramWriter::storeInto(const MemRef &memref) {
  line("memref.store $, $[$] : $", {scalar(), memref.name, indicesInto(memref.shape), memref.type});
}

void ProgramWriter::materializeInto(const Tensor &source, const MemRef &dest, bool restrict) {
  line("bufferization.materialize_in_destination $ in $writable $ : ($, $) -> ()",
       {source.name, restrict ? "restrict " : "", dest.name, source.type(), dest.type});
}

/// The callee gets the memref, or finds the global itself. After its write it reads a tensor, which
/// may have been made from that memory.
void ProgramWriter::storeInCallee(const MemRef &memref) {
  const Tensor witness = pick(true);
  const Tensor parameter = named(witness);
  MemRef inner = memref;
  inner.name = newName();
  const bool passed = memref.global.empty() || random.chance(50);
  const Text callee = helper(
      parameter.parameter() + (passed ? fill(", $: $", {inner.name, inner.type}) : ""), "", [&] {
        if (!passed)
          line("$ = memref.get_global $ : $", {inner.name, inner.global, inner.type});
        storeInto(inner);
        if (random.chance(50))
          print(parameter);
        line("return");
      });
  line("func.call $($$) : ($$) -> ()", {callee, witness.name, passed ? ", " + memref.name : "",
                                        witness.type(), passed ? ", " + memref.type : ""});
}

/// Returns whether it wrote every element.
bool ProgramWriter::writeTo(const MemRef &memref) {
  const int kind = random.below(10);
  if (kind < 3) {
    storeInto(memref);
  } else if (kind < 5) {
    storeInCallee(memref);
  } else if (kind < 7) {
    line("linalg.fill ins($ : i32) outs($)", {scalar(), memref.typed()});
  } else if (kind < 8) {
    const MemRef source = allocateMemRef(memref.shape, random.chance(30));
    line("memref.copy $, $ : $ to $", {source.name, memref.name, source.type, memref.type});
  } else {
    materializeInto(random.chance(70) ? produce(memref.shape) : obtain(memref.shape), memref,
                    false);
  }
  return kind >= 5;
}

void ProgramWriter::memoryStatement() {
  --budget;
  if (body.scope.memrefs.empty() || random.chance(20)) {
    if (random.chance(70))
      return newMemRef(redrawn(random.oneOf(usualShapes)));
    body.scope.memrefs.push_back(writableBuffer(pick(true)));
  }
  const MemRef memref = somePartOf(random.oneOf(body.scope.memrefs));
  const bool overwritten = !memref.isConstant && random.chance(65) && writeTo(memref);
  if (!memref.isReadable && !overwritten)
    return;
  if (random.chance(50))
    print(asReadable(memref));
  if (!memref.isTaken && random.chance(40))
    offer({toTensor(memref, false, false)});
}

void ProgramWriter::printMemRefs() {
  for (const MemRef &memref : body.scope.memrefs)
    if (memref.isReadable)
      print(asReadable(memref));
}

Tensor ProgramWriter::materialize(const Tensor &source, const Tensor &dest) {
  Tensor result = written(dest, true);
  line("$ = bufferization.materialize_in_destination $ in $ : ($, $) -> $",
       {result.name, source.name, dest.name, source.type(), dest.type(), dest.type()});
  return result;
}

/// Materializes into `dest` or a window of it, in a callee that returns nothing.
void ProgramWriter::materializeInCallee(const Tensor &dest) {
  const Tensors arguments{obtain(dest.shape), dest};
  const Tensors inner = named(arguments);
  const Text callee = helper(joinEach(inner, &Tensor::parameter), "", [&] {
    offer({inner[0]});
    const Tensor target = random.chance(50) ? inner[1] : slice(inner[1], randomWindow(dest.shape));
    materialize(random.chance(50) ? produce(target.shape) : obtain(target.shape), target);
    line("return");
  });
  line("func.call $($) : ($) -> ()", {callee, namesOf(arguments), typesOf(arguments)});
}

/// Sends a result to a new memref, and prints that. Nothing else uses the tensors in between, so
/// only a layout or a missing `restrict` can make the library refuse, and those are rare here.
void ProgramWriter::outputStatement() {
  --budget;
  const bool awkward = random.chance(4);
  const Shape shape = redrawn(random.oneOf(usualShapes));
  const int kind = random.below(10);
  if (kind < 3) {
    const Tensor source = random.chance(70) ? produce(shape) : obtain(shape);
    const MemRef out = allocateMemRef(shape, random.chance(30));
    const bool restrict = restricts && random.chance(70);
    materializeInto(castTo(source, out.shape), out, restrict);
    print(asReadable(out));
    return;
  }
  const MemRef out = allocateMemRef(shape, awkward);
  Tensor dest = toTensor(out, !awkward || random.chance(50), true);
  if (random.chance(40))
    dest = reshaped(dest);
  if ((kind >= 6 || awkward) && random.chance(50))
    dest = slice(dest, randomWindow(dest.shape));
  std::optional<Tensor> result;
  if (kind < 6)
    materializeInCallee(dest);
  else
    result = materialize(random.chance(70) ? produce(dest.shape) : obtain(dest.shape), dest);
  print(asReadable(out));
  if (result && restricts && random.chance(50))
    offer({*result});
}

/// Mostly the destination of the materialize is new, since one that is still needed is refused.
Tensor ProgramWriter::materialized(const Tensor &dest) {
  if (random.chance(1))
    return materialize(produce(dest.shape), dest);
  const int kind = random.below(3);
  const Tensor own = kind == 0 ? newEmpty(dest.shape) : fillAll(newEmpty(dest.shape));
  if (kind == 0)
    return materialize(dest.defined ? dest : produce(dest.shape), own);
  if (kind == 1)
    return materialize(random.chance(50) ? insert(own) : produce(dest.shape), own);
  const Window window = randomWindow(dest.shape);
  const Tensor source = produce(window.shape);
  return insertSlice(materialize(source, slice(own, window)), own, window);
}

} // namespace execution
