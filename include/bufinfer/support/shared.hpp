// `std::make_shared`, without the thirty functions that it instantiates for each type.
#pragma once

#include <memory>

namespace bufinfer::detail {

template <class T> void deleteAs(const void *object) { delete static_cast<const T *>(object); }

/// The owners of all types share one kind of control block, at the cost of a second allocation.
template <class T, class... Arguments> std::shared_ptr<T> makeShared(Arguments &&...arguments) {
  T *const made = new T(static_cast<Arguments &&>(arguments)...);
  return {std::shared_ptr<const void>(static_cast<const void *>(made), &deleteAs<T>), made};
}

} // namespace bufinfer::detail
