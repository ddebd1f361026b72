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

constexpr OpDefinition withMemory(void (*memory)(Op, Effects &), OpDefinition definition) {
  definition.memory = memory;
  return definition;
}

} // namespace bufinfer::family
