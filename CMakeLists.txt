cmake_minimum_required(VERSION 3.21)

set(version_header ${CMAKE_CURRENT_SOURCE_DIR}/include/bufinfer/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define BUFINFER_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

project(bufinfer VERSION ${version} LANGUAGES CXX
  DESCRIPTION "Predicts the buffer type of every tensor value")

option(BUFINFER_BUILD_TOOL "Build the bufinfer tool and the examples" ${PROJECT_IS_TOP_LEVEL})
option(BUFINFER_BUILD_TESTS "Build the tests (needs Catch2)" ${PROJECT_IS_TOP_LEVEL})
option(BUFINFER_WITH_MLIR "Build the MLIR pass and adaptor, if MLIR 22 is found" ${PROJECT_IS_TOP_LEVEL})
option(BUFINFER_INSTALL "Install the headers and the package files" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)

add_library(bufinfer INTERFACE)
add_library(bufinfer::bufinfer ALIAS bufinfer)
target_compile_features(bufinfer INTERFACE cxx_std_20)
target_include_directories(bufinfer INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
include(include/bufinfer/compiled.cmake)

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

if(BUFINFER_INSTALL)
  install(DIRECTORY include/bufinfer TYPE INCLUDE)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/bufinfer)

  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/bufinfer)
  install(TARGETS bufinfer EXPORT bufinfer-targets)
  install(EXPORT bufinfer-targets NAMESPACE bufinfer:: DESTINATION ${package_dir})
  file(RELATIVE_PATH package_to_headers
    ${CMAKE_INSTALL_FULL_DATADIR}/cmake/bufinfer ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  # Each component that was built has installed a file of its own beside this one.
  file(CONFIGURE OUTPUT bufinfer-config.cmake @ONLY CONTENT [[
include("${CMAKE_CURRENT_LIST_DIR}/bufinfer-targets.cmake")
if(CMAKE_CXX_COMPILER_LOADED)
  include("${CMAKE_CURRENT_LIST_DIR}/@package_to_headers@/bufinfer/compiled.cmake")
endif()
foreach(bufinfer_component IN LISTS bufinfer_FIND_COMPONENTS)
  include("${CMAKE_CURRENT_LIST_DIR}/bufinfer-${bufinfer_component}.cmake" OPTIONAL)
  if(NOT bufinfer_${bufinfer_component}_FOUND AND bufinfer_FIND_REQUIRED_${bufinfer_component})
    set(bufinfer_FOUND FALSE)
    set(bufinfer_NOT_FOUND_MESSAGE
      "The component ${bufinfer_component} is not installed, or what it depends on was not found.")
  endif()
endforeach()
]])
  install(FILES ${PROJECT_BINARY_DIR}/bufinfer-config.cmake DESTINATION ${package_dir})
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(bufinfer-config-version.cmake
    COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(FILES ${PROJECT_BINARY_DIR}/bufinfer-config-version.cmake DESTINATION ${package_dir})

  # The path is relative to the file, so an installed tree can be moved.
  file(RELATIVE_PATH headers
    ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(CONFIGURE OUTPUT bufinfer.pc @ONLY CONTENT [[
includedir=${pcfiledir}/@headers@

Name: bufinfer
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
]])
  install(FILES ${PROJECT_BINARY_DIR}/bufinfer.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
endif()
