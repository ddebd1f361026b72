# The interpreter, and the comparison of a program with its bufferized form.
add_library(bufinfer_execution STATIC
  comparison.cpp control_ops.cpp data_ops.cpp edge_ops.cpp machine.cpp memory_ops.cpp)
target_include_directories(bufinfer_execution PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bufinfer_execution PUBLIC bufinfer::compiled)

add_executable(differential differential.cpp reducer.cpp program_writer.cpp
  write_calls.cpp write_control.cpp write_memory.cpp write_opaque.cpp write_producers.cpp
  write_updates.cpp write_values.cpp write_windows.cpp)
target_link_libraries(differential PRIVATE bufinfer_execution)
set_target_properties(bufinfer_execution differential PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(NOT MSVC)
  target_compile_options(bufinfer_execution PRIVATE $<$<CONFIG:Release>:-O1>)
  target_compile_options(differential PRIVATE $<$<CONFIG:Release>:-O0>)
endif()
add_test(NAME differential COMMAND differential 0 $<IF:$<CONFIG:Release>,1500,150>)
add_test(NAME differential_demands COMMAND differential 0 $<IF:$<CONFIG:Release>,500,50> --demands)

find_program(MLIR_OPT mlir-opt-22)
find_program(MLIR_RUNNER mlir-runner-22)
if(MLIR_OPT AND MLIR_RUNNER)
  file(REAL_PATH ${MLIR_RUNNER} runner)
  cmake_path(GET runner PARENT_PATH tools)
  find_library(MLIR_C_RUNNER_UTILS mlir_c_runner_utils HINTS ${tools}/../lib)
endif()
if(MLIR_C_RUNNER_UTILS)
  add_test(NAME run_with_mlir COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_with_mlir
    $<TARGET_FILE:differential> 0 14 ${MLIR_OPT} ${MLIR_RUNNER} ${MLIR_C_RUNNER_UTILS})

  # MLIR's runner loads it, and is built without sanitizers.
  add_library(counting_heap MODULE counting_heap.cpp)
  target_compile_options(counting_heap PRIVATE -fno-sanitize=all)
  target_link_options(counting_heap PRIVATE -fno-sanitize=all)
  add_test(NAME run_with_mlir_frees COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_with_mlir
    --mlir-frees $<TARGET_FILE:counting_heap>
    $<TARGET_FILE:differential> 0 12 ${MLIR_OPT} ${MLIR_RUNNER} ${MLIR_C_RUNNER_UTILS})
endif()
