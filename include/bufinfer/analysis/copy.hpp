// An operand of the mini-IR that does not run in place, or a result that is saved, and why.
#pragma once

#include "bufinfer/ir/decisions.hpp"

namespace bufinfer {

struct Copy {
  Use operand; ///< Null for a result that is saved.
  Placement placement = Placement::Copied;
  CopyReason reason = CopyReason::LaterRead;
  Use read{};    ///< The other side of the conflict, where that is an operand.
  Value value{}; ///< The operand's value, or the result.
  Op writer{};   ///< For a result that is saved: the op that overwrites its memory.
  Value home{};  ///< The value in whose buffer the new one lives. Null if it is allocated.

  /// The op that the copy goes before, or after.
  Op op() const { return operand ? operand.op() : value.definingOp(); }

  /// The reason in words.
  std::string_view why() const { return wordsFor(reason); }

  /// The other side of the conflict as a note, if there is one.
  std::vector<Note> notes() const {
    if (writer)
      return {{writer.location(), detail::concat({"'", writer.name(), "' overwrites it"})}};
    if (!read)
      return {};
    return {{read.op().location(),
             detail::describeRead(read.op().name(), read.value().name(), read == operand)}};
  }
};

/// A list that owns its entries, so that it may outlive the analysis that it came from.
class Copies {
public:
  explicit Copies(std::shared_ptr<const std::vector<Copy>> list) : held(std::move(list)) {}

  const Copy *data() const { return held->data(); }
  const Copy *begin() const { return data(); }
  const Copy *end() const { return data() + size(); }
  std::size_t size() const { return held->size(); }
  bool empty() const { return held->empty(); }
  const Copy &operator[](std::size_t i) const { return (*held)[i]; }
  const Copy &front() const { return held->front(); }
  const Copy &back() const { return held->back(); }

private:
  std::shared_ptr<const std::vector<Copy>> held;
};

} // namespace bufinfer
