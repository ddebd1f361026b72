// What the accesses of `memref` and `affine` share: hints for a prefetch, and atomic updates.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::family {

/// `, read, locality<3>, data {...} : type`
inline void prefetchHints(Syntax &s) {
  const auto choice = [&](std::string_view name, std::string_view yes, std::string_view no) {
    s.token(",");
    const bool chosen = s.optional(yes, s.property(name).integer() != 0);
    if (!chosen)
      s.token(no);
    s.setProperty(name, s.context().boolean(chosen));
  };
  choice("isWrite", "write", "read");
  format(s, ", locality ~< +localityHint:i32 >");
  choice("isDataCache", "data", "instr");
  format(s, "{} : :0");
}

inline bool verifyPrefetchHints(Op op, Verifier &v) {
  const Context &context = op.context();
  return verifyInteger(op, v, "isWrite", context.i1()) &&
         verifyInteger(op, v, "isDataCache", context.i1()) &&
         verifyCase(op, v, "localityHint", context.i32(), 4);
}

/// The ways to combine a value with one in memory. An attribute holds the position of one.
inline constexpr std::array<std::string_view, 16> kAtomicKinds{
    "addf",     "addi",    "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu",
    "minimumf", "minnumf", "mins", "minu",   "mulf",     "muli",    "ori",  "xori"};

/// `kind` applies to `type`. With `signs`, a minimum or maximum needs an integer of its sign.
inline bool verifyAtomicKind(Verifier &v, Attribute kind, Type type, bool signs) {
  const auto which = static_cast<std::size_t>(kind.integer());
  if (!kind.is(Kind::Int) || which >= kAtomicKinds.size())
    return v.fail({"expects a valid kind of reduction"});
  const std::string_view name = kAtomicKinds[which];
  const bool signFits = !signs || name.back() == 'i' || type.node().text.starts_with(name.back());
  return name == "assign" ||
         (name.back() == 'f' ? type.is(Kind::Float) : type.is(Kind::Integer) && signFits) ||
         v.fail({"kind '", name, "' does not apply to type '", type, "'"});
}

} // namespace bufinfer::family
