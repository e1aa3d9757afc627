#pragma once

#include <vector>

#include "models/mass_profile.hpp"
#include "models/random.hpp"

namespace pmsim {

/// An exponential disc whose Gaussian velocities solve the Jeans equations, averaged over its
/// thickness, in its own gravity and that of the spheres (Binney and Tremaine 2008, section 4.8).
class WarmDisc {
public:
    WarmDisc(const DiscModel& model, const MassProfile& spheres, const RadialGrid& grid,
             double gravitationalConstant);

    [[nodiscard]] double mass() const { return model_.mass; }

    /// The share of the mass that is too hot for gravity to hold, even with no rotation.
    [[nodiscard]] double impossibleShare() const { return impossibleShare_; }

    /// A particle at the radius that encloses `massFraction`.
    [[nodiscard]] PhasePoint draw(double massFraction, RandomStream& random) const;

private:
    struct Ring {
        double rotation;
        Vec3d dispersion;  ///< Radial, azimuthal and vertical.
    };

    DiscModel model_;
    std::vector<Ring> rings_;
    double impossibleShare_ = 0;
};

/// The mass of an exponential disc within a radius, as a fraction and in scale lengths.
double discMassWithin(double radius);
double discRadiusEnclosing(double massFraction);

}  // namespace pmsim
