// The Green's function that inverts the 7-point Laplacian exactly:
//   phi(k) = -pi G rho(k) / sum over axes of (sin(pi n / M) / h)^2,  and 0 for the mean.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "core/vec3.hpp"

namespace pmsim {

/// The factor on one Fourier mode. It reads the table of a `GreenTable`, on the host or device.
struct GreenFunction {
    Vec3<const float*> eigenvalue;
    float scale;

    PMSIM_HD float operator()(const Int3& mode) const {
        const float sum = (eigenvalue.x[mode.x] + eigenvalue.y[mode.y]) + eigenvalue.z[mode.z];
        return sum > 0 ? scale / sum : 0;
    }
};

/// Takes the unnormalised FFT of the mass per cell to that of the potential.
class GreenTable {
public:
    /// `massUnit` is the mass that a mesh value of 1 stands for.
    GreenTable(const Int3& cells, double side, double gravitationalConstant, double massUnit)
        : cells_(cells),
          // Eigenvalues are in units of 1 / side^2. The cell count in the density cancels the
          // normalisation of the inverse transform.
          scale_(static_cast<float>(-std::numbers::pi * gravitationalConstant * massUnit / side)) {
        for (int axis = 0; axis < 3; ++axis) {
            for (int n = 0; n < cells[axis]; ++n) {
                const double root = cells[axis] * std::sin(std::numbers::pi * n / cells[axis]);
                eigenvalues_.push_back(static_cast<float>(root * root));
            }
        }
    }

    [[nodiscard]] const std::vector<float>& eigenvalues() const { return eigenvalues_; }

    /// The function that reads `copy`, which holds the same values as `eigenvalues()`.
    [[nodiscard]] GreenFunction over(const float* copy) const {
        return {.eigenvalue = {copy, copy + cells_.x, copy + cells_.x + cells_.y}, .scale = scale_};
    }

private:
    Int3 cells_;
    float scale_;
    std::vector<float> eigenvalues_;
};

}  // namespace pmsim
