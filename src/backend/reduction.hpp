// Ways to combine the terms of a backend's reduction. A value-initialised term is neutral.
#pragma once

#include <array>
#include <cmath>

#include "core/host_device.hpp"

namespace pmsim {

struct Sum {
    template <class T>
    PMSIM_HD T operator()(T a, const T& b) const {
        return a += b;
    }
};

/// Of numbers that are not negative. A NaN wins, so that it is not lost.
struct Largest {
    PMSIM_HD double operator()(double a, double b) const { return a > b || std::isnan(a) ? a : b; }
};

/// A few numbers that a reduction combines one by one.
template <class Combine>
struct EachOf {
    template <class T, std::size_t Size>
    PMSIM_HD std::array<T, Size> operator()(std::array<T, Size> a,
                                            const std::array<T, Size>& b) const {
        PMSIM_UNROLL
        for (std::size_t n = 0; n < Size; ++n) a[n] = Combine{}(a[n], b[n]);
        return a;
    }
};

}  // namespace pmsim
