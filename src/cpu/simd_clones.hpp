#pragma once

/// Compiles a function, and all that it calls, for AVX-512, AVX2 and plain x86-64; the loader
/// picks one. The build forbids FMA contraction, so every clone, and the scalar tail of every
/// loop, gives the same bits. Clang cannot clone templates, and gets the plain version, as
/// does a sanitized build, whose clones would take minutes to compile.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define PMSIM_SIMD_CLONES \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define PMSIM_SIMD_CLONES
#endif

/// Promises that the passes of the next loop do not depend on each other, so that it can use SIMD.
/// (`omp simd` would turn each struct in the loop's body into an array in memory.)
#ifdef __clang__
#define PMSIM_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define PMSIM_INDEPENDENT _Pragma("GCC ivdep")
#endif

/// For code on Highway. A Pack needs vectors of a known size, and SSSE3 is not worth its compile
/// time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
