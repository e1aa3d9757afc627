#pragma once

#include <memory>

#include "backend/stage_times.hpp"
#include "core/interface.hpp"
#include "gravity/pm/mesh_access.hpp"
#include "particles/device_particles.hpp"
#include "physics/conserved.hpp"
#include "physics/leapfrog.hpp"

namespace pmsim {

/// What is wanted of a step besides its motion.
struct StepNeeds {
    bool potential = false;   ///< Only a hint: it is cheaper to find with the forces than later.
    bool stageTimes = false;  ///< The step then waits for the device.
};

/// Kicks and drifts the particles on one device. Nothing else moves them.
///
/// Its calls may come in any order, and the particles' bits depend only on the sequence of steps.
/// Whatever it shows of them is synchronised: velocities are at the time of the positions.
class Integrator : public Interface {
public:
    /// Takes one step, and may return before the device has finished. The times are 0 unless
    /// needed.
    virtual StageTimes advance(const StepFactors& step, const StepNeeds& needs) = 0;

    /// The automatic length for the next step; infinity if nothing limits it.
    virtual double longestStep() = 0;

    /// Waits until the device has finished every step.
    virtual void wait() = 0;

    /// Synchronised until the next step.
    virtual DeviceParticles& particles() = 0;

    /// Angular momentum is about the box's centre, or the origin if there is no box.
    virtual Conserved conserved() = 0;

    /// Gives the snapshot that the particles came from those of `fields` that are each particle's.
    virtual void downloadGravity(Snapshot& snapshot, const Fields& fields) = 0;
};

/// Particles on one device, the forces on them, and the integrator that owns both.
struct Dynamics {
    std::unique_ptr<Integrator> integrator;

    // Each of these is null unless the forces have such a mesh.
    MassMesh* massMesh = nullptr;
    IsolatedMesh* isolatedMesh = nullptr;
    std::unique_ptr<PeriodicMesh> periodicMesh{};
    const AdaptiveMeshes* adaptiveMeshes = nullptr;

    /// Overwrites the positions, the velocities and the chosen `fields` of the snapshot that the
    /// particles came from, or of a copy. A density needs a `massMesh`.
    void download(Snapshot& snapshot, const Fields& fields) const {
        integrator->downloadGravity(snapshot, fields);
        integrator->particles().download(snapshot);
        if (fields.density && massMesh != nullptr) snapshot.density = massMesh->density();
    }
};

}  // namespace pmsim
