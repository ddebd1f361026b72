// The common values of `OpDefinition::memory`: what an op on memrefs does to them.
#pragma once

#include "bufinfer/ir/effects.hpp"

namespace bufinfer::family {

/// It reads its memrefs, and writes none.
inline void readsMemory(Op op, Effects &effects) {
  for (std::uint32_t i = 0; i < op.operands().size(); ++i)
    effects.read(i);
}

/// It looks at no element.
inline void ignoresMemory(Op op, Effects &effects) {
  for (std::uint32_t i = 0; i < op.operands().size(); ++i)
    effects.ignore(i);
}

/// Its first result is a view of its first operand. It may read the others.
inline void viewsMemory(Op op, Effects &effects) {
  effects.someView(0, 0);
  for (std::uint32_t i = 1; i < op.operands().size(); ++i)
    effects.read(i);
}

/// It reads the memrefs of its first group of operands, and may write the others.
inline void readsFirstGroup(Op op, Effects &effects) {
  for (std::uint32_t i = 0; op.definition().operands.size() > 1 && i < op.groupSpan(0).size; ++i)
    effects.read(i);
}

/// It may read and write its memrefs, but keeps no address of them.
inline void accessesMemory(Op, Effects &) {}

/// Its result is new on the heap. It may read its operands.
inline void allocatesMemory(Op op, Effects &effects) {
  readsMemory(op, effects);
  const std::int64_t alignment = op.attr("alignment").integer();
  effects.describer().allocate(0, alignment > 0 ? alignment & -alignment : 0);
}

constexpr OpDefinition withMemory(void (*memory)(Op, Effects &), OpDefinition definition) {
  definition.memory = memory;
  return definition;
}

} // namespace bufinfer::family
