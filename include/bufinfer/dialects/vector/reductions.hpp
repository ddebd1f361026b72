// The ops of the `vector` dialect that combine elements: reductions, scans and products.
#pragma once

#include "bufinfer/dialects/families/elementwise.hpp"
#include "bufinfer/dialects/vector/shapes.hpp"

namespace bufinfer::vector {

namespace detail {

inline bool verifyReduction(Op op, Verifier &v) {
  const Type result = op.result().type();
  return v.expectAttr("kind", Kind::Opaque) && family::kFastMath.verify(op, v, "fastmath") &&
         v.expect(op.operand(0).type().rank() <= 1, "unsupported reduction rank") &&
         keepsElements(op, v) && verifyKind(op, v, result) &&
         (!op.operand(1) || v.expectType(op.operand(1).type(), result, "the accumulator"));
}

/// The dimensions of `source` that are not among `dropped`.
inline Dims without(Value source, Ints dropped) {
  const Dims all = dimsOf(source);
  Dims kept;
  for (std::size_t dim = 0; dim < all.size(); ++dim)
    if (!bufinfer::detail::contains(dropped, std::int64_t(dim)))
      kept.push_back(all[dim]);
  return kept;
}

/// `value` is a vector of `dims`, or a scalar if there are none.
inline bool isReduced(Verifier &v, Value value, Ints dims) {
  return v.expect(dims.empty() ? !value.type().isShaped() : isVector(value),
                  "expects a scalar result if and only if all dimensions are reduced") &&
         hasDims(v, value, dims, "the result");
}

inline bool verifyMultiReduction(Op op, Verifier &v) {
  return v.expectAttr("kind", Kind::Opaque) && family::verifyIntList(op, v, "reduction_dims") &&
         kKinds.verify(op, v, "kind") && keepsElements(op, v) &&
         v.expectType(op.operand(1).type(), op.result().type(), "the accumulator") &&
         isReduced(v, op.result(), without(op.operand(0), op.attr("reduction_dims").ints()));
}

inline bool verifyScan(Op op, Verifier &v) {
  const std::int64_t dim = op.attr("reduction_dim").integer();
  Dims rest;
  for (const std::int64_t size : without(op.operand(0), {dim}))
    rest.push_back(std::abs(size));
  return v.expectAttr("kind", Kind::Opaque) &&
         family::verifyInteger(op, v, "reduction_dim", op.context().i64()) &&
         v.expect(op.attr("inclusive").type().isBool(), "requires a boolean 'inclusive'") &&
         v.expectTypes(op.results(), op.operands(), "results") &&
         v.expect(rest.size() < op.operand(0).type().rank() && op.operand(1).type().shape() == rest,
                  "expects an initial value without the reduced dimension") &&
         verifyKind(op, v, elementOf(op.operand(0)));
}

/// The dimensions of the outer product of a 1-D vector and another, or a scalar.
inline Dims outerDims(Type left, Type right) {
  Dims dims;
  for (const Type type : {left, right})
    if (const Dims own = dimsOf(type); !own.empty())
      dims.push_back(own[0]);
  return dims;
}

/// `%a, %b, %acc {...} : type, type`
inline void outerProductSyntax(Syntax &s) {
  family::format(s, "%0 , %1 ,%2 {} :");
  const Type left = s.typeOf(0);
  s.token(",");
  Dims dims = outerDims(left, s.typeOf(1));
  std::uint64_t scalable = 0;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    scalable |= dims[i] < 0 ? 1U << i : 0U;
    dims[i] = std::abs(dims[i]);
  }
  s.result(s.context().vector(dims, left.elementOrSelf(), scalable));
}

inline bool verifyOuterProduct(Op op, Verifier &v) {
  const Type left = op.operand(0).type();
  const Type right = op.operand(1).type();
  const Type result = op.result().type();
  const Dims dims = outerDims(left, right);
  bool fits = result.rank() == dims.size();
  for (std::size_t i = 0; fits && i < dims.size(); ++i)
    fits = result.shape()[i] == std::abs(dims[i]);
  return v.expect(left.rank() == 1 && (!right.is(Kind::Vector) || right.rank() == 1),
                  "expected 1-d vectors") &&
         v.expect(fits, "expects the sizes of the operands in the result") &&
         v.expect(dims.size() == 1 || dims[0] > 0 || dims[1] < 0,
                  "expected either both or only #2 operand dim to be scalable") &&
         keepsElements(op, v) && sameElements(v, op.operand(1), op.result()) &&
         (!op.operand(2) || v.expectType(op.operand(2).type(), result, "the accumulator")) &&
         verifyKind(op, v, result.element());
}

/// `{indexing_maps = ...} %a, %b, %acc {...} : type, type into type`
inline void contractSyntax(Syntax &s) {
  const Attribute traits = s.attributeValue(s.op().properties());
  if (!traits.is(Kind::Dictionary))
    s.fail("expected a dictionary with 'indexing_maps' and 'iterator_types'");
  s.setProperties(traits);
  family::format(s, "%0 , %1 , %2 {} : :0 , :1 into :r");
}

inline constexpr std::array<std::string_view, 2> kIteratorNames{"parallel", "reduction"};
inline constexpr family::Enumeration kIterators{"vector", "iterator_type", kIteratorNames};

inline bool verifyContract(Op op, Verifier &v) {
  const auto maps = op.attr("indexing_maps").elements();
  const auto iterators = op.attr("iterator_types").elements();
  if (!v.expectAttr("iterator_types", Kind::Array) ||
      !v.expect(maps.size() == 3, "expected an indexing map for each vector operand"))
    return false;
  Dims sizes(iterators.size(), 0);
  Dims users(iterators.size(), 0); // One bit for each operand.
  Dims result;
  for (unsigned i = 0; i < 3; ++i) {
    const Dims dims = dimsOf(op.operand(i));
    if (!isProjection(maps[i], false) || maps[i].numDims() != iterators.size() ||
        maps[i].results().size() != dims.size())
      return v.fail({"expected indexing map ", i,
                     " to be a projected permutation from the iterators to its operand"});
    for (std::size_t at = 0; at < dims.size(); ++at) {
      const auto dim = static_cast<std::size_t>(maps[i].results()[at].value());
      if (users[dim] != 0 && std::abs(sizes[dim]) != std::abs(dims[at]))
        return v.fail({"expects the operands to agree on the size of iterator ", dim});
      sizes[dim] = users[dim] == 0 ? dims[at] : sizes[dim];
      users[dim] += std::int64_t{1} << i;
      if (i == 2)
        result.push_back(sizes[dim]);
    }
  }
  std::size_t contracted = 0;
  for (std::size_t dim = 0; dim < users.size(); ++dim) {
    const bool quoted = iterators[dim].is(Kind::String) && !op.data().generic;
    const std::string_view kind =
        quoted ? iterators[dim].text() : kIterators.caseOf(iterators[dim]);
    if ((kind != "parallel" && kind != "reduction") || users[dim] % 4 == 0)
      return v.fail({"expects iterator ", dim, " to be a parallel or a reduction of an input"});
    contracted += kind == "reduction" && users[dim] % 4 == 3 ? 1U : 0U;
  }
  const Type element = elementOf(op.operand(0));
  return v.expect(contracted != 0, "expected at least one contracting dimension pair") &&
         v.expect(!element.is(Kind::Integer) || element.isSignless(),
                  "only supports signless integer types") &&
         v.expect(isVector(op.result()) == (contracted < iterators.size()),
                  "invalid accumulator/result vector shape") &&
         sameElements(v, op.operand(0), op.operand(1)) &&
         v.expectType(op.operand(2).type(), op.result().type(), "the accumulator") &&
         hasDims(v, op.result(), result, "the result") && verifyKind(op, v, elementOf(op.result()));
}

inline constexpr std::array kReductions{
    OpDefinition{.name = "vector.reduction",
                 .operands = "v _?",
                 .results = "_",
                 .syntax =
                     [](Syntax &s) {
                       family::format(s, "#vector.kind , %0 ,%1");
                       s.optionalShortAttribute("fastmath", "fastmath", "#arith.fastmath");
                       s.conversion("into");
                     },
                 .verify = verifyReduction},
    family::formatted("vector.multi_reduction", "V _", "_",
                      "#vector.kind , %0 , %1 {} [reduction_dims] : :0 to :r",
                      verifyMultiReduction),
    family::formatted("vector.scan", "V v", "V v", "#vector.kind , %0 , %1 {} : :0 , :1 =0 =1",
                      verifyScan),
    OpDefinition{.name = "vector.outerproduct",
                 .operands = "V _ V?",
                 .results = "V",
                 .syntax = outerProductSyntax,
                 .verify = verifyOuterProduct},
    OpDefinition{.name = "vector.contract",
                 .operands = "V V _",
                 .results = "_",
                 .syntax = contractSyntax,
                 .verify = verifyContract},
};

} // namespace detail

inline void addReductionsTo(Registry &registry) { registry.addAll(detail::kReductions); }

} // namespace bufinfer::vector
