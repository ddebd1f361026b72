// The named ops of `linalg`: structured ops whose name implies their indexing and their body.
#pragma once

#include "bufinfer/dialects/linalg/core.hpp"

namespace bufinfer::linalg {

namespace detail {

enum class Body : std::uint8_t {
  Function,   ///< Of inputs that have the output's element type.
  Select,     ///< The same, after a condition.
  Convert,    ///< Converts its input.
  Accumulate, ///< Converts its inputs and combines them with the output.
  Contract,   ///< The same, and it is certain to add up products.
  Pool,       ///< Accumulates, but the second input gives only the window's shape.
  Random,     ///< Takes two bounds and a seed.
};

/// The classes of elements that a body can compute on.
enum Elements : std::uint8_t {
  kBools = 1U << 0U,
  kIntegers = 1U << 1U,
  kFloats = 1U << 2U,
  kComplex = 1U << 3U,
  kOthers = 1U << 4U,
  kReals = kBools | kIntegers | kFloats,
  kArithmetic = kIntegers | kFloats | kComplex,
  kNumbers = kReals | kComplex,
  kAnyElements = kNumbers | kOthers,
};

/// One named op, and its parameters.
struct NamedOp {
  std::string_view name{};
  std::string_view indexing{}; ///< In the letters of `Indexing`.
  Body body = Body::Function;
  Elements elements = kNumbers;
  const OpDefinition *form = nullptr; ///< The syntax, checks and effects that it shares.

