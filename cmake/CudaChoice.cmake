# What decides whether CUDA is used, and for which GPUs. A compute capability of 7.5 is written 75.

# Sets `result` to the compute capabilities of this machine's GPUs.
function(list_own_gpus result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listed RESULT_VARIABLE status ERROR_QUIET)
  set(gpus "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" gpus "${listed}")
    string(REPLACE "." "" gpus "${gpus}")
    list(REMOVE_DUPLICATES gpus)
  endif()
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()

# Sets `problem` to the cause and the remedy, if `nvcc` cannot compile our sources.
function(check_toolkit nvcc problem)
  if(NOT nvcc)
    set(${problem} "there is a GPU, but no nvcc. Install CUDA 12.0 or later." PARENT_SCOPE)
    return()
  endif()
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.0)
    set(${problem} "${nvcc} is from CUDA ${CMAKE_MATCH_1}, which lacks C++20. \
Put CUDA 12.0 or later on the PATH." PARENT_SCOPE)
    return()
  endif()

  # With the flags and the host compiler that CMake would give it.
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    list(APPEND flags -ccbin $ENV{CUDAHOSTCXX})
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(trial ${CMAKE_BINARY_DIR}/CMakeFiles/cuda_trial.cu)
  file(WRITE ${trial} "#include <cufft.h>\n#include <ranges>\nauto numbers = std::views::iota(0);\n")
  execute_process(COMMAND ${nvcc} ${flags} -std=c++20 -c ${trial} -o ${trial}.o
    RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
  if(NOT status EQUAL 0)
    string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" first_error "${said}")
    set(${problem} "${nvcc} cannot compile C++20 with cuFFT. Install the whole toolkit, and set \
CUDAHOSTCXX to a g++ that it supports. It said:\n ${first_error}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the architectures for `gpus`, or for the usual cards if that list is empty. If
# none of them will do, it sets `problem`.
function(choose_architectures nvcc gpus result problem)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listed)
  string(REGEX MATCHALL "[0-9]+" known "${listed}")
  list(FILTER known EXCLUDE REGEX "^[0-6].$") # The kernels need Volta's grid constants.
  list(SORT known COMPARE NATURAL)

  # Volta, Turing, Ampere with Ada, Hopper and both kinds of Blackwell.
  set(wanted 70 75 80 90 100 120)
  if(gpus)
    set(wanted ${gpus})
  endif()
  set(chosen "")
  foreach(gpu IN LISTS wanted)
    # For a GPU that the toolkit does not know, the newest earlier one that it does.
    set(nearest "")
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL gpu)
        set(nearest ${architecture})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()
  if(NOT chosen)
    list(GET known 0 oldest)
    string(REGEX REPLACE "([0-9])(;|$)" ".\\1\\2" oldest "${oldest}")
    string(REGEX REPLACE "([0-9])(;|$)" ".\\1\\2" gpus "${gpus}")
    set(${problem} "the GPU has compute capability ${gpus}, and with this toolkit pmsim needs \
${oldest}. To build for other machines, name their GPUs, as in CUDAARCHS=80." PARENT_SCOPE)
    return()
  endif()

  # The newest also gets PTX, which the driver compiles for any later GPU.
  list(REMOVE_DUPLICATES chosen)
  list(SORT chosen COMPARE NATURAL)
  list(POP_BACK chosen newest)
  list(TRANSFORM chosen APPEND -real)
  set(${result} ${chosen} ${newest} PARENT_SCOPE)
endfunction()
