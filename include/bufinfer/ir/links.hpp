// The links that cross a module: calls to functions, returns to results, branches to blocks.
#pragma once

#include "bufinfer/ir/functions.hpp"
#include "bufinfer/support/buckets.hpp"
#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer::detail {

/// Built from the few ops that take part, not from a walk over all. It describes the module as it
/// was at that time.
class Links {
public:
  BUFINFER_APART explicit Links(const Storage &storage) : store(&storage) {
    for (const OpId id : storage.symbols)
      define(Op(&storage, id));
    for (const OpId id : storage.symbolUsers)
      noteReferences(Op(&storage, id));
    for (const OpId id : storage.branches)
      noteEdges(Op(&storage, id));
    calls.sort(functions.size());
    returns.sort(functions.size());
    edges.sort(storage.blocks.size());
  }

  /// One branch to a block: the op, and the first of the operands that it passes.
  struct Edge {
    OpId branch;
    std::uint32_t firstOperand = kNone; ///< None if the op does not say.
  };

  /// The op that `symbol` names, as seen from `user`. An unknown op around it may be a symbol
  /// table.
  Op lookup(Op user, Attribute symbol) const {
    Op found = user.parent();
    for (unsigned depth = 0; found && depth <= limits::kRegionDepth;
         ++depth, found = found.parent())
      if (found.has(kSymbolTable) || (found.has(kUnknown) && find(found.id(), symbol.text())))
        break;
    for (Attribute part = symbol; part; part = found ? part.nested() : Attribute())
      found = find(found.id(), part.text());
    return symbol.is(Kind::Symbol) ? found : Op();
  }

  Function callee(Op call) const {
    return Function(Op(store, {callees.lookup(call.id().index) - 1}));
  }
  /// All functions, each after those nested in it.
  Span<Function> allFunctions() const { return functions; }
  /// A function's position in `allFunctions`.
  std::uint32_t number(Function function) const { return numbers.lookup(function.id().index) - 1; }
  Span<OpId> callsOf(Function function) const { return calls[number(function)]; }
  Span<OpId> returnsOf(Function function) const { return returns[number(function)]; }
  /// Whether something other than a direct call may refer to it.
  bool escapes(Function function) const { return mentioned.find(function.symbol()) != nullptr; }
  Span<Edge> edgesTo(Block block) const { return edges[block.id().index]; }

  /// The first symbol that was defined twice in one table, or null.
  Op redefinition() const { return duplicate; }

private:
  struct Symbol {
    OpId table;
    std::string_view name;
    OpId op;
  };

  Op find(OpId table, std::string_view name) const {
    const Symbol *symbol = symbols.find(mixHash(hashText(name), table.index), [&](const Symbol &s) {
      return s.table == table && s.name == name;
    });
    return symbol ? Op(store, symbol->op) : Op();
  }

  void define(Op op) {
    if (const Function function(op); function) {
      functions.push_back(function);
      numbers[op.id().index] = count(functions);
      for (const Block block : op.region().blocks())
        if (Function::isReturn(block.terminator()))
          returns.add(number(function), block.terminator().id());
    }
    if (op.parent() && !op.parent().has(kSymbolTable) && !op.parent().has(kUnknown))
      return;
    const Symbol made{op.parent().id(), op.attr("sym_name").text(), op.id()};
    const Symbol &held = symbols.intern(
        mixHash(hashText(made.name), made.table.index),
        [&](const Symbol &s) { return s.table == made.table && s.name == made.name; },
        [&] { return made; });
    if (held.op != op.id() && !duplicate && (!op.parent() || op.parent().has(kSymbolTable)))
      duplicate = op;
  }

  void noteReferences(Op op) {
    const Attribute direct = op.has(kCall) ? op.attr("callee") : Attribute();
    const Op target = direct ? lookup(op, direct) : Op();
    if (const Function function(target); function && number(function) != kNone) {
      callees[op.id().index] = target.id().index + 1;
      calls.add(number(function), op.id());
    }
    for (const Attribute dictionary : {op.properties(), op.attributes()})
      for (std::size_t i = 0; i < dictionary.numEntries(); ++i)
        if (!direct || dictionary.entryName(i) != "callee")
          noteMentions(dictionary.entryValue(i).node());
  }

  /// By name alone, which errs on the side of a function escaping.
  void noteMentions(const Node &node) {
    if (!node.mentionsSymbol || exchange(seen[node.id], true))
      return;
    if (node.kind == Kind::Symbol)
      mentioned[node.text] = true;
    for (std::size_t at = 0;
         node.kind == Kind::Opaque && (at = node.text.find('@', at) + 1) != 0;) {
      const bool quoted = node.text.substr(at).starts_with('"');
      std::size_t end = at += quoted ? 1 : 0;
      while (end < node.text.size() &&
             (quoted ? node.text[end] != '"' : continuesIdentifier(node.text[end])))
        ++end;
      mentioned[node.text.substr(at, end - at)] = true;
    }
    for (const Node *part : node.parts)
      if (part)
        noteMentions(*part);
  }

  void noteEdges(Op branch) {
    const auto find = branch.definition().successorOperands;
    OperandSpan span;
    for (std::uint32_t i = 0; i < branch.numSuccessors(); ++i) {
      span = find ? find(branch, i, span) : OperandSpan{kNone, 0};
      if (branch.successor(i))
        edges.add(branch.successor(i).id().index, {branch.id(), span.first});
    }
  }

  const Storage *store;
  HashTable<Symbol> symbols;
  Op duplicate;
  Vector<Function> functions;
  SideTable<std::uint32_t> numbers; ///< By op, plus one.
  SideTable<std::uint32_t> callees; ///< By op, plus one.
  SideTable<bool> seen;             ///< By node.
  TextMap<bool> mentioned;
  Buckets<OpId> calls;
  Buckets<OpId> returns;
  Buckets<Edge> edges;
};

/// The links of a module as it is now. They are built once for each of its versions.
BUFINFER_HOT inline Shared<const Links> linksOf(const Storage &store) {
  const std::scoped_lock lock(store.linksLock);
  if (exchange(store.linksVersion, store.version) != store.version)
    store.links = makeShared<const Links>(store);
  return store.links;
}

} // namespace bufinfer::detail
