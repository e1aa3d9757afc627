#pragma once

#include <memory>

#include "gravity/pm/mesh_access.hpp"
#include "integrate/integrator.hpp"

namespace pmsim {

/// Particles on one device, the forces on them, and the integrator that owns both.
struct Dynamics {
    std::unique_ptr<Integrator> integrator;

    // Each of these is null unless the forces have such a mesh.
    MassMesh* massMesh = nullptr;
    IsolatedMesh* isolatedMesh = nullptr;
    std::unique_ptr<PeriodicMesh> periodicMesh{};

    /// Overwrites the positions, the velocities and the chosen `fields` of the snapshot that the
    /// particles came from, or of a copy. A density needs a mesh.
    void download(Snapshot& snapshot, const Fields& fields) const {
        integrator->downloadGravity(snapshot, fields);
        integrator->particles().download(snapshot);
        if (fields.density && massMesh != nullptr) snapshot.density = massMesh->density();
    }
};

}  // namespace pmsim
