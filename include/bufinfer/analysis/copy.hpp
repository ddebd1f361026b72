// An operand that does not run in place, and why.
#pragma once

#include "bufinfer/ir/decisions.hpp"

namespace bufinfer {

enum class CopyReason : std::uint8_t {
  /// A write would destroy contents that `Copy::read` needs.
  LaterRead,
  /// The buffer is a constant, or was not given to be written.
  ReadOnly,
  /// The threads of a parallel loop would all write one buffer.
  SharedByThreads,
  /// A loop would carry into its next iteration a buffer that it does not own alone.
  NotOwned,
  /// The source of an insert overlaps what the insert writes.
  Overlap,
  /// A thread of a parallel loop may read another thread's part of a shared output.
  ThreadsRead,
  /// A memref of the buffer leaves the region that it was made in.
  Escapes,
  /// The analysis gave up: too many overlapping views, or too deep a nest of block cycles.
  CannotTell,
  /// An undefined buffer is left to later results, which need it for less long.
  Reserved,
  /// `Options::copyBeforeWrite`.
  Requested,
};

/// A short name, such as `later-read`.
inline std::string_view nameOf(CopyReason reason) {
  constexpr std::array<std::string_view, 10> names{
      "later-read",   "read-only", "shared-by-threads", "not-owned", "overlap",
      "threads-read", "escapes",   "cannot-tell",       "reserved",  "requested"};
  return names[static_cast<std::size_t>(reason)];
}

struct Copy {
  Use operand;
  Placement placement = Placement::Copied;
  CopyReason reason = CopyReason::LaterRead;
  Use read{}; ///< The other side of the conflict, where there is one.

  /// The reason in words.
  std::string_view why() const {
    constexpr std::array<std::string_view, 10> words{
        "its buffer holds contents that are still needed",
        "its buffer is not writable",
        "all threads of the parallel loop would write one buffer",
        "the loop would carry a buffer that it does not own alone",
        "it overlaps the buffer that it is inserted into",
        "a thread may read another thread's part of it",
        "a memref of its buffer leaves the region",
        "the analysis cannot tell whether its contents are still needed",
        "its buffer is left to later results that need it for less long",
        "a copy before every write was requested",
    };
    return words[static_cast<std::size_t>(reason)];
  }

  /// The other side of the conflict as a note, if there is one.
  std::vector<Note> notes() const {
    if (!read)
      return {};
    const char *when =
        read == operand ? "' needs them again in the next iteration, as " : "' uses them, as ";
    return {
        {read.op().location(), detail::concat({"'", read.op().name(), when, read.value().name()})}};
  }
};

} // namespace bufinfer
