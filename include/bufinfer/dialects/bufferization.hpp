// The `bufferization` dialect: the ops at the edge between tensors and buffers.
#pragma once

#include "bufinfer/dialects/memref/core.hpp"

namespace bufinfer::bufferization {

namespace detail {

inline constexpr unsigned kCopied = 1;

inline bool verifyAllocTensor(Op op, Verifier &v) {
  const Value source = op.group(kCopied)[0];
  if (!source)
    return family::verifyDynamicSizes(v, op.result().type(), op.group(0));
  return v.expect(op.group(0).empty(), "dynamic sizes not needed when copying a tensor") &&
         v.expectType(source.type(), op.result().type(), "the copied tensor");
}

inline void rewriteAllocTensor(Op op, Rewriter &r) {
  const MemRefType type = r.bufferTypeOf(op.result());
  const std::vector<Value> source = r.group(op, kCopied);
  const Value buffer =
      r.allocate(type, source.empty() ? r.group(op, 0) : r.dynamicSizes(source[0], type));
  r.carryAttributes(op, buffer, "memory_space");
  if (!source.empty())
    r.copyTensor(op.group(kCopied)[0], source[0], buffer);
  r.replace(op.result(), buffer);
}

inline bool verifyEdge(Op op, Verifier &v) {
  return v.expect(sameShapeAndElement(op.operand(0).type(), op.result().type()),
                  "expects the tensor and the buffer to have the same shape and element type");
}

inline bool verifyMaterialize(Op op, Verifier &v) {
  const Type source = op.operand(0).type();
  const Type dest = op.operand(1).type();
  return v.expect(dest.isTensor() || dest.isMemRef(), "'dest' must be a tensor or a memref") &&
         v.expectTypes(op.results(), op.operands().slice(1, dest.isTensor() ? 1 : 0), "results") &&
         v.expect(!op.attr("restrict") || dest.isMemRef(),
                  "'restrict' is valid only for memref destinations") &&
         v.expect(
             static_cast<bool>(op.attr("writable")) == dest.isMemRef(),
             "'writable' must be specified if and only if the destination is of memref type") &&
         v.expect(source.isRanked() == dest.isRanked() && family::compatibleShapes(source, dest) &&
                      source.element() == dest.element(),
                  "source and destination shapes or element types are incompatible");
}

/// `: from to to`, with a hint for the one type that older MLIR spelled.
inline void edgeTypes(Syntax &s) {
  s.attributes();
  s.token(":");
  const Type from = s.type(s.op().operand(0).type());
  if (!s.optional("to", true))
    s.fail("expected 'to' and the result type, which older MLIR left out");
  s.impliedType(0, from);
  s.resultType();
}

} // namespace detail

inline constexpr OpDefinition kAllocTensor{
    .name = "bufferization.alloc_tensor",
    .operands = "i* t? i?",
    .results = "T",
    .syntax =
        [](Syntax &s) {
          s.operands(0, "(", ")");
          if (s.optional("copy", s.left(1) != 0)) {
            s.glued("(");
            s.operand(1);
            s.token(")");
          }
          if (s.optional("size_hint", s.left(2) != 0)) {
            s.token("=");
            s.operand(2);
          }
          s.attributes();
          s.token(":");
          s.resultType();
        },
    .verify = detail::verifyAllocTensor,
    .typeRule =
        [](Value, TypeRule &rule) BUFINFER_HOT {
          if (const Attribute space = rule.op().attr("memory_space"))
            rule.freshIn(space);
          else if (const OperandSpan source = rule.op().groupSpan(detail::kCopied);
                   source.size != 0)
            rule.freshLike(rule.operand(source.first));
          else
            rule.fresh();
        },
    .effects =
        [](Op op, Effects &effects) {
          if (op.group(detail::kCopied).empty())
            effects.undefined(0);
        },
    .rewrite = detail::rewriteAllocTensor,
};

inline constexpr OpDefinition kToTensor{
    .name = "bufferization.to_tensor",
    .operands = "m",
    .results = "t",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.flag("restrict");
          s.flag("writable");
          detail::edgeTypes(s);
        },
    .verify = detail::verifyEdge,
    .typeRule = [](Value, TypeRule &rule) { rule.fixed(rule.op().operand(0).type().asMemRef()); },
    .effects =
        [](Op op, Effects &effects) {
          effects.describer().fromMemory(0, 0, static_cast<bool>(op.attr("writable")),
                                         static_cast<bool>(op.attr("restrict")));
        },
    .rewrite = [](Op op, Rewriter &r) { r.replace(op.result(), r.operand(op, 0)); },
};

