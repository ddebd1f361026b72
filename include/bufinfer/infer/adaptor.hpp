// The adaptor concept: all that the engine knows of an IR.
#pragma once

#include "bufinfer/infer/rule.hpp"

#include <concepts>
#include <string>

namespace bufinfer {

namespace detail {

template <class A>
concept HasValue =
    requires { typename A::Value; } && std::copyable<typename A::Value> &&
    std::equality_comparable<typename A::Value> && std::default_initializable<typename A::Value>;
template <class A>
concept HasContext = requires(A &a) {
  { a.context() } -> std::same_as<Context &>;
};
template <class A>
concept HasTypeOf = requires(A &a, A::Value v) {
  { a.typeOf(v) } -> std::convertible_to<Type>;
};
template <class A>
concept HasDescribe =
    requires(A &a, A::Value v, Rule<typename A::Value> &rule) { a.describe(v, rule); };
template <class A>
concept HasIndex = requires(A &a, A::Value v) {
  { a.index(v) } -> std::convertible_to<std::size_t>;
};
template <class A>
concept HasHash = requires(A &a, A::Value v) {
  { a.hash(v) } -> std::convertible_to<std::size_t>;
};
template <class A>
concept HasKey =
    HasIndex<A> || HasHash<A> || requires(A::Value v) { std::hash<typename A::Value>{}(v); };

} // namespace detail

/// An adaptor has these members:
///
///     using Value = ...;                    // A cheap handle, comparable with ==.
///     Context &context();                   // Where types are interned.
///     Type typeOf(Value);                   // The value's tensor type.
///     void describe(Value, Rule<Value> &);  // Its buffer type, as a rule over other values.
///
/// and may have these:
///
///     std::size_t index(Value);             // A dense number; makes the memo a table.
///     std::size_t hash(Value);              // Without an index, if std::hash does not apply.
///     std::uint64_t version();              // Changes with each edit; the engine then forgets.
///     void invalidate();                    // Called when the engine forgets: drop your caches.
///     std::string name(Value);              // For diagnostics and explanations.
///     Location location(Value);             // Likewise.
///     std::string origin(Value);            // Likewise: what defines it, such as an op's name.
///     std::optional<Note> placement(Value); // For explanations: why its buffer is where it is.
template <class A>
concept IRAdaptor = detail::HasValue<A> && detail::HasContext<A> && detail::HasTypeOf<A> &&
                    detail::HasDescribe<A> && detail::HasKey<A>;

/// For `static_assert(checkAdaptor<MyAdaptor>())`: names the first member that is missing.
template <class A> consteval bool checkAdaptor() {
  if constexpr (!detail::HasValue<A>)
    static_assert(detail::HasValue<A>, "the adaptor needs `using Value = ...`, a handle that is "
                                       "default-constructible, copyable and comparable with ==");
  else if constexpr (!detail::HasContext<A>)
    static_assert(detail::HasContext<A>, "the adaptor needs `bufinfer::Context &context()`");
  else if constexpr (!detail::HasTypeOf<A>)
    static_assert(detail::HasTypeOf<A>, "the adaptor needs `bufinfer::Type typeOf(Value)`");
  else if constexpr (!detail::HasDescribe<A>)
    static_assert(detail::HasDescribe<A>,
                  "the adaptor needs `void describe(Value, bufinfer::Rule<Value> &)`");
  else
    static_assert(detail::HasKey<A>, "the adaptor needs `std::size_t index(Value)`, "
                                     "`std::size_t hash(Value)` or a std::hash<Value>");
  return true;
}

namespace detail {

template <class A> std::string nameOf(A &adaptor, typename A::Value value) {
  if constexpr (requires { adaptor.name(value); })
    return std::string(adaptor.name(value));
  else
    return "a value";
}

template <class A> std::string originOf(A &adaptor, typename A::Value value) {
  if constexpr (requires { adaptor.origin(value); })
    return std::string(adaptor.origin(value));
  else
    return {};
}

template <class A> Location locationOf(A &adaptor, typename A::Value value) {
  if constexpr (requires { adaptor.location(value); })
    return adaptor.location(value);
  else
    return {};
}

/// A host's `describe` may pull in much of the host. It is not forced into the engine's hot path.
template <class A>
BUFINFER_APART void describeApart(A &adaptor, typename A::Value value,
                                  Rule<typename A::Value> &rule) {
  adaptor.describe(value, rule);
}

/// Records the rule of `value` on top of `pool`.
template <class A>
void describe(A &adaptor, typename A::Value value, RuleRecord &record,
              RulePool<typename A::Value> &pool) {
  Rule<typename A::Value> rule(record, pool);
  if constexpr (requires { typename A::DescribesBriefly; })
    adaptor.describe(value, rule);
  else
    describeApart(adaptor, value, rule);
}

} // namespace detail
} // namespace bufinfer
