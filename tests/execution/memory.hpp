// The interpreter's one model of tensors, memrefs and vectors: strided views of checked memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace execution {

/// Something that no right program does.
struct Fault {
  std::string message;
};

inline void require(bool holds, const char *otherwise) {
  if (!holds)
    throw Fault{otherwise};
}

/// An integer, or the number of a `Buffer`.
using Word = std::int64_t;
/// The contents of new memory, and whatever is computed from them.
inline constexpr Word kPoison = INT64_MIN + 1;

inline constexpr std::size_t kMaxRank = 4;
using Point = std::array<Word, kMaxRank>;

struct Extent {
  std::size_t rank = 0;
  Point sizes{};

  friend bool operator==(const Extent &, const Extent &) = default;

  void add(Word size) {
    require(rank < kMaxRank && size >= 0 && size < 65536, "has an unreasonable shape");
    sizes[rank++] = size;
  }
  Word count() const {
    Word product = 1;
    for (std::size_t dim = 0; dim < rank; ++dim)
      product *= sizes[dim];
    return product;
  }
  /// The point with this number in row-major order.
  Point pointNumber(Word number) const {
    Point at{};
    for (std::size_t dim = rank; dim-- > 0; number /= sizes[dim])
      at[dim] = number % sizes[dim];
    return at;
  }
  /// Visits its points in row-major order.
  template <class Visit> void forEach(const Visit &visit) const {
    Point at{};
    for (Word left = count(); left > 0; --left) {
      visit(at);
      for (std::size_t dim = rank; dim-- > 0; at[dim] = 0)
        if (++at[dim] < sizes[dim])
          break;
    }
  }
};

/// The cells that a buffer may reach.
struct Allocation {
  std::size_t id = 0; ///< Shared by all views, also those that `memref.view` narrows.
  Word base = 0;
  Word capacity = 0; ///< In elements.
  /// An element takes one cell, or one for each of its bytes if it lies in a buffer of bytes.
  Word cellsPerElement = 1;
  bool readOnly = false;
  /// For a tensor that `to_tensor` made writable: its memref, which a materialize must reach.
  std::optional<Word> home{};
};

struct Buffer : Extent {
  Allocation allocation;
  Word offset = 0;
  Point strides{};

  const Extent &extent() const { return *this; }

  /// Where an element lies in its allocation.
  Word position(const Point &at) const {
    Word sum = offset;
    for (std::size_t dim = 0; dim < rank; ++dim) {
      require(at[dim] >= 0 && at[dim] < sizes[dim], "goes out of bounds");
      sum += at[dim] * strides[dim];
    }
    require(sum >= 0 && sum < allocation.capacity, "leaves its allocation");
    return sum;
  }

  /// The first cell of an element.
  std::size_t address(const Point &at) const {
    return std::size_t(allocation.base + position(at) * allocation.cellsPerElement);
  }

  /// Whether stepping along `dim` moves by `stride`. Nothing steps along a unit dimension.
  bool steps(std::size_t dim, Word stride) const {
    return sizes[dim] == 1 || strides[dim] == stride || count() == 0;
  }

  bool isSameAs(const Buffer &other) const {
    bool same =
        allocation.base == other.allocation.base && offset == other.offset && extent() == other;
    for (std::size_t dim = 0; same && dim < rank; ++dim)
      same = steps(dim, other.strides[dim]);
    return same;
  }

  bool overlaps(const Buffer &other) const {
    if (allocation.id != other.allocation.id)
      return false;
    std::vector<std::size_t> starts;
    forEach([&](const Point &at) { starts.push_back(address(at)); });
    std::sort(starts.begin(), starts.end());
    bool met = false;
    other.forEach([&](const Point &at) {
      const std::size_t first = other.address(at);
      const auto behind = std::lower_bound(starts.begin(), starts.end(),
                                           first + std::size_t(other.allocation.cellsPerElement));
      met = met || (behind != starts.begin() &&
                    behind[-1] + std::size_t(allocation.cellsPerElement) > first);
    });
    return met;
  }

