// The ops of the `vector` dialect that read and write tensors and memrefs, and `vector.mask`.
#pragma once

#include "bufinfer/dialects/vector/shapes.hpp"

namespace bufinfer::vector {

namespace detail {

/// A `transfer_read` or a `transfer_write`.
struct Transfer {
  explicit Transfer(Op of) : op(of), writes(of.definition().operands.letter(0) == 'v') {}

  Type base() const { return op.operand(writes ? 1 : 0).type(); }
  Value vector() const { return writes ? op.operand(0) : op.result(); }
  ValueRange indices() const { return op.group(writes ? 2 : 1); }
  Value mask() const { return op.group(3)[0]; }
  /// How many dimensions of the vector are not those of the base's elements.
  std::size_t rank() const {
    const Type element = base().element();
    return vector().type().rank() - (element.is(Kind::Vector) ? element.rank() : 0);
  }

  /// For each of those, the dimension of the base that it runs along, or -1 if it is broadcast.
  Dims dims() const {
    Dims all;
    if (const Attribute map = op.attr("permutation_map")) {
      for (const AffineExpr result : map.results())
        all.push_back(result.is(Kind::Dim) ? result.value() : -1);
    } else {
      for (std::size_t dim = base().rank() - rank(); dim < base().rank(); ++dim)
        all.push_back(std::int64_t(dim));
    }
    return all;
  }

  /// A mask has the order of the base's dimensions, and none that is broadcast.
  Dims maskDims() const {
    const Dims along = dims();
    const Dims sizes = dimsOf(vector());
    Dims all;
    for (std::int64_t dim = 0; std::cmp_less(dim, base().rank()); ++dim)
      for (std::size_t i = 0; i < along.size(); ++i)
        if (along[i] == dim)
          all.push_back(sizes[i]);
    return all.empty() ? Dims(1, 1) : all;
  }

