// The ops that a reader knows by name.
#pragma once

#include "bufinfer/ir/op_definition.hpp"
#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/span.hpp"

namespace bufinfer {

/// Holds pointers to definitions, which must outlive it and the modules read with it.
class Registry {
public:
  /// Adds an op, or replaces the one of that name.
  BUFINFER_HOT Registry &add(const OpDefinition &definition) {
    added.push_back(&definition);
    const std::uint32_t position = added.size() - 1;
    byName.intern(detail::hashText(definition.name), IsNamed{added, definition.name},
                  [&] { return position; }) = position;
    return *this;
  }
  Registry &add(const OpDefinition &&) = delete;

  Registry &addAll(Span<const OpDefinition *> ops) {
    for (const OpDefinition *definition : ops)
      add(*definition);
    return *this;
  }
  Registry &addAll(Span<OpDefinition> family) {
    for (const OpDefinition &definition : family)
      add(definition);
    return *this;
  }

  /// Null if there is no such op.
  const OpDefinition *find(std::string_view name) const {
    const std::uint32_t *found = byName.find(detail::hashText(name), IsNamed{added, name});
    return found ? added[*found] : nullptr;
  }

  /// Every definition that was added, in order, those that were replaced too.
  Span<const OpDefinition *> all() const { return added; }

private:
  /// The built-in ops fit without any regrowth, which would be most of the time to add them.
  static constexpr std::size_t kRoom = 512;

  struct IsNamed {
    bool operator()(std::uint32_t position) const {
      return detail::sameText(all[position]->name, name);
    }
    const detail::Vector<const OpDefinition *> &all;
    std::string_view name;
  };

  detail::Vector<const OpDefinition *> added;
  detail::HashTable<std::uint32_t> byName =
      detail::HashTable<std::uint32_t>(kRoom); ///< Positions in `added`.
};

} // namespace bufinfer
