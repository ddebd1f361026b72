# A project of its own, which `run` builds against an installation.
cmake_minimum_required(VERSION 3.21)
project(my_opt CXX)

find_package(bufinfer REQUIRED COMPONENTS mlir)
add_executable(my-opt my_opt.cpp)
target_link_libraries(my-opt PRIVATE bufinfer::mlir)
