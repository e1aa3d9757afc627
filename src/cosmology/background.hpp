#pragma once

#include <array>
#include <vector>

#include "core/units.hpp"
#include "cosmology/cosmology.hpp"

namespace pmsim {

/// The growing modes of Lagrangian perturbation theory, x = q + first psi1 + second psi2. Early
/// on they are a and -3 a^2 / 7. Rates are derivatives by log a.
struct Growth {
    double first, firstRate;
    double second, secondRate;
};

/// The expansion of a universe of matter, curvature and dark energy, with no radiation.
class Background {
public:
    static constexpr double earliest = 1e-5;

    /// Throws an InputError unless the universe expands from matter domination up to `latest`.
    Background(const Cosmology& cosmology, const Units& units, double latest = 1);

    /// H(a), in inverse units of time.
    [[nodiscard]] double hubbleRate(double a) const;
    [[nodiscard]] Growth growth(double a) const;

    /// The comoving mean density of matter.
    [[nodiscard]] double meanDensity() const;

    /// 4 pi G times that: the comoving acceleration per unit of linear displacement.
    [[nodiscard]] double pullPerDisplacement() const;

    /// The stored velocity, sqrt(a) dx/dt, over dx / d log a.
    [[nodiscard]] double velocityPerRate(double a) const;

private:
    using State = std::array<double, 4>;

    [[nodiscard]] double darkEnergy(double a) const;
    [[nodiscard]] double expansionSquared(double a) const;
    [[nodiscard]] State stepped(const State& state, double logA, double step) const;

    Cosmology cosmology_;
    double hubbleConstant_;
    double gravitationalConstant_;
    std::vector<State> growth_;  ///< At equal steps in log a.
};

}  // namespace pmsim
