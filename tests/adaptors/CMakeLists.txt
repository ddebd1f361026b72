foreach(example quickstart toy_compiler image_adaptor custom_join encodings custom_op)
  add_test(NAME ${example} COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${example}>
    -DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/expected/${example}.txt
    -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_output.cmake)
endforeach()

bufinfer_test_suite(toy_compiler_tests toy)
target_include_directories(toy_compiler_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)

if(NOT MSVC)
  foreach(mistake wrong_adaptor typos)
    add_test(NAME ${mistake} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
      -DFLAGS=${CMAKE_CXX_FLAGS} -DINCLUDE=${PROJECT_SOURCE_DIR}/include
      -P ${CMAKE_CURRENT_SOURCE_DIR}/${mistake}.cmake)
  endforeach()
endif()

if(TARGET mlir_compare)
  add_test(NAME mlir_compare COMMAND mlir_compare ${CMAKE_CURRENT_SOURCE_DIR}/mlir/agrees.mlir)
  set_tests_properties(mlir_compare PROPERTIES PASS_REGULAR_EXPRESSION
    "^[1-9][0-9]* types equal, 0 differ; MLIR has no answer for 0 and is no reference for 0 files")

  bufinfer_test_suite(mlir_adaptor_tests mlir HEADER_ONLY)
  target_link_libraries(mlir_adaptor_tests PRIVATE bufinfer::mlir)

  if(BUFINFER_INSTALL AND CMAKE_BUILD_TYPE STREQUAL Release)
    add_test(NAME mlir_installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mlir/installed/run
      ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
  endif()
  find_program(MLIR_OPT mlir-opt-22)
  if(MLIR_OPT)
    add_test(NAME mlir_plugin COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mlir/run_plugin
      ${MLIR_OPT} $<TARGET_FILE:bufinfer_mlir_plugin>)
  endif()
endif()