  std::size_t inputs() const {
    return std::size_t(std::count(indexing.begin(), indexing.end(), ','));
  }
  constexpr OpDefinition define() const { return form->named(name); }
};

inline const NamedOp &namedOpOf(Op op) { return op.definition().parametersAs<NamedOp>(); }

inline Elements classOf(Type element) {
  if (element.isSignless())
    return element.isBool() ? kBools : kIntegers;
  if (element.is(Kind::Float))
    return kFloats;
  return element.is(Kind::Complex) && element.element().is(Kind::Float) ? kComplex : kOthers;
}

/// Whether an implied body can convert an element. No op turns `f16` into `bf16`.
inline bool converts(Type from, Type to) {
  if (classOf(to) == kComplex)
    return !from.is(Kind::Index) &&
           converts(classOf(from) == kComplex ? from.element() : from, to.element());
  if (from.is(Kind::Float) && to.is(Kind::Float))
    return from == to || from.width() != to.width();
  if (to.isSignless())
    return from.isSignless() || from.is(Kind::Float) || from.is(Kind::Index);
  return from == to || (from.isSignless() && to.is(Kind::Float));
}

/// Whether the implied body can take `element` as input number `i`.
inline bool takes(Body body, std::uint32_t i, Type element, Type output) {
  switch (body) {
  case Body::Function:
  case Body::Select:
    return body == Body::Select && i == 0 ? element.isBool() : element == output;
  case Body::Random:
    return i < 2 ? element.is(Kind::Float) && element.width() == 64 && converts(element, output)
                 : element.isSignless() && element.width() == 32;
  case Body::Contract:
    return classOf(output) == kComplex ? element == output : converts(element, output);
  default:
    return (body == Body::Pool && i == 1) || converts(element, output);
  }
}

/// `value`, before any conversions in `body`.
inline Value unconverted(Value value, Block body) {
  for (Op op = value.definingOp(); op.has(kPure) && op.operands().size() == 1 && op.block() == body;
       op = value.definingOp())
    value = op.operand(0);
  return value;
}

/// Whether `body` yields its last argument plus the product of the others.
inline bool addsProduct(Block body) {
  const auto isRing = [](std::string_view add, std::string_view multiply) {
    return (add == "arith.addf" && multiply == "arith.mulf") ||
           (add == "arith.addi" && multiply == "arith.muli") ||
           (add == "arith.ori" && multiply == "arith.andi") ||
           (add == "complex.add" && multiply == "complex.mul");
  };
  const auto partner = [&](Op op, Value known) {
    const Value left = unconverted(op.operand(0), body);
    const Value right = unconverted(op.operand(1), body);
    if (left == known)
      return right;
    return right == known ? left : Value();
  };
  const Op sum = unconverted(body.terminator().operand(0), body).definingOp();
  const Op product = partner(sum, body.argument(2)).definingOp();
  return partner(product, body.argument(0)) == body.argument(1) &&
         isRing(sum.name(), product.name());
}

/// Checks the body if it is spelled out, and otherwise that it can be built for these elements.
inline bool verifyNamedBody(Op op, Verifier &v, const NamedOp &named, std::size_t loops) {
  const std::uint32_t inputs = op.operands().size() - 1;
  if (!impliesBody(op))
    return verifyBody(op, v, inputs, loops) &&
           v.expect(named.body != Body::Contract || addsProduct(op.body()),
                    "expected add/mul op in the body");
  const Type output = op.operand(inputs).type().element();
  if ((named.elements & classOf(output)) == 0)
    return v.fail({"cannot compute elements of type '", output, "'"});
  for (std::uint32_t i = 0; i < inputs; ++i)
    if (const Type element = elementOf(op.operand(i).type());
        !takes(named.body, i, element, output))
      return v.fail({"cannot compute '", output, "' from the '", element, "' of input #", i});
  return true;
}

inline bool verifyOperands(Op op, Verifier &v, const NamedOp &named) {
  return verifyArity(op, v, named.inputs()) && verifyOutputs(op, v, op.group(kOutputs));
}

inline bool verifyDescribed(Op op, Verifier &v, const NamedOp &named) {
  const Indexing indexing(op, named.indexing);
  const Attribute cached = op.attributes().get("linalg.memoized_indexing_maps");
  return verifyOperands(op, v, named) && indexing.verify(v) &&
         (!cached.is(Kind::Array) || verifyMaps(op, v, cached, indexing.numLoops())) &&
         verifyNamedBody(op, v, named, indexing.numLoops());
}

inline bool verifyNamed(Op op, Verifier &v) { return verifyDescribed(op, v, namedOpOf(op)); }

/// Each window has one stride and one dilation.
inline bool verifyWindowed(Op op, Verifier &v) {
  const std::string_view letters = namedOpOf(op).indexing;
  const std::int64_t windows =
      std::count_if(letters.begin(), letters.end(), [](char c) { return c >= 'X' && c <= 'Z'; });
  for (const std::string_view name : {"strides", "dilations"}) {
    const Attribute steps = op.attr(name);
    if (steps &&
        (!steps.text().starts_with("dense") || steps.text().starts_with("dense_") ||
         steps.type().shape() != Ints{windows} || steps.type().element() != op.context().i64()))
      return v.fail({"attribute '", name, "' must be ", windows, " dense 'i64' elements"});
    for (std::size_t i = 0; std::cmp_less(i, windows); ++i)
      if (denseEntry(steps, i) == 0)
        return v.fail({"attribute '", name, "' must not hold zero"});
  }
  return verifyNamed(op, v);
}

inline constexpr std::array<std::string_view, 2> kCastNames{"cast_signed", "cast_unsigned"};
inline constexpr family::Enumeration kCasts{"linalg", "type_fn", kCastNames};

inline bool verifyCopy(Op op, Verifier &v) {
  return kCasts.verify(op, v, "cast") && verifyNamed(op, v);
}

/// Maps that replace the default indexing may transpose an input's matrices, or broadcast it along
/// anything but `k`.
inline bool verifyMatmul(Op op, Verifier &v) {
  const Attribute maps = op.attr("indexing_maps");
  if (!maps)
    return verifyCopy(op, v);
  const NamedOp &named = namedOpOf(op);
  const Indexing usual(op, named.indexing);
  const std::string_view loops = named.indexing.starts_with('b') ? "bijk" : "ijk";
  if (!kCasts.verify(op, v, "cast") || !verifyOperands(op, v, named) ||
      !verifyMaps(op, v, maps, loops.size()))
    return false;
  for (std::uint32_t i = 0; i < 3; ++i) {
    const Subscripts given = Indexing(op, maps, loops.size()).of(i);
    const std::string_view allowed = usual.of(i).letters;
    if (!given.isProjectedPermutation())
      return v.fail({"expected indexing_map #", i, " to be a projected permutation"});
    std::array<char, 4> letters{};
    for (std::size_t dim = 0; dim < given.size; ++dim)
      letters[dim] = loops[std::size_t(given.loop(dim))];
    const std::string_view word(letters.data(), given.size);
    if (i == 2 && loops.size() == 3) // MLIR leaves the output of a plain matmul free.
      break;
    if (word.find_first_not_of(allowed) != std::string_view::npos)
      return v.fail({"unexpected dim expression in the result of indexing_map #", i});
    if (i == 2 && word != allowed)
      return v.fail({"invalid output map result dimension"});
    if (word.size() == 3 && word[0] != 'b')
      return v.fail({"invalid batch dimension expression in indexing_map #", i});
    if (word.size() < allowed.size() && word != "k" && word != "bk" && word != "ik" && word != "kj")
      return v.fail({"invalid broadcast requested by indexing_map #", i});
  }
  return verifyNamedBody(op, v, named, loops.size());
}

/// Each loop indexes the output, or else both inputs.
inline bool verifyContract(Op op, Verifier &v) {
  const NamedOp &named = namedOpOf(op);
  const Attribute maps = op.attr("indexing_maps");
  const std::size_t loops = maps.elements()[0].numDims();
  if (!v.expectAttr("indexing_maps", Kind::Array) || !kCasts.verify(op, v, "cast") ||
      !verifyOperands(op, v, named) || !verifyMaps(op, v, maps, loops))
    return false;
  const Indexing indexing(op, maps, loops);
  for (std::uint32_t i = 0; i < 3; ++i)
    if (!indexing.of(i).isProjectedPermutation())
      return v.fail({"provided affine_map is not a projected permutation"});
  const LoopSet reduced = indexing.loops() & ~indexing.of(2).loops();
  if (const LoopSet odd = reduced & ~(indexing.of(0).loops() & indexing.of(1).loops()); odd != 0)
    return v.fail({"iteration space dim at index ", std::countr_zero(odd),
                   " is neither a contracting dim nor of parallel iteration type"});
  return v.expect(reduced != 0, "'indexing_maps' do not specify a contracting dimension") &&
         verifyNamedBody(op, v, named, loops);
}

inline void namedEffects(Op op, Effects &effects) {
  const NamedOp &named = namedOpOf(op);
  structuredEffects(op, effects, {op, named.indexing},
                    named.body == Body::Accumulate || named.body == Body::Contract ||
                        named.body == Body::Pool);
  if (named.body == Body::Pool && !op.body())
    effects.ignore(1);
}

/// `indexing_maps = [...]`, or nothing, before the usual form.
inline void mappedSyntax(Syntax &s) {
  if (s.optional("indexing_maps", static_cast<bool>(s.property("indexing_maps")))) {
    s.token("=");
    s.attribute("indexing_maps");
  }
  namedSyntax(s);
}

inline constexpr OpDefinition kNamed = structured({}, namedSyntax, verifyNamed, namedEffects);
inline constexpr OpDefinition kWindowed = structured({}, namedSyntax, verifyWindowed, namedEffects);
/// It reads all its operands, whatever its maps are.
inline constexpr OpDefinition kMapped = structured({}, mappedSyntax, verifyMatmul, nullptr);

inline constexpr auto kFunctions = std::to_array<NamedOp>({
    {"linalg.abs", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.ceil", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.erf", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.exp", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.floor", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.log", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.negf", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.reciprocal", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.round", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.rsqrt", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.sqrt", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.square", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.tanh", "*,*", Body::Function, kFloats, &kNamed},
    {"linalg.add", "*,*,*", Body::Function, kNumbers, &kNamed},
    {"linalg.sub", "*,*,*", Body::Function, kArithmetic, &kNamed},
    {"linalg.mul", "*,*,*", Body::Function, kNumbers, &kNamed},
    {"linalg.div", "*,*,*", Body::Function, kArithmetic, &kNamed},
    {"linalg.div_unsigned", "*,*,*", Body::Function, kIntegers, &kNamed},
    {"linalg.max", "*,*,*", Body::Function, kReals, &kNamed},
    {"linalg.min", "*,*,*", Body::Function, kReals, &kNamed},
    {"linalg.powf", "*,*,*", Body::Function, kFloats, &kNamed},
    {"linalg.select", "*,*,*,*", Body::Select, kAnyElements, &kNamed},
});

inline constexpr std::array<std::string_view, 24> kKindNames{
    "abs",        "ceil",         "erf",        "exp",          "floor", "log",
    "negf",       "reciprocal",   "round",      "rsqrt",        "sqrt",  "square",
    "tanh",       "add",          "sub",        "mul",          "div",   "div_unsigned",
    "max_signed", "max_unsigned", "min_signed", "min_unsigned", "powf",  "select"};
inline constexpr family::Enumeration kKinds{"linalg", "elementwise_kind", kKindNames};

/// `linalg.elementwise` is one of the `kFunctions`, with any indexing.
inline bool verifyElementwise(Op op, Verifier &v) {
  std::string_view kind = kKinds.caseOf(op.attr("kind"));
  if (kind.empty())
    return v.fail({"requires attribute 'kind' to be a valid #linalg.elementwise_kind"});
  const bool isUnsigned = kind.ends_with("_unsigned");
  if (kind.starts_with("max") || kind.starts_with("min"))
    kind = kind.substr(0, 3);
  NamedOp named = *std::find_if(kFunctions.begin(), kFunctions.end(), [&](const NamedOp &function) {
    return function.name.substr(std::string_view("linalg.").size()) == kind;
  });
  named.elements = isUnsigned ? kIntegers : named.elements;
  const std::size_t loops = op.group(kOutputs)[0].type().rank();
  if (const Attribute maps = op.attr("indexing_maps"))
    return verifyOperands(op, v, named) && verifyMaps(op, v, maps, loops) &&
           verifyNamedBody(op, v, named, loops);
  for (const Value input : op.group(kInputs))
    if (op.data().generic || shapeOf(input.type()).size() != loops)
      return v.fail({"requires attribute 'indexing_maps'"});
  return verifyDescribed(op, v, named);
}

inline void mappedElementwiseEffects(Op op, Effects &effects) {
  if (const Attribute maps = op.attr("indexing_maps"))
    structuredEffects(op, effects, {op, maps, op.result().type().rank()});
  else
    elementwiseEffects(op, effects);
}

inline void elementwiseSyntax(Syntax &s) {
  s.token("kind");
  s.glued("=");
  s.glue();
  s.attribute("kind");
  mappedSyntax(s);
}

inline constexpr OpDefinition kElementwise = structured(
    "linalg.elementwise", elementwiseSyntax, verifyElementwise, mappedElementwiseEffects);
inline constexpr OpDefinition kCasting = structured({}, namedSyntax, verifyCopy, namedEffects);
inline constexpr OpDefinition kContract = structured({}, mappedSyntax, verifyContract, nullptr);

inline constexpr NamedOp kCopy{"linalg.copy", "*,*", Body::Convert, kAnyElements, &kCasting};
inline constexpr NamedOp kMatmul{"linalg.matmul", "ik,kj,ij", Body::Contract, kNumbers, &kMapped};
inline constexpr NamedOp kBatchMatmul{"linalg.batch_matmul", "bik,bkj,bij", Body::Contract,
                                      kNumbers, &kMapped};

inline constexpr auto kOtherNamed = std::to_array<NamedOp>({
    {"linalg.contract", ",,", Body::Contract, kNumbers, &kContract},
    {"linalg.batch_reduce_matmul", "bik,bkj,ij", Body::Contract, kNumbers, &kMapped},
    {"linalg.fill_rng_2d", ",,,ij", Body::Random, kAnyElements, &kNamed},
    {"linalg.dot", "k,k,", Body::Contract, kNumbers, &kNamed},
    {"linalg.matvec", "ik,k,i", Body::Contract, kNumbers, &kNamed},
    {"linalg.vecmat", "k,kj,j", Body::Contract, kNumbers, &kNamed},
    {"linalg.mmt4d", "ikmo,jkno,ijmn", Body::Contract, kNumbers, &kNamed},
    {"linalg.batch_matvec", "bik,bk,bi", Body::Contract, kNumbers, &kNamed},
    {"linalg.batch_vecmat", "bk,bkj,bj", Body::Contract, kNumbers, &kNamed},
    {"linalg.batch_mmt4d", "bikmo,bjkno,bijmn", Body::Contract, kNumbers, &kNamed},
    {"linalg.quantized_matmul", "ik,kj,,,ij", Body::Accumulate, kArithmetic, &kNamed},
    {"linalg.quantized_batch_matmul", "bik,bkj,,,bij", Body::Accumulate, kArithmetic, &kNamed},
    {"linalg.conv_1d", "X,u,x", Body::Accumulate, kNumbers, &kNamed},
    {"linalg.conv_2d", "XY,uv,xy", Body::Accumulate, kNumbers, &kNamed},
    {"linalg.conv_3d", "XYZ,uvw,xyz", Body::Accumulate, kNumbers, &kNamed},
    {"linalg.conv_1d_ncw_fcw", "ncX,fcu,nfx", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_1d_nwc_wcf", "nXc,ucf,nxf", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_nchw_fchw", "ncXY,fcuv,nfxy", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_nchw_fchw_q", "ncXY,fcuv,,,nfxy", Body::Accumulate, kArithmetic, &kWindowed},
    {"linalg.conv_2d_ngchw_fgchw", "ngcXY,fgcuv,ngfxy", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_ngchw_gfchw", "ngcXY,gfcuv,ngfxy", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_ngchw_gfchw_q", "ngcXY,gfcuv,,,ngfxy", Body::Accumulate, kArithmetic,
     &kWindowed},
    {"linalg.conv_2d_nhwc_fhwc", "nXYc,fuvc,nxyf", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_nhwc_fhwc_q", "nXYc,fuvc,,,nxyf", Body::Accumulate, kArithmetic, &kWindowed},
    {"linalg.conv_2d_nhwc_hwcf", "nXYc,uvcf,nxyf", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_nhwc_hwcf_q", "nXYc,uvcf,,,nxyf", Body::Accumulate, kArithmetic, &kWindowed},
    {"linalg.conv_2d_nhwgc_gfhwc", "nXYgc,gfuvc,nxygf", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_2d_nhwgc_gfhwc_q", "nXYgc,gfuvc,,,nxygf", Body::Accumulate, kArithmetic,
     &kWindowed},
    {"linalg.conv_3d_ncdhw_fcdhw", "ncXYZ,fcuvw,nfxyz", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_3d_ndhwc_dhwcf", "nXYZc,uvwcf,nxyzf", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.conv_3d_ndhwc_dhwcf_q", "nXYZc,uvwcf,,,nxyzf", Body::Accumulate, kArithmetic,
     &kWindowed},
    {"linalg.depthwise_conv_1d_ncw_cw", "ncX,cu,ncx", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.depthwise_conv_1d_nwc_wc", "nXc,uc,nxc", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.depthwise_conv_1d_nwc_wcm", "nXc,ucm,nxcm", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.depthwise_conv_2d_nchw_chw", "ncXY,cuv,ncxy", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.depthwise_conv_2d_nhwc_hwc", "nXYc,uvc,nxyc", Body::Accumulate, kNumbers, &kWindowed},
    {"linalg.depthwise_conv_2d_nhwc_hwc_q", "nXYc,uvc,,,nxyc", Body::Accumulate, kArithmetic,
     &kWindowed},
    {"linalg.depthwise_conv_2d_nhwc_hwcm", "nXYc,uvcm,nxycm", Body::Accumulate, kNumbers,
     &kWindowed},
    {"linalg.depthwise_conv_2d_nhwc_hwcm_q", "nXYc,uvcm,,,nxycm", Body::Accumulate, kArithmetic,
     &kWindowed},
    {"linalg.depthwise_conv_3d_ncdhw_cdhw", "ncXYZ,cuvw,ncxyz", Body::Accumulate, kNumbers,
     &kWindowed},
    {"linalg.depthwise_conv_3d_ndhwc_dhwc", "nXYZc,uvwc,nxyzc", Body::Accumulate, kNumbers,
     &kWindowed},
    {"linalg.depthwise_conv_3d_ndhwc_dhwcm", "nXYZc,uvwcm,nxyzcm", Body::Accumulate, kNumbers,
     &kWindowed},
    {"linalg.pooling_ncw_max", "ncX,u,ncx", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_ncw_sum", "ncX,u,ncx", Body::Pool, kNumbers, &kWindowed},
    {"linalg.pooling_nwc_max", "nXc,u,nxc", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_nwc_max_unsigned", "nXc,u,nxc", Body::Pool, kIntegers, &kWindowed},
    {"linalg.pooling_nwc_min", "nXc,u,nxc", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_nwc_min_unsigned", "nXc,u,nxc", Body::Pool, kIntegers, &kWindowed},
    {"linalg.pooling_nwc_sum", "nXc,u,nxc", Body::Pool, kNumbers, &kWindowed},
    {"linalg.pooling_nchw_max", "ncXY,uv,ncxy", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_nchw_sum", "ncXY,uv,ncxy", Body::Pool, kNumbers, &kWindowed},
    {"linalg.pooling_nhwc_max", "nXYc,uv,nxyc", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_nhwc_max_unsigned", "nXYc,uv,nxyc", Body::Pool, kIntegers, &kWindowed},
    {"linalg.pooling_nhwc_min", "nXYc,uv,nxyc", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_nhwc_min_unsigned", "nXYc,uv,nxyc", Body::Pool, kIntegers, &kWindowed},
    {"linalg.pooling_nhwc_sum", "nXYc,uv,nxyc", Body::Pool, kNumbers, &kWindowed},
    {"linalg.pooling_ndhwc_max", "nXYZc,uvw,nxyzc", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_ndhwc_min", "nXYZc,uvw,nxyzc", Body::Pool, kReals, &kWindowed},
    {"linalg.pooling_ndhwc_sum", "nXYZc,uvw,nxyzc", Body::Pool, kNumbers, &kWindowed},
});

inline constexpr std::array kFunctionOps = family::defineEach(kFunctions);
inline constexpr std::array kOtherNamedOps = family::defineEach(kOtherNamed);

} // namespace detail

inline constexpr OpDefinition kCopy = detail::kCopy.define().with(detail::kCopy);
inline constexpr OpDefinition kMatmul = detail::kMatmul.define().with(detail::kMatmul);
inline constexpr OpDefinition kBatchMatmul =
    detail::kBatchMatmul.define().with(detail::kBatchMatmul);

inline void addNamedTo(Registry &registry) {
  registry.addAll({&kCopy, &kMatmul, &kBatchMatmul, &detail::kElementwise})
      .addAll(detail::kFunctionOps)
      .addAll(detail::kOtherNamedOps);
}

// As with `named`, each result is null if `output` is a memref.

inline Value copy(Builder &b, Value input, Value output) { return named(b, kCopy, input, output); }

/// Adds the product to `output`.
inline Value matmul(Builder &b, Value left, Value right, Value output) {
  return named(b, kMatmul, {left, right}, output);
}

} // namespace bufinfer::linalg
