// A parameter for a callable of any type, where a template will not do.
#pragma once

#include <cstddef>

namespace bufinfer::detail {

/// It borrows a callable that takes no arguments. Unlike `std::function`, it adds only two small
/// functions to the program for each type of callable.
template <class Answer> class Callback {
public:
  Callback(std::nullptr_t) {}
  template <class Callable>
  Callback(const Callable &borrowed) : callable(&borrowed), call(callAs<Callable>) {}

  explicit operator bool() const { return callable != nullptr; }
  Answer operator()() const { return call(callable); }

private:
  template <class Callable> static Answer callAs(const void *borrowed) {
    return (*static_cast<const Callable *>(borrowed))();
  }

  const void *callable = nullptr;
  Answer (*call)(const void *) = nullptr;
};

} // namespace bufinfer::detail
