// Stands between a kernel and its runtime. When the process ends, it prints the bytes copied, the
// number of allocations, and the most bytes held at once.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

struct Counts {
  std::size_t copied = 0;
  std::size_t allocations = 0;
  std::size_t held = 0;
  std::size_t peak = 0;

  ~Counts() { std::printf("%zu %zu %zu\n", copied, allocations, peak); }
} counts;

/// Comes before each allocation.
struct alignas(std::max_align_t) Header {
  std::size_t size;
};

} // namespace

/// As MLIR passes it. The descriptor has two pointers and an offset, and then the sizes.
struct UnrankedMemRef {
  std::size_t rank;
  const std::size_t *descriptor;
};

extern "C" void memrefCopy(std::size_t elementSize, UnrankedMemRef *from, UnrankedMemRef *to);

extern "C" void *counted_malloc(std::size_t size) {
  auto *const header = static_cast<Header *>(std::malloc(sizeof(Header) + size));
  header->size = size;
  ++counts.allocations;
  counts.held += size;
  counts.peak = counts.held > counts.peak ? counts.held : counts.peak;
  return header + 1;
}

extern "C" void counted_free(void *memory) {
  Header *const header = static_cast<Header *>(memory) - 1;
  counts.held -= header->size;
  std::free(header);
}

extern "C" void counted_memcpy(void *to, const void *from, std::size_t size) {
  counts.copied += size;
  std::memmove(to, from, size);
}

extern "C" void counted_memrefCopy(std::size_t elementSize, UnrankedMemRef *from,
                                   UnrankedMemRef *to) {
  std::size_t size = elementSize;
  for (std::size_t dim = 0; dim < from->rank; ++dim)
    size *= from->descriptor[3 + dim];
  counts.copied += size;
  memrefCopy(elementSize, from, to);
}
