// An analysis in words and as JSON: each new buffer with its size and reason, and the totals.
#pragma once

#include "bufinfer/analysis/analysis.hpp"
#include "bufinfer/plan/lifetimes/report.hpp"

namespace bufinfer {

/// What the decisions cost. Buffers that an op makes by its nature, as `tensor.empty` and
/// `tensor.pad` do, are not counted; nor are the copies that are an op's own job, as an insert's
/// is.
struct AnalysisTotals {
  std::size_t writes = 0;      ///< Operands that are written.
  std::size_t allocations = 0; ///< New buffers that are allocated.
  std::size_t copies = 0;      ///< New buffers that the old contents are copied into.
  std::size_t refills = 0;     ///< New buffers that are filled with one element instead.
  std::size_t moves = 0;       ///< New buffers that live in memory which exists anyway.
};

inline AnalysisTotals totalsOf(const Analysis &analysis) {
  AnalysisTotals totals{analysis.numWrites()};
  for (const Copy &copy : analysis.copies()) {
    ++(copy.home ? totals.moves : totals.allocations);
    if (copy.placement == Placement::Copied)
      ++(copy.isRefill ? totals.refills : totals.copies);
  }
  return totals;
}

namespace detail {

inline std::string_view labelOf(const Copy &copy) {
  if (copy.placement == Placement::Copied)
    return copy.isRefill ? "refill" : "copy";
  return copy.home ? "move" : "allocation";
}

inline std::string_view whatOpGets(const Copy &copy) {
  if (copy.reason == CopyReason::Saved)
    return "' is followed by a copy of ";
  if (copy.placement == Placement::Copied)
    return copy.isRefill ? "' gets a buffer filled like " : "' gets a copy of ";
  return copy.home ? "' gets other memory for " : "' gets a new buffer for ";
}

} // namespace detail

/// In the style of diagnostics, with source lines, and a last line of totals. With `lifetimes`,
/// the memory of each function comes before that line.
inline std::string reportText(const Analysis &analysis, const Lifetimes *lifetimes = nullptr) {
  std::string out;
  for (const Copy &copy : analysis.copies()) {
    const std::int64_t bytes = copy.bytes();
    detail::render(
        out, copy.op().location(), detail::labelOf(copy),
        detail::concat(
            {"'", copy.op().name(), detail::whatOpGets(copy), copy.value.name(), ": ", copy.why(),
             bytes == kDynamic ? " (size unknown)" : detail::concat({" (", bytes, " bytes)"})}));
    for (const Note &note : copy.notes())
      detail::render(out, note.location, "note", note.message);
  }
  if (lifetimes)
    out += memoryText(*lifetimes);
  const AnalysisTotals totals = totalsOf(analysis);
  out += detail::concat({"writes: ", totals.writes, ", allocations: ", totals.allocations,
                         ", copies: ", totals.copies});
  if (totals.refills != 0)
    out += detail::concat({", refills: ", totals.refills});
  if (totals.moves != 0)
    out += detail::concat({", moves: ", totals.moves});
  return out + '\n';
}

inline std::string reportJson(const Analysis &analysis, const Lifetimes *lifetimes = nullptr) {
  std::string out;
  JsonWriter json(out);
  const auto writeUse = [&](Op op, Use use, Value value) {
    json.key("op").string(op.name()).key("operand");
    use ? json.number(use.index()) : json.null();
    json.key("value").string(value.name()).key("location").location(op.location());
  };
  const auto writeOther = [&](std::string_view key, Op op, Use use, Value value) {
    if (json.key(key); !op)
      return static_cast<void>(json.null());
    json.beginObject();
    writeUse(op, use, value);
    json.endObject();
  };
  json.beginObject().key("decisions").beginArray();
  for (const Copy &copy : analysis.copies()) {
    json.newline().beginObject().key("function").string(functionOf(copy.value).symbol());
    writeUse(copy.op(), copy.operand, copy.value);
    json.key("placement").string(copy.placement == Placement::Copied ? "copied" : "allocated");
    json.key("reason").string(nameOf(copy.reason)).key("message").string(copy.why());
    writeOther("read", copy.read.op(), copy.read, copy.read.value());
    writeOther("home", copy.home ? copy.movedFor : Op(), {}, copy.home);
    json.key("refill").boolean(copy.isRefill).key("bytes");
    copy.bytes() == kDynamic ? json.null() : json.number(copy.bytes());
    json.endObject();
  }
  const AnalysisTotals totals = totalsOf(analysis);
  json.endArray();
  if (lifetimes)
    writeMemory(json.newline().key("memory"), *lifetimes);
  json.newline().key("summary").beginObject();
  for (const auto &[key, total] : {std::pair("writes", totals.writes),
                                   {"allocations", totals.allocations},
                                   {"copies", totals.copies},
                                   {"refills", totals.refills},
                                   {"moves", totals.moves}})
    json.key(key).number(static_cast<std::int64_t>(total));
  json.endObject().endObject();
  return out + '\n';
}

} // namespace bufinfer
