// The ops that the verifier has passed lately. A large program repeats a few combinations of an op,
// its attributes and its types, and most checks look at nothing else.
#pragma once

#include "bufinfer/ir/storage.hpp"

#include <array>

namespace bufinfer::detail {

class PassedOps {
public:
  explicit PassedOps(const Storage &storage) : store(storage) {}

  /// Where to remember `op`. It holds null, or an op that may be alike. No operand may be null.
  const OpData *&slotOf(const OpData &op) {
    std::uint64_t hash = address(op.definition);
    const auto add = [&](Handle part) { hash = (hash * 33) + address(part.raw()); };
    add(op.properties);
    add(op.attributes);
    for (std::uint32_t i = 0; i < op.numOperands; ++i)
      add(operandType(op, i));
    if (op.numResults != 0)
      add(store.values[op.firstResult].type);
    return slots[mixHash(0, hash) >> (64U - kBits)];
  }

  /// Whether they differ only in where they stand, which values they use, and what their regions
  /// and successors hold.
  bool areAlike(const OpData &a, const OpData &b) const {
    if (a.definition != b.definition || a.properties != b.properties ||
        a.attributes != b.attributes || a.numOperands != b.numOperands ||
        a.numResults != b.numResults || a.numSuccessors != b.numSuccessors ||
        a.numRegions != b.numRegions || a.generic != b.generic || a.hasGroupEnds != b.hasGroupEnds)
      return false;
    for (std::uint32_t i = 0; i < a.numOperands; ++i)
      if (operandType(a, i) != operandType(b, i))
        return false;
    for (std::uint32_t i = 0; i < a.numResults; ++i)
      if (store.values[a.firstResult + i].type != store.values[b.firstResult + i].type)
        return false;
    const Signature &signature = a.definition->operands;
    const std::uint32_t ends = a.numOperands + a.numSuccessors + a.numRegions;
    for (std::uint32_t g = 0; a.hasGroupEnds && g < signature.size(); ++g)
      if (store.lists[a.list + ends + g] != store.lists[b.list + ends + g])
        return false;
    return true;
  }

private:
  static constexpr unsigned kBits = 9;

  static std::uint64_t address(const void *pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  }
  Type operandType(const OpData &op, std::uint32_t i) const {
    return store.values[store.lists[op.list + i]].type;
  }

  const Storage &store;
  std::array<const OpData *, std::size_t{1} << kBits> slots{};
};

} // namespace bufinfer::detail
