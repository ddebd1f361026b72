// Stores each distinct node once. Several threads may intern at the same time.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/short_text.hpp"
#include "bufinfer/support/vector.hpp"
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
    // Only the top bits choose a bucket, and a product mixes those well enough.
    std::uint64_t hash = text.empty() ? 0 : hashText(text);
    const auto add = [&](std::uint64_t word) { hash = (std::rotl(hash, 23) ^ word) * kHashFactor; };
    add(static_cast<std::uint64_t>(kind));
    for (const std::int64_t number : ints)
      add(static_cast<std::uint64_t>(number));
    for (const Node *part : parts)
      add(reinterpret_cast<std::uintptr_t>(part));
    const std::scoped_lock lock(mutex);
    for (const Stored *at = buckets[hash >> shift]; at; at = at->next)
      if (const Node &n = at->node; at->hash == hash && n.kind == kind && n.ints == ints &&
                                    n.parts == parts && sameText(n.text, text))
        return &n;
    return create(hash, kind, ints, parts, text, rank);
  }

  /// Keeps `owner` alive, so that long stretches of its `text` need not be copied.
  void retain(std::shared_ptr<const void> owner, std::string_view text) {
    const std::scoped_lock lock(mutex);
    lender = std::move(owner);
    lent = text;
  }

private:
  /// Buckets are chains through the nodes, which keeps the table a quarter of an open one's size.
  struct Stored {
    Stored *next;
    std::uint64_t hash;
    Node node;
  };

  static constexpr unsigned kFirstBits = 6;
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

  template <class T> const T *copy(const T *from, std::size_t size) {
    const std::size_t bytes = size * sizeof(T); // NOLINT(*-sizeof-*)
    return size == 0 ? nullptr
                     : static_cast<T *>(
                           std::memcpy(allocate(bytes), static_cast<const void *>(from), bytes));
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

  BUFINFER_HOT const Node *create(std::uint64_t hash, Kind kind, Ints ints,
                                  Span<const Node *> parts, std::string_view text,
                                  std::size_t rank) {
    if (numNodes == buckets.size())
      grow();
    Stored *&bucket = buckets[hash >> shift];
    bucket = new (allocate(sizeof(Stored))) Stored{
        bucket,
        hash,
        {.kind = kind,
         .mentionsSymbol = kind == Kind::Symbol || (kind == Kind::Opaque && text.starts_with('#') &&
                                                    text.find('@') != std::string_view::npos),
         .mentionsDim = kind == Kind::Dim,
         .id = numNodes + 1,
         .rank = static_cast<std::uint32_t>(rank),
         .interner = this,
         .ints = {copy(ints.data(), ints.size()), ints.size()},
         .parts = {copy(parts.data(), parts.size()), parts.size()},
         .text = keep(text)}};
    Node &node = bucket->node;
    std::uint64_t weight = 1 + text.size() + ints.size();
    for (const Node *part : parts) {
      if (!part)
        continue;
      node.mentionsSymbol = node.mentionsSymbol || part->mentionsSymbol;
      node.mentionsDim = node.mentionsDim || part->mentionsDim;
      node.depth = std::max(node.depth, std::uint16_t(std::min(part->depth + 1, 0xFFFF)));
      weight += part->weight;
      if (part->interner != this)
        node.interner = nullptr;
    }
    node.weight = static_cast<std::uint32_t>(std::min<std::uint64_t>(weight, UINT32_MAX));
    ++numNodes;
    return &node;
  }

  BUFINFER_HOT void grow() {
    Vector<Stored *> old(std::size_t{2} * buckets.size());
    old.swap(buckets);
    --shift;
    for (Stored *chain : old)
      while (Stored *stored = chain) {
        chain = stored->next;
        stored->next = detail::exchange(buckets[stored->hash >> shift], stored);
      }
  }

  std::mutex mutex;
  Vector<Vector<std::byte>> chunks;
  std::byte *unused = nullptr; ///< The rest of the last chunk.
  std::size_t room = 0;
  Vector<Stored *> buckets = Vector<Stored *>(std::size_t{1} << kFirstBits);
  unsigned shift = 64 - kFirstBits; ///< The top bits of a hash choose the bucket.
  std::uint32_t numNodes = 0;
  std::shared_ptr<const void> lender;
  std::string_view lent;
  Vector<std::shared_ptr<const void>> borrowed;
};

} // namespace bufinfer::detail
