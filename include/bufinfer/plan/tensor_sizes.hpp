// Finds out which indices are the same size of the same tensor, however the program asks for them:
// of the tensor itself, of an update or a cast of it, or of a window that was cut with that size.
#pragma once

#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning {

class TensorSizes {
public:
  explicit TensorSizes(Tables &described) : tables(described) {}

  /// Makes `symbol` equal to a size of `tensor`, which has been defined.
  void equate(SymbolId symbol, ValueId tensor, std::uint32_t dim) {
    const Size size = find(tensor, dim);
    Symbol &equal = tables.symbols[symbol];
    equal.base = size.base;
    equal.factor = size.factor;
    equal.constant = size.constant;
  }

private:
  /// `factor * base + constant`, as in a `Symbol`.
  struct Size {
    SymbolId base{};
    std::int64_t factor = 1;
    std::int64_t constant = 0;
  };

  struct Known {
    ValueId tensor{};
    std::uint32_t dim = 0;
    bool isFound = false;
    Size size{};
  };

  /// Each tensor on the way remembers the answer, so a long chain of updates is followed once.
  Size find(ValueId tensor, std::uint32_t dim) {
    chain.clear();
    while (!known(tensor, dim).isFound && !isStatic(tables[tensor].type, dim) &&
           shapeSourceOf(tensor))
      tensor = shapeSourceOf(chain.push_back(tensor));
    const Known earlier = known(tensor, dim);
    const Size size = earlier.isFound ? earlier.size : givenSize(tensor, dim);
    chain.push_back(tensor);
    for (const ValueId alike : chain)
      known(alike, dim) = {alike, dim, true, size};
    return size;
  }

  Known &known(ValueId tensor, std::uint32_t dim) {
    const auto matches = [&](const Known &k) { return k.tensor == tensor && k.dim == dim; };
    const auto make = [&] { return Known{tensor, dim}; };
    return sizes.intern(detail::mixHash(tensor.index, dim), matches, make);
  }

  static bool isStatic(Type type, std::uint32_t dim) {
    return dim < type.rank() && type.shape()[dim] != kDynamic;
  }

  /// The earlier value that `id` has its shape from, or null.
  ValueId shapeSourceOf(ValueId id) const {
    const Value &value = tables[id];
    const bool keepsShape = (value.origin == Origin::Operand && value.view == View::Same) ||
                            value.origin == Origin::SharedOutput ||
                            value.origin == Origin::SharedResult;
    const ValueId source = keepsShape && value.source ? tables[value.source].value : ValueId();
    return source < id && tables[source].type ? source : ValueId();
  }

  /// The size that a type or a window states. Any other is a new symbol, defined with its tensor.
  Size givenSize(ValueId id, std::uint32_t dim) {
    const Value &value = tables[id];
    if (isStatic(value.type, dim))
      return {.constant = value.type.shape()[dim]};
    if (const Term size = windowSize(value, dim); size.symbol) {
      const Symbol &symbol = tables[tables.symbolByToken.lookup(size.symbol)];
      if (const std::int64_t sum = addOrDynamic(symbol.constant, size.constant); sum != kDynamic)
        return {symbol.base, symbol.factor, sum};
    }
    const BlockId entry = tables[tables[value.function].body].entry;
    const BlockId block = value.op ? tables[value.op].block : value.block;
    return {tables.symbols.add(
        {.base = tables.symbols.next(), .block = block ? block : entry, .after = value.op})};
  }

  /// A window's type may leave out dimensions of size 1, so its dynamic sizes are matched with the
  /// symbols of the window in their order.
  Term windowSize(const Value &value, std::uint32_t dim) {
    if (value.origin != Origin::Operand || !value.window || dim >= value.type.rank())
      return {};
    dynamic.clear();
    for (const Axis &axis : tables[value.window])
      if (axis.size.symbol)
        dynamic.push_back(axis.size);
    const Ints shape = value.type.shape();
    return dynamic.size() == countDynamic(shape) ? dynamic[countDynamic(shape.first(dim))] : Term();
  }

  Tables &tables;
  detail::HashTable<Known> sizes;
  Vector<ValueId> chain;
  Vector<Term> dynamic;
};

} // namespace bufinfer::planning
