// The buffers and flags of one call of a toy function, and the steps of a plan of lifetimes that
// allocate and free them.
#pragma once

#include "memory.hpp"

#include <tuple>

namespace toy {

using bufinfer::Ref;

/// What is passed to a block or yielded from it: a buffer, or a flag that tells who owns one.
struct Slot {
  Buffer buffer{};
  bool flag = false;
};
using Slots = std::vector<Slot>;

class Frame {
public:
  explicit Frame(Memory &machine) : memory(machine) { slot(Ref::constant(true)).flag = true; }

  Slot &slot(const Ref &ref) { return slots[{ref.kind, ref.index, ref.token.number()}]; }
  Buffer &operator[](const Ref &ref) { return slot(ref).buffer; }

  /// Takes the extra values off the end of `passed`.
  void receive(bufinfer::Span<bufinfer::Extra> extras, const Slots &passed) {
    for (std::size_t i = 0; i < extras.size(); ++i)
      slot({Ref::Kind::Variable, extras[i].variable}) = passed[passed.size() - extras.size() + i];
  }

  void run(bufinfer::Span<bufinfer::LifetimeStep> steps) {
    for (const bufinfer::LifetimeStep &step : steps)
      slot(step.result) = run(step);
  }

private:
  Slot run(const bufinfer::LifetimeStep &step) {
    using Kind = bufinfer::LifetimeStep::Kind;
    const Buffer &first = (*this)[step.first];
    const bool holds = slot(step.condition).flag;
    switch (step.kind) {
    case Kind::Allocate:
      return {memory.allocate(step.type)};
    case Kind::Reuse:
      return {holds ? first : memory.allocate(step.type)};
    case Kind::View:
      return {{first.allocation, step.offset / kElementBytes,
               bufinfer::StridedView::forNew(step.type)}};
    case Kind::Free:
      if (holds)
        memory.free(first);
      break;
    case Kind::Compare:
      return {.flag = first.allocation == (*this)[step.second].allocation};
    case Kind::Select:
      return slot(holds ? step.first : step.second);
    case Kind::Clone: {
      const Buffer result = holds ? first : memory.allocate(step.type);
      if (!holds)
        memory.copy(first, result);
      return {result};
    }
    }
    return {};
  }

  Memory &memory;
  std::map<std::tuple<Ref::Kind, std::uint32_t, std::uint64_t>, Slot> slots;
};

} // namespace toy
