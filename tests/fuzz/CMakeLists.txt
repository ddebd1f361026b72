# Built only on request, since it needs Clang's runtime libraries and takes minutes to compile.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(fuzz_pipeline EXCLUDE_FROM_ALL pipeline.cpp)
  target_include_directories(fuzz_pipeline PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(fuzz_pipeline PRIVATE -O1 -g1 ${sanitizers})
  target_link_libraries(fuzz_pipeline PRIVATE bufinfer::bufinfer ${sanitizers})
endif()
