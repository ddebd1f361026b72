// Turns a rule's fault into a diagnostic. For a conflict of memory spaces it finds both origins.
#pragma once

#include "bufinfer/infer/evaluator.hpp"
#include "bufinfer/infer/value_map.hpp"

namespace bufinfer::detail {

inline std::string describeSpace(Attribute space) {
  if (!space)
    return "the plain memory space";
  return "memory space " + (space.is(Kind::Int) ? std::to_string(space.integer()) : space.str());
}

template <class Adaptor> class FaultReporter {
  using Value = typename Adaptor::Value;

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

  void clear() { origins.clear(); }

private:
  static std::string message(Adaptor &adaptor, Value value, const RuleRecord &rule, Fault fault) {
    const std::string name = nameOf(adaptor, value);
    switch (fault) {
    case Fault::NoSpace:
      return "could not infer memory space";
    case Fault::SpaceConflict:
    case Fault::Invalid:
      return rule.message ? rule.message : "invalid rule";
    case Fault::BadJoin:
      return "the join gives " + name + " another shape, element type or memory space";
    case Fault::Headless:
      return name + " depends on itself, but not through a loop-carried value";
    case Fault::Unsettled:
      return concat({"the type of ", name, " does not settle: the join changed it ",
                     limits::kWidenings, " times"});
    default:
      return concat({"the type rule of ", name, " does not fit its type ",
                     Type(adaptor.typeOf(value)), " or the types of its inputs"});
    }
  }

  struct Origin {
    Value value{};
    std::uint32_t search = 0; ///< The last search that came by.
    bool known = false;
  };

  /// Searches depth first for a value that has `space` from none of its inputs. The path remembers
  /// the answer, so many conflicts at the end of one long chain take linear time.
  template <class TypeOf>
  Value spaceOrigin(Adaptor &adaptor, Value start, Attribute space, const TypeOf &typeOf) {
    struct Step {
      Value value;
      RuleRecord rule{};
      std::uint32_t next = 0;
      bool inherits = false;
    };
    RulePool<Value> pool;
    std::vector<Step> path;
    const auto enter = [&](Value value) {
      origins.at(adaptor, value).search = searches;
      describe(adaptor, value, path.emplace_back(Step{value}).rule, pool);
    };
    ++searches;
    Value found = start;
    for (enter(start); !path.empty();) {
      Step &step = path.back();
      if (const Origin origin = origins.at(adaptor, step.value); origin.known) {
        found = origin.value;
        break;
      }
      if (step.next < step.rule.numInputs) {
        const Value input = pool.inputs[step.rule.firstInput + step.next++].value;
        if (const MemRefType type = typeOf(input); type && type.space() == space) {
          step.inherits = true;
          if (origins.at(adaptor, input).search != searches)
            enter(input);
        }
      } else if (step.inherits) {
        path.pop_back();
      } else {
        found = step.value;
        break;
      }
    }
    for (const Step &step : path)
      origins.at(adaptor, step.value) = {found, searches, true};
    return found;
  }

  ValueMap<Adaptor, Origin> origins;
  std::uint32_t searches = 0;
};

} // namespace bufinfer::detail
