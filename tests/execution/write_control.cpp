// How the generator writes statements, loops, branches, block graphs and functions.
#include "execution/program_writer.hpp"

#include <bit>

namespace execution {

namespace {

Tensors allDefined(Tensors tensors) {
  for (Tensor &tensor : tensors)
    tensor.defined = true;
  return tensors;
}

/// `%argument = %init, ...`
Text assignments(const Tensors &arguments, const Tensors &inits) {
  Texts all;
  for (std::size_t i = 0; i < inits.size(); ++i)
    all.push_back(arguments[i].name + " = " + inits[i].name);
  return join(all);
}

/// `%index, %a : index, type`
Text withIndex(const Text &index, const Tensors &tensors) {
  return tensors.empty() ? index + " : index"
                         : fill("$, $ : index, $", {index, namesOf(tensors), typesOf(tensors)});
}

/// `%index: index, %a: type`
Text parameters(const Text &index, const Tensors &tensors) {
  return index + (tensors.empty() ? ": index" : ": index, ") +
         joinEach(tensors, &Tensor::parameter);
}

using Edges = std::vector<std::vector<std::size_t>>;

/// Every block has an edge from an earlier one, and each first edge leads forward. Edges back to
/// any block but the entry make loops, irreducible ones too.
Edges randomEdges(Random &random, std::size_t blocks) {
  Edges edges(blocks);
  for (std::size_t block = 1; block < blocks; ++block)
    edges[random.chance(50) ? block - 1 : random.below(block)].push_back(block);
  for (std::size_t block = 0; block + 1 < blocks; ++block) {
    while (edges[block].size() < 3 && random.chance(edges[block].empty() ? 80 : 25))
      edges[block].push_back(block + 1 + random.below(blocks - block - 1));
    if (block != 0 && !edges[block].empty() && random.chance(60))
      edges[block].push_back(1 + random.below(block));
  }
  return edges;
}

/// Each block's immediate dominator, which is an earlier block.
std::vector<std::size_t> dominators(const Edges &edges) {
  std::vector<unsigned> strict(edges.size(), ~0U);
  strict[0] = 0;
  for (std::size_t round = 0; round < edges.size(); ++round)
    for (std::size_t block = 0; block < edges.size(); ++block)
      for (const std::size_t target : edges[block])
        strict[target] &= strict[block] | (1U << block);
  std::vector<std::size_t> nearest(edges.size());
  for (std::size_t block = 1; block < edges.size(); ++block)
    nearest[block] = std::size_t(std::bit_width(strict[block])) - 1;
  return nearest;
}

} // namespace

void ProgramWriter::statement() {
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
  const Text variable = newName();
  const Text range = affine ? fill("affine.for $ = $ to $ step $", {variable, lower, upper, step})
                            : fill("scf.for $ = $ to $ step $",
                                   {variable, constant(lower), exactly(upper), constant(step)});
  line("$ = $ iter_args($) -> ($) {",
       {namesOf(results), range, assignments(arguments, inits), typesOf(inits)});
  region(trips, false, [&] {
    body.scope.indices.push_back({variable, std::max(upper - step, 0)});
    body.scope.scalars.push_back(value("arith.index_cast $ : index to i32", {variable}));
    yieldFrom(arguments, yielded, affine ? "affine.yield" : "scf.yield");
  });
  line("}");
  return results;
}

Tensors ProgramWriter::scfFor(const Tensors &given) { return countedLoop(given, false); }
Tensors ProgramWriter::affineFor(const Tensors &given) { return countedLoop(given, true); }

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
      const Text sizes = joinEach(shape, [&](Dim dim) {
        return dim.dynamic ? constant(dim.size) : std::to_string(dim.size);
      });
      return Window{fill("[$] [$] [$]", {join(offsets), sizes, join(strides)}), shape};
    };
    std::vector<Window> windows;
    Tensors parts;
    for (std::size_t i = 0; i < shared.size(); ++i) {
      Tensor &output = shared[i];
      output.family = ++counter;
      if (random.chance(25))
        offer({output});
      std::size_t along = random.below(output.shape.size());
      while (output.shape[along].size < threads)
        along = (along + 1) % output.shape.size();
      windows.push_back(windowOf(output, along, random.below(4)));
      const Window read = random.chance(15) ? windowOf(output, along, random.below(4)) : windows[i];
      parts.push_back(slice(random.chance(10) ? given[i] : output, read));
      parts.back().family = ++counter;
      results[i].defined = output.defined || (!idle && output.shape[along].size % threads == 0);
    }
    const Tensors sources = work(parts, allDefined(parts));
    line("scf.forall.in_parallel {");
    for (std::size_t i = 0; i < shared.size(); ++i)
      line("tensor.parallel_insert_slice $ into $$ : $ into $",
           {sources[i].name, shared[i].name, windows[i].text, sources[i].type(), shared[i].type()});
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

