#pragma once

/// Marks a function that both backends compile. It is always inlined, so that it takes on the
/// instruction set of the SIMD loop that calls it.
#ifdef __CUDACC__
#define PMSIM_HD __host__ __device__ __forceinline__
#elif defined(__SANITIZE_ADDRESS__)  // Its checks, copied to every call, take minutes to compile.
#define PMSIM_HD inline
#else
#define PMSIM_HD __attribute__((always_inline)) inline
#endif

/// The same for a lambda in such a function. It goes after the parameters.
#ifdef __SANITIZE_ADDRESS__
#define PMSIM_INLINE
#else
#define PMSIM_INLINE __attribute__((always_inline))
#endif

/// Unrolls a short loop of fixed length, so that the arrays it indexes stay in registers.
#ifdef __CUDA_ARCH__
#define PMSIM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__SANITIZE_ADDRESS__)
#define PMSIM_UNROLL
#else
#define PMSIM_UNROLL _Pragma("GCC unroll 16")
#endif

/// Keeps a loop rolled on a GPU, where a long kernel would outgrow the instruction cache.
#ifdef __CUDA_ARCH__
#define PMSIM_ROLLED_ON_GPU _Pragma("unroll 1")
#else
#define PMSIM_ROLLED_ON_GPU
#endif

/// Keeps a loop over lanes rolled on a CPU, where that is what makes it one of SIMD.
#if defined(__CUDACC__) || defined(__clang__)
#define PMSIM_ROLLED
#else
#define PMSIM_ROLLED _Pragma("GCC unroll 1")
#endif
