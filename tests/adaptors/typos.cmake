# A typo in a signature or a format does not compile, and the error says what is wrong.
separate_arguments(FLAGS)

file(WRITE typos.cpp [[
#include "bufinfer/dialects/families/common.hpp"
using bufinfer::OpDefinition;
constexpr OpDefinition a{.operands = "T Q"};
constexpr OpDefinition b{.operands = "* T"};
constexpr OpDefinition c{.operands = "T T T T T T T T T"};
constexpr OpDefinition d{.format = "%0, %1"};
constexpr OpDefinition e{.format = "[%0"};
constexpr OpDefinition f{.format = "%0 =indx"};
constexpr OpDefinition g{.format = "%0 to:r"};
constexpr OpDefinition h = bufinfer::family::formatted("my.op", "T", "", "%0 , %1");
]])
execute_process(ERROR_VARIABLE errors
  COMMAND ${COMPILER} ${FLAGS} -std=c++20 -fsyntax-only -I${INCLUDE} typos.cpp)

foreach(message "unknown letter in a signature" "must follow a letter" "at most 8 groups"
    "expected a group from 0 to 7" "lacks its closing bracket" "expected a type such as index"
    "is a space missing" "a group of operands that the op does not have")
  if(NOT errors MATCHES "${message}")
    message(SEND_ERROR "No error says '${message}':\n${errors}")
  endif()
endforeach()
