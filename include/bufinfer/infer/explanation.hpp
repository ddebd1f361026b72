// Why a value has its type, as data, and that data as text and as JSON.
#pragma once

#include "bufinfer/support/json.hpp"
#include "bufinfer/support/result.hpp"
#include "bufinfer/types/type.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace bufinfer {

/// What made a stride or an offset dynamic; for a type that has no such part, where it comes from.
enum class Cause : std::uint8_t {
  SliceOffset,   ///< A slice starts at a dynamic offset.
  SliceStep,     ///< A slice has a dynamic step.
  DynamicSize,   ///< The stride is a product of sizes, and one is dynamic.
  EmptySize,     ///< The stride is a product of sizes, and one is zero.
  Overflow,      ///< The number does not fit 64 bits.
  Boundary,      ///< The type of a function's argument or result.
  NoRule,        ///< The op has no type rule.
  Unranked,      ///< A cast from or to an unranked type.
  Given,         ///< The IR states the memref type.
  Custom,        ///< A custom rule computed it.
  Allocation,    ///< A new buffer.
  Copy,          ///< An operand is copied into a new buffer.
  JoinDisagrees, ///< Two sides of a join have different numbers.
  LoopChanges,   ///< The number changes on the way round a loop or a recursion.
  JoinDrops,     ///< The sides agree on the number, but the join does not keep it.
  NoInflow,      ///< No buffer reaches the value, as in a function that never returns.
};

/// The cause as one word, such as `slice-offset`.
inline std::string_view causeName(Cause cause) {
  constexpr std::array<std::string_view, 16> names{
      "slice-offset",   "slice-step",   "dynamic-size", "empty-size", "overflow",   "boundary",
      "no-rule",        "unranked",     "given",        "custom",     "allocation", "copy",
      "join-disagrees", "loop-changes", "join-drops",   "no-inflow"};
  return names[static_cast<std::size_t>(cause)];
}
inline std::string_view nameOf(Cause cause) { return causeName(cause); }

/// One value on the way to a cause.
struct ExplanationStep {
  std::string name{};
  Location location{};
  MemRefType type{};         ///< For a side of a join in a loop, its type when it first got there.
  std::string message{};     ///< What happens here: a sentence that names the value.
  std::uint32_t skipped = 0; ///< Values on the chain that are left out just before this one.

  friend bool operator==(const ExplanationStep &a, const ExplanationStep &b) {
    return a.type == b.type && a.skipped == b.skipped && a.message == b.message &&
           a.location.line == b.location.line && a.location.column == b.location.column;
  }
};

/// One chain, and the dynamic parts that it explains. With no parts, it says where the type
/// comes from.
struct Reason {
  std::vector<std::uint32_t> strides{}; ///< The dimensions, from 0.
  bool offset = false;
  Cause cause = Cause::NoRule;
  std::vector<ExplanationStep> steps{}; ///< From the value back to the cause, which is the last.
  std::vector<ExplanationStep> sides{}; ///< Where the cause is a join: two sides that differ.

  /// Such as `why strides 0, 1 and the offset are dynamic`.
  std::string title() const {
    if (strides.empty())
      return offset ? "why the offset is dynamic" : "where it comes from";
    std::string out = strides.size() == 1 ? "why stride" : "why strides";
    for (std::size_t i = 0; i < strides.size(); ++i) {
      const bool last = i + 1 == strides.size() && !offset;
      if (i > 0)
        out += last ? " and" : ",";
      out += ' ' + std::to_string(strides[i]);
    }
    out += offset ? " and the offset" : "";
    return out + (offset || strides.size() > 1 ? " are dynamic" : " is dynamic");
  }
};

struct Explanation {
  std::string name{};
  Location location{};
  MemRefType type{};        ///< Null if the value failed.
  SharedDiagnostic error{}; ///< Null unless it did.
  std::vector<Reason> reasons{};
  /// Under a plan: where its buffer was moved to, or the use that demands its type.
  std::optional<Note> placement{};

  /// In the style of a diagnostic, with source lines and carets.
  std::string str() const {
    std::string out;
    appendTo(out);
    return out;
  }

  /// Appends what `str` gives.
  void appendTo(std::string &out) const {
    const Location *shown = nullptr;
    const auto add = [&](const Location &place, std::string_view label, std::string_view text) {
      const bool again = shown && shown->line == place.line && shown->column == place.column;
      (again ? detail::renderLine : detail::render)(out, place, label, text);
      shown = &place;
    };
    add(location, "remark", name + (error ? " has no buffer type" : " is " + type.str()));
    if (error)
      out += error->str();
    for (const Reason &reason : reasons) {
      (out += reason.title()) += ":\n";
      for (const ExplanationStep &step : reason.steps) {
        if (step.skipped != 0)
          out += detail::concat(
              {"... through ", step.skipped, step.skipped == 1 ? " value\n" : " values\n"});
        add(step.location, &step == &reason.steps.back() ? "cause" : "note", step.message);
      }
      for (const ExplanationStep &side : reason.sides)
        add(side.location, "note", side.message);
    }
    if (placement) {
      out += "why the plan chose that buffer:\n";
      add(placement->location, "note", placement->message);
    }
  }

  /// Writes `name`, `location`, `type`, `error` and `reasons` into an object that the caller has
  /// begun, so that it can add members of its own.
  void writeMembers(JsonWriter &json) const {
    writeValue(json, name, location, type).key("error");
    error ? json.diagnostic(*error) : json.null();
    json.key("reasons").beginArray();
    for (const Reason &reason : reasons) {
      json.beginObject().key("strides").beginArray();
      for (const std::uint32_t dim : reason.strides)
        json.number(dim);
      json.endArray().key("offset").boolean(reason.offset);
      json.key("cause").string(causeName(reason.cause));
      writeSteps(json.key("steps"), reason.steps);
      writeSteps(json.key("sides"), reason.sides);
      json.endObject();
    }
    json.endArray();
    if (placement)
      json.key("placement")
          .beginObject()
          .key("location")
          .location(placement->location)
          .key("message")
          .string(placement->message)
          .endObject();
  }

  /// One JSON object.
  std::string json() const {
    std::string out;
    JsonWriter writer(out);
    writeMembers(writer.beginObject());
    writer.endObject();
    return out;
  }

private:
  static JsonWriter &writeValue(JsonWriter &json, std::string_view name, const Location &place,
                                MemRefType type) {
    json.key("name").string(name).key("location").location(place).key("type");
    return type ? json.string(type.str()) : json.null();
  }

  static void writeSteps(JsonWriter &json, const std::vector<ExplanationStep> &steps) {
    json.beginArray();
    for (const ExplanationStep &step : steps) {
      writeValue(json.beginObject(), step.name, step.location, step.type);
      json.key("message").string(step.message).key("skipped").number(step.skipped).endObject();
    }
    json.endArray();
  }
};

} // namespace bufinfer
