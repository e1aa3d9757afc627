#pragma once

#include <complex>
#include <vector>

#include "particles/snapshot.hpp"

namespace pmsim {

/// Ewald's split of periodic gravity, with G = 1. Smoothing each mass with a Gaussian gives a field
/// that a few Fourier modes describe. What the smoothing removed dies out within half a box, so it
/// is a sum over the nearest images of Newton's pull less `smoothPull`.
class Ewald {
public:
    Ewald(const Snapshot& snapshot, double box);

    [[nodiscard]] bool isNear(const Vec3d& d) const { return dot(d, d) < box_ * box_ / 4; }

    /// The pull of one smoothed unit mass at the near separation `d`.
    [[nodiscard]] Vec3d smoothPull(const Vec3d& d) const {
        const double place = dot(d, d) * entriesPerSquaredLength_;
        const auto below = static_cast<int>(place);
        return d *
               (pullTable_[below] + (pullTable_[below + 1] - pullTable_[below]) * (place - below));
    }

    /// From all smoothed masses and their images.
    [[nodiscard]] Vec3d smoothAcceleration(const Vec3d& position) const;

private:
    double box_;
    double entriesPerSquaredLength_;
    std::vector<double> pullTable_;
    std::vector<std::complex<double>> modes_;  ///< The sum of m exp(i k x), for each mode in turn.
};

}  // namespace pmsim
