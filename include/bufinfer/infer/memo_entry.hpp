// What the engine knows of one value, in one word.
#pragma once

#include "bufinfer/types/type.hpp"

#include <cstdint>

namespace bufinfer::detail {

/// Unvisited, open (being computed), a final type, or a final error. Nodes are aligned, which
/// leaves the low bits of a type's address free for the tag.
class MemoEntry {
public:
  MemoEntry() = default;
  static MemoEntry of(MemRefType type) {
    return MemoEntry(reinterpret_cast<std::uintptr_t>(type.raw()));
  }
  static MemoEntry open(std::uint32_t member) { return tagged(member, kOpen); }
  static MemoEntry error(std::uint32_t index) { return tagged(index, kError); }

  bool isUnvisited() const { return word == 0; }
  bool isOpen() const { return (word & kOpen) != 0; }
  bool isError() const { return (word & kError) != 0; }
  /// The member of an open entry, or the diagnostic of an error.
  std::uint32_t index() const { return static_cast<std::uint32_t>(word >> 2U); }
  /// Null unless the entry is a type.
  MemRefType type() const {
    const bool isType = (word & (kOpen | kError)) == 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return isType ? MemRefType(reinterpret_cast<const Node *>(word)) : MemRefType();
  }

private:
  static constexpr std::uintptr_t kOpen = 1;
  static constexpr std::uintptr_t kError = 2;

  explicit MemoEntry(std::uintptr_t bits) : word(bits) {}
  static MemoEntry tagged(std::uint32_t index, std::uintptr_t tag) {
    return MemoEntry((std::uintptr_t{index} << 2U) | tag);
  }

  std::uintptr_t word = 0;
};

} // namespace bufinfer::detail
