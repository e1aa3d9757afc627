#pragma once

#include <vector>

#include "models/mass_profile.hpp"
#include "models/random.hpp"

namespace pmsim {

/// A sphere with isotropic velocities, in equilibrium in a whole galaxy's potential. Its
/// distribution function comes from Eddington's formula (Binney and Tremaine 2008, section 4.3.1).
class IsotropicSphere {
public:
    /// `galaxy` includes this sphere.
    IsotropicSphere(const SphereDensity& density, const MassProfile& galaxy, const RadialGrid& grid,
                    double gravitationalConstant);

    [[nodiscard]] double mass() const { return enclosed_.back(); }

    /// The share of the mass for which the distribution function is negative, and is taken as 0.
    [[nodiscard]] double impossibleShare() const { return impossibleShare_; }

    /// A particle at the radius that encloses `massFraction`.
    [[nodiscard]] PhasePoint draw(double massFraction, RandomStream& random) const;

private:
    void tabulateSpeeds(const std::vector<double>& distribution);

    RadialGrid grid_;
    double gravitationalConstant_;
    std::vector<double> enclosed_;
    std::vector<double> depth_;
    /// For each node, the weight of the orbits there that turn before each node farther out.
    std::vector<std::vector<double>> slowerThan_;
    double impossibleShare_ = 0;
};

}  // namespace pmsim
