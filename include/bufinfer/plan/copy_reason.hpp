// Why an operand does not run in place.
#pragma once

#include "bufinfer/support/diagnostic.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace bufinfer {

enum class CopyReason : std::uint8_t {
  /// A write would destroy contents that a later read needs.
  LaterRead,
  /// The buffer is a constant, was not given to be written, or has elements that overlap.
  ReadOnly,
  /// The threads of a parallel loop would all write one buffer.
  SharedByThreads,
  /// A loop would carry into its next iteration a buffer that it does not own alone.
  NotOwned,
  /// The source of an insert overlaps what the insert writes.
  Overlap,
  /// A thread of a parallel loop may read another thread's part of a shared output.
  ThreadsRead,
  /// A buffer that the host made of the tensor leaves the region that it was made in.
  Escapes,
  /// Nothing is known, because the analysis failed.
  CannotTell,
  /// An undefined buffer is left to other results, so that each needs its memory for less long.
  Reserved,
  /// A copy before every write was asked for.
  Requested,
  /// The buffer's layout is not one that the op can take.
  Layout,
  /// A view is saved, which is cheaper than copying the buffer that a later op overwrites.
  Saved,
  /// The op's result is computed in other memory, where it saves a copy or an allocation.
  Moved,
  /// The op needs the buffer in another memory space.
  Transfer,
};

namespace detail {

struct ReasonWords {
  std::string_view name;
  std::string_view why;
};

inline constexpr std::array<ReasonWords, 14> kReasonWords{{
    {"later-read", "its buffer holds contents that are still needed"},
    {"read-only", "its buffer is not writable"},
    {"shared-by-threads", "all threads of the parallel loop would write one buffer"},
    {"not-owned", "the loop would carry a buffer that it does not own alone"},
    {"overlap", "it overlaps the buffer that it is inserted into"},
    {"threads-read", "a thread may read another thread's part of it"},
    {"escapes", "a memref of its buffer leaves the region"},
    {"cannot-tell", "the analysis failed, so nothing is known of its buffer"},
    {"reserved", "its buffer is left to other results that need it for less long"},
    {"requested", "a copy before every write was requested"},
    {"layout", "its layout is not one that the op can take"},
    {"saved", "it is still needed after its memory is overwritten"},
    {"moved", "the result is better computed in other memory"},
    {"transfer", "the op needs it in another memory space"},
}};

/// The note at the other side of a conflict.
inline std::string describeRead(std::string_view op, std::string_view value, bool isWriteItself) {
  const char *when =
      isWriteItself ? "' needs them again in the next iteration, as " : "' uses them, as ";
  return concat({"'", op, when, value});
}

} // namespace detail

/// A short name, such as `later-read`.
inline std::string_view nameOf(CopyReason reason) {
  return detail::kReasonWords[static_cast<std::size_t>(reason)].name;
}

/// Whether the operand's type is the reason, rather than what happens to its contents.
inline bool isForType(CopyReason reason) {
  return reason == CopyReason::Layout || reason == CopyReason::Transfer;
}

/// The reason in words.
inline std::string_view wordsFor(CopyReason reason) {
  return detail::kReasonWords[static_cast<std::size_t>(reason)].why;
}

} // namespace bufinfer
