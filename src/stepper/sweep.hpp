#pragma once

#include <cstdint>

#include "physics/assignment.hpp"
#include "physics/conserved.hpp"
#include "physics/leapfrog.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/stencil.hpp"
#include "stepper/particle_view.hpp"

namespace pmsim {

/// What one pass of a fused kernel over the particles works on.
struct Sweep {
    ParticleView particles;
    MeshGeometry mesh;
    MeshView<const float> potential;
    MeshView<Quanta> mass;
    Leap<float> leap;

    /// Gravity on a particle, from the whole mesh.
    template <class Scheme, class Stencil>
    [[nodiscard]] PMSIM_HD Gravity gravityAt(const Vec3f& position) const {
        const auto cloud = Cloud<Scheme>::at(position, mesh);
        const auto phi = [&](const Int3& node) { return potential.periodic(node); };
        return cloud.interpolate([&](const Int3& offset) {
            return gravityAtNode<Stencil>(phi, cloud.first() + offset, mesh.cellsPerLength);
        });
    }

    /// A particle's terms in the conserved sums, with its mass in quanta.
    [[nodiscard]] PMSIM_HD Conserved conservedTerms(float quanta, const Vec3f& position,
                                                    const Vec3f& velocity, float phi) const {
        return Conserved::of(quanta, (position - mesh.centre()).as<double>(), velocity.as<double>(),
                             phi);
    }
};

/// Adds one particle to a mass mesh that other threads add to as well.
template <class Scheme>
PMSIM_HD void depositAtomically(const Cloud<Scheme>& cloud, float quanta,
                                const MeshView<Quanta>& mass) {
    cloud.spread(quanta, [&](const Int3& offset, float share) {
        addAtomically(mass.periodic(cloud.first() + offset), roundToQuanta<Quanta>(share));
    });
}

/// Upper bounds on the conserved sums, with masses in quanta, for backends that add them exactly.
struct ConservedBounds {
    double energy;
    double momentum;
    double angularMomentum;
};

}  // namespace pmsim
