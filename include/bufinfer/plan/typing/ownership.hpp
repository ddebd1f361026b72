// Whether a function is certain to own the buffer that a tensor lies in, so that no deallocation
// pass will clone it when it is returned.
#pragma once

#include "bufinfer/plan/choices.hpp"

namespace bufinfer::planning {

class Ownership {
public:
  /// If `callsMayLend`, a call may give a buffer that its caller does not own.
  Ownership(const Tables &described, const Choices &decided, bool callsMayLend)
      : tables(described), choices(decided), ownsCallResults(!callsMayLend) {}

  BUFINFER_APART bool isOwned(ValueId value) {
    chain.clear();
    Answer found = answers.lookup(value);
    while (found == Answer::None) {
      answers[chain.push_back(value)] = Answer::No; // In case it leads back to itself.
      value = holderOf(value);
      if (value)
        found = answers.lookup(value);
      else
        found = isNew(chain.back()) ? Answer::Yes : Answer::No;
    }
    for (const ValueId link : chain)
      answers[link] = found;
    return found == Answer::Yes;
  }

private:
  enum class Answer : std::uint8_t { None, Yes, No };

  /// The operand whose buffer a value is, or is a part of. Null if it has none.
  UseId sourceOf(ValueId id) const {
    const Origin origin = tables[id].origin;
    return origin == Origin::Operand || origin == Origin::SharedResult
               ? tables[id].source
               : choices.values[id].forwarded;
  }

  /// The value in whose buffer `id` is certain to lie, or null.
  ValueId holderOf(ValueId id) const {
    if (choices.values[id].savedFrom || choices.values[id].allocatedBefore)
      return {};
    const UseId use = sourceOf(id);
    if (const HomeId home = use ? choices.uses[use].home : choices.values[id].home)
      return choices.homes[home].base;
    return use && choices.uses[use].placement == Placement::InPlace ? tables[use].value : ValueId();
  }

  /// For a value that lies in no other.
  bool isNew(ValueId id) const {
    const Value &value = tables[id];
    return value.isTensor() && (choices.values[id].savedFrom || sourceOf(id) ||
                                (value.origin == Origin::Fresh && value.writable) ||
                                (value.origin == Origin::Call && ownsCallResults));
  }

  const Tables &tables;
  const Choices &choices;
  bool ownsCallResults;
  SparseTable<ValueId, Answer> answers;
  Vector<ValueId> chain;
};

} // namespace bufinfer::planning
