# One library for each folder. A library links only to those above it, as its includes point.

add_library(pmsim_core STATIC core/text.cpp)
target_link_libraries(pmsim_core PUBLIC pmsim_options PRIVATE fmt::fmt)

add_library(pmsim_stepper STATIC stepper/tiling.cpp)
target_link_libraries(pmsim_stepper PUBLIC pmsim_core)

add_library(pmsim_cpu STATIC
  cpu/cpu_stepper.cpp
  cpu/fft_batch.cpp
  cpu/poisson_solver.cpp
  cpu/sweeper.cpp
  cpu/tile_sorter.cpp)
target_link_libraries(pmsim_cpu PUBLIC pmsim_stepper PRIVATE OpenMP::OpenMP_CXX PkgConfig::FFTW)

add_library(pmsim_io STATIC
  io/abin.cpp
  io/file.cpp
  io/formats.cpp
  io/hdf5.cpp
  io/hdf5_writer.cpp
  io/png.cpp
  io/xdmf.cpp)
target_link_libraries(pmsim_io PUBLIC pmsim_core HDF5::HDF5 PRIVATE fmt::fmt PNG::PNG)

add_library(pmsim_models STATIC models/exponential_disc.cpp)
target_link_libraries(pmsim_models
  PUBLIC pmsim_core Random123
  PRIVATE Boost::headers OpenMP::OpenMP_CXX)

add_library(pmsim_analysis STATIC analysis/density_camera.cpp analysis/palette.cpp)
target_link_libraries(pmsim_analysis PUBLIC pmsim_core)

add_library(pmsim_settings STATIC
  settings/codecs.cpp
  settings/config_file.cpp
  settings/setting_table.cpp)
target_link_libraries(pmsim_settings
  PUBLIC pmsim_stepper fmt::fmt
  PRIVATE pmsim_io yaml-cpp::yaml-cpp)

add_library(pmsim_run STATIC
  run/comparison.cpp
  run/device.cpp
  run/driver.cpp
  run/plan.cpp
  run/report.cpp
  run/run_folder.cpp
  run/run_log.cpp
  run/snapshot_writer.cpp
  run/timeline.cpp)
target_link_libraries(pmsim_run
  PUBLIC pmsim_analysis pmsim_cpu pmsim_gpu pmsim_io pmsim_settings
  PRIVATE OpenMP::OpenMP_CXX Threads::Threads)

add_library(pmsim_cli STATIC
  cli/command_line.cpp
  cli/compare.cpp
  cli/devices.cpp
  cli/ic.cpp
  cli/table.cpp)
target_link_libraries(pmsim_cli PUBLIC pmsim_models pmsim_run PRIVATE CLI11::CLI11)
target_compile_definitions(pmsim_cli PRIVATE PMSIM_VERSION="${PROJECT_VERSION}")
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(pmsim cli/main.cpp)
target_link_libraries(pmsim PRIVATE pmsim_cli)
