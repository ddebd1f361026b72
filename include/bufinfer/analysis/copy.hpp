// A new buffer that the plan of a module calls for, and why.
#pragma once

#include "bufinfer/ir/decisions.hpp"
#include "bufinfer/plan/lifetimes/sizes.hpp"

namespace bufinfer {

/// An operand that does not run in place, or a result that is saved or has a home.
struct Copy {
  Use operand; ///< Null for a result.
  Placement placement = Placement::Copied;
  CopyReason reason = CopyReason::LaterRead;
  Use read{};    ///< The other side of the conflict, where that is an operand.
  Value value{}; ///< The operand's value, or the result.
  Op writer{};   ///< For a result that is saved: the op that overwrites its memory.
  /// The value in whose buffer the new one lives, if it is not allocated. Then `movedFor` is the op
  /// that needs the contents there, or that reads that value for the last time.
  Value home{};
  Op movedFor{};
  MoveReason moveReason = MoveReason::EndsThere;
  /// The contents are one element repeated, so the new buffer is filled and nothing is read.
  bool isRefill = false;

  /// The op that the new buffer goes before, or after.
  Op op() const { return operand ? operand.op() : value.definingOp(); }
  /// The size of the new buffer; `kDynamic` if it is unknown.
  std::int64_t bytes() const { return planning::lifetimes::bufferBytes(value.type(), {}); }

  /// The reason in words.
  std::string_view why() const { return wordsFor(reason); }

  /// The other side of the conflict, and the home, as far as there are such.
  std::vector<Note> notes() const {
    std::vector<Note> all;
    if (writer)
      all.push_back({writer.location(), detail::concat({"'", writer.name(), "' overwrites it"})});
    if (read)
      all.push_back({read.op().location(),
                     detail::describeRead(read.op().name(), read.value().name(), read == operand)});
    if (home)
      all.push_back({movedFor.location(),
                     detail::describeHome("it", home.name(), movedFor.name(), moveReason)});
    return all;
  }
};

/// A list that owns its entries, so that it may outlive the analysis that it came from.
class Copies {
public:
  explicit Copies(detail::Shared<const detail::Vector<Copy>> list) : held(std::move(list)) {}

  const Copy *data() const { return held->data(); }
  const Copy *begin() const { return data(); }
  const Copy *end() const { return data() + size(); }
  std::size_t size() const { return held->size(); }
  bool empty() const { return held->empty(); }
  const Copy &operator[](std::size_t i) const { return (*held)[i]; }
  const Copy &front() const { return (*held)[0]; }
  const Copy &back() const { return held->back(); }

private:
  detail::Shared<const detail::Vector<Copy>> held;
};

} // namespace bufinfer
