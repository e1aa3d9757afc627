// Ways to combine the terms of a backend's reduction. A value-initialised term is neutral.
#pragma once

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

}  // namespace pmsim
