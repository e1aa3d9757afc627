#pragma once

#include "particles/particle_view.hpp"
#include "physics/assignment.hpp"
#include "physics/beyond_mesh.hpp"
#include "physics/conserved.hpp"
#include "physics/external_field.hpp"
#include "physics/leapfrog.hpp"
#include "physics/mass_quantum.hpp"
#include "physics/mesh.hpp"
#include "physics/stencil.hpp"

namespace pmsim {

/// What a particle feels, and what that adds to the energy.
struct GravityAndEnergy {
    Gravity gravity;
    float energy;  ///< Per unit mass.

    /// Two particles in the mesh feel each other, so each has half of the pair's energy.
    PMSIM_HD static GravityAndEnergy inMesh(const Gravity& gravity) {
        return {gravity, gravity.potential / 2};
    }
};

/// What one pass of a fused kernel over the particles works on.
struct Sweep {
    Assignment assignment;
    int gradientOrder;
    ParticleView particles;
    MeshGeometry mesh;
    MeshView<const float> potential;
    MeshView<Quanta> mass;
    Leap<float> leap;
    const float* quantaInMesh;
    float gravitationalQuantum;  ///< G times the mass of a quantum.
    ExternalField<float> external;
    bool moving = false;     ///< Whether a step kicks and drifts.
    bool depositing = true;  ///< Whether a step adds the new positions to the mass mesh.

    /// Whether the periodic geometry is all there is, and particles feel nothing but the mesh.
    [[nodiscard]] PMSIM_HD bool isPlain() const {
        return mesh.periodic && mesh.origin.x == 0 && external.count == 0;
    }

    /// Gravity on a cloud, from the whole mesh.
    template <class Stencil, class Scheme>
    [[nodiscard]] PMSIM_HD Gravity gravityOn(const Cloud<Scheme>& cloud) const {
        const auto phi = [&](const Int3& node) { return potential.periodic(node); };
        return cloud.interpolate([&](const Int3& offset) {
            return gravityAtNode<Stencil>(phi, cloud.first() + offset, mesh.cellsPerLength);
        });
    }

    /// The mesh's gravity at `position`, given that at the nearest point of the mesh.
    [[nodiscard]] PMSIM_HD Gravity fromOutside(const Gravity& nearest,
                                               const Vec3f& position) const {
        return gravityBeyond(nearest, mesh.overshootOf(position),
                             *quantaInMesh * gravitationalQuantum);
    }

    /// What a particle feels of the mesh, given the gravity on its cloud.
    [[nodiscard]] PMSIM_HD GravityAndEnergy fromMesh(const Vec3f& position,
                                                     const Gravity& onCloud) const {
        GravityAndEnergy own = GravityAndEnergy::inMesh(onCloud);
        if (!mesh.holds(position)) {
            own.gravity = fromOutside(onCloud, position);
            own.energy = own.gravity.potential;
        }
        return own;
    }

    /// The same, and of the external potentials.
    [[nodiscard]] PMSIM_HD GravityAndEnergy totalAt(const Vec3f& position,
                                                    const Gravity& onCloud) const {
        GravityAndEnergy total = fromMesh(position, onCloud);
        external.addAt(position, total.gravity, total.energy);
        return total;
    }

    /// A particle's terms in the conserved sums, with its mass in quanta.
    [[nodiscard]] PMSIM_HD Conserved conservedTerms(float quanta, const Vec3f& position,
                                                    const Vec3f& velocity, float energy) const {
        return Conserved::of(quanta, (position - mesh.pivot()).as<double>(), velocity.as<double>(),
                             energy);
    }
};

/// Adds one particle to a mass mesh that other threads add to as well.
template <class Scheme>
PMSIM_HD void depositAtomically(const Cloud<Scheme>& cloud, float quanta,
                                const MeshView<Quanta>& mass) {
    if (quanta == 0) return;
    cloud.spread(quanta, [&](const Int3& offset, float share) {
        addAtomically(mass.periodic(cloud.first() + offset), roundToQuanta<Quanta>(share));
    });
}

}  // namespace pmsim
