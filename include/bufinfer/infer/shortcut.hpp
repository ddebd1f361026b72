// Answers without a rule. Most values of a large program are new buffers, destinations, or views
// just like an earlier one, and recording a rule would be most of what they cost.
#pragma once

#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/types/type.hpp"

namespace bufinfer::detail {

/// What a rule is certain to be.
enum class RuleForm : std::uint8_t {
  Any,
  Fresh,           ///< `fresh()`, or a rule that gives the same type.
  DynamicBoundary, ///< `dynamicBoundary()`.
  SameAs,          ///< `sameAs(source)`.
  View,            ///< Any rule whose one input is `source`.
};

/// What an adaptor's optional `shortcut(Value)` tells of the rule that `describe` would give.
struct Shortcut {
  RuleForm form = RuleForm::Any;
  std::uint32_t source = 0; ///< Its `index`, so such an adaptor must number its values.
  TensorType tensor{};      ///< The value's own type, which is ranked.
};

/// One that is inherited does not count, since it knows nothing of the heir's `describe`.
template <class A>
concept HasShortcut =
    std::is_same_v<decltype(&A::shortcut), Shortcut (A::*)(typename A::Value) const>;

/// What the adaptor's `viewParameters(Value)` gives for a view. Two views for which it is equal
/// have the same rule, but for its input.
struct ViewParameters {
  const void *kind = nullptr;
  const void *attributes = nullptr;
};

/// All that the type of a view depends on.
struct ViewKey {
  ViewParameters parameters;
  const Node *tensor = nullptr;
  const Node *source = nullptr;

  friend bool operator==(const ViewKey &a, const ViewKey &b) {
    return a.parameters.kind == b.parameters.kind &&
           a.parameters.attributes == b.parameters.attributes && a.tensor == b.tensor &&
           a.source == b.source;
  }
};

class KnownViews {
public:
  /// The type of such a view, or null until it is set. Valid until the next call.
  MemRefType &operator[](const ViewKey &key) {
    const std::uint64_t hash =
        hashPointer(hashPointer(hashPointer(0, key.parameters.attributes), key.tensor), key.source);
    return views
        .intern(
            hash, [&](const View &view) { return view.key == key; }, [&] { return View{key}; })
        .type;
  }

  void clear() { views.clear(); }

private:
  struct View {
    ViewKey key;
    MemRefType type{};
  };
  HashTable<View> views;
};

} // namespace bufinfer::detail
