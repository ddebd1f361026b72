// What the symbols of a description stand for on the path that the checker runs. A symbol is a new
// unknown number each time that its definition runs.
#pragma once

#include "bufinfer/plan/check/indices.hpp"
#include "bufinfer/plan/check/scoped.hpp"

namespace bufinfer::planning::check {

class Symbols {
public:
  explicit Symbols(const Tables &described)
      : tables(described), instances(described.symbols.size()), visits(described.symbols.size()) {
    for (const SymbolId id : tables.symbols.ids())
      if (const Symbol &symbol = tables[id]; symbol.after)
        afterOp.add(symbol.after.index, id);
      else if (symbol.block)
        atStart.add(symbol.block.index, id);
    afterOp.sort(tables.ops.size());
    atStart.sort(tables.blocks.size());
  }

  std::uint32_t beginCall() const { return instances.beginScope(); }
  void endCall(std::uint32_t begin) { instances.endScope(begin); }

  /// Runs the definitions at the start of a block, but for those of counters.
  void enter(BlockId block) {
    const Span<SymbolId> counters = tables[tables[tables[block].region].counters];
    for (const SymbolId id : atStart[block.index])
      if (!detail::contains(counters, id))
        define(id);
  }
  /// Runs the definitions that follow an op.
  void pass(OpId op) {
    for (const SymbolId id : afterOp[op.index])
      define(id);
  }
  void define(SymbolId id) {
    ++clock;
    instances.set(id, {unknown(id, clock), clock});
  }
  /// Moves a counter on by one step. If that is unknown, 1 brings its windows closest together.
  void advance(SymbolId counter) {
    const Index step{std::max<std::int64_t>(tables[counter].step, 1)};
    instances.set(counter, {instances[counter].value + step, ++clock});
  }

  /// Evaluates a window into `extents`. False if it uses a symbol whose definition has not run.
  bool evaluate(Span<Axis> window, Vector<Extent> &extents) {
    allExist = true;
    extents.clear();
    for (const Axis &axis : window)
      extents.push_back({valueOf(axis.offset), valueOf(axis.size), valueOf(axis.stride)});
    return allExist;
  }

private:
  struct Instance {
    Index value{};
    std::uint32_t time = 0; ///< When it got that value; zero if it has none.
  };

  static Index unknown(SymbolId id, std::uint32_t time) {
    return {0, ((std::uint64_t{id.index} + 1) << 32U) | time, 1};
  }

  Index valueOf(Term term) {
    if (!term.symbol)
      return {term.constant};
    const SymbolId id = tables.symbolByToken.lookup(term.symbol);
    if (!id) {
      allExist = false;
      return {kDynamic};
    }
    const Symbol &symbol = tables[id];
    const Index constant{addOrDynamic(symbol.constant, term.constant)};
    if (!symbol.base)
      return constant;
    const std::uint32_t time = lastChangeOf(symbol.base);
    const bool isComputed = !tables[symbol.base].block;
    const Index base = isComputed ? unknown(symbol.base, time) : instances[symbol.base].value;
    return (base * symbol.factor) + constant;
  }

  /// A computed symbol keeps its value until one of the symbols that it depends on gets a new one.
  std::uint32_t lastChangeOf(SymbolId base) {
    std::uint32_t latest = 0;
    ++search;
    for (pending.push_back(base); !pending.empty();) {
      const SymbolId id = pending.back();
      pending.pop_back();
      if (!id || exchange(visits[id], search) == search)
        continue;
      for (const SymbolId input : tables[tables[id].inputs])
        pending.push_back(tables[input].base);
      // A symbol that was not declared may be mentioned where its first mention has not run.
      if (tables[id].block && instances[id].time == 0) {
        allExist = false;
        define(id);
      }
      latest = std::max(latest, instances[id].time);
    }
    return latest;
  }

  const Tables &tables;
  Buckets<SymbolId> afterOp;
  Buckets<SymbolId> atStart;
  Scoped<SymbolId, Instance> instances;
  std::uint32_t clock = 0;
  bool allExist = true;
  Table<SymbolId, std::uint64_t> visits; ///< The last `search` that came by.
  std::uint64_t search = 0;
  Vector<SymbolId> pending;
};

} // namespace bufinfer::planning::check
