// The fixture of the checker's tests: a made-up plan, and the checker's verdict on it.
#pragma once

#include "bufinfer/plan/check/check.hpp"
#include "plan/fixture.hpp"

namespace bufinfer::test {

struct Checked : MadeUpPlan {
  /// `right`, or the lines and texts of the error and of its note.
  std::string verdict(const CheckOptions &options = {}) {
    const Status status = checkPlan(plan(), options);
    if (status)
      return "right";
    const Diagnostic &error = status.error();
    const std::string_view opening = "the plan is wrong: ";
    REQUIRE(error.message.starts_with(opening));
    std::string text =
        detail::concat({error.location.line, ": ", error.message.substr(opening.size())});
    for (const Note &note : error.notes)
      text += detail::concat({"; ", note.location.line, ": ", note.message});
    return text;
  }
  bool isRight() { return verdict() == "right"; }

  /// A function of the tensor `%t` and the buffer `%m`.
  void body(Body ops) {
    function("main", {{"%t", vec}, {"%m", buffer}}, {}, [&] {
      ops();
      returns();
    });
  }
};

} // namespace bufinfer::test
