// The ops of the `vector` dialect that compute on values. Those that touch tensors and memrefs are
// in `memory.hpp`.
#pragma once

#include "bufinfer/dialects/vector/shapes.hpp"

#include <bit>

namespace bufinfer::vector {

namespace detail {

inline bool verifyBroadcast(Op op, Verifier &v) {
  const Dims from = dimsOf(op.operand(0));
  const Dims to = dimsOf(op.result());
  if (from.size() > to.size())
    return v.fail({"source rank higher than destination rank"});
  for (std::size_t i = 0; i < from.size(); ++i)
    if (from[i] != 1 && from[i] != to[to.size() - from.size() + i])
      return v.fail({"dimension mismatch at dimension ", i, " of the source"});
  return v.expect(!op.operand(0).type().isTensor() && !op.operand(0).type().isMemRef(),
                  "source type is not a vector") &&
         keepsElements(op, v);
}

/// `part` is what the op's position, with the operands of `group`, selects of `whole`.
inline bool verifyPosition(Op op, Verifier &v, unsigned group, Value whole, Value part) {
  const Ints position = op.attr("static_position").ints();
  const Dims dims = dimsOf(whole);
  if (!family::verifyIntList(op, v, "static_position") ||
      !v.expect(countDynamic(position) == op.groupSpan(group).size,
                "mismatch between dynamic and static positions") ||
      !v.expect(position.size() <= dims.size(),
                "expected position attribute of rank no greater than vector rank"))
    return false;
  for (std::size_t i = 0; i < position.size(); ++i) // -1 is poison.
    if (position[i] != kDynamic && (position[i] < -1 || position[i] >= whole.type().shape()[i]))
      return v.fail({"expected position attribute #", i + 1,
                     " to be a non-negative integer smaller than the corresponding dimension"});
  return sameElements(v, whole, part) &&
         v.expect(isVector(part) ? part.type().rank() != 0 : !part.type().isShaped(),
                  "expected a scalar instead of a 0-d vector");
}

inline bool verifyExtract(Op op, Verifier &v) {
  if (!verifyPosition(op, v, 1, op.operand(0), op.result()))
    return false;
  const Dims dims = dimsOf(op.operand(0));
  const Ints rest = Ints(dims).subspan(op.attr("static_position").ints().size());
  return (rest.empty() && Ints(dimsOf(op.result())) == Ints{1}) ||
         hasDims(v, op.result(), rest, "the result");
}

inline bool returnsDest(Op op, Verifier &v) {
  return v.expectType(op.result().type(), op.operand(1).type(), "the result");
}

inline bool verifyInsert(Op op, Verifier &v) {
  return verifyPosition(op, v, 2, op.operand(1), op.operand(0)) && returnsDest(op, v) &&
         v.expect(op.attr("static_position").ints().size() + op.operand(0).type().rank() ==
                      op.operand(1).type().rank(),
                  "expected position attribute rank + source rank to match dest vector rank");
}

/// `name` is a list such as `[0, 2]`.
inline bool listOf(Op op, Verifier &v, std::string_view name, Dims &numbers) {
  for (const Attribute element : op.attr(name).elements()) {
    if (!element.is(Kind::Int) || element.type() != op.context().i64())
      return v.fail({"expects '", name, "' to hold 64-bit integers"});
    numbers.push_back(element.integer());
  }
  return v.expectAttr(name, Kind::Array);
}

/// A strided slice of `size` at `offset` lies within `extent`, and takes all of a scalable one.
inline bool verifySpan(Verifier &v, std::int64_t offset, std::int64_t size, std::int64_t extent) {
  return v.expect(offset >= 0 && size > 0 && size <= std::abs(extent) - offset,
                  "expects the slice to be confined to the vector") &&
         v.expect(extent > 0 || size == -extent, "expects the whole of a scalable dimension");
}

inline bool unitStrides(Op op, Verifier &v, std::size_t size) {
  Dims strides;
  return listOf(op, v, "strides", strides) &&
         v.expect(Ints(strides) == Dims(size, 1), "expects a stride of 1 for each dimension");
}

inline bool verifyExtractSlice(Op op, Verifier &v) {
  Dims offsets;
  Dims sizes;
  Dims dims = dimsOf(op.operand(0));
  if (!listOf(op, v, "offsets", offsets) || !listOf(op, v, "sizes", sizes) ||
      !v.expect(offsets.size() == sizes.size() && sizes.size() <= dims.size(),
                "expected as many offsets as sizes, and no more than the vector's rank"))
    return false;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!verifySpan(v, offsets[i], sizes[i], dims[i]))
      return false;
    dims[i] = dims[i] < 0 ? dims[i] : sizes[i];
  }
  return unitStrides(op, v, sizes.size()) && keepsElements(op, v) &&
         hasDims(v, op.result(), dims, "the result");
}

