// The `cf` dialect: branches between blocks. Block arguments follow from `successorOperands`.
#pragma once

#include "bufinfer/dialects/families/common.hpp"
#include "bufinfer/text/elements.hpp"

namespace bufinfer::cf {

namespace detail {

/// `^block(%a : f32)`, with the next `size` operands of `group`. Returns how many there are.
inline std::uint32_t target(Syntax &s, unsigned group, std::uint32_t size = kNone) {
  s.successor();
  size = std::min(size, s.left(group));
  if (!s.ahead("(", size != 0))
    return 0;
  s.glued("(");
  size = s.typedOperands(group, size);
  if (size == 0)
    s.fail("expected SSA operand");
  s.token(")");
  return size;
}

/// `%flag : i32, [default: ^a, 1: ^b(%x : f32)]`
inline void switchSyntax(Syntax &s) {
  const Ints heldSizes = s.property("case_operand_segments").ints();
  family::Vector<std::int64_t> values = bufinfer::detail::integersOf(s.property("case_values"));
  family::Vector<std::int64_t> sizes;
  s.operand(0);
  s.token(":");
  const Type flag = s.typeOf(0);
  s.token(",");
  s.token("[");
  s.token("default");
  s.glued(":");
  target(s, 1);
  for (std::size_t i = 0; s.optional(",", i < heldSizes.size()); ++i) {
    values.resize(std::max<std::size_t>(values.size(), i + 1));
    values[i] = s.number(values[i]);
    s.glued(":");
    sizes.push_back(
        target(s, 2, i < heldSizes.size() ? static_cast<std::uint32_t>(heldSizes[i]) : 0));
  }
  s.token("]");
  s.attributes();
  Context &context = s.context();
  s.setProperty("case_operand_segments", context.ints(sizes, context.i32()));
  if (!values.empty())
    s.setProperty("case_values",
                  bufinfer::detail::denseIntegers(
                      context, values, context.vector({std::int64_t(sizes.size())}, flag)));
}

inline bool verifySwitch(Op op, Verifier &v) {
  const Ints sizes = op.attr("case_operand_segments").ints();
  const Type values = op.attr("case_values").type();
  std::int64_t total = 0;
  for (const std::int64_t size : sizes)
    total = size < 0 ? kDynamic : addOrDynamic(total, size);
  return v.expect(op.operand(0).type().is(Kind::Integer), "operand #0 must be integer") &&
         v.expectAttr("case_operand_segments", Kind::IntArray) &&
         v.expect(sizes.size() + 1 == op.numSuccessors() &&
                      std::cmp_equal(total, op.groupSpan(2).size),
                  "expects 'case_operand_segments' to split the case operands among the cases") &&
         v.expect((values ? values.numElements() : 0) == std::int64_t(sizes.size()),
                  "expects one value for each case") &&
         (!values || v.expectType(values.element(), op.operand(0).type(), "the case values"));
}

} // namespace detail

inline constexpr OpDefinition kBranch{
    .name = "cf.br",
    .results = "",
    .successors = 1,
    .traits = kTerminator,
    .syntax =
        [](Syntax &s) {
          detail::target(s, 0);
          s.attributes();
        },
    .successorOperands = [](Op op, unsigned, OperandSpan) { return op.groupSpan(0); },
    .rewrite = family::convert,
};

inline constexpr OpDefinition kCondBranch{
    .name = "cf.cond_br",
    .operands = "b _* _*",
    .results = "",
    .successors = 2,
    .traits = kTerminator,
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          if (s.optional("weights", static_cast<bool>(s.property("branch_weights")))) {
            s.glued("(");
            s.intList("branch_weights", kNone, "[", "]", s.context().i32());
            s.token(")");
          }
          for (const unsigned group : {1U, 2U}) {
            s.token(",");
            detail::target(s, group);
          }
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          const Attribute weights = op.attr("branch_weights");
          return !weights ||
                 v.expect(weights.type() == op.context().i32() && weights.ints().size() == 2 &&
                              (weights.ints()[0] != 0 || weights.ints()[1] != 0),
                          "expects two 32-bit branch weights that are not both zero");
        },
    .successorOperands = [](Op op, unsigned successor,
                            OperandSpan) { return op.groupSpan(successor + 1); },
    .rewrite = family::convert,
};

inline constexpr OpDefinition kSwitch{
    .name = "cf.switch",
    .operands = "_ _* _*",
    .results = "",
    .successors = OpDefinition::kAnyNumber,
    .traits = kTerminator,
    .syntax = detail::switchSyntax,
    .verify = detail::verifySwitch,
    .successorOperands =
        [](Op op, unsigned successor, OperandSpan previous) {
          if (successor == 0)
            return op.groupSpan(1);
          const Ints sizes = op.attr("case_operand_segments").ints();
          return OperandSpan{
              previous.first + previous.size,
              successor <= sizes.size() ? static_cast<std::uint32_t>(sizes[successor - 1]) : 0};
        },
    .rewrite = family::convert,
};

inline constexpr OpDefinition kAssert{
    .name = "cf.assert",
    .operands = "b",
    .results = "",
    .format = "%0 , $msg {}",
    .verify = [](Op, Verifier &v) { return v.expectAttr("msg", Kind::String); },
};

inline void addTo(Registry &registry) {
  registry.addAll({&kBranch, &kCondBranch, &kSwitch, &kAssert});
}

inline Op branch(Builder &b, Block target, Values operands = {}) {
  return b.create(kBranch, {.operands = {operands}, .successors = {target}});
}

inline Op condBranch(Builder &b, Value condition, Block ifTrue, Values trueOperands, Block ifFalse,
                     Values falseOperands) {
  return b.create(kCondBranch, {.operands = {condition, trueOperands, falseOperands},
                                .successors = {ifTrue, ifFalse}});
}

} // namespace bufinfer::cf
