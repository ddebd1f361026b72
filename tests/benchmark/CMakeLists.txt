# Not part of the default build: cmake --build build --target benchmark
bufinfer_example(benchmark main.cpp doors.cpp)
set_target_properties(benchmark PROPERTIES
  EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TARGET bufinfer_mlir_adaptor)
  target_sources(benchmark PRIVATE mlir_phases.cpp)
  target_compile_definitions(benchmark PRIVATE BUFINFER_BENCHMARK_MLIR)
  target_link_libraries(benchmark PRIVATE bufinfer_mlir_adaptor)
endif()
