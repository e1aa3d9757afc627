if(PMSIM_HAS_CUDA)
  add_library(pmsim_gpu STATIC
    gpu_stepper.cu mass_transform.cu pair_summer.cu pencil_convolver.cu plane_transform.cu
    reducer.cu sweeper.cu tile_sorter.cu)
  target_link_libraries(pmsim_gpu PRIVATE CUDA::cufft)
else()
  add_library(pmsim_gpu STATIC no_cuda.cpp)
endif()
target_link_libraries(pmsim_gpu PUBLIC pmsim_stepper)