/// The rest of a region as several blocks. Each edge burns fuel, and without it control only goes
/// forward.
void ProgramWriter::graph(const Tensors &given, const Tensors &wanted, std::string_view exit) {
  const Edges edges = randomEdges(random, 2 + random.below(4U));
  const std::vector<std::size_t> dominator = dominators(edges);
  std::vector<Tensors> arguments{given};
  Texts labels;
  while (labels.size() < edges.size()) {
    labels.push_back(fill("^b$", {++counter}));
    arguments.emplace_back();
    for (const Tensor &tensor : given)
      for (int left = random.oneOf<int>({0, 1, 1, 1, 1, 2}); left > 0; --left)
        arguments.back().push_back(named(tensor));
  }
  std::vector<Scope> scopes;
  const int repeats = std::exchange(place.repeats, place.repeats * 3);
  for (std::size_t block = 0; block < edges.size(); ++block) {
    const Text fuel = block == 0 ? constant(repeats > 8 ? 2 : random.between(3, 6)) : newName();
    if (block != 0) {
      body.scope = scopes[dominator[block]];
      line("$($):", {labels[block], parameters(fuel, arguments[block])});
      body.scope.indices.push_back({fuel, INT32_MAX});
    }
    const std::vector<std::size_t> &targets = edges[block];
    if (targets.empty()) {
      yieldFrom(arguments[block], wanted, exit);
      scopes.emplace_back();
      continue;
    }
    work(arguments[block], {});
    const Text left = value("arith.subi $, $ : index", {fuel, constant(1)});
    Texts jumps;
    alternatives(targets.size(), [&](std::size_t i) {
      jumps.push_back(
          fill("$($)", {labels[targets[i]], withIndex(left, take(arguments[targets[i]]))}));
    });
    scopes.push_back(body.scope);
    if (jumps.size() == 1) {
      line("cf.br $", {jumps[0]});
      continue;
    }
    const int count = int(jumps.size());
    const bool loops = targets.back() <= block;
    Text taken = loops && random.chance(60) ? constant(count - 1) : indexBelow(count);
    if (loops)
      taken =
          value("arith.select $, $, $ : index",
                {value("arith.cmpi sgt, $, $ : index", {fuel, constant(0)}), taken, constant(0)});
    if (count == 2 && random.chance(80)) {
      line("cf.cond_br $, $",
           {value("arith.cmpi eq, $, $ : index", {taken, constant(0)}), join(jumps)});
      continue;
    }
    for (std::size_t i = 0; i < jumps.size(); ++i)
      jumps[i] = (i == 0 ? "default" : std::to_string(i)) + ": " + jumps[i];
    line("cf.switch $ : i32, [$]",
         {value("arith.index_cast $ : index to i32", {taken}), join(jumps)});
  }
  place.repeats = repeats;
}

const ProgramWriter::Callee &ProgramWriter::defineCallee(const Tensors &given) {
  Callee &callee =
      callees.emplace_back(Callee{fill("@f$", {++counter}), named(given), {}, place.quiet});
  for (Tensor &parameter : callee.parameters)
    parameter.family = ++counter;
  callee.results = allDefined(callee.parameters);
  if (random.chance(30))
    callee.results.push_back(random.oneOf(callee.results));
  const Text fuel = newName();
  const Text list = joinEach(callee.parameters, [&](const Tensor &parameter) {
    return parameter.parameter() + (random.chance(8) ? " {bufferization.writable = false}" : "");
  });
  const Text header =
      fill("func.func $$($: index, $) -> ($)",
           {random.chance(65) ? "private " : "", callee.name, fuel, list, typesOf(callee.results)});
  function(header, [&] {
    body.fuel = fuel;
    body.scope.indices.push_back({fuel, 2});
    region(1, false, [&] {
      if (random.chance(25))
        return graph(callee.parameters, callee.results, "return");
      yieldFrom(random.chance(25) ? recurse(callee.parameters) : callee.parameters, callee.results,
                "return");
    });
  });
  callee.complete = true;
  return callee;
}

Tensors ProgramWriter::callWith(const Callee &callee, const Text &fuel, const Tensors &arguments) {
  Tensors results = named(callee.results);
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i].family = arguments[i % arguments.size()].family;
  line("$ = func.call $($, $) : (index, $) -> ($)",
       {namesOf(results), callee.name, fuel, namesOf(arguments), typesOf(arguments),
        typesOf(results)});
  offer(results);
  return results;
}

/// Calls a new function, or one that other calls use too.
Tensors ProgramWriter::call(const Tensors &given) {
  const Text fuel = body.fuel.empty() ? constant(random.between(1, 2)) : body.fuel;
  if (!callees.empty() && place.repeats <= 4 && random.chance(50))
    if (const Callee &callee = callees[random.below(callees.size())];
        callee.complete && (callee.quiet || !place.quiet)) {
      offer(given);
      callWith(callee, fuel, take(callee.parameters));
      return take(given);
    }
  Tensors results = callWith(defineCallee(given), fuel, given);
  results.resize(given.size());
  return results;
}

/// Calls this function or one of its callers, while there is fuel.
Tensors ProgramWriter::recurse(const Tensors &given) {
  std::vector<const Callee *> open;
  for (const Callee &callee : callees)
    if (!callee.complete && (callee.quiet || !place.quiet))
      open.push_back(&callee);
  if (open.empty() || place.repeats > 4)
    return place.depth < kMaxDepth ? call(given) : given;
  const Callee &callee = *random.oneOf(open);
  Tensors results = named(allDefined(given));
  line("$ = scf.if $ -> ($) {",
       {namesOf(results), value("arith.cmpi sgt, $, $ : index", {body.fuel, constant(0)}),
        typesOf(results)});
  alternatives(2, [&](std::size_t branch) {
    region(1, false, [&] {
      if (branch == 0) {
        const Tensors arguments = work(given, callee.parameters);
        callWith(callee, value("arith.subi $, $ : index", {body.fuel, constant(1)}), arguments);
      }
      yieldFrom(branch == 0 ? Tensors() : given, results, "scf.yield");
    });
    line(branch == 0 ? "} else {" : "}");
  });
  return results;
}

} // namespace execution
