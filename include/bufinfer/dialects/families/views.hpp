// The parts that the view ops of `tensor` and `memref` share: windows and reassociations.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer {

/// An offset, size or stride for the builder: a number or an index value.
struct Index {
  template <std::integral T> Index(T constant) : number(static_cast<std::int64_t>(constant)) {}
  Index(Value of) : number(kDynamic), value(of) {}
  Index(Op op) : Index(Value(op)) {}

  std::int64_t number;
  Value value;
};

namespace family {

/// A list of indices as an op holds it: numbers with `kDynamic` for each of the values.
struct MixedList {
  explicit MixedList(Span<Index> indices) {
    for (const Index &index : indices) {
      numbers.push_back(index.number);
      if (index.number == kDynamic)
        values.push_back(index.value);
    }
  }

  Dims numbers;
  std::vector<Value> values;
};

/// The indices that `numbers` stand for, with the next of `values` for each `kDynamic`.
inline Vector<Index> mixed(Ints numbers, Values values) {
  Vector<Index> all;
  std::size_t next = 0;
  for (const std::int64_t number : numbers)
    all.push_back(number == kDynamic ? Index(values[next++]) : Index(number));
  return all;
}

/// `name` is an `array<i64>` of `size` numbers, with one operand of `group` for each `kDynamic`.
BUFINFER_HOT inline bool verifyMixedList(Op op, Verifier &v, std::string_view name, unsigned group,
                                         std::size_t size) {
  const Attribute list = op.attr(name);
  const Ints numbers = list.ints();
  if (!list.is(Kind::IntArray) || list.type() != op.context().i64())
    return verifyIntList(op, v, name);
  if (numbers.size() != size)
    return v.fail({"expected ", size, " values in '", name, "', got ", numbers.size()});
  return countDynamic(numbers) == op.groupSpan(group).size ||
         v.fail({"expected ", countDynamic(numbers), " dynamic values for '", name, "'"});
}

/// The window of an op whose last three operand groups, from `group` on, are its dynamic offsets,
/// sizes and strides.
inline Window windowOf(Op op, unsigned group) {
  return {op.attr("static_offsets").ints(), op.attr("static_sizes").ints(),
          op.attr("static_strides").ints(), op.operands().slice(group)};
}

/// `[%i, 0] [4, 4] [1, 1]`
inline void window(Syntax &s, unsigned group) {
  s.glue();
  s.intList("static_offsets", group);
  s.intList("static_sizes", group + 1);
  s.intList("static_strides", group + 2);
}

/// `%source[%i, 0] [4, 4] [1, 1] : whole to part`
inline void sliceSyntax(Syntax &s) {
  s.operand(0);
  window(s, 1);
  s.conversion("to");
}

/// The window lies within `whole`, as far as that is static, and has the shape of `part`.
BUFINFER_HOT inline bool verifyWindow(Op op, Verifier &v, unsigned group, Type whole, Type part) {
  if (!verifyMixedList(op, v, "static_offsets", group, whole.rank()) ||
      !verifyMixedList(op, v, "static_sizes", group + 1, whole.rank()) ||
      !verifyMixedList(op, v, "static_strides", group + 2, whole.rank()))
    return false;
  const Window w = windowOf(op, group);
  for (std::size_t dim = 0; dim < whole.rank(); ++dim) {
    const std::int64_t offset = w.offsets[dim];
    const std::int64_t size = w.sizes[dim];
    const std::int64_t extent = whole.shape()[dim];
    if ((offset < 0 && offset != kDynamic) || (size < 0 && size != kDynamic))
      return v.fail({"expected offsets and sizes to be non-negative"});
    const std::int64_t last =
        addOrDynamic(offset, mulOrDynamic(addOrDynamic(size, -1), w.strides[dim]));
    if (extent != kDynamic && last == kDynamic && offset >= 0 && size > 0 && w.strides[dim] > 0)
      return v.fail({"slice along dimension ", dim, " runs out-of-bounds: its end overflows"});
    if (extent != kDynamic && offset != kDynamic && (offset >= extent || last >= extent))
      return v.fail({"slice along dimension ", dim, " runs out-of-bounds: ", std::max(offset, last),
                     " >= ", extent});
  }
  Dims kept;
  return v.expect(whole.element() == part.element(),
                  "expects the slice to have the same element type") &&
         (keptDims(w.sizes, part.shape(), kept) ||
          v.fail({"expected type '", part,
                  "' to have the sizes of the slice, or a rank-reduced version of them"}));
}

/// Builds an op whose operands are `front` and then a window. Strides default to 1.
inline Op createWindowed(Builder &b, const OpDefinition &definition, Span<Value> front,
                         Span<Type> results, Span<Index> offsets, Span<Index> sizes,
                         Span<Index> strides) {
  std::array<MixedList, 3> lists{MixedList(offsets), MixedList(sizes), MixedList(strides)};
  if (strides.empty())
    lists[2].numbers.assign(sizes.size(), 1);
  Vector<Values> operands;
  for (const Value &value : front)
    operands.push_back(Span<Value>(&value, 1));
  for (const MixedList &list : lists)
    operands.push_back(list.values);
  Context &context = b.context();
  return b.create(definition, {.operands = operands,
                               .results = results,
                               .properties = b.dictionary(
                                   {{"static_offsets", context.ints(lists[0].numbers)},
                                    {"static_sizes", context.ints(lists[1].numbers)},
                                    {"static_strides", context.ints(lists[2].numbers)}})});
}

/// How many dimensions each group of `[[0, 1], [2]]` has.
inline Dims groupsOf(Op op) {
  Dims sizes;
  for (const Attribute group : op.attr("reassociation").elements())
    sizes.push_back(group.elements().size());
  return sizes;
}

inline Attribute reassociation(Context &context, Ints groups) {
  Vector<Attribute> outer;
  std::int64_t dim = 0;
  for (const std::int64_t size : groups) {
    Vector<Attribute> inner;
    while (std::cmp_less(inner.size(), size) && std::cmp_less_equal(dim, limits::kRank))
      inner.push_back(context.integer(dim++));
    outer.push_back(context.array(inner));
  }
  return context.array(outer);
}

/// `%source [[0, 1], [2]] : from into to`
inline void collapseSyntax(Syntax &s) {
  s.operand(0);
  s.attribute("reassociation");
  s.conversion("into");
}

/// `%source [[0, 1]] output_shape [%n, 4] : from into to`
inline void expandSyntax(Syntax &s) {
  s.operand(0);
  s.attribute("reassociation");
  if (!s.optional("output_shape", true))
    s.fail("expected 'output_shape [...]' with the sizes of the result, which older MLIR left out");
  s.intList("static_output_shape", 1);
  s.conversion("into");
}

BUFINFER_HOT inline bool verifyReassociation(Op op, Verifier &v, Type collapsed, Type expanded) {
  if (!v.expectAttr("reassociation", Kind::Array))
    return false;
  const Dims groups = groupsOf(op);
  if (!detail::groupsFit(groups, collapsed, expanded) || collapsed.element() != expanded.element())
    return v.fail({"expected the reassociation to group '", expanded, "' into '", collapsed, "'"});
  std::size_t dim = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::int64_t product = 1;
    bool dynamic = false;
    for (const Attribute index : op.attr("reassociation").elements()[group].elements()) {
      if (!index.is(Kind::Int) || index.type() != op.context().i64() ||
          index.integer() != std::int64_t(dim))
        return v.fail({"expected reassociation indices to be contiguous"});
      dynamic = dynamic || expanded.shape()[dim] == kDynamic;
      product = mulOrDynamic(product, expanded.shape()[dim++]);
    }
    if (collapsed.shape()[group] != (dynamic ? kDynamic : product))
      return v.fail(
          {"expected dimension ", group, " of collapsed type to be the product of its group"});
  }
  // A tensor's dynamic sizes may be taken for 1.
  const bool trusted = expanded.isTensor() && expanded == op.operand(0).type();
  for (const std::int64_t size : expanded.shape())
    if (groups.empty() && size != 1 && (size != kDynamic || !trusted))
      return v.fail({"expects only unit dimensions beside rank 0"});
  return true;
}

