// The `func` dialect. Types and aliasing across calls follow from the traits `kFunction` and
// `kCall`.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::func {

namespace detail {

/// The types of a signature's arguments or results, and the dictionary of each.
struct Parameters {
  /// One `type {...}`.
  Type next(Syntax &s, Type type, Attribute dictionary) {
    types.push_back(s.type(type));
    dictionaries.push_back(s.dictionary(dictionary));
    return types.back();
  }

  /// `[{...}, {}]`, or null if all are empty.
  Attribute attributes(Context &context) {
    bool any = false;
    for (Attribute &dictionary : dictionaries) {
      any = any || dictionary;
      dictionary = dictionary ? dictionary : context.emptyDictionary();
    }
    return any ? context.array(dictionaries) : Attribute();
  }

  family::Vector<Type> types;
  family::Vector<Attribute> dictionaries;
};

inline void signature(Syntax &s) {
  const Type type = s.property("function_type").type();
  const auto inputAttrs = s.property("arg_attrs").elements();
  const auto outputAttrs = s.property("res_attrs").elements();
  const ValueRange arguments = s.op().body().arguments();
  Parameters inputs;
  Parameters outputs;
  s.glued("(");
  const bool named = s.ahead("%", static_cast<bool>(s.op().body()));
  for (std::uint32_t i = 0; s.item(i, type.inputs().size(), ")"); ++i) {
    if (named) {
      s.argument(arguments[i]);
      s.glued(":");
    }
    s.argumentType(i, inputs.next(s, type.inputs()[i], inputAttrs[i]));
    s.argumentLoc(arguments[i]);
  }
  s.token(")");
  const TypeRange results = type.results();
  if (s.optional("->", !results.empty())) {
    if (s.optional("(",
                   results.size() > 1 || !outputAttrs.empty() || results[0].is(Kind::Function))) {
      for (std::uint32_t i = 0; s.item(i, results.size(), ")"); ++i)
        outputs.next(s, results[i], outputAttrs[i]);
      s.token(")");
    } else {
      outputs.types.push_back(s.type(results[0]));
    }
  }
  if (!s.reading())
    return;
  s.setProperty("function_type",
                s.context().typeAttr(s.context().function(inputs.types, outputs.types)));
  s.setProperty("arg_attrs", inputs.attributes(s.context()));
  s.setProperty("res_attrs", outputs.attributes(s.context()));
}

inline bool verifyBufferAttrs(Function function, Verifier &v, std::uint32_t i) {
  const Attribute writable = function.argumentAttr(i, "bufferization.writable");
  const Attribute access = function.argumentAttr(i, "bufferization.access");
  const Attribute layout = function.argumentAttr(i, "bufferization.buffer_layout");
  const std::string_view how = access.text();
  const Attribute all = function.attr("arg_attrs").elements()[i];
  for (std::size_t at = 0; at < all.numEntries(); ++at)
    if (const std::string_view name = all.entryName(at);
        name.starts_with("bufferization.") && !name.ends_with(".writable") &&
        !name.ends_with(".access") && !name.ends_with(".buffer_layout"))
      return v.fail({"attribute '", name, "' is not supported on an argument"});
  return v.expect(!writable || writable.type().isBool(),
                  "'bufferization.writable' is expected to be a boolean attribute") &&
         v.expect(!writable || function.body(),
                  "'bufferization.writable' is invalid on external functions") &&
         v.expect(!access || how == "none" || how == "read" || how == "write" ||
                      how == "read-write",
                  "invalid value for 'bufferization.access'") &&
         v.expect(!layout || layout.is(Kind::AffineMap) || layout.is(Kind::Strided) ||
                      layout.text().starts_with('#'),
                  "'bufferization.buffer_layout' is expected to be a memref layout attribute");
}

inline bool verifyFunction(Op op, Verifier &v) {
  const Function function(op);
  const Type type = function.type();
  const std::string_view visibility = op.attr("sym_visibility").text();
  const auto onePer = [&](std::string_view name, TypeRange types) {
    bool dictionaries = op.attr(name).elements().size() == types.size();
    for (const Attribute element : op.attr(name).elements())
      dictionaries =
          dictionaries && element.is(Kind::Dictionary) && family::verifyPrefixes(v, element);
    return !op.attr(name) || dictionaries ||
           v.fail({"expects '", name, "' to have ", types.size(), " dictionaries"});
  };
  if (!family::verifySymbol(op, v) || !v.expectAttr("function_type", Kind::TypeAttr) ||
      !v.expect(type.is(Kind::Function), "requires a function type") ||
      !v.expect(op.body() || (!visibility.empty() && visibility != "public"),
                "symbol declaration cannot have public visibility") ||
      !v.optionalAttr("no_inline", Kind::Unit) || !onePer("arg_attrs", type.inputs()) ||
      !onePer("res_attrs", type.results()))
    return false;
  for (std::uint32_t i = 0; op.attr("arg_attrs") && i < type.inputs().size(); ++i)
    if (!verifyBufferAttrs(function, v, i))
      return false;
  return v.expectTypes(function.arguments(), type.inputs(), "entry block arguments");
}

inline void rewriteFunction(Op op, Rewriter &r) {
  if (!r.convertsFunctions())
    return r.keepOnTensors(op);
  const auto convert = [&](ValueRange values) {
    family::Vector<Type> types;
    for (const Value value : values)
      types.push_back(r.typeOf(value));
    return types;
  };
  Context &context = r.context();
  const Type type =
      context.function(convert(Function(op).arguments()), convert(Function(op).returned()));
  r.rebuild(op, op.definition(), TensorResults::Buffers,
            context.dictionary({{"function_type", context.typeAttr(type)}}, op.properties()));
}

} // namespace detail

