// What an op of the mini-IR does to the buffers of its operands and results.
#pragma once

#include "bufinfer/ir/symbols.hpp"

namespace bufinfer {

/// A part of a tensor. Each `kDynamic` in the lists stands for the next of the `dynamic` values.
struct Window {
  Ints offsets{};
  Ints sizes{};
  Ints strides{};
  ValueRange dynamic{};
};

/// Filled in by `OpDefinition::effects` and `OpDefinition::memory`, with the statements of an
/// `OpDescriber`. Operands and results go by their index, and one that is out of range is an error.
/// A tensor operand that is not mentioned is read; a tensor result is a new, writable buffer.
class Effects {
public:
  Effects(OpDescriber &describer, detail::Symbols &known) : to(describer), symbols(known) {}

  /// Starts over, for the op that the describer has just been given.
  void reset(Op described) {
    op = described;
    hasTypeRule = false;
  }

  // These may also name an operand that is no tensor or memref, and then say nothing.
  void ignore(std::uint32_t operand) {
    if (isListed(operand))
      to.ignore(operand);
  }
  void read(std::uint32_t operand) {
    if (isListed(operand))
      to.read(operand);
  }
  void readElementwise(std::uint32_t operand) {
    if (isListed(operand))
      to.readElementwise(operand);
  }
  void keepApart(std::uint32_t operand) {
    if (isListed(operand))
      to.keepApart(operand);
  }

  void write(std::uint32_t operand, std::uint32_t result, Contents contents) {
    to.write(operand, result, contents);
  }
  void insert(std::uint32_t from, std::uint32_t operand, std::uint32_t result, Window part) {
    to.insert(from, operand, result, axesOf(part));
  }
  void maySpare(std::uint32_t operand) { to.maySpare(operand); }
  void materialize(std::uint32_t from, std::uint32_t operand, std::uint32_t result) {
    to.materialize(from, operand, result);
  }
  void assemble(std::uint32_t operand, std::uint32_t result, Window part) {
    to.assemble(operand, result, axesOf(part));
  }

  void cast(std::uint32_t operand, std::uint32_t result) { to.cast(operand, result); }
  void reshape(std::uint32_t operand, std::uint32_t result) { to.reshape(operand, result); }
  void slice(std::uint32_t operand, std::uint32_t result, Window part) {
    to.slice(operand, result, axesOf(part));
  }
  void permute(std::uint32_t operand, std::uint32_t result, Ints order) {
    to.permute(operand, result, order);
    hasTypeRule = true;
  }
  void broadcast(std::uint32_t operand, std::uint32_t result, Ints dims) {
    to.broadcast(operand, result, dims);
    hasTypeRule = true;
  }
  void someView(std::uint32_t operand, std::uint32_t result) { to.someView(operand, result); }

  void undefined(std::uint32_t result) { to.undefined(result); }
  /// The op's `refill` is certain to succeed, so that the plan may count on it.
  void uniform(std::uint32_t result) { to.uniform(result); }
  /// `result` must never be written. If it is a view, it stays one.
  void constant(std::uint32_t result) { to.readOnly(result); }
  void unknown() { to.unknown(); }

  void demand(std::uint32_t operand, MemRefType type) { to.demand(operand, type); }
  void demandContiguous(std::uint32_t operand) { to.demandContiguous(operand); }
  void demandStrides(std::uint32_t operand) { to.demandStrides(operand); }

  /// For the statements about memrefs, such as `fromMemory`, `expose`, `allocate` and `escape`.
  OpDescriber &describer() { return to; }

  /// Whether a statement has also given the type of a result.
  bool hasTypeRule = false;

private:
  bool isListed(std::uint32_t operand) const {
    const Type type = op.operand(operand).type();
    return type.isTensor() || type.isMemRef() || operand >= op.operands().size();
  }

  BUFINFER_HOT Span<Axis> axesOf(const Window &part) {
    const std::size_t rank = part.offsets.size();
    axes.assign(rank, {});
    std::uint32_t next = 0;
    bool isValid = part.sizes.size() == rank && part.strides.size() == rank;
    const auto fill = [&](Ints numbers, Term Axis::*field) {
      for (std::size_t dim = 0; dim < rank && isValid; ++dim) {
        isValid = numbers[dim] != kDynamic || next < part.dynamic.size();
        if (isValid)
          axes[dim].*field = numbers[dim] == kDynamic ? termOf(part.dynamic[next++]) : numbers[dim];
      }
    };
    fill(part.offsets, &Axis::offset);
    fill(part.sizes, &Axis::size);
    fill(part.strides, &Axis::stride);
    if (!isValid)
      to.fail("a window needs as many offsets as sizes and strides, and a value for each kDynamic");
    return axes;
  }

  BUFINFER_APART Term termOf(Value value) { return symbols.termOf(value); }

  OpDescriber &to;
  detail::Symbols &symbols;
  Op op;
  detail::Vector<Axis> axes;
};

} // namespace bufinfer
