// The globals of the `ml_program` dialect. One that holds a tensor of a static shape becomes a
// `memref.global`, and any other stays as it is.
#pragma once

#include "bufinfer/dialects/families/common.hpp"
#include "bufinfer/dialects/memref/core.hpp"
#include "bufinfer/types/bufferable.hpp"

namespace bufinfer::ml_program {

namespace detail {

/// Whether a `memref.global` can hold a value of this type.
inline bool fitsGlobalBuffer(Type type) { return type.isTensor() && type.hasStaticShape(); }

/// `private mutable @name(dense<1.0> : tensor<2xf32>) : tensor<2xf32> {...}`
inline void globalSyntax(Syntax &s) {
  Context &context = s.context();
  const Attribute held = s.property("sym_visibility");
  s.setProperty("sym_visibility", context.string(s.word(held ? held.text() : "public")));
  s.flag("mutable", "is_mutable");
  s.setProperty("sym_name", s.symbolName(s.property("sym_name")));
  if (s.ahead("(", static_cast<bool>(s.property("value")))) {
    s.glued("(");
    s.attribute("value");
    s.token(")");
  }
  s.token(":");
  s.setProperty("type", context.typeAttr(s.type(s.property("type").type())));
  s.attributes();
}

inline bool verifyGlobal(Op op, Verifier &v) {
  return family::verifySymbol(op, v) && v.expectAttr("type", Kind::TypeAttr) &&
         v.optionalAttr("is_mutable", Kind::Unit) &&
         v.expect(op.attr("is_mutable") || op.attr("value"),
                  "immutable global must have an initial value");
}

inline void rewriteGlobal(Op op, Rewriter &r) {
  const Type tensor = op.attr("type").type();
  if (!tensor.isTensor())
    return family::convert(op, r);
  if (!fitsGlobalBuffer(tensor))
    return r.keepOnTensors(op);
  if (const std::optional<std::string> reason = whyNotBufferable(tensor.asTensor()))
    return r.fail(op, *reason);
  Context &context = r.context();
  const Attribute value = op.attr("value");
  const bool isExternal = value.text().starts_with("#ml_program.extern");
  const bool hasElements = value.is(Kind::Opaque) && !value.text().starts_with('#') &&
                           sameShapeAndElement(value.type(), tensor);
  if (value && !isExternal && !hasElements)
    return r.fail(op, "the initial value of a global must be elements of its type, or external");
  // Without an initial value a `memref.global` is external, and with a unit it is uninitialized.
  const Attribute initial = value ? value : context.unit();
  r.create(memref::kGlobal,
           {.properties =
                r.dictionary({{"sym_visibility", op.attr("sym_visibility")},
                              {"constant", op.attr("is_mutable") ? Attribute() : context.unit()},
                              {"sym_name", op.attr("sym_name")},
                              {"type", context.typeAttr(context.memrefLike(tensor))},
                              {"initial_value", isExternal ? Attribute() : initial}}),
            .attributes = isExternal ? Attribute() : memref::aligned(r)});
}

} // namespace detail

inline constexpr OpDefinition kGlobal{
    .name = "ml_program.global",
    .operands = "",
    .results = "",
    .syntax = detail::globalSyntax,
    .verify = detail::verifyGlobal,
    .rewrite = detail::rewriteGlobal,
};

namespace detail {

/// The value that an op loads or stores.
inline Value movedValue(Op op) { return op.results().empty() ? op.operand(0) : op.result(); }

/// The op names a global of the type that it moves.
inline bool verifyAccess(Op op, Verifier &v) {
  if (!v.expectAttr("global", Kind::Symbol))
    return false;
  const Op global = v.lookup(op.attr("global"));
  if (!global.is(kGlobal))
    return v.fail({"undefined global: ", op.attr("global").str()});
  const Type held = global.attr("type").type();
  const Type moved = movedValue(op).type();
  if (held == moved)
    return true;
  return op.results().empty()
             ? v.fail({"cannot store to a global typed '", held, "' from '", moved, "'"})
             : v.fail({"cannot load from global typed '", held, "' as '", moved, "'"});
}

inline bool namesMutable(Op op, Verifier &v) {
  return static_cast<bool>(v.lookup(op.attr("global")).attr("is_mutable"));
}

/// Rewrites a load or a store. `access` gets the buffer of the global.
inline void withGlobal(Op op, Rewriter &r, void (*access)(Op, Rewriter &, Value global)) {
  const Type tensor = movedValue(op).type();
  if (!fitsGlobalBuffer(tensor))
    return r.keepOnTensors(op);
  if (op.attr("global").nested())
    return r.fail(op, "cannot bufferize an access to a global of another symbol table");
  const Op get =
      r.create(memref::kGetGlobal, {.results = {r.context().memrefLike(tensor)},
                                    .properties = r.dictionary({{"name", op.attr("global")}})});
  access(op, r, r.discardable(get.result()));
}

/// The tensor gets a buffer of its own, so that it keeps its value through every later store.
inline void copyOut(Op op, Rewriter &r, Value global) {
  r.copy(global, r.allocateResult(op.result()));
}
inline void share(Op op, Rewriter &r, Value global) { r.replace(op.result(), global); }
inline void copyIn(Op op, Rewriter &r, Value global) { r.copy(r.operand(op, 0), global); }

inline constexpr Format kLoadFormat = "$global : :r {}";

} // namespace detail

inline constexpr OpDefinition kGlobalLoad{
    .name = "ml_program.global_load",
    .operands = "",
    .results = "_",
    .format = detail::kLoadFormat,
    .verify = detail::verifyAccess,
    .typeRule =
        [](Value result, TypeRule &rule) {
          if (detail::fitsGlobalBuffer(result.type()))
            rule.fresh();
        },
    .effects =
        [](Op op, Effects &effects) {
          if (!detail::fitsGlobalBuffer(op.result().type()))
            effects.unknown();
        },
    .rewrite = [](Op op, Rewriter &r) { detail::withGlobal(op, r, detail::copyOut); },
};

inline constexpr OpDefinition kGlobalLoadConst{
    .name = "ml_program.global_load_const",
    .operands = "",
    .results = "_",
    .traits = kPure,
    .format = detail::kLoadFormat,
    .verify =
        [](Op op, Verifier &v) {
          return detail::verifyAccess(op, v) &&
                 (!detail::namesMutable(op, v) ||
                  v.fail({"cannot load as const from mutable global ", op.attr("global").str()}));
        },
    .typeRule =
        [](Value result, TypeRule &rule) {
          if (detail::fitsGlobalBuffer(result.type()))
            rule.fixed(rule.op().context().memrefLike(result.type()));
        },
    .effects = [](Op, Effects &effects) { effects.constant(0); },
    .rewrite = [](Op op, Rewriter &r) { detail::withGlobal(op, r, detail::share); },
};

inline constexpr OpDefinition kGlobalStore{
    .name = "ml_program.global_store",
    .operands = "_",
    .results = "",
    .format = "$global = %0 : :0 {}",
    .verify =
        [](Op op, Verifier &v) {
          return detail::verifyAccess(op, v) &&
                 (detail::namesMutable(op, v) ||
                  v.fail({"cannot store to an immutable global ", op.attr("global").str()}));
        },
    .rewrite = [](Op op, Rewriter &r) { detail::withGlobal(op, r, detail::copyIn); },
};

inline void addTo(Registry &registry) {
  registry.addAll({&kGlobal, &kGlobalLoad, &kGlobalLoadConst, &kGlobalStore});
}

} // namespace bufinfer::ml_program
