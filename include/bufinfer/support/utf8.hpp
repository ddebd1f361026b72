// Tells well-formed UTF-8 from stray bytes, for output formats that accept only the former.
#pragma once

#include <cstddef>
#include <string_view>

namespace bufinfer::detail {

/// U+FFFD, which stands for a byte that is no character.
inline constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

/// Removes the first character from `text`, which is not empty, and returns it. A byte that starts
/// no well-formed character is removed alone and gives `kReplacementCharacter`.
inline std::string_view takeCharacter(std::string_view &text) {
  const auto byte = [&](std::size_t i) {
    return i < text.size() ? unsigned{static_cast<unsigned char>(text[i])} : 0U;
  };
  const unsigned lead = byte(0);
  const std::size_t size =
      1U + (lead >= 0xC2 ? 1U : 0U) + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  bool valid = lead < 0x80 || (lead >= 0xC2 && lead <= 0xF4);
  for (std::size_t i = 1; i < size; ++i)
    valid = valid && (byte(i) & 0xC0U) == 0x80;
  const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
  const bool noCodePoint = (lead == 0xED && byte(1) >= 0xA0) || (lead == 0xF4 && byte(1) >= 0x90);
  valid = valid && !overlong && !noCodePoint;
  const std::string_view character = valid ? text.substr(0, size) : kReplacementCharacter;
  text.remove_prefix(valid ? size : 1);
  return character;
}

} // namespace bufinfer::detail
