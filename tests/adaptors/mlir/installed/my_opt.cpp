// An `opt` tool with the pass linked in.
#include <bufinfer_mlir.hpp>

#include <mlir/InitAllDialects.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  bufinfer_mlir::registerBufferizePass();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "my-opt", registry));
}
