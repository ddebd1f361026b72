// The `index` dialect.
#pragma once

#include "bufinfer/dialects/families/elementwise.hpp"

namespace bufinfer::index {

namespace detail {

/// `%a, %b {...}`
inline void untypedSyntax(Syntax &s) {
  if (s.definition().operands.size() != 0)
    s.eachOperand(0, 1);
  s.attributes();
  s.result(s.context().index());
}

inline constexpr OpDefinition kBinary = family::scalar("i i", "i", untypedSyntax, nullptr);

inline bool verifyCast(Op op, Verifier &v) {
  const auto isPair = [](Type a, Type b) { return a.is(Kind::Index) && b.is(Kind::Integer); };
  const Type from = op.operand(0).type();
  const Type to = op.result().type();
  return family::verifyCast(op, v, isPair(from, to) || isPair(to, from));
}

inline constexpr OpDefinition kCast =
    family::scalar("_", "_", family::conversionSyntax, verifyCast);

inline constexpr family::Enumeration kPredicates{"index", "cmp_predicate",
                                                 family::kIntegerPredicates};

/// `slt(%a, %b) {...}`
inline void comparisonSyntax(Syntax &s) {
  const std::string_view name = s.word(kPredicates.caseOf(s.property("pred")));
  if (s.reading())
    s.setProperty("pred", s.context().opaqueAttr(
                              bufinfer::detail::concat({"#index<cmp_predicate ", name, ">"})));
  s.glued("(");
  s.eachOperand(0, 1);
  s.token(")");
  s.attributes();
  s.result(s.context().i1());
}

inline bool verifyComparison(Op op, Verifier &v) {
  return v.expectAttr("pred", Kind::Opaque) && kPredicates.verify(op, v, "pred");
}

/// `{...} 42` or `{...} true`
inline void constantSyntax(Syntax &s) {
  s.attributes();
  const bool isIndex = s.definition().results.letter(0) == 'i';
  if (isIndex)
    s.integer("value", s.context().index());
  else
    s.attribute("value");
  s.result(isIndex ? s.context().index() : s.context().i1());
}

constexpr OpDefinition constant(std::string_view name, Signature result) {
  return {.name = name,
          .operands = "",
          .results = result,
          .traits = kPure | kConstant,
          .syntax = constantSyntax,
          .verify = [](Op op, Verifier &v) {
            return family::verifyInteger(op, v, "value", op.result().type());
          }};
}

inline constexpr std::array kOps{
    family::withLinearForm(family::sumForm, kBinary.named("index.add")),
    kBinary.named("index.and"),
    kBinary.named("index.ceildivs"),
    kBinary.named("index.ceildivu"),
    kBinary.named("index.divs"),
    kBinary.named("index.divu"),
    kBinary.named("index.floordivs"),
    kBinary.named("index.maxs"),
    kBinary.named("index.maxu"),
    kBinary.named("index.mins"),
    kBinary.named("index.minu"),
    family::withLinearForm(family::productForm, kBinary.named("index.mul")),
    kBinary.named("index.or"),
    kBinary.named("index.rems"),
    kBinary.named("index.remu"),
    kBinary.named("index.shl"),
    kBinary.named("index.shrs"),
    kBinary.named("index.shru"),
    family::withLinearForm(family::differenceForm, kBinary.named("index.sub")),
    kBinary.named("index.xor"),
    kCast.named("index.casts"),
    kCast.named("index.castu"),
    family::scalar("i i", "b", comparisonSyntax, verifyComparison).named("index.cmp"),
    family::scalar("", "i", untypedSyntax, nullptr).named("index.sizeof"),
    constant("index.constant", "i"),
    constant("index.bool.constant", "b"),
};

} // namespace detail

inline void addTo(Registry &registry) { registry.addAll(detail::kOps); }

} // namespace bufinfer::index
