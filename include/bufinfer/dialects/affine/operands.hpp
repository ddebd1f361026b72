// The operands of affine maps and sets: their syntax, and which values may be dimensions and
// symbols.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::affine::detail {

/// `(%i, %j)[%n]`, the next operands of `group`, for a map or a set.
inline void mapOperands(Syntax &s, unsigned group, Attribute map) {
  s.glued("(");
  const std::size_t dims = s.operands(group, static_cast<std::uint32_t>(map.numDims()));
  s.token(")");
  std::size_t symbols = 0;
  if (s.ahead("[", map.numSymbols() != 0)) {
    s.glued("[");
    symbols = s.operands(group, static_cast<std::uint32_t>(map.numSymbols()));
    s.token("]");
  }
  if (dims != map.numDims() || symbols != map.numSymbols())
    s.fail("the numbers of dimension and symbol operands must match the affine map or set");
}

/// What a value may be used as. `Unsure` follows from an op that is not known.
enum class Role : std::uint8_t { NotAsked, Symbol, Unsure, Dim, Neither };

inline bool isTopLevel(Value value) {
  const Op around = value.block().parent();
  return !around || around.has(kIsolated);
}

/// The role of `value` if that does not depend on the operands of its op.
inline Role ownRole(Value value) {
  const Op op = value.owner();
  if (!value.type().is(Kind::Index))
    return Role::Neither;
  if (isTopLevel(value) || op.has(kConstant))
    return Role::Symbol;
  if (op.has(kUnknown))
    return Role::Unsure;
  if (value.isArgument()) {
    const bool counts =
        op.name() == "affine.for" ? value.index() == 0 : op.name() == "affine.parallel";
    return counts ? Role::Dim : Role::Neither;
  }
  if (op.has(kDimension) && isTopLevel(op.operand(0)))
    return Role::Symbol;
  // MLIR looks through some allocations and views, to the sizes they were given.
  if (op.has(kDimension))
    return op.operand(0).isResult() && constantInt(op.operand(1)) ? Role::Unsure : Role::Neither;
  const bool pure = op.has(kPure) || op.name() == "builtin.unrealized_conversion_cast";
  return pure ? Role::NotAsked : Role::Neither;
}

/// A pure op on symbols gives a symbol, and an affine one on dimensions a dimension.
inline Role roleOf(Value value, Verifier &v) {
  const auto known = [&](Value asked) {
    const Role own = ownRole(asked);
    return own != Role::NotAsked ? own : Role(v.marks.lookup(asked.id().index));
  };
  family::Vector<Use> stack;
  const auto enter = [&](Value asked) {
    for (const Value result : asked.owner().results())
      v.marks[result.id().index] = std::uint8_t(Role::Neither); // Until it is done.
    stack.push_back(asked.owner().use(0));
  };
  const auto finish = [&](Op op) {
    const bool keepsDims = op.name() == "affine.apply" || op.name().ends_with("linearize_index");
    Role role = Role::Symbol;
    for (const Value operand : op.operands())
      role = std::max(role, known(operand));
    for (const Value result : op.results())
      v.marks[result.id().index] =
          std::uint8_t(role == Role::Dim && !keepsDims ? Role::Neither : role);
  };
  const auto visit = [&](Value asked) {
    if (known(asked) != Role::NotAsked)
      return;
    if (asked.owner().operands().empty())
      finish(asked.owner());
    else
      enter(asked);
  };
  for (visit(value); !stack.empty();) {
    const Use use = stack.back();
    if (known(use.value()) == Role::NotAsked) {
      visit(use.value());
    } else if (const Use next = use.op().use(use.index() + 1)) {
      stack.back() = next;
    } else {
      stack.pop_back();
      finish(use.op());
    }
  }
  return known(value);
}

/// An unknown op around `op` may be a scope in which any value is a symbol.
inline bool mayBeInUnknownScope(Op op) { return static_cast<bool>(op.enclosing(kUnknown)); }

inline bool verifyOperandCount(Verifier &v, Attribute map, ValueRange operands) {
  return v.expect(operands.size() == map.numDims() + map.numSymbols(),
                  "operand count and affine map dimension and symbol count must match");
}

/// `operands` are the dimensions and then the symbols of `map`.
inline bool verifyMapOperands(Op op, Verifier &v, Attribute map, ValueRange operands) {
  for (std::uint32_t i = 0; i < operands.size(); ++i) {
    const bool isDim = i < map.numDims();
    if (roleOf(operands[i], v) > (isDim ? Role::Dim : Role::Unsure) && !mayBeInUnknownScope(op))
      return v.fail({"operand cannot be used as a ", isDim ? "dimension id" : "symbol"});
  }
  return verifyOperandCount(v, map, operands);
}

} // namespace bufinfer::affine::detail
