// An analysis in words and as JSON: each copy with its reason, and the totals.
#pragma once

#include "bufinfer/analysis/analysis.hpp"
#include "bufinfer/plan/lifetimes/report.hpp"

namespace bufinfer {

/// What the decisions cost. Buffers that an op makes by its nature, as `tensor.empty` and
/// `tensor.pad` do, are not counted; nor are copies that only a layout forces.
struct AnalysisTotals {
  std::size_t writes = 0;      ///< Operands that are written.
  std::size_t allocations = 0; ///< Operands that get a new buffer.
  std::size_t copies = 0;      ///< Those of them whose contents are copied into it.
};

inline AnalysisTotals totalsOf(const Analysis &analysis) {
  AnalysisTotals totals{analysis.numWrites(), analysis.copies().size()};
  for (const Copy &copy : analysis.copies())
    totals.copies += copy.placement == Placement::Copied ? 1 : 0;
  return totals;
}

/// In the style of diagnostics, with source lines, and a last line of totals. With `lifetimes`,
/// the memory of each function comes before that line.
inline std::string reportText(const Analysis &analysis, const Lifetimes *lifetimes = nullptr) {
  std::string out;
  for (const Copy &copy : analysis.copies()) {
    const Op op = copy.op();
    const bool copied = copy.placement == Placement::Copied;
    out += detail::render(
        op.location(), copied ? "copy" : "allocation",
        detail::concat({"'", op.name(), "' gets ", copied ? "a copy of " : "a new buffer for ",
                        copy.value.name(), ": ", copy.why()}));
    for (const Note &note : copy.notes())
      out += detail::render(note.location, "note", note.message);
  }
  if (lifetimes)
    out += memoryText(*lifetimes);
  const AnalysisTotals totals = totalsOf(analysis);
  return out + detail::concat({"writes: ", totals.writes, ", allocations: ", totals.allocations,
                               ", copies: ", totals.copies, "\n"});
}

inline std::string reportJson(const Analysis &analysis, const Lifetimes *lifetimes = nullptr) {
  std::string out;
  JsonWriter json(out);
  const auto writeUse = [&](Use use) {
    json.key("op").string(use.op().name()).key("operand").number(use.index());
    json.key("value").string(use.value().name()).key("location").location(use.op().location());
  };
  json.beginObject().key("decisions").beginArray();
  for (const Copy &copy : analysis.copies()) {
    json.newline().beginObject().key("function").string(functionOf(copy.value).symbol());
    writeUse(copy.operand);
    json.key("placement").string(copy.placement == Placement::Copied ? "copied" : "allocated");
    json.key("reason").string(nameOf(copy.reason)).key("message").string(copy.why()).key("read");
    if (copy.read) {
      json.beginObject();
      writeUse(copy.read);
      json.endObject();
    } else {
      json.null();
    }
    json.endObject();
  }
  const AnalysisTotals totals = totalsOf(analysis);
  json.endArray();
  if (lifetimes)
    writeMemory(json.newline().key("memory"), *lifetimes);
  json.newline().key("summary").beginObject();
  json.key("writes").number(static_cast<std::int64_t>(totals.writes));
  json.key("allocations").number(static_cast<std::int64_t>(totals.allocations));
  json.key("copies").number(static_cast<std::int64_t>(totals.copies)).endObject().endObject();
  return out + '\n';
}

} // namespace bufinfer