inline constexpr OpDefinition kToBuffer{
    .name = "bufferization.to_buffer",
    .operands = "t",
    .results = "m",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.flag("read_only");
          detail::edgeTypes(s);
        },
    .verify = detail::verifyEdge,
    .effects = [](Op op,
                  Effects &effects) { effects.describer().expose(0, 0, !op.attr("read_only")); },
    .rewrite =
        [](Op op, Rewriter &r) {
          r.replace(op.result(), r.fit(op.use(0), op.result().type().asMemRef()));
        },
};

inline constexpr OpDefinition kMaterializeInDestination = family::destinationStyle<1>({
    .name = "bufferization.materialize_in_destination",
    .operands = "t _",
    .results = "t?",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.token("in");
          s.flag("restrict");
          s.flag("writable");
          s.operand(1);
          s.attributes();
          s.functionalType();
        },
    .verify = detail::verifyMaterialize,
    .effects =
        [](Op op, Effects &effects) {
          effects.materialize(0, 1, op.result() ? 0 : kNone);
          if (op.attr("restrict"))
            effects.describer().exclusive(1);
        },
    .rewrite =
        [](Op op, Rewriter &r) {
          const Value source = r.operand(op, 0);
          const Value dest = r.operand(op, 1);
          if (source != dest && !r.skipsCopy(op))
            r.copyTensor(op.operand(0), source, dest);
          if (op.result())
            r.replace(op.result(), dest);
        },
});

inline constexpr OpDefinition kDeallocTensor{
    .name = "bufferization.dealloc_tensor",
    .operands = "t",
    .results = "",
    .format = memref::kDealloc.format,
    .effects = [](Op, Effects &effects) { effects.ignore(0); },
    .rewrite = family::convertTo<memref::kDealloc>,
};

inline constexpr OpDefinition kClone{
    .name = "bufferization.clone",
    .operands = "m",
    .results = "m",
    .syntax = family::castSyntax,
    .memory = family::allocatesMemory,
};

/// `(%a : type) if (%c) retain (%b : type)`
inline constexpr OpDefinition kDealloc{
    .name = "bufferization.dealloc",
    .operands = "m* b* m*",
    .results = "b*",
    .syntax =
        [](Syntax &s) {
          if (s.optional("(", s.left(0) != 0)) {
            s.typedOperands(0);
            s.token(")");
            s.token("if");
            s.operands(1, "(", ")");
          }
          if (s.optional("retain", s.left(2) != 0)) {
            s.token("(");
            for (std::uint32_t left = s.typedOperands(2); left > 0; --left)
              s.result(s.context().i1());
            s.token(")");
          }
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expect(op.group(0).size() == op.group(1).size(),
                          "must have the same number of conditions as memrefs to deallocate") &&
                 v.expect(op.group(2).size() == op.results().size(),
                          "must have one result for each retained memref");
        },
    .memory =
        [](Op op, Effects &effects) {
          for (std::uint32_t i = 0; i < op.groupSpan(0).size; ++i)
            effects.describer().free(i);
        },
};

inline void addTo(Registry &registry) {
  registry.addAll({&kAllocTensor, &kToTensor, &kToBuffer, &kMaterializeInDestination,
                   &kDeallocTensor, &kClone, &kDealloc});
}

/// A new tensor with undefined contents, in `space` if that is given.
inline Value allocTensor(Builder &b, Type type, Values dynamicSizes = {}, Attribute space = {}) {
  return b
      .create(kAllocTensor, {.operands = {dynamicSizes},
                             .results = {type},
                             .attributes = b.dictionary({{"memory_space", space}})})
      .result();
}

struct TensorAccess {
  bool exclusive = false; ///< `restrict`
  bool writable = false;
};

inline Value toTensor(Builder &b, Value buffer, TensorType type, TensorAccess access = {}) {
  const auto flag = [&](bool set) { return set ? b.context().unit() : Attribute(); };
  return b
      .create(kToTensor, {.operands = {{buffer}},
                          .results = {type},
                          .properties = b.dictionary({{"restrict", flag(access.exclusive)},
                                                      {"writable", flag(access.writable)}})})
      .result();
}

inline Value toBuffer(Builder &b, Value tensor, MemRefType type, bool readOnly) {
  return b
      .create(kToBuffer, {.operands = {{tensor}},
                          .results = {type},
                          .properties = b.dictionary(
                              {{"read_only", readOnly ? b.context().unit() : Attribute()}})})
      .result();
}

} // namespace bufinfer::bufferization
