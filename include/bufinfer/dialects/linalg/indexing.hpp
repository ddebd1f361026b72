// How the loops of a structured `linalg` op index its operands, and the shapes that this allows.
#pragma once

#include "bufinfer/dialects/families/attribute_checks.hpp"
#include "bufinfer/types/affine.hpp"
#include "bufinfer/types/views.hpp"

#include <bit>
#include <charconv>

namespace bufinfer::linalg::detail {

using bufinfer::detail::anyOf;
using bufinfer::detail::areDistinctDims;
using bufinfer::detail::contains;
using bufinfer::detail::positionOf;
using bufinfer::detail::Vector;

/// Loops index tensors and memrefs. Any other operand, a vector too, is one element.
inline bool isIndexed(Type type) { return type.isTensor() || type.isMemRef(); }
inline Type elementOf(Type type) { return isIndexed(type) ? type.element() : type; }
inline Ints shapeOf(Type type) { return isIndexed(type) ? type.shape() : Ints(); }

/// A set of loops, or of dimensions.
using LoopSet = std::uint64_t;
inline LoopSet only(std::int64_t loop) { return LoopSet{1} << static_cast<unsigned>(loop); }
inline LoopSet firstLoops(std::size_t count) {
  return count >= limits::kRank ? ~LoopSet{0} : only(std::int64_t(count)) - 1;
}

/// The subscripts of one operand: an affine map, letters, or else the first `size` loops in order.
struct Subscripts {
  static constexpr std::int64_t kCompound = -1;

  Attribute map{};
  std::string_view letters{};
  std::size_t size = 0;

  /// The loop that is the whole subscript of `dim`, or `kCompound`.
  std::int64_t loop(std::size_t dim) const {
    if (const AffineExpr subscript = map.results()[dim])
      return subscript.is(Kind::Dim) ? subscript.value() : kCompound;
    if (letters.empty())
      return std::int64_t(dim);
    return letters[dim] >= 'a' ? letters[dim] - 'a' : kCompound;
  }

  /// The loops that are whole subscripts.
  LoopSet loops() const {
    LoopSet all = 0;
    for (std::size_t dim = 0; dim < size; ++dim)
      all |= loop(dim) == kCompound ? 0 : only(loop(dim));
    return all;
  }

  /// Whether each subscript is a loop of its own.
  bool isProjectedPermutation() const { return std::cmp_equal(std::popcount(loops()), size); }

