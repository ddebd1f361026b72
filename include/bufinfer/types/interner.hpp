// Stores each distinct node once. Several threads may intern at the same time.
#pragma once

#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/vector.hpp"
#include "bufinfer/types/node.hpp"

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <mutex>

namespace bufinfer::detail {

class Interner {
public:
  BUFINFER_HOT const Node *intern(Kind kind, Ints ints, Span<const Node *> parts,
                                  std::string_view text = {}, std::size_t rank = 0) {
    std::uint64_t hash = mixHash(text.empty() ? 0 : hashText(text), std::uint64_t(kind) << 56U);
    for (const std::int64_t number : ints)
      hash = mixHash(hash, static_cast<std::uint64_t>(number));
    for (const Node *part : parts)
      hash = hashPointer(hash, part);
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

  template <class T> const T *copy(const T *from, std::size_t size) {
    if (size == 0)
      return nullptr;
    T *to = static_cast<T *>(arena.allocate(size * sizeof(T), alignof(T))); // NOLINT(*-sizeof-*)
    for (std::size_t i = 0; i < size; ++i)
      new (static_cast<void *>(to + i)) T(from[i]);
    return to;
  }

  std::string_view keep(std::string_view text) {
    const auto at = reinterpret_cast<std::uintptr_t>(text.data());
    if (text.size() < kWorthBorrowing ||
        at - reinterpret_cast<std::uintptr_t>(lent.data()) >= lent.size())
      return {copy(text.data(), text.size()), text.size()};
    if (borrowed.empty() || borrowed.back() != lender)
      borrowed.push_back(lender);
    return text;
  }

  BUFINFER_APART const Node *create(Kind kind, Ints ints, Span<const Node *> parts,
                                    std::string_view text, std::size_t rank) {
    Node node{.kind = kind,
              .mentionsSymbol =
                  kind == Kind::Symbol || (kind == Kind::Opaque && text.starts_with('#') &&
                                           text.find('@') != std::string_view::npos),
              .mentionsDim = kind == Kind::Dim,
              .id = static_cast<std::uint32_t>(nodes.size() + 1),
              .rank = static_cast<std::uint32_t>(rank),
              .ints = {copy(ints.data(), ints.size()), ints.size()},
              .parts = {copy(parts.data(), parts.size()), parts.size()},
              .text = keep(text),
              .interner = this};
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
    return copy(&node, 1);
  }

  std::mutex mutex;
  std::pmr::monotonic_buffer_resource arena{8192};
  HashTable<const Node *> nodes;
  std::shared_ptr<const void> lender;
  std::string_view lent;
  Vector<std::shared_ptr<const void>> borrowed;
};

} // namespace bufinfer::detail
