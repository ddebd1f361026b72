// The names of the values that are in scope while a text is read.
#pragma once

#include "bufinfer/ir/storage.hpp"

namespace bufinfer::detail {

/// A stack of definitions, chained into the buckets of a hash table. The names of a region lie on
/// top and go when it ends, so the many small regions of a model keep using the same memory. With a
/// `HashTable` in its place, parsing takes about 6% longer.
class LiveNames {
public:
  explicit LiveNames(const Storage &storage) : store(storage), buckets(kFirstBuckets, kNone) {}

  /// The consecutive values that one name stands for.
  struct Definition {
    std::uint64_t hash;
    std::uint32_t nameSize;
    std::uint32_t next; ///< In its bucket.
    ValueId first;
    std::uint32_t size;
  };

  /// Null if no such name is in scope.
  const Definition *find(std::string_view name) const { return find(name, hashText(name)); }

  /// False if the name is taken. `first` must have it in the storage before the next call.
  bool define(std::string_view name, ValueId first, std::uint32_t values) {
    const std::uint64_t hash = hashText(name);
    if (find(name, hash))
      return false;
    if (stack.size() == buckets.size() / 2) [[unlikely]]
      grow();
    const std::uint32_t next = exchange(buckets[hash >> shift], stack.size());
    stack.push_back({hash, count(name), next, first, values});
    return true;
  }

  std::uint32_t size() const { return stack.size(); }
  void reserve(std::size_t names) { stack.reserve(names); }

  /// Forgets the names that were defined since the size was `mark`.
  void dropTo(std::uint32_t mark) {
    for (; stack.size() > mark; stack.pop_back())
      buckets[stack.back().hash >> shift] = stack.back().next;
  }

private:
  static constexpr unsigned kFirstBits = 8;
  static constexpr std::size_t kFirstBuckets = std::size_t{1} << kFirstBits;

  const Definition *find(std::string_view name, std::uint64_t hash) const {
    for (std::uint32_t at = buckets[hash >> shift]; at != kNone; at = stack[at].next)
      if (const Definition &known = stack[at];
          known.hash == hash && known.nameSize == name.size() &&
          (name.size() <= kExactlyHashedBytes ||
           sameText(store.text(store.valueNames[known.first.index]), name)))
        return &known;
    return nullptr;
  }

  BUFINFER_APART void grow() {
    shift -= 2;
    buckets.assign(std::size_t{4} * buckets.size(), kNone);
    for (std::uint32_t at = 0; at < stack.size(); ++at)
      stack[at].next = exchange(buckets[stack[at].hash >> shift], at);
  }

  const Storage &store;
  Vector<Definition> stack;
  Vector<std::uint32_t> buckets;    ///< The last definition of each.
  unsigned shift = 64 - kFirstBits; ///< The top bits of a hash choose the bucket.
};

} // namespace bufinfer::detail
