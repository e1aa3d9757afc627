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
