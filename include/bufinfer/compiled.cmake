# `bufinfer::compiled` is built in the project that links it, and only then. So it has that
# project's compiler and flags, and an installation holds no binaries of the library.
if(NOT TARGET bufinfer::compiled)
  add_library(bufinfer_compiled STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/bufinfer.cpp)
  add_library(bufinfer::compiled ALIAS bufinfer_compiled)
  target_link_libraries(bufinfer_compiled PUBLIC bufinfer::bufinfer)
  target_compile_definitions(bufinfer_compiled PUBLIC BUFINFER_COMPILED)
  set_target_properties(bufinfer_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
