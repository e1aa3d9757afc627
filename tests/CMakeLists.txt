find_package(GTest REQUIRED)

set(PMSIM_REFERENCE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Files written by other codes; the tests that read them skip if they are absent")

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp support/*.cpp)
add_executable(pmsim_tests ${sources})
add_dependencies(pmsim_tests pmsim)
target_link_libraries(pmsim_tests
  PRIVATE pmsim_cli Boost::headers GTest::gmock GTest::gtest_main OpenMP::OpenMP_CXX PNG::PNG)
target_compile_definitions(pmsim_tests PRIVATE
  PMSIM_PROGRAM="$<TARGET_FILE:pmsim>"
  PMSIM_MPIEXEC="$<$<TARGET_EXISTS:pmsim_mpi>:${MPIEXEC_EXECUTABLE}>"
  PMSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PMSIM_REFERENCE_DATA="${PMSIM_REFERENCE_DATA}")
# The work is in the libraries; the tests themselves only need to compile quickly.
target_compile_options(pmsim_tests PRIVATE $<IF:$<BOOL:${PMSIM_SANITIZE}>,-O0,-O1>)
# Two batches of like size, for a unity build on two cores.
list(LENGTH sources source_count)
math(EXPR half "(${source_count} + 1) / 2")
set_target_properties(pmsim_tests PROPERTIES UNITY_BUILD_BATCH_SIZE ${half})
target_precompile_headers(pmsim_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h>
  <filesystem> <random>)

# CTest lists each test, and each skip. On a GPU, pmsim_tests itself is faster: it starts CUDA once.
include(GoogleTest)
gtest_discover_tests(pmsim_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# The fuzz targets always compile, so that they cannot rot, but only Clang can link them.
foreach(parser reader config)
  add_library(${parser}_fuzz_target OBJECT fuzz/${parser}_fuzzer.cpp)
  target_link_libraries(${parser}_fuzz_target PUBLIC pmsim_io pmsim_settings)
  if(PMSIM_FUZZ)
    add_executable(${parser}_fuzzer)
    target_link_libraries(${parser}_fuzzer PRIVATE ${parser}_fuzz_target -fsanitize=fuzzer)
  endif()
endforeach()
