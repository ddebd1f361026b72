// Holds the analysis, the predicted types and the rewrite against the interpreter.
#pragma once

#include <cstdint>
#include <string>

namespace execution {

/// Both joins under each boundary mode, then `copyBeforeWrite`.
inline constexpr unsigned kSettingsWithoutFrees = 7;
/// After those, `deallocate` and `arena` in turn, with the boundary modes in turn.
inline constexpr unsigned kSettings = 11;
/// As the tool's options.
std::string spellSetting(unsigned setting);

struct Comparison {
  /// What went wrong first, if anything. `invalid` means that the program itself is at fault, and
  /// `refused` that nothing went wrong but a refusal that the library is entitled to.
  std::string stage{};
  std::string clue{};
  unsigned setting = 0;

  std::string printed{}; ///< Under value semantics.
  // Operands that are written, under the default options.
  std::uint64_t writes = 0;
  std::uint64_t writesInPlace = 0;

  bool agrees() const { return stage.empty(); }
  bool isRefusal() const { return stage == "refused"; }
  std::string str() const {
    return agrees() ? "" : stage + " (" + spellSetting(setting) + "): " + clue;
  }
};

/// Runs `@main` on values, and bufferized under every setting. All must print the same; the result
/// must verify and have the predicted types; what the analysis says of aliases must be true of
/// its buffers; and the checker must accept the plan.
Comparison compare(const std::string &program, std::uint64_t threadOrder = 0);

/// One step of a comparison, for other tools to go on with.
struct Listing {
  std::string text{};
  Comparison failure{}; ///< It agrees if there is a text.
};

/// What the program prints under value semantics.
Listing expectedOutput(const std::string &program);
/// The program on memrefs.
Listing bufferizedText(const std::string &program, unsigned setting);

} // namespace execution
