// Stores each distinct node once. Several threads may intern at the same time.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/types/node.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>

namespace bufinfer::detail {

class Interner {
public:
  BUFINFER_HOT const Node *intern(Kind kind, Ints ints, Span<const Node *> parts,
                                  std::string_view text = {}, std::size_t rank = 0) {
    // No product waits for another, and the table mixes the sum once more.
    std::uint64_t hash = (text.empty() ? 0 : hashText(text)) + static_cast<std::uint64_t>(kind);
    const auto add = [&](std::uint64_t word) { hash = std::rotl(hash, 23) + (word * kHashFactor); };
    for (const std::int64_t number : ints)
      add(static_cast<std::uint64_t>(number));
    for (const Node *part : parts)
      add(reinterpret_cast<std::uintptr_t>(part));
    const std::scoped_lock lock(mutex);
    return nodes.intern(
        hash,
        [&](const Node *n) {
          return n->kind == kind && n->ints == ints && n->parts == parts && sameText(n->text, text);
        },
        [&] { return create(kind, ints, parts, text, rank); });
  }

  /// Keeps `owner` alive, so that long stretches of its `text` need not be copied.
  void retain(std::shared_ptr<const void> owner, std::string_view text) {
    const std::scoped_lock lock(mutex);
    lender = std::move(owner);
    lent = text;
  }

private:
  static constexpr std::size_t kWorthBorrowing = 4096;

  /// Small enough that the heap can serve it from memory that was used before.
  static constexpr std::size_t kChunkBytes = 8192;

  void *allocate(std::size_t bytes) {
    bytes = (bytes + alignof(Node) - 1) & ~(alignof(Node) - 1);
    if (bytes > room) [[unlikely]]
      addChunk(bytes);
    room -= bytes;
    return detail::exchange(unused, unused + bytes);
  }

  /// The lists are too short for `memcpy` to pay.
  template <class T> Span<T> copy(Span<T> from) {
    T *const to = static_cast<T *>(allocate(from.size() * sizeof(T))); // NOLINT(*-sizeof-*)
    for (std::size_t i = 0; i < from.size(); ++i)
      to[i] = from[i];
    return {to, from.size()};
  }

  BUFINFER_APART void addChunk(std::size_t least) {
    Vector<std::byte> chunk;
    chunk.reserve(std::max(least, kChunkBytes));
    unused = chunks.push_back(std::move(chunk)).data();
    room = chunks.back().capacity();
  }

  std::string_view keep(std::string_view text) {
    const auto at = reinterpret_cast<std::uintptr_t>(text.data());
    if (text.size() < kWorthBorrowing ||
        at - reinterpret_cast<std::uintptr_t>(lent.data()) >= lent.size()) {
      char *kept = text.empty() ? nullptr : static_cast<char *>(allocate(text.size()));
      copyText(text, kept);
      return {kept, text.size()};
    }
    if (borrowed.empty() || borrowed.back() != lender)
      borrowed.push_back(lender);
    return text;
  }

  const Node *create(Kind kind, Ints ints, Span<const Node *> parts, std::string_view text,
                     std::size_t rank) {
    bool mentionsSymbol = kind == Kind::Symbol || (kind == Kind::Opaque && text.starts_with('#') &&
                                                   text.find('@') != std::string_view::npos);
    bool mentionsDim = kind == Kind::Dim;
    bool isOwn = true;
    int depth = 0;
    std::uint64_t weight = 1 + text.size() + ints.size();
    for (const Node *part : parts) {
      if (!part)
        continue;
      mentionsSymbol |= part->mentionsSymbol;
      mentionsDim |= part->mentionsDim;
      isOwn &= part->interner == this;
      depth = std::max(depth, part->depth + 1);
      weight += part->weight;
    }
    return new (allocate(sizeof(Node)))
        Node{.kind = kind,
             .mentionsSymbol = mentionsSymbol,
             .mentionsDim = mentionsDim,
             .hasDynamicSize = countDynamic(ints.first(rank)) != 0,
             .depth = static_cast<std::uint16_t>(std::min(depth, 0xFFFF)),
             .id = nodes.size() + 1,
             .rank = static_cast<std::uint32_t>(rank),
             .weight = static_cast<std::uint32_t>(std::min<std::uint64_t>(weight, UINT32_MAX)),
             .interner = isOwn ? this : nullptr,
             .ints = copy(ints),
             .parts = copy(parts),
             .text = keep(text)};
  }

  std::mutex mutex;
  Vector<Vector<std::byte>> chunks;
  std::byte *unused = nullptr; ///< The rest of the last chunk.
  std::size_t room = 0;
  HashTable<const Node *> nodes;
  std::shared_ptr<const void> lender;
  std::string_view lent;
  Vector<std::shared_ptr<const void>> borrowed;
};

} // namespace bufinfer::detail
