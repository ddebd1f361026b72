// The tool's command line.
#pragma once

#include <bufinfer/ir/filter.hpp>
#include <bufinfer/support/result.hpp>

#include <array>
#include <charconv>
#include <string>
#include <vector>

namespace tool {

inline constexpr std::string_view kHelp = R"(usage: bufinfer COMMAND FILE|- [option...]

commands:
  types                        the buffer type of each tensor value
  explain [@function] [%value] why values have their types
  analyze                      the reason for each copy, and the bytes that each function holds
  bufferize                    the module on memrefs
  print                        the module as read

types:
  --join=strides|dynamic       where layouts differ, keep what they share, or nothing
  --assume-in-place            types and explain skip the analysis
  --function-boundary-type-conversion=
      infer-layout-map|identity-layout-map|fully-dynamic-layout-map
  --unknown-type-conversion=fully-dynamic-layout-map|identity-layout-map
  --must-infer-memory-space    there is no default memory space
  --use-encoding-for-memory-space

bufferization:
  --bufferize-function-boundaries=false  signatures keep their tensors
  --allow-unknown-ops          leave ops that have no rule on tensors
  --require-equivalent-yields  refuse a loop that yields another buffer than it was given
  --allow-return-allocs-from-loops  the opposite, which is the default
  --reuse-buffers=false        never put a new buffer into memory that is dead
  --copy-before-write          no analysis: copy at every write
  --no-analysis-func-filter=F,G  the same, in these functions only
  --dialect-filter=A,B         leave the ops of all other dialects on tensors
  --buffer-alignment=N         of new buffers, in bytes: 64 by default, 0 for none
  --deallocate                 also free every buffer that the input does not free itself
  --arena                      the same, with the static buffers of a function in one allocation

output:
  -o FILE                      replaced only if the command succeeds
  --format=text|json           for types, explain and analyze
  --format=svg                 for analyze: draw the buffers over time and offset
  --trace                      for types and explain: show the invocation stack at work
  --dot                        for types and explain: the dependencies, for Graphviz
  --split-input-file           treat the parts between "// -----" lines one by one
  --verify-diagnostics         check errors against expected-error comments
  --timing                     the seconds of each phase, on standard error
  --help, --version

exit status: 0 on success, 1 for a fault in the input, 2 for a wrong call
)";

/// The library's errors name fields of `Options`. This adds a note with the flag for each.
inline bufinfer::Diagnostic withFlags(bufinfer::Diagnostic error) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> flags{{
      {"Options::allowUnknownOps", "--allow-unknown-ops"},
      {"Options::bufferizeFunctionBoundaries", "--bufferize-function-boundaries=false"},
  }};
  for (const auto &[field, flag] : flags)
    if (error.message.find(field) != std::string::npos)
      error.notes.push_back({{}, "on the command line, pass " + std::string(flag)});
  return error;
}

enum class Command : std::uint8_t { Types, Explain, Analyze, Bufferize, Print, Help, Version };

struct Arguments {
  Command command = Command::Help;
  std::string input;
  std::string output;
  std::string function; ///< With its `@`.
  std::string value;    ///< With its `%`.
  bufinfer::Options options;
  bool assumeInPlace = false;
  bool json = false;
  bool svg = false;
  bool trace = false;
  bool dot = false;
  bool split = false;
  bool verifyDiagnostics = false;
  bool timing = false;
};

class ArgumentParser {
public:
  bufinfer::Result<Arguments> parse(bufinfer::Span<const char *> words) {
    std::vector<std::string> positional;
    for (std::size_t i = 0; i < words.size() && error.empty(); ++i) {
      const std::string_view word = words[i];
      if (word == "--help" || word == "-h" || word == "--version") {
        Arguments alone; // So that an earlier `-o` does not put the answer in place of a file.
        alone.command = word == "--version" ? Command::Version : Command::Help;
        return alone;
      }
      if (word == "-o" && i + 1 < words.size())
        made.output = words[++i];
      else if (word.starts_with('-') && word != "-")
        option(word);
      else
        positional.emplace_back(word);
    }
    if (error.empty())
      place(positional);
    if (error.empty())
      checkCombination();
    if (!error.empty())
      return bufinfer::Diagnostic{{"bufinfer"}, error + "; see 'bufinfer --help'"};
    return made;
  }

private:
  void place(const std::vector<std::string> &words) {
    constexpr std::array<std::string_view, 5> commands{"types", "explain", "analyze", "bufferize",
                                                       "print"};
    const auto *found = std::find(commands.begin(), commands.end(), words.empty() ? "" : words[0]);
    if (found == commands.end() || words.size() < 2) {
      error = found == commands.end() && !words.empty() ? "unknown command '" + words[0] + "'"
                                                        : "expected a command and a file";
      return;
    }
    made.command = static_cast<Command>(found - commands.begin());
    made.input = words[1];
    for (std::size_t i = 2; i < words.size(); ++i) {
      std::string &filter = words[i].starts_with('@') ? made.function : made.value;
      if (made.command != Command::Explain || !filter.empty() ||
          !(words[i].starts_with('@') || words[i].starts_with('%')))
        error = "unexpected argument '" + words[i] + "'";
      filter = words[i];
    }
  }

