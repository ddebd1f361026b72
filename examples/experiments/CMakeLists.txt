# A project of its own: copy this folder to start yours. It needs Catch2, in version 3 or 2.13.
cmake_minimum_required(VERSION 3.21)
project(experiments CXX)

set(BUFINFER_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of bufinfer")
if(EXISTS ${BUFINFER_SOURCE}/include/bufinfer)
  add_subdirectory(${BUFINFER_SOURCE} bufinfer)
else()
  find_package(bufinfer REQUIRED)
endif()

add_executable(experiments experiments.cpp)
target_link_libraries(experiments PRIVATE bufinfer::compiled)

find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 3)
  file(CONFIGURE OUTPUT catch_main.cpp
    CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  target_sources(experiments PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  target_link_libraries(experiments PRIVATE Catch2::Catch2)
else()
  target_link_libraries(experiments PRIVATE Catch2::Catch2WithMain)
endif()

enable_testing()
add_test(NAME experiments COMMAND experiments)
