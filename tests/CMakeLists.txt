find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(bufinfer_test_main OBJECT harness/main.cpp)
  target_link_libraries(bufinfer_test_main PUBLIC Catch2::Catch2)
else()
  add_library(bufinfer_test_main INTERFACE)
  target_link_libraries(bufinfer_test_main INTERFACE Catch2::Catch2WithMain)
endif()

# One program from all tests in some folders. They are compiled as one unit, since parsing the
# library once per file would take most of the build time.
function(bufinfer_test_suite name)
  list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE bufinfer::bufinfer bufinfer_test_main Threads::Threads)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endfunction()

bufinfer_test_suite(engine_tests support types infer)
add_subdirectory(adaptors)
add_subdirectory(execution)
