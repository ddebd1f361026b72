// Prepares the heap for a short run. Faulting in new pages one by one takes about a third of a run
// on a model, so the tool asks for huge ones. The library itself leaves the heap alone.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#if defined(__GLIBC__) && defined(__linux__)
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace tool {

/// Keep the result for as long as the program runs.
inline std::unique_ptr<void, void (*)(void *)> useHugePages() {
  void *padding = nullptr;
#if defined(__GLIBC__) && defined(__linux__)
  constexpr std::size_t kPage = std::size_t{2} << 20U;
  constexpr std::size_t kRoom = 15 * kPage;
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(kRoom + kPage));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(4 * kRoom));
  padding = std::malloc(kRoom);
  if (padding) {
    // Only the part before the first huge page stays allocated, so what follows starts there.
    const std::size_t gap = kPage - (reinterpret_cast<std::uintptr_t>(padding) % kPage);
    madvise(static_cast<char *>(padding) + gap, kRoom - kPage, MADV_HUGEPAGE);
    padding = std::realloc(padding, gap); // NOLINT(bugprone-suspicious-realloc-usage): it shrinks.
  }
#endif
  return {padding, std::free};
}

} // namespace tool
