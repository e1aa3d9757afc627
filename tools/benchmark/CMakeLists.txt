# What benchmark.py measures the hardware's floors with.
find_library(FFTW_OPENMP_LIBRARY fftw3f_omp REQUIRED)
add_executable(floor_cpu floor_cpu.cpp)
target_link_libraries(floor_cpu
  PRIVATE pmsim_options OpenMP::OpenMP_CXX ${FFTW_OPENMP_LIBRARY} PkgConfig::FFTW)

if(PMSIM_HAS_CUDA)
  add_executable(floor_gpu floor_gpu.cu)
  target_link_libraries(floor_gpu PRIVATE pmsim_options CUDA::cufft)
endif()