inline bool verifyInsertSlice(Op op, Verifier &v) {
  Dims offsets;
  const Dims part = dimsOf(op.operand(0));
  const Dims whole = dimsOf(op.operand(1));
  if (!listOf(op, v, "offsets", offsets) ||
      !v.expect(offsets.size() == whole.size() && part.size() <= whole.size(),
                "expected one offset for each dimension, and a source of no greater rank"))
    return false;
  const std::size_t leading = whole.size() - part.size();
  for (std::size_t i = 0; i < whole.size(); ++i)
    if (i < leading ? !verifySpan(v, offsets[i], 1, std::abs(whole[i]))
                    : !verifySpan(v, offsets[i], std::abs(part[i - leading]), whole[i]) ||
                          !v.expect((part[i - leading] < 0) == (whole[i] < 0),
                                    "mismatching scalable flags"))
      return false;
  return unitStrides(op, v, part.size()) && keepsElements(op, v) && returnsDest(op, v);
}

inline bool verifyScalablePart(Op op, Verifier &v, Value whole, Value part) {
  return family::verifyInteger(op, v, "pos", op.context().i64()) && sameElements(v, whole, part) &&
         v.expect(whole.type().rank() == 1 && whole.type().scalableDims() != 0 &&
                      part.type().rank() == 1,
                  "expects a 1-D part of a scalable 1-D vector") &&
         v.expect(op.attr("pos").integer() % part.type().shape()[0] == 0,
                  "expects the position to be a multiple of the part's length");
}

inline bool verifyShapeCast(Op op, Verifier &v) {
  const auto scalable = [](Value value) { return std::popcount(value.type().scalableDims()); };
  return keepsElements(op, v) &&
         v.expect(op.operand(0).type().numElements() == op.result().type().numElements(),
                  "has different number of elements at source and result") &&
         v.expect(scalable(op.operand(0)) == scalable(op.result()),
                  "has different number of scalable dims at source and result");
}

inline bool verifyBitcast(Op op, Verifier &v) {
  const Type from = op.operand(0).type();
  const Type to = op.result().type();
  const std::size_t major = std::max(from.rank(), 1U) - 1;
  return v.expect(from.rank() == to.rank() &&
                      Ints(from.shape().first(major)) == to.shape().first(major),
                  "expects source and result to differ in their last dimension only") &&
         v.expect(minorBits(from) == minorBits(to) || minorBits(from) == 0 || minorBits(to) == 0,
                  "source/result bitwidth of the minor 1-D vectors must be equal");
}

inline bool verifyTranspose(Op op, Verifier &v) {
  const Ints permutation = op.attr("permutation").ints();
  const Type from = op.operand(0).type();
  Dims seen(from.rank(), 0);
  Dims sizes;
  for (const std::int64_t number : permutation)
    if (const auto dim = static_cast<std::size_t>(number); dim < seen.size() && seen[dim]++ == 0)
      sizes.push_back(from.shape()[dim]);
  return family::verifyIntList(op, v, "permutation") && keepsElements(op, v) &&
         v.expect(permutation.size() == from.rank() && sizes.size() == from.rank(),
                  "expects a permutation of the source's dimensions") &&
         v.expect(op.result().type().shape() == sizes, "dimension size mismatch");
}

inline bool verifyShuffle(Op op, Verifier &v) {
  const Ints mask = op.attr("mask").ints();
  std::array<Dims, 2> dims{dimsOf(op.operand(0)), dimsOf(op.operand(1))};
  const bool sameRank = dims[0].size() == dims[1].size();
  std::int64_t choices = 0;
  for (Dims &one : dims) {
    if (one.empty())
      one.push_back(1);
    choices = addOrDynamic(choices, bufinfer::detail::exchange(one[0], std::int64_t(mask.size())));
  }
  for (const std::int64_t index : mask)
    if (index < -1 || index >= choices)
      return v.fail({"mask index ", index, " out of range"});
  return family::verifyIntList(op, v, "mask") && keepsElements(op, v) &&
         sameElements(v, op.operand(0), op.operand(1)) &&
         v.expect(sameRank && Ints(dims[0]) == dims[1] &&
                      (op.operand(0).type().scalableDims() | op.operand(1).type().scalableDims()) ==
                          0,
                  "expects fixed-length vectors that differ in their first dimension only") &&
         hasDims(v, op.result(), dims[0], "the result");
}