  bool operator==(const Subscripts &) const = default;
};

/// Entry `i` of `dense<2>` or `dense<[2, 3]>`: 1 if there is no attribute, and dynamic if it is
/// spelled in hexadecimal.
inline std::int64_t denseEntry(Attribute dense, std::size_t i) {
  std::string_view text = dense.text();
  if (!dense || text.find('x') != std::string_view::npos)
    return dense ? kDynamic : 1;
  for (; i > 0; --i)
    text.remove_prefix(text.find(',') + 1);
  while (!text.empty() && text[0] != '-' && !bufinfer::detail::isDigit(text[0]))
    text.remove_prefix(1);
  std::int64_t value = kDynamic;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// The subscripts of all operands: an op's `indexing_maps`, or the letters of a named op.
///
/// Letters are as in `ik,kj,ij`: a word for each operand, a letter for each dimension. `X`, `Y` and
/// `Z` slide a window: `X` is `x * strides[0] + u * dilations[0]`, and so on with `y`, `v` and `z`,
/// `w`. The word `*` is all dimensions of the output in order, or none for an operand without any.
class Indexing {
public:
  /// Each of `maps` must be an affine map of `loops` dimensions, and `loops` within the rank limit.
  Indexing(Op of, Attribute givenMaps, std::size_t loops)
      : op(of), maps(givenMaps), all(firstLoops(loops)) {}

  Indexing(Op of, std::string_view givenLetters) : op(of), letters(givenLetters) {
    if (letters.starts_with('*'))
      all = firstLoops(op.operand(op.operands().size() - 1).type().rank());
    for (const char letter : letters)
      all |= letter >= 'a' ? only(letter - 'a') : 0;
  }

  LoopSet loops() const { return all; }
  std::size_t numLoops() const { return std::size_t(std::popcount(all)); }

  Subscripts of(std::uint32_t operand) const {
    if (maps)
      return {.map = maps.elements()[operand], .size = maps.elements()[operand].results().size()};
    if (letters.starts_with('*'))
      return {.size = shapeOf(op.operand(operand).type()).empty() ? 0 : numLoops()};
    std::size_t start = 0;
    std::size_t end = 0;
    for (; end < letters.size() && (letters[end] != ',' || operand-- > 0); ++end)
      start = letters[end] == ',' ? end + 1 : start;
    return {.letters = letters.substr(start, end - start), .size = end - start};
  }

  /// Whether an input is read at the very position at which `output` is written. In a dimension of
  /// size 1 there is only one position, however it is spelled.
  bool keepsStep(std::uint32_t input, std::uint32_t output) const {
    if (maps && maps.elements()[input] == maps.elements()[output])
      return true;
    const Subscripts read = of(input);
    const Subscripts written = of(output);
    bool isSame = read.size == written.size;
    for (std::size_t dim = 0; isSame && read != written && dim < read.size; ++dim)
      isSame = read.loop(dim) == written.loop(dim) || (op.operand(input).type().shape()[dim] == 1 &&
                                                       op.operand(output).type().shape()[dim] == 1);
    return isSame;
  }

  /// Whether `subscripts` reach each element, however the dynamic sizes turn out. A loop that is
  /// not among them could have no iterations.
  bool covers(const Subscripts &subscripts) const {
    const LoopSet others = all & ~subscripts.loops();
    if (others != 0 && !bufinfer::detail::exchange(isMaybeEmptyKnown, true))
      maybeEmpty = loopsThatMayBeEmpty();
    return subscripts.isProjectedPermutation() && (others & maybeEmpty) == 0;
  }

  /// Ranks match, each loop takes its range from the first dimension that it indexes, and, if all
  /// ranges are static, they fit the other dimensions.
  BUFINFER_HOT bool verify(Verifier &v) const {
    if (v.isRepeat())
      return true;
    const ValueRange operands = op.operands();
    Dims last(std::size_t(std::bit_width(all)), 0);
    LoopSet found = 0;
    bool isStatic = true;
    for (std::uint32_t i = 0; i < operands.size(); ++i) {
      const Subscripts subscripts = of(i);
      const Ints shape = shapeOf(operands[i].type());
      if (shape.size() != subscripts.size)
        return v.fail({"expected operand #", i, " rank (", shape.size(),
                       ") to match the result rank of indexing_map (", subscripts.size, ")"});
      for (std::size_t dim = 0; dim < shape.size(); ++dim) {
        const std::int64_t loop = subscripts.loop(dim);
        if (loop == Subscripts::kCompound || (found & only(loop)) != 0)
          continue;
        found |= only(loop);
        isStatic = isStatic && shape[dim] != kDynamic;
        last[std::size_t(loop)] = addOrDynamic(shape[dim], -1);
      }
    }
    if (found != all)
      return v.fail({"invalid indexing maps are non-invertible"});
    for (std::uint32_t i = 0; isStatic && i < operands.size(); ++i)
      if (!verifySizes(v, i, last))
        return false;
    return true;
  }

private:
  LoopSet loopsThatMayBeEmpty() const {
    LoopSet doubtful = all;
    for (std::uint32_t i = 0; doubtful != 0 && i < op.operands().size(); ++i) {
      const Subscripts other = of(i);
      for (std::size_t dim = 0; dim < other.size; ++dim)
        if (other.loop(dim) != Subscripts::kCompound && op.operand(i).type().shape()[dim] > 0)
          doubtful &= ~only(other.loop(dim));
    }
    return doubtful;
  }

  bool hasHexSteps() const {
    return denseEntry(op.attr("strides"), 0) == kDynamic ||
           denseEntry(op.attr("dilations"), 0) == kDynamic;
  }

  /// As in MLIR, a subscript is tried in the first and the last iteration only.
  bool verifySizes(Verifier &v, std::uint32_t operand, Ints last) const {
    const Subscripts subscripts = of(operand);
    const Ints shape = shapeOf(op.operand(operand).type());
    for (std::size_t dim = 0; dim < shape.size(); ++dim) {
      const std::int64_t loop = subscripts.loop(dim);
      const bool whole = loop != Subscripts::kCompound;
      const std::int64_t from = whole ? 0 : evaluate(subscripts, dim, {});
      const std::int64_t to = whole ? last[std::size_t(loop)] : evaluate(subscripts, dim, last);
      if (shape[dim] <= 0 || from == kDynamic ||
          (to == kDynamic && !subscripts.map && hasHexSteps()))
        continue;
      if (to == kDynamic)
        return v.fail({"expression #", dim, " of operand #", operand, " overflows"});
      if (std::min(from, to) < 0)
        return v.fail(
            {"unexpected result less than 0 at expression #", dim, " of operand #", operand});
      if (const std::int64_t end = std::max(from, to);
          whole ? end != shape[dim] - 1 : end >= shape[dim])
        return v.fail({"inferred input/output operand #", operand, " has shape's dimension #", dim,
                       whole ? " to be " : " to be greater than or equal to ", addOrDynamic(end, 1),
                       ", but found ", shape[dim]});
    }
    return true;
  }

  /// A compound subscript in the iteration `at`, or in the first if that is empty.
  BUFINFER_APART std::int64_t evaluate(const Subscripts &subscripts, std::size_t dim,
                                       Ints at) const {
    if (subscripts.map)
      return evaluate(subscripts.map.results()[dim], at);
    if (at.empty())
      return 0;
    const auto axis = std::size_t(subscripts.letters[dim] - 'X');
    const auto step = [&](char loop, std::string_view name) {
      return mulOrDynamic(at[std::size_t(loop - 'a') + axis],
                          letters.starts_with('X') ? 1 : denseEntry(op.attr(name), axis));
    };
    return addOrDynamic(step('x', "strides"), step('u', "dilations"));
  }

  BUFINFER_APART static std::int64_t evaluate(AffineExpr expr, Ints at) {
    if (expr.is(Kind::Dim))
      return at.empty() ? 0 : at[std::size_t(expr.value())];
    if (!expr.left())
      return expr.value();
    const std::int64_t left = evaluate(expr.left(), at);
    const std::int64_t right = evaluate(expr.right(), at);
    if (expr.is(Kind::Add) || expr.is(Kind::Mul))
      return expr.is(Kind::Add) ? addOrDynamic(left, right) : mulOrDynamic(left, right);
    return left == kDynamic || right <= 0 ? kDynamic
                                          : AffineBuilder::fold(expr.kind(), left, right);
  }

  Op op;
  Attribute maps;
  std::string_view letters;
  LoopSet all = 0;
  mutable LoopSet maybeEmpty = 0; ///< Found once, however many outputs ask.
  mutable bool isMaybeEmptyKnown = false;
};

/// `maps` holds one affine map of `loops` dimensions for each operand, and the shapes fit them.
BUFINFER_HOT inline bool verifyMaps(Op op, Verifier &v, Attribute maps, std::size_t loops) {
  if (loops > limits::kRank)
    return v.fail({"has more loops than the limit of ", limits::kRank});
  if (maps.elements().size() != op.operands().size())
    return v.fail({"expected the number of indexing_map (", maps.elements().size(),
                   ") to be equal to the number of input/output operands (", op.operands().size(),
                   ")"});
  for (std::uint32_t i = 0; i < op.operands().size(); ++i) {
    const Attribute map = maps.elements()[i];
    if (!map.is(Kind::AffineMap) || map.numDims() != loops)
      return v.fail({"expected indexing_map #", i, " to have ", loops,
                     " dim(s) to match the number of loops"});
    if (map.numSymbols() != 0)
      return v.fail({"unexpected symbols in indexing_map #", i});
  }
  return Indexing(op, maps, loops).verify(v);
}

} // namespace bufinfer::linalg::detail
