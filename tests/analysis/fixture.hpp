// The decisions on a few lines of IR, in a form that a test can state.
#pragma once

#include "bufinfer/plan/check/check.hpp"
#include "ir/fixture.hpp"

namespace bufinfer::test {

/// One entry for each operand that is not in place, such as `%w copies %t: later-read at %v`; or
/// the error. An op goes by the name of its first result, if it has one.
inline std::string decisionsOn(const Module &module, const Options &options) {
  const Result<Analysis> analysis = analyze(module, options);
  const auto label = [](Op op) {
    return op.result() ? op.result().name() : std::string(op.name());
  };
  if (!analysis)
    return analysis.error().message;
  CHECK(checkPlan(analysis->plan()).error().message == kNothing);
  std::string text;
  for (const Copy &copy : analysis->copies())
    text += detail::concat({text.empty() ? "" : "; ", label(copy.op()),
                            copy.placement == Placement::Copied ? " copies " : " allocates ",
                            copy.value.name(), ": ", nameOf(copy.reason),
                            copy.read ? " at " + label(copy.read.op()) : ""});
  return text;
}

inline std::string decisionsOn(const std::string &ops, const std::string &others = "",
                               const Options &options = {}) {
  return decisionsOn(parsed(inF(ops, others)), options);
}

inline const std::string kAllInPlace;

inline constexpr BoundaryLayout kIdentity = BoundaryLayout::Identity;

/// The same where the arguments are contiguous, so that their layout forces no copy.
inline std::string decisionsOnContiguous(const std::string &ops, const std::string &others = "") {
  return decisionsOn(ops, others, {.boundary = kIdentity});
}

/// `%w`: `value` with one element changed, which is then read.
inline std::string writing(const std::string &value, const std::string &type = "!t") {
  return " %w = tensor.insert %x into " + value + "[%i] : " + type +
         " %seen = tensor.extract %w[%c0] : " + type + " ";
}

/// `%v`: an element of `value`.
inline std::string reading(const std::string &value, const std::string &type = "!t") {
  return " %v = tensor.extract " + value + "[%c1] : " + type + " ";
}

} // namespace bufinfer::test