/// `%a, %b [0, 3] {...} : type, type`
inline void shuffleSyntax(Syntax &s) {
  s.eachOperand(0, 1);
  const std::size_t size = s.intList("mask");
  family::format(s, "{} :");
  const Type first = s.typeOf(0);
  family::format(s, ", :1");
  Dims shape = first.rank() == 0 ? Dims(1, 1) : Dims(first.shape());
  shape[0] = std::max<std::int64_t>(std::int64_t(size), 1);
  s.result(s.context().vector(shape, first.elementOrSelf()));
}

/// `whole` has the elements of two of `half` along its last dimension.
inline bool verifyHalves(Verifier &v, ValueRange halves, Value whole) {
  Dims dims = dimsOf(halves[0]);
  if (dims.empty())
    dims.push_back(1);
  dims[dims.size() - 1] = mulOrDynamic(dims[dims.size() - 1], 2);
  return v.expectType(halves[1].type(), halves[0].type(), "the second half") &&
         sameElements(v, halves[0], whole) && hasDims(v, whole, dims, "the interleaved vector");
}

inline bool verifyElements(Verifier &v, Type whole, ValueRange elements) {
  return v.expectAll(elements, static_cast<std::size_t>(whole.numElements()), whole.element(),
                     "elements");
}

inline void toElementsSyntax(Syntax &s) {
  family::format(s, "%0 {} :");
  const Type type = s.typeOf(0);
  if (type.numElements() > limits::kImpliedResults)
    return s.fail("the text implies more results than the limit");
  for (std::int64_t i = 0; i < type.numElements(); ++i)
    s.result(type.element());
}

inline bool verifyMaskSizes(Op op, Verifier &v, std::size_t sizes) {
  return v.expect(op.result().type().element().isBool(), "expects a vector of i1") &&
         v.expect(sizes == std::max(op.result().type().rank(), 1U),
                  "must specify a size for each result vector dimension");
}

inline bool verifyConstantMask(Op op, Verifier &v) {
  const Ints sizes = op.attr("mask_dim_sizes").ints();
  const Dims dims = dimsOf(op.result());
  bool valid =
      family::verifyIntList(op, v, "mask_dim_sizes") && verifyMaskSizes(op, v, sizes.size());
  for (std::size_t i = 0; valid && i < sizes.size(); ++i)
    valid = v.expect((sizes[i] == 0) == (sizes[0] == 0),
                     "expected all mask dim sizes to be zeros if one is") &&
            (sizes[i] == 0 || verifySpan(v, 0, sizes[i], dims.empty() ? 1 : dims[i]));
  return valid;
}

inline bool verifyFma(Op op, Verifier &v) {
  const Type type = op.result().type();
  return v.expect(type.element().is(Kind::Float), "expects vectors of floats") &&
         v.expectTypes(op.operands(), Span<Type>{type, type, type}, "operands");
}

inline void printSyntax(Syntax &s) {
  s.typedOperands(0);
  for (bool text = false, punctuation = false;;)
    if (!text && s.optional("str", static_cast<bool>(s.property("stringLiteral")))) {
      text = true;
      s.attribute("stringLiteral");
    } else if (!punctuation &&
               s.optional("punctuation", static_cast<bool>(s.property("punctuation")))) {
      punctuation = true;
      s.shortAttribute("punctuation", "#vector.punctuation");
    } else {
      return s.attributes();
    }
}

inline constexpr std::array<std::string_view, 5> kMarks{"newline", "no_punctuation", "comma",
                                                        "open", "close"};
inline constexpr family::Enumeration kPunctuation{"vector", "punctuation", kMarks};

