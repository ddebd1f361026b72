// The `builtin` dialect: `module`, and casts between any types.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::builtin {

inline constexpr OpDefinition kModule{
    .name = "builtin.module",
    .operands = "",
    .results = "",
    .regions = 1,
    .traits = kIsolated | kGraphRegions | kSymbolTable,
    .defaultDialect = "builtin",
    .syntax =
        [](Syntax &s) {
          if (s.ahead("@", static_cast<bool>(s.property("sym_name"))))
            s.setProperty("sym_name", s.symbolName(s.property("sym_name")));
          s.keywordAttributes();
          s.region(true);
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expect(op.body() && op.body().arguments().empty(),
                          "expects one block without arguments") &&
                 (!op.attr("sym_name") || family::verifySymbol(op, v)) &&
                 family::verifyPrefixes(v, op.attributes(), {"sym_name", "sym_visibility"});
        },
    .runs = family::once,
};

inline constexpr OpDefinition kUnrealizedConversionCast{
    .name = "builtin.unrealized_conversion_cast",
    .syntax =
        [](Syntax &s) {
          s.typedOperands(0);
          s.token("to");
          for (std::size_t i = 0; s.item(i, s.op().results().size()); ++i)
            s.resultType();
          s.attributes();
        },
    .verify =
        [](Op op, Verifier &v) {
          return v.expect(!op.results().empty(), "expected at least one result for cast operation");
        },
};

inline void addTo(Registry &registry) { registry.addAll({&kModule, &kUnrealizedConversionCast}); }

} // namespace bufinfer::builtin
