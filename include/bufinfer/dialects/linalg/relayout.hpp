// The `linalg` ops that lay a tensor out anew: `pack`, `unpack` and the Winograd transforms. As in
// MLIR 22 the transforms have no rule, so they are unknown ops.
#pragma once

#include "bufinfer/dialects/linalg/pack_rewrite.hpp"
#include "bufinfer/dialects/linalg/primitives.hpp"

namespace bufinfer::linalg {

namespace detail {

/// Of `pack`, which alone has a padding value before its tiles.
inline bool packs(const OpDefinition &definition) { return definition.operands.size() == 4; }

inline void packingSyntax(Syntax &s) {
  s.operand(0);
  if (packs(s.definition()) && s.optional("padding_value", s.left(2) != 0)) {
    s.glued("(");
    s.operand(2);
    s.token(":");
    s.typeOf(2);
    s.token(")");
  }
  if (s.optional("outer_dims_perm", static_cast<bool>(s.property("outer_dims_perm")))) {
    s.token("=");
    s.intList("outer_dims_perm");
  }
  s.token("inner_dims_pos");
  s.token("=");
  s.intList("inner_dims_pos");
  s.token("inner_tiles");
  s.token("=");
  s.intList("static_inner_tiles", s.definition().operands.size() - 1);
  s.token("into");
  s.operand(1);
  s.attributes();
  s.token(":");
  s.typeOf(0);
  s.token("->");
  s.result(s.typeOf(1));
}

inline bool verifyShape(Op op, Verifier &v, Type actual, Ints wanted, const char *what) {
  return family::compatibleShapes(wanted, actual.shape()) ||
         v.fail({"expected '", op.context().tensor(wanted, actual.element()), "' for ", what,
                 ", got '", actual, "'"});
}

/// The op's lists make sense for an unpacked tensor of this rank.
inline bool verifyPackingLists(Op op, Verifier &v, std::uint32_t rank, ValueRange dynamicTiles) {
  const Ints order = op.attr("outer_dims_perm").ints();
  const Ints positions = op.attr("inner_dims_pos").ints();
  const Ints tiles = op.attr("static_inner_tiles").ints();
  return family::verifyIntList(op, v, "inner_dims_pos") &&
         family::verifyIntList(op, v, "static_inner_tiles") &&
         (!op.attr("outer_dims_perm") || family::verifyIntList(op, v, "outer_dims_perm")) &&
         v.expect(areDistinctDims(positions, rank), "invalid inner_dims_pos vector") &&
         v.expect(areDistinctDims(order, rank), "invalid outer_dims_perm vector") &&
         v.expect(order.empty() || order.size() == rank,
                  "outer_dims_perm must be a permutation or empty") &&
         v.expect(tiles.size() == positions.size(),
                  "tiling factors must equal the number of dimensions to tile") &&
         v.expect(countDynamic(tiles) == dynamicTiles.size(),
                  "expects one operand for each dynamic tile size");
}

/// Whether a `pack` without padding is certain to leave part of a tile empty in dimension `dim`.
/// For a `tile` that is not a constant, MLIR tries the number of tiles instead.
inline bool needsPadding(Op op, std::int64_t dim, std::int64_t tile) {
  const std::int64_t size = op.operand(0).type().shape()[std::size_t(dim)];
  const Ints order = op.attr("outer_dims_perm").ints();
  const std::int64_t outer = order.empty() ? dim : std::int64_t(positionOf(order, dim));
  const std::int64_t divisor =
      tile == kDynamic ? op.operand(1).type().shape()[std::size_t(outer)] : tile;
  return size != kDynamic && divisor != kDynamic && divisor != 0 && size % divisor != 0;
}

inline bool verifyPacking(Op op, Verifier &v) {
  const bool packing = packs(op.definition());
  const Type plain = op.operand(packing ? 0 : 1).type();
  const Type packed = op.operand(packing ? 1 : 0).type();
  const Value padding = packing ? op.group(2)[0] : Value();
  const ValueRange dynamicTiles = op.group(packing ? 3 : 2);
  const Ints positions = op.attr("inner_dims_pos").ints();
  const Ints tiles = op.attr("static_inner_tiles").ints();
  if (!v.expectType(op.result().type(), op.operand(1).type(), "the result") ||
      (padding && !v.expectType(padding.type(), plain.element(), "padding_value")) ||
      !verifyPackingLists(op, v, plain.rank(), dynamicTiles))
    return false;
  if (packed.rank() != plain.rank() + tiles.size())
    return v.fail({"packed rank != (unpacked rank + num tiling factors), got ", packed.rank(),
                   " != ", plain.rank() + tiles.size()});
  if (Ints(packed.shape().last(tiles.size())) != tiles)
    return v.fail({"mismatch in inner tile sizes specified and shaped of tiled dimension in the "
                   "packed type"});
  Dims counts(plain.shape());
  for (std::size_t i = 0, next = 0; i < tiles.size(); ++i) {
    const std::int64_t tile =
        tiles[i] == kDynamic ? constantInt(dynamicTiles[next++]).value_or(kDynamic) : tiles[i];
    if (tile == 0)
      return v.fail({"invalid zero tile factor"});
    if (packing && !padding && needsPadding(op, positions[i], tile))
      return v.fail({"invalid tile factor or output size provided. Only full tiles are supported "
                     "when padding_value is not set"});
    std::int64_t &count = counts[std::size_t(positions[i])];
    count = count == kDynamic || tiles[i] == kDynamic
                ? kDynamic
                : AffineBuilder::fold(Kind::CeilDiv, count, tile);
  }
  const Ints order = op.attr("outer_dims_perm").ints();
  Dims wanted(packed.shape());
  for (std::size_t dim = 0; dim < plain.rank(); ++dim)
    wanted[dim] = counts[order.empty() ? dim : std::size_t(order[dim])];
  return verifyShape(op, v, packed, wanted, "the packed domain value");
}

inline constexpr std::array<std::string_view, 3> kWinogradSizes{"F_2_3", "F_4_3", "F_2_5"};

/// `F(m, r)` computes `m` outputs with a filter of size `r`, from a tile of `m + r - 1` inputs.
struct Winograd {
  explicit Winograd(std::string_view name) : m(name[2] - '0'), r(name[4] - '0'), tile(m + r - 1) {}

