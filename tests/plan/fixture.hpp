// Writes a description as a few lines of IR, with names in place of tokens.
#pragma once

#include "bufinfer/plan/plan.hpp"
#include "harness/catch.hpp"

#include <map>

namespace bufinfer::test {

/// An op goes by the name of its first result. One without results goes by its text, such as
/// `read %t`. The line of an op is its position in the program, from 1.
struct Described {
  using Name = const std::string &;
  using Names = const std::vector<std::string> &;
  using Body = const std::function<void()> &;

  struct Parameter {
    std::string name;
    Type type;
    ParameterFacts facts{};
  };

  Context context;
  const Type f32 = context.f32();
  const Type vec = context.tensor({8}, f32);
  const Type half = context.tensor({4}, f32);
  const Type matrix = context.tensor({8, 8}, f32);
  const Type buffer = context.memref({8}, f32);
  Describer describer{
      context,
      {.valueName = [this](Token value) { return names[value.number()]; },
       .opName = [this](Token op) { return ops[op.number()].mnemonic; },
       .opLocation = [this](Token op) { return Location{"test", ops[op.number()].line, 1}; }}};

  Token token(Name name) {
    const auto [at, isNew] = tokens.emplace(name, names.size());
    if (isNew)
      names.push_back(name);
    return at->second;
  }
  Term at(Name symbol, std::int64_t plus = 0) { return Term::of(token(symbol), plus); }

  /// Ends the description, at the first call.
  const Result<Description> &finished() {
    if (!done)
      done = describer.finish();
    return *done;
  }
  const Description &description() {
    INFO(finished().error().message);
    REQUIRE(finished());
    return *finished();
  }

  // Structure.

  /// Without a body, it is a declaration.
  void function(Name name, const std::vector<Parameter> &parameters, Span<Type> results,
                Body body = {}, FunctionFacts facts = {}) {
    describer.beginFunction(token(name), facts);
    for (const Parameter &parameter : parameters)
      describer.parameter(define(parameter.name, parameter.type), parameter.type, parameter.facts);
    for (const Type type : results)
      describer.functionResult(type);
    if (body) {
      describer.beginBody();
      body();
    }
    describer.endFunction();
  }

  /// An op that reads its operands and has new results, unless the caller states more.
  OpDescriber &op(Name mnemonic, Names operands, const std::vector<Parameter> &results = {}) {
    std::string name = mnemonic;
    for (Name operand : operands)
      name += " " + operand;
    if (!results.empty())
      name = results[0].name;
    while (ops.contains(token(name).number()))
      name += "'";
    ops[token(name).number()] = {mnemonic, detail::count(ops) + 1};
    OpDescriber &made = describer.op(token(name));
    for (Name operand : operands)
      made.operand(token(operand));
    for (const Parameter &result : results)
      made.result(define(result.name, result.type), result.type);
    return made;
  }

  void region(Runs runs, Body body) {
    describer.beginRegion(runs);
    body();
    describer.endRegion();
  }
  void argument(Name name, Type type) { describer.argument(define(name, type), type); }
  void block(Name name) { describer.beginBlock(token(name)); }
  void symbol(Name name) { describer.symbol(token(name)); }

  // Ops on tensors.

  void fresh(Name result, Type type) { op("fresh", {}, {{result, type}}); }
  void empty(Name result, Type type) { op("empty", {}, {{result, type}}).undefined(0); }
  void constant(Name result, Type type) { op("constant", {}, {{result, type}}).readOnly(0); }
  void read(Name value) { op("read", {value}); }
  /// Overwrites all of `dest`.
  void fill(Name result, Name dest) {
    op("fill", {dest}, {{result, types[dest]}}).write(0, 0, Contents::Overwritten);
  }
  /// Writes one element of `dest`.
  void update(Name result, Name dest) {
    op("update", {dest}, {{result, types[dest]}}).write(0, 0, Contents::Kept);
  }
  /// Overwrites `dest`, which is operand 1, with an elementwise function of `input`.
  void map(Name result, Name input, Name dest) {
    OpDescriber &made = op("map", {input, dest}, {{result, types[dest]}});
    made.readElementwise(0);
    made.write(1, 0, Contents::Overwritten);
  }
  void slice(Name result, Name source, Span<Axis> window, Type type = {}) {
    Dims shape;
    for (const Axis &axis : window)
      shape.push_back(axis.size.inType());
    op("slice", {source}, {{result, type ? type : context.tensor(shape, f32)}}).slice(0, 0, window);
  }
  void reshape(Name result, Name source, Ints shape) {
    op("reshape", {source}, {{result, context.tensor(shape, f32)}}).reshape(0, 0);
  }
  void insert(Name result, Name source, Name dest, Span<Axis> window) {
    op("insert", {source, dest}, {{result, types[dest]}}).insert(0, 1, 0, window);
  }

