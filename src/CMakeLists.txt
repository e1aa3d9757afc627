# A library is all the sources in its folders. It links only to those above it, as its includes point.
function(add_layer name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/(main|mpi_transport)\\.cpp$")
  add_library(pmsim_${name} STATIC ${sources})
endfunction()

add_layer(core core cosmology)
target_link_libraries(pmsim_core PUBLIC pmsim_options fmt::fmt PRIVATE Boost::headers)

add_layer(dynamics domain particles fft gravity)
target_link_libraries(pmsim_dynamics PUBLIC pmsim_core Random123 PRIVATE ${CMAKE_DL_LIBS})

add_layer(models models)
target_link_libraries(pmsim_models
  PUBLIC pmsim_dynamics PRIVATE Boost::headers OpenMP::OpenMP_CXX)

add_layer(cpu cpu)
target_link_libraries(pmsim_cpu
  PUBLIC pmsim_dynamics PRIVATE OpenMP::OpenMP_CXX PkgConfig::FFTW PkgConfig::HIGHWAY)

add_layer(io io)
target_link_libraries(pmsim_io
  PUBLIC pmsim_dynamics HDF5::HDF5
  PRIVATE Boost::headers OpenMP::OpenMP_CXX PkgConfig::XXHASH PNG::PNG)

add_layer(observe observe)
target_link_libraries(pmsim_observe PUBLIC pmsim_cpu PRIVATE OpenMP::OpenMP_CXX stb)

add_layer(settings settings)
target_link_libraries(pmsim_settings
  PUBLIC pmsim_models PRIVATE pmsim_io yaml-cpp::yaml-cpp)

add_layer(sim input plan sim)
target_link_libraries(pmsim_sim
  PUBLIC pmsim_gpu pmsim_io pmsim_observe pmsim_settings PRIVATE OpenMP::OpenMP_CXX)

add_layer(cli run cli)
target_sources(pmsim_cli PRIVATE ${PROJECT_BINARY_DIR}/version.cpp)
target_link_libraries(pmsim_cli PUBLIC pmsim_sim PRIVATE CLI11::CLI11 Threads::Threads)
# Parsing a command line takes no time, but optimising CLI11 does.
set_source_files_properties(cli/command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_executable(pmsim cli/main.cpp)
target_link_libraries(pmsim PRIVATE pmsim_cli)

# The program looks for this module beside itself, and so runs where there is no MPI.
set_target_properties(pmsim PROPERTIES BUILD_RPATH $ORIGIN)
if(PMSIM_MPI AND MPI_C_FOUND)
  add_library(pmsim_mpi MODULE domain/mpi/mpi_transport.cpp)
  target_link_libraries(pmsim_mpi PRIVATE pmsim_options MPI::MPI_C OpenMP::OpenMP_CXX)
  target_compile_definitions(pmsim_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_dependencies(pmsim pmsim_mpi)
endif()

# These spend no time worth the optimiser's, least of all under sanitizers.
foreach(library pmsim_settings pmsim_sim pmsim_cli)
  target_compile_options(${library} PRIVATE $<IF:$<BOOL:${PMSIM_SANITIZE}>,-O0,-O1>)
  target_precompile_headers(${library} PRIVATE <fmt/format.h> <algorithm> <cmath> <filesystem>
    <functional> <variant>)
endforeach()
target_compile_options(pmsim_io PRIVATE $<$<BOOL:${PMSIM_SANITIZE}>:-O0>)
# Highway includes these files again for each instruction set.
set_source_files_properties(cpu/adaptive/near_pair_summer.cpp cpu/direct/pair_tiles.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
