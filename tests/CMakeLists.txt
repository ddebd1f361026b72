find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(bufinfer_test_main OBJECT harness/main.cpp)
  target_link_libraries(bufinfer_test_main PUBLIC Catch2::Catch2)
  target_compile_options(bufinfer_test_main PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
else()
  add_library(bufinfer_test_main INTERFACE)
  target_link_libraries(bufinfer_test_main INTERFACE Catch2::Catch2WithMain)
endif()

option(BUFINFER_UNITY_TESTS "Compile each suite as one unit, which suits a build from scratch" OFF)
if(NOT MSVC) # Quick to build, and quick enough for thousands of generated programs.
  target_compile_options(bufinfer_compiled PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

# One program from all tests in some folders, or from some files. It uses `bufinfer::compiled`,
# unless it links a library that was built header-only.
function(bufinfer_test_suite name)
  cmake_parse_arguments(suite HEADER_ONLY "" "" ${ARGN})
  list(TRANSFORM suite_UNPARSED_ARGUMENTS APPEND /*_test.cpp REGEX "^[a-z]+$"
    OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  if(BUFINFER_UNITY_TESTS OR suite_HEADER_ONLY)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE bufinfer_test_main Threads::Threads
    $<IF:$<BOOL:${suite_HEADER_ONLY}>,bufinfer::bufinfer,bufinfer::compiled>)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -O0) # They run briefly, and compile long.
  endif()
  add_test(NAME ${name} COMMAND ${name})
endfunction()

bufinfer_test_suite(engine_tests support types infer plan)
bufinfer_test_suite(ir_tests ir text dialects)
add_subdirectory(adaptors)
add_subdirectory(execution)
bufinfer_test_suite(bufferize_tests analysis rewrite execution fuzz)
target_link_libraries(bufferize_tests PRIVATE bufinfer_execution)
bufinfer_test_suite(experiments ../examples/experiments/experiments.cpp)
add_subdirectory(benchmark)
add_subdirectory(fuzz)
add_test(NAME bufinfer_tool  COMMAND ${CMAKE_COMMAND} -E env CMAKE=${CMAKE_COMMAND}
  ${CMAKE_CURRENT_SOURCE_DIR}/tool/run $<TARGET_FILE:bufinfer_tool> $<IF:$<CONFIG:Release>,1000000,30000>)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  bufinfer_test_suite(thread_tests ir/threads_test.cpp)
endif()

find_package(Python3 QUIET)
if(Python3_FOUND AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME docs COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/docs/run $<TARGET_FILE:bufinfer_tool>)
endif()
