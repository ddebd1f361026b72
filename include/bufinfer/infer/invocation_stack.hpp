// The invocation stack, and the observer that can watch the engine work through it.
#pragma once

#include "bufinfer/support/vector.hpp"
#include "bufinfer/types/type.hpp"

#include <algorithm>

namespace bufinfer {

/// The values whose type is being computed: the queried value at the bottom, and above each value
/// the input that it waits for. An iter_arg waits for its yielded value, which usually waits for
/// the iter_arg; meeting a value that is still open is how the engine sees a cycle.
///
/// The stack lives on the heap, so its depth is bounded by memory alone.
template <class Value> class InvocationStack {
public:
  struct Frame {
    Value value;
    std::uint32_t member;    ///< The value's place among those that have no final type yet.
    std::uint32_t nextInput; ///< How many of its inputs have been visited.
  };

  bool empty() const { return frames.empty(); }
  std::size_t size() const { return frames.size(); }
  /// The value at `depth`; the queried value is at 0.
  Value operator[](std::size_t depth) const { return frames[depth].value; }
  Value top() const { return frames.back().value; }
  /// A scan, for observers. The engine's own test takes constant time: it marks its memo.
  bool contains(Value value) const {
    return detail::anyOf(frames, [&](const Frame &f) { return f.value == value; });
  }

  void push(Value value, std::uint32_t member) { frames.push_back({value, member, 0}); }
  void pop() { frames.pop_back(); }
  Frame &topFrame() { return frames.back(); }

private:
  detail::Vector<Frame> frames;
};

/// The observer that watches nothing and costs nothing. Derive from it and define the events that
/// you want. An observer must not call the engine.
struct NoObserver {
  /// `stack.top()` was just pushed.
  template <class Value> void onPush(const InvocationStack<Value> & /*stack*/) {}
  /// `stack.top()` is about to be popped. On a cycle, its type comes later.
  template <class Value> void onPop(const InvocationStack<Value> & /*stack*/) {}
  /// `stack.top()` needs `input`, whose type is still being computed.
  template <class Value> void onCycle(const InvocationStack<Value> & /*stack*/, Value /*input*/) {}
  /// A cycle of `size` values is whole, and solving it starts, or starts again.
  void onSolve(std::size_t /*size*/) {}
  /// Nothing flows into a loop-carried value, so it will start from the unknown type.
  template <class Value> void onSeed(Value /*head*/) {}
  /// A value on a cycle that is not loop-carried was recomputed. Its type is not final yet.
  template <class Value> void onAssume(Value /*value*/, MemRefType /*type*/) {}
  /// A loop-carried value changed in `round` of its cycle, counted from 1. `from` is null at first.
  template <class Value>
  void onWiden(Value /*head*/, unsigned /*round*/, MemRefType /*from*/, MemRefType /*to*/) {}
  /// `value` has its final type, which is null if it failed.
  template <class Value> void onResolve(Value /*value*/, MemRefType /*type*/) {}
};

} // namespace bufinfer
