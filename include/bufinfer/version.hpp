// The version of the library. CMake reads it from here.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for `#if`.
#define BUFINFER_VERSION_MAJOR 0
#define BUFINFER_VERSION_MINOR 1
#define BUFINFER_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

#define BUFINFER_DETAIL_TEXT(token) #token
#define BUFINFER_DETAIL_DOTTED(a, b, c)                                                            \
  BUFINFER_DETAIL_TEXT(a) "." BUFINFER_DETAIL_TEXT(b) "." BUFINFER_DETAIL_TEXT(c)

namespace bufinfer {

/// `major.minor.patch`.
inline constexpr const char *kVersion =
    BUFINFER_DETAIL_DOTTED(BUFINFER_VERSION_MAJOR, BUFINFER_VERSION_MINOR, BUFINFER_VERSION_PATCH);

} // namespace bufinfer

#undef BUFINFER_DETAIL_DOTTED
#undef BUFINFER_DETAIL_TEXT
