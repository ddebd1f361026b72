// What `mlir-opt --load-pass-plugin` looks for.
#include "bufinfer_mlir.hpp"

#include <mlir/Tools/Plugins/PassPlugin.h>

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "bufinfer", BUFINFER_PLUGIN_VERSION,
          bufinfer_mlir::registerBufferizePass};
}
