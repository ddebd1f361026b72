// The named ops of `linalg`: structured ops whose name implies their indexing and their body.
//
// An op's `data` is its indexing, in the letters of `Indexing`, then a space and its body: a letter
// of `Body`, and the elements that it computes on (`b`ool, `i`nteger, `f`loat, `c`omplex; if none
// is listed, any).
#pragma once

#include "bufinfer/dialects/linalg/core.hpp"

namespace bufinfer::linalg {

namespace detail {

enum class Body : char {
  Function = '=',   ///< Of inputs that have the output's element type.
  Select = '?',     ///< The same, after a condition.
  Convert = '~',    ///< Converts its input.
  Accumulate = '+', ///< Converts its inputs and combines them with the output.
  Contract = '^',   ///< The same, and it is certain to add up products.
  Pool = '#',       ///< Accumulates, but the second input gives only the window's shape.
  Random = '!',     ///< Takes two bounds and a seed.
};

/// The parts of a named op's `data`.
struct Description {
  explicit Description(std::string_view data)
      : letters(data.substr(0, data.find(' '))), body(Body(data[letters.size() + 1])),
        elements(data.substr(letters.size() + 2)) {}

  std::size_t inputs() const {
    return std::size_t(std::count(letters.begin(), letters.end(), ','));
  }

