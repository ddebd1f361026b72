// `--verify-diagnostics`: holds the errors of a text against its `expected-error` comments.
#pragma once

#include <bufinfer/support/result.hpp>
#include <bufinfer/support/source.hpp>

#include <charconv>
#include <map>

namespace tool {

/// Reads `expected-KIND [@+N|@-N|@above|@below] {{text}}`. Notes that nothing expects are allowed.
class Expectations {
public:
  explicit Expectations(const bufinfer::Source &source) : source(source) {
    const std::string_view text = source.text();
    std::uint32_t line = source.locate(0).line;
    std::uint32_t lastPlain = line;
    std::vector<Expectation> waiting; // For the next line that expects nothing itself.
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1, ++line) {
      end = std::min(text.find('\n', start), text.size());
      Expectation made{.offset = static_cast<std::uint32_t>(start)};
      std::string_view where;
      if (!read(text.substr(start, end - start), made, where)) {
        for (const Expectation &below : std::exchange(waiting, {}))
          byLine.emplace(line, below);
        lastPlain = line;
      } else if (where == "@below") {
        waiting.push_back(made);
      } else {
        byLine.emplace(where == "@above" ? lastPlain : line + distance(where), made);
      }
    }
    for (const Expectation &below : waiting)
      byLine.emplace(line, below);
  }

  /// What does not match: errors that nothing expects, and expectations that nothing meets.
  std::vector<bufinfer::Diagnostic> check(bufinfer::Span<bufinfer::SharedDiagnostic> errors) {
    std::vector<bufinfer::Diagnostic> faults;
    for (const bufinfer::SharedDiagnostic &error : errors) {
      if (!meet("error", error->location.line, error->message))
        faults.push_back({error->location, "unexpected error: " + error->message});
      for (const bufinfer::Note &note : error->notes)
        meet("note", note.location.line, note.message);
    }
    for (const auto &[line, expected] : byLine)
      if (!expected.met)
        faults.push_back({source.locate(expected.offset),
                          bufinfer::detail::concat({"expected ", expected.kind, " \"",
                                                    expected.text, "\" was not produced"})});
    return faults;
  }

private:
  struct Expectation {
    std::uint32_t offset = 0;
    std::string_view kind{};
    std::string_view text{};
    bool met = false;
  };

  static bool read(std::string_view line, Expectation &made, std::string_view &where) {
    constexpr std::string_view prefix = "expected-";
    const std::size_t start = line.find(prefix);
    const std::size_t open = line.find("{{", start);
    const std::size_t close = line.rfind("}}");
    if (open == std::string_view::npos || close == std::string_view::npos || close < open)
      return false;
    const std::string_view head = line.substr(start + prefix.size(), open - start - prefix.size());
    made.offset += static_cast<std::uint32_t>(start);
    made.kind = head.substr(0, head.find_first_of(" \t@"));
    made.text = line.substr(open + 2, close - open - 2);
    where = head.substr(std::min(head.find('@'), head.size()));
    where = where.substr(0, where.find_first_of(" \t"));
    return true;
  }

  /// Of `@+2` or `@-2`, modulo 2^32.
  static std::uint32_t distance(std::string_view where) {
    std::uint32_t lines = 0;
    if (where.size() > 2)
      std::from_chars(where.data() + 2, where.data() + where.size(), lines);
    return where.starts_with("@-") ? 0 - lines : lines;
  }

  bool meet(std::string_view kind, std::uint32_t line, std::string_view message) {
    const auto [first, last] = byLine.equal_range(line);
    bool matched = false;
    for (auto at = first; at != last; ++at)
      if (at->second.kind == kind && message.find(at->second.text) != std::string_view::npos)
        matched = at->second.met = true;
    return matched;
  }

  const bufinfer::Source &source;
  std::multimap<std::uint32_t, Expectation> byLine;
};

} // namespace tool
