// One global for each distinct constant of a symbol table, under a name that is free.
#pragma once

#include "bufinfer/ir/handles.hpp"
#include "bufinfer/support/hash_map.hpp"

namespace bufinfer::detail {

/// Only a symbol table may hold symbols, so an unknown op that holds one is taken to be a table.
inline bool isSymbolTable(Region region) {
  const Op owner = region.parent();
  if (!owner.has(kUnknown) || region.hasManyBlocks())
    return owner.has(kSymbolTable);
  for (const Op op : region.entry().ops())
    if (op.results().empty() && op.attr("sym_name").is(Kind::String))
      return true;
  return false;
}

class Globals {
public:
  explicit Globals(const Storage &module) : input(module) {}

  /// The name of the global. If it is new, `define` is called with its name.
  template <class Define>
  Attribute intern(Block table, Attribute value, MemRefType type, std::string (*stem)(MemRefType),
                   const Define &define) {
    const Entry wanted{table.id(), value, type};
    return entries
        .intern(
            mixHash(mixHash(mixHash(0, value.id()), type.id()), table.id().index),
            [&](const Entry &e) {
              return e.table == wanted.table && e.value == value && e.type == type;
            },
            [&] {
              const Attribute name = freeName(type, stem);
              define(name);
              return Entry{table.id(), value, type, name};
            })
        .name;
  }

private:
  struct Entry {
    BlockId table;
    Attribute value;
    MemRefType type;
    Attribute name{};
  };

  BUFINFER_HOT Attribute freeName(MemRefType type, std::string (*stem)(MemRefType)) {
    if (entries.size() == 0)
      for (const OpId symbol : input.symbols)
        uses[input.context->string(Op(&input, symbol).attr("sym_name").text()).id()] = 1;
    Attribute &base = stems[type.id()];
    if (!base)
      base = input.context->string(stem(type));
    for (Attribute name = base;;) {
      if (uses[name.id()]++ == 0)
        return name;
      text = base.text();
      appendNumber(text += '_', (name == base ? uses[base.id()] : ++uses[base.id()]) - 2);
      name = input.context->string(text);
    }
  }

  const Storage &input;
  HashTable<Entry> entries;
  SideTable<Attribute> stems;    ///< By type.
  SideTable<std::uint32_t> uses; ///< By name: how often it was asked for.
  std::string text;
};

} // namespace bufinfer::detail
