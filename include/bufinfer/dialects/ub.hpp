// The `ub` dialect: undefined values and behaviour.
#pragma once

#include "bufinfer/dialects/families/common.hpp"

namespace bufinfer::ub {

/// As in MLIR 22, a poison tensor has no rule.
inline constexpr OpDefinition kPoison{
    .name = "ub.poison",
    .operands = "",
    .results = "_",
    .traits = kPure,
    .syntax =
        [](Syntax &s) {
          s.attributes();
          if (s.optional("<", static_cast<bool>(s.property("value"))))
            family::format(s, "$value >");
          family::format(s, ": :r");
        },
    .verify = [](Op, Verifier &v) { return v.optionalAttr("value", Kind::Opaque); },
};

inline constexpr OpDefinition kUnreachable =
    family::formatted("ub.unreachable", "", "", "{}", nullptr, kTerminator);

inline void addTo(Registry &registry) { registry.addAll({&kPoison, &kUnreachable}); }

} // namespace bufinfer::ub
