// A named source text, and the way from a byte offset in it to a line and a column.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/support/id.hpp"
#include "bufinfer/support/vector.hpp"

#include <algorithm>
#include <mutex>
#include <string>
#include <string_view>

namespace bufinfer {

class Source {
public:
  /// `firstLine` is the number of the text's first line, for a text cut from a larger file.
  Source(std::string name, std::string text, std::uint32_t lineNumber = 1)
      : fileName(std::move(name)), bytes(std::move(text)), firstLine(lineNumber) {}

  const std::string &name() const { return fileName; }
  /// The text. A NUL follows it, which lets a lexer look ahead without a bounds check.
  std::string_view text() const { return bytes; }

  BUFINFER_APART Location locate(std::uint32_t offset) const {
    if (offset > bytes.size())
      return {.file = fileName};
    std::call_once(indexed, [this] { indexLines(); });
    const std::uint32_t *next = std::upper_bound(lineStarts.begin(), lineStarts.end(), offset);
    const std::uint32_t start = *(next - 1);
    const std::uint32_t column = offset - start;
    const std::uint32_t skipped = column > kExcerptBytes ? column - (kExcerptBytes / 2) : 0;
    std::string_view line = text().substr(start + skipped, std::size_t{2} * kExcerptBytes);
    line = line.substr(0, line.find_first_of(std::string_view("\r\n\0", 3)));
    const auto row = static_cast<std::uint32_t>(next - lineStarts.begin() - 1);
    return {fileName, firstLine + row, column + 1, std::string(line), column - skipped};
  }

private:
  static constexpr std::uint32_t kExcerptBytes = 160;

  void indexLines() const {
    lineStarts.push_back(0);
    for (auto at = bytes.find('\n'); at != std::string::npos; at = bytes.find('\n', at + 1))
      lineStarts.push_back(static_cast<std::uint32_t>(at + 1));
  }

  std::string fileName;
  std::string bytes;
  std::uint32_t firstLine;
  mutable std::once_flag indexed;
  mutable detail::Vector<std::uint32_t> lineStarts;
};

} // namespace bufinfer
