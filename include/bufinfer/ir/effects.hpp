// What an op does to the buffers of its tensor operands and results.
#pragma once

#include "bufinfer/ir/handles.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer {

/// A part of a tensor. Each `kDynamic` in the lists stands for the next of the `dynamic` values.
struct Window {
  Ints offsets{};
  Ints sizes{};
  Ints strides{};
  ValueRange dynamic{};
};

/// What a write does with the old contents of its destination.
enum class Contents : std::uint8_t {
  Read,        ///< The op reads them.
  Kept,        ///< Some of them live on in the result.
  Overwritten, ///< None of them matter.
};

/// Filled in by `OpDefinition::effects`. Operands and results go by their index. An operand that
/// is not mentioned is read; a result that is not mentioned is a new, writable buffer.
class Effects {
public:
  enum class Access : std::uint8_t {
    Read,
    ReadElementwise,
    ReadApart,
    None,
    View,   ///< `result` is a view of it.
    Write,  ///< `result`, if there is one, is its buffer.
    Insert, ///< A write into the window, from `source`.
    Expose, ///< The memref `result` is its buffer.
  };
  enum class Shape : std::uint8_t { Same, Reshaped, Window };
  enum class Origin : std::uint8_t { Fresh, Undefined, Constant, Operand, Memory, Unknown };

  struct Operand {
    Access access = Access::Read;
    Contents contents = Contents::Read;
    Shape shape = Shape::Same;
    bool writes = false;
    bool mustBeInPlace = false;
    std::uint32_t result = kNone;
  };
  struct Result {
    Origin origin = Origin::Fresh;
    bool writable = true;
    bool exclusive = true;
  };

  /// The op looks at the operand's shape at most.
  void ignore(std::uint32_t operand) { at(operand).access = Access::None; }
  /// The op reads each element only to compute the same element of its first written operand.
  void readElementwise(std::uint32_t operand) { at(operand).access = Access::ReadElementwise; }

  /// The op writes into `operand`, and `result` is that buffer.
  void write(std::uint32_t operand, std::uint32_t result, Contents contents) {
    link(operand, result, {Access::Write, contents, Shape::Same, true});
  }
  /// The op copies operand `from` into `part` of `operand`. With no `result`, `operand` is the
  /// shared output of a parallel loop.
  void insert(std::uint32_t from, std::uint32_t operand, std::uint32_t result, Window part) {
    link(operand, result, {Access::Insert, Contents::Kept, Shape::Window, true});
    source = from;
    keep(part);
  }
  /// The op copies operand `from` over all of `operand`, which must not be replaced by a copy.
  void materialize(std::uint32_t from, std::uint32_t operand, std::uint32_t result) {
    link(operand, result, {Access::Insert, Contents::Overwritten, Shape::Same, true, true});
    source = from;
  }

  /// `result` is the buffer of `operand`, with the same indices.
  void cast(std::uint32_t operand, std::uint32_t result) { view(operand, result, Shape::Same); }
  /// `result` has the elements of `operand` in the same order, in another shape.
  void reshape(std::uint32_t operand, std::uint32_t result) {
    view(operand, result, Shape::Reshaped);
  }
  /// `result` is `part` of `operand`.
  void slice(std::uint32_t operand, std::uint32_t result, Window part) {
    view(operand, result, Shape::Window);
    keep(part);
  }

  /// `result` is a new buffer whose contents mean nothing.
  void undefined(std::uint32_t result) { set(result, {Origin::Undefined}); }
  /// `result` must never be written.
  void constant(std::uint32_t result) { set(result, {Origin::Constant, false}); }
  /// `result` is a memref's memory. Unless `exclusive`, it may overlap any other such tensor.
  void fromMemory(std::uint32_t result, bool writable, bool exclusive) {
    set(result, {Origin::Memory, writable, exclusive});
  }
  /// The memref `result` is the buffer of `operand`.
  void expose(std::uint32_t operand, std::uint32_t result, bool writes) {
    link(operand, result, {Access::Expose, Contents::Read, Shape::Same, writes});
  }
  /// The op reads every operand; its results may alias them and are not writable.
  void unknown() {
    for (Result &result : results)
      result = {Origin::Unknown, false};
  }

  /// After `unknown`: no result aliases this operand.
  void keepApart(std::uint32_t operand) { at(operand).access = Access::ReadApart; }

  /// Starts over, for `op`.
  void reset(Op op) {
    operands.assign(op.operands().size(), {});
    results.assign(op.results().size(), {});
    source = kNone;
  }

  detail::Vector<Operand> operands;
  detail::Vector<Result> results;
  Window window;
  std::uint32_t source = kNone;

private:
  Operand &at(std::uint32_t operand) {
    return operand < operands.size() ? operands[operand] : spare;
  }

  void set(std::uint32_t result, Result effect) {
    if (result < results.size())
      results[result] = effect;
  }

  void link(std::uint32_t operand, std::uint32_t result, Operand effect) {
    effect.result = result < results.size() ? result : kNone;
    at(operand) = effect;
    if (operand < operands.size())
      set(result, {Origin::Operand});
  }

  void view(std::uint32_t operand, std::uint32_t result, Shape shape) {
    link(operand, result, {Access::View, Contents::Kept, shape});
  }

  /// The caller's lists may be temporaries.
  void keep(const Window &part) {
    numbers.clear();
    numbers.append(part.offsets);
    numbers.append(part.sizes);
    numbers.append(part.strides);
    const Ints all = numbers.above(0);
    window = {all.first(part.offsets.size()), all.subspan(part.offsets.size(), part.sizes.size()),
              all.last(part.strides.size()), part.dynamic};
  }

  Operand spare;
  detail::Vector<std::int64_t> numbers;
};

} // namespace bufinfer