  std::int64_t m;
  std::int64_t r;
  std::int64_t tile;
};

// Each of these gives the shape of the output, or nothing for an input that is not valid. An axis
// whose tile has size 1 is not transformed.

inline Dims transformedFilter(Winograd f, Ints filter, Ints /*output*/) {
  const auto tile = [&](std::size_t dim) { return filter[dim] == f.r ? f.tile : 1; };
  const bool valid = (filter[1] == f.r && (filter[2] == f.r || filter[2] == 1)) ||
                     (filter[1] == 1 && filter[2] == f.r);
  return valid ? Dims({tile(1), tile(2), filter[3], filter[0]}) : Dims();
}

inline Dims transformedInput(Winograd f, Ints input, Ints output) {
  Dims shape({f.tile, f.tile, kDynamic, kDynamic, input[0], input[3]});
  for (std::size_t axis = 0; axis < 2; ++axis)
    if (const std::int64_t size = input[axis + 1]; size != kDynamic) {
      shape[axis] = output[axis] == 1 ? 1 : f.tile;
      shape[axis + 2] = output[axis] == 1 ? size : (size - f.r + 1) / f.m;
    }
  return shape;
}

inline Dims transformedOutput(Winograd f, Ints value, Ints /*output*/) {
  Dims shape({value[4], kDynamic, kDynamic, value[5]});
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (value[axis] == kDynamic || value[axis + 2] == kDynamic)
      continue;
    if (value[axis] != 1 && value[axis] != f.tile)
      return {};
    shape[axis + 1] = mulOrDynamic(value[axis] == 1 ? 1 : f.m, value[axis + 2]);
  }
  return shape;
}

/// The parameters of a Winograd transform.
struct Transform {
  unsigned inputRank = 0;
  unsigned outputRank = 0;
  decltype(&transformedFilter) outputShape = nullptr;
};

inline constexpr Transform kOfFilter{
    .inputRank = 4, .outputRank = 4, .outputShape = transformedFilter};
inline constexpr Transform kOfInput{
    .inputRank = 4, .outputRank = 6, .outputShape = transformedInput};
inline constexpr Transform kOfOutput{
    .inputRank = 6, .outputRank = 4, .outputShape = transformedOutput};

inline bool verifyWinograd(Op op, Verifier &v) {
  const auto &transform = op.definition().parametersAs<Transform>();
  const Type input = op.operand(0).type();
  const Type output = op.operand(1).type();
  if (input.rank() != transform.inputRank || output.rank() != transform.outputRank)
    return v.fail({"expects an input of rank ", transform.inputRank, " and an output of rank ",
                   transform.outputRank});
  if (!family::verifyCase(op, v, "fmr", op.context().i32(), kWinogradSizes.size()) ||
      !v.expectType(input.element(), output.element(), "input elements") ||
      !v.expectType(op.result().type(), output, "the result"))
    return false;
  const Dims wanted =
      transform.outputShape(Winograd(kWinogradSizes[std::size_t(op.attr("fmr").integer())]),
                            input.shape(), output.shape());
  return v.expect(!wanted.empty(), "expects the height and width of its input to fit 'fmr'") &&
         verifyShape(op, v, output, wanted, "the output");
}

inline constexpr OpDefinition kWinograd{
    .operands = "T T",
    .results = "T",
    .syntax =
        [](Syntax &s) {
          openParameter(s, "fmr");
          s.enumeration("fmr", kWinogradSizes, s.context().i32());
          closeParameter(s);
        },
    .verify = verifyWinograd,
};

constexpr OpDefinition packing(std::string_view name, Signature operands,
                               decltype(OpDefinition::rewrite) rewrite) {
  return family::destinationStyle<1>({
      .name = name,
      .operands = operands,
      .results = "T",
      .syntax = packingSyntax,
      .verify = verifyPacking,
      .effects = [](Op, Effects &effects) { effects.write(1, 0, Contents::Overwritten); },
      .rewrite = rewrite,
  });
}

inline constexpr std::array kRelayouts{
    packing("linalg.pack", "T T _? i*", rewritePack),
    packing("linalg.unpack", "T T i*", rewriteUnpack),
    kWinograd.named("linalg.winograd_filter_transform").with(kOfFilter),
    kWinograd.named("linalg.winograd_input_transform").with(kOfInput),
    kWinograd.named("linalg.winograd_output_transform").with(kOfOutput),
};

} // namespace detail

inline void addRelayoutsTo(Registry &registry) { registry.addAll(detail::kRelayouts); }

} // namespace bufinfer::linalg
