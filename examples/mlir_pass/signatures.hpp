// Which functions are bufferized, who calls them, and what is known of their arguments and results.
#pragma once

#include "call_graph.hpp"
#include "program.hpp"

namespace bufinfer_mlir {

class Signatures {
public:
  Signatures(Program &into, bufinfer::Describer &describer)
      : program(into), options(into.options), out(describer) {}

  /// Whether its tensors become buffers. So do none, if it has none.
  bool isBufferized(mlir::FunctionOpInterface function) {
    if (!hasTensors(function))
      return true;
    return options.bufferizeFunctionBoundaries && function != program.root &&
           options.isOpAllowed(function) &&
           mlir::isa<mlir::func::FuncOp, mlir::bufferization::BufferizableOpInterface>(*function);
  }

  static bool hasTensors(mlir::FunctionOpInterface function) {
    const auto isTensor = llvm::IsaPred<mlir::TensorType, mlir::bufferization::TensorLikeType>;
    return llvm::any_of(function.getArgumentTypes(), isTensor) ||
           llvm::any_of(function.getResultTypes(), isTensor);
  }

  /// The described function that `name` means at `user`, if that is bufferized; otherwise null.
  mlir::FunctionOpInterface find(mlir::Operation *user, mlir::SymbolRefAttr name) {
    auto function = mlir::dyn_cast_or_null<mlir::FunctionOpInterface>(
        name ? symbolTables.lookupNearestSymbolFrom(user, name) : nullptr);
    return function && program.root->isAncestor(function) && isBufferized(function) ? function
                                                                                    : nullptr;
  }

  /// Begins the function in the description, and lists its parameters and results.
  void begin(mlir::FunctionOpInterface function, bool keepsTensors) {
    auto symbol = mlir::dyn_cast<mlir::SymbolOpInterface>(*function);
    const bool isPrivate = symbol && symbol.isPrivate() && function != program.root;
    const bool skipsAnalysis =
        symbol && llvm::is_contained(options.noAnalysisFuncFilter, symbol.getName());
    out.beginFunction(function.getOperation(),
                      {.isPrivate = isPrivate,
                       .isAddressTaken = isPrivate && isAddressTaken(function),
                       .keepsTensors = keepsTensors,
                       .copiesBeforeWrite = options.copyBeforeWrite || skipsAnalysis});
    for (const auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
      if (const bufinfer::Type described = program.describedType(type))
        out.parameter(
            function.isExternal() ? Token() : program.numberOf(function.getArgument(i)), described,
            keepsTensors ? bufinfer::ParameterFacts() : factsOf(function, i, described), i);
    for (const auto [i, type] : llvm::enumerate(function.getResultTypes()))
      if (const bufinfer::Type described = program.describedType(type); described && !keepsTensors)
        out.functionResult(described, {}, i,
                           options.inferFunctionResultLayout && !function.isExternal()
                               ? bufinfer::CustomRule()
                               : convertedType(function, type));
  }

private:
  bool isAddressTaken(mlir::FunctionOpInterface function) {
    if (function.isExternal())
      return false;
    const auto *known = callGraph.find(function, function.getNameAttr());
    return !known || known->escapes;
  }

  bufinfer::ParameterFacts factsOf(mlir::FunctionOpInterface function, unsigned i,
                                   bufinfer::Type type) {
    using bufinfer::DeclaredAccess;
    using Dialect = mlir::bufferization::BufferizationDialect;
    bufinfer::ParameterFacts facts;
    if (const mlir::DictionaryAttr attributes = function.getArgAttrDict(i)) {
      if (const auto writable = attributes.getAs<mlir::BoolAttr>(Dialect::kWritableAttrName))
        facts.writable = writable.getValue();
      if (const auto access = attributes.getAs<mlir::StringAttr>(Dialect::kBufferAccessAttrName))
        facts.access = llvm::StringSwitch<DeclaredAccess>(access.getValue())
                           .Case("none", DeclaredAccess::None)
                           .Case("read", DeclaredAccess::Read)
                           .Case("write", DeclaredAccess::Write)
                           .Default(DeclaredAccess::ReadWrite);
      if (type.isTensor())
        facts.type = mlir_adaptor::statedLayoutRule(program.types, function, i);
    }
    if (!facts.type)
      facts.type = convertedType(function, function.getArgumentTypes()[i]);
    return facts;
  }

  /// What the options' callback makes of a tensor. Empty where the planner's boundary mode agrees
  /// with it, which under `Infer` leaves the planner free to do better.
  bufinfer::CustomRule convertedType(mlir::FunctionOpInterface function, mlir::Type type) {
    const auto tensor = mlir::dyn_cast<mlir::TensorType>(type);
    const auto space = tensor ? options.defaultMemorySpaceFn(tensor) : std::nullopt;
    if (!space)
      return {};
    const mlir::Type theirs = options.functionArgTypeConverterFn(
        mlir::cast<mlir::bufferization::TensorLikeType>(type), *space,
        mlir::dyn_cast<mlir::func::FuncOp>(*function), options);
    const bufinfer::MemRefType converted = program.types.fromMlir(theirs).asMemRef();
    const auto byMode =
        options.inferFunctionResultLayout ? bufinfer::fullyDynamicLayout : bufinfer::identityLayout;
    if (converted == byMode(program.types.context(), program.describedType(type).asTensor(),
                            program.types.fromMlir(*space)))
      return {};
    return [converted](const bufinfer::CustomInputs &) { return converted; };
  }

  Program &program;
  const Options &options;
  bufinfer::Describer &out;
  mlir::SymbolTableCollection symbolTables;
  mlir_adaptor::CallGraph callGraph;
};

} // namespace bufinfer_mlir
