// Windows as numbers: equal ids for windows that are certain to be equal, and their geometry.
#pragma once

#include "bufinfer/ir/effects.hpp"
#include "bufinfer/support/hash_map.hpp"

namespace bufinfer::detail {

class Windows {
public:
  /// One dimension. A dynamic entry is a very negative number that identifies its value.
  struct Axis {
    std::int64_t offset;
    std::int64_t size;
    std::int64_t stride;
    bool operator==(const Axis &) const = default;

    bool isStatic() const { return offset >= 0 && size >= 0 && stride > 0 && end() != kDynamic; }
    /// One past its last position.
    std::int64_t end() const {
      return addOrDynamic(addOrDynamic(offset, mulOrDynamic(size - 1, stride)), 1);
    }
  };

  BUFINFER_HOT std::uint32_t intern(const Window &window) {
    const std::uint32_t first = count(axes);
    const std::size_t rank = window.offsets.size();
    axes.resize(first + rank);
    std::uint32_t next = 0;
    std::uint64_t hash = rank;
    const auto fill = [&](Ints numbers, std::int64_t Axis::*field) {
      for (std::size_t dim = 0; dim < rank && dim < numbers.size(); ++dim) {
        const std::int64_t entry =
            numbers[dim] == kDynamic ? entryOf(window.dynamic[next++]) : numbers[dim];
        hash = mixHash(hash, static_cast<std::uint64_t>(axes[first + dim].*field = entry));
      }
    };
    fill(window.offsets, &Axis::offset);
    fill(window.sizes, &Axis::size);
    fill(window.strides, &Axis::stride);
    const Span<Axis> made(axes.data() + first, rank);
    const std::uint32_t id = ids.intern(
        hash, [&](std::uint32_t known) { return (*this)[known] == made; },
        [&] {
          starts.push_back(count(axes));
          return count(starts) - 2;
        });
    axes.resize(starts.back());
    return id;
  }

  Span<Axis> operator[](std::uint32_t id) const {
    return {axes.data() + starts[id], std::size_t{starts[id + 1] - starts[id]}};
  }

  bool isStatic(std::uint32_t id) const {
    const Span<Axis> all = (*this)[id];
    return std::all_of(all.begin(), all.end(), [](const Axis &axis) { return axis.isStatic(); });
  }

  /// Whether it visits elements in their order. Such a window of as many elements as its tensor
  /// has is all of it.
  bool isAscending(std::uint32_t id) const {
    const Span<Axis> all = (*this)[id];
    return std::all_of(all.begin(), all.end(), [](const Axis &axis) { return axis.stride > 0; });
  }

  bool isWhole(std::uint32_t id, Type whole, Type part) const {
    return whole.numElements() != kDynamic && whole.numElements() == part.numElements() &&
           isAscending(id);
  }

  /// For two windows of one tensor.
  bool areDisjoint(std::uint32_t a, std::uint32_t b) const {
    const Span<Axis> first = (*this)[a];
    const Span<Axis> second = (*this)[b];
    for (std::size_t dim = 0; dim < first.size() && dim < second.size(); ++dim) {
      const Axis x = first[dim];
      const Axis y = second[dim];
      if (endsBefore(x, y) || endsBefore(y, x) ||
          (x.offset >= 0 && y.offset >= 0 && x.stride > 0 && x.stride == y.stride &&
           (x.offset - y.offset) % x.stride != 0))
        return true;
    }
    return false;
  }

  bool covers(std::uint32_t outer, std::uint32_t inner) const {
    const Span<Axis> wide = (*this)[outer];
    const Span<Axis> narrow = (*this)[inner];
    return outer == inner ||
           std::equal(wide.begin(), wide.end(), narrow.begin(), narrow.end(), [](Axis w, Axis n) {
             return w == n || (w.isStatic() && n.isStatic() && w.stride == 1 &&
                               w.offset <= n.offset && n.end() <= w.end());
           });
  }

private:
  /// How many ops deep two computations of an index are compared.
  static constexpr unsigned kDepth = 8;

  static bool endsBefore(Axis a, Axis b) {
    return a.isStatic() && b.stride > 0 && a.end() <= b.offset;
  }

  std::int64_t entryOf(Value value) {
    const std::int64_t constant = constantInt(value).value_or(-1);
    return constant >= 0 ? constant : kDynamic + 1 + leaderOf(value, 0);
  }

  /// The first value seen that is computed as `value` is. Tiling often spells an index twice.
  BUFINFER_APART std::uint32_t leaderOf(Value value, unsigned depth) {
    std::uint32_t &known = leaders[value.id().index];
    if (known != 0)
      return known - 1;
    known = value.id().index + 1;
    const Op op = value.definingOp();
    if (!op.has(kPure) || op.results().size() != 1 || depth == kDepth)
      return known - 1;
    std::uint64_t hash =
        hashPointer(hashPointer(hashText(op.name()), op.properties().raw()), op.attributes().raw());
    for (const Value operand : op.operands())
      hash = mixHash(hash, leaderOf(operand, depth + 1));
    const auto isTwin = [&](Op other) {
      bool same = other.is(op.definition()) && other.properties() == op.properties() &&
                  other.attributes() == op.attributes() && other.result().type() == value.type() &&
                  other.operands().size() == op.operands().size();
      for (std::uint32_t i = 0; same && i < op.operands().size(); ++i)
        same =
            leaders.lookup(other.operand(i).id().index) == leaders.lookup(op.operand(i).id().index);
      return same;
    };
    known = computations.intern(hash, isTwin, [&] { return op; }).result().id().index + 1;
    return known - 1;
  }

  std::vector<Axis> axes;
  std::vector<std::uint32_t> starts{0};
  HashTable<std::uint32_t> ids;
  SideTable<std::uint32_t> leaders; ///< By value, plus one.
  HashTable<Op> computations;
};

} // namespace bufinfer::detail
