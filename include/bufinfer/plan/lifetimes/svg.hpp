// Draws the buffers of each function over time and offset.
#pragma once

#include "bufinfer/plan/lifetimes/report.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// An SVG image with a chart for each function that holds buffers of known size.
BUFINFER_API std::string memorySvg(const Lifetimes &lifetimes);

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/plan/lifetimes/packing.hpp"
#include "bufinfer/support/utf8.hpp"

namespace bufinfer {

namespace planning::lifetimes {

/// A name as the text of an XML element, whatever bytes it has.
inline std::string xmlText(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view piece = detail::takeCharacter(text);
    if (static_cast<unsigned char>(piece[0]) < ' ' || piece == "\xEF\xBF\xBE" ||
        piece == "\xEF\xBF\xBF")
      out += detail::kReplacementCharacter;
    else if (piece == "<" || piece == ">" || piece == "&")
      out += detail::concat({"&#", int{piece[0]}, ";"});
    else
      out += piece;
  }
  return out;
}

/// The drawing of one function. Arenas lie at the bottom, and the other buffers are stacked above
/// them as an arena would stack them.
class Chart {
public:
  static constexpr std::int64_t kLeft = 80;
  static constexpr std::int64_t kTop = 52;
  static constexpr std::int64_t kPlotHeight = 320;
  static constexpr std::int64_t kHeight = kTop + kPlotHeight + 36;

  Chart(const Tables &described, const FunctionMemory &drawn) : program(described), memory(drawn) {
    Vector<std::int64_t> bases;
    for (const Arena &arena : memory.arenas)
      bases.push_back(detail::exchange(top, top + arena.bytes));
    Vector<Packed> heap;
    for (const BufferLife &buffer : memory.buffers)
      if (buffer.bytes != kDynamic && buffer.arena == kNone)
        heap.push_back({{buffer.start, buffer.end}, buffer.bytes});
    const std::int64_t heapBase =
        detail::exchange(top, std::max<std::int64_t>(top + pack(heap), 1));
    const Packed *next = heap.begin();
    for (const BufferLife &buffer : memory.buffers)
      if (buffer.bytes != kDynamic) {
        boxes.push_back({&buffer, buffer.arena == kNone ? heapBase + next++->offset
                                                        : bases[buffer.arena] + buffer.offset});
        times.push_back(buffer.start);
        times.push_back(buffer.end + 1);
      }
    stableSort(times.begin(), times.end());
    times.dropTo(static_cast<std::size_t>(std::unique(times.begin(), times.end()) - times.begin()));
    column =
        std::max<std::int64_t>(560 / std::max<std::int64_t>(std::int64_t{times.size()} - 1, 1), 9);
  }

  bool isEmpty() const { return boxes.empty(); }
  std::int64_t width() const { return xOf(times.back()) + 20; }

  void draw(std::string &out) const {
    const std::int64_t bottom = yOf(0);
    text(out, "title", 12, 22, summaryOf(program, memory));
    for (const std::int64_t offset : {std::int64_t{0}, top / 2, top}) {
      out += detail::concat({R"(<path class="grid" d="M)", kLeft - 4, " ", yOf(offset), "H",
                             xOf(times.back()), "\"/>\n"});
      text(out, "tick", kLeft - 8, yOf(offset) + 4, spellBytes(offset));
    }
    text(out, "note", kLeft, bottom + 20, "time runs to the right; orange is alive at the peak");
    for (const Box &box : boxes)
      drawBox(out, box);
    for (const Box &box : boxes)
      drawLabel(out, box);
    const std::int64_t peak = xOf(memory.peakTime) + (column / 2);
    out += detail::concat({R"(<path class="mark" d="M)", peak, " ", kTop - 2, "l-5 -8h10z\"/>\n"});
    text(out, "note", peak + 9, kTop - 4, "peak");
  }

