// The heap of programs that MLIR lowers with `use-generic-functions`. It prints each bad free, and
// when the process ends, how many buffers have leaked.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unordered_map>

namespace {

struct Heap {
  std::unordered_map<void *, std::size_t> sizes; ///< Of the buffers that are alive.

  ~Heap() { std::printf("%zu buffers leaked\n", sizes.size()); }
} heap;

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): MLIR chose the names.

extern "C" void *_mlir_memref_to_llvm_alloc(std::size_t size) {
  void *const memory = std::malloc(size + 1);
  heap.sizes[memory] = size;
  return memory;
}

/// The memory is spoiled and never used again, so that a use after the free shows.
extern "C" void _mlir_memref_to_llvm_free(void *memory) {
  if (const auto buffer = heap.sizes.extract(memory))
    std::memset(memory, 0x5A, buffer.mapped());
  else
    std::puts("a buffer is freed that is not alive");
}

// NOLINTEND(bugprone-reserved-identifier)
