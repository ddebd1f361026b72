// The ops of each function in one line, with two clocks that tell what can run after what.
//
// The first clock is an event's place in the line. The second runs through branches that exclude
// each other in the opposite order. Apart from going round a loop, B can run after A only if it is
// later on both.
#pragma once

#include "bufinfer/plan/block_order.hpp"
#include "bufinfer/support/forest.hpp"

namespace bufinfer::planning {

using EventId = Id<struct Event>;
using LoopId = Id<struct Loop>;

struct Event {
  enum class Kind : std::uint8_t {
    Op,      ///< An op without regions.
    OpStart, ///< The events of its regions follow.
    OpEnd,
    Block,
    CycleEnd, ///< Of the loop `ended()`.
    Mark,     ///< The start of a cycle of blocks, or the start or end of a function.
  };

  // Each of these is null for an event of another kind.
  OpId op() const { return {kind <= Kind::OpEnd ? subject : kNone}; }
  BlockId block() const { return {kind == Kind::Block ? subject : kNone}; }
  LoopId ended() const { return {kind == Kind::CycleEnd ? subject : kNone}; }

  Kind kind = Kind::Mark;
  std::uint32_t subject = kNone;
  LoopId loop{}; ///< The innermost one around it.
  std::uint32_t secondClock = 0;
};

/// A time on both clocks.
struct Moment {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

/// The regions of an op that repeats them, or a cycle of blocks. Its events lie after `start` and
/// before `end`.
struct Loop {
  EventId start{0};
  EventId end{};
  OpId op{}; ///< Null for a cycle of blocks.
  LoopId parent{};
  LoopId parallel{}; ///< The innermost parallel loop, this one included.
  std::uint32_t depth = 0;
  Moment lastExit{}; ///< Of a cycle of blocks: no path leaves it later than this.
};

class Timeline {
public:
  explicit Timeline(const Tables &described)
      : tables(described), opEvents(tables.ops.size()), blockEvents(tables.blocks.size()),
        functionEvents(tables.functions.size()) {
    events.reserve(tables.ops.size() + tables.blocks.size() + tables.regions.size() +
                   (std::size_t{2} * tables.functions.size()));
    for (const FunctionId function : tables.functions.ids()) {
      const EventId start = emit({});
      if (tables[function].body)
        visit(tables[function].body);
      emit({});
      functionEvents[function] = {start, events.next()};
    }
    setSecondClock();
  }

  const Event &operator[](EventId id) const { return events[id]; }
  /// For the null id, a loop of depth 0 that holds all events.
  const Loop &operator[](LoopId id) const { return id ? loops[id] : kEverything; }
  const Loop &loopAt(EventId event) const { return (*this)[events[event].loop]; }
  Moment at(EventId event) const { return {event.index, events[event].secondClock}; }

  /// They start and end with a mark.
  IdRange<EventId> eventsOf(FunctionId function) const { return functionEvents[function]; }
  // Each of these is null for what cannot be reached.
  EventId startOf(OpId op) const { return opEvents[op].start; }
  EventId endOf(OpId op) const { return opEvents[op].end; }
  EventId startOf(BlockId block) const { return blockEvents[block]; }
  EventId eventOf(UseId use) const { return startOf(tables[use].op); }
  EventId definitionOf(ValueId id) const {
    const Value &value = tables[id];
    if (value.op)
      return endOf(value.op);
    return value.block ? startOf(value.block) : eventsOf(value.function)[0];
  }

  /// The outermost loop around `event` that starts at or after `since`, or null.
  LoopId outermostSince(EventId since, EventId event) const {
    return nesting.highest(events[event].loop, [&](LoopId l) { return loops[l].start >= since; });
  }
  /// The outermost of `loop` and those around it that ends before `event`, or null.
  LoopId outermostBefore(LoopId loop, EventId event) const {
    return nesting.highest(loop, [&](LoopId l) { return loops[l].end < event; });
  }

private:
  static constexpr Loop kEverything{};

  struct OpEvents {
    EventId start{};
    EventId end{};
  };

  /// On the second clock, the events from `begin` up to `end` lie `lead` later, modulo 2^32.
  struct Shift {
    EventId begin;
    EventId end;
    std::uint32_t lead;
  };

  /// The loop may be left at or before the event.
  struct Exit {
    LoopId loop;
    EventId event;
  };

  EventId emit(Event event) {
    event.loop = current;
    return events.add(event);
  }

