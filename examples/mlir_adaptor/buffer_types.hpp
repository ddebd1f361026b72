// Buffer types for MLIR 22: `mlir::Value` in, `mlir::BaseMemRefType` out.
#pragma once

#include "adaptor.hpp"

namespace mlir_adaptor {

struct Options {
  bufinfer::AnyJoin join = bufinfer::KeepCommonStrides();
  bufinfer::TypeOptions types{};
  BoundaryOptions boundary{};
};

/// Answers for any IR in the converter's `MLIRContext`, and remembers its answers.
class BufferTypes {
public:
  explicit BufferTypes(TypeConverter &converter, Options options = {})
      : converter(converter), engine(Adaptor(converter, std::move(options.boundary), options.types),
                                     options.types, std::move(options.join)) {}

  bufinfer::Result<mlir::BaseMemRefType> getBufferType(mlir::Value value) {
    const bufinfer::Result<bufinfer::MemRefType> type = engine.getBufferType(value);
    if (!type)
      return type.sharedError();
    return converter.toMlir(*type);
  }

  /// Call it after editing the IR.
  void invalidate() { engine.invalidate(); }

private:
  TypeConverter &converter;
  bufinfer::Engine<Adaptor, bufinfer::AnyJoin> engine;
};

} // namespace mlir_adaptor
