# The pass as a library for one's own `opt` tool, and as a plugin for `mlir-opt`.
add_library(bufinfer_mlir STATIC
  deallocate.cpp describe.cpp pass.cpp planner.cpp program.cpp rewrite.cpp)
add_library(bufinfer::mlir ALIAS bufinfer_mlir)
set_target_properties(bufinfer_mlir PROPERTIES EXPORT_NAME mlir)
target_compile_features(bufinfer_mlir PUBLIC cxx_std_17)
target_include_directories(bufinfer_mlir PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(bufinfer_mlir
  PUBLIC $<BUILD_INTERFACE:bufinfer_mlir_adaptor> $<INSTALL_INTERFACE:MLIR> $<INSTALL_INTERFACE:LLVM>)

add_library(bufinfer_mlir_plugin MODULE plugin.cpp)
target_link_libraries(bufinfer_mlir_plugin PRIVATE bufinfer_mlir)
target_compile_definitions(bufinfer_mlir_plugin PRIVATE BUFINFER_PLUGIN_VERSION="${PROJECT_VERSION}")
set_target_properties(bufinfer_mlir_plugin PROPERTIES
  OUTPUT_NAME bufinfer-mlir PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(target bufinfer_mlir bufinfer_mlir_plugin)
  # MLIR tells its types apart by the addresses of symbols, so those must not be hidden.
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -fno-exceptions
      -fno-semantic-interposition $<$<CONFIG:Release>:-O2>
      $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
  endif()
endforeach()

if(BUFINFER_INSTALL)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/bufinfer)
  install(TARGETS bufinfer_mlir_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS bufinfer_mlir EXPORT bufinfer-mlir-targets)
  install(EXPORT bufinfer-mlir-targets NAMESPACE bufinfer:: DESTINATION ${package_dir})
  install(FILES include/bufinfer_mlir.hpp TYPE INCLUDE)
  configure_file(bufinfer-mlir.cmake.in bufinfer-mlir.cmake @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bufinfer-mlir.cmake DESTINATION ${package_dir})
endif()
