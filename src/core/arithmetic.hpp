#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "core/host_device.hpp"

namespace pmsim {

/// a b + c. A GPU rounds once and a CPU twice, each on every path.
template <std::floating_point Real>
PMSIM_HD Real mulAdd(Real a, Real b, Real c) {
#ifdef __CUDA_ARCH__
    return std::fma(a, b, c);
#else
    return a * b + c;
#endif
}

template <std::floating_point Real>
PMSIM_HD Real larger(Real a, Real b) {
    return a > b ? a : b;
}

/// The nearest number in [least, most]; `least` for a NaN.
PMSIM_HD float clamped(float x, float least, float most) {
    x = larger(x, least);
    return x < most ? x : most;
}

template <class Number>
PMSIM_HD constexpr Number square(Number x) {
    return x * x;
}

PMSIM_HD double logOnePlus(double x) {
    return std::log1p(x);
}

/// For x >= 0, to a few units in the last place. Unlike a library's, it can use SIMD, and has the
/// same bits on the host and the device.
PMSIM_HD float logOnePlus(float x) {
    // 1 + x = 2^n m with m within a factor of sqrt(2) of 1, and log(m) = 2 atanh((m - 1) / (m +
    // 1)).
    const auto bits = std::bit_cast<std::int32_t>(1 + x);
    const std::int32_t n = (bits - std::bit_cast<std::int32_t>(0.70710678F)) >> 23;
    const float excess = n == 0 ? x : std::bit_cast<float>(bits - (n << 23)) - 1;
    const float t = excess / (excess + 2);
    const float s = t * t;
    return static_cast<float>(n) * std::numbers::ln2_v<float> +
           t * (2 + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7 + s * (2.0F / 9)))));
}

/// Calls `action` with 0, ..., Count - 1 as compile-time constants.
template <int Count, class Action>
PMSIM_HD void unrolled(const Action& action) {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(action);
        action(std::integral_constant<int, Count - 1>{});
    }
}

}  // namespace pmsim