  std::string_view letters;
  Body body;
  std::string_view elements;
};

inline char classOf(Type element) {
  if (element.isSignless())
    return element.isBool() ? 'b' : 'i';
  if (element.is(Kind::Float))
    return 'f';
  return element.is(Kind::Complex) && element.element().is(Kind::Float) ? 'c' : '-';
}

/// Whether an implied body can convert an element. No op turns `f16` into `bf16`.
inline bool converts(Type from, Type to) {
  if (classOf(to) == 'c')
    return !from.is(Kind::Index) &&
           converts(classOf(from) == 'c' ? from.element() : from, to.element());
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
    return classOf(output) == 'c' ? element == output : converts(element, output);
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
  constexpr std::array<std::array<std::string_view, 2>, 4> rings{{{"arith.addf", "arith.mulf"},
                                                                  {"arith.addi", "arith.muli"},
                                                                  {"arith.ori", "arith.andi"},
                                                                  {"complex.add", "complex.mul"}}};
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
         std::find(rings.begin(), rings.end(), std::array{sum.name(), product.name()}) !=
             rings.end();
}

/// Checks the body if it is spelled out, and otherwise that it can be built for these elements.
inline bool verifyNamedBody(Op op, Verifier &v, const Description &named, std::size_t loops) {
  const std::uint32_t inputs = op.operands().size() - 1;
  if (!impliesBody(op))
    return verifyBody(op, v, inputs, loops) &&
           v.expect(named.body != Body::Contract || addsProduct(op.body()),
                    "expected add/mul op in the body");
  const Type output = op.operand(inputs).type().element();
  if (!named.elements.empty() && named.elements.find(classOf(output)) == std::string_view::npos)
    return v.fail({"cannot compute elements of type '", output, "'"});
  for (std::uint32_t i = 0; i < inputs; ++i)
    if (const Type element = elementOf(op.operand(i).type());
        !takes(named.body, i, element, output))
      return v.fail({"cannot compute '", output, "' from the '", element, "' of input #", i});
  return true;
}

inline bool verifyOperands(Op op, Verifier &v, const Description &named) {
  return verifyArity(op, v, named.inputs()) && verifyOutputs(op, v, op.group(kOutputs));
}

inline bool verifyDescribed(Op op, Verifier &v, const Description &named) {
  const Indexing indexing(op, named.letters);
  const Attribute cached = op.attributes().get("linalg.memoized_indexing_maps");
  return verifyOperands(op, v, named) && indexing.verify(v) &&
         (!cached.is(Kind::Array) || verifyMaps(op, v, cached, indexing.numLoops())) &&
         verifyNamedBody(op, v, named, indexing.numLoops());
}

inline bool verifyNamed(Op op, Verifier &v) {
  return verifyDescribed(op, v, Description(op.definition().data));
}

/// Each window has one stride and one dilation.
inline bool verifyWindowed(Op op, Verifier &v) {
  const std::string_view data = op.definition().data;
  const std::int64_t windows =
      std::count_if(data.begin(), data.end(), [](char c) { return c >= 'X' && c <= 'Z'; });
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
  const Description named(op.definition().data);
  const Indexing usual(op, named.letters);
  const std::string_view loops = named.letters.starts_with('b') ? "bijk" : "ijk";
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
  const Description named(op.definition().data);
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
  const Description named(op.definition().data);
  structuredEffects(op, effects, {op, named.letters},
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

inline constexpr std::array kFunctions{
    kNamed.named("linalg.abs", "*,* =f"),     kNamed.named("linalg.ceil", "*,* =f"),
    kNamed.named("linalg.erf", "*,* =f"),     kNamed.named("linalg.exp", "*,* =f"),
    kNamed.named("linalg.floor", "*,* =f"),   kNamed.named("linalg.log", "*,* =f"),
    kNamed.named("linalg.negf", "*,* =f"),    kNamed.named("linalg.reciprocal", "*,* =f"),
    kNamed.named("linalg.round", "*,* =f"),   kNamed.named("linalg.rsqrt", "*,* =f"),
    kNamed.named("linalg.sqrt", "*,* =f"),    kNamed.named("linalg.square", "*,* =f"),
    kNamed.named("linalg.tanh", "*,* =f"),    kNamed.named("linalg.add", "*,*,* =bifc"),
    kNamed.named("linalg.sub", "*,*,* =ifc"), kNamed.named("linalg.mul", "*,*,* =bifc"),
    kNamed.named("linalg.div", "*,*,* =ifc"), kNamed.named("linalg.div_unsigned", "*,*,* =i"),
    kNamed.named("linalg.max", "*,*,* =bif"), kNamed.named("linalg.min", "*,*,* =bif"),
    kNamed.named("linalg.powf", "*,*,* =f"),  kNamed.named("linalg.select", "*,*,*,* ?"),
};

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
  Description named(
      std::find_if(kFunctions.begin(), kFunctions.end(), [&](const OpDefinition &function) {
        return function.name.substr(std::string_view("linalg.").size()) == kind;
      })->data);
  named.elements = isUnsigned ? "i" : named.elements;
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

} // namespace detail

inline constexpr OpDefinition kCopy =
    detail::structured({}, detail::namedSyntax, detail::verifyCopy, detail::namedEffects)
        .named("linalg.copy", "*,* ~");
inline constexpr OpDefinition kMatmul = detail::kMapped.named("linalg.matmul", "ik,kj,ij ^bifc");
inline constexpr OpDefinition kBatchMatmul =
    detail::kMapped.named("linalg.batch_matmul", "bik,bkj,bij ^bifc");

namespace detail {

inline constexpr std::array kOtherNamed{
    structured("linalg.elementwise", elementwiseSyntax, verifyElementwise,
               mappedElementwiseEffects),
    structured({}, mappedSyntax, verifyContract, nullptr).named("linalg.contract", ",, ^bifc"),
    kMapped.named("linalg.batch_reduce_matmul", "bik,bkj,ij ^bifc"),
    kNamed.named("linalg.fill_rng_2d", ",,,ij !"),
    kNamed.named("linalg.dot", "k,k, ^bifc"),
    kNamed.named("linalg.matvec", "ik,k,i ^bifc"),
    kNamed.named("linalg.vecmat", "k,kj,j ^bifc"),
    kNamed.named("linalg.mmt4d", "ikmo,jkno,ijmn ^bifc"),
    kNamed.named("linalg.batch_matvec", "bik,bk,bi ^bifc"),
    kNamed.named("linalg.batch_vecmat", "bk,bkj,bj ^bifc"),
    kNamed.named("linalg.batch_mmt4d", "bikmo,bjkno,bijmn ^bifc"),
    kNamed.named("linalg.quantized_matmul", "ik,kj,,,ij +ifc"),
    kNamed.named("linalg.quantized_batch_matmul", "bik,bkj,,,bij +ifc"),
    kNamed.named("linalg.conv_1d", "X,u,x +bifc"),
    kNamed.named("linalg.conv_2d", "XY,uv,xy +bifc"),
    kNamed.named("linalg.conv_3d", "XYZ,uvw,xyz +bifc"),
    kWindowed.named("linalg.conv_1d_ncw_fcw", "ncX,fcu,nfx +bifc"),
    kWindowed.named("linalg.conv_1d_nwc_wcf", "nXc,ucf,nxf +bifc"),
    kWindowed.named("linalg.conv_2d_nchw_fchw", "ncXY,fcuv,nfxy +bifc"),
    kWindowed.named("linalg.conv_2d_nchw_fchw_q", "ncXY,fcuv,,,nfxy +ifc"),
    kWindowed.named("linalg.conv_2d_ngchw_fgchw", "ngcXY,fgcuv,ngfxy +bifc"),
    kWindowed.named("linalg.conv_2d_ngchw_gfchw", "ngcXY,gfcuv,ngfxy +bifc"),
    kWindowed.named("linalg.conv_2d_ngchw_gfchw_q", "ngcXY,gfcuv,,,ngfxy +ifc"),
    kWindowed.named("linalg.conv_2d_nhwc_fhwc", "nXYc,fuvc,nxyf +bifc"),
    kWindowed.named("linalg.conv_2d_nhwc_fhwc_q", "nXYc,fuvc,,,nxyf +ifc"),
    kWindowed.named("linalg.conv_2d_nhwc_hwcf", "nXYc,uvcf,nxyf +bifc"),
    kWindowed.named("linalg.conv_2d_nhwc_hwcf_q", "nXYc,uvcf,,,nxyf +ifc"),
    kWindowed.named("linalg.conv_2d_nhwgc_gfhwc", "nXYgc,gfuvc,nxygf +bifc"),
    kWindowed.named("linalg.conv_2d_nhwgc_gfhwc_q", "nXYgc,gfuvc,,,nxygf +ifc"),
    kWindowed.named("linalg.conv_3d_ncdhw_fcdhw", "ncXYZ,fcuvw,nfxyz +bifc"),
    kWindowed.named("linalg.conv_3d_ndhwc_dhwcf", "nXYZc,uvwcf,nxyzf +bifc"),
    kWindowed.named("linalg.conv_3d_ndhwc_dhwcf_q", "nXYZc,uvwcf,,,nxyzf +ifc"),
    kWindowed.named("linalg.depthwise_conv_1d_ncw_cw", "ncX,cu,ncx +bifc"),
    kWindowed.named("linalg.depthwise_conv_1d_nwc_wc", "nXc,uc,nxc +bifc"),
    kWindowed.named("linalg.depthwise_conv_1d_nwc_wcm", "nXc,ucm,nxcm +bifc"),
    kWindowed.named("linalg.depthwise_conv_2d_nchw_chw", "ncXY,cuv,ncxy +bifc"),
    kWindowed.named("linalg.depthwise_conv_2d_nhwc_hwc", "nXYc,uvc,nxyc +bifc"),
    kWindowed.named("linalg.depthwise_conv_2d_nhwc_hwc_q", "nXYc,uvc,,,nxyc +ifc"),
    kWindowed.named("linalg.depthwise_conv_2d_nhwc_hwcm", "nXYc,uvcm,nxycm +bifc"),
    kWindowed.named("linalg.depthwise_conv_2d_nhwc_hwcm_q", "nXYc,uvcm,,,nxycm +ifc"),
    kWindowed.named("linalg.depthwise_conv_3d_ncdhw_cdhw", "ncXYZ,cuvw,ncxyz +bifc"),
    kWindowed.named("linalg.depthwise_conv_3d_ndhwc_dhwc", "nXYZc,uvwc,nxyzc +bifc"),
    kWindowed.named("linalg.depthwise_conv_3d_ndhwc_dhwcm", "nXYZc,uvwcm,nxyzcm +bifc"),
    kWindowed.named("linalg.pooling_ncw_max", "ncX,u,ncx #bif"),
    kWindowed.named("linalg.pooling_ncw_sum", "ncX,u,ncx #bifc"),
    kWindowed.named("linalg.pooling_nwc_max", "nXc,u,nxc #bif"),
    kWindowed.named("linalg.pooling_nwc_max_unsigned", "nXc,u,nxc #i"),
    kWindowed.named("linalg.pooling_nwc_min", "nXc,u,nxc #bif"),
    kWindowed.named("linalg.pooling_nwc_min_unsigned", "nXc,u,nxc #i"),
    kWindowed.named("linalg.pooling_nwc_sum", "nXc,u,nxc #bifc"),
    kWindowed.named("linalg.pooling_nchw_max", "ncXY,uv,ncxy #bif"),
    kWindowed.named("linalg.pooling_nchw_sum", "ncXY,uv,ncxy #bifc"),
    kWindowed.named("linalg.pooling_nhwc_max", "nXYc,uv,nxyc #bif"),
    kWindowed.named("linalg.pooling_nhwc_max_unsigned", "nXYc,uv,nxyc #i"),
    kWindowed.named("linalg.pooling_nhwc_min", "nXYc,uv,nxyc #bif"),
    kWindowed.named("linalg.pooling_nhwc_min_unsigned", "nXYc,uv,nxyc #i"),
    kWindowed.named("linalg.pooling_nhwc_sum", "nXYc,uv,nxyc #bifc"),
    kWindowed.named("linalg.pooling_ndhwc_max", "nXYZc,uvw,nxyzc #bif"),
    kWindowed.named("linalg.pooling_ndhwc_min", "nXYZc,uvw,nxyzc #bif"),
    kWindowed.named("linalg.pooling_ndhwc_sum", "nXYZc,uvw,nxyzc #bifc"),
};

} // namespace detail

inline void addNamedTo(Registry &registry) {
  registry.addAll({&kCopy, &kMatmul, &kBatchMatmul})
      .addAll(detail::kFunctions)
      .addAll(detail::kOtherNamed);
}

// As with `named`, each result is null if `output` is a memref.

inline Value copy(Builder &b, Value input, Value output) { return named(b, kCopy, input, output); }

/// Adds the product to `output`.
inline Value matmul(Builder &b, Value left, Value right, Value output) {
  return named(b, kMatmul, {left, right}, output);
}

} // namespace bufinfer::linalg
