# The library promises to build without exceptions and RTTI; every example holds it to that.
function(bufinfer_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE bufinfer::bufinfer)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -fno-exceptions -fno-rtti
      $<$<CONFIG:Release>:-O2>) # As fast as -O3 here, and quicker to build.
  endif()
endfunction()

bufinfer_example(quickstart quickstart.cpp)
bufinfer_example(toy_compiler toy_compiler/main.cpp)
bufinfer_example(image_adaptor image_adaptor/main.cpp)
bufinfer_example(custom_join custom_join.cpp)
bufinfer_example(encodings encodings.cpp)
bufinfer_example(custom_op custom_op.cpp)
if(NOT MSVC)
  foreach(brief quickstart toy_compiler image_adaptor custom_join encodings custom_op)
    target_compile_options(${brief} PRIVATE -O0)
  endforeach()
endif()
if(BUFINFER_WITH_MLIR)
  add_subdirectory(mlir_adaptor)
endif()

bufinfer_example(bufinfer_tool tool/main.cpp)
set_target_properties(bufinfer_tool PROPERTIES
  OUTPUT_NAME bufinfer RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Loading shared libraries takes longer than reading most inputs does.
include(CheckLinkerFlag)
check_linker_flag(CXX -static BUFINFER_LINKS_STATICALLY)
if(BUFINFER_LINKS_STATICALLY AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(bufinfer_tool PRIVATE $<$<CONFIG:Release>:-static>)
endif()
if(BUFINFER_INSTALL)
  install(TARGETS bufinfer_tool)
endif()
