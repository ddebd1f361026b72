// Which operands get a new buffer: what the analysis hands to the engine and the rewrite.
#pragma once

#include "bufinfer/ir/module.hpp"

namespace bufinfer {

enum class Placement : std::uint8_t {
  InPlace,
  Allocated, ///< The op gets a new buffer; the old contents do not matter.
  Copied,    ///< The op gets a new buffer with the operand's contents.
};

class Decisions {
public:
  Decisions() = default;
  /// Everything in place.
  explicit Decisions(const Module &module) : store(&module.storage()), version(module.version()) {}

  Placement placement(Use use) const {
    return use && use.op().storage() == store ? placements.lookup(use.id()) : Placement::InPlace;
  }
  bool isInPlace(Use use) const { return placement(use) == Placement::InPlace; }
  void place(Use use, Placement placement) {
    if (use && use.op().storage() == store)
      placements[use.id()] = placement;
  }

  /// Whether the threads of a parallel loop see the original buffer through this shared output,
  /// while they fill in a copy. They do if one may read what another writes.
  bool seesOriginal(Value sharedOutput) const { return originals.lookup(sharedOutput.id().index); }
  void setSeesOriginal(Value sharedOutput) { originals[sharedOutput.id().index] = true; }

  bool isFor(const detail::Storage &module) const { return store == &module; }
  /// False once the module has been edited.
  bool isCurrent(const detail::Storage &module) const {
    return isFor(module) && version == module.version;
  }

private:
  const detail::Storage *store = nullptr;
  std::uint64_t version = 0;
  SideTable<Placement> placements;
  SideTable<bool> originals;
};

} // namespace bufinfer
