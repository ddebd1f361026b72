// Hashing, comparing and copying text, word by word. Most texts are names of a few bytes, met once
// per token, and a library call would cost more than the work does.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace bufinfer::detail {

inline constexpr std::uint64_t kHashFactor = 0x9E3779B97F4A7C15ULL;

inline std::uint64_t mixHash(std::uint64_t seed, std::uint64_t word) {
  const std::uint64_t turned = seed << 32U | seed >> 32U; // Two small ids must not cancel.
  const std::uint64_t product = (turned ^ word) * kHashFactor;
  return product ^ (product >> 32U);
}

inline std::uint64_t hashPointer(std::uint64_t seed, const void *pointer) {
  return mixHash(seed, reinterpret_cast<std::uintptr_t>(pointer));
}

template <class Word> std::uint64_t load(const char *from) {
  Word word = 0;
  std::memcpy(&word, from, sizeof word);
  return word;
}

/// All bytes of a text of at most 8, or the last 8 of a longer one.
inline std::uint64_t lastWord(std::string_view text) {
  const char *first = text.data();
  const std::size_t size = text.size();
  if (size >= 8)
    return load<std::uint64_t>(first + size - 8);
  if (size >= 4)
    return load<std::uint32_t>(first) | (load<std::uint32_t>(first + size - 4) << 32U);
  if (size >= 2)
    return load<std::uint16_t>(first) | (load<std::uint16_t>(first + size - 2) << 16U);
  return size == 0 ? 0 : load<std::uint8_t>(first);
}

/// Texts of one size, up to this, have the same hash only if they are the same.
inline constexpr std::size_t kExactlyHashedBytes = 8;

inline std::uint64_t hashText(std::string_view text) {
  std::uint64_t hash = text.size() * 0xD6E8FEB86659FD93ULL;
  for (std::size_t at = 0; at + 8 < text.size(); at += 8)
    hash = mixHash(hash, load<std::uint64_t>(text.data() + at));
  return mixHash(hash, lastWord(text));
}

inline bool sameText(std::string_view a, std::string_view b) {
  if (a.size() != b.size())
    return false;
  for (std::size_t at = 0; at + 8 < a.size(); at += 8)
    if (load<std::uint64_t>(a.data() + at) != load<std::uint64_t>(b.data() + at))
      return false;
  return lastWord(a) == lastWord(b);
}

template <class Word> void copyEnds(std::string_view text, char *to) {
  std::memcpy(to, text.data(), sizeof(Word));
  std::memcpy(to + text.size() - sizeof(Word), text.data() + text.size() - sizeof(Word),
              sizeof(Word));
}

inline void copyText(std::string_view text, char *to) {
  if (text.size() == 1)
    *to = text[0];
  else if (text.size() > 16)
    std::memcpy(to, text.data(), text.size());
  else if (text.size() >= 8)
    copyEnds<std::uint64_t>(text, to);
  else if (text.size() >= 4)
    copyEnds<std::uint32_t>(text, to);
  else if (text.size() >= 2)
    copyEnds<std::uint16_t>(text, to);
}

} // namespace bufinfer::detail
