// Turns a rule's fault into a diagnostic. For a conflict of memory spaces it finds both origins.
#pragma once

#include "bufinfer/infer/evaluator.hpp"
#include "bufinfer/infer/shortest_chains.hpp"
#include "bufinfer/infer/value_map.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer::detail {

inline constexpr const char *kNoSpaceMessage = "could not infer memory space";

inline std::string describeSpace(Attribute space) {
  if (!space)
    return "the plain memory space";
  return space.is(Kind::Int) ? concat({"memory space ", space.integer()})
                             : concat({"memory space ", space});
}

template <class Adaptor> class FaultReporter {
  using Value = Adaptor::Value;

public:
  /// `typeOf` gives the type that a value has so far, or null.
  template <class Join, class TypeOf>
  Diagnostic report(Evaluator<Adaptor, Join> &evaluator, Value value, const RuleRecord &rule,
                    const RulePool<Value> &pool, Fault fault, const TypeOf &typeOf) {
    Adaptor &adaptor = evaluator.adaptor;
    if (fault == Fault::Custom) {
      (void)evaluator.evaluate(value, rule, pool);
      Diagnostic error = evaluator.customError();
      if (error.location.line == 0)
        error.location = locationOf(adaptor, value);
      return error;
    }
    Diagnostic error{locationOf(adaptor, value), message(adaptor, value, rule, fault)};
    if (fault != Fault::SpaceConflict)
      return error;
    MemRefType first;
    for (std::uint32_t i = rule.firstInput; i < rule.firstInput + rule.numInputs; ++i) {
      const MemRefType type = pool.inputTypes[i];
      if (!type || (first && first.space() == type.space()))
        continue;
      const Value origin = spaceOrigin(adaptor, pool.inputs[i].value, type.space(), typeOf);
      error.notes.push_back(
          {locationOf(adaptor, origin),
           concat({nameOf(adaptor, origin), " is in ", describeSpace(type.space())})});
      if (first)
        break;
      first = type;
    }
    return error;
  }

  void clear() { *this = {}; }

private:
  static std::string message(Adaptor &adaptor, Value value, const RuleRecord &rule, Fault fault) {
    const std::string name = nameOf(adaptor, value);
    switch (fault) {
    case Fault::NoSpace:
      return kNoSpaceMessage;
    case Fault::SpaceConflict:
    case Fault::Invalid:
      return rule.message() ? rule.message() : "invalid rule";
    case Fault::BadJoin:
      return concat({"the join gives ", name, " another shape, element type or memory space"});
    case Fault::Headless:
      return concat({name, " depends on a cycle that has no loop-carried value"});
    case Fault::Unsettled:
      return concat({"the type of ", name, " does not settle: the join changed it ",
                     limits::kWidenings, " times"});
    default:
      return concat({"the type rule of ", name, " does not fit its type ",
                     Type(adaptor.typeOf(value)), " or the types of its inputs"});
    }
  }

  std::uint32_t nodeOf(Adaptor &adaptor, Value value) {
    std::uint32_t &number = numbers.at(adaptor, value);
    if (number == 0) {
      values.push_back(value);
      chains.addNode();
      number = count(values);
    }
    return number - 1;
  }

  /// The nearest value that has `space` from none of its inputs. Searches share their work, so
  /// many conflicts at the end of one long chain take linear time.
  template <class TypeOf>
  Value spaceOrigin(Adaptor &adaptor, Value start, Attribute space, const TypeOf &typeOf) {
    RulePool<Value> pool;
    const std::uint32_t known = count(values);
    const std::uint32_t first = nodeOf(adaptor, start);
    for (std::uint32_t node = known; node < values.size(); ++node) {
      RuleRecord rule;
      describe(adaptor, values[node], rule, pool);
      std::uint32_t inherited = 0;
      for (const Input<Value> &input : pool.inputsOf(rule)) {
        if (const MemRefType type = typeOf(input.value); type && type.space() == space) {
          chains.connect(node, nodeOf(adaptor, input.value));
          ++inherited;
        }
      }
      if (inherited == 0 || (rule.defaultOnConflict && inherited < rule.numInputs))
        chains.endAt(node);
      else if (rule.kind == RuleKind::LoopCarried)
        chains.endAtIfNoOther(node);
      pool.release(rule);
    }
    chains.solve();
    return values[chains[first].end];
  }

  ValueMap<Adaptor, std::uint32_t> numbers; ///< Places in `values`, counted from 1.
  Vector<Value> values;
  ShortestChains chains; ///< One node per value.
};

} // namespace bufinfer::detail
