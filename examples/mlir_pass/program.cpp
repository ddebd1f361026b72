// How the planner's options, names and errors correspond to MLIR's.
#include "program.hpp"

#include <bufinfer/types/bufferable.hpp>

namespace bufinfer_mlir {

bufinfer::Type Program::describedType(mlir::Type type) {
  if (!mlir::isa<mlir::TensorType, mlir::BaseMemRefType>(type))
    return {};
  const bufinfer::Type converted = types.fromMlir(type);
  const bufinfer::TensorType tensor = converted.asTensor();
  return tensor && tensor.encoding() && whyNotBufferable(tensor) ? bufinfer::Type() : converted;
}

std::string Program::whyNotDescribed(mlir::TensorType type) {
  bufinfer::TensorType tensor = types.fromMlir(type).asTensor();
  if (!tensor)
    tensor = types.context().tensor(
        {}, types.context().opaqueType(llvm::to_string(type.getElementType())));
  const std::string start = "cannot bufferize '" + llvm::to_string(type) + "': ";
  // The library can only guess which element types of other dialects a memref takes.
  if (!mlir::BaseMemRefType::isValidElementType(type.getElementType()))
    return start + "a memref cannot have the element type '" + tensor.element().str() + "'";
  return whyNotBufferable(tensor).value_or(start + "its rank is above the limit of " +
                                           std::to_string(bufinfer::limits::kRank));
}

bufinfer::Naming Program::naming() {
  const auto locate = [this](mlir::Location theirs) {
    bufinfer::Location ours = mlir_adaptor::locationOf(theirs);
    if (ours.line == 0)
      ours.file = llvm::to_string(theirs);
    locations.try_emplace(ours.str(), theirs);
    return ours;
  };
  return {
      .valueName = [this](Token at) { return mlir_adaptor::nameOf(values[at.number()].value); },
      .valueLocation = [this,
                        locate](Token at) { return locate(values[at.number()].value.getLoc()); },
      .opName = [this](Token at) { return steps[at.number()].op->getName().getStringRef().str(); },
      .opLocation = [this, locate](Token at) { return locate(steps[at.number()].op->getLoc()); },
  };
}

mlir::LogicalResult Program::report(const bufinfer::Diagnostic &error) {
  const auto place = [&](const bufinfer::Location &ours) {
    const mlir::LocationAttr theirs = locations.lookup(ours.str());
    return theirs ? mlir::Location(theirs) : root->getLoc();
  };
  mlir::InFlightDiagnostic emitted = mlir::emitError(place(error.location), error.message);
  for (const bufinfer::Note &note : error.notes)
    emitted.attachNote(place(note.location)) << note.message;
  return emitted;
}

bufinfer::PlanOptions planOptionsOf(Program &program) {
  mlir_adaptor::TypeConverter &types = program.types;
  const Options &options = program.options;
  return {
      .join = options.join == Join::Dynamic ? bufinfer::PromoteToDynamic() : bufinfer::AnyJoin(),
      .defaultSpace =
          [&](bufinfer::TensorType tensor) {
            const auto space = options.defaultMemorySpaceFn(types.toMlir(tensor));
            return space ? std::optional(types.fromMlir(*space)) : std::nullopt;
          },
      .unknownType =
          [&](bufinfer::Context &, bufinfer::TensorType tensor, bufinfer::Attribute space) {
            const mlir::Type type =
                options.unknownTypeConverterFn(types.toMlir(tensor), types.toMlir(space), options);
            return types.fromMlir(type).asMemRef();
          },
      // Each type that MLIR's callback fixes is stated in the description.
      .boundary = options.inferFunctionResultLayout ? bufinfer::BoundaryLayout::Infer
                                                    : bufinfer::BoundaryLayout::Identity,
      .requireEquivalentYields = !options.allowReturnAllocsFromLoops,
      .reuseBuffers = options.reuseBuffers,
      .plansLifetimes = options.deallocate || options.arena,
  };
}

} // namespace bufinfer_mlir
