// `Result<T>`: a value, or the diagnostic that says why there is none.
#pragma once

#include "bufinfer/support/diagnostic.hpp"

#include <memory>
#include <utility>

namespace bufinfer {

/// Failures with one cause share one diagnostic, so its address identifies the cause.
using SharedDiagnostic = std::shared_ptr<const Diagnostic>;

/// A failed result holds a default `T`, so reading it is never undefined.
template <class T> class [[nodiscard]] Result {
public:
  Result(T value) : held(std::move(value)) {}
  Result(Diagnostic error) : failure(std::make_shared<const Diagnostic>(std::move(error))) {}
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

private:
  T held{};
  SharedDiagnostic failure;
};

struct Success {};

/// The result of a step that gives no value.
using Status = Result<Success>;

} // namespace bufinfer
