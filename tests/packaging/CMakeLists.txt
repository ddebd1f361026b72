# A project of its own, which `run` builds once for each way of getting bufinfer.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)
enable_testing()

if(WAY STREQUAL "find_package")
  find_package(bufinfer ${VERSION} EXACT REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory(${FROM} bufinfer)
else()
  include(FetchContent)
  FetchContent_Declare(bufinfer GIT_REPOSITORY ${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(bufinfer)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE bufinfer::bufinfer)

add_executable(compiled_consumer EXCLUDE_FROM_ALL compiled_consumer.cpp)
target_link_libraries(compiled_consumer PRIVATE bufinfer::compiled)
