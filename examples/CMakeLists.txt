# The library promises to build without exceptions and RTTI; every example holds it to that.
function(bufinfer_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE bufinfer::bufinfer)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -fno-exceptions -fno-rtti)
  endif()
endfunction()