  void openLoop(EventId start, OpId op) {
    const Loop &outer = (*this)[current];
    const bool isParallel = op && tables.runsOf(op) == Runs::InParallel;
    const LoopId made = loops.add({.start = start,
                                   .op = op,
                                   .parent = current,
                                   .parallel = isParallel ? loops.next() : outer.parallel,
                                   .depth = outer.depth + 1});
    if (current)
      nesting.attach(made, current);
    current = made;
  }

  /// The loop ends with the next event.
  LoopId closeLoop() {
    loops[current].end = events.next();
    return exchange(current, loops[current].parent);
  }

  void visit(RegionId region) {
    const BlockId entry = tables[region].entry;
    if (tables[entry].successors.size == 0)
      visit(entry);
    else
      visitGraph(entry);
  }

  void visit(BlockId block) {
    blockEvents[block] = emit({Event::Kind::Block, block.index});
    for (OpId op = tables[block].firstOp; op; op = tables[op].next) {
      if (tables[op].firstRegion) {
        visitRegions(op);
      } else {
        const EventId event = emit({Event::Kind::Op, op.index});
        opEvents[op] = {event, event};
      }
    }
  }

  BUFINFER_APART void visitRegions(OpId op) {
    const EventId start = emit({Event::Kind::OpStart, op.index});
    const bool repeats = tables.runsOf(op) != Runs::Once;
    if (repeats)
      openLoop(start, op);
    for (RegionId region = tables[op].firstRegion; region; region = tables[region].next)
      visit(region);
    if (repeats)
      closeLoop();
    const EventId end = emit({Event::Kind::OpEnd, op.index});
    opEvents[op] = {start, end};
    for (RegionId region = tables[op].firstRegion; region && !repeats;) {
      const EventId begin = startOf(tables[region].entry);
      region = tables[region].next;
      const EventId next = region ? startOf(tables[region].entry) : end;
      shift(begin, next, start.index + 1 + (end.index - next.index));
    }
  }

  BUFINFER_APART void visitGraph(BlockId entry) {
    using Kind = BlockOrder::Piece::Kind;
    const BlockOrder order(tables, entry, blockNodes);
    Table<BlockOrder::NodeId, std::array<IdRange<EventId>, 3>> spans(order.size());
    std::uint32_t to = events.next().index;
    for (const BlockOrder::Piece piece : order.first) {
      const EventId begin = events.next();
      if (piece.kind == Kind::CycleStart)
        openLoop(emit({}), {});
      else if (piece.kind == Kind::Block)
        visit(order.blockOf(piece.node));
      else
        emit({Event::Kind::CycleEnd, closeLoop().index});
      spans[piece.node][static_cast<std::size_t>(piece.kind)] = {begin, events.next()};
      if (order.leavesItsCycle(piece))
        exits.push_back({current, {events.size() - 1}});
    }
    for (const BlockOrder::Piece piece : order.second) {
      const IdRange<EventId> span = spans[piece.node][static_cast<std::size_t>(piece.kind)];
      shift(*span.begin(), *span.end(), to);
      to += span.size();
    }
  }

  /// On the second clock, the events from `begin` up to `end` start at `to`.
  void shift(EventId begin, EventId end, std::uint32_t to) {
    if (begin.index != to)
      shifts.push_back({begin, end, to - begin.index});
  }

  /// Shifts inside one another add up.
  void setSecondClock() {
    for (const Shift &moved : shifts) {
      events[moved.begin].secondClock += moved.lead;
      events[moved.end].secondClock -= moved.lead;
    }
    std::uint32_t lead = 0;
    for (const EventId event : events.ids()) {
      lead += events[event].secondClock;
      events[event].secondClock = event.index + lead;
    }
    // One past the exit, since a read that is due at the current event is no longer pending.
    for (const Exit &exit : exits) {
      Moment &last = loops[exit.loop].lastExit;
      last = {std::max(last.first, exit.event.index + 1),
              std::max(last.second, events[exit.event].secondClock + 1)};
    }
  }

  const Tables &tables;
  Table<EventId, Event> events;
  Table<LoopId, Loop> loops;
  detail::Forest<LoopId> nesting;
  Table<OpId, OpEvents> opEvents;
  Table<BlockId, EventId> blockEvents;
  Table<FunctionId, IdRange<EventId>> functionEvents;

  // While it is built.
  LoopId current;
  Vector<Shift> shifts;
  Vector<Exit> exits;
  SparseTable<BlockId, BlockOrder::NodeId> blockNodes;
};

} // namespace bufinfer::planning