  /// The same elements in the same order, if strides can express that.
  std::optional<Buffer> reshaped(const Extent &shape) const {
    require(shape.count() == count(), "changes the number of elements");
    Buffer view{shape, allocation, offset};
    std::size_t from = rank;
    Word stride = 1;
    Word run = 1; // So many elements, `stride` apart, are still to be dealt out.
    for (std::size_t dim = shape.rank; dim-- > 0 && count() != 0;) {
      while (run % shape.sizes[dim] != 0) {
        if (run == 1)
          stride = strides[from - 1];
        if (!steps(--from, stride * run))
          return std::nullopt;
        run *= sizes[from];
      }
      view.strides[dim] = stride;
      stride *= shape.sizes[dim];
      run /= shape.sizes[dim];
    }
    return view;
  }
};

inline Buffer rowMajor(const Extent &shape, const Allocation &allocation) {
  Buffer buffer{shape, allocation};
  Word stride = 1;
  for (std::size_t dim = shape.rank; dim-- > 0; stride *= shape.sizes[dim])
    buffer.strides[dim] = stride;
  return buffer;
}

enum class Lifetime : std::uint8_t {
  Endless, ///< A tensor, a vector or a global.
  Heap,
  Stack,
  Freed,
  Popped, ///< It was on the stack of a function that has returned.
};

class Memory {
public:
  /// A row-major buffer full of poison.
  Buffer allocate(const Extent &shape) {
    const Buffer made = rowMajor(shape, {lifetimes.size(), Word(cells.size()), shape.count()});
    lifetimes.push_back(Lifetime::Endless);
    require(made.allocation.base + shape.count() < kMaxCells, "runs out of memory");
    // The spare cell gives an empty allocation a base of its own.
    cells.resize(cells.size() + std::size_t(shape.count()) + 1, kPoison);
    return made;
  }

  Lifetime &lifetimeOf(const Buffer &buffer) { return lifetimes[buffer.allocation.id]; }
  void free(const Buffer &buffer) {
    require(lifetimeOf(buffer) != Lifetime::Freed, "frees a buffer twice");
    require(lifetimeOf(buffer) == Lifetime::Heap, "frees a buffer that is not on the heap");
    lifetimeOf(buffer) = Lifetime::Freed;
  }
  std::size_t numAllocations() const { return lifetimes.size(); }
  std::ptrdiff_t numOnHeap() const {
    return std::count(lifetimes.begin(), lifetimes.end(), Lifetime::Heap);
  }
  /// Ends the life of the buffers on the stack, from allocation `first` on.
  void popStack(std::size_t first) {
    std::replace(lifetimes.begin() + std::ptrdiff_t(first), lifetimes.end(), Lifetime::Stack,
                 Lifetime::Popped);
  }

  /// An element of which a part has been overwritten is poison.
  Word load(const Buffer &from, const Point &at) const {
    requireAlive(from);
    const Word *const first = &cells[from.address(at)];
    for (Word i = 1; i < from.allocation.cellsPerElement; ++i)
      if (first[i] != *first)
        return kPoison;
    return *first;
  }
  void store(const Buffer &to, const Point &at, Word element) {
    requireAlive(to);
    require(!to.allocation.readOnly, "writes to a constant");
    std::fill_n(&cells[to.address(at)], to.allocation.cellsPerElement, element);
  }

  template <class ElementAt> void fill(const Buffer &to, const ElementAt &elementAt) {
    to.forEach([&](const Point &at) { store(to, at, elementAt(at)); });
  }
  void copy(const Buffer &from, const Buffer &to) {
    require(from.extent() == to, "copies between different shapes");
    if (from.overlaps(to))
      throw Fault{from.isSameAs(to) ? "copies a buffer onto itself"
                                    : "copies between overlapping buffers"};
    fill(to, [&](const Point &at) { return load(from, at); });
  }
  Buffer duplicate(const Buffer &from) {
    const Buffer made = allocate(from);
    copy(from, made);
    return made;
  }

private:
  static constexpr Word kMaxCells = Word{1} << 25U;

  void requireAlive(const Buffer &buffer) const {
    const Lifetime lifetime = lifetimes[buffer.allocation.id];
    require(lifetime != Lifetime::Freed, "uses a buffer after it was freed");
    require(lifetime != Lifetime::Popped, "uses the stack of a function that has returned");
  }

  std::vector<Word> cells;
  std::vector<Lifetime> lifetimes; ///< By allocation.
};

} // namespace execution