  // Control flow.

  void returns(Names values = {}) { op("return", values).returns(); }
  void call(Name callee, Names operands, const std::vector<Parameter> &results = {}) {
    op("call", operands, results).call(token(callee));
  }
  void yield(Name value, Name target) { op("yield", {value}).flow(0, token(target)); }

  /// Each side ends with `yield(value, result)`.
  void branch(Name result, Type type, Body then, Body otherwise) {
    op("if", {}, {{result, type}});
    region(Runs::Once, then);
    region(Runs::Once, otherwise);
  }

  /// The body ends with `yield(value, iterArg)`. Its counter is `i`, followed by `iterArg`.
  void loop(Name result, Name iterArg, Name init, Body body, std::int64_t step = 1) {
    OpDescriber &made = op("for", {init}, {{result, types[init]}});
    made.flow(0, token(iterArg));
    made.loopResult(0, token(iterArg));
    counted(Runs::Repeatedly, iterArg, types[init], step, body);
  }

  /// The body ends with `publish`. Its counter is `i`, followed by `shared`.
  void forall(Name result, Name shared, Name init, Body body, std::int64_t step = 1) {
    op("forall", {init}, {{result, types[init]}}).sharedOutput(0, token(shared), 0);
    counted(Runs::InParallel, shared, types[init], step, body);
  }
  void publish(Name source, Name shared, Span<Axis> window) {
    op("publish", {source, shared}).insert(0, 1, kNone, window);
  }

  // The ids that a plan's tables go by.

  planning::ValueId valueId(Name value) {
    const planning::ValueId id = description().tables().valueByToken.lookup(token(value));
    REQUIRE(id);
    return id;
  }
  planning::OpId opId(Name name) {
    const planning::OpId id = description().tables().opByToken.lookup(token(name));
    REQUIRE(id);
    return id;
  }
  planning::UseId useId(Name name, std::uint32_t operand) {
    return description().tables()[opId(name)].uses[operand];
  }

private:
  struct OpInfo {
    std::string mnemonic;
    std::uint32_t line = 0;
  };

  Token define(Name name, Type type) {
    types[name] = type;
    return token(name);
  }

  void counted(Runs runs, Name carried, Type type, std::int64_t step, Body body) {
    region(runs, [&] {
      argument(carried, type);
      describer.counter(token("i" + carried), step);
      body();
    });
  }

  std::map<std::string, std::size_t> tokens;
  std::vector<std::string> names;
  std::map<std::string, Type> types;
  std::map<std::uint64_t, OpInfo> ops;
  std::optional<Result<Description>> done;
};

/// A plan in which all runs in place, and nothing has a type.
inline detail::Shared<planning::Outcome> allInPlace(const Description &description) {
  auto outcome = detail::makeShared<planning::Outcome>();
  outcome->description = description;
  const planning::Tables &tables = description.tables();
  outcome->choices.uses.reset(tables.uses.size());
  outcome->choices.values.reset(tables.values.size());
  outcome->types.uses.reset(tables.uses.size());
  outcome->types.values.reset(tables.values.size());
  return outcome;
}

/// A plan that a test makes up, by editing the one that has all in place.
struct MadeUpPlan : Described {
  planning::UseChoice &choice(Name name, std::uint32_t operand) {
    return edited().choices.uses.edit(useId(name, operand));
  }
  planning::ValueChoice &choice(Name value) { return edited().choices.values.edit(valueId(value)); }
  void place(Name name, std::uint32_t operand, Placement placement) {
    choice(name, operand).placement = placement;
  }
  void copy(Name name, std::uint32_t operand) { place(name, operand, Placement::Copied); }
  void setType(Name value, MemRefType type) { edited().types.values[valueId(value)] = type; }

  /// All of `base`, or a window of it that has the type `half`.
  planning::HomeId homeIn(Name base, std::vector<Axis> window = {}) {
    planning::Choices &choices = edited().choices;
    const planning::List<HomeStep> steps{choices.stepPool.size(), window.empty() ? 0U : 1U};
    if (!window.empty())
      choices.stepPool.push_back(
          {.window = windows.emplace_back(std::move(window)), .tensor = half.asTensor()});
    return choices.homes.add({.base = valueId(base), .steps = steps});
  }

  planning::Outcome &edited() {
    if (!outcome)
      outcome = allInPlace(description());
    return *outcome;
  }
  Plan plan() {
    edited();
    return Plan(outcome);
  }

private:
  detail::Shared<planning::Outcome> outcome;
  std::vector<std::vector<Axis>> windows;
};

} // namespace bufinfer::test
