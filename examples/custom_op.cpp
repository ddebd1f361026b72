// An op of your own, with its syntax, verifier, type rule, effects and rewrite. It is registered
// as the built-in ops are.
#include <bufinfer/analysis/report.hpp>
#include <bufinfer/dialects/buffer_ops.hpp>
#include <bufinfer/dialects/func.hpp>
#include <bufinfer/dialects/tensor.hpp>
#include <bufinfer/rewrite/bufferize.hpp>
#include <bufinfer/text/parser.hpp>
#include <bufinfer/text/printer.hpp>

#include <cstdio>

using namespace bufinfer;

namespace {

/// A window borrows its lists, so they come from the op and from static storage.
Window samplesOf(Op op) {
  static constexpr std::array<std::int64_t, 1> kFromStart{0};
  return {kFromStart, op.result().type().shape(), op.attr("step").ints()};
}

bool verifyDecimate(Op op, Verifier &v) {
  const Type signal = op.operand(0).type();
  const Ints step = op.attr("step").ints();
  return v.expect(signal.rank() == 1 && signal.shape()[0] > 0,
                  "expects a signal of known length") &&
         v.expect(step.size() == 1 && step[0] > 0, "expects one positive step") &&
         v.expectType(
             op.result().type(),
             op.context().tensor({((signal.shape()[0] - 1) / step[0]) + 1}, signal.element()),
             "the result");
}

/// Every n-th sample of a signal. On buffers it is a view, and costs nothing.
constexpr OpDefinition kDecimate{
    .name = "dsp.decimate",
    .operands = "T",
    .results = "T",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.token("by");
          s.intList("step");
          s.conversion("to");
        },
    .verify = verifyDecimate,
    .typeRule =
        [](Value, TypeRule &rule) {
          const Window w = samplesOf(rule.op());
          rule.slice(rule.operand(0), w.offsets, w.sizes, w.strides);
        },
    .effects = [](Op op, Effects &effects) { effects.slice(0, 0, samplesOf(op)); },
    .rewrite =
        [](Op op, Rewriter &r) {
          const Window w = samplesOf(op);
          const Op view = family::createWindowed(r, memref::kSubview, {r.withStrides(op.use(0))},
                                                 {r.typeOf(op.result())}, {w.offsets[0]},
                                                 {w.sizes[0]}, {w.strides[0]});
          r.replace(op.result(), view.result());
        },
};

constexpr const char *kProgram = R"(
func.func @mute(%signal: tensor<16xf32>, %i: index, %zero: f32) -> (tensor<4xf32>, f32) {
  %coarse = dsp.decimate %signal by [4] : tensor<16xf32> to tensor<4xf32>
  %muted = tensor.insert %zero into %coarse[%i] : tensor<4xf32>
  %old = tensor.extract %signal[%i] : tensor<16xf32>
  return %muted, %old : tensor<4xf32>, f32
})";

constexpr const char *kWrongProgram = R"(
func.func @wrong(%signal: tensor<16xf32>) {
  %coarse = dsp.decimate %signal by [3] : tensor<16xf32> to tensor<5xf32>
  return
})";

/// The copies and the bufferized text of a program, or its first error.
std::string compile(const char *text, const Registry &registry) {
  const Options options{.boundary = BoundaryLayout::Identity};
  const Result<Module> module = parse(text, registry, "signal.mlir");
  if (!module)
    return module.error().str();
  const Result<Analysis> analysis = analyze(*module, options);
  if (!analysis)
    return analysis.error().str();
  const Result<Bufferized> result = bufferize(*module, options, standardBufferOps());
  return result ? reportText(*analysis) + print(result->module) : result.error().str();
}

} // namespace

int main() {
  Registry registry; // `standardOps()` has all dialects, and takes longer to compile.
  func::addTo(registry);
  tensor::addTo(registry);
  registry.add(kDecimate);

  for (const char *text : {kProgram, kWrongProgram})
    std::fputs(compile(text, registry).c_str(), stdout);
}
