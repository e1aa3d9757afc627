# One library for each folder. A library links only to those above it, as its includes point.

add_library(pmsim_core STATIC
  core/memory.cpp core/ranks.cpp core/snapshot.cpp core/text.cpp core/units.cpp)
target_link_libraries(pmsim_core PUBLIC pmsim_options PRIVATE fmt::fmt)

add_library(pmsim_cosmology STATIC
  cosmology/background.cpp
  cosmology/comoving_step.cpp
  cosmology/linear_power.cpp)
target_link_libraries(pmsim_cosmology PUBLIC pmsim_core PRIVATE Boost::headers fmt::fmt)

add_library(pmsim_stepper STATIC
  stepper/direct_config.cpp
  stepper/green_tables.cpp
  stepper/pencil_convolution.cpp
  stepper/pm_config.cpp
  stepper/slabs.cpp
  stepper/tiling.cpp)
target_link_libraries(pmsim_stepper PUBLIC pmsim_core Random123)

add_library(pmsim_cpu STATIC
  cpu/census.cpp
  cpu/cpu_stepper.cpp
  cpu/fft_batch.cpp
  cpu/pair_summer.cpp
  cpu/pair_tiles.cpp
  cpu/pencil_convolver.cpp
  cpu/plane_transform.cpp
  cpu/real_fft.cpp
  cpu/sweeper.cpp
  cpu/tile_sorter.cpp)
target_link_libraries(pmsim_cpu
  PUBLIC pmsim_stepper
  PRIVATE OpenMP::OpenMP_CXX PkgConfig::FFTW PkgConfig::HIGHWAY)

add_library(pmsim_io STATIC
  io/abin.cpp
  io/checksum.cpp
  io/comoving_file.cpp
  io/file.cpp
  io/files_read.cpp
  io/foreign_formats.cpp
  io/formats.cpp
  io/gadget_binary_reader.cpp
  io/gadget_binary_writer.cpp
  io/gadget_family.cpp
  io/gadget_hdf5_meaning.cpp
  io/gadget_hdf5_reader.cpp
  io/gadget_hdf5_writer.cpp
  io/hdf5.cpp
  io/losses.cpp
  io/nemo_reader.cpp
  io/nemo_writer.cpp
  io/npy.cpp
  io/png.cpp
  io/power_table.cpp
  io/step_log.cpp
  io/table_columns.cpp
  io/table_particles.cpp
  io/text_cells.cpp
  io/text_layout.cpp
  io/text_table_reader.cpp
  io/text_table_writer.cpp
  io/tidy_up.cpp
  io/tipsy.cpp
  io/xdmf.cpp)
target_link_libraries(pmsim_io
  PUBLIC pmsim_core HDF5::HDF5
  PRIVATE Boost::headers fmt::fmt OpenMP::OpenMP_CXX PkgConfig::XXHASH PNG::PNG)

add_library(pmsim_models STATIC
  models/assembly.cpp
  models/exponential_disc.cpp
  models/galaxy.cpp
  models/isotropic_sphere.cpp
  models/mass_profile.cpp
  models/recipe.cpp
  models/spheres.cpp
  models/warm_disc.cpp)
target_link_libraries(pmsim_models
  PUBLIC pmsim_core Random123
  PRIVATE Boost::headers fmt::fmt OpenMP::OpenMP_CXX)

add_library(pmsim_analysis STATIC
  analysis/bulk.cpp
  analysis/caption.cpp
  analysis/dense_regions.cpp
  analysis/density_camera.cpp
  analysis/ewald.cpp
  analysis/exact_force.cpp
  analysis/mesh_fit.cpp
  analysis/palette.cpp
  analysis/patch_plan.cpp
  analysis/profiles.cpp
  analysis/sample.cpp
  analysis/structure.cpp)
target_link_libraries(pmsim_analysis PUBLIC pmsim_cpu PRIVATE fmt::fmt OpenMP::OpenMP_CXX stb)

add_library(pmsim_settings STATIC
  settings/codecs.cpp
  settings/config_file.cpp
  settings/external_codec.cpp
  settings/model_file.cpp
  settings/physical_codecs.cpp
  settings/setting_table.cpp
  settings/yaml.cpp)
target_link_libraries(pmsim_settings
  PUBLIC pmsim_cosmology pmsim_models pmsim_stepper fmt::fmt
  PRIVATE pmsim_io yaml-cpp::yaml-cpp)

add_library(pmsim_run STATIC
  run/checked_start.cpp
  run/checkpoint.cpp
  run/choose_comoving_schedule.cpp
  run/choose_cosmology.cpp
  run/choose_gravity.cpp
  run/choose_isolated_mesh.cpp
  run/choose_mesh.cpp
  run/choose_schedule.cpp
  run/cosmological_input.cpp
  run/device.cpp
  run/diagnostics.cpp
  run/direct_comparison.cpp
  run/driver.cpp
  run/expansion.cpp
  run/force_check.cpp
  run/input.cpp
  run/isolated_halo.cpp
  run/job.cpp
  run/memory_needs.cpp
  run/mesh_keeper.cpp
  run/model_input.cpp
  run/picture_writer.cpp
  run/pm_comparison.cpp
  run/report.cpp
  run/run_folder.cpp
  run/run_log.cpp
  run/simulation.cpp
  run/snapshot_writer.cpp
  run/stop_request.cpp
  run/timeline.cpp)
target_link_libraries(pmsim_run
  PUBLIC pmsim_analysis pmsim_cpu pmsim_gpu pmsim_io pmsim_settings
  PRIVATE OpenMP::OpenMP_CXX Threads::Threads)

add_library(pmsim_cli STATIC
  cli/analyze.cpp
  cli/check.cpp
  cli/command_line.cpp
  cli/compare.cpp
  cli/convert.cpp
  cli/devices.cpp
  cli/ic.cpp
  cli/info.cpp
  cli/list_settings.cpp
  cli/particle_output.cpp
  cli/render.cpp
  cli/snapshot_options.cpp
  cli/table.cpp
  mpi/launcher.cpp
  ${PROJECT_BINARY_DIR}/version.cpp)
target_link_libraries(pmsim_cli PUBLIC pmsim_models pmsim_run PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(cli/command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_executable(pmsim cli/main.cpp)
target_link_libraries(pmsim PRIVATE pmsim_cli)

# The program looks for this module beside itself, and so runs where there is no MPI.
set_target_properties(pmsim PROPERTIES BUILD_RPATH $ORIGIN)
if(PMSIM_MPI AND MPI_C_FOUND)
  add_library(pmsim_mpi MODULE mpi/mpi_transport.cpp)
  target_link_libraries(pmsim_mpi PRIVATE pmsim_options MPI::MPI_C OpenMP::OpenMP_CXX)
  target_compile_definitions(pmsim_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_dependencies(pmsim pmsim_mpi)
endif()

# These spend no time worth the optimiser's, least of all under sanitizers.
foreach(library pmsim_settings pmsim_run pmsim_cli)
  target_compile_options(${library} PRIVATE $<IF:$<BOOL:${PMSIM_SANITIZE}>,-O0,-O1>)
  target_precompile_headers(${library} PRIVATE <fmt/format.h> <algorithm> <cmath> <filesystem>
    <functional> <variant>)
endforeach()
target_compile_options(pmsim_io PRIVATE $<$<BOOL:${PMSIM_SANITIZE}>:-O0>)
# Highway includes this file again for each instruction set.
set_source_files_properties(cpu/pair_tiles.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
