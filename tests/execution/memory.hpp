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
    require(rank < kMaxRank && size >= 0 && size < 4096, "has an unreasonable shape");
    sizes[rank++] = size;
  }
  Word count() const {
    Word product = 1;
    for (std::size_t dim = 0; dim < rank; ++dim)
      product *= sizes[dim];
    return product;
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

struct Allocation {
  Word base = 0;
  Word capacity = 0;
  bool readOnly = false;
  /// A copy that a layout made necessary, which no analysis has seen.
  bool forced = false;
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
    if (allocation.base != other.allocation.base)
      return false;
    std::vector<bool> covered(std::size_t(allocation.capacity));
    bool met = false;
    forEach([&](const Point &at) { covered[std::size_t(position(at))] = true; });
    other.forEach([&](const Point &at) { met = met || covered[std::size_t(other.position(at))]; });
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

class Memory {
public:
  /// A row-major buffer full of poison.
  Buffer allocate(const Extent &shape) {
    Buffer made{shape, {Word(cells.size()), shape.count()}};
    require(made.allocation.base + shape.count() < kMaxCells, "runs out of memory");
    Word stride = 1;
    for (std::size_t dim = shape.rank; dim-- > 0; stride *= shape.sizes[dim])
      made.strides[dim] = stride;
    // The spare cell gives an empty allocation a base of its own.
    cells.resize(cells.size() + std::size_t(shape.count()) + 1, kPoison);
    return made;
  }

  Word load(const Buffer &from, const Point &at) const {
    return cells[std::size_t(from.allocation.base + from.position(at))];
  }
  void store(const Buffer &to, const Point &at, Word element) {
    require(!to.allocation.readOnly, "writes to a constant");
    cells[std::size_t(to.allocation.base + to.position(at))] = element;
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

  std::vector<Word> cells;
};

} // namespace execution