  void checkCombination() {
    const bool predicts = made.command == Command::Types || made.command == Command::Explain;
    if (mustInfer && useEncoding)
      error = "--must-infer-memory-space and --use-encoding-for-memory-space exclude each other";
    else if ((made.trace || made.dot || made.assumeInPlace) && !predicts)
      error = "--trace, --dot and --assume-in-place are for types and explain";
    else if (made.json && !predicts && made.command != Command::Analyze)
      error = "--format=json is for types, explain and analyze";
    else if (made.svg && (made.command != Command::Analyze || made.split))
      error = "--format=svg is for analyze, without --split-input-file";
    else if (int{made.json} + int{made.trace} + int{made.dot} > 1)
      error = "--format=json, --trace and --dot exclude each other";
    if (mustInfer || useEncoding)
      made.options.defaultSpace = mustInfer ? bufinfer::noDefaultSpace : bufinfer::encodingAsSpace;
  }

  /// The position of the option's value among `choices`.
  std::size_t choose(bufinfer::Span<std::string_view> choices) {
    std::string listed;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (choices[i] == value)
        return i;
      (listed += i == 0 ? "" : "|") += choices[i];
    }
    error = bufinfer::detail::concat({"--", name, " takes ", listed, ", not '", value, "'"});
    return 0;
  }

  /// The value of a switch, in any of the spellings that `mlir-opt` takes.
  bool isOn() {
    if (value.empty() || value == "1" || value == "True" || value == "TRUE")
      return true;
    return value != "0" && value != "False" && value != "FALSE" && choose({"true", "false"}) == 0;
  }

  void setFormat(std::size_t choice) {
    made.json = choice == 1;
    made.svg = choice == 2;
  }

  std::int64_t alignment() {
    std::int64_t bytes = -1;
    const std::string digits(value);
    const char *end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, bytes).ptr != end || bytes < 0 ||
        (bytes & (bytes - 1)) != 0)
      error =
          bufinfer::detail::concat({"--", name, " takes a power of two or 0, not '", value, "'"});
    return bytes;
  }

  /// The option's value, split at its commas.
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (std::size_t start = 0, end = 0; start < value.size(); start = end + 1) {
      end = std::min(value.find(',', start), value.size());
      if (end != start)
        all.emplace_back(value.substr(start, end - start));
    }
    return all;
  }

  void option(std::string_view word) {
    const std::size_t equals = word.find('=');
    name = word.substr(0, equals).substr(word.starts_with("--") ? 2 : 1);
    value = equals == std::string_view::npos ? "" : word.substr(equals + 1);
    bufinfer::Options &options = made.options;
    const std::array<std::pair<std::string_view, bool *>, 15> switches{{
        {"assume-in-place", &made.assumeInPlace},
        {"must-infer-memory-space", &mustInfer},
        {"use-encoding-for-memory-space", &useEncoding},
        {"bufferize-function-boundaries", &options.bufferizeFunctionBoundaries},
        {"allow-unknown-ops", &options.allowUnknownOps},
        {"require-equivalent-yields", &options.requireEquivalentYields},
        {"copy-before-write", &options.copyBeforeWrite},
        {"reuse-buffers", &options.reuseBuffers},
        {"deallocate", &options.deallocate},
        {"arena", &options.arena},
        {"trace", &made.trace},
        {"dot", &made.dot},
        {"split-input-file", &made.split},
        {"verify-diagnostics", &made.verifyDiagnostics},
        {"timing", &made.timing},
    }};
    for (const auto &[known, flag] : switches)
      if (name == known) {
        *flag = isOn();
        return;
      }
    if (name == "allow-return-allocs-from-loops")
      options.requireEquivalentYields = !isOn();
    else if (name == "buffer-alignment")
      options.bufferAlignment = alignment();
    else if (name == "dialect-filter")
      options.opFilter = names().empty() ? bufinfer::OpFilter() : bufinfer::onlyDialects(names());
    else if (name == "no-analysis-func-filter")
      options.noAnalysisFunctions = names();
    else if (name == "join")
      options.join =
          choose({"strides", "dynamic"}) == 0 ? bufinfer::AnyJoin() : bufinfer::PromoteToDynamic();
    else if (name == "function-boundary-type-conversion")
      options.boundary = static_cast<bufinfer::BoundaryLayout>(
          choose({"infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"}));
    else if (name == "unknown-type-conversion")
      options.unknownType = choose({"fully-dynamic-layout-map", "identity-layout-map"}) == 0
                                ? bufinfer::fullyDynamicLayout
                                : bufinfer::identityLayout;
    else if (name == "format")
      setFormat(choose({"text", "json", "svg"}));
    else if (name == "o" && !value.empty())
      made.output = value;
    else
      error = name == "o" ? "-o needs a file" : "unknown option '" + std::string(word) + "'";
  }

  Arguments made;
  bool mustInfer = false;
  bool useEncoding = false;
  std::string_view name;  ///< Of the current option.
  std::string_view value; ///< What follows its `=`.
  std::string error;
};

} // namespace tool
