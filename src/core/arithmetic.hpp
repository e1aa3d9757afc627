#pragma once

#include <cmath>
#include <concepts>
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

/// Calls `action` with 0, ..., Count - 1 as compile-time constants.
template <int Count, class Action>
PMSIM_HD void unrolled(const Action& action) {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(action);
        action(std::integral_constant<int, Count - 1>{});
    }
}

}  // namespace pmsim
