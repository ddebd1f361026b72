// The ops of the `memref` dialect that no tensor op is rewritten to. Inputs have them, and a plan
// of lifetimes builds some.
#pragma once

#include "bufinfer/dialects/families/memory_hints.hpp"
#include "bufinfer/dialects/memref/core.hpp"

namespace bufinfer::memref {

namespace detail {

inline bool identityLayouts(Op op, Verifier &v) {
  return v.expect(isPlain(operandType(op)) && isPlain(resultType(op)),
                  "expects source and result to have the identity layout") &&
         sameSpace(op, v);
}

inline bool verifyAssumeAlignment(Op op, Verifier &v) {
  return v.expectAttr("alignment", Kind::Int) &&
         family::verifyAlignment(op, v, op.context().i32()) &&
         v.expectType(op.result().type(), op.operand(0).type(), "the result");
}

inline bool verifyMetadata(Op op, Verifier &v) {
  const MemRefType source = operandType(op);
  return v.expect(source.hasStrides(), "expects a strided source") &&
         v.expectType(op.result().type(),
                      op.context().memref({}, source.element(), {}, source.space()),
                      "the base buffer") &&
         v.expect(op.results().size() == 2 + (2 * source.rank()),
                  "expects an offset, and a size and a stride for each dimension");
}

inline bool verifySpaceCast(Op op, Verifier &v) {
  const MemRefType from = operandType(op);
  return v.expectType(op.result().type(),
                      op.context().memrefLike(from, from.layout(), resultType(op).space()),
                      "the result");
}

inline bool verifyView(Op op, Verifier &v) {
  const Type element = operandType(op).element();
  return v.expect(operandType(op).rank() == 1 && element.isSignless() && element.width() == 8,
                  "operand #0 must be 1D memref of 8-bit signless integer values") &&
         identityLayouts(op, v) && family::verifyDynamicSizes(v, resultType(op), op.group(2));
}

inline bool verifyRealloc(Op op, Verifier &v) {
  return v.expect(operandType(op).rank() == 1 && resultType(op).rank() == 1,
                  "expects 1D memrefs") &&
         identityLayouts(op, v) && sameElements(op, v) && family::verifyAlignment(op, v) &&
         family::verifyDynamicSizes(v, resultType(op), op.group(1));
}

inline bool verifyTranspose(Op op, Verifier &v) {
  const MemRefType from = operandType(op);
  const Attribute map = op.attr("permutation");
  Dims seen(from.rank(), 0);
  Dims shape;
  Dims strides;
  for (const AffineExpr result : map.results())
    if (const auto dim = static_cast<std::size_t>(result.value());
        result.is(Kind::Dim) && dim < seen.size() && seen[dim]++ == 0) {
      shape.push_back(from.shape()[dim]);
      strides.push_back(from.strides()[dim]);
    }
  const MemRefType to = resultType(op);
  return v.expectAttr("permutation", Kind::AffineMap) && sameSpace(op, v) && sameElements(op, v) &&
         v.expect(map.numDims() == from.rank() && map.results().size() == from.rank() &&
                      shape.size() == from.rank(),
                  "expected a permutation map of same rank as the input") &&
         v.expect(from.hasStrides() && to.shape() == shape && hasLayout(to, strides, from.offset()),
                  "result type does not match the transposed input type");
}

inline bool isAtomic(Op op, Verifier &v) {
  const Type type = op.result().type();
  return v.expect(type.isSignless() || type.is(Kind::Float), "expects a signless integer or float");
}

inline bool verifyAtomic(Op op, Verifier &v) {
  const Type type = op.result().type();
  return family::verifyAccess(op, v, 1, op.operand(0)) &&
         v.expectType(type, op.operand(0).type(), "the result") && isAtomic(op, v) &&
         family::verifyAtomicKind(v, op.attr("kind"), type, false);
}

using family::formatted;
inline constexpr std::array kExtras{
    family::withMemory(family::viewsMemory,
                       formatted("memref.assume_alignment", "M", "M",
                                 "%0 , +alignment:i32 {} : :0 =0", verifyAssumeAlignment)),
    family::withMemory(family::viewsMemory, formatted("memref.memory_space_cast", "m", "m",
                                                      "%0 {} : :0 to :r", verifySpaceCast)),
    formatted(
        "memref.dma_wait", "M i* i", "", "%0 [%1] , %2 {} : :0",
        [](Op op, Verifier &v) { return family::verifyIndices(v, operandType(op), op.group(1)); }),
    OpDefinition{.name = "memref.transpose",
                 .operands = "M",
                 .results = "M",
                 .syntax =
                     [](Syntax &s) {
                       s.operand(0);
                       s.setProperty("permutation", s.bareMap(s.property("permutation")));
                       s.conversion("to");
                     },
                 .verify = verifyTranspose,
                 .memory = family::viewsMemory},
    OpDefinition{.name = "memref.prefetch",
                 .operands = "M i*",
                 .results = "",
                 .syntax =
                     [](Syntax &s) {
                       family::format(s, "%0 [%1]");
                       family::prefetchHints(s);
                     },
                 .verify =
                     [](Op op, Verifier &v) {
                       return family::verifyIndices(v, operandType(op), op.group(1)) &&
                              family::verifyPrefetchHints(op, v);
                     }},
    OpDefinition{.name = "memref.realloc",
                 .operands = "M i?",
                 .results = "M",
                 .syntax =
                     [](Syntax &s) {
                       s.operand(0);
                       if (s.ahead("(", s.left(1) != 0))
                         family::format(s, "~( %1 )");
                       s.conversion("to");
                     },
                 .verify = verifyRealloc,
                 .memory =
                     [](Op op, Effects &effects) {
                       family::allocatesMemory(op, effects);
                       effects.describer().free(0);
                     }},
    OpDefinition{.name = "memref.atomic_rmw",
                 .operands = "_ M i*",
                 .results = "_",
                 .syntax =
                     [](Syntax &s) {
                       s.enumeration("kind", family::kAtomicKinds);
                       family::format(s, "%0 , %1 [%2] {} : ( :0 , :1 ) -> :r");
                     },
                 .verify = verifyAtomic,
                 .memory = family::accessesMemory},
    OpDefinition{
        .name = "memref.distinct_objects",
        .operands = "M M*",
        .results = "M*",
        .syntax =
            [](Syntax &s) {
              s.operand(0);
              while (s.optional(",", s.left(1) != 0))
                s.operand(1);
              family::format(s, "{} : :0 =0");
              for (std::uint32_t i = 0; i < s.count(1); ++i) {
                s.token(",");
                s.result(s.operandType(1));
              }
            },
        .verify = [](Op op,
                     Verifier &v) { return v.expectTypes(op.results(), op.operands(), "results"); },
        .memory =
            [](Op op, Effects &effects) {
              for (std::uint32_t i = 0; i < op.operands().size(); ++i)
                effects.cast(i, i);
            }},
};

} // namespace detail

inline constexpr OpDefinition kExtractPointer =
    family::formatted("memref.extract_aligned_pointer_as_index", "m", "i", "%0 : :0 -> :r {}");
inline constexpr OpDefinition kExtractStridedMetadata = family::withMemory(
    family::viewsMemory, family::formatted("memref.extract_strided_metadata", "M", "M i*",
                                           "%0 : :0 -> :R {}", detail::verifyMetadata));
inline constexpr OpDefinition kView = family::withMemory(
    family::viewsMemory, family::formatted("memref.view", "M i i*", "M",
                                           "%0 ~[ %1 ] [%2] {} : :0 to :r", detail::verifyView));

inline constexpr OpDefinition kAllocaScopeReturn =
    family::kYield.named("memref.alloca_scope.return");

/// It has no rule for tensors, since a buffer that it yields may die with it.
inline constexpr OpDefinition kAllocaScope{
    .name = "memref.alloca_scope",
    .operands = "",
    .regions = 1,
    .terminator = &kAllocaScopeReturn,
    .syntax =
        [](Syntax &s) {
          s.arrowResults();
          s.region(true);
          s.attributes();
        },
    .verify = family::verifyYields,
    .runs = family::once,
};

inline constexpr OpDefinition kAtomicYield =
    family::formatted("memref.atomic_yield", "_", "", "%0 {} : :0", nullptr, kTerminator);

inline constexpr OpDefinition kGenericAtomic{
    .name = "memref.generic_atomic_rmw",
    .operands = "M i*",
    .results = "_",
    .regions = 1,
    .terminator = &kAtomicYield,
    .syntax =
        [](Syntax &s) {
          family::format(s, "%0 [%1] : :0 =e0");
          s.region();
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expectType(op.result().type(), op.operand(0).type().element(), "the result") &&
                 detail::isAtomic(op, v) &&
                 v.expectTypes(op.body().arguments(), op.results(), "body arguments") &&
                 v.expectTypes(op.body().terminator().operands(), op.results(), "yielded values");
        },
    .runs = family::repeatedly,
    .memory = family::accessesMemory,
};

inline void addExtrasTo(Registry &registry) {
  registry
      .addAll({&kExtractPointer, &kExtractStridedMetadata, &kView, &kAllocaScope,
               &kAllocaScopeReturn, &kGenericAtomic, &kAtomicYield})
      .addAll(detail::kExtras);
}

} // namespace bufinfer::memref
