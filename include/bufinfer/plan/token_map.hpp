// From a host's tokens to ids.
#pragma once

#include "bufinfer/plan/vocabulary.hpp"
#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/side_table.hpp"

namespace bufinfer::planning {

/// Small numbers index a table, so a host that numbers its IR pays for no hashing.
template <class Key> class TokenMap {
public:
  /// The id of `token`, which is null until it is assigned. Valid until the next call.
  Key &operator[](Token token) {
    return token.number() < kSmall ? small[token.number()] : hashed(token);
  }

  Key lookup(Token token) const {
    if (token.number() < kSmall)
      return small.lookup(token.number());
    const Entry *entry =
        large.find(token.number(), [&](const Entry &held) { return held.token == token; });
    return entry && token ? entry->id : Key();
  }

private:
  static constexpr std::uint64_t kSmall = std::uint64_t{1} << 26U;

  struct Entry {
    Token token{};
    Key id{};
  };

  BUFINFER_APART Key &hashed(Token token) {
    return large
        .intern(
            token.number(), [&](const Entry &held) { return held.token == token; },
            [&] { return Entry{token}; })
        .id;
  }

  SideTable<Key> small;
  detail::HashTable<Entry> large;
};

} // namespace bufinfer::planning
