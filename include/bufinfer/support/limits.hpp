// The sizes past which input is refused with a diagnostic.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bufinfer::limits {

/// Regions inside regions. It bounds the recursion of every walk over the IR.
inline constexpr unsigned kRegionDepth = 1024;
/// Types, attributes and affine expressions inside one another.
inline constexpr unsigned kAttributeDepth = 256;
/// Variables and constants in one affine expression. It bounds each step of simplification.
inline constexpr unsigned kAffineTerms = 1024;
/// Dimensions of one shaped type.
inline constexpr unsigned kRank = 64;
/// Results of one op.
inline constexpr unsigned kResults = 1U << 24U;
/// Values of one text beyond one for each of its bytes: a type can imply many results.
inline constexpr unsigned kImpliedResults = 1U << 20U;
/// Bytes of one source text. Offsets into it fit 32 bits.
inline constexpr std::size_t kSourceBytes = std::size_t{1} << 31U;
/// How far past the size of its source text an alias may expand.
inline constexpr std::size_t kAliasGrowth = std::size_t{1} << 16U;
/// All uses of aliases together may expand to these bytes, plus the factor times the text's size.
inline constexpr std::uint64_t kExpansionBytes = 1U << 24U;
inline constexpr std::uint64_t kExpansionFactor = 64;
/// Times that one loop-carried value may be widened. The built-in joins need rank + 3 at most.
inline constexpr unsigned kWidenings = 4 * kRank;

} // namespace bufinfer::limits
