// How a mistake in one of the library's small languages becomes an error at compile time.
#pragma once

namespace bufinfer::detail {

/// It is not `constexpr`, so a constant that calls it does not compile, and the compiler shows the
/// line of the call. Keep each call, with its message, on one line.
inline void typo(const char * /*message*/) {}

} // namespace bufinfer::detail
