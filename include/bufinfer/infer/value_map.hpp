// A map from an adaptor's values: a table if they are numbered, else a hash table.
#pragma once

#include "bufinfer/infer/adaptor.hpp"
#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/side_table.hpp"

namespace bufinfer::detail {

template <class Adaptor, class T> class ValueMap {
  using Value = Adaptor::Value;

public:
  /// The entry of `value`, value-initialized at first. Valid until the next call.
  T &at(Adaptor &adaptor, Value value) {
    if constexpr (HasIndex<Adaptor>) {
      return table[adaptor.index(value)];
    } else {
      return table
          .intern(
              hash(adaptor, value), [&](const Entry &entry) { return entry.key == value; },
              [&] { return Entry{value, T{}}; })
          .data;
    }
  }

  /// The entry of the value that has this index.
  T lookup(std::size_t index) const
    requires HasIndex<Adaptor>
  {
    return table.lookup(index);
  }

  /// Whether a reference from `at` stays valid through later calls.
  static constexpr bool kStable = HasIndex<Adaptor>;

  void clear() { table.clear(); }

private:
  struct Entry {
    Value key{};
    T data{};
  };

  static std::uint64_t hash(Adaptor &adaptor, Value value) {
    if constexpr (HasHash<Adaptor>)
      return adaptor.hash(value);
    else
      return std::hash<Value>{}(value);
  }

  std::conditional_t<HasIndex<Adaptor>, SideTable<T>, HashTable<Entry>> table;
};

} // namespace bufinfer::detail
