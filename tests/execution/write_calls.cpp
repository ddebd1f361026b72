// How the generator writes block graphs, functions and calls.
#include "execution/program_writer.hpp"

#include <bit>

namespace execution {

namespace {

using Edges = std::vector<std::vector<std::size_t>>;

/// Every block has an edge from an earlier one, and each first edge leads forward. Edges back to
/// any block but the entry make loops, irreducible ones too. A `simple` graph has no loops, and at
/// most two edges from a block.
Edges randomEdges(Random &random, std::size_t blocks, bool simple) {
  Edges edges(blocks);
  for (std::size_t block = 1; block < blocks; ++block) {
    const std::size_t from = random.chance(50) ? block - 1 : random.below(block);
    edges[simple && edges[from].size() == 2 ? block - 1 : from].push_back(block);
  }
  for (std::size_t block = 0; block + 1 < blocks; ++block) {
    while (edges[block].size() < (simple ? 2U : 3U) &&
           random.chance(edges[block].empty() ? 80 : 25))
      edges[block].push_back(block + 1 + random.below(blocks - block - 1));
    if (!simple && block != 0 && !edges[block].empty() && random.chance(60))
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

/// The rest of a region as several blocks. Each edge burns fuel, and without it control only goes
/// forward.
void ProgramWriter::graph(const Tensors &given, const Tensors &wanted, std::string_view exit) {
  const Edges edges = randomEdges(random, 2 + random.below(4U), options.mlirFrees);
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
    if (count == 2 && (options.mlirFrees || random.chance(80))) {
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
    Texts attributes;
    if (random.chance(8))
      attributes.emplace_back("bufferization.writable = false");
    if (options.demands && !parameter.shape.empty() && random.chance(60))
      attributes.push_back("bufferization.buffer_layout = " + permutedLayout(parameter.shape));
    return parameter.parameter() + (attributes.empty() ? "" : " {" + join(attributes) + "}");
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

/// Run time is a power of the fan-out, so that is bounded.
bool ProgramWriter::affordsAnotherCall() {
  const bool affords = fanOut + place.repeats <= 6;
  fanOut += affords ? place.repeats : 0;
  return affords;
}

/// Calls a new function, or one that other calls use too.
Tensors ProgramWriter::call(const Tensors &given) {
  const Text fuel = body.fuel.empty() ? constant(random.between(1, 2)) : body.fuel;
  if (!callees.empty() && random.chance(50))
    if (const Callee &callee = callees[random.below(callees.size())];
        callee.complete && (callee.quiet || !place.quiet) && affordsAnotherCall()) {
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
  if (open.empty() || !affordsAnotherCall())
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