inline bool verifyCollapse(Op op, Verifier &v) {
  return v.isRepeat() || verifyReassociation(op, v, op.result().type(), op.operand(0).type());
}

BUFINFER_HOT inline bool verifyExpand(Op op, Verifier &v) {
  const Type result = op.result().type();
  return v.isRepeat() || (verifyMixedList(op, v, "static_output_shape", 1, result.rank()) &&
                          verifyReassociation(op, v, op.operand(0).type(), result));
}

/// A type may leave open what an op states, but not the other way round.
inline bool agreesWithType(Ints stated, Ints inType) {
  return std::equal(stated.begin(), stated.end(), inType.begin(), inType.end(),
                    [](std::int64_t a, std::int64_t b) { return b == kDynamic || a == b; });
}

/// `%source {...} : from to to`
inline void castSyntax(Syntax &s) {
  s.operand(0);
  s.conversion("to");
}

/// A cast keeps the elements, and a shape that could be the same. `isValid` is all else it needs.
inline bool verifyShapedCast(Op op, Verifier &v, bool isValid = true) {
  const Type from = op.operand(0).type();
  const Type to = op.result().type();
  return (isValid && from.element() == to.element() && compatibleShapes(from, to)) ||
         v.fail({"operand type '", from, "' and result type '", to, "' are cast incompatible"});
}

