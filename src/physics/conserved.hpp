#pragma once

#include "core/vec3.hpp"

namespace pmsim {

/// The sums by which a run's accuracy is judged.
struct Conserved {
    double kinetic = 0;
    double potential = 0;
    Vec3d momentum{};
    Vec3d angularMomentum{};

    /// One particle's terms. `arm` runs from the centre of rotation to the particle, and `energy`
    /// is its share of the potential energy, per unit mass.
    PMSIM_HD static Conserved of(double mass, const Vec3d& arm, const Vec3d& velocity,
                                 double energy) {
        const Vec3d momentum = velocity * mass;
        return {.kinetic = 0.5 * dot(momentum, velocity),
                .potential = mass * energy,
                .momentum = momentum,
                .angularMomentum = cross(arm, momentum)};
    }

    PMSIM_HD Conserved& operator+=(const Conserved& other) {
        kinetic += other.kinetic;
        potential += other.potential;
        momentum += other.momentum;
        angularMomentum += other.angularMomentum;
        return *this;
    }

    Conserved operator*(double factor) const {
        return {kinetic * factor, potential * factor, momentum * factor, angularMomentum * factor};
    }

    [[nodiscard]] double energy() const { return kinetic + potential; }
};

}  // namespace pmsim
