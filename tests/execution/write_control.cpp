// How the generator writes statements, structured loops and branches.
#include "execution/program_writer.hpp"

namespace execution {

namespace {

/// `%argument = %init, ...`
Text assignments(const Tensors &arguments, const Tensors &inits) {
  Texts all;
  for (std::size_t i = 0; i < inits.size(); ++i)
    all.push_back(arguments[i].name + " = " + inits[i].name);
  return join(all);
}

} // namespace

void ProgramWriter::statement() {
  if (random.chance(memoryPercent))
    return random.chance(80) ? memoryStatement() : outputStatement();
  const int kind = random.below(20);
  const Tensor tensor = pick(kind >= 17);
  if (kind < 7) {
    update(tensor);
    return;
  }
  --budget;
  if (kind < 12 && place.depth < kMaxDepth) {
    retire(tensor);
    construct(withOthers({tensor}));
  } else if (kind < 16) {
    offer({derive(tensor)});
  } else if (kind < 17) {
    create(redrawn(random.oneOf(usualShapes)), false);
  } else if (kind < 18 || place.quiet) {
    body.scope.scalars.push_back(element(tensor));
  } else {
    print(tensor);
  }
}

void ProgramWriter::statements(int most) {
  for (int left = random.between(1, most); left > 0 && budget > 0; --left)
    statement();
}

Tensors ProgramWriter::construct(const Tensors &given) {
  Tensors results = (this->*random.oneOf(constructs))(given);
  offer(results);
  return results;
}

/// The ops of a block: works on what it is given, and ends with tensors like those wanted.
Tensors ProgramWriter::work(const Tensors &given, const Tensors &wanted) {
  offer(given);
  if (random.chance(25))
    statements(2);
  printSome(8);
  for (const Tensor &tensor : given)
    if (random.chance(55))
      update(tensor);
  if (random.chance(30))
    statements(2);
  printSome(12);
  return take(wanted);
}

void ProgramWriter::yieldFrom(const Tensors &given, const Tensors &wanted,
                              std::string_view terminator) {
  const Tensors yielded = work(given, wanted);
  if (wanted.empty())
    printSome(90);
  line("$ $", {terminator, typedList(yielded)});
}

Tensors ProgramWriter::countedLoop(const Tensors &inits, bool affine) {
  const int trips = place.repeats > 8 ? random.below(2) : random.oneOf<int>({0, 1, 2, 2, 3, 3, 4});
  const int lower = random.below(2);
  const int step = random.chance(20) ? 2 : 1;
  const int upper = lower + trips * step;
  Tensors arguments = named(inits);
  for (Tensor &argument : arguments)
    argument.family = ++counter;
  Tensors results = named(trips > 0 && random.chance(70) ? allDefined(inits) : inits);
  Tensors yielded = arguments;
  for (std::size_t i = 0; i < inits.size(); ++i)
    yielded[i].defined = results[i].defined;
  if (random.chance(25))
    std::swap(yielded.front().family, yielded.back().family);
  // Some loops write a tensor from outside on each trip, and only then look at their iter_arg.
  std::optional<Tensor> outer;
  if (random.chance(25))
    retire(
        *(outer = create(random.chance(50) ? inits[0].shape : randomShape(), random.chance(50))));
  const Text variable = newName();
  const Text range = affine ? fill("affine.for $ = $ to $ step $", {variable, lower, upper, step})
                            : fill("scf.for $ = $ to $ step $",
                                   {variable, constant(lower), exactly(upper), constant(step)});
  line("$ = $ iter_args($) -> ($) {",
       {namesOf(results), range, assignments(arguments, inits), typesOf(inits)});
  region(trips, false, [&] {
    body.scope.indices.push_back({variable, std::max(upper - step, 0)});
    body.scope.scalars.push_back(value("arith.index_cast $ : index to i32", {variable}));
    if (outer) {
      const Tensor next = random.chance(40) ? tile(*outer) : update(*outer);
      offer({next});
      print(random.chance(50) ? next : arguments[0]);
      yielded[0].family = next.family;
    }
    yieldFrom(arguments, yielded, affine ? "affine.yield" : "scf.yield");
  });
  line("}");
  return results;
}

Tensors ProgramWriter::scfFor(const Tensors &given) { return countedLoop(given, false); }
Tensors ProgramWriter::affineFor(const Tensors &given) {
  return countedLoop(given, !options.lowerable);
}

/// The "after" region gets the tensors in another order, and at times one more.
Tensors ProgramWriter::whileLoop(const Tensors &given) {
  const int trips = random.below(place.repeats > 8 ? 2 : 4);
  Tensors before = named(given);
  for (Tensor &argument : before)
    argument.family = ++counter;
  Tensors results = named(random.chance(50) ? allDefined(before) : before);
  Tensors forwarded = results;
  if (random.chance(30))
    forwarded.push_back(fresh(random.oneOf(usualShapes)));
  if (random.chance(40))
    random.shuffle(forwarded);
  const Text count = newName();
  line("$, $ = scf.while ($ = $, $) : (index, $) -> (index, $) {",
       {newName(), namesOf(forwarded), count, constant(0), assignments(before, given),
        typesOf(given), typesOf(forwarded)});
  region(trips + 1, false, [&] {
    body.scope.indices.push_back({count, trips});
    const Tensors passed = work(before, forwarded);
    line("scf.condition($) $", {value("arith.cmpi slt, $, $ : index", {count, constant(trips)}),
                                withIndex(count, passed)});
  });
  line("} do {");
  region(trips, false, [&] {
    const Text again = newName();
    const Tensors after = named(forwarded);
    line("^bb0($):", {parameters(again, after)});
    body.scope.indices.push_back({again, trips});
    const Tensors yielded = work(after, before);
    line("scf.yield $",
         {withIndex(value("arith.addi $, $ : index", {again, constant(1)}), yielded)});
  });
  line("}");
  offer(forwarded);
  return results;
}

/// Each thread inserts into a part of each output that is its own.
Tensors ProgramWriter::forall(const Tensors &given) {
  int most = place.repeats > 8 ? 2 : 4;
  const auto bySize = [](Dim a, Dim b) { return a.size < b.size; };
  for (const Tensor &output : given)
    most = std::min(most, std::max_element(output.shape.begin(), output.shape.end(), bySize)->size);
  const int threads = random.chance(80) ? std::min(random.between(2, 4), most) : 1;
  const bool idle = random.chance(5);
  Tensors shared = named(given);
  Tensors results = named(given);
  // What each thread takes its part from: mostly the shared output, else a tensor from outside.
  Tensors origins = shared;
  for (std::size_t i = 0; i < given.size(); ++i)
    if (random.chance(25))
      retire(origins[i] = random.chance(50) ? given[i] : obtain(given[i].shape));
  const Text thread = newName();
  const int count = idle ? 0 : threads;
  line("$ = scf.forall ($) in ($) shared_outs($) -> ($) {",
       {namesOf(results), thread, random.chance(25) ? exactly(count) : std::to_string(count),
        assignments(shared, given), typesOf(given)});
  region(threads, true, [&] {
    body.scope.indices.push_back({thread, threads - 1});
    body.scope.scalars.push_back(value("arith.index_cast $ : index to i32", {thread}));
    const auto windowOf = [&](const Tensor &output, std::size_t along, int layout) {
      Shape shape = output.shape;
      const int chunk = shape[along].size / threads;
      shape[along] = {chunk};
      Texts offsets(shape.size(), "0");
      Texts strides(shape.size(), "1");
      if (layout == 0)
        strides[along] = std::to_string(threads);
      if (layout == 0 || (layout > 1 && chunk == 1))
        offsets[along] = thread;
      else if (layout == 1)
        offsets[along] = value("affine.apply affine_map<(d0) -> ($ - d0 * $)>($)",
                               {(threads - 1) * chunk, chunk, thread});
      else
        offsets[along] = value("arith.muli $, $ : index", {thread, constant(chunk)});
      return Window{offsets, sizesOf(shape), strides, shape};
    };
    std::vector<std::pair<Tensor, Window>> targets;
    Tensors parts;
    for (std::size_t i = 0; i < shared.size(); ++i) {
      Tensor &output = shared[i];
      output.family = ++counter;
      if (random.chance(25))
        offer({output});
      const std::size_t rank = output.shape.size();
      std::size_t along = random.below(rank);
      while (output.shape[along].size < threads)
        along = (along + 1) % rank;
      const Window own = windowOf(output, along, random.below(4));
      const Window read = random.chance(15) ? windowOf(output, along, random.below(4)) : own;
      // The thread's part may go in as two halves.
      const std::size_t across = (along + 1) % rank;
      const int pieces = rank > 1 && own.shape[across].size % 2 == 0 && random.chance(25) ? 2 : 1;
      for (int piece = 0; piece < pieces; ++piece) {
        const auto narrowed = [&](Window window) {
          if (pieces == 2) {
            window.shape[across] = {window.shape[across].size / 2};
            window.sizes[across] = std::to_string(window.shape[across].size);
            window.offsets[across] = std::to_string(piece * window.shape[across].size);
          }
          return window;
        };
        targets.emplace_back(output, narrowed(own));
        parts.push_back(slice(origins[i], narrowed(read)));
        parts.back().family = ++counter;
      }
      results[i].defined = output.defined || (!idle && output.shape[along].size % threads == 0);
    }
    Tensors sources = work(parts, allDefined(parts));
    for (Tensor &source : sources)
      if (random.chance(20))
        source = random.chance(50) ? produce(source.shape)
                                   : pointwise({source}, someEmpty(source.shape));
    line("scf.forall.in_parallel {");
    for (std::size_t i = 0; i < sources.size(); ++i)
      line("tensor.parallel_insert_slice $ into $$ : $ into $",
           {sources[i].name, targets[i].first.name, targets[i].second, sources[i].type(),
            targets[i].first.type()});
    line("}");
  });
  line("}");
  return results;
}

Tensors ProgramWriter::conditional(const Tensors &given, const Text &head,
                                   std::string_view terminator) {
  Tensors results = named(random.chance(70) ? allDefined(given) : given);
  line("$ = $ -> ($) {", {namesOf(results), head, typesOf(results)});
  alternatives(2, [&](std::size_t branch) {
    region(1, false, [&] { yieldFrom(given, results, terminator); });
    line(branch == 0 ? "} else {" : "}");
  });
  return results;
}

Tensors ProgramWriter::scfIf(const Tensors &given) {
  return conditional(given, "scf.if " + condition(), "scf.yield");
}

Tensors ProgramWriter::affineIf(const Tensors &given) {
  return conditional(
      given, fill("affine.if affine_set<(d0) : (d0 - 2 >= 0)>($)", {constant(random.below(4))}),
      "affine.yield");
}

Tensors ProgramWriter::indexSwitch(const Tensors &given) {
  Tensors results = named(allDefined(given));
  const std::size_t cases = 1 + random.below(2U);
  line("$ = scf.index_switch $ -> $", {namesOf(results), indexBelow(3), typesOf(results)});
  alternatives(cases + 1, [&](std::size_t i) {
    line(i < cases ? fill("case $ {", {i}) : "default {");
    region(1, false, [&] { yieldFrom(given, results, "scf.yield"); });
    line("}");
  });
  return results;
}

Tensors ProgramWriter::executeRegion(const Tensors &given) {
  Tensors results = named(allDefined(given));
  line("$ = scf.execute_region -> ($) {", {namesOf(results), typesOf(results)});
  region(1, false, [&] {
    if (random.chance(70))
      graph(given, results, "scf.yield");
    else
      yieldFrom(given, results, "scf.yield");
  });
  line("}");
  return results;
}

Tensors ProgramWriter::assuming(const Tensors &given) {
  if (options.lowerable)
    return executeRegion(given);
  Tensors results = named(allDefined(given));
  line("$ = shape.assuming $ -> ($) {",
       {namesOf(results), value("shape.const_witness true"), typesOf(results)});
  region(1, false, [&] { yieldFrom(given, results, "shape.assuming_yield"); });
  line("}");
  return results;
}

Tensors ProgramWriter::select(const Tensors &given) {
  Tensors results = named(given);
  for (std::size_t i = 0; i < given.size(); ++i) {
    Tensors sides{given[i], obtain(Tensor{given[i].shape, given[i].defined})};
    retire(sides[1]);
    random.shuffle(sides);
    line("$ = arith.select $, $ : $",
         {results[i].name, condition(), namesOf(sides), given[i].type()});
  }
  return results;
}

/// A loop whose tensor loses its first or last row on each trip.
Tensor ProgramWriter::shrinkingLoop(const Tensor &source) {
  Shape shape = source.shape;
  shape[0].dynamic = true;
  const Tensor init = castTo(source, shape);
  retire(init);
  const int trips = random.below(std::min(shape[0].size, 3));
  shape[0].size -= trips; // The least that it has, so indices stay in bounds.
  Tensor result = named(Tensor{shape, true, source.family});
  Tensor carried = named(result);
  Tensor rest = named(result);
  line("$ = scf.for $ = $ to $ step $ iter_args($ = $) -> ($) {",
       {result.name, newName(), constant(0), exactly(trips), constant(1), carried.name, init.name,
        init.type()});
  region(trips, false, [&] {
    if (random.chance(60))
      carried = insert(carried);
    Texts offsets(shape.size(), "0");
    offsets[0] = std::to_string(random.below(2));
    Texts sizes = sizesOf(shape);
    sizes[0] = value(
        "arith.subi $, $ : index",
        {value("tensor.dim $, $ : $", {carried.name, constant(0), carried.type()}), constant(1)});
    rest = slice(carried, {offsets, sizes, Texts(shape.size(), "1"), shape});
    if (random.chance(40))
      rest = random.chance(70) ? insert(rest) : fillAll(rest);
    line("scf.yield $", {rest.typed()});
  });
  line("}");
  return result;
}

/// Branches whose tensors have one type and other sizes. Only the generator knows which is taken.
Tensor ProgramWriter::unequalBranches(const Tensor &source) {
  Shape shape = source.shape;
  shape[0].dynamic = true;
  Tensors sides{Tensor{shape, true, source.family}};
  shape[0].size = random.between(1, shape[0].size);
  sides.push_back({shape, true, source.family});
  const std::size_t taken = random.below(2U);
  Tensor result = named(sides[taken]);
  retire(source);
  line("$ = scf.if $ -> ($) {",
       {result.name, value("arith.cmpi eq, $, $ : index", {constant(int(taken)), constant(0)}),
        result.type()});
  alternatives(2, [&](std::size_t branch) {
    region(1, false, [&] { yieldFrom({source}, {sides[branch]}, "scf.yield"); });
    line(branch == 0 ? "} else {" : "}");
  });
  return result;
}

/// A memref that a select, a branch or a loop passes on, so that it outlives its region.
Tensor ProgramWriter::flowingMemRef(const Tensor &source) {
  const Tensor first = exposed(source, demandedType(source.shape, true));
  Tensor result = named(source);
  result.disguise = first.disguise;
  const Tensor scratch = create(source.shape, false);
  const Text trip = newName();
  const auto another = [&] {
    return exposed(random.chance(40) ? fillAll(scratch) : work({source}, {source})[0],
                   first.disguise)
        .name;
  };
  const int kind = random.below(3);
  if (kind == 0) {
    line("$ = arith.select $, $, $ : $",
         {result.name, condition(), first.name, another(), first.disguise});
    return result;
  }
  const Tensor carried =
      kind == 1 ? first : Tensor{source.shape, true, 0, newName(), first.disguise};
  if (kind == 1)
    line("$ = scf.if $ -> ($) {", {result.name, condition(), first.disguise});
  else
    line("$ = scf.for $ = $ to $ step $ iter_args($ = $) -> ($) {",
         {result.name, trip, constant(0), constant(2), constant(1), carried.name, first.name,
          first.disguise});
  region(kind, false, [&] {
    if (kind == 2)
      body.scope.scalars = {value("arith.index_cast $ : index to i32", {trip})};
    const Text yielded = another();
    print(carried);
    line("scf.yield $ : $", {yielded, first.disguise});
  });
  if (kind == 1) {
    line("} else {");
    line("scf.yield $ : $", {first.name, first.disguise});
  }
  line("}");
  return result;
}

} // namespace execution