/// `{...} %source, %index : type`
inline void dimSyntax(Syntax &s) {
  s.attributes();
  s.eachOperand(0, 1);
  s.token(":");
  s.typeOf(0);
  s.result(s.context().index());
}

inline bool verifyDim(Op op, Verifier &v) {
  const Type source = op.operand(0).type();
  return v.expect(!source.isRanked() || source.rank() != 0, "needs a source that is not of rank 0");
}

/// `%source {...} : type`, giving an index.
inline void rankSyntax(Syntax &s) {
  s.operand(0);
  s.attributes();
  s.token(":");
  s.typeOf(0);
  s.result(s.context().index());
}

/// `%source[%i, %j] {...} : type`, where `source` is operand `group`. Returns the type.
inline Type accessSyntax(Syntax &s, unsigned group) {
  s.operand(group);
  s.operands(group + 1, "[", "]");
  s.attributes();
  s.token(":");
  return s.typeOf(group);
}

/// Such an access has one index per dimension, and moves `element`.
BUFINFER_HOT inline bool verifyAccess(Op op, Verifier &v, unsigned group, Value element) {
  const Type shaped = op.operand(group).type();
  return verifyIndices(v, shaped, op.group(group + 1)) &&
         v.expectType(element.type(), shaped.element(), "the element");
}

/// `%source(%shape) : (source, shape) -> result`
inline void reshapeSyntax(Syntax &s) {
  s.operand(0);
  s.glued("(");
  s.operand(1);
  s.token(")");
  s.attributes();
  s.functionalType();
}

inline bool verifyReshape(Op op, Verifier &v) {
  const Type source = op.operand(0).type();
  const Type shape = op.operand(1).type();
  const Type result = op.result().type();
  const bool bothStatic = source.hasStaticShape() && result.hasStaticShape();
  return v.expect(shape.rank() == 1 && detail::satisfies(shape.element(), 'I'),
                  "expects a 1-D shape of integers") &&
         v.expectType(result.element(), source.element(), "the elements of the result") &&
         v.expect(!result.isRanked() || std::cmp_equal(shape.shape()[0], result.rank()),
                  "length of shape operand differs from the result's rank") &&
         v.expect(!bothStatic || source.isMemRef() || source.numElements() == result.numElements(),
                  "source and destination should have the same number of elements");
}

} // namespace family
} // namespace bufinfer