private:
  struct Box {
    const BufferLife *buffer;
    std::int64_t offset;
  };

  /// Only the times at which a buffer comes or goes take room.
  std::int64_t xOf(Time time) const {
    const Time *after = std::upper_bound(times.begin(), times.end(), time);
    return kLeft + (std::max<std::int64_t>(after - times.begin() - 1, 0) * column);
  }
  std::int64_t yOf(std::int64_t offset) const {
    return kTop + kPlotHeight - (offset * kPlotHeight / top);
  }
  std::int64_t widthOf(const Box &box) const {
    return xOf(box.buffer->end + 1) - xOf(box.buffer->start);
  }
  std::int64_t heightOf(const Box &box) const {
    return std::max<std::int64_t>(yOf(box.offset) - yOf(box.offset + box.buffer->bytes), 2);
  }

  static void text(std::string &out, const char *style, std::int64_t x, std::int64_t y,
                   std::string_view words, bool isUpright = false) {
    out += detail::concat({"<text class=\"", style, "\" transform=\"translate(", x, " ", y,
                           isUpright ? ") rotate(-90)\">" : ")\">", xmlText(words), "</text>\n"});
  }

  void drawBox(std::string &out, const Box &box) const {
    const BufferLife &buffer = *box.buffer;
    const std::string about = detail::concat(
        {nameOf(program, buffer), ": ", buffer.type, ", ", spellBytes(buffer.bytes)});
    out += detail::concat({"<rect class=\"", isAliveAtPeak(memory, buffer) ? "peak" : "buffer",
                           "\" x=\"", xOf(buffer.start), "\" y=\"", yOf(box.offset) - heightOf(box),
                           "\" width=\"", widthOf(box), "\" height=\"", heightOf(box), "\"><title>",
                           xmlText(about), "</title></rect>\n"});
  }

  /// A name that does not fit across its box stands upright, and may stick out of it.
  void drawLabel(std::string &out, const Box &box) const {
    const std::string name = nameOf(program, *box.buffer);
    const std::int64_t middle = xOf(box.buffer->start) + (widthOf(box) / 2);
    if (widthOf(box) >= 7 * std::ssize(name) && heightOf(box) >= 11)
      text(out, "name", middle, yOf(box.offset) - (heightOf(box) / 2) + 4, name);
    else
      text(out, "small", middle + 3, yOf(box.offset) - 2, name, true);
  }

  const Tables &program;
  const FunctionMemory &memory;
  Vector<Box> boxes;
  Vector<Time> times;
  std::int64_t top = 0;    ///< In bytes.
  std::int64_t column = 0; ///< In pixels.
};

} // namespace planning::lifetimes

BUFINFER_API std::string memorySvg(const Lifetimes &lifetimes) {
  using planning::lifetimes::Chart;
  std::string charts;
  std::int64_t width = 660;
  std::int64_t height = 0;
  for (const FunctionMemory &memory : lifetimes.memory())
    if (const Chart chart(lifetimes.schedule().description.tables(), memory); !chart.isEmpty()) {
      charts += detail::concat({"<g transform=\"translate(0 ", height, ")\">\n"});
      chart.draw(charts);
      charts += "</g>\n";
      width = std::max(width, chart.width());
      height += Chart::kHeight;
    }
  if (height == 0) {
    charts = "<text x=\"12\" y=\"22\">No function holds a buffer of known size.</text>\n";
    height = 36;
  }
  return detail::concat({R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", width,
                         "\" height=\"", height, R"(" font-family="sans-serif" font-size="11">
<style>
.title { font-size: 14px; font-weight: bold }
.tick { text-anchor: end; fill: #555 }
.note, .mark { fill: #555 }
.name { text-anchor: middle }
.small { font-size: 8px }
.grid { stroke: #ccc }
.buffer { fill: #c4dcf2; stroke: #7fa8cd }
.peak { fill: #f7c488; stroke: #d98e32 }
</style>
<rect width="100%" height="100%" fill="#fff"/>
)",
                         charts, "</svg>\n"});
}

} // namespace bufinfer

#endif
