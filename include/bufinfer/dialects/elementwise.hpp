// The families of scalar ops, which also apply element by element to vectors and tensors. On
// tensors they have no rule, as in MLIR: they are unknown ops.
#pragma once

#include "bufinfer/dialects/families.hpp"

namespace bufinfer::family {

/// The optional flags after an op's operands. Its `data` lists those it takes: `f` for
/// `fastmath<...>`, `o` for `overflow<...>`, `e` for `exact` and `r` for a rounding mode.
inline void flags(Syntax &s) {
  constexpr std::array<std::string_view, 5> modes{"to_nearest_even", "downward", "upward",
                                                  "toward_zero", "to_nearest_away"};
  for (const char flag : s.definition().data) {
    if (flag == 'f')
      s.optionalShortAttribute("fastmath", "fastmath", "#arith.fastmath");
    else if (flag == 'o')
      s.optionalShortAttribute("overflow", "overflowFlags", "#arith.overflow");
    else if (flag == 'e')
      s.flag("exact", "isExact");
    else if (flag == 'r' && std::any_of(modes.begin(), modes.end(), [&](std::string_view mode) {
               return s.ahead(mode, static_cast<bool>(s.property("roundingmode")));
             }))
      s.enumeration("roundingmode", modes, s.context().i32());
  }
}

/// `%a, %b flags {...} : type`, where `type` is that of the first operand. Returns it.
inline Type operandsAndType(Syntax &s) {
  s.eachOperand(0, s.definition().operands.size() - 1);
  flags(s);
  s.attributes();
  s.token(":");
  return s.typeOf(0);
}

inline bool sameOperandTypes(Op op, Verifier &v) {
  for (const Value operand : op.operands())
    if (operand.type() != op.operand(0).type())
      return v.fail({"requires all operands to have the same type"});
  return true;
}

/// Whether both are scalars, or containers of one kind and shape.
inline bool sameShape(Type a, Type b) {
  return a.isShaped() ? a.kind() == b.kind() && a.shape() == b.shape() &&
                            a.scalableDims() == b.scalableDims()
                      : !b.isShaped();
}

/// An op whose operands and result all have one type.
constexpr OpDefinition sameType(Signature operands, std::string_view flagLetters = {}) {
  return {
      .operands = operands,
      .results = "_",
      .traits = kPure,
      .data = flagLetters,
      .syntax = [](Syntax &s) { s.result(operandsAndType(s)); },
      .verify =
          [](Op op, Verifier &v) {
            return sameOperandTypes(op, v) &&
                   v.expectType(op.result().type(), op.operand(0).type(), "the result");
          },
  };
}

/// `%a flags {...} : from to to`. `data` may also say that the result's elements are wider (`>`),
/// narrower (`<`) or as wide (`=`).
constexpr OpDefinition conversion(Signature from, Signature to, std::string_view data = {}) {
  return {
      .operands = from,
      .results = to,
      .traits = kPure,
      .data = data,
      .syntax =
          [](Syntax &s) {
            s.operand(0);
            flags(s);
            s.conversion("to");
          },
      .verify =
          [](Op op, Verifier &v) {
            const Type source = op.operand(0).type();
            const Type result = op.result().type();
            const unsigned before = source.elementOrSelf().width();
            const unsigned after = result.elementOrSelf().width();
            const std::string_view rule = op.definition().data;
            return (sameShape(source, result) && (!rule.ends_with('>') || after > before) &&
                    (!rule.ends_with('<') || after < before) &&
                    (!rule.ends_with('=') || (after == before && after != 0))) ||
                   v.fail({"operand type '", source, "' and result type '", result,
                           "' are cast incompatible"});
          },
  };
}

/// The result has the operands' shape, and `i1` elements.
inline bool verifyPredicate(Op op, Verifier &v) {
  Context &context = op.context();
  return sameOperandTypes(op, v) &&
         v.expectType(op.result().type(), context.withElement(op.operand(0).type(), context.i1()),
                      "the result");
}

} // namespace bufinfer::family
