// An observer that writes down, line by line, how the engine works through its invocation stack.
#pragma once

#include "bufinfer/infer/adaptor.hpp"
#include "bufinfer/infer/invocation_stack.hpp"

#include <string>
#include <utility>

namespace bufinfer {

///     Engine engine(adaptor, {}, KeepCommonStrides(), Tracer(adaptor));
///     engine.getBufferType(value);
///     std::string trace = engine.observer().take();
template <class Adaptor> class Tracer : public NoObserver {
  using Value = Adaptor::Value;
  using Stack = InvocationStack<Value>;

public:
  /// The adaptor gives the values' names.
  explicit Tracer(Adaptor host) : adaptor(std::move(host)) {}

  /// The lines written since the last call.
  std::string take() { return detail::exchange(text, {}); }

  BUFINFER_APART void onPush(const Stack &stack) {
    depth = stack.size() - 1;
    line({"push ", name(stack.top())});
  }
  BUFINFER_APART void onPop(const Stack &stack) {
    depth = stack.size() - 1;
    line({"pop ", name(stack.top())});
    justPopped = true;
  }
  BUFINFER_APART void onCycle(const Stack &stack, Value input) {
    depth = stack.size();
    line({"cycle: ", name(stack.top()), " needs ", name(input), ", which is still open"});
  }
  BUFINFER_APART void onSolve(std::size_t size) {
    line({"solve a cycle of ", size, size == 1 ? " value" : " values"});
  }
  BUFINFER_APART void onSeed(Value head) { line({"nothing flows into ", name(head)}); }
  BUFINFER_APART void onAssume(Value value, MemRefType type) {
    if (type)
      line({"  so ", name(value), " is ", type});
  }
  BUFINFER_APART void onWiden(Value head, unsigned round, MemRefType from, MemRefType to) {
    line({"round ", round, ": ", name(head), from ? " widens to " : " starts as ", to});
  }
  BUFINFER_APART void onResolve(Value value, MemRefType type) {
    if (!justPopped)
      line({"final ", name(value)});
    text.pop_back();
    text += " : " + (type ? type.str() : "error") + '\n';
    justPopped = false;
  }

private:
  /// Past this depth a number stands for the indentation, which keeps the output linear.
  static constexpr std::size_t kMaxIndent = 16;

  std::string name(Value value) { return detail::nameOf(adaptor, value); }

  void line(std::initializer_list<detail::Piece> pieces) {
    text.append(2 * std::min(depth, kMaxIndent), ' ');
    if (depth > kMaxIndent)
      text += detail::concat({"[", depth, "] "});
    text += detail::concat(pieces) + '\n';
    justPopped = false;
  }

  Adaptor adaptor;
  std::string text;
  std::size_t depth = 0;
  bool justPopped = false;
};

} // namespace bufinfer
