enable_language(C) # LLVM's package probes the system with it.
find_package(MLIR 22.1 CONFIG QUIET PATHS /usr/lib/llvm-22)
if(NOT MLIR_FOUND)
  message(STATUS "MLIR 22 was not found, so its pass and its adaptor are not built")
  return()
endif()

add_library(bufinfer_mlir_adaptor INTERFACE)
target_include_directories(bufinfer_mlir_adaptor INTERFACE .)
target_include_directories(bufinfer_mlir_adaptor SYSTEM INTERFACE
  ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(bufinfer_mlir_adaptor INTERFACE bufinfer::bufinfer MLIR LLVM)

bufinfer_example(mlir_compare compare.cpp)
target_link_libraries(mlir_compare PRIVATE bufinfer_mlir_adaptor)

# It needs the variables that MLIR's package has set here.
add_subdirectory(../mlir_pass ${PROJECT_BINARY_DIR}/examples/mlir_pass)
