# An adaptor that lacks a member gets one short error that names it.
separate_arguments(FLAGS)

function(expect_error member)
  execute_process(ERROR_VARIABLE errors COMMAND ${COMPILER} ${FLAGS} -std=c++20 -fsyntax-only
    -I${INCLUDE} -DNO_${member} ${ARGN} ${CMAKE_CURRENT_LIST_DIR}/wrong_adaptor.cpp)
  string(REGEX MATCHALL "error: " found "${errors}")
  string(REGEX MATCHALL "\n" lines "${errors}")
  list(LENGTH found found)
  list(LENGTH lines lines)
  if(NOT errors MATCHES "error: [^\n]*the adaptor needs `[^`]* &?${member}[( ]"
     OR NOT found EQUAL 1 OR lines GREATER 40)
    message("${errors}")
    message(SEND_ERROR "Without `${member}`: ${found} errors in ${lines} lines, shown above")
  endif()
endfunction()

foreach(member Value context typeOf describe index)
  expect_error(${member})
endforeach()
expect_error(describe -DSTATIC_ASSERT)
