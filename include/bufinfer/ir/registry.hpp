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
  Registry &add(const OpDefinition &definition) {
    definitions[definition.name] = &definition;
    added.push_back(&definition);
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
    const OpDefinition *const *found = definitions.find(name);
    return found ? *found : nullptr;
  }

  /// Every definition that was added, in order, those that were replaced too.
  Span<const OpDefinition *> all() const { return added; }

private:
  detail::Vector<const OpDefinition *> added;
  detail::TextMap<const OpDefinition *> definitions;
};

} // namespace bufinfer
