// How the engine came to its answers on cycles. An engine keeps only final types, so that
// inference pays nothing for this; here a second one repeats the work under an observer.
#pragma once

#include "bufinfer/infer/engine.hpp"

namespace bufinfer::detail {

struct ValueHistory {
  std::uint32_t cycle = 0;     ///< Equal for the values of one cycle; 0 outside any.
  std::uint32_t widenings = 0; ///< Changes of a loop-carried value after its first type.
  MemRefType first{};          ///< On a cycle: the first type that the value had.
  bool seeded = false;         ///< Nothing flowed into it, so it took the unknown type.
};

template <class E> class History {
  using Adaptor = E::AdaptorType;
  using Value = E::Value;

public:
  explicit History(E &engine)
      : replay({&engine.adaptor()}, engine.options(), std::ref(engine.join()),
               Recorder(engine.adaptor())) {}

  ValueHistory of(Value value) {
    (void)replay.getBufferType(value);
    return replay.observer().at(value);
  }

  void clear() {
    replay.invalidate();
    replay.observer().values.clear();
  }

private:
  struct Borrowed {
    using Value = E::Value;
    Context &context() { return adaptor->context(); }
    Type typeOf(Value value) { return adaptor->typeOf(value); }
    void describe(Value value, Rule<Value> &rule) { adaptor->describe(value, rule); }
    std::size_t index(Value value)
      requires HasIndex<Adaptor>
    {
      return adaptor->index(value);
    }
    std::size_t hash(Value value)
      requires HasHash<Adaptor>
    {
      return adaptor->hash(value);
    }

    Adaptor *adaptor;
  };

  struct Recorder : NoObserver {
    explicit Recorder(Adaptor &host) : adaptor(&host) {}

    void onSolve(std::size_t size) {
      ++cycle;
      unresolved = size;
    }
    void onSeed(Value head) { member(head).seeded = true; }
    void onAssume(Value value, MemRefType type) {
      ValueHistory &history = member(value);
      history.first = history.first ? history.first : type;
    }
    void onWiden(Value head, unsigned /*round*/, MemRefType from, MemRefType to) {
      onAssume(head, to);
      at(head).widenings += from ? 1U : 0U;
    }
    void onResolve(Value value, MemRefType /*type*/) {
      if (unresolved == 0)
        return;
      --unresolved;
      member(value);
    }

    ValueHistory &at(Value value) { return values.at(*adaptor, value); }
    /// A cycle that starts again has a new number, which voids what was recorded of it.
    ValueHistory &member(Value value) {
      ValueHistory &history = at(value);
      if (history.cycle != cycle)
        history = {cycle};
      return history;
    }

    Adaptor *adaptor;
    ValueMap<Adaptor, ValueHistory> values;
    std::uint32_t cycle = 0;
    std::size_t unresolved = 0;
  };

  Engine<Borrowed, std::reference_wrapper<typename E::JoinType>, Recorder> replay;
};

} // namespace bufinfer::detail
