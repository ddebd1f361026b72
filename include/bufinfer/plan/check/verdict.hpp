// The first thing that the checker finds wrong with a plan.
#pragma once

#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning::check {

class Verdict {
public:
  using Message = std::initializer_list<detail::Piece>;

  explicit Verdict(const Tables &described) : tables(described) {}

  /// Both texts go on from the name of their op. `other` is the other side, if there is one.
  BUFINFER_APART void object(OpId op, Message message, OpId other = {}, Message note = {}) {
    if (error)
      return;
    Diagnostic made{tables.locationOf(op), "the plan is wrong: " + about(op, message)};
    if (other)
      made.notes.push_back({tables.locationOf(other), about(other, note)});
    error = detail::share(std::move(made));
  }

  std::string nameOf(UseId use) const { return tables.nameOf(tables[use].value); }

  SharedDiagnostic error;

private:
  std::string about(OpId op, Message message) const {
    return "'" + tables.nameOf(op) + "' " + detail::concat(message);
  }

  const Tables &tables;
};

} // namespace bufinfer::planning::check
