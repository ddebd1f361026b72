// A named source text, and the way from a byte offset in it to a line and a column.
#pragma once

#include "bufinfer/support/algorithms.hpp"
#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/support/id.hpp"
#include "bufinfer/support/vector.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace bufinfer {

class Source {
public:
  /// `firstLine` is the number of the text's first line, for a text cut from a larger file.
  Source(std::string name, std::string text, std::uint32_t lineNumber = 1)
      : fileName(std::move(name)), owned(std::move(text)), bytes(owned), firstLine(lineNumber) {}
  /// A text that is not copied, such as a mapped file. `keeper` keeps it alive, and a NUL must
  /// follow it.
  Source(std::string name, std::string_view text, std::shared_ptr<const void> keeper)
      : fileName(std::move(name)), lender(std::move(keeper)), bytes(text), firstLine(1) {}

  const std::string &name() const { return fileName; }
  /// The text. A NUL follows it, which lets a lexer look ahead without a bounds check.
  std::string_view text() const { return bytes; }

  BUFINFER_APART Location locate(std::uint32_t offset) const {
    if (offset > bytes.size())
      return {.file = fileName};
    std::call_once(indexed, [this] { indexLines(); });
    const std::uint32_t *next = detail::partitionPoint(
        lineStarts.begin(), lineStarts.end(), [&](std::uint32_t start) { return start <= offset; });
    const std::uint32_t start = *(next - 1);
    const std::uint32_t column = offset - start;
    const std::uint32_t skipped = column > kExcerptBytes ? column - (kExcerptBytes / 2) : 0;
    std::string_view line = text().substr(start + skipped, std::size_t{2} * kExcerptBytes);
    for (const char stop : {'\n', '\r', '\0'})
      line = line.substr(0, line.find(stop));
    const auto row = static_cast<std::uint32_t>(next - lineStarts.begin() - 1);
    return {fileName, firstLine + row, column + 1, std::string(line), column - skipped};
  }

private:
  static constexpr std::uint32_t kExcerptBytes = 160;

  void indexLines() const {
    lineStarts.push_back(0);
    for (auto at = bytes.find('\n'); at != std::string_view::npos; at = bytes.find('\n', at + 1))
      lineStarts.push_back(static_cast<std::uint32_t>(at + 1));
  }

  std::string fileName;
  std::string owned;
  std::shared_ptr<const void> lender;
  std::string_view bytes;
  std::uint32_t firstLine;
  mutable std::once_flag indexed;
  mutable detail::Vector<std::uint32_t> lineStarts;
};

} // namespace bufinfer
