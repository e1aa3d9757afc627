find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost CONFIG REQUIRED)
if(PMSIM_MPI)
  find_package(MPI COMPONENTS C)
endif()

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # Before 0.8 the target has no namespace.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
add_library(Random123 INTERFACE IMPORTED)
target_include_directories(Random123 INTERFACE ${RANDOM123_INCLUDE_DIR})
# Philox needs no intrinsics, and nvcc 12.0 cannot parse GCC's headers for them.
target_compile_definitions(Random123 INTERFACE R123_USE_SSE=0)

find_path(STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)
add_library(stb INTERFACE IMPORTED)
target_include_directories(stb INTERFACE ${STB_INCLUDE_DIR})