  Op op;
  bool writes;
};

inline bool verifyTransfer(Op op, Verifier &v) {
  const Transfer transfer(op);
  const Type base = transfer.base();
  const Type element = base.element();
  const Attribute map = op.attr("permutation_map");
  const Attribute inBounds = op.attr("in_bounds");
  const Dims dims = transfer.dims();
  bool flags = inBounds.is(Kind::Array) && inBounds.elements().size() == dims.size();
  for (const Attribute flag : inBounds.elements())
    flags = flags && flag.is(Kind::Int) && flag.type().isBool();
  // Only the custom form has defaults.
  return family::verifyIndices(v, base, transfer.indices()) &&
         v.expect(map ? isProjection(map, !transfer.writes) && map.numDims() == base.rank()
                      : !op.data().generic,
                  "requires a projected permutation_map from the dimensions of the source") &&
         v.expect(dims.size() == transfer.rank(),
                  "requires a permutation_map with result dims of the same rank as the vector") &&
         v.expect(inBounds ? flags : !op.data().generic,
                  "expects 'in_bounds' to have a boolean for each result of the permutation_map") &&
         v.expect(minorBits(element) <= 0 ||
                      minorBits(transfer.vector().type()) % minorBits(element) == 0,
                  "requires the bitwidth of the minor 1-D vector to be an integral multiple of "
                  "that of the source element type") &&
         (!transfer.mask() ||
          (v.expect(!element.is(Kind::Vector), "does not support masks with vector element type") &&
           hasDims(v, transfer.mask(), transfer.maskDims(), "the mask")));
}

inline bool verifyRead(Op op, Verifier &v) {
  const Type element = op.operand(0).type().element();
  return verifyTransfer(op, v) && v.expectType(op.group(2)[0].type(), element, "the padding") &&
         v.expect(!element.is(Kind::Complex) && !element.isMemRef(),
                  "requires valid padding vector elemental type");
}

/// A write into a tensor returns it, and a write into a memref nothing.
inline bool returnsTensor(Op op, Verifier &v, std::uint32_t dest) {
  return v.expectTypes(op.results(),
                       op.operands().slice(dest, op.operand(dest).type().isTensor() ? 1 : 0),
                       "results");
}

inline void writeSyntax(Syntax &s) {
  family::format(s, "%0 , %1 [%2] ,%3 {} : :0 ,");
  if (const Type base = s.typeOf(1); base.isTensor())
    s.result(base);
}

/// Whether a `transfer_write` is certain to store every element of its destination.
inline bool coversDestination(Op op) {
  const Transfer transfer(op);
  const Type base = transfer.base();
  if (transfer.mask() || op.parent().has(kSealedRegions) || !base.hasStaticShape() ||
      base.element() != elementOf(transfer.vector()))
    return false;
  const Dims dims = transfer.dims();
  Dims written(base.rank(), 1);
  for (std::size_t i = 0; i < dims.size(); ++i)
    written[static_cast<std::size_t>(dims[i])] = transfer.vector().type().shape()[i];
  for (std::size_t dim = 0; dim < base.rank(); ++dim)
    if (constantInt(transfer.indices()[dim]) != 0 || written[dim] < base.shape()[dim])
      return false;
  return true;
}

/// `value` moves between a vector and the base, which is operand `group`, at the next group's
/// indices.
inline bool verifyAccess(Op op, Verifier &v, unsigned group, Value value) {
  const Type base = op.operand(group).type();
  return family::verifyIndices(v, base, op.group(group + 1)) && family::verifyAlignment(op, v) &&
         v.expectType(elementOf(value), base.element().elementOrSelf(), "the vector's elements");
}

inline bool verifyContiguous(Op op, Verifier &v, unsigned group, Value value) {
  const MemRefType base = op.operand(group).type().asMemRef();
  const Type type = value.type();
  const bool single = type.scalableDims() == 0 && type.numElements() == 1;
  return verifyAccess(op, v, group, value) && family::optionalBool(op, v, "nontemporal") &&
         v.expect(single || (base.hasStrides() && (base.rank() == 0 || base.strides().back() == 1)),
                  "most minor memref dim must have unit stride") &&
         (base.element().is(Kind::Vector)
              ? v.expectType(type, base.element(), "the vector")
              : v.expect(base.rank() >= type.rank(), "base memref has lower rank than the vector"));
}

/// An access whose last two operands are a mask and a vector, after any vector of offsets.
inline bool verifyMasked(Op op, Verifier &v) {
  const unsigned groups = op.definition().operands.size();
  const Value value = op.group(groups - 1)[0];
  const Value offsets = groups == 5 ? op.group(2)[0] : value;
  const bool loads = op.definition().results.letter(0) == 'V';
  return verifyAccess(op, v, 0, value) &&
         v.expect(!op.operand(0).type().element().is(Kind::Vector), "expects a base of scalars") &&
         v.expect(op.group(groups - 2)[0].type().shape() == value.type().shape() &&
                      offsets.type().shape() == value.type().shape(),
                  "expects mask, indices and value to have the same shape") &&
         v.expect(groups == 4 || elementOf(offsets).is(Kind::Index) ||
                      elementOf(offsets).is(Kind::Integer),
                  "expects a vector of integer or index values for the indices") &&
         (!loads || v.expectType(op.result().type(), value.type(), "the result"));
}

inline bool verifyTypeCast(Op op, Verifier &v) {
  const auto flat = [](MemRefType type) {
    Dims all(type.shape());
    for (const std::int64_t size : dimsOf(type.element()))
      all.push_back(size);
    return all;
  };
  const MemRefType from = op.operand(0).type().asMemRef();
  const MemRefType to = op.result().type().asMemRef();
  return v.expect(from.hasStaticShape() && to.isIdentity() && from.space() == to.space() &&
                      isCertainCast(from, copyType(op.context(), from)),
                  "expects static memrefs with the identity layout, in one memory space") &&
         v.expect(from.element().elementOrSelf() == to.element().elementOrSelf() &&
                      Ints(flat(from)) == flat(to),
                  "expects the same scalars, and the same concatenated shapes");
}

inline constexpr Format kMaskedLoad = "%0 [%1] , %2 , %3 {} : :0 , :2 , :3 into :r";
inline constexpr Format kMaskedStore = "%0 [%1] , %2 , %3 {} : :0 , :2 , :3";

using family::formatted;
inline constexpr std::array kMemRefOps{
    family::withMemory(
        family::readsMemory,
        formatted("vector.load", "M i*", "v", "%0 [%1] {} : :0 , :r",
                  [](Op op, Verifier &v) { return verifyContiguous(op, v, 0, op.result()); })),
    formatted("vector.store", "v M i*", "", "%0 , %1 [%2] {} : :1 , :0",
              [](Op op, Verifier &v) { return verifyContiguous(op, v, 1, op.operand(0)); }),
    family::withMemory(family::readsMemory,
                       formatted("vector.maskedload", "M i* k V", "V", kMaskedLoad, verifyMasked)),
    family::withMemory(family::readsMemory,
                       formatted("vector.expandload", "M i* k V", "V", kMaskedLoad, verifyMasked)),
    formatted("vector.maskedstore", "M i* k V", "", kMaskedStore, verifyMasked),
    formatted("vector.compressstore", "M i* k V", "", kMaskedStore, verifyMasked),
    family::withMemory(family::viewsMemory,
                       formatted("vector.type_cast", "M", "M", "%0 {} : :0 to :r", verifyTypeCast)),
};

} // namespace detail

inline constexpr OpDefinition kTransferRead{
    .name = "vector.transfer_read",
    .operands = "S i* _ k?",
    .results = "v",
    .format = "%0 [%1] , %2 ,%3 {} : :0 , :r",
    .verify = detail::verifyRead,
    .memory = family::readsMemory,
    .rewrite = family::convert,
};

inline constexpr OpDefinition kTransferWrite = family::destinationStyle<1>({
    .name = "vector.transfer_write",
    .operands = "v S i* k?",
    .results = "T?",
    .syntax = detail::writeSyntax,
    .verify =
        [](Op op, Verifier &v) {
          return detail::verifyTransfer(op, v) && detail::returnsTensor(op, v, 1);
        },
    .effects =
        [](Op op, Effects &effects) {
          if (op.result())
            effects.write(1, 0,
                          detail::coversDestination(op) ? Contents::Overwritten : Contents::Kept);
        },
});

inline constexpr OpDefinition kGather{
    .name = "vector.gather",
    .operands = "S i* V k V",
    .results = "V",
    .format = "%0 [%1] [ %2 ] , %3 , %4 {} : :0 , :2 , :3 , :4 into :r",
    .verify = detail::verifyMasked,
    .memory = family::readsMemory,
    .rewrite = family::convert,
};

inline constexpr OpDefinition kScatter = family::destinationStyle<0>({
    .name = "vector.scatter",
    .operands = "S i* V k V",
    .results = "T?",
    .syntax =
        [](Syntax &s) {
          family::format(s, "%0 [%1] [ %2 ] , %3 , %4 {} : :0 , :2 , :3 , :4");
          if (s.optional("->", static_cast<bool>(s.op().result())))
            s.resultType();
        },
    .verify =
        [](Op op, Verifier &v) {
          return detail::verifyMasked(op, v) && detail::returnsTensor(op, v, 0);
        },
    .effects =
        [](Op op, Effects &effects) {
          if (op.result())
            effects.write(0, 0, Contents::Kept);
        },
});

inline constexpr OpDefinition kYield = [] {
  OpDefinition op = family::kYield.named("vector.yield");
  op.traits |= kEndsForeignRegions;
  return op;
}();

namespace detail {

/// The shape of the mask that `op` needs. False if it cannot be masked.
inline bool maskDimsOf(Op op, Dims &dims) {
  if (op.is(kTransferRead) || op.is(kTransferWrite)) {
    dims = Transfer(op).maskDims();
  } else if (op.is(kGather) || op.is(kScatter)) {
    dims = dimsOf(op.group(2)[0]);
  } else if (op.name() == "vector.reduction" || op.name() == "vector.multi_reduction") {
    dims = dimsOf(op.operand(0));
  } else if (op.name() == "vector.outerproduct") {
    dims = dimsOf(op.result());
  } else if (op.name() == "vector.contract") {
    const auto maps = op.attr("indexing_maps").elements();
    dims = Dims(maps[0].numDims(), 0);
    for (unsigned input = 0; input < 2; ++input) {
      const Dims sizes = dimsOf(op.operand(input));
      for (std::size_t i = 0; i < sizes.size(); ++i)
        dims[static_cast<std::size_t>(maps[input].results()[i].value())] = sizes[i];
    }
  } else {
    return false;
  }
  return true;
}

inline bool verifyMask(Op op, Verifier &v) {
  const Op inner = op.body().front();
  const Op yield = op.body().terminator();
  if (!family::verifyYields(op, v))
    return false;
  if (inner == yield)
    return true;
  bool forwards = inner.results().size() == yield.operands().size();
  for (const Value result : inner.results())
    forwards = forwards && yield.operand(result.index()) == result;
  Dims dims;
  const Value passthru = op.operand(1);
  return v.expect(inner.next() == yield, "expects only one operation to mask") &&
         v.expect(forwards, "expects all the results from the masked op to be returned by the "
                            "terminator") &&
         (inner.has(kUnknown) ||
          (v.expect(maskDimsOf(inner, dims), "expects a maskable operation") &&
           hasDims(v, op.operand(0), dims, "the mask") &&
           v.expect(!passthru || inner.is(kTransferRead) || inner.is(kGather),
                    "doesn't expect a passthru argument for this maskable operation"))) &&
         (!passthru || v.expectType(passthru.type(), op.result().type(), "the passthru"));
}

/// On buffers a masked write has no result: what stood for it is its destination.
inline void rewriteMask(Op op, Rewriter &r) {
  const Op yield = op.body().terminator();
  std::vector<Value> kept;
  const Region body = r.region({}, [&](ValueRange) {
    r.inlineSealed(op);
    for (const Value result : op.results())
      if (const Value now = r.operand(yield, result.index()); result.type().isTensor())
        r.replace(result, now);
      else
        kept.push_back(now);
    r.create(kYield, {.operands = {kept}});
  });
  const Op made = r.create(op.definition(), {.operands = {r.group(op, 0), r.group(op, 1)},
                                             .results = Values(kept).types(),
                                             .attributes = op.attributes(),
                                             .regions = {body},
                                             .generic = op.data().generic});
  std::uint32_t next = 0;
  for (const Value result : op.results())
    if (!result.type().isTensor())
      r.replace(result, made.result(next++));
}

} // namespace detail

inline constexpr OpDefinition kMask{
    .name = "vector.mask",
    .operands = "k _?",
    .regions = 1,
    .traits = kSealedRegions,
    .terminator = &kYield,
    .syntax =
        [](Syntax &s) {
          family::format(s, "%0 ,%1");
          s.region(true);
          family::format(s, "{} : :0");
          s.arrowResults();
        },
    .verify = detail::verifyMask,
    .flow = family::anyYield,
    .runs = family::once,
    .rewrite = detail::rewriteMask,
};

inline void addMemoryTo(Registry &registry) {
  registry.addAll({&kTransferRead, &kTransferWrite, &kGather, &kScatter, &kMask, &kYield})
      .addAll(detail::kMemRefOps);
}

} // namespace bufinfer::vector
