cmake_minimum_required(VERSION 3.25)
# FindHDF5 needs the C language.
project(pmsim VERSION 0.0.0 LANGUAGES C CXX)

option(PMSIM_CUDA "Build the GPU code if there is a CUDA compiler" ON)
option(PMSIM_TESTS "Build the tests" ON)
option(PMSIM_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/CompilerOptions.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(src)
add_subdirectory(cuda)
if(PMSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
