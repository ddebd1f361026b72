// `Result<T>`: a value, or the diagnostic that says why there is none.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/support/shared.hpp"

#include <memory>
#include <utility>

namespace bufinfer {

/// Failures with one cause share one diagnostic, so its address identifies the cause.
using SharedDiagnostic = std::shared_ptr<const Diagnostic>;

template <class T> class Result;

namespace detail {
BUFINFER_APART inline SharedDiagnostic share(Diagnostic &&error) {
  return makeShared<const Diagnostic>(std::move(error));
}

/// An error at `location`, with the message that these pieces make.
BUFINFER_APART inline SharedDiagnostic errorAt(Location &&location,
                                               std::initializer_list<Piece> message) {
  return share({std::move(location), concat(message)});
}
/// The same for an error that has no place in a source.
BUFINFER_APART inline SharedDiagnostic errorOf(std::string_view message) {
  return errorAt({}, {message});
}

template <class T> inline constexpr bool kIsResult = false;
template <class T> inline constexpr bool kIsResult<Result<T>> = true;
} // namespace detail

/// A failed result holds a default `T`, so reading it is never undefined.
template <class T> class [[nodiscard]] Result {
public:
  Result(T value) : held(std::move(value)) {}
  Result(Diagnostic error) : failure(detail::share(std::move(error))) {}
  Result(SharedDiagnostic error) : failure(std::move(error)) {}

  explicit operator bool() const { return !failure; }

  T &operator*() & { return held; }
  const T &operator*() const & { return held; }
  T operator*() && { return std::move(held); }
  T *operator->() { return &held; }
  const T *operator->() const { return &held; }

  /// The diagnostic; an empty one if there was no failure.
  const Diagnostic &error() const {
    static const Diagnostic none;
    return failure ? *failure : none;
  }
  /// The diagnostic or null, to pass a failure on without copying it.
  const SharedDiagnostic &sharedError() const { return failure; }

  /// A result compares as its value does. A failure equals nothing, not even itself.
  template <class Other>
    requires(!detail::kIsResult<Other>) && requires(const T &a, const Other &b) { a == b; }
  bool operator==(const Other &other) const {
    return !failure && held == other;
  }
  template <class Other>
    requires requires(const T &a, const Other &b) { a == b; }
  bool operator==(const Result<Other> &other) const {
    return other && *this == *other;
  }

private:
  T held{};
  SharedDiagnostic failure;
};

/// Prints the diagnostic, or else the value, or `success` for a value that cannot be printed.
template <class Traits, class T>
detail::Stream<Traits> &operator<<(detail::Stream<Traits> &out, const Result<T> &result) {
  if (!result)
    return out << result.error();
  if constexpr (requires { out << *result; })
    return out << *result;
  else
    return out << "success";
}

struct Success {};

/// The result of a step that gives no value.
using Status = Result<Success>;

} // namespace bufinfer