inline constexpr OpDefinition kReturn = [] {
  OpDefinition made = family::kYield.named("func.return");
  made.verify = [](Op op, Verifier &v) {
    const Function function(op.parent());
    return v.expect(static_cast<bool>(function), "expects parent op 'func.func'") &&
           v.expectTypes(op.operands(), function.type().results(), "returned values");
  };
  return made;
}();

inline constexpr OpDefinition kFunc{
    .name = "func.func",
    .operands = "",
    .results = "",
    .regions = 1,
    .traits = kFunction | kIsolated | kManyBlocks,
    .terminator = &kReturn,
    .defaultDialect = "func",
    .syntax =
        [](Syntax &s) {
          for (const std::string_view visibility : {"private", "public", "nested"})
            if (s.optional(visibility, s.property("sym_visibility").text() == visibility)) {
              s.setProperty("sym_visibility", s.context().string(visibility));
              break;
            }
          s.setProperty("sym_name", s.symbolName(s.property("sym_name")));
          detail::signature(s);
          const Attribute attributes = s.keywordAttributes();
          for (const std::string_view name : {"sym_name", "sym_visibility", "function_type"})
            if (s.reading() && attributes.get(name))
              s.fail(bufinfer::detail::concat(
                  {"'", name, "' is an inferred attribute and should not be specified"}));
          if (!s.ahead("{", static_cast<bool>(s.op().body())) || s.ahead("{-#", false))
            s.emptyRegion();
          else if (!s.region().entry())
            s.fail("expected non-empty function body");
        },
    .verify = detail::verifyFunction,
    .runs = family::once,
    .rewrite = detail::rewriteFunction,
};

inline constexpr OpDefinition kCallOp{
    .name = "func.call",
    .traits = kCall,
    .syntax =
        [](Syntax &s) {
          s.attribute("callee");
          s.operands(0, "(", ")");
          s.attributes();
          s.functionalType();
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expectAttr("callee", Kind::Symbol) && v.optionalAttr("arg_attrs", Kind::Array) &&
                 v.optionalAttr("res_attrs", Kind::Array) &&
                 v.expect(!op.attr("callee").nested(), "requires a flat symbol reference");
        },
    .rewrite =
        [](Op op, Rewriter &r) {
          if (r.convertsFunctions())
            r.convert(op);
          else
            r.keepOnTensors(op);
        },
};

inline constexpr OpDefinition kCallIndirect{
    .name = "func.call_indirect",
    .operands = "_ _*",
    .syntax =
        [](Syntax &s) {
          s.operand(0);
          s.operands(1, "(", ")");
          s.attributes();
          s.token(":");
          for (const Type result : s.typeOf(0).results())
            s.result(result);
        },
    .verify =
        [](Op op, Verifier &v) {
          const Type callee = op.operand(0).type();
          return v.expect(callee.is(Kind::Function), "operand #0 must be function type") &&
                 v.expectTypes(op.group(1), callee.inputs(), "operands") &&
                 v.expectTypes(op.results(), callee.results(), "results");
        },
    .memory =
        [](Op op, Effects &effects) {
          for (const Value result : op.results())
            if (result.type().isMemRef())
              effects.describer().owned(result.index());
        },
};

inline constexpr OpDefinition kConstantOp{
    .name = "func.constant",
    .operands = "",
    .results = "_",
    .format = "{} $value : :r",
    .verify =
        [](Op op, Verifier &v) {
          const Function target(v.lookup(op.attr("value")));
          return v.expect(static_cast<bool>(target), "reference to undefined function") &&
                 v.expectType(op.result().type(), target.type(), "the reference");
        },
};

inline void addTo(Registry &registry) {
  registry.addAll({&kFunc, &kReturn, &kCallOp, &kCallIndirect, &kConstantOp});
}

enum class Visibility : std::uint8_t { Public, Private };

/// A function with this body, or a declaration if `body` is an empty region.
inline Function function(Builder &b, std::string_view name, Type type, Region body,
                         Visibility visibility) {
  Context &context = b.context();
  const Attribute hidden =
      visibility == Visibility::Private ? context.string("private") : Attribute();
  return Function(
      b.create(kFunc, {.properties = b.dictionary({{"sym_name", context.string(name)},
                                                   {"function_type", context.typeAttr(type)},
                                                   {"sym_visibility", hidden}}),
                       .regions = {body}}));
}

/// A function whose `body` takes its arguments, builds its ops and returns its results.
template <class Body>
Function function(Builder &b, std::string_view name, Span<Type> inputs, const Body &body,
                  Visibility visibility = Visibility::Public) {
  std::vector<Value> results;
  const Region region = b.region(inputs, [&](ValueRange arguments) {
    results = family::yieldedBy(body, arguments);
    b.create(kReturn, {.operands = {results}});
  });
  return function(b, name, b.context().function(inputs, Values(results).types()), region,
                  visibility);
}

inline Function declare(Builder &b, std::string_view name, Span<Type> inputs, Span<Type> results) {
  return function(b, name, b.context().function(inputs, results), b.emptyRegion(),
                  Visibility::Private);
}

/// A call by name, which may come before the function.
inline ValueRange call(Builder &b, std::string_view callee, Values operands, Span<Type> results) {
  return b
      .create(kCallOp, {.operands = {operands},
                        .results = results,
                        .properties = b.dictionary({{"callee", b.context().symbol(callee)}})})
      .results();
}

inline ValueRange call(Builder &b, Function callee, Values operands) {
  return call(b, callee.symbol(), operands, callee.returned().types());
}

} // namespace bufinfer::func