inline bool verifyPrint(Op op, Verifier &v) {
  const Type type = op.operand(0).type();
  const Attribute mark = op.attr("punctuation");
  return v.expect(!type || type.is(Kind::Vector) || type.is(Kind::Integer) ||
                      type.is(Kind::Index) || type.is(Kind::Float),
                  "operand #0 must be a vector, an integer, an index or a float") &&
         v.optionalAttr("stringLiteral", Kind::String) &&
         kPunctuation.verify(op, v, "punctuation") &&
         v.expect(!op.attr("stringLiteral") ||
                      (!type && (!mark || kPunctuation.caseOf(mark) == kMarks[0])),
                  "failed to verify that `source` or `punctuation` are not set when printing "
                  "strings");
}

inline constexpr Format kConversion = "%0 {} : :0 to :r";

using family::formatted;
inline constexpr std::array kValueOps{
    formatted("vector.broadcast", "_", "v", kConversion, verifyBroadcast, kPure),
    formatted("vector.shape_cast", "v", "v", kConversion, verifyShapeCast, kPure),
    formatted("vector.bitcast", "v", "v", kConversion, verifyBitcast, kPure),
    formatted("vector.extract_strided_slice", "V", "V", kConversion, verifyExtractSlice, kPure),
    formatted("vector.insert_strided_slice", "V V", "V", "%0 , %1 {} : :0 into :1 =1",
              verifyInsertSlice, kPure),
    formatted("vector.extract", "v i*", "_", "%0 ~[static_position%1] {} : :r from :0",
              verifyExtract, kPure),
    formatted("vector.insert", "_ v i*", "v", "%0 , %1 [static_position%2] {} : :0 into :1 =1",
              verifyInsert, kPure),
    formatted("vector.transpose", "v", "v", "%0 , [permutation] {} : :0 to :r", verifyTranspose,
              kPure),
    formatted("vector.fma", "v v v", "v", "%0 , %1 , %2 {} : :0 =0", verifyFma, kPure),
    formatted("vector.vscale", "", "i", "{} =index", nullptr, kPure),
    formatted("vector.constant_mask", "", "v", "[mask_dim_sizes] {} : :r", verifyConstantMask,
              kPure),
    formatted(
        "vector.create_mask", "i*", "v", "%0 {} : :r",
        [](Op op, Verifier &v) { return verifyMaskSizes(op, v, op.operands().size()); }, kPure),
    formatted("vector.step", "", "v", "{} : :r",
              [](Op op, Verifier &v) {
                return v.expect(op.result().type().rank() == 1 &&
                                    elementOf(op.result()).is(Kind::Index),
                                "expects a 1-D vector of index values");
              }),
    formatted("vector.from_elements", "_*", "v", "%0 {} : :r",
              [](Op op, Verifier &v) {
                return v.expect(op.result().type().scalableDims() == 0,
                                "expects a fixed-length vector") &&
                       verifyElements(v, op.result().type(), op.operands());
              }),
    formatted("vector.interleave", "v v", "V", "%0 , %1 {} : :0 -> :r",
              [](Op op, Verifier &v) { return verifyHalves(v, op.operands(), op.result()); }),
    formatted("vector.deinterleave", "V", "V V", "%0 {} : :0 -> :r =r",
              [](Op op, Verifier &v) { return verifyHalves(v, op.results(), op.operand(0)); }),
    formatted(
        "vector.scalable.extract", "v", "v", "%0 ~[ +pos ] {} : :r from :0",
        [](Op op, Verifier &v) { return verifyScalablePart(op, v, op.operand(0), op.result()); }),
    formatted("vector.scalable.insert", "v v", "v", "%0 , %1 ~[ +pos ] {} : :0 into :1 =1",
              [](Op op, Verifier &v) {
                return verifyScalablePart(op, v, op.operand(1), op.operand(0)) &&
                       returnsDest(op, v);
              }),
    OpDefinition{.name = "vector.to_elements",
                 .operands = "v",
                 .syntax = toElementsSyntax,
                 .verify =
                     [](Op op, Verifier &v) {
                       return verifyElements(v, op.operand(0).type(), op.results());
                     }},
    OpDefinition{.name = "vector.shuffle",
                 .operands = "v v",
                 .results = "V",
                 .syntax = shuffleSyntax,
                 .verify = verifyShuffle},
    OpDefinition{.name = "vector.print",
                 .operands = "_?",
                 .results = "",
                 .syntax = printSyntax,
                 .verify = verifyPrint},
};

} // namespace detail

inline void addCoreTo(Registry &registry) { registry.addAll(detail::kValueOps); }

} // namespace bufinfer::vector
