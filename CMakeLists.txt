cmake_minimum_required(VERSION 3.21)
project(bufinfer VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Predicts the buffer type of every tensor value")

option(BUFINFER_BUILD_TOOL "Build the bufinfer tool and the examples" ${PROJECT_IS_TOP_LEVEL})
option(BUFINFER_BUILD_TESTS "Build the tests (needs Catch2)" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)

add_library(bufinfer INTERFACE)
add_library(bufinfer::bufinfer ALIAS bufinfer)
target_compile_features(bufinfer INTERFACE cxx_std_20)
target_include_directories(bufinfer INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

if(BUFINFER_BUILD_TESTS)
  enable_testing()
endif()
if(BUFINFER_BUILD_TOOL OR BUFINFER_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(BUFINFER_BUILD_TESTS)
  add_subdirectory(tests)
endif()
