find_package(GTest REQUIRED)

set(PMSIM_REFERENCE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Files written by other codes; the tests that read them skip if they are absent")

add_executable(pmsim_tests
  analysis/density_camera_test.cpp
  analysis/exact_force_test.cpp
  analysis/patch_plan_test.cpp
  analysis/structure_test.cpp
  core/core_test.cpp
  cosmology/background_test.cpp
  cosmology/cosmological_run_test.cpp
  io/abin_test.cpp
  io/comoving_file_test.cpp
  io/for_other_codes_test.cpp
  io/formats_test.cpp
  io/gadget_test.cpp
  io/other_formats_test.cpp
  io/text_table_test.cpp
  models/exponential_disc_test.cpp
  models/galaxy_test.cpp
  models/spheres_test.cpp
  run/bad_input_test.cpp
  run/commands_test.cpp
  run/direct_run_test.cpp
  run/external_test.cpp
  run/galaxy_run_test.cpp
  run/isolated_run_test.cpp
  run/machines_test.cpp
  run/memory_test.cpp
  run/mpi_test.cpp
  run/nested_run_test.cpp
  run/nothing_lost_test.cpp
  run/released_test.cpp
  run/resume_test.cpp
  run/run_test.cpp
  run/timeline_test.cpp
  run/units_test.cpp
  settings/settings_test.cpp
  stepper/direct_test.cpp
  stepper/isolated_test.cpp
  stepper/nested_test.cpp
  stepper/pm_force_test.cpp
  stepper/pm_pitfalls_test.cpp
  stepper/pm_reproducibility_test.cpp
  support/reference_pm.cpp
  support/samples.cpp
  support/workspace.cpp)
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
