// Shared ownership of the library's own tables. `std::shared_ptr` and `std::make_shared`
// instantiate some fifty functions for each type, which an unoptimized program takes long to
// compile.
#pragma once

#include "bufinfer/support/inlining.hpp"

#include <memory>

namespace bufinfer::detail {

/// It works as `std::shared_ptr<T>` does, and is a `std::shared_ptr<const void>` underneath.
template <class T> class Shared {
public:
  BUFINFER_THIN Shared() = default;
  BUFINFER_THIN Shared(const Shared &) = default;
  BUFINFER_THIN Shared(Shared &&) noexcept = default;
  BUFINFER_THIN Shared &operator=(const Shared &) = default;
  BUFINFER_THIN Shared &operator=(Shared &&) noexcept = default;
  BUFINFER_THIN ~Shared() = default;

  /// Takes over an object that was made with `new`.
  BUFINFER_THIN explicit Shared(T *made) : owner(static_cast<const void *>(made), &destroy) {}
  /// Points to `part`, and keeps `whole` alive.
  template <class Whole>
  BUFINFER_THIN Shared(const Shared<Whole> &whole, T *part)
      : owner(whole.owner, static_cast<const void *>(part)) {}
  template <class Derived>
    requires std::is_convertible_v<Derived *, T *>
  BUFINFER_THIN Shared(const Shared<Derived> &other) : Shared(other, other.get()) {}

  BUFINFER_THIN T *get() const { return static_cast<T *>(const_cast<void *>(owner.get())); }
  T *operator->() const { return get(); }
  T &operator*() const { return *get(); }
  BUFINFER_THIN explicit operator bool() const { return get() != nullptr; }
  operator std::shared_ptr<T>() const { return {owner, get()}; }

private:
  template <class> friend class Shared;

  static void destroy(const void *object) { delete static_cast<const T *>(object); }

  std::shared_ptr<const void> owner;
};

template <class T, class... Arguments> Shared<T> makeShared(Arguments &&...arguments) {
  return Shared<T>(new T(static_cast<Arguments &&>(arguments)...));
}

} // namespace bufinfer::detail
