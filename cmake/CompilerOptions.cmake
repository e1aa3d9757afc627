# What every target of the project compiles with.
add_library(pmsim_options INTERFACE)
target_include_directories(pmsim_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})

# Reproducibility rests on -ffp-contract=off and --fmad=false: an expression then rounds alike on
# every path. The other two flags let loops with floor and sqrt use SIMD, and change no value.
set(host_options -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra)
set(cxx_options ${host_options} -Wpedantic -Wshadow -Wfloat-conversion -Wnon-virtual-dtor
  -Wno-psabi) # SIMD vectors are passed only to functions that are inlined.
list(JOIN host_options "," joined_host_options)
set(cuda_options --fmad=false --expt-relaxed-constexpr -lineinfo -Xcompiler=${joined_host_options}
  --threads=0) # Architectures compile side by side.
if(PMSIM_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings -Xcompiler=-Werror)
endif()
if(PMSIM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  list(APPEND cxx_options ${sanitizers} -D_GLIBCXX_ASSERTIONS)
  # With sanitizers, GCC raises this falsely throughout <regex>.
  list(APPEND cxx_options $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_link_options(pmsim_options INTERFACE ${sanitizers})
endif()
if(PMSIM_FUZZ)
  list(APPEND cxx_options -fsanitize=fuzzer-no-link)
endif()

target_compile_options(pmsim_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
